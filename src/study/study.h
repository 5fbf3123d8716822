/* A sweep's model: the registry's or a user's, inside the wrappers that a recipe asks for. */
#ifndef ROLLSWEEP_STUDY_H
#define ROLLSWEEP_STUDY_H

#include "model/model.h"
#include "study/recipe.h"

bool study_has_own_model(const struct recipe *recipe);

/* Without a model in the recipe, the registry must have the name. NULL with a fault if the recipe
 * is wrong; model_free frees it.
 */
struct model *study_create(const char *name, const struct recipe *recipe,
                           struct recipe_fault *fault);
/* The same without formulas, measure, threshold or keep. */
struct model *study_create_plain(const char *name, const struct recipe *recipe,
                                 struct recipe_fault *fault);

#endif
