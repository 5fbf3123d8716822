/* The Taylor recurrence of the motion, a case in each lane; docs/cup-method.md derives it.
 *
 * With the forces lambda of a basis, M q'' = applied force + sum of lambda times its column. Order
 * by order, lambda is what makes the next coefficient of each of the basis's gaps zero. */
#ifndef ROLLSWEEP_CUP_SERIES_H
#define ROLLSWEEP_CUP_SERIES_H

#include "model/cup/impact_law.h"
#include "model/cup/taylor.h"

/* 1 / n */
static const double RECIPROCAL[] = {
    0,       1 / 1.,  1 / 2.,  1 / 3.,  1 / 4.,  1 / 5.,  1 / 6.,  1 / 7.,  1 / 8.,
    1 / 9.,  1 / 10., 1 / 11., 1 / 12., 1 / 13., 1 / 14., 1 / 15., 1 / 16., 1 / 17.,
    1 / 18., 1 / 19., 1 / 20., 1 / 21., 1 / 22., 1 / 23., 1 / 24.,
};
_Static_assert(sizeof RECIPROCAL / sizeof *RECIPROCAL > HIGH_GAINS, "for the energies' terms");

/* One coefficient of the pose. Each pair's derivative by its angle is (pair[1], -pair[0]). */
struct term {
    wide normal[2]; /* the x of normals 0 and 1, whose y are -normal[1] and normal[0] */
    union {
        struct {
            wide offset[2], reach[2];
        };
        wide part[PARTS];
    };
};

struct expansion {
    struct path path;
    struct term pose[TERMS];
    wide shake[TERMS];
    wide lambda[TERMS][MAX_RANK]; /* times unit^2 */
    wide load[TERMS][PARTS];      /* the same forces, by the part of the pose on which they act */
    wide turning[TERMS][2];       /* n times the cup's angle, and n times the tilt */
    wide to_lambda[MAX_RANK][PARTS]; /* from the pose that a term would have without its force */
    wide tangent[MAX_RANK][PARTS], column[MAX_RANK][PARTS];
    wide reaction[MAX_RANK][FREEDOMS]; /* to a unit of each force */
    struct limit limits[LIMITS];
    wide_mask redundant;
};

WIDE_INLINE wide weigh_parts(const wide *weight, const wide *part) {
    return wide_fma(weight[1], part[1], weight[0] * part[0]) +
           wide_fma(weight[3], part[3], weight[2] * part[2]);
}

/* Adds to a term what a change dq in q's coefficient of that order does to it. */
WIDE_INLINE void term_shift(struct term *term, const struct term *first, const wide *dq) {
    const wide x = dq[Q_X], y = dq[Q_Y], cup = dq[Q_CUP], tilt = dq[Q_DIE] - cup;
    const wide *n = first->normal;
    term->normal[0] = wide_fma(cup, n[1], term->normal[0]);
    term->normal[1] = wide_fnma(cup, n[0], term->normal[1]);
    term->offset[0] =
        wide_fma(cup, first->offset[1], wide_fnma(y, n[1], wide_fma(x, n[0], term->offset[0])));
    term->offset[1] =
        wide_fnma(cup, first->offset[0], wide_fma(y, n[0], wide_fma(x, n[1], term->offset[1])));
    term->reach[0] = wide_fma(tilt, first->reach[1], term->reach[0]);
    term->reach[1] = wide_fnma(tilt, first->reach[0], term->reach[1]);
}

/* Sums of products of the load with the pose, by the index of the load's pair. Equal loads on a
 * symmetric die must cancel exactly, so the two are kept apart until the end. */
struct push {
    wide x[2], y[2], cup[2], tilt[2];
};

WIDE_INLINE void push_add(struct push *push, const wide *load, const struct term *pose) {
    for (int i = 0; i < 2; i++) {
        push->x[i] = wide_fma(load[i], pose->normal[i], push->x[i]);
        push->y[i] = wide_fma(load[i], pose->normal[1 - i], push->y[i]);
        push->cup[i] = wide_fma(load[i], pose->offset[1 - i], push->cup[i]);
        push->tilt[i] = wide_fma(load[2 + i], pose->reach[1 - i], push->tilt[i]);
    }
}

WIDE_INLINE struct gradient push_total(const struct push *push) {
    const wide tilt = push->tilt[0] - push->tilt[1];
    return (struct gradient){{push->x[0] + push->x[1], push->y[1] - push->y[0],
                              push->cup[0] - push->cup[1] - tilt, tilt}};
}

WIDE_INLINE struct gradient gradient_of(const wide *row, const struct term *pose) {
    struct push push = {0};
    push_add(&push, row, pose);
    return push_total(&push);
}

/* What forces of these sizes add to freedom j. The first two may be a symmetric pair. */
WIDE_INLINE wide reaction_to(const struct expansion *e, const wide *size, int j) {
    return wide_fma(size[2], e->reaction[2][j],
                    size[0] * e->reaction[0][j] + size[1] * e->reaction[1][j]);
}

