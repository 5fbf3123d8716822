/* Temporary folders that only this user can enter. After a failure errno has the cause. */
#ifndef ROLLSWEEP_SCRATCH_H
#define ROLLSWEEP_SCRATCH_H

#include <stddef.h>

/* Where to try, from 0 until it gives NULL: TMPDIR, and then the usual places. */
const char *scratch_place(size_t index);

/* The absolute path of a new folder, which therefore never reads as an option; or NULL. */
char *scratch_create(const char *place);
/* Deletes all that it holds, and frees the path. Accepts NULL. */
void scratch_remove(char *folder);

/* The caller frees what these give. The last two give NULL if they fail. */
char *scratch_path(const char *folder, const char *name);
/* Writes a file, with any folders in its name, and gives its path. */
char *scratch_put(const char *folder, const char *name, const void *bytes, size_t size);
char *scratch_get(const char *folder, const char *name, size_t limit, size_t *size);

#endif
