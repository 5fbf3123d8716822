#include "scheduler/worker.h"

#include "scheduler/posting.h"
#include "util/clock.h"
#include "util/text.h"

#include <string.h>

/* A portion is posted whole, unless slow cases hold it up for longer than this, and for
 * longer than two grants should take. */
static const double POST_INTERVAL = 0.5;
enum {
    ROWS_BYTES = 1 << 17 /* in one message of a trajectory */
};

/* A grant while its cases run. */
struct portion {
    LIST_ENTRY(portion) link;
    const struct sweep *sweep;
    struct message *grant;
    struct posting posting;
    size_t kept; /* the grant's cases, less any that were returned */
    size_t taken, finished, posted;
    size_t next_slot, next_tracked; /* the next trajectory, and its case */
    double started, last_post;
};

/* A case while it runs. Its arrays fit the model of the worker's sweep. */
struct running {
    struct job job;
    SLIST_ENTRY(running) all, spare;
    struct portion *portion; /* NULL once the case is finished */
    size_t offset, slot;
    double *params;
    size_t *wanted, *recorded; /* rows, by series */
    struct message **rows;
};

struct worker {
    struct feed feed;
    struct queue *queue;
    const struct sweep *sweep; /* the one whose model is being fed */
    struct cursor cursor;
    struct portion *current; /* the one that has cases left to start, if any */
    LIST_HEAD(, portion) portions;
    SLIST_HEAD(, running) all, spare;
    double attended;
    struct phrase fault; /* how the model broke the feed's rules; nothing is accepted after it */
};

static void aim_at_slot(struct portion *portion, size_t slot) {
    portion->next_slot = slot;
    portion->next_tracked =
        slot < portion->sweep->tracks.count ? sweep_tracked_case(portion->sweep, slot) : SIZE_MAX;
}

static bool open_portion(struct worker *worker) {
    struct message *grant = queue_take(worker->queue, worker->sweep);
    if (!grant)
        return false;
    struct portion *portion = memory_zeroed(1, sizeof *portion);
    portion->sweep = &worker->queue->plan->sweeps[grant->envelope.sweep];
    portion->grant = grant;
    portion->kept = grant->envelope.count;
    posting_open(&portion->posting, worker->queue, &grant->envelope);
    portion->started = portion->last_post = clock_now();
    aim_at_slot(portion, sweep_slot_from(portion->sweep, grant->envelope.first));
    LIST_INSERT_HEAD(&worker->portions, portion, link);
    worker->current = portion;
    worker->sweep = portion->sweep;
    return true;
}

static void post_finished(struct portion *portion) {
    posting_flush(&portion->posting);
    portion->posted = portion->finished;
    portion->last_post = clock_now();
}

static void close_portion(struct portion *portion) {
    posting_close(&portion->posting);
    LIST_REMOVE(portion, link);
    free(portion->grant);
    free(portion);
}

static void leave_current(struct worker *worker) {
    const struct portion *portion = worker->current;
    queue_report_rate(worker->queue, portion->taken, clock_now() - portion->started);
    worker->current = NULL;
}

static void return_unstarted(struct worker *worker) {
    struct portion *portion = worker->current;
    struct envelope rest = portion->grant->envelope;
    rest.kind = MESSAGE_RETURN;
    rest.first += portion->taken;
    rest.count -= portion->taken;
    queue_post(worker->queue, message_new(rest, 0));
    portion->kept = portion->taken;
    leave_current(worker);
    if (portion->finished == portion->kept)
        close_portion(portion);
}

static bool proceed(struct feed *feed) {
    struct worker *worker = (struct worker *)feed;
    const double now = clock_seconds(CLOCK_MONOTONIC_COARSE); /* ticks every few milliseconds */
    if (now != worker->attended) {
        worker->attended = now;
        if (worker->current &&
            now > worker->current->started + QUEUE_OVERDUE * worker->queue->grant_seconds)
            return_unstarted(worker);
        const double interval = fmax(POST_INTERVAL, 2 * worker->queue->grant_seconds);
        struct portion *portion;
        LIST_FOREACH (portion, &worker->portions, link)
            if (portion->finished > portion->posted && now > portion->last_post + interval)
                post_finished(portion);
    }
    return !*worker->fault.text &&
           !atomic_load_explicit(&worker->queue->ended, memory_order_relaxed);
}

static struct running *spare_running(struct worker *worker) {
    struct running *running = SLIST_FIRST(&worker->spare);
    if (running) {
        SLIST_REMOVE_HEAD(&worker->spare, spare);
        return running;
    }
    const struct model *model = worker->sweep->model;
    running = memory_zeroed(1, sizeof *running);
    running->job.params = running->params = memory_zeroed(model->param_count, sizeof(double));
    running->job.results = memory_zeroed(model->result_count, sizeof(double));
    running->job.rows = running->wanted = memory_zeroed(model->series_count, sizeof(size_t));
    running->recorded = memory_zeroed(model->series_count, sizeof(size_t));
    running->rows = memory_zeroed(model->series_count, sizeof(struct message *));
    SLIST_INSERT_HEAD(&worker->all, running, all);
    return running;
}

static struct job *take(struct feed *feed) {
    struct worker *worker = (struct worker *)feed;
    if (!proceed(feed) || (!worker->current && !open_portion(worker)))
        return NULL;
    struct portion *portion = worker->current;
    const struct sweep *sweep = portion->sweep;
    struct running *running = spare_running(worker);
    running->portion = portion;
    running->offset = portion->taken++;
    if (portion->taken == portion->kept)
        leave_current(worker);

