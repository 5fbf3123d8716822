/* Finds where a guard rises through zero, which is an event.
 *
 * A step in which a guard crosses is taken again, to end where the quartic says it does. The state
 * then moves the last little way along its rate. So an event has the accuracy of a step, and lanes
 * with and without one do the same work. */
#ifndef ROLLSWEEP_GUARDS_H
#define ROLLSWEEP_GUARDS_H

#include "solve/lyapunov.h"

#include <float.h>

/* What a good step's guards say of it. */
struct verdict {
    wide_mask retake, fires;
    wide aim;          /* the most that the next step should be */
    wide guard, delay; /* which fires, and how long after the step's end; that may be negative */
    wide value, slope; /* of that guard, at the step's end */
    wide_mask glides;  /* no event but a knot is `delay` ahead */
};

/* An initialiser would become a slow string instruction, in every step. */
WIDE_INLINE void verdict_clear(struct verdict *verdict) {
    verdict->retake = verdict->fires = verdict->glides = (wide_mask){0};
    verdict->guard = verdict->delay = verdict->value = verdict->slope = wide_all(0);
    verdict->aim = wide_all(INFINITY);
}

#ifdef SYSTEM_EVENTS

/* The quartic's error may outweigh a guard that is near zero, and put a root right at the start of
 * every long step. So a step is cut to this fraction at the least, and then judged anew. */
#define LEAST_CUT 0.03

/* In units of a guard's noise. A step that is aimed at the very value which the guard must pass
 * can be so short that the state rounds back to where it was, and so can the next, for ever. So it
 * is aimed at GUARD_GOAL, and ends on the event if it has passed the noise by no more than
 * GUARD_SLACK allows. Samples that span less than GUARD_FAINT do not tell the first slope's sign.
 */
#define GUARD_GOAL (UNFORESEEN ? 1.5 : 1.0)
#define GUARD_SLACK 2.5
#define GUARD_FAINT 64.0

/* The highest maximum inside the segment and after `from`; its value is -infinity without one. */
static inline struct peak guard_bulge(const struct quartic *guard, wide from) {
    enum {
        CELLS = 6
    };
    struct peak best = {wide_all(0), wide_all(-INFINITY)};
    wide left = from, slope = quartic_at(guard, from).slope;
    for (int i = 1; i <= CELLS; i++) {
        const wide right = wide_all((double)i / CELLS), next = quartic_at(guard, right).slope;
        const wide_mask turns = (slope > 0) & (next <= 0);
        if (wide_any(turns)) {
            wide at = left + (right - left) * slope / (slope - next);
            const struct quartic_point there = quartic_at(guard, at);
            at = wide_min(wide_max(peak_approach(at, there.slope, there.bend), left), right);
            best =
                peak_higher(best, at, wide_select(turns, quartic_at(guard, at).value, best.value));
        }
        left = right, slope = next;
    }
    return best;
}

/* Where a quartic that is positive at `after` becomes so. */
static inline wide guard_root(const struct quartic *guard, wide after) {
    wide before = wide_all(0), low = guard->c[0], high = quartic_at(guard, after).value;
    const wide_mask begins_below = low < 0;
    for (int i = 0; i < (UNFORESEEN ? 24 : 10); i++) {
        const wide middle = 0.5 * (before + after), value = quartic_at(guard, middle).value;
        const wide_mask above = value > 0;
        after = wide_select(above, middle, after), high = wide_select(above, value, high);
        before = wide_select(above, before, middle), low = wide_select(above, low, value);
    }
    return wide_only(begins_below, before + (after - before) * low / (low - high));
}

/* What is the same for all guards of a step. */
struct step_reach {
    wide h, shortest_h;
    wide window; /* the state may move along its rate for this long */
    wide soon;   /* the guards can be extrapolated this far */
    wide left;   /* of the duration, or until a knot */
};

/* A guard must pass `noise` to count. It sits on zero right after its own event, and mostly falls
 * from there; if it rises instead, it fires on reaching `noise`. */
