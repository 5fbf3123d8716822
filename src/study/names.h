/* The names that users may give to things of their own. */
#ifndef ROLLSWEEP_NAMES_H
#define ROLLSWEEP_NAMES_H

#include "study/recipe.h"

/* Refuses one that is malformed, or that the language or the results file has already. */
bool names_check(const char *name, const struct recipe_entry *entry, struct recipe_fault *fault);

#endif
