/* Where the ball touches the street, and how that point moves; docs/ball.md derives it. */
#ifndef ROLLSWEEP_BALL_CONTACT_H
#define ROLLSWEEP_BALL_CONTACT_H

#include "model/ball/state.h"

/* The functions below fill it in, in their order. What is quicker to compute again than to store
 * has a function instead. */
struct contact {
    struct profile x, z; /* of the street, along each axis */
    wide normal_y;
    wide per_arc_x, per_arc_z; /* with `arc_length`, the cosines of the two slopes */

    /* Only if some lane is loose. A ball that does not slide has any heading. */
    wide heading_length, per_heading_length; /* of the vector in the state */
    vec3 heading, slip;
    wide rise;

    wide x_times, z_times, per_determinant; /* with `exact`, x' and z' by Cramer's rule */
};

WIDE_INLINE struct profile profile_with_curve(const struct ball *ball, struct profile f, wide x) {
    const struct pieces *curve = &ball->street_curve;
    wide_update(&f.height, curve->present, f.height + pieces_value(curve, x, 0));
    wide_update(&f.slope, curve->present, f.slope + pieces_value(curve, x, 1));
    wide_update(&f.bend, curve->present, wide_fma(ball->radius, pieces_value(curve, x, 2), f.bend));
    return f;
}

WIDE_INLINE void contact_survey(struct contact *at, const struct ball *ball, struct needs needs,
                                const state *y, struct phase x, struct phase z, bool heights) {
    struct profile along_x = street_profile(&ball->street, needs.harmonics, y->x, x);
    const struct profile along_z = street_profile(&ball->street, needs.harmonics, y->z, z);
    if (needs.curved)
        along_x = profile_with_curve(ball, along_x, y->x);
    at->x.slope = along_x.slope, at->x.bend = along_x.bend;
    at->z.slope = along_z.slope, at->z.bend = along_z.bend;
    if (heights)
        at->x.height = along_x.height, at->z.height = along_z.height;
}

WIDE_INLINE wide contact_height(const struct contact *at) {
    return at->x.height + at->z.height;
}

WIDE_INLINE vec3 along_street(const struct contact *at, wide x_rate, wide z_rate) {
    return (vec3){x_rate, wide_fma(at->x.slope, x_rate, at->z.slope * z_rate), z_rate};
}

/* The state's vector along the heading. */
WIDE_INLINE vec3 heading_vector(const struct contact *at, const struct ball *ball, const state *y) {
    return along_street(at, wide_select(ball->sliding, y->slip.x, wide_all(1)),
                        wide_only(ball->sliding, y->slip.z));
}

/* All the square roots. */
WIDE_INLINE void contact_measure(struct contact *at, const struct ball *ball, struct needs needs,
                                 const state *y) {
    const wide one = wide_all(1), arc2_z = wide_fma(at->z.slope, at->z.slope, one);
    at->normal_y = 1 / wide_sqrt(wide_fma(at->x.slope, at->x.slope, arc2_z));
    if (needs.arc_length) {
        at->per_arc_x = wide_inverse_root(wide_fma(at->x.slope, at->x.slope, one));
        at->per_arc_z = wide_inverse_root(arc2_z);
    }
    if (needs.loose) {
        const vec3 along = heading_vector(at, ball, y);
        at->heading_length = wide_sqrt(vec3_dot(along, along));
        at->per_heading_length = 1 / at->heading_length;
    }
}

/* It is also the way from the contact point to the centre. */
WIDE_INLINE vec3 contact_normal(const struct contact *at) {
    const wide down = -at->normal_y;
    return (vec3){at->x.slope * down, at->normal_y, at->z.slope * down};
}

/* The velocity of the ball's point at `place` from the contact point. */
WIDE_INLINE vec3 velocity_at(const struct contact *at, struct needs needs, vec3 w, vec3 place) {
    return needs.loose ? vec3_add(vec3_cross(w, place), at->slip) : vec3_cross(w, place);
}

