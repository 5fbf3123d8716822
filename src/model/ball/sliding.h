/* A free ball's motion while it slides or flies; docs/ball-contact.md derives it.
 *
 * equations.h gives the force R that would keep the slip u of the contact point as it is. Under
 * another force F, the slip changes at W (F - R), and the spin's rate by the turn of F - R. */
#ifndef ROLLSWEEP_BALL_SLIDING_H
#define ROLLSWEEP_BALL_SLIDING_H

#include "model/ball/equations.h"

/* The ball and its observer as one rigid body. */
struct body {
    vec3 lever;             /* from the contact point to the centre of mass */
    struct inverse inertia; /* about that */
};

WIDE_INLINE struct body body_of(const struct ball *ball, struct needs needs, const state *y, vec3 n,
                                vec3 d) {
    const vec3 shift = vec3_scale(ball->mu * ball->per_mass, d);
    struct tensor J = needs.uneven ? excess_inertia(ball, y->attitude) : (struct tensor){0};
    const wide diagonal = ball->inertia.x + vec3_dot(shift, d);
    J.xx += diagonal, J.yy += diagonal, J.zz += diagonal;
    J = tensor_add_outer(J, (vec3){-d.x, -d.y, -d.z}, shift);
    return (struct body){vec3_add(n, shift), tensor_inverse(J)};
}

/* The change in spin from an impulse at the contact point. */
WIDE_INLINE vec3 body_turn(const struct body *body, vec3 impulse) {
    return inverse_times(&body->inertia, vec3_cross(impulse, body->lever));
}

/* The contact point's acceleration into the street, if the street did not push back. */
WIDE_INLINE wide body_pressing(const struct ball *ball, struct needs needs, const struct body *body,
                               vec3 n, const struct rolling *rolling, vec3 R) {
    const wide pressing = wide_fma(ball->per_mass, vec3_dot(R, n),
                                   vec3_dot(body_turn(body, n), vec3_cross(R, body->lever)));
    return needs.loose ? pressing - vec3_dot(rolling->slip, rolling->n_rate) : pressing;
}

/* In the contact's axes, x is the normal, y the slip's heading, and z across it. */
struct mobility {
    vec3 axes[3], turns[3];
    struct tensor W;
};

WIDE_INLINE struct mobility mobility_of(const struct ball *ball, const struct body *body, vec3 n,
                                        vec3 heading) {
    struct mobility m;
    m.axes[0] = n, m.axes[1] = heading, m.axes[2] = vec3_cross(n, heading);
    vec3 arms[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        arms[i] = vec3_cross(m.axes[i], body->lever);
        m.turns[i] = inverse_times(&body->inertia, arms[i]);
    }
    m.W = (struct tensor){
        ball->per_mass + vec3_dot(arms[0], m.turns[0]),
        ball->per_mass + vec3_dot(arms[1], m.turns[1]),
        ball->per_mass + vec3_dot(arms[2], m.turns[2]),
        vec3_dot(arms[1], m.turns[0]),
        vec3_dot(arms[2], m.turns[0]),
        vec3_dot(arms[2], m.turns[1]),
    };
    return m;
}

WIDE_INLINE vec3 in_axes(const vec3 axes[3], vec3 a) {
    return (vec3){vec3_dot(axes[0], a), vec3_dot(axes[1], a), vec3_dot(axes[2], a)};
}

WIDE_INLINE vec3 from_axes(const vec3 axes[3], vec3 parts) {
    return vec3_scale_add(parts.x, axes[0],
                          vec3_scale_add(parts.y, axes[1], vec3_scale(parts.z, axes[2])));
}

WIDE_INLINE wide tangential_size(vec3 parts) {
    return wide_sqrt(wide_fma(parts.y, parts.y, parts.z * parts.z));
}

/* The square of the rate at which the forces on the ball change. */
WIDE_INLINE wide ball_rate2(const struct ball *ball, const state *y) {
    return ball->steady_rate2 + vec3_dot(y->spin, y->spin);
}

/* The normal acceleration of a sliding contact per normal force. It jams before that reaches 0. */
WIDE_INLINE wide sliding_yield(const struct ball *ball, const struct mobility *m) {
    return wide_fma(-ball->friction, m->W.xy, m->W.xx);
}

struct sliding {
    vec3 force;   /* in the contact's axes */
    wide turning; /* of the heading */
};

/* Friction turns a slip of speed s at the rate A / s, for the acceleration A across it, and so
 * settles its heading within a time that goes to 0 with s. Once the heading is nearly settled, that
 * time is held at `settling` of the ball's own, by a small force across. */
