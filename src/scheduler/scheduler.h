/* Computes a plan's pending cases on all ranks and threads.
 *
 * On every rank an OpenMP team computes, and the main thread carries messages: it alone talks to
 * MPI, and on rank 0 to the dispatcher and the store. It sleeps between messages, so it needs no
 * core of its own, and no case is long enough to delay a message or a stop. */
#ifndef ROLLSWEEP_SCHEDULER_H
#define ROLLSWEEP_SCHEDULER_H

#include "scheduler/team.h"
#include "store/store.h"

enum schedule_outcome {
    SCHEDULE_ENDED,      /* done, or stopped on request */
    SCHEDULE_FAILED,     /* see the error */
    SCHEDULE_RANKS_LOST, /* some did not answer the stop; team_end would hang */
};

struct observer {
    void (*update)(struct observer *observer, size_t written); /* called often, on rank 0 */
};

/* Called by all ranks. The store, the observer (which may be NULL) and the outcome are rank 0's. */
enum schedule_outcome scheduler_compute(const struct team *team, const struct plan *plan,
                                        enum isa isa, struct store *store,
                                        struct observer *observer, struct error *error);

#endif
