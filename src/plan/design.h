/* A reduced sample's points are not stored. Its design goes into the recipe instead, from which
 * any member's can be found again. */
#ifndef ROLLSWEEP_DESIGN_H
#define ROLLSWEEP_DESIGN_H

#include "plan/sample.h"
#include "study/recipe.h"

void design_describe(const struct sample *sample, const struct model *model, struct recipe *recipe,
                     const void *origin);

/* Fills a zeroed sample, which stays so if the recipe has none, and which the caller frees in any
 * case. That of a table has no rows. False if the recipe is damaged. */
bool design_recall(struct sample *sample, const struct model *model, const struct recipe *recipe);

#endif
