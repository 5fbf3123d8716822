/* Ends steps at the knots of curves, where the equations are not smooth, and passes those.
 *
 * A knot in time is known beforehand. At a knot in place, the step is aimed to end a little short,
 * and Heun's rule takes the state the rest of the way; a step that goes too far is taken again. So
 * no sample is from the wrong piece. The rates are continuous in place, and the neighbour for
 * `lyapunov` therefore changes its piece together with the case. */
#ifndef ROLLSWEEP_KNOTS_H
#define ROLLSWEEP_KNOTS_H

#include "solve/events.h"

/* Each knot that is passed allows this many steps beyond max_steps, up to as many knots as the
 * curves have. So a whole table fits at any length, and laps of one cannot go on for ever. */
#define STEPS_PER_KNOT 8.0

#ifdef SYSTEM_KNOTS

static inline wide knots_spare_steps(const struct batch *batch) {
    return STEPS_PER_KNOT * wide_min(batch->knots, batch->scales.knots);
}

/* The time beyond which no step may go. */
WIDE_INLINE wide knots_limit(const struct batch *batch) {
    return wide_min(system_knot_time(&batch->system), batch->params.duration);
}

#ifdef SYSTEM_PLACE

/* The place may be beyond its piece by the slack, which no result can tell. It is aimed at half of
 * that, and gets another piece from a quarter on: round-off at rest on a knot changes nothing. */
struct bounds {
    wide from, to, slack;
    wide_mask lanes;
};

static inline struct bounds knots_bounds(const struct batch *batch, const state *y) {
    const struct pieces *pieces = system_place_pieces(&batch->system);
    const wide unit = batch->scales.unit.all[SYSTEM_PLACE];
    const wide round_off = 64 * DBL_EPSILON * (wide_abs(y->all[SYSTEM_PLACE]) + unit);
    return (struct bounds){pieces->from, pieces->to,
                           wide_max(1e-9 * wide_min(pieces->to - pieces->from, unit), round_off),
                           pieces->present};
}

WIDE_INLINE wide bounds_goal(const struct bounds *bounds, wide_mask rising) {
    return wide_select(rising, bounds->to + 0.5 * bounds->slack,
                       bounds->from - 0.5 * bounds->slack);
}

WIDE_INLINE wide_mask bounds_left(const struct bounds *bounds, wide x) {
    return bounds->lanes & (wide_max(x - bounds->to, bounds->from - x) > 0.25 * bounds->slack);
}

/* The share of a step that Heun's rule may add. Its error goes as the cube. */
static inline wide knots_share(const struct batch *batch) {
    const wide root = wide_sqrt(wide_sqrt(batch->params.tolerance));
    return wide_min(2 * root * wide_sqrt(root), wide_all(1e-3));
}

static inline wide knots_short_of(const struct batch *batch, wide time) {
    return time - 0.5 * knots_share(batch) * time;
}

/* The longest step from y, at the time t, that should stay on its piece. */
static wide knots_horizon(const struct batch *batch, struct needs needs, wide t, const state *y,
                          const state *rate) {
    const struct bounds bounds = knots_bounds(batch, y);
    if (!wide_any(bounds.lanes))
        return wide_all(INFINITY);
    const wide goal = bounds_goal(&bounds, rate->all[SYSTEM_PLACE] > 0);
    const wide wait = system_time_to_place(&batch->system, needs, y, rate, goal);
    return wide_select(bounds.lanes & (wait > 0) & (wait < INFINITY),
                       wide_max(knots_short_of(batch, wait), 16 * DBL_EPSILON * t),
                       wide_all(INFINITY));
}

/* The place during a step, as Hermite's cubic in the step's fraction. */
struct course {
    wide first, last, first_slope, last_slope;
};

/* The fraction to which a step must be cut, so that it does not go beyond `bound` in the direction
 * `side`; else 1. The cubic may be wrong by `doubt`, so a step ends where it turns near the bound.
 */
static wide course_cut(const struct course *course, double side, wide bound, wide slack) {
    const wide rise = course->last - course->first, last = side * (course->last - bound);
    const wide cubic = course->first_slope + course->last_slope - 2 * rise;
    const wide square = rise - course->first_slope - cubic, goal = 0.5 * slack;
    const struct quartic beyond = {{side * (course->first - bound) - goal,
                                    side * course->first_slope, side * square, side * cubic}};
    const struct peak turn = guard_bulge(&beyond, wide_all(0));
    const wide hump = turn.at * (1 - turn.at);
    const wide doubt = 0.25 * (wide_abs(square) + wide_abs(cubic)) * hump * hump;
    const wide_mask turns = turn.value + doubt > goal;
    const wide root = guard_root(&beyond, wide_select(turns, turn.at, wide_all(1)));
    return wide_select(turns & (turn.value <= 0), turn.at,
                       wide_select(turns | (last > slack), root, wide_all(1)));
}

