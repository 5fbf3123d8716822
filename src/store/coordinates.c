#include "store/coordinates.h"

#include "util/memory.h"

size_t coordinates_count(const struct sweep *sweep) {
    return sweep->axis_count + sweep->sample.dimensions;
}

struct coordinate coordinates_at(const struct sweep *sweep, size_t index) {
    const struct param *params = sweep->model->params;
    if (index < sweep->axis_count) {
        const struct axis *axis = &sweep->axes[index];
        return (struct coordinate){
            .param = &params[axis->param], .count = axis->count, .axis = axis};
    }
    const struct sample *sample = &sweep->sample;
    const size_t dimension = index - sweep->axis_count;
    return (struct coordinate){.param = &params[sample->sampled[dimension].param],
                               .count = sample->count,
                               .sample = sample,
                               .dimension = dimension};
}

void coordinates_values(const struct coordinate *coordinate, size_t first, size_t count,
                        double *values) {
    if (!coordinate->axis)
        sample_column(coordinate->sample, coordinate->dimension, first, count, values);
    else
        for (size_t i = 0; i < count; i++)
            values[i] = axis_value(coordinate->axis, first + i);
}

/* The names of the coordinates from `first` to before `end`, then `last` unless that is NULL. */
static char *join_names(const struct sweep *sweep, size_t first, size_t end, const char *last) {
    char *names;
    size_t size;
    FILE *text = memory_must(open_memstream(&names, &size));
    for (size_t c = first; c < end + (last != NULL); c++)
        fprintf(text, "%s%s", c > first ? " " : "",
                c < end ? coordinates_at(sweep, c).param->name : last);
    fclose(text);
    return memory_must(names);
}

char *coordinates_axis_names(const struct sweep *sweep) {
    return join_names(sweep, 0, sweep->axis_count, sweep->sample.count ? "sample" : NULL);
}

char *coordinates_sampled_names(const struct sweep *sweep) {
    return join_names(sweep, sweep->axis_count, coordinates_count(sweep), NULL);
}
