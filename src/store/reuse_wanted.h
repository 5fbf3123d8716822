/* The cases of a new sweep that an old one may stand in for, as records to compare. */
#ifndef ROLLSWEEP_REUSE_WANTED_H
#define ROLLSWEEP_REUSE_WANTED_H

#include "store/reuse_join.h"
#include "store/reuse_key.h"
#include "store/store.h"

struct wanted {
    const struct sweep *sweep;
    const struct stored *resumed; /* NULL for a new file */
    struct keying keying;
    double *first; /* the parameters of case 0, which stand for all where they do not vary */
    size_t param_count;
    size_t *params;   /* those in a record's key */
    bool has_refusal; /* the key ends in an enum refusal; otherwise no case is refused */
    struct form form;
};

struct wanted reuse_wanted_new(const struct sweep *sweep, const struct stored *resumed);
void reuse_wanted_free(struct wanted *wanted);

/* Whether the file stores that one of the sweep's columns. */
bool reuse_wanted_stores(const struct wanted *wanted, size_t column);

/* Gives the join every pending case that needs no trajectory. */
bool reuse_wanted_list(const struct wanted *wanted, struct join *join, struct error *error);

#endif
