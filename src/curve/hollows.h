/* How sharply the graph of scale times a curve bends upward. */
#ifndef ROLLSWEEP_HOLLOWS_H
#define ROLLSWEEP_HOLLOWS_H

#include "curve/curve.h"

/* Lists the pieces that may hold the largest curvature at some scale of that sign, and gives their
 * number. They are few, as a rule, however long the curve is. */
size_t hollows_list(const struct curve *curve, double sign, uint32_t *pieces);

/* The largest curvature, which is 0 for a straight line. */
double hollows_curvature(const struct curve *curve, double scale);

/* The largest second derivative, which bounds that. */
static inline double hollows_bend(const struct curve *curve, double scale) {
    return scale * (scale > 0 ? curve->most[2] : curve->least[2]);
}

#endif
