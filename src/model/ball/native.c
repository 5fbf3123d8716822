/* The native integrator: one case per lane, and a new case in a lane as soon as it is free.
 *
 * A case opens with a step of length 0, which evaluates its initial rates, forces and energy with
 * the same code as any other step. Work that only some lanes need is skipped when none does, and
 * is otherwise masked, so that no lane's bits depend on another's.
 *
 * The neighbour for `lyapunov` takes the main run's steps. If one is too long for their offset, the
 * main run goes on alone, and the pair then runs again with steps that the offset steers too. */
#include "model/ball/report.h"
#include "model/ball/step.h"

#include <float.h>

enum {
    PACKS = 3,
    POLL_WORK = 64,      /* steps or frames between calls to the feed's proceed */
    GSL_HEAD_START = 64, /* polls of a GSL case before the lanes share the thread with it */
};

struct lane {
    struct ball_case taken;
    enum status status; /* known after the first run */
    struct trajectory trajectory;
};

struct pack {
    struct step step, neighbour;
    struct ball ball;
    struct watch watch;
    wide_params params;
    wide next_h, hidden_rate, per_tolerance2, frame_time;
    wide_mask busy, opening, recording;
    wide_mask paired, steered; /* has a neighbouring run; whose offset has a say in the steps */
    struct lane lanes[LANES];
};

struct solver {
    struct pack packs[PACKS];
    struct feed *feed;
    struct ball_case taken; /* the latest */
    size_t gsl_polls;       /* of the GSL case in hand */
    struct needs needs;     /* of all busy lanes */
    int work;               /* since the feed was last asked whether to proceed */
    bool refill, stopped;
};

/* A feed that had no case for a free lane is asked again after each poll. */
static void solver_poll(struct solver *solver, int work) {
    solver->work += work;
    if (solver->work < POLL_WORK || solver->stopped)
        return;
    solver->work = 0;
    solver->refill = true;
    solver->stopped = !solver->feed->proceed(solver->feed);
}

/* Starts the cases in the opening lanes, whose parameters are in place. */
static void pack_open(struct pack *pack) {
    const wide_mask lanes = pack->opening;
    const wide_params *p = &pack->params;
    const wide zero = wide_all(0);
    struct step *step = &pack->step;
    setup_ball(&pack->ball, p);
    const state y = setup_state(&pack->ball, p);
    for (int i = 0; i < STATES; i++) {
        wide_update(&step->y.all[i], lanes, y.all[i]);
        wide_update(&step->rates[0].all[i], lanes, zero);
    }
    wide_update(&step->t, lanes, zero);
    wide_update(&pack->watch.steps, lanes, zero);
    extremes_reset(&pack->watch.extremes, lanes, &pack->ball, p->tolerance);

    pack->hidden_rate = setup_hidden_rate(&pack->ball);
    pack->per_tolerance2 = 1 / (p->tolerance * p->tolerance);
    wide_update(&pack->next_h, lanes,
                0.2 / (pack->hidden_rate + wide_sqrt(vec3_dot(y.spin, y.spin))));

    wide_mask paired = lanes & ~pack->recording & (p->lyapunov != 0);
    pack->paired = (pack->paired & ~lanes) | paired;
    if (wide_any(paired))
        lyapunov_start(&pack->watch.lyapunov, lanes, &pack->ball, p->tolerance, &y,
                       &pack->neighbour.y);
}

/* Fills free lanes for as long as the intake is of native cases. */
static void pack_fill(struct pack *pack, struct solver *solver, enum intake *intake) {
    for (int i = 0; i < LANES && *intake == INTAKE_NATIVE; i++) {
        struct lane *lane = &pack->lanes[i];
        if (pack->busy[i])
            continue;
        *intake = ball_take(solver->feed, &solver->taken);
        if (*intake != INTAKE_NATIVE)
            break;
        lane->taken = solver->taken;
        lane->status = STATUS_PENDING;
        setup_lane(&pack->params, i, &lane->taken.params);
        pack->busy[i] = pack->opening[i] = -1;
    }
    if (wide_any(pack->opening))
        pack_open(pack);
    setup_needs(&solver->needs, &pack->ball, pack->busy);
}

