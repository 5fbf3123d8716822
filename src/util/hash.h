#ifndef ROLLSWEEP_HASH_H
#define ROLLSWEEP_HASH_H

#include <stddef.h>
#include <stdint.h>

/* FNV-1a, which tells accidents apart and is no defence against intent. Files hold its values. */
static inline uint64_t hash_bytes(const void *bytes, size_t size) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return hash;
}

#endif
