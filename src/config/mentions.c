#include "config/mentions.h"

#include "config/switches.h"
#include "config/value.h"
#include "formula/formula.h"
#include "study/wrapper.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

struct mention {
    const char *name;
    const struct node *node;
    size_t column;
    bool reduced;  /* it is inside a reduction */
    bool replaced; /* or switched off */
};

enum use {
    USE_NONE,
    USE_REPLACED, /* only by formulas that a --set has replaced or switched off */
    USE_LIVE,
};

struct walk {
    struct draft *draft;
    bool (*visit)(const struct walk *walk, const struct mention *mention);
    enum use *used;      /* by parameter; for the visit */
    const char *wanted;  /* for the visit */
    size_t most_entries; /* of the recipe; for the visit */
    bool scalars_only;   /* leave out lists and ranges */
};

static bool takes_curve(const struct model *model, const char *name) {
    const int index = model_param_index(model, name);
    return index >= 0 && model->params[index].takes_curve;
}

static bool walk_formula(const struct walk *walk, const struct formula *formula,
                         struct mention mention) {
    for (size_t i = 0; i < formula->input_count; i++) {
        const struct formula_input *input = &formula->inputs[i];
        if (input->is_curve && !takes_curve(walk->draft->sweep->model, input->name))
            continue;
        struct mention each = mention;
        each.name = input->name;
        each.column = input->column;
        each.reduced |= input->argument != NULL;
        if (!(input->argument ? walk_formula(walk, input->argument, each)
                              : walk->visit(walk, &each)))
            return false;
    }
    return true;
}

/* A text that is no formula is refused by whatever reads it. */
static bool walk_scalar(const struct walk *walk, const struct node *node, bool replaced) {
    if (!node || node->kind != NODE_SCALAR || value_is_number(node->text))
        return true;
    struct formula *formula = formula_parse(node->text, &(size_t){0}, &(struct error){""});
    const bool ok = !formula || walk_formula(walk, formula,
                                             (struct mention){.node = node, .replaced = replaced});
    formula_free(formula);
    return ok;
}

/* A value, a list, or a mapping such as a range. */
static bool walk_value(const struct walk *walk, const struct node *node, bool replaced) {
    static const char *const keys[] = {"from",    "to",       "step", "count",     "seed",
                                       "frames",  "where",    "scan", "precision", "cases",
                                       "formula", "contacts", NULL};
    if (!node || (walk->scalars_only && node->kind == NODE_LIST))
        return true;
    for (size_t i = 0; i < node->count; i++) {
        const struct member *entry = &node->entries[i];
        if ((!entry->key || text_find(entry->key->text, keys) >= 0) &&
            !walk_scalar(walk, entry->value, replaced))
            return false;
    }
    return walk_scalar(walk, node, replaced);
}

static bool takes_formulas(const struct draft *draft, const char *name) {
    const int index = model_param_index(draft->sweep->model, name);
    return index < 0 || !draft->sweep->model->params[index].choices;
}

static bool is_replaced(const struct walk *walk, const char *name) {
    const struct draft *draft = walk->draft;
    const struct sweep *sweep = draft->sweep;
    const int index = model_param_index(sweep->model, name);
    /* Only the last walk knows: before it, another formula may yet switch the parameter on. */
    if (index >= 0 && walk->used && !sweep_meets(sweep, sweep->model->params[index].needs))
        return true;
    for (size_t i = 0; i < draft->overrides->count; i++)
        if (strcmp(draft->overrides->each[i].name.text, name) == 0)
            return true;
    return false;
}

static bool walk_names(const struct walk *walk, const struct node *map) {
    for (size_t i = 0; map && map->kind == NODE_MAP && i < map->count; i++) {
        const char *name = map->entries[i].key->text;
        if (takes_formulas(walk->draft, name) &&
            !walk_value(walk, map->entries[i].value, is_replaced(walk, name)))
            return false;
    }
    return true;
}

