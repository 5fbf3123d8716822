/* Ball cases for the C tests. */
#ifndef ROLLSWEEP_BALL_CASES_H
#define ROLLSWEEP_BALL_CASES_H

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
                 {"m/s^2", length / (time * time)},
                 {"N m s", length * length / time}};
    for (size_t p = 0; p < trial.model->param_count; p++)
        for (size_t u = 0; u < COUNT_OF(units); u++)
            if (strcmp(trial.model->params[p].unit, units[u].unit) == 0)
                trial.job.params[p] *= units[u].factor;
    return trial;
}

/* A case that can run, with any mix of the model's features. */
static inline struct trial ball_random(gsl_rng *rng) {
    struct trial trial = trial_of(model_find("ball"));
    const double speed = gsl_rng_uniform(rng) < 0.5 ? 1 : 5;
    const struct {
        const char *param;
        double chance, low, high;
    } ranges[] = {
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
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (gsl_rng_uniform(rng) < ranges[i].chance)
            trial_set(&trial, ranges[i].param, gsl_ran_flat(rng, ranges[i].low, ranges[i].high));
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

#endif
