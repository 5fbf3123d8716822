#include "formula/words.h"

#include "util/memory.h"

#include <string.h>
#include <strings.h>

const struct operation_form formula_operations[OPERATION_COUNT] = {
#define X(name, spelling, notation, count, is_condition, value)                                    \
    {spelling, NOTATION_##notation, count, is_condition},
    FORMULA_OPERATIONS(X)
#undef X
};

static const char *const REDUCTIONS[] = {[REDUCTION_MIN] = "min",
                                         [REDUCTION_MAX] = "max",
                                         [REDUCTION_MEAN] = "mean",
                                         [REDUCTION_STD] = "std",
                                         [REDUCTION_RMS] = "rms",
                                         [REDUCTION_LAST] = "last",
                                         NULL};

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"

size_t formula_name_length(const char *text) {
    return *text && strchr(LETTERS, *text) ? strspn(text, LETTERS "0123456789") : 0;
}

bool formula_is_name(const char *text) {
    return *text && text[formula_name_length(text)] == '\0';
}

static int find_operation(const char *spelling, enum notation notation) {
    for (int i = 0; i < OPERATION_COUNT; i++)
        if (formula_operations[i].notation == notation &&
            strcmp(formula_operations[i].spelling, spelling) == 0)
            return i;
    return -1;
}

int formula_find_function(const char *name) {
    return find_operation(name, NOTATION_FUNCTION);
}

int formula_find_reduction(const char *name) {
    return text_find(name, REDUCTIONS);
}

/* pi in any case, as in a plain number. */
double formula_find_constant(const char *name) {
    if (strcasecmp(name, "pi") == 0 || strcmp(name, "\u03c0") == 0)
        return M_PI;
    return strcmp(name, "deg") == 0 ? M_PI / 180 : NAN;
}

bool formula_reserves(const char *name) {
    return find_operation(name, NOTATION_OPERATOR) >= 0 || formula_find_function(name) >= 0 ||
           formula_find_reduction(name) >= 0 || !isnan(formula_find_constant(name));
}

static struct phrase suggest_function(const char *typed, const char *const *curves) {
    static const char *const elsewhere[][2] = {
        {"ln", "log"},      {"arcsin", "asin"},     {"arccos", "acos"},
        {"arctan", "atan"}, {"arctan2", "atan2"},   {"pow", "a^b"},
        {"avg", "mean"},    {"isfinite", "finite"}, {"where", "if"},
    };
    for (size_t i = 0; i < sizeof elsewhere / sizeof *elsewhere; i++)
        if (strcmp(typed, elsewhere[i][0]) == 0) {
            struct phrase phrase = {""};
            text_append(&phrase, "did you mean '%s'?", elsewhere[i][1]);
            return phrase;
        }
    size_t count = 0;
    while (curves[count])
        count++;
    const char **names = memory_zeroed(
        count + OPERATION_COUNT + sizeof REDUCTIONS / sizeof *REDUCTIONS, sizeof *names);
    memcpy(names, curves, count * sizeof *names);
    for (int i = 0; i < OPERATION_COUNT; i++)
        if (formula_operations[i].notation == NOTATION_FUNCTION)
            names[count++] = formula_operations[i].spelling;
    for (size_t i = 0; REDUCTIONS[i]; i++)
        if (formula_find_function(REDUCTIONS[i]) < 0)
            names[count++] = REDUCTIONS[i];
    const struct phrase phrase = text_suggest(typed, names);
    free(names);
    return phrase;
}

void formula_refuse_call(const struct formula_input *call, const char *const *curves,
                         struct error *error) {
    error_set(error, "unknown function%s '%s'; %s", *curves ? " or curve" : "",
              text_excerpt(call->name).text, suggest_function(call->name, curves).text);
}

bool formula_check_call(const struct formula_input *call, struct error *error) {
    return !call->misuse_column ||
           FAIL(error,
                "a curve takes an argument, and then perhaps the order of a derivative, which is "
                "0, 1, 2 or 3; write %s(x), or %s(x, 1) for its slope",
                call->name, call->name);
}
