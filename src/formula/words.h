/* The words that the language has itself. */
#ifndef ROLLSWEEP_WORDS_H
#define ROLLSWEEP_WORDS_H

#include "formula/operations.h"
#include "util/text.h"

/* The bytes of the name that a text starts with, up to any part; 0 without one. */
size_t formula_name_length(const char *text);

/* These give -1 for any other name. */
int formula_find_function(const char *name);  /* an enum operation */
int formula_find_reduction(const char *name); /* an enum reduction */
/* NaN for any other name. */
double formula_find_constant(const char *name);

#endif
