/* The number type of code that serves both a kernel and a scalar path: a wide in a file that is
 * compiled for each instruction set, and a double elsewhere. */
#ifndef ROLLSWEEP_REAL_H
#define ROLLSWEEP_REAL_H

#include "solve/sincos.h"

#ifdef WIDE_ISA

typedef wide real;
#define real_all wide_all
#define real_abs wide_abs
#define real_sqrt wide_sqrt
#define real_min wide_min
#define real_max wide_max
#define real_select wide_select
#define real_sincos wide_sincos

#else

typedef double real;
#define real_all(x) ((double)(x))
#define real_abs fabs
#define real_sqrt sqrt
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
