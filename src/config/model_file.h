/* Reads a model file into a recipe. Its names and formulas are checked when that is built. */
#ifndef ROLLSWEEP_MODEL_FILE_H
#define ROLLSWEEP_MODEL_FILE_H

#include "config/config.h"
#include "config/tree.h"
#include "study/recipe.h"

/* The recipe's entries have their origins in the tree. */
struct model_file {
    const char *sweep; /* its name, if the config gives one; for the caller to set */
    char *path, *text;
    struct tree tree;
};

/* Whether a config's `model` is meant as a path. */
bool model_file_is_path(const char *text);

/* `name` is the path as the config has it; `mention` is that node, or NULL. The caller frees the
 * file whatever the outcome. */
bool model_file_read(struct model_file *file, const struct config *config, const char *name,
                     const struct node *mention, struct recipe *recipe, struct error *error);
void model_file_free(struct model_file *file);

#endif
