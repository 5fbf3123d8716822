/* From parameters to the equations' constants and initial state, for all lanes at once. */
#ifndef ROLLSWEEP_BALL_SETUP_H
#define ROLLSWEEP_BALL_SETUP_H

#include "model/ball/equations.h"
#include "solve/system.h"

/* The shortest turn that takes the observer's direction onto the x axis, in either sense. */
static inline quat setup_turn_to_x_axis(vec3 observer) {
    const wide offset = wide_sqrt(vec3_dot(observer, observer));
    const wide along = observer.x + wide_select(observer.x < 0, -offset, offset);
    const wide w = wide_select(offset > 1e-100, along, wide_all(1));
    return quat_unit((quat){w, {wide_all(0), observer.z, -observer.y}});
}

/* A component of the initial velocity, in radii; `otherwise` if it is not given. */
static inline wide setup_given(const struct ball *ball, wide velocity, wide otherwise) {
    return wide_select(ball->free & (wide_abs(velocity) >= 0), velocity / ball->radius, otherwise);
}

static inline vec3 setup_velocity(const struct ball *ball, const struct params *p, vec3 otherwise) {
    return (vec3){setup_given(ball, p->initial_vx, otherwise.x),
                  setup_given(ball, p->initial_vy, otherwise.y),
                  setup_given(ball, p->initial_vz, otherwise.z)};
}

/* The square of a spin as large as the initial motion and the field together; 1 without either. */
static inline wide setup_motion2(const struct ball *ball, const struct params *p) {
    const vec3 u = {p->initial_u1, p->initial_u2, p->initial_u3};
    const vec3 v = setup_velocity(ball, p, (vec3){0});
    const wide sum = ball_field(ball) + vec3_dot(u, u) + vec3_dot(v, v);
    return wide_select(sum > 0, sum, wide_all(1));
}

static inline void setup_contact(struct ball *ball, const struct params *p) {
    ball->free = p->contact == (double)CONTACT_FREE;
    ball->stops = p->stop_at == (double)STOP_AT_LIFTOFF;
    ball->friction = p->friction;
    ball->restitution = p->restitution;
    /* A jam needs friction times |W_nt| to reach W_nn, which is at least 1. */
    const wide shift = wide_sqrt(vec3_dot(ball->shift, ball->shift));
    const wide inertia = wide_min(ball->inertia.x, wide_min(ball->inertia.y, ball->inertia.z));
    ball->may_jam = ball->friction * shift * (1 + shift) >= 0.9 * inertia;
    ball->precision = crossing_precision(p->tolerance);
    /* The error that it causes goes as its square, and the steps of a slide as one over its root.
     */
    const wide root = wide_sqrt(wide_sqrt(p->tolerance));
    ball->settling = wide_min(5 * root * wide_sqrt(root), wide_all(0.02));

    const wide field = ball_field(ball);
    const wide spin2 = wide_select(field > 0, field, setup_motion2(ball, p));
    ball->spin_unit = wide_sqrt(spin2);
    ball->steady_rate2 =
        spin2 + ball->shake_omega * ball->shake_omega + ball->shake_rate * ball->shake_rate;
}

static inline void setup_body(struct ball *ball, const struct params *p) {
    const wide r = p->ball_radius, mass = p->ball_mass + p->observer_mass, zero = wide_all(0);
    ball->force_unit = mass * r;
    ball->observer_share = p->observer_mass / mass;
    ball->mass_ratio = wide_only(ball->observer_share > 1e-100, p->ball_mass / p->observer_mass);
    ball->damping = p->ball_damping / (mass * r * r);
    ball->inertia = vec3_scale(p->ball_mass / mass,
                               (vec3){p->ball_inertia_x, p->ball_inertia_y, p->ball_inertia_z});
    ball->round =
        (p->ball_inertia_x == p->ball_inertia_y) & (p->ball_inertia_x == p->ball_inertia_z);

    const vec3 observer = {p->observer_x, p->observer_y, p->observer_z};
    ball->body = setup_turn_to_x_axis(vec3_select(ball->round, observer, (vec3){zero, zero, zero}));
    ball->body.w = wide_select(ball->round, ball->body.w, wide_all(1));
    ball->observer = quat_turn(ball->body, observer);
    ball->shift = vec3_scale(ball->observer_share, ball->observer);
    ball->transverse =
        wide_fma(ball->mass_ratio, vec3_dot(ball->shift, ball->shift), ball->inertia.x);
    ball->per_transverse = 1 / ball->transverse;
    ball->axial = ball->mass_ratio * ball->per_transverse / ball->inertia.x;
    /* The twist takes the share 1 - ratio^4. Without an observer, the body axes are smoothest. */
    const wide ratio = ball->inertia.x * ball->per_transverse;
    ball->twisting = wide_only(ball->round, 0.5 * ball->mass_ratio * ball->per_transverse *
                                                (1 + ratio) * (1 + ratio * ratio));
}

