/* Cases for the cup's tests, given or random, and the gaps in world axes. */
#ifndef ROLLSWEEP_CUP_CASES_H
#define ROLLSWEEP_CUP_CASES_H

#include "unit/solve.h"

#include <gsl/gsl_rng.h>
#include <stdio.h>
#include <string.h>

/* CUP({"restitution", 0.5}, ...) differs from the default case, and VARY(trial, ...) from that. */
#define VARY(trial, ...) trial_with(trial, (const struct setting[]){__VA_ARGS__, {NULL, 0}})
#define CUP(...) VARY(trial_of(model_find("cup")), __VA_ARGS__)

/* Solved, with so many frames and logged contacts. */
static inline struct trial traced(struct trial trial, size_t frames, size_t contacts) {
    trial.job.rows[0] = frames;
    trial.job.rows[1] = contacts;
    trials_solve(&trial, 1, isa_best());
    return trial;
}

static inline struct trial cup_solved(struct trial trial) {
    return traced(trial, 0, 0);
}

enum {
    CUP_X,
    CUP_Y,
    CUP_ANGLE,
    DIE_X,
    DIE_Y,
    DIE_ANGLE,
    COORDINATES,
};

static const char *const POSITION_NAMES[COORDINATES] = {"cup_x", "cup_y", "cup_angle",
                                                        "die_x", "die_y", "die_angle"};
static const char *const VELOCITY_NAMES[COORDINATES] = {"cup_vx", "cup_vy", "cup_spin",
                                                        "die_vx", "die_vy", "die_spin"};

/* Such as "initial_cup_x"; valid until the next call. */
static inline const char *prefixed(const char *prefix, const char *name) {
    static char text[64];
    snprintf(text, sizeof text, "%s_%s", prefix, name);
    return text;
}

struct shape {
    double width, height, size;
};

static inline struct shape shape_of(const struct trial *t) {
    return (struct shape){trial_param(t, "cup_width"), trial_param(t, "cup_height"),
                          trial_param(t, "die_size")};
}

/* The 16 gaps by corner and wall, straight from the two bodies' positions. */
static inline void world_gaps(struct shape shape, const double *q, double gaps[4][4]) {
    static const double CORNER[4][2] = {{-0.5, -0.5}, {0.5, -0.5}, {0.5, 0.5}, {-0.5, 0.5}};
    const double die_cos = cos(q[DIE_ANGLE]), die_sin = sin(q[DIE_ANGLE]);
    const double cup_cos = cos(q[CUP_ANGLE]), cup_sin = sin(q[CUP_ANGLE]);
    for (int corner = 0; corner < 4; corner++) {
        const double a = shape.size * CORNER[corner][0], b = shape.size * CORNER[corner][1];
        const double x = q[DIE_X] - q[CUP_X] + die_cos * a - die_sin * b;
        const double y = q[DIE_Y] - q[CUP_Y] + die_sin * a + die_cos * b;
        const double across = cup_cos * x + cup_sin * y, up = cup_cos * y - cup_sin * x;
        gaps[corner][0] = shape.height / 2 + up;
        gaps[corner][1] = shape.width / 2 - across;
        gaps[corner][2] = shape.height / 2 - up;
        gaps[corner][3] = shape.width / 2 + across;
    }
}

static inline void describe(const struct trial *t) {
    fprintf(stderr, "    %s:", status_names[t->status]);
    for (size_t i = 0; i < t->model->param_count; i++)
        if (t->job.params[i] != t->model->params[i].preset && !isnan(t->job.params[i]))
            fprintf(stderr, " --set %s=%.17g", t->model->params[i].name, t->job.params[i]);
    fprintf(stderr, "\n");
}

/* The same motion, k times as large and sqrt(k) times as slow. */
static inline struct trial cup_rescaled(struct trial t, double k) {
    static const struct {
        const char *unit;
        double power;
    } UNITS[] = {{"m", 1}, {"s", 0.5}, {"m/s", 0.5}, {"rad/s", -0.5}};
    for (size_t i = 0; i < t.model->param_count; i++)
        for (size_t u = 0; u < COUNT_OF(UNITS); u++)
            if (strcmp(t.model->params[i].unit, UNITS[u].unit) == 0)
                t.job.params[i] *= pow(k, UNITS[u].power);
    return t;
}

