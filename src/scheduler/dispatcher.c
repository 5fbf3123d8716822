#include "scheduler/dispatcher.h"

#include "util/stop.h"

struct client {
    STAILQ_ENTRY(client) link;
    size_t asked, grant_size;
};

static void note_ask(struct dispatcher *dispatcher, int rank, size_t count, size_t grant_size) {
    struct client *client = &dispatcher->clients[rank];
    if (client->asked == 0 && count > 0)
        STAILQ_INSERT_TAIL(&dispatcher->waiting, client, link);
    client->asked += count;
    client->grant_size = grant_size;
}

struct dispatcher *dispatcher_new(const struct team *team, struct store *store, struct queue *queue,
                                  struct mail *mail, struct error *error) {
    struct dispatcher *dispatcher = memory_zeroed(1, sizeof *dispatcher);
    dispatcher->team = team;
    dispatcher->store = store;
    dispatcher->queue = queue;
    dispatcher->mail = mail;
    dispatcher->error = error;
    dispatcher->remaining = team->size - 1;
    backlog_init(&dispatcher->backlog, store);
    dispatcher->clients = memory_zeroed((size_t)team->size, sizeof *dispatcher->clients);
    STAILQ_INIT(&dispatcher->waiting);
    STAILQ_INIT(&dispatcher->parked);
    for (int rank = 0; rank < team->size; rank++) {
        const size_t threads = (size_t)team->threads_of[rank];
        note_ask(dispatcher, rank, threads, GRANT_MIN_CASES);
        dispatcher->threads += threads;
    }
    return dispatcher;
}

void dispatcher_free(struct dispatcher *dispatcher) {
    backlog_free(&dispatcher->backlog);
    free(dispatcher->clients);
    free(dispatcher);
}

static bool store_message(struct store *store, struct message *message, struct error *error) {
    const struct envelope *envelope = &message->envelope;
    if (envelope->kind == MESSAGE_ROWS)
        return store_rows(store, envelope->sweep, envelope->slot, envelope->series, envelope->first,
                          envelope->count, message->data, error);
    if (envelope->kind == MESSAGE_MEMBERS)
        return store_members(store, envelope->sweep, envelope->first, (void *)message->data,
                             message_stretches(message), envelope->count, error);
    return store_results(store, envelope->sweep, envelope->first, envelope->count, message->data,
                         message_statuses(message), error);
}

void dispatcher_receive(struct dispatcher *dispatcher, int rank, struct message *message) {
    switch (message->envelope.kind) {
    case MESSAGE_RETURN:
        backlog_return(&dispatcher->backlog, message);
        return;
    case MESSAGE_ASK:
        note_ask(dispatcher, rank, message->envelope.count, message->envelope.first);
        break;
    case MESSAGE_HALT:
        stop_request();
        break;
    case MESSAGE_FAULT:
        if (!dispatcher->failed)
            error_set(dispatcher->error, "%s", (const char *)message->data);
        dispatcher->failed = true;
        break;
    case MESSAGE_BYE:
        dispatcher->remaining--;
        break;
    default: /* after a failed write nothing more is stored: a case's rows may be missing */
        dispatcher->failed =
            dispatcher->failed || !store_message(dispatcher->store, message, dispatcher->error);
    }
    free(message);
}

static void send(struct dispatcher *dispatcher, int rank, struct message *message) {
    if (rank == 0)
        queue_deliver(dispatcher->queue, message);
    else
        mail_send(dispatcher->mail, rank, message);
}

/* Grants shrink toward the end, so that all threads finish together; but as long as every thread
 * can have that many, they stay large enough to fill its lanes. Quick cases stop at a sixteenth of
 * a grant: smaller ones would gain milliseconds, and flood rank 0 of a large job. */
static size_t choose_size(const struct dispatcher *dispatcher, const struct client *client) {
    const size_t share = (dispatcher->backlog.cases - 1) / dispatcher->threads + 1;
    const size_t part = client->grant_size / 16;
    const size_t least = part >= GRANT_MIN_CASES ? part : size_min(share, GRANT_MIN_CASES);
    return size_min(client->grant_size, size_max(share / 3, least));
}

/* One grant to the rank whose turn it is, so that a small sweep spreads over all of them. */
static bool serve_next(struct dispatcher *dispatcher) {
    const bool dry = dispatcher->backlog.cases == 0;
    struct clients *line =
        dry || STAILQ_EMPTY(&dispatcher->parked) ? &dispatcher->waiting : &dispatcher->parked;
    struct client *client = STAILQ_FIRST(line);
    if (!client)
        return false;
    struct message *answer =
        dry ? message_new((struct envelope){.kind = MESSAGE_DRY}, 0)
            : backlog_grant(&dispatcher->backlog, choose_size(dispatcher, client),
                            dispatcher->error);
    dispatcher->failed = !answer;
    if (!answer)
        return false;
    send(dispatcher, (int)(client - dispatcher->clients), answer);
    STAILQ_REMOVE_HEAD(line, link);
    if (dry)
        STAILQ_INSERT_TAIL(&dispatcher->parked, client, link);
    else if (--client->asked)
        STAILQ_INSERT_TAIL(&dispatcher->waiting, client, link);
    return true;
}

void dispatcher_serve(struct dispatcher *dispatcher) {
    if (dispatcher->ended)
        return;
    dispatcher->failed = dispatcher->failed || !store_attend(dispatcher->store, dispatcher->error);
    dispatcher->ended = dispatcher->failed || stop_requested() ||
                        dispatcher->store->written == dispatcher->store->pending;
    if (!dispatcher->ended) {
        while (serve_next(dispatcher))
            continue;
        return;
    }
    queue_end(dispatcher->queue);
    for (int rank = 1; rank < dispatcher->team->size; rank++)
        send(dispatcher, rank, message_new((struct envelope){.kind = MESSAGE_END}, 0));
}