WIDE_INLINE void expansion_set(struct expansion *e, int n, const wide *q, const struct term *pose) {
    wide_copy(e->path.q[n], q, FREEDOMS);
    WIDE_COPY(&e->pose[n], pose);
    e->turning[n][0] = q[Q_CUP] * (double)n;
    e->turning[n][1] = (q[Q_DIE] - q[Q_CUP]) * (double)n;
}

/* A die flat in a corner rests on four gaps. The fourth's gradient is a sum of shares of the
 * others, one of them negative. A push there relieves that one, and can make up for its pull as
 * long as the other two have the force to give. So the step need not end for another three to be
 * held. */
WIDE_INLINE void share_with_spare(struct expansion *e, const struct hold *hold,
                                  const struct matrix *inverse) {
    const struct gradient spare = gradient_of(hold->spare, &e->pose[0]);
    wide coupled[MAX_RANK], share[MAX_RANK];
    for (int i = 0; i < MAX_RANK; i++)
        coupled[i] = gap_rate(&spare, e->reaction[i]);
    if (!wide_any((coupled[0] != 0) | (coupled[1] != 0) | (coupled[2] != 0)))
        return;
    for (int i = 0; i < MAX_RANK; i++)
        share[i] = inverse->at[i][0] * coupled[0] + inverse->at[i][1] * coupled[1] +
                   inverse->at[i][2] * coupled[2];
    for (int i = 0; i < MAX_RANK; i++) {
        const int j = (i + 1) % MAX_RANK, k = (i + 2) % MAX_RANK;
        const wide_mask relieved = (share[i] < -0.5) & (share[j] > 0.5) & (share[k] > 0.5);
        const wide scale = e->limits[i].by[i];
        wide_update(&e->limits[i].by[j], relieved, -scale * share[i] / share[j]);
        wide_update(&e->limits[MAX_RANK].by[k], relieved, -scale * share[i] / share[k]);
        wide_update(&e->limits[MAX_RANK].by[i], relieved, scale);
    }
}

/* Prepares the forces of a hold, and stops the gaps of one that is presumed. A row beyond the rank
 * gets a coupling of 1 with itself. */
WIDE_INLINE void expansion_hold(struct expansion *e, const struct system *sys,
                                const struct hold *hold, struct motion *m) {
    struct gradient gradient[MAX_RANK];
    wide own_coupling[MAX_RANK], rate[MAX_RANK];
#pragma GCC unroll 1
    for (int i = 0; i < MAX_RANK; i++) {
        const wide *row = hold->row[i];
        wide_copy(e->tangent[i], (wide[]){-row[1], row[0], row[3], -row[2]}, PARTS);
        for (int j = 0; j < PARTS; j++)
            e->column[i][j] = wide_fma(hold->drag[i], e->tangent[i][j], row[j]);
        gradient[i] = gradient_of(row, &e->pose[0]);
        own_coupling[i] = coupling(sys, &gradient[i], &gradient[i]);
        rate[i] = gap_rate(&gradient[i], m->v);
        const struct gradient force = gradient_of(e->column[i], &e->pose[0]);
        for (int j = 0; j < FREEDOMS; j++)
            e->reaction[i][j] = sys->mobility[j] * force.by[j];
    }

    struct matrix couplings, inverse;
    wide size = wide_all(1);
#pragma GCC unroll 1
    for (int i = 0; i < MAX_RANK; i++) {
        const wide unused = wide_only(own_coupling[i] == 0, wide_all(1));
        for (int j = 0; j < MAX_RANK; j++)
            couplings.at[i][j] = gap_rate(&gradient[i], e->reaction[j]);
        couplings.at[i][i] += unused;
        size *= own_coupling[i] + unused;
    }
    e->redundant = ~(wide_abs(invert_couplings(&couplings, MAX_RANK, &inverse)) > REDUNDANT * size);
    find_limits(sys->friction, own_coupling, &inverse, hold->grips, MAX_RANK, e->limits);
    share_with_spare(e, hold, &inverse);

    wide impulse[MAX_RANK];
#pragma GCC unroll 1
    for (int i = 0; i < MAX_RANK; i++) {
        const wide *by = inverse.at[i];
        for (int j = 0; j < PARTS; j++)
            e->to_lambda[i][j] =
                -(by[0] * hold->row[0][j] + by[1] * hold->row[1][j] + by[2] * hold->row[2][j]);
        impulse[i] = -hold->presumed * (by[0] * rate[0] + by[1] * rate[1] + by[2] * rate[2]);
        m->dissipated += impact_loss(wide_all(0), impulse[i], rate[i], wide_all(0));
    }
    for (int j = 0; j < FREEDOMS; j++)
        m->v[j] += reaction_to(e, impulse, j);
}

