/* Messages between ranks, in order and without blocking. Only the main thread may use it. */
#ifndef ROLLSWEEP_MAIL_H
#define ROLLSWEEP_MAIL_H

#include "scheduler/message.h"

/* Messages under way, oldest first. */
struct transfers {
    size_t count, bytes;
    struct transfer *first, *last;
};

/* Starts zeroed. */
struct mail {
    struct transfers out; /* sent but not yet received */
    struct transfers in;  /* announced but not yet handed over */
};

/* Takes over the message. */
void mail_send(struct mail *mail, int rank, struct message *message);
/* Frees messages that have been received; all of them, if it is called often enough. */
void mail_tidy(struct mail *mail);
/* NULL if nothing has come. */
struct message *mail_receive(struct mail *mail, int *rank);

#endif
