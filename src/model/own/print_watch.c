/* What the solver must know of formulas to follow them between its steps: their derivatives in
 * time, their sizes, and how soon they can surprise it. */
#include "model/own/print_plan.h"

#include "util/memory.h"

static int inverse(struct plan *plan, int term) {
    return PLAN_2(DIVIDE, PLAN_NUMBER(1), term);
}

static int function_partial(struct plan *plan, enum operation operation, int a, int value) {
    const int one = PLAN_NUMBER(1);
    switch (operation) {
    case OPERATION_SQUARE:
        return PLAN_2(ADD, a, a);
    case OPERATION_NEGATE:
        return PLAN_NUMBER(-1);
    case OPERATION_SIN:
        return PLAN_1(COS, a);
    case OPERATION_COS:
        return PLAN_1(NEGATE, PLAN_1(SIN, a));
    case OPERATION_TAN:
        return PLAN_2(ADD, one, PLAN_1(SQUARE, value));
    case OPERATION_ASIN:
        return inverse(plan, PLAN_1(SQRT, PLAN_2(SUBTRACT, one, PLAN_1(SQUARE, a))));
    case OPERATION_ACOS:
        return PLAN_1(NEGATE,
                      inverse(plan, PLAN_1(SQRT, PLAN_2(SUBTRACT, one, PLAN_1(SQUARE, a)))));
    case OPERATION_ATAN:
        return inverse(plan, PLAN_2(ADD, one, PLAN_1(SQUARE, a)));
    case OPERATION_SINH:
        return PLAN_1(COSH, a);
    case OPERATION_COSH:
        return PLAN_1(SINH, a);
    case OPERATION_TANH:
        return PLAN_2(SUBTRACT, one, PLAN_1(SQUARE, value));
    case OPERATION_EXP:
        return value;
    case OPERATION_LOG:
        return inverse(plan, a);
    case OPERATION_LOG10:
        return PLAN_2(DIVIDE, PLAN_NUMBER(M_LOG10E), a);
    case OPERATION_SQRT:
        return PLAN_2(DIVIDE, PLAN_NUMBER(0.5), value);
    case OPERATION_ABS:
        return PLAN_1(SIGN, a);
    default:
        return PLAN_NUMBER(0);
    }
}

/* The derivative of a term by its first operand, or else its second. */
static int partial(struct plan *plan, int value, bool first) {
    const struct term term = plan->terms.each[value];
    const int a = term.operands[0], b = term.operands[1], one = PLAN_NUMBER(1);
    switch (term.operation) {
    case OPERATION_ADD:
        return one;
    case OPERATION_SUBTRACT:
        return first ? one : PLAN_NUMBER(-1);
    case OPERATION_MULTIPLY:
        return first ? b : a;
    case OPERATION_DIVIDE: {
        const int over = inverse(plan, b);
        return first ? over : PLAN_1(NEGATE, PLAN_2(MULTIPLY, value, over));
    }
    case OPERATION_POWER:
        return first ? PLAN_2(MULTIPLY, b, PLAN_2(POWER, a, PLAN_2(SUBTRACT, b, one)))
                     : PLAN_2(MULTIPLY, value, PLAN_1(LOG, a));
    case OPERATION_ATAN2: {
        const int a2 = PLAN_1(SQUARE, a), radius2 = PLAN_2(ADD, a2, PLAN_1(SQUARE, b));
        return PLAN_2(DIVIDE, first ? b : PLAN_1(NEGATE, a), radius2);
    }
    case OPERATION_HYPOT:
        return PLAN_2(DIVIDE, first ? a : b, value);
    case OPERATION_MOD:
        return first ? one : PLAN_1(NEGATE, PLAN_1(FLOOR, PLAN_2(DIVIDE, a, b)));
    case OPERATION_CURVE: {
        const double order = plan->terms.each[term.operands[2]].number + 1;
        return order < CURVE_ORDERS
                   ? terms_apply(&plan->terms, OPERATION_CURVE, a, b, PLAN_NUMBER(order))
                   : PLAN_NUMBER(0);
    }
    default:
        return function_partial(plan, term.operation, a, value);
    }
}

/* In the last two, no parts cancel. Round-off is relative to them. */
enum derived {
    DERIVED_SLOPE,
    DERIVED_SIZE,
    DERIVED_SLOPE_SIZE,
};

/* The chain rule, from what each operand has in `of`. */
static int chain(struct plan *plan, int value, const int *of, enum derived kind) {
    const bool size = kind != DERIVED_SLOPE;
    const struct term term = plan->terms.each[value];
    const int *operands = term.operands;
    if (term.operation == OPERATION_IF)
        return PLAN_IF(operands[0], of[operands[1]], of[operands[2]]);
    if (term.operation == OPERATION_MIN || term.operation == OPERATION_MAX)
        return PLAN_IF(PLAN_2(EQUAL, value, operands[0]), of[operands[0]], of[operands[1]]);
    int sum = kind == DERIVED_SIZE ? PLAN_1(ABS, value) : PLAN_NUMBER(0);
    for (unsigned k = 0; k < term_operand_count(&term); k++) {
        if (plan_is(plan, of[operands[k]], 0))
            continue;
        const int factor = partial(plan, value, k == 0);
        sum = plan_sum(plan, sum,
                       plan_product(plan, size ? PLAN_1(ABS, factor) : factor, of[operands[k]]));
    }
    return sum;
}

