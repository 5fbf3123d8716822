/* A user's model, as docs/model-files.md describes it: its tables, and its formulas as terms. */
#ifndef ROLLSWEEP_OWN_EQUATIONS_H
#define ROLLSWEEP_OWN_EQUATIONS_H

#include "formula/terms.h"
#include "model/model.h"

enum {
    OWN_MAX_STATES = 256,
    OWN_MAX_PARAMS = 256,
    OWN_MAX_OUTPUTS = 256,
    OWN_MAX_EVENTS = 64,
};

/* The kinds of the terms' inputs. A parameter's is its place in the table. */
enum {
    READS_PARAM = 1,
    READS_STATE = 2,
    READS_TIME = 4,
};

/* Each `int` below is a term, or TERM_NONE. */
struct own_state {
    const char *name, *unit, *help;
    size_t initial; /* the parameter */
    int scale;      /* reads parameters at most */
    int rate;       /* with `mass`, that row's right-hand side */
    int *mass;      /* its row of the mass matrix, by state, or NULL for that of the identity */
};

struct own_output {
    const char *name, *unit, *help;
    int value;
};

struct own_event {
    const char *name;
    int when;
    int *set; /* by state */
    bool stops;
};

struct equations {
    const char *name, *summary;
    struct terms terms;

    /* The user's, then one for each state, then those that every such model has. */
    size_t param_count;
    struct param *params;
    size_t state_count, output_count, event_count;
    struct own_state *states;
    struct own_output *outputs;
    struct own_event *events;

    bool has_energy;
    const char *energy_unit;
    int kinetic, potential, power, loss; /* the number 0 where not given */

    /* The ledger's, with energy; steps and the Lyapunov pair; final_time; each state's final value;
     * each output's least and greatest; each event's count and first time. */
    size_t result_count;
    struct result *results;
    /* The time; the ledger's, with energy; the states; the outputs. */
    struct series frames;

    size_t held_count;
    void **held; /* the memory of all the above */
};

/* These last until the equations are freed. */
void *equations_allocate(struct equations *equations, size_t count, size_t size);
const char *equations_join(struct equations *equations, const char *start, const char *end);

/* Accepts NULL. */
void equations_free(struct equations *equations);

#endif
