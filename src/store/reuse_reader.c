#include "store/reuse_reader.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    HELD_VALUES = 1 << 15
};

struct stored_column {
    size_t param;
    hid_t dataset;
    size_t size, period;
    size_t start, count; /* of the dataset's values that are held */
    double *held;
    double *block; /* a value for each loaded case */
};

/* Cases along an axis of a later version would look alike. */
static bool knows_axes(const struct stored_sweep *sweep, struct error *error) {
    char *axes = h5_copy_text(sweep->group, "axes"), *rest;
    const char *name = strtok_r(axes, " ", &rest);
    while (name && (strcmp(name, "sample") == 0 || model_param_index(sweep->model, name) >= 0))
        name = strtok_r(NULL, " ", &rest);
    const bool ok =
        !name || FAIL(error, "%s: sweep '%s' has the axis '%s', which this rollsweep lacks",
                      sweep->path, sweep->name, text_excerpt(name).text);
    free(axes);
    return ok;
}

static void add_column(struct case_reader *reader, size_t param, size_t period) {
    const struct stored_sweep *sweep = reader->sweep;
    const char *name = sweep->model->params[param].name;
    const size_t size = h5_size(sweep->group, name);
    reader->columns[reader->column_count++] = (struct stored_column){
        .param = param,
        .dataset = archive_hold(sweep, name),
        .size = size,
        .period = size_max(period, 1),
        .held = memory_zeroed(size_min(size, HELD_VALUES), sizeof(double)),
        .block = memory_zeroed(REUSE_BLOCK, sizeof(double)),
    };
}

bool reuse_reader_open(struct case_reader *reader, const struct stored_sweep *sweep, bool *varies,
                       struct error *error) {
    const size_t count = sweep->model->param_count;
    *reader = (struct case_reader){.sweep = sweep,
                                   .params = memory_zeroed(count, sizeof *reader->params),
                                   .changed = memory_zeroed(count, sizeof *reader->changed),
                                   .columns = memory_zeroed(count, sizeof *reader->columns)};
    struct stored_case first;
    if (!knows_axes(sweep, error) || !archive_case(sweep, 0, &first, error))
        return false;
    size_t *periods = memory_zeroed(count, sizeof *periods);
    const bool ok = archive_periods(sweep, periods, error);
    for (size_t p = 0; p < count; p++) {
        reader->params[p] = first.params[p];
        varies[p] = first.varies[p];
        if (varies[p])
            add_column(reader, p, periods[p]);
    }
    model_derive(sweep->model, reader->params, NULL);
    free(periods);
    archive_case_free(&first);
    return ok;
}

void reuse_reader_close(struct case_reader *reader) {
    for (size_t c = 0; c < reader->column_count; c++) {
        h5_close(reader->columns[c].dataset);
        free(reader->columns[c].held);
        free(reader->columns[c].block);
    }
    free(reader->columns);
    free(reader->changed);
    free(reader->params);
}

static bool load_column(const struct stored_sweep *sweep, struct stored_column *column,
                        size_t first, size_t count, struct error *error) {
    const struct param *param = &sweep->model->params[column->param];
    size_t at = first / column->period % column->size,
           left = column->period - first % column->period;
    for (size_t i = 0; i < count; i++) {
        if (at < column->start || at >= column->start + column->count) {
            column->start = at - at % HELD_VALUES;
            column->count = size_min(HELD_VALUES, column->size - column->start);
            if (!archive_values(sweep, param->name, param->choices, column->start, column->count,
                                column->held, error))
                return false;
        }
        column->block[i] = column->held[at - column->start];
        if (--left == 0) {
            left = column->period;
            at = at + 1 == column->size ? 0 : at + 1;
        }
    }
    return true;
}

bool reuse_reader_load(struct case_reader *reader, size_t first, size_t count,
                       struct error *error) {
    for (size_t c = 0; c < reader->column_count; c++)
        if (!load_column(reader->sweep, &reader->columns[c], first, count, error))
            return false;
    return true;
}

void reuse_reader_move(struct case_reader *reader, size_t in_block) {
    for (size_t c = 0; c < reader->column_count; c++) {
        const struct stored_column *column = &reader->columns[c];
        double *param = &reader->params[column->param];
        const double value = column->block[in_block];
        reader->changed[column->param] = *param != value || signbit(*param) != signbit(value);
        *param = value;
    }
    model_derive(reader->sweep->model, reader->params, reader->changed);
}
