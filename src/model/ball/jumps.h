/* What a free ball does in an instant: it bounces, jams, or passes from one mode to another. */
#ifndef ROLLSWEEP_BALL_JUMPS_H
#define ROLLSWEEP_BALL_JUMPS_H

#include "model/ball/coulomb.h"
#include "model/ball/fields.h"
#include "model/ball/sliding.h"

/* In radii: far above round-off, and far below anything that could be measured. */
#define TOUCHING 1e-11

/* A free ball's results so far. Times that are NaN have not come yet. */
struct episodes {
    wide since; /* the present mode began */
    wide flight_time, slide_time, liftoff_time, slip_time;
    wide bounces, jams, impulse_max, clearance_max, penetration_max;
};

WIDE_INLINE wide ball_mode(const struct ball *ball) {
    return wide_only(ball->sliding, wide_all(MODE_SLIDES)) +
           wide_only(ball->flying, wide_all(MODE_FLIES));
}

/* Books the present mode up to time t. One that took no time does not count. */
static inline void episodes_close(struct episodes *e, const struct ball *ball, wide_mask lanes,
                                  wide t) {
    const wide_mask flew = lanes & ball->flying & (t > e->since);
    const wide_mask slid = lanes & ball->sliding & (t > e->since);
    e->flight_time += wide_only(flew, t - e->since);
    e->slide_time += wide_only(slid, t - e->since);
    wide_update(&e->liftoff_time, flew, wide_min(e->liftoff_time, e->since));
    wide_update(&e->slip_time, slid, wide_min(e->slip_time, e->since));
    wide_update(&e->since, lanes, t);
}

/* The contact at the instant, with the slip u in its axes. */
struct touch {
    wide normal_y;
    struct mobility mobility;
    struct flight flight;
    vec3 u, R; /* R would keep the slip as it is */
    wide force_noise;
    wide rest_speed; /* a slower contact point could not leave the touching distance */
};

static struct touch touch_of(const struct ball *ball, struct needs needs, wide t, const state *y) {
    needs.loose = true;
    struct motion m = {0};
    motion_find(&m, ball, needs, t, y);
    const struct mobility mobility = mobility_of(&m, ball, needs);
    const vec3 v = velocity_at(&m.at, needs, y->spin, mobility.axes[0]);
    const wide agitation = ball_field(ball) + vec3_dot(y->spin, y->spin) + vec3_dot(v, v);
    return (struct touch){
        .normal_y = m.at.normal_y,
        .mobility = mobility,
        .flight = flight_of(&m, ball, needs, y),
        .u = in_axes(mobility.axes, m.at.slip),
        .R = in_axes(mobility.axes, motion_held(&m, ball, needs, y).reaction),
        .force_noise = ball_force_noise(ball, y),
        .rest_speed = wide_sqrt(2 * TOUCHING * agitation),
    };
}

/* Applies an impulse, and gives the energy that it takes. */
static inline wide touch_push(struct touch *touch, wide_mask lanes, vec3 P, state *y) {
    const vec3 after = vec3_add(touch->u, tensor_times(touch->mobility.W, P));
    const wide loss = wide_only(lanes, -0.5 * vec3_dot(P, vec3_add(touch->u, after)));
    y->spin = vec3_select(lanes, vec3_add(y->spin, from_axes(touch->mobility.turns, P)), y->spin);
    y->dissipated += loss;
    touch->u = vec3_select(lanes, after, touch->u);
    return loss;
}

WIDE_INLINE vec3 stopping_impulse(const struct touch *touch, vec3 u) {
    return tensor_solve(touch->mobility.W, (vec3){-u.x, -u.y, -u.z});
}

/* Ends the slip. In `jamming` lanes that is a jam, unless hardly any slip was left. */
static inline void touch_stop(struct touch *touch, wide_mask lanes, wide_mask jamming,
                              struct episodes *episodes, state *y) {
    const vec3 P = stopping_impulse(touch, touch->u);
    jamming &= lanes & (tangential_size(touch->u) > touch->rest_speed);
    episodes->jams += wide_only(jamming, wide_all(1));
    wide_update(&episodes->impulse_max, jamming, wide_max(P.x, episodes->impulse_max));
    touch_push(touch, lanes, P, y);
    touch->u = vec3_select(lanes, (vec3){0}, touch->u);
}

