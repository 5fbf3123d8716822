/* From the equations' units to a job's results and frames. */
#ifndef ROLLSWEEP_BALL_REPORT_H
#define ROLLSWEEP_BALL_REPORT_H

#include "model/ball/extremes.h"
#include "model/ball/ledger.h"
#include "model/ball/lyapunov.h"
#include "model/ball/setup.h"
#include "model/ball/trajectory.h"

/* All that an integrator keeps about the runs in its lanes, besides their state. */
struct watch {
    wide steps;
    struct ledger ledger;
    struct extremes extremes;
    struct lyapunov lyapunov;
};

struct outcome {
    BALL_OUTCOME(AS_WIDE_FIELD)
};

#define AS_VEC3_FIELD(field, ...) vec3 field;
#define AS_QUAT_FIELD(field, ...) quat field;

struct frame {
    BALL_FRAME(AS_WIDE_FIELD, AS_VEC3_FIELD, AS_QUAT_FIELD)
};

/* Copies one lane of a struct of wides. A term that is zero in this lane is computed only if
 * another lane needs it, which can change the sign of a zero; so every zero is made positive. */
static inline void report_lane(double *values, const void *wides, size_t size, int lane) {
    for (size_t i = 0; i < size / sizeof(wide); i++)
        values[i] = ((const wide *)wides)[i][lane] + 0.0;
}

WIDE_INLINE quat report_orientation(const struct ball *ball, const state *y) {
    return quat_unit(quat_times(y->attitude, ball->body));
}

static inline struct outcome report_outcome(const struct ball *ball, const struct watch *watch,
                                            const state *y, wide duration) {
    const struct ledger *ledger = &watch->ledger;
    const struct extremes *extremes = &watch->extremes;
    const wide scale = ledger_scale(ledger, ball), range = ledger->energy_max - ledger->energy_min;
    const wide_mask lifted = extremes->pull > 0;
    const vec3 u = quat_turn(quat_conjugate(report_orientation(ball, y)), y->spin);
    return (struct outcome){
        .energy_error_max = ledger_relative(ledger->error_max, scale),
        .energy_error_rms = ledger_relative(wide_sqrt(ledger->error2_integral / duration), scale),
        .energy_error_final = ledger_relative(wide_abs(ledger->error), scale),
        .energy_initial = ball->energy_unit * ledger->initial,
        .energy_spread = wide_select(range == 0, range, range / wide_abs(ledger->energy_max)),
        .work = ball->energy_unit * y->work,
        .dissipated = ball->energy_unit * y->dissipated,
        .steps = watch->steps,
        .lyapunov_exponent = wide_all(NAN),
        .predictable_time = wide_all(NAN),
        .normal_force_min = -ball->force_unit * extremes->pull,
        .reaction_max = ball->force_unit * wide_sqrt(extremes->reaction2),
        .liftoff_time = wide_select(lifted, extremes->liftoff_time, wide_all(NAN)),
        .friction_required =
            wide_select(lifted, wide_all(INFINITY), wide_sqrt(extremes->friction2)),
        .height_max = extremes->height,
        .distance_max = wide_sqrt(extremes->distance2),
        .final_x = y->x,
        .final_z = y->z,
        .final_u1 = u.x,
        .final_u2 = u.y,
        .final_u3 = u.z,
    };
}

#define RESULT_OF(job, name)                                                                       \
    ((job)->results[sizeof(struct ball_fit) / sizeof(double) +                                     \
                    offsetof(struct outcome, name) / sizeof(wide)])

/* A case that fails keeps only its steps and, if it merely ran out of them, its lift-off. */
static inline enum status report_failure(struct job *job, enum status status) {
    const double steps = RESULT_OF(job, steps), liftoff_time = RESULT_OF(job, liftoff_time);
    double *results = job->results + sizeof(struct ball_fit) / sizeof(double);
    for (size_t i = 0; i < sizeof(struct outcome) / sizeof(wide); i++)
        results[i] = NAN;
    RESULT_OF(job, steps) = steps;
    RESULT_OF(job, liftoff_time) = status == STATUS_STEP_LIMIT ? liftoff_time : NAN;
    return status;
}

/* Sets the results of a case that has ended with `status`, and gives the status that it keeps. */
static inline enum status report_results(struct job *job, enum status status,
                                         const struct outcome *outcome, int lane) {
    const double must_be_finite = outcome->energy_error_max[lane] +
                                  outcome->energy_error_rms[lane] +
                                  outcome->energy_error_final[lane] + outcome->reaction_max[lane] +
                                  outcome->energy_initial[lane] + outcome->final_u1[lane];
    if (status == STATUS_OK && !isfinite(must_be_finite))
        status = STATUS_DIVERGED;
    report_lane(job->results + sizeof(struct ball_fit) / sizeof(double), outcome, sizeof *outcome,
                lane);
    return status == STATUS_OK ? status : report_failure(job, status);
}

/* Adds the growth of the offset, whose run has ended with `status`. */
static inline enum status report_lyapunov(const struct ball_case *taken, enum status status,
                                          const struct lyapunov *lyapunov, int lane) {
    if (status != STATUS_OK)
        return report_failure(taken->job, status);
    RESULT_OF(taken->job, lyapunov_exponent) =
        lyapunov_exponent(lyapunov, lane, taken->params.duration);
    RESULT_OF(taken->job, predictable_time) = lyapunov->predictable_time[lane];
    return status;
}

WIDE_INLINE wide report_pull(const struct ball *ball, struct needs needs, wide t, const state *y) {
    const struct instant now = ball_instant(ball, needs, t, y);
    return -vec3_dot(now.motion.reaction, now.at.n);
}

/* Its energy_error is not yet relative. */
static inline struct frame report_frame(const struct ball *ball, struct needs needs,
                                        const struct ledger *ledger, wide t, const state *y) {
    const struct instant now = ball_instant(ball, needs, t, y);
    const quat orientation = report_orientation(ball, y);
    const vec3 centre = vec3_scale_add(ball->radius, now.at.n, (vec3){y->x, now.at.height, y->z});
    return (struct frame){
        .time = t,
        .kinetic = ball->energy_unit * now.energy.kinetic,
        .potential = ball->energy_unit * now.energy.potential,
        .work = ball->energy_unit * y->work,
        .dissipated = ball->energy_unit * y->dissipated,
        .energy_error = ledger_error(ledger, now.energy, y),
        .x = y->x,
        .y = now.at.height,
        .z = y->z,
        .u = quat_turn(quat_conjugate(orientation), y->spin),
        .centre = centre,
        .observer = vec3_scale_add(ball->radius, now.motion.d, centre),
        .reaction = vec3_scale(ball->force_unit, now.motion.reaction),
        .normal_force = ball->force_unit * vec3_dot(now.motion.reaction, now.at.n),
        .orientation = orientation,
    };
}

static inline void report_record(struct trajectory *trajectory, struct feed *feed, struct job *job,
                                 const struct frame *frame, int lane) {
    double row[sizeof *frame / sizeof(wide)];
    report_lane(row, frame, sizeof *frame, lane);
    row[offsetof(struct frame, energy_error) / sizeof(wide)] =
        ledger_relative(frame->energy_error, wide_all(trajectory->energy_scale))[lane] + 0.0;
    feed->record(feed, job, SERIES_FRAMES, row);
    trajectory_pass(trajectory, frame->x[lane], frame->z[lane]);
    trajectory->frame++;
}

#endif
