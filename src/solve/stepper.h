/* One step of Verner's method for several vectors of cases, each lane with its own step size. */
#ifndef ROLLSWEEP_STEPPER_H
#define ROLLSWEEP_STEPPER_H

#include "solve/batch.h"
#include "solve/verner.h"

/* A step under way: from y at segment.t to `end`, segment.h later. */
struct step {
    struct segment segment;
    state y, end;
    struct energy energy; /* at the end */
    state stage;          /* the inner one in hand */
    state rates[VERNER_STAGES];
    const struct system *system;
    struct scratch scratch;
};

/* The segment's node that each stage samples, or 0 for none. */
static const int step_samples[VERNER_STAGES] = {
    [10] = 1, [VERNER_MIDDLE] = 2, [12] = 3, [VERNER_END] = 4};

/* Where a stage's rates are kept. The first few are not read for long, and sharing the place of
 * later ones leaves more of the cache to the other vectors. */
WIDE_INLINE int stage_slot(int stage) {
    return stage >= 1 && stage <= 4 ? stage + 10 : stage;
}

/* Components `first` up to `last` of a sum over the stages. */
WIDE_INLINE state step_sum(const struct step *step, const struct verner_sum *sum, int first,
                           int last) {
    state total;
    for (int i = first; i < last; i++)
        total.all[i] = sum->terms[0].weight * step->rates[0].all[i];
    for (int j = 1; j < sum->count; j++) {
        const wide weight = wide_all(sum->terms[j].weight);
        const state *rate = &step->rates[stage_slot(sum->terms[j].stage)];
        for (int i = first; i < last; i++)
            total.all[i] = wide_fma(weight, rate->all[i], total.all[i]);
    }
    return total;
}

/* Stage 0, which only a neighbour takes, and the end are a step's edges. */
WIDE_INLINE bool stage_is_inner(int stage) {
    return stage != 0 && stage != VERNER_END;
}

WIDE_INLINE state *stage_state(struct step *step, bool inner) {
    return inner ? &step->stage : &step->end;
}

WIDE_INLINE void stage_reach(struct step *step, int stage, int first, int last) {
    const state slope = step_sum(step, &verner_stages[stage], first, last);
    for (int i = first; i < last; i++)
        stage_state(step, stage_is_inner(stage))->all[i] =
            wide_fma(step->segment.h, slope.all[i], step->y.all[i]);
}

/* Each stage of a step gets its own copy of the sum, with constant weights and addresses. */
WIDE_INLINE void stages_reach(struct step *const *steps, int count, int stage, int first,
                              int inner_last, int last) {
    /* clang-format off */
#define REACH(each)                                                                                \
    for (int i = 0; i < count; i++)                                                                \
        stage_reach(steps[i], each, first, (each) < VERNER_END ? inner_last : last)
#define COPY(each) case each: REACH(each); return;
    switch (stage) {
        COPY(1) COPY(2) COPY(3) COPY(4) COPY(5) COPY(6) COPY(7) COPY(8)
        COPY(9) COPY(10) COPY(11) COPY(12) COPY(13) COPY(14) COPY(15)
        default: REACH(stage);
    }
#undef COPY
#undef REACH
    /* clang-format on */
}

WIDE_INLINE void step_anchor(struct step *step) {
    state middle;
    for (int i = 0; i < MOVING_STATES; i++)
        middle.all[i] = wide_fma(0.5 * step->segment.h, step->rates[0].all[i], step->y.all[i]);
    system_anchor(step->system, &step->scratch, step->segment.t + 0.5 * step->segment.h, &middle);
}

WIDE_INLINE wide stage_time(const struct step *step, int stage) {
    return wide_fma(wide_all(verner_nodes[stage]), step->segment.h, step->segment.t);
}

WIDE_INLINE void stage_keep(struct step *step, struct needs needs, int stage, bool rate_only,
                            const struct instant *now) {
    for (int i = 0; i < DRIVING_STATES; i++)
        step->rates[stage_slot(stage)].all[i] = now->rate.all[i];
    for (int i = CORE_STATES; i < MOVING_STATES && system_moves_all(needs); i++)
        step->rates[stage_slot(stage)].all[i] = now->rate.all[i];
    if (stage >= VERNER_WEIGHTED || stage == 0) {
        for (int i = DRIVING_STATES; i < CORE_STATES; i++)
            step->rates[stage].all[i] = now->rate.all[i];
        for (int i = MOVING_STATES; i < STATES && SYSTEM_FLOWS; i++)
            step->rates[stage].all[i] = now->rate.all[i];
        if (!rate_only && step_samples[stage])
            segment_sample(&step->segment, step_samples[stage], now);
    }
}

/* Completes the state at the step's end. */
WIDE_INLINE void step_finish(struct step *step, struct needs needs) {
    system_project(&step->end);
    if (SYSTEM_FLOWS)
        stage_reach(step, VERNER_END, MOVING_STATES, STATES);
    for (int i = MOVING_STATES; i < STATES && !SYSTEM_FLOWS; i++)
        step->end.all[i] = step->y.all[i];
    for (int i = CORE_STATES; i < MOVING_STATES && !system_moves_all(needs); i++) {
        step->end.all[i] = step->y.all[i];
        step->rates[VERNER_END].all[i] = wide_all(0);
    }
}

