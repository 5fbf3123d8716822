/* The ball's tables, and what is known of a case without simulating it. */
#define WIDE_NARROW
#include "model/ball/ball.h"
#include "curve/hollows.h"
#include "model/ball/curvature.h"
#include "model/ball/street.h"

#include <stdio.h>
#include <string.h>

static const struct param params[] = {BALL_PARAMS(AS_ROW)};
static const struct result results[] = {BALL_RESULTS(AS_ROW)};
static const struct quantity frame[] = {BALL_FRAME(AS_ROW, AS_ROW, AS_ROW)};
static const struct quantity street[] = {BALL_STREET(AS_ROW)};
static const struct quantity bounce[] = {BALL_BOUNCE(AS_ROW)};

static const struct series series[] = {
    [SERIES_FRAMES] = {FRAME_SERIES, .quantities = frame, .quantity_count = COUNT_OF(frame)},
    [SERIES_STREET] = {.dimension = "street_point",
                       .help = "point of the street profile",
                       .key = "street_points",
                       .rows = STREET_POINTS,
                       .min_rows = 2,
                       .quantities = street,
                       .quantity_count = COUNT_OF(street)},
    [SERIES_BOUNCES] = {.dimension = "impact",
                        .help = "entry of the log of bounces",
                        .key = "contacts",
                        .rows = 1000,
                        .min_rows = 1,
                        .quantities = bounce,
                        .quantity_count = COUNT_OF(bounce),
                        IF_FREE},
};

static double radius_limit(const struct curves *curves, const struct ball_params *p) {
    const struct curve *curve = curves_chosen(curves, p->street_curve);
    const double A = p->street_amplitude, k = p->street_frequency, scale = p->street_curve_scale;
    const int harmonics = (int)p->street_harmonics;
    if (!curve || scale == 0)
        return curvature_min_radius(A, k, harmonics, p->street_bowl);
    const double bend = curvature_max_bend(A, k, harmonics, p->street_bowl);
    return 1 / (bend == 0 ? hollows_curvature(curve, scale) : bend + hollows_bend(curve, scale));
}

static struct ball_fit measure_fit(const struct curves *curves, const struct ball_params *p) {
    const double limit = radius_limit(curves, p);
    if (isnan(p->ball_radius_ratio))
        return (struct ball_fit){limit, p->ball_radius, p->ball_radius / limit};
    return (struct ball_fit){limit, p->ball_radius_ratio * limit, p->ball_radius_ratio};
}

/* Adds to the reason why a ball is too large, if a table alone makes it so. Noise bends a table
 * one way and the other from each point to the next. */
static void blame_table(const struct curve *curve, double scale, double radius, char *reason) {
    if (!curve || curve->periodic || radius * hollows_bend(curve, scale) < 1)
        return;
    const double spacing = (curve->x[curve->count - 1] - curve->x[0]) / (double)(curve->count - 1);
    const bool noisy = spacing * curve_peak(curve, 3) > curve_peak(curve, 2);
    const size_t length = strlen(reason);
    snprintf(reason + length, MODEL_REASON_SIZE - length,
             "; %s: set or raise its 'smooth', the shortest wavelength to keep",
             noisy ? "street_curve bends sharply from point to point, as noise does"
                   : "the hollows of street_curve may be noise");
}

static enum status judge_start(const struct curve *curve, double x, char *reason) {
    if (!curve || curve->periodic || (x >= curve->x[0] && x <= curve->x[curve->count - 1]))
        return STATUS_OK;
    if (reason)
        snprintf(reason, MODEL_REASON_SIZE,
                 "initial_x is %g m, and street_curve goes from %g m to %g m", x, curve->x[0],
                 curve->x[curve->count - 1]);
    return STATUS_OFF_CURVE;
}

