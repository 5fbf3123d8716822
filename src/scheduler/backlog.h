/* The pending cases that no rank holds. It reads the file's statuses as it goes, so its memory does
 * not depend on their number. */
#ifndef ROLLSWEEP_BACKLOG_H
#define ROLLSWEEP_BACKLOG_H

#include "scheduler/message.h"
#include "store/store.h"

struct backlog {
    const struct store *store;
    size_t cases;
    struct messages returned;
    struct begun *begun; /* the points that were partial at the start, in order */
    size_t begun_count, begun_passed;
    size_t sweep, next;                /* how far the scan of the file has come, in cases */
    size_t window_first, window_count; /* in points */
    int8_t window[1 << 16];
};

void backlog_init(struct backlog *backlog, struct store *store);
void backlog_free(struct backlog *backlog);

/* A grant of 1 to `most` consecutive cases; there must be some. NULL if the file cannot be read. */
struct message *backlog_grant(struct backlog *backlog, size_t most, struct error *error);
/* Takes over the message. */
void backlog_return(struct backlog *backlog, struct message *returned);

#endif