WIDE_INLINE struct sliding sliding_of(const struct ball *ball, const state *y,
                                      const struct mobility *m, vec3 reaction, wide pressing) {
    const struct tensor *W = &m->W;
    const vec3 R = in_axes(m->axes, reaction);
    const wide per_yield = 1 / sliding_yield(ball, m), N = pressing * per_yield;
    const wide across_by_N = wide_fma(-ball->friction, W->yz, W->xz),
               N_by_across = W->xz * per_yield;
    const wide A = wide_fma(across_by_N, N, -vec3_dot((vec3){W->xz, W->yz, W->zz}, R));
    const wide across_yield = wide_max(wide_fma(-across_by_N, N_by_across, W->zz), 0.1 * W->zz);

    /* The heading is off by the angle A / grip, and nearly settled within ten times its lag. */
    const wide grip = ball->friction * N * across_yield, lag = ball->settling * grip;
    const wide per_rate2 = 1 / ball_rate2(ball, y),
               zone2 = 100 * (lag * per_rate2) * (lag * per_rate2);
    const wide off2 = (A * per_rate2) * (A * per_rate2);
    const wide held = lag * per_rate2 * zone2 / (zone2 + off2 + 1e-100);
    const wide speed = y->slip.y, speed2 = speed * speed * per_rate2;
    const wide least4 = wide_fma(held * held, held * held, wide_all(1e-32));
    const wide per_speed = wide_sqrt(per_rate2 / wide_sqrt(wide_fma(speed2, speed2, least4)));

    const wide across = wide_fma(speed, per_speed, wide_all(-1)) * A / across_yield;
    const wide normal = wide_fma(-N_by_across, across, N);
    return (struct sliding){
        {normal, -ball->friction * normal, across},
        A * per_speed,
    };
}

/* A slide ends at this speed, given the force R in the contact's axes. Where friction is about to
 * hold the ball it is not 0: the heading turns ever faster near the end, and no longer matters. */
WIDE_INLINE wide sliding_last_speed(const struct ball *ball, const state *y, vec3 R) {
    const wide spare = wide_fma(ball->friction, R.x, -tangential_size(R));
    return 0.1 * ball->settling * ball->per_mass * wide_max(spare, wide_all(0)) /
           wide_sqrt(ball_rate2(ball, y));
}

/* About the time in which friction settles the heading, or stops the slip. */
static inline wide sliding_first_step(const struct ball *ball, const state *y) {
    const wide rate2 = ball_rate2(ball, y);
    const wide speed = y->slip.y;
    return wide_select(speed > 0, 0.2 * speed / rate2, 2 * ball->settling / wide_sqrt(rate2));
}

/* The motion in the ball's mode, from that which would keep the slip as it is. */
WIDE_INLINE struct motion motion_loosened(const struct motion *held, const struct ball *ball,
                                          const state *y, const struct rolling *rolling,
                                          const struct mobility *m, const struct sliding *sliding) {
    struct motion motion;
    WIDE_COPY(&motion, held);
    const wide_mask loose = ball->sliding | ball->flying;
    const vec3 R = in_axes(m->axes, motion.reaction), none = {0};
    const vec3 F = vec3_select(ball->sliding, sliding->force, none), change = vec3_sub(F, R);
    const vec3 slip_rate = tensor_times(m->W, change);

    const vec3 n = m->axes[0], heading = m->axes[1];
    const vec3 veering = vec3_scale_add(-vec3_dot(heading, rolling->n_rate), n,
                                        vec3_scale(sliding->turning, m->axes[2]));
    const wide length = rolling->heading_length;
    const vec3 slides = {length * veering.x, slip_rate.y, length * veering.z};
    const wide loss = wide_only(ball->sliding, -F.y * y->slip.y);

    state *rate = &motion.rate;
    rate->spin = vec3_select(loose, vec3_add(rate->spin, from_axes(m->turns, change)), rate->spin);
    rate->slip = vec3_select(ball->flying, from_axes(m->axes, slip_rate),
                             vec3_select(ball->sliding, slides, none));
    rate->clearance = rolling->rise;
    rate->dissipated += loss;
    motion.reaction = vec3_select(loose, from_axes(m->axes, F), motion.reaction);
    return motion;
}

/* A force of this many times the ball's own scale counts as no finite one. */
#define JAMMING_FORCE 1e4

/* Positive where a pressed, sliding contact jams: the impulse that stops it is in the friction
 * cone, or no finite normal force holds it. */
WIDE_INLINE wide sliding_jam(const struct ball *ball, const state *y, const struct mobility *m,
                             wide pressing) {
    const struct tensor c = tensor_inverse(m->W).cofactors;
    const wide in_cone =
        (-ball->friction * c.xy - wide_sqrt(wide_fma(c.yy, c.yy, c.yz * c.yz))) / c.yy;
    const wide least_yield = pressing * ball->per_mass / (JAMMING_FORCE * ball_rate2(ball, y));
    return wide_max(in_cone, (least_yield - sliding_yield(ball, m)) / m->W.xx);
}

#endif
