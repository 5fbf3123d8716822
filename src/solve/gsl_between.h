/* What happens between GSL's steps. GSL has no dense output, so that comes from side integrations
 * on a copy of the state or, where it is accurate enough, from an interpolant. Neither touches the
 * steps. */
#ifndef ROLLSWEEP_GSL_BETWEEN_H
#define ROLLSWEEP_GSL_BETWEEN_H

#include "solve/gsl_system.h"
#include "solve/knots.h"
#include "solve/report.h"

enum {
    POLL_EVALUATIONS = 2048, /* between calls to proceed */
    MAX_SEGMENTS = 64,       /* in one step */
};

/* A step is stiff when it is this many times longer than the system's fastest response. */
static const double STIFF_STEP = 2;

/* Down from this tolerance, extremes are good to 0.1% of their range. */
static const double SEGMENT_TOLERANCE = 1e-10;

/* The state and its rate at one time. */
struct moment {
    double t, y[PAIR_STATES], rate[STATES];
};

struct gsl_case {
    struct adapter adapter;
    struct odeiv *main, *side_smooth, *side_stiff;
    struct segment segment;
    struct moment segment_start;
    struct verdict verdict; /* on the last segment */
    bool (*proceed)(void *context);
    void *context;
    bool stopped, probe_failed, off_curve;
};

#define is_knotted(c) (system_knotted(&(c)->adapter.batch.system)[0] != 0)

static bool gsl_case_poll(struct gsl_case *c) {
    if (c->adapter.work >= POLL_EVALUATIONS && !c->stopped) {
        c->adapter.work = 0;
        c->stopped = !c->proceed(c->context);
    }
    return !c->stopped;
}

/* Also sets the moment's rate. */
static struct instant moment_evaluate(struct gsl_case *c, struct moment *moment) {
    const state y = widen(moment->y);
    const struct instant now = adapter_evaluate(&c->adapter, wide_all(moment->t), &y);
    wide_get_lane(moment->rate, &now.rate, STATES, 0);
    return now;
}

static struct energy moment_sample(struct gsl_case *c, int node, struct moment *moment) {
    const struct instant now = moment_evaluate(c, moment);
    segment_sample(&c->segment, node, &now);
    return now.energy;
}

static double moment_pace(const struct gsl_case *c, const struct moment *moment) {
    const state y = widen(moment->y), rate = widen(moment->rate);
    return system_pace_at(&c->adapter.batch.system, wide_all(moment->t), &y, &rate)[0];
}

static double moment_horizon(UNUSED struct gsl_case *c, const struct moment *moment) {
    UNUSED const state y = widen(moment->y), rate = widen(moment->rate);
    const wide surveyed = system_survey(&c->adapter.batch.system, wide_all(moment->t), &y, &rate);
    return fmin(system_horizon(&c->adapter.batch.system, wide_all(moment->t), &y, &rate)[0],
                surveyed[0]);
}

static double moment_review(UNUSED struct gsl_case *c, UNUSED double start,
                            const struct moment *end) {
    UNUSED const state y = widen(end->y), rate = widen(end->rate);
    return system_review(&c->adapter.batch.system, ALL_LANES, wide_all(start),
                         wide_all(end->t - start), &y, &rate)[0];
}

static void moment_add_sudden_work(struct gsl_case *c, struct moment *end) {
    UNUSED const state y = widen(end->y);
    const double work = system_sudden_work(&c->adapter.batch.system, wide_all(end->t), &y)[0];
    if (work == 0)
        return;
    end->y[MOVING_STATES] += work;
    odeiv_reset(c->main);
}

static double moment_turning(const struct gsl_case *c, const struct moment *moment) {
    const state y = widen(moment->y), rate = widen(moment->rate);
    return batch_turning(&c->adapter.batch, &y, &rate)[0];
}

static bool is_stiff(const struct gsl_case *c, double h) {
    return h * c->adapter.stiffness > STIFF_STEP;
}

/* Takes a copy of the state on to time t. */
static bool side_advance(struct gsl_case *c, struct moment *copy, double t) {
    if (t <= copy->t)
        return true;
    const double stiffness = c->adapter.stiffness;
    struct odeiv *driver = is_stiff(c, t - copy->t) ? c->side_stiff : c->side_smooth;
    adapter_lend(&c->adapter, driver, copy->y);
    const bool reached = odeiv_reach(driver, &copy->t, t, copy->y);
    adapter_reclaim(&c->adapter, driver, copy->y);
    c->adapter.stiffness = stiffness;
    return reached && gsl_case_poll(c);
}

static wide side_probe(void *context, int quantity, wide fraction) {
    struct gsl_case *c = context;
    struct moment side = c->segment_start;
    c->probe_failed |= !side_advance(c, &side, (c->segment.t + fraction * c->segment.h)[0]);
    return moment_evaluate(c, &side).watched[quantity];
}

/* Hermite's cubic between two moments, plus `bulge` times the quartic that leaves its ends alone.
 */
static struct moment interpolate(const struct moment *from, const struct moment *to,
                                 const double *bulge, double s) {
    const double h = to->t - from->t;
    struct moment moment = {.t = from->t + s * h};
    for (int i = 0; i < MOVING_STATES; i++) {
        const double rise = to->y[i] - from->y[i], first = h * from->rate[i] - rise;
        const double cubic = h * to->rate[i] - rise + first;
        const double hump = s * (1 - s), shape = first - s * cubic + hump * bulge[i];
        moment.y[i] = from->y[i] + s * rise + hump * shape;
        moment.rate[i] = (rise + (1 - 2 * s) * shape - hump * cubic) / h;
    }
    return moment;
}

