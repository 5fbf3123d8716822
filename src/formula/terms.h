/* Many formulas as one graph, in which equal parts are one term and constant ones are numbers. */
#ifndef ROLLSWEEP_TERMS_H
#define ROLLSWEEP_TERMS_H

#include "formula/node.h"

/* A term is known by its index. */
enum {
    TERM_NONE = -1
};

struct term {
    enum operation operation;
    int operands[NODE_MAX_OPERANDS]; /* earlier terms; 0 where it has fewer */
    double number;                   /* of OPERATION_NUMBER */
    unsigned input;                  /* of OPERATION_INPUT: which of its kind */
    unsigned reads;                  /* the kinds of input that it rests on, a bit each */
};

/* Starts zeroed. */
struct terms {
    size_t count;
    struct term *each;
    size_t table_size;
    int *table; /* a hash table of the terms' indices, from 1 */
};

int terms_number(struct terms *terms, double number);
/* `kind` is one bit, and the caller's to define. */
int terms_input(struct terms *terms, unsigned kind, unsigned input);
/* Operands that the operation does not have are ignored. */
int terms_apply(struct terms *terms, enum operation operation, int a, int b, int c);
/* The place of each of the formula's inputs must be a term. */
int terms_add_formula(struct terms *terms, const struct formula *formula);
void terms_free(struct terms *terms);

static inline unsigned term_operand_count(const struct term *term) {
    return node_operand_count(&(struct formula_node){.operation = term->operation});
}

#endif
