#include "config/columns.h"

#include "config/cell.h"
#include "util/memory.h"

#include <ctype.h>
#include <string.h>

static bool is_ignored(const struct columns *columns, const struct heading *heading) {
    for (const char *const *name = columns->ignored; *name; name++)
        if (sheet_names_heading(*name, heading))
            return true;
    return false;
}

/* With a unit that cannot be one, it may be a title: "Gravity (second try)". */
static bool is_heading(const void *context, const char *cell) {
    const struct columns *columns = context;
    const struct heading heading = sheet_parse_heading(cell);
    const int param = model_param_index(columns->model, heading.name);
    const struct unit *unit;
    struct error unused;
    return param >= 0 && !is_ignored(columns, &heading) &&
           unit_read(heading.unit, columns->model->params[param].unit, &unit, &unused);
}

static bool is_value(const void *context, const char *cell) {
    const struct model *model = ((const struct columns *)context)->model;
    double value;
    struct error unused;
    if (cell_is_number(cell))
        return true;
    for (size_t p = 0; p < model->param_count; p++)
        if (model->params[p].choices && value_parse(&model->params[p], cell, &value, &unused))
            return true;
    return false;
}

struct vocabulary columns_vocabulary(const struct columns *columns) {
    return (struct vocabulary){is_heading, is_value, columns, .by_place = false};
}

/* A slip of the fingers away from a parameter's name, a word of one, or one with more behind it. */
static bool is_near_param(const struct columns *columns, const char *name) {
    const struct model *model = columns->model;
    const size_t length = strlen(name);
    for (size_t p = 0; p < model->param_count; p++) {
        if (!model_meets(model, columns->words, model->params[p].needs))
            continue;
        const char *param = model->params[p].name, *part = strstr(param, name);
        const bool word = length >= 2 && part && (part == param || part[-1] == '_') &&
                          (length >= 4 || !part[length] || part[length] == '_');
        if (word || strncmp(name, param, strlen(param)) == 0 ||
            text_distance(name, param) <= size_max(2, strlen(param) / 4))
            return true;
    }
    return false;
}

/* As it stands between double quotes in YAML. */
static struct phrase escaped(const char *text) {
    struct phrase phrase = {""};
    for (char *out = phrase.text; *text && out + 5 < phrase.text + sizeof phrase.text; text++) {
        if (iscntrl((unsigned char)*text)) {
            out += snprintf(out, 5, "\\x%02x", (unsigned char)*text);
            continue;
        }
        if (*text == '"' || *text == '\\')
            *out++ = '\\';
        *out++ = *text;
    }
    return phrase;
}

static bool refuse_unknown(const struct columns *columns, const struct heading *heading,
                           const char *why, struct error *error) {
    return FAIL(error,
                "unknown column '%s' %s: rename it, or skip it with ignore: [\"%s\"] in the "
                "sample; %s",
                text_excerpt(heading->text).text, why, escaped(heading->text).text,
                text_suggest(heading->name, columns->param_names).text);
}

/* An export's header is sweep, case, the parameters, status and the results. Gives the column of
 * its status, or 0 for any other header. */
static size_t find_export_status(const struct sheet *sheet) {
    static const char *const names[] = {"sweep", "case", "status"};
    size_t found = 0;
    for (size_t c = 0; c < sheet->width; c++)
        if (strcmp(sheet->columns[c].heading.text, names[found]) == 0 && ++found == COUNT_OF(names))
            return c;
    return 0;
}

static bool is_status(const char *cell) {
    for (size_t s = 0; s < STATUS_COUNT; s++)
        if (strcmp(cell, status_names[s]) == 0)
            return true;
    return false;
}

static bool is_exported(const struct columns *columns, const char *name, size_t c) {
    static const char *const own[] = {"sweep", "case", "sample", "status", NULL};
    return c <= columns->export_status ? text_find(name, own) >= 0
                                       : model_result_index(columns->model, name) >= 0;
}

static const struct model *owner_of(const char *name) {
    for (size_t m = 0; models[m]; m++)
        if (model_param_index(models[m], name) >= 0 || model_result_index(models[m], name) >= 0)
            return models[m];
    return NULL;
}

static struct column_use choose_use(const struct columns *columns, const struct heading *heading,
                                    size_t c, bool leading) {
    const char *name = heading->name;
    struct column_use use = {.role = ROLE_LABEL, .param = model_param_index(columns->model, name)};
    if (is_ignored(columns, heading))
        use.role = ROLE_IGNORED;
    else if (use.param >= 0)
        use.role = ROLE_PARAMETER;
    else if (sheet_is_unnamed(heading))
        use.role = leading ? ROLE_INDEX : ROLE_UNNAMED;
    else if (columns->export_status && is_exported(columns, name, c))
        use.role = ROLE_EXPORTED;
    else if (columns->export_status && model_result_index(columns->model, name) < 0 &&
             (use.owner = owner_of(name)) != NULL)
        use.role = ROLE_FOREIGN;
    return use;
}

