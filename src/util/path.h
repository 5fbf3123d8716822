#ifndef ROLLSWEEP_PATH_H
#define ROLLSWEEP_PATH_H

#include <stdbool.h>

/* Whether both exist and are one file, under whatever names. */
bool path_same_file(const char *a, const char *b);

/* What follows the last slash. */
const char *path_base(const char *path);

/* `relative` as seen from the folder of `file`. The caller frees it. */
char *path_beside(const char *file, const char *relative);

/* The first `length` bytes of `start`, then `end`. The caller frees it. */
char *path_join(const char *start, int length, const char *end);

#endif
