#include "config/parameters.h"

#include "config/mentions.h"
#include "config/sampling.h"
#include "config/values.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_LISTED_VALUES = CONFIG_MAX_BYTES / 2 /* aliases must not multiply what a config can hold */
};

/* An axis that is given again keeps its place; a new one goes last. Values are read later, once it
 * is known which of them hold. */
static bool assign(struct draft *draft, int index, const struct node *value) {
    struct sweep *sweep = draft->sweep;
    struct axis *axis = sweep->axes, *end = sweep->axes + sweep->axis_count;
    while (axis < end && axis->param != index)
        axis++;
    draft->given[index] = value;
    sweep->fixed[index] = NAN;

    if (value->kind == NODE_SCALAR) {
        if (axis < end)
            sweep_remove_axis(sweep, axis);
        return true;
    }
    if (axis == end && sweep->axis_count == PLAN_MAX_AXES)
        return FAIL_AT(value, draft->error, "%s: too many axes; the limit is %d",
                       sweep->model->params[index].name, PLAN_MAX_AXES);
    sweep->axis_count += axis == end;
    *axis = (struct axis){.param = index};
    return (*draft->listed_values += value->count) <= MAX_LISTED_VALUES ||
           FAIL_AT(value, draft->error, "too many listed values; the limit is %d",
                   MAX_LISTED_VALUES);
}

static bool read_words(struct draft *draft, int index, const struct node *value) {
    struct sweep *sweep = draft->sweep;
    const struct param *param = &sweep->model->params[index];
    if (!param->choices)
        return true;
    double word = 0;
    struct axis axis = {0};
    const bool scalar = value->kind == NODE_SCALAR;
    const bool ok = scalar ? values_scalar(sweep, value, param, &word, draft->error)
                           : values_axis(sweep, value, param, &axis, draft->error);
    sweep->words[index] = ok && scalar ? word_set_of(word) : 0;
    for (size_t i = 0; ok && i < axis.count; i++)
        sweep->words[index] |= word_set_of(axis_value(&axis, i));
    free(axis.list);
    return ok;
}

/* Only the first unknown key is looked at, since the config is refused for that one anyway. */
static bool check_misplaced_variable(struct draft *draft, const struct node *map) {
    for (size_t i = 0; map->kind == NODE_MAP && i < map->count; i++) {
        const struct node *key = map->entries[i].key;
        if (model_param_index(draft->sweep->model, key->text) < 0)
            return !mentions_include(draft, key->text) ||
                   FAIL_AT(key, draft->error,
                           "'%s' is no parameter; a name of your own goes under 'variables'",
                           text_excerpt(key->text).text);
    }
    return true;
}

static bool assign_section(struct draft *draft, const char *key) {
    const struct model *model = draft->sweep->model;
    const struct node *map = draft_get(draft, key, NULL);
    if (!map)
        return true;
    if (!check_misplaced_variable(draft, map) ||
        !values_require_params(map, key, model, draft->error))
        return false;
    for (const struct member *entry = map->entries; entry < map->entries + map->count; entry++) {
        const char *name = entry->key->text;
        const int index = model_param_index(model, name);
        if (strcmp(key, "parameters") == 0 && recipe_find(&draft->recipe, RECIPE_VARIABLE, name))
            return FAIL_AT(entry->key, draft->error,
                           "%s is a variable, not a parameter; give it in one place", name);
        if (!assign(draft, index, entry->value) || !read_words(draft, index, entry->value))
            return false;
    }
    return true;
}

/* In the order of the file, which is that of the axes. */
static bool assign_sections(struct draft *draft) {
    static const char *const sections[] = {"parameters", "variables", NULL};
    for (size_t i = 0; i < draft->map->count; i++) {
        const char *key = draft->map->entries[i].key->text;
        if (text_find(key, sections) >= 0 && !assign_section(draft, key))
            return false;
    }
    return true;
}

/* The choices come first, since they decide which of the others the sweep takes. */
static bool override_words(struct draft *draft) {
    struct sweep *sweep = draft->sweep;
    memcpy(draft->written, sweep->words, sweep->model->param_count * sizeof *sweep->words);
    for (size_t i = 0; i < draft->overrides->count; i++) {
        const struct override *override = &draft->overrides->each[i];
        const int index = model_param_index(sweep->model, override->name.text);
        if (index >= 0 && !read_words(draft, index, override->tree.root))
            return false;
    }
    return true;
}

/* The section that has taken a parameter for itself, or NULL. */
static const char *find_owner(const struct draft *draft, int index) {
    const struct node *given = draft->given[index];
    return !given                                       ? NULL
           : given == node_get(draft->map, "sample")    ? "sample"
           : given == node_get(draft->map, "threshold") ? "threshold"
                                                        : NULL;
}

static bool refuse_twice(const struct draft *draft, int index, const struct node *value,
                         const char *owner) {
    return FAIL_AT(
        value, draft->error, "%s is also set by the %s in line %zu; give it in one place",
        draft->sweep->model->params[index].name, owner, node_get(draft->map, owner)->line);
}

static bool reserve(struct draft *draft, int index, const char *owner) {
    if (draft->given[index])
        return refuse_twice(draft, index, draft->given[index], owner);
    draft->given[index] = node_get(draft->map, owner);
    draft->sweep->fixed[index] = NAN;
    return true;
}

static bool has_table(const struct draft *draft) {
    const struct node *sample = node_get(draft->map, "sample");
    return sample && sample->kind == NODE_MAP && node_get(sample, "table");
}

