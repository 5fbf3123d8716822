#include "config/sheet.h"

#include "config/cell.h"
#include "util/memory.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_ROWS_BEFORE_DATA = 2000
};

/* As East Asian keyboards write them. */
static void narrow_brackets(char *text) {
    for (char *at = text; *at; at++)
        if (strncmp(at, "\uff08", 3) == 0 || strncmp(at, "\uff09", 3) == 0) {
            *at = at[2] == '\x88' ? '(' : ')';
            memmove(at + 1, at + 3, strlen(at + 3) + 1);
        }
}

struct heading sheet_parse_heading(const char *cell) {
    struct heading heading = {0};
    text_copy(heading.text, sizeof heading.text, cell);
    narrow_brackets(heading.text);
    cell = heading.text; /* so that a heading which was cut names itself */
    const char *open = cell + strcspn(cell, "([");
    size_t length = size_min((size_t)(open - cell), sizeof heading.name - 1);
    while (length && isspace((unsigned char)cell[length - 1]))
        length--;
    for (size_t i = 0; i < length; i++)
        heading.name[i] = strchr(" -\r\n", cell[i]) ? '_' : (char)tolower((unsigned char)cell[i]);
    if (*open) {
        const size_t rest = strlen(open + 1);
        const bool closed = rest && strchr(")]", open[rest]);
        snprintf(heading.unit, sizeof heading.unit, "%.*s", (int)(rest - closed), open + 1);
    }
    return heading;
}

bool sheet_names_heading(const char *typed, const struct heading *heading) {
    const struct heading listed = sheet_parse_heading(typed);
    return *heading->text && strcmp(listed.name, heading->name) == 0 &&
           (!*listed.unit || strcmp(listed.unit, heading->unit) == 0);
}

/* pandas reads a column without a heading as "Unnamed: 0", and saves it so. */
bool sheet_is_unnamed(const struct heading *heading) {
    return !*heading->text || strncmp(heading->text, "Unnamed: ", 9) == 0;
}

static bool split(struct sheet *sheet, struct error *error) {
    return csv_split(&sheet->csv, sheet->header.delimiter, error);
}

static bool is_value(const struct sheet *sheet, size_t column) {
    return sheet->vocabulary.is_value(sheet->vocabulary.context, csv_cell(&sheet->csv, column));
}

static bool has_wanted_value(const struct sheet *sheet) {
    for (size_t c = 0; c < sheet->width; c++)
        if (sheet->columns[c].wanted && is_value(sheet, c))
            return true;
    return false;
}

/* The row's first character that is no space. */
static const char *row_start(const struct sheet *sheet) {
    return sheet->csv.row + strspn(sheet->csv.row, " ");
}

static bool is_marked(const struct sheet *sheet) {
    return *row_start(sheet) == '#' || *row_start(sheet) == '%';
}

static bool read_headings(struct sheet *sheet, struct error *error) {
    struct csv *csv = &sheet->csv;
    csv_return_to(csv, sheet->header.row);
    csv_uncomment(csv);
    sheet->undelimited =
        sheet->header.delimiter != ' ' && !strchr(csv->row, sheet->header.delimiter);
    if (!csv_split_headings(csv, sheet->header.delimiter, error))
        return false;
    sheet->width = csv->count;
    for (size_t c = 0; c < sheet->width; c++) {
        sheet->columns[c].heading = sheet_parse_heading(csv->cells[c]);
        sheet->columns[c].wanted =
            sheet->vocabulary.is_heading(sheet->vocabulary.context, csv->cells[c]);
    }
    if (sheet->choose)
        sheet->choose(sheet);
    return true;
}

/* Splits the row without its comment mark. A lone % may be a unit instead. */
static bool split_as_units(struct sheet *sheet, bool *commented, struct error *error) {
    struct csv *csv = &sheet->csv;
    const bool percent =
        !sheet->header.commented && split(sheet, error) && strcmp(csv_cell(csv, 0), "%") == 0;
    const bool missing = split(sheet, error) && cell_is_missing(csv_cell(csv, 0));
    *commented = !percent && !missing && csv_uncomment(csv);
    return split(sheet, error);
}

