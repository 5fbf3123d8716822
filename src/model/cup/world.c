#include "model/cup/world.h"

#include <float.h>
#include <stdio.h>

/* Over the cup's radius: four times the spacing of doubles, which covers a gap's round-off. */
static const double CLOSED = 0x1p-50;
/* Over the die's size. Far above round-off, so that a flat die lands flat, and far below anything
 * that could be measured. */
static const double TOUCHING = 1e-11;
/* Over the touching distance. Nearer to a wall than this, the kernel's steps can get too short. */
static const double SKIMMING = 1e4;

/* Over the initial agitation. It keeps the rest speed some thousand times above the round-off of
 * the initial speeds, which is all that an inelastic impact may leave of them. */
static const double STILLED = 0x1p-40;

/* Over an angle: what rounding may leave in a multiple of pi/2, typed or taken from a range. */
static const double ROUNDING = 2 * DBL_EPSILON;
/* Larger angles get no larger allowance, which would swallow real tilts. */
static const double MOST_TURNED = 1e3;

static bool is_rounding(double rest, double angle) {
    return fabs(rest) <= ROUNDING * real_min(fabs(angle), MOST_TURNED);
}

/* No double is a right angle, and the cup would amplify the difference until it tips over. So
 * quarter turns are counted, and only the rest is an angle. */
struct angle {
    int quarters; /* modulo 4 */
    double rest;
};

static struct angle split_angle(double angle) {
    int quarters;
    const double rest = remquo(angle, M_PI_2, &quarters);
    return (struct angle){quarters & 3, is_rounding(rest, angle) ? 0 : rest};
}

/* A die that is square with the cup but for rounding gets the very same rest. */
static struct angle split_die_angle(const struct cup_params *c, struct angle cup) {
    const struct angle die = split_angle(c->initial_die_angle);
    const struct angle tilt = split_angle(die.rest - cup.rest);
    const double larger = real_max(fabs(c->initial_die_angle), fabs(c->initial_cup_angle));
    return is_rounding(tilt.rest, larger)
               ? (struct angle){(die.quarters + tilt.quarters) & 3, cup.rest}
               : die;
}

/* Exact at right angles. */
static void direction_of(double angle, double *x, double *y) {
    const struct angle split = split_angle(angle);
    double pair[2];
    real_sincos(split.rest, &pair[0], &pair[1]);
    *y = quarter(pair, split.quarters);
    *x = quarter(pair, split.quarters + 1);
}

/* The amplitude of the cup's acceleration, if it were empty. */
static double shake_amplitude(const struct cup_params *c) {
    return c->drive == DRIVE_MOTION ? c->shake_acceleration : c->shake_force / c->cup_mass;
}

/* A cup that is moved is one of infinite mass, with a lift of 1. */
static double die_share(const struct cup_params *c) {
    return c->drive == DRIVE_MOTION ? 0 : c->die_mass / (c->cup_mass + c->die_mass);
}

static double cup_share(const struct cup_params *c) {
    return c->drive == DRIVE_MOTION ? 1 : c->cup_mass / (c->cup_mass + c->die_mass);
}

static double lift_of(const struct cup_params *c) {
    return c->drive == DRIVE_MOTION ? 1 : c->cup_lift;
}

static bool is_shaken(const struct cup_params *c) {
    double cosine, sine;
    direction_of(c->shake_phase, &cosine, &sine);
    return shake_amplitude(c) != 0 && (c->shake_omega != 0 || cosine != 0);
}

static void bound_flight(struct system *sys, double duration) {
    const double sideways = sys->shake * sys->shake_x;
    const double upright = fabs(sys->fall) + fabs(sys->shake * sys->shake_y);
    sys->acceleration_max = sqrt(sideways * sideways + upright * upright);
    sys->longest_step =
        real_min(duration, real_min(LONGEST_PHASE / fabs(sys->shake_omega),
                                    sqrt(2 * sys->cup_radius / sys->acceleration_max)));
}

