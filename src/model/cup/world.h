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

void world_start(const struct cup_params *params, struct plant *plant, struct motion *motion);

/* Adds the centre of mass, which is in closed form for all time. */
struct world world_of(const struct cup_params *params, const struct plant *plant,
                      const struct motion *motion);

double world_kinetic(const struct cup_params *params, const struct plant *plant,
                     const struct world *world);
/* Of gravity and the lift. */
double world_potential(const struct cup_params *params, const struct world *world);

#endif