static bool walk_sweep(const struct walk *walk) {
    static const char *const sections[] = {"sample", "measure", "threshold", "trajectories"};
    const struct draft *draft = walk->draft;
    bool ok = walk_names(walk, draft_get(draft, "variables", NULL)) &&
              walk_names(walk, draft_get(draft, "parameters", NULL)) &&
              walk_names(walk, draft_get(draft, "sample", "ranges")) &&
              walk_names(walk, draft_get(draft, "measure", "results"));
    for (size_t i = 0; ok && i < COUNT_OF(sections); i++)
        ok = walk_value(walk, draft_get(draft, sections[i], NULL), false);
    for (size_t i = 0; ok && i < draft->overrides->count; i++) {
        const struct override *override = &draft->overrides->each[i];
        if (model_param_index(draft->sweep->model, override->name.text) >= 0 &&
            takes_formulas(draft, override->name.text))
            ok = walk_value(walk, override->tree.root, false);
    }
    return ok;
}

static bool is_other(const struct walk *walk, const struct mention *mention) {
    return strcmp(mention->name, walk->wanted) != 0;
}

bool mentions_include(struct draft *draft, const char *name) {
    return !walk_sweep(&(struct walk){.draft = draft, .visit = is_other, .wanted = name});
}

static const struct quantity *find_quantity(const struct model *model, const char *name) {
    return series_find(model->series, name, &(size_t){0});
}

/* A name that cannot be a variable's is refused by whatever reads it. */
static void imply_variable(struct draft *draft, const char *name, const struct node *node) {
    struct recipe_fault fault = {.error = &(struct error){""}};
    if (wrapper_check_name(draft->sweep->model, name, NULL, &fault) &&
        !recipe_find(&draft->recipe, RECIPE_VARIABLE, name))
        recipe_add(&draft->recipe, RECIPE_VARIABLE, name, "", node);
}

static bool imply_column(const struct walk *walk, const struct mention *mention) {
    struct draft *draft = walk->draft;
    const struct node *results = draft_get(draft, "measure", "results");
    const bool own = results && results->kind == NODE_MAP && node_get(results, mention->name);
    if (!own && strcmp(mention->name, "all") != 0 &&
        !(mention->reduced && find_quantity(draft->sweep->model, mention->name)) &&
        draft->recipe.count < walk->most_entries)
        imply_variable(draft, mention->name, mention->node);
    return true;
}

bool mentions_declare_variables(struct draft *draft) {
    const struct node *map = draft_get(draft, "variables", NULL);
    if (map && map->kind != NODE_MAP)
        return FAIL_AT(map, draft->error,
                       "variables must map names of your own to values, like {hertz: 5}");
    for (size_t i = 0; map && i < map->count; i++)
        recipe_add(&draft->recipe, RECIPE_VARIABLE, map->entries[i].key->text, "",
                   map->entries[i].key);
    const struct node *ranges = draft_get(draft, "sample", "ranges");
    for (size_t i = 0; ranges && ranges->kind == NODE_MAP && i < ranges->count; i++)
        imply_variable(draft, ranges->entries[i].key->text, ranges->entries[i].key);
    const struct node *vary = draft_get(draft, "threshold", "vary");
    if (vary && vary->kind == NODE_SCALAR)
        imply_variable(draft, vary->text, vary);
    if (draft_get(draft, "sample", "table"))
        walk_sweep(&(struct walk){.draft = draft,
                                  .visit = imply_column,
                                  .most_entries = draft->recipe.count + TREE_MAX_KEYS,
                                  .scalars_only = true});
    return draft_build(draft);
}

#define FAIL_AT_MENTION(mention, error, ...)                                                       \
    (error_set(error, __VA_ARGS__), node_locate_within((mention)->node, (mention)->column, error), \
     false)

