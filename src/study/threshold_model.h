/* What building a threshold's model and searching with it share. */
#ifndef ROLLSWEEP_THRESHOLD_MODEL_H
#define ROLLSWEEP_THRESHOLD_MODEL_H

#include "plan/axis.h"
#include "study/wrapper.h"

/* The results that take the place of the inner model's `where`. */
enum {
    THRESHOLD_VALUE,
    THRESHOLD_CROSSINGS,
    THRESHOLD_HOLDS_AT_START,
    THRESHOLD_FAILED_AT,
    THRESHOLD_DEPENDENTS, /* the first of them */
};

struct threshold {
    struct wrapper wrapper;
    struct axis scan; /* of the parameter that is varied */
    size_t halvings;  /* that bring an interval of the scan within the precision */
    size_t where;     /* among the inner model's results */
    size_t dependent_count;
    size_t *dependents; /* the parameters whose formulas rest on the one that is varied */
};

/* The parameters of a case's run at one value. */
void threshold_set_params(const struct threshold *threshold, const double *of_case, double value,
                          double *of_run);

void threshold_simulate(const struct model *model, struct feed *outer, enum isa isa);

#endif
