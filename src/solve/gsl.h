/* One case at a time through a GSL integrator, over the same equations as the native one. For
 * `lyapunov` it always has a pass together with the offset, whose error GSL then controls too. */
#ifndef ROLLSWEEP_GSL_H
#define ROLLSWEEP_GSL_H

#include "solve/gsl_between.h"

#include <float.h>

/* No step turns the forces further than this many segments would. */
static const double STEP_SEGMENTS = 3;

/* msbdf keeps a Jacobian for as long as its corrections are small. One that is far too stiff, as
 * from the start of a slide, makes them so however wrong the step is. A restart renews it. */
static void drop_stale_jacobian(struct gsl_case *c, struct moment moment, double h) {
    struct adapter *adapter = &c->adapter;
    if (c->main->method != INTEGRATOR_MSBDF || !system_moves_all(adapter->needs) ||
        h * adapter->stiffness < 1)
        return;
    const double kept = adapter->stiffness;

    double by_state[STATES * STATES], by_time[STATES];
    adapter_lend(adapter, c->main, moment.y);
    single_jacobian(moment.t, moment.y, by_state, by_time, adapter);
    if (adapter->stiffness < 0.25 * kept)
        odeiv_reset(c->main);
    else
        adapter->stiffness = kept;
}

/* The time beyond which a step from here may not go. */
static double step_limit(const struct gsl_case *c, const struct moment *from) {
    const struct batch *batch = &c->adapter.batch;
    if (!is_knotted(c))
        return batch->params.duration[0];
    UNUSED const state y = widen(from->y), rate = widen(from->rate);
    const wide horizon = knots_horizon(batch, c->adapter.needs, wide_all(from->t), &y, &rate);
    return fmin(knots_limit(batch)[0], from->t + horizon[0]);
}

/* Takes a step of at most h that keeps pace with the forces, and sets h for the next. */
static bool take_step(struct gsl_case *c, const struct moment *from, struct moment *to, double *h) {
    struct odeiv *driver = c->main;
    const double radians = STEP_SEGMENTS * SEGMENT_RADIANS;
    double longest_h = fmin(radians / moment_pace(c, from), moment_horizon(c, from));
    const double limit = step_limit(c, from);
    drop_stale_jacobian(c, *from, *h);
    for (;;) {
        UNUSED const double wanted = *h;
        *h = fmin(*h, longest_h);
        if (!(*h > 4 * DBL_EPSILON * from->t))
            return false;
        *to = *from;
        adapter_lend(&c->adapter, driver, to->y);
        const bool taken = odeiv_step(driver, &to->t, limit, h, to->y);
        adapter_reclaim(&c->adapter, driver, to->y);
        if (!taken)
            return false;
        /* A step that a knot cut short says little of how long the next can be. */
        if (SURVEYS && to->t == from->t + longest_h && *h > longest_h &&
            driver->method != INTEGRATOR_MSBDF)
            *h = fmax(*h, wanted);
        moment_evaluate(c, to);
        longest_h = radians / moment_pace(c, to);
        const double retake = moment_review(c, from->t, to);
        if (to->t - from->t <= SEGMENT_OVERRUN * longest_h && retake == INFINITY)
            return true;
        longest_h = fmin(fmax(longest_h, 0.1 * (to->t - from->t)), retake);
        odeiv_reset(driver);
    }
}

static double offset_length(const struct gsl_case *c, const struct moment *moment) {
    const state y = widen(moment->y);
    state offset = {0};
    for (int i = 0; i < MOVING_STATES; i++)
        offset.all[i] = wide_all(moment->y[STATES + i]);
    return sqrt(lyapunov_norm2(&c->adapter.batch, &y, offset)[0]);
}

static void place_offset(const struct gsl_case *c, struct moment *moment) {
    const state y = widen(moment->y), offset = lyapunov_first_offset(&c->adapter.batch, &y);
    wide_get_lane(moment->y + STATES, &offset, MOVING_STATES, 0);
}

/* Books the offset's growth since time t, when it had that length. Scaling it back restarts a
 * multistep method, so that is done no more often than its tolerance needs. */
