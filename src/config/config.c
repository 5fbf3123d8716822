#include "config/config.h"

#include "config/sections.h"
#include "config/switches.h"
#include "config/value.h"
#include "config/values.h"
#include "plan/label.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_LISTED_VALUES = CONFIG_MAX_BYTES / 2 /* aliases must not multiply what a config can hold */
};

/* One --set. */
struct override {
    struct phrase label, name;
    struct tree tree;
    bool used;
    struct condition unmet; /* in a sweep that has the name */
};

struct builder {
    const struct config *config;
    struct override *overrides;
    size_t listed_values;
    struct error *error;
};

/* An axis that is given again keeps its place; a new one goes last. */
static bool assign(struct builder *builder, struct draft *draft, int index,
                   const struct node *value) {
    struct sweep *sweep = draft->sweep;
    const struct param *param = &sweep->model->params[index];
    struct axis *axis = sweep->axes, *end = sweep->axes + sweep->axis_count;
    while (axis < end && axis->param != index)
        axis++;
    draft->given[index] = value;

    if (value->kind == NODE_SCALAR) {
        if (axis < end)
            sweep_remove_axis(sweep, axis);
        return values_scalar(value, param, &sweep->fixed[index], builder->error);
    }
    if (axis < end)
        free(axis->list);
    else if (sweep->axis_count == PLAN_MAX_AXES)
        return FAIL_AT(value, builder->error, "%s: too many axes; the limit is %d", param->name,
                       PLAN_MAX_AXES);
    else
        sweep->axis_count++;
    *axis = (struct axis){.param = index};
    sweep->fixed[index] = NAN;
    if ((builder->listed_values += value->count) > MAX_LISTED_VALUES)
        return FAIL_AT(value, builder->error, "too many listed values; the limit is %d",
                       MAX_LISTED_VALUES);
    return values_axis(value, param, axis, builder->error);
}

static bool read_words(const struct node *value, const struct param *param, word_set *words,
                       struct error *error) {
    if (!param->choices)
        return true;
    double word = 0;
    struct axis axis = {0};
    const bool scalar = value->kind == NODE_SCALAR;
    const bool ok = scalar ? values_scalar(value, param, &word, error)
                           : values_axis(value, param, &axis, error);
    *words = ok && scalar ? word_set_of(word) : 0;
    for (size_t i = 0; ok && i < axis.count; i++)
        *words |= word_set_of(axis_value(&axis, i));
    free(axis.list);
    return ok;
}

static bool read_parameters(struct builder *builder, struct draft *draft, const struct node *map) {
    const struct model *model = draft->sweep->model;
    if (!map || node_is_empty(map))
        return true;
    if (!values_require_params(map, "parameters", model, builder->error))
        return false;
    for (const struct member *entry = map->entries; entry < map->entries + map->count; entry++) {
        const int index = model_param_index(model, entry->key->text);
        if (!assign(builder, draft, index, entry->value) ||
            !read_words(entry->value, &model->params[index], &draft->sweep->words[index],
                        builder->error))
            return false;
    }
    return true;
}

/* The choices come first, since they decide which of the others the sweep takes. */
static bool override_words(struct builder *builder, struct draft *draft) {
    struct sweep *sweep = draft->sweep;
    memcpy(draft->written, sweep->words, sweep->model->param_count * sizeof *sweep->words);
    for (size_t i = 0; i < builder->config->set_count; i++) {
        const struct override *override = &builder->overrides[i];
        const int index = model_param_index(sweep->model, override->name.text);
        if (index >= 0 && !read_words(override->tree.root, &sweep->model->params[index],
                                      &sweep->words[index], builder->error))
            return false;
    }
    return true;
}

static bool refuse_sampled(const struct draft *draft, int index, const struct node *value,
                           struct error *error) {
    return FAIL_AT(value, error, "%s is also set by the sample in line %zu; give it in one place",
                   draft->sweep->model->params[index].name, node_get(draft->map, "sample")->line);
}

static bool read_sample(struct builder *builder, struct draft *draft, const struct node *node) {
    struct sweep *sweep = draft->sweep;
    if (!sections_sample(builder->config, node, sweep, builder->error))
        return false;
    for (size_t d = 0; d < sweep->sample.dimensions; d++) {
        const int index = sweep->sample.sampled[d].param;
        if (draft->given[index])
            return refuse_sampled(draft, index, draft->given[index], builder->error);
        draft->given[index] = node;
        sweep->fixed[index] = NAN;
        draft->written[index] = sweep->words[index] = sweep->sample.sampled[d].words;
    }
    return true;
}

