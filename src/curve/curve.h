/* A curve: a cubic spline through measured or generated points. It never changes, so all threads
 * and sweeps of a process read the same one. */
#ifndef ROLLSWEEP_CURVE_H
#define ROLLSWEEP_CURVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CURVE_MIN_POINTS = 3,
    CURVE_MAX_POINTS = 1 << 25,
    CURVE_ORDERS = 4, /* the value and three derivatives */
};

struct curve {
    size_t count;
    const double *x;                 /* the knots, rising */
    const double (*c)[CURVE_ORDERS]; /* from each knot on, the factors of the distance's powers */
    /* It repeats, and its last point is its first again. Any other is 0 outside its knots. */
    bool periodic;
    /* The exact extremes of the value and of each derivative, from the first knot to the last. */
    double least[CURVE_ORDERS], most[CURVE_ORDERS];
    uint64_t checksum;
    /* The last knot in or before each of count - 1 equal stretches, after a leading 0. */
    const uint32_t *guide;
    double stretches_per_unit;
    /* The pieces that may hold its sharpest hollow at a positive scale, and at a negative one. */
    const uint32_t *hollows[2];
    size_t hollow_count[2];
};

/* Between two knots, the curve is the sum of c[k] (x - origin)^k. */
struct cubic {
    double from, to, origin;
    double c[CURVE_ORDERS];
};

/* Pieces are numbered from 0 at the first knot, and each starts with the very bits at which the one
 * before ends. A periodic curve has every number. Another has -1 and count - 1 outside its knots,
 * which are 0 and endless. */
struct cubic curve_piece(const struct curve *curve, int64_t number);
/* The piece with from <= x < to, in a time that does not grow with the curve's length. It gives
 * some piece for any x, even NaN. */
int64_t curve_find(const struct curve *curve, double x);

static inline double cubic_value(const struct cubic *piece, double x, int order) {
    const double u = x - piece->origin, *c = piece->c;
    return order == 0   ? c[0] + u * (c[1] + u * (c[2] + u * c[3]))
           : order == 1 ? c[1] + u * (2 * c[2] + u * 3 * c[3])
           : order == 2 ? 2 * c[2] + u * 6 * c[3]
                        : 6 * c[3];
}

/* The derivative of that order, or the value for 0. The last knot counts as inside. */
double curve_value(const struct curve *curve, double x, int order);

/* The largest size of that derivative. */
static inline double curve_peak(const struct curve *curve, int order) {
    return curve->most[order] > -curve->least[order] ? curve->most[order] : -curve->least[order];
}

/* The curves of a sweep. A parameter that takes one is a choice among `words`. */
struct curves {
    size_t count;
    const char **words; /* "none", then the names, then NULL */
    const struct curve **each;
};

/* NULL for "none". `curves` may be NULL then. */
static inline const struct curve *curves_chosen(const struct curves *curves, double choice) {
    return choice >= 1 ? curves->each[(size_t)choice - 1] : NULL;
}

#endif
