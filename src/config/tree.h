/* YAML text as a tree, with aliases and merge keys resolved and duplicate keys refused. */
#ifndef ROLLSWEEP_TREE_H
#define ROLLSWEEP_TREE_H

#include "util/error.h"

#include <stddef.h>

enum {
    TREE_MAX_DEPTH = 32,
    TREE_MAX_KEYS = 1024, /* in one mapping */
};

enum node_kind {
    NODE_SCALAR,
    NODE_LIST,
    NODE_MAP,
};

struct member {
    const struct node *key; /* a scalar; NULL in a list */
    const struct node *value;
};

struct node {
    enum node_kind kind;
    bool glued; /* it follows the previous node after one character, as the 5 in [0,5] does */
    const struct tree *tree;
    size_t line; /* from 1 */
    size_t
        column; /* of a scalar's first character; 0 unless its text stands on one line as it is */
    char *text; /* of a scalar */
    size_t count;
    struct member *entries;
    struct node *older; /* the tree's chain of all nodes */
};

struct tree {
    const char *name;        /* for messages */
    size_t max_keys;         /* in one mapping; 0 for TREE_MAX_KEYS */
    bool numbered;           /* whether messages give lines */
    const struct node *root; /* NULL for a text without a document */
    struct node *newest;
};

/* The caller sets `name` and `numbered`, and frees the tree whatever the outcome. */
bool tree_parse(struct tree *tree, const char *text, size_t size, struct error *error);
void tree_free(struct tree *tree);

/* A mapping's entry, or NULL. */
const struct member *node_entry(const struct node *map, const char *key);
const struct node *node_get(const struct node *map, const char *key);
/* Whether it is nothing, `~` or `null`. */
bool node_is_empty(const struct node *node);

/* Puts the node's file and line before the error. */
void node_locate(const struct node *node, struct error *error);
/* The same for a character of a scalar, counted from 1; 0 stands for the whole node. */
void node_locate_within(const struct node *node, size_t character, struct error *error);
#define FAIL_AT(node, error, ...) (error_set(error, __VA_ARGS__), node_locate(node, error), false)

/* Requires a mapping with no other keys than the NULL-terminated `keys`. */
bool node_require_map(const struct node *node, const char *what, const char *const *keys,
                      struct error *error);

#endif
