/* The user's terms in cheaper operations. */
#include "model/own/print_plan.h"

#include "util/memory.h"

enum {
    MAX_PRODUCT_POWER = 16
};

int plan_sum(struct plan *plan, int a, int b) {
    return plan_is(plan, a, 0) ? b : plan_is(plan, b, 0) ? a : PLAN_2(ADD, a, b);
}

int plan_difference(struct plan *plan, int a, int b) {
    return plan_is(plan, b, 0)   ? a
           : plan_is(plan, a, 0) ? PLAN_1(NEGATE, b)
                                 : PLAN_2(SUBTRACT, a, b);
}

int plan_product(struct plan *plan, int a, int b) {
    if (plan_is(plan, a, 0) || plan_is(plan, b, 1))
        return a;
    return plan_is(plan, b, 0) || plan_is(plan, a, 1) ? b : PLAN_2(MULTIPLY, a, b);
}

void plan_mark_operands(const struct terms *terms, bool *marks, size_t count) {
    for (size_t i = count; i-- > 0;)
        for (unsigned k = 0; marks[i] && k < term_operand_count(&terms->each[i]); k++)
            marks[terms->each[i].operands[k]] = true;
}

/* Whether the last bit of an operand can decide a branch, or take it out of a function's domain. */
static bool is_touchy(const struct terms *terms, const struct term *term, unsigned operand) {
    switch (term->operation) {
    case OPERATION_SQRT:
    case OPERATION_ASIN:
    case OPERATION_ACOS:
    case OPERATION_LOG:
    case OPERATION_LOG10:
    case OPERATION_ATAN2:
    case OPERATION_SIGN:
    case OPERATION_FLOOR:
    case OPERATION_MOD:
        return true;
    case OPERATION_POWER: {
        const struct term *exponent = &terms->each[term->operands[1]];
        return exponent->reads || exponent->number != floor(exponent->number);
    }
    case OPERATION_IF:
        return operand == 0;
    default:
        return formula_operations[term->operation].is_condition;
    }
}

static bool *find_exact(const struct terms *terms) {
    bool *exact = memory_zeroed(terms->count, sizeof *exact);
    for (const struct term *term = terms->each; term < terms->each + terms->count; term++)
        for (unsigned k = 0; k < term_operand_count(term); k++)
            exact[term->operands[k]] |= is_touchy(terms, term, k);
    plan_mark_operands(terms, exact, terms->count);
    return exact;
}

void plan_mark_exact(struct plan *plan) {
    plan->given_count = plan->terms.count;
    plan->exact = find_exact(&plan->terms);
}

static int whole_power(struct plan *plan, int base, int exponent) {
    int product = PLAN_NUMBER(1);
    for (int left = exponent; left > 0; left /= 2) {
        if (left % 2)
            product = plan_product(plan, product, base);
        if (left > 1)
            base = PLAN_1(SQUARE, base);
    }
    return product;
}

/* Unlike sqrt, the power 1/2 is positive at -0 and at -infinity. */
static int half_power(struct plan *plan, int base) {
    const int endless = PLAN_2(EQUAL, base, PLAN_NUMBER(-INFINITY));
    const int root = PLAN_1(ABS, PLAN_1(SQRT, base));
    return PLAN_IF(endless, PLAN_NUMBER(INFINITY), root);
}

static int lower_power(struct plan *plan, int base, int exponent) {
    const struct term term = plan->terms.each[exponent];
    const double size = fabs(term.number);
    if (term.reads || !(size <= MAX_PRODUCT_POWER) || 2 * size != floor(2 * size))
        return PLAN_2(POWER, base, exponent);
    int power;
    if (size == floor(size)) {
        power = whole_power(plan, base, (int)size);
    } else {
        const int root = half_power(plan, base);
        power = plan_product(plan, whole_power(plan, PLAN_1(ABS, base), (int)size), root);
    }
    return term.number < 0 ? PLAN_2(DIVIDE, PLAN_NUMBER(1), power) : power;
}

static int lower(struct plan *plan, const struct term *term, bool exact) {
    if (term->operation == OPERATION_NUMBER)
        return PLAN_NUMBER(term->number);
    if (term->operation == OPERATION_INPUT)
        return terms_input(&plan->terms, term->reads, term->input);
    const int a = plan->of[term->operands[0]], b = plan->of[term->operands[1]];
    if (term->operation == OPERATION_POWER)
        return lower_power(plan, a, b);
    const struct term divisor = plan->terms.each[b];
    if (term->operation == OPERATION_DIVIDE && !exact && term->reads & READS_MOTION &&
        !(divisor.reads & READS_MOTION) && (divisor.reads || isnormal(1 / divisor.number)))
        return PLAN_2(MULTIPLY, a, PLAN_2(DIVIDE, PLAN_NUMBER(1), b));
    return terms_apply(&plan->terms, term->operation, a, b, plan->of[term->operands[2]]);
}

void plan_lower(struct plan *plan) {
    const struct terms *given = &plan->equations->terms;
    bool *exact = find_exact(given);
    plan->of = memory_zeroed(given->count, sizeof *plan->of);
    for (size_t i = 0; i < given->count; i++)
        plan->of[i] = lower(plan, &given->each[i], exact[i]);
    free(exact);
}
