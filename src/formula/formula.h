/* The one language of formulas, which docs/formulas.md describes. A text is parsed, its names are
 * bound to places in an array of values, and then it can be evaluated on any thread. */
#ifndef ROLLSWEEP_FORMULA_H
#define ROLLSWEEP_FORMULA_H

#include "curve/curve.h"
#include "util/error.h"

#include <stddef.h>

enum {
    FORMULA_MAX_BYTES = 100000,
    FORMULA_MAX_DEPTH = 100,
};

enum reduction {
    REDUCTION_MIN,
    REDUCTION_MAX,
    REDUCTION_MEAN,
    REDUCTION_STD,
    REDUCTION_RMS,
    REDUCTION_LAST,
};

/* The place of a curve that is named itself, and not through a parameter. */
#define FORMULA_NO_PLACE SIZE_MAX

/* What a formula takes from outside: a name, a reduction such as `max(x)`, or the curve in a call
 * such as `road(x)`. Each mention is an input of its own. */
struct formula_input {
    char *name;               /* such as "gravity" or "centre.y"; of a reduction, the function's */
    size_t column;            /* in the whole text, in characters from 1 */
    struct formula *argument; /* of a reduction, and without any itself; NULL for a name */
    enum reduction reduction;
    size_t place; /* among the values; for the caller to set */

    bool is_curve;        /* it is called, and the language has no such function */
    size_t misuse_column; /* where its arguments are not a curve's; else 0 */
    /* For the caller to set: the value at `place` chooses among these, or without one `choice`. */
    const struct curves *curves;
    double choice;
};

struct formula {
    size_t input_count;
    struct formula_input *inputs; /* in the order of the text */
    size_t node_count;
    struct formula_node *nodes;
    size_t slot_count; /* of values that are held at once while it is evaluated */
};

/* NULL for a text that is no formula; *column then says where. What formula/number.h reads is that
 * number. */
struct formula *formula_parse(const char *text, size_t *column, struct error *error);
/* Accepts NULL. */
void formula_free(struct formula *formula);

/* Whether a text is a name without a part, and whether the language has that word itself. */
bool formula_is_name(const char *text);
bool formula_reserves(const char *name);

/* Refuses a call of a curve whose arguments are not a curve's. The fault is at misuse_column. */
bool formula_check_call(const struct formula_input *call, struct error *error);
/* For a call of what is no curve. `curves` has the names of those that there are. */
void formula_refuse_call(const struct formula_input *call, const char *const *curves,
                         struct error *error);

/* Whether its last operation gives true or false. */
bool formula_is_condition(const struct formula *formula);

/* True is 1 and false is 0. A formula without inputs needs no values. */
double formula_value(const struct formula *formula, const double *values);

/* What a place holds over a block of points. */
struct formula_column {
    const double *values; /* one for each point, or NULL if all have `constant` */
    double constant;
};

/* The bits of formula_value at each of `count` points. `columns` is indexed by place, and `out`
 * overlaps none that the formula reads. */
void formula_values(const struct formula *formula, const struct formula_column *columns,
                    size_t count, double *out);

/* Whether a value counts as true: it is neither 0 nor NaN. */
static inline bool formula_holds(double value) {
    return value < 0 || value > 0;
}

#endif
