/* Between the two bodies in world axes, as users see them, and the relative motion. */
#ifndef ROLLSWEEP_CUP_WORLD_H
#define ROLLSWEEP_CUP_WORLD_H

#include "model/cup/bodies.h"
#include "model/cup/contacts.h"

/* The number that users know a simulated wall or corner by. */
static inline int world_wall(const struct system *sys, int wall) {
    return (wall - (int)sys->cup_quarters) & 3;
}

static inline int world_corner(const struct system *sys, int corner) {
    return (corner - (int)sys->die_quarters) & 3;
}

void cup_world_start(const struct cup_params *c, const struct curves *curves, struct system *sys,
                     struct motion *m);

/* The same once the shaking has ended. */
struct system cup_world_calmed(const struct cup_params *c, const struct system *shaken);

/* Whether the die starts inside the cup, as a model's `screen` tells it. */
enum status cup_world_check(const struct system *sys, const struct motion *m, char *reason);

#endif
