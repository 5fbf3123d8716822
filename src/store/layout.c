/* xarray and ncdump need a dimension scale on every axis of every dataset, in the dataset's own
 * group, and variable-length strings. */
#include "store/layout.h"

#include "store/coordinates.h"
#include "store/statistics.h"
#include "util/memory.h"
#include "util/stop.h"

#include <errno.h>
#include <hdf5_hl.h>
#include <stdlib.h>
#include <string.h>

struct shape {
    int rank;
    hsize_t sizes[PLAN_MAX_AXES];
    hid_t scales[PLAN_MAX_AXES];
};

struct about {
    const char *name, *unit, *help;
};
#define ABOUT(thing) ((struct about){(thing)->name, (thing)->unit, (thing)->help})

/* Headers and attributes. */
static double structure_bytes(const struct sweep *sweep) {
    size_t datasets = sweep->column_count + coordinates_count(sweep);
    for (size_t s = 0; sweep->tracks.count && s < sweep->model->series_count; s++) {
        datasets += sweep->tracks.rows[s] > 0;
        for (size_t q = 0; q < sweep->model->series[s].quantity_count; q++)
            datasets += sweep_records(sweep, s, q);
    }
    char *others = coordinates_other_names(sweep); /* each result has a copy */
    const double bytes = 48e3 + 200.0 * sweep->model->param_count + 2.0 * strlen(sweep->study) +
                         (1800.0 + 100.0 * sweep->axis_count) * datasets +
                         (double)strlen(others) * (1 + sweep->column_count);
    free(others);
    return bytes;
}

static size_t recorded_width(const struct sweep *sweep, size_t series) {
    const struct series *table = &sweep->model->series[series];
    size_t width = 0;
    for (size_t q = 0; q < table->quantity_count; q++)
        width += sweep_records(sweep, series, q) ? quantity_width(&table->quantities[q]) : 0;
    return width;
}

double layout_bytes(const struct plan *plan) {
    const double word = 48;
    double bytes = RUNS_SIZE;
    for (const struct sweep *sweep = plan->sweeps; sweep < plan->sweeps + plan->count; sweep++) {
        bytes += structure_bytes(sweep) + (double)sweep->cases * (1 + 8.0 * sweep->column_count) +
                 8.0 * (sweep->sample.count + sweep->tracks.count);
        for (size_t c = 0; c < coordinates_count(sweep); c++) {
            const struct coordinate coordinate = coordinates_at(sweep, c);
            bytes += (coordinate.param->choices ? word : 8.0) * coordinate.count;
        }
        for (size_t s = 0; sweep->tracks.count && s < sweep->model->series_count; s++)
            bytes += 8.0 * sweep->tracks.rows[s] *
                     (1 + (double)sweep->tracks.count * recorded_width(sweep, s));
    }
    return bytes;
}

static hid_t create_group(hid_t parent, const char *name) {
    const hid_t properties = H5Pcreate(H5P_GROUP_CREATE);
    H5Pset_link_creation_order(properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    const hid_t group = H5Gcreate2(parent, name, H5P_DEFAULT, properties, H5P_DEFAULT);
    h5_close(properties);
    return group;
}

/* Contiguous, with its room allotted now. A scale of 0 is not attached. */
static hid_t create_dataset(hid_t group, struct about about, hid_t type,
                            const struct shape *shape) {
    const hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY);
    if (H5Tis_variable_str(type) <= 0)
        H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER);
    if (type == H5T_NATIVE_DOUBLE)
        H5Pset_fill_value(properties, type, &(double){NAN});
    const hid_t space = H5Screate_simple(shape->rank, shape->sizes, NULL);
    const hid_t dataset =
        H5Dcreate2(group, about.name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
    h5_close(space);
    h5_close(properties);
    h5_put_text(dataset, "units", about.unit);
    h5_put_text(dataset, "long_name", about.help);
    for (int d = 0; d < shape->rank; d++)
        if (shape->scales[d])
            H5DSattach_scale(dataset, shape->scales[d], (unsigned)d);
    return dataset;
}

