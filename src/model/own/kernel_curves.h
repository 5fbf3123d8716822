/* Curves in printed formulas. A curve is a different one in each lane, and is known there by its
 * address. A value has the bits of curve_value, whichever way it is found. */
#ifndef ROLLSWEEP_OWN_KERNEL_CURVES_H
#define ROLLSWEEP_OWN_KERNEL_CURVES_H

#include "model/own/kernel_math.h"

/* Stands for infinity as the end of a piece. */
#define FAR_AWAY 1e300

struct piece {
    wide from, to, origin, c[CURVE_ORDERS];
    wide breaks; /* 1 if a table starts or ends at `from` */
};

/* Follows one argument of one curve. kernel_knots.h moves it on, so that a step's evaluations
 * seldom have to search. */
struct track {
    struct piece below, here, above;
    wide number;   /* of `here` */
    wide knots;    /* that the curve has */
    wide passed;   /* in this pass, up to as many */
    wide x, slope; /* at the start of the step */
    wide bend;     /* the slope's rate, as the last step foretells it */
};

/* They follow the case's constants. */
#define OWN_TRACK(k, index) ((const struct track *)((k) + OWN_CONSTANTS) + (index))

/* An address has fewer bits than a double holds exactly. */
static inline double own_curve_address(const struct curve *curve) {
    return (double)(uintptr_t)curve;
}

static inline const struct curve *own_curve_of(double address) {
    return (const struct curve *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

OWN_APART wide own_curve_search(wide addresses, wide x, int order, wide_mask lanes) {
    wide value = wide_all(0);
    FOR_EACH_LANE (i, lanes) {
        const struct curve *curve = own_curve_of(addresses[i]);
        value[i] = curve ? curve_value(curve, x[i], order) : isnan(x[i]) ? NAN : 0;
    }
    return value;
}

WIDE_INLINE wide own_curve_anywhere(wide addresses, wide x, int order) {
    return own_curve_search(addresses, x, order, ~(wide_mask){0});
}

WIDE_INLINE wide piece_value(const struct piece *piece, wide x, int order) {
    const wide u = x - piece->origin, *c = piece->c;
    return order == 0   ? c[0] + u * (c[1] + u * (c[2] + u * c[3]))
           : order == 1 ? c[1] + u * (2 * c[2] + u * 3 * c[3])
           : order == 2 ? 2 * c[2] + u * 6 * c[3]
                        : 6 * c[3];
}

WIDE_INLINE wide_mask piece_holds(const struct piece *piece, wide x) {
    return (x >= piece->from) & (x < piece->to);
}

OWN_APART wide own_curve_nearby(const struct track *track, wide addresses, wide x, int order) {
    const wide_mask below = piece_holds(&track->below, x), above = piece_holds(&track->above, x);
    const wide_mask lost = ~(below | above | piece_holds(&track->here, x));
    wide value = piece_value(&track->here, x, order);
    wide_update(&value, below, piece_value(&track->below, x, order));
    wide_update(&value, above, piece_value(&track->above, x, order));
    if (wide_any(lost))
        wide_update(&value, lost, own_curve_search(addresses, x, order, lost));
    return value;
}

WIDE_INLINE wide own_curve(const struct track *track, wide addresses, wide x, int order) {
    if (__builtin_expect(wide_any(~piece_holds(&track->here, x)), 0))
        return own_curve_nearby(track, addresses, x, order);
    return piece_value(&track->here, x, order);
}

#endif
