#include "formula/build.h"

#include "util/memory.h"

static void add_node(struct formula *formula, struct formula_node node) {
    formula->nodes = memory_grow(formula->nodes, formula->node_count, sizeof node);
    formula->nodes[formula->node_count++] = node;
}

void build_number(struct formula *formula, double number) {
    add_node(formula, (struct formula_node){.operation = OPERATION_NUMBER, .number = number});
}

void build_input(struct formula *formula, struct formula_input input) {
    add_node(formula,
             (struct formula_node){.operation = OPERATION_INPUT, .input = formula->input_count});
    formula->inputs = memory_grow(formula->inputs, formula->input_count, sizeof input);
    formula->inputs[formula->input_count++] = input;
}

void build_operation(struct formula *formula, enum operation operation) {
    const struct formula_node *last = &formula->nodes[formula->node_count - 1];
    if (operation == OPERATION_POWER && last->operation == OPERATION_NUMBER && last->number == 2) {
        formula->node_count--;
        operation = OPERATION_SQUARE;
    }
    add_node(formula, (struct formula_node){.operation = operation});
}

struct formula *build_split(struct formula *formula, size_t first_node, size_t first_input) {
    struct formula *part = memory_zeroed(1, sizeof *part);
    for (size_t n = first_node; n < formula->node_count; n++) {
        const struct formula_node node = formula->nodes[n];
        if (node.operation == OPERATION_INPUT)
            build_input(part, formula->inputs[node.input]);
        else
            add_node(part, node);
    }
    formula->node_count = first_node;
    formula->input_count = first_input;
    build_finish(part);
    return part;
}

void build_finish(struct formula *formula) {
    unsigned waiting[NODE_MAX_SLOTS] = {0}, count = 0;
    for (unsigned n = 0; n < formula->node_count; n++) {
        struct formula_node *node = &formula->nodes[n];
        node->slot = count - node_operand_count(node);
        for (unsigned k = node->slot; k < count; k++)
            node->operands[k - node->slot] = waiting[k];
        waiting[node->slot] = n;
        count = node->slot + 1;
        formula->slot_count = size_max(formula->slot_count, count);
    }
}

bool formula_is_condition(const struct formula *formula) {
    const enum operation last = formula->nodes[formula->node_count - 1].operation;
    return last < OPERATION_COUNT && formula_operations[last].is_condition;
}

void formula_free(struct formula *formula) {
    if (!formula)
        return;
    for (size_t i = 0; i < formula->input_count; i++) {
        free(formula->inputs[i].name);
        formula_free(formula->inputs[i].argument);
    }
    free(formula->inputs);
    free(formula->nodes);
    free(formula);
}
