/* YAML nodes as values: scalars, lists and ranges. A number may be a formula of the
 * sweep's fixed values. Errors carry the file and line. */
#ifndef ROLLSWEEP_VALUES_H
#define ROLLSWEEP_VALUES_H

#include "config/tree.h"
#include "plan/plan.h"

bool values_scalar(const struct sweep *sweep, const struct node *node, const struct param *param,
                   double *value, struct error *error);

/* Whether a scalar is a formula that reads parameters or variables, and so may differ by case. */
bool values_reads_names(const struct node *node, const struct param *param,
                        const struct model *model);

/* Fails unless the parameter may take the value that the node's formula gave. */
bool values_allow(const struct node *node, const struct param *param, double value,
                  struct error *error);

/* A whole number from `min` to `max`, called `name` in messages. */
bool values_whole(const struct sweep *sweep, const struct node *node, const char *name, size_t min,
                  size_t max, size_t *value, struct error *error);

/* `from`, `to` and `scale` of a mapping. */
bool values_interval(const struct sweep *sweep, const struct node *map, const struct param *param,
                     struct interval *interval, struct error *error);

/* A list or a range without repeats. The caller frees axis->list whatever the outcome. */
bool values_axis(const struct sweep *sweep, const struct node *node, const struct param *param,
                 struct axis *axis, struct error *error);

/* Requires a map whose keys are parameters of the model. */
bool values_require_params(const struct node *node, const char *what, const struct model *model,
                           struct error *error);

#endif
