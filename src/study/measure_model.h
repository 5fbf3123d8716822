/* The model that measure_wrap builds, for the files that bind its names and run its cases.
 *
 * A formula outside a reduction reads a case's values: its parameters, then its results, then its
 * reductions. One inside reads the parameters, then the columns of the window. */
#ifndef ROLLSWEEP_MEASURE_MODEL_H
#define ROLLSWEEP_MEASURE_MODEL_H

#include "study/wrapper.h"

struct reducer {
    enum reduction reduction;
    const struct formula *argument;
};

struct measure {
    struct wrapper wrapper;
    const struct formula *from, *trajectories_from; /* NULL for 0 */
    int duration;                                   /* that parameter's index, or -1 */
    size_t frames;
    struct definition *results; /* each after those that it reads */
    size_t result_count;
    struct reducer *reducers;
    size_t reducer_count;
    size_t *columns; /* the places in a frame's row that the reductions read */
    size_t column_count;
};

static inline size_t measure_first_reduction(const struct measure *measure) {
    return measure->wrapper.model.param_count + measure->wrapper.model.result_count;
}

/* Sets the places of a result's inputs, and adds the reducers and columns that they need. All
 * results must be in the table by now. Only the first `visible` of them can be named. */
bool measure_bind(struct measure *measure, const struct definition *result, size_t visible,
                  const struct recipe *recipe, struct recipe_fault *fault);
/* The same for a time, which may read parameters only. */
bool measure_bind_time(const struct measure *measure, struct formula *time,
                       const struct recipe_entry *entry, struct recipe_fault *fault);

enum status measure_screen(const struct model *model, const double *params, char *reason);
void measure_simulate(const struct model *model, struct feed *outer, enum isa isa);

#endif
