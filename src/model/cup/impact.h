/* What happens in an instant: simultaneous impacts, and corners coming to rest. */
#ifndef ROLLSWEEP_CUP_IMPACT_H
#define ROLLSWEEP_CUP_IMPACT_H

#include "model/cup/contacts.h"

struct impact {
    gap_set gaps;         /* those that took an impulse; none if there was no impact */
    double impulse[GAPS]; /* summed over the repeats */
    double largest;       /* of those */
    int repeats;
    double rate[GAPS]; /* of the touching gaps afterwards, even if there was no impact */
};

/* The speed below which a touching corner rests rather than bounces: at the scale of the gaps'
 * accelerations, it could not leave the touching distance. */
static inline double rest_speed(const struct system *sys, const struct motion *motion) {
    return sqrt(2 * agitation(sys, motion->v) * sys->touching);
}

/* The speed below which a resting corner does not slip. Little friction would not stop even that.
 */
static inline double slip_speed(const struct system *sys, const struct motion *motion) {
    return rest_speed(sys, motion) * real_min(real_max(sys->friction, 1e-4), 1);
}

/* Resolves the impact, if a closed gap approaches faster than the rest speed. False if it cannot
 * be stopped, because the masses are too unequal for the arithmetic. */
bool cup_impact_resolve(const struct system *sys, const struct contacts *contacts,
                        struct motion *motion, struct impact *impact);

/* One inelastic solve that stops the `held` gaps, and lets none of `touching` approach. */
void cup_impact_arrest(const struct contacts *contacts, gap_set touching, gap_set held,
                       struct motion *motion);

/* The same for the gaps of a basis without drag, and no others. */
void cup_impact_stop(const struct contacts *contacts, const struct basis *basis,
                     struct motion *motion);

/* Stops the slip that no force can hold, inelastically. Gives the largest normal impulse. */
double cup_impact_jam(const struct system *sys, const struct contacts *contacts, gap_set resting,
                      struct motion *motion);

#endif
