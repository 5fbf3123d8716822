/* Runs a model on an array of cases, without the driver. */
#ifndef ROLLSWEEP_SOLVE_H
#define ROLLSWEEP_SOLVE_H

#include "model/model.h"

/* Room in a trial, which has its arrays within so that it can be copied by value. */
enum {
    TRIAL_VALUES = 96,
    TRIAL_SERIES = 6,
};

struct trial {
    struct job lent; /* points at `job`, once trial_lend has been called on this copy */
    struct {
        double params[TRIAL_VALUES], results[TRIAL_VALUES];
        size_t rows[TRIAL_SERIES];
    } job;
    const struct model *model;
    enum status status;
    double *series[TRIAL_SERIES]; /* the recorded rows, where job.rows asks for any */
    size_t recorded[TRIAL_SERIES];
};

/* The job for a feed to give, which can be cast back to the trial. */
struct job *trial_lend(struct trial *trial);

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
