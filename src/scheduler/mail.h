/* Messages between ranks, in order and without blocking. Only the main thread may use it. */
#ifndef ROLLSWEEP_MAIL_H
#define ROLLSWEEP_MAIL_H

#include "scheduler/message.h"

struct mail {
    size_t count; /* sent but not yet received */
    struct sending *sendings;
};

/* Takes over the message. */
void mail_send(struct mail *mail, int rank, struct message *message);
/* Frees the messages that have been received. */
void mail_tidy(struct mail *mail);
/* NULL if nothing has come. */
struct message *mail_receive(int *rank);

#endif
