/* Makes each case a search for the value at which a condition changes, as docs/thresholds.md
 * describes. */
#ifndef ROLLSWEEP_THRESHOLD_H
#define ROLLSWEEP_THRESHOLD_H

#include "model/model.h"
#include "study/recipe.h"

/* The model's last result must be `where`, from measure_wrap. Does nothing if the recipe has no
 * threshold. The caller frees *model, also after a fault. */
bool threshold_wrap(struct model **model, const struct recipe *recipe, struct recipe_fault *fault);

/* The most runs that a case takes, without the one for a trajectory; 1 without a threshold. */
size_t threshold_most_runs(const struct recipe *recipe);

#endif
