/* The order in which the packs' stages are computed. It changes no bit, only how much of the
 * processor is kept busy. */
#ifndef ROLLSWEEP_SCHEDULE_H
#define ROLLSWEEP_SCHEDULE_H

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

#if SYSTEM_SCHEDULE == SCHEDULE_STRAIGHT

static inline void steps_take(struct step *const *steps, int count, struct needs needs,
                              UNUSED bool samples) {
    for (int i = 0; i < count; i++) {
        struct step *step = steps[i];
#pragma GCC unroll 16
        for (int stage = 1; stage <= VERNER_END; stage++)
            stage_run(&step, 1, needs, stage, true);
    }
}

#elif SYSTEM_SCHEDULE == SCHEDULE_ABREAST

WIDE_INLINE void abreast_reach(struct step *const *steps, int stage, state *y) {
#pragma GCC unroll 4
    for (int i = 0; i < PACKS; i++) {
        const state slope = step_sum(steps[i], &verner_stages[stage], 0, MOVING_STATES);
        for (int j = 0; j < MOVING_STATES; j++)
            y[i].all[j] = wide_fma(steps[i]->segment.h, slope.all[j], steps[i]->y.all[j]);
    }
}

/* All stages before the end. Gives whether their hasty evaluations were sound. */
#ifndef __clang__
__attribute__((noinline, optimize("schedule-insns", "sched-pressure", "fp-contract=off")))
#endif
static bool
abreast_run(struct step *const *given, struct needs needs) {
    struct step *const steps[PACKS] = {given[0], given[1], given[2]};
    wide_mask doubt = {0};
    for (int stage = 1; stage < VERNER_END; stage++) {
        state y[PACKS];
        /* clang-format off */
#define COPY(each) case each: abreast_reach(steps, each, y); break;
        switch (stage) {
            COPY(1) COPY(2) COPY(3) COPY(4) COPY(5) COPY(6) COPY(7)
            COPY(8) COPY(9) COPY(10) COPY(11) COPY(12) COPY(13) default: COPY(14)
        }
#undef COPY
        /* clang-format on */
        struct instant now[PACKS];
#pragma GCC unroll 4
        for (int i = 0; i < PACKS; i++)
            now[i] = system_hurry(steps[i]->system, stage_time(steps[i], stage), &y[i], &doubt);
#pragma GCC unroll 4
        for (int i = 0; i < PACKS; i++)
            stage_keep(steps[i], needs, stage, false, &now[i]);
    }
    return !wide_any(doubt);
}

static inline void steps_take(struct step *const *steps, int count, struct needs needs,
                              bool samples) {
    if (count == PACKS && abreast_run(steps, needs))
        stage_run(steps, PACKS, needs, VERNER_END, true);
    else
        step_stages(steps, count, needs, 1, VERNER_END, samples);
}

#else
#define steps_take(steps, count, needs, samples)                                                   \
    step_stages(steps, count, needs, 1, VERNER_END, samples)
#endif

#endif
