/* The wide type: one register of doubles, one case per lane. No operation here lets a lane read
 * its neighbour. A file that includes this is compiled once per instruction set, and exports
 * WIDE_NAME(name) so that the builds do not clash. A file that works on one case at a time defines
 * WIDE_NARROW first, and gets two lanes, which cost what a scalar does. */
#ifndef ROLLSWEEP_WIDE_H
#define ROLLSWEEP_WIDE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define WIDE_JOIN_(name, isa) name##_##isa
#define WIDE_JOIN(name, isa) WIDE_JOIN_(name, isa)
#define WIDE_NAME(name) WIDE_JOIN(name, WIDE_ISA)

/* A kernel that is both inlined throughout and instrumented takes minutes to compile. */
#ifdef __SANITIZE_ADDRESS__
#define WIDE_INLINE static inline
#else
#define WIDE_INLINE static inline __attribute__((always_inline))
#endif

#if defined(__AVX512F__) && !defined(WIDE_NARROW)
#define LANES 8
#define WIDE_X86(operation) _mm512_##operation##_pd
#elif defined(__AVX2__) && !defined(WIDE_NARROW)
#define LANES 4
#define WIDE_X86(operation) _mm256_##operation##_pd
#elif defined(__x86_64__)
#define LANES 2
#define WIDE_X86(operation) _mm_##operation##_pd
#else
#define LANES 2
#endif

typedef double wide __attribute__((vector_size(LANES * sizeof(double))));
/* What a comparison gives: all bits of a lane set, or none. */
typedef __typeof__(((wide){0} < (wide){0})[0]) wide_mask __attribute__((vector_size(sizeof(wide))));
typedef uint64_t wide_bits __attribute__((vector_size(sizeof(wide))));

WIDE_INLINE wide wide_all(double x) {
    return x - (wide){0};
}

WIDE_INLINE wide wide_select(wide_mask mask, wide yes, wide no) {
#if LANES == 4
    return _mm256_blendv_pd(no, yes, (wide)mask);
#else
    return (wide)((mask & (wide_mask)yes) | (~mask & (wide_mask)no));
#endif
}

WIDE_INLINE void wide_update(wide *target, wide_mask lanes, wide value) {
    *target = wide_select(lanes, value, *target);
}

/* x in these lanes, and 0 in the others. */
WIDE_INLINE wide wide_only(wide_mask lanes, wide x) {
    return (wide)(lanes & (wide_mask)x);
}

/* The length of a struct of wides, as an array. */
#define WIDES_IN(thing) (sizeof(thing) / sizeof(wide))

WIDE_INLINE void wide_update_all(wide *target, wide_mask lanes, const wide *values, size_t count) {
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++)
        wide_update(&target[i], lanes, values[i]);
}

/* For two pointers to the same struct of wides. */
#define WIDE_UPDATE_ALL(target, lanes, values)                                                     \
    wide_update_all((wide *)(target), lanes, (const wide *)(values), WIDES_IN(*(target)))

WIDE_INLINE void wide_copy(wide *target, const wide *values, size_t count) {
#pragma GCC unroll 32
    for (size_t i = 0; i < count; i++)
        target[i] = values[i];
}

/* Assigns a struct of wides in registers. Plain assignment of a large one is a slow string move. */
#define WIDE_COPY(target, values)                                                                  \
    wide_copy((wide *)(target), (const wide *)(values), WIDES_IN(*(target)))

static inline void wide_set_lane(void *wides, const double *values, size_t count, int lane) {
    for (size_t i = 0; i < count; i++)
        ((wide *)wides)[i][lane] = values[i];
}

/* A term that is zero in this lane may be computed only if another lane needs it, which can change
 * the sign of a zero; so every zero is made positive. */
static inline void wide_get_lane(double *values, const void *wides, size_t count, int lane) {
    for (size_t i = 0; i < count; i++)
        values[i] = ((const wide *)wides)[i][lane] + 0.0;
}

