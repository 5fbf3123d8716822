#include "config/config.h"

#include "config/curve_source.h"
#include "config/curves.h"
#include "config/mentions.h"
#include "config/parameters.h"
#include "config/questions.h"
#include "config/stored.h"
#include "config/switches.h"
#include "config/trajectories.h"
#include "config/value.h"
#include "config/values.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

static bool count_cases(const struct node *node, struct sweep *sweep, struct error *error) {
    double points = 1;
    for (size_t a = 0; a < sweep->axis_count; a++)
        points *= (double)sweep->axes[a].count;
    const double cases = points * (double)size_max(sweep->sample.count, 1);
    if (sweep->sample.reduced &&
        (cases > (double)PLAN_MAX_MEMBERS || points > (double)PLAN_MAX_CASES))
        return FAIL_AT(node, error,
                       "sweep '%s' has %.13g cases at %.10g grid points; the limits are 2^40 (%zu) "
                       "and 2^31",
                       sweep->name, cases, points, PLAN_MAX_MEMBERS);
    if (!sweep->sample.reduced && cases > (double)PLAN_MAX_CASES)
        return FAIL_AT(node, error, "sweep '%s' has %.10g cases; the limit is 2^31 (%zu)%s",
                       sweep->name, cases, PLAN_MAX_CASES,
                       sweep->sample.count ? ", or 2^40 with 'reduce: on' in the sample" : "");
    sweep->cases = (size_t)cases;
    return true;
}

static bool name_model(struct draft *draft, const struct node *node, const char **name) {
    const char **names = value_model_names();
    double index = 0;
    const bool ok =
        node ? values_scalar(draft->sweep, node, &(struct param){.name = "model", .choices = names},
                             &index, draft->error)
             : FAIL_AT(draft->map, draft->error, "the key 'model' is missing; allowed: %s",
                       text_list(names).text);
    if (!ok)
        error_append(draft->error, ", or the path of a model file such as mine.yaml");
    *name = names[(size_t)index];
    free(names);
    return ok;
}

static bool read_model(struct draft *draft) {
    const struct node *node = node_get(draft->map, "model");
    const bool own = node && node->kind == NODE_SCALAR && model_file_is_path(node->text);
    const char *name = NULL;
    if (!(own ? model_file_read(&draft->model_file, draft->config, node->text, node, &draft->recipe,
                                draft->error)
              : name_model(draft, node, &name)))
        return false;
    if (!curves_read(draft))
        return false;
    if (own) {
        draft->sweep->model_text = memory_must(strdup(draft->model_file.text));
        draft->sweep->model_line = node->line;
    }
    struct recipe_fault fault = {.error = draft->error};
    return sweep_create_model(draft->sweep, name, &draft->recipe, &fault) || draft_locate(&fault);
}

static bool read_draft(struct draft *draft, const char *name) {
    struct sweep *sweep = draft->sweep;
    if (!read_model(draft) || !mentions_declare_variables(draft))
        return false;
    snprintf(sweep->name, sizeof sweep->name, "%s", name ? name : sweep->model->name);
    draft->given = memory_zeroed(sweep->model->param_count, sizeof(struct node *));
    draft->written = memory_zeroed(sweep->model->param_count, sizeof(word_set));
    return parameters_read(draft) && count_cases(draft->map, sweep, draft->error) &&
           questions_measure(draft) && questions_threshold(draft) && trajectories_read(draft) &&
           draft_build(draft) && curves_check_names(draft) && mentions_check_rest(draft) &&
           switches_apply(draft) && stored_read(draft);
}

/* `blank` has what all sweeps share. `name` is NULL for the one sweep of a config without `sweeps`.
 */
