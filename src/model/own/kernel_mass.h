/* The mass matrix with pivoting, lane by lane, for where the printed elimination will not do. */
#ifndef ROLLSWEEP_OWN_KERNEL_MASS_H
#define ROLLSWEEP_OWN_KERNEL_MASS_H

#include "solve/wide.h"

#include <stdlib.h>
#include <string.h>

enum {
    MASS_ON_STACK = 24 /* rows */
};

WIDE_INLINE wide_mask mass_is_sound(wide size, wide least, wide most) {
    return (size > least) & (size <= most);
}

struct mass_place {
    unsigned short row, column;
};

/* `sizes` has, for each entry, the largest term that went into it. */
struct mass_rows {
    int count, width;
    wide *entries, *sizes;
};

/* So that the choice of a pivot does not depend on the units of an equation. */
static inline void mass_balance(const struct mass_rows *m) {
    for (int i = 0; i < m->count; i++) {
        wide *row = &m->entries[i * m->width], largest = wide_all(0);
        for (int j = 0; j < m->count; j++)
            largest = wide_max(largest, wide_abs(row[j]));
        const wide factor = 1 / largest;
        for (int j = 0; j < m->width; j++) {
            row[j] *= factor;
            m->sizes[i * m->width + j] = wide_abs(row[j]);
        }
    }
}

static inline void mass_swap(wide *a, wide *b, wide_mask lanes) {
    const wide first = *a;
    wide_update(a, lanes, *b);
    wide_update(b, lanes, first);
}

/* Leaves the pivot's inverse in its place, which is NaN for a singular matrix. */
static inline void mass_eliminate(const struct mass_rows *m, int k) {
    wide *top = &m->entries[k * m->width], *top_sizes = &m->sizes[k * m->width];
    for (int i = k + 1; i < m->count; i++) {
        wide *row = &m->entries[i * m->width], *sizes = &m->sizes[i * m->width];
        const wide_mask larger = wide_abs(row[k]) > wide_abs(top[k]);
        for (int j = k; j < m->width && wide_any(larger); j++) {
            mass_swap(&top[j], &row[j], larger);
            mass_swap(&top_sizes[j], &sizes[j], larger);
        }
    }
    top[k] = wide_select(wide_abs(top[k]) > 1e-14 * top_sizes[k], 1 / top[k], wide_all(NAN));
    for (int i = k + 1; i < m->count; i++) {
        wide *row = &m->entries[i * m->width], *sizes = &m->sizes[i * m->width];
        const wide factor = row[k] * top[k];
        for (int j = k + 1; j < m->width; j++) {
            row[j] = wide_fma(-factor, top[j], row[j]);
            sizes[j] = wide_max(sizes[j], wide_abs(factor) * top_sizes[j]);
        }
    }
}

/* Column `size` holds the right-hand side. */
__attribute__((noinline, unused)) static void
mass_solve(int size, int count, const struct mass_place *places, const wide *entries, wide *x) {
    wide on_stack[2 * MASS_ON_STACK * (MASS_ON_STACK + 1)];
    const size_t cells = (size_t)size * (size_t)(size + 1);
    wide *memory =
        size <= MASS_ON_STACK ? on_stack : aligned_alloc(sizeof(wide), 2 * cells * sizeof(wide));
    if (!memory)
        abort();
    const struct mass_rows m = {size, size + 1, memory, memory + cells};
    memset(m.entries, 0, cells * sizeof(wide));
    for (int i = 0; i < count; i++)
        m.entries[places[i].row * m.width + places[i].column] = entries[i];
    mass_balance(&m);
    for (int k = 0; k < size; k++)
        mass_eliminate(&m, k);
    for (int i = size - 1; i >= 0; i--) {
        const wide *row = &m.entries[i * m.width];
        wide side = row[size];
        for (int j = i + 1; j < size; j++)
            side = wide_fma(-row[j], x[j], side);
        x[i] = side * row[i];
    }
    if (memory != on_stack)
        free(memory);
}

#endif
