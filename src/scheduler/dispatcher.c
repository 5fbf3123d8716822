#include "scheduler/dispatcher.h"

#include "util/stop.h"

struct client {
    size_t asked, grant_size;
    bool told_dry;
};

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
    for (int rank = 0; rank < team->size; rank++) {
        const size_t threads = (size_t)team->threads_of[rank];
        dispatcher->clients[rank] =
            (struct client){.asked = threads, .grant_size = GRANT_MIN_CASES};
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
        dispatcher->clients[rank].asked += message->envelope.count;
        dispatcher->clients[rank].grant_size = message->envelope.first;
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
 * can have that many, they stay large enough to fill its lanes. */
static size_t choose_size(const struct dispatcher *dispatcher, const struct client *client) {
    const size_t share = (dispatcher->backlog.cases - 1) / dispatcher->threads + 1;
    return size_min(client->grant_size, size_max(share / 3, size_min(share, GRANT_MIN_CASES)));
}

/* One grant to each rank that asks, so that a small sweep spreads over all of them. */
static bool serve_round(struct dispatcher *dispatcher) {
    bool served = false;
    for (int rank = 0; rank < dispatcher->team->size && !dispatcher->failed; rank++) {
        struct client *client = &dispatcher->clients[rank];
        const bool dry = dispatcher->backlog.cases == 0;
        if (client->asked == 0 || (dry && client->told_dry))
            continue;
        struct message *answer =
            dry ? message_new((struct envelope){.kind = MESSAGE_DRY}, 0)
                : backlog_grant(&dispatcher->backlog, choose_size(dispatcher, client),
                                dispatcher->error);
        dispatcher->failed = !answer;
        if (answer)
            send(dispatcher, rank, answer);
        client->told_dry = dry;
        client->asked -= !dry;
        served = true;
    }
    return served;
}

void dispatcher_serve(struct dispatcher *dispatcher) {
    if (dispatcher->ended)
        return;
    dispatcher->failed = dispatcher->failed || !store_attend(dispatcher->store, dispatcher->error);
    dispatcher->ended = dispatcher->failed || stop_requested() ||
                        dispatcher->store->written == dispatcher->store->pending;
    if (!dispatcher->ended) {
        while (serve_round(dispatcher))
            continue;
        return;
    }
    queue_end(dispatcher->queue);
    for (int rank = 1; rank < dispatcher->team->size; rank++)
        send(dispatcher, rank, message_new((struct envelope){.kind = MESSAGE_END}, 0));
}
