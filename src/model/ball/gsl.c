/* One case at a time through a GSL integrator, over the same equations as the native one.
 *
 * GSL has no dense output. What is wanted between steps comes from side runs on a copy of the
 * state, or, where it is accurate enough, from an interpolant; neither touches the main run. For
 * `lyapunov` the case runs again together with an offset, whose error GSL then controls too. */
#define WIDE_NARROW
#include "model/ball/report.h"

#include <float.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

enum {
    POLL_WORK = 2048,     /* evaluations of the equations between calls to proceed */
    MAX_SPANS = 3,        /* a step is at most this many spans of the forces' pace */
    MAX_SIDE_STEPS = 999, /* a side run covers one step of the main run at most */
    PAIR_STATES = STATES + MOVING_STATES, /* the state, and then the offset */
};

/* A step is stiff when it is longer than this many damping times. */
static const double STIFF_STEP = 2;

/* Down from this tolerance, extremes are good to 0.1% of their range. */
static const double SPAN_TOLERANCE = 1e-10;

/* The offset is scaled back to 1 once it is this many times larger or smaller. */
static const double OFFSET_RANGE = 8;

/* The state and its rate at one time. */
struct knot {
    double t, y[PAIR_STATES], rate[STATES];
};

struct run {
    struct ball ball;
    struct watch watch;
    struct span span;
    wide_params params;
    struct needs needs;
    const struct ball_case *taken;
    struct feed *feed;
    bool (*proceed)(void *context);
    void *context;
    struct trajectory *trajectory; /* NULL unless this is the recorded run */
    double hidden_rate, damping_rate;
    double slack; /* spans grow with a loose tolerance, as the native integrator's steps do */
    gsl_odeiv2_system system, pair_system;
    gsl_odeiv2_driver *main, *side_smooth, *side_stiff;
    const struct knot *span_start;
    double unit[PAIR_STATES], shift; /* GSL has in hand y / unit + shift */
    size_t work;
    bool stopped, probe_failed;
};

#define ALL_LANES (~(wide_mask){0})

static state widen(const double *y) {
    state wide_y;
    for (int i = 0; i < STATES; i++)
        wide_y.all[i] = wide_all(y[i]);
    return wide_y;
}

/* bsimp refuses a step in which a component changes by a thousand times its size, as one that is
 * zero but for round-off always does. So it is given the state plus this many units. */
static const double BSIMP_SHIFT = 0x1p-10;

/* Scaling by a power of two rounds nothing. */
static double power_of_two_below(double size) {
    return isnormal(size) ? ldexp(1, ilogb(size)) : 1;
}

/* GSL gets numbers near 1, so that neither its tolerances nor its pivots depend on the units. */
static void choose_units(struct run *run) {
    const wide r = run->ball.radius, spin2 = run->ball.spin_unit2, spin = wide_sqrt(spin2);
    const wide one = wide_all(1), per_time = 1 / run->watch.lyapunov.time_unit;
    const state own = {{r, r, {spin, spin, spin}, {one, {one, one, one}}, spin2, spin2}};
    const state offset = {{r, r, {per_time, per_time, per_time}, {one, {one, one, one}}, one, one}};
    for (int i = 0; i < PAIR_STATES; i++)
        run->unit[i] = power_of_two_below(i < STATES ? own.all[i][0] : offset.all[i - STATES][0]);
}

/* These two enclose every call that hands GSL a state. */
static void state_lend(struct run *run, const gsl_odeiv2_step *stepper, double *y) {
    run->shift = stepper->type == gsl_odeiv2_step_bsimp ? BSIMP_SHIFT : 0;
    for (size_t i = 0; i < stepper->dimension; i++)
        y[i] = y[i] / run->unit[i] + run->shift;
}

static double lent_value(const struct run *run, const double *y, size_t i) {
    return (y[i] - run->shift) * run->unit[i];
}

