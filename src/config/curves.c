#include "config/curves.h"

#include "config/curve_source.h"
#include "study/names.h"
#include "study/wrapper.h"

#include <string.h>

static bool refuse_name(const struct node *key, struct error *error) {
    error_prefix(error, "curves: ");
    node_locate(key, error);
    return false;
}

/* A curve's name is the word of a choice, which counts in any letter case. */
static bool check_word(const struct draft *draft, const char *name) {
    static const char *const taken[] = {"none", "null", "true", "false", "yes", "no", "on", "off"};
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        if (strcasecmp(name, taken[i]) == 0)
            return FAIL(draft->error, "'%s' already means %s; choose another name", name,
                        i ? "something in YAML" : "no curve");
    for (size_t i = 0; i < draft->recipe.count; i++) {
        const struct recipe_entry *entry = &draft->recipe.entries[i];
        const char *other = recipe_name(entry, RECIPE_CURVE);
        if (other && strcasecmp(name, other) == 0)
            return FAIL(draft->error,
                        "'%s' is already the curve '%s' of line %zu; choose another name", name,
                        other, ((const struct node *)entry->origin)->line);
    }
    return true;
}

static bool read_map(struct draft *draft, const struct node *map) {
    if (!map || node_is_empty(map))
        return true;
    if (map->kind != NODE_MAP || (map->count && map->entries->value->kind == NODE_SCALAR &&
                                  (node_get(map, "table") || node_get(map, "iso8608"))))
        return FAIL_AT(map, draft->error,
                       "'curves' must map names to curves, like {road: {table: road.csv}}");
    for (size_t i = 0; i < map->count; i++) {
        const struct node *key = map->entries[i].key;
        if (!names_check(key->text, NULL, &(struct recipe_fault){.error = draft->error}) ||
            !check_word(draft, key->text))
            return refuse_name(key, draft->error);
        const struct curve *curve =
            curve_source_read(draft->curve_sources, draft->config, &map->entries[i], draft->error);
        if (!curve)
            return false;
        recipe_add_curve(&draft->recipe, key->text, curve, key);
    }
    return true;
}

bool curves_read(struct draft *draft) {
    const struct recipe *given = draft->config->curves;
    if (!given)
        return read_map(draft, draft->shared_curves) &&
               read_map(draft, node_get(draft->map, "curves"));
    for (size_t i = 0; i < given->count; i++)
        if (given->entries[i].curve)
            recipe_add_curve(&draft->recipe, recipe_name(&given->entries[i], RECIPE_CURVE),
                             given->entries[i].curve, draft->map);
    return true;
}

bool curves_check_names(const struct draft *draft) {
    const struct model *model = draft->sweep->model;
    for (size_t i = 0; i < draft->recipe.count; i++) {
        const struct recipe_entry *entry = &draft->recipe.entries[i];
        const char *name = recipe_name(entry, RECIPE_CURVE);
        const int param = name ? model_param_index(model, name) : -1;
        if (name && (param < 0 || !model->params[param].takes_curve) &&
            !wrapper_check_name(model, name, entry, &(struct recipe_fault){.error = draft->error}))
            return refuse_name(entry->origin, draft->error);
    }
    return true;
}

static void warn_of_namesake(const struct draft *draft, size_t index) {
    const struct param *param = &draft->sweep->model->params[index];
    if (param->takes_curve && !draft->given[index] && text_find(param->name, param->choices) > 0)
        error_warn("sweep '%s': the parameter %s is none; for the curve of that name, add '%s: %s' "
                   "under parameters",
                   draft->sweep->name, param->name, param->name, param->name);
}

static void warn_of_silence(const struct sweep *sweep, size_t index) {
    const struct model *model = sweep->model;
    const double duration = sweep->fixed[model_param_index(model, "duration")];
    for (size_t i = 0; model->params[index].of_time && i < model->curves->count; i++) {
        const struct curve *curve = model->curves->each[i];
        const double first = curve->x[0], last = curve->x[curve->count - 1];
        if ((sweep->words[index] & word_set_of((double)i + 1)) && !curve->periodic &&
            (last <= 0 || first >= duration))
            error_warn("sweep '%s': %s %s plays from %.9g to %.9g s, which is outside the run; "
                       "'start: 0' in the curve moves it",
                       sweep->name, model->params[index].name, model->curves->words[i + 1], first,
                       last);
    }
}

void curves_warn(const struct draft *draft) {
    const struct model *model = draft->sweep->model;
    for (size_t p = 0; model->curves && p < model->param_count; p++) {
        warn_of_namesake(draft, p);
        warn_of_silence(draft->sweep, p);
    }
}
