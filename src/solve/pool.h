/* The cases that one thread has in hand, each in a lane, from the feed's take to its finish. */
#ifndef ROLLSWEEP_POOL_H
#define ROLLSWEEP_POOL_H

#include "solve/frames.h"

enum {
    POOL_MAX_LANES = 32,
    POOL_POLL = 64, /* units of work between calls to the feed's proceed */
};

/* A case is simulated up to three times, from its start. */
enum pass {
    PASS_RESULTS, /* and the frames of the job's window */
    PASS_OFFSET,  /* for `lyapunov`, if the first could not follow the offset */
    PASS_FRAMES,  /* for the trajectory, with the first's steps */
};

struct lane {
    struct job *job; /* NULL in a free lane */
    enum pass pass;
    enum status status; /* known after the first pass */
    struct frames frames;
};

struct pool {
    const struct model *model;
    struct feed *feed;
    unsigned free; /* a bit for each free lane */
    int work;
    bool hungry;  /* it is worth asking the feed for a case */
    bool stopped; /* the feed said so: return without finishing any case */
    struct lane lanes[POOL_MAX_LANES];
};

void pool_start(struct pool *pool, const struct model *model, struct feed *feed, int lanes);

/* Puts a new case in a free lane and gives that, or -1. A feed that had none is not asked again
 * until the next poll, or until a lane is freed. */
int pool_take(struct pool *pool);

/* Counts work, and polls the feed when enough is done. Gives whether to go on. */
static inline bool pool_work(struct pool *pool, int work) {
    pool->work += work;
    if (pool->work >= POOL_POLL && !pool->stopped) {
        pool->work = 0;
        pool->hungry = true;
        pool->stopped = !pool->feed->proceed(pool->feed);
    }
    return !pool->stopped;
}

/* Finishes a case at once. Unless it is ok, it keeps only the results that their table says to. */
void pool_finish(struct pool *pool, int lane, enum status status);

/* Ends a pass, and gives whether the lane is to start another; if not, the case is finished. The
 * first pass has set the job's results, and the duration and energy scale of the lane's frames. */
bool pool_end_pass(struct pool *pool, int lane, enum status status, bool offset_wanted);

#endif
