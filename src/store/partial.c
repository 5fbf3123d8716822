#include "store/partial.h"

#include "util/memory.h"

#include <search.h>
#include <stdlib.h>

/* Both structs start with the number by which they are ordered. */
static int compare_first(const void *a, const void *b) {
    const size_t x = *(const size_t *)a, y = *(const size_t *)b;
    return (x > y) - (x < y);
}

struct partial *partials_find(const struct partials *partials, size_t point) {
    struct partial **found = tfind(&point, &partials->tree, compare_first);
    return found ? *found : NULL;
}

void partial_tidy(struct partial *partial) {
    if (partial->tidy_count == partial->stretch_count)
        return;
    struct stretch *stretches = partial->stretches, *last = stretches;
    qsort(stretches, partial->stretch_count, sizeof *stretches, compare_first);
    for (size_t i = 1; i < partial->stretch_count; i++)
        if (last->first + last->count == stretches[i].first)
            last->count += stretches[i].count;
        else
            *++last = stretches[i];
    partial->tidy_count = partial->stretch_count = (size_t)(last + 1 - stretches);
}

struct partial *partials_add(struct partials *partials, size_t point, const struct ensemble *part,
                             const struct stretch *stretches, size_t count) {
    struct partial *partial = partials_find(partials, point);
    if (!partial) {
        partial = memory_zeroed(1, sizeof *partial);
        partial->point = point;
        partial->ensemble = memory_zeroed(1, ensemble_size(partials->reducer));
        memory_must(tsearch(partial, &partials->tree, compare_first));
        LIST_INSERT_HEAD(&partials->list, partial, link);
        partials->count++;
    }
    ensemble_merge(partials->reducer, partial->ensemble, part);
    for (size_t i = 0; i < count; i++) {
        partial->stretches =
            memory_grow(partial->stretches, partial->stretch_count, sizeof *stretches);
        partial->stretches[partial->stretch_count++] = stretches[i];
        partial->done += stretches[i].count;
    }
    if (partial->stretch_count > 2 * partial->tidy_count + 64) /* which keeps the memory flat */
        partial_tidy(partial);
    return partial;
}

void partials_remove(struct partials *partials, struct partial *partial) {
    tdelete(partial, &partials->tree, compare_first);
    LIST_REMOVE(partial, link);
    partials->count--;
    free(partial->stretches);
    free(partial->ensemble);
    free(partial);
}

void partials_free(struct partials *partials) {
    for (struct partial *partial = LIST_FIRST(&partials->list), *next; partial; partial = next) {
        next = LIST_NEXT(partial, link);
        partials_remove(partials, partial);
    }
}
