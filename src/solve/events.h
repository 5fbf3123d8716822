/* Carries out the events that the guards have found: the model's state jumps. */
#ifndef ROLLSWEEP_EVENTS_H
#define ROLLSWEEP_EVENTS_H

#include "solve/guards.h"

/* A step's end, as an event or a knot changes it. */
struct landing {
    wide t;
    state *y, *neighbour;
    wide_mask paired;
    struct instant now; /* its rate is the step's on entry */
#ifdef SYSTEM_EVENTS
    struct jump jump;
#endif
};

/* Books the landing's instant, which is h after the last, in these lanes. */
WIDE_INLINE void landing_book(struct batch *batch, wide_mask lanes, const struct landing *at,
                              wide h) {
    batch_book(batch, lanes, at->y, at->now.energy, h);
    wide_update(&batch->energy, lanes, energy_total(at->now.energy));
    for (int i = 0; i < PEAKS; i++)
        wide_update(&batch->peaks[i], lanes, wide_max(batch->peaks[i], at->now.watched[i]));
}

#ifdef SYSTEM_EVENTS

/* Takes the neighbour through the event at its own time, and then to that of the case's. It has a
 * system of its own meanwhile, since a jump may change that. Gives the branch that it took. */
static wide neighbour_jump(const struct batch *batch, struct needs needs, wide_mask lanes,
                           const struct verdict *verdict, wide t, state *neighbour) {
    struct system system = batch->system;
    struct notes notes = batch->notes;
    const struct instant before = instant_evaluate(&system, needs, t, neighbour);
    const wide value = guard_value(&before, verdict->guard);
    const wide lag = (verdict->value - value) / verdict->slope, delay = verdict->delay + lag;
    const wide_mask linear = wide_abs(lag) * batch_turning(batch, neighbour, &before.rate) < 1e-2;

    state_advance(neighbour, lanes, delay, &before.rate);
    const struct jump jump =
        system_jump(&system, needs, &notes, lanes & linear, verdict->guard, t + delay, neighbour);
    system_add_needs(&needs, &system, lanes);
    const struct instant after = instant_evaluate(&system, needs, t + delay, neighbour);
    state_advance(neighbour, lanes, -lag, &after.rate);
    return wide_select(linear, jump.branch, wide_all(NAN));
}

/* Through an event the neighbour is this many times nearer, so that it seldom takes another branch.
 */
#define EVENT_NEARER 512.0

static inline void neighbour_rescale(state *neighbour, wide_mask lanes, const state *y,
                                     double factor) {
    for (int i = 0; i < MOVING_STATES; i++)
        wide_update(&neighbour->all[i], lanes,
                    y->all[i] + factor * (neighbour->all[i] - y->all[i]));
}

/* Carries out the events that fire. The start of a pass counts as one, with the guard GUARD_START.
 */
static void events_fire(struct batch *batch, struct needs needs, const struct verdict *verdict,
                        struct landing *at) {
    const wide_mask lanes = verdict->fires, later = lanes & (verdict->guard != (double)GUARD_START);
    const wide_mask paired = later & at->paired;
    state offset = {0};
    wide branch = wide_all(0);
    if (wide_any(paired)) {
        for (int i = 0; i < CORE_STATES; i++)
            offset.all[i] = at->neighbour->all[i] - at->y->all[i];
        neighbour_rescale(at->neighbour, paired, at->y, 1 / EVENT_NEARER);
        branch = neighbour_jump(batch, needs, paired, verdict, at->t, at->neighbour);
    }

    state_advance(at->y, later, verdict->delay, &at->now.rate);
    at->t = wide_min(at->t + wide_only(lanes, verdict->delay), batch->params.duration);
    at->jump =
        system_jump(&batch->system, needs, &batch->notes, lanes, verdict->guard, at->t, at->y);
    system_add_needs(&needs, &batch->system, lanes);
    at->now = instant_evaluate(&batch->system, needs, at->t, at->y);

    landing_book(batch, lanes, at, wide_all(0));
    batch->steps += wide_only(later, wide_all(1));

    if (!wide_any(paired))
        return;
    neighbour_rescale(at->neighbour, paired, at->y, EVENT_NEARER);
    /* A neighbour that falls on the other side of a threshold keeps its offset instead. */
    const wide_mask parted = paired & ~(branch == at->jump.branch);
    for (int i = 0; i < MOVING_STATES; i++)
        wide_update(&at->neighbour->all[i], parted, at->y->all[i] + offset.all[i]);
}

#ifdef SYSTEM_LOG
/* Writes lane i's row of the log of events, if it has one that is wanted. */
static inline void events_record(struct batch *batch, const struct landing *at, int i,
                                 struct feed *feed, struct job *job) {
    const struct jump *jump = &at->jump;
    if (!jump->logged[i] || at->t[i] < job->rows_from ||
        batch->logged[i] >= (double)job->rows[SYSTEM_LOG_SERIES])
        return;
    double row[WIDES_IN(jump->row)];
    wide_get_lane(row, &jump->row, COUNT_OF(row), i);
    feed->record(feed, job, SYSTEM_LOG_SERIES, row);
    batch->logged[i]++;
}
#else
#define events_record(batch, at, i, feed, job) ((void)(feed), (void)(job))
#endif

#endif

#endif
