#include "config/values.h"

#include "config/value.h"
#include "plan/label.h"
#include "study/wrapper.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* A comma without brackets is a decimal one, of which the number's error tells. */
static bool may_be_formula(const struct node *node, const struct param *param) {
    return !param->choices && *node->text && !value_is_number(node->text) &&
           (strchr(node->text, '(') || !strchr(node->text, ','));
}

bool values_reads_names(const struct node *node, const struct param *param,
                        const struct model *model) {
    if (!may_be_formula(node, param))
        return false;
    if (formula_is_name(node->text)) /* a word such as nan was hardly meant as one */
        return model_param_index(model, node->text) >= 0;
    struct formula *formula = formula_parse(node->text, &(size_t){0}, &(struct error){""});
    const bool reads = formula && formula->input_count > 0;
    formula_free(formula);
    return reads;
}

bool values_allow(const struct node *node, const struct param *param, double value,
                  struct error *error) {
    if (!isfinite(value))
        return FAIL_AT(node, error, "%s: the value of '%s' is not a finite number", param->name,
                       text_excerpt(node->text).text);
    return range_holds(&param->range, value) ||
           FAIL_AT(node, error, "%s: %s = %s is out of range; it must be %s", param->name,
                   text_excerpt(node->text).text, text_number(value).text,
                   label_allowed(param).text);
}

static bool bind_fixed(const struct sweep *sweep, struct formula *formula,
                       struct recipe_fault *fault) {
    for (size_t i = 0; i < formula->input_count; i++) {
        struct formula_input *input = &formula->inputs[i];
        if (!wrapper_bind_param(sweep->model, input, NULL, NULL, fault))
            return false;
        if (input->place != FORMULA_NO_PLACE && isnan(sweep->fixed[input->place]))
            return FAIL_IN(fault, NULL, input->column,
                           "%s varies, and a list, a range or a count can use only fixed values",
                           input->name);
    }
    return true;
}

static bool read_formula(const struct sweep *sweep, const struct node *node,
                         const struct param *param, double *value, struct error *error) {
    struct recipe_fault fault = {.error = error};
    struct formula *formula = formula_parse(node->text, &fault.column, error);
    const bool ok = formula && bind_fixed(sweep, formula, &fault);
    if (ok)
        *value = formula_value(formula, sweep->fixed) + 0.0;
    else if (formula && model_param_index(sweep->model, formula->inputs->name) >= 0)
        error_prefix(error, "%s: ", param->name);
    else
        error_prefix(error, "%s: '%s' is not a finite number or a formula: ", param->name,
                     text_excerpt(node->text).text);
    formula_free(formula);
    if (!ok)
        node_locate_within(node, fault.column, error);
    return ok && values_allow(node, param, *value, error);
}

bool values_scalar(const struct sweep *sweep, const struct node *node, const struct param *param,
                   double *value, struct error *error) {
    if (node->kind != NODE_SCALAR)
        return FAIL_AT(node, error, "%s: expected a single value here; it must be %s", param->name,
                       label_allowed(param).text);
    if (may_be_formula(node, param))
        return read_formula(sweep, node, param, value, error);
    if (value_parse(param, node->text, value, error))
        return true;
    node_locate(node, error);
    return false;
}

bool values_whole(const struct sweep *sweep, const struct node *node, const char *name, size_t min,
                  size_t max, size_t *value, struct error *error) {
    const struct param param = {.name = name, .range = RANGE_WHOLE(min, max)};
    double number;
    if (!values_scalar(sweep, node, &param, &number, error))
        return false;
    *value = (size_t)number;
    return true;
}

/* Whether two items could be the halves of one number, such as -1,5e-3. */
static bool may_be_one_number(const char *before, const char *after) {
    before += strspn(before, "+-");
    return *before && !before[strspn(before, "0123456789")] && *after >= '0' && *after <= '9' &&
           !strchr(after, '.');
}

