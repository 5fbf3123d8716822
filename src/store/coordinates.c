#include "store/coordinates.h"

size_t coordinates_of(const struct sweep *sweep, struct coordinate list[MODEL_MAX_PARAMS]) {
    const struct param *params = sweep->model->params;
    const struct sample *sample = &sweep->sample;
    size_t count = 0;
    for (const struct axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++)
        list[count++] =
            (struct coordinate){.param = &params[axis->param], .count = axis->count, .axis = axis};
    for (size_t d = 0; d < sample->dimensions; d++)
        list[count++] = (struct coordinate){.param = &params[sample->sampled[d].param],
                                            .count = sample->count,
                                            .sample = sample,
                                            .dimension = d};
    return count;
}

void coordinate_values(const struct coordinate *coordinate, size_t first, size_t count,
                       double *values) {
    if (!coordinate->axis)
        sample_column(coordinate->sample, coordinate->dimension, first, count, values);
    else
        for (size_t i = 0; i < count; i++)
            values[i] = axis_value(coordinate->axis, first + i);
}

struct phrase coordinates_axis_names(const struct sweep *sweep) {
    struct phrase names = {""};
    for (size_t a = 0; a < sweep->axis_count; a++)
        text_append(&names, "%s%s", a ? " " : "", sweep->model->params[sweep->axes[a].param].name);
    if (sweep->sample.count)
        text_append(&names, "%ssample", sweep->axis_count ? " " : "");
    return names;
}
