/* A registry of one model that is built at run time, with large tables, long names and data of its
 * own. Result i is (i + 1) times parameter i. With LARGE_GROWN in the environment it has what a
 * later version might add: a parameter, a result, a quantity and a series, each in front of older
 * ones. */
#include "model/model.h"
#include "util/memory.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    VALUES = 400,
    SERIES = 5,
    QUANTITIES = 40, /* in each series */
    NAME_SIZE = 80,
    NAMES = 2 * VALUES + SERIES * (1 + QUANTITIES),
};

struct data {
    size_t grown; /* 0 or 1: the new entries at the start of each table */
    double weights[VALUES];
    atomic_int tag; /* that of the first case; a case with another is from another sweep */
    struct param params[VALUES + 2];
    struct result results[VALUES + 2];
    struct series series[SERIES + 1];
    struct quantity quantities[SERIES][QUANTITIES + 1];
    char names[NAMES][NAME_SIZE];
    size_t name_count;
};

static const char *name(struct data *data, const char *start, size_t number, const char *end) {
    char *text = data->names[data->name_count++];
    snprintf(text, NAME_SIZE, "%s%03zu%s", start, number, end);
    return text;
}

static struct param param(const char *text, double preset) {
    return (struct param){
        .name = text, .unit = "1", .help = "input", .preset = preset, .range = RANGE_ANY};
}

static struct result result(const char *text) {
    return (struct result){.name = text, .unit = "1", .help = "output"};
}

static struct series series(const char *text, const struct quantity *quantities, size_t count) {
    return (struct series){.dimension = text,
                           .help = "row",
                           .key = text,
                           .rows = 2,
                           .min_rows = 1,
                           .quantities = quantities,
                           .quantity_count = count};
}

static void build_series(struct model *model, struct data *data) {
    static const struct quantity new_mark = {.name = "new_mark", .unit = "1", .help = "mark"};
    static const struct quantity new_entry = {.name = "new_entry", .unit = "1", .help = "mark"};
    for (size_t s = 0; s < SERIES; s++) {
        size_t count = 0;
        if (s == 0 && data->grown)
            data->quantities[s][count++] = new_mark;
        for (size_t q = 0; q < QUANTITIES; q++)
            data->quantities[s][count++] = (struct quantity){
                .name = name(data, "mark", s * QUANTITIES + q, ""), .unit = "1", .help = "mark"};
        data->series[model->series_count++] =
            series(name(data, "rows", s, ""), data->quantities[s], count);
        if (s == 0 && data->grown)
            data->series[model->series_count++] = series("new_rows", &new_entry, 1);
    }
    model->series = data->series;
}

static void build(struct model *model) {
    struct data *data = model->data = memory_zeroed(1, sizeof *data);
    data->grown = getenv("LARGE_GROWN") != NULL;
    if (data->grown) {
        data->params[model->param_count++] = param("gain", 1);
        data->results[model->result_count++] = result("new_result");
    }
    for (size_t i = 0; i < VALUES; i++) {
        data->weights[i] = (double)i + 1;
        data->params[model->param_count++] = param(
            name(data, "in", i, "_with_a_name_so_long_that_sixteen_fill_more_than_a_kilobyte"),
            0.5);
        data->results[model->result_count++] = result(name(data, "out", i, ""));
    }
    data->params[model->param_count++] = param("tag", 1);
    data->results[model->result_count++] = result("energy_error_max");
    model->params = data->params;
    model->results = data->results;
    build_series(model, data);
}

static void release(struct model *model) {
    free(model->data);
}

static enum status screen(const struct model *model, const double *params, char *reason) {
    struct data *data = model->data;
    const int tag = (int)params[model->param_count - 1];
    int first = 0;
    if (atomic_compare_exchange_strong(&data->tag, &first, tag) || first == tag)
        return STATUS_OK;
    if (reason)
        snprintf(reason, MODEL_REASON_SIZE, "this model belongs to the sweep with tag %d", first);
    return STATUS_INVALID;
}

/* Mark i is result i plus the row's number. */
static void record_rows(const struct model *model, struct feed *feed, struct job *job) {
    const struct data *data = model->data;
    const double *values = job->results + data->grown;
    for (size_t s = 0; s < model->series_count; s++) {
        const size_t width = model->series[s].quantity_count, added = width % QUANTITIES;
        for (size_t number = 0; number < job->rows[s]; number++) {
            double row[QUANTITIES + 1] = {-1};
            for (size_t q = added; q < width; q++)
                row[q] = values[q - added] + (double)number;
            feed->record(feed, job, s, row);
        }
        values += width - added;
    }
}

static void simulate(const struct model *model, struct feed *feed, UNUSED enum isa isa) {
    const struct data *data = model->data;
    for (struct job *job; (job = feed->take(feed)) != NULL;) {
        const double gain = data->grown ? job->params[0] : 1;
        job->results[0] = gain;
        for (size_t i = 0; i < VALUES; i++)
            job->results[data->grown + i] = gain * data->weights[i] * job->params[data->grown + i];
        job->results[model->result_count - 1] = fabs(job->params[data->grown + VALUES - 1]);
        record_rows(model, feed, job);
        feed->finish(feed, job, screen(model, job->params, NULL));
    }
}

static const struct model large = {
    .name = "large",
    .summary = "multiplies each parameter by its number",
    .build = build,
    .release = release,
    .screen = screen,
    .simulate = simulate,
};

const struct model *const models[] = {&large, NULL};
