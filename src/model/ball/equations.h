/* The equations of the rolling ball, for every integrator. docs/ball.md derives them.
 *
 * World axes, y up, in the frame of the shaken street. The contact point is in metres. All other
 * lengths are in ball radii r and masses in ball masses m, so forces are in m r / s^2, and
 * energies in m r^2 / s^2. From the contact point, the centre is at n and the observer, of mass mu,
 * at s = n + d. Moments about the contact point give
 *
 *     I w' + w x I w + n x (a_c - G) + mu s x (a_o - G) = -c w
 *     a_c = w' x n + w x n'        a_o = w' x s + w x (n' + w x d)
 *
 * Off the street, the contact point is where the ball would touch if it were lowered. */
#ifndef ROLLSWEEP_BALL_EQUATIONS_H
#define ROLLSWEEP_BALL_EQUATIONS_H

#include "model/ball/street.h"
#include "solve/ledger.h"
#include "solve/pieces.h"
#include "solve/tensor.h"

typedef union {
    struct {
        wide x, z;     /* contact point */
        vec3 spin;     /* angular velocity w */
        quat attitude; /* turns the carried axes into world axes */
        wide clearance;
        /* The velocity of the ball's own contact point. While it slides, y is its speed instead,
         * and x and z are those of a vector along its heading, whose length starts as spin_unit and
         * has no effect. */
        vec3 slip;
        wide work, dissipated;
    };
    wide all[15];
} state;

/* One value for all the parts of each kind. */
WIDE_INLINE state state_of(wide position, wide spin, wide turn, wide energy) {
    return (state){{position,
                    position,
                    {spin, spin, spin},
                    {turn, {turn, turn, turn}},
                    wide_all(1),
                    {spin, spin, spin},
                    energy,
                    energy}};
}

/* A case's constants. The carried axes are the body axes, except in a `round` ball, one with equal
 * inertias: there they are turned so that the observer is on the x axis. */
struct ball {
    struct street street;
    wide radius, force_unit;
    wide mu, damping;
    vec3 inertia, observer; /* in carried axes */
    quat body;              /* turns body axes into carried axes */
    wide gravity, shake_omega, shake_phase;
    vec3 shake; /* amplitude of the street's acceleration */
    wide_mask round, exact;
    wide spin_unit, steady_rate2; /* a spin that is typical; its square plus shake_omega's */

    wide_mask free, stops, may_jam;
    wide friction, restitution, per_mass;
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
    const wide weight = (1 + ball->mu) * ball->spin_unit * ball->spin_unit;
    return ball->precision * wide_fma(ball->mu, vec3_dot(y->spin, y->spin), weight);
}

/* Which formulas any lane needs. Where the lanes differ, both are computed and each lane picks its
 * own, so a lane's bits never depend on this. */
struct needs {
    bool round, uneven, exact, arc_length, damped;
    bool guarded, loose;   /* can have events; slides or flies */
    bool curved, recorded; /* has a street_curve; has a shake_curve */
    int harmonics;
};

struct contact {
    wide height, slope_x, slope_z;
    wide bend_x, bend_z; /* r f'' / W */
    vec3 n;
};

WIDE_INLINE struct profile profile_with_curve(const struct ball *ball, struct profile f, wide x) {
    const struct pieces *curve = &ball->street_curve;
    wide_update(&f.height, curve->present, f.height + pieces_value(curve, x, 0));
    wide_update(&f.slope, curve->present, f.slope + pieces_value(curve, x, 1));
    wide_update(&f.bend, curve->present, wide_fma(ball->radius, pieces_value(curve, x, 2), f.bend));
    return f;
}

