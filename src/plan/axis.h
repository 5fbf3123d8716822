/* The values that one parameter takes along the grid. */
#ifndef ROLLSWEEP_AXIS_H
#define ROLLSWEEP_AXIS_H

#include <stdbool.h>
#include <stddef.h>

struct interval {
    double from, to; /* with `log`, of one sign */
    bool log;
};

struct axis {
    int param;
    size_t count;
    double *list;             /* the values, or NULL for a range */
    struct interval interval; /* a range is computed on demand, and costs no memory */
};

/* The point at `share` (0 to 1) of the way, never outside the interval. */
double interval_at(const struct interval *interval, long double share);

double axis_value(const struct axis *axis, size_t index);

#endif
