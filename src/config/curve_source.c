#include "config/curve_source.h"

#include "config/curve_file.h"
#include "config/value.h"
#include "curve/road.h"
#include "curve/smooth.h"
#include "curve/spline.h"
#include "util/path.h"

#include <string.h>

struct made_curve {
    const struct node *map;
    const struct curve *curve;
};

struct source {
    const struct config *config;
    const struct node *map;
    struct phrase what; /* "the curve 'road'" */
    struct points points;
    struct error *error;
};

static bool check_keys(const struct source *source) {
    static const char *const all[] = {"table",    "x",       "y",     "x_unit", "y_unit",
                                      "max_step", "decimal", "start", "smooth", "iso8608",
                                      "length",   "seed",    NULL};
    static const char *const of_table[] = {"table",    "x",       "y",     "x_unit", "y_unit",
                                           "max_step", "decimal", "start", "smooth", NULL};
    static const char *const of_road[] = {"iso8608", "length", "seed", "smooth", NULL};
    const struct node *map = source->map;
    if (map->kind == NODE_MAP && !node_require_map(map, source->what.text, all, source->error))
        return false;
    if (map->kind != NODE_MAP || !(node_get(map, "table") || node_get(map, "iso8608")))
        return FAIL_AT(map, source->error,
                       "%s needs 'table' or 'iso8608', as in {table: road.csv} or {iso8608: B}",
                       source->what.text);
    const char *const *keys = node_get(map, "table") ? of_table : of_road;
    for (size_t i = 0; i < map->count; i++) {
        const struct node *key = map->entries[i].key, *value = map->entries[i].value;
        if (text_find(key->text, keys) < 0)
            return FAIL_AT(key, source->error, "'%s' does not go with '%s' in %s; allowed: %s",
                           key->text, keys[0], source->what.text, text_list(keys).text);
        if (value->kind != NODE_SCALAR || !*value->text)
            return FAIL_AT(
                key, source->error, "'%s' in %s must be a single value%s", key->text,
                source->what.text,
                value->kind == NODE_SCALAR ? "" : "; to compare several, define a curve for each");
    }
    return true;
}

/* The parameter has the key's name. Without that key, the value stays. */
static bool read_value(const struct source *source, struct param param, double *value) {
    const struct node *node = node_get(source->map, param.name);
    if (!node || value_parse(&param, node->text, value, source->error))
        return true;
    node_locate(node, source->error);
    return false;
}

static bool read_road(struct source *source) {
    static const char *const classes[] = {"A", "B", "C", "D", "E", "F", "G", "H", NULL};
    const struct range lengths = RANGE_FROM_TO(ROAD_MIN_LENGTH, ROAD_MAX_LENGTH);
    double grade = 0, length = 1000, seed = 0;
    if (!read_value(source, (struct param){"iso8608", .choices = classes}, &grade) ||
        !read_value(source, (struct param){"length", .range = lengths}, &length) ||
        !read_value(source, (struct param){"seed", .range = RANGE_WHOLE(0, UINT32_MAX)}, &seed))
        return false;
    source->points = road_create((int)grade, length, (uint64_t)seed);
    return true;
}

static bool read_axis(const struct source *source, size_t axis, struct curve_file *how) {
    static const char *const keys[CURVE_AXES][2] = {{"x", "x_unit"}, {"y", "y_unit"}};
    const struct node *column = node_get(source->map, keys[axis][0]);
    const struct node *unit = node_get(source->map, keys[axis][1]);
    how->columns[axis] = column ? column->text : NULL;
    if (!unit || unit_read_measured(unit->text, &how->units[axis], source->error))
        return true;
    error_prefix(source->error, "%s: ", keys[axis][1]);
    node_locate(unit, source->error);
    return false;
}

/* Moves the points so that the first is at `start`, unless that is NaN. */
static void move(const struct source *source, const char *name, double start) {
    double *x = source->points.x;
    const double first = x[0], length = x[source->points.count - 1] - first;
    if (isnan(start) && fabs(first) > 10 * length)
        error_warn("%s starts at %.10g, far from 0, and is 0 outside its range; 'start: 0' in the "
                   "curve moves it there",
                   name, first);
    for (size_t i = 0; !isnan(start) && i < source->points.count; i++)
        x[i] = x[i] - first + start;
}

