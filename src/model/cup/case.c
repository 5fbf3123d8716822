#include "model/cup/case.h"

#include "model/cup/record.h"

#include <string.h>

/* A turn is some microseconds of work. */
enum {
    FRAMES_PER_TURN = 32,
    REPEATS_PER_TURN = 16,
};

static void start_pass(struct cup_case *c) {
    struct motion motion;
    cup_world_start(&c->params, c->pool->model->curves, &c->systems[0], &motion);
    c->systems[1] = cup_world_calmed(&c->params, &c->systems[0]);
    cup_start(&c->main, c->systems, &motion, c->params.duration);
    c->active = &c->main;
    c->playhead = (struct playhead){0};
    c->impact_rows = 0;
}

/* A frame at the start is from before any impact. */
static void record_start(struct cup_case *c) {
    if (frames_next_time(&c->lane->frames) == 0)
        cup_record_frame(c, &c->main.flight.motion);
}

/* The last frame is the final state. So are all, if they start at the end. */
static enum need end_pass(struct cup_case *c, enum status status) {
    cup_flush_frames(c);
    while (status == STATUS_OK && frames_next_time(&c->lane->frames) < INFINITY) {
        cup_record_frame(c, &c->main.flight.motion);
        if (!pool_work(c->pool, 1))
            return NEED_NOTHING;
    }
    if (c->lane->pass == PASS_RESULTS && !cup_record_results(c) && status == STATUS_OK)
        status = STATUS_DIVERGED;
    if (!pool_end_pass(c->pool, (int)(c->lane - c->pool->lanes), status, false))
        return NEED_NOTHING;
    start_pass(c);
    record_start(c);
    return NEED_TURN;
}

/* Of those between the first and the last. */
static double next_frame_time(const struct cup_case *c) {
    const double time = frames_next_time(&c->lane->frames);
    return time < c->params.duration ? time : INFINITY;
}

static void follow(struct cup_case *c, const struct motion *goal) {
    cup_lyapunov_aim(&c->lyapunov, &c->main, goal);
    c->active = &c->lyapunov.neighbour;
}

/* The active simulation has arrived, or has failed. */
static enum need end_simulation(struct cup_case *c, enum status status) {
    if (c->active != &c->main) {
        cup_lyapunov_compare(&c->lyapunov, status == STATUS_OK);
        c->active = &c->main;
        return c->main.phase == PHASE_ARRIVED ? end_pass(c, STATUS_OK) : NEED_TURN;
    }
    if (status != STATUS_OK || !has_neighbour(c))
        return end_pass(c, status);
    follow(c, &c->main.flight.motion);
    c->main.phase = PHASE_ARRIVED;
    return NEED_TURN;
}

static double step_limit(const struct cup_case *c) {
    return c->active == &c->main ? c->params.max_steps : c->lyapunov.neighbour_steps;
}

static double search_limit(const struct cup_case *c) {
    return real_max(SEARCHES_PER_STEP * c->params.max_steps, LEAST_SEARCHES);
}

static bool over_limit(const struct cup_case *c) {
    return steps_taken(c->active) > step_limit(c) || c->active->flight.searches >= search_limit(c);
}

/* The state a time h into the main simulation's next step: its segment, or else the kernel's. */
static struct motion ahead(const struct cup_case *c, double h) {
    struct motion motion = c->main.flight.motion;
    if (c->main.phase == PHASE_SEGMENT) {
        cup_segment_move(c->main.sys, &c->segment, &motion, h);
        return motion;
    }
    if (is_recorded(c->main.sys))
        cup_playback_kick(c->main.sys, &motion, h, NULL);
    fly(c->main.sys, &motion, h);
    return motion;
}

static void take_frame(struct cup_case *c, double time) {
    const struct motion *now = &c->main.flight.motion;
    const bool window = c->lane->frames.window != NULL;
    if (window && c->main.phase != PHASE_SEGMENT) {
        cup_queue_frame(c, now, time - now->time, time);
        return;
    }
    const struct motion motion = ahead(c, time - now->time);
    if (window)
        cup_queue_frame(c, &motion, 0, time);
    else
        cup_record_frame(c, &motion);
}

