/* Rank 0's part: grants cases to the ranks that ask, and passes what comes back to the store. */
#ifndef ROLLSWEEP_DISPATCHER_H
#define ROLLSWEEP_DISPATCHER_H

#include "scheduler/backlog.h"
#include "scheduler/mail.h"
#include "scheduler/queue.h"
#include "scheduler/team.h"

struct dispatcher {
    const struct team *team;
    struct store *store;
    struct queue *queue; /* rank 0's own */
    struct mail *mail;
    struct backlog backlog;
    struct client *clients;
    /* Those with asks that stand, in turn: `parked` if they know that there is nothing to grant. */
    STAILQ_HEAD(clients, client) waiting, parked;
    size_t threads; /* of all ranks */
    int remaining;  /* other ranks that have not said goodbye */
    bool ended, failed;
    struct error *error;
};

struct dispatcher *dispatcher_new(const struct team *team, struct store *store, struct queue *queue,
                                  struct mail *mail, struct error *error);
void dispatcher_free(struct dispatcher *dispatcher);

/* Takes over the message. */
void dispatcher_receive(struct dispatcher *dispatcher, int rank, struct message *message);

/* Answers the asks that stand, or ends the run once it is done, stopped or failed. */
void dispatcher_serve(struct dispatcher *dispatcher);

#endif
