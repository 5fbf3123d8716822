#include "scheduler/mail.h"

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

_Static_assert(offsetof(struct message, data) ==
                   offsetof(struct message, envelope) + sizeof(struct envelope),
               "a message is the envelope and the data, with nothing between");

enum {
    INCOMING_MESSAGES = 1024,
    INCOMING_BYTES = 16 << 20,
};

struct transfer {
    struct transfer *next;
    MPI_Request request;
    struct message *message;
    int rank;
};

static struct transfer *append(struct transfers *transfers, struct transfer *transfer) {
    *(transfers->count++ ? &transfers->last->next : &transfers->first) = transfer;
    transfers->bytes += transfer->message->size;
    return transfers->last = transfer;
}

static struct transfer *start(struct transfers *transfers, int rank, struct message *message) {
    struct transfer *transfer = memory_must(malloc(sizeof *transfer));
    *transfer = (struct transfer){.message = message, .rank = rank};
    return append(transfers, transfer);
}

static struct transfer *remove_first(struct transfers *transfers) {
    struct transfer *transfer = transfers->first;
    transfers->first = --transfers->count ? transfer->next : NULL;
    transfers->bytes -= transfer->message->size;
    return transfer;
}

static bool first_is_done(struct transfers *transfers) {
    int done = 0;
    if (transfers->count)
        MPI_Test(&transfers->first->request, &done, MPI_STATUS_IGNORE);
    return done;
}

/* Synchronous, so that the count tells a sender when rank 0 is behind. */
void mail_send(struct mail *mail, int rank, struct message *message) {
    MPI_Issend(&message->envelope, (int)(sizeof message->envelope + message->size), MPI_BYTE, rank,
               0, MPI_COMM_WORLD, &start(&mail->out, rank, message)->request);
}

/* The first that is still under way ends the search, so the cost does not grow with the ranks. It
 * goes to the back, so that a silent rank holds up no other's messages. */
void mail_tidy(struct mail *mail) {
    while (first_is_done(&mail->out)) {
        struct transfer *transfer = remove_first(&mail->out);
        free(transfer->message);
        free(transfer);
    }
    if (mail->out.count)
        append(&mail->out, remove_first(&mail->out));
}

static bool accept_one(struct transfers *in) {
    if (in->count >= INCOMING_MESSAGES || in->bytes >= INCOMING_BYTES)
        return false;
    int found = 0, bytes;
    MPI_Message matched;
    MPI_Status status;
    /* Open MPI's probe looks first and makes progress after, so one try can miss a message. */
    for (int tries = 0; tries < 2 && !found; tries++)
        MPI_Improbe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &matched, &status);
    if (!found)
        return false;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    struct message *message =
        message_new((struct envelope){0}, (size_t)bytes - sizeof(struct envelope));
    MPI_Imrecv(&message->envelope, bytes, MPI_BYTE, &matched,
               &start(in, status.MPI_SOURCE, message)->request);
    return true;
}

/* On some networks a long message moves only while its sender is awake, which may take
 * milliseconds. So others are accepted meanwhile, and those waits overlap. */
struct message *mail_receive(struct mail *mail, int *rank) {
    while (!first_is_done(&mail->in))
        if (!accept_one(&mail->in))
            return NULL;
    struct transfer *transfer = remove_first(&mail->in);
    struct message *message = transfer->message;
    *rank = transfer->rank;
    free(transfer);
    return message;
}
