#include "plan/plan.h"

#include "model/create.h"
#include "study/study.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

void cursor_move(struct cursor *cursor, const struct sweep *sweep, size_t index,
                 const double *point) {
    const bool fresh = cursor->sweep != sweep;
    if (fresh) {
        cursor_free(cursor);
        cursor->sweep = sweep;
        cursor->params = memory_zeroed(sweep->model->param_count, sizeof *cursor->params);
        cursor->changed = memory_zeroed(sweep->model->param_count, sizeof *cursor->changed);
        cursor->point = memory_zeroed(sweep->sample.dimensions, sizeof *cursor->point);
        memcpy(cursor->params, sweep->fixed, sweep->model->param_count * sizeof *cursor->params);
    }

    const struct sample *sample = &sweep->sample;
    if (sample->count) {
        if (!point) {
            sample_points(sample, index, 1, cursor->point);
            point = cursor->point;
        }
        for (size_t d = 0; d < sample->dimensions; d++) {
            cursor->params[sample->sampled[d].param] = point[d];
            cursor->changed[sample->sampled[d].param] = true;
        }
        index /= sample->count;
    }
    for (size_t a = sweep->axis_count; a-- > 0;) {
        const struct axis *axis = &sweep->axes[a];
        const size_t on_axis = index % axis->count;
        index /= axis->count;
        cursor->changed[axis->param] = fresh || on_axis != cursor->indices[a];
        if (cursor->changed[axis->param])
            cursor->params[axis->param] = axis_value(axis, on_axis);
        cursor->indices[a] = on_axis;
    }
    model_derive(sweep->model, cursor->params, fresh ? NULL : cursor->changed);
}

void cursor_free(struct cursor *cursor) {
    free(cursor->params);
    free(cursor->changed);
    free(cursor->point);
    *cursor = (struct cursor){0};
}

bool sweep_create_model(struct sweep *sweep, const char *name, const struct recipe *recipe,
                        struct recipe_fault *fault) {
    const struct model *model = sweep->model = study_create(name, recipe, fault);
    if (!model)
        return false;
    sweep->study = recipe_format(recipe);
    sweep->fixed = memory_zeroed(model->param_count, sizeof *sweep->fixed);
    sweep->columns = memory_zeroed(model->result_count, sizeof *sweep->columns);
    sweep->tracks.rows = memory_zeroed(model->series_count, sizeof *sweep->tracks.rows);
    sweep->words = memory_zeroed(model->param_count, sizeof *sweep->words);
    model_presets(model, sweep->fixed);
    model_words(model, sweep->fixed, sweep->words);
    for (size_t s = 0; s < model->series_count; s++)
        sweep->tracks.rows[s] = model->series[s].rows;
    return true;
}

bool sweep_study(struct sweep *sweep, const struct recipe *recipe, struct recipe_fault *fault) {
    char *study = recipe_format(recipe);
    const bool same = strcmp(study, sweep->study) == 0;
    free(sweep->study);
    sweep->study = study;
    struct model *model = same ? NULL : study_create(sweep->model->name, recipe, fault);
    if (!model)
        return same;
    sweep->fixed = memory_resize(sweep->fixed, model->param_count, sizeof *sweep->fixed);
    sweep->words = memory_resize(sweep->words, model->param_count, sizeof *sweep->words);
    sweep->columns = memory_resize(sweep->columns, model->result_count, sizeof *sweep->columns);
    for (size_t p = sweep->model->param_count; p < model->param_count; p++) {
        sweep->fixed[p] = NAN;
        sweep->words[p] = 0;
    }
    model_free(sweep->model);
    sweep->model = model;
    return true;
}

unsigned sweep_formula_axes(const struct sweep *sweep, size_t param) {
    const struct param *params = sweep->model->params;
    unsigned axes = 0;
    for (const int *source = params[param].sources; source && *source >= 0; source++) {
        if (params[*source].searched)
            return 0;
        for (size_t a = 0; a < sweep->axis_count; a++)
            axes |= (unsigned)(sweep->axes[a].param == *source) << a;
        for (size_t d = 0; d < sweep->sample.dimensions; d++)
            axes |= (unsigned)(sweep->sample.sampled[d].param == *source) << sweep->axis_count;
    }
    return sweep->sample.reduced && axes >> sweep->axis_count ? 0 : axes;
}

bool sweep_meets(const struct sweep *sweep, struct condition condition) {
    return model_meets(sweep->model, sweep->words, condition);
}

bool sweep_records(const struct sweep *sweep, size_t series, size_t quantity) {
    const struct quantity *about = &sweep->model->series[series].quantities[quantity];
    return sweep->tracks.count && sweep->tracks.rows[series] && !about->dropped &&
           sweep_meets(sweep, about->needs);
}

void sweep_remove_axis(struct sweep *sweep, struct axis *axis) {
    free(axis->list);
    sweep->axis_count--;
    memmove(axis, axis + 1, (size_t)(sweep->axes + sweep->axis_count - axis) * sizeof *axis);
}

static int compare_sizes(const void *a, const void *b) {
    const size_t x = *(const size_t *)a, y = *(const size_t *)b;
    return (x > y) - (x < y);
}

