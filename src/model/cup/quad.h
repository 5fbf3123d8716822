/* Arithmetic on quads, for the files that are compiled once for each instruction set. */
#ifndef ROLLSWEEP_CUP_QUAD_H
#define ROLLSWEEP_CUP_QUAD_H

#include "model/cup/segment.h"

/* A gap's excess is the sum of this times the pose. */
WIDE_INLINE quad quad_of_gap(int gap) {
    static const double WALL[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    const double *wall = WALL[gap_wall(gap)], *reach = WALL[(gap_corner(gap) - gap_wall(gap)) & 3];
    return (quad){wall[0], wall[1], -reach[0], -reach[1]};
}

WIDE_INLINE double quad_dot(quad a, quad b) {
    const quad product = a * b;
    return (product[0] + product[1]) + (product[2] + product[3]);
}

/* Both pairs a quarter turn on. */
WIDE_INLINE quad quad_turned(quad a) {
    return (quad){a[1], a[0], a[3], a[2]} * (quad){1, -1, 1, -1};
}

WIDE_INLINE quad quad_abs(quad a) {
    typedef uint64_t bits __attribute__((vector_size(sizeof(quad))));
    return (quad)((bits)a & (UINT64_MAX >> 1));
}

/* A 4 x 4 matrix, given by its columns, times a. */
WIDE_INLINE quad quad_map(const quad columns[4], quad a) {
    return (columns[0] * a[0] + columns[1] * a[1]) + (columns[2] * a[2] + columns[3] * a[3]);
}

#endif
