/* Puts a formula together, node by node in postfix order. */
#ifndef ROLLSWEEP_BUILD_H
#define ROLLSWEEP_BUILD_H

#include "formula/node.h"

void build_number(struct formula *formula, double number);
/* Takes over the input's name and argument. */
void build_input(struct formula *formula, struct formula_input input);
/* Of the values that were built last. */
void build_operation(struct formula *formula, enum operation operation);

/* Moves the last value, which starts at this node and this input, into a finished formula. */
struct formula *build_split(struct formula *formula, size_t first_node, size_t first_input);
/* Gives each node its operands and its slot. */
void build_finish(struct formula *formula);

#endif
