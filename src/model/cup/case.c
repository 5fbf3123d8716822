#include "model/cup/case.h"

#include <stdio.h>
#include <string.h>

/* A turn is some microseconds of work. */
enum {
    FRAMES_PER_TURN = 32,
    REPEATS_PER_TURN = 16,
};

/* `steps` leaves out the search in flight, yet that must end too: a case may take this many
 * searches per allowed step, and never fewer than the least. */
static const double SEARCHES_PER_STEP = 100, LEAST_SEARCHES = 1e8;

static enum status check_start(const struct plant *p, const struct motion *m, char *reason) {
    static const char *const WALL_NAMES[WALLS] = {"bottom", "right", "top", "left"};
    struct contacts c;
    contacts_find(p, m->q, 0, &c);
    if (c.gap[c.nearest] >= -p->touching)
        return STATUS_OK;
    const double room = 2 * real_min(p->half[0], p->half[1]);
    if (reason && p->die_size > room)
        snprintf(reason, MODEL_REASON_SIZE,
                 "the die is not inside the cup: die_size is %g m, and at most %g m fits",
                 p->die_size, room);
    else if (reason)
        snprintf(reason, MODEL_REASON_SIZE,
                 "the die does not start inside the cup: its corner %d is %g m beyond the %s wall, "
                 "which is %g m from the cup's centre",
                 gap_corner(c.nearest), -c.gap[c.nearest], WALL_NAMES[gap_wall(c.nearest)],
                 p->half[gap_wall(c.nearest) & 1]);
    return STATUS_INVALID;
}

enum status cup_case_screen(UNUSED const struct model *model, const double *values, char *reason) {
    struct cup_params params;
    memcpy(&params, values, sizeof params);
    struct plant plant;
    struct motion motion;
    world_start(&params, &plant, &motion);
    return check_start(&plant, &motion, reason);
}

static void start_pass(struct cup_case *c) {
    struct motion motion;
    world_start(&c->params, &c->plant, &motion);
    run_start(&c->main, &c->plant, &motion, c->params.duration);
    c->active = &c->main;
    c->main_arrived = c->planned = false;
}

static enum need finish(struct cup_case *c) {
    c->recorder.feed->finish(c->recorder.feed, c->recorder.job, c->status);
    return NEED_NOTHING;
}

enum need cup_case_start(struct cup_case *c, struct feed *feed, struct job *job) {
    memcpy(&c->params, job->params, sizeof c->params);
    c->recorder =
        (struct recorder){.feed = feed, .job = job, .params = &c->params, .plant = &c->plant};
    start_pass(c);
    c->status = check_start(&c->plant, &c->main.flight.motion, NULL);
    if (c->status != STATUS_OK)
        return finish(c);
    c->recording = false;
    c->shadowed = c->params.lyapunov != 0;
    if (c->shadowed)
        lyapunov_start(&c->lyapunov, &c->plant, &c->main, c->params.tolerance);
    return cup_case_resume(c, 2);
}

static void store_results(struct cup_case *c, enum status status) {
    double *stored = c->recorder.job->results;
    struct cup_results results;
    c->recorder.energy_scale = record_energy_scale(&c->recorder, &c->main);
    if (status == STATUS_OK && !record_results(&c->recorder, &c->main, &results))
        status = STATUS_DIVERGED;
    c->status = status;
    if (status != STATUS_OK) {
        stored[offsetof(struct cup_results, steps) / sizeof(double)] =
            real_min(run_steps(&c->main), c->params.max_steps);
        if (status == STATUS_STEP_LIMIT)
            record_first_times(&c->main, stored);
        return;
    }
    if (c->shadowed) {
        results.lyapunov_exponent = c->lyapunov.log_growth / c->params.duration;
        results.predictable_time = c->lyapunov.predictable_time;
    }
    memcpy(stored, &results, sizeof results);
}

static enum need end_pass(struct cup_case *c, enum status status) {
    if (c->recording) {
        while (status == STATUS_OK && c->recorder.frames < c->recorder.job->rows[SERIES_FRAMES])
            record_frame(&c->recorder, &c->main.flight.motion);
        return finish(c);
    }
    store_results(c, status);
    const size_t *rows = c->recorder.job->rows;
    if (rows[SERIES_FRAMES] == 0 && rows[SERIES_IMPACTS] == 0)
        return finish(c);
    c->recording = true;
    c->shadowed = false;
    start_pass(c);
    record_frame(&c->recorder, &c->main.flight.motion);
    return NEED_TIME;
}

static void follow(struct cup_case *c, const struct motion *goal) {
    lyapunov_aim(&c->lyapunov, &c->main, goal);
    c->active = &c->lyapunov.shadow;
}

/* The active run has arrived, or has failed. */
static enum need end_run(struct cup_case *c, enum status status) {
    if (c->active != &c->main) {
        lyapunov_compare(&c->lyapunov, &c->plant, status == STATUS_OK);
        c->active = &c->main;
        return c->main_arrived ? end_pass(c, STATUS_OK) : NEED_TIME;
    }
    if (status != STATUS_OK || !c->shadowed)
        return end_pass(c, status);
    c->main_arrived = true;
    follow(c, &c->main.flight.motion);
    return NEED_TIME;
}

