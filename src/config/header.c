#include "config/header.h"

#include "config/cell.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_TITLE_ROWS = 1000
};

/* How a row reads when split at one delimiter. */
struct reading {
    struct header header;
    size_t filled, names, numbers;
    size_t figures; /* cells that start like a number */
    bool counted;   /* the first cell is a number, or marks a missing one */
    bool worded;    /* some cell starts with a letter */
    bool year;      /* it is one cell of four digits */
    bool wanted[CSV_MAX_CELLS];
};

struct search {
    struct csv *csv;
    const struct vocabulary *vocabulary;
    struct error *error;
};

/* Only plain ones: a title may be a date like 1/6. */
static bool is_plain_number(const char *cell) {
    const char *end = cell;
    return (cell_is_number(cell) && !strpbrk(cell, "/_*pP")) ||
           (cell_scan_decimal(&end, '.', NULL, &(double){0}) && !*end);
}

static struct reading read_as(const struct search *search, char delimiter) {
    struct csv *csv = search->csv;
    struct reading reading = {.header = {.row = csv->number, .delimiter = delimiter}};
    if (!csv_split_headings(csv, delimiter, search->error))
        return reading;
    for (size_t c = 0; c < csv->count; c++) {
        const char *cell = csv->cells[c];
        if (!*cell)
            continue;
        reading.wanted[c] = search->vocabulary->is_heading(search->vocabulary->context, cell);
        reading.filled++;
        reading.names += reading.wanted[c];
        reading.numbers += is_plain_number(cell);
        reading.figures += strchr("+-.0123456789", *cell) && strpbrk(cell, "0123456789");
        reading.counted |= reading.filled == 1 && (reading.numbers || strcasecmp(cell, "nan") == 0);
        reading.worded |= isalpha((unsigned char)*cell) != 0;
        reading.year = reading.filled == 1 && strlen(cell) == 4 && cell_is_digits(cell);
    }
    return reading;
}

static struct reading best_reading(const struct search *search, bool spaces) {
    struct reading best = read_as(search, CSV_DELIMITERS[0]);
    for (const char *delimiter = &CSV_DELIMITERS[1]; *delimiter; delimiter++) {
        const struct reading other = read_as(search, *delimiter);
        if (other.names > best.names || (other.names == best.names && other.filled > best.filled))
            best = other;
    }
    if (spaces && !strpbrk(search->csv->row, ",;|")) {
        const struct reading other = read_as(search, ' ');
        if (other.names > best.names || (!best.names && other.numbers == other.filled))
            best = other;
    }
    return best;
}

static bool mostly_numbers(const struct reading *row) {
    return 2 * row->numbers > row->filled && !row->year;
}

static bool refuse_other_formats(const struct search *search) {
    static const char *const starts[][2] = {
        {"<!", "an HTML page"},
        {"<html", "an HTML page"},
        {"<head", "an HTML page"},
        {"<body", "an HTML page"},
        {"<meta", "an HTML page"},
        {"<table", "an HTML page"},
        {"<div", "an HTML page"},
        {"<style", "an HTML page"},
        {"<?xml", "XML or HTML"},
        {"{\"", "JSON"},
        {"[{", "JSON"},
        {"{\\rtf", "rich text"},
        {"%PDF-", "a PDF file"},
    };
    const char *row = search->csv->row + strspn(search->csv->row, " \t");
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncasecmp(row, starts[i][0], strlen(starts[i][0])) == 0)
            return FAIL(search->error, "this is %s; save or download the table as CSV",
                        starts[i][1]);
    return true;
}

/* Whether the current row has a value under a wanted heading. */
static bool continues(const struct search *search, const struct reading *header) {
    struct csv *csv = search->csv;
    const struct vocabulary *vocabulary = search->vocabulary;
    if (!header->names || !csv_split(csv, header->header.delimiter, search->error))
        return false;
    for (size_t c = 0; c < csv->count; c++)
        if (header->wanted[c] && vocabulary->is_value(vocabulary->context, csv->cells[c]))
            return true;
    return false;
}

/* A row of nothing but wanted headings is the header, whatever titles stand above it. Rows that
 * look like data are no titles: skipping those would lose them silently. */
static bool find_plain(const struct search *search, struct header *header) {
    struct csv *csv = search->csv;
    bool named = false;
    while (csv->number <= MAX_TITLE_ROWS && !csv->ended) {
        if (!csv_next_row(csv, search->error) || !refuse_other_formats(search))
            return false;
        const struct reading row = best_reading(search, false);
        if (row.filled && row.names == row.filled) {
            *header = row.header;
            break;
        }
        if (row.numbers && (named || mostly_numbers(&row)))
            break;
        named |= row.names && !row.numbers;
    }
    return true;
}

