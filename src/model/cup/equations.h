/* The equations of a square die in a rectangular cup; docs/cup.md derives them.
 *
 * Only the relative motion is simulated. Its coordinates q are the die's centre minus the cup's,
 * (x, y) in world axes, and the two angles. The mass matrix is diag(mu, mu, J_cup, J_die), and in
 * flight
 *     (x, y)'' = -(0, fall) - shake cos(phase) (shake_x, shake_y),    phase' = shake_omega.
 * The gap of corner c at wall w is
 *     half[w] + offset[w] - reach[c - w],
 * where offset[w] is (x, y) along the wall's inward normal, and reach[k] is how far a corner
 * stands out from the die's centre towards the wall. SI units throughout. */
#ifndef ROLLSWEEP_CUP_EQUATIONS_H
#define ROLLSWEEP_CUP_EQUATIONS_H

#include "solve/real.h"

enum {
    Q_X,
    Q_Y,
    Q_CUP,
    Q_DIE,
    FREEDOMS,
};
enum {
    WALLS = 4,
    CORNERS = 4,
};

/* The most by which one step may advance the phase: the reach of the series in shake_over. */
#define LONGEST_PHASE 2.0

/* What stays constant in a case. */
struct plant {
    real half[2];              /* from the cup's centre to walls 0 and 2, and to walls 1 and 3 */
    real cup_radius;           /* half its diagonal */
    real die_size, die_radius; /* its edge, and half its diagonal */
    real mass[FREEDOMS], mobility[FREEDOMS]; /* the mass matrix and its inverse */
    real fall, shake, shake_x, shake_y, shake_omega;
    real restitution;
    real energy_initial;
    real acceleration_max; /* of (x, y) in flight */
    real agitation_min;    /* that, and what round-off leaves of the initial motion */
    real longest_step;
    real closed;   /* a gap this small is zero to round-off */
    real touching; /* a gap this small takes part in an impact, and may bear a force */
    real skimming; /* a corner that stays this near a wall is left to the scalar path */
};

/* Angles stay within half a turn of zero, so that a long run does not blur the gaps. */
struct motion {
    real time, phase;
    real q[FREEDOMS], v[FREEDOMS];
    real cup_turns, die_turns;
    real work, dissipated;
};

/* What the results need from the run so far. Errors are in joules. */
struct tally {
    real error_max, error_square_integral;
    real kinetic_max, energy_max, energy_min;
    real impacts, wall_impacts[WALLS];
    real first_impact_time; /* infinite until there is one */
    real impulse_max, penetration_max;
};

/* ---- Flight ---- */

/* The shaking over a time h: its value at the end, and its first and second integral. */
struct shaking {
    real end, once, twice;
};

/* The same from c2 = (1 - cos x) / x^2 and c3 = (x - sin x) / x^3 at x = shake_omega h, which
 * stay accurate as the frequency goes to zero. `sine` and `cosine` are of the starting phase. */
WIDE_INLINE struct shaking shake_from(const struct plant *p, real sine, real cosine, real h,
                                      real c2, real c3) {
    const real x = p->shake_omega * h, c0 = 1 - x * x * c2, c1 = 1 - x * x * c3;
    const real even = p->shake * cosine, odd = p->shake * sine * x;
    return (struct shaking){
        .end = even * c0 - odd * c1,
        .once = (even * c1 - odd * c2) * h,
        .twice = (even * c2 - odd * c3) * (h * h),
    };
}

WIDE_INLINE struct shaking shake_over(const struct plant *p, real sine, real cosine, real h) {
    /* 1 / n! for n = 2, 3, ... */
    static const double TERMS[][2] = {
        {1 / 2., 1 / 6.},
        {1 / 24., 1 / 120.},
        {1 / 720., 1 / 5040.},
        {1 / 40320., 1 / 362880.},
        {1 / 3628800., 1 / 39916800.},
        {1 / 479001600., 1 / 6227020800.},
        {1 / 87178291200., 1 / 1307674368000.},
        {1 / 20922789888000., 1 / 355687428096000.},
        {1 / 6402373705728000., 1 / 121645100408832000.},
        {1 / 2432902008176640000., 1 / 51090942171709440000.},
        {1 / 1124000727777607680000., 1 / 25852016738884976640000.},
    };
    const real x = p->shake_omega * h, z = -(x * x);
    real c2 = real_all(TERMS[10][0]), c3 = real_all(TERMS[10][1]);
    for (int k = 9; k >= 0; k--) {
        c2 = c2 * z + TERMS[k][0];
        c3 = c3 * z + TERMS[k][1];
    }
    return shake_from(p, sine, cosine, h, c2, c3);
}

