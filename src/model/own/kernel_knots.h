/* Keeps each step within one piece of each curve, where the equations are smooth. A step aims at
 * the next knot, going by the argument's slope and bend, and is taken again if it has passed one.
 * Where a curve jumps, a step stops just short of that, and a very short one crosses it.
 *
 * print.c gives own_arguments, with each track's curve, argument and slope; own_orders, the highest
 * derivative that is taken along each; and own_energy. */
#ifndef ROLLSWEEP_OWN_KERNEL_KNOTS_H
#define ROLLSWEEP_OWN_KERNEL_KNOTS_H

#include <float.h>

/* A step may miss a knot by at most this share of the pieces beside it. */
#define MOST_SLACK 0.01

WIDE_INLINE struct track *track_of(struct system *system, int index) {
    return (struct track *)(system->k + OWN_CONSTANTS) + index;
}

/* The last knot belongs to the table, so the piece after it starts a little later. */
static void piece_load(struct piece *piece, int lane, const struct curve *curve, int64_t number) {
    const struct cubic cubic =
        curve ? curve_piece(curve, number) : (struct cubic){.from = -INFINITY, .to = INFINITY};
    const bool ends = curve && !curve->periodic;
    const int64_t last = ends ? (int64_t)curve->count - 1 : 0;
    const double from = ends && number >= last ? nextafter(cubic.from, INFINITY) : cubic.from;
    const double to = ends && number == last - 1 ? nextafter(cubic.to, INFINITY) : cubic.to;
    piece->from[lane] = from > -FAR_AWAY ? from : -FAR_AWAY;
    piece->to[lane] = to < FAR_AWAY ? to : FAR_AWAY;
    piece->origin[lane] = cubic.origin;
    for (int k = 0; k < CURVE_ORDERS; k++)
        piece->c[k][lane] = cubic.c[k];
    piece->breaks[lane] = ends && (number == 0 || number == last);
}

static void track_find(struct track *track, wide addresses, wide_mask lanes) {
    FOR_EACH_LANE (i, lanes) {
        const struct curve *curve = own_curve_of(addresses[i]);
        const int64_t number = curve ? curve_find(curve, track->x[i]) : 0;
        track->number[i] = (double)number;
        track->knots[i] = curve ? (double)curve->count : 0;
        piece_load(&track->below, i, curve, number - 1);
        piece_load(&track->here, i, curve, number);
        piece_load(&track->above, i, curve, number + 1);
    }
}

static void track_shift(struct track *track, wide addresses, wide_mask lanes, int by) {
    struct piece *behind = by > 0 ? &track->below : &track->above;
    struct piece *ahead = by > 0 ? &track->above : &track->below;
    WIDE_UPDATE_ALL(behind, lanes, &track->here);
    WIDE_UPDATE_ALL(&track->here, lanes, ahead);
    track->number += wide_only(lanes, wide_all(by));
    FOR_EACH_LANE (i, lanes)
        piece_load(ahead, i, own_curve_of(addresses[i]), (int64_t)track->number[i] + by);
}

/* One end of the piece that a step is in. Distances count outwards from the step's start. */
struct border {
    wide distance, room; /* the latter is the length of the shorter piece beside it */
    wide slack;          /* within this a smooth knot counts as reached */
    wide_mask breaks;
};

/* The higher the derivative, the more it matters where a step ends. */
WIDE_INLINE struct border track_border(const struct system *system, const struct track *track,
                                       int order, int side) {
    const struct piece *here = &track->here, *next = side > 0 ? &track->above : &track->below;
    const wide share = order < 2 ? system->knot_slack : system->knot_slack * system->knot_slack;
    struct border border = {
        .distance = side > 0 ? here->to - track->x : track->x - here->from,
        .room = wide_min(here->to - here->from, next->to - next->from),
        .breaks = (side > 0 ? next : here)->breaks + (double)(order == CURVE_ORDERS - 1) > 0,
    };
    const wide round_off = 64 * DBL_EPSILON * wide_abs(side > 0 ? here->to : here->from);
    border.slack = wide_only(~border.breaks, wide_min(wide_fma(share, border.room, round_off),
                                                      MOST_SLACK * border.room));
    return border;
}

/* Makes `here` the piece that the argument is in or about to enter. That does not depend on which
 * it was before, and so not on when another lane's new case made it forget. */
