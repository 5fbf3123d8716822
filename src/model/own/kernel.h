/* The system, as solve/system.h has it, of every user's model. Before this, print.c has put the
 * model's sizes and these functions of the case's constants k, the time t and the state y:
 *
 * - own_evaluate: the rates, the two energies, and the outputs and events' formulas, followed by
 *   their slopes in time, which an `inner` stage of a step leaves out;
 * - own_hurry, the same for several vectors of a short model. It gives the lanes that need no
 *   pivoting;
 * - own_anchor, for the angles whose sine and cosine those two both need;
 * - own_outputs; own_sizes, to which the errors of those formulas are relative;
 * - own_slope_sizes, the same for the slopes of the events' formulas;
 * - own_pace and own_horizon, which limit a step;
 * - own_set, which assigns what an event sets and gives whether it stops;
 *
 * and own_constants and own_scales, of the parameters. The lists follow tables.c. */
#ifndef ROLLSWEEP_OWN_KERNEL_H
#define ROLLSWEEP_OWN_KERNEL_H

#include "model/common.h"
#include "model/own/kernel_math.h"

#define OWN_RESULTS(X)                                                                             \
    X(final_time) X(finals[OWN_STATES]) X(extremes[OWN_OUTPUTS][2]) X(events[OWN_EVENTS][2])
#define OWN_FRAME(X) X(states[OWN_STATES]) X(outputs[OWN_OUTPUTS])
#if SYSTEM_LEDGER
#define SYSTEM_RESULTS(X) COMMON_RESULTS(X) OWN_RESULTS(X)
#define SYSTEM_FRAME(X, V, Q) COMMON_FRAME(X) OWN_FRAME(X)
#else
#define SYSTEM_RESULTS(X) X(steps) X(lyapunov_exponent) X(predictable_time) OWN_RESULTS(X)
#define SYSTEM_FRAME(X, V, Q) X(time) OWN_FRAME(X)
#endif

#define SYSTEM_ADMITS
#define SYSTEM_PARTS 1
#define SYSTEM_WATCHES
#define SYSTEM_UNFORESEEN
#if OWN_EVENTS
#define SYSTEM_EVENTS
#endif
#if OWN_TRACKS
#define SYSTEM_SURVEYS
#endif

enum {
    PEAKS = 0,
    GUARDS = OWN_EVENTS,
    FIRST_GUARD = OWN_OUTPUTS,
    FORMULAS = OWN_OUTPUTS + OWN_EVENTS,
    WATCHED = 2 * FORMULAS,
};

typedef union {
    struct {
        wide moving[OWN_STATES], work, dissipated;
    };
    wide all[OWN_STATES + 2];
} state;

struct system {
#if OWN_TRACKS
    wide k[OWN_CONSTANTS + OWN_TRACKS * WIDES_IN(struct track)];
    wide knot_slack;     /* a share of a piece */
    wide last_h, retake; /* the last step that error control accepted, and what is to replace it */
#else
    wide k[OWN_CONSTANTS];
#endif
    wide tolerance, step_max, least_pace, most_pace;
    /* A guard is sense (when - level). The sense is -1 while its event is armed. Otherwise it is 1,
     * and the guard's firing arms the event. The level is 0 but for round-off. */
    wide sense[OWN_EVENTS], level[OWN_EVENTS];
};

struct scratch {
    struct wave_anchor anchors[OWN_ANCHORS + 1]; /* Clang cannot initialise an empty one */
};

struct notes {
    wide records[OWN_OUTPUTS][2]; /* the largest of minus each output, and of itself */
    struct event_notes {
        wide count, first_time;
        wide height; /* of `when` since it last turned back at 0; else infinite */
    } events[OWN_EVENTS];
    wide piled_up, undefined; /* 1 or 0 */
};

#include "solve/system.h"

#include "model/own/kernel_outputs.h"
#if OWN_EVENTS
#include "model/own/kernel_events.h"
#endif
#if OWN_TRACKS
#include "model/own/kernel_knots.h"
#else
#define knots_setup(system) ((void)0)
#endif

