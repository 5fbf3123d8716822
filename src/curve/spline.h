/* Makes curves from points. A process holds each distinct curve once, however many sweeps, files
 * and models use it. Only the main thread may call these. */
#ifndef ROLLSWEEP_SPLINE_H
#define ROLLSWEEP_SPLINE_H

#include "curve/curve.h"

/* The natural cubic spline through the points, or the periodic one, whose last y must be its first.
 * NULL unless there are CURVE_MIN_POINTS to CURVE_MAX_POINTS, x rises, and the spline is finite. */
const struct curve *spline_create(const double *x, const double *y, size_t count, bool periodic);

/* One more user, who releases it too. Both accept NULL. */
const struct curve *spline_keep(const struct curve *curve);
void spline_release(const struct curve *curve);

/* The points' y, for the caller to free. */
double *spline_ordinates(const struct curve *curve);

#endif
