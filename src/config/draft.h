/* A sweep while it is read. */
#ifndef ROLLSWEEP_DRAFT_H
#define ROLLSWEEP_DRAFT_H

#include "config/model_file.h"
#include "config/overrides.h"
#include "plan/plan.h"

struct draft {
    const struct config *config;
    struct overrides *overrides;
    size_t *listed_values; /* in the whole config so far */
    struct curve_sources *curve_sources;
    const struct node *shared_curves; /* beside `sweeps`, or NULL */
    struct error *error;

    struct sweep *sweep;
    const struct node *map; /* in the config */
    struct recipe recipe;   /* each entry's origin is a node */
    struct model_file model_file;
    /* By parameter. */
    const struct node **given; /* where it was given, if it was */
    word_set *written;         /* the choices without any --set */
};

/* A key of the sweep, or with `inner` a key within that. NULL if it is missing or empty. */
const struct node *draft_get(const struct draft *draft, const char *key, const char *inner);

/* Gives the sweep the model that the recipe describes by now. */
bool draft_build(struct draft *draft);

/* Puts the file, the line and the name before a fault's error, and gives false. */
bool draft_locate(const struct recipe_fault *fault);

#endif
