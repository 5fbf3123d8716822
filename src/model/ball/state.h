/* A ball's state and constants.
 *
 * World axes, y up, in the frame of the shaken street. The contact point is in metres. All other
 * lengths are in ball radii r, and masses in that of ball and observer together, M. So forces are
 * in M r / s^2, and energies in M r^2 / s^2. Off the street, the contact point is where the ball
 * would touch if it were lowered. */
#ifndef ROLLSWEEP_BALL_STATE_H
#define ROLLSWEEP_BALL_STATE_H

#include "model/ball/street.h"
#include "solve/pieces.h"
#include "solve/vec3.h"

typedef union {
    struct {
        wide x, z;     /* contact point */
        vec3 spin;     /* angular velocity w */
        quat attitude; /* turns the carried axes into world axes */
        wide twist;    /* half the angle by which the ball is ahead of those, about their x axis */
        wide clearance;
        /* The velocity of the ball's own contact point. While it slides, y is its speed instead,
         * and x and z are those of a vector along its heading, whose length starts as spin_unit and
         * has no effect. */
        vec3 slip;
        wide work, dissipated;
    };
    wide all[16];
} state;

/* One value for all the parts of each kind. */
WIDE_INLINE state state_of(wide position, wide spin, wide turn, wide energy) {
    return (state){{position,
                    position,
                    {spin, spin, spin},
                    {turn, {turn, turn, turn}},
                    turn,
                    wide_all(1),
                    {spin, spin, spin},
                    energy,
                    energy}};
}

/* Ball and observer are one rigid body, whose centre of mass is shifted by h from the ball's
 * centre. Its inertia about that is the ball's own, I, plus (h.h - h h^T) times `mass_ratio`.
 *
 * The carried axes are the body axes, except in a `round` ball, one with equal inertias: there the
 * observer is on their x axis. Turning about that changes nothing for such a ball, so the carried
 * axes leave most of it to the twist. They then move more smoothly, which allows longer steps. */
struct ball {
    struct street street;
    wide radius, force_unit;
    wide observer_share, mass_ratio; /* of M; the ball's mass over the observer's, or 0 */
    wide damping;
    vec3 inertia, observer, shift; /* I, and the observer's place and h, in carried axes */
    wide transverse;               /* the body's inertia across h, if it is round */
    wide per_transverse, axial;    /* its inverse inertia is then these times 1 and h h^T */
    wide twisting;                 /* the twist's rate over (w.h) h.x */
    quat body;                     /* turns body axes into carried axes */
    wide gravity, shake_omega, shake_phase;
    vec3 shake; /* amplitude of the street's acceleration */
    wide_mask round, exact;
    wide spin_unit, steady_rate2; /* a spin that is typical; its square plus shake_omega's */

    wide_mask free, stops, may_jam;
    wide friction, restitution;
    wide precision, settling; /* relative: of a force, and of the time in which a heading settles */
    wide_mask sliding, flying; /* the mode, which events change; a ball that does neither rolls */

    struct pieces street_curve, shake_curve; /* the latter is scaled to a peak of 1 */
    wide curve_hollow;                       /* the most that the former adds to r f'' */
    wide shake_peak, shake_rate;             /* of the curve; its steepest slope over its peak */
};

/* The most that gravity and the shaking can pull together. */
WIDE_INLINE wide ball_field(const struct ball *ball) {
    return ball->gravity + wide_sqrt(vec3_dot(ball->shake, ball->shake));
}

/* A force that is smaller than this may be the solver's error. */
WIDE_INLINE wide ball_force_noise(const struct ball *ball, const state *y) {
    const wide weight = ball->spin_unit * ball->spin_unit;
    return ball->precision * wide_fma(ball->observer_share, vec3_dot(y->spin, y->spin), weight);
}

/* Which formulas any lane needs. Where the lanes differ, both are computed and each lane picks its
 * own, so a lane's bits never depend on this. */
struct needs {
    bool round, uneven, exact, arc_length, damped;
    bool guarded, loose;   /* can have events; slides or flies */
    bool curved, recorded; /* has a street_curve; has a shake_curve */
    int harmonics;
};

#endif
