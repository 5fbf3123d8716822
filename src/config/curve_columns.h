/* Which columns of a table are a curve's x and y, and in which units. */
#ifndef ROLLSWEEP_CURVE_COLUMNS_H
#define ROLLSWEEP_CURVE_COLUMNS_H

#include "config/curve_file.h"
#include "config/sheet.h"

struct curve_column {
    size_t place;
    const struct unit *unit; /* NULL if none is given */
    struct phrase label;     /* for messages */
};

/* Opens the sheet, and fills in a column for each axis. */
bool curve_columns_find(struct sheet *sheet, const struct curve_file *how,
                        struct curve_column *columns, struct error *error);
/* Tells what was chosen or converted without being asked for. */
void curve_columns_warn(const struct sheet *sheet, const struct curve_file *how,
                        const struct curve_column *columns);

#endif
