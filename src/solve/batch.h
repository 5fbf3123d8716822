/* What every integrator keeps about the cases in one vector, besides their state, and how it
 * follows them from segment to segment. */
#ifndef ROLLSWEEP_BATCH_H
#define ROLLSWEEP_BATCH_H

#include "solve/growth.h"
#include "solve/system.h"

struct batch {
    struct params params;
    struct system system;
    struct scales scales;
    wide steps, logged; /* the latter counts rows in the log of events */
    struct ledger ledger;
    wide energy; /* at the end of the last segment */
    wide peaks[PEAKS];
#if UNFORESEEN
    struct interval potential;
#endif
    struct notes notes;
    struct growth growth;
    wide knots; /* passed so far */
    const struct curves *curves;
};

/* One whole evaluation, for a caller that has no other work to interleave. */
static struct instant instant_evaluate(const struct system *system, struct needs needs, wide t,
                                       const state *y) {
    const struct stage_kind kind = {0};
    struct scratch scratch = {0};
#pragma GCC unroll 16
    for (int part = 0; part < SYSTEM_PARTS; part++)
        system_part(system, needs, &scratch, part, kind, t, y);
    return system_evaluate(system, needs, &scratch, kind, t, y);
}

/* Starts a pass in these lanes, whose parameters are in place, and gives their initial state. */
static inline state batch_start(struct batch *batch, wide_mask lanes) {
    struct scales *scales = &batch->scales;
    system_start_curves(&batch->system, batch->curves, &batch->params, lanes);
    *scales = system_setup(&batch->system, &batch->params);
    for (int i = 0; i < MOVING_STATES; i++)
        wide_update(&scales->offset_unit.all[i], scales->offset_unit.all[i] == 0,
                    scales->unit.all[i]);

    const state y = system_start(&batch->system, &batch->params);
    system_rewind(&batch->system, lanes, &y);
    wide_update(&batch->steps, lanes, wide_all(0));
    wide_update(&batch->knots, lanes, wide_all(0));
    wide_update(&batch->logged, lanes, wide_all(0));
    for (int i = 0; i < PEAKS; i++)
        wide_update(&batch->peaks[i], lanes, wide_all(-INFINITY));
    const struct notes notes = system_start_notes(&batch->system, &batch->params, &y);
    WIDE_UPDATE_ALL(&batch->notes, lanes, &notes);
    const struct growth growth = growth_start(batch->params.tolerance);
    WIDE_UPDATE_ALL(&batch->growth, lanes, &growth);
    return y;
}

static inline void batch_open_ledger(struct batch *batch, wide_mask lanes, struct energy now) {
    const struct ledger ledger = ledger_open(now);
    WIDE_UPDATE_ALL(&batch->ledger, lanes, &ledger);
    wide_update(&batch->energy, lanes, ledger.initial);
#if UNFORESEEN
    wide_update(&batch->potential.low, lanes, now.potential);
    wide_update(&batch->potential.high, lanes, now.potential);
#endif
}

/* The square of a change in the state, relative to the state's size. */
WIDE_INLINE wide batch_relative2(const struct batch *batch, const state *y, const state *change,
                                 bool all_move) {
    const state size2 = system_size2(&batch->scales.unit, y);
    wide sum = wide_all(0);
    for (int i = 0; i < CORE_STATES; i++)
        sum = wide_fma(change->all[i] * change->all[i], 1 / size2.all[i], sum);
    if (all_move) {
        state weighed = *change;
        system_weigh(&batch->system, y, true, &weighed);
        for (int i = CORE_STATES; i < MOVING_STATES; i++)
            sum = wide_fma(weighed.all[i] * weighed.all[i], 1 / size2.all[i], sum);
    }
    return sum;
}

/* About how fast, in rad/s, the state itself turns. */
static inline wide batch_turning(const struct batch *batch, const state *y, const state *rate) {
    return 2 * wide_sqrt(batch_relative2(batch, y, rate, true));
}

WIDE_INLINE wide instant_energy_rate(const struct instant *now) {
    return now->rate.work - now->rate.dissipated + now->energy_leak;
}

