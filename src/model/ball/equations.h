/* The equations of the rolling ball, for every integrator. docs/ball.md derives them.
 *
 * World axes, y up, in the frame of the shaken street. The contact point is in metres. All other
 * lengths are in ball radii r and masses in ball masses m, so forces are in m r / s^2, and
 * energies in m r^2 / s^2. From the contact point, the centre is at n and the observer, of mass mu,
 * at s = n + d. Moments about the contact point give
 *
 *     I w' + w x I w + n x (a_c - G) + mu s x (a_o - G) = -c w
 *     a_c = w' x n + w x n'        a_o = w' x s + w x (n' + w x d)
 */
#ifndef ROLLSWEEP_BALL_EQUATIONS_H
#define ROLLSWEEP_BALL_EQUATIONS_H

#include "model/ball/street.h"
#include "solve/ledger.h"
#include "solve/vec3.h"

typedef union {
    struct {
        wide x, z;     /* contact point */
        vec3 spin;     /* angular velocity w */
        quat attitude; /* turns the carried axes into world axes */
        wide work, dissipated;
    };
    wide all[11];
} state;

/* One value for all the parts of each kind. */
WIDE_INLINE state state_of(wide position, wide spin, wide turn, wide energy) {
    return (state){
        {position, position, {spin, spin, spin}, {turn, {turn, turn, turn}}, energy, energy}};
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
};

/* The most that gravity and the shaking can pull together. */
WIDE_INLINE wide ball_field(const struct ball *ball) {
    return ball->gravity + wide_sqrt(vec3_dot(ball->shake, ball->shake));
}

/* Which formulas any lane needs. Where the lanes differ, both are computed and each lane picks its
 * own, so a lane's bits never depend on this. */
struct needs {
    bool round, uneven, exact, arc_length, damped;
    int harmonics;
};

struct contact {
    wide height, slope_x, slope_z;
    wide bend_x, bend_z; /* r f'' / W */
    vec3 n;
};

WIDE_INLINE struct contact ball_contact(const struct ball *ball, struct needs needs, const state *y,
                                        struct phase phase_x, struct phase phase_z) {
    const struct profile fx = street_profile(&ball->street, needs.harmonics, y->x, phase_x);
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
    const vec3 contact = along_street(at, inverse * wide_fma(-xz, v.z, zz * v.x),
                                      inverse * wide_fma(-zx, v.x, xx * v.z));
    return (struct rolling){contact, vec3_sub(v, contact)};
}

/* The shortcut that unrolls the ball's circumference along each axis by itself. */
WIDE_INLINE struct rolling roll_by_arc_length(const struct contact *at, vec3 w) {
    const wide one = wide_all(1);
    const wide x_rate = -w.z / wide_sqrt(wide_fma(at->slope_x, at->slope_x, one));
    const wide z_rate = w.x / wide_sqrt(wide_fma(at->slope_z, at->slope_z, one));
    const wide tilt_x = at->bend_x * x_rate, tilt_z = at->bend_z * z_rate;
    const wide along = wide_fma(at->n.x, tilt_x, at->n.z * tilt_z);
    return (struct rolling){
        along_street(at, x_rate, z_rate),
        {wide_fma(along, at->n.x, -tilt_x), along * at->n.y, wide_fma(along, at->n.z, -tilt_z)},
    };
}

