/* The compiled code of all the models in a plan that have none in the program. Rank 0 obtains it,
 * and sends it to the others; then each rank attaches it to its models. */
#ifndef ROLLSWEEP_LIBRARIES_H
#define ROLLSWEEP_LIBRARIES_H

#include "compile/library.h"
#include "plan/plan.h"

/* A sweep's libraries by their places, or -1. */
struct library_use {
    int wide, narrow;
};

/* Starts zeroed. */
struct libraries {
    size_t count, sweep_count;
    struct library *list;
    struct library_use *uses;
    /* On rank 0 only. */
    struct phrase compilers; /* their names; empty if there are no libraries */
    struct error unkept;     /* why the cache did not take them, or empty */
    size_t failed_sweep;     /* after an error */
};

/* From the cache or the compiler, and loaded. If neither has them and `may_narrow`, *isa becomes a
 * narrower one that the cache has, with a warning. */
bool libraries_obtain(struct libraries *libraries, const struct plan *plan, enum isa *isa,
                      bool may_narrow, struct error *error);

void libraries_attach(const struct libraries *libraries, const struct plan *plan);

/* Their code stays loaded. */
void libraries_free(struct libraries *libraries);

#endif
