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

static inline void setup_ball(struct ball *ball, const struct params *p) {
    const wide r = p->ball_radius, m = p->ball_mass, zero = wide_all(0);
    ball->street =
        street_of(p->street_amplitude, p->street_frequency, p->street_harmonics, p->street_bowl, r);
    ball->radius = r;
    ball->force_unit = m * r;
    ball->mu = p->observer_mass / m;
    ball->damping = p->ball_damping / (m * r * r);
    ball->inertia = (vec3){p->ball_inertia_x, p->ball_inertia_y, p->ball_inertia_z};
    ball->round = (ball->inertia.x == ball->inertia.y) & (ball->inertia.x == ball->inertia.z);
    ball->exact = p->kinematics == (double)KINEMATICS_EXACT;

    const vec3 observer = {p->observer_x, p->observer_y, p->observer_z};
    ball->body = setup_turn_to_x_axis(vec3_select(ball->round, observer, (vec3){zero, zero, zero}));
    ball->body.w = wide_select(ball->round, ball->body.w, wide_all(1));
    ball->observer = quat_turn(ball->body, observer);

    wide sin_azimuth, cos_azimuth, sin_elevation, cos_elevation;
    wide_sincos(p->shake_azimuth, &sin_azimuth, &cos_azimuth);
    wide_sincos(p->shake_elevation, &sin_elevation, &cos_elevation);
    const vec3 direction = {cos_elevation * cos_azimuth, sin_elevation,
                            cos_elevation * sin_azimuth};
    ball->gravity = p->gravity / r;
    ball->shake = vec3_scale(p->shake_acceleration / r, direction);
    ball->shake_omega = wide_select(p->shake_acceleration != 0, p->shake_omega, zero);
    ball->shake_phase = p->shake_phase;
}

/* docs/ball.md gives the units of the tolerance, and docs/chaos.md those of the offset. */
static inline struct scales setup_scales(const struct ball *ball, const struct params *p) {
    const vec3 u = {p->initial_u1, p->initial_u2, p->initial_u3};
    const wide field = ball_field(ball), one = wide_all(1), both = field + vec3_dot(u, u);
    const wide offset_spin2 = wide_select(both > 0, both, one);
    const wide spin2 = wide_select(field > 0, field, offset_spin2);
    return (struct scales){
        .unit = state_of(ball->radius, wide_sqrt(spin2), one, spin2),
        .offset_unit = state_of(ball->radius, wide_sqrt(offset_spin2), 0.5 * one, one),
        .energy = (1 + ball->mu) * ball->gravity,
        .joules = ball->force_unit * ball->radius,
    };
}

/* Adds what these lanes need. */
static inline void setup_needs(struct needs *needs, const struct ball *ball, wide_mask lanes) {
    needs->round |= wide_any(lanes & ball->round);
    needs->uneven |= wide_any(lanes & ~ball->round);
    needs->exact |= wide_any(lanes & ball->exact);
    needs->arc_length |= wide_any(lanes & ~ball->exact);
    needs->damped |= wide_any(lanes & (ball->damping != 0));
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
    return (state){{
        .x = p->initial_x,
        .z = p->initial_z,
        .spin = quat_turn(orientation, (vec3){p->initial_u1, p->initial_u2, p->initial_u3}),
        .attitude = quat_times(orientation, quat_conjugate(ball->body)),
    }};
}

/* The pace that does not depend on the state: that of the shaking, or of small swings in the
 * street's hollows or about the observer. Heavy damping slows the swings to a creep. */
static inline wide setup_steady_pace(const struct ball *ball) {
    const struct street *street = &ball->street;
    const wide n = street->harmonics, mass = 1 + ball->mu;
    const wide hollow = street->bowl_bend + wide_abs(street->wave_bend) * n * (n + 1) * 0.5;
    const wide pendulum = ball->mu * wide_sqrt(vec3_dot(ball->observer, ball->observer));
    const wide swing =
        wide_sqrt(ball_field(ball) * (wide_min(hollow, wide_all(1)) + pendulum / mass));
    const wide creep = swing * swing * 4 * mass / ball->damping;
    return wide_max(wide_min(creep, swing), ball->shake_omega);
}

#endif