static void state_reclaim(struct run *run, const gsl_odeiv2_step *stepper, double *y) {
    for (size_t i = 0; i < stepper->dimension; i++)
        y[i] = lent_value(run, y, i);
}

static state widen_lent(const struct run *run, const double *y) {
    state wide_y;
    for (size_t i = 0; i < STATES; i++)
        wide_y.all[i] = wide_all(lent_value(run, y, i));
    return wide_y;
}

static state rates(struct run *run, wide t, const state *y) {
    run->work++;
    return ball_instant(&run->ball, run->needs, t, y).motion.rate;
}

/* Left to itself, GSL accepts steps that end in NaN. GSL_EDOM has it try a shorter one. */
static int require_finite(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return isfinite(sum) ? GSL_SUCCESS : GSL_EDOM;
}

static int system_rates(double t, const double *y, double *rate, void *context) {
    struct run *run = context;
    const state wide_y = widen_lent(run, y), wide_rate = rates(run, wide_all(t), &wide_y);
    for (int i = 0; i < STATES; i++)
        rate[i] = wide_rate.all[i][0] / run->unit[i];
    return require_finite(rate, STATES);
}

/* The offset's rate is the difference that it makes, with the neighbour in the second lane. */
static int pair_rates(double t, const double *y, double *rate, void *context) {
    struct run *run = context;
    state both = widen_lent(run, y);
    for (size_t i = 0; i < MOVING_STATES; i++)
        both.all[i][1] += NEIGHBOUR_DISTANCE * lent_value(run, y, STATES + i);
    const state wide_rate = rates(run, wide_all(t), &both);
    for (int i = 0; i < STATES; i++)
        rate[i] = wide_rate.all[i][0] / run->unit[i];
    for (int i = 0; i < MOVING_STATES; i++)
        rate[STATES + i] = (wide_rate.all[i][1] - wide_rate.all[i][0]) /
                           (NEIGHBOUR_DISTANCE * run->unit[STATES + i]);
    return require_finite(rate, PAIR_STATES);
}

/* By central differences, one side in each lane. The offset follows the state's own Jacobian; how
 * that changes with the state is left out, which costs the implicit methods no accuracy. */
static int jacobian(struct run *run, size_t size, double t, const double *y, double *by_state,
                    double *by_time) {
    const wide sides = {6e-6, -6e-6}; /* the cube root of round-off */
    const double *unit = run->unit, omega = run->ball.shake_omega[0];
    memset(by_state, 0, size * size * sizeof *by_state);
    memset(by_time, 0, size * sizeof *by_time);
    for (size_t j = 0; j <= MOVING_STATES; j++) {
        state nudged = widen_lent(run, y);
        wide time = wide_all(t);
        wide *moved = j < MOVING_STATES ? &nudged.all[j] : &time;
        *moved +=
            sides * (j < POSITION_STATES ? unit[j] / (1 + unit[j] * run->ball.street.finest[0])
                     : j < MOVING_STATES ? unit[j] * (1 + fabs(y[j]))
                     : omega > 0         ? 1 / omega
                                         : 0);
        const double width = (*moved)[0] - (*moved)[1];
        const state rate = rates(run, time, &nudged);
        for (size_t i = 0; i < STATES && width > 0; i++) {
            const double slope = (rate.all[i][0] - rate.all[i][1]) / width;
            if (j == MOVING_STATES) {
                by_time[i] = slope / unit[i];
                continue;
            }
            by_state[i * size + j] = slope * unit[j] / unit[i];
            if (STATES + i < size)
                by_state[(STATES + i) * size + STATES + j] =
                    slope * unit[STATES + j] / unit[STATES + i];
        }
    }
    run->work += size * size; /* for the factorisations that follow */
    return require_finite(by_state, size * size) || require_finite(by_time, size) ? GSL_EDOM
                                                                                  : GSL_SUCCESS;
}

static int system_jacobian(double t, const double *y, double *by_state, double *by_time,
                           void *context) {
    return jacobian(context, STATES, t, y, by_state, by_time);
}

