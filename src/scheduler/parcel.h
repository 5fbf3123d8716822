/* What passes between the threads, their rank's courier, and the dispatcher on rank 0. */
#ifndef ROLLSWEEP_PARCEL_H
#define ROLLSWEEP_PARCEL_H

#include "util/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/queue.h>

/* The cases in one grant: enough to fill a kernel's lanes, and to make a column one long write. */
enum {
    GRANT_MIN_CASES = 32,
    GRANT_MAX_CASES = 4096,
};

enum parcel_kind {
    /* To the dispatcher */
    PARCEL_ASK,     /* for `count` more grants, of about `first` cases each */
    PARCEL_RETURN,  /* granted cases that were not started */
    PARCEL_RESULTS, /* data: `count` values for each column, then `count` statuses */
    PARCEL_ROWS,    /* data: rows `first` to `first + count` of a series */
    PARCEL_HALT,    /* this rank was told to stop */
    PARCEL_FAULT,   /* data: the text of what a model did wrong */
    PARCEL_BYE,     /* this rank's last */
    /* From the dispatcher */
    PARCEL_GRANT, /* data: the cases' rows of a table, if the sweep has one */
    PARCEL_DRY,   /* no grant for now; the asks stand */
    PARCEL_END,   /* the dispatcher's last */
};

struct label {
    size_t kind, sweep, first, count, slot, series;
};

struct parcel {
    STAILQ_ENTRY(parcel) link;
    double arrived;
    size_t size; /* of the data, in bytes */
    /* The rest is the MPI message. */
    struct label label;
    double data[];
};
STAILQ_HEAD(parcels, parcel);

static inline struct parcel *parcel_new(struct label label, size_t size) {
    struct parcel *parcel = memory_must(malloc(sizeof *parcel + size));
    parcel->size = size;
    parcel->label = label;
    return parcel;
}

static inline int8_t *parcel_statuses(struct parcel *results) {
    return (int8_t *)results->data + results->size - results->label.count;
}

#endif
