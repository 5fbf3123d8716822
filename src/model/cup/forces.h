/* What the forces at up to three contacts must obey, for the scalar path and the Taylor steps. */
#ifndef ROLLSWEEP_CUP_FORCES_H
#define ROLLSWEEP_CUP_FORCES_H

#include "model/cup/equations.h"

enum {
    MAX_RANK = 3, /* turning both bodies together changes no gap, which leaves three freedoms */
    LIMITS = MAX_RANK + 1,
};

/* Contacts are redundant if the determinant of their couplings, scaled to a unit diagonal, is
 * below this: a hundred times its round-off. */
#define REDUNDANT 1e-13

/* Over the agitation. An acceleration below NO_ACCELERATION is round-off. A limit is passed by
 * RELEASE before its corner is let go, so that it then opens or slides beyond doubt. */
#define NO_ACCELERATION 1e-13
#define RELEASE 1e-10

struct matrix {
    real at[MAX_RANK][MAX_RANK];
};

/* Of the first `count` rows and columns; gives the determinant. Cofactors treat the contacts alike,
 * so a symmetric landing stays symmetric to the last bit. */
WIDE_INLINE real invert_couplings(const struct matrix *couplings, int count,
                                  struct matrix *inverse) {
    const real(*a)[MAX_RANK] = couplings->at;
    real cofactor[MAX_RANK][MAX_RANK] = {{real_all(1)}};
    if (count == 2) {
        cofactor[0][0] = a[1][1], cofactor[0][1] = -a[1][0];
        cofactor[1][0] = -a[0][1], cofactor[1][1] = a[0][0];
    }
    for (int i = 0; i < MAX_RANK && count == 3; i++)
        for (int j = 0; j < MAX_RANK; j++)
            cofactor[i][j] = a[(i + 1) % 3][(j + 1) % 3] * a[(i + 2) % 3][(j + 2) % 3] -
                             a[(i + 1) % 3][(j + 2) % 3] * a[(i + 2) % 3][(j + 1) % 3];
    real determinant = a[0][0] * cofactor[0][0];
    for (int j = 1; j < count; j++)
        determinant += a[0][j] * cofactor[0][j];
    const real reciprocal = 1 / determinant;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++)
            inverse->at[i][j] = cofactor[j][i] * reciprocal;
    return determinant;
}

/* A sum of the forces that must not be negative, scaled to an acceleration. */
struct limit {
    real by[MAX_RANK];
};

WIDE_INLINE real limit_margin(const struct limit *limit, const real *lambda) {
    return limit->by[0] * lambda[0] + limit->by[1] * lambda[1] + limit->by[2] * lambda[2];
}

/* No corner pulls, and friction stays in its cone. Limit i is that of force i, and the last is the
 * cone's other side, for the one force that `grips` the corners before it. The rest are zeros. */
WIDE_INLINE void find_limits(real friction, const real *own_coupling, const struct matrix *inverse,
                             const real *grips, int count, struct limit limits[LIMITS]) {
    for (int i = 0; i < LIMITS; i++)
        limits[i] = (struct limit){0};
    for (int i = 0; i < count; i++) {
        /* What the gap would do if it were let go, but never more than by itself */
        const real own = own_coupling[i];
        limits[i].by[i] = real_min(1 / real_abs(inverse->at[i][i]), own);
        const real_mask stuck = grips[i] > 0;
        if (!real_any(stuck))
            continue;
        const real scale =
            limits[i].by[i] / real_select(stuck, real_max(friction, real_all(1)), real_all(1));
        limits[i].by[i] = scale;
        limits[MAX_RANK].by[i] -= real_only(stuck, scale);
        for (int j = 0; j < i; j++) {
            limits[i].by[j] = real_only(grips[i] >= (double)(i - j), friction * scale);
            limits[MAX_RANK].by[j] += limits[i].by[j];
        }
    }
}

#endif
