/* The equations of a square die in a rectangular cup; docs/cup.md derives them.
 *
 * Only the relative motion is simulated. Its coordinates q are the die's centre minus the cup's,
 * (x, y) in world axes, and the two angles. The mass matrix is diag(mu, mu, J_cup, J_die), and in
 * flight
 *     (x, y)'' = -(0, fall) - shake cos(phase) (shake_x, shake_y),    phase' = shake_omega.
 * A record takes the place of shake cos(phase), which is then 0; playback.h adds it.
 * The gap of corner c at wall w is
 *     half[w] + offset[w] - reach[c - w],
 * where offset[w] is (x, y) along the wall's inward normal, and reach[k] is how far a corner
 * stands out from the die's centre towards the wall. A cup that is moved has no mobility.
 * SI units throughout. */
#ifndef ROLLSWEEP_CUP_EQUATIONS_H
#define ROLLSWEEP_CUP_EQUATIONS_H

#include "curve/curve.h"
#include "solve/ledger.h"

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
    GAPS = CORNERS * WALLS, /* gap i is that of corner i / WALLS at wall i % WALLS */
};

/* The most by which one step may advance the phase: the reach of the series in shake_over. */
#define LONGEST_PHASE 2.0

/* About the most that one step crosses, which keeps it short enough for the feed's polls. */
enum {
    KNOTS_PER_STEP = 1024
};

/* A pointer for each case in a real. */
union pointers {
    const void *each[sizeof(real) / sizeof(void *)];
    real bits;
};
_Static_assert(sizeof(void *) == sizeof(double), "a pointer fills a lane");

struct bounds {
    double least, most;
};

/* What stays constant in a case. */
struct system {
    real half[2]; /* from the cup's centre to walls 0 and 2, and to walls 1 and 3 */
    real cup_radius, per_cup_radius;         /* half its diagonal, and 1 over that */
    real die_size, die_radius;               /* its edge, and half its diagonal */
    real mass[FREEDOMS], mobility[FREEDOMS]; /* the mass matrix and its inverse */
    real fall, shake, shake_x, shake_y, shake_omega;
    union pointers record;         /* the curve that shakes in their place, or NULL */
    real record_scale, record_max; /* the latter bounds the size of its shaking */
    real shake_end; /* the time from which another system holds, one without shaking */
    real restitution, friction, tolerance;
    real acceleration_max; /* of (x, y) in flight */
    real agitation_min;    /* that, and what round-off leaves of the initial motion */
    real longest_step;
    real closed;   /* a gap this small is zero to round-off */
    real touching; /* a gap this small takes part in an impact, and may bear a force */
    real skimming; /* steps so short that they cover this are slow going for the kernel */
    /* The whole quarter turns that are left out of each body's angle: in radians, and their number
     * modulo 4. Walls and corners are numbered as if the bodies had started without them. */
    real cup_turned, die_turned, cup_quarters, die_quarters;
};

/* Angles stay within half a turn of zero, so that a long simulation does not blur the gaps. */
struct motion {
    real time, phase;
    real q[FREEDOMS], v[FREEDOMS];
    real cup_turns, die_turns;
    real work, dissipated;
};

/* ---- The forcing ---- */

/* The acceleration of x or y in flight is forcing(1, the shaking). It is linear, so the same gives
 * its integrals and its Taylor coefficients from theirs. */
WIDE_INLINE real forcing(const struct system *sys, int axis, real steady, real shaking) {
    return axis == Q_X ? -sys->shake_x * shaking : -sys->shake_y * shaking - sys->fall * steady;
}

/* The component of (x, y) along the shaking. */
WIDE_INLINE real along_shake(const struct system *sys, const real *vector) {
    return sys->shake_x * vector[Q_X] + sys->shake_y * vector[Q_Y];
}

WIDE_INLINE real forcing_along_shake(const struct system *sys, real steady, real shaking) {
    return along_shake(
        sys, (real[]){forcing(sys, Q_X, steady, shaking), forcing(sys, Q_Y, steady, shaking)});
}

/* From a phase on, the shaking is even cos x - odd sin x, at x = shake_omega h. */
struct wave {
    real even, odd;
};

WIDE_INLINE struct wave wave_at(const struct system *sys, real phase) {
    real sine, cosine;
    real_sincos(phase, &sine, &cosine);
    return (struct wave){sys->shake * cosine, sys->shake * sine};
}

/* The shaking's derivative by time, at x = 0. */
WIDE_INLINE real wave_slope(const struct system *sys, struct wave w) {
    return -sys->shake_omega * w.odd;
}

/* The shaking over a time h: its value at the end, and its first and second integral. */
struct shaking {
    real end, once, twice;
};

/* From Stumpff's functions cos x, sin x / x, (1 - cos x) / x^2 and (x - sin x) / x^3, which stay
 * accurate as the frequency goes to zero. */
