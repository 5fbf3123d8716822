/* The cheapest way to the sines and cosines that every evaluation needs. */
#include "model/own/print_plan.h"

#include "util/memory.h"

static bool is_wave(const struct term *term) {
    return (term->operation == OPERATION_SIN || term->operation == OPERATION_COS) &&
           term->reads & READS_MOTION;
}

static bool is_in_rates(const struct plan *plan, size_t term) {
    return term < plan->given_count && plan->in_rates[term];
}

/* All ways but the plain one may pass 1 by round-off, which an exact term must not. */
static void count_waves(struct plan *plan) {
    for (size_t i = 0; i < plan->given_count; i++) {
        const struct term *term = &plan->terms.each[i];
        enum angle *angle = &plan->angles[term->operands[0]];
        if (is_wave(term) && is_in_rates(plan, i))
            *angle = *angle == ANGLE_PLAIN ? ANGLE_LONE : ANGLE_PAIRED;
    }
    for (size_t i = 0; i < plan->given_count; i++)
        if (is_wave(&plan->terms.each[i]) && is_in_rates(plan, i) && plan->exact[i])
            plan->angles[plan->terms.each[i].operands[0]] = ANGLE_PLAIN;
}

static void find_compounds(struct plan *plan) {
    enum angle *angles = plan->angles;
    for (size_t i = 0; i < plan->given_count; i++) {
        const struct term *term = &plan->terms.each[i];
        const int *parts = term->operands;
        if ((term->operation != OPERATION_ADD && term->operation != OPERATION_SUBTRACT) ||
            angles[i] == ANGLE_PLAIN || angles[parts[0]] == ANGLE_PLAIN ||
            angles[parts[1]] == ANGLE_PLAIN)
            continue;
        angles[i] = ANGLE_COMPOUND;
        for (int k = 0; k < 2; k++)
            if (angles[parts[k]] == ANGLE_LONE)
                angles[parts[k]] = ANGLE_PAIRED;
    }
}

void plan_waves(struct plan *plan) {
    plan->angles = memory_zeroed(plan->terms.count, sizeof *plan->angles);
    count_waves(plan);
    find_compounds(plan);
    plan->paired = memory_zeroed(plan->terms.count, sizeof *plan->paired);
    for (size_t i = 0; i < plan->given_count; i++)
        if (plan->angles[i] == ANGLE_PAIRED)
            plan->paired[plan->paired_count++] = (int)i;
}

enum angle plan_way_to(const struct plan *plan, int term) {
    const struct term *wave = &plan->terms.each[term];
    if (!is_wave(wave) || ((size_t)term < plan->given_count && plan->exact[term]))
        return ANGLE_PLAIN;
    const enum angle angle = plan->angles[wave->operands[0]];
    return is_in_rates(plan, (size_t)term) || angle == ANGLE_PAIRED ? angle : ANGLE_PLAIN;
}
