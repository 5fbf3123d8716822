/* Writes values at once, and their statuses only when the values are on disk. So neither a kill nor
 * the loss of the writer's node can leave a status without its values. A thread does the waiting.
 * The functions return 0 or an errno. */
#ifndef ROLLSWEEP_JOURNAL_H
#define ROLLSWEEP_JOURNAL_H

#include <stddef.h>
#include <stdint.h>

struct journal;

int write_at(int descriptor, int64_t offset, const void *bytes, size_t size);

struct journal *journal_start(int descriptor);

/* Waits when the disk falls behind, which bounds what a kill can lose and how long a stop takes. */
int journal_values(struct journal *journal, int64_t offset, const void *bytes, size_t size);
int journal_statuses(struct journal *journal, int64_t offset, const int8_t *statuses, size_t count);

/* Writes the statuses that still wait, and frees the journal. */
int journal_finish(struct journal *journal);

#endif