static inline double between(gsl_rng *rng, double low, double high) {
    return low + (high - low) * gsl_rng_uniform(rng);
}

static inline double log_between(gsl_rng *rng, double low, double high) {
    return exp(between(rng, log(low), log(high)));
}

static inline bool chance(gsl_rng *rng, double probability) {
    return gsl_rng_uniform(rng) < probability;
}

/* Sets a parameter to a value in [low, high], or with some probability leaves it as it is. */
static inline void maybe_set(struct trial *trial, gsl_rng *rng, double probability,
                             const char *name, double low, double high) {
    if (chance(rng, probability))
        trial_set(trial, name, between(rng, low, high));
}

static inline void draw_cup_bodies(struct trial *t, gsl_rng *rng) {
    maybe_set(t, rng, 0.5, "cup_width", 0.5, 4);
    maybe_set(t, rng, 0.5, "cup_height", 0.5, 4);
    const double room = fmin(trial_param(t, "cup_width"), trial_param(t, "cup_height"));
    trial_set(t, "die_size", room * (chance(rng, 0.1) ? 0.95 : between(rng, 0.02, 0.95)));
    trial_set(t, "cup_mass", log_between(rng, 0.01, 1000));
    maybe_set(t, rng, 0.3, "cup_inertia", 0.02, 0.25);
    maybe_set(t, rng, 0.3, "die_inertia", 0.02, 0.5);
    trial_set(t, "restitution", chance(rng, 0.3) ? chance(rng, 0.5) : between(rng, 0, 1));
}

static inline void draw_cup_forces(struct trial *t, gsl_rng *rng) {
    maybe_set(t, rng, 0.3, "cup_lift", 0, 1.5);
    maybe_set(t, rng, 0.15, "gravity", 0, 0);
    /* Either an acceleration of up to 3 g, or the default force whatever the cup's mass */
    maybe_set(t, rng, 0.9, "shake_force", 0, 30 * trial_param(t, "cup_mass"));
    maybe_set(t, rng, 0.15, "shake_force", 0, 0);
    trial_set(t, "shake_omega", chance(rng, 0.15) ? 0 : between(rng, 0, 30));
    maybe_set(t, rng, 0.5, "shake_phase", -M_PI, M_PI);
    maybe_set(t, rng, 0.5, "shake_elevation", -M_PI, M_PI);
    maybe_set(t, rng, 0.1, "shake_elevation", M_PI_2, M_PI_2);
}

static inline void draw_cup_start(struct trial *t, gsl_rng *rng) {
    const double size = trial_param(t, "die_size");
    const double play_x = (trial_param(t, "cup_width") - size) / 2;
    const double play_y = (trial_param(t, "cup_height") - size) / 2;
    trial_set(t, "initial_die_angle", chance(rng, 0.3) ? 0 : between(rng, -M_PI, M_PI));
    maybe_set(t, rng, 0.2, "initial_cup_angle", -M_PI, M_PI);
    maybe_set(t, rng, 0.5, "initial_die_x", -play_x, play_x);
    maybe_set(t, rng, 0.5, "initial_die_y", -play_y, play_y);
    maybe_set(t, rng, 0.2, "initial_die_x", play_x, play_x);
    maybe_set(t, rng, 0.2, "initial_die_y", -play_y, -play_y);
    maybe_set(t, rng, 0.5, "initial_die_vx", -10, 10);
    maybe_set(t, rng, 0.5, "initial_die_vy", -10, 10);
    maybe_set(t, rng, 0.5, "initial_die_spin", -200, 200);
    maybe_set(t, rng, 0.2, "initial_cup_spin", -5, 5);
    maybe_set(t, rng, 0.05, "initial_cup_spin", -200, 200);
}

/* A case that starts inside the cup, often on an edge of the ranges or touching a wall. */
static inline struct trial random_cup_case(gsl_rng *rng) {
    struct trial bodies = trial_of(model_find("cup"));
    draw_cup_bodies(&bodies, rng);
    draw_cup_forces(&bodies, rng);
    for (;;) {
        struct trial trial = bodies;
        draw_cup_start(&trial, rng);
        if (model_screen(trial.model, trial.job.params, NULL) == STATUS_OK)
            return trial;
    }
}

#endif
