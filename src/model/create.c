#include "model/create.h"

#include "curve/spline.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

struct model *model_create(const char *name) {
    const struct model *entry = model_find(name);
    if (!entry)
        return NULL;
    struct model *model = memory_zeroed(1, sizeof *model);
    *model = *entry;
    if (model->build)
        model->build(model);
    return model;
}

void model_add_curve(struct model *model, const char *name, const struct curve *curve) {
    if (!model->curves) {
        model->curves = memory_zeroed(1, sizeof *model->curves);
        model->curve_params = memory_zeroed(model->param_count, sizeof *model->params);
        model->params =
            memcpy(model->curve_params, model->params, model->param_count * sizeof *model->params);
    }
    struct curves *curves = (struct curves *)model->curves;
    const size_t count = ++curves->count;
    curves->each = memory_resize(curves->each, count, sizeof(const struct curve *));
    curves->each[count - 1] = spline_keep(curve);
    curves->words = memory_resize(curves->words, count + 2, sizeof *curves->words);
    curves->words[0] = "none";
    curves->words[count] = memory_must(strdup(name));
    curves->words[count + 1] = NULL;
    for (size_t p = 0; p < model->param_count; p++)
        if (model->params[p].takes_curve)
            model->curve_params[p].choices = curves->words;
}

static void free_curves(struct model *model) {
    struct curves *curves = (struct curves *)model->curves;
    for (size_t i = 0; i < curves->count; i++) {
        spline_release(curves->each[i]);
        free((char *)curves->words[i + 1]);
    }
    free(curves->each);
    free(curves->words);
    free(curves);
    free(model->curve_params);
}

void model_free(struct model *model) {
    if (model && model->curve_params)
        free_curves(model);
    if (model && model->release)
        model->release(model);
    free(model);
}
