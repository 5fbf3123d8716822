/* What passes between computing threads, their rank's main thread and rank 0's dispatcher. */
#ifndef ROLLSWEEP_MESSAGE_H
#define ROLLSWEEP_MESSAGE_H

#include "study/ensemble.h"
#include "util/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/queue.h>

enum message_kind {
    /* To the dispatcher */
    MESSAGE_ASK,     /* for `count` more grants, of about `first` cases each */
    MESSAGE_RETURN,  /* granted cases that were not started */
    MESSAGE_RESULTS, /* of `count` points; data: their values for each field, then their statuses */
    MESSAGE_MEMBERS, /* some of point `first`; data: their ensemble, then `count` stretches */
    MESSAGE_ROWS,    /* data: rows `first` to `first + count` of a series */
    MESSAGE_HALT,    /* this rank was told to stop */
    MESSAGE_FAULT,   /* data: the text of what a model did wrong */
    MESSAGE_BYE,     /* this rank's last */
    /* From the dispatcher */
    MESSAGE_GRANT, /* data: the cases' rows of a table, if the sweep has one */
    MESSAGE_DRY,   /* no grant for now; the asks stand */
    MESSAGE_END,   /* the dispatcher's last */
};

struct envelope {
    size_t kind, sweep, first, count, slot, series;
};

struct message {
    STAILQ_ENTRY(message) link;
    double arrived;
    size_t size; /* of the data, in bytes */
    /* The rest is the MPI message. */
    struct envelope envelope;
    double data[];
};
STAILQ_HEAD(messages, message);

static inline struct message *message_new(struct envelope envelope, size_t size) {
    struct message *message = memory_must(malloc(sizeof *message + size));
    message->size = size;
    message->envelope = envelope;
    return message;
}

static inline int8_t *message_statuses(struct message *results) {
    return (int8_t *)results->data + results->size - results->envelope.count;
}

static inline struct stretch *message_stretches(struct message *members) {
    return (struct stretch *)((char *)members->data + members->size) - members->envelope.count;
}

#endif
