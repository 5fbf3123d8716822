#include "config/table.h"

#include "config/cell.h"
#include "config/columns.h"
#include "util/memory.h"
#include "util/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct table {
    struct sheet sheet;
    struct columns columns;
    struct marks marks;
    word_set *words; /* of the current row */
    struct sample *sample;
    struct error *error;
};

/* A first row of words may have been meant as units. */
static bool refuse_cell(struct table *table, const struct param *param, const char *cell) {
    const struct unit *unit;
    struct error cause = *table->error, as_unit;
    if (table->sheet.rows == 1 && !table->sheet.units_row && !param->choices &&
        !strpbrk(cell, "0123456789") && !cell_is_number(cell) && !cell_is_missing(cell) && *cell)
        error_set(table->error, "%s; if this is a row of units, %s", cause.text,
                  unit_read(cell, param->unit, &unit, &as_unit) ? "it must hold no values"
                                                                : as_unit.text);
    return false;
}

/* Before the other cells, which may depend on them. One that is no word counts as the default. */
static void read_choices(struct table *table) {
    for (size_t c = 0; c < table->sheet.width; c++) {
        const struct column_use *use = &table->columns.uses[c];
        if (use->role != ROLE_PARAMETER || !table->columns.model->params[use->param].choices)
            continue;
        const struct param *param = &table->columns.model->params[use->param];
        double value;
        const bool known = value_parse(param, csv_cell(&table->sheet.csv, c), &value, table->error);
        table->words[use->param] = word_set_of(known ? value : param->preset);
    }
}

/* Whether the row gives no value for a parameter that is switched off in it. */
static bool is_blank(const struct table *table, const struct param *param, const char *cell) {
    return !model_meets(table->columns.model, table->words, param->needs) &&
           (param->choices ? !*cell || cell_is_missing(cell) : !cell_is_number(cell));
}

/* A coordinate has a value in every row, even where that has no effect. */
static double stand_in(const struct param *param) {
    const struct range *range = &param->range;
    if (!isnan(param->preset))
        return param->preset;
    return fmin(fmax(0, range->min + range->above_min), range->max);
}

static bool read_case(struct table *table) {
    const struct csv *csv = &table->sheet.csv;
    double values[CSV_MAX_CELLS];
    size_t count = 0;
    if (!columns_watch(&table->columns, &table->sheet, table->error))
        return false;
    read_choices(table);
    for (size_t c = 0; c < table->sheet.width; c++) {
        const struct column_use *use = &table->columns.uses[c];
        if (use->role != ROLE_PARAMETER)
            continue;
        const struct param *param = &table->columns.model->params[use->param];
        const char *cell = csv_cell(csv, c);
        struct sampled *sampled = &table->sample->sampled[count];
        double *value = &values[count++];
        const bool blank = is_blank(table, param, cell);
        if (blank)
            *value = stand_in(param);
        else if (!cell_read(&table->marks, csv->number, cell, param, use->unit, value,
                            table->error))
            return refuse_cell(table, param, cell);
        sampled->param = use->param;
        sampled->blank = blank && (sampled->blank || table->sample->count == 0);
        sampled->words |= table->words[use->param];
    }
    table->sample->dimensions = count;
    table->sample->count++;
    fwrite(values, sizeof *values, count, table->sample->table); /* checked by the final flush */
    return true;
}

/* The values wait on disk, so that a long table costs no memory. */
static bool open_spool(struct table *table) {
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder)
        folder = "/tmp";
    char *path = path_join(folder, (int)strlen(folder), "/rollsweep-table-XXXXXX");
    const int descriptor = mkstemp(path);
    if (descriptor < 0) {
        error_set(table->error, "cannot make a temporary file in %s: %s; set TMPDIR", folder,
                  strerror(errno));
    } else {
        unlink(path);
        table->sample->table = memory_must(fdopen(descriptor, "w+b"));
    }
    free(path);
    return descriptor >= 0;
}

static bool read_cases(struct table *table) {
    struct sheet *sheet = &table->sheet;
    struct csv *csv = &sheet->csv;
    while (!csv->ended) {
        if (!sheet_next(sheet, table->error) || (!csv->ended && !read_case(table)))
            return false;
    }
    csv->number = sheet->header.row;
    if (table->sample->count == 0)
        return FAIL(table->error, "no case follows the header");
    if (fflush(table->sample->table) != 0 || ferror(table->sample->table))
        return FAIL(table->error, "cannot write a temporary copy: %s; set TMPDIR", strerror(errno));
    return columns_settle(&table->columns, sheet, table->marks.point.row, table->error) &&
           cell_settle_marks(&table->marks, sheet_usual_mark(sheet), &csv->number, table->error);
}

bool table_read(FILE *file, const char *name, const struct model *model, const word_set *words,
                const char *const *ignored, struct sample *sample, struct error *error) {
    struct table *table = memory_zeroed(1, sizeof *table);
    struct sheet *sheet = &table->sheet;
    table->columns.model = model;
    table->columns.param_names = value_param_names(model);
    table->columns.ignored = ignored;
    table->columns.words = words;
    table->words = memory_zeroed(model->param_count, sizeof *words);
    memcpy(table->words, words, model->param_count * sizeof *words);
    table->sample = sample;
    table->error = error;
    sheet->csv.file = file;
    sheet->vocabulary = columns_vocabulary(&table->columns);
    sample->method = SAMPLE_TABLE;
    sample->sampled = memory_zeroed(model->param_count, sizeof *sample->sampled);
    const bool ok = sheet_open(sheet, error) && columns_assign(&table->columns, sheet, error) &&
                    open_spool(table) && read_cases(table);
    if (ok) {
        columns_warn(&table->columns, sheet, name);
        sheet_warn(sheet, name, false);
    } else {
        error_prefix(error, "%s: row %zu: ", name, sheet->csv.number);
    }
    sheet_close(sheet);
    free(table->columns.param_names);
    free(table->words);
    free(table);
    return ok;
}
