/* Where a sweep's values are in the file, in bytes. */
#ifndef ROLLSWEEP_PLACES_H
#define ROLLSWEEP_PLACES_H

#include "store/archive.h"
#include "store/statistics.h"

enum {
    OFFSET_ABSENT = -1 /* the file is older than that dataset, and stays without it */
};

struct places {
    int64_t status;
    int64_t *columns;
    size_t series_count;
    int64_t **quantities; /* by series */
    int64_t statistics[STATISTIC_COUNT];
};

/* Fails unless every dataset is absent or as layout.c makes it, and those that every file needs are
 * there. Warns of absent results and quantities. The caller frees them in any case. */
bool places_find(const struct stored_sweep *stored, const struct sweep *sweep,
                 struct places *places, struct error *error);
void places_free(struct places *places);

/* Writes `pending` and NaN everywhere, so that a full disk shows now and not during the run.
 * Returns 0 or an errno. A request to stop leaves it incomplete. */
int places_blank(const struct places *places, const struct sweep *sweep, int descriptor);

#endif
