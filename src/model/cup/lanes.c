#include "model/cup/lanes.h"

#include "model/cup/case.h"

#include <stdalign.h>
#include <string.h>

enum {
    MAX_SLOTS = KERNEL_BLOCKS * KERNEL_MAX_LANES,
    BLOCK_FIELDS = sizeof(struct block) / sizeof(double),
    /* Each of these takes some tens of microseconds, after which the others get their chance. */
    KERNEL_ROUNDS = 64,
    SCALAR_TURNS = 16,
    /* Enough to resolve a flat impact or to swap in a shadow, and fly on at once */
    PROMPT_TURNS = 4,
};

/* A slot is a case and its lane. Sets of slots have a bit for each. */
struct pool {
    alignas(64) double blocks[BLOCK_FIELDS * MAX_SLOTS];
    struct cup_case cases[MAX_SLOTS];
    struct feed *feed;
    const struct cup_kernel *kernel;
    unsigned empty, flying, waiting;
    bool stopped;
};

static double *lane_field(struct pool *pool, int slot, size_t offset) {
    const int lanes = pool->kernel->lanes, lane = slot & (lanes - 1);
    return &pool->blocks[(size_t)(slot - lane) * BLOCK_FIELDS + offset / sizeof(double) * lanes +
                         lane];
}

static void scatter(struct pool *pool, int slot, size_t offset, const void *from, size_t size) {
    double *lane = lane_field(pool, slot, offset);
    const size_t lanes = (size_t)pool->kernel->lanes;
    for (size_t i = 0; i < size / sizeof(double); i++)
        memcpy(&lane[i * lanes], (const char *)from + i * sizeof(double), sizeof(double));
}

static void gather(struct pool *pool, int slot, size_t offset, void *to, size_t size) {
    const double *lane = lane_field(pool, slot, offset);
    const size_t lanes = (size_t)pool->kernel->lanes;
    for (size_t i = 0; i < size / sizeof(double); i++)
        memcpy((char *)to + i * sizeof(double), &lane[i * lanes], sizeof(double));
}

/* Files a slot by what its case needs, after a spell of scalar work. */
static void place(struct pool *pool, int slot, enum need need) {
    pool->stopped = !pool->feed->proceed(pool->feed);
    const unsigned bit = 1U << slot;
    pool->empty = (pool->empty & ~bit) | (need == NEED_NOTHING ? bit : 0);
    pool->flying = (pool->flying & ~bit) | (need == NEED_LANE ? bit : 0);
    pool->waiting = (pool->waiting & ~bit) | (need == NEED_TIME ? bit : 0);
    if (need == NEED_LANE) {
        scatter(pool, slot, offsetof(struct block, flight), &pool->cases[slot].active->flight,
                sizeof(struct flight));
    } else {
        /* An idle lane stands still, and so never turns its numbers into slow subnormal ones. */
        *lane_field(pool, slot, offsetof(struct block, flight.step)) = 0;
        *lane_field(pool, slot, offsetof(struct block, flight.until)) =
            *lane_field(pool, slot, offsetof(struct block, flight.motion.time));
    }
}

/* Gives each empty slot one case, if there are any. False if the feed ran out. */
static bool refill(struct pool *pool) {
    for (unsigned left = pool->empty; left && !pool->stopped; left &= left - 1) {
        struct job *job = pool->feed->take(pool->feed);
        if (!job)
            return false;
        const int slot = __builtin_ctz(left);
        struct cup_case *c = &pool->cases[slot];
        place(pool, slot, cup_case_start(c, pool->feed, job));
        scatter(pool, slot, offsetof(struct block, plant), &c->plant, sizeof c->plant);
    }
    return true;
}

static void advance_flying(struct pool *pool) {
    unsigned reported = pool->kernel->advance(pool->blocks, pool->flying, KERNEL_ROUNDS);
    for (; reported && !pool->stopped; reported &= reported - 1) {
        const int slot = __builtin_ctz(reported);
        struct cup_case *c = &pool->cases[slot];
        gather(pool, slot, offsetof(struct block, flight), &c->active->flight,
               offsetof(struct flight, alarm_time));
        place(pool, slot, cup_case_resume(c, PROMPT_TURNS));
    }
}

/* Serves the first waiting slot after `last`, and gives it. */
static int advance_waiting(struct pool *pool, int last) {
    const unsigned later = pool->waiting & ~((2U << last) - 1);
    const int slot = __builtin_ctz(later ? later : pool->waiting);
    place(pool, slot, cup_case_resume(&pool->cases[slot], SCALAR_TURNS));
    return slot;
}

void cup_lanes_simulate(UNUSED const struct model *model, struct feed *feed, enum isa isa) {
    static const struct cup_kernel *const KERNELS[] = {ISA_LIST(cup_kernel)};
    struct pool pool;
    memset(pool.blocks, 0, sizeof pool.blocks);
    pool.feed = feed;
    pool.kernel = KERNELS[isa];
    pool.empty = ~0U >> (MAX_SLOTS - KERNEL_BLOCKS * pool.kernel->lanes);
    pool.flying = pool.waiting = 0;
    pool.stopped = false;

    int served = 0;
    while (!pool.stopped && feed->proceed(feed)) {
        if (!refill(&pool) && !pool.flying && !pool.waiting)
            return;
        if (pool.flying && !pool.stopped)
            advance_flying(&pool);
        if (pool.waiting && !pool.stopped)
            served = advance_waiting(&pool, served);
    }
}
