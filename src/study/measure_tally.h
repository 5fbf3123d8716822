/* One reduction of a case, taken a block of evenly spaced frames at a time. */
#ifndef ROLLSWEEP_MEASURE_TALLY_H
#define ROLLSWEEP_MEASURE_TALLY_H

#include "formula/formula.h"

/* Starts zeroed. The first and last value have half the weight of the others. */
struct tally {
    size_t count;
    double first, last;
    bool has_nan;
    double value; /* the extreme; for mean and rms, the sum without the first and the last */
    /* For std, with equal weights: the mean less `first`, and the sum of squares about the mean */
    double offset, scatter;
};

/* Takes in at least one value. */
void tally_add(struct tally *tally, enum reduction reduction, const double *values, size_t count);
double tally_value(const struct tally *tally, enum reduction reduction);

#endif
