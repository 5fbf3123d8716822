/* The key `curves`: which curves a sweep has, and under which names. */
#ifndef ROLLSWEEP_CURVES_H
#define ROLLSWEEP_CURVES_H

#include "config/draft.h"

/* Adds the curves beside `sweeps` and the sweep's own to the recipe. */
bool curves_read(struct draft *draft);
/* Once the model has its variables and results: refuses a curve with the name of one. */
bool curves_check_names(const struct draft *draft);
/* Of curves that will have no effect, once the parameters are read. */
void curves_warn(const struct draft *draft);

#endif
