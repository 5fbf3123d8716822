/* The terms that are printed: the user's in a cheaper form, and what follows from them. */
#ifndef ROLLSWEEP_OWN_PRINT_PLAN_H
#define ROLLSWEEP_OWN_PRINT_PLAN_H

#include "model/own/equations.h"

/* A further kind of input: a state's derivative, once the mass matrix is solved. */
enum {
    READS_RATE = 8,
    READS_MOTION = READS_STATE | READS_TIME | READS_RATE,
};

/* M x = f, for the states that have a row. */
struct mass_plan {
    size_t size, entry_count;
    size_t *states;
    struct mass_entry {
        size_t row, column; /* column `size` is f */
        int term;
    } * entries;
    /* An elimination in a fixed order, if there is one. It holds where each pivot that has changed
     * is near its first value. */
    int *solution;
    size_t pivot_count;
    struct mass_pivot {
        int size, least, most;
    } * pivots;
};

/* How the sine and cosine of a term are computed. */
enum angle {
    ANGLE_PLAIN,
    ANGLE_LONE,     /* the rates need only one of them, which takes half the time */
    ANGLE_PAIRED,   /* they need both, which a step's inner stages get from an anchor */
    ANGLE_COMPOUND, /* a sum or difference of angles that they need anyway */
};

/* A curve, and an argument of it that moves. */
struct track_plan {
    int curve, argument, slope;
    int order; /* the highest that the user's formulas take */
};

struct plan {
    const struct equations *equations;
    struct terms terms;
    int *of; /* for each of the equations' terms */
    struct mass_plan mass;
    size_t given_count; /* the terms from here on only help to watch those before */
    bool *in_rates;     /* for each given term: every evaluation needs it */
    bool *exact;        /* for each given term: it must be rounded as the interpreter does it */

    /* For the outputs, then the events. Round-off and the solver's error are relative to a size. */
    size_t watched_count;
    int *values, *slopes, *sizes, *slope_sizes;

    /* Rates of angles, and times that a step should not exceed. Either may be NaN. */
    size_t pace_count, horizon_count;
    int *paces, *horizons;
    bool rough; /* the rates have kinks or jumps */

    enum angle *angles; /* for each term */
    size_t paired_count;
    int *paired;

    size_t track_count;
    struct track_plan *tracks;
    bool energy_calls; /* the energy rests on a track */
};

void plan_lower(struct plan *plan);
void plan_mass(struct plan *plan);
void plan_mark_exact(struct plan *plan);
void plan_watch(struct plan *plan);
void plan_waves(struct plan *plan);

/* For a sine or cosine, and ANGLE_PLAIN for any other term. */
enum angle plan_way_to(const struct plan *plan, int term);

/* The track that a call of a curve follows, or -1. */
int plan_find_track(const struct plan *plan, const struct term *call);

/* Extends marks on the first `count` terms to all that they rest on. */
void plan_mark_operands(const struct terms *terms, bool *marks, size_t count);

static inline bool plan_is(const struct plan *plan, int term, double number) {
    const struct term *each = &plan->terms.each[term];
    return each->operation == OPERATION_NUMBER && each->number == number;
}

#define PLAN_NUMBER(number) terms_number(&plan->terms, number)
#define PLAN_1(name, a) terms_apply(&plan->terms, OPERATION_##name, a, 0, 0)
#define PLAN_2(name, a, b) terms_apply(&plan->terms, OPERATION_##name, a, b, 0)
#define PLAN_IF(condition, a, b) terms_apply(&plan->terms, OPERATION_IF, condition, a, b)

/* These take a 0 for the absence of a term, whatever the other operand is. */
int plan_sum(struct plan *plan, int a, int b);
int plan_difference(struct plan *plan, int a, int b);
int plan_product(struct plan *plan, int a, int b);

#endif
