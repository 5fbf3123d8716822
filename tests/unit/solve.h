/* Runs a model on an array of cases, without the driver. */
#ifndef ROLLSWEEP_SOLVE_H
#define ROLLSWEEP_SOLVE_H

#include "model/model.h"

struct trial {
    struct job job;
    const struct model *model;
    enum status status;
    double *series[MODEL_MAX_SERIES]; /* the recorded rows, where job.rows asks for any */
    size_t recorded[MODEL_MAX_SERIES];
};

/* A case with the default parameters and no trajectory. */
struct trial trial_of(const struct model *model);

/* These abort on an unknown name. */
void trial_set(struct trial *trial, const char *param, double value);
double trial_param(const struct trial *trial, const char *param);
double trial_result(const struct trial *trial, const char *result);
/* The components of a quantity in one recorded row. */
const double *trial_row(const struct trial *trial, const char *quantity, size_t row);

/* A copy with those parameters; the list ends with a NULL name. */
struct setting {
    const char *param;
    double value;
};
struct trial trial_with(struct trial trial, const struct setting *settings);

void trials_solve(struct trial *trials, size_t count, enum isa isa);
void trials_free(struct trial *trials, size_t count);

#endif
