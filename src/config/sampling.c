#include "config/sampling.h"

#include "config/table.h"
#include "config/value.h"
#include "config/values.h"
#include "util/memory.h"
#include "util/path.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_SEED = 1,
};
#define MAX_SEED (((size_t)1 << 53) - 1) /* beyond it, two typed seeds could be one double */

/* One name, or a list of them. */
static bool read_ignored(const struct node *node, const char **names, struct error *error) {
    if (!node || node_is_empty(node))
        return true;
    const bool listed = node->kind == NODE_LIST;
    if (listed && node->count > TABLE_MAX_IGNORED)
        return FAIL_AT(node, error, "'ignore' has too many names; the limit is %d",
                       TABLE_MAX_IGNORED);
    for (size_t i = 0; i < (listed ? node->count : 1); i++) {
        const struct node *name = listed ? node->entries[i].value : node;
        if (name->kind != NODE_SCALAR || !*name->text)
            return FAIL_AT(name, error, "'ignore' must list names of columns, like [id, weight]");
        names[i] = name->text;
    }
    return true;
}

static bool read_table(const struct config *config, const struct node *node, struct sweep *sweep,
                       struct error *error) {
    const struct node *name = node_get(node, "table"), *ignore = node_get(node, "ignore");
    if (node->count > (size_t)1 + (ignore != NULL) + (node_get(node, "reduce") != NULL))
        return FAIL_AT(name, error,
                       "a sample with 'table' takes no other key than 'ignore' and 'reduce'");
    const char *ignored[TABLE_MAX_IGNORED + 1] = {NULL};
    if (!read_ignored(ignore, ignored, error))
        return false;
    if (name->kind != NODE_SCALAR || !*name->text)
        return FAIL_AT(name, error, "'table' must be the path of a CSV file");
    char *path = path_beside(config->path, name->text);
    FILE *file = config->open_table(config, path, error);
    if (!file)
        node_locate(name, error);
    const bool ok =
        file && table_read(file, path, sweep->model, sweep->words, ignored, &sweep->sample, error);
    if (file)
        fclose(file);
    free(path);
    return ok;
}

static bool read_ranges(const struct node *ranges, struct sweep *sweep, struct error *error) {
    static const char *const keys[] = {"from", "to", "scale", NULL};
    const struct model *model = sweep->model;
    if (!values_require_params(ranges, "ranges", model, error))
        return false;
    if (ranges->count == 0 || ranges->count > SOBOL_MAX_DIMENSIONS)
        return FAIL_AT(ranges, error, "'ranges' needs 1 to %d parameters", SOBOL_MAX_DIMENSIONS);
    sweep->sample.sampled = memory_zeroed(ranges->count, sizeof *sweep->sample.sampled);
    for (size_t i = 0; i < ranges->count; i++) {
        const struct node *range = ranges->entries[i].value;
        struct sampled *sampled = &sweep->sample.sampled[sweep->sample.dimensions++];
        sampled->param = model_param_index(model, ranges->entries[i].key->text);
        const struct param *param = &model->params[sampled->param];
        sampled->whole = param->range.whole;
        if (param->choices)
            return FAIL_AT(range, error, "%s is a choice; list its values under 'parameters'",
                           param->name);
        if (!node_require_map(range, param->name, keys, error) ||
            !values_interval(sweep, range, param, &sampled->interval, error))
            return false;
        if (sampled->interval.from == sampled->interval.to)
            return FAIL_AT(range, error, "%s: 'from' equals 'to'; fix it under 'parameters'",
                           param->name);
    }
    return true;
}

static bool read_switch(const struct sweep *sweep, const struct node *node, const char *name,
                        bool *on, struct error *error) {
    static const char *const words[] = {"off", "on", NULL};
    double word = *on;
    const bool ok =
        !node ||
        values_scalar(sweep, node, &(struct param){.name = name, .choices = words}, &word, error);
    *on = word != 0;
    return ok;
}

