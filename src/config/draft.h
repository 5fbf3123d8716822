/* A sweep while it is read. */
#ifndef ROLLSWEEP_DRAFT_H
#define ROLLSWEEP_DRAFT_H

#include "config/overrides.h"
#include "plan/plan.h"

struct draft {
    const struct config *config;
    struct overrides *overrides;
    size_t *listed_values; /* in the whole config so far */
    struct error *error;

    struct sweep *sweep;
    const struct node *map; /* in the config */
    struct recipe recipe;   /* each entry's origin is a node */
    /* By parameter. */
    const struct node **given; /* where it was given, if it was */
    word_set *written;         /* the choices without any --set */
};

/* A key of the sweep, or with `inner` a key within that. NULL if it is missing or empty. */
const struct node *draft_get(const struct draft *draft, const char *key, const char *inner);

/* Gives the sweep the model that the recipe describes by now. */
bool draft_build(struct draft *draft);

#endif
