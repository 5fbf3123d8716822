#include "plan/survey.h"

#include "util/clock.h"
#include "util/memory.h"
#include "util/stop.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

/* One rank searches; beyond this, the run itself screens faster, on all of them. */
static const double SEARCH_SECONDS = 3;
enum {
    FEW_CASES = 64 /* which take no time worth saving */
};

static enum status screen(const struct sweep *sweep, struct cursor *cursor, size_t index,
                          char *reason) {
    cursor_move(cursor, sweep, index, NULL);
    return model_screen(sweep->model, cursor->params, reason);
}

static bool find_runnable(const struct sweep *sweep, struct cursor *cursor, struct error *error) {
    /* Scattered cases find a runnable region soonest; then all in order, where caches work. */
    const size_t scattered = size_min(sweep->cases, 4096);
    const double deadline = clock_now() + SEARCH_SECONDS;
    bool out_of_time = false;
    for (size_t i = 0; i < scattered + sweep->cases && !out_of_time; i++) {
        const size_t index = i < scattered ? sweep_scattered_case(sweep, i) : i - scattered;
        if (screen(sweep, cursor, index, NULL) == STATUS_OK)
            return true;
        if (i >= FEW_CASES && stop_requested())
            return stop_give_up(error, "a case that can run was found");
        out_of_time = i >= 2 * scattered && clock_now() > deadline;
    }
    char reason[MODEL_REASON_SIZE] = "";
    const enum status status = screen(sweep, cursor, 0, reason);
    if (out_of_time) {
        error_warn("a search of %g s found no case of sweep '%s' that can run; case 0 is %s: %s",
                   SEARCH_SECONDS, sweep->name, status_names[status], reason);
        return true;
    }
    if (sweep->cases == 1)
        return FAIL(error, "the case cannot run; it is %s: %s", status_names[status], reason);
    return FAIL(error, "no case of sweep '%s' can run; case 0 is %s: %s", sweep->name,
                status_names[status], reason);
}

bool survey_require_runnable(const struct sweep *sweep, struct error *error) {
    struct cursor cursor = {0};
    const bool ok = find_runnable(sweep, &cursor, error);
    cursor_free(&cursor);
    return ok;
}

struct screening survey_screen(const struct sweep *sweep, double seconds) {
    struct screening found = {0};
    struct cursor cursor = {0};
    const double deadline = clock_now() + seconds;
    do {
        const size_t index = sweep_scattered_case(sweep, found.screened++);
        const enum status status = screen(sweep, &cursor, index, NULL);
        if (found.counts[status]++ == 0) {
            found.example[status] = index;
            screen(sweep, &cursor, index, found.reason[status]);
        }
    } while (found.screened < sweep->cases &&
             (found.screened < FEW_CASES || clock_now() < deadline));
    cursor_free(&cursor);
    return found;
}

struct timed_job {
    struct job job;
    LIST_ENTRY(timed_job) link;
    double values[]; /* the parameters, then the results */
};

struct timed_feed {
    struct feed feed;
    const struct sweep *sweep;
    struct rehearsal rehearsal;
    struct cursor cursor;
    size_t *no_rows;
    size_t taken;
    double last_start, last_finish;
    bool stopped;
    LIST_HEAD(, timed_job) jobs;
};

static struct job *take(struct feed *feed) {
    struct timed_feed *timed = (struct timed_feed *)feed;
    if (timed->taken == timed->sweep->cases || (timed->taken && clock_now() > timed->last_start))
        return NULL;
    const size_t index = sweep_scattered_case(timed->sweep, timed->taken++);
    cursor_move(&timed->cursor, timed->sweep, index, NULL);
    const struct model *model = timed->sweep->model;
    struct timed_job *held = memory_zeroed(
        1, sizeof *held + (model->param_count + model->result_count) * sizeof *held->values);
    memcpy(held->values, timed->cursor.params, model->param_count * sizeof *held->values);
    held->job = (struct job){.params = held->values,
                             .results = held->values + model->param_count,
                             .rows = timed->no_rows};
    for (size_t r = 0; r < model->result_count; r++)
        held->job.results[r] = NAN;
    LIST_INSERT_HEAD(&timed->jobs, held, link);
    return &held->job;
}

static void finish(struct feed *feed, struct job *job, enum status status) {
    (void)feed;
    (void)status;
    LIST_REMOVE((struct timed_job *)job, link);
    free(job);
}

/* No rows are asked for; it is for the run to refuse a model that gives some. */
static void record(struct feed *feed, struct job *job, size_t series, const double *row) {
    (void)feed;
    (void)job;
    (void)series;
    (void)row;
}

static bool proceed(struct feed *feed) {
    struct timed_feed *timed = (struct timed_feed *)feed;
    const double now = clock_now();
    timed->rehearsal.closing = timed->rehearsal.started > 0 && now > timed->last_start;
    timed->stopped = now >= timed->last_finish;
    return !timed->stopped;
}

/* How many runs a case costs on average. Runs that wait for each other cost a whole vector, even if
 * the sweep has too few cases to fill one. */
static double runs_per_case(const struct rehearsal *seen, size_t cases, enum isa isa) {
    const double known = (double)seen->foreseen;
    const double side_by_side =
        known > 0 ? (double)seen->side_by_side / known : (double)seen->most_side_by_side;
    const double one_by_one =
        known > 0 ? (double)seen->one_by_one / known : (double)seen->most_one_by_one;
    const size_t lanes = size_min(seen->most_at_once, (size_t)2 << isa);
    return side_by_side + one_by_one * fmax(1, (double)lanes / (double)cases);
}

struct timing survey_time(const struct sweep *sweep, enum isa isa, double seconds) {
    struct timed_feed timed = {
        .feed = {.take = take,
                 .record = record,
                 .finish = finish,
                 .proceed = proceed,
                 .rehearsal = &timed.rehearsal},
        .sweep = sweep,
        .no_rows = memory_zeroed(sweep->model->series_count, sizeof(size_t)),
        .last_start = clock_now() + seconds,
        .last_finish = clock_now() + 8 * seconds,
    };
    const double start = clock_seconds(CLOCK_THREAD_CPUTIME_ID);
    sweep->model->simulate(sweep->model, &timed.feed, isa);
    struct timing timing = {
        .cases = timed.taken,
        .seconds = clock_seconds(CLOCK_THREAD_CPUTIME_ID) - start,
        .unfinished = !LIST_EMPTY(&timed.jobs),
    };
    if (timing.unfinished && timed.rehearsal.started > 0) {
        timing.seconds *= runs_per_case(&timed.rehearsal, sweep->cases, isa) * (double)timed.taken /
                          (double)timed.rehearsal.started;
        timing.unfinished = timed.stopped;
    }
    for (struct timed_job *held = LIST_FIRST(&timed.jobs), *next; held; held = next) {
        next = LIST_NEXT(held, link);
        free(held);
    }
    cursor_free(&timed.cursor);
    free(timed.no_rows);
    return timing;
}
