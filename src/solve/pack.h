/* A vector of cases in the native integrator: the length of their steps, and what follows each.
 *
 * A pass opens with a step of length 0, which evaluates its initial rates, forces and energy with
 * the same code as any other step. Work that only some lanes need is skipped when none does, and is
 * otherwise masked, so that no lane's bits depend on another's.
 *
 * The neighbour for `lyapunov` takes the case's own steps. If one is too long for their offset, the
 * case goes on alone, and the pair gets a pass of its own. */
#ifndef ROLLSWEEP_PACK_H
#define ROLLSWEEP_PACK_H

#include "solve/knots.h"
#include "solve/windows.h"

#include <float.h>

struct pack {
    struct step step, neighbour;
    struct batch batch;
    wide next_h, aim; /* the first from the error, and the second from an event ahead */
    wide longest_aim; /* the shorter of that and the system's horizon */
    wide limit;       /* `duration`, or the next knot in time */
    wide per_tolerance2, max_steps, frame_time;
    wide_mask busy, opening;
    wide_mask paired;             /* has a neighbour */
    wide_mask steered, recording; /* is in PASS_OFFSET; is in PASS_FRAMES */
    struct pool *pool;
    int first_lane; /* of the pool */
    struct windows windows;
};

/* Has a lane start its case's next pass, or else marks it as free. */
static inline void pack_assign(struct pack *pack, int i, bool busy) {
    const struct lane *lane = &pack->pool->lanes[pack->first_lane + i];
    const enum pass pass = lane->pass;
    pack->busy[i] = pack->opening[i] = -busy;
    pack->paired[i] = -(busy && pass != PASS_FRAMES && pack->batch.params.lyapunov[i] != 0);
    pack->steered[i] = -(busy && pass == PASS_OFFSET);
    pack->recording[i] = -(busy && pass == PASS_FRAMES);
    pack->frame_time[i] = frames_next_time(&lane->frames);
    windows_assign(&pack->windows, i, busy && pass == PASS_RESULTS ? lane->job->window : NULL);
}

static inline void pack_set_limits(struct pack *pack) {
    const wide max_steps = pack->batch.params.max_steps + knots_spare_steps(&pack->batch);
    pack->max_steps = wide_select(pack->steered, lyapunov_max_steps(max_steps), max_steps);
    pack->limit = knots_limit(&pack->batch);
}

WIDE_INLINE wide_mask pack_knotted(UNUSED const struct pack *pack) {
    return pack->busy & system_knotted(&pack->batch.system);
}

static void pack_open(struct pack *pack) {
    const wide_mask lanes = pack->opening;
    const struct params *p = &pack->batch.params;
    struct step *step = &pack->step;
    const state y = batch_start(&pack->batch, lanes), still = {0};
    WIDE_UPDATE_ALL(&step->y, lanes, &y);
    WIDE_UPDATE_ALL(&step->rates[0], lanes, &still);
    wide_update(&step->segment.t, lanes, wide_all(0));
    pack->per_tolerance2 = 1 / (p->tolerance * p->tolerance);
    pack_set_limits(pack);
    WIDE_UPDATE_ALL(&pack->neighbour.y, lanes, &y);
}

/* Sets each lane's step so that t + h is exact, and is its limit in the end. */
static void pack_aim(struct pack *pack, UNUSED struct needs needs) {
    struct segment *segment = &pack->step.segment;
    pack->longest_aim = pack->aim;
    if (SURVEYS)
        pack->longest_aim = wide_min(
            system_survey(&pack->batch.system, segment->t, &pack->step.y, &pack->step.rates[0]),
            pack->aim);
    if (UNFORESEEN)
        pack->longest_aim = wide_min(
            system_horizon(pack->step.system, segment->t, &pack->step.y, &pack->step.rates[0]),
            pack->longest_aim);
    if (wide_any(pack_knotted(pack)))
        pack->longest_aim = wide_min(
            knots_horizon(&pack->batch, needs, segment->t, &pack->step.y, &pack->step.rates[0]),
            pack->longest_aim);
    const wide end = wide_min(segment->t + wide_min(pack->longest_aim, pack->next_h), pack->limit);
    if (wide_any(pack_knotted(pack)))
        wide_update(&pack->longest_aim, end >= system_knot_time(&pack->batch.system),
                    end - segment->t);
    segment->h = wide_only(pack->busy & ~pack->opening, end - segment->t);
    if (wide_any(pack->paired)) {
        pack->neighbour.segment.t = segment->t;
        pack->neighbour.segment.h = segment->h;
        pack->neighbour.rates[0] = pack->step.rates[0]; /* any finite value, for stage 0 */
    }
}