/* The component of (x, y) along the shaking. */
WIDE_INLINE real along_shake(const struct plant *p, const real *vector) {
    return p->shake_x * vector[Q_X] + p->shake_y * vector[Q_Y];
}

/* The integral of -mu shake cos(phase) u, where the speed u along the shaking starts at u0. */
WIDE_INLINE real flight_work(const struct plant *p, real u0, struct shaking s, real h) {
    return p->mass[Q_X] *
           (s.once * (0.5 * s.once - u0) + p->fall * p->shake_y * (h * s.once - s.twice));
}

/* Takes the whole turns out of an angle, and gives their number. */
WIDE_INLINE real unwind(real *angle) {
    /* Adding 1.5 * 2^52 rounds to a whole number; 2 pi is in two parts, the first of 33 bits. */
    const real turns = (*angle * (0.5 * M_1_PI) + 0x1.8p52) - 0x1.8p52;
    *angle = (*angle - turns * 6.28318530693650245668) - turns * 2.43084020260247689973e-10;
    return turns;
}

/* Moves the clocks on by h, once q has moved. */
WIDE_INLINE void pass_time(const struct plant *p, struct motion *m, real h) {
    m->time += h;
    m->phase += p->shake_omega * h;
    unwind(&m->phase);
    m->cup_turns += unwind(&m->q[Q_CUP]);
    m->die_turns += unwind(&m->q[Q_DIE]);
}

/* Free flight for a time h of at most longest_step, under the shaking s. */
WIDE_INLINE void fly_under(const struct plant *p, struct motion *m, struct shaking s, real h) {
    m->work += flight_work(p, along_shake(p, m->v), s, h);
    m->q[Q_X] += m->v[Q_X] * h - p->shake_x * s.twice;
    m->q[Q_Y] += (m->v[Q_Y] - 0.5 * p->fall * h) * h - p->shake_y * s.twice;
    m->q[Q_CUP] += m->v[Q_CUP] * h;
    m->q[Q_DIE] += m->v[Q_DIE] * h;
    m->v[Q_X] -= p->shake_x * s.once;
    m->v[Q_Y] -= p->fall * h + p->shake_y * s.once;
    pass_time(p, m, h);
}

WIDE_INLINE void fly(const struct plant *p, struct motion *m, real h) {
    real sine, cosine;
    real_sincos(m->phase, &sine, &cosine);
    fly_under(p, m, shake_over(p, sine, cosine, h), h);
}

/* ---- Gaps ---- */

/* Each pair gives a quantity for the indices 0 and 1; for 2 and 3 it is their negative. An index
 * higher is a quarter turn on, and so also the derivative by the angle: the cup's for the normal
 * and the offset, the die's less the cup's for the reach. */
struct pose {
    real normal_x[2], normal_y[2], offset[2], reach[2];
};

WIDE_INLINE real quarter(const real pair[2], int index) {
    return index & 2 ? -pair[index & 1] : pair[index & 1];
}

WIDE_INLINE real along_normal(const struct pose *pose, int axis, const real *vector) {
    return pose->normal_x[axis] * vector[Q_X] + pose->normal_y[axis] * vector[Q_Y];
}

