/* The key `curves`. */
#ifndef ROLLSWEEP_CURVES_H
#define ROLLSWEEP_CURVES_H

#include "config/draft.h"

/* Adds the curves beside `sweeps` and the sweep's own to the recipe. */
bool curves_read(struct draft *draft);

#endif
