/* What printed formulas call: the operations of formula/operations.h over wides. */
#ifndef ROLLSWEEP_OWN_KERNEL_MATH_H
#define ROLLSWEEP_OWN_KERNEL_MATH_H

#include "model/model.h"
#include "model/own/kernel_mass.h"
#include "model/own/kernel_waves.h"
#include "solve/elementary.h"

/* A formula need not read all that it may. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Compiled once, whoever calls it. */
#define OWN_APART static __attribute__((noinline, noclone, unused))
#if OWN_SMALL
#define OWN_EVALUATE WIDE_INLINE
#else
#define OWN_EVALUATE OWN_APART
#endif

WIDE_INLINE wide own_truth(wide_mask holds) {
    return wide_only(holds, wide_all(1));
}

WIDE_INLINE wide_mask own_holds(wide x) {
    return wide_abs(x) > 0;
}

WIDE_INLINE wide_mask own_is_finite(wide x) {
    return wide_abs(x) < INFINITY;
}

WIDE_INLINE wide own_square(wide x) {
    return x * x;
}

WIDE_INLINE wide own_sign(wide x) {
    return wide_select(x > 0, wide_all(1), wide_select(x < 0, wide_all(-1), wide_abs(x)));
}

WIDE_INLINE wide own_min(wide a, wide b) {
    return wide_select(b != b, b, wide_min(b, a));
}

WIDE_INLINE wide own_max(wide a, wide b) {
    return wide_select(b != b, b, wide_max(b, a));
}

/* Both pass over what is not finite, as the slope of a root at 0 is. */
WIDE_INLINE wide own_fold_pace(wide so_far, wide slope) {
    return wide_max(wide_only(own_is_finite(slope), wide_abs(slope)), so_far);
}

WIDE_INLINE wide own_fold_horizon(wide so_far, wide time) {
    return wide_select(time > 0, wide_min(time, so_far), so_far);
}

#endif
