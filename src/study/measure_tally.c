#include "study/measure_tally.h"

#include <math.h>

/* Each loop keeps this many partial results, so that it need not wait for the last. */
enum {
    STRANDS = 8
};

/* The sum of (value - shift - centre), or of its square. */
static inline double sum_of(const double *values, size_t count, double shift, double centre,
                            bool squared) {
    double strands[STRANDS] = {0}, sum = 0;
    size_t i = 0;
    for (; i + STRANDS <= count; i += STRANDS)
#pragma GCC unroll 8
        for (int s = 0; s < STRANDS; s++) {
            const double term = values[i + s] - shift - centre;
            strands[s] += squared ? term * term : term;
        }
    for (; i < count; i++) {
        const double term = values[i] - shift - centre;
        sum += squared ? term * term : term;
    }
    for (int s = 0; s < STRANDS; s++)
        sum += strands[s];
    return sum;
}

static inline double further(double a, double b, bool up) {
    return (up ? a > b : a < b) ? a : b;
}

static inline double extreme_of(const double *values, size_t count, double so_far, bool up) {
    double strands[STRANDS];
    for (int s = 0; s < STRANDS; s++)
        strands[s] = so_far;
    size_t i = 0;
    for (; i + STRANDS <= count; i += STRANDS)
#pragma GCC unroll 8
        for (int s = 0; s < STRANDS; s++)
            strands[s] = further(strands[s], values[i + s], up);
    for (; i < count; i++)
        so_far = further(so_far, values[i], up);
    for (int s = 0; s < STRANDS; s++)
        so_far = further(so_far, strands[s], up);
    return so_far;
}

/* The block's last value waits until it is known whether it is the case's. */
static inline void add_inner(struct tally *tally, const double *values, size_t count,
                             bool squared) {
    const size_t skipped = tally->count == 0;
    if (tally->count > 1)
        tally->value += squared ? tally->last * tally->last : tally->last;
    if (count > skipped)
        tally->value += sum_of(values + skipped, count - skipped - 1, 0, 0, squared);
}

/* Merges the block's moments as Chan, Golub and LeVeque do, so that nothing cancels. */
static void add_scatter(struct tally *tally, const double *values, size_t count) {
    const double offset = sum_of(values, count, tally->first, 0, false) / (double)count;
    const double apart = offset - tally->offset;
    const double share = (double)count / (double)(tally->count + count);
    tally->scatter += sum_of(values, count, tally->first, offset, true) +
                      apart * apart * share * (double)tally->count;
    tally->offset += share * apart;
}

void tally_add(struct tally *tally, enum reduction reduction, const double *values, size_t count) {
    if (tally->count == 0)
        tally->first = values[0];
    /* Squares cannot cancel, so their sum is NaN only if a value is. */
    tally->has_nan |= isnan(sum_of(values, count, 0, 0, true));
    const double so_far = tally->count ? tally->value : tally->first;
    if (reduction == REDUCTION_MIN)
        tally->value = extreme_of(values, count, so_far, false);
    else if (reduction == REDUCTION_MAX)
        tally->value = extreme_of(values, count, so_far, true);
    else if (reduction == REDUCTION_MEAN)
        add_inner(tally, values, count, false);
    else if (reduction == REDUCTION_RMS)
        add_inner(tally, values, count, true);
    else if (reduction == REDUCTION_STD)
        add_scatter(tally, values, count);
    tally->last = values[count - 1];
    tally->count += count;
}

/* Takes half of the first and of the last value out of the moments. */
static double deviation(const struct tally *tally, double weight) {
    const double first = -tally->offset, last = tally->last - tally->first - tally->offset;
    const double moved = (first + last) / (2 * weight);
    const double variance =
        (tally->scatter - (first * first + last * last) / 2) / weight - moved * moved;
    return variance < 0 ? 0 : sqrt(variance);
}

double tally_value(const struct tally *tally, enum reduction reduction) {
    if (tally->count == 0 || tally->has_nan)
        return NAN;
    /* A single frame is both ends of one interval. */
    const double weight = tally->count > 1 ? (double)(tally->count - 1) : 1;
    const double first = tally->first, last = tally->last;
    switch (reduction) {
    case REDUCTION_MEAN:
        return (tally->value + (first + last) / 2) / weight;
    case REDUCTION_RMS:
        return sqrt((tally->value + (first * first + last * last) / 2) / weight);
    case REDUCTION_STD:
        return deviation(tally, weight);
    case REDUCTION_LAST:
        return last;
    default:
        return tally->value;
    }
}
