/* One case at a time through a GSL integrator, over the same equations as the native one.
 *
 * GSL has no dense output. What is wanted between steps comes from side runs on a copy of the
 * state, or, where it is accurate enough, from an interpolant; neither touches the main run. */
#define WIDE_NARROW
#include "model/ball/report.h"

#include <float.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

enum {
    POLL_WORK = 2048,     /* evaluations of the equations between calls to proceed */
    MAX_SPANS = 16,       /* a step is at most this many spans of the hidden rate */
    MAX_SIDE_STEPS = 999, /* a side run covers one step of the main run at most */
    PAIR_STEPS = 16,      /* the neighbour of a multistep run catches up this often */
};

/* A step is stiff when it is longer than this many damping times. */
static const double STIFF_STEP = 2;

/* Down from this tolerance, extremes are good to 0.1% of their range. */
static const double SPAN_TOLERANCE = 1e-10;

/* The state and its rate at one time. */
struct knot {
    double t, y[STATES], rate[STATES];
};

struct run {
    struct ball ball;
    struct watch watch;
    struct span span;
    wide_params params;
    state neighbour;
    struct needs needs;
    const struct ball_case *taken;
    struct feed *feed;
    bool (*proceed)(void *context);
    void *context;
    struct trajectory *trajectory; /* NULL unless this is the recorded run */
    double hidden_rate, damping_rate;
    double slack; /* spans grow with a loose tolerance, as the native integrator's steps do */
    gsl_odeiv2_system system;
    gsl_odeiv2_driver *main, *side_smooth, *side_stiff;
    struct knot pair_start; /* where the neighbour is */
    int pair_lag;
    double shift; /* of the state that GSL has in hand */
    size_t work;
    bool stopped;
};

#define ALL_LANES (~(wide_mask){0})

static state widen(const double *y) {
    state wide_y;
    for (int i = 0; i < STATES; i++)
        wide_y.all[i] = wide_all(y[i]);
    return wide_y;
}

/* bsimp refuses a step in which a component changes by a thousand times its size, as one that is
 * zero but for round-off always does. So it is given the state plus this. */
static const double BSIMP_SHIFT = 0x1p-10;

/* These two enclose every call that hands GSL a state. */
static void state_lend(struct run *run, const gsl_odeiv2_step *stepper, double *y) {
    run->shift = stepper->type == gsl_odeiv2_step_bsimp ? BSIMP_SHIFT : 0;
    for (int i = 0; i < STATES; i++)
        y[i] += run->shift;
}

static void state_reclaim(struct run *run, double *y) {
    for (int i = 0; i < STATES; i++)
        y[i] -= run->shift;
    run->shift = 0;
}

static state widen_lent(const struct run *run, const double *y) {
    state wide_y = widen(y);
    for (int i = 0; i < STATES && run->shift != 0; i++)
        wide_y.all[i] -= run->shift;
    return wide_y;
}

static state rates(struct run *run, wide t, const state *y) {
    run->work++;
    return ball_instant(&run->ball, run->needs, t, y).motion.rate;
}

/* Left to itself, GSL accepts steps that end in NaN. GSL_EDOM has it try a shorter one. */
static int system_rates(double t, const double *y, double *rate, void *context) {
    const state wide_y = widen_lent(context, y), wide_rate = rates(context, wide_all(t), &wide_y);
    double sum = 0;
    for (int i = 0; i < STATES; i++)
        sum += rate[i] = wide_rate.all[i][0];
    return isfinite(sum) ? GSL_SUCCESS : GSL_EDOM;
}

/* By central differences, one side in each lane. Column STATES is time. */
static int system_jacobian(double t, const double *y, double *by_state, double *by_time,
                           void *context) {
    struct run *run = context;
    const wide sides = {6e-6, -6e-6}; /* the cube root of round-off */
    memset(by_state, 0, sizeof(double[STATES][STATES]));
    double sum = 0;
    for (int j = 0; j <= MOVING_STATES; j++) {
        state nudged = widen_lent(run, y);
        wide time = wide_all(t);
        wide *moved = j < MOVING_STATES ? &nudged.all[j] : &time;
        *moved += sides * (j < POSITION_STATES ? run->taken->params.ball_radius
                           : j < MOVING_STATES ? 1 + fabs(y[j])
                                               : 1 / (1 + run->ball.shake_omega[0]));
        const double width = (*moved)[0] - (*moved)[1];
        const state rate = rates(run, time, &nudged);
        for (int i = 0; i < STATES; i++) {
            const double slope = width > 0 ? (rate.all[i][0] - rate.all[i][1]) / width : 0;
            sum += *(j < MOVING_STATES ? &by_state[i * STATES + j] : &by_time[i]) = slope;
        }
    }
    run->work += STATES * STATES; /* for the factorisations that follow */
    return isfinite(sum) ? GSL_SUCCESS : GSL_EDOM;
}

