/* What a model tells the driver about itself, and how the driver hands it cases.
 * A model knows nothing of MPI, HDF5 or YAML; the driver knows no model by name. */
#ifndef ROLLSWEEP_MODEL_H
#define ROLLSWEEP_MODEL_H

#include "curve/curve.h"
#include "model/isa.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define UNUSED __attribute__((unused))

enum {
    MODEL_REASON_SIZE = 256,
};

/* The numbers are part of the file format. */
enum status {
    STATUS_PENDING,
    STATUS_OK,
    STATUS_RADIUS_TOO_LARGE,
    STATUS_INVALID,
    STATUS_STEP_LIMIT,
    STATUS_DIVERGED,
    STATUS_OFF_CURVE,
    STATUS_COUNT,
};
extern const char *const status_names[STATUS_COUNT];

/* The finite values that a parameter may take. */
struct range {
    double min, max;
    bool above_min; /* min itself is excluded */
    bool whole;
};
/* clang-format off */
#define RANGE_ANY          {.min = -INFINITY, .max = INFINITY}
#define RANGE_POSITIVE     {.min = 0, .max = INFINITY, .above_min = true}
#define RANGE_NON_NEGATIVE {.min = 0, .max = INFINITY}
#define RANGE_FROM_TO(a, b) {.min = (a), .max = (b)}
#define RANGE_WHOLE(a, b)  {.min = (a), .max = (b), .whole = true}
/* clang-format on */

/* That a choice has a word, or any other one. Without a `choice` it always holds. What `needs` one
 * is switched off in a sweep where no case meets it. A parameter then has its default and cannot be
 * given; nothing that is switched off is stored. */
struct condition {
    const char *choice, *word; /* one of that parameter's first 63 */
    bool negated;
};

/* Every parameter is a double; a choice is the index of its word. Units use "1" for none. */
struct param {
    const char *name, *unit, *help;
    double preset; /* NaN: has no value unless the config gives one */
    struct range range;
    const char *const *choices; /* NULL-terminated; NULL for a number */
    const char *replaces;       /* given instead of that parameter, which is then NaN */
    struct condition needs;
    struct condition required_with; /* a sweep in which any case meets it must give the parameter */
    const char *preset_formula; /* of other parameters, in place of a preset, which is then NaN */
    bool takes_curve;           /* its choices are "none", and then the sweep's curves */
    bool of_time;               /* that curve is played from 0 to `duration` */
    /* These are set by study/, for one sweep. */
    bool searched; /* a threshold varies it, so a case has no value for it */
    const char *formula;
    const int *sources; /* of a formula: the parameters without one that it rests on; ends in -1 */
};

/* A case that is not ok has NaN for the results that it does not keep. */
enum kept {
    KEPT_IF_OK,
    KEPT_AT_STEP_LIMIT, /* and off a curve */
    KEPT_ALWAYS,
};

/* Counts the ok cases that meet `among` and have a finite value: "N of M ok cases <text>". */
struct summary_line {
    const char *text;
    const char *advice; /* follows unless N is 0; may be NULL */
    struct condition among;
    double above; /* unless 0, only values above it count, and the line needs some */
};
enum {
    MAX_SUMMARY_LINES = 2,
    MAX_CLASSES = 16,
};

struct result {
    const char *name, *unit, *help;
    struct condition needs;
    struct summary_line summary[MAX_SUMMARY_LINES];
    size_t classes;              /* if its values are 0, 1, 2, ... and only name a class */
    const char *class_dimension; /* what such a class is called */
    enum kept kept;
    bool at_steps;  /* it needs nothing of what lies between the solver's steps */
    bool essential; /* it is stored whatever a sweep keeps */
    bool dropped;   /* set by study/: the sweep does not store it */
};

/* A scalar, or a vector whose components make a last dimension in the file. */
struct quantity {
    const char *name, *unit, *help;
    const char *dimension;         /* NULL for a scalar */
    const char *const *components; /* NULL-terminated labels along that dimension */
    struct condition needs;
    bool dropped; /* set by study/: the sweep does not store it */
};

/* A table in a trajectory. A row is its quantities' values, one after the other. Series 0 is the
 * frames, with key "frames". */
struct series {
    const char *dimension, *help; /* of the rows */
    const char *key;              /* under `trajectories` in a config; NULL if the rows are fixed */
    size_t rows, min_rows;        /* the default, and the least that a config may ask for */
    const struct quantity *quantities;
    size_t quantity_count;
    struct condition needs; /* not for the frames */
};

enum {
    WINDOW_BLOCK = 128
};

/* Some columns of a case's frames, wanted while it runs and not stored. The model appends them to
 * `block`, and calls `empty` when that is full. What is left there at the end is the feed's.
 * All the windows of one feed have the same columns. */
struct window {
    size_t frames;         /* at least 2, evenly spaced, with both ends */
    double from, duration; /* the latter is the case's */
    const size_t *columns; /* places in a frame's row; not that of energy_error */
    size_t column_count;
    double (*block)[WINDOW_BLOCK]; /* for each column */
    size_t filled;
    void (*empty)(struct window *window);
};