static bool read_scramble(const struct node *node, struct sweep *sweep, struct error *error) {
    struct sample *sample = &sweep->sample;
    sample->scrambled = sample->method == SAMPLE_SALTELLI;
    if (!node)
        return true;
    if (sample->method != SAMPLE_SOBOL)
        return FAIL_AT(node, error,
                       "'scramble' goes only with method sobol; remove it, since %s is %s",
                       sample_method_names[sample->method],
                       sample->scrambled ? "always scrambled" : "random already");
    return read_switch(sweep, node, "scramble", &sample->scrambled, error);
}

/* Turns a Saltelli design's count of rows into that of its points. */
static bool count_saltelli_points(const struct node *node, struct sample *sample,
                                  struct error *error) {
    if (sample->dimensions > SALTELLI_MAX_DIMENSIONS)
        return FAIL_AT(node_get(node, "ranges"), error,
                       "method saltelli takes at most %d ranges, and here are %zu",
                       SALTELLI_MAX_DIMENSIONS, sample->dimensions);
    const size_t size = sample_row_size(sample), most = PLAN_MAX_CASES / size;
    if (sample->count > most)
        return FAIL_AT(
            node_get(node, "count"), error,
            "count must be at most %zu, since method saltelli makes count * %zu points of %s", most,
            size, text_count(sample->dimensions, "range").text);
    sample->count *= size;
    return true;
}

bool sampling_read(const struct config *config, const struct node *node, struct sweep *sweep,
                   struct error *error) {
    static const char *const keys[] = {"method", "count",  "seed",   "scramble", "ranges",
                                       "table",  "ignore", "reduce", NULL};
    if (node->kind == NODE_MAP && node_get(node, "keep"))
        return FAIL_AT(node_entry(node, "keep")->key, error,
                       "'keep' belongs beside 'sample' and 'model', not under 'sample'");
    if (!node_require_map(node, "sample", keys, error))
        return false;
    const struct node *reduce = node_get(node, "reduce");
    if (node_get(node, "table"))
        return read_table(config, node, sweep, error) &&
               read_switch(sweep, reduce, "reduce", &sweep->sample.reduced, error);
    if (node_get(node, "ignore"))
        return FAIL_AT(node_get(node, "ignore"), error,
                       "'ignore' lists columns of a table, and this sample has no 'table'");

    const struct node *method = node_get(node, "method"), *count = node_get(node, "count");
    const struct node *ranges = node_get(node, "ranges"), *seed = node_get(node, "seed");
    if (!method || !count || !ranges)
        return FAIL_AT(node, error, "a sample needs 'method', 'count' and 'ranges', or 'table'");

    const char *methods[SAMPLE_TABLE + 1] = {NULL};
    memcpy(methods, sample_method_names, SAMPLE_TABLE * sizeof *methods);
    double chosen;
    if (!values_scalar(sweep, method, &(struct param){.name = "method", .choices = methods},
                       &chosen, error))
        return false;
    struct sample *sample = &sweep->sample;
    sample->method = (enum sample_method)chosen;

    size_t seed_value = DEFAULT_SEED;
    if (seed && !values_whole(sweep, seed, "seed", 0, MAX_SEED, &seed_value, error))
        return false;
    sample->seed = seed_value;
    if (!read_scramble(node_get(node, "scramble"), sweep, error) ||
        !read_switch(sweep, reduce, "reduce", &sample->reduced, error))
        return false;
    if (sample->reduced && sample->method == SAMPLE_SALTELLI)
        return FAIL_AT(reduce, error,
                       "method saltelli cannot go with 'reduce', since its indices need every "
                       "point; 'keep' makes its file smaller");
    const size_t most = sample->method == SAMPLE_SOBOL ? (size_t)SOBOL_MAX_COUNT + sample->scrambled
                        : sample->reduced              ? PLAN_MAX_MEMBERS
                                                       : PLAN_MAX_CASES;
    return values_whole(sweep, count, "count", 1, most, &sample->count, error) &&
           read_ranges(ranges, sweep, error) &&
           (sample->method != SAMPLE_SALTELLI || count_saltelli_points(node, sample, error));
}