WIDE_INLINE void stages_evaluate(struct step *const *steps, int count, struct needs needs,
                                 int stage, struct stage_kind kind) {
#pragma GCC unroll 16
    for (int part = 0; part < SYSTEM_PARTS; part++)
        for (int i = 0; i < count; i++)
            system_part(steps[i]->system, needs, &steps[i]->scratch, part, kind,
                        stage_time(steps[i], stage), stage_state(steps[i], kind.anchored));
    for (int i = 0; i < count; i++) {
        struct step *step = steps[i];
        const struct instant now =
            system_evaluate(step->system, needs, &step->scratch, kind, stage_time(step, stage),
                            stage_state(step, kind.anchored));
        stage_keep(step, needs, stage, kind.rate_only, &now);
        if (!kind.anchored)
            step->energy = now.energy;
    }
}

WIDE_INLINE void stages_arrive(struct step *const *steps, int count, struct needs needs,
                               int stage) {
    for (int i = 0; i < count && stage == 1; i++)
        step_anchor(steps[i]);
    stages_reach(steps, count, stage, 0, DRIVING_STATES, CORE_STATES);
    if (system_moves_all(needs))
        stages_reach(steps, count, stage, CORE_STATES, MOVING_STATES, MOVING_STATES);
    for (int i = 0; i < count && stage == VERNER_END; i++)
        step_finish(steps[i], needs);
}

#ifdef SYSTEM_SHORTCUTS

/* Large equations have a function for each shortcut and kind of stage. */
typedef void stage_function(struct step *const *steps, int count, const struct needs *any,
                            int stage);
struct shortcut {
    stage_function *edge, *sampled, *rate_only;
};

#define STAGE_FUNCTION(name, anchored, rate_only, ...)                                             \
    static void name(struct step *const *steps, int count, UNUSED const struct needs *any,         \
                     int stage) {                                                                  \
        stages_evaluate(steps, count, __VA_ARGS__, stage,                                          \
                        (struct stage_kind){anchored, rate_only});                                 \
    }
