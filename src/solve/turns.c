#include "solve/turns.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Each of these takes some tens of microseconds, after which the others get their chance. */
    KERNEL_ROUNDS = 64,
    SCALAR_TURNS = 16,
    /* Enough for a case that left the kernel over one event to go back at once */
    PROMPT_TURNS = 4,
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

struct turns {
    struct pool pool;
    const struct kernel *kernel;
    const struct scalar_path *scalar;
    char *packs, *states;
    unsigned in_kernel, waiting; /* a bit for each lane */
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

/* Files a lane by what its case needs, after a spell of scalar work. */
static void file_lane(struct turns *t, int lane, enum need need) {
    const unsigned bit = 1U << lane;
    t->in_kernel = (t->in_kernel & ~bit) | (need == NEED_KERNEL ? bit : 0);
    t->waiting = (t->waiting & ~bit) | (need == NEED_TURN ? bit : 0);
    pool_work(&t->pool, POOL_POLL);
}

/* Takes no more cases than there are free lanes, even if each ends at once. */
static void refill(struct turns *t) {
    const int lanes = t->kernel->lanes;
    for (unsigned left = t->pool.free; left; left &= left - 1) {
        const int lane = pool_take(&t->pool);
        if (lane < 0)
            return;
        double *pack = (double *)(t->packs + lane / lanes * t->kernel->pack_size);
        const struct column column = {pack + lane % lanes, (size_t)lanes};
        file_lane(t, lane,
                  t->scalar->start(state_of(t, lane), t->scalar->context, &t->pool, lane, column));
    }
}

static void serve_kernel(struct turns *t) {
    unsigned reported = t->kernel->advance(t->packs, t->in_kernel, KERNEL_ROUNDS);
    for (; reported && !t->pool.stopped; reported &= reported - 1) {
        const int lane = __builtin_ctz(reported);
        file_lane(t, lane, t->scalar->resume(state_of(t, lane), PROMPT_TURNS));
    }
}

/* All get their turns, so that as many as can are in the kernel when that next runs. */
static void serve_waiting(struct turns *t) {
    for (unsigned left = t->waiting; left && !t->pool.stopped; left &= left - 1) {
        const int lane = __builtin_ctz(left);
        file_lane(t, lane, t->scalar->resume(state_of(t, lane), SCALAR_TURNS));
    }
}

void turns_simulate(const struct model *model, struct feed *feed, const struct kernel *kernel,
                    const struct scalar_path *scalar) {
    const int lanes = kernel->packs * kernel->lanes;
    struct turns t = {.kernel = kernel,
                      .scalar = scalar,
                      .packs = allocate(kernel->packs * kernel->pack_size),
                      .states = allocate(lanes * scalar->state_size)};
    memset(t.packs, 0, kernel->packs * kernel->pack_size);
    pool_start(&t.pool, model, feed, lanes);
    while (pool_work(&t.pool, POOL_POLL)) {
        refill(&t);
        if (!t.pool.hungry && !t.in_kernel && !t.waiting)
            break;
        if (t.in_kernel && !t.pool.stopped)
            serve_kernel(&t);
        serve_waiting(&t);
    }
    free(t.packs);
    free(t.states);
}