static inline void setup_ball(struct ball *ball, const struct params *p) {
    const wide r = p->ball_radius;
    ball->street =
        street_of(p->street_amplitude, p->street_frequency, p->street_harmonics, p->street_bowl, r);
    ball->radius = r;
    ball->exact = p->kinematics == (double)KINEMATICS_EXACT;
    setup_body(ball, p);

    wide sin_azimuth, cos_azimuth, sin_elevation, cos_elevation;
    wide_sincos(p->shake_azimuth, &sin_azimuth, &cos_azimuth);
    wide_sincos(p->shake_elevation, &sin_elevation, &cos_elevation);
    const vec3 direction = {cos_elevation * cos_azimuth, sin_elevation,
                            cos_elevation * sin_azimuth};
    ball->gravity = p->gravity / r;
    ball->shake = vec3_scale(ball->shake_peak * p->shake_acceleration / r, direction);
    ball->shake_omega =
        wide_only((p->shake_acceleration != 0) & (p->shake_curve == 0), p->shake_omega);
    ball->shake_phase = p->shake_phase;
    setup_contact(ball, p);
}

/* docs/ball.md gives the units of the tolerance, and docs/chaos.md those of the offset. */
static inline struct scales setup_scales(const struct ball *ball, const struct params *p) {
    const wide one = wide_all(1), spin = ball->spin_unit;
    return (struct scales){
        .unit = state_of(ball->radius, spin, one, spin * spin),
        .offset_unit = state_of(ball->radius, wide_sqrt(setup_motion2(ball, p)), 0.5 * one, one),
        .energy = ball->gravity,
        .joules = ball->force_unit * ball->radius,
        .knots = pieces_knot_count(&ball->street_curve) + pieces_knot_count(&ball->shake_curve),
    };
}

/* Adds what these lanes need. */
static inline void setup_needs(struct needs *needs, const struct ball *ball, wide_mask lanes) {
    needs->round |= wide_any(lanes & ball->round);
    needs->uneven |= wide_any(lanes & ~ball->round);
    needs->exact |= wide_any(lanes & ball->exact);
    needs->arc_length |= wide_any(lanes & ~ball->exact);
    needs->damped |= wide_any(lanes & (ball->damping != 0));
    needs->guarded |= wide_any(lanes & (ball->free | ball->stops));
    needs->loose |= wide_any(lanes & (ball->sliding | ball->flying));
    needs->curved |= wide_any(lanes & ball->street_curve.present);
    needs->recorded |= wide_any(lanes & ball->shake_curve.present);
    while (wide_any(lanes & (ball->street.harmonics > (double)needs->harmonics)))
        needs->harmonics++;
}

static inline state setup_state(const struct ball *ball, const struct params *p) {
    const wide zero = wide_all(0);
    quat about_x = {zero, {zero, zero, zero}}, about_y = about_x, about_z = about_x;
    wide_sincos(0.5 * p->initial_q1, &about_x.v.x, &about_x.w);
    wide_sincos(0.5 * p->initial_q2, &about_y.v.y, &about_y.w);
    wide_sincos(0.5 * p->initial_q3, &about_z.v.z, &about_z.w);
    const quat orientation = quat_times(about_x, quat_times(about_y, about_z));
    state y = {{
        .x = p->initial_x,
        .z = p->initial_z,
        .spin = quat_turn(orientation, (vec3){p->initial_u1, p->initial_u2, p->initial_u3}),
        .attitude = quat_times(orientation, quat_conjugate(ball->body)),
        .clearance = wide_only(ball->free, p->initial_height / ball->radius),
    }};
    if (wide_any(ball->free)) {
        struct needs needs = {0};
        setup_needs(&needs, ball, ball->free);
        struct contact at = {0};
        contact_find(&at, ball, needs, &y);
        const vec3 rolling = vec3_cross(y.spin, contact_normal(&at));
        y.slip =
            vec3_select(ball->free, vec3_sub(setup_velocity(ball, p, rolling), rolling), y.slip);
    }
    return y;
}

/* The pace that does not depend on the state: that of the shaking, or of small swings in the
 * street's hollows or about the observer. Heavy damping slows the swings to a creep. */
static inline wide setup_steady_pace(const struct ball *ball) {
    const struct street *street = &ball->street;
    const wide n = street->harmonics;
    const wide hollow =
        street->bowl_bend + wide_abs(street->wave_bend) * n * (n + 1) * 0.5 + ball->curve_hollow;
    const wide pendulum = wide_sqrt(vec3_dot(ball->shift, ball->shift));
    const wide swing = wide_sqrt(ball_field(ball) * (wide_min(hollow, wide_all(1)) + pendulum));
    const wide creep = swing * swing * 4 / ball->damping;
    return wide_max(wide_min(creep, swing), ball->shake_omega);
}

#endif
