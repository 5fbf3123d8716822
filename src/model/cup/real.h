/* The number type of equations.h: a vector of cases in the kernel, and a double elsewhere. */
#ifndef ROLLSWEEP_CUP_REAL_H
#define ROLLSWEEP_CUP_REAL_H

#include "model/simd/sincos.h"

#ifdef WIDE_ISA

typedef wide real;
#define real_all wide_all
#define real_abs wide_abs
#define real_min wide_min
#define real_max wide_max
#define real_select wide_select
#define real_sincos wide_sincos

#else

typedef double real;
#define real_all(x) ((double)(x))
#define real_abs fabs
#define real_select(condition, yes, no) ((condition) ? (yes) : (no))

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
