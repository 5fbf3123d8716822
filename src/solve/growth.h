/* The growth of a small offset over a simulation, and the two results that follow from it. */
#ifndef ROLLSWEEP_GROWTH_H
#define ROLLSWEEP_GROWTH_H

#include "solve/wide.h"

struct growth {
    wide mantissa, doublings; /* the growth so far is mantissa 2^doublings */
    wide error;               /* a numerical error made at the start, times that growth */
    wide predictable_time;    /* when that reached 1 */
};

static inline struct growth growth_start(wide error) {
    return (struct growth){wide_all(1), wide_all(0), error, wide_all(INFINITY)};
}

/* The offset has grown by a positive, finite factor from t to t + h, in these lanes. */
static inline void growth_add(struct growth *growth, wide_mask lanes, wide t, wide h, wide factor) {
    wide doublings;
    wide_update(&growth->mantissa, lanes, wide_split(growth->mantissa * factor, &doublings));
    wide_update(&growth->doublings, lanes, growth->doublings + doublings);

    const wide error = growth->error * factor;
    lanes &= growth->predictable_time == INFINITY;
    FOR_EACH_LANE (i, lanes & (error >= 1))
        growth->predictable_time[i] = t[i] - h[i] * log(growth->error[i]) / log(factor[i]);
    wide_update(&growth->error, lanes, wide_max(error, wide_all(1e-200)));
}

static inline double growth_exponent(const struct growth *growth, int lane, double time) {
    return time > 0 ? (log(growth->mantissa[lane]) + M_LN2 * growth->doublings[lane]) / time : NAN;
}

#endif
