/* Ball cases for the C tests. */
#ifndef ROLLSWEEP_BALL_CASES_H
#define ROLLSWEEP_BALL_CASES_H

#include "model/ball/curvature.h"
#include "model/ball/fields.h"
#include "unit/check.h"
#include "unit/solve.h"

#include <gsl/gsl_randist.h>
#include <string.h>

enum {
    INTEGRATORS = INTEGRATOR_MSBDF + 1
};

/* WITH(trial, {"gravity", 0}, ...) is a copy with those parameters; BALL starts from the defaults.
 */
#define WITH(trial, ...) trial_with(trial, (const struct setting[]){__VA_ARGS__, {0}})
#define BALL(...) WITH(trial_of(model_find("ball")), __VA_ARGS__)

/* clang-format off */
#define PLAIN {"observer_mass", 0}
#define FLAT {"street_amplitude", 0}, {"street_bowl", 0}
#define SPIN(u1, u2, u3) {"initial_u1", u1}, {"initial_u2", u2}, {"initial_u3", u3}
/* clang-format on */

/* The caller frees it, if it has frames. */
static inline struct trial solved(struct trial trial, size_t frames) {
    trial.job.rows[SERIES_FRAMES] = frames;
    trial.job.rows[SERIES_STREET] = frames ? STREET_POINTS : 0;
    trial.job.rows[SERIES_BOUNCES] = frames ? 1000 : 0;
    trials_solve(&trial, 1, isa_best());
    return trial;
}

static inline double result_of(struct trial trial, const char *result) {
    trial = solved(trial, 0);
    CHECK(trial.status == STATUS_OK);
    return trial_result(&trial, result);
}

/* The same case, with every length and every time multiplied by these factors. */
static inline struct trial rescaled(struct trial trial, double length, double time) {
    const struct {
        const char *unit;
        double factor;
    } units[] = {{"m", length},
                 {"rad/m", 1 / length},
                 {"s", time},
                 {"rad/s", 1 / time},
                 {"m/s", length / time},
                 {"m/s^2", length / (time * time)},
                 {"N m s", length * length / time}};
    for (size_t p = 0; p < trial.model->param_count; p++)
        for (size_t u = 0; u < COUNT_OF(units); u++)
            if (strcmp(trial.model->params[p].unit, units[u].unit) == 0)
                trial.job.params[p] *= units[u].factor;
    return trial;
}

/* With that chance, a parameter gets a value in this range. */
struct draw {
    const char *param;
    double chance, low, high;
};

static inline void draw_params(struct trial *trial, gsl_rng *rng, const struct draw *draws,
                               size_t count) {
    for (const struct draw *draw = draws; draw < draws + count; draw++)
        if (gsl_rng_uniform(rng) < draw->chance)
            trial_set(trial, draw->param, gsl_ran_flat(rng, draw->low, draw->high));
}

/* A case that can run, with any mix of the model's features. */
static inline struct trial ball_random(gsl_rng *rng) {
    struct trial trial = trial_of(model_find("ball"));
    const double speed = gsl_rng_uniform(rng) < 0.5 ? 1 : 5;
    const struct draw draws[] = {
        {"street_amplitude", 0.9, -0.5, 0.5},
        {"street_frequency", 1, 0.05, 1},
        {"street_bowl", 0.5, 0, 2},
        {"ball_mass", 0.5, 0.5, 3},
        {"ball_damping", 0.3, 0, 0.1},
        {"ball_inertia_x", 0.3, 0.3, 0.6},
        {"ball_inertia_z", 0.2, 0.3, 0.6},
        {"observer_mass", 0.8, 0, 1},
        {"observer_x", 1, -0.55, 0.55},
        {"observer_y", 0.7, -0.55, 0.55},
        {"observer_z", 0.7, -0.55, 0.55},
        {"shake_acceleration", 0.5, -3, 3},
        {"shake_omega", 1, 0, 10},
        {"shake_phase", 1, -4, 4},
        {"shake_azimuth", 1, -4, 4},
        {"shake_elevation", 1, -2, 2},
        {"initial_x", 0.7, -2, 2},
        {"initial_z", 0.7, -2, 2},
        {"initial_q1", 0.7, -4, 4},
        {"initial_q2", 0.7, -4, 4},
        {"initial_q3", 0.7, -4, 4},
        {"initial_u1", 1, -speed, speed},
        {"initial_u2", 1, -speed, speed},
        {"initial_u3", 1, -speed, speed},
        {"duration", 1, 0.1, 4},
        {"ball_radius", 1, 0.3, 2},
    };
    draw_params(&trial, rng, draws, COUNT_OF(draws));
    /* Some streets are up to a hundred times finer, with bumps that bend the path as much or less.
     */
    if (gsl_rng_uniform(rng) < 0.3) {
        const double finer = pow(10, gsl_ran_flat(rng, 0, 2));
        const double lower = finer * finer * pow(10, gsl_ran_flat(rng, 0, 5));
        trial = WITH(trial, {"street_frequency", trial_param(&trial, "street_frequency") * finer},
                     {"street_amplitude", trial_param(&trial, "street_amplitude") / lower},
                     {"street_bowl", trial_param(&trial, "street_bowl") / (finer * finer)},
                     {"duration", trial_param(&trial, "duration") / sqrt(finer)});
    }
    trial_set(&trial, "street_harmonics", gsl_rng_uniform_int(rng, 5));
    trial_set(&trial, "kinematics", gsl_rng_uniform(rng) < 0.3);
    if (model_screen(trial.model, trial.job.params, NULL) != STATUS_OK)
        trial_set(&trial, "ball_radius_ratio", gsl_ran_flat(rng, 0.3, 0.95));
    return trial;
}