/* The square of the step's error in the neighbour's offset, over what is allowed. That includes the
 * round-off of the states, which no shorter step would cure. */
static wide pack_offset_error2(const struct pack *pack, struct needs needs, const state *own) {
    const struct batch *batch = &pack->batch;
    const state *y = &pack->step.y;
    state error = step_error(&pack->neighbour, needs);
    for (int i = 0; i < MOVING_STATES; i++)
        error.all[i] = pack->step.segment.h * (error.all[i] - own->all[i]);
    const wide allowed = NEIGHBOUR_DISTANCE * lyapunov_tolerance(batch->params.tolerance) +
                         DBL_EPSILON * wide_sqrt(lyapunov_norm2(batch, y, *y));
    wide length2 = lyapunov_length2(batch, y, true, error);
    if (SURVEYS) { /* the step ends on a knot, which the neighbour may have passed */
        const state late = step_sum(&pack->step, &verner_end_error, 0, CORE_STATES),
                    its = step_sum(&pack->neighbour, &verner_end_error, 0, CORE_STATES);
        for (int i = 0; i < CORE_STATES; i++)
            error.all[i] = pack->step.segment.h * (its.all[i] - late.all[i]);
        length2 += lyapunov_length2(batch, y, true, error);
    }
    return length2 / (allowed * allowed);
}

/* Gives the lanes whose step is good, and sets the length of the next. */
static wide_mask pack_judge(struct pack *pack, struct needs needs, wide_mask finite) {
    const struct step *step = &pack->step;
    const wide h = step->segment.h, pace = step_pace(step), longest_h = SEGMENT_RADIANS / pace;
    const state error = step_error(step, needs);
    wide sum = batch_relative2(&pack->batch, &step->y, &error, system_moves_all(needs));
    if (SYSTEM_ROUGH) {
        const state late = step_sum(step, &verner_end_error, 0, CORE_STATES);
        sum += batch_relative2(&pack->batch, &step->y, &late, false);
    }
    wide error2 = wide_select(finite, h * h * sum * pack->per_tolerance2 * (1.0 / CORE_STATES),
                              wide_all(INFINITY));
    const wide_mask in_pace = pack->busy & ~pack->opening & (h <= SEGMENT_OVERRUN * longest_h);
    if (wide_any(pack->paired)) {
        const wide offset_error2 = pack_offset_error2(pack, needs, &error);
        wide_update(&error2, pack->steered & ~(offset_error2 <= error2), offset_error2);
        pack->paired &= ~(in_pace & (error2 <= 1) & ~(offset_error2 <= 1));
    }
    /* A step that an event or a knot cut short says little of how long the next can be. */
    const wide_mask cut_short = (pack->longest_aim < pack->next_h) & (error2 <= 1);
    const wide next_h = wide_max(wide_only(cut_short, pack->next_h), h * step_factor(error2));
    pack->next_h = wide_min(wide_max(longest_h, 0.1 * h), next_h);
    if (wide_any(pack->opening)) {
        const wide turning = batch_turning(&pack->batch, &step->end, &step->rates[VERNER_END]);
        wide_update(&pack->next_h, pack->opening, 0.4 / (pace + turning));
    }
    return in_pace & (error2 <= 1);
}

struct pack_probe {
    struct pack *pack;
    struct needs needs;
};

static wide pack_probe(void *context, int quantity, wide fraction) {
    const struct pack_probe *probe = context;
    struct step *step = &probe->pack->step;
    struct interpolant interpolant;
    const wide t = wide_fma(fraction, step->segment.h, step->segment.t);
#if UNFORESEEN
    state y;
    step_powers(step, probe->needs, verner_free, VERNER_FREE_DEGREE, &interpolant);
    step_polynomial(step, probe->needs, &interpolant, VERNER_FREE_DEGREE, t, &y);
#else
    step_interpolant(step, probe->needs, &interpolant);
    const state y = step_interpolate(step, probe->needs, &interpolant, t);
#endif
    return instant_evaluate(step->system, probe->needs, t, &y).watched[quantity];
}

