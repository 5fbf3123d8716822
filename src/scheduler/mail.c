#include "scheduler/mail.h"

#include <mpi.h>
#include <stddef.h>

_Static_assert(offsetof(struct parcel, data) ==
                   offsetof(struct parcel, label) + sizeof(struct label),
               "a message is the label and the data, with nothing between");

struct sending {
    MPI_Request request;
    struct parcel *parcel;
};

/* Synchronous, so that `count` tells a sender when rank 0 is behind. */
void mail_send(struct mail *mail, int rank, struct parcel *parcel) {
    mail->sendings = memory_grow(mail->sendings, mail->count, sizeof *mail->sendings);
    struct sending *sending = &mail->sendings[mail->count++];
    sending->parcel = parcel;
    MPI_Issend(&parcel->label, (int)(sizeof parcel->label + parcel->size), MPI_BYTE, rank, 0,
               MPI_COMM_WORLD, &sending->request);
}

void mail_tidy(struct mail *mail) {
    for (size_t i = mail->count; i-- > 0;) {
        int received;
        MPI_Test(&mail->sendings[i].request, &received, MPI_STATUS_IGNORE);
        if (received) {
            free(mail->sendings[i].parcel);
            mail->sendings[i] = mail->sendings[--mail->count];
        }
    }
    if (mail->count == 0) {
        free(mail->sendings);
        mail->sendings = NULL;
    }
}

struct parcel *mail_receive(int *rank) {
    int found = 0, bytes;
    MPI_Status status;
    /* Open MPI's probe looks first and makes progress after, so one try can miss a message. */
    for (int tries = 0; tries < 2 && !found; tries++)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &status);
    if (!found)
        return NULL;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    struct parcel *parcel = parcel_new((struct label){0}, (size_t)bytes - sizeof(struct label));
    *rank = status.MPI_SOURCE;
    MPI_Recv(&parcel->label, bytes, MPI_BYTE, *rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return parcel;
}
