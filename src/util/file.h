/* Whole files, by descriptor. After a failure errno has the cause. */
#ifndef ROLLSWEEP_FILE_H
#define ROLLSWEEP_FILE_H

#include <stdbool.h>
#include <stddef.h>

bool file_write(int descriptor, const void *bytes, size_t size);

/* Up to `limit` bytes and a NUL, or NULL. The caller frees them. */
char *file_read(int descriptor, size_t limit, size_t *size);

#endif
