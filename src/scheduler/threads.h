/* How many threads each rank computes with, and the instruction set that all of them have. */
#ifndef ROLLSWEEP_THREADS_H
#define ROLLSWEEP_THREADS_H

#include "scheduler/team.h"

/* Called by all ranks; completes the team. */
void threads_agree(struct team *team, int threads /* 0: choose */);

#endif