static inline void guard_judge(struct verdict *verdict, wide_mask lanes, int index,
                               const wide *samples, wide noise, wide known_slope,
                               const struct step_reach *step) {
    struct quartic guard = quartic_through(samples);
    const wide last = samples[NODES - 1];
    const wide_mask starts_on = samples[0] > -noise;
    const struct interval range = samples_range(samples);
    wide_mask returns = starts_on & (samples[0] <= noise) & (guard.c[1] < 0);
    if (UNFORESEEN)
        returns &= range.high - range.low >= GUARD_FAINT * noise;
    const wide goal = GUARD_GOAL * noise, level = wide_only(starts_on & ~returns, goal);

    /* The quartic may be wrong by `doubt`, so a step ends on a bulge to see the truth there. */
    const struct peak bulge = guard_bulge(&guard, wide_only(starts_on, wide_all(LEAST_CUT)));
    const wide doubt = 0.2 * (range.high - range.low) * bulge.at * (1 - bulge.at);
    const wide_mask bulges = lanes & (bulge.value + doubt > goal);

    const struct quartic_point end = quartic_at(&guard, wide_all(1));
    const wide slope = wide_select(known_slope != 0, known_slope, end.slope / step->h);
    const wide delay = (level - last) / slope;
    const wide_mask goes_on =
        end.slope * end.slope > 2 * (last - noise) * wide_min(end.bend, -noise);
    const wide_mask arrives = lanes & ~bulges & (slope > 0) & goes_on & (delay <= step->left) &
                              (wide_abs(delay) <= step->window);
    const wide_mask passed = lanes & ~arrives & (bulges | (last > noise));
    wide_mask closest = step->h <= 2 * step->shortest_h; /* no shorter step would tell more */
    if (UNFORESEEN)
        closest |= ~bulges & (last <= GUARD_SLACK * noise);

    const wide_mask first = UNFORESEEN
                                ? ~verdict->fires | (wide_only(arrives, delay) < verdict->delay)
                                : ~verdict->fires;
    const wide_mask fires = (arrives | (passed & closest & (last > noise))) & first;
    verdict->fires |= fires;
    wide_update(&verdict->guard, fires, wide_all(index));
    wide_update(&verdict->delay, fires, wide_only(arrives, delay));
    wide_update(&verdict->value, fires, last);
    wide_update(&verdict->slope, fires, slope);

    const wide_mask retake = passed & ~closest;
    if (wide_any(retake)) {
        guard.c[0] -= level;
        for (int i = 0; i < NODES; i++) /* divided by the fraction, to be rid of the root at 0 */
            wide_update(&guard.c[i], returns, i + 1 < NODES ? guard.c[i + 1] : wide_all(0));
        const wide root = guard_root(&guard, wide_select(bulges, bulge.at, wide_all(1)));
        const wide fraction = wide_select(bulges & (bulge.value <= goal), bulge.at, root);
        const wide aim =
            wide_min(wide_max(fraction, wide_all(LEAST_CUT)) * step->h, step->h - step->shortest_h);
        wide_update(&verdict->aim, retake & ~verdict->retake, step->h);
        wide_update(&verdict->aim, retake, wide_min(wide_max(aim, step->shortest_h), verdict->aim));
        verdict->retake |= retake;
    }

    /* A long step would misplace an event near its start, so one that is close is aimed at. */
    const wide bend = end.bend / (step->h * step->h);
    const wide ahead =
        2 * (level - last) / (slope + wide_sqrt(slope * slope + 2 * bend * (level - last)));
    const wide_mask soon =
        lanes & ~verdict->retake & (last < level) & (ahead > 0) & (ahead < step->soon);
    wide_update(&verdict->aim, soon, wide_min(wide_max(ahead, step->shortest_h), verdict->aim));
}

/* A kink can top the samples by more than a parabola does. */
WIDE_INLINE wide guard_bound(const wide *samples) {
    if (!UNFORESEEN)
        return peak_bound(samples);
    const struct interval range = samples_range(samples);
    return range.high + (range.high - range.low);
}

/* Halves a step in which a guard is near zero and unlike its quartic. Gives the other lanes. */
static inline wide_mask guard_resolve(struct verdict *verdict, wide_mask lanes, wide_mask rough,
                                      const struct step_reach *step) {
    rough &= lanes & (step->h > 2 * step->shortest_h);
    wide_update(&verdict->aim, rough & ~verdict->retake, step->h);
    wide_update(&verdict->aim, rough, wide_min(0.5 * step->h, verdict->aim));
    verdict->retake |= rough;
    return lanes & ~rough;
}

static inline void state_advance(state *y, wide_mask lanes, wide time, const state *rate) {
    for (int i = 0; i < STATES; i++)
        wide_update(&y->all[i], lanes, wide_fma(time, rate->all[i], y->all[i]));
}

static inline wide guard_value(const struct instant *now, wide guard) {
    wide value = wide_all(0);
    for (int i = 0; i < GUARDS; i++)
        wide_update(&value, guard == (double)i, now->watched[FIRST_GUARD + i]);
    return value;
}