/* Sets each lane's step so that t + h is exact, and is `duration` in the end. */
static void pack_aim(struct pack *pack) {
    struct step *step = &pack->step;
    const wide end = wide_min(step->t + pack->next_h, pack->params.duration);
    step->h = wide_select(pack->busy & ~pack->opening, end - step->t, wide_all(0));
}

/* Records the frames that fall within the accepted step. */
static void pack_record(struct pack *pack, struct solver *solver, wide_mask accepted, wide end) {
    struct step *step = &pack->step;
    for (int i = 0; i < LANES; i++)
        if (accepted[i])
            trajectory_pass(&pack->lanes[i].trajectory, step->end.x[i], step->end.z[i]);
    wide_mask due = accepted & (pack->frame_time <= end);
    if (!wide_any(due))
        return;

    struct interpolant interpolant;
    step_interpolant(step, solver->needs, &interpolant);
    while (wide_any(due) && !solver->stopped) {
        const state y = step_interpolate(step, &interpolant, pack->frame_time);
        const struct frame frame =
            report_frame(&pack->ball, solver->needs, &pack->watch.ledger, pack->frame_time, &y);
        for (int i = 0; i < LANES; i++) {
            struct lane *lane = &pack->lanes[i];
            if (!due[i])
                continue;
            report_record(&lane->trajectory, solver->feed, lane->taken.job, &frame, i);
            pack->frame_time[i] = trajectory_next_time(&lane->trajectory);
        }
        due &= pack->frame_time <= end;
        solver_poll(solver, 1);
    }
}

/* Books the run that has ended in a lane, and gives whether its case needs another. */
static bool lane_close(struct pack *pack, struct solver *solver, int i, enum status status,
                       const struct outcome *outcome) {
    struct lane *lane = &pack->lanes[i];
    const struct ball_case *taken = &lane->taken;
    if (pack->recording[i]) {
        trajectory_end(&lane->trajectory, solver->feed, taken);
        solver->work += POLL_WORK;
        return false;
    }
    if (pack->steered[i]) {
        lane->status = report_lyapunov(taken, status, &pack->watch.lyapunov, i);
        pack->steered[i] = 0;
    } else {
        lane->status = report_results(taken->job, status, outcome, i);
        lane->trajectory =
            trajectory_start(taken, ledger_scale(&pack->watch.ledger, &pack->ball)[i]);
        if (lane->status == STATUS_OK && pack->paired[i]) {
            report_lyapunov(taken, status, &pack->watch.lyapunov, i);
        } else if (lane->status == STATUS_OK && taken->params.lyapunov) {
            pack->steered[i] = -1;
            return true;
        }
    }
    pack->frame_time[i] = 0;
    pack->recording[i] = taken->job->rows[SERIES_FRAMES] > 0 ? -1 : 0;
    return pack->recording[i];
}

/* Finishes the cases that have ended, or runs them again. */
static void pack_close(struct pack *pack, struct solver *solver, wide_mask ended, wide_mask stuck) {
    const struct outcome outcome =
        report_outcome(&pack->ball, &pack->watch, &pack->step.y, pack->params.duration);
    for (int i = 0; i < LANES; i++) {
        struct lane *lane = &pack->lanes[i];
        if (!ended[i])
            continue;
        const enum status status = pack->step.t[i] == lane->taken.params.duration ? STATUS_OK
                                   : stuck[i]                                     ? STATUS_DIVERGED
                                              : STATUS_STEP_LIMIT;
        if (lane_close(pack, solver, i, status, &outcome)) {
            pack->opening[i] = -1;
            continue;
        }
        pack->busy[i] = pack->recording[i] = pack->paired[i] = 0;
        solver->feed->finish(solver->feed, lane->taken.job, lane->status);
    }
}

