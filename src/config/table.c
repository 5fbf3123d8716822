#include "config/table.h"

#include "config/csv.h"
#include "config/value.h"
#include "util/memory.h"
#include "util/path.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_TITLE_ROWS = 1000
};

/* What the table's numbers have shown of one decimal mark. */
struct mark {
    size_t row; /* of the first, or 0 */
    char cell[64];
    bool certain; /* some number cannot be read with it as a thousands separator */
};

struct table {
    struct csv csv;
    const struct model *model;
    struct sample *sample;
    char delimiter;
    bool undelimited; /* the header is one cell, so it shows no delimiter */
    size_t columns;
    int params[CSV_MAX_CELLS]; /* -1 under an empty heading */
    struct mark point, comma;
    struct error *error;
};

/* The parameter that a heading such as "Ball Radius (m)" names, or -1 with an error if that is
 * not NULL. */
static int heading_param(const struct model *model, const char *heading, struct error *error) {
    char name[64];
    size_t length = size_min(strcspn(heading, "(["), sizeof name - 1);
    const char *unit = heading + length;
    while (length && heading[length - 1] == ' ')
        length--;
    for (size_t i = 0; i < length; i++)
        name[i] = strchr(" -\r\n", heading[i]) ? '_' : (char)tolower((unsigned char)heading[i]);
    name[length] = '\0';

    const int index = model_param_index(model, name);
    if (index < 0) {
        if (error)
            error_set(error, "unknown column '%.60s': remove or rename it; %s", heading,
                      text_suggest(name, value_param_names(model).list).text);
        return -1;
    }
    const char *own = model->params[index].unit;
    if (*unit && (strlen(unit) != strlen(own) + 2 || strncmp(unit + 1, own, strlen(own)) != 0)) {
        if (error)
            error_set(error, "column '%.60s': the unit of %s must be %s", heading, name, own);
        return -1;
    }
    return index;
}

static bool is_number(const char *cell) {
    char plain[64], *end;
    snprintf(plain, sizeof plain, "%s", cell);
    char *comma = strchr(plain, ',');
    if (comma)
        *comma = '.';
    return isfinite(strtod(plain, &end)) && *end == '\0';
}

/* How the current row reads when split at one delimiter. */
struct reading {
    char delimiter;
    size_t filled, names, numbers;
    char stranger[128]; /* the first cell that is no name */
};

static struct reading read_as(struct table *table, char delimiter) {
    struct csv *csv = &table->csv;
    struct reading reading = {.delimiter = delimiter};
    if (!csv_split(csv, delimiter, table->error))
        return reading;
    for (size_t c = csv->count; c-- > 0;) {
        const char *cell = csv->cells[c];
        if (!*cell)
            continue;
        reading.filled++;
        if (heading_param(table->model, cell, NULL) >= 0)
            reading.names++;
        else
            snprintf(reading.stranger, sizeof reading.stranger, "%s", cell);
        reading.numbers += is_number(cell);
    }
    return reading;
}

static struct reading best_reading(struct table *table) {
    struct reading best = read_as(table, CSV_DELIMITERS[0]);
    for (const char *delimiter = &CSV_DELIMITERS[1]; *delimiter; delimiter++) {
        const struct reading other = read_as(table, *delimiter);
        if (other.names > best.names || (other.names == best.names && other.filled > best.filled))
            best = other;
    }
    return best;
}

/* The header is the first row of nothing but parameter names. Rows above it are titles, unless
 * they look like cases: skipping those would lose them silently. */
static bool find_header(struct table *table) {
    struct csv *csv = &table->csv;
    struct reading likeliest = {0}; /* to be a header with a mistake in it */
    size_t likeliest_row = 0;
    while (csv->number <= MAX_TITLE_ROWS) {
        if (!csv_next_row(csv, table->error))
            return false;
        if (csv->ended)
            break;
        const struct reading row = best_reading(table);
        if (row.filled && row.names == row.filled) {
            table->delimiter = row.delimiter;
            table->undelimited = !strchr(csv->row, row.delimiter);
            return csv_split(csv, row.delimiter, table->error);
        }
        const bool year =
            row.filled == 1 && strlen(row.stranger) == 4 && strspn(row.stranger, "0123456789") == 4;
        if (row.numbers && (likeliest.names || (2 * row.numbers > row.filled && !year)))
            break;
        if (!row.numbers && isalpha((unsigned char)*row.stranger) && row.names >= likeliest.names) {
            likeliest = row;
            likeliest_row = csv->number;
        }
    }
    csv->number = size_max(likeliest_row, 1);
    if (likeliest_row && heading_param(table->model, likeliest.stranger, table->error) < 0)
        return false;
    return FAIL(table->error, "the table must start with a header of parameter names; allowed: %s",
                text_list(value_param_names(table->model).list).text);
}

