/* Shares a thread among the cases of a model that has a kernel of its own and a scalar path. The
 * cases in the kernel advance together, those that need the same vector routine wait until they
 * fill it, and the others take turns. */
#ifndef ROLLSWEEP_TURNS_H
#define ROLLSWEEP_TURNS_H

#include "solve/pool.h"

/* It works on an array of packs, each a struct of wides. */
struct kernel {
    int packs, lanes; /* the latter in a pack */
    size_t pack_size;
    /* Takes rounds of one step in each pack that has a bit in `busy`, until some of those lanes
     * need attention or the rounds are used up, and gives these lanes. Bit k * lanes + i stands for
     * lane i of pack k. The other lanes hold zeros, or what their last case left. */
    unsigned (*advance)(void *packs, unsigned busy, int rounds);
};

/* One lane of a pack, for code that is not compiled for the pack's instruction set. */
struct column {
    double *first;
    size_t lanes;
};

/* These copy a part of the pack; `offset` and `size` are those that it has in doubles. */
void column_put(struct column column, size_t offset, const void *from, size_t size);
void column_get(struct column column, size_t offset, void *to, size_t size);

enum {
    BATCH_KINDS = 2,
    MAX_BATCH = 8, /* the lanes of the widest wide */
};

enum need {
    NEED_TURN,   /* there is more scalar work */
    NEED_KERNEL, /* it is to advance the case, until that needs attention */
    NEED_BATCH,  /* plus its kind: the case is to take part in one */
    NEED_NOTHING = NEED_BATCH + BATCH_KINDS, /* the case is finished in the pool */
};

/* When a case pauses, and with whom it shares a vector, must change no result. */
struct scalar_path {
    size_t state_size; /* of a case */
    const void *context;
    enum need (*start)(void *state, const void *context, struct pool *pool, int lane);
    /* Goes on for at most so many turns, of some microseconds each. */
    enum need (*resume)(void *state, int turns);
    /* Puts a case in a column, which is its own until it is resumed. If that is `untouched`, it is
     * the case's last one, and no other has been in it since. */
    void (*enter)(void *state, struct column column, bool untouched);
    /* Serves at most as many cases as a pack has lanes. Each is then resumed. */
    void (*batch)(void *const *states, int count, int kind);
};

/* Does all that a model's `simulate` must. */
void turns_simulate(const struct model *model, struct feed *feed, const struct kernel *kernel,
                    const struct scalar_path *scalar);

#endif
