/* What the models that wrap another have in common. A wrapper's tables start with those of its
 * inner model, which can therefore be handed the same arrays of parameters and results. */
#ifndef ROLLSWEEP_WRAPPER_H
#define ROLLSWEEP_WRAPPER_H

#include "formula/formula.h"
#include "model/model.h"
#include "study/recipe.h"

/* The first member of a wrapper's own struct. */
struct wrapper {
    struct model model;
    struct model *inner;
    struct param *params;
    struct result *results;
    size_t held_count;
    struct held *held;
};

/* Replaces *model by a zeroed struct of `size` bytes that owns it and acts as it does. A wrapper
 * with a `release` of its own ends that with wrapper_release. */
void *wrapper_start(struct model **model, size_t size);
void wrapper_release(struct model *model);

/* These give the new entry's index. */
size_t wrapper_add_param(struct wrapper *wrapper, struct param param);
size_t wrapper_add_result(struct wrapper *wrapper, struct result result);

/* These last until the wrapper is released. */
void *wrapper_allocate(struct wrapper *wrapper, size_t count, size_t size);
const char *wrapper_copy(struct wrapper *wrapper, const char *text);
/* NULL with a fault if the entry's text is no formula. */
struct formula *wrapper_parse(struct wrapper *wrapper, const struct recipe_entry *entry,
                              struct recipe_fault *fault);

/* Sets the place of an input that must name a numeric parameter or a variable, or call a curve.
 * `others` has further names to suggest, and may be NULL. */
bool wrapper_bind_param(const struct model *model, struct formula_input *input,
                        const char *const *others, const struct recipe_entry *entry,
                        struct recipe_fault *fault);

/* Refuses a name for a variable or a result that is malformed, or that the language, the model or
 * the results file has already. */
bool wrapper_check_name(const struct model *model, const char *name,
                        const struct recipe_entry *entry, struct recipe_fault *fault);

/* A formula whose value goes to a place among the values that it reads. */
struct definition {
    size_t place;
    struct formula *formula;
    const char *name;
    const struct recipe_entry *entry; /* only while the wrapper is built */
};

/* Puts each after those that it reads, or fails on a cycle. */
bool wrapper_order(struct definition *definitions, size_t count, struct recipe_fault *fault);

#endif
