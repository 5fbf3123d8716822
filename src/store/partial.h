/* The grid points of a reduced sweep of which only some members are in. */
#ifndef ROLLSWEEP_PARTIAL_H
#define ROLLSWEEP_PARTIAL_H

#include "study/ensemble.h"

#include <sys/queue.h>

struct partial {
    size_t point;
    LIST_ENTRY(partial) link;
    size_t done; /* members */
    size_t stretch_count, tidy_count;
    struct stretch *stretches; /* of those members; in order and apart after partial_tidy */
    struct ensemble *ensemble;
};

/* Starts zeroed but for the reducer. */
struct partials {
    const struct reducer *reducer;
    size_t count;
    LIST_HEAD(, partial) list;
    void *tree; /* by point, for tsearch */
};

struct partial *partials_find(const struct partials *partials, size_t point);
/* Adds members that the point does not have yet, and gives the point. */
struct partial *partials_add(struct partials *partials, size_t point, const struct ensemble *part,
                             const struct stretch *stretches, size_t count);
void partials_remove(struct partials *partials, struct partial *partial);
void partials_free(struct partials *partials);

void partial_tidy(struct partial *partial);

#endif
