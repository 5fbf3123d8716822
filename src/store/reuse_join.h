/* Finds for each new case an old one with the same key. Both kinds are sorted into buckets by a
 * hash, so that memory holds one bucket at a time. Only whole keys decide a match. */
#ifndef ROLLSWEEP_REUSE_JOIN_H
#define ROLLSWEEP_REUSE_JOIN_H

#include "model/model.h"
#include "store/reuse_buckets.h"

enum {
    REUSE_BLOCK = 4096,     /* cases that are listed at once */
    REUSE_WINDOW_BITS = 21, /* of the number of new cases that are copied at once */
    REUSE_INDEX_BITS = 31,
    REUSE_SOURCE_BITS = 12,
};

struct form {
    size_t key_size; /* in words */
    bool has_limits; /* max_steps varies among the new cases */
};

/* The values of max_steps under which a case ends as it did. */
struct limits {
    double least, most;
};

/* An old case: its status, the number of its sweep among the sources, and its index there. */
static inline uint64_t reuse_origin(enum status status, size_t source, size_t index) {
    return ((uint64_t)status << REUSE_SOURCE_BITS | source) << REUSE_INDEX_BITS | index;
}
static inline int8_t reuse_origin_status(uint64_t origin) {
    return (int8_t)(origin >> (REUSE_SOURCE_BITS + REUSE_INDEX_BITS));
}
static inline size_t reuse_origin_source(uint64_t origin) {
    return origin >> REUSE_INDEX_BITS & ((1U << REUSE_SOURCE_BITS) - 1);
}
static inline size_t reuse_origin_index(uint64_t origin) {
    return origin & ((1U << REUSE_INDEX_BITS) - 1);
}

struct join {
    struct form form;
    struct buckets offers, asks;
    size_t asked;
    uint64_t *record;
};

struct join reuse_join_new(struct form form, size_t most_offers, const char *beside);
void reuse_join_free(struct join *join);

/* Of equal offers, the first is taken. */
void reuse_join_offer(struct join *join, const uint64_t *key, struct limits limits,
                      uint64_t origin);
void reuse_join_ask(struct join *join, const uint64_t *key, double max_steps, size_t index);
/* Fails after a request to stop, or if the disk is full. */
bool reuse_join_proceed(const struct join *join, struct error *error);

/* Adds a record for each match to the bucket of its window: the new index, then the origin. Counts
 * the matches by source. */
bool reuse_join_match(struct join *join, struct buckets *pairs, size_t *counts,
                      struct error *error);

#endif
