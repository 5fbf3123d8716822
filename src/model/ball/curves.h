/* The ball's measured street and recorded shaking, as solve/knots.h asks about them. It is a part
 * of system.c, whose types it uses. */
#ifndef ROLLSWEEP_BALL_CURVES_H
#define ROLLSWEEP_BALL_CURVES_H

#include "curve/hollows.h"

/* A ball may start on a table's last knot too. */
static inline void start_street(struct ball *ball, int i, const struct curve *curve,
                                const struct params *p) {
    const double scale = p->street_curve_scale[i], x = p->initial_x[i];
    const bool at_end = curve && !curve->periodic && x == curve->x[curve->count - 1];
    pieces_start(&ball->street_curve, i, curve, curve ? scale : 0,
                 at_end ? curve->x[curve->count - 2] : x);
    ball->curve_hollow[i] = curve ? p->ball_radius[i] * hollows_bend(curve, scale) : 0;
}

/* A record that shakes nothing has no knots to stop at. */
static inline void start_shaking(struct ball *ball, int i, const struct curve *curve,
                                 const struct params *p) {
    const double peak = curve ? curve_peak(curve, 0) : 1;
    const bool shakes = curve && isnormal(peak) && p->shake_acceleration[i] != 0;
    pieces_start(&ball->shake_curve, i, shakes ? curve : NULL, shakes ? 1 / peak : 0, 0);
    ball->shake_peak[i] = curve && !shakes ? 0 : peak;
    ball->shake_rate[i] = shakes ? curve_peak(curve, 1) / peak : 0;
}

static inline void system_start_curves(struct system *system, const struct curves *curves,
                                       const struct params *p, wide_mask lanes) {
    FOR_EACH_LANE (i, lanes) {
        start_street(&system->ball, i, curves_chosen(curves, p->street_curve[i]), p);
        start_shaking(&system->ball, i, curves_chosen(curves, p->shake_curve[i]), p);
    }
    system->knotted = system->ball.street_curve.present | system->ball.shake_curve.present;
}

WIDE_INLINE wide_mask system_knotted(const struct system *system) {
    return system->knotted;
}

WIDE_INLINE wide system_knot_time(const struct system *system) {
    return system->ball.shake_curve.to;
}

/* The shaking jumps only at the ends of a table. */
static inline wide_mask system_pass_time(struct system *system, wide_mask lanes, wide t) {
    struct pieces *pieces = &system->ball.shake_curve;
    const wide_mask begins = pieces_outside(pieces);
    pieces_seek(pieces, lanes, t);
    return begins | pieces_outside(pieces);
}

/* The contact point's speed changes with every bend, and the centre's hardly does. So this asks
 * when the centre, at its present acceleration, is where it would be for a contact at the goal. */
static inline wide system_time_to_place(const struct system *system, struct needs needs,
                                        const state *y, const state *rate, wide goal) {
    const struct ball *ball = &system->ball;
    state there = *y;
    there.x = wide_select(ball->street_curve.present, goal, y->x);
    struct contact at = {0}, then = {0};
    contact_find(&at, ball, needs, y);
    contact_find(&then, ball, needs, &there);
    const vec3 n = contact_normal(&at), n_rate = normal_rate(&at, ball, needs, y);

    wide acceleration = vec3_cross(rate->spin, n).x + vec3_cross(y->spin, n_rate).x;
    if (needs.loose) {
        const wide slides =
            rate->slip.y * at.heading.x + y->slip.y * rate->slip.x * at.per_heading_length;
        acceleration += wide_select(ball->sliding, slides, rate->slip.x);
    }
    /* With `arc_length` it is the contact point that moves evenly. */
    wide_update(&acceleration, ~ball->exact, -rate->spin.z * n.y);
    const wide speed =
        contact_rolling(&at, ball, needs, y).rate.x + wide_only(ball->exact, n_rate.x);
    const wide way =
        (there.x - y->x) / ball->radius + wide_only(ball->exact, contact_normal(&then).x - n.x);
    const wide last_speed = wide_sqrt(wide_fma(speed, speed, 2 * acceleration * way));
    return 2 * way / (speed + wide_select(way > 0, last_speed, -last_speed));
}

#endif
