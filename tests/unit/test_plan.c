/* Ranges and samples, against decimal arithmetic and GSL's own sequence. */
#include "config/value.h"
#include "plan/plan.h"
#include "unit/check.h"

#include <gsl/gsl_qrng.h>
#include <gsl/gsl_rng.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

static double decimal(long digits, int exponent) {
    char text[64];
    snprintf(text, sizeof text, "%lde%d", digits, exponent);
    return strtod(text, NULL);
}

static void ranges_give_the_decimals_that_people_type(gsl_rng *random) {
    for (int trial = 0; trial < 3000; trial++) {
        const long first = (long)gsl_rng_uniform_int(random, 20001) - 10000;
        const long step = ((long)gsl_rng_uniform_int(random, 999) + 1) * (trial % 2 ? 1 : -1);
        const long count = (long)gsl_rng_uniform_int(random, 60) + 2;
        const int exponent = (int)gsl_rng_uniform_int(random, 60) - 30;
        const struct axis axis = {
            .count = (size_t)count,
            .interval = {decimal(first, exponent), decimal(first + (count - 1) * step, exponent),
                         false},
        };
        for (long i = 0; i < count; i++)
            CHECK_NEAR(axis_value(&axis, (size_t)i), decimal(first + i * step, exponent), 0);
    }
    const struct axis decades = {.count = 31, .interval = {1e-15, 1e15, true}};
    for (int i = 0; i < 31; i++)
        CHECK_NEAR(axis_value(&decades, (size_t)i), decimal(1, i - 15), 0);
    CHECK(axis_value(&(struct axis){.count = 4, .interval = {0, 1, false}}, 1) == 1.0 / 3);
}

static struct sample unit_sample(enum sample_method method, size_t count, size_t dimensions) {
    struct sample sample = {.method = method, .count = count, .seed = 7, .dimensions = dimensions};
    static struct sampled sampled[SOBOL_MAX_DIMENSIONS];
    sample.sampled = sampled;
    for (size_t d = 0; d < dimensions; d++)
        sample.sampled[d].interval = (struct interval){0, 1, false};
    sample_prepare(&sample);
    return sample;
}

static void sobol_is_gsl_shifted(size_t count) {
    const struct sample sample = unit_sample(SAMPLE_SOBOL, count, SOBOL_MAX_DIMENSIONS);
    gsl_qrng *generator = gsl_qrng_alloc(gsl_qrng_sobol, SOBOL_MAX_DIMENSIONS);
    double ours[SOBOL_MAX_DIMENSIONS], theirs[SOBOL_MAX_DIMENSIONS];
    double shift[SOBOL_MAX_DIMENSIONS] = {0};
    for (size_t i = 0; i < count; i++) {
        sample_points(&sample, i, 1, ours);
        gsl_qrng_get(generator, theirs);
        for (size_t d = 0; d < SOBOL_MAX_DIMENSIONS; d++)
            if (i == 0)
                CHECK((shift[d] = ours[d] - theirs[d]) != 0);
            else
                CHECK_NEAR(remainder(ours[d] - theirs[d] - shift[d], 1), 0, 1e-15);
    }
    gsl_qrng_free(generator);
}

static struct sample scrambled_sample(enum sample_method method, size_t rows, size_t dimensions,
                                      uint64_t seed) {
    struct sample sample = unit_sample(SAMPLE_RANDOM, 1, dimensions);
    sample.method = method;
    sample.count = rows * sample_row_size(&sample);
    sample.scrambled = true;
    sample.seed = seed;
    sample_prepare(&sample);
    return sample;
}

static int shared_digits(double a, double b) {
    int digits = 0;
    while (digits < SOBOL_BITS && floor(ldexp(a, digits + 1)) == floor(ldexp(b, digits + 1)))
        digits++;
    return digits;
}

/* Nested scrambling keeps how many leading digits two points share, and so every net. */
static void scrambling_is_nested_over_gsl(enum sample_method method, size_t rows) {
    const size_t width = method == SAMPLE_SALTELLI ? 12 : SOBOL_MAX_DIMENSIONS;
    const size_t sides = method == SAMPLE_SALTELLI ? 2 : 1;
    const struct sample sample = scrambled_sample(method, rows, width / sides, 7);
    const size_t size = sample_row_size(&sample);
    double *ours = calloc(rows * width, sizeof *ours),
           *theirs = calloc(rows * width, sizeof *theirs);
    gsl_qrng *generator = gsl_qrng_alloc(gsl_qrng_sobol, width);
    for (size_t i = 0; i < rows; i++) {
        if (i > 0)
            gsl_qrng_get(generator, theirs + i * width);
        for (size_t d = 0; d < width; d++) {
            const size_t at = i * width + d;
            sample_column(&sample, d / sides, i * size + d % sides * (size - 1), 1, ours + at);
            for (size_t other = d; other < at; other += width)
                CHECK(shared_digits(ours[at], ours[other]) ==
                      shared_digits(theirs[at], theirs[other]));
        }
    }
    gsl_qrng_free(generator);
    free(theirs);
    free(ours);
}

