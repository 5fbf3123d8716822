/* The values of a sweep's parameters and variables, from the config and from --set. */
#ifndef ROLLSWEEP_PARAMETERS_H
#define ROLLSWEEP_PARAMETERS_H

#include "config/draft.h"

/* Reads `parameters`, `variables` and `sample`. The variables must be declared. */
bool parameters_read(struct draft *draft);

#endif
