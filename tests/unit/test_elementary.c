/* The wide functions of users' models, in every build, against the C library's long double. */
#include "solve/elementary_table.h"
#include "unit/check.h"

#include <float.h>
#include <gsl/gsl_rng.h>
#include <string.h>

enum {
    BLOCK = ELEMENTARY_BLOCK,
    RANDOM_BLOCKS = 1500,
};

static long double modl(long double a, long double b) {
    const long double rest = fmodl(a, b);
    return rest == 0 ? copysignl(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Unlike C's hypot, it is NaN if either is. */
static long double lengthl(long double a, long double b) {
    return isnan(a) || isnan(b) ? NAN : hypotl(a, b);
}

static const struct function {
    enum operation operation;
    double ulps;
    long double (*of_one)(long double), (*of_two)(long double, long double);
} functions[] = {
    {OPERATION_TAN, 4, .of_one = tanl},     {OPERATION_ASIN, 4, .of_one = asinl},
    {OPERATION_ACOS, 4, .of_one = acosl},   {OPERATION_ATAN, 4, .of_one = atanl},
    {OPERATION_SINH, 4, .of_one = sinhl},   {OPERATION_COSH, 4, .of_one = coshl},
    {OPERATION_TANH, 4, .of_one = tanhl},   {OPERATION_EXP, 1, .of_one = expl},
    {OPERATION_LOG, 4, .of_one = logl},     {OPERATION_LOG10, 1, .of_one = log10l},
    {OPERATION_FLOOR, 0, .of_one = floorl}, {OPERATION_ATAN2, 4, .of_two = atan2l},
    {OPERATION_POWER, 1, .of_two = powl},   {OPERATION_HYPOT, 2, .of_two = lengthl},
    {OPERATION_MOD, 0.501, .of_two = modl},
};

static const double SPECIAL[] = {
    0,        DBL_TRUE_MIN, 1e-310,     DBL_MIN,     1e-200, 1e-17, 0.1,
    0.5,      1 - 0x1p-53,  1,          1 + 0x1p-52, M_PI_2, 2,     3,
    M_PI,     20,           709.5,      709.78,      710.4,  711,   745,
    1e6,      0x1p52 - 0.5, 0x1p52 + 1, 0x1p53,      1e22,   1e200, DBL_MAX,
    INFINITY, NAN};
enum {
    SPECIALS = 2 * sizeof SPECIAL / sizeof *SPECIAL
};

static double special(size_t index) {
    return index % 2 ? -SPECIAL[index / 2] : SPECIAL[index / 2];
}

static bool agrees(double got, long double exact, double ulps) {
    const double want = (double)exact;
    if (isnan(want) || isnan(got))
        return isnan(want) && isnan(got);
    if (isinf(want) || exact == 0)
        return got == want && !signbit(got) == !signbit(want);
    const double ulp = want == 0 ? DBL_TRUE_MIN : fmax(ldexp(1, ilogb(want) - 52), DBL_TRUE_MIN);
    return fabsl(got - exact) <= (long double)ulps * ulp;
}

/* Each value is right, and is the same when all lanes hold its operands. */
static bool holds(elementary_applier *apply, const struct function *f, const double *a,
                  const double *b) {
    double values[BLOCK];
    bool ok = apply(f->operation, a, b, values);
    for (int i = 0; i < BLOCK; i++) {
        double all_a[BLOCK], all_b[BLOCK], alone[BLOCK];
        for (int j = 0; j < BLOCK; j++) {
            all_a[j] = a[i];
            all_b[j] = b[i];
        }
        apply(f->operation, all_a, all_b, alone);
        const long double exact = f->of_one ? f->of_one(a[i]) : f->of_two(a[i], b[i]);
        if (agrees(values[i], exact, f->ulps) && agrees(alone[0], values[i], 0))
            continue;
        fprintf(stderr, "%s(%.17g, %.17g) is %.17g, alone %.17g, not %.19Lg\n",
                formula_operations[f->operation].spelling, a[i], b[i], values[i], alone[0], exact);
        ok = false;
    }
    return ok;
}

/* Mostly near 1, where the functions are used, and otherwise of any size. */
static double draw(gsl_rng *random) {
    const int reach = (const int[]){1, 3, 10, 60, 1023}[gsl_rng_uniform_int(random, 5)];
    const double fraction = 2 * gsl_rng_uniform(random) - 1 + 0x1p-31 * gsl_rng_uniform(random);
    return ldexp(fraction, (int)gsl_rng_uniform_int(random, 2UL * reach + 1) - reach);
}

static void check_function(elementary_applier *apply, const struct function *f, gsl_rng *random) {
    double a[BLOCK], b[BLOCK];
    bool ok = true;
    for (size_t pair = 0; pair < (f->of_one ? SPECIALS : SPECIALS * SPECIALS); pair += BLOCK) {
        for (size_t i = 0; i < BLOCK; i++) {
            a[i] = special((pair + i) % SPECIALS);
            b[i] = special((pair + i) / SPECIALS % SPECIALS);
        }
        ok &= holds(apply, f, a, b);
    }
    for (int block = 0; ok && block < RANDOM_BLOCKS; block++) {
        for (size_t i = 0; i < BLOCK; i++) {
            a[i] = draw(random);
            b[i] = draw(random);
        }
        ok = holds(apply, f, a, b);
    }
    CHECK(ok);
}

int main(void) {
    static elementary_applier *const builds[][ISA_COUNT] = {{ISA_LIST(elementary_apply)},
                                                            {ISA_LIST(elementary_narrow_apply)}};
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (enum isa isa = ISA_BASELINE; isa <= isa_best(); isa++)
        for (int narrow = 0; narrow < 2; narrow++)
            for (size_t f = 0; f < sizeof functions / sizeof *functions; f++)
                check_function(builds[narrow][isa], &functions[f], random);
    gsl_rng_free(random);
    return check_report();
}