static enum status judge(const struct curves *curves, const struct ball_params *p,
                         const struct ball_fit *fit, char *reason) {
    const struct curve *curve = curves_chosen(curves, p->street_curve);
    const double offset = sqrt(p->observer_x * p->observer_x + p->observer_y * p->observer_y +
                               p->observer_z * p->observer_z);
    if (offset >= 1) {
        if (reason)
            snprintf(reason, MODEL_REASON_SIZE,
                     "the observer is %g radii from the ball's centre, and must be less than 1",
                     offset);
        return STATUS_INVALID;
    }
    if (p->contact == CONTACT_FREE && p->kinematics != KINEMATICS_EXACT) {
        if (reason)
            snprintf(reason, MODEL_REASON_SIZE, "contact: free needs kinematics: exact");
        return STATUS_INVALID;
    }
    if (isinf(fit->radius)) {
        if (reason)
            snprintf(reason, MODEL_REASON_SIZE,
                     "ball_radius_ratio gives no radius on a flat street, whose minimum osculating "
                     "radius is infinite; set ball_radius instead");
        return STATUS_INVALID;
    }
    if (!(fit->radius_ratio < 1 && fit->radius > 0)) {
        if (reason)
            snprintf(reason, MODEL_REASON_SIZE,
                     "the ball's radius, %g m (ratio %g), must be below the street's minimum "
                     "osculating radius, %g m",
                     fit->radius, fit->radius_ratio, fit->min_osculating_radius);
        if (reason && isnan(p->ball_radius_ratio))
            blame_table(curve, p->street_curve_scale, fit->radius, reason);
        return STATUS_RADIUS_TOO_LARGE;
    }
    return judge_start(curve, p->initial_x, reason);
}

static enum status screen(const struct model *model, const double *values, char *reason) {
    struct ball_params p;
    memcpy(&p, values, sizeof p);
    const struct ball_fit fit = measure_fit(model->curves, &p);
    return judge(model->curves, &p, &fit, reason);
}

/* The kernels' sine is for moderate arguments, and the C library's for any. */
static void reduce_angles(struct ball_params *p) {
    double *angles[] = {&p->shake_phase, &p->shake_azimuth, &p->shake_elevation,
                        &p->initial_q1,  &p->initial_q2,    &p->initial_q3};
    for (size_t i = 0; i < COUNT_OF(angles); i++)
        if (fabs(*angles[i]) > 1e3)
            *angles[i] = atan2(sin(*angles[i]), cos(*angles[i]));
}

enum status ball_admit(const struct curves *curves, double *values, double *known) {
    struct ball_params p;
    memcpy(&p, values, sizeof p);
    const struct ball_fit fit = measure_fit(curves, &p);
    memcpy(known, &fit, sizeof fit);
    const enum status status = judge(curves, &p, &fit, NULL);
    p.ball_radius = fit.radius;
    reduce_angles(&p);
    memcpy(values, &p, sizeof p);
    return status;
}

void ball_record_street(const struct ball_params *p, const struct curve *curve, const double low[2],
                        const double high[2], struct feed *feed, struct job *job) {
    const struct street shape = street_of(
        wide_all(p->street_amplitude), wide_all(p->street_frequency), wide_all(p->street_harmonics),
        wide_all(p->street_bowl), wide_all(p->ball_radius));
    /* One lane for x and one for z, and two radii beyond the path. */
    wide first = (wide){low[0], low[1]} - 2 * p->ball_radius;
    wide last = (wide){high[0], high[1]} + 2 * p->ball_radius;
    if (curve && !curve->periodic) {
        first[0] = fmax(first[0], curve->x[0]);
        last[0] = fmin(last[0], curve->x[curve->count - 1]);
    }
    for (size_t i = 0; i < job->rows[SERIES_STREET]; i++) {
        const double share = (double)i / (double)(job->rows[SERIES_STREET] - 1);
        const wide s = first + (last - first) * share;
        wide height =
            street_profile(&shape, (int)p->street_harmonics, s, street_phase(&shape, s)).height;
        if (curve)
            height[0] += p->street_curve_scale * curve_value(curve, fmin(s[0], last[0]), 0);
        feed->record(feed, job, SERIES_STREET, (double[]){s[0], s[1], height[0], height[1]});
    }
}

SYSTEM_SIMULATE(ball)

const struct model ball_model = {
    .name = "ball",
    .summary = "a ball with an off-centre mass, rolling on an uneven, shaken street",
    MODEL_TABLES,
    .screen = screen,
    .simulate = simulate,
};
