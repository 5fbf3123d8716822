/* Shares a thread among the cases of a model that has a kernel of its own and a scalar path. The
 * cases in the kernel advance together, and the others take turns. */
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

enum need {
    NEED_KERNEL,  /* it is to advance the case's column, until that needs attention */
    NEED_TURN,    /* there is more scalar work */
    NEED_NOTHING, /* the case is finished in the pool */
};

struct scalar_path {
    size_t state_size; /* of a case */
    const void *context;
    enum need (*start)(void *state, const void *context, struct pool *pool, int lane,
                       struct column column);
    /* Goes on for at most so many turns, of some microseconds each. Where it pauses must change no
     * result. */
    enum need (*resume)(void *state, int turns);
};

/* Does all that a model's `simulate` must. */
void turns_simulate(const struct model *model, struct feed *feed, const struct kernel *kernel,
                    const struct scalar_path *scalar);

#endif