/* [0,5, 1,2] may be four numbers or two with decimal commas; [0,5,1,2] and [0, 5] are plain. */
static bool refuse_decimal_commas(const struct node *list, const char *name, struct error *error) {
    const struct member *suspect = NULL;
    bool spaced = false;
    for (size_t i = 1; i < list->count; i++) {
        const struct node *before = list->entries[i - 1].value, *item = list->entries[i].value;
        spaced |= !item->glued;
        if (!suspect && item->glued && may_be_one_number(before->text, item->text))
            suspect = &list->entries[i];
    }
    if (!suspect || !spaced)
        return true;
    return FAIL_AT(suspect->value, error,
                   "%s: '%s,%s' is ambiguous; write decimals with a point, and put a space "
                   "after each comma of a list",
                   name, text_excerpt(suspect[-1].value->text).text,
                   text_excerpt(suspect->value->text).text);
}

static int compare_places(const void *a, const void *b) {
    const double *x = *(const double *const *)a, *y = *(const double *const *)b;
    return *x != *y ? (*x > *y) - (*x < *y) : (x > y) - (x < y);
}

/* The index of a value that an earlier one equals, or 0 if there is none. */
static size_t find_repeat(const double *values, size_t count) {
    const double **sorted = memory_zeroed(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &values[i];
    qsort(sorted, count, sizeof *sorted, compare_places);
    size_t repeat = 0;
    for (size_t i = 1; i < count && !repeat; i++)
        if (*sorted[i] == *sorted[i - 1])
            repeat = (size_t)(sorted[i] - values);
    free(sorted);
    return repeat;
}

static bool read_list(const struct sweep *sweep, const struct node *list, const struct param *param,
                      struct axis *axis, struct error *error) {
    if (list->count == 0)
        return FAIL_AT(list, error, "%s: the list is empty; give at least one value", param->name);
    axis->count = list->count;
    axis->list = memory_zeroed(list->count, sizeof *axis->list);
    for (size_t i = 0; i < list->count; i++)
        if (!values_scalar(sweep, list->entries[i].value, param, &axis->list[i], error))
            return false;
    if (!param->range.whole && !refuse_decimal_commas(list, param->name, error))
        return false;
    const size_t repeat = find_repeat(axis->list, axis->count);
    return !repeat || FAIL_AT(list->entries[repeat].value, error,
                              "%s: duplicate value %s; each may be listed once", param->name,
                              label_value(param, axis->list[repeat]).text);
}

bool values_interval(const struct sweep *sweep, const struct node *map, const struct param *param,
                     struct interval *interval, struct error *error) {
    if (param->choices)
        return FAIL_AT(map, error, "%s is a choice and has no range; give a list such as [%s]",
                       param->name, text_list(param->choices).text);
    const struct node *from = node_get(map, "from"), *to = node_get(map, "to");
    if (!from || !to)
        return FAIL_AT(map, error, "%s: the range lacks '%s'", param->name, from ? "to" : "from");
    if (!values_scalar(sweep, from, param, &interval->from, error) ||
        !values_scalar(sweep, to, param, &interval->to, error))
        return false;

    static const char *const scales[] = {"linear", "log", NULL};
    const struct node *scale = node_get(map, "scale");
    double log = 0;
    if (scale && !values_scalar(sweep, scale, &(struct param){.name = "scale", .choices = scales},
                                &log, error))
        return false;
    interval->log = log != 0;
    if (interval->log && !(interval->from > 0 && interval->to > 0) &&
        !(interval->from < 0 && interval->to < 0))
        return FAIL_AT(map, error, "%s: a log range cannot touch or cross 0", param->name);
    return true;
}

static bool count_steps(const struct sweep *sweep, const struct node *node, const char *name,
                        struct axis *axis, struct error *error) {
    const struct interval *interval = &axis->interval;
    double step;
    if (interval->log)
        return FAIL_AT(node, error, "%s: a log range takes 'count', not 'step'", name);
    if (!values_scalar(sweep, node, &(struct param){.name = "step", .range = RANGE_ANY}, &step,
                       error))
        return false;
    if (step == 0)
        return FAIL_AT(node, error, "%s: the step must not be zero", name);
    const double steps = (interval->to - interval->from) / step, whole = round(steps);
    if (steps < 0)
        return FAIL_AT(node, error, "%s: the step leads away from 'to'; change its sign", name);
    if (whole >= (double)PLAN_MAX_CASES)
        return FAIL_AT(node, error, "%s: the range has %.3g values; the limit is 2^31 (%zu) cases",
                       name, whole + 1, PLAN_MAX_CASES);
    const double round_off = 1e-15 * (fabs(interval->from) + fabs(interval->to)) / fabs(step);
    if (fabs(steps - whole) > 1e-9 + round_off || (whole == 0 && interval->from != interval->to))
        return FAIL_AT(node, error,
                       "%s: steps of %.15g from %.15g do not end at %.15g; change 'step' or 'to', "
                       "or give 'count'",
                       name, step, interval->from, interval->to);
    axis->count = (size_t)whole + 1;
    return true;
}

static bool check_range_values(const struct node *map, const struct param *param,
                               const struct axis *axis, struct error *error) {
    const struct interval *interval = &axis->interval;
    if (axis->count == 1)
        return interval->from == interval->to ||
               FAIL_AT(map, error, "%s: a range includes both ends, so 'count' must be at least 2",
                       param->name);
    const double width = interval->log ? fabs(log(fabs(interval->to)) - log(fabs(interval->from)))
                                       : fabs(interval->to - interval->from);
    const double size =
        interval->log ? 1 : fmax(fmax(fabs(interval->from), fabs(interval->to)), 1e-290);
    if (width / (double)(axis->count - 1) < 1e-13 * size)
        return FAIL_AT(map, error, "%s: the range is so narrow that it has duplicate values",
                       param->name);
    /* A linear range has whole values if its first two are; a log range soon shows if not. */
    const size_t telling = interval->log ? axis->count : 2;
    for (size_t i = 1; param->range.whole && i < telling; i++) {
        const double value = axis_value(axis, i);
        if (value != floor(value))
            return FAIL_AT(map, error, "%s: the range gives %.15g; each value must be %s",
                           param->name, value, label_allowed(param).text);
    }
    return true;
}

static bool read_range(const struct sweep *sweep, const struct node *map, const struct param *param,
                       struct axis *axis, struct error *error) {
    static const char *const keys[] = {"from", "to", "count", "step", "scale", NULL};
    if (!node_require_map(map, param->name, keys, error) ||
        !values_interval(sweep, map, param, &axis->interval, error))
        return false;
    const struct node *count = node_get(map, "count"), *step = node_get(map, "step");
    if (!count == !step)
        return FAIL_AT(map, error, "%s: a range takes either 'count' or 'step'", param->name);
    struct phrase name = {""};
    text_append(&name, "%s: count", param->name);
    const bool ok =
        (count ? values_whole(sweep, count, name.text, 1, PLAN_MAX_CASES, &axis->count, error)
               : count_steps(sweep, step, param->name, axis, error)) &&
        check_range_values(map, param, axis, error);
    if (ok)
        axis_tabulate(axis);
    return ok;
}

bool values_axis(const struct sweep *sweep, const struct node *node, const struct param *param,
                 struct axis *axis, struct error *error) {
    return node->kind == NODE_LIST ? read_list(sweep, node, param, axis, error)
                                   : read_range(sweep, node, param, axis, error);
}

bool values_require_params(const struct node *node, const char *what, const struct model *model,
                           struct error *error) {
    const char **names = value_param_names(model);
    const bool ok = node_require_map(node, what, names, error);
    free(names);
    return ok;
}
