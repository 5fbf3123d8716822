/* A driven, damped pendulum of unit mass. Only the tests have it. */
#include "model/common.h"

/* clang-format off */
#define PENDULUM_PARAMS(X)                                                                         \
    X(length, .unit = "m", .preset = 1, .range = RANGE_POSITIVE, .help = "length of the rod")      \
    X(damping, .unit = "1/s", .range = RANGE_NON_NEGATIVE, .help = "braking per angular speed")    \
    X(drive, .unit = "rad/s^2", .range = RANGE_ANY, .help = "amplitude of the driving torque")     \
    X(drive_omega, .unit = "rad/s", .preset = 2, .range = RANGE_NON_NEGATIVE, .help = "its rate")  \
    X(initial_angle, .unit = "rad", .preset = 1, .range = RANGE_ANY, .help = "initial angle")      \
    ODE_PARAMS(X, 9.81)
#define PENDULUM_RESULTS(X)                                                                        \
    COMMON_RESULTS(X)                                                                              \
    X(angle_max, .unit = "rad", .help = "largest angle")                                           \
    X(final_angle, .unit = "rad", .help = "final angle")
#define PENDULUM_FRAME(X, V, Q) COMMON_FRAME(X) X(angle, .unit = "rad", .help = "angle")
/* clang-format on */

extern const struct model pendulum_model;
