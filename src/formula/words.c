#include "formula/words.h"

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

struct phrase formula_suggest_function(const char *typed) {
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
    const char *names[OPERATION_COUNT + sizeof REDUCTIONS / sizeof *REDUCTIONS] = {0};
    size_t count = 0;
    for (int i = 0; i < OPERATION_COUNT; i++)
        if (formula_operations[i].notation == NOTATION_FUNCTION)
            names[count++] = formula_operations[i].spelling;
    for (size_t i = 0; REDUCTIONS[i]; i++)
        if (formula_find_function(REDUCTIONS[i]) < 0)
            names[count++] = REDUCTIONS[i];
    return text_suggest(typed, names);
}