WIDE_INLINE struct shaking shake_from(struct wave w, real x, real h, const real c[4]) {
    const real odd = w.odd * x;
    return (struct shaking){
        .end = w.even * c[0] - odd * c[1],
        .once = (w.even * c[1] - odd * c[2]) * h,
        .twice = (w.even * c[2] - odd * c[3]) * (h * h),
    };
}

WIDE_INLINE struct shaking shake_over(const struct system *sys, struct wave w, real h) {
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
    const real x = sys->shake_omega * h, z = -(x * x);
    real c2 = real_all(TERMS[10][0]), c3 = real_all(TERMS[10][1]);
    for (int k = 9; k >= 0; k--) {
        c2 = c2 * z + TERMS[k][0];
        c3 = c3 * z + TERMS[k][1];
    }
    return shake_from(w, x, h, (real[]){1 + z * c2, 1 + z * c3, c2, c3});
}

/* The wave from the end of that time on. */
WIDE_INLINE struct wave wave_after(const struct system *sys, struct wave w, struct shaking s) {
    return (struct wave){s.end, w.odd + sys->shake_omega * s.once};
}

/* ---- Flight ---- */

/* The integral of -mu u times the shaking, where the speed u along it starts at u0. */
WIDE_INLINE real flight_work(const struct system *sys, real u0, struct shaking s, real h) {
    return -sys->mass[Q_X] *
           (u0 * s.once + forcing_along_shake(sys, h * s.once - s.twice, 0.5 * s.once * s.once));
}

/* Adding 1.5 * 2^52 rounds to a whole number. */
WIDE_INLINE real nearest_turns(real angle) {
    return (angle * (0.5 * M_1_PI) + 0x1.8p52) - 0x1.8p52;
}

/* 2 pi is in two parts. The first has 33 bits, so its product is exact. */
WIDE_INLINE real less_turns(real angle, real turns) {
    return (angle - turns * 6.28318530693650245668) - turns * 2.43084020260247689973e-10;
}

/* Takes the whole turns out of an angle, and gives their number. */
WIDE_INLINE real unwind(real *angle) {
    const real turns = nearest_turns(*angle);
    *angle = less_turns(*angle, turns);
    return turns;
}

/* Moves the clocks on by h, once q has moved. */
WIDE_INLINE void pass_time(const struct system *sys, struct motion *m, real h) {
    m->time += h;
    m->phase += sys->shake_omega * h;
    unwind(&m->phase);
    m->cup_turns += unwind(&m->q[Q_CUP]);
    m->die_turns += unwind(&m->q[Q_DIE]);
}

/* Free flight for a time h of at most longest_step, under the shaking s. */
WIDE_INLINE void fly_under(const struct system *sys, struct motion *m, struct shaking s, real h) {
    m->work += flight_work(sys, along_shake(sys, m->v), s, h);
    for (int j = Q_X; j <= Q_Y; j++) {
        m->q[j] += m->v[j] * h + forcing(sys, j, 0.5 * h * h, s.twice);
        m->v[j] += forcing(sys, j, h, s.once);
    }
    m->q[Q_CUP] += m->v[Q_CUP] * h;
    m->q[Q_DIE] += m->v[Q_DIE] * h;
    pass_time(sys, m, h);
}

