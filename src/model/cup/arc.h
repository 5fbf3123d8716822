/* The energy's extremes within a step of flight. The power is the shaking times the speed along it,
 * so the energy turns where either is zero. */
#ifndef ROLLSWEEP_CUP_ARC_H
#define ROLLSWEEP_CUP_ARC_H

#include "model/cup/equations.h"

/* A step, as far as the power depends on it. */
struct arc {
    struct wave wave;
    wide phase, energy, speed; /* at its start; the speed is along the shaking */
    wide length, last_shaking, last_speed;
    wide_mask shake_zero, speed_zero; /* where such a zero may set a record of the energy */
};

WIDE_INLINE wide_mask beyond_range(const struct ledger *ledger, wide least, wide most) {
    return (least < ledger->energy_min) | (most > ledger->energy_max);
}

/* Looks inside the step only if the energy can bulge past its extremes there. */
WIDE_INLINE void arc_screen(const struct system *sys, struct arc *arc, const struct ledger *ledger,
                            wide last_energy) {
    const wide h = arc->length, mass = sys->mass[Q_X], sag = 0.125 * h * h * wide_abs(sys->shake);
    const wide gain = sys->acceleration_max * h, speed = wide_abs(arc->speed);
    const wide bulge = sag * mass * (sys->shake_omega * (speed + gain) + sys->acceleration_max);
    const wide_mask record = beyond_range(ledger, wide_min(arc->energy, last_energy) - bulge,
                                          wide_max(arc->energy, last_energy) + bulge);
    arc->shake_zero = record & (arc->wave.even * arc->last_shaking < 0);

    /* Where the speed is zero, the shaking has taken its kinetic energy, but for gravity's share.
     */
    const wide stopped = arc->energy - 0.5 * mass * speed * speed;
    const wide share = 0.5 * mass * wide_abs(sys->fall * sys->shake_y) * gain * h;
    const wide slowest = wide_min(speed, real_signed(arc->last_speed, arc->speed));
    arc->speed_zero = record & (slowest < sag * sys->shake_omega) & (sag > 0) &
                      beyond_range(ledger, stopped - share, stopped + share);
}

WIDE_INLINE void arc_widen(const struct system *sys, const struct arc *arc, struct shaking s,
                           wide h, wide_mask wanted, struct ledger *ledger) {
    const wide energy = arc->energy + flight_work(sys, arc->speed, s, h);
    ledger_widen(ledger, wide_select(wanted, energy, ledger->energy_max));
}

WIDE_INLINE void arc_widen_at_shake_zero(const struct system *sys, const struct arc *arc,
                                         struct ledger *ledger) {
    wide twice = 2 * arc->phase; /* less the nearest whole turn, it has pi to go */
    unwind(&twice);
    const wide h = wide_only(arc->shake_zero, (M_PI - twice) / (2 * sys->shake_omega));
    arc_widen(sys, arc, shake_over(sys, arc->wave, h), h, arc->shake_zero & (h < arc->length),
              ledger);
}

/* A time in the step, and the speed then. */
struct moment {
    wide h, speed;
};

WIDE_INLINE struct moment arc_moment(const struct system *sys, const struct arc *arc, wide h,
                                     struct shaking *s) {
    *s = shake_over(sys, arc->wave, h);
    return (struct moment){h, arc->speed + forcing_along_shake(sys, h, s->once)};
}

/* An x of 0 / 0 gives `least`. */
WIDE_INLINE wide clamped(wide x, wide least, wide most) {
    return wide_min(wide_max(x, least), most);
}

/* The speed turns at most twice in a step. These are the times at which the cubic does that has its
 * values and slopes at both ends. */
WIDE_INLINE void arc_turns(const struct system *sys, const struct arc *arc, wide turns[2]) {
    const wide h = arc->length, rise = arc->last_speed - arc->speed;
    const wide first = h * forcing_along_shake(sys, wide_all(1), arc->wave.even);
    const wide last = h * forcing_along_shake(sys, wide_all(1), arc->last_shaking);
    const wide a = 3 * (first + last - 2 * rise), b = 2 * first + last - 3 * rise;
    const wide sum = b + real_signed(wide_sqrt(wide_max(b * b - a * first, wide_all(0))), b);
    const wide one = clamped(h * sum / a, wide_all(0), h),
               other = clamped(h * first / sum, wide_all(0), h);
    turns[0] = wide_min(one, other);
    turns[1] = wide_max(one, other);
}

/* False position, and then twice the zero of the speed's parabola. That is enough, since the
 * energy's error is of second order in the miss. */
WIDE_INLINE void arc_widen_between(const struct system *sys, const struct arc *arc,
                                   struct moment early, struct moment late, wide_mask wanted,
                                   struct ledger *ledger) {
    const wide rise = late.speed - early.speed;
    wide h = early.h - (late.h - early.h) * early.speed / rise;
    struct shaking s;
    struct moment now = arc_moment(sys, arc, clamped(h, early.h, late.h), &s);
    for (int round = 0; round < 2; round++) {
        const wide slope = forcing_along_shake(sys, wide_all(1), s.end);
        const wide bend =
            forcing_along_shake(sys, wide_all(0), wave_slope(sys, wave_after(sys, arc->wave, s)));
        const wide root = wide_sqrt(wide_max(slope * slope - 2 * now.speed * bend, wide_all(0)));
        h = now.h - 2 * now.speed / (slope + real_signed(root, rise));
        now = arc_moment(sys, arc, clamped(h, early.h, late.h), &s);
    }
    arc_widen(sys, arc, s, now.h, wanted, ledger);
}

WIDE_INLINE void arc_widen_at_speed_zeros(const struct system *sys, const struct arc *arc,
                                          struct ledger *ledger) {
    wide turns[2];
    struct shaking s;
    arc_turns(sys, arc, turns);
    const struct moment ends[] = {{wide_all(0), arc->speed},
                                  arc_moment(sys, arc, turns[0], &s),
                                  arc_moment(sys, arc, turns[1], &s),
                                  {arc->length, arc->last_speed}};
    for (int i = 0; i < 3; i++) {
        const wide_mask wanted = arc->speed_zero & (ends[i].speed * ends[i + 1].speed < 0);
        if (wide_any(wanted))
            arc_widen_between(sys, arc, ends[i], ends[i + 1], wanted, ledger);
    }
}

#endif