static struct phrase suggest_given(const struct draft *draft, const char *typed) {
    const struct model *model = draft->sweep->model;
    const char **names = memory_zeroed(model->param_count + 1, sizeof *names);
    for (size_t p = model->param_count, count = 0; p-- > 0;)
        if (!model->params[p].choices && (draft->given[p] || !isnan(draft->sweep->fixed[p])))
            names[count++] = model->params[p].name;
    const struct phrase phrase = text_suggest(typed, names);
    free(names);
    return phrase;
}

static bool check_param(const struct walk *walk, const struct mention *mention) {
    struct draft *draft = walk->draft;
    const struct sweep *sweep = draft->sweep;
    const int index = model_param_index(sweep->model, mention->name);
    if (index < 0 || mention->replaced || sweep->model->params[index].choices ||
        (mention->reduced && find_quantity(sweep->model, mention->name)))
        return true;
    const struct param *param = &sweep->model->params[index];
    if (!draft->given[index] && recipe_find(&draft->recipe, RECIPE_VARIABLE, param->name))
        return FAIL_AT_MENTION(mention, draft->error,
                               "unknown name '%s', which is no column of the table either; %s",
                               param->name, suggest_given(draft, param->name).text);
    if (!switches_require(draft, mention->node, mention->column, param->name, param->needs))
        return false;
    if (!draft->given[index] && isnan(sweep->fixed[index]) && !param->preset_formula)
        return FAIL_AT_MENTION(mention, draft->error,
                               "%s has no value in this sweep, so a formula cannot use it",
                               param->name);
    /* It has an effect now, also in a case or a replay whose choices would switch it off. */
    if (param->needs.choice && !recipe_find(&draft->recipe, RECIPE_USED, param->name))
        recipe_add(&draft->recipe, RECIPE_USED, param->name, "", mention->node);
    return true;
}

bool mentions_check_params(struct draft *draft) {
    return walk_sweep(&(struct walk){.draft = draft, .visit = check_param});
}

static bool check_other(const struct walk *walk, const struct mention *mention) {
    const struct draft *draft = walk->draft;
    const struct model *model = draft->sweep->model;
    const int param = model_param_index(model, mention->name);
    const int result = model_result_index(model, mention->name);
    const struct quantity *quantity = mention->reduced ? find_quantity(model, mention->name) : NULL;
    if (param >= 0) {
        if (walk->used[param] != USE_LIVE)
            walk->used[param] = mention->replaced ? USE_REPLACED : USE_LIVE;
        return true;
    }
    const struct condition needs = quantity      ? quantity->needs
                                   : result >= 0 ? model->results[result].needs
                                                 : (struct condition){0};
    return switches_require(draft, mention->node, mention->column, mention->name, needs);
}

static bool refuse_unused(const struct draft *draft, const struct recipe_entry *entry) {
    const char *name = recipe_name(entry, RECIPE_VARIABLE);
    const char **names = value_param_names(draft->sweep->model);
    for (size_t p = 0; names[p]; p++) /* variables come last */
        if (recipe_find(&draft->recipe, RECIPE_VARIABLE, names[p])) {
            names[p] = NULL;
            break;
        }
    error_set(draft->error, "'%s' is no parameter, and no formula uses it as a variable; %s", name,
              text_suggest(name, names).text);
    node_locate(entry->origin, draft->error);
    free(names);
    return false;
}

bool mentions_check_rest(struct draft *draft) {
    const struct model *model = draft->sweep->model;
    enum use *used = memory_zeroed(model->param_count, sizeof *used);
    bool ok = walk_sweep(&(struct walk){.draft = draft, .visit = check_other, .used = used});
    for (size_t p = 0; ok && !draft->config->generated && p < model->param_count; p++) {
        const struct recipe_entry *entry =
            recipe_find(&draft->recipe, RECIPE_VARIABLE, model->params[p].name);
        ok = !entry || used[p] || refuse_unused(draft, entry);
        if (entry && used[p] == USE_REPLACED && isnan(draft->sweep->fixed[p]))
            error_warn("sweep '%s' still varies %s, which no formula uses after --set",
                       draft->sweep->name, model->params[p].name);
    }
    free(used);
    return ok;
}