static bool run_poll(struct run *run) {
    if (run->work >= POLL_WORK && !run->stopped) {
        run->work = 0;
        run->stopped = !run->proceed(run->context);
    }
    return !run->stopped;
}

static bool is_stiff(const struct run *run, double h) {
    return h * run->damping_rate > STIFF_STEP;
}

static gsl_odeiv2_driver *side_driver(struct run *run, double h) {
    return is_stiff(run, h) ? run->side_stiff : run->side_smooth;
}

/* Takes a copy of the state on to time t. */
static bool side_run(struct run *run, struct knot *copy, double t) {
    if (t <= copy->t)
        return true;
    gsl_odeiv2_driver *driver = side_driver(run, t - copy->t);
    gsl_odeiv2_driver_reset_hstart(driver, t - copy->t);
    state_lend(run, driver->s, copy->y);
    const int status = gsl_odeiv2_driver_apply(driver, &copy->t, t, copy->y);
    state_reclaim(run, copy->y);
    return status == GSL_SUCCESS && run_poll(run);
}

/* Samples one node of the span, and sets the knot's rate. */
static struct energy sample(struct run *run, int node, struct knot *knot) {
    const state y = widen(knot->y);
    const struct instant now = ball_instant(&run->ball, run->needs, wide_all(knot->t), &y);
    span_sample(&run->span, node, &now.at, &y, &now.motion);
    report_lane(knot->rate, &now.motion.rate, sizeof now.motion.rate, 0);
    return now.energy;
}

/* Hermite's cubic between two knots, plus `bulge` times the quartic that leaves its ends alone. */
static struct knot interpolate(const struct knot *from, const struct knot *to, const double *bulge,
                               double s) {
    const double h = to->t - from->t;
    struct knot knot = {.t = from->t + s * h};
    for (int i = 0; i < MOVING_STATES; i++) {
        const double rise = to->y[i] - from->y[i], first = h * from->rate[i] - rise;
        const double cubic = h * to->rate[i] - rise + first;
        const double hump = s * (1 - s), shape = first - s * cubic + hump * bulge[i];
        knot.y[i] = from->y[i] + s * rise + hump * shape;
        knot.rate[i] = (rise + (1 - 2 * s) * shape - hump * cubic) / h;
    }
    return knot;
}

static void sample_by_interpolant(struct run *run, const struct knot *from, const struct knot *to) {
    /* The bulge makes the interpolant obey the equations at a quarter of the step, where the
     * quartic's slope is 3/16. */
    double bulge[MOVING_STATES] = {0}, rate[STATES];
    const struct knot quarter = interpolate(from, to, bulge, 0.25);
    system_rates(quarter.t, quarter.y, rate, run);
    for (int i = 0; i < MOVING_STATES; i++)
        bulge[i] = (to->t - from->t) * (rate[i] - quarter.rate[i]) * (16.0 / 3);
    for (int node = 1; node < SPAN_NODES - 1; node++) {
        struct knot knot = interpolate(from, to, bulge, span_nodes[node]);
        sample(run, node, &knot);
    }
}

/* The number of spans that follow the forces through a step. */
static int count_spans(const struct run *run, const struct knot *from, const struct knot *to) {
    const state y = widen(from->y), rate = widen(from->rate);
    const double speed2 = fmax(rate.x[0] * rate.x[0], rate.z[0] * rate.z[0]);
    const struct ball_params *p = &run->taken->params;
    const double bumps = p->street_amplitude ? p->street_harmonics * p->street_frequency : 0;
    const double turning = sqrt(fmax(vec3_dot(y.spin, y.spin)[0], bumps * bumps * speed2));
    const double fastest = fmax(run->hidden_rate, turning / run->slack);
    const double spans = fmin((to->t - from->t) * fastest / SPAN_RADIANS, 4 * MAX_SPANS);
    /* The steps of bsimp are too long to say how sharp the forces are. */
    return p->integrator == INTEGRATOR_BSIMP ? 4 + (int)(3 * spans) : 1 + (int)spans;
}

