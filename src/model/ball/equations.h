/* The equations of the rolling ball, for every integrator, in the units of state.h. docs/ball.md
 * derives them.
 *
 * From the contact point, the centre of mass is at the lever l = n + h, and the body's inertia
 * about it is J. The street's force R and moments about the contact point give
 *
 *     R = w' x l + load            load = w x l' - G
 *     J w' + w x J w + l x R = -c w */
#ifndef ROLLSWEEP_BALL_EQUATIONS_H
#define ROLLSWEEP_BALL_EQUATIONS_H

#include "model/ball/contact.h"
#include "solve/ledger.h"
#include "solve/tensor.h"

/* The inertia about the contact point is J + l.l - l l^T. In a round ball that is `diagonal` less
 * the outer products of l and of h, so the parts of w' along those follow from a 2 x 2 system. */
struct round_inertia {
    wide hh, lh, per_determinant, per_diagonal;
};

/* One instant. The functions below fill it in, in their order. */
struct motion {
    struct contact at;
    wide shaking; /* the street's acceleration over its amplitude */
    vec3 shift, lever;
    struct round_inertia round;
    struct tensor J;       /* only if some lane is uneven, */
    struct inverse uneven; /* as is this inverse of the inertia about the contact point */
    vec3 load, torque;     /* the latter about the contact point, without the terms in w' */
    wide power;
};

/* A vector that is fixed in the ball, and in a round one is on the carried x axis. */
WIDE_INLINE vec3 carried(const struct ball *ball, struct needs needs, quat attitude, vec3 a) {
    if (!needs.uneven)
        return quat_x_axis(attitude, a.x);
    const vec3 turned = quat_turn(attitude, a);
    return needs.round ? vec3_select(ball->round, quat_x_axis(attitude, a.x), turned) : turned;
}

WIDE_INLINE struct tensor uneven_inertia(const struct ball *ball, quat attitude, vec3 h) {
    const vec3 y = quat_y_axis(attitude, wide_all(1)), z = quat_z_axis(attitude, wide_all(1));
    const wide across = ball->transverse, zero = wide_all(0);
    struct tensor J = {across, across, across, zero, zero, zero};
    J = tensor_add_outer(J, vec3_scale(ball->inertia.y - ball->inertia.x, y), y);
    J = tensor_add_outer(J, vec3_scale(ball->inertia.z - ball->inertia.x, z), z);
    return tensor_add_outer(J, vec3_scale(-ball->mass_ratio, h), h);
}

WIDE_INLINE void motion_carry(struct motion *m, const struct ball *ball, struct needs needs,
                              const state *y) {
    m->shift = carried(ball, needs, y->attitude, ball->shift);
    if (needs.uneven)
        m->J = uneven_inertia(ball, y->attitude, m->shift);
}

WIDE_INLINE void motion_weigh(struct motion *m, const struct ball *ball, struct needs needs) {
    const vec3 l = m->lever = vec3_add(contact_normal(&m->at), m->shift);
    const wide ll = vec3_dot(l, l);
    if (needs.round) {
        const wide hh = m->round.hh = ball->inertia.x + ll,
                   lh = m->round.lh = vec3_dot(l, m->shift);
        m->round.per_determinant = 1 / wide_fnma(ball->mass_ratio * lh, lh, ball->transverse * hh);
        m->round.per_diagonal = 1 / (ball->transverse + ll);
    }
    if (needs.uneven) {
        struct tensor about_contact = m->J;
        about_contact.xx += ll, about_contact.yy += ll, about_contact.zz += ll;
        m->uneven = tensor_inverse(tensor_add_outer(about_contact, (vec3){-l.x, -l.y, -l.z}, l));
    }
}

/* J w x w - c w */
WIDE_INLINE vec3 motion_couple(const struct motion *m, const struct ball *ball, struct needs needs,
                               vec3 w) {
    vec3 couple = {0};
    if (needs.round)
        couple = vec3_scale(ball->mass_ratio * vec3_dot(w, m->shift), vec3_cross(w, m->shift));
    if (needs.uneven) {
        const vec3 uneven = vec3_cross(tensor_times(m->J, w), w);
        couple = needs.round ? vec3_select(ball->round, couple, uneven) : uneven;
    }
    return needs.damped ? vec3_scale_add(-ball->damping, w, couple) : couple;
}

WIDE_INLINE void motion_load(struct motion *m, const struct ball *ball, struct needs needs,
                             const state *y) {
    const vec3 w = y->spin, velocity = velocity_at(&m->at, needs, w, m->lever);
    const vec3 lever_rate = vec3_sub(velocity, contact_rolling(&m->at, ball, needs, y).foot);
    const vec3 minus_G = {m->shaking * ball->shake.x,
                          wide_fma(m->shaking, ball->shake.y, ball->gravity),
                          m->shaking * ball->shake.z};
    m->power = -m->shaking * vec3_dot(ball->shake, velocity);
    m->load = vec3_cross_add(w, lever_rate, minus_G);
    m->torque = vec3_cross_add(m->load, m->lever, motion_couple(m, ball, needs, w));
}

