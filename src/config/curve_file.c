#include "config/curve_file.h"

#include "config/cell.h"
#include "config/curve_columns.h"
#include "config/record.h"
#include "curve/curve.h"

/* A step is a gap if it is JUMP times as long as the steps around it, but for a few that may be
 * gaps too. Among points at random places, that happens to one step in 20 million. */
enum {
    JUMP = 10,
    AROUND = 16,
    OTHER_GAPS = 2,
};

struct reader {
    struct sheet sheet;
    struct curve_column columns[CURVE_AXES];
    struct marks marks;
    const struct curve_file *how;
    struct points *points;
    size_t *rows;     /* of the points */
    size_t empty_row; /* the first without x and y; other columns may go on for longer */
    struct error *error;
};

static bool read_cell(struct reader *reader, const struct curve_column *column, double *value) {
    const struct csv *csv = &reader->sheet.csv;
    const char *cell = csv_cell(csv, column->place);
    if (!*cell)
        return FAIL(reader->error, "%s is empty, which leaves a gap; fill it in or delete the row",
                    column->label.text);
    const struct param param = {.name = column->label.text, .range = RANGE_ANY};
    return cell_read_measured(&reader->marks, csv->number, cell, &param, column->unit, value,
                              reader->error);
}

static bool require_rising(const struct reader *reader, double x) {
    const size_t count = reader->points->count;
    if (!count || x > reader->points->x[count - 1])
        return true;
    const struct curve_column *column = &reader->columns[CURVE_X];
    return FAIL(reader->error, "%s: %s %s row %zu; x must rise from row to row", column->label.text,
                text_excerpt(csv_cell(&reader->sheet.csv, column->place)).text,
                x == reader->points->x[count - 1] ? "repeats the x of" : "falls below the x of",
                reader->rows[count - 1]);
}

static bool read_point(struct reader *reader) {
    struct sheet *sheet = &reader->sheet;
    const struct curve_column *columns = reader->columns;
    if (!*csv_cell(&sheet->csv, columns[CURVE_X].place) &&
        !*csv_cell(&sheet->csv, columns[CURVE_Y].place)) {
        reader->empty_row = reader->empty_row ? reader->empty_row : sheet->csv.number;
        return true;
    }
    const size_t gap = sheet->gaps.count ? sheet->gaps.first : reader->empty_row;
    if (gap && reader->points->count) {
        sheet->csv.number = gap;
        return FAIL(reader->error, "x and y are empty, which leaves a gap; fill them in or delete "
                                   "the row");
    }
    sheet->gaps.count = reader->empty_row = 0;
    double x, y;
    if (!read_cell(reader, &columns[CURVE_X], &x) || !read_cell(reader, &columns[CURVE_Y], &y) ||
        !require_rising(reader, x))
        return false;
    if (reader->points->count == CURVE_MAX_POINTS)
        return FAIL(reader->error, "too many points; the limit is %d", CURVE_MAX_POINTS);
    reader->rows = memory_grow(reader->rows, reader->points->count, sizeof *reader->rows);
    reader->rows[reader->points->count] = sheet->csv.number;
    points_add(reader->points, x, y);
    return true;
}

/* Of the step that ends at a point. */
static bool is_jump(const struct points *points, size_t end) {
    const double *x = points->x;
    size_t around = 0, alike = 0;
    for (size_t i = end - size_min(end - 1, AROUND); i <= end + AROUND && i < points->count; i++) {
        around += i != end;
        alike += i != end && x[end] - x[end - 1] <= JUMP * (x[i] - x[i - 1]);
        if (alike > OTHER_GAPS)
            return false;
    }
    return around >= AROUND;
}

static bool refuse_jumps(struct reader *reader) {
    const double *x = reader->points->x, limit = reader->how->max_step;
    for (size_t i = 1; i < reader->points->count; i++) {
        const double step = x[i] - x[i - 1];
        const double rounding = 0x1p-51 * (fabs(x[i]) + fabs(x[i - 1]));
        if (limit ? step <= limit + rounding : !is_jump(reader->points, i))
            continue;
        reader->sheet.csv.number = reader->rows[i];
        if (limit)
            return FAIL(reader->error, "x jumps by %.6g, which is a gap since max_step is %.6g",
                        step, limit);
        return FAIL(reader->error,
                    "x jumps by %.6g, over %d times the steps around, so rows seem to be missing; "
                    "to bridge the gap, give the curve a 'max_step' that is longer",
                    step, JUMP);
    }
    return true;
}

static bool read_table(struct reader *reader) {
    struct sheet *sheet = &reader->sheet;
    struct csv *csv = &sheet->csv;
    if (!curve_columns_find(sheet, reader->how, reader->columns, reader->error))
        return false;
    while (!csv->ended)
        if (!sheet_next(sheet, reader->error) || (!csv->ended && !read_point(reader)))
            return false;
    const size_t count = reader->points->count;
    csv->number = count ? reader->rows[count - 1] : size_max(sheet->header.row, 1);
    if (count < CURVE_MIN_POINTS)
        return FAIL(reader->error, "too few points: the table ends after %zu, and a curve needs %d",
                    count, CURVE_MIN_POINTS);
    const char given = reader->how->decimal_mark;
    if (!cell_settle_marks(&reader->marks, (char)(given ? given : sheet_usual_mark(sheet)),
                           &csv->number, reader->error)) {
        error_append(reader->error, "; or give the curve 'decimal: point' or 'decimal: comma'");
        return false;
    }
    if (!refuse_jumps(reader))
        return false;
    curve_columns_warn(sheet, reader->how, reader->columns);
    return true;
}

bool curve_file_read(FILE *file, const struct curve_file *how, struct points *points,
                     struct error *error) {
    struct reader *reader = memory_zeroed(1, sizeof *reader);
    struct csv *csv = &reader->sheet.csv;
    csv->file = file;
    reader->how = how;
    reader->points = points;
    reader->error = error;
    bool record;
    const bool ok = record_detect(csv, how->name, &record, error) &&
                    (record ? record_read(csv, how, points, error) : read_table(reader));
    if (!ok)
        error_prefix(error, "%s: row %zu: ", how->name, csv->number);
    sheet_close(&reader->sheet);
    free(reader->rows);
    free(reader);
    return ok;
}
