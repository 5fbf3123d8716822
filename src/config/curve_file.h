/* The points of a curve from a file: two columns of a table, or a PEER record. */
#ifndef ROLLSWEEP_CURVE_FILE_H
#define ROLLSWEEP_CURVE_FILE_H

#include "config/unit.h"
#include "curve/points.h"

#include <stdio.h>

enum {
    CURVE_X,
    CURVE_Y,
    CURVE_AXES,
};

/* What the config says of the file. Zero leaves each thing to the file. */
struct curve_file {
    const char *name;
    const char *columns[CURVE_AXES]; /* a heading, or a number from 1 */
    const struct unit *units[CURVE_AXES];
    double max_step;
    char decimal_mark; /* settles numbers such as 1,234 */
};

/* Gives enough points for a spline, in SI units and with rising x. An error starts with the name
 * and the row. The caller frees the points whatever the outcome. */
bool curve_file_read(FILE *file, const struct curve_file *how, struct points *points,
                     struct error *error);

#endif
