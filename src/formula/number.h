/* Numbers as people type them: 1e-3, 1_000, 2pi, 1/6. */
#ifndef ROLLSWEEP_NUMBER_H
#define ROLLSWEEP_NUMBER_H

#include <stdbool.h>

/* Whether the whole text is one. The value may be infinite, or NaN if no double can hold it. */
bool number_read(const char *at, double *value);
/* Digits, a point and an exponent, with no sign; `_` may group digits. Moves *at past them. */
bool number_read_decimal(const char **at, double *value);

/* Whether the whole text looks like a date, which a formula would take for arithmetic. */
bool number_is_date(const char *at);

#endif
