/* From a recipe to the model that searches. */
#include "study/threshold.h"

#include "study/threshold_model.h"
#include "util/memory.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

static const struct range SCANS = RANGE_WHOLE(2, 1e9),
                          PRECISIONS = {.min = 0, .max = 1, .above_min = true};

static const struct recipe_entry *find(const struct recipe *recipe, const char *name) {
    return recipe_find(recipe, RECIPE_THRESHOLD, name);
}

static bool read_effort(const struct recipe *recipe, size_t *scan, size_t *halvings,
                        struct recipe_fault *fault) {
    const double count = recipe_number(recipe, RECIPE_THRESHOLD, "scan"),
                 precision = recipe_number(recipe, RECIPE_THRESHOLD, "precision");
    if (!range_holds(&SCANS, count))
        return FAIL_IN(fault, find(recipe, "scan"), 0, "scan must be a whole number from 2 to %.0f",
                       SCANS.max);
    if (!range_holds(&PRECISIONS, precision))
        return FAIL_IN(fault, find(recipe, "precision"), 0,
                       "precision must be above 0 and at most 1");
    *scan = (size_t)count;
    for (*halvings = 0; ldexp(precision * (count - 1), (int)*halvings) < 1;)
        ++*halvings;
    return true;
}

size_t threshold_most_runs(const struct recipe *recipe) {
    struct error error;
    size_t scan, halvings;
    return read_effort(recipe, &scan, &halvings, &(struct recipe_fault){.error = &error})
               ? scan + halvings
               : 1;
}

void threshold_set_params(const struct threshold *threshold, const double *of_case, double value,
                          double *of_run) {
    const struct model *inner = threshold->wrapper.inner;
    memcpy(of_run, of_case, inner->param_count * sizeof *of_run);
    of_run[threshold->scan.param] = value;
    model_derive(inner, of_run, NULL);
}

static enum status screen(const struct model *model, const double *params, char *reason) {
    const struct threshold *threshold = (const struct threshold *)model;
    double *first = memory_zeroed(model->param_count, sizeof *first);
    threshold_set_params(threshold, params, threshold->scan.interval.from, first);
    const enum status status = model_screen(threshold->wrapper.inner, first, reason);
    free(first);
    if (status != STATUS_OK && reason) {
        struct phrase whole = {""};
        text_append(&whole, "%s (where the search starts, at %s = %.9g)", reason,
                    model->params[threshold->scan.param].name, threshold->scan.interval.from);
        text_copy(reason, MODEL_REASON_SIZE, whole.text);
    }
    return status;
}

static bool require_keys(const struct recipe *recipe, const struct recipe_entry *any,
                         struct recipe_fault *fault) {
    static const char *const keys[] = {"vary", "where", "from", "to", "scale", "scan", "precision"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!find(recipe, keys[i]))
            return FAIL_IN(fault, any, 0, "a threshold needs '%s'", keys[i]);
    return true;
}

static bool read_vary(struct threshold *threshold, const struct recipe_entry *entry,
                      struct recipe_fault *fault) {
    struct formula_input input = {.name = entry->text};
    if (!wrapper_bind_param(&threshold->wrapper.model, &input, NULL, entry, fault))
        return false;
    struct param *param = &threshold->wrapper.params[input.place];
    if (param->range.whole || param->sources)
        return FAIL_IN(fault, entry, 0, "a threshold cannot vary %s, which %s", param->name,
                       param->sources ? "has a formula" : "takes whole numbers only");
    param->searched = true;
    threshold->scan.param = (int)input.place;
    return true;
}

static bool read_end(const struct param *param, const struct recipe *recipe, const char *name,
                     double *end, struct recipe_fault *fault) {
    *end = recipe_number(recipe, RECIPE_THRESHOLD, name);
    return range_holds(&param->range, *end) ||
           FAIL_IN(fault, find(recipe, name), 0, "'%s' is not a value that %s can have",
                   text_excerpt(find(recipe, name)->text).text, param->name);
}