WIDE_INLINE struct contact ball_contact(const struct ball *ball, struct needs needs, const state *y,
                                        struct phase phase_x, struct phase phase_z) {
    struct profile fx = street_profile(&ball->street, needs.harmonics, y->x, phase_x);
    if (needs.curved)
        fx = profile_with_curve(ball, fx, y->x);
    const struct profile fz = street_profile(&ball->street, needs.harmonics, y->z, phase_z);
    const wide ny =
        1 / wide_sqrt(wide_fma(fx.slope, fx.slope, wide_fma(fz.slope, fz.slope, wide_all(1))));
    return (struct contact){
        .height = fx.height + fz.height,
        .slope_x = fx.slope,
        .slope_z = fz.slope,
        .bend_x = fx.bend * ny,
        .bend_z = fz.bend * ny,
        .n = {-fx.slope * ny, ny, -fz.slope * ny},
    };
}

/* How fast the contact point moves, and how fast the normal turns as it does. */
struct rolling {
    vec3 contact_rate, n_rate;
    vec3 slip, heading;        /* where loose; a ball that does not slide has any heading */
    wide rise, heading_length; /* the latter of the vector in the state */
};

WIDE_INLINE vec3 along_street(const struct contact *at, wide x_rate, wide z_rate) {
    return (vec3){x_rate, wide_fma(at->slope_x, x_rate, at->slope_z * z_rate), z_rate};
}

/* The centre moves at v = contact' + n', whose x and z rows are a 2 x 2 system. */
WIDE_INLINE struct rolling roll_exactly(const struct contact *at, vec3 v) {
    const wide one = wide_all(1), nx = at->n.x, nz = at->n.z, nxz = nx * nz;
    const wide xx = wide_fma(at->bend_x, wide_fma(nx, nx, -one), one), xz = at->bend_z * nxz;
    const wide zz = wide_fma(at->bend_z, wide_fma(nz, nz, -one), one), zx = at->bend_x * nxz;
    const wide inverse = 1 / wide_fma(xx, zz, -(xz * zx));
    const vec3 contact = along_street(at, inverse * wide_fnma(xz, v.z, zz * v.x),
                                      inverse * wide_fnma(zx, v.x, xx * v.z));
    return (struct rolling){.contact_rate = contact, .n_rate = vec3_sub(v, contact)};
}

/* The shortcut that unrolls the ball's circumference along each axis by itself. */
WIDE_INLINE struct rolling roll_by_arc_length(const struct contact *at, vec3 w) {
    const wide one = wide_all(1);
    const wide x_rate = -w.z / wide_sqrt(wide_fma(at->slope_x, at->slope_x, one));
    const wide z_rate = w.x / wide_sqrt(wide_fma(at->slope_z, at->slope_z, one));
    const wide tilt_x = at->bend_x * x_rate, tilt_z = at->bend_z * z_rate;
    const wide along = wide_fma(at->n.x, tilt_x, at->n.z * tilt_z);
    return (struct rolling){
        .contact_rate = along_street(at, x_rate, z_rate),
        .n_rate = {wide_fma(along, at->n.x, -tilt_x), along * at->n.y,
                   wide_fma(along, at->n.z, -tilt_z)},
    };
}

/* With the slip, the centre moves at w x n + slip = contact' + n' + (0, clearance', 0). */
WIDE_INLINE struct rolling roll_loosely(const struct ball *ball, const struct contact *at,
                                        const state *y) {
    const vec3 along = along_street(at, wide_select(ball->sliding, y->slip.x, wide_all(1)),
                                    wide_only(ball->sliding, y->slip.z));
    const wide length = wide_sqrt(vec3_dot(along, along));
    const vec3 heading = vec3_scale(1 / length, along);
    const vec3 slip = vec3_select(ball->sliding, vec3_scale(y->slip.y, heading), y->slip);
    struct rolling rolling = roll_exactly(at, vec3_add(vec3_cross(y->spin, at->n), slip));
    rolling.slip = slip;
    rolling.heading = heading;
    rolling.heading_length = length;
    rolling.rise = wide_only(ball->flying, slip.y - along_street(at, slip.x, slip.z).y);
    rolling.n_rate.y -= rolling.rise;
    return rolling;
}

