/* A formula is a flat array of nodes in postfix order, so its length costs no recursion. */
#ifndef ROLLSWEEP_NODE_H
#define ROLLSWEEP_NODE_H

#include "formula/operations.h"

enum {
    NODE_MAX_OPERANDS = 3,
    /* At each depth, two arguments and the left sides of or, and, <, +, * and ^ can wait. */
    NODE_MAX_SLOTS = 8 * (FORMULA_MAX_DEPTH + 1),
};

struct formula_node {
    enum operation operation;
    unsigned slot; /* where its value goes; its operands' values are in the slots from there on */
    union {
        unsigned operands[NODE_MAX_OPERANDS]; /* earlier nodes */
        double number;
        size_t input;
    };
};

static inline unsigned node_operand_count(const struct formula_node *node) {
    return node->operation < OPERATION_COUNT ? formula_operations[node->operation].operand_count
                                             : 0;
}

/* The value of an operation that is no leaf. */
double node_apply(enum operation operation, const double *operands);

#endif
