#include "scheduler/dispatcher.h"

#include "util/stop.h"

struct client {
    size_t asked, appetite;
    bool told_dry;
};

struct dispatcher *dispatcher_new(const struct team *team, struct store *store, struct desk *desk,
                                  struct mail *mail, struct error *error) {
    struct dispatcher *dispatcher = memory_zeroed(1, sizeof *dispatcher);
    dispatcher->team = team;
    dispatcher->store = store;
    dispatcher->desk = desk;
    dispatcher->mail = mail;
    dispatcher->error = error;
    dispatcher->remaining = team->size - 1;
    backlog_init(&dispatcher->backlog, store);
    dispatcher->clients = memory_zeroed((size_t)team->size, sizeof *dispatcher->clients);
    for (int rank = 0; rank < team->size; rank++) {
        const size_t threads = (size_t)team->threads_of[rank];
        dispatcher->clients[rank] = (struct client){.asked = threads, .appetite = GRANT_MIN_CASES};
        dispatcher->threads += threads;
    }
    return dispatcher;
}

void dispatcher_free(struct dispatcher *dispatcher) {
    backlog_free(&dispatcher->backlog);
    free(dispatcher->clients);
    free(dispatcher);
}

/* After a failed write nothing more is stored: a case's rows may be missing. */
static void store_parcel(struct dispatcher *dispatcher, struct parcel *parcel) {
    const struct label *label = &parcel->label;
    if (dispatcher->failed)
        return;
    dispatcher->failed =
        !(label->kind == PARCEL_ROWS
              ? store_rows(dispatcher->store, label->sweep, label->slot, label->series,
                           label->first, label->count, parcel->data, dispatcher->error)
              : store_results(dispatcher->store, label->sweep, label->first, label->count,
                              parcel->data, parcel_statuses(parcel), dispatcher->error));
}

void dispatcher_receive(struct dispatcher *dispatcher, int rank, struct parcel *parcel) {
    switch (parcel->label.kind) {
    case PARCEL_RETURN:
        backlog_return(&dispatcher->backlog, parcel);
        return;
    case PARCEL_ASK:
        dispatcher->clients[rank].asked += parcel->label.count;
        dispatcher->clients[rank].appetite = parcel->label.first;
        break;
    case PARCEL_HALT:
        stop_request();
        break;
    case PARCEL_FAULT:
        if (!dispatcher->failed)
            error_set(dispatcher->error, "%s", (const char *)parcel->data);
        dispatcher->failed = true;
        break;
    case PARCEL_BYE:
        dispatcher->remaining--;
        break;
    default:
        store_parcel(dispatcher, parcel);
    }
    free(parcel);
}

static void send(struct dispatcher *dispatcher, int rank, struct parcel *parcel) {
    if (rank == 0)
        desk_deliver(dispatcher->desk, parcel);
    else
        mail_send(dispatcher->mail, rank, parcel);
}

/* Grants shrink toward the end, so that all threads finish together; but as long as every thread
 * can have that many, they stay large enough to fill its lanes. */
static size_t grant_size(const struct dispatcher *dispatcher, const struct client *client) {
    const size_t share = (dispatcher->backlog.cases - 1) / dispatcher->threads + 1;
    return size_min(client->appetite, size_max(share / 3, size_min(share, GRANT_MIN_CASES)));
}

/* One grant to each rank that asks, so that a small sweep spreads over all of them. */
static bool serve_round(struct dispatcher *dispatcher) {
    bool served = false;
    for (int rank = 0; rank < dispatcher->team->size && !dispatcher->failed; rank++) {
        struct client *client = &dispatcher->clients[rank];
        const bool dry = dispatcher->backlog.cases == 0;
        if (client->asked == 0 || (dry && client->told_dry))
            continue;
        struct parcel *answer =
            dry ? parcel_new((struct label){.kind = PARCEL_DRY}, 0)
                : backlog_grant(&dispatcher->backlog, grant_size(dispatcher, client),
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
    dispatcher->ended = dispatcher->failed || stop_requested() ||
                        dispatcher->store->written == dispatcher->store->pending;
    if (!dispatcher->ended) {
        while (serve_round(dispatcher))
            continue;
        return;
    }
    desk_end(dispatcher->desk);
    for (int rank = 1; rank < dispatcher->team->size; rank++)
        send(dispatcher, rank, parcel_new((struct label){.kind = PARCEL_END}, 0));
}