/* The shaking at t, given its cosine. */
WIDE_INLINE wide ball_shaking(const struct ball *ball, struct needs needs, wide t, wide cosine) {
    if (!needs.recorded)
        return cosine;
    return wide_select(ball->shake_curve.present, pieces_value(&ball->shake_curve, t, 0), cosine);
}

/* The steps are grouped into parts, in none of which anything waits for a division. */
#define MOTION_PARTS 4

/* Part 0, from a sine and cosine of its own. */
WIDE_INLINE void motion_start(struct motion *m, const struct ball *ball, struct needs needs, wide t,
                              const state *y) {
    contact_survey(&m->at, ball, needs, y, street_phase(&ball->street, y->x),
                   street_phase(&ball->street, y->z), true);
    m->shaking =
        ball_shaking(ball, needs, t, wide_cos(wide_fma(ball->shake_omega, t, ball->shake_phase)));
}

WIDE_INLINE void motion_continue(struct motion *m, const struct ball *ball, struct needs needs,
                                 int part, const state *y) {
    if (part == 1) {
        contact_measure(&m->at, ball, needs, y);
        motion_carry(m, ball, needs, y);
    } else if (part == 2) {
        contact_gear(&m->at, ball, needs, y);
        motion_weigh(m, ball, needs);
    } else {
        motion_load(m, ball, needs, y);
    }
}

WIDE_INLINE void motion_find(struct motion *m, const struct ball *ball, struct needs needs, wide t,
                             const state *y) {
    motion_start(m, ball, needs, t, y);
#pragma GCC unroll 8
    for (int part = 1; part < MOTION_PARTS; part++)
        motion_continue(m, ball, needs, part, y);
}

WIDE_INLINE vec3 round_spin_rate(const struct motion *m, const struct ball *ball) {
    const struct round_inertia *r = &m->round;
    const wide on_l = vec3_dot(m->lever, m->torque);
    const wide on_h = ball->mass_ratio * vec3_dot(m->shift, m->torque);
    const wide along_l = r->per_determinant * wide_fma(r->lh, on_h, r->hh * on_l);
    const wide along_h =
        r->per_determinant * wide_fma(ball->transverse, on_h, ball->mass_ratio * r->lh * on_l);
    return vec3_scale(
        r->per_diagonal,
        vec3_scale_add(along_h, m->shift, vec3_scale_add(along_l, m->lever, m->torque)));
}

/* What follows from an instant. Inlined, only what the caller uses is computed. */
struct response {
    state rate;
    vec3 reaction;
};

/* Under the force that keeps the slip as it is. */
WIDE_INLINE struct response motion_held(const struct motion *m, const struct ball *ball,
                                        struct needs needs, const state *y) {
    vec3 w_rate = needs.round ? round_spin_rate(m, ball) : (vec3){0};
    if (needs.uneven) {
        const vec3 uneven = inverse_times(&m->uneven, m->torque);
        w_rate = needs.round ? vec3_select(ball->round, w_rate, uneven) : uneven;
    }
    const vec3 w = y->spin;
    const wide twisting = needs.round ? ball->twisting * vec3_dot(w, m->shift) : wide_all(0);
    vec3 half = vec3_scale(wide_all(0.5), w);
    if (needs.round)
        half = vec3_scale_add(-twisting, m->shift, half);
    const vec3 contact_rate = contact_rolling(&m->at, ball, needs, y).rate;
    const quat q = y->attitude;
    return (struct response){
        .rate = {{
            .x = ball->radius * contact_rate.x,
            .z = ball->radius * contact_rate.z,
            .spin = w_rate,
            .attitude = {-vec3_dot(half, q.v), vec3_cross_add(half, q.v, vec3_scale(q.w, half))},
            .twist = twisting * ball->shift.x,
            .work = m->power,
            .dissipated = needs.damped ? ball->damping * vec3_dot(w, w) : wide_all(0),
        }},
        .reaction = vec3_cross_add(w_rate, m->lever, m->load),
    };
}

/* With `arc_length` the centre rises at another rate than v.y, which no force pays for. */
WIDE_INLINE wide motion_energy_leak(const struct motion *m, const struct ball *ball,
                                    struct needs needs, const state *y) {
    if (!needs.arc_length)
        return wide_all(0);
    const struct rolling arc = roll_by_arc_length(&m->at, y->spin);
    return wide_only(~ball->exact, ball->gravity * (arc.rate.y - arc.foot.y));
}

WIDE_INLINE struct energy motion_energy(const struct motion *m, const struct ball *ball,
                                        struct needs needs, const state *y) {
    const vec3 w = y->spin, orbit = vec3_cross(w, m->shift);
    const vec3 velocity = velocity_at(&m->at, needs, w, m->lever);
    wide spinning =
        wide_fma(ball->mass_ratio, vec3_dot(orbit, orbit), ball->inertia.x * vec3_dot(w, w));
    if (needs.uneven)
        wide_update(&spinning, ~ball->round, vec3_dot(w, tensor_times(m->J, w)));
    const wide resting_y = contact_height(&m->at) / ball->radius + m->lever.y;
    return (struct energy){
        .kinetic = 0.5 * (spinning + vec3_dot(velocity, velocity)),
        .potential = ball->gravity * (needs.loose ? resting_y + y->clearance : resting_y),
    };
}

#endif