#define AS_FUNCTIONS(name, condition, ...)                                                         \
    STAGE_FUNCTION(name##_edge, false, false, __VA_ARGS__)                                         \
    STAGE_FUNCTION(name##_sampled, true, false, __VA_ARGS__)                                       \
    STAGE_FUNCTION(name##_rate_only, true, true, __VA_ARGS__)
SYSTEM_SHORTCUTS(AS_FUNCTIONS, *any)
AS_FUNCTIONS(general, true, *any)

static inline struct shortcut shortcut_for(struct needs needs) {
#define AS_CHOICE(name, condition, ...)                                                            \
    if (condition)                                                                                 \
        return (struct shortcut){name##_edge, name##_sampled, name##_rate_only};
    SYSTEM_SHORTCUTS(AS_CHOICE, needs)
    return (struct shortcut){general_edge, general_sampled, general_rate_only};
}

/* Without `samples`, the inner stages may leave their nodes of the segment as they are. */
static void step_stages(struct step *const *steps, int count, struct needs needs, int first,
                        int last, bool samples) {
    const struct shortcut shortcut = shortcut_for(needs);
    stage_function *const sampled = samples ? shortcut.sampled : shortcut.rate_only;
    /* After the parts' many branches, the processor could not foresee a jump to the next sum. */
#pragma GCC unroll 20
    for (int stage = 0; stage < VERNER_STAGES; stage++) {
        if (stage < first || stage > last)
            continue;
        stages_arrive(steps, count, needs, stage);
        stage_function *const inner = step_samples[stage] ? sampled : shortcut.rate_only;
        (stage_is_inner(stage) ? inner : shortcut.edge)(steps, count, &needs, stage);
    }
}

#else

WIDE_INLINE void stage_run(struct step *const *steps, int count, struct needs needs, int stage,
                           bool samples) {
    stages_arrive(steps, count, needs, stage);
    if (stage_is_inner(stage))
        stages_evaluate(steps, count, needs, stage,
                        (struct stage_kind){true, !samples || !step_samples[stage]});
    else
        stages_evaluate(steps, count, needs, stage, (struct stage_kind){0});
}

/* A copy for each caller would make a user wait longer for the compiler than it saves. */
#if __has_attribute(noclone)
__attribute__((noinline, noclone))
#endif
static void
step_stages(struct step *const *steps, int count, struct needs needs, int first, int last,
            bool samples) {
    for (int stage = first; stage <= last; stage++)
        stage_run(steps, count, needs, stage, samples);
}

#endif

/* In these lanes, the next step starts where this one ends. */
WIDE_INLINE void step_accept(struct step *step, wide_mask lanes, int first, int last) {
    wide_update_all(step->y.all + first, lanes, step->end.all + first, last - first);
    wide_update_all(step->rates[0].all + first, lanes, step->rates[VERNER_END].all + first,
                    last - first);
}

/* The estimated error of the step, over its length. */
WIDE_INLINE state step_error(const struct step *step, struct needs needs) {
    state error = step_sum(step, &verner_error, 0, CORE_STATES);
    for (int i = CORE_STATES; i < STATES; i++)
        error.all[i] = wide_all(0);
    if (system_moves_all(needs)) {
        const state rest = step_sum(step, &verner_error, CORE_STATES, MOVING_STATES);
        for (int i = CORE_STATES; i < MOVING_STATES; i++)
            error.all[i] = rest.all[i];
    }
    return error;
}

/* The fastest pace at the step's start, middle and end. */
WIDE_INLINE wide step_pace(const struct step *step) {
    if (UNFORESEEN) /* the state in the middle is not kept */
        return wide_max(system_pace_at(step->system, step->segment.t, &step->y, &step->rates[0]),
                        system_pace_at(step->system, step->segment.t + step->segment.h, &step->end,
                                       &step->rates[VERNER_END]));
    return wide_max(wide_max(system_pace(step->system, &step->rates[0]),
                             system_pace(step->system, &step->rates[VERNER_MIDDLE])),
                    system_pace(step->system, &step->rates[VERNER_END]));
}

/* The factor for the next step size, about 0.8 error^(-1/8), given the error's square over the
 * tolerance's. It is between 0.1 and 4, and the least for NaN. A smaller error than gives 4 may be
 * mere round-off, by which the same case in other units would take other steps. */
WIDE_INLINE wide step_factor(wide error2) {
    wide power;
    const wide mantissa =
        wide_split(wide_max(wide_min(error2, wide_all(1e12)), wide_all(1e-12)), &power);
    /* The logarithm's slope must be about right too, or the steps' trend would feed on itself. */
    const wide log2_error2 =
        wide_fma(mantissa - 1, wide_fma(mantissa, wide_all(-1 / 3.), wide_all(5 / 3.)), power);
    const wide x =
        wide_fma(log2_error2, wide_all(-M_LN2 / (2 * VERNER_ERROR_POWER)), wide_all(-0.223));
    return wide_fma(x, wide_fma(x, wide_fma(x, wide_all(0.1), wide_all(0.5)), wide_all(1)),
                    wide_all(1));
}

/* The solution within a step, as a polynomial in the fraction of the step. */
struct interpolant {
    state powers[VERNER_DENSE_DEGREE];
};

WIDE_INLINE void step_power_range(const struct step *step, const struct verner_sum *sums,
                                  int degree, int first, int last,
                                  struct interpolant *interpolant) {
#pragma GCC unroll 8
    for (int power = 0; power < degree; power++) {
        const state sum = step_sum(step, &sums[power], first, last);
        for (int i = first; i < last; i++)
            interpolant->powers[power].all[i] = sum.all[i];
    }
}

/* Leaves out the states that stand still. */
WIDE_INLINE void step_powers(const struct step *step, struct needs needs,
                             const struct verner_sum *sums, int degree,
                             struct interpolant *interpolant) {
    step_power_range(step, sums, degree, 0, CORE_STATES, interpolant);
    if (system_moves_all(needs))
        step_power_range(step, sums, degree, CORE_STATES, MOVING_STATES, interpolant);
    step_power_range(step, sums, degree, MOVING_STATES, STATES, interpolant);
}

/* Sets the first `count` states. */
WIDE_INLINE void step_polynomial(const struct step *step, struct needs needs,
                                 const struct interpolant *interpolant, int degree, wide t,
                                 int count, state *y) {
    const wide elapsed = t - step->segment.t, fraction = elapsed / step->segment.h;
    const wide_mask at_end = elapsed == step->segment.h;
#pragma GCC unroll 16
    for (int i = 0; i < count; i++) {
        if (i >= CORE_STATES && i < MOVING_STATES && !system_moves_all(needs)) {
            y->all[i] = step->y.all[i];
            continue;
        }
        wide rate = interpolant->powers[degree - 1].all[i];
        for (int power = degree - 2; power >= 0; power--)
            rate = wide_fma(rate, fraction, interpolant->powers[power].all[i]);
        y->all[i] = wide_select(at_end, step->end.all[i], wide_fma(elapsed, rate, step->y.all[i]));
    }
}

/* These two are for Verner's own interpolant. */
static void step_interpolant(struct step *step, struct needs needs,
                             struct interpolant *interpolant) {
    step_stages(&step, 1, needs, VERNER_END + 1, VERNER_STAGES - 1, false);
    step_powers(step, needs, verner_dense, VERNER_DENSE_DEGREE, interpolant);
}

static state step_interpolate(const struct step *step, struct needs needs,
                              const struct interpolant *interpolant, wide t) {
    state y;
    step_polynomial(step, needs, interpolant, VERNER_DENSE_DEGREE, t, STATES, &y);
    return y;
}

#endif
