/* The ball's parameters, results and trajectory quantities. model/common.h explains the lists. */
#ifndef ROLLSWEEP_BALL_FIELDS_H
#define ROLLSWEEP_BALL_FIELDS_H

#include "model/common.h"

enum {
    MAX_HARMONICS = 64,
    STREET_POINTS = 512
};
enum kinematics {
    KINEMATICS_EXACT,
    KINEMATICS_ARC_LENGTH
};
enum contact_kind {
    CONTACT_GLUED,
    CONTACT_FREE
};
enum stop_at {
    STOP_AT_DURATION,
    STOP_AT_LIFTOFF
};
enum mode {
    MODE_ROLLS,
    MODE_SLIDES,
    MODE_FLIES
};
enum {
    SERIES_STREET = SERIES_FRAMES + 1,
    SERIES_BOUNCES,
};

/* clang-format off */
#define IF_FREE .needs = WHEN(contact, free)
#define IF_STREET_CURVE .needs = UNLESS(street_curve, none)
#define IF_COSINE .needs = WHEN(shake_curve, none)

#define BALL_INITIAL_VELOCITY(X, axis)                                                             \
    X(initial_v##axis, .unit = "m/s", .preset = NAN, .range = RANGE_ANY, IF_FREE,                  \
      .help = "initial " #axis " velocity of the centre; without it, that of rolling")

#define BALL_PARAMS(X)                                                                             \
    X(street_amplitude, .unit = "m", .preset = 0.1, .range = RANGE_ANY,                            \
      .help = "amplitude of the street's first harmonic")                                          \
    X(street_frequency, .unit = "rad/m", .preset = 0.1, .range = RANGE_NON_NEGATIVE,               \
      .help = "wavenumber of the first harmonic, 2 pi / wavelength; also steepens the bowl")       \
    X(street_harmonics, .unit = "1", .preset = 1, .range = RANGE_WHOLE(0, MAX_HARMONICS),          \
      .help = "number of harmonics in the street")                                                 \
    X(street_bowl, .unit = "m", .preset = 1, .range = RANGE_NON_NEGATIVE,                          \
      .help = "strength of the street's parabolic bowl")                                           \
    X(street_curve, CURVE_CHOICE, .help = "curve of x that adds to the street's height")           \
    X(street_curve_scale, .unit = "1", .preset = 1, .range = RANGE_ANY, IF_STREET_CURVE,           \
      .help = "factor on the heights of street_curve")                                             \
    X(ball_radius, .unit = "m", .preset = 2, .range = RANGE_POSITIVE,                              \
      .help = "radius of the ball")                                                                \
    X(ball_radius_ratio, .unit = "1", .preset = NAN, .range = RANGE_POSITIVE,                      \
      .replaces = "ball_radius", .help = "ball radius over the minimum osculating radius")         \
    X(ball_mass, .unit = "kg", .preset = 1, .range = RANGE_POSITIVE, .help = "mass of the ball")   \
    X(ball_damping, .unit = "N m s", .preset = 0, .range = RANGE_NON_NEGATIVE,                     \
      .help = "braking torque per angular speed")                                                  \
    X(ball_inertia_x, .unit = "1", .preset = 0.4, .range = RANGE_POSITIVE,                         \
      .help = "inertia about the body x axis, in m r^2")                                           \
    X(ball_inertia_y, .unit = "1", .preset = 0.4, .range = RANGE_POSITIVE,                         \
      .help = "inertia about the body y axis, in m r^2")                                           \
    X(ball_inertia_z, .unit = "1", .preset = 0.4, .range = RANGE_POSITIVE,                         \
      .help = "inertia about the body z axis, in m r^2")                                           \
    X(observer_mass, .unit = "kg", .preset = 1, .range = RANGE_NON_NEGATIVE,                       \
      .help = "mass of the observer")                                                              \
    X(observer_x, .unit = "1", .preset = 0.95, .range = RANGE_ANY,                                 \
      .help = "observer's body x, in ball radii")                                                  \
    X(observer_y, .unit = "1", .preset = 0, .range = RANGE_ANY,                                    \
      .help = "observer's body y, in ball radii")                                                  \
    X(observer_z, .unit = "1", .preset = 0, .range = RANGE_ANY,                                    \
      .help = "observer's body z, in ball radii")                                                  \
    X(shake_acceleration, .unit = "m/s^2", .preset = 0, .range = RANGE_ANY,                        \
      .required_with = UNLESS(shake_curve, none),                                                  \
      .help = "amplitude of the street's acceleration, or the factor on shake_curve")              \
    X(shake_curve, CURVE_CHOICE, .of_time = true,                                                  \
      .help = "curve of time that takes the place of the cosine")                                  \
    X(shake_omega, .unit = "rad/s", .preset = 1, .range = RANGE_NON_NEGATIVE, IF_COSINE,           \
      .help = "angular frequency of the shaking")                                                  \
    X(shake_phase, .unit = "rad", .preset = 0, .range = RANGE_ANY, IF_COSINE,                      \
      .help = "initial phase of the shaking")                                                      \
    X(shake_azimuth, .unit = "rad", .preset = 0, .range = RANGE_ANY,                               \
      .help = "direction of the shaking, from x toward z")                                         \
    X(shake_elevation, .unit = "rad", .preset = 0, .range = RANGE_ANY,                             \
      .help = "direction of the shaking, above the horizontal")                                    \
    X(initial_x, .unit = "m", .preset = 0, .range = RANGE_ANY,                                     \
      .help = "initial x of the contact point")                                                    \
    X(initial_z, .unit = "m", .preset = 0, .range = RANGE_ANY,                                     \
      .help = "initial z of the contact point")                                                    \
    X(initial_q1, .unit = "rad", .preset = 0, .range = RANGE_ANY,                                  \
      .help = "first initial body rotation, about x")                                              \
    X(initial_q2, .unit = "rad", .preset = 0, .range = RANGE_ANY,                                  \
      .help = "second initial body rotation, about y")                                             \
    X(initial_q3, .unit = "rad", .preset = 0, .range = RANGE_ANY,                                  \
      .help = "third initial body rotation, about z")                                              \
    X(initial_u1, .unit = "rad/s", .preset = 5, .range = RANGE_ANY,                                \
      .help = "initial angular speed about body x")                                                \
    X(initial_u2, .unit = "rad/s", .preset = 5, .range = RANGE_ANY,                                \
      .help = "initial angular speed about body y")                                                \
    X(initial_u3, .unit = "rad/s", .preset = 5, .range = RANGE_ANY,                                \
      .help = "initial angular speed about body z")                                                \
    X(kinematics, .unit = "1", .preset = KINEMATICS_EXACT,                                         \
      .choices = WORDS("exact", "arc_length"), .help = "how the contact point moves")              \
    X(contact, .unit = "1", .preset = CONTACT_GLUED, .choices = WORDS("glued", "free"),            \
      .help = "whether the ball is held to the street, or can slide, fly and bounce")              \
    X(friction, .unit = "1", .preset = 0.5, .range = RANGE_NON_NEGATIVE, IF_FREE,                  \
      .help = "coefficient of friction")                                                           \
    X(restitution, .unit = "1", .preset = 0.5, .range = RANGE_FROM_TO(0, 1), IF_FREE,              \
      .help = "coefficient of restitution")                                                        \
    X(initial_height, .unit = "m", .preset = 0, .range = RANGE_NON_NEGATIVE, IF_FREE,              \
      .help = "initial height above where the ball would rest")                                    \
    BALL_INITIAL_VELOCITY(X, x)                                                                    \
    BALL_INITIAL_VELOCITY(X, y)                                                                    \
    BALL_INITIAL_VELOCITY(X, z)                                                                    \
    X(stop_at, .unit = "1", .preset = STOP_AT_DURATION, .choices = WORDS("duration", "liftoff"),   \
      .help = "whether the case ends when the ball leaves, or would leave, the street")            \
    ODE_PARAMS(X, 9.8)

/* Known before a case runs. */
#define BALL_FIT(X)                                                                                \
    X(min_osculating_radius, .unit = "m", .at_steps = true, .kept = KEPT_ALWAYS,                   \
      .help = "minimum osculating radius of the street")                                           \
    X(radius, .unit = "m", .at_steps = true, .kept = KEPT_ALWAYS, .help = "radius of the ball")    \
    X(radius_ratio, .unit = "1", .at_steps = true, .kept = KEPT_ALWAYS,                            \
      .help = "ball radius over the minimum osculating radius")

#define BALL_RESULTS(X)                                                                            \
    BALL_FIT(X)                                                                                    \
    COMMON_RESULTS(X)                                                                              \
    X(normal_force_min, .unit = "N", .help = "smallest normal force")                              \
    X(reaction_max, .unit = "N", .help = "largest reaction force")                                 \
    X(liftoff_time, .unit = "s", .kept = KEPT_AT_STEP_LIMIT,                                       \
      .summary = {{"would lift off", "contact: free lets them", .among = WHEN(contact, glued)},    \
                  {"leave the street", .among = WHEN(contact, free)}},                             \
      .help = "first time off the street, or with a negative normal force")                        \
    X(friction_required, .unit = "1", .help = "friction coefficient needed to roll")               \
    X(height_max, .unit = "m", .help = "largest height of the contact point")                      \
    X(distance_max, .unit = "m", .help = "largest horizontal distance from the origin")            \
    X(final_x, .unit = "m", .at_steps = true, .help = "final x of the contact point")              \
    X(final_z, .unit = "m", .at_steps = true, .help = "final z of the contact point")              \
    X(final_u1, .unit = "rad/s", .at_steps = true, .help = "final angular speed about body x")     \
    X(final_u2, .unit = "rad/s", .at_steps = true, .help = "final angular speed about body y")     \
    X(final_u3, .unit = "rad/s", .at_steps = true, .help = "final angular speed about body z")     \
    X(final_qw, .unit = "1", .at_steps = true,                                                     \
      .help = "w of the final quaternion from body to world axes")                                 \
    X(final_qx, .unit = "1", .at_steps = true,                                                     \
      .help = "x of the final quaternion from body to world axes")                                 \
    X(final_qy, .unit = "1", .at_steps = true,                                                     \
      .help = "y of the final quaternion from body to world axes")                                 \
    X(final_qz, .unit = "1", .at_steps = true,                                                     \
      .help = "z of the final quaternion from body to world axes")                                 \
    X(final_time, .unit = "s", .needs = UNLESS(stop_at, duration),                                 \
      .help = "time at which the case ended")                                                      \
    X(off_curve_time, .unit = "s", IF_STREET_CURVE, .kept = KEPT_AT_STEP_LIMIT,                    \
      .help = "time at which the ball left the street's table")                                    \
    X(flight_fraction, .unit = "1", IF_FREE, .help = "share of the time in flight")                \
    X(slip_fraction, .unit = "1", IF_FREE, .help = "share of the time sliding")                    \
    X(slip_time, .unit = "s", IF_FREE, .kept = KEPT_AT_STEP_LIMIT,                                 \
      .help = "start of the first slide")                                                          \
    X(bounces, .unit = "1", IF_FREE, .help = "number of bounces")                                  \
    X(jams, .unit = "1", IF_FREE, .help = "number of slides that jammed")                          \
    X(clearance_max, .unit = "m", IF_FREE, .help = "largest height off the street")                \
    X(impulse_max, .unit = "N s", IF_FREE, .help = "largest normal impulse")                       \
    X(penetration_max, .unit = "m", IF_FREE, .help = "largest depth in the street")

/* X for a scalar, V for a vector and Q for a quaternion. */
#define XYZ .dimension = "xyz", .components = WORDS("x", "y", "z")
#define BALL_FRAME(X, V, Q)                                                                        \
    COMMON_FRAME(X)                                                                                \
    X(x, .unit = "m", .help = "x of the contact point")                                            \
    X(y, .unit = "m", .help = "height of the contact point")                                       \
    X(z, .unit = "m", .help = "z of the contact point")                                            \
    V(u, .unit = "rad/s", XYZ, .help = "angular velocity in body axes")                            \
    V(centre, .unit = "m", XYZ, .help = "centre of the ball")                                      \
    V(observer, .unit = "m", XYZ, .help = "position of the observer")                              \
    V(reaction, .unit = "N", XYZ, .help = "force of the street on the ball")                       \
    X(normal_force, .unit = "N", .help = "normal force")                                           \
    Q(orientation, .unit = "1", .dimension = "wxyz", .components = WORDS("w", "x", "y", "z"),      \
      .help = "quaternion from body to world axes")                                                \
    V(velocity, .unit = "m/s", XYZ, .help = "velocity of the centre")                              \
    V(omega, .unit = "rad/s", XYZ, .help = "angular velocity in world axes")                       \
    X(clearance, .unit = "m", IF_FREE, .help = "height off the street")                            \
    X(slip, .unit = "m/s", IF_FREE, .help = "speed of the contact point along the street")         \
    X(mode, .unit = "1", IF_FREE, .help = "0 rolls, 1 slides, 2 flies")

#define BALL_BOUNCE(X)                                                                             \
    X(impact_time, .unit = "s", .help = "time of the bounce")                                      \
    X(impact_x, .unit = "m", .help = "x of the bounce")                                            \
    X(impact_z, .unit = "m", .help = "z of the bounce")                                            \
    X(impact_speed, .unit = "m/s", .help = "speed of approach")                                    \
    X(impact_impulse, .unit = "N s", .help = "normal impulse of the bounce")                       \
    X(impact_dissipated, .unit = "J", .help = "energy that the bounce takes")

#define BALL_STREET(X)                                                                             \
    X(street_x, .unit = "m", .help = "x along the street")                                         \
    X(street_z, .unit = "m", .help = "z along the street")                                         \
    X(street_profile_x, .unit = "m", .help = "street profile f at street_x")                       \
    X(street_profile_z, .unit = "m", .help = "street profile f at street_z")
/* clang-format on */

/* Each has the layout of an array of doubles in table order. */
struct ball_params {
    BALL_PARAMS(AS_FIELD)
};

struct ball_fit {
    BALL_FIT(AS_FIELD)
};

#endif