/* "The unit must be 1" would suggest that a variable cannot stand for a length or a frequency. */
static bool read_param_unit(const struct model *model, const struct param *param, const char *text,
                            const struct unit **unit, struct error *error) {
    if (unit_read(text, param->unit, unit, error))
        return true;
    const struct model *kind = model_find(model->name);
    if (kind && model_param_index(kind, param->name) < 0)
        error_set(error,
                  "%s is a variable, which has no unit; remove '%s', and let the formulas "
                  "that use it convert to SI",
                  param->name, text_excerpt(text).text);
    return false;
}

static bool read_unit(const struct model *model, const struct param *param, struct sheet *sheet,
                      size_t c, const struct unit **unit, struct error *error) {
    const struct sheet_column *column = &sheet->columns[c];
    const struct unit *in_heading;
    if (!read_param_unit(model, param, column->heading.unit, &in_heading, error))
        return FAIL_WITHIN(error, "column '%s': ", text_excerpt(column->heading.text).text);
    *unit = in_heading;
    if (!*column->unit_cell || param->choices)
        return true;
    if (read_param_unit(model, param, column->unit_cell, unit, error)) {
        if (!*column->heading.unit || *unit == in_heading)
            return true;
        error_set(error, "this row gives another unit, '%s'; keep one", column->unit_cell);
    }
    sheet->csv.number = sheet->units_row;
    return FAIL_WITHIN(error, "column '%s': ", text_excerpt(column->heading.text).text);
}

static bool refuse_no_params(const struct columns *columns, const struct sheet *sheet,
                             struct error *error) {
    const struct phrase allowed = text_list(columns->param_names);
    if (columns->export_status)
        return FAIL(error,
                    "this export has no column for a parameter of the %s; it holds only "
                    "those that varied",
                    columns->model->name);
    for (size_t c = 0; c < sheet->width; c++)
        if (columns->uses[c].role == ROLE_LABEL)
            return FAIL(error, "unknown column '%s', and the header names no parameter; %s",
                        text_excerpt(sheet->columns[c].heading.text).text,
                        text_suggest(sheet->columns[c].heading.name, columns->param_names).text);
    return FAIL(error, "the table must start with a header of parameter names%s; allowed: %s",
                *columns->ignored ? " that are not ignored" : "", allowed.text);
}

static bool assign_roles(struct columns *columns, struct sheet *sheet, struct error *error) {
    const struct model *model = columns->model;
    bool any = false, leading = true;
    for (size_t c = 0; c < sheet->width; c++) {
        const struct heading *heading = &sheet->columns[c].heading;
        struct column_use *use = &columns->uses[c];
        *use = choose_use(columns, heading, c, leading);
        leading = use->role == ROLE_INDEX;
        if (use->role == ROLE_LABEL && is_near_param(columns, heading->name))
            return refuse_unknown(columns, heading, "is named much like a parameter", error);
        if (use->role != ROLE_PARAMETER)
            continue;
        for (const struct column_use *earlier = columns->uses; earlier < use; earlier++)
            if (earlier->role == ROLE_PARAMETER && earlier->param == use->param)
                return FAIL(error, "duplicate column '%s'", heading->name);
        any = true;
        if (!read_unit(model, &model->params[use->param], sheet, c, &use->unit, error))
            return false;
    }
    return any || refuse_no_params(columns, sheet, error);
}

bool columns_assign(struct columns *columns, struct sheet *sheet, struct error *error) {
    columns->export_status = find_export_status(sheet);
    return assign_roles(columns, sheet, error);
}

/* A table with an export's header is still someone's own if its first case has no status of ours.
 */
static bool confirm_export(struct columns *columns, struct sheet *sheet, struct error *error) {
    const char *status = csv_cell(&sheet->csv, columns->export_status);
    if (is_status(status))
        return true;
    if (sheet->rows > 1)
        return FAIL(error,
                    "the rows above are an export, but '%s' is no status of a case; give this row "
                    "one, such as pending",
                    text_excerpt(status).text);
    const size_t row = sheet->csv.number;
    columns->export_status = 0;
    sheet->csv.number = sheet->header.row;
    if (!assign_roles(columns, sheet, error))
        return false;
    sheet->csv.number = row;
    return true;
}