void sweep_sort_tracks(struct sweep *sweep) {
    struct tracks *tracks = &sweep->tracks;
    qsort(tracks->list, tracks->count, sizeof *tracks->list, compare_sizes);
    size_t kept = 0;
    for (size_t i = 0; i < tracks->count; i++)
        if (!kept || tracks->list[i] != tracks->list[kept - 1])
            tracks->list[kept++] = tracks->list[i];
    tracks->count = kept;
}

/* Along an axis of `count` values that are `period` cases apart. */
static void merge_cases(struct sweep *sweep, size_t count, size_t period) {
    struct tracks *tracks = &sweep->tracks;
    sweep->cases /= count;
    if (!tracks->list) {
        tracks->count = size_min(tracks->count, sweep->cases);
        return;
    }
    for (size_t *index = tracks->list; index < tracks->list + tracks->count; index++)
        *index = *index / (period * count) * period + *index % period;
    sweep_sort_tracks(sweep);
}

/* A Saltelli row's point that differed from the first in this dimension alone now is the first. */
static void drop_dimension(struct sweep *sweep, size_t dimension) {
    struct tracks *tracks = &sweep->tracks;
    const size_t size = sample_row_size(&sweep->sample), gone = dimension + 1;
    sample_drop(&sweep->sample, dimension);
    if (sample_row_size(&sweep->sample) == size)
        return;
    sweep->cases -= sweep->cases / size;
    if (!tracks->list) {
        tracks->count = size_min(tracks->count, sweep->cases);
        return;
    }
    for (size_t *index = tracks->list; index < tracks->list + tracks->count; index++) {
        const size_t member = *index % size;
        *index = *index / size * (size - 1) + (member == gone ? 0 : member - (member > gone));
    }
    sweep_sort_tracks(sweep);
}

void sweep_drop_param(struct sweep *sweep, int param) {
    struct sample *sample = &sweep->sample;
    sweep->fixed[param] = sweep->model->params[param].preset;
    for (size_t d = sample->dimensions; d-- > 0;)
        if (sample->sampled[d].param == param)
            drop_dimension(sweep, d);
    if (sample->count && !sample->dimensions) {
        merge_cases(sweep, sample->count, 1);
        sample_free(sample);
        *sample = (struct sample){0};
    }
    size_t period = size_max(sample->count, 1);
    for (size_t a = sweep->axis_count; a-- > 0;) {
        struct axis *axis = &sweep->axes[a];
        if (axis->param == param) {
            merge_cases(sweep, axis->count, period);
            sweep_remove_axis(sweep, axis);
            return;
        }
        period *= axis->count;
    }
}

void sweep_choose_columns(struct sweep *sweep) {
    const struct model *model = sweep->model;
    sweep->column_count = 0;
    for (size_t r = 0; r < model->result_count; r++)
        if (!model->results[r].dropped && sweep_meets(sweep, model->results[r].needs))
            sweep->columns[sweep->column_count++] = (int)r;
    sweep->fields = (struct fields){0};
    sweep->reducer = NULL;
    if (sweep->sample.reduced) {
        sweep->reducer =
            reducer_create(model, sweep->columns, sweep->column_count, sweep->sample.count);
        fields_add_reduced(&sweep->fields, sweep->reducer);
    }
    for (size_t c = 0; !sweep->reducer && c < sweep->column_count; c++)
        fields_add_result(&sweep->fields, &model->results[sweep->columns[c]]);
}

size_t sweep_members(const struct sweep *sweep) {
    return sweep->sample.reduced ? sweep->sample.count : 1;
}

size_t sweep_points(const struct sweep *sweep) {
    return sweep->cases / sweep_members(sweep);
}

size_t sweep_tracked_case(const struct sweep *sweep, size_t slot) {
    const struct tracks *tracks = &sweep->tracks;
    if (tracks->list)
        return tracks->list[slot];
    const size_t gaps = tracks->count - 1;
    return gaps ? (size_t)(((unsigned __int128)slot * (sweep->cases - 1) + gaps / 2) / gaps) : 0;
}

size_t sweep_slot_from(const struct sweep *sweep, size_t index) {
    size_t low = 0, high = sweep->tracks.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (sweep_tracked_case(sweep, middle) < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t common_divisor(size_t a, size_t b) {
    return b ? common_divisor(b, a % b) : a;
}

size_t sweep_scattered_case(const struct sweep *sweep, size_t nth) {
    size_t stride = (size_t)(0.6180339887498949 * (double)sweep->cases) + 1;
    while (common_divisor(stride, sweep->cases) != 1)
        stride++;
    return (size_t)((unsigned __int128)nth * stride % sweep->cases);
}

size_t plan_cases(const struct plan *plan) {
    size_t cases = 0;
    for (size_t s = 0; s < plan->count; s++)
        cases += plan->sweeps[s].cases;
    return cases;
}

void plan_free(struct plan *plan) {
    for (size_t s = 0; s < plan->count; s++) {
        struct sweep *sweep = &plan->sweeps[s];
        for (size_t a = 0; a < sweep->axis_count; a++)
            free(sweep->axes[a].list);
        free(sweep->tracks.list);
        free(sweep->tracks.rows);
        free(sweep->columns);
        fields_free(&sweep->fields);
        reducer_free(sweep->reducer);
        free(sweep->words);
        free(sweep->fixed);
        free(sweep->model_text);
        free(sweep->study);
        sample_free(&sweep->sample);
        model_free(sweep->model);
    }
    free(plan->sweeps);
    *plan = (struct plan){0};
}
