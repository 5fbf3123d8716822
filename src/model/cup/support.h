/* Which resting corners bear a force, and whether they stick or slide. */
#ifndef ROLLSWEEP_CUP_SUPPORT_H
#define ROLLSWEEP_CUP_SUPPORT_H

#include "model/cup/impact.h"

/* Chooses the basis of the forces, and removes what is left of its gaps' rates. False if a sliding
 * corner jams instead, for want of a finite force. `held` are those that bore one until now. */
bool cup_support(const struct system *sys, const struct contacts *contacts, gap_set resting,
                 gap_set held, struct motion *motion, struct basis *basis);

/* If the bodies stand still and stay so under the forces of this basis, gives for how long, up to
 * `limit`. Otherwise 0. */
double cup_still_time(const struct system *sys, const struct contacts *contacts, gap_set resting,
                      const struct basis *basis, const struct motion *motion, double limit);

#endif