/* A table is read now, for its choices. Ranges may be formulas, and have to wait. */
static bool reserve_sampled(struct draft *draft) {
    struct sweep *sweep = draft->sweep;
    if (has_table(draft) &&
        !sampling_read(draft->config, node_get(draft->map, "sample"), sweep, draft->error))
        return false;
    for (size_t d = 0; d < sweep->sample.dimensions; d++) {
        const int index = sweep->sample.sampled[d].param;
        if (!reserve(draft, index, "sample"))
            return false;
        draft->written[index] = sweep->words[index] = sweep->sample.sampled[d].words;
    }
    const struct node *ranges = draft_get(draft, "sample", "ranges");
    for (size_t i = 0; ranges && ranges->kind == NODE_MAP && i < ranges->count; i++) {
        const int index = model_param_index(sweep->model, ranges->entries[i].key->text);
        if (index >= 0 && !reserve(draft, index, "sample"))
            return false;
    }
    return true;
}

static bool reserve_searched(struct draft *draft) {
    const struct node *vary = draft_get(draft, "threshold", "vary");
    const int index = vary && vary->text ? model_param_index(draft->sweep->model, vary->text) : -1;
    return index < 0 || reserve(draft, index, "threshold");
}

static bool override_values(struct draft *draft) {
    const struct sweep *sweep = draft->sweep;
    for (size_t i = 0; i < draft->overrides->count; i++) {
        struct override *override = &draft->overrides->each[i];
        const int index = model_param_index(sweep->model, override->name.text);
        if (index < 0)
            continue;
        if (!sweep_meets(sweep, sweep->model->params[index].needs)) {
            override->unmet = sweep->model->params[index].needs;
            continue;
        }
        override->used = true;
        if (find_owner(draft, index))
            return refuse_twice(draft, index, override->tree.root, find_owner(draft, index));
        if (!assign(draft, index, override->tree.root))
            return false;
    }
    const struct node *sample = node_get(draft->map, "sample");
    return !sample || sweep->axis_count < PLAN_MAX_AXES ||
           FAIL_AT(sample, draft->error, "too many axes with 'sample'; the limit is %d",
                   PLAN_MAX_AXES);
}

static bool settle_replacements(struct draft *draft) {
    const struct model *model = draft->sweep->model;
    for (size_t i = 0; i < model->param_count; i++) {
        const struct param *param = &model->params[i];
        if (!param->replaces || !draft->given[i])
            continue;
        const int replaced = model_param_index(model, param->replaces);
        if (draft->given[replaced])
            return FAIL_AT(draft->given[i], draft->error, "give either %s or %s, not both",
                           param->replaces, param->name);
        draft->sweep->fixed[replaced] = NAN;
    }
    return true;
}

/* A fault is then located at the default in the model file, if it has one there. */
static void add_default(struct draft *draft, const struct param *param) {
    const char *state = strncmp(param->name, "initial_", strlen("initial_")) == 0
                            ? param->name + strlen("initial_")
                            : "";
    const struct recipe_entry *entry =
        recipe_find(&draft->recipe, RECIPE_MODEL "parameter.", param->name);
    entry = entry ? entry : recipe_find(&draft->recipe, RECIPE_MODEL "state.", state);
    recipe_add(&draft->recipe, RECIPE_FORMULA, param->name, param->preset_formula,
               entry ? entry->origin : node_get(draft->map, "model"));
}

/* Formulas that read names go into the recipe. */
static bool read_scalars(struct draft *draft) {
    struct sweep *sweep = draft->sweep;
    for (size_t p = 0; p < sweep->model->param_count; p++) {
        const struct param *param = &sweep->model->params[p];
        const struct node *value = draft->given[p];
        if (!value && param->preset_formula)
            add_default(draft, param);
        if (!value || value->kind != NODE_SCALAR)
            continue;
        if (!values_reads_names(value, param, sweep->model)) {
            if (!values_scalar(sweep, value, param, &sweep->fixed[p], draft->error))
                return false;
        } else if (sweep_meets(sweep, param->needs) ||
                   recipe_find(&draft->recipe, RECIPE_USED, param->name)) {
            recipe_add(&draft->recipe, RECIPE_FORMULA, param->name, value->text, value);
        }
    }
    return true;
}

/* Evaluates the formulas of fixed values. */
static bool derive_fixed(struct draft *draft) {
    struct sweep *sweep = draft->sweep;
    const struct model *model = sweep->model;
    model_derive(model, sweep->fixed, NULL);
    for (size_t p = 0; p < model->param_count; p++) {
        const struct param *param = &model->params[p];
        const int *source = param->sources;
        while (source && *source >= 0 && !isnan(sweep->fixed[*source]))
            source++;
        if (source && *source >= 0)
            sweep->fixed[p] = NAN;
        else if (source &&
                 !values_allow(recipe_find(&draft->recipe, RECIPE_FORMULA, param->name)->origin,
                               param, sweep->fixed[p], draft->error))
            return false;
    }
    return true;
}

static bool read_varied(struct draft *draft) {
    struct sweep *sweep = draft->sweep;
    for (struct axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++)
        if (!values_axis(sweep, draft->given[axis->param], &sweep->model->params[axis->param], axis,
                         draft->error))
            return false;
    const struct node *sample = node_get(draft->map, "sample");
    return !sample || has_table(draft) || sampling_read(draft->config, sample, sweep, draft->error);
}

bool parameters_read(struct draft *draft) {
    return assign_sections(draft) && override_words(draft) && reserve_sampled(draft) &&
           reserve_searched(draft) && override_values(draft) && settle_replacements(draft) &&
           mentions_check_params(draft) && read_scalars(draft) && draft_build(draft) &&
           derive_fixed(draft) && read_varied(draft);
}
