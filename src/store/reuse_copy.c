/* Copies the matched cases, a window of the new sweep and one result at a time. Matches may lie
 * anywhere on both sides, so both files are read and written in long stretches around them. */
#include "store/reuse.h"

#include "store/writer.h"
#include "util/memory.h"
#include "util/stop.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WINDOW = 1 << REUSE_WINDOW_BITS,
    PAGE_BITS = 10, /* old cases are sorted by pages, and a page without any is not read */
    LONGEST_READ = 32 << PAGE_BITS,
    DIGIT_BITS = 11,
};
_Static_assert(REUSE_SOURCE_BITS + REUSE_INDEX_BITS + REUSE_WINDOW_BITS == 64,
               "a move fills a word, which drops its origin's status");

/* Consecutive old cases that are read at once, and where their moves end. */
struct reading {
    size_t source, first, count, end;
};

struct window_copy {
    struct takings *takings;
    struct store *store;
    size_t sweep;
    struct writer *writer;
    size_t start;     /* the window's first case */
    size_t low, high; /* the stretch of it that has matches */
    size_t count;
    uint64_t *moves;  /* an origin, then a place in the window */
    uint64_t *values; /* the bits of one result; and room to sort the moves */
    int8_t *statuses;
    size_t reading_count;
    struct reading *readings;
    double *old_values;
};

static uint64_t origin_of(uint64_t move) {
    return move >> REUSE_WINDOW_BITS;
}

static void add_move(void *context, const uint64_t *pair) {
    struct window_copy *copy = context;
    const size_t place = pair[0] - copy->start;
    copy->moves[copy->count++] = pair[1] << REUSE_WINDOW_BITS | place;
    copy->statuses[place] = reuse_origin_status(pair[1]);
    copy->low = size_min(copy->low, place);
    copy->high = size_max(copy->high, place + 1);
}

static void sort_moves(struct window_copy *copy) {
    const uint64_t mask = (1 << DIGIT_BITS) - 1;
    for (int shift = REUSE_WINDOW_BITS + PAGE_BITS; shift < 64; shift += DIGIT_BITS) {
        size_t starts[(1 << DIGIT_BITS) + 1] = {0};
        uint64_t *from = copy->moves, *to = copy->values;
        for (size_t i = 0; i < copy->count; i++)
            starts[(from[i] >> shift & mask) + 1]++;
        for (size_t digit = 0; digit < mask; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < copy->count; i++)
            to[starts[from[i] >> shift & mask]++] = from[i];
        copy->moves = to;
        copy->values = from;
    }
}

static void plan_readings(struct window_copy *copy) {
    struct reading *last = NULL;
    for (size_t i = 0; i < copy->count; i++) {
        const size_t source = reuse_origin_source(origin_of(copy->moves[i])),
                     index = reuse_origin_index(origin_of(copy->moves[i])),
                     page = index >> PAGE_BITS << PAGE_BITS;
        if (!last || last->source != source || index >= last->first + LONGEST_READ ||
            page >= last->first + last->count + (1 << PAGE_BITS)) {
            copy->readings = memory_grow(copy->readings, copy->reading_count, sizeof *last);
            last = &copy->readings[copy->reading_count++];
            *last = (struct reading){.source = source, .first = page};
        }
        last->count = size_max(last->count, index + 1 - last->first);
        last->end = i + 1;
    }
}

/* Puts the values of one source's readings, from *next on, in their places. A result that the
 * source lacks is one that those cases cannot have. */
static bool gather_source(struct window_copy *copy, const char *name, size_t *next,
                          struct error *error) {
    const size_t source = copy->readings[*next].source;
    const struct stored_sweep *old = copy->takings->sources[source].sweep;
    const bool has = reuse_offer_has(old, name);
    const hid_t held = archive_hold(old, name);
    for (size_t i = 0; !has && i < LONGEST_READ; i++)
        copy->old_values[i] = NAN;
    bool ok = true;
    for (; ok && *next < copy->reading_count && copy->readings[*next].source == source; ++*next) {
        const struct reading reading = copy->readings[*next];
        const double *from = copy->old_values;
        const uint64_t *moves = copy->moves;
        uint64_t *to = copy->values;
        ok = !has ||
             archive_values(old, name, NULL, reading.first, reading.count, copy->old_values, error);
        for (size_t i = *next ? copy->readings[*next - 1].end : 0; ok && i < reading.end; i++)
            memcpy(&to[moves[i] & (WINDOW - 1)],
                   &from[reuse_origin_index(origin_of(moves[i])) - reading.first], sizeof *to);
    }
    h5_close(held);
    return ok;
}

