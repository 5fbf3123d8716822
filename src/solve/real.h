/* The number type of code that serves both a kernel and a scalar path: a wide in a file that is
 * compiled for each instruction set, unless that defines REAL_SCALAR, and a double elsewhere. */
#ifndef ROLLSWEEP_REAL_H
#define ROLLSWEEP_REAL_H

#include "solve/sincos.h"

#if defined(WIDE_ISA) && !defined(REAL_SCALAR)

typedef wide real;
typedef wide_mask real_mask;
#define real_all wide_all
#define real_abs wide_abs
#define real_sqrt wide_sqrt
#define real_min wide_min
#define real_max wide_max
#define real_select wide_select
#define real_only wide_only
#define real_any wide_any
#define real_sincos wide_sincos

/* x times the sign of `by`. */
WIDE_INLINE wide real_signed(wide x, wide by) {
    return (wide)((wide_bits)x ^ ((wide_bits)by & ~(UINT64_MAX >> 1)));
}

#else

typedef double real;
typedef bool real_mask;
#define real_all(x) ((double)(x))
#define real_abs fabs
#define real_sqrt sqrt
#define real_select(condition, yes, no) ((condition) ? (yes) : (no))
#define real_only(condition, x) ((condition) ? (x) : 0)
#define real_any(condition) (condition)
#define real_signed(x, by) (copysign(1, by) * (x))

WIDE_INLINE double real_min(double a, double b) {
    return a < b ? a : b;
}

WIDE_INLINE double real_max(double a, double b) {
    return a > b ? a : b;
}

/* Not the C library's, whose bits depend on its version and on the CPU. */
WIDE_INLINE void real_sincos(double x, double *sine, double *cosine) {
    wide s, c;
    wide_sincos(wide_all(x), &s, &c);
    *sine = s[0];
    *cosine = c[0];
}

#endif
#endif
