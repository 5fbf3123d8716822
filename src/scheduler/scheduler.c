#include "scheduler/scheduler.h"

#include "scheduler/cores.h"
#include "scheduler/dispatcher.h"
#include "scheduler/worker.h"
#include "util/clock.h"
#include "util/stop.h"

/* MPI cannot wake a sleeper, so the main thread polls: often after a message, then ever less. */
static const double NAP_SHORTEST = 100e-6, NAP_LONGEST = 6e-3;
static const double NAP_ALONE = 0.02;   /* without other ranks, only a stop goes unannounced */
static const double SILENCE_LIMIT = 10; /* after the end, until silent ranks count as lost */
enum {
    MESSAGES_IN_FLIGHT = 16, /* from one rank, which bounds the memory of rank 0 */
    MESSAGES_PER_TURN = 8,
};

struct workers {
    struct queue queue;
    enum isa isa;
};

static void *compute_on_threads(void *context) {
    struct workers *workers = context;
    if (workers->queue.threads) {
#pragma omp parallel num_threads(workers->queue.threads)
        {
            cores_settle_thread();
            worker_compute(&workers->queue, workers->isa);
        }
    }
    queue_close(&workers->queue);
    return NULL;
}

static void rest(struct queue *queue, bool busy, double *nap) {
    if (!busy)
        queue_await_news(queue, *nap);
    *nap = busy ? NAP_SHORTEST : fmin(4 * *nap, NAP_LONGEST);
}

static void send_word(struct mail *mail, enum message_kind kind) {
    mail_send(mail, 0, message_new((struct envelope){.kind = kind}, 0));
}

static void follow(struct queue *queue) {
    struct mail mail = {0};
    bool told_end = false, said_bye = false;
    double nap = NAP_SHORTEST;
    while (!told_end || !said_bye || mail.out.count) {
        if (!queue->ended && stop_requested()) {
            queue_end(queue);
            send_word(&mail, MESSAGE_HALT);
        }
        int sender;
        struct message *in = mail_receive(&mail, &sender), *out = NULL;
        const bool received = in;
        if (in && in->envelope.kind == MESSAGE_END) {
            told_end = true;
            queue_end(queue);
            free(in);
        } else if (in) {
            queue_deliver(queue, in);
        }
        mail_tidy(&mail);
        bool last = false;
        if (!said_bye && mail.out.count < MESSAGES_IN_FLIGHT)
            out = queue_collect(queue, &last);
        if (out)
            mail_send(&mail, 0, out);
        if (last)
            send_word(&mail, MESSAGE_BYE);
        said_bye |= last;
        rest(queue, received || out || last, &nap);
    }
}

static enum schedule_outcome lead(const struct team *team, struct queue *queue, struct store *store,
                                  struct observer *observer, struct error *error) {
    struct mail mail = {0};
    struct dispatcher *dispatcher = dispatcher_new(team, store, queue, &mail, error);
    bool last = false, lost = false;
    double nap = NAP_SHORTEST, heard = clock_now();
    while (!dispatcher->ended || !last || ((dispatcher->remaining || mail.out.count) && !lost)) {
        dispatcher_serve(dispatcher);
        bool busy = false;
        for (int turn = 0, sender; turn < MESSAGES_PER_TURN; turn++) {
            struct message *own = queue_collect(queue, &last);
            struct message *other = team->size > 1 ? mail_receive(&mail, &sender) : NULL;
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
        rest(queue, busy || (last && dispatcher->ended && team->size == 1), &nap);
    }
    const bool failed = dispatcher->failed;
    dispatcher_free(dispatcher);
    return lost ? SCHEDULE_RANKS_LOST : failed ? SCHEDULE_FAILED : SCHEDULE_ENDED;
}

enum schedule_outcome scheduler_compute(const struct team *team, const struct plan *plan,
                                        enum isa isa, struct store *store,
                                        struct observer *observer, struct error *error) {
    struct workers workers = {.isa = isa};
    queue_init(&workers.queue, plan, (size_t)team->threads, grant_seconds(team));
    pthread_t thread;
    memory_must(pthread_create(&thread, NULL, compute_on_threads, &workers) == 0 ? &thread : NULL);

    enum schedule_outcome outcome = SCHEDULE_ENDED;
    if (team->rank == 0)
        outcome = lead(team, &workers.queue, store, observer, error);
    else
        follow(&workers.queue);
    pthread_join(thread, NULL);
    queue_free(&workers.queue);
    return outcome;
}