static double step_limit(const struct cup_case *c) {
    return c->active == &c->main ? c->params.max_steps : c->lyapunov.shadow_steps;
}

static double search_limit(const struct cup_case *c) {
    return real_max(SEARCHES_PER_STEP * c->params.max_steps, LEAST_SEARCHES);
}

static bool over_limit(const struct cup_case *c) {
    return run_steps(c->active) > step_limit(c) || c->active->flight.searches >= search_limit(c);
}

/* The state a time h into the main run's next step, which is the stride or else the kernel's. */
static struct motion ahead(const struct cup_case *c, double h) {
    struct motion motion = c->main.flight.motion;
    if (c->planned)
        stride_move(&c->plant, &c->stride, &motion, h);
    else
        fly(&c->plant, &motion, h);
    return motion;
}

/* Takes from the main run's next step what the frames and the shadow need. False if there are
 * more frames in it than one turn should write. */
static bool watch(struct cup_case *c) {
    if (c->active != &c->main)
        return true;
    struct recorder *r = &c->recorder;
    const double now = c->main.flight.motion.time;
    const double step = c->planned ? c->stride.length : c->main.flight.step;
    for (int written = 0; c->recording && now + step > record_next_time(r); written++) {
        if (written == FRAMES_PER_TURN)
            return false;
        const struct motion motion = ahead(c, record_next_time(r) - now);
        record_frame(r, &motion);
    }
    if (c->shadowed && lyapunov_due(&c->lyapunov, &c->plant, &c->main, step)) {
        const struct motion goal = ahead(c, step / 2);
        follow(c, &goal);
    }
    return true;
}

static enum need launch(struct cup_case *c) {
    struct run *run = c->active;
    struct flight *f = &run->flight;
    const bool followed = c->shadowed && run == &c->main;
    f->alarm_time = c->recording ? record_next_time(&c->recorder) : INFINITY;
    f->alarm_impacts = c->recording && record_wants_impacts(&c->recorder)
                           ? f->tally.impacts + 1
                           : step_limit(c) - run->solver_steps + 1;
    f->alarm_searches = search_limit(c);
    f->calm_impacts = followed ? c->lyapunov.due_steps - run->solver_steps : INFINITY;
    f->calm_distance = followed ? c->lyapunov.calm_distance : 0;
    return NEED_LANE;
}

static void record_kernel_impact(struct cup_case *c) {
    const struct flight *f = &c->main.flight;
    struct contacts contacts;
    contacts_find(&c->plant, f->motion.q, 0, &contacts);
    struct impact impact = {.gaps = 1U << contacts.nearest};
    impact.impulse[contacts.nearest] = f->impulse;
    record_impact(&c->recorder, &f->motion, &impact);
}

/* The active run is between two rounds of the kernel. */
static enum need airborne_turn(struct cup_case *c) {
    struct run *run = c->active;
    struct flight *f = &run->flight;
    if (over_limit(c))
        return end_run(c, STATUS_STEP_LIMIT);
    if (c->recording && f->impulse > 0 && record_wants_impacts(&c->recorder))
        record_kernel_impact(c);
    f->impulse = 0;
    if (f->stuck != 0) {
        run->airborne = false;
        run->stalled = true;
        return NEED_TIME;
    }
    if (f->motion.time >= f->until)
        return end_run(c, STATUS_OK);
    return watch(c) && c->active == run ? launch(c) : NEED_TIME;
}

static enum need stride_turn(struct cup_case *c) {
    struct run *run = c->active;
    if (watch(c)) {
        run_stride(run, &c->plant, &c->stride);
        c->planned = false;
    }
    return NEED_TIME;
}

static enum need scalar_turn(struct cup_case *c, int *turns) {
    struct run *run = c->active;
    struct contacts contacts;
    struct impact impact;
    if (!run_collide(run, &c->plant, &contacts, &impact))
        return end_run(c, STATUS_DIVERGED);
    *turns -= impact.repeats / REPEATS_PER_TURN;
    if (over_limit(c))
        return end_run(c, STATUS_STEP_LIMIT);
    if (c->recording)
        record_impact(&c->recorder, &run->flight.motion, &impact);
    if (run->flight.motion.time >= run->flight.until)
        return end_run(c, STATUS_OK);

    if (!run_plan(run, &c->plant, &contacts, c->params.tolerance, &c->stride))
        return launch(c);
    if (!(c->stride.length > 0))
        return end_run(c, STATUS_DIVERGED);
    c->planned = true;
    return stride_turn(c);
}

enum need cup_case_resume(struct cup_case *c, int turns) {
    enum need need = NEED_TIME;
    while (need == NEED_TIME && turns-- > 0)
        need = c->planned            ? stride_turn(c)
               : c->active->airborne ? airborne_turn(c)
                                     : scalar_turn(c, &turns);
    return need;
}