static int of_input(struct plan *plan, int value, enum derived kind) {
    const struct term term = plan->terms.each[value];
    if (term.reads == READS_TIME)
        return kind == DERIVED_SIZE ? value : PLAN_NUMBER(1);
    if (kind != DERIVED_SIZE) {
        const int rate = terms_input(&plan->terms, READS_RATE, term.input);
        return kind == DERIVED_SLOPE ? rate : PLAN_1(ABS, rate);
    }
    return PLAN_2(ADD, PLAN_1(ABS, value), plan->of[plan->equations->states[term.input].scale]);
}

/* For each of the marked terms. */
static int *derive(struct plan *plan, const bool *marks, enum derived kind) {
    int *of = memory_zeroed(plan->given_count, sizeof *of);
    for (int i = 0; i < (int)plan->given_count; i++) {
        const struct term term = plan->terms.each[i];
        of[i] = !marks[i] || !(term.reads & READS_MOTION) ? PLAN_NUMBER(0)
                : term.operation == OPERATION_INPUT       ? of_input(plan, i, kind)
                                                          : chain(plan, i, of, kind);
    }
    return of;
}

static void add_once(int **list, size_t *count, int term) {
    for (size_t i = 0; i < *count; i++)
        if ((*list)[i] == term)
            return;
    *list = memory_grow(*list, *count, sizeof **list);
    (*list)[(*count)++] = term;
}

/* When a gap will close, going by its slope. That is negative for one that opens. */
static void add_closing(struct plan *plan, int gap, int slope) {
    if (!plan_is(plan, slope, 0))
        add_once(&plan->horizons, &plan->horizon_count, PLAN_1(NEGATE, PLAN_2(DIVIDE, gap, slope)));
}

static void add_wrapping(struct plan *plan, int value, int period, int slope) {
    const int rest = PLAN_2(MOD, value, period);
    add_closing(plan, rest, slope);
    add_closing(plan, PLAN_2(SUBTRACT, rest, period), slope);
}

/* A step turns no angle far, and goes no further than to where a formula switches. It nears a
 * pulse or a smooth switch by halves. An output may wrap many times within it. */
static void add_surprise(struct plan *plan, int value, const int *slopes, bool may_wrap) {
    const struct term term = plan->terms.each[value];
    const int a = term.operands[0], b = term.operands[1];
    switch (term.operation) {
    case OPERATION_SIN:
    case OPERATION_COS:
    case OPERATION_TAN:
        add_once(&plan->paces, &plan->pace_count, slopes[a]);
        break;
    case OPERATION_EXP:
    case OPERATION_COSH:
    case OPERATION_TANH:
    case OPERATION_ATAN: {
        const int half = PLAN_2(MULTIPLY, a, PLAN_NUMBER(0.5));
        add_closing(plan, PLAN_2(ADD, half, PLAN_1(SIGN, a)), slopes[a]);
        break;
    }
    case OPERATION_LESS:
    case OPERATION_AT_MOST:
    case OPERATION_GREATER:
    case OPERATION_AT_LEAST:
    case OPERATION_MIN:
    case OPERATION_MAX: {
        const int gap = PLAN_2(SUBTRACT, a, b);
        add_closing(plan, gap, plan_difference(plan, slopes[a], slopes[b]));
        break;
    }
    case OPERATION_SIGN:
        add_closing(plan, a, slopes[a]);
        break;
    case OPERATION_FLOOR:
    case OPERATION_MOD:
        if (!may_wrap)
            add_wrapping(plan, a, term.operation == OPERATION_MOD ? b : PLAN_NUMBER(1), slopes[a]);
        break;
    default:
        break;
    }
}

static bool is_rough(enum operation operation) {
    return operation == OPERATION_ABS || operation == OPERATION_SIGN ||
           operation == OPERATION_FLOOR || operation == OPERATION_MOD ||
           operation == OPERATION_MIN || operation == OPERATION_MAX ||
           operation == OPERATION_ATAN2 || operation == OPERATION_IF ||
           operation == OPERATION_CURVE ||
           (operation < OPERATION_COUNT && formula_operations[operation].is_condition);
}

static bool *mark(const struct plan *plan, const int *roots, size_t count) {
    bool *marks = memory_zeroed(plan->given_count, sizeof *marks);
    for (size_t i = 0; i < count; i++)
        marks[roots[i]] = true;
    plan_mark_operands(&plan->terms, marks, plan->given_count);
    return marks;
}

