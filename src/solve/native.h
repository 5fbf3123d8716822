/* The native integrator: one case per lane, and a new case in a lane as soon as it is free. */
#ifndef ROLLSWEEP_NATIVE_H
#define ROLLSWEEP_NATIVE_H

#include "solve/pack_settle.h"
#include "solve/schedule.h"

#include <stdlib.h>
#include <string.h>

enum {
    GSL_HEAD_START = 64, /* polls of a GSL case before the lanes share the thread with it */
};

struct solver {
    struct pack packs[PACKS];
    struct pool pool;
    struct needs needs; /* of all busy lanes */
    bool busy;
    size_t gsl_polls; /* of the GSL case in hand */
};

/* After a lane has got a case, has had an event or has ended a pass. */
static void solver_open(struct solver *solver) {
    solver->needs = (struct needs){0};
    solver->busy = false;
    for (struct pack *pack = solver->packs; pack < solver->packs + PACKS; pack++) {
        if (wide_any(pack->opening))
            pack_open(pack);
        system_add_needs(&solver->needs, &pack->batch.system, pack->busy);
        solver->busy |= wide_any(pack->busy);
    }
}

/* Takes one step in every busy lane, and gives whether solver_open is due. */
static bool solver_step(struct solver *solver) {
    struct step *steps[PACKS], *neighbours[PACKS];
    int count = 0, pairs = 0;
    bool watched = false;
    for (struct pack *pack = solver->packs; pack < solver->packs + PACKS; pack++) {
        if (!wide_any(pack->busy))
            continue;
        pack_aim(pack, solver->needs);
        steps[count++] = &pack->step;
        watched |= wide_any(pack_watched(pack));
        if (wide_any(pack->paired))
            neighbours[pairs++] = &pack->neighbour;
    }
    if (count > 0)
        steps_take(steps, count, solver->needs, watched);
    if (pairs > 0)
        step_stages(neighbours, pairs, solver->needs, 0, VERNER_END, false);

    /* Each of these is one long chain of operations, which those of the other packs can overlap. */
    struct trial trials[PACKS];
#pragma GCC unroll 1
    for (int i = 0; i < PACKS; i++)
        if (wide_any(solver->packs[i].busy))
            trials[i] = pack_try(&solver->packs[i], solver->needs);
#pragma GCC unroll 1
    for (int i = 0; i < PACKS; i++)
        if (wide_any(solver->packs[i].busy))
            pack_judge(&solver->packs[i], &trials[i]);
    bool changed = false;
    for (struct pack *pack = solver->packs; pack < solver->packs + PACKS; pack++)
        if (wide_any(pack->busy))
            changed |= pack_settle(pack, solver->needs);
    pool_work(&solver->pool, 1);
    return changed;
}

/* A GSL case runs to its end within one call. The lanes sit out a short one, and so stay full in a
 * sweep that mixes integrators; a long one must not hold them up, so they step at its polls. */
static bool solver_share(void *context) {
    struct solver *solver = context;
    const int steps = ++solver->gsl_polls > GSL_HEAD_START ? POOL_POLL : 0;
    for (int i = 0; i < steps && solver->busy && !solver->pool.stopped; i++)
        if (solver_step(solver))
            solver_open(solver);
    return pool_work(&solver->pool, POOL_POLL);
}

/* Takes cases for the free lanes, up to the first for GSL. Gives whether it took any. */
static bool solver_take(struct solver *solver) {
    struct pool *pool = &solver->pool;
    bool took = false;
    for (int lane; (lane = pool_take(pool)) >= 0; took = true) {
        struct job *job = pool->lanes[lane].job;
        double params[WIDES_IN(struct params)];
        memcpy(params, job->params, sizeof params);
        const enum status status = system_admit(pool->model, params, job->results);
        if (status != STATUS_OK) {
            pool_finish(pool, lane, status);
            pool_work(pool, POOL_POLL);
        } else if (params[offsetof(struct params, integrator) / sizeof(wide)] !=
                   INTEGRATOR_NATIVE) {
            solver_open(solver);
            solver->gsl_polls = 0;
            SYSTEM_GSL(pool, lane, params, solver_share, solver);
            pool_work(pool, POOL_POLL);
            return true;
        } else {
            struct pack *pack = &solver->packs[lane / LANES];
            wide_set_lane(&pack->batch.params, params, COUNT_OF(params), lane % LANES);
            pack_assign(pack, lane % LANES, true);
        }
    }
    return took;
}

void SYSTEM_SOLVE(const struct model *model, struct feed *feed) {
    struct solver *solver = aligned_alloc(_Alignof(struct solver), sizeof *solver);
    if (!solver)
        abort();
    memset(solver, 0, sizeof *solver);
    pool_start(&solver->pool, model, feed, packs_used() * LANES);
    for (int i = 0; i < PACKS; i++) {
        struct pack *pack = &solver->packs[i];
        pack->step.system = pack->neighbour.system = &pack->batch.system;
        pack->batch.curves = model->curves;
        pack->pool = &solver->pool;
        pack->first_lane = i * LANES;
    }
    for (bool changed = false; !solver->pool.stopped; changed = solver_step(solver)) {
        const bool took = solver_take(solver);
        if (took || changed)
            solver_open(solver);
        if (solver->pool.stopped || (!solver->busy && !took))
            break;
    }
    free(solver);
}

#endif
