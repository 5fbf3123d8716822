/* Allocation that ends the process when memory runs out. The results file survives that as it
 * survives a kill. */
#ifndef ROLLSWEEP_MEMORY_H
#define ROLLSWEEP_MEMORY_H

#include <stddef.h>

void *memory_must(void *allocated) __attribute__((returns_nonnull));
void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
/* Makes room for one more item in an array of `count`, which only this function has allocated. */
void *memory_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

static inline size_t size_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b) {
    return a > b ? a : b;
}

#endif
