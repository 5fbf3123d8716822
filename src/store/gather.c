#include "store/gather.h"

#include "store/checkpoint.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

bool gather_open(struct gather *gather, const struct stored_sweep *stored,
                 const struct reducer *reducer, struct error *error) {
    const size_t size = h5_size(stored->group, CHECKPOINT_PATH);
    *gather = (struct gather){
        .partials = {.reducer = reducer},
        .stored = memory_zeroed(reducer->count, sizeof *gather->stored),
        .offset = h5_offset(stored->group, CHECKPOINT_PATH, H5T_NATIVE_UINT8, size),
        .room = size / 2,
    };
    for (size_t r = 0; r < reducer->count; r++)
        gather->stored[r] =
            h5_has_link(stored->group, archive_moment(reducer->results[r]->name, "count").text);
    if (gather->offset < 0)
        return FAIL(error, "%s/%s is missing, or was compressed or changed by another program",
                    stored->name, CHECKPOINT_PATH);
    return checkpoint_read(stored, &gather->partials, &gather->number, error);
}

void gather_free(struct gather *gather) {
    partials_free(&gather->partials);
    free(gather->stored);
}

/* Gives the bytes, and in *size how many are to be written. */
static int8_t *pack(struct gather *gather, size_t *size, int64_t *offset) {
    int8_t *bytes = memory_must(malloc(gather->room));
    *size =
        checkpoint_pack(&gather->partials, gather->stored, gather->number + 1, bytes, gather->room);
    gather->number += *size > 0;
    gather->changed = false;
    *offset = gather->offset + (int64_t)(gather->number % 2 * gather->room);
    return bytes;
}

/* As statuses are, it is written once all before it is on disk: the trajectories of its members,
 * and the other half. */
int gather_save(struct gather *gather, struct writer *writer) {
    if (!gather->changed || !writer_has_passed(writer, gather->ticket))
        return 0;
    size_t size;
    int64_t offset;
    int8_t *bytes = pack(gather, &size, &offset);
    const int failure = writer_statuses(writer, offset, bytes, size);
    gather->ticket = writer_ticket(writer);
    free(bytes);
    return failure;
}

int gather_save_now(struct gather *gather, int descriptor) {
    if (!gather->changed)
        return 0;
    size_t size;
    int64_t offset;
    int8_t *bytes = pack(gather, &size, &offset);
    const int failure =
        fdatasync(descriptor) ? errno : writer_put_now(descriptor, offset, bytes, size);
    free(bytes);
    return failure;
}

int gather_blank(const struct gather *gather, int descriptor) {
    return writer_zeros_now(descriptor, gather->offset, 2 * gather->room);
}

/* The last statuses must be on disk first. */
int gather_clear(const struct gather *gather, int descriptor) {
    if (gather->room == 0)
        return 0;
    return fdatasync(descriptor) ? errno : gather_blank(gather, descriptor);
}
