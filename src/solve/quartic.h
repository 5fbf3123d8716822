/* What happens between steps. An integrator samples each segment of time at five fixed nodes, and
 * the quartic through the samples stands for the quantity in between. */
#ifndef ROLLSWEEP_QUARTIC_H
#define ROLLSWEEP_QUARTIC_H

#include "solve/wide.h"

enum {
    NODES = 5
};
/* The native integrator has accurate stages at these fractions of a step. */
static const double node_fractions[NODES] = {0, 0.25, 0.48375, 0.8206, 1};

/* The quartic follows a second harmonic to 0.05% of its range while the first turns this far. */
#define SEGMENT_RADIANS 0.8
/* A step in which the pace rose, so that it turned this many times further, is taken again. */
#define SEGMENT_OVERRUN 1.25

struct quartic {
    wide c[NODES]; /* lowest power first */
};

WIDE_INLINE struct quartic quartic_through(const wide *samples) {
    struct quartic p;
    for (int i = 0; i < NODES; i++)
        p.c[i] = samples[i];
    /* Divided differences, and then Newton's form multiplied out. */
    for (int order = 1; order < NODES; order++)
        for (int i = NODES - 1; i >= order; i--)
            p.c[i] = (p.c[i] - p.c[i - 1]) * (1 / (node_fractions[i] - node_fractions[i - order]));
    for (int node = NODES - 2; node > 0; node--)
        for (int i = node; i < NODES - 1; i++)
            p.c[i] = wide_fma(wide_all(-node_fractions[node]), p.c[i + 1], p.c[i]);
    return p;
}

struct quartic_point {
    wide value, slope, bend;
};

WIDE_INLINE struct quartic_point quartic_at(const struct quartic *p, wide at) {
    wide value = wide_fma(p->c[4], at, p->c[3]), half_bend = p->c[4];
    wide slope = wide_fma(half_bend, at, value);
    value = wide_fma(value, at, p->c[2]);
    for (int i = 1; i >= 0; i--) {
        half_bend = wide_fma(half_bend, at, slope);
        slope = wide_fma(slope, at, value);
        value = wide_fma(value, at, p->c[i]);
    }
    return (struct quartic_point){value, slope, half_bend + half_bend};
}

struct peak {
    wide at, value;
};

WIDE_INLINE struct peak peak_higher(struct peak best, wide at, wide value) {
    return (struct peak){wide_select(value > best.value, at, best.at), wide_max(value, best.value)};
}

/* Newton's step toward a maximum, kept within the segment. */
WIDE_INLINE wide peak_approach(wide at, wide slope, wide bend) {
    const wide next = wide_select(bend < 0, at - slope / bend, at);
    return wide_min(wide_max(next, wide_all(0)), wide_all(1));
}

WIDE_INLINE struct peak peak_of(const wide *samples) {
    struct peak best = {wide_all(0), samples[0]};
    for (int i = 1; i < NODES; i++)
        best = peak_higher(best, wide_all(node_fractions[i]), samples[i]);
    const struct quartic p = quartic_through(samples);
    wide at = best.at;
    for (int i = 0; i < 2; i++) {
        const struct quartic_point there = quartic_at(&p, at);
        at = peak_approach(at, there.slope, there.bend);
    }
    return peak_higher(best, at, quartic_at(&p, at).value);
}

struct interval {
    wide low, high;
};

WIDE_INLINE struct interval samples_range(const wide *samples) {
    struct interval range = {samples[0], samples[0]};
    for (int i = 1; i < NODES; i++)
        range =
            (struct interval){wide_min(range.low, samples[i]), wide_max(range.high, samples[i])};
    return range;
}

/* A safe guess from above: a parabola tops its highest sample by 8% of their range at most. */
WIDE_INLINE wide peak_bound(const wide *samples) {
    const struct interval range = samples_range(samples);
    return wide_fma(wide_all(0.25), range.high - range.low, range.high);
}

/* Whether the quantity both rises and falls, by the samples and by parabolas at the two ends. */
WIDE_INLINE wide_mask samples_turn(const wide *samples) {
    const double *at = node_fractions;
    wide slopes[NODES - 1];
    for (int i = 0; i < NODES - 1; i++)
        slopes[i] = (samples[i + 1] - samples[i]) * (1 / (at[i + 1] - at[i]));
    const wide first = wide_fma(slopes[0] - slopes[1], wide_all(at[1] / at[2]), slopes[0]);
    const wide last =
        wide_fma(slopes[3] - slopes[2], wide_all((1 - at[3]) / (1 - at[2])), slopes[3]);
    const wide low = wide_min(wide_min(first, last), wide_min(slopes[1], slopes[2]));
    const wide high = wide_max(wide_max(first, last), wide_max(slopes[1], slopes[2]));
    return (low < 0) & (high > 0);
}

#endif
