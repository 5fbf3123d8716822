#include "config/curves.h"

#include "config/cell.h"
#include "config/sheet.h"
#include "config/values.h"
#include "curve/road.h"
#include "curve/spline.h"
#include "util/path.h"

static bool read_table(const struct draft *draft, const struct node *name, struct points *points) {
    char *path = path_beside(draft->config->path, name->text);
    struct csv *csv = memory_zeroed(1, sizeof *csv);
    bool ok = (csv->file = draft->config->open_table(draft->config, path, draft->error)) != NULL;
    csv->forward_only = true;
    while (ok && (ok = csv_next_row(csv, draft->error)) && !csv->ended)
        if ((ok = csv_split(csv, ',', draft->error)) && cell_is_number(csv_cell(csv, 0)))
            points_add(points, strtod(csv_cell(csv, 0), NULL), strtod(csv_cell(csv, 1), NULL));
    if (csv->file)
        fclose(csv->file);
    csv_free(csv);
    free(csv);
    free(path);
    return ok;
}

static bool read_road(const struct draft *draft, const struct node *map, struct points *points) {
    static const char *const classes[] = {"A", "B", "C", "D", "E", "F", "G", "H", NULL};
    const struct node *length = node_get(map, "length"), *seed = node_get(map, "seed");
    double grade;
    if (!values_scalar(draft->sweep, node_get(map, "iso8608"),
                       &(struct param){.name = "iso8608", .choices = classes}, &grade,
                       draft->error))
        return false;
    *points = road_create((int)grade, length ? fmax(1, strtod(length->text, NULL)) : 1000,
                          seed ? strtoull(seed->text, NULL, 10) : 0);
    return true;
}

bool curves_read(struct draft *draft) {
    const struct recipe *given = draft->config->curves;
    for (size_t i = 0; given && i < given->count; i++)
        if (given->entries[i].curve)
            recipe_add_curve(&draft->recipe, recipe_name(&given->entries[i], RECIPE_CURVE),
                             given->entries[i].curve, draft->map);
    const struct node *curves = draft_get(draft, "curves", NULL);
    for (size_t i = 0; curves && curves->kind == NODE_MAP && i < curves->count; i++) {
        const struct node *key = curves->entries[i].key, *map = curves->entries[i].value;
        static const char *const keys[] = {"table", "iso8608", "length", "seed", NULL};
        if (!node_require_map(map, "a curve", keys, draft->error))
            return false;
        struct points points = {0};
        const bool ok = node_get(map, "table")
                            ? read_table(draft, node_get(map, "table"), &points)
                            : !node_get(map, "iso8608") || read_road(draft, map, &points);
        const struct curve *curve =
            ok ? spline_create(points.x, points.y, points.count, points.periodic) : NULL;
        points_free(&points);
        if (!curve)
            return ok && FAIL_AT(key, draft->error, "the points make no curve");
        recipe_add_curve(&draft->recipe, key->text, curve, key);
        spline_release(curve);
    }
    return true;
}