static bool *mark_rates(const struct plan *plan) {
    const struct equations *e = plan->equations;
    bool *marks = mark(plan, (int[]){plan->of[e->power], plan->of[e->loss]}, 2);
    for (size_t i = 0; i < e->state_count; i++)
        marks[plan->of[e->states[i].rate]] = true;
    for (size_t i = 0; i < plan->mass.entry_count; i++)
        marks[plan->mass.entries[i].term] = true;
    plan_mark_operands(&plan->terms, marks, plan->given_count);
    return marks;
}

/* Error control follows what the rates make of the states, but for their kinks. It does not follow
 * what they make of the time. */
static void add_surprises(struct plan *plan, const int *slopes, const bool *watched,
                          const bool *in_events) {
    const bool *in_rates = plan->in_rates;
    for (int i = 0; i < (int)plan->given_count; i++) {
        const struct term term = plan->terms.each[i];
        if (!(term.reads & READS_MOTION))
            continue;
        const bool forces = in_rates[i] && term.reads & READS_TIME;
        const bool breaks = in_rates[i] && is_rough(term.operation);
        plan->rough |= breaks;
        if (breaks && term.operation == OPERATION_ABS)
            add_closing(plan, term.operands[0], slopes[term.operands[0]]);
        if (forces || breaks || watched[i])
            add_surprise(plan, i, slopes, !in_rates[i] && !in_events[i]);
    }
}

int plan_find_track(const struct plan *plan, const struct term *call) {
    for (size_t i = 0; i < plan->track_count; i++)
        if (plan->tracks[i].curve == call->operands[0] &&
            plan->tracks[i].argument == call->operands[1])
            return (int)i;
    return -1;
}

/* For the calls in what moves and in the energy. Gives marks on their arguments. */
static bool *add_tracks(struct plan *plan, const bool *moving) {
    const struct equations *e = plan->equations;
    bool *in_energy = mark(plan, (int[]){plan->of[e->kinetic], plan->of[e->potential]}, 2);
    bool *arguments = mark(plan, NULL, 0);
    for (size_t i = 0; i < plan->given_count; i++) {
        const struct term *call = &plan->terms.each[i];
        if (call->operation != OPERATION_CURVE || !(call->reads & READS_MOTION) ||
            !(moving[i] || in_energy[i]))
            continue;
        if (plan_find_track(plan, call) < 0) {
            plan->tracks = memory_grow(plan->tracks, plan->track_count, sizeof *plan->tracks);
            plan->tracks[plan->track_count++] =
                (struct track_plan){.curve = call->operands[0], .argument = call->operands[1]};
        }
        struct track_plan *track = &plan->tracks[plan_find_track(plan, call)];
        track->order = (int)fmax(track->order, plan->terms.each[call->operands[2]].number);
        plan->energy_calls |= in_energy[i];
        arguments[track->argument] = true;
    }
    plan_mark_operands(&plan->terms, arguments, plan->given_count);
    free(in_energy);
    return arguments;
}

static void mark_too(const struct plan *plan, bool *marks, const bool *more) {
    for (size_t i = 0; i < plan->given_count; i++)
        marks[i] |= more[i];
}

void plan_watch(struct plan *plan) {
    const struct equations *e = plan->equations;
    const size_t count = plan->watched_count = e->output_count + e->event_count;
    plan->values = memory_zeroed(4 * count + 1, sizeof *plan->values);
    plan->slopes = plan->values + count;
    plan->sizes = plan->slopes + count;
    plan->slope_sizes = plan->sizes + count;
    for (size_t i = 0; i < count; i++)
        plan->values[i] = plan->of[i < e->output_count ? e->outputs[i].value
                                                       : e->events[i - e->output_count].when];
    plan->in_rates = mark_rates(plan);
    bool *watched = mark(plan, plan->values, count), *moving = mark_rates(plan);
    mark_too(plan, moving, watched);
    bool *arguments = add_tracks(plan, moving);
    mark_too(plan, moving, arguments);
    int *slopes = derive(plan, moving, DERIVED_SLOPE), *sizes = derive(plan, watched, DERIVED_SIZE);
    bool *in_events = mark(plan, plan->values + e->output_count, e->event_count);
    int *slope_sizes = derive(plan, in_events, DERIVED_SLOPE_SIZE);
    for (size_t i = 0; i < count; i++) {
        plan->slopes[i] = slopes[plan->values[i]];
        plan->sizes[i] = sizes[plan->values[i]];
        plan->slope_sizes[i] = slope_sizes[plan->values[i]];
    }
    for (size_t i = 0; i < plan->track_count; i++)
        plan->tracks[i].slope = slopes[plan->tracks[i].argument];
    /* A curve's argument must be followed as closely as an event's formula. */
    mark_too(plan, watched, arguments);
    mark_too(plan, in_events, arguments);
    add_surprises(plan, slopes, watched, in_events);
    free(arguments);
    free(slopes);
    free(sizes);
    free(slope_sizes);
    free(in_events);
    free(watched);
    free(moving);
}