WIDE_INLINE void segment_sample(struct segment *segment, int node, const struct instant *now) {
    for (int i = 0; i < WATCHED; i++)
        segment->watched[i][node] = now->watched[i];
    segment->energy_rate[node] = instant_energy_rate(now);
}

static inline void segment_resample(struct segment *segment, wide_mask lanes, int node,
                                    const struct instant *now) {
    for (int i = 0; i < WATCHED; i++)
        wide_update(&segment->watched[i][node], lanes, now->watched[i]);
    wide_update(&segment->energy_rate[node], lanes, instant_energy_rate(now));
}

/* In these lanes, the next segment starts where this one ends. */
WIDE_INLINE void segment_continue(struct segment *segment, wide_mask lanes) {
    for (int i = 0; i < WATCHED; i++)
        wide_update(&segment->watched[i][0], lanes, segment->watched[i][NODES - 1]);
    wide_update(&segment->energy_rate[0], lanes, segment->energy_rate[NODES - 1]);
}

/* E at the nodes of a segment: the integral of its rate, with the error spread evenly. */
static inline void segment_energies(const struct segment *segment, wide first, wide last,
                                    wide *samples) {
    const struct quartic rate = quartic_through(segment->energy_rate);
    for (int node = 0; node < NODES; node++) {
        wide gain = wide_all(0);
        for (int power = NODES; power > 0; power--)
            gain = wide_fma(rate.c[power - 1], wide_all(1.0 / power), gain) * node_fractions[node];
        samples[node] = wide_fma(segment->h, gain, first);
    }
    const wide error = last - samples[NODES - 1];
    for (int node = 1; node < NODES; node++)
        samples[node] = wide_fma(wide_all(node_fractions[node]), error, samples[node]);
}

/* Follows E to its value at the end of a segment, and looks inside if it may turn there beyond its
 * range. */
WIDE_INLINE void batch_follow_energy(struct batch *batch, wide_mask lanes,
                                     const struct segment *segment, wide energy) {
    struct ledger *ledger = &batch->ledger;
    const struct interval rate = samples_range(segment->energy_rate);
    const wide reach = segment->h * (rate.high - rate.low);
    const wide_mask turns =
        lanes & (rate.low < 0) & (rate.high > 0) &
        ((energy + reach > ledger->energy_max) | (energy - reach < ledger->energy_min));
    if (wide_any(turns)) {
        wide samples[NODES];
        segment_energies(segment, batch->energy, energy, samples);
        ledger_widen(ledger, wide_select(turns, peak_of(samples).value, ledger->energy_max));
        for (int node = 0; node < NODES; node++)
            samples[node] = -samples[node];
        ledger_widen(ledger, wide_select(turns, -peak_of(samples).value, ledger->energy_min));
    }
    wide_update(&batch->energy, lanes, energy);
}

/* Takes in a segment that ends in y, in these lanes. */
WIDE_INLINE void batch_watch(struct batch *batch, wide_mask lanes, const struct segment *segment,
                             const state *y, struct energy energy, struct probe probe) {
    if (SYSTEM_FLOWS)
        batch_follow_energy(batch, lanes, segment, energy_total(energy));
    for (int i = 0; i < PEAKS; i++)
        extreme_raise(&batch->peaks[i], lanes, segment->watched[i]);
    system_note(&batch->system, &batch->notes, lanes, segment, y, batch->peaks, probe);
}

/* Books a step of length h that ends in y. */
WIDE_INLINE void batch_book(struct batch *batch, wide_mask lanes, const state *y,
                            struct energy energy, wide h) {
    if (!SYSTEM_LEDGER)
        return;
    struct ledger ledger = batch->ledger;
    ledger_book(&ledger, energy, y->work, y->dissipated, h);
    WIDE_UPDATE_ALL(&batch->ledger, lanes, &ledger);
#if UNFORESEEN
    wide_update(&batch->potential.low, lanes, wide_min(energy.potential, batch->potential.low));
    wide_update(&batch->potential.high, lanes, wide_max(energy.potential, batch->potential.high));
#endif
}

#endif
