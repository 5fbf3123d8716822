/* Sums against closed forms and plain long double arithmetic, and their bits in any order. */
#include "study/sums.h"
#include "unit/check.h"

#include <float.h>
#include <gsl/gsl_randist.h>
#include <string.h>

enum {
    COUNT = 500
};

static struct sums sum_of(const double *values, size_t count) {
    struct sums sums = {0};
    for (size_t i = 0; i < count; i++)
        sums_add(&sums, values[i]);
    return sums;
}

static void equal_values_have_no_spread(void) {
    const double values[] = {0, 0.1, -1e9 - 0.3, DBL_MAX, -DBL_MIN, 5e-324};
    for (size_t v = 0; v < sizeof values / sizeof *values; v++) {
        struct sums sums = sum_of(&values[v], 1);
        for (int doubling = 0; doubling < 38; doubling++)
            sums_merge(&sums, &(struct sums){sums.values, sums.squares});
        const struct sums part = sums;
        sums_merge(&sums, &part);
        sums_merge(&sums, &part);
        CHECK(sums_mean(&sums, 3LL << 38) == values[v]);
        CHECK(sums_deviation(&sums, 3LL << 38) == 0);
    }
}

static void neighbouring_doubles_keep_their_spread(void) {
    for (int power = -1000; power <= 1000; power++) {
        const double low = ldexp(1.7, power), high = nextafter(low, INFINITY);
        const struct sums sums = sum_of((double[]){-low, -high}, 2);
        CHECK(sums_deviation(&sums, 2) == (high - low) / 2);
    }
}

static void check_against_two_passes(const double *values) {
    long double mean = 0, squares = 0, size = 0;
    for (size_t i = 0; i < COUNT; i++) {
        mean += ((long double)values[i] - values[0]) / COUNT;
        size = fmaxl(size, fabs(values[i]));
    }
    for (size_t i = 0; i < COUNT; i++)
        squares += powl((long double)values[i] - values[0] - mean, 2);
    const struct sums sums = sum_of(values, COUNT);
    CHECK(fabsl(sums_mean(&sums, COUNT) - (mean + values[0])) <= 2e-16L * size);
    CHECK(fabsl(sums_deviation(&sums, COUNT) / sqrtl(squares / COUNT) - 1) <= 2e-16L);
}

static void check_any_order(gsl_rng *random, double *values) {
    const struct sums whole = sum_of(values, COUNT);
    gsl_ran_shuffle(random, values, COUNT, sizeof *values);
    struct sums merged = {0};
    for (size_t first = 0, count; first < COUNT; first += count) {
        count = 1 + gsl_rng_uniform_int(random, COUNT - first);
        const struct sums part = sum_of(values + first, count);
        sums_merge(&merged, &part);
    }
    CHECK(memcmp(&whole, &merged, sizeof whole) == 0);
}

int main(void) {
    equal_values_have_no_spread();
    neighbouring_doubles_keep_their_spread();
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (int trial = 0; trial < 300; trial++) {
        /* Noise on an offset of up to 1e14 times its size, or sizes over up to 200 decades. */
        const double scale = pow(10, gsl_ran_flat(random, -100, 100));
        const double offset = trial % 2 ? pow(10, gsl_ran_flat(random, -1, 14)) : 0;
        const double decades = trial % 2 ? 0 : gsl_ran_flat(random, 0, 100);
        double values[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            values[i] = scale * (offset + gsl_ran_gaussian(random, 1) *
                                              pow(10, decades * gsl_ran_flat(random, -1, 1)));
        check_against_two_passes(values);
        check_any_order(random, values);
    }
    gsl_rng_free(random);
    return check_report();
}
