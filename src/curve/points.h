/* The points of a curve on their way to a spline. */
#ifndef ROLLSWEEP_POINTS_H
#define ROLLSWEEP_POINTS_H

#include "util/memory.h"

#include <stdbool.h>
#include <stdlib.h>

/* Starts zeroed, and ends with points_free. */
struct points {
    size_t count;
    double *x, *y;
    bool periodic; /* the last is the first again */
};

static inline void points_add(struct points *points, double x, double y) {
    points->x = memory_grow(points->x, points->count, sizeof *points->x);
    points->y = memory_grow(points->y, points->count, sizeof *points->y);
    points->x[points->count] = x;
    points->y[points->count++] = y;
}

static inline void points_free(struct points *points) {
    free(points->x);
    free(points->y);
    *points = (struct points){0};
}

#endif