WIDE_INLINE struct pose pose_of(const struct plant *p, const real *q) {
    real sine, cosine, tilt_sine, tilt_cosine;
    real_sincos(q[Q_CUP], &sine, &cosine);
    real_sincos(q[Q_DIE] - q[Q_CUP], &tilt_sine, &tilt_cosine);
    struct pose pose = {
        .normal_x = {-sine, -cosine},
        .normal_y = {cosine, -sine},
        .reach = {0.5 * p->die_size * (tilt_cosine + tilt_sine),
                  0.5 * p->die_size * (tilt_cosine - tilt_sine)},
    };
    for (int axis = 0; axis < 2; axis++)
        pose.offset[axis] = along_normal(&pose, axis, q);
    return pose;
}

struct gradient {
    real by[FREEDOMS];
};

/* Of a gap, from its wall's normal and the derivatives of its offset and its reach. */
WIDE_INLINE struct gradient gradient_of(real normal_x, real normal_y, real offset_slope,
                                        real reach_slope) {
    return (struct gradient){{normal_x, normal_y, offset_slope + reach_slope, -reach_slope}};
}

WIDE_INLINE real gap_rate(const struct gradient *g, const real *v) {
    return (g->by[Q_X] * v[Q_X] + g->by[Q_Y] * v[Q_Y]) +
           (g->by[Q_CUP] * v[Q_CUP] + g->by[Q_DIE] * v[Q_DIE]);
}

/* The change in one gap's rate from a unit impulse at another. */
WIDE_INLINE real coupling(const struct plant *p, const struct gradient *a,
                          const struct gradient *b) {
    real response[FREEDOMS];
    for (int j = 0; j < FREEDOMS; j++)
        response[j] = p->mobility[j] * b->by[j];
    return gap_rate(a, response);
}

/* The energy that an impulse takes from a contact whose rate it turns from u to -restitution u. */
WIDE_INLINE real impact_loss(real restitution, real impulse, real u) {
    return -0.5 * (1 - restitution) * impulse * u;
}

/* Bounds the second derivative of every offset through the next longest_step of flight. */
WIDE_INLINE real offset_bound(const struct plant *p, const real *v) {
    const real spin = real_abs(v[Q_CUP]);
    const real speed = real_abs(v[Q_X]) + real_abs(v[Q_Y]) + p->acceleration_max * p->longest_step;
    return p->acceleration_max + spin * (2 * speed + spin * p->cup_radius);
}

/* The scale of the gaps' accelerations, which turns lengths into thresholds of speed and time. */
WIDE_INLINE real agitation(const struct plant *p, const real *v) {
    const real tilt_rate = v[Q_DIE] - v[Q_CUP];
    return p->agitation_min + v[Q_CUP] * v[Q_CUP] * p->cup_radius +
           tilt_rate * tilt_rate * p->die_radius +
           (v[Q_X] * v[Q_X] + v[Q_Y] * v[Q_Y]) / p->cup_radius;
}

/* ---- The energy ledger ---- */

WIDE_INLINE real kinetic_energy(const struct plant *p, const real *v) {
    real twice = real_all(0);
    for (int j = 0; j < FREEDOMS; j++)
        twice += p->mass[j] * v[j] * v[j];
    return 0.5 * twice;
}

WIDE_INLINE real ledger_energy(const struct plant *p, const struct motion *m) {
    return kinetic_energy(p, m->v) + p->mass[Q_Y] * p->fall * m->q[Q_Y];
}

/* What the energy should be. */
WIDE_INLINE real ledger_balance(const struct plant *p, const struct motion *m) {
    return p->energy_initial + m->work - m->dissipated;
}

WIDE_INLINE void tally_energy(struct tally *t, real energy) {
    t->energy_max = real_max(t->energy_max, energy);
    t->energy_min = real_min(t->energy_min, energy);
}

/* Checks the ledger at the end of a step of length h. */
WIDE_INLINE void tally_step(const struct plant *p, const struct motion *m, struct tally *t,
                            real h) {
    const real energy = ledger_energy(p, m), error = energy - ledger_balance(p, m);
    t->error_max = real_max(t->error_max, real_abs(error));
    t->error_square_integral += error * error * h;
    t->kinetic_max = real_max(t->kinetic_max, kinetic_energy(p, m->v));
    tally_energy(t, energy);
}

#endif