/* Records the frames that fall within the step, in these lanes. */
static void pack_record(struct pack *pack, struct needs needs, wide_mask lanes, wide end) {
    wide_mask due = lanes & (pack->frame_time <= end);
    if (!wide_any(due))
        return;
    struct interpolant interpolant;
    step_interpolant(&pack->step, needs, &interpolant);
    do {
        const state y = step_interpolate(&pack->step, needs, &interpolant, pack->frame_time);
        const struct frame frame = report_whole_frame(&pack->batch, needs, pack->frame_time, &y);
        FOR_EACH_LANE (i, due) {
            struct frames *frames = &pack->pool->lanes[pack->first_lane + i].frames;
            report_record(frames, &frame, i);
            pack->frame_time[i] = frames_next_time(frames);
        }
        due &= pack->frame_time <= end;
    } while (pool_work(pack->pool, 1) && wide_any(due));
}

/* What became of a pack's step. */
struct progress {
    wide_mask opening, advanced, stopped, off_curve;
    wide end;
    bool changed; /* what the lanes need may have */
};

WIDE_INLINE void pack_landing(struct pack *pack, const struct progress *progress,
                              struct landing *at) {
    at->t = progress->end, at->y = &pack->step.end, at->now.rate = pack->step.rates[VERNER_END];
    at->neighbour = &pack->neighbour.end, at->paired = pack->paired;
}

/* The next step starts from the landing's instant, in these lanes. */
WIDE_INLINE void pack_land(struct pack *pack, wide_mask lanes, const struct landing *at) {
    WIDE_UPDATE_ALL(&pack->step.rates[VERNER_END], lanes, &at->now.rate);
    segment_resample(&pack->step.segment, lanes, NODES - 1, &at->now);
}

#ifdef SYSTEM_EVENTS
/* A frame may be due at the very time at which a case stops, as at its start. */
static void pack_record_stop(struct pack *pack, struct needs needs, wide_mask lanes, wide t) {
    const state *y = &pack->step.end;
    system_add_needs(&needs, pack->step.system, lanes);
    FOR_EACH_LANE (i, lanes & pack->recording & (pack->frame_time == t)) {
        const struct frame frame = report_whole_frame(&pack->batch, needs, t, y);
        report_record(&pack->pool->lanes[pack->first_lane + i].frames, &frame, i);
    }
    const wide_mask due = lanes & pack->windows.open & (pack->windows.time == t);
    if (wide_any(due))
        windows_append(&pack->windows, &pack->batch, needs, due, y);
}

static void pack_fire(struct pack *pack, struct needs needs, const struct verdict *verdict,
                      struct progress *progress) {
    struct landing at;
    pack_landing(pack, progress, &at);
    events_fire(&pack->batch, needs, verdict, &at);

    pack_land(pack, verdict->fires, &at);
    wide_update(&pack->aim, verdict->fires & (at.jump.next_event > 0), at.jump.next_event);
    wide_update(&pack->next_h, verdict->fires & (at.jump.first_step > 0),
                wide_min(at.jump.first_step, pack->next_h));
    progress->end = at.t;
    const wide_mask stopped = verdict->fires & at.jump.stops;
    progress->stopped |= stopped;
    progress->changed = true;
    FOR_EACH_LANE (i, verdict->fires & pack->recording) {
        struct frames *frames = &pack->pool->lanes[pack->first_lane + i].frames;
        events_record(&pack->batch, &at, i, frames->feed, frames->job);
    }
    if (wide_any(stopped))
        pack_record_stop(pack, needs, stopped, at.t);
}

/* Carries out the events at the end of the step, which include the start of a pass. */
WIDE_INLINE void pack_jump(struct pack *pack, struct needs needs, struct verdict *verdict,
                           struct progress *progress) {
    const wide_mask starts = progress->opening & system_eventful(pack->step.system);
    verdict->fires |= starts;
    if (!wide_any(verdict->fires))
        return;
    wide_update(&verdict->guard, starts, wide_all(GUARD_START));
    pack_fire(pack, needs, verdict, progress);
}
#else
#define pack_fire(pack, needs, verdict, progress) ((void)0)
#define pack_jump(pack, needs, verdict, progress) ((void)0)
#endif

