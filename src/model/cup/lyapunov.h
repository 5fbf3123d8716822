/* The largest Lyapunov exponent, from a shadow run that is pulled back towards the main run after
 * every stretch. It only reads the main run. */
#ifndef ROLLSWEEP_CUP_LYAPUNOV_H
#define ROLLSWEEP_CUP_LYAPUNOV_H

#include "model/cup/run.h"

struct lyapunov {
    double weight[2 * FREEDOMS]; /* of q and v in the norm */
    double separation;           /* at which a stretch starts */
    double log_aim;              /* of the growth at which it should end */

    struct run shadow;
    double shadow_steps; /* after which the shadow is given up for this stretch */
    double start_time, start_steps, start_distance;

    /* The stretch ends once the main run has made due_steps, in the middle of its next step with
     * agitation length^2 of at least calm_distance. */
    double due_steps, calm_distance;
    double stretch, recent_steps, recent_growth;

    /* The main run at that end */
    struct motion goal;
    gap_set goal_held;
    bool goal_airborne;
    double goal_steps;

    double log_growth, predictable_time;
};

void lyapunov_start(struct lyapunov *lyapunov, const struct plant *plant, const struct run *run,
                    double tolerance);

bool lyapunov_due(const struct lyapunov *lyapunov, const struct plant *plant, const struct run *run,
                  double step);

/* Ends the stretch at `goal`, a state of the main run. The shadow must then run to that time. */
void lyapunov_aim(struct lyapunov *lyapunov, const struct run *run, const struct motion *goal);

/* Books the stretch's growth, or none if the shadow did not arrive, and starts the next. */
void lyapunov_compare(struct lyapunov *lyapunov, const struct plant *plant, bool arrived);

#endif