WIDE_INLINE void track_place(const struct system *system, struct track *track, int order,
                             wide addresses) {
    const wide x = track->x;
    const wide_mask lost = ~((x >= track->below.from) & (x < track->above.to));
    if (wide_any(lost))
        track_find(track, addresses, lost);
    const wide_mask near = (x >= track->below.from) & (x < track->above.to);
    for (int round = 0; round < 2; round++) {
        const struct border high = track_border(system, track, order, 1),
                            low = track_border(system, track, order, -1);
        const wide rising = own_truth(track->slope > 0), falling = own_truth(track->slope < 0);
        const wide sense = rising - falling;
        const wide_mask up = near & (high.distance <= sense * high.slack);
        const wide_mask down = near & (low.distance < -sense * low.slack);
        if (!wide_any(up | down))
            break;
        if (wide_any(up))
            track_shift(track, addresses, up, 1);
        if (wide_any(down))
            track_shift(track, addresses, down, -1);
    }
}

/* How far the argument should go in a step, and how far it may. */
struct reach {
    wide aim, limit;
};

WIDE_INLINE struct reach border_reach(struct border border, const struct track *track, wide t) {
    const wide blur =
        1e-11 * border.room + 16 * DBL_EPSILON * (wide_abs(track->x) + wide_abs(track->slope) * t);
    const wide slack = wide_max(border.slack, 4 * blur);
    const wide distance = wide_max(border.distance, wide_all(0));
    const wide_mask short_of = border.breaks & (distance > slack);
    return (struct reach){
        wide_select(short_of, distance - 2 * blur,
                    distance + wide_only(distance <= slack, 0.5 * slack)),
        wide_select(short_of, distance - 0.5 * blur, distance + slack),
    };
}

WIDE_INLINE wide finite_or_0(wide x) {
    return wide_only(own_is_finite(x), x);
}

static wide system_survey(struct system *system, wide t, const state *y, const state *rate) {
    wide addresses[OWN_TRACKS], x[OWN_TRACKS], slopes[OWN_TRACKS];
    own_arguments(system->k, t, y->all, rate->all, addresses, x, slopes);
    wide longest = own_fold_horizon(wide_all(INFINITY), system->retake);
#pragma GCC unroll 1
    for (int i = 0; i < OWN_TRACKS; i++) {
        struct track *track = track_of(system, i);
        track->x = x[i];
        track->slope = finite_or_0(slopes[i]);
        const wide before = track->number;
        track_place(system, track, own_orders[i], addresses[i]);
        const wide passed = track->passed + own_truth(track->number != before);
        track->passed = wide_only(t > 0, wide_min(passed, track->knots));
        for (int side = -1; side <= 1; side += 2) {
            const struct border border = track_border(system, track, own_orders[i], side);
            const wide distance = border_reach(border, track, t).aim;
            const wide speed = (double)side * track->slope;
            const wide gain = (double)side * wide_only(t > 0, track->bend);
            const wide last_speed = wide_sqrt(speed * speed + 2 * gain * distance);
            longest = own_fold_horizon(longest, 2 * distance / (speed + last_speed));
        }
    }
    return longest;
}

/* The argument's distance from its start, as Hermite's cubic in the fraction of a step. */
struct path {
    wide first, rise, last; /* the slopes at the ends, and the distance at the end */
};

WIDE_INLINE wide path_at(struct path path, wide s) {
    const wide early = path.first - path.rise, late = path.last - path.rise;
    return s * (path.rise + (1 - s) * (early - s * (early + late)));
}

/* Of the parabola that ends where the cubic does after one more such step. */
WIDE_INLINE wide path_next_bend(struct path path, wide x) {
    const wide cubic = path.first + path.last - 2 * path.rise;
    const wide_mask counts = (wide_abs(cubic) > 64 * DBL_EPSILON * wide_abs(x)) &
                             (wide_abs(cubic) < wide_abs(path.last - path.first));
    return path.last - path.first + wide_only(counts, 5 * cubic);
}

/* The fraction of the step at which a path that goes too far is at its aim; else infinite. */
OWN_APART wide path_overrun(struct path path, struct reach reach) {
    const wide a = 3 * (path.first + path.last - 2 * path.rise);
    const wide half_b = 3 * path.rise - 2 * path.first - path.last;
    const wide peak = path.first / (wide_sqrt(half_b * half_b - a * path.first) - half_b);
    const wide later_peak = -2 * half_b / a; /* of a path that starts from rest */
    wide high = wide_select(path.rise > reach.limit, wide_all(1), wide_all(INFINITY));
    for (int i = 0; i < 2; i++) {
        const wide s = i ? peak : later_peak;
        wide_update(&high, (s > 0) & (s < 1) & (path_at(path, s) > reach.limit), s);
    }
    const wide_mask passes = high <= 1;
    wide low = wide_all(0);
    for (int i = 0; i < DBL_MANT_DIG && wide_any(passes); i++) {
        const wide middle = 0.5 * (low + high);
        const wide_mask beyond = path_at(path, middle) > reach.aim;
        wide_update(&high, passes & beyond, middle);
        wide_update(&low, passes & ~beyond, middle);
    }
    return high;
}

