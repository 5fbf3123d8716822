/* The extremes of a quantity over a simulation, and when it first crosses zero. A segment is
 * searched only if it comes near a record. */
#ifndef ROLLSWEEP_EXTREMES_H
#define ROLLSWEEP_EXTREMES_H

#include "solve/quartic.h"

/* Raises the largest value so far by a segment's samples, in these lanes. */
WIDE_INLINE void extreme_raise(wide *record, wide_mask lanes, const wide *samples) {
    wide best = wide_max(samples_range(samples).high, *record);
    const wide_mask inside = lanes & (peak_bound(samples) > *record) & samples_turn(samples);
    if (wide_any(inside))
        wide_update(&best, inside, wide_max(peak_of(samples).value, best));
    wide_update(record, lanes, best);
}

/* A watched quantity at a fraction of the segment, as good as the solver. It is slow. */
struct probe {
    wide (*value)(void *context, int quantity, wide fraction);
    void *context;
};

/* The share of its scale by which a quantity must pass zero, to be told from one that touches it.
 */
WIDE_INLINE wide crossing_precision(wide tolerance) {
    return wide_min(10 * tolerance, wide_all(1e-8));
}

struct crossing {
    wide_mask found;
    wide at;   /* where found, as a fraction of the segment */
    wide peak; /* the segment's largest value */
};

/* Where the quartic first exceeds a level that it does exceed. */
static inline wide crossing_locate(const wide *samples, wide peak_at, wide level) {
    wide after = peak_at;
    for (int i = NODES - 1; i >= 0; i--)
        after =
            wide_select(samples[i] > level, wide_min(after, wide_all(node_fractions[i])), after);
    const struct quartic quartic = quartic_through(samples);
    wide before = wide_all(0);
    for (int i = 0; i < 20; i++) {
        const wide middle = 0.5 * (before + after);
        const wide_mask above = quartic_at(&quartic, middle).value > level;
        after = wide_select(above, middle, after);
        before = wide_select(above, before, middle);
    }
    return after;
}

/* Whether a quantity rises above zero by more than the solver's error, in these lanes. A quartic
 * cannot tell one that touches zero from one that crosses it, so there the probe decides. */
static inline struct crossing crossing_find(const wide *samples, wide_mask lanes, wide scale,
                                            wide tolerance, struct probe probe, int quantity) {
    const wide noise = crossing_precision(tolerance) * scale;
    const struct peak peak = peak_of(samples);
    const struct interval range = samples_range(samples);
    /* The quartic's own error, and that of samples taken at a step's inner stages */
    const wide doubt = 0.05 * (range.high - range.low) + wide_sqrt(10 * tolerance) * scale;
    const wide_mask doubtful = lanes & (wide_abs(peak.value) < doubt);
    struct crossing crossing = {.peak = peak.value};
    if (wide_any(doubtful))
        wide_update(&crossing.peak, doubtful, probe.value(probe.context, quantity, peak.at));
    crossing.found = lanes & (crossing.peak > noise);
    if (wide_any(crossing.found))
        crossing.at = crossing_locate(
            samples, peak.at, peak.value - crossing.peak + wide_only(samples[0] > 0, noise));
    return crossing;
}

#endif