WIDE_INLINE struct rolling ball_rolling(const struct ball *ball, struct needs needs,
                                        const struct contact *at, const state *y) {
    struct rolling rolling = {0};
    if (needs.exact)
        rolling =
            needs.loose ? roll_loosely(ball, at, y) : roll_exactly(at, vec3_cross(y->spin, at->n));
    if (needs.arc_length) {
        const struct rolling arc = roll_by_arc_length(at, y->spin);
        rolling.contact_rate = vec3_select(ball->exact, rolling.contact_rate, arc.contact_rate);
        rolling.n_rate = vec3_select(ball->exact, rolling.n_rate, arc.n_rate);
    }
    return rolling;
}

WIDE_INLINE vec3 observer_offset(const struct ball *ball, struct needs needs, quat attitude) {
    if (!needs.uneven)
        return quat_x_axis(attitude, ball->observer.x);
    const vec3 d = quat_turn(attitude, ball->observer);
    return needs.round ? vec3_select(ball->round, quat_x_axis(attitude, ball->observer.x), d) : d;
}

/* The inertia about the contact point is I + (1 + mu s.s) - n n^T - mu s s^T. For a round ball
 * that is D less two outer products, so n.w' and mu s.w' follow from a 2 x 2 system. */
WIDE_INLINE vec3 spin_rate_round(const struct ball *ball, vec3 n, vec3 s, vec3 mu_s, vec3 torque) {
    const wide nn = ball->inertia.x + vec3_dot(mu_s, s), ss = ball->inertia.x + 1;
    const wide ns = vec3_dot(n, s), sn = ball->mu * ns;
    const wide per_D = 1 / (nn + 1), inverse = 1 / wide_fnma(ns, sn, nn * ss);
    const wide on_n = vec3_dot(n, torque), on_s = vec3_dot(mu_s, torque);
    const wide along_n = inverse * wide_fma(ns, on_s, ss * on_n);
    const wide along_s = inverse * wide_fma(sn, on_n, nn * on_s);
    return vec3_scale(per_D, vec3_scale_add(along_n, n, vec3_scale_add(along_s, s, torque)));
}

/* I, less its inertia about the carried x axis times the identity. */
WIDE_INLINE struct tensor excess_inertia(const struct ball *ball, quat attitude) {
    const vec3 y = quat_y_axis(attitude, wide_all(1)), z = quat_z_axis(attitude, wide_all(1));
    const vec3 a = vec3_scale(ball->inertia.y - ball->inertia.x, y);
    const struct tensor about_y = {a.x * y.x, a.y * y.y, a.z * y.z,
                                   a.x * y.y, a.x * y.z, a.y * y.z};
    return tensor_add_outer(about_y, vec3_scale(ball->inertia.z - ball->inertia.x, z), z);
}

WIDE_INLINE vec3 spin_rate_uneven(const struct ball *ball, const state *y, vec3 n, vec3 s,
                                  vec3 mu_s, vec3 torque) {
    struct tensor m = excess_inertia(ball, y->attitude);
    torque = vec3_cross_add(tensor_times(m, y->spin), y->spin, torque);
    const wide D = ball->inertia.x + 1 + vec3_dot(mu_s, s);
    m.xx += D, m.yy += D, m.zz += D;
    m = tensor_add_outer(m, (vec3){-n.x, -n.y, -n.z}, n);
    m = tensor_add_outer(m, (vec3){-s.x, -s.y, -s.z}, mu_s);
    return tensor_solve(m, torque);
}

WIDE_INLINE vec3 spin_rate(const struct ball *ball, struct needs needs, const state *y, vec3 n,
                           vec3 s, vec3 mu_s, vec3 torque) {
    if (!needs.uneven)
        return spin_rate_round(ball, n, s, mu_s, torque);
    const vec3 uneven = spin_rate_uneven(ball, y, n, s, mu_s, torque);
    if (!needs.round)
        return uneven;
    return vec3_select(ball->round, spin_rate_round(ball, n, s, mu_s, torque), uneven);
}

/* The street's acceleration over its amplitude. */
WIDE_INLINE wide ball_shaking(const struct ball *ball, struct needs needs, wide t) {
    const wide cosine = wide_cos(wide_fma(ball->shake_omega, t, ball->shake_phase));
    if (!needs.recorded)
        return cosine;
    return wide_select(ball->shake_curve.present, pieces_value(&ball->shake_curve, t, 0), cosine);
}

