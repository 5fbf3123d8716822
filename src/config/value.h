/* Single values as people type them, in configs, options and tables. */
#ifndef ROLLSWEEP_VALUE_H
#define ROLLSWEEP_VALUE_H

#include "config/unit.h"
#include "model/model.h"
#include "util/error.h"
#include "util/text.h"

/* A number or a choice within the parameter's range. The error starts with the parameter's name. */
bool value_parse(const struct param *param, const char *text, double *value, struct error *error);

/* The same for a number that is written in another unit, unless that is NULL. */
bool value_parse_in(const struct param *param, const char *text, const struct unit *unit,
                    double *value, struct error *error);

bool value_is_number(const char *text);

/* NULL-terminated lists, which the caller frees. */
const char **value_param_names(const struct model *model);
const char **value_model_names(void);

#endif
