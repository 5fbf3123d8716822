#include "store/reuse_steps.h"

/* A model with a method of its own also limits the search for events, which no result counts. That
 * limit is the same for any max_steps up to this, and grows beyond. */
static const double SAME_SEARCH_LIMIT = 1e6;

const char *reuse_steps_evidence(const struct keying *keying) {
    return keying->question.searches ? "search_failed_at" : "steps";
}

struct step_rule reuse_step_rule(const struct keying *keying, bool has_evidence) {
    return (struct step_rule){
        .max_steps = keying->max_steps,
        .lyapunov = model_param_index(keying->model, "lyapunov"),
        .searches = keying->question.searches,
        .has_own_method = model_param_index(keying->model, "integrator") < 0,
        .has_evidence = has_evidence,
    };
}

struct limits reuse_steps_limits(const struct step_rule *rule, const double *params,
                                 enum status status, double evidence) {
    const double own = params[rule->max_steps];
    /* A search is ok although a run after its first change ran out of steps. */
    if (status != STATUS_OK || (rule->searches && !(rule->has_evidence && isnan(evidence))))
        return (struct limits){own, own};
    const bool has_neighbour = rule->lyapunov >= 0 && params[rule->lyapunov] != 0;
    const bool search_limit_moves = rule->has_own_method && own > SAME_SEARCH_LIMIT;
    struct limits limits = {own, INFINITY};
    /* The steps of a search's other runs, and those of a neighbour, are not stored. */
    if (rule->has_evidence && !rule->searches && !has_neighbour && !search_limit_moves)
        limits.least = fmin(evidence, own);
    /* There, a neighbour that reaches the search limit is dropped, and the case stays ok. */
    if (rule->has_own_method && has_neighbour)
        limits.most = fmax(own, SAME_SEARCH_LIMIT);
    return limits;
}