/* Gives the watch a step, and sets the rate at its end. */
static bool watch_step(struct run *run, const struct knot *from, struct knot *to) {
    struct watch *watch = &run->watch;
    const int spans = count_spans(run, from, to);
    const double h = (to->t - from->t) / spans;
    const bool by_interpolant = spans == 1 && !is_stiff(run, h);
    struct knot side = *from;
    for (int i = 0; i < spans; i++) {
        const double start = from->t + i * h;
        const bool last = i == spans - 1;
        for (int node = 1; node < SPAN_NODES - last && !by_interpolant; node++) {
            if (!side_run(run, &side, start + span_nodes[node] * h))
                return false;
            if (node < SPAN_NODES - 1)
                sample(run, node, &side);
        }
        const struct energy energy = sample(run, SPAN_NODES - 1, last ? to : &side);
        if (by_interpolant)
            sample_by_interpolant(run, from, to);
        extremes_add(&watch->extremes, ALL_LANES, &run->span, wide_all(start), wide_all(h));
        /* A constant energy varies by the main run's error, not by that of a side run. */
        if (last || run->span.energy_rate[SPAN_NODES - 1][0] != 0)
            ledger_follow(&watch->ledger, ALL_LANES, &run->span, energy, wide_all(h));
        span_continue(&run->span, ALL_LANES);
        if (last) {
            const state y = widen(to->y);
            ledger_book(&watch->ledger, ALL_LANES, energy, &y, wide_all(to->t - from->t));
        }
    }
    return isfinite(watch->ledger.error[0]);
}

/* bsimp says by an infinite error that it refused the step. */
static bool fixed_step(struct run *run, gsl_odeiv2_step *stepper, double t, double h, double *y) {
    double error[STATES];
    state_lend(run, stepper, y);
    const int status = gsl_odeiv2_step_apply(stepper, t, h, y, error, NULL, NULL, &run->system);
    state_reclaim(run, y);
    return status == GSL_SUCCESS && isfinite(error[0]);
}

/* Takes the neighbour over the step that the main run took, with the same formula, so that their
 * errors cancel. A multistep run cannot be pulled back without restarting it, so there a one-step
 * method takes both over several steps at once. */
static void pair_step(struct run *run, const struct knot *to) {
    const struct ball_params *p = &run->taken->params;
    const bool multistep = p->integrator == INTEGRATOR_MSBDF;
    const double t = run->pair_start.t, h = to->t - t;
    if (multistep && ++run->pair_lag < PAIR_STEPS && to->t < p->duration &&
        count_spans(run, &run->pair_start, to) == 1)
        return;

    gsl_odeiv2_step *stepper = (multistep ? side_driver(run, h) : run->main)->s;
    double before[STATES], neighbour[STATES];
    report_lane(before, &run->neighbour, sizeof run->neighbour, 0);
    memcpy(neighbour, before, sizeof neighbour);
    struct knot beside = multistep ? run->pair_start : *to;
    const bool taken = fixed_step(run, stepper, t, h, neighbour) &&
                       (!multistep || fixed_step(run, stepper, t, h, beside.y));
    /* Over a step that it cannot take, the neighbour keeps its offset. */
    for (int i = 0; i < MOVING_STATES; i++)
        neighbour[i] =
            to->y[i] + (taken ? neighbour[i] - beside.y[i] : before[i] - run->pair_start.y[i]);
    const state y = widen(to->y);
    lyapunov_add(&run->watch.lyapunov, ALL_LANES, &run->ball, wide_all(to->t), &y, widen(neighbour),
                 &run->neighbour);
    run->pair_start = *to;
    run->pair_lag = 0;
}

static void record_step(struct run *run, const struct knot *from, const struct knot *to) {
    struct trajectory *trajectory = run->trajectory;
    struct knot side = *from;
    for (double t; (t = trajectory_next_time(trajectory)) <= to->t && run_poll(run);) {
        const bool reached = t == to->t || side_run(run, &side, t);
        state y = widen(t == to->t ? to->y : side.y);
        for (int i = 0; i < STATES && !reached; i++)
            y.all[i] = wide_all(NAN);
        const struct frame frame =
            report_frame(&run->ball, run->needs, &run->watch.ledger, wide_all(t), &y);
        report_record(trajectory, run->feed, run->taken->job, &frame, 0);
        run->work++;
    }
    const state y = widen(to->y);
    trajectory_pass(trajectory, y.x[0], y.z[0]);
}

/* Takes a step of at most h, and sets h for the next. */
static bool main_step(struct run *run, struct knot *knot, double *h) {
    const gsl_odeiv2_driver *driver = run->main;
    state_lend(run, driver->s, knot->y);
    const int status = gsl_odeiv2_evolve_apply(driver->e, driver->c, driver->s, &run->system,
                                               &knot->t, run->taken->params.duration, h, knot->y);
    state_reclaim(run, knot->y);
    return status == GSL_SUCCESS;
}

