/* Takes in a pack's step: the ledger, extremes, frames and neighbour, and the end of a pass. */
#ifndef ROLLSWEEP_PACK_SETTLE_H
#define ROLLSWEEP_PACK_SETTLE_H

#include "solve/pack_control.h"
#include "solve/pack_jumps.h"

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
    step_polynomial(step, probe->needs, &interpolant, VERNER_FREE_DEGREE, t, STATES, &y);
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
    return lanes & pack->busy;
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
    wide_mask good = pack->good;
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
    step_accept(step, accepted, 0, CORE_STATES);
    if (system_moves_all(needs) || progress.changed)
        step_accept(step, accepted, CORE_STATES, MOVING_STATES);
    step_accept(step, accepted, MOVING_STATES, STATES);
    wide_update(&segment->t, progress.advanced, progress.end);
    return pack_close(pack, &progress, progress.opening & ~step_is_finite(step)) ||
           progress.changed;
}

#endif
