/* Rows and cells of delimited text, as spreadsheets and scripts save it. */
#ifndef ROLLSWEEP_CSV_H
#define ROLLSWEEP_CSV_H

#include "util/error.h"

#include <stdio.h>

enum {
    CSV_MAX_BYTES = 1 << 30,
    CSV_MAX_ROW = 1 << 16,          /* bytes */
    CSV_MAX_CELLS = 256,            /* up to the last that is not empty */
    CSV_ROOM = 2 * CSV_MAX_ROW + 8, /* for a row that grows on its way to UTF-8 */
};
#define CSV_DELIMITERS ";\t,|"

/* Starts zeroed but for `file`, and ends with csv_free. */
struct csv {
    FILE *file;
    size_t bytes;  /* read so far */
    size_t number; /* of the current row, from 1, as a spreadsheet shows it */
    bool ended;
    char row[CSV_ROOM];

    /* The last split. Cells are trimmed and unquoted; empty ones at the end are dropped. */
    size_t count;
    char *cells[CSV_MAX_CELLS];
    char storage[CSV_ROOM];

    /* The first rows are kept until `forward_only` is set, since a pipe cannot be rewound. */
    bool forward_only;
    char **kept;
    size_t kept_count;

    enum {
        CSV_UNDECIDED,
        CSV_BYTES,
        CSV_UTF16_LE,
        CSV_UTF16_BE,
    } encoding;
    unsigned char buffer[1 << 16];
    size_t at, filled;
    bool after_return;
};

/* Reads the next row as UTF-8, or sets `ended`. */
bool csv_next_row(struct csv *csv, struct error *error);
/* Makes a kept row the current one again; 0 goes back to before the first. */
void csv_return_to(struct csv *csv, size_t number);

/* Removes a leading '#' or '%' from the row, and tells whether it had one. */
bool csv_uncomment(struct csv *csv);

/* The delimiter ' ' stands for any sequence of spaces and tabs. */
bool csv_split(struct csv *csv, char delimiter, struct error *error);
/* The same, but "radius (m)" stays one cell. */
bool csv_split_headings(struct csv *csv, char delimiter, struct error *error);
/* A cell of the last split; empty beyond its end. */
const char *csv_cell(const struct csv *csv, size_t column);

void csv_free(struct csv *csv);

#endif