WIDE_INLINE void fly(const struct system *sys, struct motion *m, real h) {
    fly_under(sys, m, shake_over(sys, wave_at(sys, m->phase), h), h);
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

WIDE_INLINE struct pose pose_of(const struct system *sys, const real *q) {
    real sine, cosine, tilt_sine, tilt_cosine;
    real_sincos(q[Q_CUP], &sine, &cosine);
    real_sincos(q[Q_DIE] - q[Q_CUP], &tilt_sine, &tilt_cosine);
    struct pose pose = {
        .normal_x = {-sine, -cosine},
        .normal_y = {cosine, -sine},
        .reach = {0.5 * sys->die_size * (tilt_cosine + tilt_sine),
                  0.5 * sys->die_size * (tilt_cosine - tilt_sine)},
    };
    for (int axis = 0; axis < 2; axis++)
        pose.offset[axis] = along_normal(&pose, axis, q);
    return pose;
}

WIDE_INLINE int gap_corner(int gap) {
    return gap / WALLS;
}

WIDE_INLINE int gap_wall(int gap) {
    return gap % WALLS;
}

/* The same corner's gap at the next wall. Its rate is the corner's slip along this wall, and
 * friction acts along its gradient. */
WIDE_INLINE int gap_tangent(int gap) {
    return gap_corner(gap) * WALLS + (gap_wall(gap) + 1) % WALLS;
}

/* The part of a gap that moves. Like the gradient it is linear in the pose, so both also serve
 * for a pose's Taylor coefficients. */
WIDE_INLINE real gap_excess(const struct pose *pose, int gap) {
    return quarter(pose->offset, gap_wall(gap)) -
           quarter(pose->reach, gap_corner(gap) - gap_wall(gap));
}

WIDE_INLINE real gap_width(const real *half, const struct pose *pose, int gap) {
    return half[gap_wall(gap) & 1] + gap_excess(pose, gap);
}

struct gradient {
    real by[FREEDOMS];
};

WIDE_INLINE struct gradient gap_gradient(const struct pose *pose, int gap) {
    const int wall = gap_wall(gap);
    const real reach_slope = quarter(pose->reach, gap_corner(gap) - wall + 1);
    return (struct gradient){{quarter(pose->normal_x, wall), quarter(pose->normal_y, wall),
                              quarter(pose->offset, wall + 1) + reach_slope, -reach_slope}};
}

/* Turns a pair on by a quarter if `odd`, and by a half if `sign` is negative. */
WIDE_INLINE void turn_pair(real pair[2], real_mask odd, real sign) {
    const real first = real_select(odd, pair[1], pair[0]);
    pair[1] = real_signed(real_select(odd, -pair[0], pair[1]), sign);
    pair[0] = real_signed(first, sign);
}

/* The smallest gap, and those that may be next. */
struct nearest {
    real width, partner; /* the latter is the other corner's on that edge of the die */
    real elsewhere;      /* the smallest gap at any other wall */
    struct gradient gradient, tangent, partner_gradient;
    real_mask sideways, far; /* bits 0 and 1 of its wall */
    real_mask odd, behind;   /* and of its reach */
    real_mask partner_before;
};

/* Renumbers the walls and the corners so that this gap is the first, which needs no branch. */
WIDE_INLINE struct nearest nearest_gap(const struct system *sys, struct pose pose) {
    const real room[2] = {sys->half[0] - real_abs(pose.offset[0]),
                          sys->half[1] - real_abs(pose.offset[1])};
    const real reach[2] = {real_abs(pose.reach[0]), real_abs(pose.reach[1])};
    const real_mask sideways = room[1] < room[0], odd = reach[0] < reach[1];
    const real half = real_select(sideways, sys->half[1], sys->half[0]);
    const real side = -real_select(sideways, pose.offset[1], pose.offset[0]);
    const real facing = real_select(odd, pose.reach[1], pose.reach[0]);
    turn_pair(pose.normal_x, sideways, side);
    turn_pair(pose.normal_y, sideways, side);
    turn_pair(pose.offset, sideways, side);
    turn_pair(pose.reach, odd, facing);
    const real next_room = real_min(half - pose.offset[0], real_max(room[0], room[1]));
    struct pose other = pose;
    other.reach[0] = real_abs(pose.reach[1]);
    other.reach[1] = real_signed(-pose.reach[0], pose.reach[1]);
    return (struct nearest){
        .width = gap_width(&half, &pose, 0),
        .partner = gap_width(&half, &other, 0),
        .elsewhere = next_room - pose.reach[0],
        .partner_gradient = gap_gradient(&other, 0),
        .partner_before = pose.reach[1] < 0,
        .gradient = gap_gradient(&pose, 0),
        .tangent = gap_gradient(&pose, gap_tangent(0)),
        .sideways = sideways,
        .far = side < 0,
        .odd = odd,
        .behind = facing < 0,
    };
}

WIDE_INLINE real gap_rate(const struct gradient *g, const real *v) {
    return (g->by[Q_X] * v[Q_X] + g->by[Q_Y] * v[Q_Y]) +
           (g->by[Q_CUP] * v[Q_CUP] + g->by[Q_DIE] * v[Q_DIE]);
}

/* The change in one gap's rate from a unit impulse at another. */
WIDE_INLINE real coupling(const struct system *sys, const struct gradient *a,
                          const struct gradient *b) {
    real response[FREEDOMS];
    for (int j = 0; j < FREEDOMS; j++)
        response[j] = sys->mobility[j] * b->by[j];
    return gap_rate(a, response);
}

/* The scale of the gaps' accelerations, which turns lengths into thresholds of speed and time. */
WIDE_INLINE real agitation(const struct system *sys, const real *v) {
    const real tilt_rate = v[Q_DIE] - v[Q_CUP];
    return sys->agitation_min + v[Q_CUP] * v[Q_CUP] * sys->cup_radius +
           tilt_rate * tilt_rate * sys->die_radius +
           (v[Q_X] * v[Q_X] + v[Q_Y] * v[Q_Y]) * sys->per_cup_radius;
}

/* ---- Energy, in the frame of the centre of mass ---- */

WIDE_INLINE struct energy energy_of(const struct system *sys, const struct motion *m) {
    real twice = sys->mass[0] * m->v[0] * m->v[0];
    for (int j = 1; j < FREEDOMS; j++)
        twice += sys->mass[j] * m->v[j] * m->v[j];
    return (struct energy){0.5 * twice, sys->mass[Q_Y] * sys->fall * m->q[Q_Y]};
}

/* At the end of a step of length h. */
WIDE_INLINE void book_step(const struct system *sys, const struct motion *m, struct ledger *ledger,
                           real h) {
    ledger_book(ledger, energy_of(sys, m), m->work, m->dissipated, h);
}

#endif
