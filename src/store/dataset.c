#include "store/dataset.h"

#include "util/memory.h"
#include "util/stop.h"

#include <hdf5_hl.h>
#include <stdlib.h>

hid_t dataset_group(hid_t parent, const char *name) {
    const hid_t properties = H5Pcreate(H5P_GROUP_CREATE);
    H5Pset_link_creation_order(properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    const hid_t group = H5Gcreate2(parent, name, H5P_DEFAULT, properties, H5P_DEFAULT);
    h5_close(properties);
    return group;
}

hid_t dataset_create(hid_t group, struct about about, hid_t type, const struct shape *shape) {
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

hid_t dataset_scale(hid_t group, struct about about, hid_t type, size_t count) {
    const hid_t scale = dataset_create(group, about, type, &(struct shape){1, {count}, {0}});
    H5DSset_scale(scale, about.name);
    return scale;
}

void shape_add_axis(struct shape *shape, hid_t scale, size_t count) {
    shape->sizes[shape->rank] = count;
    shape->scales[shape->rank++] = scale;
}

hid_t dataset_indices(hid_t group, struct about about, size_t count, const struct sweep *tracked) {
    const hid_t scale = dataset_scale(group, about, H5T_NATIVE_INT64, count);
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

hid_t dataset_coordinate(hid_t group, struct coordinate coordinate, const struct shape *grid) {
    struct shape shape = {0};
    for (int d = 0; d < grid->rank; d++)
        if (coordinate.along >> d & 1)
            shape_add_axis(&shape, grid->scales[d], grid->sizes[d]);
    const struct param *param = coordinate.param;
    const size_t count = coordinate.count;
    const hid_t text = h5_string_type(H5T_VARIABLE);
    const hid_t type = param->choices ? text : H5T_NATIVE_DOUBLE;
    const hid_t dataset = coordinate.axis ? dataset_scale(group, ABOUT(param), type, count)
                                          : dataset_create(group, ABOUT(param), type, &shape);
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

void dataset_flat(hid_t group, struct about about, hid_t type, size_t count) {
    struct phrase name = {""}, mark = {""};
    text_append(&name, "%s_index", about.name);
    text_append(&mark, "This is a netCDF dimension but not a netCDF variable.%10zu", count);
    const hid_t space = H5Screate_simple(1, &(hsize_t){count}, NULL);
    const hid_t scale =
        H5Dcreate2(group, name.text, H5T_NATIVE_INT8, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5DSset_scale(scale, mark.text);
    h5_put_text(scale, "units", "1");
    h5_put_text(scale, "long_name", "index");
    h5_close(dataset_create(group, about, type, &(struct shape){1, {count}, {scale}}));
    h5_close(scale);
    h5_close(space);
}