static void follow_offset(struct gsl_case *c, double t, double before, struct moment *to) {
    const double length = offset_length(c, to);
    if (isnormal(length))
        growth_add(&c->adapter.batch.growth, ALL_LANES, wide_all(t), wide_all(to->t - t),
                   wide_all(length / before));
    if (length >= 1 / OFFSET_RANGE && length <= OFFSET_RANGE)
        return;
    for (int i = STATES; i < PAIR_STATES; i++)
        to->y[i] /= length;
    if (!isnormal(length)) /* an event has taken all of it */
        place_offset(c, to);
    odeiv_reset(c->main);
}

/* A moment as events and knots change it. The landing points into it. */
struct pair {
    state y, neighbour;
};

static inline struct landing landing_of(const struct lane *lane, const struct moment *moment,
                                        struct pair *pair) {
    pair->neighbour = pair->y = widen(moment->y);
    for (int i = 0; i < MOVING_STATES; i++)
        pair->neighbour.all[i] += NEIGHBOUR_DISTANCE * moment->y[STATES + i];
    struct landing at = {.t = wide_all(moment->t), .y = &pair->y, .neighbour = &pair->neighbour};
    at.paired = lane->pass == PASS_OFFSET ? ALL_LANES : ~ALL_LANES;
    at.now.rate = widen(moment->rate);
    return at;
}

static inline void land(struct gsl_case *c, const struct landing *at, struct moment *moment) {
    moment->t = at->t[0];
    wide_get_lane(moment->y, at->y, STATES, 0);
    for (int i = 0; i < MOVING_STATES; i++)
        moment->y[STATES + i] = (at->neighbour->all[i] - at->y->all[i])[0] / NEIGHBOUR_DISTANCE;
    moment_sample(c, 0, moment);
}

#ifdef SYSTEM_EVENTS
#define is_eventful(c) (system_eventful(&(c)->adapter.batch.system)[0] != 0)

/* Carries out the event at a moment, and gives whether it ends the case. */
static bool take_jump(struct gsl_case *c, struct lane *lane, struct moment *moment) {
    struct adapter *adapter = &c->adapter;
    struct pair pair;
    struct landing at = landing_of(lane, moment, &pair);
    events_fire(&adapter->batch, adapter->needs, &c->verdict, &at);

    system_add_needs(&adapter->needs, &adapter->batch.system, ALL_LANES);
    land(c, &at, moment);
    c->verdict = (struct verdict){0};
    if (lane->pass == PASS_FRAMES)
        events_record(&adapter->batch, &at, 0, lane->frames.feed, lane->job);
    record_step(c, &lane->frames, moment, moment);
    return at.jump.stops[0];
}
#else
#define is_eventful(c) false
#define take_jump(c, lane, moment) false
#endif

#ifdef SYSTEM_KNOTS
/* Passes the knots at a moment, and gives whether the case ends there. */
static bool take_knots(struct gsl_case *c, struct lane *lane, struct moment *moment) {
    struct batch *batch = &c->adapter.batch;
    struct pair pair;
    struct landing at = landing_of(lane, moment, &pair);
    const struct passage passage = knots_pass(batch, c->adapter.needs, ALL_LANES, &c->verdict, &at);
    c->off_curve = passage.off[0];
    c->verdict = (struct verdict){0};
    if (c->off_curve)
        moment->t = at.t[0];
    if (passage.passed[0])
        odeiv_reset(c->main);
    if (!passage.moved[0])
        return c->off_curve;
    for (int i = 0; i < WATCHED; i++) /* an event may have changed them since the step's end */
        c->segment.watched[i][NODES - 1] = c->segment.watched[i][0];
    c->verdict = knots_events(batch, ALL_LANES, &c->segment, &at);
    land(c, &at, moment);
    return c->verdict.fires[0] && take_jump(c, lane, moment);
}
#else
#define take_knots(c, lane, moment) false
#endif

