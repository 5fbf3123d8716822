/* The names that a sweep's formulas mention: which are variables, and whether each has a value. */
#ifndef ROLLSWEEP_MENTIONS_H
#define ROLLSWEEP_MENTIONS_H

#include "config/draft.h"

/* Gives the model its variables: the keys of `variables`, what a sample or a threshold varies if
 * it is no parameter, and with a table the names that only its columns can give. */
bool mentions_declare_variables(struct draft *draft);
/* Whether any formula of the sweep has the name. */
bool mentions_include(struct draft *draft, const char *name);

/* Refuses parameters that have no value or are switched off. Needs draft->given. */
bool mentions_check_params(struct draft *draft);

/* Refuses results and quantities that are switched off, and variables that nothing uses. */
bool mentions_check_rest(struct draft *draft);

#endif
