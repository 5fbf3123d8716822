/* Gives a model variables, as further parameters, and formulas for its parameters. */
#ifndef ROLLSWEEP_FORMULAS_H
#define ROLLSWEEP_FORMULAS_H

#include "study/wrapper.h"

/* Leaves *model as it is if the recipe has neither. The caller frees it whatever the outcome. */
bool formulas_wrap(struct model **model, const struct recipe *recipe, struct recipe_fault *fault);

#endif
