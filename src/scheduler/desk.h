/* Where a rank's computing threads meet its courier: grants come in, parcels go out. */
#ifndef ROLLSWEEP_DESK_H
#define ROLLSWEEP_DESK_H

#include "plan/plan.h"
#include "scheduler/parcel.h"

#include <pthread.h>
#include <stdatomic.h>

struct desk {
    const struct plan *plan;
    size_t threads;
    double grant_seconds; /* how long a grant should keep a thread busy */
    atomic_bool ended;    /* all is done, or the run is stopping */

    pthread_mutex_t mutex;
    pthread_cond_t granted, posted, emptied;
    struct parcels grants, outbox;
    size_t queued, asked; /* grants here, and grants to come */
    size_t outbox_bytes;
    size_t appetite; /* the size of grant to ask for */
    bool dry;
    bool news;   /* for the courier */
    bool closed; /* the threads have posted their last parcel */
};

/* A grant is overdue after this many times grant_seconds; what is not started then goes back. */
enum {
    DESK_OVERDUE = 3
};

/* The dispatcher owes a new desk one grant per thread. */
void desk_init(struct desk *desk, const struct plan *plan, size_t threads, double grant_seconds);
void desk_free(struct desk *desk);

/* For the threads. With a sweep: the next grant if it is of that sweep, waiting only for the
 * dispatcher's answer. Without one: any grant, or NULL once the desk has ended. */
struct parcel *desk_take(struct desk *desk, const struct sweep *sweep);
void desk_report_rate(struct desk *desk, size_t cases, double seconds);
/* Waits while the outbox is full. */
void desk_post(struct desk *desk, struct parcel *parcel);
void desk_close(struct desk *desk);

/* For the courier. */
void desk_deliver(struct desk *desk, struct parcel *parcel);
void desk_end(struct desk *desk);
/* The next outgoing parcel. If there is none, *last says whether there never will be. */
struct parcel *desk_collect(struct desk *desk, bool *last);
void desk_await_news(struct desk *desk, double seconds);

#endif
