/* The largest finite-time Lyapunov exponent, from a neighbouring run that is pulled back to a fixed
 * distance after every step. docs/chaos.md gives the norm and the limits. */
#ifndef ROLLSWEEP_BALL_LYAPUNOV_H
#define ROLLSWEEP_BALL_LYAPUNOV_H

#include "model/ball/equations.h"

/* Far above round-off, and far below where the motion stops being linear. */
#define NEIGHBOUR_DISTANCE 1e-7

struct lyapunov {
    wide time_unit;           /* makes a spin an angle */
    wide mantissa, doublings; /* the growth so far is mantissa 2^doublings */
    wide error;               /* the tolerance times that growth */
    wide predictable_time;
};

/* The error that a step may make in the offset, relative to the offset's size. */
static inline wide lyapunov_tolerance(wide tolerance) {
    return wide_min(wide_max(wide_sqrt(tolerance), wide_all(1e-6)), wide_all(1e-3));
}

/* A run whose steps follow the offset too may take this many. */
static inline wide lyapunov_max_steps(wide max_steps) {
    return 4 * max_steps + 1000;
}

/* The square of an offset's size. */
static inline wide lyapunov_norm2(const struct ball *ball, wide time_unit, const state *offset) {
    const wide x = offset->x / ball->radius, z = offset->z / ball->radius;
    const vec3 spin = vec3_scale(time_unit, offset->spin);
    return x * x + z * z + vec3_dot(spin, spin) + 4 * quat_dot(offset->attitude, offset->attitude);
}

/* Moves the neighbour along its offset from y to the fixed distance, keeping its attitude a
 * rotation, and gives the factor by which it had strayed. */
static inline wide lyapunov_pull_back(const struct ball *ball, wide time_unit, const state *y,
                                      state *neighbour) {
    state offset;
    for (int i = 0; i < MOVING_STATES; i++)
        offset.all[i] = neighbour->all[i] - y->all[i];
    const quat q = y->attitude;
    const wide stretch = quat_dot(offset.attitude, q) / quat_dot(q, q);
    offset.attitude.w = wide_fma(-stretch, q.w, offset.attitude.w);
    offset.attitude.v = vec3_scale_add(-stretch, q.v, offset.attitude.v);

    const wide distance = wide_sqrt(lyapunov_norm2(ball, time_unit, &offset));
    const wide factor = distance * (1 / NEIGHBOUR_DISTANCE);
    /* A neighbour that is lost, in round-off or overflow, starts again beside y. */
    const wide_mask lost = ~((factor > 0) & (factor < INFINITY));
    const wide shrink = 1 / factor;
    for (int i = 0; i < MOVING_STATES; i++)
        neighbour->all[i] =
            wide_select(lost, y->all[i], wide_fma(shrink, offset.all[i], y->all[i]));
    wide_update(&neighbour->spin.x, lost, y->spin.x + NEIGHBOUR_DISTANCE / time_unit);
    return wide_select(lost, wide_all(1), factor);
}

static inline void lyapunov_start(struct lyapunov *lyapunov, wide_mask lanes,
                                  const struct ball *ball, wide tolerance, const state *y,
                                  state *neighbour) {
    const wide rate2 = vec3_dot(y->spin, y->spin) + ball_field(ball);
    const wide time_unit = wide_select(rate2 > 0, 1 / wide_sqrt(rate2), wide_all(1));
    wide_update(&lyapunov->time_unit, lanes, time_unit);
    wide_update(&lyapunov->mantissa, lanes, wide_all(1));
    wide_update(&lyapunov->doublings, lanes, wide_all(0));
    wide_update(&lyapunov->error, lanes, tolerance);
    wide_update(&lyapunov->predictable_time, lanes, wide_all(INFINITY));

    /* An offset in every coordinate, so that no symmetry of the motion can contain it. */
    const state offset = {{
        .x = 0.31 * ball->radius,
        .z = -0.43 * ball->radius,
        .spin = {0.53 / time_unit, 0.29 / time_unit, -0.37 / time_unit},
        .attitude = {wide_all(0.11), {wide_all(-0.13), wide_all(0.17), wide_all(0.19)}},
    }};
    state start = *y;
    for (int i = 0; i < MOVING_STATES; i++)
        start.all[i] += NEIGHBOUR_DISTANCE * offset.all[i];
    lyapunov_pull_back(ball, time_unit, y, &start);
    for (int i = 0; i < STATES; i++)
        wide_update(&neighbour->all[i], lanes, start.all[i]);
}

/* The offset has grown by `factor` from t to t + h, in these lanes. */
static inline void lyapunov_grow(struct lyapunov *lyapunov, wide_mask lanes, wide t, wide h,
                                 wide factor) {
    wide doublings;
    wide_update(&lyapunov->mantissa, lanes, wide_split(lyapunov->mantissa * factor, &doublings));
    wide_update(&lyapunov->doublings, lanes, lyapunov->doublings + doublings);

    const wide error = lyapunov->error * factor;
    lanes &= lyapunov->predictable_time == INFINITY;
    for (unsigned left = wide_lanes(lanes & (error >= 1)); left; left &= left - 1) {
        const int i = __builtin_ctz(left);
        lyapunov->predictable_time[i] = t[i] - h[i] * log(lyapunov->error[i]) / log(factor[i]);
    }
    wide_update(&lyapunov->error, lanes, wide_max(error, wide_all(1e-200)));
}

/* Both runs have just stepped from t to t + h, in these lanes. */
static inline void lyapunov_add(struct lyapunov *lyapunov, wide_mask lanes, const struct ball *ball,
                                wide t, wide h, const state *y, state reached, state *neighbour) {
    const wide factor = lyapunov_pull_back(ball, lyapunov->time_unit, y, &reached);
    for (int i = 0; i < MOVING_STATES; i++)
        wide_update(&neighbour->all[i], lanes, reached.all[i]);
    lyapunov_grow(lyapunov, lanes, t, h, factor);
}

static inline double lyapunov_exponent(const struct lyapunov *lyapunov, int lane, double duration) {
    return (log(lyapunov->mantissa[lane]) + M_LN2 * lyapunov->doublings[lane]) / duration;
}

#endif
