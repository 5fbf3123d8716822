/* SLEEF's functions where the build has them, and otherwise the language's own, lane by lane. */
#include "solve/elementary.h"

#include "solve/elementary_table.h"

#include <string.h>

/* Only SLEEF's variants marked finz or cinz treat a lane the same whatever the others hold. */
#ifdef ROLLSWEEP_SLEEF
#include <sleef.h>
#if LANES == 8
#define SLEEF(name, ulps) Sleef_finz_##name##d8_##ulps##avx512f
#elif LANES == 4
#define SLEEF(name, ulps) Sleef_finz_##name##d4_##ulps##avx2
#elif defined(__AVX2__)
#define SLEEF(name, ulps) Sleef_finz_##name##d2_##ulps##avx2128
#elif defined(__x86_64__)
#define SLEEF(name, ulps) Sleef_cinz_##name##d2_##ulps##sse2
#else
#define SLEEF(name, ulps) Sleef_finz_##name##d2_##ulps##advsimd
#endif
#endif

#define ALL (~(wide_mask){0})

static inline double interpret(enum operation operation, double a, double b) {
    const double c = 0;
    switch (operation) {
#define X(name, spelling, notation, operands, is_condition, value)                                 \
    case OPERATION_##name:                                                                         \
        return value;
        FORMULA_OPERATIONS(X)
#undef X
    default:
        break;
    }
    return NAN;
}

static __attribute__((noinline)) wide by_lane(enum operation operation, wide a, wide b,
                                              wide_mask lanes, wide others) {
    FOR_EACH_LANE (lane, lanes)
        others[lane] = interpret(operation, a[lane], b[lane]);
    return others;
}

/* A fast value, but for the lanes in which that does not hold. */
WIDE_INLINE wide except(wide fast, wide_mask lanes, enum operation operation, wide a, wide b) {
    return wide_any(lanes) ? by_lane(operation, a, b, lanes, fast) : fast;
}

#ifdef SLEEF
#define RETURN_VALUE(name, ulps, operation, b, unsafe, ...)                                        \
    const wide value = SLEEF(name, ulps)(__VA_ARGS__);                                             \
    return except(value, unsafe, OPERATION_##operation, a, b)
#else
#define RETURN_VALUE(name, ulps, operation, b, unsafe, ...)                                        \
    return by_lane(OPERATION_##operation, a, b, ALL, a)
#endif

/* X(name, SLEEF's bound in tenths of an ulp, operation, the lanes where it may overflow early) */
/* clang-format off */
#define NONE (~ALL)
#define NEAR_710(x) (wide_abs((x) - 710) < 1)
#define OF_ONE(X)                                                                                  \
    X(tan,   u35, TAN,   NONE)                                                                     \
    X(asin,  u35, ASIN,  NONE)                                                                     \
    X(acos,  u35, ACOS,  NONE)                                                                     \
    X(atan,  u35, ATAN,  NONE)                                                                     \
    X(sinh,  u35, SINH,  NEAR_710(wide_abs(a)))                                                    \
    X(cosh,  u35, COSH,  NEAR_710(wide_abs(a)))                                                    \
    X(tanh,  u35, TANH,  NONE)                                                                     \
    X(exp,   u10, EXP,   NEAR_710(a))                                                              \
    X(log,   u35, LOG,   NONE)                                                                     \
    X(log10, u10, LOG10, NONE)
#define OF_TWO(X)                                                                                  \
    X(atan2, u35, ATAN2, NONE)                                                                     \
    X(pow,   u10, POWER, wide_abs(value) == INFINITY)

#define X(name, ulps, operation, unsafe)                                                           \
    wide ELEMENTARY(name)(wide a) { RETURN_VALUE(name, ulps, operation, a, unsafe, a); }
OF_ONE(X)
#undef X
#define X(name, ulps, operation, unsafe)                                                           \
    wide ELEMENTARY(name)(wide a, wide b) { RETURN_VALUE(name, ulps, operation, b, unsafe, a, b); }
OF_TWO(X)
#undef X
/* clang-format on */

wide ELEMENTARY(hypot)(wide a, wide b) {
    const wide square = wide_fma(a, a, b * b);
    const wide_mask tiny = (square < 0x1p-960) & ((a != 0) | (b != 0));
    return except(wide_sqrt(square), tiny | (square == INFINITY), OPERATION_HYPOT, a, b);
}

/* With the right quotient, one fused operation gives the rest. A wrong one puts it out of range. */
wide ELEMENTARY(mod)(wide a, wide b) {
#if defined(__FMA__) || defined(__aarch64__)
    const wide quotient = wide_floor(a / b), rest = wide_fma(-quotient, b, a);
    const wide_mask within = ((rest > 0) & (rest < b)) | ((rest < 0) & (rest > b));
    return except(rest, ~within, OPERATION_MOD, a, b);
#else
    return by_lane(OPERATION_MOD, a, b, ALL, a);
#endif
}

static bool apply(enum operation operation, wide a, wide b, wide *value) {
    switch (operation) {
#define CASE(operation, call)                                                                      \
    case OPERATION_##operation:                                                                    \
        *value = call;                                                                             \
        return true;
#define ONE(name, ulps, operation, unsafe) CASE(operation, wide_##name(a))
#define TWO(name, ulps, operation, unsafe) CASE(operation, wide_##name(a, b))
        OF_ONE(ONE)
        OF_TWO(TWO)
        CASE(FLOOR, wide_floor(a))
        CASE(HYPOT, wide_hypot(a, b))
        CASE(MOD, wide_mod(a, b))
    default:
        return false;
    }
}

bool ELEMENTARY(apply)(enum operation operation, const double *a, const double *b, double *values) {
    for (size_t i = 0; i < ELEMENTARY_BLOCK; i += LANES) {
        wide wide_a, wide_b, value;
        memcpy(&wide_a, a + i, sizeof wide_a);
        memcpy(&wide_b, b + i, sizeof wide_b);
        if (!apply(operation, wide_a, wide_b, &value))
            return false;
        memcpy(values + i, &value, sizeof value);
    }
    return true;
}