    const size_t index = portion->grant->envelope.first + running->offset;
    const double *point = portion->grant->size
                              ? portion->grant->data + running->offset * sweep->sample.dimensions
                              : NULL;
    cursor_move(&worker->cursor, sweep, index, point);
    struct job *job = &running->job;
    memcpy(running->params, worker->cursor.params, sweep->model->param_count * sizeof(double));
    for (size_t r = 0; r < sweep->model->result_count; r++)
        job->results[r] = NAN;

    const bool tracked = index == portion->next_tracked;
    for (size_t s = 0; s < sweep->model->series_count; s++) {
        running->wanted[s] = tracked ? sweep->tracks.rows[s] : 0;
        running->recorded[s] = 0;
    }
    if (tracked) {
        running->slot = portion->next_slot;
        aim_at_slot(portion, portion->next_slot + 1);
    }
    return job;
}

/* Whether the model has kept every rule so far, this one included. */
static bool require(struct worker *worker, const struct running *running, bool kept,
                    const char *breach) {
    struct phrase *fault = &worker->fault;
    if (!kept && !*fault->text) {
        text_append(fault, "a bug in the model '%s': it %s", worker->sweep->model->name, breach);
        const struct portion *portion = running->portion;
        if (portion)
            text_append(fault, "; case %zu of sweep '%s' stays pending",
                        portion->grant->envelope.first + running->offset, portion->sweep->name);
    }
    return !*fault->text;
}

/* Appends a row, or NaN without one, and posts the message that this fills. */
static void append_row(struct worker *worker, struct running *running, size_t series,
                       const double *row) {
    const size_t width = series_width(&worker->sweep->model->series[series]),
                 size = width * sizeof *row;
    const size_t number = running->recorded[series]++;
    if (!running->rows[series]) {
        const struct envelope envelope = {
            .kind = MESSAGE_ROWS,
            .sweep = running->portion->grant->envelope.sweep,
            .first = number,
            .count = size_min(size_max(ROWS_BYTES / size, 1), running->wanted[series] - number),
            .slot = running->slot,
            .series = series,
        };
        running->rows[series] = message_new(envelope, envelope.count * size);
    }
    struct message *message = running->rows[series];
    double *place = message->data + (number - message->envelope.first) * width;
    for (size_t i = 0; i < width; i++)
        place[i] = row ? row[i] : NAN;
    if (number + 1 == message->envelope.first + message->envelope.count) {
        queue_post(worker->queue, message);
        running->rows[series] = NULL;
    }
}

static void record(struct feed *feed, struct job *job, size_t series, const double *row) {
    struct worker *worker = (struct worker *)feed;
    struct running *running = (struct running *)job;
    if (require(worker, running, running->portion, "recorded a row of a finished case") &&
        require(worker, running, series < worker->sweep->model->series_count,
                "recorded a series that it does not have") &&
        require(worker, running, running->recorded[series] < running->wanted[series],
                "recorded more rows than were asked for"))
        append_row(worker, running, series, row);
}

static void finish(struct feed *feed, struct job *job, enum status status) {
    struct worker *worker = (struct worker *)feed;
    struct running *running = (struct running *)job;
    if (!require(worker, running, running->portion, "finished a case twice") ||
        !require(worker, running, status > STATUS_PENDING && status < STATUS_COUNT,
                 "finished a case without a valid status"))
        return;
    /* A killed run of another build may have left rows that this one does not reach. */
    for (size_t s = 0; s < worker->sweep->model->series_count; s++)
        while (running->recorded[s] < running->wanted[s])
            append_row(worker, running, s, NULL);

    struct portion *portion = running->portion;
    posting_add(&portion->posting, running->offset, job->results, status);
    running->portion = NULL;
    SLIST_INSERT_HEAD(&worker->spare, running, spare);
    if (++portion->finished == portion->kept)
        close_portion(portion);
}

/* The run would wait for ever for a case that the model dropped. */
static bool require_all_finished(struct worker *worker) {
    const struct running *running;
    SLIST_FOREACH(running, &worker->all, all)
    require(worker, running, !running->portion || worker->queue->ended,
            "returned without finishing a case");
    return !*worker->fault.text;
}

static void post_fault(struct worker *worker) {
    const size_t size = strlen(worker->fault.text) + 1;
    struct message *message = message_new((struct envelope){.kind = MESSAGE_FAULT}, size);
    memcpy(message->data, worker->fault.text, size);
    queue_post(worker->queue, message);
}

/* Once the model has returned. */
static void leave_sweep(struct worker *worker) {
    for (struct running *running = SLIST_FIRST(&worker->all), *next; running; running = next) {
        next = SLIST_NEXT(running, all);
        for (size_t s = 0; s < worker->sweep->model->series_count; s++)
            free(running->rows[s]);
        free(running->rows);
        free(running->recorded);
        free(running->wanted);
        free(running->job.results);
        free(running->params);
        free(running);
    }
    SLIST_INIT(&worker->all);
    SLIST_INIT(&worker->spare);
    worker->sweep = NULL;
}

void worker_compute(struct queue *queue, enum isa isa) {
    struct worker worker = {
        .feed = {.take = take, .record = record, .finish = finish, .proceed = proceed},
        .queue = queue,
    };
    while (!queue->ended && require_all_finished(&worker)) {
        if (!worker.current)
            leave_sweep(&worker);
        if (!worker.current && !open_portion(&worker))
            break;
        worker.sweep->model->simulate(worker.sweep->model, &worker.feed, isa);
    }

    for (struct portion *portion = LIST_FIRST(&worker.portions), *next; portion; portion = next) {
        next = LIST_NEXT(portion, link);
        close_portion(portion);
    }
    if (*worker.fault.text) /* after the finished cases, which are then still stored */
        post_fault(&worker);
    leave_sweep(&worker);
    cursor_free(&worker.cursor);
}