/* A comment under a header may well mention one of its names. */
static bool displaces(const struct reading *row, const struct reading *best) {
    if (row->numbers || !row->worded)
        return false;
    if (!best->names || !row->names)
        return !best->names;
    return !row->header.commented || row->names * best->filled >= best->names * row->filled;
}

/* Otherwise it is the last row with a wanted heading before the data begin. */
static bool find_likeliest(const struct search *search, struct header *header) {
    struct csv *csv = search->csv;
    struct reading best = {0};
    csv_return_to(csv, 0);
    while (csv->number <= MAX_TITLE_ROWS && !csv->ended) {
        if (!csv_next_row(csv, search->error))
            return false;
        const bool commented = csv_uncomment(csv);
        struct reading row = best_reading(search, true);
        row.header.commented = commented;
        if (!commented && (mostly_numbers(&row) || continues(search, &best)))
            break;
        /* Without a wanted heading to go by, rows of units or labels must not pass for one. */
        const bool below_header = !row.names && best.filled > 1 && row.filled <= best.filled;
        if (!below_header && displaces(&row, &best))
            best = row;
    }
    *header = best.header;
    return true;
}

/* The reading with the largest share of numbers, if that makes the row one of data. */
static struct reading read_numbers(const struct search *search) {
    struct reading best = {0};
    for (const char *delimiter = CSV_DELIMITERS " "; *delimiter; delimiter++) {
        const struct reading row = read_as(search, *delimiter);
        const bool data = mostly_numbers(&row) || (row.counted && *delimiter != ' ');
        if (row.numbers >= 2 && data &&
            (!best.filled || row.numbers * best.filled > best.numbers * row.filled))
            best = row;
    }
    return best;
}

/* A kept row as the header of that data, or a reading of no row. A title or a comment easily has
 * two words, so those need a cell for each column, or for all but R's row names. */
static struct reading read_above(const struct search *search, size_t number,
                                 const struct reading *data) {
    struct csv *csv = search->csv;
    csv_return_to(csv, number);
    const bool commented = csv_uncomment(csv);
    const char delimiter = data->header.delimiter;
    struct reading row = read_as(search, delimiter);
    if (delimiter == '\t' && row.filled < 2)
        row = read_as(search, ' ');
    row.header.commented = commented;
    const bool indexed = !commented && strchr("\" ", *csv->row) && row.filled + 1 == data->filled;
    const bool fits = commented || row.header.delimiter == ' '
                          ? row.filled == data->filled || indexed
                          : csv->count >= 2;
    const char *first = csv_cell(csv, 0);
    const bool remark = *first && strchr(":=", first[strlen(first) - 1]); /* as in "units: mm" */
    return fits && !remark && !row.numbers && row.figures < row.filled ? row : (struct reading){0};
}

static bool has_unit(const struct csv *csv) {
    for (size_t c = 0; c < csv->count; c++)
        if (unit_find(csv->cells[c]))
            return true;
    return false;
}

/* With no names to go by, the header is the last row of words above the numbers and their units. */
static bool find_above_numbers(const struct search *search, struct header *header) {
    struct csv *csv = search->csv;
    struct reading data = {0}, best = {0};
    while (!data.filled && csv->number <= MAX_TITLE_ROWS && !csv->ended) {
        if (!csv_next_row(csv, search->error) || !refuse_other_formats(search))
            return false;
        if (!csv_uncomment(csv))
            data = read_numbers(search);
    }
    if (!data.filled)
        return find_likeliest(search, header);
    size_t first = csv->number;
    bool units = false; /* the best row so far may be one of those */
    for (size_t number = first - 1; number > 0; number--) {
        const struct reading row = read_above(search, number, &data);
        /* A comment yields to a header that is none. */
        const bool remark = best.header.commented && !row.header.commented;
        if (best.filled && (!(units || remark) || row.filled < best.filled))
            break;
        if (row.filled && (!best.filled || best.header.commented || !row.header.commented)) {
            best = row;
            units = has_unit(csv);
        }
        csv_return_to(csv, number);
        /* A first point with a gap or a slip is no title. */
        const struct reading point = read_as(search, data.header.delimiter);
        const bool faulty = point.counted || (point.figures > 1 && point.figures == point.filled);
        if (!best.filled && faulty && !point.year && point.filled <= data.filled)
            first = number;
    }
    *header = best.filled ? best.header : (struct header){.delimiter = data.header.delimiter};
    header->data_row = first;
    return true;
}

bool header_find(struct csv *csv, const struct vocabulary *vocabulary, struct header *header,
                 struct error *error) {
    const struct search search = {csv, vocabulary, error};
    *header = (struct header){0};
    if (vocabulary->by_place)
        return find_above_numbers(&search, header);
    return find_plain(&search, header) && (header->row || find_likeliest(&search, header));
}
