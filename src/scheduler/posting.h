/* Turns the finished cases of a grant into messages. */
#ifndef ROLLSWEEP_POSTING_H
#define ROLLSWEEP_POSTING_H

#include "scheduler/queue.h"

/* Room for the results of `count` cases from `first`, all pending. */
struct message *posting_new(const struct sweep *sweep, size_t number, size_t first, size_t count);

/* Posts those of the first `count` cases that are not pending, and makes them pending again. */
void posting_finished(struct queue *queue, struct message *results, size_t count);

#endif
