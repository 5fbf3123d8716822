/* Under which other values of max_steps an old case would have had the same results. */
#ifndef ROLLSWEEP_REUSE_STEPS_H
#define ROLLSWEEP_REUSE_STEPS_H

#include "store/reuse_join.h"
#include "store/reuse_key.h"

/* The one result of a case that the rule reads. */
const char *reuse_steps_evidence(const struct keying *keying);

struct step_rule {
    int max_steps, lyapunov;
    double other_limit_from; /* the model's */
    bool searches, has_evidence;
};
struct step_rule reuse_step_rule(const struct keying *keying, bool has_evidence);

struct limits reuse_steps_limits(const struct step_rule *rule, const double *params,
                                 enum status status, double evidence);

#endif
