#ifndef ROLLSWEEP_WORKER_H
#define ROLLSWEEP_WORKER_H

#include "scheduler/desk.h"

/* One computing thread: feeds granted cases to their model and posts the results, until the desk
 * ends. */
void worker_run(struct desk *desk, enum isa isa);

#endif
