/* The names of a user's model, and its formulas as terms. */
#ifndef ROLLSWEEP_OWN_SYMBOLS_H
#define ROLLSWEEP_OWN_SYMBOLS_H

#include "model/own/equations.h"
#include "study/recipe.h"

enum symbol_kind {
    SYMBOL_PARAM,
    SYMBOL_STATE,
    SYMBOL_LET,
    SYMBOL_OUTPUT,
    SYMBOL_EVENT,
    SYMBOL_CURVE, /* a parameter that chooses one */
    SYMBOL_OTHER, /* a name that is taken, and that no formula can use */
};

struct symbol {
    const char *name; /* first, for the search */
    enum symbol_kind kind;
    size_t index;                     /* among its kind */
    const char *what;                 /* for messages, such as "a state" */
    const struct recipe_entry *entry; /* that declares or causes it, if any */
    int term;
    struct formula *formula; /* of a let or an output */
    size_t next_input;       /* while it is resolved */
    bool waiting;
};

/* Starts zeroed but for the first two. */
struct symbols {
    struct equations *equations;
    struct recipe_fault *fault;
    size_t count;
    struct symbol **each;
    void *tree;
};

struct symbol *symbols_find(const struct symbols *symbols, const char *name);
/* NULL with a fault if the name is malformed or taken. */
struct symbol *symbols_add(struct symbols *symbols, struct symbol symbol);
void symbols_free(struct symbols *symbols);

/* The symbol of that kind, or NULL with a fault that lists them. */
struct symbol *symbols_require(struct symbols *symbols, const char *name, enum symbol_kind kind,
                               const struct recipe_entry *entry);

/* Gives a let or an output its term, after those that it reads. */
bool symbols_resolve(struct symbols *symbols, struct symbol *symbol);
/* The term of an entry's formula, which may read only these kinds of input. */
bool symbols_term(struct symbols *symbols, const struct recipe_entry *entry, unsigned may_read,
                  int *term);

/* A formula that symbols_term has accepted, with each let and output written out. NULL with a fault
 * if that is too long. */
const char *symbols_expand(struct symbols *symbols, const struct recipe_entry *entry);

#endif
