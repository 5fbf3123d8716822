/* The value of a formula, at one point or over a block of them. */
#include "formula/node.h"
#include "util/memory.h"

enum {
    SCRATCH = 4096, /* doubles that a block's slots share */
    LONGEST_BLOCK = 256,
};
_Static_assert((int)SCRATCH >= (int)NODE_MAX_SLOTS, "each slot needs room for a value");

/* Operands that an operation does not have repeat its first. */
#define WITH_OPERANDS(count, first, second, third)                                                 \
    const double a = (first), b = (count) > 1 ? (second) : a, c = (count) > 2 ? (third) : a;       \
    (void)b, (void)c

static inline double apply(enum operation operation, const double *operands) {
    switch (operation) {
#define X(name, spelling, notation, count, is_condition, value)                                    \
    case OPERATION_##name: {                                                                       \
        WITH_OPERANDS(count, operands[0], operands[1], operands[2]);                               \
        return value;                                                                              \
    }
        FORMULA_OPERATIONS(X)
#undef X
    default:
        return NAN;
    }
}

double node_apply(enum operation operation, const double *operands) {
    return apply(operation, operands);
}

/* `out` may be one of the operands. */
static void apply_to_block(enum operation operation, const double *const *operands, size_t length,
                           double *out) {
    const double *first = operands[0], *second = operands[1], *third = operands[2];
    switch (operation) {
#define X(name, spelling, notation, count, is_condition, value)                                    \
    case OPERATION_##name:                                                                         \
        _Pragma("omp simd") for (size_t i = 0; i < length; i++) {                                  \
            WITH_OPERANDS(count, first[i], second[i], third[i]);                                   \
            out[i] = value;                                                                        \
        }                                                                                          \
        break;
        // NOLINTNEXTLINE(bugprone-branch-clone): it does not see into OpenMP's loops
        FORMULA_OPERATIONS(X)
#undef X
    default:
        break;
    }
}

/* The sign of a NaN depends on the order in which the compiler takes operands. */
static inline double with_one_nan(double value) {
    return isnan(value) ? NAN : value;
}

/* The operands of a node that calls a curve. */
static double call(const struct formula *formula, const struct formula_node *node,
                   const double *operands) {
    if (isnan(operands[0]) || isnan(operands[1]))
        return NAN;
    const struct formula_input *input = &formula->inputs[formula->nodes[node->operands[0]].input];
    const struct curve *curve = curves_chosen(input->curves, operands[0]);
    return curve ? curve_value(curve, operands[1], (int)operands[2]) : 0;
}

static double input_value(const struct formula_input *input, const double *values) {
    return input->place == FORMULA_NO_PLACE ? input->choice : values[input->place];
}

double formula_value(const struct formula *formula, const double *values) {
    double slots[NODE_MAX_SLOTS];
    slots[0] = NAN;
    for (size_t n = 0; n < formula->node_count; n++) {
        const struct formula_node *node = &formula->nodes[n];
        double *slot = &slots[node->slot];
        if (node->operation == OPERATION_NUMBER)
            *slot = node->number;
        else if (node->operation == OPERATION_INPUT)
            *slot = input_value(&formula->inputs[node->input], values);
        else if (node->operation == OPERATION_CURVE)
            *slot = call(formula, node, slot);
        else
            *slot = apply(node->operation, slot);
    }
    return with_one_nan(slots[0]);
}

static void fill(double *out, size_t length, double value) {
    for (size_t i = 0; i < length; i++)
        out[i] = value;
}

/* Replaces the first operand by the node's value. Each operand has `length` doubles of `room`. What
 * is constant is computed once. */
static void combine(const struct formula *formula, const struct formula_node *node,
                    struct formula_column *operands, double *room, size_t length) {
    const unsigned count = node_operand_count(node);
    double constants[NODE_MAX_OPERANDS] = {0};
    bool varies = false;
    for (unsigned k = 0; k < count; k++) {
        constants[k] = operands[k].constant;
        varies |= operands[k].values != NULL;
    }
    const bool calls = node->operation == OPERATION_CURVE;
    if (!varies) {
        operands[0].constant =
            calls ? call(formula, node, constants) : apply(node->operation, constants);
        return;
    }
    const double *blocks[NODE_MAX_OPERANDS] = {room, room, room};
    for (unsigned k = 0; k < count; k++) {
        if (!operands[k].values)
            fill(room + k * length, length, constants[k]);
        blocks[k] = operands[k].values ? operands[k].values : room + k * length;
    }
    if (calls)
        for (size_t i = 0; i < length; i++)
            room[i] = call(formula, node, (double[]){blocks[0][i], blocks[1][i], blocks[2][i]});
    else
        apply_to_block(node->operation, blocks, length, room);
    operands[0].values = room;
}

static void evaluate_block(const struct formula *formula, const struct formula_column *columns,
                           size_t start, size_t length, double *out) {
    _Alignas(64) double scratch[SCRATCH];
    struct formula_column slots[NODE_MAX_SLOTS];
    slots[0] = (struct formula_column){.constant = NAN};
    for (size_t n = 0; n < formula->node_count; n++) {
        const struct formula_node *node = &formula->nodes[n];
        struct formula_column *slot = &slots[node->slot];
        if (node->operation == OPERATION_NUMBER) {
            *slot = (struct formula_column){.constant = node->number};
        } else if (node->operation == OPERATION_INPUT) {
            const struct formula_input *input = &formula->inputs[node->input];
            *slot = input->place == FORMULA_NO_PLACE
                        ? (struct formula_column){.constant = input->choice}
                        : columns[input->place];
            if (slot->values)
                slot->values += start;
        } else {
            combine(formula, node, slot, scratch + node->slot * length, length);
        }
    }
    const double *values = slots[0].values;
    if (!values)
        fill(out, length, with_one_nan(slots[0].constant));
    else
        for (size_t i = 0; i < length; i++)
            out[i] = with_one_nan(values[i]);
}

void formula_values(const struct formula *formula, const struct formula_column *columns,
                    size_t count, double *out) {
    const size_t block = size_min(LONGEST_BLOCK, SCRATCH / formula->slot_count);
    for (size_t start = 0; start < count; start += block)
        evaluate_block(formula, columns, start, size_min(block, count - start), out + start);
}
