/* Shares a thread among many cases: those in flight advance together in the kernel's lanes, and
 * the others take turns on the scalar path. */
#ifndef ROLLSWEEP_CUP_LANES_H
#define ROLLSWEEP_CUP_LANES_H

#include "model/model.h"

void cup_lanes_simulate(const struct model *model, struct feed *feed, enum isa isa);

#endif
