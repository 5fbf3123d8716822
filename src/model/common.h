/* The parameters, results and trajectory quantities that mean the same in every model.
 * Each list calls X(name, designated initialisers...), so that one list gives a model both its
 * struct of doubles (AS_FIELD) and its table (AS_ROW). */
#ifndef ROLLSWEEP_COMMON_H
#define ROLLSWEEP_COMMON_H

#include "model/model.h"

#define AS_FIELD(field, ...) double field;
#define AS_ROW(field, ...) {.name = #field, __VA_ARGS__},

/* The place of a field in a struct of doubles. */
#define INDEX_OF(type, field) (offsetof(type, field) / sizeof(double))

enum {
    SERIES_FRAMES
};

enum integrator {
    INTEGRATOR_NATIVE,
    INTEGRATOR_RK8PD,
    INTEGRATOR_RKF45,
    INTEGRATOR_BSIMP,
    INTEGRATOR_MSBDF,
};

/* clang-format off */
#define WORDS(...) (const char *const[]){__VA_ARGS__, NULL}

/* A parameter that names one of the sweep's curves. */
#define CURVE_CHOICE .unit = "1", .preset = 0, .choices = WORDS("none"), .takes_curve = true

/* Conditions, for `needs` and `among`. */
#define WHEN(name, value)   {.choice = #name, .word = #value}
#define UNLESS(name, value) {.choice = #name, .word = #value, .negated = true}

#define COMMON_PARAMS(X, default_gravity, default_max_steps)                                       \
    X(gravity, .unit = "m/s^2", .preset = (default_gravity), .range = RANGE_NON_NEGATIVE,          \
      .help = "acceleration of gravity")                                                           \
    X(duration, .unit = "s", .preset = 25, .range = RANGE_POSITIVE, .help = "simulated time")      \
    X(tolerance, .unit = "1", .preset = 1e-10, .range = RANGE_FROM_TO(1e-15, 1e-2),                \
      .help = "relative and absolute tolerance of the ODE solver")                                 \
    X(max_steps, .unit = "1", .preset = (default_max_steps), .range = RANGE_WHOLE(1, 1e15),        \
      .help = "steps after which a case is given up")                                              \
    X(lyapunov, .unit = "1", .preset = 0, .choices = WORDS("off", "on"),                           \
      .help = "whether to measure the largest Lyapunov exponent")

/* Those of a model that is solved through solve/system.h. */
#define ODE_PARAMS(X, default_gravity)                                                             \
    X(integrator, .unit = "1", .preset = INTEGRATOR_NATIVE,                                        \
      .choices = WORDS("native", "rk8pd", "rkf45", "bsimp", "msbdf"),                              \
      .help = "ODE solver; bsimp and msbdf are for stiff cases")                                   \
    COMMON_PARAMS(X, default_gravity, 1e6)

#define COMMON_RESULTS(X)                                                                          \
    X(energy_error_max, .unit = "1", .at_steps = true, .essential = true,                          \
      .help = "largest relative energy error")                                                     \
    X(energy_error_rms, .unit = "1", .at_steps = true,                                             \
      .help = "root mean square of the relative energy error")                                     \
    X(energy_error_final, .unit = "1", .at_steps = true, .help = "final relative energy error")    \
    X(energy_initial, .unit = "J", .at_steps = true, .help = "initial energy")                     \
    X(energy_spread, .unit = "1", .help = "range of the energy over the size of its maximum")      \
    X(work, .unit = "J", .at_steps = true, .help = "work done by the shaking")                     \
    X(dissipated, .unit = "J", .at_steps = true, .help = "dissipated energy")                      \
    X(steps, .unit = "1", .at_steps = true, .kept = KEPT_ALWAYS, .help = "number of steps")        \
    X(lyapunov_exponent, .unit = "1/s", .at_steps = true, .needs = WHEN(lyapunov, on),             \
      .help = "largest finite-time Lyapunov exponent")                                             \
    X(predictable_time, .unit = "s", .at_steps = true, .needs = WHEN(lyapunov, on),                \
      .help = "time at which numerical error has grown to order one")

#define COMMON_FRAME(X)                                                                            \
    X(time, .unit = "s", .help = "time")                                                           \
    X(kinetic, .unit = "J", .help = "kinetic energy")                                              \
    X(potential, .unit = "J", .help = "potential energy")                                          \
    X(work, .unit = "J", .help = "work done by the shaking")                                       \
    X(dissipated, .unit = "J", .help = "dissipated energy")                                        \
    X(energy_error, .unit = "1", .help = "relative energy error")

/* The start of series 0. */
#define FRAME_SERIES                                                                               \
    .dimension = "frame", .help = "frame number", .key = "frames", .rows = 250, .min_rows = 2

/* For a model's struct, from the arrays `params`, `results` and `series`. */
#define MODEL_TABLES                                                                               \
    .params = params, .param_count = COUNT_OF(params), .results = results,                         \
    .result_count = COUNT_OF(results), .series = series, .series_count = COUNT_OF(series)

/* Defines `simulate` for a model that is solved through solve/system.h. */
#define SYSTEM_SIMULATE(name)                                                                      \
    ISA_DECLARE(system_solver, name##_solve);                                                      \
    static void simulate(const struct model *model, struct feed *feed, enum isa isa) {             \
        static system_solver *const solvers[] = {ISA_LIST(name##_solve)};                          \
        solvers[isa](model, feed);                                                                 \
    }
/* clang-format on */

#endif
