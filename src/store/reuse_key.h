/* The values that decide a case's results, in a form that is equal for cases with equal results. */
#ifndef ROLLSWEEP_REUSE_KEY_H
#define ROLLSWEEP_REUSE_KEY_H

#include "store/reuse_question.h"

#include <string.h>

/* A condition on a choice, without names to look up. */
struct gate {
    int choice; /* -1 if it always holds */
    word_set words;
};

/* How to read the cases of one sweep, old or new. */
struct keying {
    const struct model *model;
    struct question question;
    size_t own_params, own_results; /* those of the model itself, which come first */
    struct gate *gates;             /* by parameter: where it has an effect */
    bool *varies;                   /* by parameter */
    size_t formula_count;
    size_t *formulas; /* the parameters that get a case's value from one */
    int duration;
    int max_steps; /* -1 if the model has none, or it counts as any other parameter does */
};

/* The caller marks in `varies` the parameters that are axes or sampled. */
struct keying reuse_keying_new(const struct model *model, const struct recipe *recipe);
void reuse_keying_free(struct keying *keying);

struct gate reuse_gate(const struct model *model, struct condition condition);

static inline bool reuse_gate_holds(const struct keying *keying, struct gate gate,
                                    const double *params) {
    if (gate.choice < 0)
        return true;
    const bool on = reuse_gate_holds(keying, keying->gates[gate.choice], params);
    const double word = on ? params[gate.choice] : keying->model->params[gate.choice].preset;
    return gate.words >> (word < 63 ? (unsigned)word : 63) & 1;
}

/* Whether results can depend on the parameter. False for max_steps, which has rules of its own. */
bool reuse_key_has(const struct keying *keying, size_t param);
/* Whether its word may differ among the sweep's cases. */
bool reuse_key_varies(const struct keying *keying, size_t param);

/* A value's bits. -0 is 0, there is one NaN, and so is a parameter that is switched off. A curve
 * goes by its points, whatever its name. */
static inline uint64_t reuse_key_word(const struct keying *keying, size_t param,
                                      const double *params) {
    const double value = params[param] + 0.0;
    if (isnan(value) || !reuse_gate_holds(keying, keying->gates[param], params))
        return UINT64_MAX;
    if (keying->model->params[param].takes_curve && value >= 1)
        return curves_chosen(keying->model->curves, value)->checksum;
    uint64_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

/* Why a case never reaches the model, which its other words need not show. */
enum refusal {
    REFUSED_NOT,
    REFUSED_BY_FORMULA,
    REFUSED_BY_ROWS_FROM,
};
enum refusal reuse_key_refusal(const struct keying *keying, const double *params);

#endif
