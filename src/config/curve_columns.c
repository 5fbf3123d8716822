#include "config/curve_columns.h"

#include "config/cell.h"

#include <string.h>

static const char *const keys[CURVE_AXES] = {"x", "y"};
static const size_t NOWHERE = CSV_MAX_CELLS;

static bool is_named(const char *column) {
    return column && !cell_is_digits(column);
}

static bool is_heading(const void *context, const char *cell) {
    const struct curve_file *how = context;
    const struct heading heading = sheet_parse_heading(cell);
    for (size_t axis = 0; axis < CURVE_AXES; axis++)
        if (is_named(how->columns[axis]) && sheet_names_heading(how->columns[axis], &heading))
            return true;
    return false;
}

static bool is_value(const void *context UNUSED, const char *cell) {
    return cell_is_number(cell);
}

/* A heading that is spelled just so goes before one such as "T" for "t". */
static size_t count_named(const struct sheet *sheet, const char *typed, size_t *place) {
    size_t count = 0;
    for (int exact = 1; exact >= 0 && !count; exact--)
        for (size_t c = sheet->width; c-- > 0;) {
            const struct heading *heading = &sheet->columns[c].heading;
            if (exact ? strcmp(typed, heading->text) == 0 : sheet_names_heading(typed, heading)) {
                *place = c;
                count++;
            }
        }
    return count;
}

static size_t place_of(const struct sheet *sheet, const struct curve_file *how, size_t axis) {
    const char *typed = how->columns[axis];
    size_t place = 0;
    if (is_named(typed))
        return count_named(sheet, typed, &place) ? place : NOWHERE;
    if (typed)
        return size_min(strtoul(typed, NULL, 10) - 1, NOWHERE);
    /* Past an index, as pandas and R write one. */
    while (sheet->header.row && place + CURVE_AXES < sheet->width &&
           sheet_is_unnamed(&sheet->columns[place].heading))
        place++;
    return place + axis;
}

static void choose(struct sheet *sheet) {
    const struct curve_file *how = sheet->vocabulary.context;
    const size_t x = place_of(sheet, how, CURVE_X), y = place_of(sheet, how, CURVE_Y);
    for (size_t c = 0; c < sheet->width; c++)
        sheet->columns[c].wanted = c == x || c == y;
}

static bool refuse_missing(const struct sheet *sheet, const char *typed, size_t axis,
                           struct error *error) {
    if (!is_named(typed))
        return FAIL(error, "%s: the table has %s, so there is no column %s", keys[axis],
                    text_count(sheet->width, "column").text,
                    typed ? text_excerpt(typed).text : "for it");
    if (!sheet->header.row)
        return FAIL(error, "%s: no header names a column '%s'; give its number instead, from 1",
                    keys[axis], text_excerpt(typed).text);
    const char *headings[CSV_MAX_CELLS + 1] = {NULL};
    for (size_t c = 0, count = 0; c < sheet->width; c++)
        if (*sheet->columns[c].heading.text)
            headings[count++] = sheet->columns[c].heading.text;
    return FAIL(error, "%s: there is no column '%s'; %s", keys[axis], text_excerpt(typed).text,
                text_suggest(typed, headings).text);
}

/* The end of a heading such as height_mm, "t in ms" or acc_cm_s2, if that is a unit. */
static struct phrase trailing_unit(const char *heading) {
    struct phrase tail = {""};
    for (const char *word = heading; *word; word += *word != '\0') {
        text_copy(tail.text, sizeof tail.text, word);
        tail.text[strcspn(tail.text, "}>")] = '\0';
        for (char *c = tail.text; (c = strchr(c, '_')) != NULL;)
            *c = '/';
        /* A single letter is rather a symbol: h for a height. */
        const bool symbol = !word[1] && (*word != 'g' || word == heading);
        if (!symbol && unit_find_measured(tail.text))
            return tail;
        word += strcspn(word, " _/.,:{<");
    }
    return (struct phrase){""};
}

static bool read_heading_unit(const struct heading *heading, const struct unit **unit,
                              struct error *error) {
    if (*heading->unit) {
        const char *last = heading->unit + strlen(heading->unit); /* of "Height (left) (mm)" */
        while (last > heading->unit && !strchr("([", last[-1]))
            last--;
        *unit =
            heading->unit + strcspn(heading->unit, ")]") < last ? unit_find_measured(last) : NULL;
        return *unit || unit_read_measured(heading->unit, unit, error);
    }
    const struct phrase tail = trailing_unit(heading->text);
    *unit = unit_find_measured(tail.text);
    return (strcasecmp(tail.text, "min") != 0 && strcasecmp(tail.text, "in") != 0) ||
           FAIL(error, "'%s' may be a unit or a word", tail.text);
}

