/* The extremes of a run and its first lift-off. A span is searched if it comes near a record. */
#ifndef ROLLSWEEP_BALL_EXTREMES_H
#define ROLLSWEEP_BALL_EXTREMES_H

#include "model/ball/span.h"

/* The largest so far of each. liftoff_time is infinite until there is one. */
struct extremes {
    wide pull, reaction2, friction2, height, distance2, liftoff_time;
};

WIDE_INLINE void record_raise(wide *record, wide_mask lanes, const wide *samples) {
    wide best = wide_max(samples_range(samples).high, *record);
    const wide_mask inside = lanes & (peak_bound(samples) > *record) & samples_turn(samples);
    if (wide_any(inside))
        wide_update(&best, inside, wide_max(peak_of(samples).value, best));
    wide_update(record, lanes, best);
}

/* The largest tangential2 / pull^2. It is sharp where the ball nearly lifts off, so the two are
 * interpolated apart. */
static inline wide friction2_peak(const struct span *span) {
    const struct quartic tangential2 = quartic_through(span->tangential2);
    const struct quartic pull = quartic_through(span->pull);
    struct peak best = {wide_all(0), wide_all(0)};
    for (int i = 0; i < SPAN_NODES; i++)
        best = peak_higher(best, wide_all(span_nodes[i]),
                           span->tangential2[i] / (span->pull[i] * span->pull[i]));
    wide at = peak_of(span->pull).at;
    for (int i = 0; i < 4; i++) {
        const struct curve T = quartic_at(&tangential2, at), N = quartic_at(&pull, at);
        best = peak_higher(best, at, T.value / (N.value * N.value));
        /* The ratio's slope has the sign of 2 T N' - T' N, as N stands for the negative pull. */
        const wide slope = 2 * T.value * N.slope - T.slope * N.value;
        const wide bend = 2 * T.value * N.bend + T.slope * N.slope - T.bend * N.value;
        at = i == 0 ? best.at : peak_approach(at, slope, bend);
    }
    return best.value;
}

/* Where the pull first became positive. */
static inline wide liftoff_at(const wide *samples) {
    wide after = peak_of(samples).at;
    for (int i = SPAN_NODES - 1; i >= 0; i--)
        after = wide_select(samples[i] > 0, wide_min(after, wide_all(span_nodes[i])), after);
    const struct quartic pull = quartic_through(samples);
    wide before = wide_all(0);
    for (int i = 0; i < 20; i++) {
        const wide middle = 0.5 * (before + after);
        const wide_mask lifted = quartic_at(&pull, middle).value > 0;
        after = wide_select(lifted, middle, after);
        before = wide_select(lifted, before, middle);
    }
    return after;
}

static inline void extremes_reset(struct extremes *extremes, wide_mask lanes) {
    wide_update(&extremes->pull, lanes, wide_all(-INFINITY));
    wide_update(&extremes->reaction2, lanes, wide_all(0));
    wide_update(&extremes->friction2, lanes, wide_all(0));
    wide_update(&extremes->height, lanes, wide_all(-INFINITY));
    wide_update(&extremes->distance2, lanes, wide_all(0));
    wide_update(&extremes->liftoff_time, lanes, wide_all(INFINITY));
}

/* For lanes that had not lifted off before the span. */
static inline void extremes_add_grounded(struct extremes *extremes, wide_mask lanes,
                                         const struct span *span, wide t, wide h) {
    const wide_mask lifts = lanes & (extremes->pull > 0);
    if (wide_any(lifts))
        wide_update(&extremes->liftoff_time, lifts, wide_fma(h, liftoff_at(span->pull), t));

    const wide pull = peak_bound(span->pull);
    const wide_mask slippery =
        lanes & ((pull >= 0) | (peak_bound(span->tangential2) > extremes->friction2 * pull * pull));
    if (wide_any(slippery))
        wide_update(&extremes->friction2, slippery,
                    wide_max(friction2_peak(span), extremes->friction2));
}

/* Adds the span from t to t + h, in these lanes. */
static inline void extremes_add(struct extremes *extremes, wide_mask lanes, const struct span *span,
                                wide t, wide h) {
    record_raise(&extremes->reaction2, lanes, span->reaction2);
    record_raise(&extremes->height, lanes, span->height);
    record_raise(&extremes->distance2, lanes, span->distance2);

    const wide_mask grounded = lanes & (extremes->pull <= 0);
    record_raise(&extremes->pull, lanes, span->pull);
    if (wide_any(grounded))
        extremes_add_grounded(extremes, grounded, span, t, h);
}

#endif
