/* Reads `trajectories`. */
#ifndef ROLLSWEEP_TRAJECTORIES_H
#define ROLLSWEEP_TRAJECTORIES_H

#include "config/draft.h"

/* Needs the sweep's number of cases. Without that key it sets the defaults. */
bool trajectories_read(struct draft *draft);

#endif