static struct system system_of(const struct cup_params *c, struct angle cup, struct angle die) {
    const bool on_side = cup.quarters & 1;
    const bool moved = c->drive == DRIVE_MOTION;
    const double reduced_mass = moved ? c->die_mass : 1 / (1 / c->cup_mass + 1 / c->die_mass);
    const double diagonal_squared = c->cup_width * c->cup_width + c->cup_height * c->cup_height;
    struct system sys = {
        .half = {(on_side ? c->cup_width : c->cup_height) / 2,
                 (on_side ? c->cup_height : c->cup_width) / 2},
        .cup_radius = sqrt(diagonal_squared) / 2,
        .die_size = c->die_size,
        .die_radius = c->die_size * M_SQRT1_2,
        .mass = {reduced_mass, reduced_mass, c->cup_inertia * c->cup_mass * diagonal_squared,
                 c->die_inertia * c->die_mass * c->die_size * c->die_size},
        .fall = lift_of(c) * c->gravity,
        .shake = is_shaken(c) ? shake_amplitude(c) : 0,
        .shake_omega = shake_amplitude(c) == 0 ? 0 : c->shake_omega,
        .shake_end = c->shake_duration < c->duration ? c->shake_duration : INFINITY,
        .restitution = c->restitution,
        .friction = c->friction,
        .tolerance = c->tolerance,
        .cup_turned = c->initial_cup_angle - cup.rest,
        .die_turned = c->initial_die_angle - die.rest,
        .cup_quarters = cup.quarters,
        .die_quarters = die.quarters,
    };
    for (int j = 0; j < FREEDOMS; j++)
        sys.mobility[j] = 1 / sys.mass[j];
    if (moved)
        sys.mass[Q_CUP] = sys.mobility[Q_CUP] = 0;
    direction_of(c->shake_elevation, &sys.shake_x, &sys.shake_y);
    bound_flight(&sys, c->duration);
    sys.closed = CLOSED * sys.cup_radius;
    sys.touching = real_max(TOUCHING * sys.die_size, 64 * sys.closed);
    sys.skimming = SKIMMING * sys.touching;
    return sys;
}

void cup_world_start(const struct cup_params *c, struct system *sys, struct motion *m) {
    const struct angle cup = split_angle(c->initial_cup_angle), die = split_die_angle(c, cup);
    *sys = system_of(c, cup, die);
    *m = (struct motion){
        .phase = remainder(c->shake_phase, 2 * M_PI),
        .q = {c->initial_die_x - c->initial_cup_x, c->initial_die_y - c->initial_cup_y, cup.rest,
              die.rest},
        .v = {c->initial_die_vx - c->initial_cup_vx, c->initial_die_vy - c->initial_cup_vy,
              c->initial_cup_spin, c->initial_die_spin},
    };
    sys->agitation_min = real_max(sys->acceleration_max, STILLED * agitation(sys, m->v));
}

struct system cup_world_calmed(const struct cup_params *c, const struct system *shaken) {
    struct system sys = *shaken;
    sys.shake = sys.shake_omega = 0;
    sys.shake_end = INFINITY;
    bound_flight(&sys, c->duration);
    if (shaken->acceleration_max > 0)
        sys.agitation_min = real_max(sys.acceleration_max, STILLED * shaken->agitation_min);
    return sys;
}

