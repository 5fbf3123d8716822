#include "plan/label.h"

struct phrase label_value(const struct param *param, double value) {
    if (!param->choices)
        return text_number(value);
    struct phrase phrase = {""};
    text_append(&phrase, "%s", param->choices[(size_t)value]);
    return phrase;
}

struct phrase label_condition(struct condition condition) {
    struct phrase phrase = {""};
    text_append(&phrase, "%s%s %s", condition.choice, condition.negated ? " other than" : ":",
                condition.word);
    return phrase;
}

struct phrase label_allowed(const struct param *param) {
    const struct range *range = &param->range;
    const char *whole = range->whole ? "a whole number " : "";
    const struct phrase min = text_number(range->min), max = text_number(range->max);
    struct phrase phrase = {""};
    if (param->takes_curve && !param->choices[1])
        text_append(&phrase, "none, or a name under curves");
    else if (param->choices)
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