/* Coulomb's law, in these lanes, for the velocity or acceleration u. */
static inline vec3 touch_solve(const struct ball *ball, const struct touch *touch, wide_mask lanes,
                               vec3 u, vec3 *slip) {
    const struct tensor *W = &touch->mobility.W;
    vec3 P = {0};
    *slip = P;
    FOR_EACH_LANE (i, lanes) {
        const struct coulomb_solution solution =
            ball_coulomb(&(struct coulomb_problem){W->xx[i],
                                                   W->yy[i],
                                                   W->zz[i],
                                                   W->xy[i],
                                                   W->xz[i],
                                                   W->yz[i],
                                                   {u.x[i], u.y[i], u.z[i]},
                                                   ball->friction[i]});
        P.x[i] = solution.impulse[0], P.y[i] = solution.impulse[1], P.z[i] = solution.impulse[2];
        slip->y[i] = solution.slip[0], slip->z[i] = solution.slip[1];
    }
    return P;
}

struct bounce {
    wide speed, impulse, loss;
    wide flight; /* how long the next would last at the present acceleration */
};

/* Moreau's impact: the inelastic one with friction, times 1 + restitution. */
static inline struct bounce touch_bounce(const struct ball *ball, struct touch *touch,
                                         wide_mask lanes, wide restitution, state *y) {
    vec3 slip;
    const vec3 P = vec3_scale(1 + restitution, touch_solve(ball, touch, lanes, touch->u, &slip));
    const wide speed = -touch->u.x, loss = touch_push(touch, lanes, P, y);
    return (struct bounce){speed, P.x, loss, 2 * touch->u.x / touch->flight.pressing};
}

static inline void start_flying(struct ball *ball, const struct touch *touch, wide_mask lanes,
                                state *y) {
    y->slip = vec3_select(lanes, from_axes(touch->mobility.axes, touch->u), y->slip);
    ball->flying |= lanes;
    ball->sliding &= ~lanes;
}

/* At this speed, along `direction` in the contact's axes; without one the heading stays. */
static inline void start_sliding(struct ball *ball, const struct touch *touch, wide_mask lanes,
                                 wide speed, vec3 direction, state *y) {
    const vec3 *axes = touch->mobility.axes;
    const wide size = tangential_size(direction);
    const vec3 heading = vec3_select(
        size > 0,
        vec3_scale_add(direction.y / size, axes[1], vec3_scale(direction.z / size, axes[2])),
        axes[1]);
    y->slip = vec3_select(
        lanes, (vec3){ball->spin_unit * heading.x, speed, ball->spin_unit * heading.z}, y->slip);
    ball->sliding |= lanes;
    ball->flying &= ~lanes;
}

static inline void start_rolling(struct ball *ball, wide_mask lanes, state *y) {
    y->slip = vec3_select(lanes, (vec3){0}, y->slip);
    ball->sliding &= ~lanes;
    ball->flying &= ~lanes;
}

/* For a contact without slip: it rolls if friction can hold it and it has not just `slipped`. */
static inline void settle_without_slip(struct ball *ball, const struct touch *touch,
                                       wide_mask lanes, wide_mask slipped, state *y) {
    const wide excess = tangential_size(touch->R) - ball->friction * touch->R.x;
    const wide_mask rolls = lanes & ~slipped & (excess <= touch->force_noise);
    start_rolling(ball, rolls, y);
    if (!wide_any(lanes & ~rolls))
        return;
    const vec3 pushed = in_axes(touch->mobility.axes, touch->flight.slip_rate);
    vec3 direction;
    touch_solve(ball, touch, lanes & ~rolls, (vec3){-touch->flight.pressing, pushed.y, pushed.z},
                &direction);
    start_sliding(ball, touch, lanes & ~rolls, wide_all(0), direction, y);
}

/* Chooses the mode of a contact whose slip has no normal part. A jam stops the slip, as does the
 * end of a slide, and the choice is then made again. */
