/* A sweep's own copy of one of the registry's models. */
#ifndef ROLLSWEEP_CREATE_H
#define ROLLSWEEP_CREATE_H

#include "model/model.h"

/* NULL if the registry has no such name. */
struct model *model_create(const char *name);
/* Gives a model that has just been made one more curve, which it keeps until it is freed. */
void model_add_curve(struct model *model, const char *name, const struct curve *curve);
/* Accepts NULL. */
void model_free(struct model *model);

#endif
