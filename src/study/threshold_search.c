/* One thread's searches. Their runs are the inner model's cases. Runs may finish in any order, but
 * those of a search are judged in the order in which they were started. */
#include "study/threshold_model.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

struct run {
    struct job job;
    struct search *search;
    enum status status;
    STAILQ_ENTRY(run) link; /* among the search's unjudged runs, or the spare ones */
    SLIST_ENTRY(run) all;
    double value;
    double arrays[]; /* the parameters, then the results */
};

enum stage {
    STAGE_SCAN,
    STAGE_NARROW,
    STAGE_RECORD, /* the reported run once more, for its trajectory */
};

struct search {
    struct job *job;
    enum stage stage;
    size_t started; /* of the scan's values */
    size_t crossings, halvings_left;
    bool holds_at_start, holds_last;
    double near, failed_at;
    struct run
        *reported; /* the far end of the interval, the latest of the scan, or one that failed */
    STAILQ_HEAD(, run) unjudged;
    bool is_ready; /* it has a run to start */
    TAILQ_ENTRY(search) ready;
    LIST_ENTRY(search) open;
};

struct searcher {
    struct feed feed; /* the inner model's */
    struct feed *outer;
    const struct threshold *threshold;
    size_t *no_rows;
    size_t running;
    bool stopped;
    TAILQ_HEAD(, search) ready;
    LIST_HEAD(, search) open;
    STAILQ_HEAD(, run) spare;
    SLIST_HEAD(, run) all;
};

static struct run *spare_run(struct searcher *searcher) {
    struct run *run = STAILQ_FIRST(&searcher->spare);
    if (run) {
        STAILQ_REMOVE_HEAD(&searcher->spare, link);
        return run;
    }
    const struct model *inner = searcher->threshold->wrapper.inner;
    run =
        memory_zeroed(1, sizeof *run + (inner->param_count + inner->result_count) * sizeof(double));
    SLIST_INSERT_HEAD(&searcher->all, run, all);
    return run;
}

static void give_back(struct searcher *searcher, struct run *run) {
    if (run)
        STAILQ_INSERT_HEAD(&searcher->spare, run, link);
}

/* What is ready goes before the rest of a scan, since the runs that follow it must wait for it. */
static void set_ready(struct searcher *searcher, struct search *search, bool is_ready) {
    if (is_ready && !search->is_ready)
        TAILQ_INSERT_HEAD(&searcher->ready, search, ready);
    if (!is_ready && search->is_ready)
        TAILQ_REMOVE(&searcher->ready, search, ready);
    search->is_ready = is_ready;
}

static struct search *open_search(struct searcher *searcher) {
    struct job *job = searcher->outer->take(searcher->outer);
    if (!job)
        return NULL;
    struct search *search = memory_zeroed(1, sizeof *search);
    search->job = job;
    search->failed_at = NAN;
    STAILQ_INIT(&search->unjudged);
    LIST_INSERT_HEAD(&searcher->open, search, open);
    return search;
}

static double middle(const struct threshold *threshold, const struct search *search) {
    const struct interval last = {search->near, search->reported->value,
                                  threshold->scan.interval.log};
    return interval_at(&last, 0.5L);
}

static double next_value(const struct threshold *threshold, struct search *search) {
    if (search->stage == STAGE_SCAN)
        return axis_value(&threshold->scan, search->started++);
    return search->stage == STAGE_NARROW ? middle(threshold, search) : search->reported->value;
}

