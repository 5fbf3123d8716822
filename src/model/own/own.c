#include "model/own/own.h"

#include "model/own/print.h"
#include "model/own/read.h"
#include "util/memory.h"

struct own {
    struct model model;
    system_solver *solver; /* for the run's instruction set */
};

static char *print(const struct model *model) {
    return own_print(model->data);
}

static void attach(const struct model *model, system_solver *solver) {
    ((struct own *)model)->solver = solver;
}

static void simulate(const struct model *model, struct feed *feed, UNUSED enum isa isa) {
    ((const struct own *)model)->solver(model, feed);
}

static void release(struct model *model) {
    equations_free(model->data);
}

struct model *own_create(const struct recipe *recipe, struct recipe_fault *fault) {
    struct equations *equations = equations_read(recipe, fault);
    if (!equations)
        return NULL;
    struct model *model = memory_zeroed(1, sizeof(struct own));
    *model = (struct model){
        .name = equations->name,
        .summary = equations->summary,
        .params = equations->params,
        .param_count = equations->param_count,
        .results = equations->results,
        .result_count = equations->result_count,
        .series = &equations->frames,
        .series_count = 1,
        .data = equations,
        .release = release,
        .simulate = simulate,
        .print = print,
        .attach = attach,
    };
    return model;
}