/* What the wanted cells of a row say of it being a row of units. "1" may be a unit or a value, and
 * "-" a unit or a missing value. */
struct evidence {
    size_t units, dashes, ones, values, others;
};

static struct evidence weigh_units(const struct sheet *sheet) {
    struct evidence evidence = {0};
    for (size_t c = 0; c < sheet->width; c++) {
        const char *cell = csv_cell(&sheet->csv, c);
        if (!sheet->columns[c].wanted || !*cell)
            continue;
        if (strcmp(cell, "1") == 0)
            evidence.ones++;
        else if (is_value(sheet, c))
            evidence.values++;
        else if (unit_find(cell) && cell_is_missing(cell))
            evidence.dashes++;
        else if (unit_find(cell))
            evidence.units++;
        else
            evidence.others++;
    }
    return evidence;
}

static bool take_units(struct sheet *sheet, struct error *error) {
    const struct csv *csv = &sheet->csv;
    if (sheet->units_row)
        return FAIL(error, "this is a second row of units, after row %zu; keep one",
                    sheet->units_row);
    if (csv->count > sheet->width || (sheet->header.delimiter == ' ' && csv->count < sheet->width))
        return FAIL(error,
                    "this row has %s for %s; give each column one, with - for none and brackets "
                    "round several words",
                    text_count(csv->count, "unit").text, text_count(sheet->width, "column").text);
    sheet->units_row = csv->number;
    for (size_t c = 0; c < csv->count; c++)
        text_copy(sheet->columns[c].unit_cell, sizeof sheet->columns[c].unit_cell, csv->cells[c]);
    return true;
}

/* Units above the header would otherwise pass for a title. */
static bool read_units_above(struct sheet *sheet, struct error *error) {
    bool commented;
    csv_return_to(&sheet->csv, sheet->header.row - 1);
    if (!split_as_units(sheet, &commented, error))
        return true;
    const struct evidence evidence = weigh_units(sheet);
    const bool titled = evidence.values || sheet->csv.count > sheet->width ||
                        (evidence.others && sheet->csv.count < sheet->width);
    const bool lone = sheet->csv.count == 1 && !unit_mentioned(sheet->csv.row);
    return !evidence.units || titled || lone || take_units(sheet, error);
}

/* Stops at the first row of data, or at the end. */
static bool read_units_below(struct sheet *sheet, struct error *error) {
    struct csv *csv = &sheet->csv;
    csv_return_to(csv, sheet->header.row);
    while (csv->number < MAX_ROWS_BEFORE_DATA) {
        bool commented;
        if (!csv_next_row(csv, error))
            return false;
        if (csv->ended)
            break;
        if (!split_as_units(sheet, &commented, error))
            continue; /* sheet_next tells, unless it is a comment */
        const struct evidence found = weigh_units(sheet);
        /* A comment with a word for each column may hold units that we do not know. */
        const bool aligned = commented && found.others && csv->count == sheet->width &&
                             !(sheet->undelimited && strchr(csv->row, ' '));
        if (!found.values && (found.units || (found.dashes && !found.ones) || aligned)) {
            if (!take_units(sheet, error))
                return false;
        } else if (!commented && csv->count) {
            break;
        } else if (unit_mentioned(csv->row)) {
            return FAIL(error,
                        "this comment mentions the unit %s; give units in the header, like radius "
                        "(mm), or one to a column in a row of their own",
                        unit_mentioned(csv->row)->name);
        }
    }
    return true;
}

/* Whether the row starts like "1",9.8: with quotes that a number does not get. */
static bool has_row_name(const struct sheet *sheet) {
    const char *row = sheet->csv.row, *second = strchr(row, sheet->header.delimiter);
    return *row == '"' && second && (second[1] != '"' || !cell_is_number(csv_cell(&sheet->csv, 1)));
}

/* R writes no heading over its row names, and between spaces pandas' empty one shows only as an
 * indent. The current row is the first of data. */
