#include "solve/turns.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Each of these takes some tens of microseconds, after which the others get their chance. */
    KERNEL_ROUNDS = 64,
    SCALAR_TURNS = 16,
    /* Enough for a case that left the kernel over one event to go back at once */
    PROMPT_TURNS = 4,
    /* Work that has been passed over so often comes before any that has just been done. */
    PATIENCE = 32,
    ALIGNMENT = 64, /* of the widest wide */
};

void column_put(struct column column, size_t offset, const void *from, size_t size) {
    double *part = column.first + offset / sizeof(double) * column.lanes;
    for (size_t i = 0; i < size / sizeof(double); i++)
        memcpy(&part[i * column.lanes], (const char *)from + i * sizeof(double), sizeof(double));
}

void column_get(struct column column, size_t offset, void *to, size_t size) {
    const double *part = column.first + offset / sizeof(double) * column.lanes;
    for (size_t i = 0; i < size / sizeof(double); i++)
        memcpy((char *)to + i * sizeof(double), &part[i * column.lanes], sizeof(double));
}

/* The pool's lanes whose cases have the same need, in the order in which they came. */
struct line {
    unsigned first, count;
    int lane[POOL_MAX_LANES];
    int passed_over;
};

/* A case has a column only while it is in the kernel, so that those that wait for a batch leave
 * none empty. */
struct turns {
    struct pool pool;
    const struct kernel *kernel;
    const struct scalar_path *scalar;
    char *packs, *states;
    struct line lines[NEED_NOTHING];
    unsigned all_columns, busy; /* a bit for each column */
    int seated;                 /* the number of the latter */
    struct column columns[POOL_MAX_LANES];
    int lane_in[POOL_MAX_LANES], column_of[POOL_MAX_LANES]; /* now, or last */
};

static void *allocate(size_t size) {
    void *memory = aligned_alloc(ALIGNMENT, (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT);
    if (!memory)
        abort();
    return memory;
}

static void *state_of(const struct turns *t, int lane) {
    return t->states + lane * t->scalar->state_size;
}

static int line_take(struct line *line) {
    line->count--;
    return line->lane[line->first++ % POOL_MAX_LANES];
}

/* Files a lane by what its case needs, after a spell of scalar work. */
static void file_lane(struct turns *t, int lane, enum need need) {
    if (need != NEED_NOTHING) {
        struct line *line = &t->lines[need];
        line->lane[(line->first + line->count++) % POOL_MAX_LANES] = lane;
    }
    pool_work(&t->pool, need == NEED_TURN ? POOL_POLL : POOL_POLL / PROMPT_TURNS);
}

static void resume(struct turns *t, int lane, int turns) {
    if (!t->pool.stopped)
        file_lane(t, lane, t->scalar->resume(state_of(t, lane), turns));
}

/* The lowest columns first, which leaves whole packs idle when cases are few. */
static void seat(struct turns *t) {
    struct line *line = &t->lines[NEED_KERNEL];
    while (line->count > 0 && t->busy != t->all_columns) {
        const int lane = line_take(line), column = __builtin_ctz(~t->busy);
        t->scalar->enter(state_of(t, lane), t->columns[column],
                         t->lane_in[column] == lane && t->column_of[lane] == column);
        t->lane_in[column] = lane;
        t->column_of[lane] = column;
        t->busy |= 1U << column;
        t->seated++;
    }
}

/* Takes no more cases than there are free columns, even if each ends at once. */
static void refill(struct turns *t) {
    for (unsigned left = t->all_columns & ~t->busy; left; left &= left - 1) {
        const int lane = pool_take(&t->pool);
        if (lane < 0)
            return;
        file_lane(t, lane, t->scalar->start(state_of(t, lane), t->scalar->context, &t->pool, lane));
    }
}

static void serve_kernel(struct turns *t) {
    unsigned reported = t->kernel->advance(t->packs, t->busy, KERNEL_ROUNDS);
    t->busy &= ~reported;
    for (; reported; reported &= reported - 1) {
        t->seated--;
        resume(t, t->lane_in[__builtin_ctz(reported)], PROMPT_TURNS);
    }
}

static void serve_batch(struct turns *t, enum need need) {
    struct line *line = &t->lines[need];
    int lanes[MAX_BATCH], count = 0;
    void *states[MAX_BATCH];
    for (; count < t->kernel->lanes && line->count > 0; count++) {
        lanes[count] = line_take(line);
        states[count] = state_of(t, lanes[count]);
    }
    t->scalar->batch(states, count, (int)need - NEED_BATCH);
    for (int i = 0; i < count; i++)
        resume(t, lanes[i], PROMPT_TURNS);
}

/* All get their turns, so that as many as can are in the vectors when those next run. */
static void serve_waiting(struct turns *t) {
    for (unsigned left = t->lines[NEED_TURN].count; left > 0; left--)
        resume(t, line_take(&t->lines[NEED_TURN]), SCALAR_TURNS);
}

/* How well the kernel or a batch would be used, in columns. A batch that is not full counts half,
 * since it loses nothing by waiting. */
static int fill_of(const struct turns *t, enum need need) {
    const int lanes = t->kernel->lanes, waiting = (int)t->lines[need].count;
    if (need == NEED_KERNEL)
        return t->seated;
    return waiting >= lanes ? lanes * t->kernel->packs : (waiting * t->kernel->packs + 1) / 2;
}

/* Runs the fullest of those, with a bonus for having waited. False if no case needs any. */
static bool serve_fullest(struct turns *t) {
    const int columns = t->kernel->packs * t->kernel->lanes;
    enum need fullest = NEED_NOTHING;
    int most = 0;
    for (enum need need = NEED_KERNEL; need < NEED_NOTHING; need++) {
        struct line *line = &t->lines[need];
        const int fill = fill_of(t, need);
        line->passed_over = fill > 0 ? line->passed_over + 1 : 0;
        const int claim = fill * PATIENCE + line->passed_over * columns;
        if (claim > most)
            most = claim, fullest = need;
    }
    if (fullest == NEED_NOTHING)
        return false;
    t->lines[fullest].passed_over = 0;
    if (fullest == NEED_KERNEL)
        serve_kernel(t);
    else
        serve_batch(t, fullest);
    return true;
}

void turns_simulate(const struct model *model, struct feed *feed, const struct kernel *kernel,
                    const struct scalar_path *scalar) {
    const int lanes = kernel->lanes, columns = kernel->packs * lanes;
    struct turns t = {.kernel = kernel,
                      .scalar = scalar,
                      .packs = allocate(kernel->packs * kernel->pack_size),
                      .states = allocate(POOL_MAX_LANES * scalar->state_size),
                      .all_columns = ~0U >> (POOL_MAX_LANES - columns)};
    memset(t.packs, 0, kernel->packs * kernel->pack_size);
    for (int i = 0; i < columns; i++) {
        double *pack = (double *)(t.packs + i / lanes * kernel->pack_size);
        t.columns[i] = (struct column){pack + i % lanes, (size_t)lanes};
    }
    pool_start(&t.pool, model, feed, POOL_MAX_LANES);
    while (pool_work(&t.pool, POOL_POLL)) {
        serve_waiting(&t);
        seat(&t);
        refill(&t);
        seat(&t);
        if (!t.pool.stopped && !serve_fullest(&t) && !t.lines[NEED_TURN].count && !t.pool.hungry)
            break;
    }
    free(t.packs);
    free(t.states);
}
