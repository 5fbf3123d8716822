/* Writes values at once, and their statuses only when the values are on disk. So neither a kill nor
 * the loss of the writer's node can leave a status without its values. A thread does the waiting.
 * The functions return 0 or an errno. */
#ifndef ROLLSWEEP_WRITER_H
#define ROLLSWEEP_WRITER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct writer;

/* Writes at once, with no order kept. */
int writer_put_now(int descriptor, int64_t offset, const void *bytes, size_t size);
int writer_zeros_now(int descriptor, int64_t offset, size_t size);

struct writer *writer_start(int descriptor);

/* Waits when the disk falls behind, which bounds what a kill can lose and how long a stop takes. */
int writer_values(struct writer *writer, int64_t offset, const void *bytes, size_t size);
int writer_statuses(struct writer *writer, int64_t offset, const int8_t *statuses, size_t count);
/* Reads values back. */
int writer_read(struct writer *writer, int64_t offset, void *bytes, size_t size);

/* A ticket stands for the statuses given so far, and is passed once they are written. */
uint64_t writer_ticket(struct writer *writer);
bool writer_has_passed(struct writer *writer, uint64_t ticket);

/* Writes the statuses that still wait, and frees the writer. */
int writer_finish(struct writer *writer);

#endif
