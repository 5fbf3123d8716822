#include "store/reuse_join.h"

#include "util/memory.h"
#include "util/stop.h"

#include <stdlib.h>
#include <string.h>

/* A record is a key; with limits, the least and the most; and then an origin or a new index. */
enum {
    BUCKET_BYTES = 1 << 20,
    MOST_BUCKETS = 4096,
};

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word ^ word >> 32) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9;
    return hash ^ hash >> 32;
}

static uint64_t hash_key(struct form form, const uint64_t *key) {
    uint64_t hash = 1;
    for (size_t k = 0; k < form.key_size; k++)
        hash = mix(hash, key[k]);
    return hash;
}

struct join reuse_join_new(struct form form, size_t most_offers, const char *beside) {
    const size_t width = form.key_size + (form.has_limits ? 3 : 1);
    const size_t count =
        size_min(most_offers * width * sizeof(uint64_t) / BUCKET_BYTES + 1, MOST_BUCKETS);
    return (struct join){.form = form,
                         .offers = reuse_buckets_new(count, width, beside),
                         .asks = reuse_buckets_new(count, width, beside),
                         .record = memory_zeroed(width, sizeof(uint64_t))};
}

void reuse_join_free(struct join *join) {
    reuse_buckets_free(&join->offers);
    reuse_buckets_free(&join->asks);
    free(join->record);
}

/* A formula may give any value, but then the case is refused whatever its limit. */
static uint64_t whole_limit(double limit) {
    return limit >= 1 ? (uint64_t)fmin(limit, 0x1p62) : 1;
}

static void add(struct join *join, struct buckets *buckets, const uint64_t *key,
                struct limits limits, uint64_t last) {
    const size_t size = join->form.key_size;
    for (size_t k = 0; k < size; k++)
        join->record[k] = key[k];
    if (join->form.has_limits) {
        join->record[size] = whole_limit(limits.least);
        join->record[size + 1] = whole_limit(limits.most);
    }
    join->record[buckets->width - 1] = last;
    reuse_buckets_add(buckets, (hash_key(join->form, key) >> 32) * buckets->count >> 32,
                      join->record);
}

void reuse_join_offer(struct join *join, const uint64_t *key, struct limits limits,
                      uint64_t origin) {
    add(join, &join->offers, key, limits, origin);
}

void reuse_join_ask(struct join *join, const uint64_t *key, double max_steps, size_t index) {
    add(join, &join->asks, key, (struct limits){max_steps, max_steps}, index);
    join->asked++;
}

bool reuse_join_proceed(const struct join *join, struct error *error) {
    if (stop_requested())
        return stop_give_up(error, "the cases to reuse were found");
    return reuse_buckets_check(&join->offers, error) && reuse_buckets_check(&join->asks, error);
}

/* One bucket's offers, by open addressing. Those for a single limit are hashed with it, so that an
 * axis of max_steps makes no long chains. */
struct table {
    struct form form;
    size_t width, count, size; /* the size is a power of two, and over twice the count */
    uint64_t *records;
    uint32_t *slots; /* a record's number plus 1, or 0 */
    struct buckets *pairs;
    size_t *counts;
};

static uint64_t single_limit(const struct table *table, const uint64_t *record) {
    const uint64_t *limits = record + table->form.key_size;
    return table->form.has_limits && limits[0] == limits[1] ? limits[0] : 0;
}

static bool covers(struct form form, const uint64_t *offer, const uint64_t *record) {
    const size_t size = form.key_size;
    for (size_t k = 0; k < size; k++)
        if (offer[k] != record[k])
            return false;
    return !form.has_limits || (offer[size] <= record[size] && offer[size + 1] >= record[size + 1]);
}

static const uint64_t *record_in(const struct table *table, uint32_t slot) {
    return table->records + (slot - 1) * table->width;
}

/* The slot of an offer that covers the record, or else the empty one where the search ends. */
static uint32_t *find(const struct table *table, const uint64_t *record, uint64_t limit) {
    for (size_t at = mix(hash_key(table->form, record), limit);; at++) {
        uint32_t *slot = &table->slots[at & (table->size - 1)];
        if (!*slot || covers(table->form, record_in(table, *slot), record))
            return slot;
    }
}

static void enlarge(struct table *table) {
    table->size = size_max(2 * table->size, 1024);
    table->records =
        memory_resize(table->records, table->size / 2, table->width * sizeof(uint64_t));
    free(table->slots);
    table->slots = memory_zeroed(table->size, sizeof *table->slots);
    for (uint32_t number = 1; number <= table->count; number++) {
        const uint64_t *record = record_in(table, number);
        uint32_t *slot = find(table, record, single_limit(table, record));
        *slot = *slot ? *slot : number;
    }
}

static void insert(void *context, const uint64_t *record) {
    struct table *table = context;
    if (2 * (table->count + 1) >= table->size)
        enlarge(table);
    uint32_t *slot = find(table, record, single_limit(table, record));
    if (*slot)
        return;
    memcpy(table->records + table->count * table->width, record, table->width * sizeof *record);
    *slot = (uint32_t)++table->count;
}

static void answer(void *context, const uint64_t *record) {
    const struct table *table = context;
    uint32_t slot = *find(table, record, 0);
    if (!slot && table->form.has_limits)
        slot = *find(table, record, single_limit(table, record));
    if (!slot)
        return;
    const uint64_t pair[] = {record[table->width - 1], record_in(table, slot)[table->width - 1]};
    reuse_buckets_add(table->pairs, pair[0] >> REUSE_WINDOW_BITS, pair);
    table->counts[reuse_origin_source(pair[1])]++;
}

bool reuse_join_match(struct join *join, struct buckets *pairs, size_t *counts,
                      struct error *error) {
    struct table table = {.form = join->form, .width = join->offers.width, .pairs = pairs};
    table.counts = counts;
    enlarge(&table);
    bool ok = true;
    for (size_t b = 0; ok && b < join->offers.count; b++) {
        table.count = 0;
        memset(table.slots, 0, table.size * sizeof *table.slots);
        reuse_buckets_drain(&join->offers, b, insert, &table);
        reuse_buckets_drain(&join->asks, b, answer, &table);
        ok = reuse_join_proceed(join, error) && reuse_buckets_check(pairs, error);
    }
    free(table.records);
    free(table.slots);
    return ok;
}