/* Newton's method takes the delay to where a curved guard is 0 to round-off. Where it fails, the
 * event waits for a step that ends nearer. */
static inline void verdict_polish(struct verdict *verdict, const struct batch *batch, wide end,
                                  const state *y, const state *rate, const struct guards *guards,
                                  const struct step_reach *step) {
    const wide guess = verdict->delay;
    wide_mask lanes = guess != 0;
    wide noise = wide_all(0);
    for (int i = 0; i < GUARDS; i++)
        wide_update(&noise, verdict->guard == (double)i, guards->noise[i]);
    for (int i = 0; i < 3 && wide_any(lanes); i++) {
        state moved = *y;
        state_advance(&moved, lanes, verdict->delay, rate);
        const struct instant now =
            instant_evaluate(&batch->system, (struct needs){0}, end + verdict->delay, &moved);
        const wide value = guard_value(&now, verdict->guard);
        const wide change = value / verdict->slope, delay = verdict->delay - change;
        wide_update(&verdict->delay,
                    lanes & (wide_abs(delay) <= 2 * step->window) & (delay <= step->left), delay);
        lanes &= (wide_abs(change) > step->shortest_h) & (wide_abs(value) > 2 * noise);
    }
    lanes &= step->h > 2 * step->shortest_h;
    const wide_mask late = lanes & (guess < 0);
    wide_update(&verdict->aim, lanes, wide_max(guess, step->shortest_h));
    wide_update(&verdict->aim, late, step->h + wide_min(guess, -step->shortest_h));
    verdict->retake |= late;
    verdict->fires &= ~lanes;
    verdict->delay = wide_only(~lanes, verdict->delay);
}

/* Judges a segment that ends in y, in those of these lanes that can have events. An `aimed` one
 * was cut short for an event. */
static inline struct verdict events_judge(const struct batch *batch, wide_mask lanes,
                                          wide_mask aimed, const struct segment *segment,
                                          const state *y, const state *rate) {
    struct verdict verdict;
    verdict_clear(&verdict);
    lanes &= system_eventful(&batch->system);
    if (!wide_any(lanes))
        return verdict;
    wide_mask near[GUARDS], any = {0};
    FOR_EACH_GUARD (i)
        any |= near[i] = lanes & ((guard_bound(segment->watched[FIRST_GUARD + i]) >= 0) |
                                  (aimed & (segment->watched[FIRST_GUARD + i][NODES - 1] >
                                            segment->watched[FIRST_GUARD + i][NODES - 2])));
    if (!wide_any(any))
        return verdict;

    /* Along its rate, the state is right to the square of the angle by which it turns. */
    const wide end = segment->t + segment->h, duration = batch->params.duration;
    const wide time =
        1 / (system_pace_at(&batch->system, end, y, rate) + batch_turning(batch, y, rate));
    /* The move along the rate gives a bounce about the square of this share of its energy. */
    const double share = UNFORESEEN ? 1e-3 : 0.1;
    const struct step_reach step = {
        .h = segment->h,
        .shortest_h = 16 * DBL_EPSILON * (end + wide_min(time, duration)),
        .window =
            wide_min(0.3 * wide_sqrt(wide_min(batch->params.tolerance, wide_all(1e-8))) * time,
                     share * segment->h),
        .soon = wide_max(0.2 * segment->h, 0.02 * time),
        .left = wide_min(system_knot_time(&batch->system), duration) - end,
    };
    const struct guards guards = system_guards(&batch->system, segment, y, rate);
    FOR_EACH_GUARD (i) {
        if (UNFORESEEN && wide_any(near[i]))
            near[i] = guard_resolve(&verdict, near[i],
                                    system_guard_is_rough(segment, i, guards.noise[i]), &step);
        if (wide_any(near[i]))
            guard_judge(&verdict, near[i], i, segment->watched[FIRST_GUARD + i], guards.noise[i],
                        guards.slope[i], &step);
    }
    verdict.fires &= ~verdict.retake;
    verdict.delay = wide_only(verdict.fires, verdict.delay);
    wide_update(&verdict.aim, verdict.fires, wide_all(INFINITY));
    if (UNFORESEEN)
        verdict_polish(&verdict, batch, end, y, rate, &guards, &step);
    return verdict;
}

#else
#define events_judge(batch, lanes, aimed, segment, y, rate)                                        \
    ((struct verdict){.aim = wide_all(INFINITY)})
#endif

#endif