static hid_t create_scale(hid_t group, struct about about, hid_t type, size_t count) {
    const hid_t scale = create_dataset(group, about, type, &(struct shape){1, {count}, {0}});
    H5DSset_scale(scale, about.name);
    return scale;
}

static void add_axis(struct shape *shape, hid_t scale, size_t count) {
    shape->sizes[shape->rank] = count;
    shape->scales[shape->rank++] = scale;
}

/* A scale of whole numbers: the tracked cases of a sweep, or without one 0, 1, 2, ... */
static hid_t create_indices(hid_t group, struct about about, size_t count,
                            const struct sweep *tracked) {
    const hid_t scale = create_scale(group, about, H5T_NATIVE_INT64, count);
    int64_t *values = memory_zeroed(COORDINATE_BLOCK, sizeof *values);
    for (size_t first = 0; first < count && !stop_requested(); first += COORDINATE_BLOCK) {
        const size_t part = size_min(COORDINATE_BLOCK, count - first);
        for (size_t i = 0; i < part; i++)
            values[i] = (int64_t)(tracked ? sweep_tracked_case(tracked, first + i) : first + i);
        h5_write(scale, H5T_NATIVE_INT64, first, part, values);
    }
    free(values);
    return scale;
}

/* An axis becomes a scale; any other coordinate lies along some of the grid's. */
static hid_t create_coordinate(hid_t group, struct coordinate coordinate,
                               const struct shape *grid) {
    struct shape shape = {0};
    for (int d = 0; d < grid->rank; d++)
        if (coordinate.along >> d & 1)
            add_axis(&shape, grid->scales[d], grid->sizes[d]);
    const struct param *param = coordinate.param;
    const size_t count = coordinate.count;
    const hid_t text = h5_string_type(H5T_VARIABLE);
    const hid_t type = param->choices ? text : H5T_NATIVE_DOUBLE;
    const hid_t dataset = coordinate.axis ? create_scale(group, ABOUT(param), type, count)
                                          : create_dataset(group, ABOUT(param), type, &shape);
    if (param->formula)
        h5_put_text(dataset, "formula", param->formula);
    double *values = memory_zeroed(COORDINATE_BLOCK, sizeof *values);
    const char **words = memory_zeroed(COORDINATE_BLOCK, sizeof *words);
    for (size_t first = 0; first < count && !stop_requested(); first += COORDINATE_BLOCK) {
        const size_t part = size_min(COORDINATE_BLOCK, count - first);
        coordinates_values(&coordinate, first, part, values);
        for (size_t i = 0; param->choices && i < part; i++)
            words[i] = param->choices[(size_t)values[i]];
        h5_write(dataset, type, first, part, param->choices ? (void *)words : (void *)values);
    }
    free(words);
    free(values);
    h5_close(text);
    return dataset;
}

static void put_fixed_parameters(hid_t group, const struct sweep *sweep) {
    for (size_t p = 0; p < sweep->model->param_count; p++) {
        const struct param *param = &sweep->model->params[p];
        if (isnan(sweep->fixed[p]) || !sweep_meets(sweep, param->needs))
            continue;
        if (param->choices)
            h5_put_text(group, param->name, param->choices[(size_t)sweep->fixed[p]]);
        else
            h5_put_scalar(group, param->name, H5T_NATIVE_DOUBLE, &sweep->fixed[p]);
    }
}