/* Whether a step may have been beyond its bounds. One that goes one way is furthest at its end. */
WIDE_INLINE wide_mask course_strays(const struct course *course, const struct bounds *bounds) {
    const wide first = course->first_slope, last = course->last_slope;
    const wide middle = 3 * (course->last - course->first) - first - last;
    const wide_mask one_way = (first * middle > 0) & (last * middle > 0);
    const wide reach = wide_only(~one_way, wide_abs(first) + wide_abs(middle) + wide_abs(last));
    return wide_max(course->last - bounds->to, bounds->from - course->last) + reach > bounds->slack;
}

static void knots_retake(struct verdict *verdict, const struct batch *batch, wide_mask lanes,
                         const struct segment *segment, const struct course *course,
                         const struct bounds *bounds) {
    const wide cut = wide_min(course_cut(course, 1, bounds->to, bounds->slack),
                              course_cut(course, -1, bounds->from, bounds->slack));
    const wide h = segment->h, shortest_h = 16 * DBL_EPSILON * (segment->t + h);
    lanes &= (cut < 1) & (h > 2 * shortest_h);
    const wide aim = wide_max(knots_short_of(batch, wide_max(cut, wide_all(1e-6)) * h), shortest_h);
    wide_update(&verdict->aim, lanes & ~verdict->retake, h);
    wide_update(&verdict->aim, lanes, wide_min(wide_min(aim, h - shortest_h), verdict->aim));
    verdict->retake |= lanes;
    verdict->fires &= ~lanes;
    verdict->delay = wide_only(~lanes, verdict->delay);
}

/* A step's start or end. */
struct step_end {
    const state *y, *rate;
};

/* Adds to what the guards say of a good segment, in these lanes. A `stiff` one cannot be
 * lengthened by an explicit rule. */
static void knots_judge(struct verdict *verdict, const struct batch *batch, wide_mask lanes,
                        const struct segment *segment, struct step_end start, struct step_end end,
                        bool stiff) {
    const struct bounds bounds = knots_bounds(batch, end.y);
    lanes &= bounds.lanes;
    if (!wide_any(lanes))
        return;
    const wide h = segment->h, speed = end.rate->all[SYSTEM_PLACE];
    const struct course course = {start.y->all[SYSTEM_PLACE], end.y->all[SYSTEM_PLACE],
                                  h * start.rate->all[SYSTEM_PLACE], h * speed};
    const wide_mask strays = lanes & course_strays(&course, &bounds);
    if (wide_any(strays))
        knots_retake(verdict, batch, strays, segment, &course, &bounds);
    /* An event just beyond the knot may never come, since its guard may turn there. */
    const wide_mask beyond = lanes & verdict->fires & (verdict->delay > 0) &
                             bounds_left(&bounds, wide_fma(verdict->delay, speed, course.last));
    wide_update(&verdict->aim, beyond,
                wide_max(verdict->delay, 16 * DBL_EPSILON * (segment->t + h)));
    verdict->fires &= ~beyond;
    verdict->delay = wide_only(~beyond, verdict->delay);
    if (stiff)
        return;

    /* The rest of the way must be short, at a steady speed, and clear of events and of the end. */
    const wide delay = (bounds_goal(&bounds, speed > 0) - course.last) / speed;
    const wide room = wide_min(verdict->aim, knots_limit(batch) - (segment->t + h));
    const wide change = wide_abs(course.last_slope - course.first_slope);
    verdict->glides = lanes & ~verdict->retake & ~verdict->fires &
                      ~bounds_left(&bounds, course.last) & (delay > 0) &
                      (delay <= knots_share(batch) * h) & (2 * delay < room) &
                      (delay * change < 0.01 * h * wide_abs(course.last_slope));
    wide_update(&verdict->delay, verdict->glides, delay);
}