/* An argument that leaps, as mod(x, a) does, is closed in on by halves and then let pass. */
WIDE_INLINE wide track_overrun(const struct system *system, const struct track *track, int order,
                               wide t, wide h, struct path path) {
    wide fraction = wide_all(INFINITY);
    for (int side = 1; side >= -1; side -= 2) {
        const struct reach reach = border_reach(track_border(system, track, order, side), track, t);
        const wide hull = wide_max(wide_max(path.first, 3 * path.rise - path.last) / 3, path.rise);
        if (wide_any(hull > reach.limit))
            wide_update(&fraction, hull > reach.limit,
                        wide_min(path_overrun(path, reach), fraction));
        path = (struct path){-path.first, -path.rise, -path.last};
    }
    const wide_mask leaps =
        (fraction <= 1) & (wide_abs(path.rise) > 4 * (wide_abs(path.first) + wide_abs(path.last)));
    const wide_mask close = h <= 4e-9 * (t + system->step_max);
    return wide_select(leaps, wide_select(close, wide_all(INFINITY), wide_all(0.5)), fraction);
}

static wide system_review(struct system *system, wide_mask lanes, wide t, wide h, const state *end,
                          const state *rate) {
    wide addresses[OWN_TRACKS], x[OWN_TRACKS], slopes[OWN_TRACKS], fraction = wide_all(INFINITY);
    own_arguments(system->k, t + h, end->all, rate->all, addresses, x, slopes);
    /* A step that only makes up the last one's miss foretells less than that did. */
    const wide_mask telling = lanes & ((t == 0) | (h > 0.01 * system->last_h));
    wide_update(&system->last_h, lanes, h);
#pragma GCC unroll 1
    for (int i = 0; i < OWN_TRACKS; i++) {
        struct track *track = track_of(system, i);
        const wide slope = finite_or_0(slopes[i]);
        const struct path path = {h * track->slope, x[i] - track->x, h * slope};
        fraction = wide_min(track_overrun(system, track, own_orders[i], t, h, path), fraction);
        wide_update(&track->bend, telling, finite_or_0(path_next_bend(path, x[i]) / (h * h)));
    }
    /* The time must be able to tell the two steps apart, and the shorter from none. */
    const wide tick = 8 * DBL_EPSILON * (t + h), retake = wide_min(fraction * h, h - tick);
    system->retake = wide_select(lanes & (fraction <= 1) & (h > 2 * tick), wide_max(retake, tick),
                                 wide_all(INFINITY));
    return system->retake;
}

/* The energy less what it would be if the pieces had gone on where the step has left them. */
static wide system_sudden_work(struct system *system, wide t, const state *end) {
    if (!OWN_ENERGY_CURVES)
        return wide_all(0);
    wide addresses[OWN_TRACKS], x[OWN_TRACKS], slopes[OWN_TRACKS];
    own_arguments(system->k, t, end->all, end->all, addresses, x, slopes);
    wide_mask crossed[OWN_TRACKS], any = {0};
    for (int i = 0; i < OWN_TRACKS; i++) {
        const struct track *track = track_of(system, i);
        const wide_mask high = track_border(system, track, own_orders[i], 1).breaks,
                        low = track_border(system, track, own_orders[i], -1).breaks;
        any |= crossed[i] = (high & (x[i] >= track->here.to)) | (low & (x[i] < track->here.from));
    }
    if (!wide_any(any))
        return wide_all(0);
    struct system unbroken = *system;
    for (int i = 0; i < OWN_TRACKS; i++) {
        struct track *track = track_of(&unbroken, i);
        wide_update(&track->here.from, crossed[i], wide_all(-FAR_AWAY));
        wide_update(&track->here.to, crossed[i], wide_all(FAR_AWAY));
        wide_update(&track->below.to, crossed[i], track->below.from);
        wide_update(&track->above.to, crossed[i], track->above.from);
    }
    return wide_only(any, own_energy(system->k, t, end->all) - own_energy(unbroken.k, t, end->all));
}

static inline wide system_knots_passed(const struct system *system) {
    wide passed = wide_all(0);
    for (int i = 0; i < OWN_TRACKS; i++)
        passed += OWN_TRACK(system->k, i)->passed;
    return passed;
}

/* A lane may have got another curve. */
static inline void knots_setup(struct system *system) {
    const wide fourth_root = wide_sqrt(wide_sqrt(system->tolerance));
    system->knot_slack = fourth_root * wide_sqrt(fourth_root);
    for (int i = 0; i < OWN_TRACKS; i++) {
        struct track *track = track_of(system, i);
        track->below.from = track->here.from = track->above.from = wide_all(INFINITY);
    }
}

#endif