#ifdef SYSTEM_KNOTS
/* Passes the knots at the end of the step, after its events. */
__attribute__((noinline)) static void pack_pass_knots(struct pack *pack, struct needs needs,
                                                      const struct verdict *verdict,
                                                      struct progress *progress) {
    struct batch *batch = &pack->batch;
    const wide_mask lanes = pack_knotted(pack) & progress->advanced & ~progress->stopped;
    if (wide_any(verdict->fires))
        system_add_needs(&needs, &batch->system, lanes);
    struct landing at;
    pack_landing(pack, progress, &at);
    const struct passage passage = knots_pass(batch, needs, lanes, verdict, &at);
    pack_set_limits(pack);
    progress->end = at.t;
    progress->off_curve = passage.off;
    if (!wide_any(passage.moved))
        return;
    const struct verdict jumped = knots_events(batch, passage.moved, &pack->step.segment, &at);
    pack_land(pack, passage.moved, &at);
    if (wide_any(jumped.fires))
        pack_fire(pack, needs, &jumped, progress);
}
#else
#define pack_pass_knots(pack, needs, verdict, progress) ((void)0)
#endif

/* Very short steps take the pair over a jump of the rates, one after the other. Scaling the offset
 * while they are on two sides would change how long that lasts, so it waits for a longer step.
 * Gives the lanes that do not wait. */
static inline wide_mask pack_defer_offset(struct pack *pack, wide_mask lanes,
                                          const struct progress *progress) {
    const struct batch *batch = &pack->batch;
    const struct step *step = &pack->step;
    const wide h = step->segment.h, duration = batch->params.duration;
    wide_mask waits =
        lanes & ~progress->stopped & (progress->end < duration) & (h < 1e-5 * duration);
    if (!wide_any(waits))
        return lanes;
    state offset = {0};
    for (int i = 0; i < MOVING_STATES; i++)
        offset.all[i] = (pack->neighbour.end.all[i] - step->end.all[i]) / NEIGHBOUR_DISTANCE;
    const wide length2 = lyapunov_norm2(batch, &step->end, offset);
    waits &= (length2 > 1e-2) & (length2 < 1e6) &
             (h * batch_turning(batch, &step->end, &step->rates[VERNER_END]) < 1e-3);
    WIDE_UPDATE_ALL(&pack->neighbour.y, waits, &pack->neighbour.end);
    return lanes & ~waits;
}

/* The lanes for which anything is wanted of what lies between the steps. A first step counts, since
 * a case without finite peaks has diverged. */
WIDE_INLINE wide_mask pack_watched(const struct pack *pack) {
    if (!pack->pool->model->only_at_steps)
        return pack->busy;
    wide_mask lanes = pack->recording | (pack->batch.steps == 0);
#ifdef SYSTEM_EVENTS
    lanes |= system_eventful(&pack->batch.system);
#endif
    return lanes;
}

/* Takes in the step of the lanes that have advanced, and the first values of those that open. */
static void pack_watch(struct pack *pack, struct needs needs, struct verdict *verdict,
                       struct progress *progress) {
    struct step *step = &pack->step;
    const struct segment *segment = &step->segment;
    struct batch *batch = &pack->batch;
    const wide_mask advanced = progress->advanced, opening = progress->opening;
    if (wide_any(opening))
        batch_open_ledger(batch, opening, step->energy);
    batch_book(batch, advanced, &step->end, step->energy, segment->h);
    const wide_mask watched = advanced & pack_watched(pack);
    if (wide_any(watched))
        batch_watch(batch, watched, segment, &step->end, step->energy,
                    (struct probe){pack_probe, &(struct pack_probe){pack, needs}});
    batch->steps += wide_only(advanced, wide_all(1));
    if (wide_any(advanced & pack->recording))
        pack_record(pack, needs, advanced & pack->recording, progress->end + verdict->delay);
    if (wide_any(advanced & pack->windows.open))
        windows_record(&pack->windows, batch, needs, advanced & pack->windows.open, step,
                       progress->end + verdict->delay, pack->pool);
    pack_jump(pack, needs, verdict, progress);
    if (wide_any(advanced & pack_knotted(pack)))
        pack_pass_knots(pack, needs, verdict, progress);
    wide_mask followed = advanced & pack->paired;
    if (SURVEYS)
        followed = pack_defer_offset(pack, followed, progress);
    if (wide_any(followed))
        lyapunov_follow(batch, followed, segment->t, segment->h, &step->end, &pack->neighbour.end,
                        &pack->neighbour.y);
    if (wide_any(opening & pack->paired))
        lyapunov_place(batch, opening, &step->end, &pack->neighbour.y);
}

