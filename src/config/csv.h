/* Rows and cells of delimited text, as spreadsheets save it. */
#ifndef ROLLSWEEP_CSV_H
#define ROLLSWEEP_CSV_H

#include "util/error.h"

#include <stdio.h>

enum {
    CSV_MAX_ROW = 1 << 16, /* bytes */
    CSV_MAX_CELLS = 256,   /* up to the last that is not empty */
};
#define CSV_DELIMITERS ";\t,|"

/* Starts zeroed but for `file`. */
struct csv {
    FILE *file;
    size_t bytes;  /* read so far */
    size_t number; /* of the current row, from 1, as a spreadsheet shows it */
    bool ended;
    char row[CSV_MAX_ROW + 4];

    /* The last split. Cells are trimmed and unquoted; empty ones at the end are dropped. */
    size_t count;
    char *cells[CSV_MAX_CELLS];
    char storage[CSV_MAX_ROW + 4];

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

bool csv_split(struct csv *csv, char delimiter, struct error *error);

#endif
