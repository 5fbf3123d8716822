/* The parameters of a results file's cases. */
#include "store/archive.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

static bool is_reduced(const struct stored_sweep *sweep, const struct param *param) {
    return recipe_find(&sweep->recipe, RECIPE_RANGE, param->name);
}

static bool has_param(const struct stored_sweep *sweep, const struct param *param) {
    return h5_has_attribute(sweep->group, param->name) || h5_has_link(sweep->group, param->name) ||
           is_reduced(sweep, param);
}

bool archive_predates(const struct stored_sweep *sweep, const struct param *param) {
    if (isnan(param->preset) || has_param(sweep, param))
        return false;
    const struct model *model = sweep->model;
    for (const struct param *other = model->params; other < model->params + model->param_count;
         other++)
        if (other->replaces && strcmp(other->replaces, param->name) == 0 && has_param(sweep, other))
            return false;
    return true;
}

double archive_fixed(const struct stored_sweep *sweep, const struct param *param) {
    if (archive_predates(sweep, param))
        return param->preset;
    if (!param->choices)
        return h5_get_number(sweep->group, param->name);
    const int index = text_find(h5_get_text(sweep->group, param->name).text, param->choices);
    return index < 0 ? NAN : (double)index;
}

bool archive_periods(const struct stored_sweep *sweep, size_t *periods, struct error *error) {
    size_t period = sweep->points;
    char *axes = h5_copy_text(sweep->group, "axes"), *rest;
    for (char *name = strtok_r(axes, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
        const int param = model_param_index(sweep->model, name);
        period /= size_max(h5_size(sweep->group, name), 1);
        if (param >= 0)
            periods[param] = period;
    }
    free(axes);
    return period == 1 || archive_fail_damaged(sweep, "axes", error);
}

static bool find_member(const struct stored_sweep *sweep, size_t member, struct stored_case *found,
                        struct error *error) {
    struct sample sample = sweep->sample;
    sample_prepare_until(&sample, member + 1);
    bool ok = true;
    for (size_t d = 0; ok && d < sample.dimensions; d++) {
        const int p = sample.sampled[d].param;
        const struct param *param = &sweep->model->params[p];
        found->varies[p] = true;
        if (sample.method == SAMPLE_TABLE)
            ok = archive_values(sweep, archive_member_path(param).text, param->choices, member, 1,
                                &found->params[p], error);
        else
            sample_column(&sample, d, member, 1, &found->params[p]);
    }
    return ok;
}

struct phrase archive_member_path(const struct param *param) {
    struct phrase path = {"members/table/"};
    text_append(&path, "%s", param->name);
    return path;
}

bool archive_case(const struct stored_sweep *sweep, size_t index, struct stored_case *found,
                  struct error *error) {
    const struct model *model = sweep->model;
    found->params = memory_zeroed(model->param_count, sizeof *found->params);
    found->varies = memory_zeroed(model->param_count, sizeof *found->varies);
    size_t *periods = memory_zeroed(model->param_count, sizeof *periods);
    bool ok = archive_periods(sweep, periods, error);
    for (size_t p = 0; ok && p < model->param_count; p++) {
        const struct param *param = &model->params[p];
        found->params[p] = NAN;
        if (param->formula || param->searched || is_reduced(sweep, param))
            continue;
        const size_t size = h5_size(sweep->group, param->name);
        found->varies[p] = size > 0;
        found->params[p] = archive_fixed(sweep, param);
        /* A parameter that has a dataset but is no axis runs along `sample`, the last one. */
        ok = !size || archive_values(sweep, param->name, param->choices,
                                     index / sweep->members / size_max(periods[p], 1) % size, 1,
                                     &found->params[p], error);
        if (ok && isnan(found->params[p]) && has_param(sweep, param)) /* such as a later choice */
            ok = FAIL(error, "%s: %s/%s has a value that this rollsweep does not know", sweep->path,
                      sweep->name, param->name);
    }
    free(periods);
    ok = ok && find_member(sweep, index % sweep->members, found, error);
    if (!ok)
        archive_case_free(found);
    return ok;
}

void archive_case_free(struct stored_case *found) {
    free(found->params);
    free(found->varies);
    *found = (struct stored_case){0};
}

static bool read_period(const struct stored_sweep *sweep, int param, size_t *period,
                        struct error *error) {
    size_t *periods = memory_zeroed(sweep->model->param_count, sizeof *periods);
    const bool ok = archive_periods(sweep, periods, error);
    *period = size_max(periods[param], 1);
    free(periods);
    return ok;
}

bool archive_meets(const struct stored_sweep *sweep, struct condition condition, size_t first,
                   size_t count, bool *met, struct error *error) {
    if (!condition.choice) {
        memset(met, true, count);
        return true;
    }
    const int index = model_param_index(sweep->model, condition.choice);
    const struct param *choice = &sweep->model->params[index];
    const size_t size = h5_size(sweep->group, choice->name);
    if (size == 0) {
        const word_set word = word_set_of(archive_fixed(sweep, choice));
        memset(met, !is_reduced(sweep, choice) && condition_holds(choice, word, condition), count);
        return true;
    }
    double *values = memory_zeroed(count, sizeof *values);
    size_t period, start = 0, held = 0;
    bool ok = read_period(sweep, index, &period, error);
    for (size_t i = 0, run; ok && i < count; i += run) {
        const size_t at = (first + i) / period % size;
        if (at < start || at >= start + held) {
            start = at;
            held = size_min(count, size - at);
            ok = archive_values(sweep, choice->name, choice->choices, start, held, values, error);
        }
        run = size_min(count - i, period - (first + i) % period);
        memset(met + i, ok && condition_holds(choice, word_set_of(values[at - start]), condition),
               run);
    }
    free(values);
    return ok;
}