static bool read_table(struct source *source) {
    struct curve_file how = {0};
    static const char *const marks[] = {"point", "comma", NULL};
    double start = NAN, mark = NAN;
    if (!read_axis(source, CURVE_X, &how) || !read_axis(source, CURVE_Y, &how) ||
        !read_value(source, (struct param){"max_step", .range = RANGE_POSITIVE}, &how.max_step) ||
        !read_value(source, (struct param){"decimal", .choices = marks}, &mark) ||
        !read_value(source, (struct param){"start", .range = RANGE_ANY}, &start))
        return false;
    if (!isnan(mark))
        how.decimal_mark = ".,"[(size_t)mark];
    const struct node *table = node_get(source->map, "table");
    char *path = path_beside(source->config->path, table->text);
    how.name = path;
    FILE *file = source->config->open_table(source->config, path, source->error);
    const bool ok = file && curve_file_read(file, &how, &source->points, source->error);
    if (file)
        fclose(file);
    else
        node_locate(table, source->error);
    if (ok)
        move(source, path, start);
    free(path);
    return ok;
}

static bool read_points(struct source *source) {
    double shortest = 0;
    if (!read_value(source, (struct param){"smooth", .range = RANGE_POSITIVE}, &shortest) ||
        !(node_get(source->map, "table") ? read_table(source) : read_road(source)))
        return false;
    if (!shortest || smooth_points(&source->points, shortest, source->error))
        return true;
    error_prefix(source->error, "smooth: %.6g does not suit %s: ", shortest, source->what.text);
    node_locate(node_get(source->map, "smooth"), source->error);
    return false;
}

/* A steep slope between two close points carries on into the longer steps beside them. */
static void warn_of_overshoot(const struct source *source, const struct curve *curve) {
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < source->points.count; i++) {
        least = fmin(least, source->points.y[i]);
        most = fmax(most, source->points.y[i]);
    }
    if (fmax(curve->most[0] - most, least - curve->least[0]) > 0.5 * (most - least))
        error_warn("%s swings from %.3g to %.3g between points that lie within %.3g and %.3g; "
                   "their steps are too uneven for a spline, so use 'smooth', or even them out",
                   source->what.text, curve->least[0], curve->most[0], least, most);
}

static const struct curve *make_curve(struct source *source) {
    const struct points *points = &source->points;
    if (!read_points(source))
        return NULL;
    const struct curve *curve =
        spline_create(points->x, points->y, points->count, points->periodic);
    if (!curve) {
        error_set(source->error,
                  "the steps of %s are too small or its values too large for a double",
                  source->what.text);
        node_locate(source->map, source->error);
        return NULL;
    }
    warn_of_overshoot(source, curve);
    return curve;
}

static bool same_definition(const struct node *a, const struct node *b) {
    for (size_t i = 0; i < a->count; i++) {
        const struct node *other = node_get(b, a->entries[i].key->text);
        if (!other || strcmp(other->text, a->entries[i].value->text) != 0)
            return false;
    }
    return a->count == b->count;
}

const struct curve *curve_source_read(struct curve_sources *sources, const struct config *config,
                                      const struct member *definition, struct error *error) {
    struct source source = {.config = config, .map = definition->value, .error = error};
    text_append(&source.what, "the curve '%s'", text_excerpt(definition->key->text).text);
    if (!check_keys(&source))
        return NULL;
    for (size_t i = 0; i < sources->count; i++)
        if (same_definition(sources->made[i].map, source.map))
            return sources->made[i].curve;
    const struct curve *curve = make_curve(&source);
    points_free(&source.points);
    if (curve) {
        sources->made = memory_grow(sources->made, sources->count, sizeof *sources->made);
        sources->made[sources->count++] = (struct made_curve){source.map, curve};
    }
    return curve;
}

void curve_sources_free(struct curve_sources *sources) {
    for (size_t i = 0; i < sources->count; i++)
        spline_release(sources->made[i].curve);
    free(sources->made);
}
