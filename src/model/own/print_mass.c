/* Gauss's elimination of the mass matrix, as terms. So its zeros cost nothing, and its constant
 * parts are factored once a case. */
#include "model/own/print_plan.h"

#include "util/memory.h"

enum {
    MAX_UPDATES = 4000 /* of entries; beyond that, loops at run time compile far sooner */
};

struct elimination {
    size_t size;
    int **rows;
    int **firsts; /* each entry's first value other than 0 */
    int *inverses;
    size_t updates;
};

/* States without a row have known rates, which go to the right-hand side. */
static void fill_row(struct plan *plan, const struct own_state *state, int *row) {
    const struct equations *e = plan->equations;
    int side = plan->of[state->rate];
    for (size_t j = 0; j < e->state_count; j++) {
        const int entry = state->mass[j] == TERM_NONE ? PLAN_NUMBER(0) : plan->of[state->mass[j]];
        if (e->states[j].mass)
            *row++ = entry;
        else
            side =
                plan_difference(plan, side, plan_product(plan, entry, plan->of[e->states[j].rate]));
    }
    *row = side;
}

static void swap_rows(int **rows, size_t a, size_t b) {
    int *row = rows[a];
    rows[a] = rows[b];
    rows[b] = row;
}

/* A pivot that has grown has swamped what the matrix held, and one that has all but vanished may be
 * mere round-off. */
static struct mass_pivot bound_pivot(struct plan *plan, int pivot, int first) {
    const int size = PLAN_1(ABS, pivot), usual = PLAN_1(ABS, first);
    const int least = PLAN_2(MULTIPLY, usual, PLAN_NUMBER(1e-10));
    return (struct mass_pivot){size, least, PLAN_2(MULTIPLY, usual, PLAN_NUMBER(32))};
}

static bool choose_pivot(struct plan *plan, struct elimination *m, size_t k) {
    size_t row = k;
    while (row < m->size && plan_is(plan, m->rows[row][k], 0))
        row++;
    if (row == m->size)
        return false;
    swap_rows(m->rows, k, row);
    swap_rows(m->firsts, k, row);
    struct mass_plan *mass = &plan->mass;
    if (m->rows[k][k] != m->firsts[k][k])
        mass->pivots[mass->pivot_count++] = bound_pivot(plan, m->rows[k][k], m->firsts[k][k]);
    m->inverses[k] = PLAN_2(DIVIDE, PLAN_NUMBER(1), m->rows[k][k]);
    return true;
}

static bool eliminate(struct plan *plan, struct elimination *m, size_t k) {
    if (!choose_pivot(plan, m, k))
        return false;
    for (size_t i = k + 1; i < m->size && m->updates <= MAX_UPDATES; i++) {
        const int factor = plan_product(plan, m->rows[i][k], m->inverses[k]);
        for (size_t j = k + 1; j <= m->size; j++) {
            const int change = plan_product(plan, factor, m->rows[k][j]);
            m->updates += !plan_is(plan, change, 0);
            m->rows[i][j] = plan_difference(plan, m->rows[i][j], change);
            if (plan_is(plan, m->firsts[i][j], 0))
                m->firsts[i][j] = m->rows[i][j];
        }
    }
    return m->updates <= MAX_UPDATES;
}

static void solve(struct plan *plan, struct elimination *m) {
    for (size_t k = 0; k < m->size; k++)
        if (!eliminate(plan, m, k))
            return;
    int *x = plan->mass.solution = memory_zeroed(m->size, sizeof *x);
    for (size_t i = m->size; i-- > 0;) {
        int side = m->rows[i][m->size];
        for (size_t j = m->size - 1; j > i; j--)
            side = plan_difference(plan, side, plan_product(plan, m->rows[i][j], x[j]));
        /* A side of 0 over a pivot of 0 must be NaN. */
        x[i] = PLAN_2(MULTIPLY, side, m->inverses[i]);
    }
}

void plan_mass(struct plan *plan) {
    const struct equations *e = plan->equations;
    struct mass_plan *mass = &plan->mass;
    mass->states = memory_zeroed(e->state_count, sizeof *mass->states);
    for (size_t i = 0; i < e->state_count; i++)
        if (e->states[i].mass)
            mass->states[mass->size++] = i;
    const size_t size = mass->size, width = size + 1;
    if (size == 0)
        return;
    int *cells = memory_zeroed(2 * size * width, sizeof *cells);
    int **rows = memory_zeroed(2 * size, sizeof *rows);
    struct elimination m = {size, rows, rows + size, memory_zeroed(size, sizeof(int)), 0};
    mass->entries = memory_zeroed(size * width, sizeof *mass->entries);
    mass->pivots = memory_zeroed(size, sizeof *mass->pivots);
    for (size_t i = 0; i < size; i++) {
        m.rows[i] = cells + 2 * i * width;
        m.firsts[i] = m.rows[i] + width;
        fill_row(plan, &e->states[mass->states[i]], m.rows[i]);
        for (size_t j = 0; j < width; j++) {
            m.firsts[i][j] = m.rows[i][j];
            if (!plan_is(plan, m.rows[i][j], 0))
                mass->entries[mass->entry_count++] = (struct mass_entry){i, j, m.rows[i][j]};
        }
    }
    solve(plan, &m);
    free(m.inverses);
    free(rows);
    free(cells);
}
