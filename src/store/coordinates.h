/* The 1-D datasets that say what a sweep's cases are. layout.c writes them and match.c compares
 * them, both block by block. */
#ifndef ROLLSWEEP_COORDINATES_H
#define ROLLSWEEP_COORDINATES_H

#include "plan/plan.h"
#include "util/text.h"

enum {
    COORDINATE_BLOCK = 1 << 14
};

/* A parameter that varies: along its own axis, or along `sample`. */
struct coordinate {
    const struct param *param;
    size_t count;
    const struct axis *axis;
    const struct sample *sample;
    size_t dimension; /* of the sample */
};

/* The axes in order, then the sampled parameters. Returns how many there are. */
size_t coordinates_of(const struct sweep *sweep, struct coordinate list[MODEL_MAX_PARAMS]);

void coordinate_values(const struct coordinate *coordinate, size_t first, size_t count,
                       double *values);

/* The attribute `axes`. */
struct phrase coordinates_axis_names(const struct sweep *sweep);

#endif
