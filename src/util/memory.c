#include "util/memory.h"

#include "util/error.h"

#include <stdio.h>
#include <stdlib.h>

void *memory_must(void *allocated) {
    if (!allocated) {
        fputs("rollsweep: out of memory\n", stderr);
        _Exit(EXIT_FAILED);
    }
    return allocated;
}

void *memory_zeroed(size_t count, size_t size) {
    return memory_must(calloc(size_max(count, 1), size));
}

void *memory_resize(void *array, size_t count, size_t size) {
    return memory_must(realloc(array, size_max(count, 1) * size));
}

void *memory_grow(void *array, size_t count, size_t size) {
    const bool full = (count & (count - 1)) == 0; /* the capacity is a power of two */
    return full ? memory_resize(array, 2 * count, size) : array;
}