/* Whether the cell and the one before it might be one number, such as 9,81. */
static bool may_be_decimals(const struct columns *columns, const struct sheet *sheet, size_t c) {
    if (!c || sheet->header.delimiter != ',' || columns->uses[c - 1].role != ROLE_PARAMETER)
        return false;
    const char *before = sheet->csv.cells[c - 1];
    return cell_is_digits(before + (*before == '-')) && cell_is_digits(sheet->csv.cells[c]);
}

bool columns_watch(struct columns *columns, struct sheet *sheet, struct error *error) {
    if (columns->export_status && !confirm_export(columns, sheet, error))
        return false;
    for (size_t c = 0; c < sheet->csv.count; c++) {
        struct column_use *use = &columns->uses[c];
        const char *cell = sheet->csv.cells[c];
        if (!*cell || use->role == ROLE_PARAMETER || use->role == ROLE_IGNORED ||
            use->role == ROLE_EXPORTED)
            continue;
        if (use->role == ROLE_FOREIGN)
            return FAIL(error,
                        "this row of the export is a case of the %s, as its %s shows, and the "
                        "model here is the %s; export one sweep of that with --sweep",
                        use->owner->name, sheet->columns[c].heading.name, columns->model->name);
        const bool number = cell_is_number(cell) || cell_is_quantity(cell);
        const bool counts = use->role == ROLE_INDEX && cell_is_whole(cell);
        if (number && !counts && use->role != ROLE_LABEL && c < sheet->width)
            return FAIL(error, "'%s' is in column %zu, which has no name in the header%s",
                        text_excerpt(cell).text, c + 1,
                        use->role == ROLE_INDEX ? " and is no index of whole numbers" : "");
        use->numbers += number;
        use->words += !number && !cell_is_missing(cell);
        if (!use->split_row && may_be_decimals(columns, sheet, c))
            use->split_row = sheet->csv.number;
    }
    return true;
}

bool columns_settle(const struct columns *columns, struct sheet *sheet, bool pointed,
                    struct error *error) {
    for (size_t c = 0; c < sheet->width; c++) {
        const struct column_use *use = &columns->uses[c];
        const struct heading *heading = &sheet->columns[c].heading;
        if (use->role != ROLE_LABEL || !use->numbers)
            continue;
        sheet->csv.number = sheet->header.row;
        if (use->numbers >= use->words)
            return refuse_unknown(columns, heading, "holds numbers", error);
        sheet->csv.number = use->split_row;
        if (use->split_row && !pointed)
            return FAIL(error,
                        "the number in column '%s' may be the decimals of %s; a decimal comma "
                        "needs quotes or semicolons, or else list the column under 'ignore'",
                        text_excerpt(heading->text).text, sheet->columns[c - 1].heading.name);
    }
    return true;
}

static void warn_of_unused_names(const struct columns *columns, const struct sheet *sheet,
                                 const char *name) {
    for (const char *const *ignored = columns->ignored; *ignored; ignored++) {
        bool found = false;
        for (size_t c = 0; c < sheet->width; c++)
            found |= sheet_names_heading(*ignored, &sheet->columns[c].heading);
        if (!found)
            error_warn("%s has no column '%s', which 'ignore' lists", name,
                       text_excerpt(*ignored).text);
    }
}

void columns_warn(const struct columns *columns, const struct sheet *sheet, const char *name) {
    struct phrase skipped = {""}, converted = {""};
    for (size_t c = 0; c < CSV_MAX_CELLS; c++) {
        const struct column_use *use = &columns->uses[c];
        const struct heading *heading = &sheet->columns[c].heading;
        const char *comma = *skipped.text ? ", " : "";
        const bool filled = use->numbers || use->words;
        if (use->role == ROLE_LABEL)
            text_append(&skipped, "%s'%s'", comma, text_excerpt(heading->text).text);
        else if (use->role == ROLE_INDEX && filled)
            text_append(&skipped, "%sthe index in column %zu", comma, c + 1);
        else if (use->role == ROLE_UNNAMED && filled && c <= sheet->width)
            text_append(&skipped, "%sthe text in column %zu", comma, c + 1);
        else if (use->unit)
            text_append(&converted, "%s%s from %s to %s", *converted.text ? ", " : "",
                        heading->name, use->unit->name, columns->model->params[use->param].unit);
    }
    if (columns->export_status)
        error_warn("%s is an export: skipped its numbering, status and results; it lacks the "
                   "parameters that were fixed, so give those under 'parameters'",
                   name);
    if (*skipped.text)
        error_warn("%s: skipped what is no parameter: %s", name, skipped.text);
    if (sheet->units_row)
        error_warn("%s: row %zu is read as units, not as a case", name, sheet->units_row);
    if (*converted.text)
        error_warn("%s: converted %s", name, converted.text);
    warn_of_unused_names(columns, sheet, name);
}