static struct job *start_run(struct searcher *searcher, struct search *search) {
    const struct threshold *threshold = searcher->threshold;
    const struct model *inner = threshold->wrapper.inner;
    struct run *run = spare_run(searcher);
    run->search = search;
    run->status = STATUS_PENDING;
    run->value = next_value(threshold, search);
    run->job = *search->job;
    run->job.params = run->arrays;
    run->job.results = run->arrays + inner->param_count;
    if (search->stage != STAGE_RECORD)
        run->job.rows = searcher->no_rows;
    threshold_set_params(threshold, search->job->params, run->value, run->arrays);
    for (size_t r = 0; r < inner->result_count; r++)
        run->job.results[r] = NAN;
    STAILQ_INSERT_TAIL(&search->unjudged, run, link);
    set_ready(searcher, search,
              search->stage == STAGE_SCAN && search->started < threshold->scan.count);
    searcher->running++;
    return &run->job;
}

static bool is_closing(const struct searcher *searcher) {
    return searcher->stopped || (searcher->outer->rehearsal && searcher->outer->rehearsal->closing);
}

/* A new case is taken only when no run is ready, so few are unfinished at any time. */
static struct job *take(struct feed *feed) {
    struct searcher *searcher = (struct searcher *)feed;
    if (is_closing(searcher))
        return NULL;
    struct search *search =
        TAILQ_EMPTY(&searcher->ready) ? open_search(searcher) : TAILQ_FIRST(&searcher->ready);
    if (!search)
        return NULL;
    struct rehearsal *rehearsal = searcher->outer->rehearsal;
    if (rehearsal) {
        rehearsal->started++;
        rehearsal->most_at_once = size_max(rehearsal->most_at_once, searcher->running + 1);
    }
    return start_run(searcher, search);
}

static void report(struct searcher *searcher, struct search *search, struct run *run) {
    give_back(searcher, search->reported);
    search->reported = run;
}

static bool holds_in(const struct searcher *searcher, const struct run *run) {
    return formula_holds(run->job.results[searcher->threshold->where]);
}

static void judge_scan(struct searcher *searcher, struct search *search, struct run *run) {
    const bool ended = !isnan(search->failed_at), had_change = search->crossings > 0;
    if (!ended && run->status != STATUS_OK) {
        search->failed_at = run->value;
    } else if (!ended) {
        const bool holds = holds_in(searcher, run);
        if (!search->reported)
            search->holds_at_start = search->holds_last = holds;
        search->crossings += holds != search->holds_last;
        search->holds_last = holds;
        if (holds == search->holds_at_start && !had_change)
            search->near = run->value;
    }
    if (ended || had_change)
        give_back(searcher, run);
    else
        report(searcher, search, run);
}

static void judge_middle(struct searcher *searcher, struct search *search, struct run *run) {
    search->halvings_left--;
    if (run->status != STATUS_OK)
        search->failed_at = run->value;
    if (run->status != STATUS_OK || holds_in(searcher, run) != search->holds_at_start) {
        report(searcher, search, run);
    } else {
        search->near = run->value;
        give_back(searcher, run);
    }
}

static void close_search(struct searcher *searcher, struct search *search) {
    const struct threshold *threshold = searcher->threshold;
    struct run *run = search->reported;
    double *own = search->job->results + threshold->where;
    memcpy(search->job->results, run->job.results, threshold->where * sizeof *own);
    if (run->status == STATUS_OK) {
        own[THRESHOLD_VALUE] = search->crossings > 0 ? run->value : NAN;
        own[THRESHOLD_CROSSINGS] = (double)search->crossings;
        own[THRESHOLD_HOLDS_AT_START] = search->holds_at_start;
    }
    own[THRESHOLD_FAILED_AT] = search->failed_at;
    for (size_t i = 0; i < threshold->dependent_count; i++)
        own[THRESHOLD_DEPENDENTS + i] = run->job.params[threshold->dependents[i]];
    searcher->outer->finish(searcher->outer, search->job, run->status);
    give_back(searcher, run);
    LIST_REMOVE(search, open);
    free(search);
}

static void end_scan(struct searcher *searcher, struct search *search) {
    search->stage = STAGE_NARROW;
    search->halvings_left = search->crossings > 0 ? searcher->threshold->halvings : 0;
    struct rehearsal *rehearsal = searcher->outer->rehearsal;
    if (rehearsal) {
        rehearsal->foreseen++;
        rehearsal->side_by_side += search->started;
        rehearsal->one_by_one += search->halvings_left;
    }
}