static void sample_by_interpolant(struct gsl_case *c, const struct moment *from,
                                  const struct moment *to) {
    /* The bulge makes the interpolant obey the equations at a quarter of the step, where the
     * quartic's slope is 3/16. */
    double bulge[MOVING_STATES] = {0};
    const struct moment quarter = interpolate(from, to, bulge, 0.25);
    struct moment obeying = quarter;
    moment_evaluate(c, &obeying);
    for (int i = 0; i < MOVING_STATES; i++)
        bulge[i] = (to->t - from->t) * (obeying.rate[i] - quarter.rate[i]) * (16.0 / 3);
    for (int node = 1; node < NODES - 1; node++) {
        struct moment moment = interpolate(from, to, bulge, node_fractions[node]);
        moment_sample(c, node, &moment);
    }
}

/* The number of segments that follow the forces through a step. They grow with a loose tolerance,
 * as the native integrator's steps do. */
static int count_segments(const struct gsl_case *c, const struct moment *from,
                          const struct moment *to) {
    const struct params *p = &c->adapter.batch.params;
    const double slack = sqrt(sqrt(sqrt(fmax(p->tolerance[0] / SEGMENT_TOLERANCE, 1))));
    const double fastest =
        fmax(fmax(moment_pace(c, from), moment_pace(c, to)), moment_turning(c, from) / slack);
    const double count = fmin((to->t - from->t) * fastest / SEGMENT_RADIANS, MAX_SEGMENTS);
    /* The steps of bsimp are too long to say how sharp the forces are. */
    return p->integrator[0] == INTEGRATOR_BSIMP ? 4 + (int)(3 * count) : 1 + (int)count;
}

/* Samples a segment of length h after c->segment_start, and leaves `end` at its end. A step's last
 * segment has that already. */
static bool sample_segment(struct gsl_case *c, double h, bool end_known, bool by_interpolant,
                           struct moment *end, struct energy *energy) {
    struct moment side = c->segment_start;
    c->segment.t = wide_all(side.t);
    c->segment.h = wide_all(h);
    for (int node = 1; node < NODES - end_known && !by_interpolant; node++) {
        if (!side_advance(c, &side, c->segment_start.t + node_fractions[node] * h))
            return false;
        if (node < NODES - 1)
            moment_sample(c, node, &side);
    }
    if (!end_known)
        *end = side;
    *energy = moment_sample(c, NODES - 1, end);
    if (by_interpolant)
        sample_by_interpolant(c, &c->segment_start, end);
    return true;
}

static bool segment_has_passed_event(struct gsl_case *c, const struct moment *end) {
    UNUSED const state y = widen(end->y), rate = widen(end->rate);
    c->verdict = events_judge(&c->adapter.batch, ALL_LANES, ~ALL_LANES, &c->segment, &y, &rate);
    if (is_knotted(c)) {
        UNUSED const state first = widen(c->segment_start.y),
                           first_rate = widen(c->segment_start.rate);
        knots_judge(&c->verdict, &c->adapter.batch, ALL_LANES, &c->segment,
                    ((struct step_end){&first, &first_rate}), ((struct step_end){&y, &rate}),
                    is_stiff(c, c->segment.h[0]));
    }
    return c->verdict.retake[0];
}

/* Has the batch watch a step, and book it. An event or a knot cuts it short: it then ends on a side
 * integration. */
static bool watch_step(struct gsl_case *c, const struct moment *from, struct moment *to) {
    struct batch *batch = &c->adapter.batch;
    const int segments = count_segments(c, from, to);
    const double h = (to->t - from->t) / segments;
    struct moment end = *from;
    bool cut = false;
    for (int i = 1; i <= segments && !cut; i++) {
        struct energy energy;
        c->segment_start = end;
        if (i == segments)
            end = *to;
        bool sampled =
            sample_segment(c, h, i == segments, segments == 1 && !is_stiff(c, h), &end, &energy);
        for (; sampled && segment_has_passed_event(c, &end); cut = true)
            sampled = sample_segment(c, c->verdict.aim[0], false, false, &end, &energy);
        if (!sampled)
            return false;
        cut |= c->verdict.fires[0] || c->verdict.glides[0];
        if (i == segments || cut)
            moment_add_sudden_work(c, &end);

        const state y = widen(end.y);
        if (i == segments || cut) {
            batch_book(batch, ALL_LANES, &y, energy, wide_all(end.t - from->t));
        } else if (c->segment.energy_rate[NODES - 1][0] != 0) {
            /* A constant energy varies by the steps' error, not by that of a side integration. */
            ledger_widen(&batch->ledger, energy_total(energy));
        }
        batch_watch(batch, ALL_LANES, &c->segment, &y, energy, (struct probe){side_probe, c});
        segment_continue(&c->segment, ALL_LANES);
    }
    *to = end;
    if (cut)
        odeiv_reset(c->main);
    return isfinite(batch->ledger.error[0]) && !c->probe_failed;
}

/* Records the frames from a step's start until an event at its end, or that end. One that no side
 * run reaches is NaN. */
static void record_step(struct gsl_case *c, struct frames *frames, const struct moment *from,
                        const struct moment *to) {
    struct moment side = *from;
    const double until = to->t + c->verdict.delay[0];
    for (double t; (t = frames_next_time(frames)) <= until && gsl_case_poll(c);) {
        const bool reached = t == to->t || side_advance(c, &side, t);
        state y = widen(t == to->t ? to->y : side.y);
        for (int i = 0; i < STATES && !reached; i++)
            y.all[i] = wide_all(NAN);
        const struct frame frame =
            report_whole_frame(&c->adapter.batch, c->adapter.needs, wide_all(t), &y);
        report_record(frames, &frame, 0);
        c->adapter.work++;
    }
}

#endif
