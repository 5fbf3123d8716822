/* What a config gives although its choices switch it off. */
#ifndef ROLLSWEEP_SWITCHES_H
#define ROLLSWEEP_SWITCHES_H

#include "config/tree.h"
#include "plan/plan.h"

/* A sweep while it is read. */
struct draft {
    struct sweep *sweep;
    const struct node *map;    /* in the config */
    const struct node **given; /* where each parameter was given, if it was */
    word_set *written;         /* the choices without any --set */
    bool lenient;              /* no user wrote the config */
};

/* Drops the parameters and series that are switched off. To give one is an error, unless it takes
 * a --set to switch it off. Needs the sweep's cases and trajectories. */
bool switches_apply(const struct draft *draft, struct error *error);

#endif
