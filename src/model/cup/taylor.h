/* A step by Taylor series, as the scalar path asks for it and gets it back. The series are the ODE
 * solver for lasting contact, and in flight they search the gaps close to a wall. */
#ifndef ROLLSWEEP_CUP_TAYLOR_H
#define ROLLSWEEP_CUP_TAYLOR_H

#include "model/cup/forces.h"
#include "model/isa.h"

enum {
    PARTS = 4, /* of a pose, as the gaps see it: its two offsets and its two reaches */

    /* Most steps of chatter end at once, and the low order does for them. */
    LOW_ORDER = 8,
    HIGH_ORDER = 20,
    TERMS = HIGH_ORDER + 1,
    /* An energy's series is a product of two, whose terms fall off more slowly than theirs. */
    LOW_GAINS = 16,
    HIGH_GAINS = 24,
};

WIDE_INLINE int gain_terms(int order) {
    return order == LOW_ORDER ? LOW_GAINS : HIGH_GAINS;
}

/* A gap's excess is the sum of these times the parts of the pose. GAPS stands for no gap. */
WIDE_INLINE const double *gap_row(int gap) {
    static const double ROWS[GAPS + 1][PARTS] = {
        {1, 0, -1, 0}, {0, 1, 0, 1},  {-1, 0, 1, 0},  {0, -1, 0, -1}, /* corner 0, by wall */
        {1, 0, 0, -1}, {0, 1, -1, 0}, {-1, 0, 0, 1},  {0, -1, 1, 0},
        {1, 0, 1, 0},  {0, 1, 0, -1}, {-1, 0, -1, 0}, {0, -1, 0, 1},
        {1, 0, 0, 1},  {0, 1, 1, 0},  {-1, 0, 0, -1}, {0, -1, -1, 0},
    };
    return ROWS[gap];
}

/* A basis of contacts.h, with zeros beyond its rank. */
struct hold {
    real gaps;                 /* their set */
    real row[MAX_RANK][PARTS]; /* gap_row of each */
    real spare[PARTS];         /* that of a fourth gap which rests without friction, if any does */
    real drag[MAX_RANK], grips[MAX_RANK];
    /* 1 if nobody has solved for its forces yet, nor stopped its gaps. It has no friction then. */
    real presumed;
};

/* What a step starts from. */
struct outset {
    struct motion motion;
    struct pose pose;
    struct hold hold;
    real unit;                 /* of time in the series, which keeps their terms in range */
    real longest;              /* that the series may be followed */
    real limit;                /* the time until the next knot, or until the end */
    real record[CURVE_ORDERS]; /* its cubic, in that unit; zeros under a cosine */
    real energy, energy_min, energy_max; /* by the ledger */
    real alarm_time;                     /* a step that passes this also gives its path */
};

/* The flags are 1 or 0. */
struct outcome {
    real refuted; /* a presumed force does not push, and the rest means nothing */
    real length;  /* no gap closes, no force reaches its limit and no slip ends before that */
    real event;   /* but there one does */
    real still;   /* the die does not move in the cup */
    real slides;
    struct motion motion;
    struct pose pose;
    real energy_min, energy_max; /* the ledger's, widened by the step */
};

/* The series of the motion. Those of the energies start at the term of order 1. */
struct path {
    struct motion start; /* the outset's, once a presumed hold has stopped its gaps */
    real q[TERMS][FREEDOMS];
    real work[HIGH_GAINS], loss[HIGH_GAINS]; /* of the shaking, and by friction */
};

struct taylor_step {
    union pointers scalar_sys;
    struct outset outset;
    struct outcome outcome;
    struct path path;
};

WIDE_INLINE real horner(real sum, real t, real term) {
#ifdef WIDE_ISA
    return wide_fma(sum, t, term);
#else
    return sum * t + term;
#endif
}

/* The sum of terms[k] t^(k + 1), for an even count. */
WIDE_INLINE real integral_at(const real *terms, int count, real t) {
    const real t2 = t * t;
    real even = real_all(0), odd = real_all(0);
    for (int k = count - 2; k >= 0; k -= 2) {
        even = horner(even, t2, terms[k]);
        odd = horner(odd, t2, terms[k + 1]);
    }
    return even * t + odd * t2;
}

/* The motion a time h along a path. The loss is read only if a corner `rubs`. */
WIDE_INLINE void path_follow(const struct system *sys, const struct path *path, int order,
                             bool rubs, real unit, real h, struct motion *m) {
    for (size_t i = 0; i < sizeof *m / sizeof(real); i++)
        ((real *)m)[i] = ((const real *)&path->start)[i];
    const real t = h / unit;
    real bend[FREEDOMS] = {0}, slope[FREEDOMS] = {0}; /* the terms from 2 on, over t^2 */
    for (int k = order; k > 1; k--) {
        for (int j = 0; j < FREEDOMS; j++) {
            slope[j] = horner(slope[j], t, bend[j]);
            bend[j] = horner(bend[j], t, path->q[k][j]);
        }
    }
    for (int j = 0; j < FREEDOMS; j++) {
        m->q[j] += m->v[j] * h + bend[j] * (t * t);
        m->v[j] += (2 * bend[j] + slope[j] * t) * (t / unit);
    }
    m->work += integral_at(path->work, gain_terms(order), t);
    if (rubs)
        m->dissipated += integral_at(path->loss, gain_terms(order), t);
    pass_time(sys, m, h);
}

/* Fills in at most a vector of scalar struct taylor_step from their outsets, at one of the orders.
 */
typedef void taylor_solver(void *const *steps, int count, int order);
ISA_DECLARE(taylor_solver, cup_taylor_solve);

#endif
