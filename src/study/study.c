#include "study/study.h"

#include "model/create.h"
#include "model/own/own.h"
#include "study/formulas.h"
#include "study/keep.h"
#include "study/measure.h"
#include "study/threshold.h"

bool study_has_own_model(const struct recipe *recipe) {
    return recipe_find(recipe, RECIPE_MODEL, "name");
}

struct model *study_create_plain(const char *name, const struct recipe *recipe,
                                 struct recipe_fault *fault) {
    struct model *model =
        study_has_own_model(recipe) ? own_create(recipe, fault) : model_create(name);
    for (size_t i = 0; model && i < recipe->count; i++) {
        const char *curve_name = recipe_name(&recipe->entries[i], RECIPE_CURVE);
        if (curve_name)
            model_add_curve(model, curve_name, recipe->entries[i].curve);
    }
    return model;
}

static bool keeps_only_at_steps(const struct model *model) {
    for (size_t r = 0; r < model->result_count; r++)
        if (!model->results[r].dropped && !model->results[r].at_steps)
            return false;
    return true;
}

struct model *study_create(const char *name, const struct recipe *recipe,
                           struct recipe_fault *fault) {
    struct model *plain = study_create_plain(name, recipe, fault), *model = plain;
    if (!model || !formulas_wrap(&model, recipe, fault) || !measure_wrap(&model, recipe, fault) ||
        !threshold_wrap(&model, recipe, fault)) {
        model_free(model);
        return NULL;
    }
    keep_wrap(&model, recipe);
    plain->only_at_steps = !recipe_has(recipe, RECIPE_RESULT) &&
                           !recipe_has(recipe, RECIPE_THRESHOLD) && keeps_only_at_steps(model);
    return model;
}
