#include "config/value.h"

#include "formula/number.h"
#include "plan/label.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

bool value_is_number(const char *text) {
    double value;
    return number_read(text, &value);
}

static bool parse_choice(const struct param *param, const char *text, double *value,
                         struct error *error) {
    /* Tools that rewrite YAML turn on and off into booleans. */
    const char *word = text;
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "yes") == 0)
        word = "on";
    if (strcasecmp(text, "false") == 0 || strcasecmp(text, "no") == 0)
        word = "off";
    for (size_t i = 0; param->choices[i]; i++)
        if (strcasecmp(param->choices[i], word) == 0) {
            *value = (double)i;
            return true;
        }
    if (param->takes_curve)
        return FAIL(error,
                    "%s: unknown curve '%s'; %s; define others in the config, like "
                    "'curves: {road: {table: road.csv}}'",
                    param->name, text_excerpt(text).text, text_suggest(text, param->choices).text);
    return FAIL(error, "%s: unknown choice '%s'; %s", param->name, text_excerpt(text).text,
                text_suggest(text, param->choices).text);
}

bool value_parse(const struct param *param, const char *text, double *value, struct error *error) {
    return value_parse_in(param, text, NULL, value, error);
}

bool value_parse_in(const struct param *param, const char *text, const struct unit *unit,
                    double *value, struct error *error) {
    if (!*text)
        return FAIL(error, "%s has no value; it must be %s", param->name,
                    label_allowed(param).text);
    if (param->choices)
        return parse_choice(param, text, value, error);
    if (!number_read(text, value))
        return FAIL(error, "%s: '%s' is not a finite number; %s", param->name,
                    text_excerpt(text).text,
                    strchr(text, ',') ? "write decimals with a point, not a comma, and lists in [ ]"
                                      : "write it like 0.5, 1e-3, 1/6 or pi/2");
    if (unit)
        *value = unit_to_si(unit, *value);
    if (!isfinite(*value))
        return FAIL(error, "%s: '%s' is not a finite number that a double can hold", param->name,
                    text_excerpt(text).text);
    if (!range_holds(&param->range, *value))
        return FAIL(error, "%s: %s%s%s is out of range; it must be %s", param->name,
                    text_excerpt(text).text, unit ? " " : "", unit ? unit->name : "",
                    label_allowed(param).text);
    return true;
}

const char **value_param_names(const struct model *model) {
    const char **names = memory_zeroed(model->param_count + 1, sizeof *names);
    for (size_t i = 0; i < model->param_count; i++)
        names[i] = model->params[i].name;
    return names;
}

const char **value_model_names(void) {
    size_t count = 0;
    while (models[count])
        count++;
    const char **names = memory_zeroed(count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = models[i]->name;
    return names;
}
