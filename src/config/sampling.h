/* Reads `sample`. */
#ifndef ROLLSWEEP_SAMPLING_H
#define ROLLSWEEP_SAMPLING_H

#include "config/config.h"
#include "config/tree.h"

bool sampling_read(const struct config *config, const struct node *node, struct sweep *sweep,
                   struct error *error);

#endif
