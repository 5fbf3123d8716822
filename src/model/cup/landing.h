/* Lengthens a safe step to the very impact, if it can prove which gap closes first, and when.
 * docs/cup-method.md has the proof. */
#ifndef ROLLSWEEP_CUP_LANDING_H
#define ROLLSWEEP_CUP_LANDING_H

#include "model/cup/search.h"

/* The most that the tilt may change in such a step; a larger angle's round-off would blur the gap.
 */
#define LONGEST_TILT 8.0

/* The gap that is expected to close: at the wall that limits the safe step, of the corner that
 * stands out most after that step. All times count from the start of the step. */
struct target {
    wide safe;             /* no gap closes before this */
    wide others;           /* and none at another wall before this */
    wide half, normal[2];  /* of the wall, at the start */
    wide angle, tilt_rate; /* the corner's reach is die_radius cos(angle + tilt_rate h) */
};

WIDE_INLINE struct target target_of(const struct system *sys, const struct motion *m,
                                    struct pose pose, const wide clear[WALLS]) {
    const wide upright = wide_min(clear[0], clear[2]), across = wide_min(clear[1], clear[3]);
    const wide opposite = wide_min(wide_max(clear[0], clear[2]), wide_max(clear[1], clear[3]));
    const wide_mask sideways = across < upright;
    const wide side = wide_select(sideways, clear[3] - clear[1], clear[2] - clear[0]);
    turn_pair(pose.normal_x, sideways, side);
    turn_pair(pose.normal_y, sideways, side);
    const wide safe = wide_min(upright, across), tilt_rate = m->v[Q_DIE] - m->v[Q_CUP];
    const wide angle = m->q[Q_DIE] - m->q[Q_CUP] - M_PI_4;
    return (struct target){
        .safe = safe,
        .others = wide_min(wide_max(upright, across), opposite),
        .half = wide_select(sideways, sys->half[1], sys->half[0]),
        .normal = {pose.normal_x[0], pose.normal_y[0]},
        .angle = less_turns(angle, 0.25 * nearest_turns(4 * (angle + tilt_rate * safe))),
        .tilt_rate = tilt_rate,
    };
}

/* The target's gap about some time. It is exact unless the cup has turned by more than pi/4, or the
 * corner is farther than that from pointing at the wall. */
struct glimpse {
    wide c[5];             /* Taylor coefficients, the last without the offset's part */
    struct expansion room; /* from the die's centre to the wall */
};

/* At h after the motion m, where `s` is the shaking over that time. */
WIDE_INLINE struct glimpse glimpse_at(const struct system *sys, struct motion m, struct wave wave,
                                      const struct target *to, struct shaking s, wide h) {
    fly_under(sys, &m, s, h);
    const struct course course = course_of(sys, m.v, wave_after(sys, wave, s));

    wide sine, cosine;
    wide_sincos_small(m.v[Q_CUP] * h, &sine, &cosine);
    const wide x = to->normal[Q_X] * cosine - to->normal[Q_Y] * sine;
    const wide y = to->normal[Q_Y] * cosine + to->normal[Q_X] * sine;
    struct pose wall = {.normal_x = {x, -y}, .normal_y = {y, x}};
    for (int axis = 0; axis < 2; axis++)
        wall.offset[axis] = along_normal(&wall, axis, m.q);
    struct expansion room = expand_offset(&wall, 0, &course, m.v[Q_CUP]);
    room.c[0] += to->half;

    wide_sincos_small(to->angle + to->tilt_rate * h, &sine, &cosine);
    const wide reach = sys->die_radius * cosine, retreat = sys->die_radius * to->tilt_rate * sine;
    const wide square = to->tilt_rate * to->tilt_rate, bend = 0.5 * square * reach;
    return (struct glimpse){{room.c[0] - reach, room.c[1] + retreat, room.c[2] + bend,
                             room.c[3] - (1. / 6) * square * retreat, (-1. / 12) * square * bend},
                            room};
}

/* The terms of a glimpse after the linear one. */
WIDE_INLINE wide curved_part(const wide *c, wide h) {
    const wide square = h * h;
    return square * (c[2] + h * c[3] + square * c[4]);
}

/* From a glimpse at the end of the safe step: its parabola's zero, and one step of Newton's method.
 * Nothing relies on this being right. */
WIDE_INLINE wide guess_landing(const struct target *to, const struct glimpse *gap) {
    const wide *c = gap->c;
    const wide h =
        2 * c[0] / (wide_sqrt(wide_max(c[1] * c[1] - 4 * c[0] * c[2], wide_all(0))) - c[1]);
    const wide value = c[0] + h * c[1] + curved_part(c, h);
    const wide slope = c[1] + h * 2 * c[2] + h * h * (3 * c[3] + h * 4 * c[4]);
    return wide_max(wide_min(to->safe + h - value / slope, to->others), to->safe);
}

/* Whether the gap is zero to round-off at h from a glimpse, with all that its terms leave out. */
WIDE_INLINE wide_mask closes_at(const struct system *sys, const struct target *to,
                                struct offset_bounds most, const struct glimpse *gap, wide h) {
    const wide *c = gap->c, tilt = to->tilt_rate * h, square = tilt * tilt;
    const wide remainder = most.fourth * (1. / 24) * ((h * h) * (h * h)) +
                           sys->die_radius * (1. / 120) * wide_abs(tilt) * (square * square);
    return wide_abs(c[0] + h * c[1] + curved_part(c, h)) + remainder <= 0.25 * sys->closed;
}

/* Whether it only falls, from `back` before a glimpse to `on` after it. */
WIDE_INLINE wide_mask falls_over(const struct system *sys, const struct target *to,
                                 struct offset_bounds most, const struct glimpse *gap, wide back,
                                 wide on) {
    /* The most by which the gap's rate can change, on average, on the way back and on the way on */
    const wide *room = gap->room.c, zero = wide_all(0);
    const wide before =
        back * (3 * wide_max(room[3], zero) + most.fourth * (1. / 6) * back) - 2 * room[2];
    const wide after = most.second + sys->die_radius * to->tilt_rate * to->tilt_rate;
    const wide_mask in_cup = gap->c[0] > -0.5 * sys->die_size;
    return in_cup & (gap->c[1] + wide_max(zero, before) * back + after * on < 0);
}

/* From a glimpse at the guess: the time of the impact if that is proven, or else the safe step. */
WIDE_INLINE wide landing_time(const struct system *sys, const struct target *to, const wide *v,
                              struct offset_bounds most, wide guess, const struct glimpse *gap) {
    const wide *c = gap->c, per_rate = -1 / c[1];
    wide h = c[0] * per_rate;
    for (int round = 0; round < 2; round++)
        h = (c[0] + curved_part(c, h)) * per_rate;
    const wide time = guess + h, miss = wide_abs(h), turning = wide_abs(to->tilt_rate);

    const wide_mask exact = (wide_abs(v[Q_CUP]) * guess <= M_PI_4) &
                            (turning * guess <= LONGEST_TILT) & (sys->record_scale == 0);
    const wide_mask outermost =
        wide_abs(to->angle + to->tilt_rate * guess) + turning * miss <= M_PI_4;
    const wide_mask first = (time > to->safe) & (time <= to->others);
    const wide_mask proven = exact & outermost & first & closes_at(sys, to, most, gap, h) &
                             falls_over(sys, to, most, gap, guess - to->safe, miss);
    /* A slow corner may come to rest where a step ends, which round-off must not choose. */
    const wide_mask brisk = c[1] * c[1] > 8 * agitation(sys, v) * sys->touching;
    return wide_select(proven & brisk, time, to->safe);
}

#endif
