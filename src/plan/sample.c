#include "plan/sample.h"

#include "util/error.h"
#include "util/memory.h"

#include <gsl/gsl_qrng.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *const sample_method_names[] = {"sobol", "latin", "random", "saltelli", "table", NULL};

/* A and B take the sequence's dimensions in turn. GSL's later ones are so correlated in pairs that
 * indices would miss their intervals. So each group of this many ranges takes the first ones again,
 * with its rows in an order of its own (Owen's Latin supercube sampling). */
enum {
    SALTELLI_GROUP = 6
};

enum purpose {
    PURPOSE_SHIFT,
    PURPOSE_POINT,
    PURPOSE_SHUFFLE,       /* each round of the shuffle adds its number */
    PURPOSE_SCRAMBLE = 16, /* and B adds 1 */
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

/* Point n is the XOR of the direction numbers that n's Gray code selects. Point 0 is the origin,
 * which GSL leaves out. */
static uint32_t sobol(const uint32_t *directions, size_t n) {
    uint32_t numerator = 0;
    size_t gray = n ^ n >> 1;
    for (int bit = 0; gray; bit++, gray >>= 1)
        if (gray & 1)
            numerator ^= directions[bit];
    return numerator;
}

/* Owen's nested scrambling (1995): each binary digit flips by a random bit that belongs to the
 * digits before it. Those bits form a binary tree, and one draw covers six levels, 63 nodes. */
static double scramble(uint64_t stream, unsigned purpose, uint32_t numerator) {
    enum {
        LEVELS = 6
    };
    _Static_assert(SOBOL_BITS % LEVELS == 0, "the draws must cover whole levels");
    const uint32_t path = numerator | 1U << SOBOL_BITS; /* the 1 tells prefixes apart by length */
    uint64_t digits = numerator;
    for (int left = SOBOL_BITS; left > 0;) {
        const uint64_t flips = draw(stream, purpose, path >> left);
        for (unsigned node = 1; node < 1U << LEVELS; node = 2 * node + (path >> left & 1)) {
            left--;
            digits ^= (flips >> node & 1) << left;
        }
    }
    /* Deeper down, no two points share a node. */
    return unit_interval(digits << (64 - SOBOL_BITS) | draw(stream, purpose, path) >> SOBOL_BITS);
}

void sample_free(struct sample *sample) {
    free(sample->sampled);
    if (sample->table)
        fclose(sample->table);
}

size_t sample_row_size(const struct sample *sample) {
    return sample->method == SAMPLE_SALTELLI ? sample->dimensions + 2 : 1;
}

char *sample_names(const struct sample *sample, const struct model *model) {
    char *names;
    size_t size;
    FILE *text = memory_must(open_memstream(&names, &size));
    for (size_t d = 0; d < sample->dimensions; d++)
        fprintf(text, "%s%s", d ? " " : "", model->params[sample->sampled[d].param].name);
    fclose(text);
    return memory_must(names);
}

void sample_drop(struct sample *sample, size_t dimension) {
    const size_t rows = sample->count / sample_row_size(sample);
    sample->dimensions--;
    sample->count = rows * sample_row_size(sample);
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
void sample_prepare_until(struct sample *sample, size_t count) {
    if (sample->count == 0 || (sample->method != SAMPLE_SOBOL && sample->method != SAMPLE_SALTELLI))
        return;
    const size_t sides = sample->method == SAMPLE_SALTELLI ? 2 : 1;
    const size_t last = count / sample_row_size(sample) - sample->scrambled;
    const size_t places = sample->dimensions + sample->dropped;
    const size_t group =
        sample->method == SAMPLE_SALTELLI ? size_min(places, SALTELLI_GROUP) : places;
    gsl_qrng *generator = memory_must(gsl_qrng_alloc(gsl_qrng_sobol, sides * group));
    double before[SOBOL_MAX_DIMENSIONS] = {0}, point[SOBOL_MAX_DIMENSIONS];
    for (size_t bit = 0, n = 1; (size_t)1 << bit <= last; bit++, n++) {
        for (; n < (size_t)1 << bit; n++)
            gsl_qrng_get(generator, before);
        gsl_qrng_get(generator, point);
        for (size_t d = 0; d < sample->dimensions; d++)
            for (size_t side = 0; side < sides; side++) {
                const size_t at = sides * (place_of(sample, d) % group) + side;
                sample->sampled[d].directions[side][bit] = (uint32_t)ldexp(before[at], SOBOL_BITS) ^
                                                           (uint32_t)ldexp(point[at], SOBOL_BITS);
            }
        memcpy(before, point, sides * group * sizeof *point);
    }
    gsl_qrng_free(generator);
}

void sample_prepare(struct sample *sample) {
    sample_prepare_until(sample, sample->count);
}

/* Rows move only between two powers of two, so the first 2^k stay a net, whatever the count. */
static size_t row_in_group(uint64_t seed, size_t group, size_t row) {
    if (group == 0 || row < 2)
        return row;
    const size_t power = (size_t)1 << ilogb((double)row);
    return power + shuffle(mix(mix(mix(seed) + group) + power), row - power, power);
}

static double share_of(const struct sample *sample, size_t dimension, size_t index) {
    const uint64_t stream = mix(mix(sample->seed) + place_of(sample, dimension));
    const struct sampled *sampled = &sample->sampled[dimension];
    if (sample->method == SAMPLE_SALTELLI) {
        const size_t size = sample_row_size(sample), member = index % size;
        const size_t group = place_of(sample, dimension) / SALTELLI_GROUP;
        const size_t row = row_in_group(sample->seed, group, index / size);
        const bool from_b = member == dimension + 1 || member == size - 1;
        return scramble(stream, PURPOSE_SCRAMBLE + from_b, sobol(sampled->directions[from_b], row));
    }
    if (sample->scrambled)
        return scramble(stream, PURPOSE_SCRAMBLE, sobol(sampled->directions[0], index));
    if (sample->method == SAMPLE_SOBOL) {
        const double shift = unit_interval(draw(stream, PURPOSE_SHIFT, 0));
        return fmod(ldexp(sobol(sampled->directions[0], index + 1), -SOBOL_BITS) + shift, 1);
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
