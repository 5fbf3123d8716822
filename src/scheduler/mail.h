/* Parcels between ranks, in order and without blocking. Only the main thread may use it. */
#ifndef ROLLSWEEP_MAIL_H
#define ROLLSWEEP_MAIL_H

#include "scheduler/parcel.h"

struct mail {
    size_t count; /* sent but not yet received */
    struct sending *sendings;
};

/* Takes over the parcel. */
void mail_send(struct mail *mail, int rank, struct parcel *parcel);
/* Frees the parcels that have been received. */
void mail_tidy(struct mail *mail);
/* NULL if nothing has come. */
struct parcel *mail_receive(int *rank);

#endif
