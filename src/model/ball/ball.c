/* The ball's tables, and what is known of a case without simulating it. */
#define WIDE_NARROW
#include "model/ball/ball.h"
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

static struct ball_fit measure_fit(const struct ball_params *p) {
    const double limit = curvature_min_radius(p->street_amplitude, p->street_frequency,
                                              (int)p->street_harmonics, p->street_bowl);
    if (isnan(p->ball_radius_ratio))
        return (struct ball_fit){limit, p->ball_radius, p->ball_radius / limit};
    return (struct ball_fit){limit, p->ball_radius_ratio * limit, p->ball_radius_ratio};
}

static enum status judge(const struct ball_params *p, const struct ball_fit *fit, char *reason) {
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
        return STATUS_RADIUS_TOO_LARGE;
    }
    return STATUS_OK;
}

static enum status screen(UNUSED const struct model *model, const double *values, char *reason) {
    struct ball_params p;
    memcpy(&p, values, sizeof p);
    const struct ball_fit fit = measure_fit(&p);
    return judge(&p, &fit, reason);
}

/* The kernels' sine is for moderate arguments, and the C library's for any. */
static void reduce_angles(struct ball_params *p) {
    double *angles[] = {&p->shake_phase, &p->shake_azimuth, &p->shake_elevation,
                        &p->initial_q1,  &p->initial_q2,    &p->initial_q3};
    for (size_t i = 0; i < COUNT_OF(angles); i++)
        if (fabs(*angles[i]) > 1e3)
            *angles[i] = atan2(sin(*angles[i]), cos(*angles[i]));
}

enum status ball_admit(double *values, double *known) {
    struct ball_params p;
    memcpy(&p, values, sizeof p);
    const struct ball_fit fit = measure_fit(&p);
    memcpy(known, &fit, sizeof fit);
    const enum status status = judge(&p, &fit, NULL);
    p.ball_radius = fit.radius;
    reduce_angles(&p);
    memcpy(values, &p, sizeof p);
    return status;
}

void ball_record_street(const struct ball_params *p, const double low[2], const double high[2],
                        struct feed *feed, struct job *job) {
    const struct street shape = street_of(
        wide_all(p->street_amplitude), wide_all(p->street_frequency), wide_all(p->street_harmonics),
        wide_all(p->street_bowl), wide_all(p->ball_radius));
    /* One lane for x and one for z, and two radii beyond the path. */
    const wide first = (wide){low[0], low[1]} - 2 * p->ball_radius;
    const wide last = (wide){high[0], high[1]} + 2 * p->ball_radius;
    for (size_t i = 0; i < job->rows[SERIES_STREET]; i++) {
        const wide s = first + (last - first) * ((double)i / (double)(job->rows[SERIES_STREET] - 1));
        const wide height =
            street_profile(&shape, (int)p->street_harmonics, s, street_phase(&shape, s)).height;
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
