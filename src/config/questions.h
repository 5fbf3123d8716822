/* Reads `measure` and `threshold` into the recipe. Their formulas are checked when it is built. */
#ifndef ROLLSWEEP_QUESTIONS_H
#define ROLLSWEEP_QUESTIONS_H

#include "config/draft.h"

/* Both need the sweep's fixed values. */
bool questions_measure(struct draft *draft);
bool questions_threshold(struct draft *draft);

/* Adds the formula that a node holds, if there is a node. */
bool questions_add_formula(struct draft *draft, const char *prefix, const char *name,
                           const struct node *node);

#endif
