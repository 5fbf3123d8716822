#include "config/trajectories.h"

#include "config/kept.h"
#include "config/questions.h"
#include "config/values.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_TRAJECTORIES = 16
};

static bool read_tracked_cases(const struct node *node, struct sweep *sweep, struct error *error) {
    struct tracks *tracks = &sweep->tracks;
    if (node->kind == NODE_LIST) {
        const struct param index = {.name = "cases", .range = RANGE_WHOLE(0, sweep->cases - 1)};
        struct axis listed = {0};
        const bool ok = values_axis(sweep, node, &index, &listed, error);
        if (ok) {
            tracks->count = listed.count;
            tracks->list = memory_zeroed(listed.count, sizeof *tracks->list);
            for (size_t i = 0; i < listed.count; i++)
                tracks->list[i] = (size_t)listed.list[i];
            sweep_sort_tracks(sweep);
        }
        free(listed.list);
        return ok;
    }
    tracks->count = sweep->cases;
    if (node->kind == NODE_SCALAR && strcasecmp(node->text, "all") == 0)
        return true;
    if (!values_whole(sweep, node, "cases", 0, PLAN_MAX_CASES, &tracks->count, error))
        return FAIL_AT(node, error,
                       "cases must be a count from 0 to %zu, a list of case indices, or 'all'",
                       PLAN_MAX_CASES);
    tracks->count = size_min(tracks->count, sweep->cases);
    return true;
}

static bool require_trajectory_keys(const struct node *node, const struct model *model,
                                    struct error *error) {
    const char **keys = memory_zeroed(model->series_count + 4, sizeof *keys);
    keys[0] = "cases";
    keys[1] = "from";
    keys[2] = "keep";
    for (size_t s = 0; s < model->series_count; s++)
        keys[words_count(keys)] = model->series[s].key;
    const bool ok = node_require_map(node, "trajectories", keys, error);
    free(keys);
    return ok;
}

static bool read_kept_quantities(struct draft *draft, const struct node *node) {
    const struct model *model = draft->sweep->model;
    struct offer offer = {.what = "trajectory quantities"};
    for (const struct series *series = model->series; series < model->series + model->series_count;
         series++)
        for (size_t q = 0; q < series->quantity_count; q++) {
            const struct quantity *quantity = &series->quantities[q];
            kept_offer(&offer, quantity->name,
                       sweep_meets(draft->sweep, series->needs) ? quantity->needs : series->needs);
        }
    return kept_read(draft, node, "quantities", &offer);
}

bool trajectories_read(struct draft *draft) {
    const struct node *node = draft_get(draft, "trajectories", NULL);
    struct sweep *sweep = draft->sweep;
    struct error *error = draft->error;
    const struct model *model = sweep->model;
    struct tracks *tracks = &sweep->tracks;
    tracks->count = size_min(DEFAULT_TRAJECTORIES, sweep->cases);
    if (!node)
        return true;
    if (!require_trajectory_keys(node, model, error))
        return false;
    for (size_t s = 0; s < model->series_count; s++) {
        const struct series *series = &model->series[s];
        const struct node *rows = series->key ? node_get(node, series->key) : NULL;
        if (rows && !values_whole(sweep, rows, series->key, size_max(series->min_rows, 1),
                                  PLAN_MAX_CASES, &tracks->rows[s], error))
            return false;
    }
    const struct node *cases = node_get(node, "cases"), *keep = node_get(node, "keep");
    return (!cases || read_tracked_cases(cases, sweep, error)) &&
           (!keep || read_kept_quantities(draft, keep)) &&
           questions_add_formula(draft, RECIPE_TRAJECTORIES, "from", node_get(node, "from"));
}
