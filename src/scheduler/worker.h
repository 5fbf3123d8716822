#ifndef ROLLSWEEP_WORKER_H
#define ROLLSWEEP_WORKER_H

#include "scheduler/queue.h"

/* One computing thread: feeds granted cases to their model and posts the results, until the queue
 * ends. */
void worker_compute(struct queue *queue, enum isa isa);

#endif
