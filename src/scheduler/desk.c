#include "scheduler/desk.h"

#include "util/clock.h"

enum {
    OUTBOX_BYTES = 8 << 20
};

void desk_init(struct desk *desk, const struct plan *plan, size_t threads, double grant_seconds) {
    *desk = (struct desk){.plan = plan,
                          .threads = threads,
                          .grant_seconds = grant_seconds,
                          .asked = threads,
                          .appetite = GRANT_MIN_CASES};
    pthread_mutex_init(&desk->mutex, NULL);
    clock_condition_init(&desk->granted);
    clock_condition_init(&desk->posted);
    clock_condition_init(&desk->emptied);
    STAILQ_INIT(&desk->grants);
    STAILQ_INIT(&desk->outbox);
}

static struct parcel *pop_grant(struct desk *desk) {
    struct parcel *grant = STAILQ_FIRST(&desk->grants);
    STAILQ_REMOVE_HEAD(&desk->grants, link);
    desk->queued--;
    return grant;
}

void desk_free(struct desk *desk) {
    while (desk->queued)
        free(pop_grant(desk));
}

static void enqueue(struct desk *desk, struct parcel *parcel) {
    STAILQ_INSERT_TAIL(&desk->outbox, parcel, link);
    desk->outbox_bytes += sizeof *parcel + parcel->size;
    desk->news = true;
    pthread_cond_signal(&desk->posted);
}

/* One spare grant per thread hides the time that an answer takes. */
static void ask_ahead(struct desk *desk) {
    if (desk->queued + desk->asked >= desk->threads)
        return;
    const size_t count = desk->threads - desk->queued - desk->asked;
    desk->asked += count;
    enqueue(
        desk,
        parcel_new((struct label){.kind = PARCEL_ASK, .first = desk->appetite, .count = count}, 0));
}

struct parcel *desk_take(struct desk *desk, const struct sweep *sweep) {
    struct parcel *grant = NULL;
    pthread_mutex_lock(&desk->mutex);
    while (!desk->ended) {
        const struct parcel *next = STAILQ_FIRST(&desk->grants);
        if (next && (!sweep || &desk->plan->sweeps[next->label.sweep] == sweep))
            grant = pop_grant(desk);
        ask_ahead(desk);
        if (next || (sweep && desk->dry))
            break;
        pthread_cond_wait(&desk->granted, &desk->mutex);
    }
    pthread_mutex_unlock(&desk->mutex);
    return grant;
}

/* Filling empty lanes takes no time and so promises any rate; hence the limit on growth. */
void desk_report_rate(struct desk *desk, size_t cases, double seconds) {
    pthread_mutex_lock(&desk->mutex);
    const double fitting = (double)cases * desk->grant_seconds / fmax(seconds, 1e-9);
    const size_t most = size_min(4 * desk->appetite, GRANT_MAX_CASES);
    desk->appetite = (size_t)fmax(GRANT_MIN_CASES, fmin(fitting, (double)most));
    pthread_mutex_unlock(&desk->mutex);
}

void desk_post(struct desk *desk, struct parcel *parcel) {
    pthread_mutex_lock(&desk->mutex);
    while (desk->outbox_bytes > OUTBOX_BYTES)
        pthread_cond_wait(&desk->emptied, &desk->mutex);
    enqueue(desk, parcel);
    pthread_mutex_unlock(&desk->mutex);
}

void desk_close(struct desk *desk) {
    pthread_mutex_lock(&desk->mutex);
    desk->closed = desk->news = true;
    pthread_cond_signal(&desk->posted);
    pthread_mutex_unlock(&desk->mutex);
}

void desk_deliver(struct desk *desk, struct parcel *parcel) {
    pthread_mutex_lock(&desk->mutex);
    desk->dry = parcel->label.kind != PARCEL_GRANT;
    if (desk->dry) {
        free(parcel);
    } else {
        parcel->arrived = clock_now();
        STAILQ_INSERT_TAIL(&desk->grants, parcel, link);
        desk->queued++;
        desk->asked--;
    }
    pthread_cond_broadcast(&desk->granted);
    pthread_mutex_unlock(&desk->mutex);
}

void desk_end(struct desk *desk) {
    pthread_mutex_lock(&desk->mutex);
    desk->ended = true;
    pthread_cond_broadcast(&desk->granted);
    pthread_mutex_unlock(&desk->mutex);
}

/* If every thread here is held by a long case, other ranks get the spare grants. Nothing asks for
 * new ones until a thread does. */
static void return_stale_grants(struct desk *desk) {
    const double stale = clock_now() - DESK_OVERDUE * desk->grant_seconds;
    while (desk->queued && !desk->ended && STAILQ_FIRST(&desk->grants)->arrived < stale) {
        struct parcel *grant = pop_grant(desk);
        grant->label.kind = PARCEL_RETURN;
        grant->size = 0;
        enqueue(desk, grant);
        pthread_cond_broadcast(&desk->granted); /* one may have been about to wake for it */
    }
}

struct parcel *desk_collect(struct desk *desk, bool *last) {
    pthread_mutex_lock(&desk->mutex);
    return_stale_grants(desk);
    struct parcel *parcel = STAILQ_FIRST(&desk->outbox);
    if (parcel) {
        STAILQ_REMOVE_HEAD(&desk->outbox, link);
        desk->outbox_bytes -= sizeof *parcel + parcel->size;
        pthread_cond_broadcast(&desk->emptied);
    }
    *last = !parcel && desk->closed;
    pthread_mutex_unlock(&desk->mutex);
    return parcel;
}

void desk_await_news(struct desk *desk, double seconds) {
    pthread_mutex_lock(&desk->mutex);
    if (!desk->news)
        clock_wait(&desk->posted, &desk->mutex, seconds);
    desk->news = false;
    pthread_mutex_unlock(&desk->mutex);
}
