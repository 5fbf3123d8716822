/* What a config asks for: sweeps, and the parameters of each of their cases. */
#ifndef ROLLSWEEP_PLAN_H
#define ROLLSWEEP_PLAN_H

#include "model/model.h"
#include "plan/axis.h"
#include "plan/sample.h"
#include "study/fields.h"
#include "study/recipe.h"

enum {
    PLAN_MAX_AXES = 16, /* `sample` counts as one */
    PLAN_MAX_NAME = 64,
};
#define PLAN_MAX_CASES ((size_t)1 << 31)   /* or grid points, where the sample is reduced */
#define PLAN_MAX_MEMBERS ((size_t)1 << 40) /* the cases of such a sweep */

/* Which cases get a trajectory. Their places in ascending order are their slots. */
struct tracks {
    size_t count;
    size_t *list; /* NULL if they are spread evenly */
    size_t *rows; /* of each series; 0 for one that is switched off */
};

struct sweep {
    char name[PLAN_MAX_NAME + 1];
    size_t line, model_line; /* in the config */
    struct model *model;
    char *model_text;  /* of a model file, or NULL; on rank 0 only */
    char *study;       /* the model's recipe as text, which may be empty */
    double *fixed;     /* NaN for a parameter that varies or has no value */
    word_set *words;   /* of each choice, over all cases */
    size_t axis_count; /* without `sample` */
    struct axis axes[PLAN_MAX_AXES];
    struct sample sample;
    size_t cases;
    size_t column_count;
    int *columns;            /* the results that are kept */
    struct reducer *reducer; /* of those; NULL unless the sample is reduced */
    struct fields fields;    /* what is stored of them */
    struct tracks tracks;
};

struct plan {
    size_t count;
    struct sweep *sweeps;
};

/* Remembers a case's place on each axis, so that the next case recomputes only what changes.
 * Starts zeroed. */
struct cursor {
    const struct sweep *sweep;
    size_t indices[PLAN_MAX_AXES];
    double *params;
    bool *changed; /* by parameter, for the formulas */
    double *point; /* room to look up a sample point */
};

/* Sets cursor->params. `point` is the case's sample point, or NULL to have it looked up. */
void cursor_move(struct cursor *cursor, const struct sweep *sweep, size_t index,
                 const double *point);
void cursor_free(struct cursor *cursor);

/* Gives a sweep its model, as study_create makes it, and the arrays that the model's tables size.
 * The parameters and the trajectories' rows start at their defaults. */
bool sweep_create_model(struct sweep *sweep, const char *name, const struct recipe *recipe,
                        struct recipe_fault *fault);

/* Replaces the model by the one that the recipe makes of its kind. New variables have no value. */
bool sweep_study(struct sweep *sweep, const struct recipe *recipe, struct recipe_fault *fault);

/* Along which axes a formula makes its parameter vary: bit `a` for axis `a`, and the next for the
 * sample. 0 if the parameter has no formula, is fixed, or follows a threshold's search or a reduced
 * sample. */
unsigned sweep_formula_axes(const struct sweep *sweep, size_t param);

/* Whether any case meets the condition. */
bool sweep_meets(const struct sweep *sweep, struct condition condition);
/* Whether the trajectories have that quantity of that series. */
bool sweep_records(const struct sweep *sweep, size_t series, size_t quantity);

/* Gives a parameter its default. If it varied, the cases that differed in it alone become one,
 * which has a listed trajectory if any of them had. */
void sweep_drop_param(struct sweep *sweep, int param);
void sweep_remove_axis(struct sweep *sweep, struct axis *axis);
/* Puts the listed trajectories in order, without repeats. */
void sweep_sort_tracks(struct sweep *sweep);

/* Fills in `columns`, `reducer` and `fields`, once the model and the parameters are final. */
void sweep_choose_columns(struct sweep *sweep);

/* The file has values for each point. That is a case, or all the members of a reduced sample. */
size_t sweep_members(const struct sweep *sweep);
size_t sweep_points(const struct sweep *sweep);

/* The case in a trajectory slot, and the first slot whose case is at least `index`. */
size_t sweep_tracked_case(const struct sweep *sweep, size_t slot);
size_t sweep_slot_from(const struct sweep *sweep, size_t index);

/* A permutation of the cases whose start is spread over the whole grid. */
size_t sweep_scattered_case(const struct sweep *sweep, size_t nth);

size_t plan_cases(const struct plan *plan);
void plan_free(struct plan *plan);

#endif