/* How long the main simulation's next step would be, were it not for the knots of a record. */
static double calm_time(const struct cup_case *c, double step) {
    return c->main.phase == PHASE_SEGMENT && c->segment.cut
               ? real_max(step, real_min(c->main.cut_time, c->segment.foreseen))
               : step;
}

/* Takes from the main simulation's next step what the frames and the neighbour need. False if there
 * is more of that than one turn should do. */
static bool watch(struct cup_case *c, double step) {
    if (c->active != &c->main)
        return true;
    const double now = c->main.flight.motion.time;
    int written = 0;
    for (double time; now + step > (time = next_frame_time(c)); written++) {
        if (written == FRAMES_PER_TURN)
            return false;
        take_frame(c, time);
    }
    if (has_neighbour(c) && c->main.phase == PHASE_SEGMENT && c->segment.order == 0) {
        const double next = cup_lyapunov_next_at_rest(&c->lyapunov, &c->main);
        if (next < now + step) {
            const struct motion goal = ahead(c, next - now);
            follow(c, &goal);
            return false;
        }
    }
    if (has_neighbour(c) && cup_lyapunov_due(&c->lyapunov, &c->main, calm_time(c, step)) &&
        now + step / 2 > c->lyapunov.goal.time) {
        const struct motion goal = ahead(c, step / 2);
        follow(c, &goal);
    }
    return true;
}

static void enter_kernel(void *state, struct column column, bool untouched) {
    struct cup_case *c = state;
    c->column = column;
    struct simulation *sim = c->active;
    struct flight *f = &sim->flight;
    const bool followed = has_neighbour(c) && sim == &c->main;
    f->alarm_time = sim == &c->main ? next_frame_time(c) : INFINITY;
    f->alarm_impacts = 1 + (logs_impacts(c) ? f->impacts.count : step_limit(c) - sim->solver_steps);
    f->alarm_searches = search_limit(c);
    f->calm_impacts = followed ? c->lyapunov.due_steps - sim->solver_steps : INFINITY;
    f->calm_distance = followed ? c->lyapunov.calm_distance : 0;
    if (!untouched || c->in_column != sim->sys) {
        const union pointers scalar = {{sim->sys}};
        column_put(c->column, offsetof(struct pack, sys), sim->sys, sizeof *sim->sys);
        column_put(c->column, offsetof(struct pack, scalar_sys), &scalar, sizeof scalar);
    }
    c->in_column = sim->sys;
    column_put(c->column, offsetof(struct pack, flight), f, sizeof *f);
    sim->phase = PHASE_KERNEL;
}

/* The lane then stands still, and so never turns its numbers into slow subnormal ones. */
static void leave_kernel(struct cup_case *c) {
    struct flight *f = &c->active->flight;
    column_get(c->column, offsetof(struct pack, flight), f, offsetof(struct flight, alarm_time));
    column_put(c->column, offsetof(struct pack, flight.until), &f->motion.time, sizeof(double));
    column_put(c->column, offsetof(struct pack, flight.step), &(double){0}, sizeof(double));
    c->active->phase = PHASE_FLIGHT;
}

static void log_kernel_impact(struct cup_case *c) {
    const struct flight *f = &c->main.flight;
    const struct nearest nearest = nearest_gap(c->main.sys, pose_of(c->main.sys, f->motion.q));
    const int gap = nearest_index(nearest);
    const int partner = (gap + (nearest.partner_before ? GAPS - WALLS : WALLS)) % GAPS;
    FOR_EACH_GAP (i, 1U << gap | (gap_set)(f->impulse[1] > 0) << partner)
        cup_record_impact(c, i, f->impulse[i == partner]);
}

static enum need flight_turn(struct cup_case *c) {
    struct simulation *sim = c->active;
    struct flight *f = &sim->flight;
    if (over_limit(c))
        return end_simulation(c, STATUS_STEP_LIMIT);
    if (f->impulse[0] > 0 && logs_impacts(c))
        log_kernel_impact(c);
    f->impulse[0] = 0;
    if (f->stuck != 0) {
        sim->phase = PHASE_STALLED;
        return NEED_TURN;
    }
    if (f->motion.time >= f->until)
        return cup_arrive(sim) ? end_simulation(c, STATUS_OK) : NEED_TURN;
    return watch(c, f->step) && c->active == sim ? NEED_KERNEL : NEED_TURN;
}

