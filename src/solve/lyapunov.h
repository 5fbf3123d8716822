/* The offset to a neighbouring simulation, whose growth gives the largest finite-time Lyapunov
 * exponent. docs/chaos.md gives the method and its limits. */
#ifndef ROLLSWEEP_LYAPUNOV_H
#define ROLLSWEEP_LYAPUNOV_H

#include "solve/batch.h"

/* Far above round-off, and far below where the motion stops being linear. */
#define NEIGHBOUR_DISTANCE 1e-7

/* The error that a step may make in the offset, relative to the offset's size. */
static inline wide lyapunov_tolerance(wide tolerance) {
    return wide_min(wide_max(wide_sqrt(tolerance), wide_all(1e-6)), wide_all(1e-3));
}

/* A pass whose steps follow the offset too may take this many. */
static inline wide lyapunov_max_steps(wide max_steps) {
    return 4 * max_steps + 1000;
}

/* The square of the length of an offset to y, or of an `error` in one. */
static inline wide lyapunov_length2(const struct batch *batch, const state *y, bool error,
                                    state offset) {
    system_weigh(&batch->system, y, error, &offset);
    wide sum = wide_all(0);
    for (int i = 0; i < MOVING_STATES; i++) {
        const wide part = offset.all[i] / batch->scales.offset_unit.all[i];
        sum = wide_fma(part, part, sum);
    }
    return sum;
}

static inline wide lyapunov_norm2(const struct batch *batch, const state *y, state offset) {
    return lyapunov_length2(batch, y, false, offset);
}

/* Of length 1, with a part in every state that acts, so that no symmetry of the motion can contain
 * it. */
static inline state lyapunov_first_offset(const struct batch *batch, const state *y) {
    static const double PARTS[] = {0.31, -0.43, 0.53, 0.29, -0.37, 0.22, -0.26, 0.34, 0.38};
    state offset = {0};
    for (size_t i = 0; i < MOVING_STATES; i++) {
        const size_t lap = i / COUNT_OF(PARTS);
        offset.all[i] =
            PARTS[i % COUNT_OF(PARTS)] / sqrt(1.0 + (double)lap) * batch->scales.offset_unit.all[i];
    }
    for (int i = DRIVING_STATES; i < CORE_STATES; i++)
        offset.all[i] = wide_all(0);
    system_project_offset(&batch->system, y, &offset);
    const wide shrink = 1 / wide_sqrt(lyapunov_norm2(batch, y, offset));
    for (int i = 0; i < MOVING_STATES; i++)
        offset.all[i] *= shrink;
    return offset;
}

/* Puts the neighbour at the first offset from y, in these lanes. */
static inline void lyapunov_place(const struct batch *batch, wide_mask lanes, const state *y,
                                  state *neighbour) {
    const state offset = lyapunov_first_offset(batch, y);
    for (int i = 0; i < STATES; i++)
        wide_update(&neighbour->all[i], lanes, y->all[i] + NEIGHBOUR_DISTANCE * offset.all[i]);
}

/* Both have stepped from t to t + h, in these lanes. Books the offset's growth, and moves the
 * neighbour along it back to the fixed distance. */
static inline void lyapunov_follow(struct batch *batch, wide_mask lanes, wide t, wide h,
                                   const state *y, const state *reached, state *neighbour) {
    state offset = {0};
    for (int i = 0; i < MOVING_STATES; i++)
        offset.all[i] = reached->all[i] - y->all[i];
    system_project_offset(&batch->system, y, &offset);
    const wide factor = wide_sqrt(lyapunov_norm2(batch, y, offset)) * (1 / NEIGHBOUR_DISTANCE);
    const wide shrink = 1 / factor;
    for (int i = 0; i < MOVING_STATES; i++)
        wide_update(&neighbour->all[i], lanes, wide_fma(shrink, offset.all[i], y->all[i]));

    /* A neighbour that is lost, in round-off or overflow, starts again beside y. */
    const wide_mask lost = lanes & ~((factor > 0) & (factor < INFINITY));
    if (wide_any(lost))
        lyapunov_place(batch, lost, y, neighbour);
    growth_add(&batch->growth, lanes & ~lost, t, h, factor);
}

#endif