WIDE_INLINE wide wide_abs(wide x) {
    return (wide)((wide_bits)x & (UINT64_MAX >> 1));
}

/* For a positive normal x, its mantissa in [1, 2) and its power of two. */
WIDE_INLINE wide wide_split(wide x, wide *power) {
    const wide_bits bits = (wide_bits)x;
    *power = (wide)((bits >> 52) | (wide_bits)wide_all(0x1p52)) - (0x1p52 + 1023);
    return (wide)((bits & (UINT64_MAX >> 12)) | (wide_bits)wide_all(1));
}

/* Bit i is set where lane i is. */
WIDE_INLINE unsigned wide_lanes(wide_mask mask) {
#if LANES == 8
    return _mm512_movepi64_mask((__m512i)mask);
#elif defined(WIDE_X86)
    return (unsigned)WIDE_X86(movemask)((wide)mask);
#else
    return (unsigned)((mask[0] & 1) | (mask[1] & 2));
#endif
}

#define FOR_EACH_LANE(i, mask)                                                                     \
    for (int i##_left = (int)wide_lanes(mask), (i) = 0;                                            \
         i##_left && ((i) = __builtin_ctz(i##_left), true); i##_left &= i##_left - 1)

WIDE_INLINE bool wide_any(wide_mask mask) {
    return wide_lanes(mask) != 0;
}

WIDE_INLINE bool wide_every(wide_mask mask) {
    return wide_lanes(mask) == (1U << LANES) - 1;
}

/* The minimum and maximum give b where either is NaN. */
WIDE_INLINE wide wide_min(wide a, wide b) {
#ifdef WIDE_X86
    return WIDE_X86(min)(a, b);
#else
    return wide_select(a < b, a, b);
#endif
}

WIDE_INLINE wide wide_max(wide a, wide b) {
#ifdef WIDE_X86
    return WIDE_X86(max)(a, b);
#else
    return wide_select(a > b, a, b);
#endif
}

WIDE_INLINE wide wide_sqrt(wide x) {
#ifdef WIDE_X86
    return WIDE_X86(sqrt)(x);
#else
    return (wide){sqrt(x[0]), sqrt(x[1])};
#endif
}

/* a b + c, rounded once where the instruction set can. */
WIDE_INLINE wide wide_fma(wide a, wide b, wide c) {
#if defined(__FMA__) && defined(WIDE_X86)
    return WIDE_X86(fmadd)(a, b, c);
#elif defined(__aarch64__)
    return (wide){fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])};
#else
    return a * b + c;
#endif
}

/* c - a b. With wide_fma, GCC would spend an operation on a negated factor that is used twice. */
WIDE_INLINE wide wide_fnma(wide a, wide b, wide c) {
#if defined(__FMA__) && defined(WIDE_X86)
    return WIDE_X86(fnmadd)(a, b, c);
#else
    return wide_fma(-a, b, c);
#endif
}

/* 1 / sqrt(x) for a positive normal x, where the divider has other work. With 8 lanes that is slow,
 * so the bits of x give a seed, a minimax parabola takes it to 2e-5, and a series to round-off. The
 * processor's own estimate would be quicker, but need not have the same bits on every make. */
WIDE_INLINE wide wide_inverse_root(wide x) {
#if LANES == 8
    const wide seed = (wide)(0x5FE4000000000000 - ((wide_bits)x >> 1)), t = x * seed * seed;
    const wide y = seed * wide_fma(t, wide_fma(t, wide_all(0.663153168), wide_all(-1.76092867)),
                                   wide_all(2.10235497));
    const wide e = wide_fnma(x * y, y, wide_all(1));
    const wide series =
        wide_fma(e, wide_fma(e, wide_all(5 / 16.0), wide_all(3 / 8.0)), wide_all(0.5));
    return wide_fma(y * e, series, y);
#else
    return 1 / wide_sqrt(x);
#endif
}

#endif
