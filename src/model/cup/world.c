#include "model/cup/world.h"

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

static struct plant plant_of(const struct cup_params *c) {
    const double reduced_mass = 1 / (1 / c->cup_mass + 1 / c->die_mass);
    const double diagonal_squared = c->cup_width * c->cup_width + c->cup_height * c->cup_height;
    struct plant p = {
        .half = {c->cup_height / 2, c->cup_width / 2},
        .cup_radius = sqrt(diagonal_squared) / 2,
        .die_size = c->die_size,
        .die_radius = c->die_size * M_SQRT1_2,
        .mass = {reduced_mass, reduced_mass, c->cup_inertia * c->cup_mass * diagonal_squared,
                 c->die_inertia * c->die_mass * c->die_size * c->die_size},
        .fall = c->cup_lift * c->gravity,
        .shake = c->shake_force / c->cup_mass,
        .shake_omega = c->shake_force == 0 ? 0 : c->shake_omega,
        .restitution = c->restitution,
    };
    for (int j = 0; j < FREEDOMS; j++)
        p.mobility[j] = 1 / p.mass[j];
    real_sincos(remainder(c->shake_elevation, 2 * M_PI), &p.shake_y, &p.shake_x);

    const double sideways = p.shake * p.shake_x, upright = fabs(p.fall) + fabs(p.shake * p.shake_y);
    p.acceleration_max = sqrt(sideways * sideways + upright * upright);
    p.longest_step = real_min(c->duration, real_min(LONGEST_PHASE / fabs(p.shake_omega),
                                                    sqrt(2 * p.cup_radius / p.acceleration_max)));
    p.closed = CLOSED * p.cup_radius;
    p.touching = real_max(TOUCHING * p.die_size, 64 * p.closed);
    p.skimming = SKIMMING * p.touching;
    return p;
}

/* Gives the whole turns in any finite angle, and leaves the rest. */
static double split_turns(double angle, double *rest) {
    *rest = remainder(angle, 2 * M_PI);
    return round((angle - *rest) / (2 * M_PI));
}

void world_start(const struct cup_params *c, struct plant *p, struct motion *m) {
    *p = plant_of(c);
    *m = (struct motion){
        .phase = remainder(c->shake_phase, 2 * M_PI),
        .q = {c->initial_die_x - c->initial_cup_x, c->initial_die_y - c->initial_cup_y},
        .v = {c->initial_die_vx - c->initial_cup_vx, c->initial_die_vy - c->initial_cup_vy,
              c->initial_cup_spin, c->initial_die_spin},
    };
    m->cup_turns = split_turns(c->initial_cup_angle, &m->q[Q_CUP]);
    m->die_turns = split_turns(c->initial_die_angle, &m->q[Q_DIE]);
    p->energy_initial = ledger_energy(p, m);
    p->agitation_min = real_max(p->acceleration_max, STILLED * agitation(p, m->v));
}

static struct shaking shake_since_start(const struct cup_params *c, const struct plant *p,
                                        double t) {
    double sine, cosine;
    real_sincos(remainder(c->shake_phase, 2 * M_PI), &sine, &cosine);
    const double x = p->shake_omega * t;
    if (x <= LONGEST_PHASE)
        return shake_over(p, sine, cosine, t);
    double sin_x, cos_x;
    real_sincos(x, &sin_x, &cos_x);
    const double even = p->shake * cosine / p->shake_omega, odd = p->shake * sine / p->shake_omega;
    return (struct shaking){
        .once = even * sin_x - odd * (1 - cos_x),
        .twice = (even * (1 - cos_x) - odd * (x - sin_x)) / p->shake_omega,
    };
}

struct world world_of(const struct cup_params *c, const struct plant *p, const struct motion *m) {
    const double t = m->time, total = c->cup_mass + c->die_mass;
    const double cup_share = c->cup_mass / total, die_share = c->die_mass / total;
    const struct shaking s = shake_since_start(c, p, t);
    const double sinking = c->gravity * (die_share + (1 - c->cup_lift) * cup_share);

    /* The centre of mass */
    const double vx0 = cup_share * c->initial_cup_vx + die_share * c->initial_die_vx;
    const double vy0 = cup_share * c->initial_cup_vy + die_share * c->initial_die_vy;
    const double x = cup_share * c->initial_cup_x + die_share * c->initial_die_x + vx0 * t +
                     cup_share * p->shake_x * s.twice;
    const double y = cup_share * c->initial_cup_y + die_share * c->initial_die_y +
                     (vy0 - sinking * t / 2) * t + cup_share * p->shake_y * s.twice;
    const double vx = vx0 + cup_share * p->shake_x * s.once;
    const double vy = vy0 - sinking * t + cup_share * p->shake_y * s.once;

    const double *q = m->q, *v = m->v;
    return (struct world){
        .cup = {x - die_share * q[Q_X], y - die_share * q[Q_Y], q[Q_CUP] + 2 * M_PI * m->cup_turns},
        .die = {x + cup_share * q[Q_X], y + cup_share * q[Q_Y], q[Q_DIE] + 2 * M_PI * m->die_turns},
        .cup_velocity = {vx - die_share * v[Q_X], vy - die_share * v[Q_Y], v[Q_CUP]},
        .die_velocity = {vx + cup_share * v[Q_X], vy + cup_share * v[Q_Y], v[Q_DIE]},
    };
}

static double body_kinetic(double mass, double inertia, struct body v) {
    return (mass * (v.x * v.x + v.y * v.y) + inertia * v.angle * v.angle) / 2;
}

double world_kinetic(const struct cup_params *c, const struct plant *p, const struct world *w) {
    return body_kinetic(c->cup_mass, p->mass[Q_CUP], w->cup_velocity) +
           body_kinetic(c->die_mass, p->mass[Q_DIE], w->die_velocity);
}

double world_potential(const struct cup_params *c, const struct world *w) {
    return c->gravity * (c->die_mass * w->die.y + (1 - c->cup_lift) * c->cup_mass * w->cup.y);
}
