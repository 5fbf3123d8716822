/* Continues evenly spaced values beyond their end, by Burg's linear prediction. */
#ifndef ROLLSWEEP_PREDICT_H
#define ROLLSWEEP_PREDICT_H

#include <stddef.h>

/* Learns from the `known` values up to `last`, and writes `more` after it. A `stride` of -1 goes
 * backwards. A straight line goes on straight, a wave goes on waving, and noise dies away. */
void predict(double *last, ptrdiff_t stride, size_t known, size_t more);

#endif