static bool read_header(struct table *table) {
    struct sample *sample = table->sample;
    table->columns = table->csv.count;
    for (size_t c = 0; c < table->columns; c++) {
        const int param = heading_param(table->model, table->csv.cells[c], NULL);
        table->params[c] = param;
        if (param < 0)
            continue;
        for (size_t d = 0; d < sample->dimensions; d++)
            if (sample->sampled[d].param == param)
                return FAIL(table->error, "duplicate column '%s'",
                            table->model->params[param].name);
        sample->sampled[sample->dimensions++].param = param;
    }
    return true;
}

/* Whether the mark in 1,234 or 12.500 might separate thousands. */
static bool may_group(const char *cell, const char *mark) {
    cell += strspn(cell, "+-");
    const size_t before = strspn(cell, "0123456789");
    return cell + before == mark && before >= 1 && before <= 3 && *cell != '0' &&
           strspn(mark + 1, "0123456789") == 3 && !mark[4];
}

static bool read_cell(struct table *table, const struct param *param, char *cell, double *value) {
    if (strchr(cell, '/') && !strcasestr(cell, "pi") && *cell != '#')
        return FAIL(table->error, "%s: '%.60s' may be a date; write it as a decimal number",
                    param->name, cell);
    char *found = param->choices ? NULL : strpbrk(cell, ".,");
    if (found) {
        const bool comma = *found == ',';
        struct mark *mark = comma ? &table->comma : &table->point;
        const struct mark *other = comma ? &table->point : &table->comma;
        if (strpbrk(found + 1, ".,") || (param->range.whole && may_group(cell, found)))
            return FAIL(table->error,
                        "%s: '%.60s' is no plain number; write it without thousands separators",
                        param->name, cell);
        if (other->row)
            return FAIL(table->error,
                        "%s: '%.60s' has another decimal mark than '%s' in row %zu; use one mark "
                        "throughout, and no thousands separators",
                        param->name, cell, other->cell, other->row);
        if (!mark->row) {
            mark->row = table->csv.number;
            snprintf(mark->cell, sizeof mark->cell, "%s", cell);
        }
        mark->certain |= !may_group(cell, found);
        *found = '.';
    }
    return value_parse(param, cell, value, table->error);
}

static bool read_case(struct table *table) {
    const struct csv *csv = &table->csv;
    double values[MODEL_MAX_PARAMS];
    size_t count = 0;
    /* A cell too many explains whatever else is wrong with the row, so it comes first. */
    for (size_t c = 0; c < csv->count; c++)
        if (*csv->cells[c] && (c >= table->columns || table->params[c] < 0))
            return FAIL(table->error, "'%.60s' is in column %zu, which has no name in the header%s",
                        csv->cells[c], c + 1,
                        table->delimiter == ',' ? "; a decimal comma needs quotes or semicolons"
                                                : "");
    for (size_t c = 0; c < table->columns; c++) {
        char missing[1] = "";
        if (table->params[c] >= 0 &&
            !read_cell(table, &table->model->params[table->params[c]],
                       c < csv->count ? csv->cells[c] : missing, &values[count++]))
            return false;
    }
    table->sample->count++;
    fwrite(values, sizeof *values, count, table->sample->table); /* checked by the final flush */
    return true;
}

/* Numbers like 1.234 alone do not show what their mark is; then the delimiter has to. */
static bool refuse_doubtful_marks(struct table *table) {
    const bool comma = table->comma.row;
    const struct mark *mark = comma ? &table->comma : &table->point;
    const bool usual = table->undelimited ? !comma : table->delimiter == (comma ? ';' : ',');
    if (!mark->row || mark->certain || usual)
        return true;
    table->csv.number = mark->row;
    return FAIL(table->error,
                "'%s' is ambiguous: write %s0 if it has decimals, or drop the thousands separator",
                mark->cell, mark->cell);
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
    struct csv *csv = &table->csv;
    const size_t header_row = csv->number;
    while (!csv->ended) {
        if (!csv_next_row(csv, table->error) || !csv_split(csv, table->delimiter, table->error))
            return false;
        if (csv->bytes > TABLE_MAX_BYTES)
            return FAIL(table->error, "the table is too large; the limit is 1 GB");
        const bool blank = csv->count == 0 || !csv->row[strspn(csv->row, " " CSV_DELIMITERS)];
        if (!blank && !read_case(table))
            return false;
    }
    csv->number = header_row;
    if (table->sample->count == 0)
        return FAIL(table->error, "no case follows the header");
    if (fflush(table->sample->table) != 0 || ferror(table->sample->table))
        return FAIL(table->error, "cannot write a temporary copy: %s; set TMPDIR", strerror(errno));
    return refuse_doubtful_marks(table);
}

bool table_read(FILE *file, const char *name, const struct model *model, struct sample *sample,
                struct error *error) {
    struct table *table = memory_zeroed(1, sizeof *table);
    table->csv.file = file;
    table->model = model;
    table->sample = sample;
    table->error = error;
    sample->method = SAMPLE_TABLE;
    const bool ok =
        find_header(table) && read_header(table) && open_spool(table) && read_cases(table);
    if (!ok)
        error_prefix(error, "%s: row %zu: ", name, table->csv.number);
    free(table);
    return ok;
}