static void add_index_column(struct sheet *sheet) {
    const struct csv *csv = &sheet->csv;
    const bool indented = sheet->header.delimiter == ' ' && !sheet->header.commented &&
                          *csv->kept[sheet->header.row - 1] == ' ';
    size_t last = sheet->width - 1;
    while (last && !sheet->columns[last].wanted)
        last--;
    if (csv->ended || csv->count != sheet->width + 1 || !cell_is_digits(csv->cells[0]) ||
        !is_value(sheet, last + 1) || !(indented || has_row_name(sheet)))
        return;
    memmove(sheet->columns + 1, sheet->columns, sheet->width++ * sizeof *sheet->columns);
    sheet->columns[0] = (struct sheet_column){0};
}

static bool is_open_ended(const struct sheet *sheet) {
    size_t c = 0;
    while (c < sheet->width && !*sheet->columns[c].heading.text)
        c++;
    while (c < sheet->width && sheet->columns[c].wanted)
        c++;
    while (c < sheet->width && !sheet->columns[c].wanted)
        c++;
    return c == sheet->width;
}

static bool open_bare(struct sheet *sheet, struct error *error) {
    csv_return_to(&sheet->csv, sheet->header.data_row);
    if (!split(sheet, error))
        return false;
    sheet->width = size_max(sheet->csv.count, 2);
    if (sheet->choose)
        sheet->choose(sheet);
    sheet->csv.forward_only = true;
    csv_return_to(&sheet->csv, sheet->header.data_row - 1);
    return true;
}

bool sheet_open(struct sheet *sheet, struct error *error) {
    struct csv *csv = &sheet->csv;
    if (!header_find(csv, &sheet->vocabulary, &sheet->header, error))
        return false;
    if (sheet->header.data_row && !sheet->header.row)
        return open_bare(sheet, error);
    if (!sheet->header.row) {
        csv->number = 1;
        return true;
    }
    if (!read_headings(sheet, error) || !read_units_above(sheet, error) ||
        !read_units_below(sheet, error))
        return false;
    add_index_column(sheet);
    sheet->open_ended = is_open_ended(sheet);
    csv->forward_only = true;
    csv_return_to(csv, sheet->header.row);
    return true;
}

static void skip(struct skipped *skipped, size_t count, size_t first) {
    if (!skipped->count)
        skipped->first = first;
    skipped->count += count;
}

/* For a row that starts with a comment mark. So do a spreadsheet's errors, and labels like #1. */
static bool check_comment(struct sheet *sheet, bool *comment, struct error *error) {
    *comment = !split(sheet, error);
    if (*comment || cell_is_missing(csv_cell(&sheet->csv, 0)))
        return true;
    *comment = sheet->columns[0].wanted || !has_wanted_value(sheet);
    return *comment || isalnum((unsigned char)row_start(sheet)[1]) ||
           FAIL(error,
                "this row may be a comment, or data with the label '%s'; delete the "
                "row, or put the label in quotes",
                text_excerpt(csv_cell(&sheet->csv, 0)).text);
}

static const char *delimiter_name(char delimiter) {
    static const char *const names[] = {"semicolons", "tabs", "commas", "'|'", "spaces"};
    static const char delimiters[] = CSV_DELIMITERS " ";
    return names[strchr(delimiters, delimiter) - delimiters];
}

