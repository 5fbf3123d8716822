/* One case from take to finish: its passes, and in each the turns of its main simulation and of the
 * neighbour that follows it for `lyapunov`. */
#ifndef ROLLSWEEP_CUP_CASE_H
#define ROLLSWEEP_CUP_CASE_H

#include "model/cup/lyapunov.h"
#include "model/cup/playback.h"
#include "model/cup/queue.h"
#include "model/cup/world.h"

/* `steps` leaves out the search in flight, yet that must end too: a case may take this many
 * searches per allowed step, and never fewer than the least. */
#define SEARCHES_PER_STEP 100.0
#define LEAST_SEARCHES 1e8

struct cup_case {
    struct pool *pool;
    struct lane *lane;
    struct column column;
    struct cup_params params;
    taylor_solver *solve_series;
    struct system systems[2];       /* while the cup is shaken, and afterwards */
    const struct system *in_column; /* the one that it last put there */
    struct simulation main;
    struct lyapunov lyapunov;
    struct simulation *active; /* the main one or the neighbour */
    struct segment segment;    /* which that has planned */
    struct playhead playhead;  /* of the rows and the results */
    size_t impact_rows;        /* written so far */
    frame_computer *compute_frames;
    struct frame_queue queue;
};

/* What the scalar path uses of one instruction set. */
struct cup_parts {
    taylor_solver *solve_series;
    frame_computer *compute_frames;
};

struct scalar_path cup_scalar_path(const struct cup_parts *parts);

/* The neighbour takes steps of its own, so it needs no pass of its own. */
static inline bool has_neighbour(const struct cup_case *c) {
    return c->params.lyapunov != 0 && c->lane->pass == PASS_RESULTS;
}

#endif
