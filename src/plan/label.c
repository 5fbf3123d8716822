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
