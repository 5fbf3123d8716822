/* The events and knots at the end of a pack's step. */
#ifndef ROLLSWEEP_PACK_JUMPS_H
#define ROLLSWEEP_PACK_JUMPS_H

#include "solve/pack.h"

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

#endif
