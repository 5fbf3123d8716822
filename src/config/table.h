/* A table of cases: a header of parameter names, then one case a row. */
#ifndef ROLLSWEEP_TABLE_H
#define ROLLSWEEP_TABLE_H

#include "plan/sample.h"
#include "util/error.h"

enum {
    TABLE_MAX_IGNORED = 256
};

/* Fills a zeroed sample; the caller closes sample->table whatever the outcome. Errors start with
 * `name` and the row. `ignored` names the columns to leave out, and ends with NULL. `words`
 * has the choices that hold outside the table: a row needs no value for what is switched off in it.
 */
bool table_read(FILE *file, const char *name, const struct model *model, const word_set *words,
                const char *const *ignored, struct sample *sample, struct error *error);

#endif