WIDE_INLINE struct rolling ball_rolling(const struct ball *ball, struct needs needs,
                                        const struct contact *at, vec3 w) {
    const vec3 v = vec3_cross(w, at->n);
    if (!needs.arc_length)
        return roll_exactly(at, v);
    const struct rolling arc = roll_by_arc_length(at, w);
    if (!needs.exact)
        return arc;
    const struct rolling exact = roll_exactly(at, v);
    return (struct rolling){vec3_select(ball->exact, exact.contact_rate, arc.contact_rate),
                            vec3_select(ball->exact, exact.n_rate, arc.n_rate)};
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
    const wide per_D = 1 / (nn + 1), inverse = 1 / wide_fma(-ns, sn, nn * ss);
    const wide on_n = vec3_dot(n, torque), on_s = vec3_dot(mu_s, torque);
    const wide along_n = inverse * wide_fma(ns, on_s, ss * on_n);
    const wide along_s = inverse * wide_fma(sn, on_n, nn * on_s);
    return vec3_scale(per_D, vec3_scale_add(along_n, n, vec3_scale_add(along_s, s, torque)));
}

/* A symmetric matrix. */
struct tensor {
    wide xx, yy, zz, xy, xz, yz;
};

/* m + a b^T, for parallel a and b. */
WIDE_INLINE struct tensor tensor_add_outer(struct tensor m, vec3 a, vec3 b) {
    return (struct tensor){wide_fma(a.x, b.x, m.xx), wide_fma(a.y, b.y, m.yy),
                           wide_fma(a.z, b.z, m.zz), wide_fma(a.x, b.y, m.xy),
                           wide_fma(a.x, b.z, m.xz), wide_fma(a.y, b.z, m.yz)};
}

WIDE_INLINE vec3 tensor_times(struct tensor m, vec3 a) {
    return (vec3){vec3_dot((vec3){m.xx, m.xy, m.xz}, a), vec3_dot((vec3){m.xy, m.yy, m.yz}, a),
                  vec3_dot((vec3){m.xz, m.yz, m.zz}, a)};
}

WIDE_INLINE vec3 tensor_solve(struct tensor m, vec3 a) {
    const struct tensor cofactor = {
        wide_fma(-m.yz, m.yz, m.yy * m.zz), wide_fma(-m.xz, m.xz, m.xx * m.zz),
        wide_fma(-m.xy, m.xy, m.xx * m.yy), wide_fma(-m.xy, m.zz, m.xz * m.yz),
        wide_fma(-m.xz, m.yy, m.xy * m.yz), wide_fma(-m.xx, m.yz, m.xy * m.xz),
    };
    const wide determinant =
        vec3_dot((vec3){m.xx, m.xy, m.xz}, (vec3){cofactor.xx, cofactor.xy, cofactor.xz});
    return vec3_scale(1 / determinant, tensor_times(cofactor, a));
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
WIDE_INLINE wide ball_shaking(const struct ball *ball, wide t) {
    return wide_cos(wide_fma(ball->shake_omega, t, ball->shake_phase));
}

/* Everything about one instant. Inlined, only what the caller uses is computed. */
struct motion {
    state rate;
    vec3 d, v, observer_v, reaction;
    wide energy_rate;
};

WIDE_INLINE struct motion ball_motion(const struct ball *ball, struct needs needs,
                                      const struct contact *at, const struct rolling *rolling,
                                      wide shaking, const state *y) {
    const vec3 w = y->spin, n = at->n;
    const vec3 d = observer_offset(ball, needs, y->attitude);
    const vec3 s = vec3_add(n, d), mu_s = vec3_scale(ball->mu, s);
    const vec3 v = vec3_cross(w, n), orbit = vec3_cross(w, d);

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
    wide energy_rate = power - loss;
    if (needs.arc_length) {
        /* There the centre rises at another rate than v.y, which no force pays for. */
        const wide slip = rolling->contact_rate.y + rolling->n_rate.y - v.y;
        wide_update(&energy_rate, ~ball->exact,
                    energy_rate + (1 + ball->mu) * ball->gravity * slip);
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
        .energy_rate = energy_rate,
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
    const wide mass = 1 + ball->mu, centre_y = at->height / ball->radius + at->n.y;
    return (struct energy){
        .kinetic = 0.5 * (spinning + moving),
        .potential = ball->gravity * wide_fma(mass, centre_y, ball->mu * motion->d.y),
    };
}

#endif
