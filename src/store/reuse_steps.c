#include "store/reuse_steps.h"

const char *reuse_steps_evidence(const struct keying *keying) {
    return keying->question.searches ? "search_failed_at" : "steps";
}

struct step_rule reuse_step_rule(const struct keying *keying, bool has_evidence) {
    return (struct step_rule){
        .max_steps = keying->max_steps,
        .lyapunov = model_param_index(keying->model, "lyapunov"),
        .searches = keying->question.searches,
        .other_limit_from = keying->model->other_limit_from,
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
    const bool other_limit_moves = rule->other_limit_from > 0 && own > rule->other_limit_from;
    struct limits limits = {own, INFINITY};
    /* The steps of a search's other runs, and those of a neighbour, are not stored. */
    if (rule->has_evidence && !rule->searches && !has_neighbour && !other_limit_moves)
        limits.least = fmin(evidence, own);
    /* A neighbour that reaches the other limit is dropped, and the case stays ok. */
    if (rule->other_limit_from > 0 && has_neighbour)
        limits.most = fmax(own, rule->other_limit_from);
    return limits;
}