static bool succeeded(const struct window_copy *copy, int failure, struct error *error) {
    return !failure ||
           FAIL(error, "cannot write %s: %s", copy->store->output.name, strerror(failure));
}

static bool read_back(const struct window_copy *copy, int64_t offset, void *bytes, size_t size,
                      struct error *error) {
    const ssize_t got = pread(copy->store->descriptor, bytes, size, offset);
    return succeeded(copy, got == (ssize_t)size ? 0 : got < 0 ? errno : EIO, error);
}

/* The cases between the matches get the bytes that they have already. */
static bool copy_result(struct window_copy *copy, size_t field, struct error *error) {
    const int64_t start = copy->store->sweeps[copy->sweep].offsets.fields[field];
    if (start == OFFSET_ABSENT)
        return true;
    const char *name = copy->store->plan->sweeps[copy->sweep].fields.each[field].name;
    const int64_t offset = start + (int64_t)((copy->start + copy->low) * sizeof(double));
    const size_t span = copy->high - copy->low, size = span * sizeof(double);
    bool ok = span == copy->count || read_back(copy, offset, copy->values + copy->low, size, error);
    for (size_t next = 0; ok && next < copy->reading_count;)
        ok = gather_source(copy, name, &next, error);
    return ok &&
           succeeded(copy, writer_values(copy->writer, offset, copy->values + copy->low, size),
                     error);
}

static void count_taken(struct window_copy *copy) {
    for (size_t r = 0, first = 0; r < copy->reading_count; first = copy->readings[r++].end)
        copy->takings->sources[copy->readings[r].source].file->taken +=
            copy->readings[r].end - first;
    copy->store->sweeps[copy->sweep].pending -= copy->count;
    copy->store->pending -= copy->count;
}

/* After a stop its cases stay pending. Otherwise their statuses are in the file on return. */
static bool write_window(struct window_copy *copy, struct error *error) {
    const struct store *store = copy->store;
    const size_t fields = store->plan->sweeps[copy->sweep].fields.count;
    const int64_t offset =
        store->sweeps[copy->sweep].offsets.status + (int64_t)(copy->start + copy->low);
    copy->writer = writer_start(store->descriptor);
    bool ok = true;
    size_t f = 0;
    for (; ok && f < fields && !stop_requested(); f++)
        ok = copy_result(copy, f, error);
    const bool whole = ok && f == fields;
    int failure = whole ? writer_statuses(copy->writer, offset, copy->statuses + copy->low,
                                          copy->high - copy->low)
                        : 0;
    const int late_failure = writer_finish(copy->writer);
    failure = failure ? failure : late_failure;
    if (whole && !failure)
        count_taken(copy);
    return ok && succeeded(copy, failure, error);
}

static bool copy_window(struct store *store, size_t sweep, struct takings *takings, size_t window,
                        struct error *error) {
    const size_t start = window * WINDOW;
    const size_t size = size_min(WINDOW, store->plan->sweeps[sweep].cases - start);
    struct window_copy copy = {.takings = takings,
                               .store = store,
                               .sweep = sweep,
                               .start = start,
                               .low = size,
                               .moves = memory_zeroed(size, sizeof *copy.moves),
                               .values = memory_zeroed(size, sizeof *copy.values),
                               .statuses = memory_zeroed(size, 1),
                               .old_values = memory_zeroed(LONGEST_READ, sizeof(double))};
    bool ok = read_back(&copy, store->sweeps[sweep].offsets.status + (int64_t)start, copy.statuses,
                        size, error);
    reuse_buckets_drain(&takings->pairs, window, add_move, &copy);
    ok = ok && reuse_buckets_check(&takings->pairs, error);
    if (ok && copy.count) {
        sort_moves(&copy);
        plan_readings(&copy);
        ok = write_window(&copy, error);
    }
    free(copy.moves);
    free(copy.values);
    free(copy.statuses);
    free(copy.readings);
    free(copy.old_values);
    return ok;
}

static bool record(const struct reuse *reuse, struct store *store, struct error *error) {
    reuse_describe(reuse, store->provenance.reused);
    return store_update_run(store, error);
}

bool reuse_copy(struct reuse *reuse, struct store *store, struct error *error) {
    bool ok = true;
    for (size_t s = 0; s < reuse->sweep_count; s++) {
        struct takings *takings = &reuse->sweeps[s];
        for (size_t w = 0; ok && w < takings->pairs.count && !stop_requested(); w++)
            ok = copy_window(store, s, takings, w, error) && record(reuse, store, error);
        reuse_buckets_free(&takings->pairs);
    }
    return ok;
}