/* Sets the terms of orders 0 and 1, and all of the shaking. */
WIDE_INLINE void expansion_begin(struct expansion *e, const struct system *sys,
                                 const struct outset *from, int order) {
    const struct pose *pose = &from->pose;
    const struct term first = {.normal = {pose->normal_x[0], pose->normal_x[1]},
                               .offset = {pose->offset[0], pose->offset[1]},
                               .reach = {pose->reach[0], pose->reach[1]}};
    expansion_set(e, 0, from->motion.q, &first);
    WIDE_COPY(&e->path.start, &from->motion);
    expansion_hold(e, sys, &from->hold, &e->path.start);
    wide q[FREEDOMS];
    for (int j = 0; j < FREEDOMS; j++)
        q[j] = e->path.start.v[j] * from->unit;
    struct term second = {0};
    term_shift(&second, &first, q);
    expansion_set(e, 1, q, &second);

    const struct wave wave = wave_at(sys, from->motion.phase);
    const wide phase = sys->shake_omega * from->unit;
    e->shake[0] = wave.even;
    e->shake[1] = -wave.odd * phase;
    for (int n = 2; n <= order; n++)
        e->shake[n] = phase * phase * (-RECIPROCAL[n] * RECIPROCAL[n - 1]) * e->shake[n - 2];
    for (int n = 0; n < CURVE_ORDERS; n++)
        e->shake[n] += from->record[n];
}

/* Sums of products of q with the pose. The offsets lack those of y. */
struct products {
    struct term term;
    wide of_y[2];
};

WIDE_INLINE void products_add(struct products *sum, const struct expansion *e, int i, int n) {
    const struct term *pose = &e->pose[n - i];
    const wide *turning = e->turning[i], *q = e->path.q[i];
    struct term *term = &sum->term;
    term->normal[0] = wide_fma(turning[0], pose->normal[1], term->normal[0]);
    term->normal[1] = wide_fnma(turning[0], pose->normal[0], term->normal[1]);
    term->reach[0] = wide_fma(turning[1], pose->reach[1], term->reach[0]);
    term->reach[1] = wide_fnma(turning[1], pose->reach[0], term->reach[1]);
    for (int k = 0; k < 2; k++) {
        term->offset[k] = wide_fma(q[Q_X], pose->normal[k], term->offset[k]);
        sum->of_y[k] = wide_fma(q[Q_Y], pose->normal[1 - k], sum->of_y[k]);
    }
}

/* The pose's term n, as it would be if q's were 0. */
WIDE_INLINE struct term term_from_earlier(const struct expansion *e, int n) {
    /* The newest terms come last, as they are ready last. */
    struct products sum = {0};
#pragma GCC unroll 1
    for (int i = 2; i < n; i++)
        products_add(&sum, e, i, n);
    products_add(&sum, e, 1, n);

    struct term term = sum.term;
    const wide x = e->path.q[0][Q_X], y = e->path.q[0][Q_Y];
    for (int k = 0; k < 2; k++) {
        term.normal[k] *= RECIPROCAL[n];
        term.reach[k] *= RECIPROCAL[n];
    }
    term.offset[0] =
        wide_fnma(y, term.normal[1], wide_fma(x, term.normal[0], term.offset[0] - sum.of_y[0]));
    term.offset[1] =
        wide_fma(y, term.normal[0], wide_fma(x, term.normal[1], term.offset[1] + sum.of_y[1]));
    return term;
}

/* q's coefficient n comes from coefficient n - 2 of the forces. */
WIDE_INLINE void expansion_raise(struct expansion *e, const struct system *sys, wide unit, int n) {
    const int k = n - 2;
    struct term pose = term_from_earlier(e, n);
    struct push earlier = {0};
#pragma GCC unroll 1
    for (int i = 0; i < k; i++)
        push_add(&earlier, e->load[i], &e->pose[k - i]);
    const struct gradient force = push_total(&earlier);
    wide q[FREEDOMS];
    for (int j = 0; j < FREEDOMS; j++)
        q[j] = sys->mobility[j] * force.by[j];
    for (int j = Q_X; j <= Q_Y; j++)
        q[j] += forcing(sys, j, wide_all(k == 0), e->shake[k]) * (unit * unit);
    for (int j = 0; j < FREEDOMS; j++)
        q[j] *= RECIPROCAL[n] * RECIPROCAL[n - 1];
    term_shift(&pose, &e->pose[0], q);

    /* The newest forces undo what the rest would do to the held gaps. */
    wide undo[MAX_RANK], dq[FREEDOMS], *lambda = e->lambda[k];
    for (int i = 0; i < MAX_RANK; i++)
        undo[i] = weigh_parts(e->to_lambda[i], pose.part);
    for (int j = 0; j < FREEDOMS; j++) {
        dq[j] = reaction_to(e, undo, j);
        q[j] += dq[j];
    }
    term_shift(&pose, &e->pose[0], dq);
    expansion_set(e, n, q, &pose);
    for (int i = 0; i < MAX_RANK; i++)
        lambda[i] = undo[i] * (double)(n * (n - 1));
    for (int j = 0; j < PARTS; j++)
        e->load[k][j] = wide_fma(lambda[2], e->column[2][j],
                                 wide_fma(lambda[1], e->column[1][j], lambda[0] * e->column[0][j]));
}

/* Coefficient k of the slip at a row of the basis, per unit of time. */
WIDE_INLINE wide expansion_slip(const struct expansion *e, int row, int k) {
    return (double)(k + 1) * weigh_parts(e->tangent[row], e->pose[k + 1].part);
}

#endif
