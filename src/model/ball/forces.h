/* What the street's force on the ball has asked of it: a pull, or friction. */
#ifndef ROLLSWEEP_BALL_FORCES_H
#define ROLLSWEEP_BALL_FORCES_H

#include "solve/extremes.h"

/* The pull is -N. It counts as 0 at most until the ball lifts off. */
struct forces {
    wide pull, friction2; /* the largest so far */
    wide liftoff_time;
    wide weight, tolerance;
};

static inline struct forces forces_start(wide weight, wide tolerance) {
    return (struct forces){.pull = wide_all(-INFINITY),
                           .liftoff_time = wide_all(NAN),
                           .weight = weight,
                           .tolerance = tolerance};
}

/* A segment's samples, and how to get true values of the pull. */
struct force_samples {
    wide t, h;
    const wide *pull, *tangential2;
    struct probe probe;
    int pull_quantity;
};

/* The largest tangential2 / pull^2. It is sharp where the ball nearly lifts off, so the two are
 * interpolated apart. The normal force counts as least_force where it is less, and
 * round-off in the tangential one as nothing. */
static inline wide friction2_peak(const struct force_samples *samples, wide least_force,
                                  wide weight) {
    const wide round_off2 = 1e-28 * weight * weight;
    const struct quartic tangential2 = quartic_through(samples->tangential2);
    const struct quartic pull = quartic_through(samples->pull);
    struct peak best = {wide_all(0), wide_all(0)};
    for (int i = 0; i < NODES; i++) {
        const wide force = wide_max(-samples->pull[i], least_force);
        best = peak_higher(best, wide_all(node_fractions[i]),
                           (samples->tangential2[i] - round_off2) / (force * force));
    }
    wide at = peak_of(samples->pull).at;
    for (int i = 0; i < 4; i++) {
        const struct quartic_point T = quartic_at(&tangential2, at), N = quartic_at(&pull, at);
        const wide force = wide_max(-N.value, least_force);
        best = peak_higher(best, at, (T.value - round_off2) / (force * force));
        /* The ratio's slope has the sign of 2 T N' - T' N, as N stands for the negative pull. */
        const wide slope = 2 * T.value * N.slope - T.slope * N.value;
        const wide bend = 2 * T.value * N.bend + T.slope * N.slope - T.bend * N.value;
        at = i == 0 ? best.at : peak_approach(at, slope, bend);
    }
    return best.value;
}

/* For lanes that had not lifted off before the segment. Gives those whose pull it has taken in. */
static inline wide_mask forces_add_grounded(struct forces *forces, wide_mask lanes,
                                            const struct force_samples *samples, wide reaction2) {
    wide pull = peak_bound(samples->pull);
    const wide_mask near = lanes & (pull >= 0);
    const wide_mask slippery =
        near | (lanes & (peak_bound(samples->tangential2) > forces->friction2 * pull * pull));
    if (wide_any(near)) {
        const wide scale = forces->weight + wide_sqrt(reaction2);
        const struct crossing lift = crossing_find(samples->pull, near, scale, forces->tolerance,
                                                   samples->probe, samples->pull_quantity);
        wide_update(&forces->liftoff_time, lift.found, wide_fma(samples->h, lift.at, samples->t));
        const wide counted = wide_select(lift.found, lift.peak, wide_min(lift.peak, wide_all(0)));
        wide_update(&forces->pull, near, wide_max(counted, forces->pull));
        wide_update(&pull, near,
                    wide_min(lift.peak, -crossing_precision(forces->tolerance) * scale));
    }
    if (wide_any(slippery))
        wide_update(&forces->friction2, slippery,
                    wide_max(friction2_peak(samples, -pull, forces->weight), forces->friction2));
    return near;
}

/* Adds a segment in these lanes, of which some roll. reaction2 is the largest square of the whole
 * force so far. */
static inline void forces_add(struct forces *forces, wide_mask lanes, wide_mask rolling,
                              const struct force_samples *samples, wide reaction2) {
    const wide_mask grounded = lanes & rolling & (forces->pull <= 0);
    if (wide_any(grounded))
        lanes &= ~forces_add_grounded(forces, grounded, samples, reaction2);
    extreme_raise(&forces->pull, lanes, samples->pull);
}

#endif
