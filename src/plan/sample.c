#include "plan/sample.h"

#include "util/error.h"
#include "util/memory.h"

#include <gsl/gsl_qrng.h>
#include <stdlib.h>
#include <unistd.h>

const char *const sample_method_names[] = {"sobol", "latin", "random", "table", NULL};

enum purpose {
    PURPOSE_SHIFT,
    PURPOSE_POINT,
    PURPOSE_SHUFFLE, /* last: each round of the shuffle adds its number */
};

/* The output function of SplitMix64 (Steele, Lea and Flood, 2014). */
static uint64_t mix(uint64_t x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

/* GSL's generators cannot jump to an index, so random bits are a hash of what they are for. */
static uint64_t draw(uint64_t stream, unsigned purpose, uint64_t index) {
    return mix(mix(stream + purpose) ^ mix(index));
}

static double unit_interval(uint64_t bits) {
    return (double)(bits >> 11) * 0x1p-53;
}

/* A permutation of 0 .. count - 1: a Feistel network, repeated until it lands in range. */
static uint64_t shuffle(uint64_t stream, uint64_t index, uint64_t count) {
    unsigned half = 2;
    while ((uint64_t)1 << 2 * half < count)
        half++;
    const uint64_t mask = ((uint64_t)1 << half) - 1;
    do {
        for (unsigned round = 0; round < 6; round++) {
            const uint64_t left = index >> half, right = index & mask;
            index = right << half | (left ^ (draw(stream, PURPOSE_SHUFFLE + round, right) & mask));
        }
    } while (index >= count);
    return index;
}

/* GSL's point n (from 1) is the XOR of the direction numbers that n's Gray code selects. */
static double sobol(const struct sampled *sampled, size_t index) {
    uint32_t numerator = 0;
    size_t gray = (index + 1) ^ (index + 1) >> 1;
    for (int bit = 0; gray; bit++, gray >>= 1)
        if (gray & 1)
            numerator ^= sampled->directions[bit];
    return ldexp(numerator, -SOBOL_BITS);
}

void sample_free(struct sample *sample) {
    free(sample->sampled);
    if (sample->table)
        fclose(sample->table);
}

void sample_drop(struct sample *sample, size_t dimension) {
    sample->dimensions--;
    sample->dropped++;
    for (size_t d = dimension; d < sample->dimensions; d++) {
        sample->sampled[d] = sample->sampled[d + 1];
        sample->sampled[d].dropped_before++;
    }
}

/* A dimension's number, counting the dropped ones too. */
static size_t place_of(const struct sample *sample, size_t dimension) {
    return dimension + sample->sampled[dimension].dropped_before;
}

/* Reads the direction numbers off GSL's sequence: number k turns point 2^k - 1 into point 2^k. */
void sample_prepare(struct sample *sample) {
    if (sample->count == 0 || sample->method != SAMPLE_SOBOL)
        return;
    gsl_qrng *generator =
        memory_must(gsl_qrng_alloc(gsl_qrng_sobol, sample->dimensions + sample->dropped));
    double before[SOBOL_MAX_DIMENSIONS] = {0}, point[SOBOL_MAX_DIMENSIONS];
    for (size_t bit = 0, n = 1; (size_t)1 << bit <= sample->count; bit++, n++) {
        for (; n < (size_t)1 << bit; n++)
            gsl_qrng_get(generator, before);
        gsl_qrng_get(generator, point);
        for (size_t d = 0; d < sample->dimensions; d++) {
            const size_t at = place_of(sample, d);
            sample->sampled[d].directions[bit] =
                (uint32_t)ldexp(before[at], SOBOL_BITS) ^ (uint32_t)ldexp(point[at], SOBOL_BITS);
            before[at] = point[at];
        }
    }
    gsl_qrng_free(generator);
}

static double share_of(const struct sample *sample, size_t dimension, size_t index) {
    const uint64_t stream = mix(mix(sample->seed) + place_of(sample, dimension));
    if (sample->method == SAMPLE_SOBOL) {
        const double shift = unit_interval(draw(stream, PURPOSE_SHIFT, 0));
        return fmod(sobol(&sample->sampled[dimension], index) + shift, 1);
    }
    const double random = unit_interval(draw(stream, PURPOSE_POINT, index));
    if (sample->method == SAMPLE_RANDOM)
        return random;
    /* The margin keeps round-off from moving a point into the next stratum. */
    const double margin = 1e-5, within = margin + (1 - 2 * margin) * random;
    return ((double)shuffle(stream, index, sample->count) + within) / (double)sample->count;
}

static double value_at(const struct sampled *sampled, double share) {
    if (!sampled->whole)
        return interval_at(&sampled->interval, share);
    /* Each whole number, the last too, gets the interval up to the next. */
    const double from = sampled->interval.from, to = sampled->interval.to;
    const struct interval wider = {fmin(from, to), fmax(from, to) + 1, sampled->interval.log};
    return fmin(floor(interval_at(&wider, share)), wider.to - 1);
}

static void read_rows(const struct sample *sample, size_t first, size_t count, double *values) {
    const size_t width = sample->dimensions + sample->dropped, row = width * sizeof *values;
    double *rows = sample->dropped ? memory_zeroed(count, row) : values;
    if (pread(fileno(sample->table), rows, count * row, (off_t)(first * row)) !=
        (ssize_t)(count * row)) {
        perror("rollsweep: cannot read the temporary copy of the table");
        _Exit(EXIT_FAILED);
    }
    if (rows == values)
        return;
    for (size_t i = 0; i < count; i++)
        for (size_t d = 0; d < sample->dimensions; d++)
            *values++ = rows[i * width + place_of(sample, d)];
    free(rows);
}

void sample_points(const struct sample *sample, size_t first, size_t count, double *values) {
    while (count > 0) {
        first %= sample->count;
        const size_t part = size_min(count, sample->count - first);
        if (sample->method == SAMPLE_TABLE)
            read_rows(sample, first, part, values);
        else
            for (size_t i = 0; i < part; i++)
                for (size_t d = 0; d < sample->dimensions; d++)
                    values[i * sample->dimensions + d] =
                        value_at(&sample->sampled[d], share_of(sample, d, first + i));
        values += part * sample->dimensions;
        first += part;
        count -= part;
    }
}

void sample_column(const struct sample *sample, size_t dimension, size_t first, size_t count,
                   double *values) {
    if (sample->method != SAMPLE_TABLE) {
        for (size_t i = 0; i < count; i++)
            values[i] =
                value_at(&sample->sampled[dimension], share_of(sample, dimension, first + i));
        return;
    }
    double *rows = memory_zeroed(count * sample->dimensions, sizeof *rows);
    read_rows(sample, first, count, rows);
    for (size_t i = 0; i < count; i++)
        values[i] = rows[i * sample->dimensions + dimension];
    free(rows);
}
