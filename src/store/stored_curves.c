#include "store/stored_curves.h"

#include "curve/spline.h"
#include "store/dataset.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

static void write_curve(hid_t parent, const char *name, const struct curve *curve) {
    const hid_t group = dataset_group(parent, name);
    h5_put_scalar(group, "periodic", H5T_NATIVE_INT, &(int){curve->periodic});
    const hid_t x = dataset_scale(group, (struct about){"x", "SI", "knot of the spline"},
                                  H5T_NATIVE_DOUBLE, curve->count);
    const hid_t y = dataset_create(group, (struct about){"y", "SI", "value at the knot"},
                                   H5T_NATIVE_DOUBLE, &(struct shape){1, {curve->count}, {x}});
    double *ordinates = spline_ordinates(curve);
    h5_write(x, H5T_NATIVE_DOUBLE, 0, curve->count, curve->x);
    h5_write(y, H5T_NATIVE_DOUBLE, 0, curve->count, ordinates);
    free(ordinates);
    h5_close(y);
    h5_close(x);
    h5_close(group);
}

void stored_curves_write(hid_t sweep_group, const struct curves *curves) {
    if (!curves)
        return;
    const hid_t group = dataset_group(sweep_group, "curves");
    for (size_t i = 0; i < curves->count; i++)
        write_curve(group, curves->words[i + 1], curves->each[i]);
    h5_close(group);
}

double stored_curves_bytes(const struct curves *curves) {
    double bytes = 0;
    for (size_t i = 0; curves && i < curves->count; i++)
        bytes += 6e3 + 16.0 * (double)curves->each[i]->count;
    return bytes;
}

static const struct curve *read_curve(hid_t sweep_group, const char *path) {
    const hid_t group = H5Gopen2(sweep_group, path, H5P_DEFAULT);
    const size_t count = size_min(h5_size(group, "x"), CURVE_MAX_POINTS);
    double *x = memory_zeroed(count, sizeof *x), *y = memory_zeroed(count, sizeof *y);
    const bool ok = count && h5_read(group, "x", H5T_NATIVE_DOUBLE, 0, count, x) &&
                    h5_read(group, "y", H5T_NATIVE_DOUBLE, 0, count, y);
    const struct curve *curve =
        ok ? spline_create(x, y, count, h5_get_number(group, "periodic") == 1) : NULL;
    free(y);
    free(x);
    h5_close(group);
    return curve;
}

bool stored_curves_read(struct stored_sweep *sweep, struct error *error) {
    for (size_t i = 0; i < sweep->recipe.count; i++) {
        struct recipe_entry *entry = &sweep->recipe.entries[i];
        const char *name = recipe_name(entry, RECIPE_CURVE);
        if (!name)
            continue;
        struct phrase path = {""};
        text_append(&path, "curves/%s", name);
        entry->curve = read_curve(sweep->group, path.text);
        if (!entry->curve || strcmp(recipe_describe_curve(entry->curve).text, entry->text) != 0)
            return archive_fail_damaged(sweep, path.text, error);
    }
    return true;
}
