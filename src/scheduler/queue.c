#include "scheduler/queue.h"

#include "util/clock.h"

enum {
    OUTBOX_BYTES = 8 << 20
};

void queue_init(struct queue *queue, const struct plan *plan, size_t threads,
                double grant_seconds) {
    *queue = (struct queue){.plan = plan,
                            .threads = threads,
                            .grant_seconds = grant_seconds,
                            .asked = threads,
                            .grant_size = GRANT_MIN_CASES};
    pthread_mutex_init(&queue->mutex, NULL);
    clock_condition_init(&queue->granted);
    clock_condition_init(&queue->posted);
    clock_condition_init(&queue->emptied);
    STAILQ_INIT(&queue->grants);
    STAILQ_INIT(&queue->outbox);
}

static struct message *pop_grant(struct queue *queue) {
    struct message *grant = STAILQ_FIRST(&queue->grants);
    STAILQ_REMOVE_HEAD(&queue->grants, link);
    queue->queued--;
    return grant;
}

void queue_free(struct queue *queue) {
    while (queue->queued)
        free(pop_grant(queue));
}

static void enqueue(struct queue *queue, struct message *message) {
    STAILQ_INSERT_TAIL(&queue->outbox, message, link);
    queue->outbox_bytes += sizeof *message + message->size;
    queue->news = true;
    pthread_cond_signal(&queue->posted);
}

/* One spare grant per thread hides the time that an answer takes. */
static void ask_ahead(struct queue *queue) {
    if (queue->queued + queue->asked >= queue->threads)
        return;
    const size_t count = queue->threads - queue->queued - queue->asked;
    queue->asked += count;
    enqueue(
        queue,
        message_new(
            (struct envelope){.kind = MESSAGE_ASK, .first = queue->grant_size, .count = count}, 0));
}

struct message *queue_take(struct queue *queue, const struct sweep *sweep) {
    struct message *grant = NULL;
    pthread_mutex_lock(&queue->mutex);
    while (!queue->ended) {
        const struct message *next = STAILQ_FIRST(&queue->grants);
        if (next && (!sweep || &queue->plan->sweeps[next->envelope.sweep] == sweep))
            grant = pop_grant(queue);
        ask_ahead(queue);
        if (next || (sweep && queue->dry))
            break;
        pthread_cond_wait(&queue->granted, &queue->mutex);
    }
    pthread_mutex_unlock(&queue->mutex);
    return grant;
}

void queue_report_rate(struct queue *queue, size_t cases, double seconds) {
    pthread_mutex_lock(&queue->mutex);
    queue->grant_size = grant_next_size(queue->grant_size, cases, seconds / queue->grant_seconds);
    pthread_mutex_unlock(&queue->mutex);
}

void queue_post(struct queue *queue, struct message *message) {
    pthread_mutex_lock(&queue->mutex);
    while (queue->outbox_bytes > OUTBOX_BYTES)
        pthread_cond_wait(&queue->emptied, &queue->mutex);
    enqueue(queue, message);
    pthread_mutex_unlock(&queue->mutex);
}

void queue_close(struct queue *queue) {
    pthread_mutex_lock(&queue->mutex);
    queue->closed = queue->news = true;
    pthread_cond_signal(&queue->posted);
    pthread_mutex_unlock(&queue->mutex);
}

void queue_deliver(struct queue *queue, struct message *message) {
    pthread_mutex_lock(&queue->mutex);
    queue->dry = message->envelope.kind != MESSAGE_GRANT;
    if (queue->dry) {
        free(message);
    } else {
        message->arrived = clock_now();
        STAILQ_INSERT_TAIL(&queue->grants, message, link);
        queue->queued++;
        queue->asked--;
    }
    pthread_cond_broadcast(&queue->granted);
    pthread_mutex_unlock(&queue->mutex);
}

void queue_end(struct queue *queue) {
    pthread_mutex_lock(&queue->mutex);
    queue->ended = true;
    pthread_cond_broadcast(&queue->granted);
    pthread_mutex_unlock(&queue->mutex);
}

/* If every thread here is held by a long case, other ranks get the spare grants. Nothing asks for
 * new ones until a thread does. */
static void return_stale_grants(struct queue *queue) {
    const double stale = clock_now() - QUEUE_OVERDUE * queue->grant_seconds;
    while (queue->queued && !queue->ended && STAILQ_FIRST(&queue->grants)->arrived < stale) {
        struct message *grant = pop_grant(queue);
        grant->envelope.kind = MESSAGE_RETURN;
        grant->size = 0;
        enqueue(queue, grant);
        pthread_cond_broadcast(&queue->granted); /* one may have been about to wake for it */
    }
}

struct message *queue_collect(struct queue *queue, bool *last) {
    pthread_mutex_lock(&queue->mutex);
    return_stale_grants(queue);
    struct message *message = STAILQ_FIRST(&queue->outbox);
    if (message) {
        STAILQ_REMOVE_HEAD(&queue->outbox, link);
        queue->outbox_bytes -= sizeof *message + message->size;
        pthread_cond_broadcast(&queue->emptied);
    }
    *last = !message && queue->closed;
    pthread_mutex_unlock(&queue->mutex);
    return message;
}

void queue_await_news(struct queue *queue, double seconds) {
    pthread_mutex_lock(&queue->mutex);
    if (!queue->news)
        clock_wait(&queue->posted, &queue->mutex, seconds);
    queue->news = false;
    pthread_mutex_unlock(&queue->mutex);
}
