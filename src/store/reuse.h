/* Takes the cases that earlier results files have, in place of computing them. docs/reuse.md says
 * which cases match. */
#ifndef ROLLSWEEP_REUSE_H
#define ROLLSWEEP_REUSE_H

#include "store/reuse_offer.h"

struct old_file {
    struct archive archive;
    size_t found, taken; /* cases */
    struct obstacle obstacle;
};

struct source {
    struct old_file *file;
    const struct stored_sweep *sweep;
};

/* What one new sweep takes. */
struct takings {
    size_t source_count;
    struct source *sources;
    struct buckets pairs; /* as reuse_join_match leaves them */
};

/* Starts zeroed, and does nothing without files. */
struct reuse {
    size_t file_count, sweep_count;
    struct old_file *files;
    struct takings *sweeps;
};

/* In this order: open, before the output is locked; find, before it is changed; copy, between
 * store_begin and any other write; release in any case. Without a run, `output` and `store` are
 * NULL, and nothing is copied. */
bool reuse_open(struct reuse *reuse, const char *const *paths, size_t count,
                const struct plan *plan, const char *output, struct error *error);
bool reuse_find(struct reuse *reuse, const struct plan *plan, const struct store *store,
                struct error *error);
/* The cases that it saves are no longer pending. A request to stop ends it early. */
bool reuse_copy(struct reuse *reuse, struct store *store, struct error *error);
void reuse_release(struct reuse *reuse);

/* As archive_choose_isa, going by the first file that gives cases. Warns of each that does. */
enum isa reuse_choose_isa(const struct reuse *reuse, enum isa best, enum isa forced);

/* Says for each file how many cases it gave, or would give before a run; or why none. */
void reuse_print(const struct reuse *reuse, bool copied);

/* What was taken so far, as members of a JSON object, each after a comma. */
void reuse_describe(const struct reuse *reuse, char text[RUN_REUSED_SIZE]);

#endif