/* One instant, under the force that keeps the slip as it is. Inlined, only what the caller uses is
 * computed. */
struct motion {
    state rate;
    vec3 d, v, observer_v, reaction;
    wide energy_leak;
};

WIDE_INLINE struct motion ball_motion(const struct ball *ball, struct needs needs,
                                      const struct contact *at, const struct rolling *rolling,
                                      wide shaking, const state *y) {
    const vec3 w = y->spin, n = at->n;
    const vec3 d = observer_offset(ball, needs, y->attitude);
    const vec3 s = vec3_add(n, d), mu_s = vec3_scale(ball->mu, s);
    const vec3 v = needs.loose ? vec3_add(vec3_cross(w, n), rolling->slip) : vec3_cross(w, n);
    const vec3 orbit = vec3_cross(w, d);

    /* a_c - G and a_o - G, without their terms in w'. */
    const vec3 minus_G = {shaking * ball->shake.x, wide_fma(shaking, ball->shake.y, ball->gravity),
                          shaking * ball->shake.z};
    const vec3 centre_load = vec3_cross_add(w, rolling->n_rate, minus_G);
    const vec3 observer_load = vec3_cross_add(w, orbit, centre_load);

    const vec3 brake = needs.damped ? vec3_scale(-ball->damping, w) : (vec3){0};
    const vec3 torque = vec3_cross_add(centre_load, n, vec3_cross_add(observer_load, mu_s, brake));
    const vec3 w_rate = spin_rate(ball, needs, y, n, s, mu_s, torque);

    const vec3 half = vec3_scale(wide_all(0.5), w), observer_v = vec3_add(v, orbit);
    const wide power = -shaking * vec3_dot(ball->shake, vec3_scale_add(ball->mu, observer_v, v));
    const wide loss = needs.damped ? -vec3_dot(brake, w) : wide_all(0);
    wide energy_leak = wide_all(0);
    if (needs.arc_length) {
        /* There the centre rises at another rate than v.y, which no force pays for. */
        const wide slip = rolling->contact_rate.y + rolling->n_rate.y - v.y;
        energy_leak = wide_only(~ball->exact, (1 + ball->mu) * ball->gravity * slip);
    }

    const quat q = y->attitude;
    return (struct motion){
        .rate = {{
            .x = ball->radius * rolling->contact_rate.x,
            .z = ball->radius * rolling->contact_rate.z,
            .spin = w_rate,
            .attitude = {-vec3_dot(half, q.v), vec3_cross_add(half, q.v, vec3_scale(q.w, half))},
            .work = power,
            .dissipated = loss,
        }},
        .d = d,
        .v = v,
        .observer_v = observer_v,
        .reaction = vec3_cross_add(w_rate, vec3_add(n, mu_s),
                                   vec3_scale_add(ball->mu, observer_load, centre_load)),
        .energy_leak = energy_leak,
    };
}

WIDE_INLINE struct energy ball_energy(const struct ball *ball, struct needs needs,
                                      const struct contact *at, const state *y,
                                      const struct motion *motion) {
    const vec3 w = y->spin;
    wide spinning = ball->inertia.x * vec3_dot(w, w);
    if (needs.uneven) {
        const wide excess = vec3_dot(w, tensor_times(excess_inertia(ball, y->attitude), w));
        spinning = wide_select(ball->round, spinning, spinning + excess);
    }
    const wide moving = wide_fma(ball->mu, vec3_dot(motion->observer_v, motion->observer_v),
                                 vec3_dot(motion->v, motion->v));
    const wide mass = 1 + ball->mu, resting_y = at->height / ball->radius + at->n.y;
    const wide centre_y = needs.loose ? resting_y + y->clearance : resting_y;
    return (struct energy){
        .kinetic = 0.5 * (spinning + moving),
        .potential = ball->gravity * wide_fma(mass, centre_y, ball->mu * motion->d.y),
    };
}

#endif
