/* Results of one's own, and the time at which trajectories start. docs/measure.md describes both.
 */
#ifndef ROLLSWEEP_MEASURE_H
#define ROLLSWEEP_MEASURE_H

#include "model/model.h"
#include "study/recipe.h"

/* Adds the recipe's results to the model's, and last a threshold's `where`, under that name. Does
 * nothing if the recipe asks for none of this. The caller frees *model, also after a fault. */
bool measure_wrap(struct model **model, const struct recipe *recipe, struct recipe_fault *fault);

#endif
