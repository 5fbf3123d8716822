#include "store/layout.h"

#include "store/checkpoint.h"
#include "store/dataset.h"
#include "store/statistics.h"
#include "store/stored_curves.h"
#include "util/path.h"
#include "util/stop.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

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
        dataset_indices(group, (struct about){"sample", "1", "sample point"}, sample->count, NULL);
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
        shape_add_axis(&grid, dataset_coordinate(group, coordinates_at(sweep, a), &grid),
                       sweep->axes[a].count);
    if (sweep->sample.count && !sweep->sample.reduced)
        shape_add_axis(&grid, create_sample(group, sweep), sweep->sample.count);
    for (size_t c = sweep->axis_count, end = coordinates_count(sweep); c < end; c++)
        h5_close(dataset_coordinate(group, coordinates_at(sweep, c), &grid));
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

static hid_t create_field(hid_t group, const struct field *field, struct shape shape) {
    if (field->dimension) {
        const struct about about = {field->dimension, "1", "class"};
        shape_add_axis(&shape,
                       h5_has_link(group, about.name)
                           ? H5Dopen2(group, about.name, H5P_DEFAULT)
                           : dataset_indices(group, about, field->width, NULL),
                       field->width);
    }
    const hid_t dataset = dataset_create(group, ABOUT(field), H5T_NATIVE_DOUBLE, &shape);
    if (field->dimension)
        h5_close(shape.scales[shape.rank - 1]);
    return dataset;
}

static void create_results(hid_t group, const struct sweep *sweep) {
    char *others = coordinates_other_names(sweep);
    const struct shape grid = create_grid(group, sweep);
    for (size_t f = 0; f <= sweep->fields.count; f++) {
        const struct field *field = f ? &sweep->fields.each[f - 1] : NULL;
        if (field && field->whole_size) /* the digest, which is the program's own */
            continue;
        const hid_t dataset =
            field ? create_field(group, field, grid)
                  : dataset_create(group, (struct about){"status", "1", "outcome of the case"},
                                   H5T_NATIVE_INT8, &grid);
        if (!field)
            put_flags(dataset);
        if (*others)
            h5_put_text(dataset, "coordinates", others);
        h5_close(dataset);
    }
    for (int d = 0; d < grid.rank; d++)
        h5_close(grid.scales[d]);
    free(others);
}

static void create_member_table(hid_t parent, const struct sweep *sweep) {
    const hid_t group = dataset_group(parent, "table");
    const hid_t rows =
        dataset_indices(group, (struct about){"sample", "1", "member"}, sweep->sample.count, NULL);
    for (size_t d = 0; d < coordinates_member_count(sweep); d++) {
        struct coordinate coordinate = coordinates_sampled(sweep, d);
        coordinate.along = 1;
        h5_close(
            dataset_coordinate(group, coordinate, &(struct shape){1, {coordinate.count}, {rows}}));
    }
    h5_close(rows);
    h5_close(group);
}

static void create_members(hid_t parent, const struct sweep *sweep) {
    const hid_t group = dataset_group(parent, "members");
    const struct field *digest = &sweep->fields.each[sweep->fields.count - 1];
    const size_t points = sweep_points(sweep);
    dataset_flat(group, (struct about){path_base(digest->name), "1", digest->help},
                 h5_number_type(digest->whole_size), points * digest->width);
    dataset_flat(group, (struct about){path_base(CHECKPOINT_PATH), "1", "unfinished grid points"},
                 H5T_NATIVE_UINT8, 2 * checkpoint_room(sweep->reducer, points));
    if (coordinates_member_count(sweep))
        create_member_table(group, sweep);
    h5_close(group);
}

static hid_t create_bin_scale(hid_t group, struct about about, const double *values, size_t count) {
    const hid_t scale = dataset_scale(group, about, H5T_NATIVE_DOUBLE, count);
    h5_write(scale, H5T_NATIVE_DOUBLE, 0, count, values);
    return scale;
}

static hid_t create_bins(hid_t group) {
    const struct bins limits = histogram_bins();
    const double *edges = limits.edges;
    double centres[HISTOGRAM_BINS];
    for (size_t i = 0; i < HISTOGRAM_BINS; i++)
        centres[i] = sqrt(edges[i] * edges[i + 1]);
    h5_close(create_bin_scale(group, (struct about){"histogram_edges", "1", "edges of the bins"},
                              edges, COUNT_OF(limits.edges)));
    return create_bin_scale(group,
                            (struct about){"histogram_bin", "1", "geometric middle of the bin"},
                            centres, COUNT_OF(centres));
}

static void create_statistics(hid_t parent, const struct sweep *sweep) {
    const hid_t group = dataset_group(parent, "statistics");
    const hid_t bins = model_has_ledger(sweep->model) ? create_bins(group) : 0;
    const struct statistics initial = statistics_initial(sweep->cases);
    struct statistic list[STATISTIC_COUNT];
    const size_t count = statistics_list(&initial, sweep->model, list);
    for (const struct statistic *entry = list; entry < list + count; entry++) {
        const struct shape shape = {entry->count > 1, {entry->count}, {bins}};
        const hid_t dataset = dataset_create(group, (struct about){entry->name, "1", entry->help},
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
        dataset_scale(group, (struct about){quantity->dimension, "1", "component"}, text, width);
    h5_write(scale, text, 0, width, quantity->components);
    h5_close(text);
    return scale;
}

static void create_trajectories(hid_t parent, const struct sweep *sweep) {
    const hid_t group = dataset_group(parent, "trajectories");
    const struct tracks *tracks = &sweep->tracks;
    const hid_t cases =
        dataset_indices(group, (struct about){"case", "1", "case index"}, tracks->count, sweep);
    for (size_t s = 0; s < sweep->model->series_count; s++) {
        const struct series *series = &sweep->model->series[s];
        if (tracks->rows[s] == 0)
            continue;
        const hid_t rows = dataset_indices(
            group, (struct about){series->dimension, "1", series->help}, tracks->rows[s], NULL);
        for (size_t q = 0; q < series->quantity_count; q++) {
            const struct quantity *quantity = &series->quantities[q];
            if (!sweep_records(sweep, s, q))
                continue;
            struct shape shape = {2, {tracks->count, tracks->rows[s]}, {cases, rows}};
            if (quantity->dimension)
                shape_add_axis(&shape, component_scale(group, quantity), quantity_width(quantity));
            h5_close(dataset_create(group, ABOUT(quantity), H5T_NATIVE_DOUBLE, &shape));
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
        const hid_t group = dataset_group(file, sweep->name);
        h5_put_text(group, "model", sweep->model->name);
        char *axes = coordinates_axis_names(sweep);
        h5_put_text(group, "axes", axes);
        free(axes);
        if (*sweep->study)
            h5_put_text(group, "study", sweep->study);
        if (sweep->model_text)
            h5_put_text(group, "model_text", sweep->model_text);
        put_fixed_parameters(group, sweep);
        create_results(group, sweep);
        create_statistics(group, sweep);
        stored_curves_write(group, sweep->model->curves);
        if (sweep->reducer)
            create_members(group, sweep);
        if (sweep->tracks.count)
            create_trajectories(group, sweep);
        h5_close(group);
        if (stop_requested())
            break;
    }
    const hid_t text = h5_string_type(RUNS_SIZE);
    h5_close(dataset_create(file, (struct about){"runs", "1", "a line of JSON for each run"}, text,
                            &(struct shape){0}));
    h5_close(text);
    H5Fclose(file);
    if (h5_failures() == failures)
        return 0;
    return errno ? errno : EIO;
}
