#include "config/record.h"

#include "config/cell.h"
#include "curve/curve.h"

#include <string.h>

enum {
    HEADER_ROWS = 4
};

struct record {
    double count, step;
    const struct unit *unit;
};

static bool has_ending(const char *name, const char *ending) {
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, ending) == 0;
}

static bool gives_size(const char *row) {
    return strcasestr(row, "NPTS") && strcasestr(row, "DT");
}

bool record_detect(struct csv *csv, const char *name, bool *record, struct error *error) {
    *record = has_ending(name, ".AT2") || has_ending(name, ".VT2") || has_ending(name, ".DT2");
    while (csv->number < HEADER_ROWS && !csv->ended) {
        if (!csv_next_row(csv, error))
            return false;
        if (*record && gives_size(csv->row))
            return true;
    }
    *record |= gives_size(csv->row) && !csv_uncomment(csv);
    if (!*record)
        csv_return_to(csv, 0);
    return true;
}

static bool scan_after(const char **at, const char *skipped, double *value) {
    *at += strspn(*at, skipped);
    return cell_scan_decimal(at, '.', NULL, value);
}

/* "NPTS= 3930, DT= .0050 SEC", or "3930 .0050 NPTS, DT". */
static bool scan_size(const char *row, struct record *record) {
    if (!gives_size(row))
        return false;
    const char *count = strcasestr(row, "NPTS") + 4, *step = strcasestr(row, "DT") + 2;
    if (scan_after(&count, " \t=:", &record->count))
        return scan_after(&step, " \t=:", &record->step) &&
               (!*(step += strspn(step, " \t")) || strchr("Ss,;", *step));
    return scan_after(&row, " \t", &record->count) && scan_after(&row, " \t,", &record->step);
}

static bool read_size(const struct csv *csv, struct record *record, struct error *error) {
    if (!scan_size(csv->row, record))
        return FAIL(error, "a PEER record has four lines of header, and the last is like "
                           "'NPTS= 3930, DT= .0050 SEC' or '3930 .0050 NPTS, DT'");
    if (record->count != floor(record->count) || record->count < CURVE_MIN_POINTS ||
        record->count > CURVE_MAX_POINTS)
        return FAIL(error, "NPTS is %.10g, and a curve has %d to %d points", record->count,
                    CURVE_MIN_POINTS, CURVE_MAX_POINTS);
    return (record->step > 0 && isfinite(record->step * record->count)) ||
           FAIL(error, "DT is %.6g, and it must be a positive time", record->step);
}

/* From a row such as "ACCELERATION TIME SERIES IN UNITS OF G". */
static bool read_stated_unit(const char *row, const struct unit **unit, struct error *error) {
    const char *stated = strcasestr(row, "UNITS OF ");
    if (!stated)
        return true;
    stated += strlen("UNITS OF ");
    stated += strspn(stated, " ");
    char word[32] = "";
    memcpy(word, stated, size_min(strcspn(stated, " \t,.;"), sizeof word - 1));
    return unit_read_measured(word, unit, error);
}

/* Played as shaking, the velocities or displacements that come with each record would be wrong. */
static bool read_unit(struct csv *csv, const char *name, const struct unit **unit,
                      struct error *error) {
    const size_t last = csv->number;
    csv_return_to(csv, last - 1);
    csv->number = size_max(csv->number, 1);
    if (!read_stated_unit(csv->row, unit, error))
        return false;
    if (*unit ? strcmp((*unit)->si, "m/s^2") != 0
              : has_ending(name, ".VT2") || has_ending(name, ".DT2") ||
                    strcasestr(csv->row, "VELOCITY") || strcasestr(csv->row, "DISPLACEMENT"))
        return FAIL(error,
                    "this record holds no accelerations, as shaking needs and the .AT2 file has; "
                    "to read it all the same, give the curve %s%s",
                    *unit ? "y_unit: " : "a 'y_unit'", *unit ? (*unit)->name : "");
    *unit = *unit ? *unit : unit_find_measured("g");
    csv->number = last;
    return true;
}

static bool read_values(const char *row, const struct record *record, struct points *points,
                        struct error *error) {
    const bool wanted = (double)points->count < record->count;
    for (const char *at = row; *(at += strspn(at, " \t"));) {
        const char *start = at;
        double value;
        /* In fixed columns, a minus may take the last space. */
        if (!cell_scan_decimal(&at, '.', record->unit, &value) || !strchr(" \t-", *at))
            return FAIL(error, "'%.*s' is not a finite number like .1234E-02",
                        (int)size_min(strcspn(start, " \t"), 40), start);
        if ((double)points->count < record->count)
            points_add(points, (double)points->count * record->step, value);
        else if (value != 0 || !wanted) /* zeros may fill the last row */
            return FAIL(error, "there are more values than NPTS = %.0f", record->count);
    }
    return true;
}

bool record_read(struct csv *csv, const struct curve_file *how, struct points *points,
                 struct error *error) {
    struct record record = {.unit = how->units[CURVE_Y]};
    if (!read_size(csv, &record, error))
        return false;
    if (how->columns[CURVE_X] || how->columns[CURVE_Y] || how->units[CURVE_X] || how->max_step)
        return FAIL(error, "this is a PEER record, which has no columns and even steps in seconds; "
                           "remove 'x', 'y', 'x_unit' and 'max_step' from the curve");
    if (!record.unit && !read_unit(csv, how->name, &record.unit, error))
        return false;
    csv->forward_only = true;
    while (!csv->ended)
        if (!csv_next_row(csv, error) || !read_values(csv->row, &record, points, error))
            return false;
    csv->number--;
    return (double)points->count == record.count ||
           FAIL(error, "the record ends after %s, but NPTS = %.0f",
                text_count(points->count, "value").text, record.count);
}
