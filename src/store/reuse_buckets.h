/* Sorts more records than memory holds into buckets. What does not fit waits in a nameless file. */
#ifndef ROLLSWEEP_REUSE_BUCKETS_H
#define ROLLSWEEP_REUSE_BUCKETS_H

#include "util/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct buckets {
    size_t count, width; /* the latter of a record, in words */
    size_t room;         /* records in a chunk */
    struct bucket *each;
    const char *beside; /* the file goes beside this path; if NULL, among temporary files */
    FILE *file;
    uint64_t end;
    int failure; /* the first errno */
};

struct buckets reuse_buckets_new(size_t count, size_t width, const char *beside);
void reuse_buckets_free(struct buckets *buckets);

void reuse_buckets_add(struct buckets *buckets, size_t index, const uint64_t *record);

/* Shows a bucket's records in the order in which they came, and empties it. */
typedef void record_visitor(void *context, const uint64_t *record);
void reuse_buckets_drain(struct buckets *buckets, size_t index, record_visitor *visit,
                         void *context);

/* Fails if a record was lost. */
bool reuse_buckets_check(const struct buckets *buckets, struct error *error);

#endif
