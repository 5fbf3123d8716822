/* Compiled models in the user's cache folder. Nothing here fails: at worst a model is compiled
 * again. An entry is checked whole before any of it is loaded. */
#ifndef ROLLSWEEP_CACHE_H
#define ROLLSWEEP_CACHE_H

#include "compile/compiler.h"

struct cache {
    char *path;
    int folder;          /* a descriptor, or -1 if there is none to be trusted */
    struct error unkept; /* why something could not be stored, or empty */
    int absence;         /* the errno that kept the folder from being opened */
};

void cache_open(struct cache *cache);
void cache_close(struct cache *cache);

/* Sets the library's bytes and compiler, if the cache has them. Without a `compiler`, the newest
 * entry by any will do. */
bool cache_fetch(struct cache *cache, const struct compiler *compiler, struct library *library);

/* Jobs may do this at the same time. */
void cache_store(struct cache *cache, const struct compiler *compiler,
                 const struct library *library);

#endif