/* A free ball from 1 mm to 2 m that runs for 50 sqrt(r / g). It is drawn with r = 1. */
static inline struct trial free_ball_random(gsl_rng *rng) {
    const double speed = gsl_ran_flat(rng, 0, 6);
    struct trial trial = BALL({"contact", CONTACT_FREE}, {"ball_radius", 1}, {"street_bowl", 0},
                              {"duration", 50 / sqrt(9.8)});
    const struct draw draws[] = {
        {"friction", 1, 0, 2},
        {"friction", 0.02, 0, 0},
        {"restitution", 1, 0, 0.95},
        {"restitution", 0.1, 0, 0},
        {"street_frequency", 1, 0.1, 3},
        {"street_bowl", 0.5, 0, 0.2},
        {"ball_damping", 0.2, 0, 0.3},
        {"ball_inertia_x", 0.3, 0.3, 0.6},
        {"ball_inertia_z", 0.2, 0.3, 0.6},
        {"observer_mass", 1, 0, 1},
        {"observer_mass", 0.3, 1, 10},
        {"observer_x", 1, -0.57, 0.57},
        {"observer_y", 0.8, -0.57, 0.57},
        {"observer_z", 0.8, -0.57, 0.57},
        {"shake_acceleration", 0.6, 0, 20},
        {"shake_omega", 1, 1, 20},
        {"shake_phase", 1, -4, 4},
        {"shake_azimuth", 1, -4, 4},
        {"shake_elevation", 1, -2, 2},
        {"initial_x", 1, -2, 2},
        {"initial_z", 1, -2, 2},
        {"initial_q1", 1, -4, 4},
        {"initial_q2", 1, -4, 4},
        {"initial_u1", 1, -speed, speed},
        {"initial_u2", 1, -speed, speed},
        {"initial_u3", 1, -speed, speed},
        {"initial_height", 0.4, 0, 2},
        {"initial_vx", 0.4, -speed, speed},
        {"initial_vy", 0.3, -speed, speed},
        {"initial_vz", 0.4, -speed, speed},
    };
    draw_params(&trial, rng, draws, COUNT_OF(draws));

    /* The bumps grow until the ball has the ratio that it is to have. */
    const double ratio = gsl_rng_uniform(rng) < 0.05 ? 0.95 : gsl_ran_flat(rng, 0, 0.95);
    const int harmonics = 1 + (int)gsl_rng_uniform_int(rng, 3);
    double low = 0, high = 1 / trial_param(&trial, "street_frequency");
    for (int i = 0; i < 20; i++) {
        const double middle = (low + high) / 2;
        const double limit = curvature_min_radius(middle, trial_param(&trial, "street_frequency"),
                                                  harmonics, trial_param(&trial, "street_bowl"));
        *(limit * ratio > 1 ? &low : &high) = middle;
    }
    const double size = exp(gsl_ran_flat(rng, log(1e-3), log(2)));
    return rescaled(WITH(trial, {"street_amplitude", low}, {"street_harmonics", harmonics}), size,
                    sqrt(size));
}

#endif
