/* Turns a config and its --set options into a plan. */
#ifndef ROLLSWEEP_CONFIG_H
#define ROLLSWEEP_CONFIG_H

#include "plan/plan.h"
#include "util/error.h"

enum {
    CONFIG_MAX_BYTES = 16 << 20
};

struct config {
    const char *path; /* for messages; tables are found relative to it */
    const char *what; /* "config" if NULL */
    char *text;       /* UTF-8, NUL-terminated */
    size_t size;
    bool generated;          /* no user has seen the text, so messages give no lines */
    const char *const *sets; /* NAME=VALUE */
    size_t set_count;
    /* Opens a table for reading, or returns NULL with an error. */
    FILE *(*open_table)(const struct config *config, const char *path, struct error *error);
    char *model_text;           /* if not NULL, it stands for any model file */
    const char *model_compiler; /* of the file that a replay is from, or NULL */
    /* If not NULL, it is asked for the text of a model file that is gone, and may give NULL. The
     * sweep's name is NULL in a config without `sweeps`. */
    char *(*recall_model)(const struct config *config, const char *sweep);
    const char *output; /* if not NULL, no input may be this file */
    /* If not NULL, its RECIPE_CURVE entries are the curves of every sweep. */
    const struct recipe *curves;
};

/* Fills in text, size and open_table from config->path. The caller frees the text. */
bool config_read(struct config *config, struct error *error);

struct node;
/* Refuses a name that cannot be that of a sweep. */
bool config_check_name(const char *name, const struct node *node, struct error *error);

/* The caller frees the plan whatever the outcome. */
bool config_plan(const struct config *config, struct plan *plan, struct error *error);

#endif
