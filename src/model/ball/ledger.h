/* The energy ledger: E(t) - E(0) - work + dissipated at every step, and the range of E. */
#ifndef ROLLSWEEP_BALL_LEDGER_H
#define ROLLSWEEP_BALL_LEDGER_H

#include "model/ball/span.h"

struct ledger {
    wide initial, kinetic_max;
    wide error, error_max, error2_integral;
    wide energy, energy_min, energy_max;
};

static inline void ledger_open(struct ledger *ledger, wide_mask lanes, struct energy now) {
    const wide energy = now.kinetic + now.potential;
    wide *zeros[] = {&ledger->error, &ledger->error_max, &ledger->error2_integral};
    wide *energies[] = {&ledger->initial, &ledger->energy_min, &ledger->energy_max};
    for (int i = 0; i < 3; i++) {
        wide_update(zeros[i], lanes, wide_all(0));
        wide_update(energies[i], lanes, energy);
    }
    wide_update(&ledger->kinetic_max, lanes, now.kinetic);
    wide_update(&ledger->energy, lanes, energy);
}

WIDE_INLINE wide ledger_error(const struct ledger *ledger, struct energy now, const state *y) {
    return now.kinetic + now.potential - ledger->initial - y->work + y->dissipated;
}

/* E at the nodes of a span: the integral of its rate, with the error spread evenly. */
static inline void energy_samples(wide *samples, const struct span *span, wide h, wide first,
                                  wide last) {
    const struct quartic rate = quartic_through(span->energy_rate);
    for (int node = 0; node < SPAN_NODES; node++) {
        wide gain = wide_all(0);
        for (int power = SPAN_NODES; power > 0; power--)
            gain = wide_fma(rate.c[power - 1], wide_all(1.0 / power), gain) * span_nodes[node];
        samples[node] = wide_fma(h, gain, first);
    }
    const wide error = last - samples[SPAN_NODES - 1];
    for (int node = 1; node < SPAN_NODES; node++)
        samples[node] = wide_fma(wide_all(span_nodes[node]), error, samples[node]);
}

/* Follows E over a span of length h, and looks inside if E may turn there beyond its range. */
WIDE_INLINE void ledger_follow(struct ledger *ledger, wide_mask lanes, const struct span *span,
                               struct energy now, wide h) {
    const wide energy = now.kinetic + now.potential;
    struct interval range = {wide_min(energy, ledger->energy_min),
                             wide_max(energy, ledger->energy_max)};
    const struct interval rate = samples_range(span->energy_rate);
    const wide reach = h * (rate.high - rate.low);
    const wide_mask turns = lanes & (rate.low < 0) & (rate.high > 0) &
                            ((energy + reach > range.high) | (energy - reach < range.low));
    if (wide_any(turns)) {
        wide samples[SPAN_NODES];
        energy_samples(samples, span, h, ledger->energy, energy);
        wide_update(&range.high, turns, wide_max(peak_of(samples).value, range.high));
        for (int node = 0; node < SPAN_NODES; node++)
            samples[node] = -samples[node];
        wide_update(&range.low, turns, wide_min(-peak_of(samples).value, range.low));
    }
    wide_update(&ledger->energy_min, lanes, range.low);
    wide_update(&ledger->energy_max, lanes, range.high);
    wide_update(&ledger->kinetic_max, lanes, wide_max(now.kinetic, ledger->kinetic_max));
    wide_update(&ledger->energy, lanes, energy);
}

/* Books the end of a step of length h. */
WIDE_INLINE void ledger_book(struct ledger *ledger, wide_mask lanes, struct energy now,
                             const state *y, wide h) {
    const wide error = ledger_error(ledger, now, y);
    const wide squares = wide_fma(error, error, ledger->error * ledger->error);
    wide_update(&ledger->error2_integral, lanes,
                wide_fma(0.5 * h, squares, ledger->error2_integral));
    wide_update(&ledger->error_max, lanes, wide_max(wide_abs(error), ledger->error_max));
    wide_update(&ledger->error, lanes, error);
}

/* What errors are relative to, once the run is over. */
WIDE_INLINE wide ledger_scale(const struct ledger *ledger, const struct ball *ball) {
    return wide_fma(1 + ball->mu, ball->gravity, ledger->kinetic_max);
}

WIDE_INLINE wide ledger_relative(wide error, wide scale) {
    return wide_select(scale == 0, wide_all(0), error / scale);
}

#endif