static hid_t create_sample(hid_t group, const struct sweep *sweep) {
    const struct sample *sample = &sweep->sample;
    const hid_t scale =
        create_indices(group, (struct about){"sample", "1", "sample point"}, sample->count, NULL);
    h5_put_text(scale, "method", sample_method_names[sample->method]);
    if (sample->method != SAMPLE_TABLE)
        h5_put_scalar(scale, "seed", H5T_NATIVE_UINT64, &sample->seed);
    if (sample->scrambled)
        h5_put_text(scale, "scramble", "on");
    if (sample->method == SAMPLE_SALTELLI) {
        char *names = sample_names(sample, sweep->model);
        h5_put_text(scale, "ranges", names);
        free(names);
    }
    return scale;
}

static struct shape create_grid(hid_t group, const struct sweep *sweep) {
    struct shape grid = {0};
    for (size_t a = 0; a < sweep->axis_count; a++)
        add_axis(&grid, create_coordinate(group, coordinates_at(sweep, a), &grid),
                 sweep->axes[a].count);
    if (sweep->sample.count)
        add_axis(&grid, create_sample(group, sweep), sweep->sample.count);
    for (size_t c = sweep->axis_count, end = coordinates_count(sweep); c < end; c++)
        h5_close(create_coordinate(group, coordinates_at(sweep, c), &grid));
    return grid;
}

static void put_flags(hid_t status) {
    int8_t values[STATUS_COUNT];
    struct phrase meanings = {""};
    for (int s = 0; s < STATUS_COUNT; s++) {
        values[s] = (int8_t)s;
        text_append(&meanings, "%s%s", s ? " " : "", status_names[s]);
    }
    const hid_t space = H5Screate_simple(1, &(hsize_t){STATUS_COUNT}, NULL);
    const hid_t attribute =
        H5Acreate2(status, "flag_values", H5T_NATIVE_INT8, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, H5T_NATIVE_INT8, values);
    h5_close(attribute);
    h5_close(space);
    h5_put_text(status, "flag_meanings", meanings.text);
}

static void create_results(hid_t group, const struct sweep *sweep) {
    char *others = coordinates_other_names(sweep);
    const struct shape grid = create_grid(group, sweep);
    for (size_t c = 0; c <= sweep->column_count; c++) {
        const hid_t dataset =
            c ? create_dataset(group, ABOUT(&sweep->model->results[sweep->columns[c - 1]]),
                               H5T_NATIVE_DOUBLE, &grid)
              : create_dataset(group, (struct about){"status", "1", "outcome of the case"},
                               H5T_NATIVE_INT8, &grid);
        if (c == 0)
            put_flags(dataset);
        if (*others)
            h5_put_text(dataset, "coordinates", others);
        h5_close(dataset);
    }
    for (int d = 0; d < grid.rank; d++)
        h5_close(grid.scales[d]);
    free(others);
}

static hid_t create_bin_scale(hid_t group, struct about about, const double *values, size_t count) {
    const hid_t scale = create_scale(group, about, H5T_NATIVE_DOUBLE, count);
    h5_write(scale, H5T_NATIVE_DOUBLE, 0, count, values);
    return scale;
}

static void create_statistics(hid_t parent, const struct sweep *sweep) {
    const hid_t group = create_group(parent, "statistics");
    double edges[HISTOGRAM_BINS + 1], centres[HISTOGRAM_BINS];
    for (size_t i = 0; i <= HISTOGRAM_BINS; i++)
        edges[i] = statistics_edge(i);
    for (size_t i = 0; i < HISTOGRAM_BINS; i++)
        centres[i] = sqrt(edges[i] * edges[i + 1]);
    h5_close(create_bin_scale(group, (struct about){"histogram_edges", "1", "edges of the bins"},
                              edges, COUNT_OF(edges)));
    const hid_t bins =
        create_bin_scale(group, (struct about){"histogram_bin", "1", "geometric middle of the bin"},
                         centres, COUNT_OF(centres));

    const struct statistics initial = statistics_initial(sweep->cases);
    struct statistic list[STATISTIC_COUNT];
    statistics_list(&initial, list);
    for (const struct statistic *entry = list; entry < list + STATISTIC_COUNT; entry++) {
        const struct shape shape = {entry->count > 1, {entry->count}, {bins}};
        const hid_t dataset = create_dataset(group, (struct about){entry->name, "1", entry->help},
                                             entry->type, &shape);
        h5_write(dataset, entry->type, 0, entry->count, entry->values);
        h5_close(dataset);
    }
    h5_close(bins);
    h5_close(group);
}