/* The square of the step's error in the neighbour's offset, over what is allowed. That includes the
 * round-off of the states, which no shorter step would cure. */
static wide pack_offset_error2(const struct pack *pack) {
    const struct step *step = &pack->step;
    const wide time_unit = pack->watch.lyapunov.time_unit;
    const state own = step_error(step);
    state error = step_error(&pack->neighbour);
    for (int i = 0; i < MOVING_STATES; i++)
        error.all[i] = step->h * (error.all[i] - own.all[i]);
    const wide allowed = NEIGHBOUR_DISTANCE * lyapunov_tolerance(pack->params.tolerance) +
                         DBL_EPSILON * wide_sqrt(lyapunov_norm2(&pack->ball, time_unit, &step->y));
    return lyapunov_norm2(&pack->ball, time_unit, &error) / (allowed * allowed);
}

/* Gives the lanes whose step is good, and sets the length of the next. */
static wide_mask pack_judge(struct pack *pack, wide_mask finite) {
    const struct step *step = &pack->step;
    const wide_mask moving = pack->busy & ~pack->opening;
    wide error2 = wide_select(finite, step_error2(step) * pack->per_tolerance2, wide_all(INFINITY));
    const wide longest_h = SPAN_RADIANS / wide_max(step_bump_rate(step), pack->hidden_rate);
    const wide_mask in_pace = moving & (step->h <= SPAN_OVERRUN * longest_h);
    if (wide_any(pack->paired)) {
        const wide offset_error2 = pack_offset_error2(pack);
        wide_update(&error2, pack->steered & ~(offset_error2 <= error2), offset_error2);
        pack->paired &= ~(in_pace & (error2 <= 1) & ~(offset_error2 <= 1));
    }
    const wide next_h = wide_select(moving, step->h * step_factor(error2), pack->next_h);
    pack->next_h = wide_min(wide_max(longest_h, 0.1 * step->h), next_h);
    return in_pace & (error2 <= 1);
}

struct step_probe {
    struct step *step;
    struct needs needs;
};

static wide probe_pull(void *context, wide t) {
    const struct step_probe *probe = context;
    struct interpolant interpolant;
    step_interpolant(probe->step, probe->needs, &interpolant);
    const state y = step_interpolate(probe->step, &interpolant, t);
    return report_pull(probe->step->ball, probe->needs, t, &y);
}

/* Accepts or rejects each lane's step. */
static void pack_settle(struct pack *pack, struct solver *solver) {
    struct step *step = &pack->step;
    struct watch *watch = &pack->watch;
    const wide duration = pack->params.duration;
    const wide_mask opening = pack->opening;
    const wide_mask finite = wide_abs(step->energy.kinetic + step->energy.potential) < INFINITY;
    const wide_mask advanced = pack_judge(pack, finite), accepted = advanced | opening;
    const wide end = wide_select(step->h >= duration - step->t, duration, step->t + step->h);

    if (wide_any(opening))
        ledger_open(&watch->ledger, opening, step->energy);
    ledger_follow(&watch->ledger, advanced, &step->span, step->energy, step->h);
    ledger_book(&watch->ledger, advanced, step->energy, &step->end, step->h);
    extremes_add(&watch->extremes, advanced, &step->span, step->t, step->h,
                 (struct probe){probe_pull, &(struct step_probe){step, solver->needs}});
    if (wide_any(advanced & pack->paired))
        lyapunov_add(&watch->lyapunov, advanced & pack->paired, &pack->ball, step->t, step->h,
                     &step->end, pack->neighbour.end, &pack->neighbour.y);
    if (wide_any(advanced & pack->recording))
        pack_record(pack, solver, advanced & pack->recording, end);

    span_continue(&step->span, accepted);
    for (int i = 0; i < STATES; i++) {
        wide_update(&step->y.all[i], accepted, step->end.all[i]);
        wide_update(&step->rates[0].all[i], accepted, step->rates[VERNER_END].all[i]);
    }
    wide_update(&step->t, advanced, end);
    wide_update(&watch->steps, advanced, watch->steps + 1);
    pack->opening = (wide_mask){0};

    const wide shortest_h = wide_min(wide_max(step->t * (4 * DBL_EPSILON), wide_all(1e-290)),
                                     0.5 * (duration - step->t));
    const wide_mask stuck = (opening & ~finite) | ~(pack->next_h > shortest_h);
    const wide max_steps = wide_select(pack->steered, lyapunov_max_steps(pack->params.max_steps),
                                       pack->params.max_steps);
    const wide_mask ended =
        pack->busy & (stuck | (step->t == duration) | (watch->steps >= max_steps));
    if (wide_any(ended) && !solver->stopped) {
        pack_close(pack, solver, ended, stuck);
        solver->refill = true;
    }
}

