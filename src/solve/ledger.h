/* The energy ledger: E(t) - E(0) - work + dissipated at every step, and the range of E. */
#ifndef ROLLSWEEP_LEDGER_H
#define ROLLSWEEP_LEDGER_H

#include "solve/real.h"

struct energy {
    real kinetic, potential;
};

struct ledger {
    real initial, kinetic_max;
    real error, error_max, error2_integral;
    real energy_min, energy_max;
};

WIDE_INLINE real energy_total(struct energy energy) {
    return energy.kinetic + energy.potential;
}

WIDE_INLINE struct ledger ledger_open(struct energy now) {
    const real total = energy_total(now);
    return (struct ledger){
        .initial = total, .kinetic_max = now.kinetic, .energy_min = total, .energy_max = total};
}

/* What E should be. */
WIDE_INLINE real ledger_balance(const struct ledger *ledger, real work, real dissipated) {
    return ledger->initial + work - dissipated;
}

WIDE_INLINE real ledger_error(const struct ledger *ledger, struct energy now, real work,
                              real dissipated) {
    return energy_total(now) - ledger_balance(ledger, work, dissipated);
}

/* Takes a value of E into its range. */
WIDE_INLINE void ledger_widen(struct ledger *ledger, real energy) {
    ledger->energy_max = real_max(energy, ledger->energy_max);
    ledger->energy_min = real_min(energy, ledger->energy_min);
}

/* Books the end of a step of length h, which is 0 for an impact. An error that is NaN stays. */
WIDE_INLINE void ledger_book(struct ledger *ledger, struct energy now, real work, real dissipated,
                             real h) {
    const real error = ledger_error(ledger, now, work, dissipated);
    ledger->error2_integral += 0.5 * h * (error * error + ledger->error * ledger->error);
    ledger->error_max = real_max(ledger->error_max, real_abs(error));
    ledger->error = error;
    ledger->kinetic_max = real_max(now.kinetic, ledger->kinetic_max);
    ledger_widen(ledger, energy_total(now));
}

/* Errors are relative to a scale, and 0 where that is. */
WIDE_INLINE real ledger_relative(real error, real scale) {
    return real_select(scale == 0, real_all(0), error / scale);
}

/* Sets the ledger's results, in a struct with the fields of COMMON_RESULTS, for a simulation that
 * ended at `time`. The ledger's unit of energy is so many `joules`. */
#define LEDGER_REPORT(results, closed, scale, time, joules)                                        \
    do {                                                                                           \
        const struct ledger *book = (closed);                                                      \
        const real mean2 = ledger_relative(book->error2_integral, time);                           \
        const real range = book->energy_max - book->energy_min;                                    \
        (results)->energy_error_max = ledger_relative(book->error_max, scale);                     \
        (results)->energy_error_rms = ledger_relative(real_sqrt(mean2), scale);                    \
        (results)->energy_error_final = ledger_relative(real_abs(book->error), scale);             \
        (results)->energy_initial = (joules)*book->initial;                                        \
        (results)->energy_spread =                                                                 \
            real_select(range == 0, range, range / real_abs(book->energy_max));                    \
    } while (0)

#endif
