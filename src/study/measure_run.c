/* A measure's cases. The inner model gets each with a window, whose frames are reduced as they
 * come.
 */
#include "study/measure_model.h"
#include "study/measure_tally.h"
#include "util/memory.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

struct measured {
    struct job job; /* the inner model's */
    struct job *outer;
    struct window window;
    struct measuring *feed;
    struct tally *tallies;
    SLIST_ENTRY(measured) all, spare;
};

/* What one thread's inner model has for a feed. */
struct measuring {
    struct feed feed;
    struct feed *outer;
    const struct measure *measure;
    bool stopped;
    double *values;                 /* for the formula in hand: outside a reduction, */
    struct formula_column *columns; /* and inside one */
    SLIST_HEAD(, measured) all, spare;
};

static double start_time(const struct formula *from, const double *params) {
    return from ? formula_value(from, params) + 0.0 : 0;
}

static bool starts_in_time(const struct measure *measure, const struct formula *from,
                           const char *section, const double *params, char *reason) {
    if (!from)
        return true;
    const double time = start_time(from, params), duration = params[measure->duration];
    if (time >= 0 && time <= duration)
        return true;
    if (reason)
        snprintf(reason, MODEL_REASON_SIZE,
                 "%s.from is %.32s%s, and must be from 0 to the duration, %.32s s", section,
                 isnan(time) ? "not a number" : text_number(time).text, isnan(time) ? "" : " s",
                 text_number(duration).text);
    return false;
}

static bool both_start_in_time(const struct measure *measure, const double *params, char *reason) {
    return starts_in_time(measure, measure->from, "measure", params, reason) &&
           starts_in_time(measure, measure->trajectories_from, "trajectories", params, reason);
}

enum status measure_screen(const struct model *model, const double *params, char *reason) {
    const struct measure *measure = (const struct measure *)model;
    const enum status status = model_screen(measure->wrapper.inner, params, reason);
    return status != STATUS_OK || both_start_in_time(measure, params, reason) ? status
                                                                              : STATUS_INVALID;
}

static void reduce_block(struct window *window) {
    struct measured *held = (struct measured *)((char *)window - offsetof(struct measured, window));
    const struct measure *measure = held->feed->measure;
    const size_t params = measure->wrapper.model.param_count;
    struct formula_column *columns = held->feed->columns;
    for (size_t p = 0; p < params; p++)
        columns[p].constant = held->job.params[p];
    for (size_t c = 0; c < window->column_count; c++)
        columns[params + c].values = window->block[c];
    for (size_t r = 0; r < measure->reducer_count; r++) {
        const struct reducer *reducer = &measure->reducers[r];
        double block[WINDOW_BLOCK];
        formula_values(reducer->argument, columns, window->filled, block);
        tally_add(&held->tallies[r], reducer->reduction, block, window->filled);
    }
    window->filled = 0;
}

static struct measured *spare_case(struct measuring *feed) {
    struct measured *held = SLIST_FIRST(&feed->spare);
    if (held) {
        SLIST_REMOVE_HEAD(&feed->spare, spare);
        return held;
    }
    const struct measure *measure = feed->measure;
    held = memory_zeroed(1, sizeof *held);
    held->feed = feed;
    held->tallies = memory_zeroed(measure->reducer_count, sizeof *held->tallies);
    held->window = (struct window){
        .frames = measure->frames,
        .columns = measure->columns,
        .column_count = measure->column_count,
        .block = memory_zeroed(measure->column_count, sizeof *held->window.block),
        .empty = reduce_block,
    };
    SLIST_INSERT_HEAD(&feed->all, held, all);
    return held;
}

static struct job *lend(struct measuring *feed, struct job *outer) {
    const struct measure *measure = feed->measure;
    struct measured *held = spare_case(feed);
    held->outer = outer;
    held->job = *outer;
    held->job.rows_from = start_time(measure->trajectories_from, outer->params);
    if (measure->reducer_count > 0) {
        held->job.window = &held->window;
        held->window.from = start_time(measure->from, outer->params);
        held->window.duration = outer->params[measure->duration];
        held->window.filled = 0;
        memset(held->tallies, 0, measure->reducer_count * sizeof *held->tallies);
    }
    return &held->job;
}

static bool proceed(struct feed *base) {
    struct measuring *feed = (struct measuring *)base;
    feed->stopped = feed->stopped || !feed->outer->proceed(feed->outer);
    return !feed->stopped;
}

static struct job *take(struct feed *base) {
    struct measuring *feed = (struct measuring *)base;
    const struct measure *measure = feed->measure;
    for (struct job *job; !feed->stopped && (job = feed->outer->take(feed->outer)); proceed(base)) {
        if (both_start_in_time(measure, job->params, NULL))
            return lend(feed, job);
        feed->outer->finish(feed->outer, job,
                            measure_screen(&measure->wrapper.model, job->params, NULL));
    }
    return NULL;
}

static void record(struct feed *base, struct job *job, size_t series, const double *row) {
    struct feed *outer = ((struct measuring *)base)->outer;
    outer->record(outer, ((struct measured *)job)->outer, series, row);
}

static void set_results(struct measured *held) {
    const struct measure *measure = held->feed->measure;
    const struct model *model = &measure->wrapper.model;
    if (held->window.filled > 0)
        reduce_block(&held->window);
    double *values = held->feed->values, *reductions = values + measure_first_reduction(measure);
    memcpy(values, held->job.params, model->param_count * sizeof *values);
    memcpy(values + model->param_count, held->job.results, model->result_count * sizeof *values);
    for (size_t r = 0; r < measure->reducer_count; r++)
        reductions[r] = tally_value(&held->tallies[r], measure->reducers[r].reduction);
    for (size_t r = 0; r < measure->result_count; r++) {
        const struct definition *result = &measure->results[r];
        values[result->place] = formula_value(result->formula, values);
        held->job.results[result->place - model->param_count] = values[result->place];
    }
}

static void finish(struct feed *base, struct job *job, enum status status) {
    struct measuring *feed = (struct measuring *)base;
    struct measured *held = (struct measured *)job;
    if (status == STATUS_OK)
        set_results(held);
    SLIST_INSERT_HEAD(&feed->spare, held, spare);
    feed->outer->finish(feed->outer, held->outer, status);
}

void measure_simulate(const struct model *model, struct feed *outer, enum isa isa) {
    const struct measure *measure = (const struct measure *)model;
    const size_t values = measure_first_reduction(measure) + measure->reducer_count;
    const size_t columns = model->param_count + measure->column_count;
    struct measuring feed = {
        .feed = {.take = take, .record = record, .finish = finish, .proceed = proceed},
        .outer = outer,
        .measure = measure,
        .values = memory_zeroed(values, sizeof(double)),
        .columns = memory_zeroed(columns, sizeof(struct formula_column)),
    };
    measure->wrapper.inner->simulate(measure->wrapper.inner, &feed.feed, isa);
    for (struct measured *held; (held = SLIST_FIRST(&feed.all));) {
        SLIST_REMOVE_HEAD(&feed.all, all);
        free(held->window.block);
        free(held->tallies);
        free(held);
    }
    free(feed.values);
    free(feed.columns);
}