static bool can_narrow(const struct threshold *threshold, const struct search *search) {
    if (search->halvings_left == 0 || search->reported->status != STATUS_OK)
        return false;
    const double value = middle(threshold, search);
    return value != search->near && value != search->reported->value;
}

static bool wants_rows(const struct model *model, const struct job *job) {
    for (size_t s = 0; s < model->series_count; s++)
        if (job->rows[s] > 0)
            return true;
    return false;
}

/* For a search with no run under way and none ready. */
static void move_on(struct searcher *searcher, struct search *search) {
    const struct threshold *threshold = searcher->threshold;
    if (search->stage == STAGE_SCAN)
        end_scan(searcher, search);
    if (search->stage == STAGE_NARROW && can_narrow(threshold, search)) {
        set_ready(searcher, search, true);
    } else if (search->stage == STAGE_NARROW &&
               wants_rows(&threshold->wrapper.model, search->job)) {
        search->stage = STAGE_RECORD;
        set_ready(searcher, search, true);
    } else {
        close_search(searcher, search);
    }
}

static void finish(struct feed *feed, struct job *job, enum status status) {
    struct searcher *searcher = (struct searcher *)feed;
    struct run *run = (struct run *)job;
    struct search *search = run->search;
    run->status = status;
    searcher->running--;
    if (status != STATUS_OK) /* the scan ends here, or at an earlier run */
        set_ready(searcher, search, false);
    while ((run = STAILQ_FIRST(&search->unjudged)) && run->status != STATUS_PENDING) {
        STAILQ_REMOVE_HEAD(&search->unjudged, link);
        if (search->stage == STAGE_SCAN)
            judge_scan(searcher, search, run);
        else if (search->stage == STAGE_NARROW)
            judge_middle(searcher, search, run);
        else
            give_back(searcher, run);
    }
    if (!run && !search->is_ready)
        move_on(searcher, search);
}

static void record(struct feed *feed, struct job *job, size_t series, const double *row) {
    struct feed *outer = ((struct searcher *)feed)->outer;
    outer->record(outer, ((struct run *)job)->search->job, series, row);
}

static bool proceed(struct feed *feed) {
    struct searcher *searcher = (struct searcher *)feed;
    searcher->stopped = searcher->stopped || !searcher->outer->proceed(searcher->outer);
    return !searcher->stopped;
}

static void free_searcher(struct searcher *searcher) {
    for (struct search *search = LIST_FIRST(&searcher->open), *next; search; search = next) {
        next = LIST_NEXT(search, open);
        free(search);
    }
    for (struct run *run = SLIST_FIRST(&searcher->all), *next; run; run = next) {
        next = SLIST_NEXT(run, all);
        free(run);
    }
    free(searcher->no_rows);
}

void threshold_simulate(const struct model *model, struct feed *outer, enum isa isa) {
    struct searcher searcher = {
        .feed = {.take = take, .record = record, .finish = finish, .proceed = proceed},
        .outer = outer,
        .threshold = (const struct threshold *)model,
        .no_rows = memory_zeroed(model->series_count, sizeof(size_t)),
    };
    TAILQ_INIT(&searcher.ready);
    STAILQ_INIT(&searcher.spare);
    if (outer->rehearsal) {
        outer->rehearsal->most_side_by_side = searcher.threshold->scan.count;
        outer->rehearsal->most_one_by_one = searcher.threshold->halvings;
    }
    /* A model may return without asking again after its last run, which can make another ready. */
    const struct model *inner = searcher.threshold->wrapper.inner;
    do
        inner->simulate(inner, &searcher.feed, isa);
    while (!is_closing(&searcher) && !TAILQ_EMPTY(&searcher.ready));
    free_searcher(&searcher);
}
