/* Builds a user's equations from the entries of a recipe that start with RECIPE_MODEL. */
#ifndef ROLLSWEEP_OWN_READ_H
#define ROLLSWEEP_OWN_READ_H

#include "model/own/equations.h"
#include "study/recipe.h"

/* NULL with a fault. */
struct equations *equations_read(const struct recipe *recipe, struct recipe_fault *fault);

#endif
