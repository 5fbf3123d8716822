#include "study/study.h"

#include "model/create.h"
#include "study/formulas.h"
#include "study/keep.h"
#include "study/measure.h"
#include "study/threshold.h"

struct model *study_create(const char *name, const struct recipe *recipe,
                           struct recipe_fault *fault) {
    struct model *model = model_create(name);
    if (!formulas_wrap(&model, recipe, fault) || !measure_wrap(&model, recipe, fault) ||
        !threshold_wrap(&model, recipe, fault)) {
        model_free(model);
        return NULL;
    }
    keep_wrap(&model, recipe);
    return model;
}
