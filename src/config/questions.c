#include "config/questions.h"

#include "config/value.h"
#include "config/values.h"
#include "plan/label.h"

#include <stdlib.h>

enum {
    DEFAULT_FRAMES = 1000,
    MAX_FRAMES = 1000000000,
    DEFAULT_SCAN = 16,
    MAX_SCAN = 1 << 16,
};
static const double DEFAULT_PRECISION = 1e-6;

bool questions_add_formula(struct draft *draft, const char *prefix, const char *name,
                           const struct node *node) {
    if (!node)
        return true;
    if (node->kind != NODE_SCALAR || node_is_empty(node))
        return FAIL_AT(node, draft->error, "%s must be one formula", text_excerpt(name).text);
    recipe_add(&draft->recipe, prefix, name, node->text, node);
    return true;
}

static void add_number(struct draft *draft, const char *prefix, const char *name, double value,
                       const struct node *origin) {
    recipe_add(&draft->recipe, prefix, name, text_number(value).text, origin);
}

static bool add_text(struct draft *draft, const char *prefix, const char *name,
                     const struct member *entry) {
    if (!entry)
        return true;
    if (entry->value->kind != NODE_SCALAR || !*entry->value->text)
        return FAIL_AT(entry->value, draft->error, "%s: '%s' must be a text",
                       text_excerpt(name).text, entry->key->text);
    recipe_add(&draft->recipe, prefix, name, entry->value->text, entry->value);
    return true;
}

static bool read_result(struct draft *draft, const char *name, const struct node *node) {
    static const char *const keys[] = {"formula", "unit", "help", NULL};
    if (node->kind != NODE_MAP)
        return questions_add_formula(draft, RECIPE_RESULT, name, node);
    if (!node_require_map(node, text_excerpt(name).text, keys, draft->error))
        return false;
    if (!node_get(node, "formula"))
        return FAIL_AT(node, draft->error, "%s lacks its 'formula'", text_excerpt(name).text);
    return questions_add_formula(draft, RECIPE_RESULT, name, node_get(node, "formula")) &&
           add_text(draft, RECIPE_UNIT, name, node_entry(node, "unit")) &&
           add_text(draft, RECIPE_HELP, name, node_entry(node, "help"));
}

bool questions_measure(struct draft *draft) {
    static const char *const keys[] = {"from", "frames", "results", NULL};
    const struct node *node = draft_get(draft, "measure", NULL);
    if (!node)
        return true;
    if (!node_require_map(node, "measure", keys, draft->error))
        return false;
    const struct node *results = node_get(node, "results"), *frames = node_get(node, "frames");
    const bool has_results = results && results->kind == NODE_MAP && results->count > 0;
    /* Alone, the window still serves a threshold's `where`. */
    if (!has_results && (results || !draft_get(draft, "threshold", NULL)))
        return FAIL_AT(results ? results : node, draft->error,
                       "measure needs 'results' that map names to formulas, like "
                       "{sway: max(x) - min(x)}");
    size_t count = DEFAULT_FRAMES;
    if (!questions_add_formula(draft, RECIPE_MEASURE, "from", node_get(node, "from")) ||
        (frames &&
         !values_whole(draft->sweep, frames, "frames", 2, MAX_FRAMES, &count, draft->error)))
        return false;
    add_number(draft, RECIPE_MEASURE, "frames", (double)count, node);
    for (size_t i = 0; has_results && i < results->count; i++)
        if (!read_result(draft, results->entries[i].key->text, results->entries[i].value))
            return false;
    return true;
}

static const struct param *find_varied(const struct draft *draft, const struct node *vary) {
    const struct sweep *sweep = draft->sweep;
    const int index = vary->text ? model_param_index(sweep->model, vary->text) : -1;
    const struct param *param = index < 0 ? NULL : &sweep->model->params[index];
    if (!param) {
        const char **names = value_param_names(sweep->model);
        error_set(draft->error, "'vary' must name one parameter or variable; %s",
                  text_suggest(vary->text ? vary->text : "", names).text);
        free(names);
    } else if (param->choices || param->range.whole) {
        error_set(draft->error, "%s is %s, and a threshold varies a real number", param->name,
                  param->choices ? "a choice" : "a whole number");
    } else if (!sweep_meets(sweep, param->needs)) {
        error_set(draft->error, "%s needs %s, which no case of this sweep has", param->name,
                  label_condition(param->needs).text);
    } else {
        return param;
    }
    node_locate(vary, draft->error);
    return NULL;
}

static bool read_search(struct draft *draft, const struct node *node, const struct param *varied) {
    static const struct param fraction = {.name = "precision",
                                          .range = {.min = 0, .max = 1, .above_min = true}};
    const struct node *scan = node_get(node, "scan"), *precision = node_get(node, "precision");
    struct interval interval;
    size_t count = DEFAULT_SCAN;
    double share = DEFAULT_PRECISION;
    if (!values_interval(draft->sweep, node, varied, &interval, draft->error) ||
        (scan && !values_whole(draft->sweep, scan, "scan", 2, MAX_SCAN, &count, draft->error)) ||
        (precision && !values_scalar(draft->sweep, precision, &fraction, &share, draft->error)))
        return false;
    if (interval.from == interval.to)
        return FAIL_AT(node, draft->error, "threshold: 'from' equals 'to', which leaves no range");
    add_number(draft, RECIPE_THRESHOLD, "from", interval.from, node);
    add_number(draft, RECIPE_THRESHOLD, "to", interval.to, node);
    recipe_add(&draft->recipe, RECIPE_THRESHOLD, "scale", interval.log ? "log" : "linear", node);
    add_number(draft, RECIPE_THRESHOLD, "scan", (double)count, node);
    add_number(draft, RECIPE_THRESHOLD, "precision", share, node);
    return true;
}

bool questions_threshold(struct draft *draft) {
    static const char *const keys[] = {"vary",  "from", "to",        "where",
                                       "scale", "scan", "precision", NULL};
    const struct node *node = draft_get(draft, "threshold", NULL);
    if (!node)
        return true;
    if (!node_require_map(node, "threshold", keys, draft->error))
        return false;
    for (size_t i = 0; i < 4; i++)
        if (!node_get(node, keys[i]))
            return FAIL_AT(node, draft->error,
                           "the threshold lacks '%s'; it needs 'vary', 'from', 'to' and 'where'",
                           keys[i]);
    const struct node *vary = node_get(node, "vary");
    const struct param *varied = find_varied(draft, vary);
    if (!varied)
        return false;
    recipe_add(&draft->recipe, RECIPE_THRESHOLD, "vary", varied->name, vary);
    return questions_add_formula(draft, RECIPE_THRESHOLD, "where", node_get(node, "where")) &&
           read_search(draft, node, varied);
}
