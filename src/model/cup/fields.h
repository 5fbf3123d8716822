/* The cup's parameters, results and trajectory quantities. model/common.h explains the lists. */
#ifndef ROLLSWEEP_CUP_FIELDS_H
#define ROLLSWEEP_CUP_FIELDS_H

#include "model/common.h"

enum drive {
    DRIVE_FORCE,
    DRIVE_MOTION
};

/* clang-format off */
#define CUP_INITIAL_PARAMS(X, body, angle)                                                         \
    X(initial_##body##_x, .unit = "m", .range = RANGE_ANY, .help = "initial x of the " #body)      \
    X(initial_##body##_y, .unit = "m", .range = RANGE_ANY, .help = "initial y of the " #body)      \
    X(initial_##body##_angle, .unit = "rad", .preset = (angle), .range = RANGE_ANY,                \
      .help = "initial angle of the " #body ", counter-clockwise")                                 \
    X(initial_##body##_vx, .unit = "m/s", .range = RANGE_ANY,                                      \
      .help = "initial x velocity of the " #body)                                                  \
    X(initial_##body##_vy, .unit = "m/s", .range = RANGE_ANY,                                      \
      .help = "initial y velocity of the " #body)                                                  \
    X(initial_##body##_spin, .unit = "rad/s", .range = RANGE_ANY,                                  \
      .help = "initial angular velocity of the " #body)

#define CUP_PARAMS(X)                                                                              \
    X(cup_width, .unit = "m", .preset = 2, .range = RANGE_POSITIVE, .help = "width of the cup")    \
    X(cup_height, .unit = "m", .preset = 2, .range = RANGE_POSITIVE, .help = "height of the cup")  \
    X(cup_mass, .unit = "kg", .preset = 10, .range = RANGE_POSITIVE, .needs = WHEN(drive, force),  \
      .help = "mass of the cup")                                                                   \
    X(cup_inertia, .unit = "1", .preset = 1.0 / 6, .range = RANGE_POSITIVE,                        \
      .needs = WHEN(drive, force),                                                                 \
      .help = "moment of inertia of the cup over mass times diagonal squared")                     \
    X(cup_lift, .unit = "1", .preset = 1, .range = RANGE_ANY,                                      \
      .needs = WHEN(drive, force),                                                                 \
      .help = "upward force on the cup over its weight")                                           \
    X(die_size, .unit = "m", .preset = 0.5, .range = RANGE_POSITIVE, .help = "edge of the die")    \
    X(die_mass, .unit = "kg", .preset = 1, .range = RANGE_POSITIVE, .help = "mass of the die")     \
    X(die_inertia, .unit = "1", .preset = 1.0 / 6, .range = RANGE_POSITIVE,                        \
      .help = "moment of inertia of the die over mass times edge squared")                         \
    X(restitution, .unit = "1", .preset = 1, .range = RANGE_FROM_TO(0, 1),                         \
      .help = "coefficient of restitution")                                                        \
    X(shake_force, .unit = "N", .preset = 100, .range = RANGE_ANY,                                 \
      .needs = WHEN(drive, force), .required_with = UNLESS(shake_curve, none),                     \
      .help = "amplitude of the shaking force, or the factor of a record")                         \
    X(shake_omega, .unit = "rad/s", .preset = 5, .range = RANGE_NON_NEGATIVE,                      \
      .needs = WHEN(shake_curve, none), .help = "angular frequency of the shaking")                \
    X(shake_phase, .unit = "rad", .range = RANGE_ANY, .needs = WHEN(shake_curve, none),            \
      .help = "initial phase of the shaking")                                                      \
    X(shake_elevation, .unit = "rad", .range = RANGE_ANY,                                          \
      .help = "angle of the shaking above the horizontal")                                         \
    X(friction, .unit = "1", .range = RANGE_NON_NEGATIVE,                                          \
      .help = "coefficient of friction, at every wall")                                            \
    X(drive, .unit = "1", .preset = DRIVE_FORCE, .choices = WORDS("force", "motion"),              \
      .help = "whether a force shakes a free cup, or a hand moves it")                             \
    X(shake_acceleration, .unit = "m/s^2", .preset = 10, .range = RANGE_ANY,                       \
      .needs = WHEN(drive, motion), .required_with = UNLESS(shake_curve, none),                    \
      .help = "amplitude of the cup's acceleration, or the factor of a record")                    \
    X(shake_duration, .unit = "s", .preset = NAN, .range = RANGE_NON_NEGATIVE,                     \
      .help = "time at which the shaking ends")                                                    \
    X(shake_curve, CURVE_CHOICE, .of_time = true,                                                  \
      .help = "record that takes the place of the shaking's cosine")                               \
    CUP_INITIAL_PARAMS(X, cup, 0)                                                                  \
    CUP_INITIAL_PARAMS(X, die, 0.3)                                                                \
    COMMON_PARAMS(X, 9.81, 1e7)

#define CUP_FINAL_RESULTS(X, body)                                                                 \
    X(final_##body##_x, .unit = "m", .help = "final x of the " #body)                              \
    X(final_##body##_y, .unit = "m", .help = "final y of the " #body)                              \
    X(final_##body##_angle, .unit = "rad", .help = "final angle of the " #body)                    \
    X(final_##body##_vx, .unit = "m/s", .help = "final x velocity of the " #body)                  \
    X(final_##body##_vy, .unit = "m/s", .help = "final y velocity of the " #body)                  \
    X(final_##body##_spin, .unit = "rad/s", .help = "final angular velocity of the " #body)

#define CUP_RESULTS(X)                                                                             \
    COMMON_RESULTS(X)                                                                              \
    X(impacts, .unit = "1", .help = "number of impacts")                                           \
    X(impacts_bottom, .unit = "1", .help = "impacts on the bottom wall")                           \
    X(impacts_right, .unit = "1", .help = "impacts on the right wall")                             \
    X(impacts_top, .unit = "1", .help = "impacts on the top wall")                                 \
    X(impacts_left, .unit = "1", .help = "impacts on the left wall")                               \
    X(first_impact_time, .unit = "s", .kept = KEPT_AT_STEP_LIMIT,                                  \
      .help = "time of the first impact")                                                          \
    X(impulse_max, .unit = "N s", .help = "largest normal impulse at one corner")                  \
    X(penetration_max, .unit = "m", .help = "largest depth of a corner in a wall")                 \
    X(contact_fraction, .unit = "1", .help = "share of the time in lasting contact")               \
    X(first_contact_time, .unit = "s", .summary = {{.text = "reach lasting contact"}},             \
      .kept = KEPT_AT_STEP_LIMIT, .help = "start of the first lasting contact")                    \
    X(final_face, .unit = "1", .classes = 4, .class_dimension = "face", .help = "edge of the die nearest the cup's bottom at the end")      \
    X(final_tilt, .unit = "rad", .help = "angle between that edge and the bottom")                 \
    X(rest_time, .unit = "s", .summary = {{.text = "come to rest"}},                               \
      .help = "time from which the die is still in the cup")                                       \
    X(slip_fraction, .unit = "1", .help = "share of the time in which a corner slides")            \
    X(jams, .unit = "1", .help = "number of slides that jammed")                                   \
    CUP_FINAL_RESULTS(X, cup)                                                                      \
    CUP_FINAL_RESULTS(X, die)

/* A row of a series is these scalars, then a struct world. */
#define CUP_IMPACT(X)                                                                              \
    X(impact_time, .unit = "s", .help = "time of the impact")                                      \
    X(impact_corner, .unit = "1", .help = "corner of the die, 0 to 3")                             \
    X(impact_wall, .unit = "1", .help = "wall: 0 bottom, 1 right, 2 top, 3 left")                  \
    X(impact_impulse, .unit = "N s", .help = "normal impulse at the corner")
/* clang-format on */

enum {
    SERIES_IMPACTS = SERIES_FRAMES + 1
};

struct cup_params {
    CUP_PARAMS(AS_FIELD)
};

struct cup_results {
    CUP_RESULTS(AS_FIELD)
};

#endif
