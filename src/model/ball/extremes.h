/* The extremes of a run and its first lift-off, refined between steps.
 *
 * An integrator samples each span of time at five fixed nodes. The quartic through the samples is
 * searched wherever it comes near a record. */
#ifndef ROLLSWEEP_BALL_EXTREMES_H
#define ROLLSWEEP_BALL_EXTREMES_H

#include "model/ball/equations.h"

enum {
    SPAN_NODES = 5
};
/* As fractions of the span. The native integrator has accurate stages there. */
static const double span_nodes[SPAN_NODES] = {0, 0.25, 0.48375, 0.8206, 1};

/* The quartic follows a second harmonic to 0.05% of its range while the first turns this far. */
#define SPAN_RADIANS 0.8

/* Squares, since they are smooth where the magnitudes are not. */
struct span {
    wide pull[SPAN_NODES]; /* -N */
    wide reaction2[SPAN_NODES], tangential2[SPAN_NODES];
    wide height[SPAN_NODES], distance2[SPAN_NODES];
};

/* The largest so far of each. liftoff_time is infinite until there is one. */
struct extremes {
    wide pull, reaction2, friction2, height, distance2, liftoff_time;
};

WIDE_INLINE void span_sample(struct span *span, int node, const struct contact *at, const state *y,
                             vec3 reaction) {
    const wide pull = -vec3_dot(reaction, at->n);
    const vec3 tangential = vec3_scale_add(pull, at->n, reaction);
    const wide tangential2 = vec3_dot(tangential, tangential);
    span->pull[node] = pull;
    span->tangential2[node] = tangential2;
    span->reaction2[node] = wide_fma(pull, pull, tangential2);
    span->height[node] = at->height;
    span->distance2[node] = wide_fma(y->x, y->x, y->z * y->z);
}

/* In these lanes, the next span starts where this one ends. */
WIDE_INLINE void span_continue(struct span *span, wide_mask lanes) {
    wide *all[] = {span->pull, span->reaction2, span->tangential2, span->height, span->distance2};
    for (int i = 0; i < 5; i++)
        wide_update(&all[i][0], lanes, all[i][SPAN_NODES - 1]);
}

struct quartic {
    wide c[SPAN_NODES]; /* lowest power first */
};

WIDE_INLINE struct quartic quartic_through(const wide *samples) {
    struct quartic p;
    for (int i = 0; i < SPAN_NODES; i++)
        p.c[i] = samples[i];
    /* Divided differences, and then Newton's form multiplied out. */
    for (int order = 1; order < SPAN_NODES; order++)
        for (int i = SPAN_NODES - 1; i >= order; i--)
            p.c[i] = (p.c[i] - p.c[i - 1]) * (1 / (span_nodes[i] - span_nodes[i - order]));
    for (int node = SPAN_NODES - 2; node > 0; node--)
        for (int i = node; i < SPAN_NODES - 1; i++)
            p.c[i] = wide_fma(wide_all(-span_nodes[node]), p.c[i + 1], p.c[i]);
    return p;
}

struct curve {
    wide value, slope, bend;
};

WIDE_INLINE struct curve quartic_at(const struct quartic *p, wide at) {
    wide value = wide_fma(p->c[4], at, p->c[3]), half_bend = p->c[4];
    wide slope = wide_fma(half_bend, at, value);
    value = wide_fma(value, at, p->c[2]);
    for (int i = 1; i >= 0; i--) {
        half_bend = wide_fma(half_bend, at, slope);
        slope = wide_fma(slope, at, value);
        value = wide_fma(value, at, p->c[i]);
    }
    return (struct curve){value, slope, half_bend + half_bend};
}

struct peak {
    wide at, value;
};

WIDE_INLINE struct peak peak_higher(struct peak best, wide at, wide value) {
    return (struct peak){wide_select(value > best.value, at, best.at), wide_max(value, best.value)};
}

/* Newton's step toward a maximum, kept within the span. */
WIDE_INLINE wide peak_approach(wide at, wide slope, wide bend) {
    const wide next = wide_select(bend < 0, at - slope / bend, at);
    return wide_min(wide_max(next, wide_all(0)), wide_all(1));
}

WIDE_INLINE struct peak peak_of(const wide *samples) {
    struct peak best = {wide_all(0), samples[0]};
    for (int i = 1; i < SPAN_NODES; i++)
        best = peak_higher(best, wide_all(span_nodes[i]), samples[i]);
    const struct quartic p = quartic_through(samples);
    wide at = best.at;
    for (int i = 0; i < 2; i++) {
        const struct curve curve = quartic_at(&p, at);
        at = peak_approach(at, curve.slope, curve.bend);
    }
    return peak_higher(best, at, quartic_at(&p, at).value);
}

/* More than the quartic's maximum: a parabola rises above its highest sample by at most 8% of the
 * samples' range. */
WIDE_INLINE wide peak_bound(const wide *samples) {
    wide high = samples[0], low = samples[0];
    for (int i = 1; i < SPAN_NODES; i++)
        high = wide_max(high, samples[i]), low = wide_min(low, samples[i]);
    return wide_fma(wide_all(0.25), high - low, high);
}

WIDE_INLINE void record_raise(wide *record, wide_mask lanes, const wide *samples) {
    lanes &= peak_bound(samples) > *record;
    if (wide_any(lanes))
        wide_update(record, lanes, wide_max(peak_of(samples).value, *record));
}

/* The largest tangential2 / pull^2. It is sharp where the ball nearly lifts off, so the two are
 * interpolated apart. */
static inline wide friction2_peak(const struct span *span, wide lightest_at) {
    const struct quartic tangential2 = quartic_through(span->tangential2);
    const struct quartic pull = quartic_through(span->pull);
    struct peak best = {wide_all(0), wide_all(0)};
    for (int i = 0; i < SPAN_NODES; i++)
        best = peak_higher(best, wide_all(span_nodes[i]),
                           span->tangential2[i] / (span->pull[i] * span->pull[i]));
    wide at = lightest_at;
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

/* Where the pull, positive at `after`, became so. */
static inline wide liftoff_at(const wide *samples, wide after) {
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

/* Adds the span from t to t + h, in these lanes. */
static inline void extremes_add(struct extremes *extremes, wide_mask lanes, const struct span *span,
                                wide t, wide h) {
    record_raise(&extremes->reaction2, lanes, span->reaction2);
    record_raise(&extremes->height, lanes, span->height);
    record_raise(&extremes->distance2, lanes, span->distance2);

    const wide most_pull = peak_bound(span->pull);
    const wide_mask grounded = lanes & (extremes->pull <= 0);
    const wide_mask light = lanes & (most_pull > extremes->pull);
    const wide_mask slippery =
        grounded & ((most_pull >= 0) |
                    (peak_bound(span->tangential2) > extremes->friction2 * most_pull * most_pull));
    if (!wide_any(light | slippery))
        return;

    const struct peak pull = peak_of(span->pull);
    wide_update(&extremes->pull, light, wide_max(pull.value, extremes->pull));
    const wide_mask lifts = grounded & (extremes->pull > 0);
    if (wide_any(lifts)) {
        const wide time = wide_fma(h, liftoff_at(span->pull, pull.at), t);
        wide_update(&extremes->liftoff_time, lifts, time);
    }
    if (wide_any(slippery)) {
        const wide friction2 = wide_max(friction2_peak(span, pull.at), extremes->friction2);
        wide_update(&extremes->friction2, slippery, friction2);
    }
}

#endif
