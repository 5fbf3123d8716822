/* The vector kernel: flight, the impact search and impacts at one corner, a case in each lane. */
#ifndef ROLLSWEEP_CUP_KERNEL_H
#define ROLLSWEEP_CUP_KERNEL_H

#include "model/cup/equations.h"
#include "model/isa.h"

#include <stddef.h>

/* A run, as far as the kernel knows it. */
struct flight {
    struct motion motion;
    struct tally tally;
    real until;    /* the time at which it ends */
    real step;     /* the next, proven free of impacts */
    real searches; /* steps taken in flight */
    real impulse;  /* of the last round's impact */
    real stuck;    /* 1 if the scalar path must take over */

    /* The kernel also reports a lane when... */
    real alarm_time;                  /* the next step passes this time, */
    real alarm_impacts;               /* the impacts or */
    real alarm_searches;              /* the searches reach these numbers, or */
    real calm_impacts, calm_distance; /* after so many impacts, agitation step^2 is this large. */
};

/* All its members are reals, so outside the kernel a block is an array [field][lane] of doubles. */
struct block {
    struct plant plant;
    struct flight flight;
};

enum {
    KERNEL_BLOCKS = 4, /* independent vectors, which hide each other's latency */
    KERNEL_MAX_LANES = 8,
};

struct cup_kernel {
    int lanes;
    /* Takes rounds of one step in each block that has a bit in `flying`, until some of those lanes
     * need attention or the rounds are used up, and gives these lanes. Bit b * lanes + i stands
     * for lane i of block b. */
    unsigned (*advance)(void *blocks, unsigned flying, int rounds);
};

ISA_DECLARE(const struct cup_kernel, cup_kernel);

#endif