static bool read_sweep(const struct draft *blank, const char *name, const struct node *map,
                       struct sweep *sweep) {
    const char *const keys[] = {
        "model",     "curves", "variables",    "parameters",           "sample", "measure",
        "threshold", "keep",   "trajectories", name ? NULL : "sweeps", NULL};
    if (map->kind == NODE_MAP && node_get(map, "reduce"))
        return FAIL_AT(node_entry(map, "reduce")->key, blank->error,
                       "'reduce' belongs under 'sample', beside its 'count' or 'table'");
    if (map->kind == NODE_MAP && node_get(map, "states") && node_get(map, "rates"))
        return FAIL_AT(map, blank->error,
                       "this is a model, not a config; a config names the model's file, as in "
                       "'model: mine.yaml'");
    if (!node_require_map(map, name ? "a sweep" : "the config", keys, blank->error))
        return false;
    sweep->line = map->line;

    struct draft draft = *blank;
    draft.sweep = sweep;
    draft.map = map;
    draft.model_file.sweep = name;
    const bool ok = read_draft(&draft, name);
    if (ok)
        curves_warn(&draft);
    model_file_free(&draft.model_file);
    recipe_free(&draft.recipe);
    free(draft.written);
    free(draft.given);
    return ok;
}

/* A sweep's name becomes an HDF5 group beside the dataset `runs`, and must suit netCDF too. */
bool config_check_name(const char *name, const struct node *node, struct error *error) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    if (!*name || *name == '-' || *name == '.' || name[strspn(name, allowed)] ||
        strlen(name) > PLAN_MAX_NAME || strcmp(name, "runs") == 0)
        return FAIL_AT(node, error,
                       "'%s' cannot name a sweep; use up to %d of A-Z, a-z, 0-9, '_', '-' and "
                       "'.', not starting with '-' or '.', and not 'runs'",
                       text_excerpt(name).text, PLAN_MAX_NAME);
    return true;
}

static bool read_sweeps(struct draft *blank, const struct node *root, struct plan *plan) {
    struct error *error = blank->error;
    const struct node *sweeps = root->kind == NODE_MAP ? node_get(root, "sweeps") : NULL;
    if (!sweeps) {
        plan->sweeps = memory_zeroed(plan->count = 1, sizeof *plan->sweeps);
        return read_sweep(blank, NULL, root, plan->sweeps);
    }
    for (size_t i = 0; i < root->count; i++)
        if (text_find(root->entries[i].key->text, (const char *[]){"sweeps", "curves", NULL}) < 0)
            return FAIL_AT(root->entries[i].key, error,
                           "the key '%s' cannot stand beside 'sweeps'; each sweep has its own "
                           "model, parameters and other keys, and only 'curves' can be shared",
                           text_excerpt(root->entries[i].key->text).text);
    if (sweeps->kind != NODE_MAP || sweeps->count == 0)
        return FAIL_AT(sweeps, error, "'sweeps' must map names to sweeps: {NAME: {model: ...}}");
    blank->shared_curves = node_get(root, "curves");
    plan->sweeps = memory_zeroed(plan->count = sweeps->count, sizeof *plan->sweeps);
    for (size_t s = 0; s < plan->count; s++) {
        const struct member *entry = &sweeps->entries[s];
        if (!config_check_name(entry->key->text, entry->key, error) ||
            !read_sweep(blank, entry->key->text, entry->value, &plan->sweeps[s]))
            return false;
    }
    return true;
}

bool config_plan(const struct config *config, struct plan *plan, struct error *error) {
    struct overrides overrides = {0};
    size_t listed_values = 0;
    struct curve_sources curve_sources = {0};
    struct draft blank = {.config = config,
                          .overrides = &overrides,
                          .listed_values = &listed_values,
                          .curve_sources = &curve_sources,
                          .error = error};
    struct tree tree = {.name = config->path, .numbered = !config->generated};
    const bool ok =
        tree_parse(&tree, config->text, config->size, error) &&
        (tree.root ||
         FAIL(error, "%s:1: the config is empty; it needs at least 'model'", config->path)) &&
        overrides_parse(&overrides, config, error) && read_sweeps(&blank, tree.root, plan) &&
        overrides_require_used(&overrides, plan, error);
    curve_sources_free(&curve_sources);
    tree_free(&tree);
    overrides_free(&overrides);
    return ok;
}
