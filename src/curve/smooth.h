/* Takes the short waves out of a curve. */
#ifndef ROLLSWEEP_SMOOTH_H
#define ROLLSWEEP_SMOOTH_H

#include "curve/points.h"
#include "util/error.h"

/* Keeps the waves of length `shortest` and more, and removes those below two thirds of it. The new
 * points span the same range, and are as few as those waves need. */
bool smooth_points(struct points *points, double shortest, struct error *error);

#endif
