/* The `sample` axis: points that each depend on the config and their own index alone. */
#ifndef ROLLSWEEP_SAMPLE_H
#define ROLLSWEEP_SAMPLE_H

#include "model/model.h"
#include "plan/axis.h"

#include <stdint.h>
#include <stdio.h>

enum sample_method {
    SAMPLE_SOBOL,
    SAMPLE_LATIN,
    SAMPLE_RANDOM,
    SAMPLE_SALTELLI,
    SAMPLE_TABLE,
};
extern const char *const sample_method_names[]; /* NULL-terminated */

/* The limits of GSL's generator. Beyond 40 dimensions it gives zeros without an error. */
enum {
    SOBOL_MAX_DIMENSIONS = 40,
    SOBOL_BITS = 30,
    SOBOL_MAX_COUNT = (1 << SOBOL_BITS) - 1, /* without the origin */
    SALTELLI_MAX_DIMENSIONS = 20,
};

struct sampled {
    int param;
    bool whole;
    bool blank;            /* a table's column that holds no value of the parameter */
    word_set words;        /* those in a table's column of a choice */
    size_t dropped_before; /* see sample_drop */
    struct interval interval;
    uint32_t directions[2][SOBOL_BITS]; /* the second for a Saltelli design's B */
};

struct sample {
    enum sample_method method;
    size_t count; /* of points; 0 in a sweep without a sample */
    bool scrambled;
    bool reduced; /* its points are members of an ensemble, and no axis of the file */
    uint64_t seed;
    size_t dimensions, dropped;
    struct sampled *sampled; /* for each dimension */
    FILE *table;             /* a table's rows as doubles, in a temporary file; on rank 0 only */
};

void sample_free(struct sample *sample);

/* The points for each of the config's `count`. A row of a Saltelli design is a point A, then A with
 * each dimension in turn taken from a point B, then B. A row of any other sample is one point. */
size_t sample_row_size(const struct sample *sample);

/* The names of the dimensions in order, between spaces. The caller frees them. */
char *sample_names(const struct sample *sample, const struct model *model);

/* Takes a dimension away, and with it a point of each Saltelli row. The others keep their values.
 */
void sample_drop(struct sample *sample, size_t dimension);

/* Once, before the first sample_points. A Sobol sample takes about a second per 10^8 points. */
void sample_prepare(struct sample *sample);
/* The same for the first `count` points alone, of any sample but a Saltelli design. */
void sample_prepare_until(struct sample *sample, size_t count);

/* Writes `dimensions` values for each of `count` points. The index wraps round at the end. */
void sample_points(const struct sample *sample, size_t first, size_t count, double *values);

/* One of those values, for points that do not wrap round. */
void sample_column(const struct sample *sample, size_t dimension, size_t first, size_t count,
                   double *values);

#endif
