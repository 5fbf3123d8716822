/* The largest Lyapunov exponent, from a neighbour that is pulled back towards the main simulation
 * after every stretch. It only reads the main one. */
#ifndef ROLLSWEEP_CUP_LYAPUNOV_H
#define ROLLSWEEP_CUP_LYAPUNOV_H

#include "model/cup/simulation.h"
#include "solve/growth.h"

struct lyapunov {
    double weight[2 * FREEDOMS]; /* of q and v in the norm */
    double separation;           /* at which a stretch starts */
    double log_aim;              /* of the growth at which it should end */

    struct simulation neighbour;
    struct segment segment; /* its next */
    double neighbour_steps; /* after which the neighbour is given up for this stretch */
    double start_time, start_steps, start_distance;

    /* The stretch ends once the main simulation has made due_steps, in the middle of its next step
     * with agitation length^2 of at least calm_distance. */
    double due_steps, calm_distance;
    double stretch, recent_steps, recent_growth;

    /* The main simulation at that end */
    struct motion goal;
    const struct system *goal_sys;
    gap_set goal_held;
    bool goal_airborne;
    double goal_steps;

    struct growth growth; /* the same in every lane */
};

void cup_lyapunov_start(struct lyapunov *lyapunov, const struct simulation *sim);

bool cup_lyapunov_due(const struct lyapunov *lyapunov, const struct simulation *sim, double step);

/* Ends the stretch at `goal`, a state of the main simulation. The neighbour must then catch up. */
void cup_lyapunov_aim(struct lyapunov *lyapunov, const struct simulation *sim,
                      const struct motion *goal);

/* Books the stretch's growth, or none if the neighbour did not arrive, and starts the next. */
void cup_lyapunov_compare(struct lyapunov *lyapunov, bool arrived);

/* When to compare next while the simulation stands still, which takes it no steps. */
double cup_lyapunov_next_at_rest(const struct lyapunov *l, const struct simulation *sim);

#endif
