/* The Taylor recurrence of the motion, four numbers at a time; docs/cup-method.md derives it.
 *
 * With the forces lambda of a basis, M q'' = applied force + sum of lambda times its column. Order
 * by order, lambda is what makes the next coefficient of each of the basis's gaps zero. */
#ifndef ROLLSWEEP_CUP_SERIES_H
#define ROLLSWEEP_CUP_SERIES_H

#include "model/cup/quad.h"

enum {
    TERMS = SEGMENT_ORDER + 1
};

/* 1 / n */
static const double RECIPROCAL[2 * TERMS] = {
    0,       1,       1 / 2.,  1 / 3.,  1 / 4.,  1 / 5.,  1 / 6.,  1 / 7.,  1 / 8.,
    1 / 9.,  1 / 10., 1 / 11., 1 / 12., 1 / 13., 1 / 14., 1 / 15., 1 / 16., 1 / 17.,
    1 / 18., 1 / 19., 1 / 20., 1 / 21., 1 / 22., 1 / 23., 1 / 24., 1 / 25., 1 / 26.,
    1 / 27., 1 / 28., 1 / 29., 1 / 30., 1 / 31., 1 / 32., 1 / 33.,
};

/* The coefficients so far, each laid out for the products that it takes part in. */
struct expansion {
    quad pose[TERMS];   /* offsets 0 and 1, reaches 0 and 1 */
    quad lambda[TERMS]; /* times unit^2 */
    double shake[TERMS];
    quad place[TERMS];      /* x, x, y, y */
    quad turning[TERMS];    /* n times the cup's angle twice, and the tilt twice */
    quad normals[TERMS];    /* x of normals 0 and 1, and their y */
    quad next_pairs[TERMS]; /* x of the normals and the reaches, a quarter turn on */
    quad next_pose[TERMS];  /* the pose, a quarter turn on */
    quad load[TERMS];       /* the forces, by the part of the pose on which they act */
    quad wall_load[TERMS];  /* its first pair, twice */
    quad to_lambda[4],
        to_load[4]; /* from the pose that a coefficient would have without its force */
    quad mobility;
};

/* The sums towards one coefficient of the pose, without q's of that order. */
struct sums {
    quad pairs, offsets;
};

/* Sets q's coefficient n, and what follows from it. */
WIDE_INLINE void expansion_set(struct expansion *e, struct segment *s, int n, quad q,
                               struct sums sums) {
    const double tilt = q[Q_DIE] - q[Q_CUP];
    const quad angles = {q[Q_CUP], q[Q_CUP], tilt, tilt}, place = {q[0], q[0], q[1], q[1]};
    const quad pairs = sums.pairs * RECIPROCAL[n] + angles * e->next_pairs[0];
    const quad normals = (quad){pairs[0], pairs[1], pairs[1], pairs[0]} * (quad){1, 1, -1, 1};
    const quad offsets = sums.offsets + place * e->normals[0] + e->place[0] * normals;
    const quad folded = offsets + (quad){offsets[2], offsets[3], offsets[0], offsets[1]};
    s->q[n] = q;
    e->pose[n] = (quad){folded[0], folded[1], pairs[2], pairs[3]};
    e->place[n] = place;
    e->turning[n] = angles * (double)n;
    e->normals[n] = normals;
    e->next_pairs[n] = quad_turned(pairs);
    e->next_pose[n] = quad_turned(e->pose[n]);
}

/* The acceleration from products of the load with the normals, and with the next pose. Equal loads
 * on a symmetric die must cancel exactly, so nothing is fused across the pairs. */
WIDE_INLINE quad expansion_push(const struct expansion *e, quad forces, quad torques) {
    const quad sum = (quad){forces[0], forces[2], torques[0], torques[2]} +
                     (quad){forces[1], forces[3], torques[1], torques[3]};
    return e->mobility * (sum - (quad){0, 0, sum[3], 0});
}

