/* The two bodies in world axes, at one instant or at a vector of them. */
#ifndef ROLLSWEEP_CUP_BODIES_H
#define ROLLSWEEP_CUP_BODIES_H

#include "model/cup/equations.h"
#include "model/cup/fields.h"

struct body {
    real x, y, angle;
};

struct world {
    struct body cup, die;
    struct body cup_velocity, die_velocity;
};

/* A cup that is moved is one of infinite mass, with a lift of 1. */
static inline double die_share(const struct cup_params *c) {
    return c->drive == DRIVE_MOTION ? 0 : c->die_mass / (c->cup_mass + c->die_mass);
}

static inline double cup_share(const struct cup_params *c) {
    return c->drive == DRIVE_MOTION ? 1 : c->cup_mass / (c->cup_mass + c->die_mass);
}

static inline double lift_of(const struct cup_params *c) {
    return c->drive == DRIVE_MOTION ? 1 : c->cup_lift;
}

WIDE_INLINE struct wave first_wave(const struct cup_params *c, const struct system *sys) {
    return wave_at(sys, real_all(remainder(c->shake_phase, 2 * M_PI)));
}

WIDE_INLINE struct shaking shake_since_start(const struct system *sys, struct wave first, real t) {
    const real x = sys->shake_omega * t;
    const real_mask early = x <= LONGEST_PHASE;
    real sine, cosine;
    real_sincos(x, &sine, &cosine);
    const struct shaking late = shake_from(
        first, x, t, (real[]){cosine, sine / x, (1 - cosine) / (x * x), (x - sine) / (x * x * x)});
    if (!real_any(early))
        return late;
    const struct shaking s = shake_over(sys, first, t);
    return (struct shaking){real_select(early, s.end, late.end),
                            real_select(early, s.once, late.once),
                            real_select(early, s.twice, late.twice)};
}

/* The time for which the cup has been shaken. Here and below, the system is the first. */
WIDE_INLINE real time_shaken(const struct system *sys, const struct motion *m) {
    return real_min(m->time, sys->shake_end);
}

/* Adds the centre of mass, which is in closed form for all time, given the shaking so far. */
WIDE_INLINE struct world world_of(const struct cup_params *c, const struct system *sys,
                                  struct shaking s, const struct motion *m) {
    const double of_cup = cup_share(c), of_die = die_share(c);
    const real t = m->time;
    s.twice += s.once * (t - time_shaken(sys, m));
    const double sinking = c->gravity * (of_die + (1 - lift_of(c)) * of_cup);

    /* The centre of mass */
    const double vx0 = of_cup * c->initial_cup_vx + of_die * c->initial_die_vx;
    const double vy0 = of_cup * c->initial_cup_vy + of_die * c->initial_die_vy;
    const real x = of_cup * c->initial_cup_x + of_die * c->initial_die_x + vx0 * t +
                   of_cup * sys->shake_x * s.twice;
    const real y = of_cup * c->initial_cup_y + of_die * c->initial_die_y +
                   (vy0 - sinking * t / 2) * t + of_cup * sys->shake_y * s.twice;
    const real vx = vx0 + of_cup * sys->shake_x * s.once;
    const real vy = vy0 - sinking * t + of_cup * sys->shake_y * s.once;

    const real *q = m->q, *v = m->v;
    return (struct world){
        .cup = {x - of_die * q[Q_X], y - of_die * q[Q_Y],
                q[Q_CUP] + 2 * M_PI * m->cup_turns + sys->cup_turned},
        .die = {x + of_cup * q[Q_X], y + of_cup * q[Q_Y],
                q[Q_DIE] + 2 * M_PI * m->die_turns + sys->die_turned},
        .cup_velocity = {vx - of_die * v[Q_X], vy - of_die * v[Q_Y], v[Q_CUP]},
        .die_velocity = {vx + of_cup * v[Q_X], vy + of_cup * v[Q_Y], v[Q_DIE]},
    };
}

WIDE_INLINE real body_kinetic(double mass, real inertia, struct body v) {
    return (mass * (v.x * v.x + v.y * v.y) + inertia * v.angle * v.angle) / 2;
}

/* The potential is that of gravity and the lift. A cup that is moved does not count. */
WIDE_INLINE struct energy world_energy(const struct cup_params *c, const struct system *sys,
                                       const struct world *w) {
    return (struct energy){
        body_kinetic(c->drive == DRIVE_MOTION ? 0 : c->cup_mass, sys->mass[Q_CUP],
                     w->cup_velocity) +
            body_kinetic(c->die_mass, sys->mass[Q_DIE], w->die_velocity),
        c->gravity * (c->die_mass * w->die.y + (1 - lift_of(c)) * c->cup_mass * w->cup.y)};
}

#define AS_REAL_FIELD(field, ...) real field;
struct frame_row {
    COMMON_FRAME(AS_REAL_FIELD)
    struct world world;
};

/* All but the time and the energy error. */
WIDE_INLINE struct frame_row frame_of(const struct cup_params *c, const struct system *sys,
                                      struct shaking s, const struct motion *m) {
    const struct world world = world_of(c, sys, s, m);
    const struct energy energy = world_energy(c, sys, &world);
    return (struct frame_row){.kinetic = energy.kinetic,
                              .potential = energy.potential,
                              .work = m->work,
                              .dissipated = m->dissipated,
                              .world = world};
}

#endif