/* Takes one step in every busy lane. */
static void solver_step(struct solver *solver) {
    struct step *steps[PACKS], *neighbours[PACKS];
    int count = 0, pairs = 0;
    for (struct pack *pack = solver->packs; pack < solver->packs + PACKS; pack++) {
        if (!wide_any(pack->busy))
            continue;
        pack_aim(pack);
        steps[count++] = &pack->step;
        if (wide_any(pack->paired)) {
            pack->neighbour.t = pack->step.t;
            pack->neighbour.h = pack->step.h;
            pack->neighbour.rates[0] = pack->step.rates[0]; /* any finite value, for stage 0 */
            neighbours[pairs++] = &pack->neighbour;
        }
    }
    if (count > 0)
        step_stages(steps, count, solver->needs, 1, VERNER_END);
    if (pairs > 0)
        step_stages(neighbours, pairs, solver->needs, 0, VERNER_END);

    for (struct pack *pack = solver->packs; pack < solver->packs + PACKS; pack++)
        if (wide_any(pack->busy))
            pack_settle(pack, solver);
    solver_poll(solver, 1);
}

/* Opens what is due, and gives the intake that ended the filling of free lanes. Only
 * INTAKE_NATIVE begins one. */
static enum intake solver_fill(struct solver *solver, enum intake intake) {
    solver->needs = (struct needs){0};
    for (struct pack *pack = solver->packs; pack < solver->packs + PACKS; pack++)
        pack_fill(pack, solver, &intake);
    solver->refill = false;
    return intake;
}

static bool solver_busy(const struct solver *solver) {
    return solver->needs.exact || solver->needs.arc_length;
}

/* A GSL case runs to its end within one call. The lanes sit out a short one, and so stay full in a
 * sweep that mixes integrators; a long one must not hold them up, so they step at its polls. */
static bool solver_share(void *context) {
    struct solver *solver = context;
    const int steps = ++solver->gsl_polls > GSL_HEAD_START ? POLL_WORK : 0;
    for (int i = 0; i < steps && solver_busy(solver) && !solver->stopped; i++) {
        solver_step(solver);
        if (solver->refill)
            solver_fill(solver, INTAKE_EMPTY);
    }
    solver_poll(solver, POLL_WORK);
    return !solver->stopped;
}

/* Takes cases for the free lanes, and at most one for GSL. Gives whether to go on. */
static bool solver_take(struct solver *solver) {
    const enum intake intake = solver_fill(solver, INTAKE_NATIVE);
    if (intake != INTAKE_GSL)
        return intake != INTAKE_STOP && solver_busy(solver);
    solver->gsl_polls = 0;
    WIDE_NAME(ball_gsl)(solver->feed, &solver->taken, solver_share, solver);
    solver_poll(solver, POLL_WORK);
    return !solver->stopped;
}

void WIDE_NAME(ball_native)(struct feed *feed) {
    struct solver solver = {.feed = feed, .refill = true};
    for (struct pack *pack = solver.packs; pack < solver.packs + PACKS; pack++)
        pack->step.ball = pack->neighbour.ball = &pack->ball;
    while (!solver.stopped && (!solver.refill || solver_take(&solver)))
        solver_step(&solver);
}