static void expansion_begin(struct expansion *e, const struct system *sys, const struct motion *m,
                            const struct pose *pose, const struct basis *b, struct segment *s) {
    const double *q = m->q, *x = pose->normal_x, *y = pose->normal_y;
    s->q[0] = (quad){q[0], q[1], q[2], q[3]};
    e->pose[0] = (quad){pose->offset[0], pose->offset[1], pose->reach[0], pose->reach[1]};
    e->place[0] = (quad){q[0], q[0], q[1], q[1]};
    e->normals[0] = (quad){x[0], x[1], y[0], y[1]};
    e->next_pairs[0] = quad_turned((quad){x[0], x[1], pose->reach[0], pose->reach[1]});
    e->next_pose[0] = quad_turned(e->pose[0]);
    e->mobility = (quad){sys->mobility[0], sys->mobility[1], sys->mobility[2], sys->mobility[3]};
    expansion_set(e, s, 1, (quad){m->v[0], m->v[1], m->v[2], m->v[3]} * s->unit, (struct sums){0});
    s->order = 1;

    const struct wave wave = wave_at(sys, m->phase);
    e->shake[0] = wave.even;
    e->shake[1] = -wave.odd * sys->shake_omega * s->unit;

    quad rows[MAX_RANK], columns[MAX_RANK + 1];
    columns[MAX_RANK] = (quad){0};
#pragma GCC unroll 3
    for (int i = 0; i < MAX_RANK; i++) {
        rows[i] = columns[i] = (quad){0};
        if (i >= b->count)
            continue;
        for (int j = 0; j < b->count; j++)
            rows[i] -= b->inverse[i][j] * quad_of_gap(b->gap[j]);
        columns[i] = quad_of_gap(b->gap[i]) + b->drag[i] * quad_of_gap(gap_tangent(b->gap[i]));
    }
    for (int k = 0; k < 4 && b->count > 0; k++) {
        e->to_lambda[k] = (quad){rows[0][k], rows[1][k], rows[2][k], 0};
        e->to_load[k] = quad_map(columns, e->to_lambda[k]);
    }
}

/* q's coefficient n comes from coefficient n - 2 of the forces. */
static void expansion_raise(struct expansion *e, const struct system *sys, struct segment *s,
                            int order) {
    const double unit2 = s->unit * s->unit, phase2 = sys->shake_omega * sys->shake_omega * unit2;
    for (int n = s->order > 1 ? s->order + 1 : 2; n <= order && n < TERMS; n++) {
        const int k = n - 2;
        const double share = RECIPROCAL[n] * RECIPROCAL[n - 1];
        e->shake[n] = -phase2 * share * e->shake[k];
        quad acceleration = {forcing(sys, Q_X, k == 0, e->shake[k]) * unit2,
                             forcing(sys, Q_Y, k == 0, e->shake[k]) * unit2};

        /* The newest terms come last, as they are ready last. */
        struct sums sums = {0};
        quad forces = {0}, torques = {0};
        for (int i = 2; i < n - 1; i++) {
            sums.pairs += e->turning[i] * e->next_pairs[n - i];
            sums.offsets += e->place[i] * e->normals[n - i];
        }
        for (int i = 0; i < k && s->held; i++) {
            forces += e->wall_load[i] * e->normals[k - i];
            torques += e->load[i] * e->next_pose[k - i];
        }
        if (n > 2) {
            sums.pairs += e->turning[n - 1] * e->next_pairs[1];
            sums.offsets += e->place[n - 1] * e->normals[1];
        }
        sums.pairs += e->turning[1] * e->next_pairs[n - 1];
        sums.offsets += e->place[1] * e->normals[n - 1];
        const quad q = (acceleration + expansion_push(e, forces, torques)) * share;
        expansion_set(e, s, n, q, sums);
        if (!s->held)
            continue;

        const quad load = quad_map(e->to_load, e->pose[n]);
        const quad wall_load = {load[0], load[1], load[0], load[1]};
        e->lambda[k] = quad_map(e->to_lambda, e->pose[n]) * (double)(n * (n - 1));
        e->load[k] = load * (double)(n * (n - 1));
        e->wall_load[k] = wall_load * (double)(n * (n - 1));
        expansion_set(e, s, n,
                      q + expansion_push(e, wall_load * e->normals[0], load * e->next_pose[0]),
                      sums);
    }
    s->order = order;
}

/* Puts a record's cubic in the place of the cosine, which is then 0. The recurrence overwrites the
 * shaking's term n with 0, but only order n + 2 reads it. */
static void expansion_play(struct expansion *e, const struct system *sys, struct segment *s,
                           const struct cubic *piece) {
    double power = 1;
    for (int k = 0; k < CURVE_ORDERS; k++) {
        if (k >= 2)
            expansion_raise(e, sys, s, k);
        e->shake[k] = piece->c[k] * power;
        power *= s->unit;
    }
}

#endif
