#include "model/own/equations.h"

#include "util/memory.h"

#include <stdio.h>
#include <string.h>

void *equations_allocate(struct equations *equations, size_t count, size_t size) {
    equations->held = memory_grow(equations->held, equations->held_count, sizeof(void *));
    return equations->held[equations->held_count++] = memory_zeroed(count, size);
}

const char *equations_join(struct equations *equations, const char *start, const char *end) {
    const size_t size = strlen(start) + strlen(end) + 1;
    char *text = equations_allocate(equations, size, 1);
    snprintf(text, size, "%s%s", start, end);
    return text;
}

void equations_free(struct equations *equations) {
    if (!equations)
        return;
    for (size_t i = 0; i < equations->held_count; i++)
        free(equations->held[i]);
    free(equations->held);
    terms_free(&equations->terms);
    free(equations);
}
