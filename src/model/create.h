/* The one place where a sweep gets its model: from a config, on another rank, or from a file. */
#ifndef ROLLSWEEP_CREATE_H
#define ROLLSWEEP_CREATE_H

#include "model/model.h"

/* NULL if the registry has no such name. */
struct model *model_create(const char *name);
/* Accepts NULL. */
void model_free(struct model *model);

#endif
