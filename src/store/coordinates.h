/* The datasets that say what a sweep's cases are. layout.c writes them and match.c compares them,
 * both block by block. */
#ifndef ROLLSWEEP_COORDINATES_H
#define ROLLSWEEP_COORDINATES_H

#include "plan/plan.h"

enum {
    COORDINATE_BLOCK = 1 << 14
};

/* A parameter that varies: along its own axis, along `sample`, or by a formula. */
struct coordinate {
    const struct sweep *sweep;
    const struct param *param;
    size_t count;
    unsigned along;          /* the axes that it runs along, as in sweep_formula_axes */
    const struct axis *axis; /* if it is one */
    size_t dimension;        /* of the sample, if it is one */
};

/* The axes in order, then the sampled parameters, then those that formulas make vary. None runs
 * along a reduced sample. */
size_t coordinates_count(const struct sweep *sweep);
struct coordinate coordinates_at(const struct sweep *sweep, size_t index);

/* A dimension of the sample, reduced or not. */
struct coordinate coordinates_sampled(const struct sweep *sweep, size_t dimension);

/* How many of those are stored apart from the grid: the columns of a reduced table. */
size_t coordinates_member_count(const struct sweep *sweep);

void coordinates_values(const struct coordinate *coordinate, size_t first, size_t count,
                        double *values);

/* The attributes `axes` and `coordinates`. The caller frees them. */
char *coordinates_axis_names(const struct sweep *sweep);
char *coordinates_other_names(const struct sweep *sweep);

#endif
