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
    double *list;             /* the values, or NULL to compute them on demand */
    struct interval interval; /* of a range */
};

/* The point at `share` (0 to 1) of the way, never outside the interval. */
double interval_at(const struct interval *interval, long double share);

double axis_value(const struct axis *axis, size_t index);
/* Gives a short range its list, since a grid passes through it again and again. A long one stays
 * without, and costs no memory. */
void axis_tabulate(struct axis *axis);

#endif