/* No two columns of A and B are more alike than independent ones, and each fills its strata. */
static void saltelli_columns_are_unrelated(size_t rows) {
    const struct sample sample =
        scrambled_sample(SAMPLE_SALTELLI, rows, SALTELLI_MAX_DIMENSIONS, 7);
    const size_t size = sample_row_size(&sample), width = 2 * sample.dimensions;
    double *columns = calloc(width * rows, sizeof *columns);
    for (size_t c = 0; c < width; c++) {
        double *column = columns + c * rows;
        int *held = calloc(rows, sizeof *held);
        for (size_t i = 0; i < rows; i++) {
            sample_column(&sample, c / 2, i * size + c % 2 * (size - 1), 1, column + i);
            CHECK(held[(size_t)(column[i] * (double)rows)]++ == 0);
        }
        free(held);
        for (const double *other = columns; other < column; other += rows)
            CHECK_NEAR(gsl_stats_correlation(column, 1, other, 1, rows), 0,
                       4.5 / sqrt((double)rows));
    }
    free(columns);
}

/* The integral of exp(u1 + u2), on which the shifted points err by 7.5e-4. */
static void scrambling_has_owens_error(void) {
    enum {
        SEEDS = 64,
        COUNT = 4096
    };
    double squares = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const struct sample sample = scrambled_sample(SAMPLE_SOBOL, COUNT, 2, seed);
        double mean = 0, u[2];
        for (size_t i = 0; i < COUNT; i++) {
            sample_points(&sample, i, 1, u);
            mean += exp(u[0] + u[1]) / COUNT;
        }
        squares += pow(mean - pow(expm1(1), 2), 2);
    }
    CHECK_NEAR(sqrt(squares / SEEDS), 1e-5, 5e-6);
}

static void latin_fills_each_stratum_once(size_t count) {
    const struct sample sample = unit_sample(SAMPLE_LATIN, count, 3);
    for (size_t d = 0; d < sample.dimensions; d++) {
        int *held = calloc(count, sizeof *held);
        for (size_t i = 0; i < count; i++) {
            double value;
            sample_column(&sample, d, i, 1, &value);
            CHECK(held[(size_t)(value * (double)count)]++ == 0);
        }
        free(held);
    }
}

/* So that a parameter added to a model cannot clash in the file. */
static void tables_fit_the_driver(const struct model *model) {
    CHECK(model->series_count >= 1);
    CHECK(model_result_index(model, "energy_error_max") >= 0);
    for (size_t p = 0; p < model->param_count; p++)
        CHECK(model_result_index(model, model->params[p].name) < 0);
}

static void numbers_read_back_exactly(gsl_rng *random) {
    const struct param any = {.name = "x", .range = RANGE_ANY};
    for (int trial = 0; trial < 3000; trial++) {
        const double value =
            ldexp(gsl_rng_uniform(random) - 0.5, (int)gsl_rng_uniform_int(random, 2000) - 1000) / 3;
        double read = NAN;
        struct error error;
        CHECK(value_parse(&any, text_number(value).text, &read, &error) && read == value);
    }
}

int main(void) {
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    ranges_give_the_decimals_that_people_type(random);
    numbers_read_back_exactly(random);
    const size_t counts[] = {1, 2, 3, 16, 17, 1000, 4096};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        sobol_is_gsl_shifted(counts[i]);
        latin_fills_each_stratum_once(counts[i]);
    }
    for (size_t rows = 1; rows <= 129; rows = 2 * rows - (rows > 1)) {
        scrambling_is_nested_over_gsl(SAMPLE_SOBOL, rows);
        scrambling_is_nested_over_gsl(SAMPLE_SALTELLI, rows);
    }
    scrambling_has_owens_error();
    for (size_t rows = 256; rows <= 4096; rows *= 2)
        saltelli_columns_are_unrelated(rows);
    for (size_t m = 0; models[m]; m++)
        tables_fit_the_driver(models[m]);
    gsl_rng_free(random);
    return check_report();
}
