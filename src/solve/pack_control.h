/* The length of a pack's steps, and whether their error is small enough. */
#ifndef ROLLSWEEP_PACK_CONTROL_H
#define ROLLSWEEP_PACK_CONTROL_H

#include "solve/pack.h"

#include <float.h>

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

WIDE_INLINE wide_mask step_is_finite(const struct step *step) {
    return wide_abs(energy_total(step->energy)) < INFINITY;
}

/* How a step has fared. */
struct trial {
    wide error2; /* the error's square over the tolerance's */
    wide pace, longest_h;
    wide_mask in_pace;
};

static struct trial pack_try(struct pack *pack, struct needs needs) {
    const struct step *step = &pack->step;
    const wide h = step->segment.h, pace = step_pace(step), longest_h = SEGMENT_RADIANS / pace;
    const state error = step_error(step, needs);
    wide sum = batch_relative2(&pack->batch, &step->y, &error, system_moves_all(needs));
    if (SYSTEM_ROUGH) {
        const state late = step_sum(step, &verner_end_error, 0, CORE_STATES);
        sum += batch_relative2(&pack->batch, &step->y, &late, false);
    }
    wide error2 =
        wide_select(step_is_finite(step), h * h * sum * pack->per_tolerance2 * (1.0 / CORE_STATES),
                    wide_all(INFINITY));
    const wide_mask in_pace = pack->busy & ~pack->opening & (h <= SEGMENT_OVERRUN * longest_h);
    if (wide_any(pack->paired)) {
        const wide offset_error2 = pack_offset_error2(pack, needs, &error);
        wide_update(&error2, pack->steered & ~(offset_error2 <= error2), offset_error2);
        pack->paired &= ~(in_pace & (error2 <= 1) & ~(offset_error2 <= 1));
    }
    return (struct trial){error2, pace, longest_h, in_pace};
}

/* Finds the lanes whose step is good, and sets the length of the next. */
static void pack_judge(struct pack *pack, const struct trial *trial) {
    const struct step *step = &pack->step;
    const wide h = step->segment.h, error2 = trial->error2;
    /* A step that an event or a knot cut short says little of how long the next can be. */
    const wide_mask cut_short = (pack->longest_aim < pack->next_h) & (error2 <= 1);
    /* Where the fitting length has shrunk since the last step, it goes on to, as Gustafsson has it.
     */
    const wide fit = h * step_factor(error2);
    const wide trend = wide_max(fit / wide_max(pack->last_fit, fit), wide_all(0.75));
    const wide_mask telling = trial->in_pace & ~cut_short & (error2 <= 1);
    const wide next_h =
        wide_max(wide_only(cut_short, pack->next_h), wide_select(telling, trend * fit, fit));
    pack->last_fit = wide_only(telling, fit);
    pack->next_h = wide_min(wide_max(trial->longest_h, 0.1 * h), next_h);
    if (wide_any(pack->opening)) {
        const wide turning = batch_turning(&pack->batch, &step->end, &step->rates[VERNER_END]);
        wide_update(&pack->next_h, pack->opening, 0.4 / (trial->pace + turning));
    }
    pack->good = trial->in_pace & (error2 <= 1);
}

#endif