/* A cell too many or too few explains whatever else is wrong with the row. */
static bool check_width(const struct sheet *sheet, struct error *error) {
    const struct csv *csv = &sheet->csv;
    const char delimiter = sheet->header.delimiter;
    const char *other = strpbrk(csv->row, CSV_DELIMITERS " ");
    if (csv->count == 1 && sheet->width > 1 && sheet->columns[1].wanted && other && other[1] &&
        !strchr(csv->row, delimiter) && other != csv->row)
        return FAIL(error, "the header is separated by %s, but this row by %s; use one delimiter",
                    delimiter_name(delimiter), delimiter_name(*other));
    if (delimiter == ' ' && csv->count != sheet->width &&
        (!sheet->open_ended || (sheet->numeric_end && csv->count < sheet->width)))
        return FAIL(error,
                    "this row has %s and the header %zu; between spaces, write an empty cell as "
                    "\"\" and put several words in quotes",
                    text_count(csv->count, "cell").text, sheet->width);
    /* A remark at the end may run on, over delimiters and numbers. */
    const size_t last = sheet->width - 1;
    bool remark = csv->count > sheet->width && !sheet->columns[last].wanted &&
                  *csv_cell(csv, last) && !cell_is_number(csv_cell(csv, last));
    for (size_t c = sheet->width; c < csv->count; c++) {
        const char *cell = csv->cells[c];
        remark |= *cell == '#' || (isalpha((unsigned char)*cell) && !is_value(sheet, c));
        if (*cell && !(remark && sheet->open_ended))
            return FAIL(error, "'%s' is in column %zu, which has no name in the header%s",
                        text_excerpt(cell).text, c + 1,
                        delimiter == ','
                            ? "; a decimal comma, or a comma in a label, needs quotes or semicolons"
                            : "");
    }
    return true;
}

/* In a single column, "" is how writers tell an empty cell from an empty row. */
static bool is_blank(const struct sheet *sheet) {
    const char *row = sheet->csv.row;
    if (sheet->undelimited && strchr(row, '"'))
        return false;
    return sheet->csv.count == 0 || !row[strspn(row, " " CSV_DELIMITERS)];
}

bool sheet_next(struct sheet *sheet, struct error *error) {
    struct csv *csv = &sheet->csv;
    for (;;) {
        bool comment = false;
        if (!csv_next_row(csv, error))
            return false;
        if (csv->ended)
            return true;
        if (csv->number == sheet->units_row)
            continue;
        if (is_marked(sheet) ? !check_comment(sheet, &comment, error) : !split(sheet, error))
            return false;
        if (comment)
            skip(&sheet->comments, 1, csv->number);
        else if (!is_blank(sheet))
            break;
        else if (csv->number > sheet->units_row &&
                 (sheet->undelimited || strpbrk(csv->row, ",;|\"")))
            skip(&sheet->open_gap, 1, csv->number);
    }
    skip(&sheet->gaps, sheet->open_gap.count, sheet->open_gap.first);
    sheet->open_gap.count = 0;
    const size_t last = sheet->width - 1;
    if (sheet->header.delimiter == ' ' && !sheet->columns[last].wanted && *csv_cell(csv, last))
        sheet->numeric_end = cell_is_number(csv->cells[last]);
    sheet->rows++;
    return check_width(sheet, error);
}

char sheet_usual_mark(const struct sheet *sheet) {
    const char delimiter = sheet->header.delimiter;
    if (sheet->undelimited || delimiter == ',' || delimiter == ' ')
        return '.';
    return delimiter == ';' ? ',' : 0;
}

static void warn_of_units_in_titles(const struct sheet *sheet, const char *name) {
    bool given = sheet->units_row;
    for (size_t c = 0; c < sheet->width; c++)
        given |= *sheet->columns[c].heading.unit != '\0';
    for (size_t row = 1; !given && row < sheet->header.row; row++) {
        const struct unit *unit = unit_mentioned(sheet->csv.kept[row - 1]);
        if (unit)
            error_warn("%s: the title in row %zu mentions the unit %s, but the numbers are read "
                       "as SI; give units in the header, like radius (mm)",
                       name, row, unit->name);
    }
}

void sheet_warn(const struct sheet *sheet, const char *name, bool has_units) {
    if (!has_units)
        warn_of_units_in_titles(sheet, name);
    if (sheet->comments.count)
        error_warn("%s: skipped %s, from row %zu", name,
                   text_count(sheet->comments.count, "comment").text, sheet->comments.first);
    if (sheet->gaps.count)
        error_warn("%s: skipped %s, from row %zu; the rows below move up", name,
                   text_count(sheet->gaps.count, "empty row").text, sheet->gaps.first);
}

void sheet_close(struct sheet *sheet) {
    csv_free(&sheet->csv);
}
