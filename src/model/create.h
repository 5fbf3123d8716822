/* A sweep's own copy of one of the registry's models. */
#ifndef ROLLSWEEP_CREATE_H
#define ROLLSWEEP_CREATE_H

#include "model/model.h"

/* NULL if the registry has no such name. */
struct model *model_create(const char *name);
/* Accepts NULL. */
void model_free(struct model *model);

#endif
