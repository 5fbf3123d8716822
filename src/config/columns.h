/* Which columns of a table are parameters, which may be skipped, and which may be typos. */
#ifndef ROLLSWEEP_COLUMNS_H
#define ROLLSWEEP_COLUMNS_H

#include "config/sheet.h"
#include "config/value.h"

enum role {
    ROLE_UNNAMED,
    ROLE_INDEX, /* unnamed, before the first heading */
    ROLE_PARAMETER,
    ROLE_IGNORED,  /* by the config */
    ROLE_EXPORTED, /* what an export has besides parameters */
    ROLE_FOREIGN,  /* in an export, of another model */
    ROLE_LABEL,    /* unless its cells turn out to be numbers */
};

struct column_use {
    enum role role;
    int param;
    const struct unit *unit;   /* to convert from, or NULL */
    const struct model *owner; /* of a foreign column */
    size_t numbers, words;     /* among its cells so far */
    size_t split_row;          /* the first in which it may hold the decimals of its neighbour */
};

/* Starts zeroed but for `model`, `words`, `param_names` and `ignored`. */
struct columns {
    const struct model *model;
    const word_set *words;      /* of the choices outside the table */
    const char **param_names;   /* NULL-terminated */
    const char *const *ignored; /* NULL-terminated */
    size_t export_status;       /* the column of an export's status, or 0 for any other table */
    struct column_use uses[CSV_MAX_CELLS];
};

struct vocabulary columns_vocabulary(const struct columns *columns);

/* An error may set the sheet's row. */
bool columns_assign(struct columns *columns, struct sheet *sheet, struct error *error);
/* Looks at the current row's cells that are no parameters. */
bool columns_watch(struct columns *columns, struct sheet *sheet, struct error *error);
/* After the last row. `pointed` tells whether any number had a decimal point. */
bool columns_settle(const struct columns *columns, struct sheet *sheet, bool pointed,
                    struct error *error);
/* Tells what was skipped or converted. */
void columns_warn(const struct columns *columns, const struct sheet *sheet, const char *name);

#endif
