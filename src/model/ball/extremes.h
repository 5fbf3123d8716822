/* The extremes of a run and its first lift-off. A span is searched if it comes near a record. */
#ifndef ROLLSWEEP_BALL_EXTREMES_H
#define ROLLSWEEP_BALL_EXTREMES_H

#include "model/ball/span.h"

/* The largest so far of each. liftoff_time is infinite until there is one. */
struct extremes {
    wide pull, reaction2, friction2, height, distance2, liftoff_time;
    wide weight,
        precision; /* a pull below precision (weight + reaction) may be the solver's error */
};

/* The true pull at times within the span, as good as the solver. It is slow, and seldom needed. */
struct probe {
    wide (*pull)(void *context, wide t);
    void *context;
};

WIDE_INLINE void record_raise(wide *record, wide_mask lanes, const wide *samples) {
    wide best = wide_max(samples_range(samples).high, *record);
    const wide_mask inside = lanes & (peak_bound(samples) > *record) & samples_turn(samples);
    if (wide_any(inside))
        wide_update(&best, inside, wide_max(peak_of(samples).value, best));
    wide_update(record, lanes, best);
}

/* The largest tangential2 / pull^2. It is sharp where the ball nearly lifts off, so the two are
 * interpolated apart. The normal force counts as least_force where it is less. */
static inline wide friction2_peak(const struct span *span, wide least_force) {
    const struct quartic tangential2 = quartic_through(span->tangential2);
    const struct quartic pull = quartic_through(span->pull);
    struct peak best = {wide_all(0), wide_all(0)};
    for (int i = 0; i < SPAN_NODES; i++) {
        const wide force = wide_max(-span->pull[i], least_force);
        best = peak_higher(best, wide_all(span_nodes[i]), span->tangential2[i] / (force * force));
    }
    wide at = peak_of(span->pull).at;
    for (int i = 0; i < 4; i++) {
        const struct curve T = quartic_at(&tangential2, at), N = quartic_at(&pull, at);
        const wide force = wide_max(-N.value, least_force);
        best = peak_higher(best, at, T.value / (force * force));
        /* The ratio's slope has the sign of 2 T N' - T' N, as N stands for the negative pull. */
        const wide slope = 2 * T.value * N.slope - T.slope * N.value;
        const wide bend = 2 * T.value * N.bend + T.slope * N.slope - T.bend * N.value;
        at = i == 0 ? best.at : peak_approach(at, slope, bend);
    }
    return best.value;
}

/* Where the pull first exceeded a level that it does exceed. */
static inline wide liftoff_at(const wide *samples, wide level) {
    wide after = peak_of(samples).at;
    for (int i = SPAN_NODES - 1; i >= 0; i--)
        after = wide_select(samples[i] > level, wide_min(after, wide_all(span_nodes[i])), after);
    const struct quartic pull = quartic_through(samples);
    wide before = wide_all(0);
    for (int i = 0; i < 20; i++) {
        const wide middle = 0.5 * (before + after);
        const wide_mask lifted = quartic_at(&pull, middle).value > level;
        after = wide_select(lifted, middle, after);
        before = wide_select(lifted, before, middle);
    }
    return after;
}

static inline void extremes_reset(struct extremes *extremes, wide_mask lanes,
                                  const struct ball *ball, wide tolerance) {
    wide_update(&extremes->pull, lanes, wide_all(-INFINITY));
    wide_update(&extremes->reaction2, lanes, wide_all(0));
    wide_update(&extremes->friction2, lanes, wide_all(0));
    wide_update(&extremes->height, lanes, wide_all(-INFINITY));
    wide_update(&extremes->distance2, lanes, wide_all(0));
    wide_update(&extremes->liftoff_time, lanes, wide_all(INFINITY));
    wide_update(&extremes->weight, lanes, (1 + ball->mu) * ball_field(ball));
    wide_update(&extremes->precision, lanes, wide_min(10 * tolerance, wide_all(1e-4)));
}

/* For lanes that are on the street, and may come near leaving it in the span. A quartic cannot tell
 * a force that touches zero from one that crosses it, so there the probe decides. Gives the span's
 * largest pull, which is 0 at most unless the ball lifts off. */
static inline wide extremes_judge_liftoff(struct extremes *extremes, wide_mask lanes,
                                          const struct span *span, wide t, wide h,
                                          struct probe probe) {
    const wide scale = extremes->weight + wide_sqrt(extremes->reaction2);
    const wide noise = extremes->precision * scale;
    const struct peak peak = peak_of(span->pull);
    const struct interval range = samples_range(span->pull);
    /* The quartic's own error, and that of samples taken at a step's inner stages */
    const wide doubt = 0.05 * (range.high - range.low) + wide_sqrt(extremes->precision) * scale;
    const wide_mask doubtful = lanes & (wide_abs(peak.value) < doubt);
    wide pull = peak.value;
    if (wide_any(doubtful))
        wide_update(&pull, doubtful, probe.pull(probe.context, wide_fma(h, peak.at, t)));

    const wide_mask lifts = lanes & (pull > noise);
    if (wide_any(lifts)) {
        const wide level = peak.value - pull + wide_select(span->pull[0] > 0, noise, wide_all(0));
        wide_update(&extremes->liftoff_time, lifts, wide_fma(h, liftoff_at(span->pull, level), t));
    }
    wide_update(&extremes->friction2, lanes,
                wide_max(friction2_peak(span, wide_max(-pull, noise)), extremes->friction2));
    return wide_select(lifts, pull, wide_min(pull, wide_all(0)));
}

/* Adds the span from t to t + h, in these lanes. */
static inline void extremes_add(struct extremes *extremes, wide_mask lanes, const struct span *span,
                                wide t, wide h, struct probe probe) {
    record_raise(&extremes->reaction2, lanes, span->reaction2);
    record_raise(&extremes->height, lanes, span->height);
    record_raise(&extremes->distance2, lanes, span->distance2);

    const wide_mask grounded = lanes & (extremes->pull <= 0);
    if (wide_any(grounded)) {
        const wide bound = peak_bound(span->pull);
        const wide_mask near = grounded & (bound >= 0);
        if (wide_any(near)) {
            const wide pull = extremes_judge_liftoff(extremes, near, span, t, h, probe);
            wide_update(&extremes->pull, near, wide_max(pull, extremes->pull));
        }
        lanes &= ~near;
        const wide_mask slippery =
            grounded & ~near &
            (peak_bound(span->tangential2) > extremes->friction2 * bound * bound);
        if (wide_any(slippery))
            wide_update(&extremes->friction2, slippery,
                        wide_max(friction2_peak(span, -bound), extremes->friction2));
    }
    record_raise(&extremes->pull, lanes, span->pull);
}

#endif