static void settle(struct ball *ball, struct needs needs, struct touch *touch, wide_mask lanes,
                   wide_mask slipped, struct episodes *episodes, wide t, state *y) {
    while (wide_any(lanes)) {
        const wide speed = tangential_size(touch->u);
        start_sliding(ball, touch, lanes, speed, touch->u, y);
        *touch = touch_of(ball, needs, t, y);
        const wide_mask leaves = lanes & (touch->flight.pressing < -touch->force_noise);
        start_flying(ball, touch, leaves, y);
        settle_without_slip(ball, touch, lanes & ~leaves & (speed == 0), slipped, y);

        lanes &= ~leaves & (speed > 0);
        const wide_mask jams = sliding_jam(ball, y, &touch->mobility, touch->flight.pressing) > 0;
        lanes &= jams | (speed < sliding_last_speed(ball, y, touch->R));
        if (wide_any(lanes))
            touch_stop(touch, lanes, jams, episodes, y);
    }
}

/* The time that a slide had left when it was ended. */
static inline wide slide_remainder(const struct ball *ball, const struct touch *touch,
                                   const state *y) {
    const struct mobility *m = &touch->mobility;
    struct sliding sliding;
    sliding_start(&sliding, ball, y, m);
    sliding_grip(&sliding, ball, m, &touch->flight);
    sliding_hold(&sliding, y);
    const wide time =
        -y->slip.y / sliding_speed_rate(m, &touch->flight, sliding_force(&sliding, ball, y));
    return wide_only((time > 0) & (time * wide_sqrt(ball_rate2(ball, y)) < ball->settling), time);
}

/* Why a free ball's motion is interrupted. */
struct causes {
    wide_mask starts, contact, slip, jam; /* the last three are the guards */
};

/* Gives the lanes that bounce. */
static inline wide_mask ball_jump(struct ball *ball, struct needs needs, wide_mask lanes,
                                  struct causes why, struct episodes *episodes, wide t, state *y,
                                  struct bounce *bounce) {
    episodes_close(episodes, ball, lanes, t);
    const wide_mask flew = lanes & ball->flying, slid = lanes & ball->sliding;
    const wide_mask lands = flew & (why.contact | (y->clearance <= TOUCHING));
    struct touch touch = touch_of(ball, needs, t, y);
    wide_update(&episodes->penetration_max, lands,
                wide_max(-y->clearance * touch.normal_y, episodes->penetration_max));
    wide_update(&y->clearance, lands, wide_all(0));
    if (wide_any(slid & why.slip))
        episodes->slide_time += wide_only(slid & why.slip, slide_remainder(ball, &touch, y));

    /* A slower landing is inelastic, and a jam if friction then stops a whole slip. */
    const wide_mask bounces = lands & (touch.u.x < -touch.rest_speed);
    const wide_mask grazes = lands & ~bounces & ~why.starts & (touch.u.x < 0);
    wide_mask jams = slid & why.jam;
    if (wide_any(grazes)) {
        const vec3 P = stopping_impulse(&touch, (vec3){wide_all(0), touch.u.y, touch.u.z});
        jams |= grazes & (tangential_size(P) < ball->friction * P.x);
    }
    if (wide_any(bounces | grazes))
        *bounce = touch_bounce(ball, &touch, (bounces | grazes) & ~jams,
                               wide_only(bounces, ball->restitution), y);
    episodes->bounces += wide_only(bounces, wide_all(1));
    wide_update(&episodes->impulse_max, bounces, wide_max(bounce->impulse, episodes->impulse_max));

    const wide_mask leaves =
        (lands & (touch.u.x > touch.rest_speed)) | (lanes & ~flew & why.contact);
    start_flying(ball, &touch, leaves, y);
    const wide_mask stays = (lands | (lanes & ~flew)) & ~leaves;
    if (wide_any(stays)) {
        const wide zero = wide_all(0);
        touch_push(&touch, stays & lands, (vec3){-touch.u.x / touch.mobility.W.xx, zero, zero}, y);
        const wide slight = wide_max(wide_min(ball->friction, wide_all(1)), wide_all(1e-8));
        const wide_mask stops = jams | (slid & why.slip) |
                                (lands & (tangential_size(touch.u) <= slight * touch.rest_speed));
        if (wide_any(stays & stops))
            touch_stop(&touch, stays & stops, jams, episodes, y);
        settle(ball, needs, &touch, stays, ~slid & why.slip, episodes, t, y);
    }
    return bounces;
}

#endif
