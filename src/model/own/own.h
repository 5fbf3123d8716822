/* A model made of a user's equations. */
#ifndef ROLLSWEEP_OWN_H
#define ROLLSWEEP_OWN_H

#include "model/model.h"
#include "study/recipe.h"

/* The recipe must have the model's name. NULL with a fault; model_free frees it. */
struct model *own_create(const struct recipe *recipe, struct recipe_fault *fault);

#endif
