/* Pieces that come in any order, near and far apart, land in their places and change nothing else.
 */
#include "store/batch.h"
#include "unit/check.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    POINTS = 6000,
    FIELDS = 3,
    POINT_BYTES = 8 + 8 + 200,
    FILE_BYTES = POINTS * (POINT_BYTES + 1),
};

static struct field each[FIELDS] = {{.width = 1}, {.width = 1}, {.width = 100, .whole_size = 2}};
static const struct fields fields = {.each = each, .count = FIELDS, .size = POINT_BYTES};
static int64_t places[FIELDS] = {POINTS, OFFSET_ABSENT, (int64_t)17 * POINTS};
static int8_t expected[FILE_BYTES], found[FILE_BYTES], noise[FILE_BYTES];
static unsigned state = 1;

static size_t chance(size_t limit) {
    return (size_t)rand_r(&state) % limit;
}

static void add_piece(struct batch *batch, size_t first, size_t count) {
    const int8_t *values = noise + chance(POINTS), *statuses = noise + chance(POINTS);
    batch_add(batch, &fields, first, count, values, statuses);
    memcpy(expected + first, statuses, count);
    for (size_t f = 0; f < FIELDS; f++) {
        const size_t size = field_size(&each[f]);
        if (places[f] != OFFSET_ABSENT)
            memcpy(expected + places[f] + first * size, values, count * size);
        values += count * size;
    }
}

static void check_batch(int descriptor, size_t longest, size_t widest_gap) {
    struct batch batch = {0};
    for (size_t end = POINTS; end > longest + widest_gap;) {
        const size_t count = 1 + chance(longest);
        end -= count + chance(widest_gap + 1);
        add_piece(&batch, end, count);
    }
    struct writer *writer = writer_start(descriptor);
    CHECK(batch_write(&batch, &fields, &(struct offsets){.fields = places}, writer) == 0);
    CHECK(writer_finish(writer) == 0 && batch.count == 0);
    CHECK(pread(descriptor, found, FILE_BYTES, 0) == FILE_BYTES);
    CHECK(memcmp(found, expected, FILE_BYTES) == 0);
}

int main(void) {
    char path[] = "test_batch-XXXXXX";
    const int descriptor = mkstemp(path);
    if (!CHECK(descriptor >= 0))
        return check_report();
    unlink(path);
    for (size_t i = 0; i < FILE_BYTES; i++)
        expected[i] = noise[i] = (int8_t)chance(128);
    CHECK(writer_put_now(descriptor, 0, expected, FILE_BYTES) == 0);
    check_batch(descriptor, 1, 0);
    check_batch(descriptor, 8, 3);
    check_batch(descriptor, 8, 40);
    check_batch(descriptor, 20, 900);
    check_batch(descriptor, 2500, 1);
    close(descriptor);
    return check_report();
}