static bool override_values(struct builder *builder, struct draft *draft) {
    const struct sweep *sweep = draft->sweep;
    const struct node *sample = node_get(draft->map, "sample");
    for (size_t i = 0; i < builder->config->set_count; i++) {
        struct override *override = &builder->overrides[i];
        const int index = model_param_index(sweep->model, override->name.text);
        if (index < 0)
            continue;
        if (!sweep_meets(sweep, sweep->model->params[index].needs)) {
            override->unmet = sweep->model->params[index].needs;
            continue;
        }
        override->used = true;
        if (sample && draft->given[index] == sample)
            return refuse_sampled(draft, index, override->tree.root, builder->error);
        if (!assign(builder, draft, index, override->tree.root))
            return false;
    }
    return !sample || sweep->axis_count < PLAN_MAX_AXES ||
           FAIL_AT(sample, builder->error, "too many axes with 'sample'; the limit is %d",
                   PLAN_MAX_AXES);
}

static bool settle_replacements(struct draft *draft, struct error *error) {
    const struct model *model = draft->sweep->model;
    for (size_t i = 0; i < model->param_count; i++) {
        const struct param *param = &model->params[i];
        if (!param->replaces || !draft->given[i])
            continue;
        const int replaced = model_param_index(model, param->replaces);
        if (draft->given[replaced])
            return FAIL_AT(draft->given[i], error, "give either %s or %s, not both",
                           param->replaces, param->name);
        draft->sweep->fixed[replaced] = NAN;
    }
    return true;
}

static bool count_cases(const struct node *node, struct sweep *sweep, struct error *error) {
    double cases = (double)size_max(sweep->sample.count, 1);
    for (size_t a = 0; a < sweep->axis_count; a++)
        cases *= (double)sweep->axes[a].count;
    if (cases > (double)PLAN_MAX_CASES)
        return FAIL_AT(node, error, "sweep '%s' has %.10g cases; the limit is 2^31 (%zu)",
                       sweep->name, cases, PLAN_MAX_CASES);
    sweep->cases = (size_t)cases;
    return true;
}

static bool read_model(const struct node *map, struct sweep *sweep, struct error *error) {
    const char **names = value_model_names();
    const struct node *node = node_get(map, "model");
    double index = 0;
    const bool ok =
        node
            ? values_scalar(node, &(struct param){.name = "model", .choices = names}, &index, error)
            : FAIL_AT(map, error, "the key 'model' is missing; allowed: %s", text_list(names).text);
    if (ok)
        sweep_create_model(sweep, names[(size_t)index]);
    free(names);
    return ok;
}

/* `name` is NULL for the one sweep of a config without `sweeps`. */
static bool read_sweep(struct builder *builder, const char *name, const struct node *map,
                       struct sweep *sweep) {
    const char *const keys[] = {"model",        "parameters",           "sample",
                                "trajectories", name ? NULL : "sweeps", NULL};
    struct error *error = builder->error;
    if (!node_require_map(map, name ? "a sweep" : "the config", keys, error) ||
        !read_model(map, sweep, error))
        return false;
    snprintf(sweep->name, sizeof sweep->name, "%s", name ? name : sweep->model->name);
    sweep->line = map->line;

    struct draft draft = {
        .sweep = sweep,
        .map = map,
        .given = memory_zeroed(sweep->model->param_count, sizeof(struct node *)),
        .written = memory_zeroed(sweep->model->param_count, sizeof(word_set)),
        .lenient = builder->config->generated,
    };
    const struct node *sample = node_get(map, "sample");
    const bool ok = read_parameters(builder, &draft, node_get(map, "parameters")) &&
                    override_words(builder, &draft) &&
                    (!sample || read_sample(builder, &draft, sample)) &&
                    override_values(builder, &draft) && settle_replacements(&draft, error) &&
                    count_cases(map, sweep, error) &&
                    sections_trajectories(node_get(map, "trajectories"), sweep, error) &&
                    switches_apply(&draft, error);
    free(draft.written);
    free(draft.given);
    if (ok)
        sweep_choose_columns(sweep);
    return ok;
}

/* A sweep's name becomes an HDF5 group beside the dataset `runs`, and must suit netCDF too. */
static bool check_sweep_name(const struct node *key, struct error *error) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    const char *name = key->text;
    if (!*name || *name == '-' || *name == '.' || name[strspn(name, allowed)] ||
        strlen(name) > PLAN_MAX_NAME || strcmp(name, "runs") == 0)
        return FAIL_AT(key, error,
                       "'%s' cannot name a sweep; use up to %d of A-Z, a-z, 0-9, '_', '-' and "
                       "'.', not starting with '-' or '.', and not 'runs'",
                       text_excerpt(name).text, PLAN_MAX_NAME);
    return true;
}

