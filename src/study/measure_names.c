/* What the names in a measure's formulas mean, outside a reduction and inside one. */
#include "model/common.h"
#include "study/measure_model.h"
#include "util/memory.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* The formula whose names are being bound. */
struct scope {
    struct measure *measure;
    const struct model *model;
    size_t visible; /* results */
    const struct recipe *recipe;
    const struct recipe_entry *entry;
    struct recipe_fault *fault;
};
#define REFUSE(scope, input, ...)                                                                  \
    FAIL_IN((scope)->fault, (scope)->entry, (input)->column, __VA_ARGS__)

/* A name as that of a trajectory quantity. */
struct mention {
    const struct quantity *quantity; /* NULL if it names none */
    size_t column;                   /* its first, in a frame's row */
    const char *part;                /* what follows the dot, or NULL */
};

static struct mention find_quantity(const struct model *model, const char *name) {
    const char *dot = strchr(name, '.');
    struct mention mention = {.part = dot ? dot + 1 : NULL};
    mention.quantity = series_find(&model->series[SERIES_FRAMES],
                                   strcmp(name, "t") == 0 ? "time" : name, &mention.column);
    return mention;
}

static int find_result(const struct scope *scope, const char *name) {
    const int index = model_result_index(scope->model, name);
    return index >= 0 && (size_t)index < scope->visible ? index : -1;
}

/* Any other name must be a parameter's. A wrong one may have been meant as a quantity, inside a
 * reduction, or else as a result. */
static bool bind_param(const struct scope *scope, struct formula_input *input, bool inside) {
    const struct series *frames = &scope->model->series[SERIES_FRAMES];
    const size_t count = inside ? frames->quantity_count : scope->visible;
    const char **others = memory_zeroed(count + 1, sizeof *others);
    for (size_t i = 0; i < count; i++)
        others[i] = inside ? frames->quantities[i].name : scope->model->results[count - 1 - i].name;
    const bool ok = wrapper_bind_param(scope->model, input, others, scope->entry, scope->fault);
    free(others);
    return ok;
}

static bool bind_column(struct measure *measure, struct formula_input *input, size_t column) {
    size_t c = 0;
    while (c < measure->column_count && measure->columns[c] != column)
        c++;
    if (c == measure->column_count) {
        measure->columns = memory_grow(measure->columns, c, sizeof column);
        measure->columns[measure->column_count++] = column;
    }
    input->place = measure->wrapper.model.param_count + c;
    return true;
}

static bool bind_part(const struct scope *scope, struct formula_input *input,
                      struct mention mention) {
    const struct quantity *vector = mention.quantity;
    const int part = mention.part ? text_find(mention.part, vector->components) : -1;
    if (part >= 0)
        return bind_column(scope->measure, input, mention.column + (size_t)part);
    struct phrase parts = {""};
    for (const char *const *each = vector->components; *each; each++)
        text_append(&parts, "%s%s.%s", *parts.text ? ", " : "", vector->name, *each);
    if (!mention.part)
        return REFUSE(scope, input, "%s is a vector; name one of its parts: %s", vector->name,
                      parts.text);
    return REFUSE(scope, input, "%s has no part '%s'; its parts are %s", vector->name,
                  text_excerpt(mention.part).text, parts.text);
}

static bool bind_inside(const struct scope *scope, struct formula_input *input) {
    if (input->is_curve)
        return bind_param(scope, input, true);
    const char *name = input->name;
    const struct mention mention = find_quantity(scope->model, name);
    const bool variable = recipe_find(scope->recipe, RECIPE_VARIABLE, name) != NULL;
    if (!mention.quantity && model_param_index(scope->model, name) < 0 &&
        find_result(scope, name) >= 0)
        return REFUSE(scope, input,
                      "%s is a result, which is not known while the case runs; use it outside the "
                      "reduction",
                      name);
    if (!mention.quantity || (mention.quantity->components && variable))
        return bind_param(scope, input, true);
    if (mention.quantity->components)
        return bind_part(scope, input, mention);
    if (mention.part)
        return REFUSE(scope, input, "%s is no vector, so it has no part '%s'",
                      mention.quantity->name, text_excerpt(mention.part).text);
    if (variable)
        return REFUSE(scope, input,
                      "'%s' is ambiguous here, as both a variable and a trajectory quantity; "
                      "rename the variable",
                      name);
    if (strcmp(name, "energy_error") == 0)
        return REFUSE(scope, input,
                      "energy_error cannot be reduced, since its scale is not known while the case "
                      "runs; use the result energy_error_max or energy_error_rms");
    return bind_column(scope->measure, input, mention.column);
}

static bool bind_reduction(const struct scope *scope, struct formula_input *input) {
    struct measure *measure = scope->measure;
    if (measure->duration < 0)
        return REFUSE(scope, input, "the model '%s' has no duration, and so nothing to reduce",
                      scope->model->name);
    for (size_t i = 0; i < input->argument->input_count; i++)
        if (!bind_inside(scope, &input->argument->inputs[i]))
            return false;
    input->place = measure_first_reduction(measure) + measure->reducer_count;
    measure->reducers =
        memory_grow(measure->reducers, measure->reducer_count, sizeof *measure->reducers);
    measure->reducers[measure->reducer_count++] =
        (struct reducer){input->reduction, input->argument};
    return true;
}

static bool bind_outside(const struct scope *scope, struct formula_input *input) {
    if (input->argument)
        return bind_reduction(scope, input);
    if (input->is_curve)
        return bind_param(scope, input, false);
    const bool param = model_param_index(scope->model, input->name) >= 0;
    const int result = find_result(scope, input->name);
    if (!param && result >= 0) {
        input->place = scope->model->param_count + (size_t)result;
        return true;
    }
    const struct mention mention = find_quantity(scope->model, input->name);
    if (param || !mention.quantity)
        return bind_param(scope, input, false);
    struct phrase example = text_excerpt(input->name);
    if (mention.quantity->components && !mention.part)
        text_append(&example, ".%s", mention.quantity->components[0]);
    return REFUSE(scope, input,
                  "%s changes along the trajectory; reduce it with min, max, mean, std, rms or "
                  "last, as in max(%s)",
                  text_excerpt(input->name).text, example.text);
}

bool measure_bind(struct measure *measure, const struct definition *result, size_t visible,
                  const struct recipe *recipe, struct recipe_fault *fault) {
    const struct scope scope = {measure, &measure->wrapper.model, visible,
                                recipe,  result->entry,           fault};
    for (size_t i = 0; i < result->formula->input_count; i++)
        if (!bind_outside(&scope, &result->formula->inputs[i]))
            return false;
    return true;
}

bool measure_bind_time(const struct measure *measure, struct formula *time,
                       const struct recipe_entry *entry, struct recipe_fault *fault) {
    const struct model *model = &measure->wrapper.model;
    if (measure->duration < 0)
        return FAIL_IN(fault, entry, 0,
                       "the model '%s' has no duration, and so no time to start at", model->name);
    for (size_t i = 0; i < time->input_count; i++) {
        struct formula_input *input = &time->inputs[i];
        if (!input->is_curve && model_param_index(model, input->name) < 0 &&
            model_result_index(model, input->name) >= 0)
            return FAIL_IN(fault, entry, input->column,
                           "%s is a result, and 'from' must be known before the case runs; use "
                           "parameters and variables",
                           input->name);
        if (!wrapper_bind_param(model, input, NULL, entry, fault))
            return false;
    }
    return true;
}