/* One case. The feed owns it, from take to finish. */
struct job {
    const double *params;  /* in table order, each within its range */
    double *results;       /* in table order; NaN until the model sets them */
    const size_t *rows;    /* rows wanted of each series; 0 for one that is not stored */
    double rows_from;      /* the time at which those start, from 0 to the case's duration */
    struct window *window; /* may be NULL */
};

/* Lets a feed time a model that makes many runs of a case, without waiting for whole cases. */
struct rehearsal {
    bool closing;                 /* the feed sets this: finish the runs under way, and return */
    size_t started, most_at_once; /* runs */
    /* The cases whose number of runs is known by now; their runs that can share lanes, and those
     * that must wait for each other; and the most of both that any case takes. */
    size_t foreseen, side_by_side, one_by_one, most_side_by_side, most_one_by_one;
};

/* One thread's source of cases and sink of results. */
struct feed {
    /* The next case, or NULL if there is none just now. It never waits, and may be asked again. */
    struct job *(*take)(struct feed *feed);
    /* Appends a row to a series, at most job->rows[series] times. Rows never given stay NaN. */
    void (*record)(struct feed *feed, struct job *job, size_t series, const double *row);
    void (*finish)(struct feed *feed, struct job *job, enum status status);
    /* To be called at least every 10 ms; it is cheap. On false, simulate frees what it holds and
     * returns without finishing its jobs. */
    bool (*proceed)(struct feed *feed);
    struct rehearsal *rehearsal; /* NULL unless the cases are only timed */
};

struct model;
/* What solve/solver.h makes of a model's equations, for one instruction set. */
typedef void system_solver(const struct model *model, struct feed *feed);

/* Each sweep has a model of its own, from model/create.h. It does not change once it is built. */
struct model {
    const char *name, *summary;
    const struct param *params;
    size_t param_count;
    const struct result *results; /* with energy_error_max, if the model has a ledger */
    size_t result_count;
    const struct series *series;
    size_t series_count;
    void *data;                  /* the model's own */
    const struct curves *curves; /* the sweep's; NULL if it has none */
    /* The table with their names as choices, in the one model that owns them. */
    struct param *curve_params;
    /* Unless 0, the model also limits work that `steps` does not count. That limit is the same for
     * any max_steps up to this, and grows beyond. */
    double other_limit_from;
    bool only_at_steps; /* set by study/: no other results are wanted, so they may be wrong */

    /* Completes a new copy of the registry's entry, with tables or data made at run time, and frees
     * those again. NULL where the entry is complete. */
    void (*build)(struct model *model);
    void (*release)(struct model *model);

    /* Sets the parameters that have a formula from the others. Cases are screened and simulated
     * with those set. With `changed`, only what follows from the parameters marked there is set
     * anew, and is marked too. NULL if there are no formulas. */
    void (*derive)(const struct model *model, double *params, bool *changed);

    /* STATUS_OK if the case can run. Otherwise its status and, in `reason` unless that is NULL, a
     * phrase of under MODEL_REASON_SIZE bytes that gives the cause and the limit. Thread-safe.
     * NULL if every case can run. */
    enum status (*screen)(const struct model *model, const double *params, char *reason);

    /* Takes cases, as many at once as it likes, and finishes each, screened-out ones too. Returns
     * when take gave NULL and it holds none. A result's bits depend on the model, the case's
     * parameters and `isa` alone. Runs on many threads at once. */
    void (*simulate)(const struct model *model, struct feed *feed, enum isa isa);

    /* NULL unless the model is compiled at run time. `print` gives its C source, for the caller to
     * free, and `attach` takes what was made of that, before `simulate` is called. */
    char *(*print)(const struct model *model);
    void (*attach)(const struct model *model, system_solver *solver);
};

/* The registry: one entry for each kind of model, NULL-terminated. */
extern const struct model *const models[];

/* Look-ups by name give NULL or -1 for an unknown one. */
const struct model *model_find(const char *name);
int model_param_index(const struct model *model, const char *name);
int model_result_index(const struct model *model, const char *name);

/* Without one, a sweep has no statistics but its counts. */
bool model_has_ledger(const struct model *model);

void model_derive(const struct model *model, double *params, bool *changed);
enum status model_screen(const struct model *model, const double *params, char *reason);
void model_presets(const struct model *model, double *params);

bool range_holds(const struct range *range, double value);

/* The words that a choice has in some cases, a bit each. Those from the 64th on share a bit. */
typedef uint64_t word_set;
word_set word_set_of(double choice);
/* Fills `words`, which has an entry for each parameter, from one case. */
void model_words(const struct model *model, const double *params, word_set *words);
/* Whether any of the cases that have those words meets the condition. */
bool model_meets(const struct model *model, const word_set *words, struct condition condition);
/* The same, going by the words of the condition's own choice alone. */
bool condition_holds(const struct param *choice, word_set words, struct condition condition);

/* The length of a NULL-terminated list. */
size_t words_count(const char *const *words);
size_t quantity_width(const struct quantity *quantity);
size_t series_width(const struct series *series);
/* The quantity that a name such as `centre.y` is a part of, or NULL. Sets its first column in a
 * row. */
const struct quantity *series_find(const struct series *series, const char *name, size_t *column);

#endif