enum status cup_world_check(const struct system *sys, const struct motion *m, char *reason) {
    static const char *const WALL_NAMES[WALLS] = {"bottom", "right", "top", "left"};
    if (is_moved(sys) && m->v[Q_CUP] != 0) {
        if (reason)
            snprintf(reason, MODEL_REASON_SIZE,
                     "with drive: motion the cup does not turn, so initial_cup_spin must be 0");
        return STATUS_INVALID;
    }
    const struct nearest gap = nearest_gap(sys, pose_of(sys, m->q));
    if (gap.width >= -sys->touching)
        return STATUS_OK;
    const double room = 2 * real_min(sys->half[0], sys->half[1]);
    const int wall = gap_wall(nearest_index(gap));
    if (reason && sys->die_size > room)
        snprintf(reason, MODEL_REASON_SIZE,
                 "the die is not inside the cup: die_size is %g m, and at most %g m fits",
                 sys->die_size, room);
    else if (reason)
        snprintf(reason, MODEL_REASON_SIZE,
                 "the die does not start inside the cup: its corner %d is %g m beyond the %s wall, "
                 "which is %g m from the cup's centre",
                 world_corner(sys, gap_corner(nearest_index(gap))), -gap.width,
                 WALL_NAMES[world_wall(sys, wall)], sys->half[wall & 1]);
    return STATUS_INVALID;
}

static struct shaking shake_since_start(const struct cup_params *c, const struct system *sys,
                                        double t) {
    const struct wave wave = wave_at(sys, remainder(c->shake_phase, 2 * M_PI));
    const double x = sys->shake_omega * t;
    if (x <= LONGEST_PHASE)
        return shake_over(sys, wave, t);
    double sine, cosine;
    real_sincos(x, &sine, &cosine);
    return shake_from(
        wave, x, t, (double[]){cosine, sine / x, (1 - cosine) / (x * x), (x - sine) / (x * x * x)});
}

struct world cup_world_of(const struct cup_params *c, const struct system *sys,
                          const struct motion *m) {
    const double t = m->time, of_cup = cup_share(c), of_die = die_share(c);
    const double shaken = real_min(t, sys->shake_end);
    struct shaking s = shake_since_start(c, sys, shaken);
    s.twice += s.once * (t - shaken);
    const double sinking = c->gravity * (of_die + (1 - lift_of(c)) * of_cup);

    /* The centre of mass */
    const double vx0 = of_cup * c->initial_cup_vx + of_die * c->initial_die_vx;
    const double vy0 = of_cup * c->initial_cup_vy + of_die * c->initial_die_vy;
    const double x = of_cup * c->initial_cup_x + of_die * c->initial_die_x + vx0 * t +
                     of_cup * sys->shake_x * s.twice;
    const double y = of_cup * c->initial_cup_y + of_die * c->initial_die_y +
                     (vy0 - sinking * t / 2) * t + of_cup * sys->shake_y * s.twice;
    const double vx = vx0 + of_cup * sys->shake_x * s.once;
    const double vy = vy0 - sinking * t + of_cup * sys->shake_y * s.once;

    const double *q = m->q, *v = m->v;
    return (struct world){
        .cup = {x - of_die * q[Q_X], y - of_die * q[Q_Y],
                q[Q_CUP] + 2 * M_PI * m->cup_turns + sys->cup_turned},
        .die = {x + of_cup * q[Q_X], y + of_cup * q[Q_Y],
                q[Q_DIE] + 2 * M_PI * m->die_turns + sys->die_turned},
        .cup_velocity = {vx - of_die * v[Q_X], vy - of_die * v[Q_Y], v[Q_CUP]},
        .die_velocity = {vx + of_cup * v[Q_X], vy + of_cup * v[Q_Y], v[Q_DIE]},
    };
}

static double body_kinetic(double mass, double inertia, struct body v) {
    return (mass * (v.x * v.x + v.y * v.y) + inertia * v.angle * v.angle) / 2;
}

struct energy cup_world_energy(const struct cup_params *c, const struct system *sys,
                               const struct world *w) {
    return (struct energy){
        body_kinetic(is_moved(sys) ? 0 : c->cup_mass, sys->mass[Q_CUP], w->cup_velocity) +
            body_kinetic(c->die_mass, sys->mass[Q_DIE], w->die_velocity),
        c->gravity * (c->die_mass * w->die.y + (1 - lift_of(c)) * c->cup_mass * w->cup.y)};
}
