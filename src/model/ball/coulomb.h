/* Coulomb's law at one contact in space, for an inelastic impact or for the forces at zero slip. */
#ifndef ROLLSWEEP_BALL_COULOMB_H
#define ROLLSWEEP_BALL_COULOMB_H

#include <stdbool.h>

/* Parts are in the order normal, along, across. */
struct coulomb_problem {
    double nn, aa, cc, na, nc, ac; /* the mobility W */
    double velocity[3];            /* u, which approaches */
    double friction;
};

struct coulomb_solution {
    double impulse[3];
    double slip[2]; /* the direction of the slip that is left, or that would begin; of any length */
    bool sticks;
};

/* The impulse P after which u + W P has no normal part, and either sticks or slides against P. */
struct coulomb_solution ball_coulomb(const struct coulomb_problem *problem);

#endif
