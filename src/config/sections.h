/* The optional sections of a sweep. */
#ifndef ROLLSWEEP_SECTIONS_H
#define ROLLSWEEP_SECTIONS_H

#include "config/config.h"
#include "config/tree.h"

bool sections_sample(const struct config *config, const struct node *node, struct sweep *sweep,
                     struct error *error);

/* Needs sweep->cases. Without a node it sets the defaults. */
bool sections_trajectories(const struct node *node, struct sweep *sweep, struct error *error);

#endif
