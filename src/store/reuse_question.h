/* What a sweep asks of each case besides its parameters' values: its measure, its threshold
 * and the equations of a model file. */
#ifndef ROLLSWEEP_REUSE_QUESTION_H
#define ROLLSWEEP_REUSE_QUESTION_H

#include "formula/formula.h"
#include "model/model.h"
#include "study/recipe.h"

struct question {
    struct recipe recipe; /* the entries in which two sweeps must agree */
    bool *read;           /* by parameter: a formula among those entries reads it */
    bool searches;        /* there is a threshold */
    /* trajectories.from, which can make a case invalid; NULL if absent or among the entries */
    struct formula *rows_from;
};

/* `recipe` is the one that made `model`. */
struct question reuse_question_new(const struct model *model, const struct recipe *recipe);
void reuse_question_free(struct question *question);

/* Whether a threshold varies the parameter, or one that its formula rests on. A case then has no
 * value for it. */
bool reuse_follows_search(const struct model *model, size_t param);

#endif
