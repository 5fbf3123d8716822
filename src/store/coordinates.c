#include "store/coordinates.h"

#include "util/memory.h"

static size_t count_sampled(const struct sweep *sweep) {
    return sweep->sample.reduced ? 0 : sweep->sample.dimensions;
}

size_t coordinates_count(const struct sweep *sweep) {
    size_t count = sweep->axis_count + count_sampled(sweep);
    for (size_t p = 0; p < sweep->model->param_count; p++)
        count += sweep_formula_axes(sweep, p) != 0;
    return count;
}

/* Of axis `a`, where the sample comes last. */
static size_t axis_size(const struct sweep *sweep, size_t a) {
    return a < sweep->axis_count ? sweep->axes[a].count : size_max(sweep->sample.count, 1);
}

static struct coordinate nth_derived(const struct sweep *sweep, size_t nth) {
    size_t p = 0;
    while (!sweep_formula_axes(sweep, p) || nth-- > 0)
        p++;
    struct coordinate coordinate = {sweep, &sweep->model->params[p], .count = 1,
                                    .along = sweep_formula_axes(sweep, p)};
    for (size_t a = 0; a <= sweep->axis_count; a++)
        coordinate.count *= coordinate.along >> a & 1 ? axis_size(sweep, a) : 1;
    return coordinate;
}

struct coordinate coordinates_at(const struct sweep *sweep, size_t index) {
    const struct param *params = sweep->model->params;
    if (index < sweep->axis_count) {
        const struct axis *axis = &sweep->axes[index];
        return (struct coordinate){sweep, &params[axis->param], axis->count, 1U << index,
                                   .axis = axis};
    }
    index -= sweep->axis_count;
    return index < count_sampled(sweep) ? coordinates_sampled(sweep, index)
                                        : nth_derived(sweep, index - count_sampled(sweep));
}

struct coordinate coordinates_sampled(const struct sweep *sweep, size_t dimension) {
    const struct sample *sample = &sweep->sample;
    return (struct coordinate){sweep, &sweep->model->params[sample->sampled[dimension].param],
                               sample->count, 1U << sweep->axis_count, .dimension = dimension};
}

size_t coordinates_member_count(const struct sweep *sweep) {
    const struct sample *sample = &sweep->sample;
    return sample->reduced && sample->method == SAMPLE_TABLE ? sample->dimensions : 0;
}

/* The first case that has that value of the coordinate. */
static size_t case_of(const struct coordinate *coordinate, size_t place) {
    size_t index = 0, period = 1;
    for (size_t a = coordinate->sweep->axis_count + 1; a-- > 0;) {
        const size_t size = axis_size(coordinate->sweep, a);
        if (coordinate->along >> a & 1) {
            index += place % size * period;
            place /= size;
        }
        period *= size;
    }
    return index;
}

static void derive_values(const struct coordinate *coordinate, size_t first, size_t count,
                          double *values) {
    const struct sweep *sweep = coordinate->sweep;
    struct cursor cursor = {0};
    for (size_t i = 0; i < count; i++) {
        cursor_move(&cursor, sweep, case_of(coordinate, first + i), NULL);
        values[i] = cursor.params[coordinate->param - sweep->model->params];
    }
    cursor_free(&cursor);
}

void coordinates_values(const struct coordinate *coordinate, size_t first, size_t count,
                        double *values) {
    if (coordinate->param->sources)
        derive_values(coordinate, first, count, values);
    else if (!coordinate->axis)
        sample_column(&coordinate->sweep->sample, coordinate->dimension, first, count, values);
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
    return join_names(sweep, 0, sweep->axis_count, count_sampled(sweep) ? "sample" : NULL);
}

char *coordinates_other_names(const struct sweep *sweep) {
    return join_names(sweep, sweep->axis_count, coordinates_count(sweep), NULL);
}