/* Ends the passes that have arrived or cannot go on, and gives whether there were any. */
static bool pack_close(struct pack *pack, const struct progress *progress, wide_mask failed) {
    const struct step *step = &pack->step;
    const wide t = step->segment.t, duration = pack->batch.params.duration;
    const wide shortest_h =
        wide_min(wide_max(t * (4 * DBL_EPSILON), wide_all(1e-290)), 0.5 * (duration - t));
    const wide_mask arrived = progress->stopped | progress->off_curve | (t == duration),
                    stuck = failed | ~(pack->next_h > shortest_h);
    const wide_mask ended = pack->busy & (arrived | stuck | (pack->batch.steps >= pack->max_steps));
    if (!wide_any(ended) || pack->pool->stopped)
        return false;
    const struct results results = report_results(&pack->batch, t, &step->y);
    FOR_EACH_LANE (i, ended) {
        const enum status status = progress->off_curve[i] ? STATUS_OFF_CURVE
                                   : arrived[i]           ? STATUS_OK
                                   : stuck[i]             ? STATUS_DIVERGED
                                                          : STATUS_STEP_LIMIT;
        const struct ending ending = {i, pack->first_lane + i, status, t[i], pack->paired[i]};
        windows_close(&pack->windows, i);
        pack_assign(pack, i, report_pass(pack->pool, &pack->batch, &results, &step->y, ending));
    }
    return true;
}

/* Accepts or rejects each lane's step. Gives whether what the lanes need may have changed. */
static bool pack_settle(struct pack *pack, struct needs needs) {
    struct step *step = &pack->step;
    struct segment *segment = &step->segment;
    const wide limit = pack->limit;
    const wide_mask finite = wide_abs(energy_total(step->energy)) < INFINITY;
    wide_mask good = pack_judge(pack, needs, finite);
    if (SURVEYS) {
        good &= system_review(&pack->batch.system, good, segment->t, segment->h, &step->end,
                              &step->rates[VERNER_END]) == INFINITY;
        step->end.work += wide_only(
            good, system_sudden_work(&pack->batch.system, segment->t + segment->h, &step->end));
        pack_set_limits(pack);
    }
    struct verdict verdict = events_judge(&pack->batch, good, pack->aim < INFINITY, segment,
                                          &step->end, &step->rates[VERNER_END]);
    if (wide_any(good & pack_knotted(pack)))
        knots_judge(&verdict, &pack->batch, good, segment,
                    ((struct step_end){&step->y, &step->rates[0]}),
                    ((struct step_end){&step->end, &step->rates[VERNER_END]}), false);
    struct progress progress; /* without an initialiser, as a verdict is */
    progress.opening = pack->opening;
    progress.advanced = good & ~verdict.retake;
    progress.stopped = progress.off_curve = (wide_mask){0};
    progress.end = wide_select(segment->h >= limit - segment->t, limit, segment->t + segment->h);
    progress.changed = false;
    pack->aim = verdict.aim;
    pack->opening = (wide_mask){0};
    pack_watch(pack, needs, &verdict, &progress);

    const wide_mask accepted = progress.advanced | progress.opening;
    segment_continue(segment, accepted);
    WIDE_UPDATE_ALL(&step->y, accepted, &step->end);
    WIDE_UPDATE_ALL(&step->rates[0], accepted, &step->rates[VERNER_END]);
    wide_update(&segment->t, progress.advanced, progress.end);
    return pack_close(pack, &progress, progress.opening & ~finite) || progress.changed;
}

#endif
