/* The energy ledger: E(t) - E(0) - work + dissipated at every step, and the range of E. */
#ifndef ROLLSWEEP_BALL_LEDGER_H
#define ROLLSWEEP_BALL_LEDGER_H

#include "model/ball/equations.h"

struct ledger {
    wide initial, kinetic_max;
    wide error, error_max, error2_integral;
    wide energy, rate, energy_min, energy_max; /* the first two are the latest */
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
    wide_update(&ledger->rate, lanes, now.rate);
}

WIDE_INLINE wide ledger_error(const struct ledger *ledger, struct energy now, const state *y) {
    return now.kinetic + now.potential - ledger->initial - y->work + y->dissipated;
}

/* Follows E over a span of length h. Where its rate changes sign, a cubic gives the turning value.
 */
WIDE_INLINE void ledger_follow(struct ledger *ledger, wide_mask lanes, struct energy now, wide h) {
    const wide energy = now.kinetic + now.potential;
    const wide first = h * ledger->rate, last = h * now.rate, rise = energy - ledger->energy;
    const wide at = first / (first - last), cubic = first + last - 2 * rise;
    const wide gain = at * wide_fma(at, wide_fma(at, cubic, rise - first - cubic), first);
    const wide turning = wide_select(first * last < 0, ledger->energy + gain, energy);
    wide_update(&ledger->energy_min, lanes,
                wide_min(wide_min(turning, energy), ledger->energy_min));
    wide_update(&ledger->energy_max, lanes,
                wide_max(wide_max(turning, energy), ledger->energy_max));
    wide_update(&ledger->kinetic_max, lanes, wide_max(now.kinetic, ledger->kinetic_max));
    wide_update(&ledger->energy, lanes, energy);
    wide_update(&ledger->rate, lanes, now.rate);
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
