/* Collects the finished points of a reduced sweep, to write them together. A grant brings a few
 * points of a hundred or more fields, and a write for each field of each grant would be the limit
 * of a large job. */
#ifndef ROLLSWEEP_BATCH_H
#define ROLLSWEEP_BATCH_H

#include "store/offsets.h"
#include "store/writer.h"

/* Starts zeroed. */
struct batch {
    size_t count, bytes;
    struct piece *pieces;
};

/* Copies `count` consecutive points, as store_results takes them. True if the batch is then full.
 */
bool batch_add(struct batch *batch, const struct fields *fields, size_t first, size_t count,
               const void *values, const int8_t *statuses);
/* Empties it. Gives 0 or an errno. */
int batch_write(struct batch *batch, const struct fields *fields, const struct offsets *offsets,
                struct writer *writer);
void batch_free(struct batch *batch);

#endif
