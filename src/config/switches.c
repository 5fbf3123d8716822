#include "config/switches.h"

#include "plan/label.h"

static bool is_excused(const struct draft *draft, struct condition needs) {
    return draft->lenient || model_meets(draft->sweep->model, draft->written, needs);
}

static bool refuse(const struct node *node, const char *name, struct condition needs,
                   struct error *error) {
    return FAIL_AT(node, error, "%s needs %s, which no case of this sweep has", name,
                   label_condition(needs).text);
}

static const struct sampled *find_column(const struct sweep *sweep, const char *name) {
    const struct sample *sample = &sweep->sample;
    for (size_t d = 0; sample->method == SAMPLE_TABLE && d < sample->dimensions; d++)
        if (sample->sampled[d].param == model_param_index(sweep->model, name))
            return &sample->sampled[d];
    return NULL;
}

/* Values in a column suggest that the choice was forgotten, unless the table makes it too, as some
 * rows taken from an export do. */
static bool check_param(const struct draft *draft, size_t index, struct error *error) {
    const struct sweep *sweep = draft->sweep;
    const struct param *param = &sweep->model->params[index];
    if (!draft->given[index] || is_excused(draft, param->needs))
        return true;
    const struct sampled *column = find_column(sweep, param->name);
    if (!column)
        return refuse(draft->given[index], param->name, param->needs, error);
    const struct phrase needs = label_condition(param->needs);
    if (!find_column(sweep, param->needs.choice) &&
        (!column->blank || sweep->sample.dimensions == 1))
        return FAIL_AT(draft->given[index], error,
                       "the table's column %s needs %s; set that, or skip the column with "
                       "ignore: [%s] in the sample",
                       param->name, needs.text, param->name);
    error_warn("sweep '%s': skipped the table's column %s, which needs %s", sweep->name,
               param->name, needs.text);
    return true;
}

bool switches_apply(const struct draft *draft, struct error *error) {
    struct sweep *sweep = draft->sweep;
    const struct model *model = sweep->model;
    for (size_t p = 0; p < model->param_count; p++) {
        if (sweep_meets(sweep, model->params[p].needs))
            continue;
        if (!check_param(draft, p, error))
            return false;
        sweep_drop_param(sweep, (int)p);
    }
    const struct node *keys = node_get(draft->map, "trajectories");
    for (size_t s = 0; s < model->series_count; s++) {
        const struct series *series = &model->series[s];
        if (sweep_meets(sweep, series->needs))
            continue;
        const struct node *rows =
            series->key && keys && keys->kind == NODE_MAP ? node_get(keys, series->key) : NULL;
        if (rows && !is_excused(draft, series->needs))
            return refuse(rows, series->key, series->needs, error);
        sweep->tracks.rows[s] = 0;
    }
    return true;
}
