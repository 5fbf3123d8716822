/* Where a rank's computing threads meet its main thread: grants come in, messages go out. */
#ifndef ROLLSWEEP_QUEUE_H
#define ROLLSWEEP_QUEUE_H

#include "scheduler/grant.h"
#include "scheduler/message.h"

#include <pthread.h>
#include <stdatomic.h>

struct queue {
    const struct plan *plan;
    size_t threads;
    double grant_seconds; /* how long a grant should keep a thread busy */
    atomic_bool ended;    /* all is done, or the run is stopping */

    pthread_mutex_t mutex;
    pthread_cond_t granted, posted, emptied;
    struct messages grants, outbox;
    size_t queued, asked; /* grants here, and grants to come */
    size_t outbox_bytes;
    size_t grant_size; /* the size of grant to ask for */
    bool dry;
    bool news;   /* for the main thread */
    bool closed; /* the threads have posted their last message */
};

/* A grant is overdue after this many times grant_seconds; what is not started then goes back. */
enum {
    QUEUE_OVERDUE = 3
};

/* The dispatcher owes a new queue one grant per thread. */
void queue_init(struct queue *queue, const struct plan *plan, size_t threads, double grant_seconds);
void queue_free(struct queue *queue);

/* For the computing threads. With a sweep: the next grant if it is of that sweep, waiting only for
 * the dispatcher's answer. Without one: any grant, or NULL once the queue has ended. */
struct message *queue_take(struct queue *queue, const struct sweep *sweep);
void queue_report_rate(struct queue *queue, size_t cases, double seconds);
/* Waits while the outbox is full. */
void queue_post(struct queue *queue, struct message *message);
void queue_close(struct queue *queue);

/* For the main thread. */
void queue_deliver(struct queue *queue, struct message *message);
void queue_end(struct queue *queue);
/* The next outgoing message. If there is none, *last says whether there never will be. */
struct message *queue_collect(struct queue *queue, bool *last);
void queue_await_news(struct queue *queue, double seconds);

#endif
