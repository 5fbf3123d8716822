/* The order in which the packs' stages are computed. It changes no bit, only how much of the
 * processor is kept busy. */
#ifndef ROLLSWEEP_SCHEDULE_H
#define ROLLSWEEP_SCHEDULE_H

#include "solve/abreast.h"
#include "solve/stepper.h"

/* Independent vectors, which hide each other's latency. Short parts need more of them, but four
 * of 8 lanes would not fit the first cache. */
enum {
    PACKS = SYSTEM_PARTS > 1 && LANES < 8 ? 4 : 3
};

/* On Intel's cores, three large ones of 8 lanes lose more in the first cache than they hide. */
static inline int packs_used(void) {
#if LANES == 8 && SYSTEM_SCHEDULE == SCHEDULE_TURNS && !UNFORESEEN
    if (__builtin_cpu_is("intel"))
        return 2;
#endif
    return PACKS;
}

#if SYSTEM_SCHEDULE == SCHEDULE_ABREAST

_Static_assert((int)PACKS == (int)ABREAST && SYSTEM_PARTS == 1, "all go abreast, in one part");

/* The sums of stage_reach, a term at a time. */
WIDE_INLINE void abreast_reach(struct step *const *steps, int stage, state *y) {
    const struct verner_sum *sum = &verner_stages[stage];
#pragma GCC unroll 16
    for (int j = 0; j < sum->count; j++) {
        const wide weight = wide_all(sum->terms[j].weight);
        FOR_EACH_VECTOR (i, ABREAST) {
            const state *rate = &steps[i]->rates[stage_slot(sum->terms[j].stage)];
#pragma GCC unroll 8
            for (int k = 0; k < MOVING_STATES; k++)
                y[i].all[k] =
                    j == 0 ? weight * rate->all[k] : wide_fma(weight, rate->all[k], y[i].all[k]);
        }
    }
    FOR_EACH_VECTOR (i, ABREAST)
        for (int k = 0; k < MOVING_STATES; k++)
            y[i].all[k] = wide_fma(steps[i]->segment.h, y[i].all[k], steps[i]->y.all[k]);
}

WIDE_INLINE wide_mask abreast_evaluate(struct step *const *steps, struct needs needs, int stage,
                                       struct stage_kind kind, const state *y) {
    struct hurried each[ABREAST];
    struct instant now[ABREAST];
    FOR_EACH_VECTOR (i, ABREAST)
        each[i] = (struct hurried){steps[i]->system, &steps[i]->scratch,
                                   stage_time(steps[i], stage), &y[i]};
    const wide_mask sound = system_hurry(each, kind, now);
    FOR_EACH_VECTOR (i, ABREAST) {
        stage_keep(steps[i], needs, stage, kind.rate_only, &now[i]);
        if (!kind.anchored)
            steps[i]->energy = now[i].energy;
    }
    return sound;
}

/* Gives whether the hasty evaluations were sound. GCC would undo the order of the operations, and
 * load what the sums share ahead of them, into registers that are not there. */
#ifndef __clang__
__attribute__((noinline, optimize("no-tree-ter", "no-code-hoisting", "no-predictive-commoning",
                                  "fp-contract=off")))
#endif
static bool
abreast_run(struct step *const *given, struct needs needs, bool samples) {
    struct step *steps[ABREAST];
#pragma GCC unroll 1
    for (int i = 0; i < ABREAST; i++)
        step_anchor(given[i]);
    FOR_EACH_VECTOR (i, ABREAST)
        steps[i] = given[i];
    wide_mask sound = ~(wide_mask){0};
    state y[ABREAST];
    for (int stage = 1; stage < VERNER_END; stage++) {
        /* clang-format off */
#define COPY(each) case each: abreast_reach(steps, each, y); break;
        switch (stage) {
            COPY(1) COPY(2) COPY(3) COPY(4) COPY(5) COPY(6) COPY(7)
            COPY(8) COPY(9) COPY(10) COPY(11) COPY(12) COPY(13) default: COPY(14)
        }
#undef COPY
        /* clang-format on */
        const struct stage_kind kind = {true, !samples || !step_samples[stage]};
        sound &= abreast_evaluate(steps, needs, stage, kind, y);
    }
    abreast_reach(steps, VERNER_END, y);
    FOR_EACH_VECTOR (i, ABREAST) {
        wide_copy(steps[i]->end.all, y[i].all, MOVING_STATES);
        step_finish(steps[i], needs);
        wide_copy(y[i].all, steps[i]->end.all, MOVING_STATES);
    }
    return wide_every(sound &
                      abreast_evaluate(steps, needs, VERNER_END, (struct stage_kind){0}, y));
}

static inline void steps_take(struct step *const *steps, int count, struct needs needs,
                              bool samples) {
    if (count < ABREAST || !abreast_run(steps, needs, samples))
        step_stages(steps, count, needs, 1, VERNER_END, samples);
}

#else
#define steps_take(steps, count, needs, samples)                                                   \
    step_stages(steps, count, needs, 1, VERNER_END, samples)
#endif

#endif
