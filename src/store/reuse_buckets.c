#include "store/reuse_buckets.h"

#include "store/writer.h"
#include "util/memory.h"
#include "util/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ALL_CHUNKS_BYTES = 4 << 20,
    LEAST_CHUNK_BYTES = 4 << 10,
};

/* A chunk is the place in the file of the bucket's next one, and then records. */
struct bucket {
    uint64_t *chunk;
    size_t filled, saved; /* records in that chunk; chunks in the file */
    uint64_t first, next; /* places in the file */
};

struct buckets reuse_buckets_new(size_t count, size_t width, const char *beside) {
    const size_t bytes = size_max(ALL_CHUNKS_BYTES / count, LEAST_CHUNK_BYTES);
    return (struct buckets){.count = count,
                            .width = width,
                            .room = bytes / (width * sizeof(uint64_t)) + 1,
                            .each = memory_zeroed(count, sizeof(struct bucket)),
                            .beside = beside};
}

void reuse_buckets_free(struct buckets *buckets) {
    for (size_t b = 0; b < buckets->count; b++)
        free(buckets->each[b].chunk);
    free(buckets->each);
    if (buckets->file)
        fclose(buckets->file);
    *buckets = (struct buckets){0};
}

static size_t chunk_bytes(const struct buckets *buckets) {
    return (1 + buckets->room * buckets->width) * sizeof(uint64_t);
}

/* On a cluster's node, the folder for temporary files is often memory. */
static FILE *create_file(const char *beside) {
    if (!beside)
        return tmpfile();
    char *name = path_beside(beside, ".rollsweep-XXXXXX");
    const int descriptor = mkstemp(name);
    if (descriptor >= 0)
        unlink(name);
    free(name);
    return descriptor >= 0 ? fdopen(descriptor, "r+") : tmpfile();
}

static uint64_t reserve_chunk(struct buckets *buckets) {
    buckets->end += chunk_bytes(buckets);
    return buckets->end - chunk_bytes(buckets);
}

static int save_chunk(struct buckets *buckets, struct bucket *bucket) {
    if (!buckets->file && !(buckets->file = create_file(buckets->beside)))
        return errno;
    if (bucket->saved++ == 0)
        bucket->first = bucket->next = reserve_chunk(buckets);
    const uint64_t place = bucket->next;
    bucket->chunk[0] = bucket->next = reserve_chunk(buckets);
    return writer_put_now(fileno(buckets->file), (int64_t)place, bucket->chunk,
                          chunk_bytes(buckets));
}

void reuse_buckets_add(struct buckets *buckets, size_t index, const uint64_t *record) {
    struct bucket *bucket = &buckets->each[index];
    if (!bucket->chunk)
        bucket->chunk = memory_must(malloc(chunk_bytes(buckets)));
    uint64_t *place = bucket->chunk + 1 + bucket->filled * buckets->width;
    for (size_t w = 0; w < buckets->width; w++)
        place[w] = record[w];
    if (++bucket->filled < buckets->room)
        return;
    if (!buckets->failure)
        buckets->failure = save_chunk(buckets, bucket);
    bucket->filled = 0;
}

void reuse_buckets_drain(struct buckets *buckets, size_t index, record_visitor *visit,
                         void *context) {
    struct bucket *bucket = &buckets->each[index];
    const size_t bytes = chunk_bytes(buckets);
    uint64_t *chunk = memory_must(malloc(bytes)), place = bucket->first;
    for (size_t c = 0; c < bucket->saved && !buckets->failure; c++) {
        const ssize_t got = pread(fileno(buckets->file), chunk, bytes, (off_t)place);
        if (got != (ssize_t)bytes) {
            buckets->failure = got < 0 ? errno : EIO;
            break;
        }
        for (size_t i = 0; i < buckets->room; i++)
            visit(context, chunk + 1 + i * buckets->width);
        place = chunk[0];
    }
    for (size_t i = 0; i < bucket->filled; i++)
        visit(context, bucket->chunk + 1 + i * buckets->width);
    free(chunk);
    free(bucket->chunk);
    *bucket = (struct bucket){0};
}

bool reuse_buckets_check(const struct buckets *buckets, struct error *error) {
    return !buckets->failure ||
           FAIL(error, "cannot keep the list of cases to reuse in a temporary file%s%s: %s",
                buckets->beside ? " beside " : "", buckets->beside ? buckets->beside : "",
                strerror(buckets->failure));
}
