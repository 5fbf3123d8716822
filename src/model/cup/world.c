#include "model/cup/world.h"

#include "model/cup/playback.h"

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

/* The amplitude of the cup's acceleration, if it were empty, or a record's factor in that. */
static double shake_amplitude(const struct cup_params *c) {
    return c->drive == DRIVE_MOTION ? c->shake_acceleration : c->shake_force / c->cup_mass;
}

static bool is_shaken(const struct cup_params *c) {
    double cosine, sine;
    direction_of(c->shake_phase, &cosine, &sine);
    return shake_amplitude(c) != 0 && (c->shake_omega != 0 || cosine != 0);
}

static void set_cosine(const struct cup_params *c, struct system *sys) {
    sys->shake = is_shaken(c) ? shake_amplitude(c) : 0;
    sys->shake_omega = shake_amplitude(c) == 0 ? 0 : c->shake_omega;
}

/* A record that is 0 for all of the case is no shaking. */
static void set_record(const struct cup_params *c, const struct curve *curve, struct system *sys) {
    const double first = curve->periodic ? -INFINITY : curve->x[0];
    const double last = curve->periodic ? INFINITY : curve->x[curve->count - 1];
    if (shake_amplitude(c) == 0 || (curve->least[0] == 0 && curve->most[0] == 0) || last <= 0 ||
        first >= real_min(sys->shake_end, c->duration))
        return;
    sys->record.each[0] = curve;
    sys->record_scale = shake_amplitude(c);
    if (last < c->duration)
        sys->shake_end = real_min(last, sys->shake_end);
}

static double longest_shaking(const struct system *sys) {
    const struct curve *curve = sys->record.each[0];
    return curve ? KNOTS_PER_STEP / curve->stretches_per_unit
                 : LONGEST_PHASE / fabs(sys->shake_omega);
}

static void bound_flight(struct system *sys, double duration) {
    const double shake = largest_shaking(sys);
    const double sideways = shake * sys->shake_x;
    const double upright = fabs(sys->fall) + fabs(shake * sys->shake_y);
    sys->record_max = is_recorded(sys) ? shake : 0;
    sys->acceleration_max = sqrt(sideways * sideways + upright * upright);
    sys->longest_step =
        real_min(duration,
                 real_min(longest_shaking(sys), sqrt(2 * sys->cup_radius / sys->acceleration_max)));
}

static struct system system_of(const struct cup_params *c, const struct curve *record,
                               struct angle cup, struct angle die) {
    const bool on_side = cup.quarters & 1;
    const bool moved = c->drive == DRIVE_MOTION;
    const double reduced_mass = moved ? c->die_mass : 1 / (1 / c->cup_mass + 1 / c->die_mass);
    const double diagonal_squared = c->cup_width * c->cup_width + c->cup_height * c->cup_height;
    struct system sys = {
        .half = {(on_side ? c->cup_width : c->cup_height) / 2,
                 (on_side ? c->cup_height : c->cup_width) / 2},
        .cup_radius = sqrt(diagonal_squared) / 2,
        .per_cup_radius = 2 / sqrt(diagonal_squared),
        .die_size = c->die_size,
        .die_radius = c->die_size * M_SQRT1_2,
        .mass = {reduced_mass, reduced_mass, c->cup_inertia * c->cup_mass * diagonal_squared,
                 c->die_inertia * c->die_mass * c->die_size * c->die_size},
        .fall = lift_of(c) * c->gravity,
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
    if (record)
        set_record(c, record, &sys);
    else
        set_cosine(c, &sys);
    direction_of(c->shake_elevation, &sys.shake_x, &sys.shake_y);
    bound_flight(&sys, c->duration);
    sys.closed = CLOSED * sys.cup_radius;
    sys.touching = real_max(TOUCHING * sys.die_size, 64 * sys.closed);
    sys.skimming = SKIMMING * sys.touching;
    return sys;
}

void cup_world_start(const struct cup_params *c, const struct curves *curves, struct system *sys,
                     struct motion *m) {
    const struct angle cup = split_angle(c->initial_cup_angle), die = split_die_angle(c, cup);
    *sys = system_of(c, curves_chosen(curves, c->shake_curve), cup, die);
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
    sys.shake = sys.shake_omega = sys.record_scale = 0;
    sys.record.each[0] = NULL;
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