static bool read_interval(struct threshold *threshold, const struct recipe *recipe,
                          struct recipe_fault *fault) {
    const struct param *param = &threshold->wrapper.params[threshold->scan.param];
    struct interval *interval = &threshold->scan.interval;
    if (!read_end(param, recipe, "from", &interval->from, fault) ||
        !read_end(param, recipe, "to", &interval->to, fault))
        return false;
    if (interval->from == interval->to)
        return FAIL_IN(fault, find(recipe, "to"), 0, "'from' and 'to' must differ");
    const struct recipe_entry *scale = find(recipe, "scale");
    if (strcmp(scale->text, "linear") == 0)
        return true;
    if (strcmp(scale->text, "log") != 0)
        return FAIL_IN(fault, scale, 0, "scale must be linear or log");
    interval->log = true;
    return (long double)interval->from * interval->to > 0 ||
           FAIL_IN(fault, scale, 0, "a log scale needs 'from' and 'to' of one sign, and not 0");
}

static bool drop_where(struct threshold *threshold, const struct recipe_entry *entry,
                       struct recipe_fault *fault) {
    struct model *model = &threshold->wrapper.model;
    threshold->where = --model->result_count;
    return strcmp(model->results[threshold->where].name, "where") == 0 ||
           FAIL_IN(fault, entry, 0, "the model does not evaluate 'where'");
}

static void add_results(struct threshold *threshold, const char *where) {
    struct wrapper *wrapper = &threshold->wrapper;
    const struct param *varied = &wrapper->params[threshold->scan.param];
    struct phrase help = {""};
    text_append(&help, "%s at which '%s' first changes", varied->name, text_excerpt(where).text);
    const struct result results[THRESHOLD_DEPENDENTS] = {
        [THRESHOLD_VALUE] = {"threshold", varied->unit, wrapper_copy(wrapper, help.text),
                             .summary = {{.text = "have a threshold"}}, .essential = true},
        [THRESHOLD_CROSSINGS] = {"crossings", "1",
                                 .help = "changes of the condition along the scan",
                                 .summary = {{"cross more than once", "the threshold is the first",
                                              .above = 1}},
                                 .essential = true},
        [THRESHOLD_HOLDS_AT_START] =
            {"holds_at_start", "1",
             .help = "1 if the condition holds where the search starts, else 0", .essential = true},
        [THRESHOLD_FAILED_AT] = {"search_failed_at", varied->unit,
                                 "value at which a run of the search was not ok",
                                 .kept = KEPT_ALWAYS},
    };
    for (size_t r = 0; r < THRESHOLD_DEPENDENTS; r++)
        wrapper_add_result(wrapper, results[r]);
}

static bool rests_on(const struct param *param, int source) {
    for (const int *at = param->sources; at && *at >= 0; at++)
        if (*at == source)
            return true;
    return false;
}

static void add_dependents(struct threshold *threshold) {
    struct wrapper *wrapper = &threshold->wrapper;
    threshold->dependents =
        wrapper_allocate(wrapper, wrapper->model.param_count, sizeof *threshold->dependents);
    for (size_t p = 0; p < wrapper->model.param_count; p++) {
        const struct param *param = &wrapper->params[p];
        if (!rests_on(param, threshold->scan.param))
            continue;
        threshold->dependents[threshold->dependent_count++] = p;
        wrapper_add_result(wrapper, (struct result){param->name, param->unit, param->help,
                                                    param->needs, .kept = KEPT_ALWAYS});
    }
}

bool threshold_wrap(struct model **model, const struct recipe *recipe, struct recipe_fault *fault) {
    const struct recipe_entry *any = NULL;
    for (size_t i = 0; !any && i < recipe->count; i++)
        if (recipe_name(&recipe->entries[i], RECIPE_THRESHOLD))
            any = &recipe->entries[i];
    if (!any)
        return true;
    struct threshold *threshold = wrapper_start(model, sizeof *threshold);
    (*model)->screen = screen;
    (*model)->simulate = threshold_simulate;
    if (!require_keys(recipe, any, fault) || !read_vary(threshold, find(recipe, "vary"), fault) ||
        !read_interval(threshold, recipe, fault) ||
        !read_effort(recipe, &threshold->scan.count, &threshold->halvings, fault) ||
        !drop_where(threshold, find(recipe, "where"), fault))
        return false;
    add_results(threshold, find(recipe, "where")->text);
    add_dependents(threshold);
    return true;
}
