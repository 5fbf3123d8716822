/* The formula language's functions of a wide, beside those of sincos.h. They mean what they do in
 * formula/operations.h, to within 4 ulps, and no lane's bits depend on another's. */
#ifndef ROLLSWEEP_ELEMENTARY_H
#define ROLLSWEEP_ELEMENTARY_H

#include "solve/wide.h"

/* The program has these in elementary.c, so a user's model needs nothing of SLEEF to compile. */
#ifdef WIDE_NARROW
#define ELEMENTARY(name) WIDE_NAME(elementary_narrow_##name)
#else
#define ELEMENTARY(name) WIDE_NAME(elementary_##name)
#endif

/* clang-format off */
#define ELEMENTARY_OF_ONE(name)                                                                    \
    wide ELEMENTARY(name)(wide a) __attribute__((const));                                          \
    WIDE_INLINE wide wide_##name(wide a) { return ELEMENTARY(name)(a); }
#define ELEMENTARY_OF_TWO(name)                                                                    \
    wide ELEMENTARY(name)(wide a, wide b) __attribute__((const));                                  \
    WIDE_INLINE wide wide_##name(wide a, wide b) { return ELEMENTARY(name)(a, b); }

ELEMENTARY_OF_ONE(tan)
ELEMENTARY_OF_ONE(asin)
ELEMENTARY_OF_ONE(acos)
ELEMENTARY_OF_ONE(atan)
ELEMENTARY_OF_ONE(sinh)
ELEMENTARY_OF_ONE(cosh)
ELEMENTARY_OF_ONE(tanh)
ELEMENTARY_OF_ONE(exp)
ELEMENTARY_OF_ONE(log)
ELEMENTARY_OF_ONE(log10)
ELEMENTARY_OF_TWO(atan2)
ELEMENTARY_OF_TWO(pow)
ELEMENTARY_OF_TWO(hypot)
ELEMENTARY_OF_TWO(mod)
/* clang-format on */

WIDE_INLINE wide wide_floor(wide a) {
#ifdef __AVX2__
    return WIDE_X86(floor)(a);
#else
    /* Adding 2^52 rounds to a whole number, which anything larger is already. */
    const wide size = wide_abs(a);
    const wide_bits sign = (wide_bits)a ^ (wide_bits)size;
    const wide nearest = (wide)((wide_bits)(size + 0x1p52 - 0x1p52) | sign);
    return wide_select(size < 0x1p52, nearest - wide_only(nearest > a, wide_all(1)), a);
#endif
}

#endif
