#include "config/switches.h"

#include "plan/label.h"

static bool is_excused(const struct draft *draft, struct condition needs) {
    return draft->config->generated || model_meets(draft->sweep->model, draft->written, needs);
}

bool switches_require(const struct draft *draft, const struct node *node, size_t character,
                      const char *name, struct condition needs) {
    if (sweep_meets(draft->sweep, needs) || is_excused(draft, needs))
        return true;
    error_set(draft->error, "%s needs %s, which no case of this sweep has", name,
              label_condition(needs).text);
    node_locate_within(node, character, draft->error);
    return false;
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
static bool check_param(const struct draft *draft, size_t index) {
    const struct sweep *sweep = draft->sweep;
    const struct param *param = &sweep->model->params[index];
    if (!draft->given[index] || is_excused(draft, param->needs))
        return true;
    const struct sampled *column = find_column(sweep, param->name);
    if (!column)
        return switches_require(draft, draft->given[index], 0, param->name, param->needs);
    const struct phrase needs = label_condition(param->needs);
    if (!find_column(sweep, param->needs.choice) &&
        (!column->blank || sweep->sample.dimensions == 1))
        return FAIL_AT(draft->given[index], draft->error,
                       "the table's column %s needs %s; set that, or skip the column with "
                       "ignore: [%s] in the sample",
                       param->name, needs.text, param->name);
    error_warn("sweep '%s': skipped the table's column %s, which needs %s", sweep->name,
               param->name, needs.text);
    return true;
}

static bool check_required(const struct draft *draft, size_t index) {
    const struct model *model = draft->sweep->model;
    const struct param *param = &model->params[index];
    const struct condition with = param->required_with;
    if (!with.choice || draft->given[index] || draft->config->generated ||
        !sweep_meets(draft->sweep, with) || !sweep_meets(draft->sweep, param->needs))
        return true;
    const struct node *choice = draft->given[model_param_index(model, with.choice)];
    return FAIL_AT(choice ? choice : draft->map, draft->error, "%s must be given with %s (%s)",
                   param->name, label_condition(with).text, param->help);
}

bool switches_apply(const struct draft *draft) {
    struct sweep *sweep = draft->sweep;
    const struct model *model = sweep->model;
    for (size_t p = 0; p < model->param_count; p++) {
        if (!check_required(draft, p))
            return false;
        if (sweep_meets(sweep, model->params[p].needs))
            continue;
        if (!check_param(draft, p))
            return false;
        sweep_drop_param(sweep, (int)p);
    }
    for (size_t s = 0; s < model->series_count; s++) {
        const struct series *series = &model->series[s];
        const struct node *rows =
            series->key ? draft_get(draft, "trajectories", series->key) : NULL;
        if (rows && !switches_require(draft, rows, 0, series->key, series->needs))
            return false;
        if (!sweep_meets(sweep, series->needs) || series->quantities[0].dropped)
            sweep->tracks.rows[s] = 0;
    }
    return true;
}