static bool read_unit(struct sheet *sheet, struct curve_column *column, struct error *error) {
    const struct sheet_column *own = &sheet->columns[column->place];
    if ((*own->heading.unit || !*own->unit_cell) &&
        !read_heading_unit(&own->heading, &column->unit, error))
        return false;
    if (!*own->unit_cell)
        return true;
    const struct unit *in_heading = column->unit;
    const bool ok = unit_read_measured(own->unit_cell, &column->unit, error) &&
                    (!in_heading || in_heading == column->unit ||
                     FAIL(error, "this row gives another unit, '%s'", own->unit_cell));
    if (!ok)
        sheet->csv.number = sheet->units_row;
    return ok;
}

static bool find_column(struct sheet *sheet, const struct curve_file *how, size_t axis,
                        struct curve_column *column, struct error *error) {
    const char *typed = how->columns[axis];
    *column = (struct curve_column){.place = place_of(sheet, how, axis), .unit = how->units[axis]};
    if (column->place >= sheet->width)
        return refuse_missing(sheet, typed, axis, error);
    if (is_named(typed) && count_named(sheet, typed, &column->place) > 1)
        return FAIL(error, "%s: several columns are called '%s'; give the number of one, from 1",
                    keys[axis], text_excerpt(typed).text);
    const char *heading = sheet->columns[column->place].heading.text;
    if (*heading)
        text_append(&column->label, "column '%s'", text_excerpt(heading).text);
    else
        text_append(&column->label, "column %zu", column->place + 1);
    if (column->unit || read_unit(sheet, column, error))
        return true;
    const struct error cause = *error;
    return FAIL(error, "%s: %s; '%s_unit' in the curve overrides the file, and 1 converts nothing",
                column->label.text, cause.text, keys[axis]);
}

/* Above bare numbers, a title is the only place for their units. */
static bool refuse_units_in_titles(struct sheet *sheet, struct error *error) {
    for (size_t row = 1; row < sheet->header.data_row; row++) {
        const struct unit *unit = unit_mentioned(sheet->csv.kept[row - 1]);
        if (unit) {
            sheet->csv.number = row;
            return FAIL(error,
                        "this row mentions the unit %s, but is no header with a cell for each "
                        "column; give 'x_unit' and 'y_unit' in the curve",
                        unit->name);
        }
    }
    return true;
}

bool curve_columns_find(struct sheet *sheet, const struct curve_file *how,
                        struct curve_column *columns, struct error *error) {
    const bool named = is_named(how->columns[CURVE_X]) || is_named(how->columns[CURVE_Y]);
    sheet->vocabulary = (struct vocabulary){is_heading, is_value, how, .by_place = !named};
    sheet->choose = choose;
    if (!sheet_open(sheet, error))
        return false;
    const size_t row = sheet->csv.number;
    sheet->csv.number = size_max(sheet->header.row ? sheet->header.row : sheet->header.data_row, 1);
    if (!sheet->width && !named)
        return FAIL(error, "there are no points; a curve needs two columns of numbers");
    for (size_t axis = 0; axis < CURVE_AXES; axis++)
        if (!find_column(sheet, how, axis, &columns[axis], error))
            return false;
    if (columns[CURVE_X].place == columns[CURVE_Y].place)
        return FAIL(error, "%s is both x and y; give 'x' and 'y' a column each",
                    columns->label.text);
    if (!sheet->header.row && !how->units[CURVE_X] && !how->units[CURVE_Y] &&
        !refuse_units_in_titles(sheet, error))
        return false;
    sheet->csv.number = row;
    return true;
}

void curve_columns_warn(const struct sheet *sheet, const struct curve_file *how,
                        const struct curve_column *columns) {
    if (!how->columns[CURVE_Y] && sheet->width > columns[CURVE_Y].place + 1)
        error_warn("%s has %zu columns; x is %s and y is %s, unless the curve gives 'x' and 'y'",
                   how->name, sheet->width, columns[CURVE_X].label.text,
                   columns[CURVE_Y].label.text);
    bool converted = false;
    for (size_t axis = 0; axis < CURVE_AXES; axis++) {
        const struct unit *unit = columns[axis].unit;
        converted |= unit != NULL;
        if (unit && (unit->power || unit->factor) && !how->units[axis])
            error_warn("%s: converted %s from %s to %s", how->name, columns[axis].label.text,
                       unit->name, unit->si);
    }
    sheet_warn(sheet, how->name, converted);
}
