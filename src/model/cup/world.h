/* Between the two bodies in world axes, as users see them, and the relative motion. */
#ifndef ROLLSWEEP_CUP_WORLD_H
#define ROLLSWEEP_CUP_WORLD_H

#include "model/cup/equations.h"
#include "model/cup/tables.h"

struct body {
    double x, y, angle;
};

struct world {
    struct body cup, die;
    struct body cup_velocity, die_velocity;
};

void world_start(const struct cup_params *c, struct plant *p, struct motion *m);

/* Adds the centre of mass, which is in closed form for all time. */
struct world world_of(const struct cup_params *c, const struct plant *p, const struct motion *m);

double world_kinetic(const struct cup_params *c, const struct plant *p, const struct world *w);
/* Of gravity and the lift. */
double world_potential(const struct cup_params *c, const struct world *w);

#endif