/* Runs from the initial state, and leaves `now` at the last one reached. */
static enum status integrate(struct run *run, gsl_odeiv2_driver *driver, struct knot *now) {
    const struct ball_params *p = &run->taken->params;
    struct watch *watch = &run->watch;
    const state start = setup_state(&run->ball, &run->params);
    *now = (struct knot){0};
    report_lane(now->y, &start, sizeof start, 0);
    watch->steps = wide_all(0);
    ledger_open(&watch->ledger, ALL_LANES, sample(run, 0, now));
    extremes_reset(&watch->extremes, ALL_LANES);
    lyapunov_start(&watch->lyapunov, ALL_LANES, &run->ball, run->params.tolerance, &start,
                   &run->neighbour);
    run->pair_start = *now;
    run->main = driver;

    const double spin = sqrt(vec3_dot(start.spin, start.spin)[0]);
    const double longest_h = MAX_SPANS * SPAN_RADIANS / run->hidden_rate;
    double h = fmin(1e-3 / (run->hidden_rate + run->damping_rate + spin), p->duration);
    while (now->t < p->duration && run_poll(run)) {
        if (watch->steps[0] >= p->max_steps)
            return STATUS_STEP_LIMIT;
        h = fmin(h, longest_h);
        struct knot next = *now;
        if (!(h > 4 * DBL_EPSILON * now->t) || !main_step(run, &next, &h) ||
            !watch_step(run, now, &next))
            return STATUS_DIVERGED;
        watch->steps += 1;
        if (run->trajectory)
            record_step(run, now, &next);
        else if (p->lyapunov)
            pair_step(run, &next);
        *now = next;
    }
    return STATUS_OK;
}

static gsl_odeiv2_driver *driver_create(struct run *run, const gsl_odeiv2_step_type *method,
                                        double tolerance) {
    gsl_odeiv2_driver *driver =
        gsl_odeiv2_driver_alloc_y_new(&run->system, method, 1, tolerance, tolerance);
    if (!driver)
        abort(); /* a few kilobytes were not to be had */
    gsl_odeiv2_driver_set_nmax(driver, MAX_SIDE_STEPS);
    return driver;
}

/* Each run has a new driver, so that it remembers nothing of another. */
static enum status run_once(struct run *run, struct knot *end) {
    const gsl_odeiv2_step_type *const methods[] = {
        [INTEGRATOR_RK8PD] = gsl_odeiv2_step_rk8pd,
        [INTEGRATOR_RKF45] = gsl_odeiv2_step_rkf45,
        [INTEGRATOR_BSIMP] = gsl_odeiv2_step_bsimp,
        [INTEGRATOR_MSBDF] = gsl_odeiv2_step_msbdf,
    };
    const struct ball_params *p = &run->taken->params;
    gsl_odeiv2_driver *driver = driver_create(run, methods[(int)p->integrator], p->tolerance);
    const enum status status = integrate(run, driver, end);
    gsl_odeiv2_driver_free(driver);
    return status;
}

void WIDE_NAME(ball_gsl)(struct feed *feed, const struct ball_case *taken,
                         bool (*proceed)(void *context), void *context) {
    const struct ball_params *p = &taken->params;
    struct run run = {.taken = taken, .feed = feed, .proceed = proceed, .context = context};
    for (int lane = 0; lane < LANES; lane++)
        setup_lane(&run.params, lane, p);
    setup_ball(&run.ball, &run.params);
    setup_needs(&run.needs, &run.ball, ALL_LANES);
    run.hidden_rate = setup_hidden_rate(&run.ball)[0];
    run.damping_rate =
        run.ball.damping[0] / fmin(p->ball_inertia_x, fmin(p->ball_inertia_y, p->ball_inertia_z));
    run.slack = pow(fmax(p->tolerance / SPAN_TOLERANCE, 1), 1.0 / 8);
    run.system = (gsl_odeiv2_system){system_rates, system_jacobian, STATES, &run};
    /* Tighter than this, a side run would only fight round-off. */
    const double side_tolerance = fmax(p->tolerance, 1e-13);
    run.side_smooth = driver_create(&run, gsl_odeiv2_step_rk8pd, side_tolerance);
    run.side_stiff = driver_create(&run, gsl_odeiv2_step_bsimp, side_tolerance);

    struct knot end;
    enum status status = run_once(&run, &end);
    const state y = widen(end.y);
    struct outcome outcome = report_outcome(&run.ball, &run.watch, &y, run.params.duration);
    status = report_results(taken, status, &outcome, &run.watch, 0);

    if (taken->job->rows[SERIES_FRAMES] > 0 && !run.stopped) {
        struct trajectory trajectory =
            trajectory_start(taken, ledger_scale(&run.watch.ledger, &run.ball)[0]);
        run.trajectory = &trajectory;
        run_once(&run, &end);
        if (!run.stopped)
            trajectory_end(&trajectory, feed, taken);
    }
    gsl_odeiv2_driver_free(run.side_smooth);
    gsl_odeiv2_driver_free(run.side_stiff);
    if (!run.stopped)
        feed->finish(feed, taken->job, status);
}