/* Quantities share the scale of their components. */
static hid_t component_scale(hid_t group, const struct quantity *quantity) {
    if (h5_has_link(group, quantity->dimension))
        return H5Dopen2(group, quantity->dimension, H5P_DEFAULT);
    const hid_t text = h5_string_type(H5T_VARIABLE);
    const size_t width = quantity_width(quantity);
    const hid_t scale =
        create_scale(group, (struct about){quantity->dimension, "1", "component"}, text, width);
    h5_write(scale, text, 0, width, quantity->components);
    h5_close(text);
    return scale;
}

static void create_trajectories(hid_t parent, const struct sweep *sweep) {
    const hid_t group = create_group(parent, "trajectories");
    const struct tracks *tracks = &sweep->tracks;
    const hid_t cases =
        create_indices(group, (struct about){"case", "1", "case index"}, tracks->count, sweep);
    for (size_t s = 0; s < sweep->model->series_count; s++) {
        const struct series *series = &sweep->model->series[s];
        if (tracks->rows[s] == 0)
            continue;
        const hid_t rows = create_indices(
            group, (struct about){series->dimension, "1", series->help}, tracks->rows[s], NULL);
        for (size_t q = 0; q < series->quantity_count; q++) {
            const struct quantity *quantity = &series->quantities[q];
            if (!sweep_records(sweep, s, q))
                continue;
            struct shape shape = {2, {tracks->count, tracks->rows[s]}, {cases, rows}};
            if (quantity->dimension)
                add_axis(&shape, component_scale(group, quantity), quantity_width(quantity));
            h5_close(create_dataset(group, ABOUT(quantity), H5T_NATIVE_DOUBLE, &shape));
            h5_close(shape.scales[2]);
        }
        h5_close(rows);
    }
    h5_close(cases);
    h5_close(group);
}

static int format_version(const struct plan *plan) {
    for (size_t s = 0; s < plan->count; s++)
        if (*plan->sweeps[s].study)
            return FORMAT_VERSION;
    return FORMAT_PLAIN;
}

int layout_write(const char *path, const struct plan *plan, const struct provenance *provenance) {
    const unsigned long failures = h5_failures();
    errno = 0;
    const hid_t creation = H5Pcreate(H5P_FILE_CREATE), access = h5_access();
    H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
    h5_close(access);
    h5_close(creation);
    h5_put_scalar(file, "format_version", H5T_NATIVE_INT, &(int){format_version(plan)});
    provenance_put_attributes(file, provenance);

    for (const struct sweep *sweep = plan->sweeps; sweep < plan->sweeps + plan->count; sweep++) {
        const hid_t group = create_group(file, sweep->name);
        h5_put_text(group, "model", sweep->model->name);
        char *axes = coordinates_axis_names(sweep);
        h5_put_text(group, "axes", axes);
        free(axes);
        if (*sweep->study)
            h5_put_text(group, "study", sweep->study);
        put_fixed_parameters(group, sweep);
        create_results(group, sweep);
        create_statistics(group, sweep);
        if (sweep->tracks.count)
            create_trajectories(group, sweep);
        h5_close(group);
        if (stop_requested())
            break;
    }
    const hid_t text = h5_string_type(RUNS_SIZE);
    h5_close(create_dataset(file, (struct about){"runs", "1", "a line of JSON for each run"}, text,
                            &(struct shape){0}));
    h5_close(text);
    H5Fclose(file);
    if (h5_failures() == failures)
        return 0;
    return errno ? errno : EIO;
}
