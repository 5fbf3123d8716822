#include "model/own/own.h"

#include "model/own/read.h"
#include "util/memory.h"

static void release(struct model *model) {
    equations_free(model->data);
}

struct model *own_create(const struct recipe *recipe, struct recipe_fault *fault) {
    struct equations *equations = equations_read(recipe, fault);
    if (!equations)
        return NULL;
    struct model *model = memory_zeroed(1, sizeof *model);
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
    };
    return model;
}
