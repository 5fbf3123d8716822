/* From a batch to its jobs' results and frames. */
#ifndef ROLLSWEEP_REPORT_H
#define ROLLSWEEP_REPORT_H

#include "solve/batch.h"
#include "solve/pool.h"

#define RESULT_INDEX(name) (offsetof(struct results, name) / sizeof(wide))

static inline wide report_energy_scale(const struct batch *batch) {
#if UNFORESEEN
    return batch->ledger.kinetic_max + (batch->potential.high - batch->potential.low);
#else
    return batch->ledger.kinetic_max + batch->scales.energy;
#endif
}

/* For lanes that have ended in y at time t. */
static inline struct results report_results(const struct batch *batch, wide t, const state *y) {
    struct results results;
    for (size_t i = 0; i < WIDES_IN(results); i++)
        ((wide *)&results)[i] = wide_all(NAN);
#if SYSTEM_LEDGER
    LEDGER_REPORT(&results, &batch->ledger, report_energy_scale(batch), t, batch->scales.joules);
    results.work = batch->scales.joules * y->work;
    results.dissipated = batch->scales.joules * y->dissipated;
#endif
    results.steps = batch->steps;
    system_results(&batch->system, t, y, batch->peaks, &batch->notes, &results);
    return results;
}

static inline bool report_is_finite(const struct batch *batch, UNUSED const struct results *results,
                                    const state *y, int i) {
    double sum = 0;
#if SYSTEM_LEDGER
    sum = results->energy_error_max[i] + results->energy_error_rms[i] +
          results->energy_error_final[i] + results->energy_initial[i];
#endif
    for (int j = 0; j < MOVING_STATES; j++)
        sum += y->all[j][i];
    for (int j = 0; j < PEAKS; j++)
        sum += batch->peaks[j][i];
    return isfinite(sum);
}

/* How a pass has ended, in lane i of the batch. */
struct ending {
    int i, lane; /* the latter of the pool */
    enum status status;
    double t;
    bool paired; /* it has followed the offset all the way */
};

/* Books a pass that has ended, and gives whether the lane is to start another. */
static inline bool report_pass(struct pool *pool, const struct batch *batch,
                               const struct results *results, const state *y, struct ending end) {
    struct lane *lane = &pool->lanes[end.lane];
    double *stored = lane->job->results;
    if (end.status == STATUS_OK)
        end.status = system_status(&batch->notes, y, end.i);
    if (lane->pass == PASS_RESULTS) {
        double values[WIDES_IN(*results)];
        wide_get_lane(values, results, COUNT_OF(values), end.i);
        for (size_t r = 0; r < COUNT_OF(values); r++)
            stored[r] = isnan(values[r]) ? stored[r] : values[r];
        if (end.status == STATUS_OK && !report_is_finite(batch, results, y, end.i))
            end.status = STATUS_DIVERGED;
        lane->frames.duration = batch->params.duration[end.i];
        lane->frames.energy_scale = report_energy_scale(batch)[end.i];
    } else if (lane->pass == PASS_OFFSET && end.status != STATUS_OK) {
        stored[RESULT_INDEX(steps)] = batch->steps[end.i];
    } else if (lane->pass == PASS_FRAMES) {
        system_record_series(&batch->system, &batch->params, &batch->notes, end.i, pool->feed,
                             lane->job);
        pool->work += POOL_POLL;
    }
    if (end.paired) {
        stored[RESULT_INDEX(lyapunov_exponent)] = growth_exponent(&batch->growth, end.i, end.t);
        stored[RESULT_INDEX(predictable_time)] = batch->growth.predictable_time[end.i];
    }
    return pool_end_pass(pool, end.lane, end.status,
                         batch->params.lyapunov[end.i] != 0 && !end.paired);
}

/* Sets at least what is wanted. */
static inline void report_frame(const struct batch *batch, struct needs needs, wide t,
                                const state *y, frame_set wanted, struct frame *frame) {
    frame->time = t;
#if SYSTEM_LEDGER
    const wide joules = batch->scales.joules;
    frame->work = joules * y->work;
    frame->dissipated = joules * y->dissipated;
    if (wanted & (FRAME_FIELD(kinetic) | FRAME_FIELD(potential) | FRAME_FIELD(energy_error))) {
        const struct energy energy = instant_evaluate(&batch->system, needs, t, y).energy;
        frame->kinetic = joules * energy.kinetic;
        frame->potential = joules * energy.potential;
        frame->energy_error = ledger_error(&batch->ledger, energy, y->work, y->dissipated);
    }
#endif
    system_frame(&batch->system, needs, t, y, wanted, frame);
}

static inline struct frame report_whole_frame(const struct batch *batch, struct needs needs, wide t,
                                              const state *y) {
    struct frame frame = {0};
    report_frame(batch, needs, t, y, ~(frame_set)0, &frame);
    return frame;
}

static inline void report_record(struct frames *frames, const struct frame *frame, int i) {
    double row[WIDES_IN(*frame)];
    wide_get_lane(row, frame, COUNT_OF(row), i);
    if (SYSTEM_LEDGER)
        frames_record(frames, row);
    else
        frames_record_plain(frames, row);
}

#endif