static struct segment *active_segment(struct cup_case *c) {
    return c->active == &c->main ? &c->segment : &c->lyapunov.segment;
}

static enum need segment_turn(struct cup_case *c) {
    struct simulation *sim = c->active;
    const struct segment *segment = active_segment(c);
    if (!(segment->length > 0))
        return end_simulation(c, STATUS_DIVERGED);
    if (watch(c, segment->length))
        cup_take_segment(sim, segment);
    return NEED_TURN;
}

/* The solver gives a segment's whole path only if `watch` may look into it. */
static enum need await_series(struct cup_case *c) {
    struct segment *segment = active_segment(c);
    const bool due = has_neighbour(c) && steps_taken(&c->main) >= c->lyapunov.due_steps;
    segment->step.outset.alarm_time = c->active != &c->main ? INFINITY
                                      : due                 ? -INFINITY
                                                            : next_frame_time(c);
    return NEED_BATCH + (segment->order == HIGH_ORDER);
}

static void solve_series(void *const *states, int count, int kind) {
    void *steps[MAX_BATCH] = {0};
    for (int i = 0; i < count; i++)
        steps[i] = &active_segment(states[i])->step;
    ((struct cup_case *)states[0])->solve_series(steps, count, kind ? HIGH_ORDER : LOW_ORDER);
    for (int i = 0; i < count; i++) {
        struct cup_case *c = states[i];
        cup_settle(c->active, active_segment(c));
    }
}

static enum need contacts_turn(struct cup_case *c, int *turns) {
    struct simulation *sim = c->active;
    struct contacts contacts;
    struct impact impact;
    if (!cup_collide(sim, &contacts, &impact))
        return end_simulation(c, STATUS_DIVERGED);
    *turns -= impact.repeats / REPEATS_PER_TURN;
    if (over_limit(c))
        return end_simulation(c, STATUS_STEP_LIMIT);
    FOR_EACH_GAP (i, logs_impacts(c) ? impact.gaps : 0)
        cup_record_impact(c, i, impact.impulse[i]);
    if (sim->flight.motion.time >= sim->flight.until)
        return cup_arrive(sim) ? end_simulation(c, STATUS_OK) : NEED_TURN;

    cup_plan(sim, &contacts, impact.rate, active_segment(c));
    return sim->phase == PHASE_FLIGHT   ? NEED_KERNEL
           : sim->phase == PHASE_SERIES ? await_series(c)
                                        : NEED_TURN;
}

static enum need resume(void *state, int turns) {
    struct cup_case *c = state;
    if (c->active->phase == PHASE_KERNEL)
        leave_kernel(c);
    enum need need = NEED_TURN;
    while (need == NEED_TURN && turns-- > 0)
        need = c->active->phase == PHASE_SEGMENT  ? segment_turn(c)
               : c->active->phase == PHASE_FLIGHT ? flight_turn(c)
                                                  : contacts_turn(c, &turns);
    return need;
}

static enum need start(void *state, const void *context, struct pool *pool, int lane) {
    struct cup_case *c = state;
    const struct cup_parts *parts = context;
    c->solve_series = parts->solve_series;
    c->compute_frames = parts->compute_frames;
    if (pool->lanes[lane].job->window) /* a last vector reads beyond the frames */
        memset(&c->queue, 0, sizeof c->queue);
    c->queue.count = 0;
    c->in_column = NULL;
    c->pool = pool;
    c->lane = &pool->lanes[lane];
    memcpy(&c->params, c->lane->job->params, sizeof c->params);
    start_pass(c);
    const enum status status = cup_world_check(c->systems, &c->main.flight.motion, NULL);
    if (status != STATUS_OK) {
        pool_finish(pool, lane, status);
        return NEED_NOTHING;
    }
    record_start(c);
    if (has_neighbour(c))
        cup_lyapunov_start(&c->lyapunov, &c->main);
    return resume(c, 2);
}

struct scalar_path cup_scalar_path(const struct cup_parts *parts) {
    return (struct scalar_path){
        sizeof(struct cup_case), parts, start, resume, enter_kernel, solve_series};
}
