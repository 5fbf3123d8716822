/* A file of delimited text as headings with units, and rows of data. It knows nothing of what the
 * columns mean. */
#ifndef ROLLSWEEP_SHEET_H
#define ROLLSWEEP_SHEET_H

#include "config/header.h"

/* "Ball Radius (mm)" has the name "ball_radius" and the unit "mm". */
struct heading {
    char text[256], name[256], unit[256];
};
struct heading sheet_parse_heading(const char *cell);
/* By its name alone, or by name and unit. */
bool sheet_names_heading(const char *typed, const struct heading *heading);
bool sheet_is_unnamed(const struct heading *heading);

struct sheet_column {
    struct heading heading; /* empty for a column without one */
    char unit_cell[64];     /* from the row of units */
    bool wanted;
};

/* Rows that were passed over. */
struct skipped {
    size_t count, first;
};

/* Starts zeroed but for `csv.file`, `vocabulary` and `choose`, and ends with sheet_close. After an
 * error, csv.number is its row. */
struct sheet {
    struct csv csv; /* holds the current row's cells */
    struct vocabulary vocabulary;
    /* Unless NULL, it has the last word on which columns are wanted, once the width is known. */
    void (*choose)(struct sheet *sheet);
    struct header header;
    size_t units_row; /* or 0 */
    size_t width;
    struct sheet_column columns[CSV_MAX_CELLS];
    size_t rows; /* of data, so far */

    bool undelimited; /* the header is one cell, so it shows no delimiter */
    bool open_ended;  /* no text stands before a wanted cell, so none can push it aside */
    bool numeric_end; /* the last column, though not wanted, holds numbers and no remarks */
    struct skipped comments, gaps, open_gap;
};

/* Reads up to the first row of data. Without a header or bare numbers, it leaves the width 0. */
bool sheet_open(struct sheet *sheet, struct error *error);
/* Splits the next row of data, or sets csv.ended. */
bool sheet_next(struct sheet *sheet, struct error *error);
/* The decimal mark that goes with the delimiter, or 0. */
char sheet_usual_mark(const struct sheet *sheet);
/* Tells of skipped rows that might have been data, and of units in titles unless the reader
 * `has_units` from elsewhere. */
void sheet_warn(const struct sheet *sheet, const char *name, bool has_units);
void sheet_close(struct sheet *sheet);

#endif