/* Takes these lanes to the knot that is about `delay` ahead, and gives how long that took. */
static wide knots_glide(const struct batch *batch, struct needs needs, wide_mask lanes, wide delay,
                        struct landing *at) {
    const state *first = &at->now.rate;
    state guess = *at->y, rate;
    state_advance(&guess, lanes, delay, first);
    const state last = instant_evaluate(&batch->system, needs, at->t + delay, &guess).rate;
    const wide speeds = first->all[SYSTEM_PLACE] / last.all[SYSTEM_PLACE];
    const wide share = 0.5 + 0.5 * wide_min(wide_max(speeds, wide_all(0.9)), wide_all(1.1));
    const wide time = wide_only(lanes, share * delay);
    for (int i = 0; i < STATES; i++)
        rate.all[i] = wide_fma(0.5 * share, last.all[i] - first->all[i], first->all[i]);

    if (wide_any(lanes & at->paired)) {
        state own = instant_evaluate(&batch->system, needs, at->t, at->neighbour).rate;
        for (int i = 0; i < STATES; i++)
            own.all[i] += rate.all[i] - first->all[i];
        state_advance(at->neighbour, lanes & at->paired, time, &own);
    }
    state_advance(at->y, lanes, time, &rate);
    wide_update(&at->t, lanes, at->t + time);
    return time;
}

#else
#define knots_horizon(batch, needs, t, y, rate) wide_all(INFINITY)
#define knots_judge(verdict, batch, lanes, segment, start, end, stiff) ((void)0)
#endif

/* What has happened at the end of a step. */
struct passage {
    wide_mask passed; /* a knot */
    wide_mask moved;  /* the state or its rate has changed, and the landing's instant is new */
    wide_mask off;    /* the place has left its table */
};

/* Passes the knots at the end of a step, in these lanes. The landing's rate is that of its state.
 */
static struct passage knots_pass(struct batch *batch, struct needs needs, wide_mask lanes,
                                 UNUSED const struct verdict *verdict, struct landing *at) {
    struct system *system = &batch->system;
    struct passage passage = {0};
    wide glide = wide_all(0);
#ifdef SYSTEM_PLACE
    if (wide_any(verdict->glides))
        glide = knots_glide(batch, needs, verdict->glides, verdict->delay, at);
    const struct bounds bounds = knots_bounds(batch, at->y);
    struct pieces *pieces = system_place_pieces(system);
    passage.passed = lanes & bounds_left(&bounds, at->y->all[SYSTEM_PLACE]);
    pieces_seek(pieces, passage.passed, at->y->all[SYSTEM_PLACE]);
    passage.off = passage.passed & pieces_outside(pieces);
    passage.moved = (passage.passed | verdict->glides) & ~passage.off;
#endif
    const wide_mask due = lanes & ~passage.off & (at->t >= system_knot_time(system)) &
                          (at->t < batch->params.duration);
    if (wide_any(due))
        passage.moved |= due & system_pass_time(system, due, at->t);
    passage.passed |= due;
    batch->knots += wide_only(passage.passed, wide_all(1));
    if (wide_any(passage.moved)) {
        at->now = instant_evaluate(system, needs, at->t, at->y);
        landing_book(batch, passage.moved, at, glide);
    }
    return passage;
}

/* The events whose guards have jumped through zero since the segment's end, in these lanes. They
 * come at the same time for the neighbour. */
#ifdef SYSTEM_EVENTS
static struct verdict knots_events(const struct batch *batch, wide_mask lanes,
                                   const struct segment *segment, const struct landing *at) {
    struct verdict verdict = {.aim = wide_all(INFINITY), .slope = wide_all(INFINITY)};
    lanes &= system_eventful(&batch->system);
    if (!wide_any(lanes))
        return verdict;
    const struct guards guards = system_guards(&batch->system, segment, at->y, &at->now.rate);
    FOR_EACH_GUARD (i) {
        const wide_mask fires = lanes & ~verdict.fires &
                                (at->now.watched[FIRST_GUARD + i] > guards.noise[i]) &
                                (segment->watched[FIRST_GUARD + i][NODES - 1] <= guards.noise[i]);
        wide_update(&verdict.guard, fires, wide_all(i));
        verdict.fires |= fires;
    }
    return verdict;
}
#else
#define knots_events(batch, lanes, segment, at) ((struct verdict){0})
#endif

#else
#define knots_spare_steps(batch) (STEPS_PER_KNOT * system_knots_passed(&(batch)->system))
#define knots_limit(batch) (batch)->params.duration
#define knots_horizon(batch, needs, t, y, rate) wide_all(INFINITY)
#define knots_judge(verdict, batch, lanes, segment, start, end, stiff) ((void)0)
#endif

#endif
