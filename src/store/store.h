/* The one writer of a results file. HDF5 lays the file out once; after that the store only puts
 * values at their offsets, so no kill can catch the structure half changed. */
#ifndef ROLLSWEEP_STORE_H
#define ROLLSWEEP_STORE_H

#include "store/batch.h"
#include "store/gather.h"
#include "store/offsets.h"
#include "store/output.h"
#include "store/provenance.h"

enum store_mode {
    STORE_NEW,
    STORE_RESUME,
    STORE_OVERWRITE,
};

struct stored {
    const struct stored_sweep *sweep;
    struct offsets offsets;
    struct gather gather;         /* zeroed unless the sweep is reduced */
    struct batch batch;           /* likewise */
    bool unlisted[STATUS_COUNT];  /* statuses that are newer than the file */
    bool reported[STATUS_COUNT];  /* of those, the ones that a case has had */
    size_t pending;               /* when this run began to compute */
    struct statistics statistics; /* after store_finish */
};

struct store {
    const struct plan *plan;
    struct output output;
    bool resuming;
    struct archive archive;
    struct stored *sweeps; /* in the plan's order */
    size_t pending, written;
    int descriptor;
    struct writer *writer;
    double attended; /* when store_attend last went through the sweeps */
    struct provenance provenance;
    int64_t run_entry;
};

/* In this order: lock; load if `resuming`, else create; begin; any writes; finish; release. Only
 * create and begin change what the path holds. Release in any case. */
bool store_lock(struct store *store, const char *path, enum store_mode mode,
                const struct plan *plan, struct error *error);
bool store_load(struct store *store, struct error *error);
bool store_create(struct store *store, const struct provenance *provenance, struct error *error);
bool store_begin(struct store *store, const struct provenance *provenance, struct error *error);

/* Writes this run's line in `runs` again, after a change of `provenance`. */
bool store_update_run(struct store *store, struct error *error);

/* `count` consecutive points: their values for each field in turn. A status that the file does
 * not list is changed to `invalid`. */
bool store_results(struct store *store, size_t sweep, size_t first, size_t count,
                   const void *values, int8_t *statuses, struct error *error);
/* Some members of a point of a reduced sweep. */
bool store_members(struct store *store, size_t sweep, size_t point, const struct ensemble *ensemble,
                   const struct stretch *stretches, size_t count, struct error *error);
/* Consecutive rows of one trajectory's series; before the case's results. */
bool store_rows(struct store *store, size_t sweep, size_t slot, size_t series, size_t first,
                size_t count, const double *rows, struct error *error);

/* To be called often. It saves a reduced sweep's points and members, about twice a second. */
bool store_attend(struct store *store, struct error *error);

/* Saves what was written, then the statistics. Sets *complete if nothing is left to resume. */
bool store_finish(struct store *store, bool *complete, struct error *error);
void store_release(struct store *store);

#endif
