/* Holds the finished cases of a grant, and turns them into messages. The cases of a reduced sweep
 * go straight into their point's ensemble, so a long grant needs little memory. */
#ifndef ROLLSWEEP_POSTING_H
#define ROLLSWEEP_POSTING_H

#include "scheduler/queue.h"

struct posting {
    struct queue *queue;
    const struct sweep *sweep;
    struct stretch cases;
    struct message *points; /* that the grant touches; one that is not pending waits to be posted */
    /* Only for a reduced sweep */
    int8_t *waiting;              /* by case: its status while it is in an open point, or pending */
    LIST_HEAD(, open_point) open; /* the points of which only some members are here */
    double *values;               /* of one case */
};

void posting_open(struct posting *posting, struct queue *queue, const struct envelope *grant);
/* The case at this offset in the grant, with all of its model's results. */
void posting_add(struct posting *posting, size_t offset, const double *results, enum status status);
/* Posts the cases that were added since the last time. */
void posting_flush(struct posting *posting);
/* The same, for the last time. */
void posting_close(struct posting *posting);

#endif