static int pair_jacobian(double t, const double *y, double *by_state, double *by_time,
                         void *context) {
    return jacobian(context, PAIR_STATES, t, y, by_state, by_time);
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

/* Takes a copy of the state on to time t. */
static bool side_run(struct run *run, struct knot *copy, double t) {
    if (t <= copy->t)
        return true;
    gsl_odeiv2_driver *driver = is_stiff(run, t - copy->t) ? run->side_stiff : run->side_smooth;
    gsl_odeiv2_driver_reset_hstart(driver, t - copy->t);
    state_lend(run, driver->s, copy->y);
    const int status = gsl_odeiv2_driver_apply(driver, &copy->t, t, copy->y);
    state_reclaim(run, driver->s, copy->y);
    return status == GSL_SUCCESS && run_poll(run);
}

static void set_rate(struct run *run, struct knot *knot) {
    const state y = widen(knot->y), rate = rates(run, wide_all(knot->t), &y);
    report_lane(knot->rate, &rate, sizeof rate, 0);
}

static wide probe_pull(void *context, wide t) {
    struct run *run = context;
    struct knot side = *run->span_start;
    run->probe_failed |= !side_run(run, &side, t[0]);
    const state y = widen(side.y);
    return report_pull(&run->ball, run->needs, t, &y);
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
    double bulge[MOVING_STATES] = {0};
    const struct knot quarter = interpolate(from, to, bulge, 0.25);
    struct knot obeying = quarter;
    set_rate(run, &obeying);
    for (int i = 0; i < MOVING_STATES; i++)
        bulge[i] = (to->t - from->t) * (obeying.rate[i] - quarter.rate[i]) * (16.0 / 3);
    for (int node = 1; node < SPAN_NODES - 1; node++) {
        struct knot knot = interpolate(from, to, bulge, span_nodes[node]);
        sample(run, node, &knot);
    }
}

/* How fast, in rad/s, the forces can change at a knot, however little they move the state. */
static double pace_at(const struct run *run, const struct knot *knot) {
    const state rate = widen(knot->rate);
    return fmax(run->hidden_rate, ball_bump_rate(&run->ball, &rate)[0]);
}

/* The number of spans that follow the forces through a step. */
static int count_spans(const struct run *run, const struct knot *from, const struct knot *to) {
    const state y = widen(from->y);
    const struct ball_params *p = &run->taken->params;
    const double turning = sqrt(vec3_dot(y.spin, y.spin)[0]) / run->slack;
    const double fastest = fmax(fmax(pace_at(run, from), pace_at(run, to)), turning);
    const double spans = fmin((to->t - from->t) * fastest / SPAN_RADIANS, 64);
    /* The steps of bsimp are too long to say how sharp the forces are. */
    return p->integrator == INTEGRATOR_BSIMP ? 4 + (int)(3 * spans) : 1 + (int)spans;
}

/* Gives the watch a step. */
static bool watch_step(struct run *run, const struct knot *from, struct knot *to) {
    struct watch *watch = &run->watch;
    const int spans = count_spans(run, from, to);
    const double h = (to->t - from->t) / spans;
    const bool by_interpolant = spans == 1 && !is_stiff(run, h);
    struct knot side = *from;
    for (int i = 0; i < spans; i++) {
        const double start = from->t + i * h;
        const bool last = i == spans - 1;
        const struct knot span_start = side;
        run->span_start = &span_start;
        for (int node = 1; node < SPAN_NODES - last && !by_interpolant; node++) {
            if (!side_run(run, &side, start + span_nodes[node] * h))
                return false;
            if (node < SPAN_NODES - 1)
                sample(run, node, &side);
        }
        const struct energy energy = sample(run, SPAN_NODES - 1, last ? to : &side);
        if (by_interpolant)
            sample_by_interpolant(run, from, to);
        extremes_add(&watch->extremes, ALL_LANES, &run->span, wide_all(start), wide_all(h),
                     (struct probe){probe_pull, run});
        /* A constant energy varies by the main run's error, not by that of a side run. */
        if (last || run->span.energy_rate[SPAN_NODES - 1][0] != 0)
            ledger_follow(&watch->ledger, ALL_LANES, &run->span, energy, wide_all(h));
        span_continue(&run->span, ALL_LANES);
        if (last) {
            const state y = widen(to->y);
            ledger_book(&watch->ledger, ALL_LANES, energy, &y, wide_all(to->t - from->t));
        }
    }
    run->span_start = NULL;
    return isfinite(watch->ledger.error[0]) && !run->probe_failed;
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

/* Takes a step of at most h that keeps pace with the forces, and sets h for the next. */
static bool main_step(struct run *run, const struct knot *from, struct knot *to, double *h) {
    gsl_odeiv2_driver *driver = run->main;
    double longest_h = MAX_SPANS * SPAN_RADIANS / pace_at(run, from);
    for (;;) {
        *h = fmin(*h, longest_h);
        if (!(*h > 4 * DBL_EPSILON * from->t))
            return false;
        *to = *from;
        state_lend(run, driver->s, to->y);
        const int status = gsl_odeiv2_evolve_apply(driver->e, driver->c, driver->s, driver->sys,
                                                   &to->t, run->taken->params.duration, h, to->y);
        state_reclaim(run, driver->s, to->y);
        if (status != GSL_SUCCESS)
            return false;
        set_rate(run, to);
        longest_h = MAX_SPANS * SPAN_RADIANS / pace_at(run, to);
        if (to->t - from->t <= SPAN_OVERRUN * longest_h)
            return true;
        longest_h = fmax(longest_h, 0.1 * (to->t - from->t));
        gsl_odeiv2_driver_reset(driver);
    }
}

static double offset_size(const struct run *run, const struct knot *knot) {
    state offset = {0};
    for (int i = 0; i < MOVING_STATES; i++)
        offset.all[i] = wide_all(knot->y[STATES + i]);
    return sqrt(lyapunov_norm2(&run->ball, run->watch.lyapunov.time_unit, &offset)[0]);
}

/* Books the offset's growth in a step. Scaling it back restarts a multistep method, so that is done
 * no more often than its tolerance needs. */
static bool follow_offset(struct run *run, const struct knot *from, struct knot *to) {
    const double size = offset_size(run, to);
    if (!isnormal(size))
        return false;
    lyapunov_grow(&run->watch.lyapunov, ALL_LANES, wide_all(from->t), wide_all(to->t - from->t),
                  wide_all(size / offset_size(run, from)));
    if (size < 1 / OFFSET_RANGE || size > OFFSET_RANGE) {
        for (int i = STATES; i < PAIR_STATES; i++)
            to->y[i] /= size;
        gsl_odeiv2_driver_reset(run->main);
    }
    return true;
}

/* The first knot, with the watch ready for a run. */
static struct knot start_run(struct run *run) {
    struct watch *watch = &run->watch;
    const state start = setup_state(&run->ball, &run->params);
    struct knot knot = {0};
    report_lane(knot.y, &start, sizeof start, 0);
    watch->steps = wide_all(0);
    run->probe_failed = false;
    ledger_open(&watch->ledger, ALL_LANES, sample(run, 0, &knot));
    extremes_reset(&watch->extremes, ALL_LANES, &run->ball, run->params.tolerance);
    state neighbour = start;
    lyapunov_start(&watch->lyapunov, ALL_LANES, &run->ball, run->params.tolerance, &start,
                   &neighbour);
    for (int i = 0; i < MOVING_STATES; i++)
        knot.y[STATES + i] = (neighbour.all[i][0] - knot.y[i]) / NEIGHBOUR_DISTANCE;
    choose_units(run);
    return knot;
}

/* Runs from the initial state, and leaves `now` at the last one reached. */
static enum status integrate(struct run *run, bool paired, struct knot *now) {
    const struct ball_params *p = &run->taken->params;
    struct watch *watch = &run->watch;
    *now = start_run(run);
    const state start = widen(now->y);
    const double spin = sqrt(vec3_dot(start.spin, start.spin)[0]);
    const double max_steps = paired ? lyapunov_max_steps(run->params.max_steps)[0] : p->max_steps;
    double h = fmin(1e-3 / (run->hidden_rate + run->damping_rate + spin), p->duration);
    while (now->t < p->duration && run_poll(run)) {
        if (watch->steps[0] >= max_steps)
            return STATUS_STEP_LIMIT;
        struct knot next;
        if (!main_step(run, now, &next, &h) ||
            !(paired ? follow_offset : watch_step)(run, now, &next))
            return STATUS_DIVERGED;
        watch->steps += 1;
        if (run->trajectory)
            record_step(run, now, &next);
        *now = next;
    }
    return STATUS_OK;
}

static gsl_odeiv2_driver *driver_create(const gsl_odeiv2_system *system,
                                        const gsl_odeiv2_step_type *method, double tolerance) {
    const double for_offset = lyapunov_tolerance(wide_all(tolerance))[0] / OFFSET_RANGE;
    double absolute[PAIR_STATES];
    for (int i = 0; i < PAIR_STATES; i++)
        absolute[i] = i < STATES ? tolerance : for_offset;
    gsl_odeiv2_driver *driver =
        gsl_odeiv2_driver_alloc_scaled_new(system, method, 1, 1, tolerance, 1, 0, absolute);
    if (!driver)
        abort(); /* a few kilobytes were not to be had */
    gsl_odeiv2_driver_set_nmax(driver, MAX_SIDE_STEPS);
    return driver;
}

/* Each run has a new driver, so that it remembers nothing of another. */
static enum status run_once(struct run *run, bool paired, struct knot *end) {
    const gsl_odeiv2_step_type *const methods[] = {
        [INTEGRATOR_RK8PD] = gsl_odeiv2_step_rk8pd,
        [INTEGRATOR_RKF45] = gsl_odeiv2_step_rkf45,
        [INTEGRATOR_BSIMP] = gsl_odeiv2_step_bsimp,
        [INTEGRATOR_MSBDF] = gsl_odeiv2_step_msbdf,
    };
    const struct ball_params *p = &run->taken->params;
    run->main = driver_create(paired ? &run->pair_system : &run->system,
                              methods[(int)p->integrator], p->tolerance);
    const enum status status = integrate(run, paired, end);
    gsl_odeiv2_driver_free(run->main);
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
    run.pair_system = (gsl_odeiv2_system){pair_rates, pair_jacobian, PAIR_STATES, &run};
    /* Tighter than this, a side run would only fight round-off. */
    const double side_tolerance = fmax(p->tolerance, 1e-13);
    run.side_smooth = driver_create(&run.system, gsl_odeiv2_step_rk8pd, side_tolerance);
    run.side_stiff = driver_create(&run.system, gsl_odeiv2_step_bsimp, side_tolerance);

    struct knot end;
    enum status status = run_once(&run, false, &end);
    const state y = widen(end.y);
    const struct outcome outcome = report_outcome(&run.ball, &run.watch, &y, run.params.duration);
    status = report_results(taken->job, status, &outcome, 0);
    struct trajectory trajectory =
        trajectory_start(taken, ledger_scale(&run.watch.ledger, &run.ball)[0]);

    if (status == STATUS_OK && p->lyapunov && !run.stopped)
        status = report_lyapunov(taken, run_once(&run, true, &end), &run.watch.lyapunov, 0);
    if (taken->job->rows[SERIES_FRAMES] > 0 && !run.stopped) {
        run.trajectory = &trajectory;
        run_once(&run, false, &end);
        if (!run.stopped)
            trajectory_end(&trajectory, feed, taken);
    }
    gsl_odeiv2_driver_free(run.side_smooth);
    gsl_odeiv2_driver_free(run.side_stiff);
    if (!run.stopped)
        feed->finish(feed, taken->job, status);
}
