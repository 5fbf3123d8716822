/* How long a wall is sure to stay clear of a die in flight. docs/cup-method.md has the proof. */
#ifndef ROLLSWEEP_CUP_SEARCH_H
#define ROLLSWEEP_CUP_SEARCH_H

#include "model/cup/equations.h"

/* ---- The die's centre ---- */

/* The Taylor coefficients of an offset in time, but for a record's part in them. */
struct expansion {
    wide c[4];
};

/* The derivatives of (x, y), from the first to the third. */
struct course {
    wide speed[2], acceleration[2], jerk[2];
};

WIDE_INLINE struct course course_of(const struct system *sys, const wide *v, struct wave now) {
    struct course course;
    for (int j = Q_X; j <= Q_Y; j++) {
        course.speed[j] = v[j];
        course.acceleration[j] = forcing(sys, j, wide_all(1), now.even);
        course.jerk[j] = forcing(sys, j, wide_all(0), wave_slope(sys, now));
    }
    return course;
}

/* By Leibniz's rule, with a normal that turns at the cup's `spin`. */
WIDE_INLINE struct expansion expand_offset(const struct pose *pose, int axis,
                                           const struct course *course, wide spin) {
    wide speed[2], acceleration[2];
    for (int k = 0; k < 2; k++) {
        speed[k] = along_normal(pose, k, course->speed);
        acceleration[k] = along_normal(pose, k, course->acceleration);
    }
    const wide offset = pose->offset[axis], turning = spin * quarter(pose->offset, axis + 1);
    const wide third =
        along_normal(pose, axis, course->jerk) +
        spin * (3 * quarter(acceleration, axis + 1) - spin * (3 * speed[axis] + turning));
    return (struct expansion){{
        offset,
        speed[axis] + turning,
        0.5 * acceleration[axis] + spin * (quarter(speed, axis + 1) - 0.5 * spin * offset),
        third * (1. / 6),
    }};
}

/* Bounds on the size of every offset's second derivative, and of the fourth without a record's
 * part. They hold for a given time of flight, while the die's centre is in the cup. */
struct offset_bounds {
    wide second, fourth;
};

WIDE_INLINE struct offset_bounds offset_bounds_of(const struct system *sys, const wide *v,
                                                  wide time) {
    const wide spin = wide_abs(v[Q_CUP]), turning = spin * sys->cup_radius;
    const wide acceleration = sys->acceleration_max;
    const wide speed = wide_abs(v[Q_X]) + wide_abs(v[Q_Y]) + acceleration * time;
    const wide jerk = wide_abs(sys->shake) * sys->shake_omega;
    return (struct offset_bounds){
        .second = acceleration + spin * (2 * speed + turning),
        .fourth = jerk * sys->shake_omega +
                  spin * (4 * jerk + spin * (6 * acceleration + spin * (4 * speed + 2 * turning))),
    };
}

/* ---- The die's corners ---- */

/* A lower bound on a gap is gap + rate h - bound h^2 / 2; a line is that without the last term. */
struct line {
    wide value, rate;
};

WIDE_INLINE wide lower_bound(struct line gap, wide bound, wide h) {
    return gap.value + h * (gap.rate - 0.5 * bound * h);
}

/* The last h at which that bound is zero, in the form that does not cancel. */
WIDE_INLINE wide closing_time(struct line gap, wide bound) {
    const wide sum = wide_sqrt(gap.rate * gap.rate + 2 * bound * gap.value) + wide_abs(gap.rate);
    const wide_mask approaching = gap.rate < 0;
    return wide_select(approaching, 2 * gap.value, sum) / wide_select(approaching, sum, bound);
}

WIDE_INLINE struct line line_less(struct line a, struct line b) {
    return (struct line){a.value - b.value, a.rate - b.rate};
}

WIDE_INLINE struct line line_select(wide_mask mask, struct line yes, struct line no) {
    return (struct line){wide_select(mask, yes.value, no.value),
                         wide_select(mask, yes.rate, no.rate)};
}

/* Bounds the die's reach towards every wall, for all time. Of the two corners that face a wall,
 * one is leaving and the other is coming. The bound is the tangent to the first's reach until
 * `handover`, the tangent to the second's until `peak`, and then the die's radius. */
struct envelope {
    struct line leaving, coming, radius;
    wide handover, peak;
};

/* The derivative of |reach[k]| by the die's angle. */
WIDE_INLINE wide facing_slope(const struct pose *pose, int k) {
    return real_signed(quarter(pose->reach, k + 1), pose->reach[k]);
}

/* Its times are at most `limit`, which also stands in for 0 / 0. */
WIDE_INLINE struct envelope envelope_of(const struct system *sys, const struct pose *pose,
                                        wide tilt_rate, wide limit) {
    const wide_mask first_leaves =
        facing_slope(pose, 0) * tilt_rate < facing_slope(pose, 1) * tilt_rate;
    const wide leaving = wide_abs(wide_select(first_leaves, pose->reach[0], pose->reach[1]));
    const wide coming = wide_abs(wide_select(first_leaves, pose->reach[1], pose->reach[0]));
    const wide turning = wide_abs(tilt_rate), zero = wide_all(0);
    const wide both = leaving + coming, per_all = 1 / (both * leaving * turning);
    return (struct envelope){
        .leaving = {leaving, -coming * turning},
        .coming = {coming, leaving * turning},
        .radius = {sys->die_radius, zero},
        .handover = wide_min(wide_max(zero, (leaving - coming) * leaving * per_all), limit),
        .peak = wide_min(wide_max(zero, (sys->die_radius - coming) * both * per_all), limit),
    };
}

/* ---- The gaps ---- */

/* Bounds a record's acceleration along a normal that turns at `spin` until `limit`. */
WIDE_INLINE wide record_bound(const struct system *sys, const struct pose *pose, int axis,
                              wide spin, wide limit) {
    const wide share = along_shake(sys, (wide[]){pose->normal_x[axis], pose->normal_y[axis]});
    return sys->record_max * wide_min(wide_abs(share) + wide_abs(spin) * limit, wide_all(1));
}

/* The `bound` of a wall's lower bound until `limit`; `offset` and `record` are those of its axis.
 */
WIDE_INLINE wide wall_bound(const struct expansion *offset, wide record, int wall,
                            struct offset_bounds most, wide limit) {
    const wide zero = wide_all(0), rest = most.fourth * limit * limit * (1. / 12) + record;
    const wide now = offset->c[2], last = now + offset->c[3] * limit;
    const wide least = wall & 2 ? -wide_max(now, last) : wide_min(now, last);
    return wide_min(wide_max(zero, rest - 2 * least), most.second);
}

/* No gap at a wall closes before this time. The `room` is from the die's centre to that wall. */
WIDE_INLINE wide clear_time(const struct envelope *die, struct line room, wide bound, wide limit) {
    /* A gap that round-off made negative counts as zero. */
    room.value = wide_max(room.value, wide_max(die->leaving.value, die->coming.value));
    /* Each piece is concave, so it has no zero if it is clear at its end. */
    const struct line first = line_less(room, die->leaving), last = line_less(room, die->radius);
    const struct line later =
        line_select(lower_bound(last, bound, die->peak) > 0, last, line_less(room, die->coming));
    const struct line piece =
        line_select(lower_bound(first, bound, die->handover) >= 0, later, first);
    /* A time of 0 / 0 belongs to a gap that never changes. */
    return wide_min(closing_time(piece, bound), limit);
}

#endif
