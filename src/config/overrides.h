/* The --set options of a config. */
#ifndef ROLLSWEEP_OVERRIDES_H
#define ROLLSWEEP_OVERRIDES_H

#include "config/config.h"
#include "config/tree.h"
#include "util/text.h"

struct override {
    struct phrase label, name;
    struct tree tree;
    bool used;
    struct condition unmet; /* in a sweep that has the name */
};

struct overrides {
    size_t count;
    struct override *each;
};

/* The caller frees them whatever the outcome. */
bool overrides_parse(struct overrides *overrides, const struct config *config, struct error *error);
void overrides_free(struct overrides *overrides);

/* Fails unless some sweep has taken each. */
bool overrides_require_used(const struct overrides *overrides, const struct plan *plan,
                            struct error *error);

#endif
