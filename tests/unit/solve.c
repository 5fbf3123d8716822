#include "unit/solve.h"

#include <gsl/gsl_errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct array_feed {
    struct feed feed;
    struct trial *trials;
    size_t count, taken;
};

static _Noreturn void misuse(const char *what, const char *name) {
    fprintf(stderr, "%s: %s\n", what, name);
    abort();
}

struct trial trial_of(const struct model *model) {
    if (model->param_count > TRIAL_VALUES || model->result_count > TRIAL_VALUES ||
        model->series_count > TRIAL_SERIES)
        misuse("too large for a trial", model->name);
    struct trial trial = {.model = model};
    model_presets(model, trial.job.params);
    return trial;
}

void trial_set(struct trial *trial, const char *param, double value) {
    const int index = model_param_index(trial->model, param);
    if (index < 0)
        misuse("no such parameter", param);
    trial->job.params[index] = value;
    const char *replaced = trial->model->params[index].replaces;
    if (replaced)
        trial_set(trial, replaced, NAN);
}

struct trial trial_with(struct trial trial, const struct setting *settings) {
    for (; settings->param; settings++)
        trial_set(&trial, settings->param, settings->value);
    return trial;
}

double trial_param(const struct trial *trial, const char *param) {
    const int index = model_param_index(trial->model, param);
    if (index < 0)
        misuse("no such parameter", param);
    return trial->job.params[index];
}

double trial_result(const struct trial *trial, const char *result) {
    const int index = model_result_index(trial->model, result);
    if (index < 0)
        misuse("no such result", result);
    return trial->job.results[index];
}

const double *trial_row(const struct trial *trial, const char *quantity, size_t row) {
    for (size_t s = 0; s < trial->model->series_count; s++) {
        const struct series *series = &trial->model->series[s];
        size_t column = 0;
        for (size_t q = 0; q < series->quantity_count; q++) {
            if (strcmp(series->quantities[q].name, quantity) == 0 && row < trial->recorded[s])
                return trial->series[s] + row * series_width(series) + column;
            column += quantity_width(&series->quantities[q]);
        }
    }
    misuse("no such quantity, or row of it", quantity);
}

struct job *trial_lend(struct trial *trial) {
    for (size_t i = 0; i < TRIAL_VALUES; i++)
        trial->job.results[i] = NAN;
    trial->lent = (struct job){
        .params = trial->job.params, .results = trial->job.results, .rows = trial->job.rows};
    return &trial->lent;
}

static struct job *take(struct feed *feed) {
    struct array_feed *array = (struct array_feed *)feed;
    if (array->taken == array->count)
        return NULL;
    return trial_lend(&array->trials[array->taken++]);
}

static void record(struct feed *feed, struct job *job, size_t series, const double *row) {
    (void)feed;
    struct trial *trial = (struct trial *)job;
    const size_t width = series_width(&trial->model->series[series]);
    if (trial->recorded[series] == job->rows[series])
        misuse("too many rows", trial->model->series[series].dimension);
    if (!trial->series[series])
        trial->series[series] = malloc(job->rows[series] * width * sizeof(double));
    memcpy(trial->series[series] + trial->recorded[series]++ * width, row, width * sizeof(double));
}

static void finish(struct feed *feed, struct job *job, enum status status) {
    (void)feed;
    ((struct trial *)job)->status = status;
}

static bool proceed(struct feed *feed) {
    (void)feed;
    return true;
}

void trials_solve(struct trial *trials, size_t count, enum isa isa) {
    gsl_set_error_handler_off();
    trials_free(trials, count);
    struct array_feed array = {
        .feed = {.take = take, .record = record, .finish = finish, .proceed = proceed},
        .trials = trials,
        .count = count,
    };
    trials->model->simulate(trials->model, &array.feed, isa);
}

void trials_free(struct trial *trials, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (size_t s = 0; s < TRIAL_SERIES; s++) {
            free(trials[i].series[s]);
            trials[i].series[s] = NULL;
            trials[i].recorded[s] = 0;
        }
}
