/* Reads a `keep` into the recipe. */
#ifndef ROLLSWEEP_KEPT_H
#define ROLLSWEEP_KEPT_H

#include "config/draft.h"

/* The names that it may list. Starts zeroed but for `what`. */
struct offer {
    const char *what;
    size_t count;
    const char **names; /* NULL-terminated */
    struct condition *needs;
};

void kept_offer(struct offer *offer, const char *name, struct condition needs);

/* Takes a list of names, or one. Frees the offer. */
bool kept_read(struct draft *draft, const struct node *node, const char *key, struct offer *offer);

#endif
