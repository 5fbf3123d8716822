#include "formula/terms.h"

#include "util/hash.h"
#include "util/memory.h"

#include <string.h>

_Static_assert(sizeof(struct term) == 32,
               "terms are compared by their bytes, so none may be padding");

/* Where the term is in the table, or else where it goes. */
static int *find_entry(const struct terms *terms, const struct term *term) {
    const size_t mask = terms->table_size - 1;
    size_t at = hash_bytes(term, sizeof *term) >> 16 & mask;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): 0 and -0 are two numbers here
    while (terms->table[at] && memcmp(&terms->each[terms->table[at] - 1], term, sizeof *term) != 0)
        at = (at + 1) & mask;
    return &terms->table[at];
}

static void grow_table(struct terms *terms) {
    free(terms->table);
    terms->table_size = size_max(4 * terms->table_size, 256);
    terms->table = memory_zeroed(terms->table_size, sizeof *terms->table);
    for (size_t i = 0; i < terms->count; i++)
        *find_entry(terms, &terms->each[i]) = (int)i + 1;
}

static int intern(struct terms *terms, struct term term) {
    if (2 * terms->count >= terms->table_size)
        grow_table(terms);
    int *entry = find_entry(terms, &term);
    if (!*entry) {
        terms->each = memory_grow(terms->each, terms->count, sizeof term);
        terms->each[terms->count++] = term;
        *entry = (int)terms->count;
    }
    return *entry - 1;
}

int terms_number(struct terms *terms, double number) {
    return intern(terms, (struct term){OPERATION_NUMBER, .number = isnan(number) ? NAN : number});
}

int terms_input(struct terms *terms, unsigned kind, unsigned input) {
    return intern(terms, (struct term){OPERATION_INPUT, .input = input, .reads = kind});
}

int terms_apply(struct terms *terms, enum operation operation, int a, int b, int c) {
    const bool swap = (operation == OPERATION_ADD || operation == OPERATION_MULTIPLY) && b < a;
    const int operands[NODE_MAX_OPERANDS] = {swap ? b : a, swap ? a : b, c};
    struct term term = {.operation = operation};
    double numbers[NODE_MAX_OPERANDS] = {0};
    for (unsigned k = 0; k < NODE_MAX_OPERANDS && k < term_operand_count(&term); k++) {
        term.operands[k] = operands[k];
        term.reads |= terms->each[operands[k]].reads;
        numbers[k] = terms->each[operands[k]].number;
    }
    return term.reads ? intern(terms, term) : terms_number(terms, node_apply(operation, numbers));
}

int terms_add_formula(struct terms *terms, const struct formula *formula) {
    int slots[NODE_MAX_SLOTS + NODE_MAX_OPERANDS] = {0};
    for (size_t n = 0; n < formula->node_count; n++) {
        const struct formula_node *node = &formula->nodes[n];
        int *slot = &slots[node->slot];
        if (node->operation == OPERATION_NUMBER)
            *slot = terms_number(terms, node->number);
        else if (node->operation == OPERATION_INPUT)
            *slot = (int)formula->inputs[node->input].place;
        else
            *slot = terms_apply(terms, node->operation, slot[0], slot[1], slot[2]);
    }
    return slots[0];
}

void terms_free(struct terms *terms) {
    free(terms->each);
    free(terms->table);
}
