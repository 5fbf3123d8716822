/* A free ball's motion while it slides or flies; docs/ball-contact.md derives it.
 *
 * Without a force of the street, the ball would be in flight. A force F adds W F to the rate of the
 * contact point's slip, and its turn to the spin's. */
#ifndef ROLLSWEEP_BALL_SLIDING_H
#define ROLLSWEEP_BALL_SLIDING_H

#include "model/ball/equations.h"

/* The inverse of J, if some lane is uneven. */
WIDE_INLINE struct inverse body_inverse(const struct motion *m, struct needs needs) {
    return needs.uneven ? tensor_inverse(m->J) : (struct inverse){0};
}

/* The change in spin from a moment about the centre of mass. */
WIDE_INLINE vec3 body_turn(const struct motion *m, const struct ball *ball, struct needs needs,
                           const struct inverse *inverse, vec3 moment) {
    const vec3 round = vec3_scale_add(ball->axial * vec3_dot(m->shift, moment), m->shift,
                                      vec3_scale(ball->per_transverse, moment));
    return needs.uneven ? vec3_select(ball->round, round, inverse_times(inverse, moment)) : round;
}

/* What would happen if the street did not push back. */
struct flight {
    vec3 spin_rate, slip_rate;
    wide pressing; /* the contact point's acceleration into the street */
};

WIDE_INLINE struct flight flight_of(const struct motion *m, const struct ball *ball,
                                    struct needs needs, const state *y) {
    const struct inverse inverse = body_inverse(m, needs);
    const vec3 spin_rate =
        body_turn(m, ball, needs, &inverse, motion_couple(m, ball, needs, y->spin));
    const vec3 lag = vec3_cross_add(spin_rate, m->lever, m->load);
    wide pressing = vec3_dot(lag, contact_normal(&m->at));
    if (needs.loose)
        pressing -= vec3_dot(m->at.slip, normal_rate(&m->at, ball, needs, y));
    return (struct flight){spin_rate, {-lag.x, -lag.y, -lag.z}, pressing};
}

/* In the contact's axes, x is the normal, y the slip's heading, and z across it. */
struct mobility {
    vec3 axes[3], turns[3];
    struct tensor W;
};

