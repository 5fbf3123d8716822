#include "scheduler/scheduler.h"

#include "scheduler/cores.h"
#include "scheduler/dispatcher.h"
#include "scheduler/worker.h"
#include "util/clock.h"
#include "util/stop.h"

/* MPI cannot wake a sleeper, so the courier polls: often just after a message, then ever less. */
static const double NAP_SHORTEST = 100e-6, NAP_LONGEST = 6e-3;
static const double NAP_ALONE = 0.02;   /* without other ranks, only a stop goes unannounced */
static const double SILENCE_LIMIT = 10; /* after the end, until silent ranks count as lost */
enum {
    PARCELS_IN_FLIGHT = 16, /* from one rank, which bounds the memory of rank 0 */
    PARCELS_PER_TURN = 8,
};

struct crew {
    struct desk desk;
    enum isa isa;
};

static void *run_crew(void *context) {
    struct crew *crew = context;
    if (crew->desk.threads) {
#pragma omp parallel num_threads(crew->desk.threads)
        {
            cores_settle_thread();
            worker_run(&crew->desk, crew->isa);
        }
    }
    desk_close(&crew->desk);
    return NULL;
}

static void rest(struct desk *desk, bool busy, double *nap) {
    if (!busy)
        desk_await_news(desk, *nap);
    *nap = busy ? NAP_SHORTEST : fmin(4 * *nap, NAP_LONGEST);
}

static void send_word(struct mail *mail, enum parcel_kind kind) {
    mail_send(mail, 0, parcel_new((struct label){.kind = kind}, 0));
}

static void follow(struct desk *desk) {
    struct mail mail = {0};
    bool told_end = false, said_bye = false;
    double nap = NAP_SHORTEST;
    while (!told_end || !said_bye || mail.count) {
        if (!desk->ended && stop_requested()) {
            desk_end(desk);
            send_word(&mail, PARCEL_HALT);
        }
        int sender;
        struct parcel *in = mail_receive(&sender), *out = NULL;
        const bool received = in;
        if (in && in->label.kind == PARCEL_END) {
            told_end = true;
            desk_end(desk);
            free(in);
        } else if (in) {
            desk_deliver(desk, in);
        }
        mail_tidy(&mail);
        bool last = false;
        if (!said_bye && mail.count < PARCELS_IN_FLIGHT)
            out = desk_collect(desk, &last);
        if (out)
            mail_send(&mail, 0, out);
        if (last)
            send_word(&mail, PARCEL_BYE);
        said_bye |= last;
        rest(desk, received || out || last, &nap);
    }
}

static enum schedule_outcome lead(const struct team *team, struct desk *desk, struct store *store,
                                  struct observer *observer, struct error *error) {
    struct mail mail = {0};
    struct dispatcher *dispatcher = dispatcher_new(team, store, desk, &mail, error);
    bool last = false, lost = false;
    double nap = NAP_SHORTEST, heard = clock_now();
    while (!dispatcher->ended || !last || ((dispatcher->remaining || mail.count) && !lost)) {
        dispatcher_serve(dispatcher);
        bool busy = false;
        for (int turn = 0, sender; turn < PARCELS_PER_TURN; turn++) {
            struct parcel *own = desk_collect(desk, &last);
            struct parcel *other = team->size > 1 ? mail_receive(&sender) : NULL;
            if (!own && !other)
                break;
            busy = true;
            if (own)
                dispatcher_receive(dispatcher, 0, own);
            if (other)
                dispatcher_receive(dispatcher, sender, other);
        }
        mail_tidy(&mail);
        if (observer)
            observer->update(observer, store->written);
        if (busy || !dispatcher->ended)
            heard = clock_now();
        lost = dispatcher->remaining && clock_now() > heard + SILENCE_LIMIT;
        if (team->size == 1)
            nap = NAP_ALONE;
        rest(desk, busy || (last && dispatcher->ended && team->size == 1), &nap);
    }
    const bool failed = dispatcher->failed;
    dispatcher_free(dispatcher);
    return lost ? SCHEDULE_RANKS_LOST : failed ? SCHEDULE_FAILED : SCHEDULE_ENDED;
}

/* Short grants balance a small job best; a large job needs long ones, to spare the one writer. */
static double grant_seconds(const struct team *team) {
    double threads = 0;
    for (int rank = 0; rank < team->size; rank++)
        threads += team->threads_of[rank];
    return fmin(fmax(1e-3 * threads, 0.05), 0.25);
}

enum schedule_outcome scheduler_run(const struct team *team, const struct plan *plan, enum isa isa,
                                    struct store *store, struct observer *observer,
                                    struct error *error) {
    struct crew crew = {.isa = isa};
    desk_init(&crew.desk, plan, (size_t)team->threads, grant_seconds(team));
    pthread_t thread;
    memory_must(pthread_create(&thread, NULL, run_crew, &crew) == 0 ? &thread : NULL);

    enum schedule_outcome outcome = SCHEDULE_ENDED;
    if (team->rank == 0)
        outcome = lead(team, &crew.desk, store, observer, error);
    else
        follow(&crew.desk);
    pthread_join(thread, NULL);
    desk_free(&crew.desk);
    return outcome;
}
