/* A table of cases: a header of parameter names, then one case a row. */
#ifndef ROLLSWEEP_TABLE_H
#define ROLLSWEEP_TABLE_H

#include "plan/sample.h"
#include "util/error.h"

enum {
    TABLE_MAX_BYTES = 1 << 30
};

/* Fills a zeroed sample; the caller closes sample->table whatever the outcome. Errors start with
 * `name` and the row. */
bool table_read(FILE *file, const char *name, const struct model *model, struct sample *sample,
                struct error *error);

#endif
