/* Every operation of the language, once. */
#ifndef ROLLSWEEP_OPERATIONS_H
#define ROLLSWEEP_OPERATIONS_H

#include "formula/formula.h"

#include <math.h>
#include <stdlib.h>

/* A square is the plain product. Other small whole powers are products in long double. */
static inline double formula_power(double base, double exponent) {
    if (exponent == 2)
        return base * base;
    if (exponent == 0.5 && base > 0)
        return sqrt(base);
    if (!(fabs(exponent) <= 16) || exponent != (int)exponent)
        return (double)powl(base, exponent);
    long double product = 1, factor = base;
    for (int left = abs((int)exponent); left > 0; left /= 2) {
        if (left % 2)
            product *= factor;
        factor *= factor;
    }
    return (double)(exponent < 0 ? 1 / product : product);
}

/* sin(angle + quarters * pi/2). sinl is slow to reduce an angle itself. The first two parts of pi/2
 * have 44 bits, so their products with a count below 2^20 are exact. */
static inline double formula_sine(double angle, int quarters) {
    if (!(fabs(angle) < 1e6) || angle == 0)
        return (double)(quarters ? cosl(angle) : sinl(angle));
    const int count = (int)(angle * M_2_PI + copysign(0.5, angle));
    const long double rest = angle - count * 0xc90fdaa2216p-43L - count * 0x8c234c4c662p-87L -
                             count * 0x8b80dc1cd129024ep-151L;
    const unsigned quadrant = (unsigned)(count + quarters);
    const long double value = quadrant & 1 ? cosl(rest) : sinl(rest);
    return (double)(quadrant & 2 ? -value : value);
}

/* With the sign of the divisor. */
static inline double formula_mod(double value, double divisor) {
    const double rest = fmod(value, divisor);
    if (rest == 0)
        return copysign(0, divisor);
    return (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

enum notation {
    NOTATION_OPERATOR,
    NOTATION_FUNCTION,
    NOTATION_CALL, /* of a curve: its operands are the choice of one, the argument and the order */
};

/* X(name, spelling, notation, operands, whether it gives true or false, its value from a, b and c).
 * glibc picks its transcendental functions for double by the CPU, and they differ in the last bit.
 * Those for long double are the same code everywhere. Operators that bind alike stand together. */
// clang-format off
#define FORMULA_OPERATIONS(X)                                                                      \
    X(ADD,       "+",      OPERATOR, 2, false, a + b)                                              \
    X(SUBTRACT,  "-",      OPERATOR, 2, false, a - b)                                              \
    X(MULTIPLY,  "*",      OPERATOR, 2, false, a * b)                                              \
    X(DIVIDE,    "/",      OPERATOR, 2, false, a / b)                                              \
    X(POWER,     "^",      OPERATOR, 2, false, formula_power(a, b))                                \
    X(SQUARE,    "^2",     OPERATOR, 1, false, a * a)                                              \
    X(NEGATE,    "-",      OPERATOR, 1, false, -a)                                                 \
    X(LESS,      "<",      OPERATOR, 2, true,  a < b ? 1.0 : 0.0)                                  \
    X(AT_MOST,   "<=",     OPERATOR, 2, true,  a <= b ? 1.0 : 0.0)                                 \
    X(GREATER,   ">",      OPERATOR, 2, true,  a > b ? 1.0 : 0.0)                                  \
    X(AT_LEAST,  ">=",     OPERATOR, 2, true,  a >= b ? 1.0 : 0.0)                                 \
    X(EQUAL,     "==",     OPERATOR, 2, true,  a == b ? 1.0 : 0.0)                                 \
    X(UNEQUAL,   "!=",     OPERATOR, 2, true,  a != b ? 1.0 : 0.0)                                 \
    X(AND,       "and",    OPERATOR, 2, true,  formula_holds(a) && formula_holds(b) ? 1.0 : 0.0)   \
    X(OR,        "or",     OPERATOR, 2, true,  formula_holds(a) || formula_holds(b) ? 1.0 : 0.0)   \
    X(NOT,       "not",    OPERATOR, 1, true,  formula_holds(a) ? 0.0 : 1.0)                       \
    X(SIN,       "sin",    FUNCTION, 1, false, formula_sine(a, 0))                                 \
    X(COS,       "cos",    FUNCTION, 1, false, formula_sine(a, 1))                                 \
    X(TAN,       "tan",    FUNCTION, 1, false, (double)tanl(a))                                    \
    X(ASIN,      "asin",   FUNCTION, 1, false, (double)asinl(a))                                   \
    X(ACOS,      "acos",   FUNCTION, 1, false, (double)acosl(a))                                   \
    X(ATAN,      "atan",   FUNCTION, 1, false, (double)atanl(a))                                   \
    X(ATAN2,     "atan2",  FUNCTION, 2, false, (double)atan2l(a, b))                               \
    X(SINH,      "sinh",   FUNCTION, 1, false, (double)sinhl(a))                                   \
    X(COSH,      "cosh",   FUNCTION, 1, false, (double)coshl(a))                                   \
    X(TANH,      "tanh",   FUNCTION, 1, false, (double)tanhl(a))                                   \
    X(EXP,       "exp",    FUNCTION, 1, false, (double)expl(a))                                    \
    X(LOG,       "log",    FUNCTION, 1, false, (double)logl(a))                                    \
    X(LOG10,     "log10",  FUNCTION, 1, false, (double)log10l(a))                                  \
    X(SQRT,      "sqrt",   FUNCTION, 1, false, sqrt(a))                                            \
    X(ABS,       "abs",    FUNCTION, 1, false, fabs(a))                                            \
    X(SIGN,      "sign",   FUNCTION, 1, false, a > 0 ? 1.0 : a < 0 ? -1.0 : fabs(a))               \
    X(FLOOR,     "floor",  FUNCTION, 1, false, floor(a))                                           \
    X(MOD,       "mod",    FUNCTION, 2, false, formula_mod(a, b))                                  \
    X(HYPOT,     "hypot",  FUNCTION, 2, false, (double)sqrtl((long double)a * a + (long double)b * b)) \
    X(MIN,       "min",    FUNCTION, 2, false, b < a || isnan(b) ? b : a)                          \
    X(MAX,       "max",    FUNCTION, 2, false, b > a || isnan(b) ? b : a)                          \
    X(FINITE,    "finite", FUNCTION, 1, true,  fabs(a) < INFINITY ? 1.0 : 0.0)                     \
    X(IF,        "if",     FUNCTION, 3, false, formula_holds(a) ? b : c)                           \
    X(CURVE,     "",       CALL,     3, false, NAN /* evaluate.c has the curves */)

enum operation {
#define X(name, ...) OPERATION_##name,
    FORMULA_OPERATIONS(X)
#undef X
    OPERATION_COUNT,
    /* The leaves, which are not in the table. */
    OPERATION_NUMBER,
    OPERATION_INPUT,
};
// clang-format on

struct operation_form {
    const char *spelling;
    enum notation notation;
    unsigned operand_count;
    bool is_condition;
};

extern const struct operation_form formula_operations[OPERATION_COUNT];

#endif
