/* Numbers in the cells of a table, whose decimal mark only the whole table shows. */
#ifndef ROLLSWEEP_CELL_H
#define ROLLSWEEP_CELL_H

#include "config/value.h"

/* What a table's numbers have shown of one decimal mark. */
struct mark {
    size_t row; /* of the first, or 0 */
    char cell[64];
    bool certain; /* some number cannot be read with it as a thousands separator */
};

/* Starts zeroed. */
struct marks {
    struct mark point, comma;
};

/* With either decimal mark. */
bool cell_is_number(const char *cell);
/* A number with a unit, such as 5 mm, 5mm or 2 ft. */
bool cell_is_quantity(const char *cell);
bool cell_is_digits(const char *cell);
/* Also as 3.0 or 3E+00. */
bool cell_is_whole(const char *cell);
/* Such as n/a, NaN or a spreadsheet's #DIV/0!. */
bool cell_is_missing(const char *cell);

/* Reads a value of `param`, written in `unit` unless that is NULL. */
bool cell_read(struct marks *marks, size_t row, const char *cell, const struct param *param,
               const struct unit *unit, double *value, struct error *error);

/* The same for a measured number, whose range is not checked. It is quick on plain decimals. */
bool cell_read_measured(struct marks *marks, size_t row, const char *cell,
                        const struct param *param, const struct unit *unit, double *value,
                        struct error *error);
/* Reads a finite decimal such as -.12E-02 or Fortran's 1.2D-03 as SI, and moves past it. */
bool cell_scan_decimal(const char **at, char mark, const struct unit *unit, double *value);

/* After the last cell: refuses numbers like 1.234 if nothing showed what their mark is, and it is
 * not the `usual` one. An error sets `row`. */
bool cell_settle_marks(const struct marks *marks, char usual, size_t *row, struct error *error);

#endif
