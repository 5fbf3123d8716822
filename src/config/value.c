#include "config/value.h"

#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static void skip_blanks(const char **at) {
    *at += strspn(*at, " \t\n");
}

static bool accept(const char **at, const char *word) {
    if (strncasecmp(*at, word, strlen(word)) != 0)
        return false;
    *at += strlen(word);
    return true;
}

static bool accept_minus(const char **at) {
    return !accept(at, "+") && (accept(at, "-") || accept(at, "\u2212"));
}

static bool accept_pi(const char **at) {
    return accept(at, "pi") || accept(at, "\u03c0");
}

/* Digits, a point and an exponent; `_` may group digits. strtod alone would also take hexadecimal,
 * "nan" and "inf". */
static bool read_decimal(const char **at, double *value) {
    char plain[400], *end;
    size_t length = 0;
    for (const char *c = *at; length < sizeof plain - 1; *at = ++c) {
        const char last = length ? plain[length - 1] : '\0';
        if (is_digit(*c) || *c == '.' || (length && (*c == 'e' || *c == 'E')) ||
            ((last == 'e' || last == 'E') && (*c == '+' || *c == '-')))
            plain[length++] = *c;
        else if (!(*c == '_' && is_digit(last) && is_digit(c[1])))
            break;
    }
    plain[length] = '\0';
    errno = 0;
    *value = strtod(plain, &end);
    if (errno == ERANGE && *value == 0)
        *value = NAN; /* too small for a double, yet not meant as 0 */
    return length > 0 && *end == '\0';
}

static bool read_factor(const char **at, double *value) {
    skip_blanks(at);
    *value = M_PI;
    const bool ok = accept_pi(at) || read_decimal(at, value);
    skip_blanks(at);
    return ok;
}

/* [sign] factor [pi] {* factor} [/ factor]. One slash at most, so that a date is no number, and
 * nothing after the divisor, so that nobody has to guess what 1/2pi means. */
static bool read_number(const char *at, double *value) {
    skip_blanks(&at);
    const bool negative = accept_minus(&at);
    double factor;
    if (!read_factor(&at, value))
        return false;
    if (accept_pi(&at))
        *value *= M_PI;
    skip_blanks(&at);
    while (accept(&at, "*")) {
        if (!read_factor(&at, &factor))
            return false;
        *value *= factor;
    }
    if (accept(&at, "/")) {
        if (!read_factor(&at, &factor))
            return false;
        *value = factor == 0 ? NAN : *value / factor;
    }
    if (negative && *value != 0)
        *value = -*value;
    return *at == '\0';
}

bool value_is_number(const char *text) {
    double value;
    return read_number(text, &value);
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
                    value_allowed(param).text);
    if (param->choices)
        return parse_choice(param, text, value, error);
    if (!read_number(text, value))
        return FAIL(error, "%s: '%s' is not a finite number; %s", param->name,
                    text_excerpt(text).text,
                    strchr(text, ',') ? "write decimals with a point, not a comma, and lists in [ ]"
                                      : "write it like 0.5, 1e-3, 1/6 or pi/2");
    if (unit)
        *value = unit_to_si(unit, *value);
    if (!isfinite(*value))
        return FAIL(error, "%s: '%s' is not a finite number that a double can hold", param->name,
                    text_excerpt(text).text);
    const struct range *range = &param->range;
    if (*value < range->min || *value > range->max || (range->above_min && *value == range->min) ||
        (range->whole && *value != floor(*value)))
        return FAIL(error, "%s: %s%s%s is out of range; it must be %s", param->name,
                    text_excerpt(text).text, unit ? " " : "", unit ? unit->name : "",
                    value_allowed(param).text);
    return true;
}

struct phrase value_allowed(const struct param *param) {
    const struct range *range = &param->range;
    const char *whole = range->whole ? "a whole number " : "";
    const struct phrase min = text_number(range->min), max = text_number(range->max);
    struct phrase phrase = {""};
    if (param->choices)
        text_append(&phrase, "one of %s", text_list(param->choices).text);
    else if (isfinite(range->max))
        text_append(&phrase, "%s%s %s %s %s", whole, range->above_min ? "above" : "from", min.text,
                    range->above_min ? "up to" : "to", max.text);
    else if (isfinite(range->min))
        text_append(&phrase, "%s%s %s", whole, range->above_min ? "above" : "at least", min.text);
    else
        text_append(&phrase, "any number");
    return phrase;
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
