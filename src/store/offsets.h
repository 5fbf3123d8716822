/* Where a sweep's values are in the file, in bytes. */
#ifndef ROLLSWEEP_OFFSETS_H
#define ROLLSWEEP_OFFSETS_H

#include "store/archive.h"
#include "store/statistics.h"

enum {
    OFFSET_ABSENT = -1 /* switched off, or newer than the file, which stays without it */
};

struct offsets {
    int64_t status;
    int64_t *fields;
    size_t series_count;
    int64_t **quantities; /* by series */
    int64_t statistics[STATISTIC_COUNT];
};

/* Fails unless every dataset is absent or as layout.c makes it, and those that every file needs are
 * there. Warns of absent results and quantities. The caller frees them in any case. */
bool offsets_find(const struct stored_sweep *stored, const struct sweep *sweep,
                  struct offsets *offsets, struct error *error);
void offsets_free(struct offsets *offsets);

/* Writes `pending` and NaN everywhere, so that a full disk shows now and not during the run.
 * Returns 0 or an errno. A request to stop leaves it incomplete. */
int offsets_blank(const struct offsets *offsets, const struct sweep *sweep, int descriptor);

#endif