static inline enum status system_admit(UNUSED const struct model *model, double *params,
                                       UNUSED double *results) {
    wide p[WIDES_IN(struct params)], scales[OWN_STATES];
#if OWN_CURVES
    for (size_t i = 0; i < COUNT_OF(p); i++)
        if (model->params[i].takes_curve)
            params[i] = own_curve_address(curves_chosen(model->curves, params[i]));
#endif
    for (size_t i = 0; i < COUNT_OF(p); i++)
        p[i] = wide_all(params[i]);
    own_scales(p, scales);
    for (int i = 0; i < OWN_STATES; i++)
        if (!(scales[i][0] > 0 && scales[i][0] < INFINITY))
            return STATUS_INVALID;
    return STATUS_OK;
}

static inline struct scales system_setup(struct system *system, const struct params *p) {
    own_constants((const wide *)p, system->k);
    system->tolerance = p->tolerance;
    knots_setup(system);
    system->step_max = p->step_max;
    system->least_pace = SEGMENT_RADIANS / p->step_max;
    /* No case could keep this up to its end. Steps may leap a moment of more, as in sin(1/x). */
    system->most_pace =
        wide_max(2 * wide_max(p->max_steps, wide_all(1e6)) / p->duration, system->least_pace);
    struct scales scales = {.joules = wide_all(1)};
    own_scales((const wide *)p, scales.unit.all);
    scales.unit.work = scales.unit.dissipated = wide_all(1);
    return scales;
}

static inline state system_start(UNUSED const struct system *system, const struct params *p) {
    state y = {0};
    for (int i = 0; i < OWN_STATES; i++)
        y.all[i] = p->initial[i];
    return y;
}

WIDE_INLINE void system_anchor(const struct system *system, struct scratch *scratch, wide t,
                               const state *y) {
    if (OWN_ANCHORS)
        own_anchor(system->k, t, y->all, scratch->anchors);
}

WIDE_INLINE void system_part(UNUSED const struct system *system, UNUSED struct needs needs,
                             UNUSED struct scratch *scratch, UNUSED int part,
                             UNUSED struct stage_kind kind, UNUSED wide t, UNUSED const state *y) {}

WIDE_INLINE void instant_complete(struct instant *now, const struct system *system,
                                  struct stage_kind kind, const wide *energy) {
    now->energy = (struct energy){energy[0], energy[1]};
    now->energy_leak = wide_all(0);
    if (kind.rate_only)
        return;
    for (int j = FORMULAS; j < WATCHED && kind.anchored; j++)
        now->watched[j] = wide_all(0);
    for (int j = 0; j < OWN_EVENTS; j++) {
        wide *guard = &now->watched[FIRST_GUARD + j];
        guard[0] = system->sense[j] * (guard[0] - system->level[j]);
        guard[FORMULAS] *= system->sense[j];
    }
}

/* Inlined, the compiler itself drops what a stage does not use. */
WIDE_INLINE struct instant system_evaluate(const struct system *system, UNUSED struct needs needs,
                                           const struct scratch *scratch, struct stage_kind kind,
                                           wide t, const state *y) {
    kind.rate_only &= !OWN_SMALL;
    struct instant now;
    wide energy[2] = {0};
    own_evaluate(system->k, t, y->all, kind.anchored, kind.rate_only, scratch->anchors,
                 now.rate.all, energy, now.watched);
    instant_complete(&now, system, kind, energy);
    return now;
}

#if SYSTEM_SCHEDULE == SCHEDULE_ABREAST
WIDE_INLINE wide_mask system_hurry(const struct hurried *each, struct stage_kind kind,
                                   struct instant *now) {
    struct own_vector at[ABREAST];
    wide energy[ABREAST][2] = {0};
    FOR_EACH_VECTOR (i, ABREAST)
        at[i] = (struct own_vector){
            each[i].system->k, each[i].t, each[i].y->all, each[i].scratch->anchors,
            now[i].rate.all,   energy[i], now[i].watched};
    const wide_mask sound = own_hurry(at, kind.anchored, kind.rate_only);
    FOR_EACH_VECTOR (i, ABREAST)
        instant_complete(&now[i], each[i].system, kind, energy[i]);
    return sound;
}
#endif

