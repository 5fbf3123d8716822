#include "model/create.h"

#include "util/memory.h"

#include <stdlib.h>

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

void model_free(struct model *model) {
    if (model && model->release)
        model->release(model);
    free(model);
}