/* The centre moves at v = contact' + n' + (0, rise, 0), whose x and z rows are a 2 x 2 system. */
WIDE_INLINE void contact_gear(struct contact *at, const struct ball *ball, struct needs needs,
                              const state *y) {
    if (needs.loose) {
        at->heading = vec3_scale(at->per_heading_length, heading_vector(at, ball, y));
        at->slip = vec3_select(ball->sliding, vec3_scale(y->slip.y, at->heading), y->slip);
        at->rise = wide_only(ball->flying, at->slip.y - along_street(at, at->slip.x, at->slip.z).y);
    }
    if (!needs.exact)
        return;
    const vec3 n = contact_normal(at), v = velocity_at(at, needs, y->spin, n);
    const wide one = wide_all(1), bend_x = at->x.bend * n.y, bend_z = at->z.bend * n.y;
    const wide xx = wide_fma(bend_x, wide_fma(n.x, n.x, -one), one), xz = bend_z * (n.x * n.z);
    const wide zz = wide_fma(bend_z, wide_fma(n.z, n.z, -one), one), zx = bend_x * (n.x * n.z);
    at->per_determinant = 1 / wide_fnma(xz, zx, xx * zz);
    at->x_times = wide_fnma(xz, v.z, zz * v.x);
    at->z_times = wide_fnma(zx, v.x, xx * v.z);
}

struct rolling {
    vec3 rate; /* of the contact point */
    vec3 foot; /* v - n', which with `exact` kinematics is that rate plus the rise */
};

WIDE_INLINE struct rolling roll_exactly(const struct contact *at, struct needs needs) {
    const vec3 rate =
        along_street(at, at->per_determinant * at->x_times, at->per_determinant * at->z_times);
    return (struct rolling){rate, {rate.x, needs.loose ? rate.y + at->rise : rate.y, rate.z}};
}

/* The shortcut that unrolls the ball's circumference along each axis by itself. */
WIDE_INLINE struct rolling roll_by_arc_length(const struct contact *at, vec3 w) {
    const vec3 n = contact_normal(at);
    const vec3 rate = along_street(at, -w.z * at->per_arc_x, w.x * at->per_arc_z);
    const wide tilt_x = at->x.bend * n.y * rate.x, tilt_z = at->z.bend * n.y * rate.z;
    const wide along = wide_fma(n.x, tilt_x, n.z * tilt_z);
    const vec3 minus_n_rate = {wide_fnma(along, n.x, tilt_x), -along * n.y,
                               wide_fnma(along, n.z, tilt_z)};
    return (struct rolling){rate, vec3_cross_add(w, n, minus_n_rate)};
}

WIDE_INLINE struct rolling contact_rolling(const struct contact *at, const struct ball *ball,
                                           struct needs needs, const state *y) {
    if (!needs.arc_length)
        return roll_exactly(at, needs);
    const struct rolling arc = roll_by_arc_length(at, y->spin);
    if (!needs.exact)
        return arc;
    const struct rolling exact = roll_exactly(at, needs);
    return (struct rolling){vec3_select(ball->exact, exact.rate, arc.rate),
                            vec3_select(ball->exact, exact.foot, arc.foot)};
}

WIDE_INLINE vec3 normal_rate(const struct contact *at, const struct ball *ball, struct needs needs,
                             const state *y) {
    return vec3_sub(velocity_at(at, needs, y->spin, contact_normal(at)),
                    contact_rolling(at, ball, needs, y).foot);
}

/* All of it at once. */
WIDE_INLINE void contact_find(struct contact *at, const struct ball *ball, struct needs needs,
                              const state *y) {
    contact_survey(at, ball, needs, y, street_phase(&ball->street, y->x),
                   street_phase(&ball->street, y->z), true);
    contact_measure(at, ball, needs, y);
    contact_gear(at, ball, needs, y);
}

#endif