WIDE_INLINE wide system_pace(const struct system *system, UNUSED const state *rate) {
    return system->least_pace;
}

WIDE_INLINE wide system_pace_at(const struct system *system, wide t, const state *y,
                                const state *rate) {
    return wide_min(own_pace(system->k, t, y->all, rate->all, system->least_pace),
                    system->most_pace);
}

/* A step ends just past a switch, so that it sees the other side. */
WIDE_INLINE wide system_horizon(const struct system *system, wide t, const state *y,
                                const state *rate) {
    if (OWN_HORIZONS == 0)
        return system->step_max;
    const wide time = own_horizon(system->k, t, y->all, rate->all, system->step_max);
    return wide_min(wide_fma(t + time, wide_all(1e-9), time), system->step_max);
}

static inline struct notes system_start_notes(UNUSED const struct system *system,
                                              UNUSED const struct params *p,
                                              UNUSED const state *y) {
    struct notes notes = {.piled_up = wide_all(0)};
    for (int i = 0; i < OWN_OUTPUTS; i++)
        notes.records[i][0] = notes.records[i][1] = wide_all(-INFINITY);
    for (int j = 0; j < OWN_EVENTS; j++)
        notes.events[j] = (struct event_notes){wide_all(0), wide_all(NAN), wide_all(INFINITY)};
    return notes;
}

static inline void system_note(const struct system *system, struct notes *notes, wide_mask lanes,
                               const struct segment *segment, const state *y,
                               UNUSED const wide *peaks, struct probe probe) {
    outputs_follow(system, notes, lanes, segment, y, probe);
    for (int j = 0; j < OWN_EVENTS; j++) {
        const wide *guard = segment->watched[FIRST_GUARD + j];
        wide *height = &notes->events[j].height;
        wide_update(height, lanes, wide_max(-samples_range(guard).low, *height));
        wide_update(&notes->undefined, lanes & (guard[NODES - 1] != guard[NODES - 1]), wide_all(1));
    }
}

static void system_record_series(UNUSED const struct system *system, UNUSED const struct params *p,
                                 UNUSED const struct notes *notes, UNUSED int lane,
                                 UNUSED struct feed *feed, UNUSED struct job *job) {}

/* Error control squares the states, and so is blind to larger ones than these. */
static inline enum status system_status(const struct notes *notes, const state *y, int lane) {
    for (int i = 0; i < OWN_STATES; i++)
        if (!(fabs(y->all[i][lane]) < 1e150))
            return STATUS_DIVERGED;
    return notes->undefined[lane] != 0  ? STATUS_DIVERGED
           : notes->piled_up[lane] != 0 ? STATUS_STEP_LIMIT
                                        : STATUS_OK;
}

static inline void system_results(const struct system *system, wide t, const state *y,
                                  UNUSED const wide *peaks, const struct notes *notes,
                                  struct results *results) {
    results->final_time = t;
    for (int i = 0; i < OWN_STATES; i++)
        results->finals[i] = y->all[i];
    wide last[OWN_OUTPUTS + 1];
    own_outputs(system->k, t, y->all, last);
    for (int i = 0; i < OWN_OUTPUTS; i++) {
        results->extremes[i][0] = own_min(-notes->records[i][0], last[i]);
        results->extremes[i][1] = own_max(notes->records[i][1], last[i]);
    }
    for (int j = 0; j < OWN_EVENTS; j++) {
        results->events[j][0] = notes->events[j].count;
        results->events[j][1] = notes->events[j].first_time;
    }
}

static inline void system_frame(const struct system *system, UNUSED struct needs needs, wide t,
                                const state *y, UNUSED frame_set wanted, struct frame *frame) {
    for (int i = 0; i < OWN_STATES; i++)
        frame->states[i] = y->all[i];
#if OWN_OUTPUTS
    if (wanted & FRAME_FIELD(outputs))
        own_outputs(system->k, t, y->all, frame->outputs);
#endif
}

#endif
