/* A sweep's model: one of the registry's, inside the wrappers that a recipe asks for. */
#ifndef ROLLSWEEP_STUDY_H
#define ROLLSWEEP_STUDY_H

#include "model/model.h"
#include "study/recipe.h"

/* The registry must have the name. NULL with a fault if the recipe is wrong; model_free frees it.
 */
struct model *study_create(const char *name, const struct recipe *recipe,
                           struct recipe_fault *fault);

#endif