/* Gives whether the case ends at once. */
static bool start_pass(struct gsl_case *c, UNUSED struct lane *lane, struct moment *moment) {
    struct adapter *adapter = &c->adapter;
    struct batch *batch = &adapter->batch;
    const state y = batch_start(batch, ALL_LANES);
    system_add_needs(&adapter->needs, &batch->system, ALL_LANES);
    adapter_choose_units(adapter);
    adapter->stiffness = 0;
    c->probe_failed = c->off_curve = false;
    c->verdict = (struct verdict){.fires = ALL_LANES, .guard = wide_all(GUARD_START)};

    *moment = (struct moment){0};
    wide_get_lane(moment->y, &y, STATES, 0);
    batch_open_ledger(batch, ALL_LANES, moment_sample(c, 0, moment));
    const bool stops = is_eventful(c) && take_jump(c, lane, moment);
    c->verdict = (struct verdict){0};
    place_offset(c, moment);
    return stops;
}

/* Leaves `now` at the last state reached. */
static enum status integrate(struct gsl_case *c, struct lane *lane, struct moment *now) {
    struct batch *batch = &c->adapter.batch;
    const struct params *p = &batch->params;
    const bool paired = lane->pass == PASS_OFFSET;
    bool stops = start_pass(c, lane, now);
    double h = fmin(1e-3 / (moment_pace(c, now) + moment_turning(c, now)), p->duration[0]);
    while (!stops && now->t < p->duration[0] && gsl_case_poll(c)) {
        const wide max_steps = p->max_steps + knots_spare_steps(batch);
        if (batch->steps[0] >= (paired ? lyapunov_max_steps(max_steps) : max_steps)[0])
            return STATUS_STEP_LIMIT;
        struct moment next;
        const bool watched = !paired || is_eventful(c) || is_knotted(c);
        if (!take_step(c, now, &next, &h) || (watched && !watch_step(c, now, &next)))
            return STATUS_DIVERGED;
        batch->steps += 1;
        record_step(c, &lane->frames, now, &next);
        const double length = paired ? offset_length(c, now) : 0;
        stops = c->verdict.fires[0] && take_jump(c, lane, &next);
        stops = stops || (is_knotted(c) && take_knots(c, lane, &next));
        if (paired)
            follow_offset(c, now->t, length, &next);
        *now = next;
    }
    return c->off_curve ? STATUS_OFF_CURVE : STATUS_OK;
}

/* Gives whether there is to be another. Each has new drivers, which remember nothing. */
static bool take_pass(struct gsl_case *c, struct pool *pool, int lane) {
    struct adapter *adapter = &c->adapter;
    const struct params *p = &adapter->batch.params;
    const bool paired = pool->lanes[lane].pass == PASS_OFFSET;
    const struct odeiv_system *system = paired ? &adapter->pair : &adapter->single;
    /* Tighter than this, a side integration would only fight round-off. */
    const double side_tolerance = fmax(p->tolerance[0], 1e-13);
    c->main = adapter_driver(system, (enum integrator)p->integrator[0], p->tolerance[0]);
    c->side_smooth = adapter_driver(system, INTEGRATOR_RK8PD, side_tolerance);
    c->side_stiff = adapter_driver(system, INTEGRATOR_BSIMP, side_tolerance);
    struct moment end;
    const enum status status = integrate(c, &pool->lanes[lane], &end);
    odeiv_free(c->main);
    odeiv_free(c->side_smooth);
    odeiv_free(c->side_stiff);
    if (c->stopped)
        return false;
    const state y = widen(end.y);
    const struct results results = report_results(&adapter->batch, wide_all(end.t), &y);
    return report_pass(pool, &adapter->batch, &results, &y,
                       (struct ending){0, lane, status, end.t, paired});
}

void SYSTEM_GSL(struct pool *pool, int lane, const double *params, bool (*proceed)(void *context),
                void *context) {
    struct gsl_case c = {.proceed = proceed, .context = context};
    adapter_start(&c.adapter, params);
    c.adapter.batch.curves = pool->model->curves;
    while (take_pass(&c, pool, lane))
        continue;
}

#endif
