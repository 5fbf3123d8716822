#include "scheduler/mail.h"

#include <mpi.h>
#include <stddef.h>

_Static_assert(offsetof(struct message, data) ==
                   offsetof(struct message, envelope) + sizeof(struct envelope),
               "a message is the envelope and the data, with nothing between");

struct sending {
    MPI_Request request;
    struct message *message;
};

/* Synchronous, so that `count` tells a sender when rank 0 is behind. */
void mail_send(struct mail *mail, int rank, struct message *message) {
    mail->sendings = memory_grow(mail->sendings, mail->count, sizeof *mail->sendings);
    struct sending *sending = &mail->sendings[mail->count++];
    sending->message = message;
    MPI_Issend(&message->envelope, (int)(sizeof message->envelope + message->size), MPI_BYTE, rank,
               0, MPI_COMM_WORLD, &sending->request);
}

void mail_tidy(struct mail *mail) {
    for (size_t i = mail->count; i-- > 0;) {
        int received;
        MPI_Test(&mail->sendings[i].request, &received, MPI_STATUS_IGNORE);
        if (received) {
            free(mail->sendings[i].message);
            mail->sendings[i] = mail->sendings[--mail->count];
        }
    }
    if (mail->count == 0) {
        free(mail->sendings);
        mail->sendings = NULL;
    }
}

struct message *mail_receive(int *rank) {
    int found = 0, bytes;
    MPI_Status status;
    /* Open MPI's probe looks first and makes progress after, so one try can miss a message. */
    for (int tries = 0; tries < 2 && !found; tries++)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &status);
    if (!found)
        return NULL;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    struct message *message =
        message_new((struct envelope){0}, (size_t)bytes - sizeof(struct envelope));
    *rank = status.MPI_SOURCE;
    MPI_Recv(&message->envelope, bytes, MPI_BYTE, *rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
}
