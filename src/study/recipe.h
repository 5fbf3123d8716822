/* What a sweep asks of its model, as plain text. From it, every rank and every reader of the
 * results file builds the same model. docs/output.md lists the keys. */
#ifndef ROLLSWEEP_RECIPE_H
#define ROLLSWEEP_RECIPE_H

#include "curve/curve.h"
#include "util/text.h"

#include <stddef.h>

struct recipe_entry {
    char *key, *text;        /* without line breaks */
    const void *origin;      /* its writer's own, to tell where a fault is */
    const void *name_origin; /* the same for a fault of the entry as a whole, unless NULL */
    /* The points that a RECIPE_CURVE entry stands for, which the recipe releases. They are not in
     * the text, so whoever parses a recipe sets them, if its model is to compute. */
    const struct curve *curve;
};

/* Starts zeroed. */
struct recipe {
    size_t count;
    struct recipe_entry *entries;
};

/* What is wrong with a recipe. */
struct recipe_fault {
    const struct recipe_entry *entry;
    size_t column; /* in its text; 0 for the entry as a whole */
    struct error *error;
};
#define FAIL_IN(fault, at_entry, at_column, ...)                                                   \
    ((fault)->entry = (at_entry), (fault)->column = (at_column), FAIL((fault)->error, __VA_ARGS__))

/* The key is `prefix`, then `name`. */
struct recipe_entry *recipe_add(struct recipe *recipe, const char *prefix, const char *name,
                                const char *text, const void *origin);
/* The recipe becomes one more user of the curve. */
struct recipe_entry *recipe_add_curve(struct recipe *recipe, const char *name,
                                      const struct curve *curve, const void *origin);
/* The text of its entry. */
struct phrase recipe_describe_curve(const struct curve *curve);
const struct recipe_entry *recipe_find(const struct recipe *recipe, const char *prefix,
                                       const char *name);
/* What follows the prefix in an entry's key, or NULL if it has another. */
const char *recipe_name(const struct recipe_entry *entry, const char *prefix);
bool recipe_has(const struct recipe *recipe, const char *prefix);
/* What a message calls an entry: its name if that is the user's own, and else its key. */
const char *recipe_label(const struct recipe_entry *entry);
/* NaN if the entry is missing or no number. */
double recipe_number(const struct recipe *recipe, const char *prefix, const char *name);

/* The first key that only one has, or whose texts differ by more than blanks; else NULL. */
const char *recipe_difference(const struct recipe *a, const struct recipe *b);
/* Of two without a difference: the first key of a's model that has another place in b's, or NULL.
 * Events fire in their order, and that of states and formulas decides the rounding. */
const char *recipe_moved(const struct recipe *a, const struct recipe *b);
/* A key's text for a message, or "absent". */
struct phrase recipe_quote(const struct recipe *recipe, const char *key);

/* A line "key: text" for each entry. The caller frees it. */
char *recipe_format(const struct recipe *recipe);
bool recipe_parse(struct recipe *recipe, const char *text, struct error *error);
void recipe_free(struct recipe *recipe);

/* The prefixes of the keys. */
#define RECIPE_MODEL "model."       /* the parts of a model file */
#define RECIPE_CURVE "curve."       /* NAME; the text has a checksum of its points */
#define RECIPE_VARIABLE "variable." /* NAME, with no text */
#define RECIPE_FORMULA "formula."   /* NAME of a parameter or variable */
#define RECIPE_USED                                                                                \
    "used." /* NAME of a parameter that a formula reads, which no choice turns off */
#define RECIPE_MEASURE "measure." /* from, frames */
#define RECIPE_RESULT "result."   /* NAME of a result of one's own */
#define RECIPE_UNIT "unit."       /* NAME of such a result */
#define RECIPE_HELP "help."
#define RECIPE_TRAJECTORIES "trajectories." /* from */
#define RECIPE_KEEP "keep."     /* results, quantities; their texts have names between blanks */
#define RECIPE_SAMPLE "sample." /* of a reduced one: reduce, method, count, seed, scramble */
#define RECIPE_RANGE "range."   /* NAME of a parameter or variable that such a sample varies */
#define RECIPE_THRESHOLD "threshold." /* vary, where, from, to, scale, scan, precision */

#endif
