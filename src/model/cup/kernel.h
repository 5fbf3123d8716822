/* The vector kernel: flight, the impact search and impacts at one wall, a case in each lane. */
#ifndef ROLLSWEEP_CUP_KERNEL_H
#define ROLLSWEEP_CUP_KERNEL_H

#include "model/cup/impact_law.h"
#include "solve/turns.h"

/* A simulation, as far as the kernel knows it. */
struct flight {
    struct motion motion;
    struct ledger ledger;
    struct impacts impacts;
    real penetration_max;
    real until;       /* the time at which it ends */
    real step;        /* the next, proven free of impacts */
    struct wave wave; /* at that step's start; any will do for a step of 0 */
    real searches;    /* steps taken in flight */
    real impulse[2];  /* of the last round's impact, at the nearest corner and its partner */
    real short_steps; /* since the last impact */
    real stuck;       /* 1 if the scalar path must take over */

    /* The kernel also reports a lane when... */
    real alarm_time;                  /* the next step passes this time, */
    real alarm_impacts;               /* the impacts or */
    real alarm_searches;              /* the searches reach these numbers, or */
    real calm_impacts, calm_distance; /* after so many impacts, agitation step^2 is this large. */
};

struct pack {
    struct system sys;
    struct flight flight;
    union pointers scalar_sys; /* for cup_kick_lane */
};

/* cup_playback_kick for the kernel, which does not know the scalar structs. */
struct bounds cup_kick_lane(const void *sys, void *motion, double h);

ISA_DECLARE(const struct kernel, cup_kernel);

#endif