WIDE_INLINE struct mobility mobility_of(const struct motion *motion, const struct ball *ball,
                                        struct needs needs) {
    const struct inverse inverse = body_inverse(motion, needs);
    const vec3 n = contact_normal(&motion->at), heading = motion->at.heading;
    struct mobility m;
    m.axes[0] = n, m.axes[1] = heading, m.axes[2] = vec3_cross(n, heading);
    vec3 arms[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        arms[i] = vec3_cross(m.axes[i], motion->lever);
        m.turns[i] = body_turn(motion, ball, needs, &inverse, arms[i]);
    }
    m.W = (struct tensor){
        1 + vec3_dot(arms[0], m.turns[0]), 1 + vec3_dot(arms[1], m.turns[1]),
        1 + vec3_dot(arms[2], m.turns[2]), vec3_dot(arms[1], m.turns[0]),
        vec3_dot(arms[2], m.turns[0]),     vec3_dot(arms[2], m.turns[1]),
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

/* Friction turns a slip of speed s at the rate A / s, for the acceleration A across it, and so
 * settles its heading within a time that goes to 0 with s. Once the heading is nearly settled, that
 * time is held at `settling` of the ball's own, by a small force across.
 *
 * The three functions below fill this in, in their order. */
struct sliding {
    wide per_yield, per_rate2;
    wide N, A;                      /* without that force */
    wide N_by_across, across_yield; /* what it adds to those */
    wide held;                      /* the speed, over the ball's rate, from which it acts */
    wide per_speed;
};

WIDE_INLINE void sliding_start(struct sliding *s, const struct ball *ball, const state *y,
                               const struct mobility *m) {
    s->per_yield = 1 / sliding_yield(ball, m);
    s->per_rate2 = 1 / ball_rate2(ball, y);
}

WIDE_INLINE void sliding_grip(struct sliding *s, const struct ball *ball, const struct mobility *m,
                              const struct flight *flight) {
    const struct tensor *W = &m->W;
    const wide across_by_N = wide_fnma(ball->friction, W->yz, W->xz), per_rate2 = s->per_rate2;
    s->N = flight->pressing * s->per_yield;
    s->A = wide_fma(across_by_N, s->N, vec3_dot(flight->slip_rate, m->axes[2]));
    s->N_by_across = W->xz * s->per_yield;
    s->across_yield = wide_max(wide_fnma(across_by_N, s->N_by_across, W->zz), 0.1 * W->zz);

    /* The heading is off by the angle A / grip, and nearly settled within ten times its lag. */
    const wide grip = ball->friction * s->N * s->across_yield;
    const wide lag = ball->settling * per_rate2 * grip, zone2 = 100 * lag * lag;
    const wide off = s->A * per_rate2;
    s->held = lag * zone2 / (wide_fma(off, off, zone2) + 1e-100);
}

WIDE_INLINE void sliding_hold(struct sliding *s, const state *y) {
    const wide speed2 = y->slip.y * y->slip.y * s->per_rate2, held2 = s->held * s->held;
    const wide least4 = wide_fma(held2, held2, wide_all(1e-32));
    s->per_speed = wide_sqrt(s->per_rate2 / wide_sqrt(wide_fma(speed2, speed2, least4)));
}

/* In the contact's axes. */
WIDE_INLINE vec3 sliding_force(const struct sliding *s, const struct ball *ball, const state *y) {
    const wide across = wide_fma(y->slip.y, s->per_speed, wide_all(-1)) * (s->A / s->across_yield);
    const wide normal = wide_fnma(s->N_by_across, across, s->N);
    return (vec3){normal, -ball->friction * normal, across};
}

/* The rate of a slide's speed under that force. */
WIDE_INLINE wide sliding_speed_rate(const struct mobility *m, const struct flight *flight, vec3 F) {
    return vec3_dot(flight->slip_rate, m->axes[1]) + tensor_times(m->W, F).y;
}

/* A slide ends at this speed, given the force R in the contact's axes. Where friction is about to
 * hold the ball it is not 0: the heading turns ever faster near the end, and no longer matters. */
WIDE_INLINE wide sliding_last_speed(const struct ball *ball, const state *y, vec3 R) {
    const wide spare = wide_fma(ball->friction, R.x, -tangential_size(R));
    return 0.1 * ball->settling * wide_max(spare, wide_all(0)) / wide_sqrt(ball_rate2(ball, y));
}

/* About the time in which friction settles the heading, or stops the slip. */
static inline wide sliding_first_step(const struct ball *ball, const state *y) {
    const wide rate2 = ball_rate2(ball, y);
    const wide speed = y->slip.y;
    return wide_select(speed > 0, 0.2 * speed / rate2, 2 * ball->settling / wide_sqrt(rate2));
}

/* All that a loose ball adds to an instant. The last two are only there if some lane slides. */
struct loose {
    struct flight flight;
    struct mobility mobility;
    struct sliding sliding;
};

#define LOOSE_PARTS 4

WIDE_INLINE void loose_continue(struct loose *loose, const struct motion *m,
                                const struct ball *ball, struct needs needs, int part,
                                const state *y) {
    if (part == 0) {
        const struct flight flight = flight_of(m, ball, needs, y);
        WIDE_COPY(&loose->flight, &flight);
    } else if (!wide_any(ball->sliding)) {
        return;
    } else if (part == 1) {
        const struct mobility mobility = mobility_of(m, ball, needs);
        WIDE_COPY(&loose->mobility, &mobility);
        sliding_start(&loose->sliding, ball, y, &mobility);
    } else if (part == 2) {
        sliding_grip(&loose->sliding, ball, &loose->mobility, &loose->flight);
    } else {
        sliding_hold(&loose->sliding, y);
    }
}

/* Turns the response that would keep the slip as it is into that of the ball's mode. */
WIDE_INLINE void loose_respond(struct response *response, const struct loose *loose,
                               const struct contact *at, const struct ball *ball,
                               struct needs needs, const state *y) {
    const struct flight *flight = &loose->flight;
    state *rate = &response->rate;
    rate->spin = vec3_select(ball->flying, flight->spin_rate, rate->spin);
    rate->slip = vec3_select(ball->flying, flight->slip_rate, (vec3){0});
    rate->clearance = at->rise;
    response->reaction = vec3_select(ball->flying, (vec3){0}, response->reaction);
    if (!wide_any(ball->sliding))
        return;

    const struct mobility *m = &loose->mobility;
    const vec3 F = sliding_force(&loose->sliding, ball, y);
    const wide turning = loose->sliding.A * loose->sliding.per_speed;
    const vec3 veering = vec3_scale_add(-vec3_dot(at->heading, normal_rate(at, ball, needs, y)),
                                        m->axes[0], vec3_scale(turning, m->axes[2]));
    const vec3 slides = {at->heading_length * veering.x, sliding_speed_rate(m, flight, F),
                         at->heading_length * veering.z};
    rate->spin =
        vec3_select(ball->sliding, vec3_add(flight->spin_rate, from_axes(m->turns, F)), rate->spin);
    rate->slip = vec3_select(ball->sliding, slides, rate->slip);
    rate->dissipated += wide_only(ball->sliding, -F.y * y->slip.y);
    response->reaction = vec3_select(ball->sliding, from_axes(m->axes, F), response->reaction);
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
    const wide least_yield = pressing / (JAMMING_FORCE * ball_rate2(ball, y));
    return wide_max(in_cone, (least_yield - sliding_yield(ball, m)) / m->W.xx);
}

#endif