static bool read_sweeps(struct builder *builder, const struct node *root, struct plan *plan) {
    struct error *error = builder->error;
    const struct node *sweeps = root->kind == NODE_MAP ? node_get(root, "sweeps") : NULL;
    if (!sweeps) {
        plan->sweeps = memory_zeroed(plan->count = 1, sizeof *plan->sweeps);
        return read_sweep(builder, NULL, root, plan->sweeps);
    }
    for (size_t i = 0; i < root->count; i++)
        if (strcmp(root->entries[i].key->text, "sweeps") != 0)
            return FAIL_AT(root->entries[i].key, error,
                           "the key '%s' cannot stand beside 'sweeps'; each sweep has its own "
                           "model, parameters, sample and trajectories",
                           text_excerpt(root->entries[i].key->text).text);
    if (sweeps->kind != NODE_MAP || sweeps->count == 0)
        return FAIL_AT(sweeps, error, "'sweeps' must map names to sweeps: {NAME: {model: ...}}");
    plan->sweeps = memory_zeroed(plan->count = sweeps->count, sizeof *plan->sweeps);
    for (size_t s = 0; s < plan->count; s++) {
        const struct member *entry = &sweeps->entries[s];
        if (!check_sweep_name(entry->key, error) ||
            !read_sweep(builder, entry->key->text, entry->value, &plan->sweeps[s]))
            return false;
    }
    return true;
}

static bool parse_overrides(struct builder *builder) {
    for (size_t i = 0; i < builder->config->set_count; i++) {
        struct override *override = &builder->overrides[i];
        const char *set = builder->config->sets[i], *equals = strchr(set, '=');
        text_append(&override->label, "--set %s", text_excerpt(set).text);
        if (!equals || equals == set)
            return FAIL(builder->error, "%s: expected NAME=VALUE", override->label.text);
        text_append(&override->name, "%.*s", (int)strcspn(set, " ="), set);
        for (size_t j = 0; j < i; j++)
            if (strcmp(builder->overrides[j].name.text, override->name.text) == 0)
                return FAIL(builder->error, "%s: duplicate; an earlier --set gives this name",
                            override->label.text);
        override->tree.name = override->label.text;
        if (!tree_parse(&override->tree, equals + 1, strlen(equals + 1), builder->error))
            return false;
        if (!override->tree.root)
            return FAIL(builder->error, "%s: the value is missing", override->label.text);
    }
    return true;
}

static bool require_overrides_used(const struct builder *builder, const struct plan *plan) {
    for (size_t i = 0; i < builder->config->set_count; i++) {
        const struct override *override = &builder->overrides[i];
        if (override->used)
            continue;
        if (override->unmet.choice)
            return FAIL(builder->error, "%s: %s needs %s, which no case has", override->label.text,
                        override->name.text, label_condition(override->unmet).text);
        size_t room = 1, count = 0;
        for (size_t s = 0; s < plan->count; s++)
            room += plan->sweeps[s].model->param_count;
        const char **names = memory_zeroed(room, sizeof *names);
        for (size_t s = 0; s < plan->count; s++) {
            const struct model *model = plan->sweeps[s].model;
            for (size_t p = 0; p < model->param_count; p++)
                if (text_find(model->params[p].name, names) < 0)
                    names[count++] = model->params[p].name;
        }
        error_set(builder->error, "%s: unknown parameter; %s", override->label.text,
                  text_suggest(override->name.text, names).text);
        free(names);
        return false;
    }
    return true;
}

bool config_plan(const struct config *config, struct plan *plan, struct error *error) {
    struct builder builder = {
        .config = config,
        .overrides = memory_zeroed(config->set_count, sizeof *builder.overrides),
        .error = error,
    };
    struct tree tree = {.name = config->path, .numbered = !config->generated};
    const bool ok =
        tree_parse(&tree, config->text, config->size, error) &&
        (tree.root ||
         FAIL(error, "%s:1: the config is empty; it needs at least 'model'", config->path)) &&
        parse_overrides(&builder) && read_sweeps(&builder, tree.root, plan) &&
        require_overrides_used(&builder, plan);
    tree_free(&tree);
    for (size_t i = 0; i < config->set_count; i++)
        tree_free(&builder.overrides[i].tree);
    free(builder.overrides);
    return ok;
}
