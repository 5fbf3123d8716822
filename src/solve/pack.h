/* A vector of cases in the native integrator.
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

struct pack {
    struct step step, neighbour;
    struct batch batch;
    wide next_h, aim; /* the first from the error, and the second from an event ahead */
    wide longest_aim; /* the shorter of that and the system's horizon */
    wide limit;       /* `duration`, or the next knot in time */
    wide per_tolerance2, max_steps, frame_time;
    wide last_fit; /* the length that the last step should have had; 0 if that says nothing */
    wide_mask busy, opening;
    wide_mask good;               /* error control accepts the step */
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

#endif
