#include "store/batch.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    BATCH_BYTES = 32 << 20,
    GAP_BYTES = 4 << 10, /* to copy this much costs about as much as another write */
    SPAN_BYTES = 256 << 10,
};

struct piece {
    size_t first, count;
    char *bytes; /* the values of each field in turn, then the statuses */
};

bool batch_add(struct batch *batch, const struct fields *fields, size_t first, size_t count,
               const void *values, const int8_t *statuses) {
    char *bytes = memory_must(malloc(count * (fields->size + 1)));
    memcpy(mempcpy(bytes, values, count * fields->size), statuses, count);
    batch->pieces = memory_grow(batch->pieces, batch->count, sizeof *batch->pieces);
    batch->pieces[batch->count++] = (struct piece){first, count, bytes};
    batch->bytes += count * (fields->size + 1);
    return batch->bytes >= BATCH_BYTES;
}

void batch_free(struct batch *batch) {
    for (size_t i = 0; i < batch->count; i++)
        free(batch->pieces[i].bytes);
    free(batch->pieces);
    *batch = (struct batch){0};
}

static int compare_pieces(const void *a, const void *b) {
    const struct piece *x = a, *y = b;
    return (x->first > y->first) - (x->first < y->first);
}

struct column {
    struct writer *writer;
    int64_t offset;
    size_t size, before; /* a point's bytes in this field, and in those before it */
    char *span;
};

static const char *values_of(const struct column *column, const struct piece *piece) {
    return piece->bytes + piece->count * column->before;
}

/* Pieces that lie close together. What the file has between them is written back as it was. */
static int write_span(const struct column *column, const struct piece *pieces, size_t count) {
    const size_t size = column->size, first = pieces->first;
    const int64_t offset = column->offset + (int64_t)(first * size);
    if (count == 1)
        return writer_values(column->writer, offset, values_of(column, pieces),
                             pieces->count * size);
    const size_t points = pieces[count - 1].first + pieces[count - 1].count - first;
    size_t filled = 0;
    for (size_t i = 0; i < count; i++)
        filled += pieces[i].count;
    const int failure =
        filled < points ? writer_read(column->writer, offset, column->span, points * size) : 0;
    for (const struct piece *piece = pieces; piece < pieces + count; piece++)
        memcpy(column->span + (piece->first - first) * size, values_of(column, piece),
               piece->count * size);
    return failure ? failure : writer_values(column->writer, offset, column->span, points * size);
}

static int write_column(const struct batch *batch, const struct column *column) {
    const struct piece *pieces = batch->pieces;
    const size_t gap = GAP_BYTES / column->size, span = SPAN_BYTES / column->size;
    int failure = 0;
    for (size_t start = 0, end; !failure && start < batch->count; start = end) {
        for (end = start + 1; end < batch->count; end++)
            if (pieces[end].first > pieces[end - 1].first + pieces[end - 1].count + gap ||
                pieces[end].first + pieces[end].count > pieces[start].first + span)
                break;
        failure = write_span(column, pieces + start, end - start);
    }
    return failure;
}

int batch_write(struct batch *batch, const struct fields *fields, const struct offsets *offsets,
                struct writer *writer) {
    if (batch->count == 0)
        return 0;
    qsort(batch->pieces, batch->count, sizeof *batch->pieces, compare_pieces);
    struct column column = {writer, .span = memory_must(malloc(SPAN_BYTES))};
    int failure = 0;
    for (size_t f = 0; !failure && f < fields->count; f++) {
        column.offset = offsets->fields[f];
        column.size = field_size(&fields->each[f]);
        if (column.offset != OFFSET_ABSENT)
            failure = write_column(batch, &column);
        column.before += column.size;
    }
    free(column.span);
    for (const struct piece *piece = batch->pieces;
         !failure && piece < batch->pieces + batch->count; piece++)
        failure = writer_statuses(writer, offsets->status + (int64_t)piece->first,
                                  (const int8_t *)values_of(&column, piece), piece->count);
    batch_free(batch);
    return failure;
}
