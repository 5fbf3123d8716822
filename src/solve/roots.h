/* The first zero of a polynomial in each lane. A polynomial has no more zeros on an interval than
 * its Bernstein coefficients have changes of sign. Halving the interval until they have none or one
 * therefore misses no zero. */
#ifndef ROLLSWEEP_ROOTS_H
#define ROLLSWEEP_ROOTS_H

#include "solve/wide.h"

enum {
    ROOTS_MAX_DEGREE = 24,
    ROOTS_MAX_STEPS = 100, /* of Newton's method */
};

/* Narrows [from, to], on which a polynomial has the Bernstein coefficients b, to the first part
 * that holds a zero and no other, and gives that part's b. False if there is no zero. */
bool roots_isolate(double *b, int degree, double *from, double *to);

WIDE_INLINE void roots_bernstein(const wide *coefficient, int degree, wide *b) {
    double choose = 1;
#pragma GCC unroll 32
    for (int k = 0; k <= degree; k++) {
        b[k] = coefficient[k] * (1 / choose);
        choose = choose * (degree - k) / (k + 1);
    }
#pragma GCC unroll 32
    for (int level = degree; level > 0; level--)
#pragma GCC unroll 32
        for (int k = level; k <= degree; k++)
            b[k] += b[k - 1];
}

/* The polygon through the Bernstein coefficients, which is close to the polynomial. */
struct polygon {
    wide_mask crosses, again; /* zero, from above */
    wide at;                  /* the first time, as a share of the interval */
};

WIDE_INLINE struct polygon roots_polygon(const wide *b, int degree) {
    wide_mask above = ~(wide_mask){0}, again = {0};
    wide passed = {0}, before = b[0], after = b[1];
    for (int k = 1; k < degree; k++) {
        above &= b[k] > 0;
        again |= ~above & (b[k + 1] > 0);
        passed += wide_only(above, wide_all(1));
        before = wide_select(above, b[k], before);
        after = wide_select(above, b[k + 1], after);
    }
    return (struct polygon){after <= 0, again,
                            (passed + before / (before - after)) * (1. / degree)};
}

/* Where the terms up to the square are all that matters, their zero is a better start. */
WIDE_INLINE wide roots_start(const wide *c, wide from, wide to, wide otherwise) {
    const wide sum = wide_sqrt(c[1] * c[1] - 4 * c[0] * c[2]) + wide_abs(c[1]);
    const wide t = wide_select(c[1] < 0, 2 * c[0], sum) / wide_select(c[1] < 0, sum, -2 * c[2]);
    const wide_mask fits = 20 * wide_abs(c[3]) * t * t < sum;
    return wide_select(fits & (t > from) & (t < to), t, otherwise);
}

/* Newton's step from t; the even and the odd terms are summed side by side. */
WIDE_INLINE wide roots_step(const wide *coefficient, int degree, wide t, wide *value) {
    const wide t2 = t * t;
    wide sum[2] = {0}, slope[2] = {0};
#pragma GCC unroll 32
    for (int k = degree; k >= 0; k--) {
        slope[k & 1] = wide_fma(slope[k & 1], t2, sum[k & 1]);
        sum[k & 1] = wide_fma(sum[k & 1], t2, coefficient[k]);
    }
    *value = wide_fma(sum[1], t, sum[0]);
    return *value / wide_fma(wide_fma(slope[1], t, slope[0]), t + t, sum[1]);
}

/* The only zero between `above`, where the polynomial is positive, and `below`: Newton's method
 * from t, with bisection whenever it would leave the bracket. Other lanes get 1. */
WIDE_INLINE wide roots_polish(const wide *coefficient, int degree, wide_mask lanes, wide above,
                              wide below, wide t) {
    wide zero = wide_all(1);
    for (int i = 0; i < ROOTS_MAX_STEPS && wide_any(lanes); i++) {
        wide value;
        const wide step = roots_step(coefficient, degree, t, &value), next = t - step;
        above = wide_select(value > 0, t, above);
        below = wide_select(value > 0, below, t);
        const wide_mask converged =
            wide_abs(step) <= 0x1p-28 * t; /* which leaves a value of round-off */
        wide_update(&zero, lanes, wide_select(converged, next, below));
        t = wide_select((next > above) & (next < below), next, 0.5 * (above + below));
        lanes &= ~converged & (t != above) & (t != below);
    }
    return zero;
}

/* The first t in (0, 1] at which the sum of coefficient[k] t^k is zero, or 1 if there is none.
 * coefficient[0] is positive, and the degree is at least 3. */
WIDE_INLINE wide roots_first(const wide *coefficient, int degree) {
    wide b[ROOTS_MAX_DEGREE + 1], from = wide_all(0), to = wide_all(1);
    roots_bernstein(coefficient, degree, b);
    struct polygon polygon = roots_polygon(b, degree);
    if (wide_any(polygon.again)) {
        wide_mask crosses = polygon.crosses;
        FOR_EACH_LANE (lane, polygon.again) {
            double own[ROOTS_MAX_DEGREE + 1], first = 0, last = 1;
            wide_get_lane(own, b, degree + 1, lane);
            crosses[lane] = roots_isolate(own, degree, &first, &last) ? -1 : 0;
            wide_set_lane(b, own, degree + 1, lane);
            from[lane] = first;
            to[lane] = last;
        }
        polygon = roots_polygon(b, degree);
        polygon.crosses = crosses;
    }
    const wide start = roots_start(coefficient, from, to, wide_fma(to - from, polygon.at, from));
    return wide_min(roots_polish(coefficient, degree, polygon.crosses, from, to, start),
                    wide_all(1));
}

#endif
