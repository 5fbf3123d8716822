/* Sine and cosine of a wide, inline: a library call would spill every register of a kernel, and
 * would tie the results' bits to the library's version. */
#ifndef ROLLSWEEP_SINCOS_H
#define ROLLSWEEP_SINCOS_H

#include "solve/wide.h"

/* For |r| <= pi/4. The minimax coefficients are those of fdlibm. */
WIDE_INLINE void wide_sincos_small(wide r, wide *sine, wide *cosine) {
    static const double S[] = {1.58969099521155010221e-10, -2.50507602534068634195e-08,
                               2.75573137070700676789e-06, -1.98412698298579493134e-04,
                               8.33333333332248946124e-03, -1.66666666666666324348e-01};
    static const double C[] = {-1.13596475577881948265e-11, 2.08757232129817482790e-09,
                               -2.75573143513906633035e-07, 2.48015872894767294178e-05,
                               -1.38888888888741095749e-03, 4.16666666666666019037e-02};
    const wide r2 = r * r;
    wide s = wide_all(S[0]), c = wide_all(C[0]);
    for (int i = 1; i < 6; i++) {
        s = wide_fma(s, r2, wide_all(S[i]));
        c = wide_fma(c, r2, wide_all(C[i]));
    }
    *sine = wide_fma(s, r * r2, r);
    *cosine = wide_fma(wide_fma(c, r2, wide_all(-0.5)), r2, wide_all(1));
}

/* The absolute error is about 2e-16 up to |x| = 1e6, and no more than x's own rounding from there
 * to 1e15. */
WIDE_INLINE void wide_sincos(wide x, wide *sine, wide *cosine) {
    /* Adding 1.5 * 2^52 rounds to a whole number and leaves it in the low bits. */
    const wide shift = wide_all(0x1.8p52);
    const wide shifted = wide_fma(x, wide_all(M_2_PI), shift);
    const wide quarter_turns = shifted - shift;

    /* pi/2 in two parts; the first has 33 bits, so its product is exact. */
    wide r = wide_fma(quarter_turns, wide_all(-1.57079632673412561417e+00), x);
    r = wide_fma(quarter_turns, wide_all(-6.07710050650619224932e-11), r);

    wide s, c;
    wide_sincos_small(r, &s, &c);
    const wide_bits quadrant = (wide_bits)shifted;
    const wide_mask odd = (wide_mask)(0 - (quadrant & 1));
    *sine = (wide)((wide_bits)wide_select(odd, c, s) ^ ((quadrant & 2) << 62));
    *cosine = (wide)((wide_bits)wide_select(odd, s, c) ^ (((quadrant + 1) & 2) << 62));
}

/* The sine of x less that many half turns, by an odd polynomial with `count` coefficients after its
 * linear term. The lowest bit of `shifted` is the sign. */
WIDE_INLINE wide wide_sine_from_zero(wide x, wide half_turns, wide shifted, const double *S,
                                     int count) {
    wide r = wide_fma(half_turns, wide_all(-2 * 1.57079632673412561417e+00), x);
    r = wide_fma(half_turns, wide_all(-2 * 6.07710050650619224932e-11), r);

    const wide r2 = r * r;
    wide s = wide_all(S[0]);
    for (int i = 1; i < count; i++)
        s = wide_fma(s, r2, wide_all(S[i]));
    return (wide)((wide_bits)wide_fma(s, r * r2, r) ^ ((wide_bits)shifted << 63));
}

/* The cosine alone, in fewer operations: the sine of the distance to its nearest zero, by Taylor's
 * series. The absolute error is about 5e-16, over the same range. */
WIDE_INLINE wide wide_cos(wide x) {
    static const double S[] = {-1 / 121645100408832000.0,
                               1 / 355687428096000.0,
                               -1 / 1307674368000.0,
                               1 / 6227020800.0,
                               -1 / 39916800.0,
                               1 / 362880.0,
                               -1 / 5040.0,
                               1 / 120.0,
                               -1 / 6.0};
    const wide shift = wide_all(0x1.8p52);
    const wide shifted = wide_fma(x, wide_all(M_1_PI), wide_all(0.5)) + shift;
    const wide half_turns = shifted - shift - 0.5;
    return wide_sine_from_zero(x, half_turns, shifted, S, 9);
}

/* The same for the sine, with a minimax polynomial. It is exact at 0 and odd. */
WIDE_INLINE wide wide_sin(wide x) {
    static const double S[] = {2.731436876937957e-15,  -7.643969663988072e-13,
                               1.6058977292642743e-10, -2.505210761669045e-08,
                               2.7557319219160833e-06, -0.00019841269841254966,
                               0.008333333333333316,   -0.16666666666666666};
    const wide shift = wide_all(0x1.8p52);
    const wide shifted = wide_fma(x, wide_all(M_1_PI), shift), half_turns = shifted - shift;
    return wide_sine_from_zero(x, half_turns, shifted, S, 8);
}

#endif
