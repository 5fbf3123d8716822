/* The language of formulas: values, messages and limits. */
#include "formula/formula.h"
#include "formula/number.h"
#include "unit/check.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static bool same(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && signbit(a) == signbit(b);
}

static struct formula *parse(const char *text) {
    size_t column;
    struct error error;
    struct formula *formula = formula_parse(text, &column, &error);
    if (!CHECK(formula)) {
        fprintf(stderr, "    %.80s: %s\n", text, error.text);
        exit(1);
    }
    return formula;
}

/* x is 3, n is NaN and w is infinite. */
static double value_of(const char *text) {
    static const char names[] = "xnw";
    const double values[] = {3, NAN, INFINITY};
    const struct formula_column columns[] = {{&values[0], 0}, {NULL, NAN}, {&values[2], 0}};
    struct formula *formula = parse(text);
    for (size_t i = 0; i < formula->input_count; i++)
        formula->inputs[i].place = strcspn(names, formula->inputs[i].name);
    const double value = formula_value(formula, values);
    double in_block;
    formula_values(formula, columns, 1, &in_block);
    CHECK(same(value, in_block));
    formula_free(formula);
    return value;
}

struct example {
    const char *text;
    double value;
};

static void test_exact_values(void) {
    // clang-format off
    const struct example examples[] = {
        {"1 + 2 * x", 7}, {"(1 + 2) * x", 9}, {"10 - 2 - x", 5}, {"36 / 6 / x", 2}, {"8/4/2", 1},
        {"2^x^2", 512}, {"2**x**2", 512}, {"-x^2", -9}, {"(-x)^2", 9}, {"2^-x", 0.125},
        {"2^-1^2", 0.5}, {"2 * -x", -6}, {"--x", 3}, {"+x", 3}, {"\u2212x \u2212 1", -4},
        {"1 + 1 < x", 1}, {"x < 3", 0}, {"x <= 3", 1}, {"x > 3", 0}, {"x >= 3", 1}, {"x == 3", 1},
        {"x != 3", 0}, {"1 or 1 and 0", 1}, {"not 0 and 0", 0}, {"not x < 2", 1}, {"not not x", 1},
        {"-2 and x", 1}, {"(x > 1) + (x > 2)", 2}, {"1_000 + .5 + 1e-1_0 * 0", 1000.5},
        {"x * \u03c0", 3 * M_PI}, {"PI + 0", M_PI}, {"2pi * x", 2 * M_PI * 3}, {"90 * deg", M_PI_2},
        {"x + -2 \u03c0", 3 - 2 * M_PI}, {"180 * deg", M_PI}, {"2026 - 01 - 15", 2010}, {"5-2", 3},
        {"0.1^2", 0.1 * 0.1}, {"0.1^(x - 1)", 0.1 * 0.1}, {"10^-x", 1e-3}, {"(-2)^x", -8},
        {"10^22", 1e22}, {"0^0", 1}, {"0^-1", INFINITY}, {"(-8)^(1/x)", NAN}, {"16^0.5", 4},
        {"1e300^16", INFINITY}, {"1e300^-16", 0}, {"log10(1000)", 3}, {"sqrt(-1)", NAN},
        {"abs(-x)", 3}, {"sign(-x)", -1}, {"sign(x)", 1}, {"sign(0)", 0}, {"sign(n)", NAN},
        {"floor(-2.5)", -3}, {"mod(7, x)", 1}, {"mod(-7, x)", 2}, {"mod(7, -x)", -2},
        {"mod(-6, x)", 0}, {"mod(x, 0)", NAN}, {"hypot(x, 4)", 5}, {"hypot(1e300, 0)", 1e300},
        {"min(x, 2)", 2}, {"max(1, 5, x, 4)", 5}, {"min(n, 1)", NAN}, {"min(1, n)", NAN},
        {"max(n, 1)", NAN}, {"max(1, n, 2)", NAN}, {"finite(x)", 1}, {"finite(n)", 0},
        {"finite(-w)", 0}, {"if(x, 1, n)", 1}, {"if(0, 1, 2)", 2}, {"if(n, 1, 2)", 2},
        {"n < 1", 0}, {"n <= n", 0}, {"n > 1", 0}, {"n >= 1", 0}, {"n == n", 0}, {"n != n", 1},
        {"not n", 1}, {"n or 0", 0}, {"n and 1", 0},
    };
    // clang-format on
    for (size_t i = 0; i < COUNT(examples); i++)
        if (!CHECK(same(value_of(examples[i].text), examples[i].value)))
            fprintf(stderr, "    %s\n", examples[i].text);
}

static void test_functions(void) {
    // clang-format off
    const struct example examples[] = {
        {"sin(30 * deg)", 0.5}, {"cos(pi / x)", 0.5}, {"tan(pi / x)", sqrt(3)},
        {"asin(0.5)", M_PI / 6}, {"acos(0.5)", M_PI / 3}, {"atan(1)", M_PI_4},
        {"atan2(1, -1)", 3 * M_PI_4}, {"sinh(log(2))", 0.75}, {"cosh(log(2))", 1.25},
        {"tanh(log(2))", 0.6}, {"exp(1)", M_E}, {"log(10)", M_LN10}, {"sqrt(2)", M_SQRT2},
        {"27^(1/x)", 3},
    };
    // clang-format on
    for (size_t i = 0; i < COUNT(examples); i++)
        CHECK_NEAR(value_of(examples[i].text), examples[i].value, 5e-16);
}

static void test_numbers_keep_their_bits(void) {
    const char *const texts[] = {"2pi",    "\u03c0",    "1/6",   "-0",
                                 "3 pi/7", "-2*pi*5/3", "1e999", "1/0"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        double number;
        CHECK(number_read(texts[i], &number) && same(value_of(texts[i]), number));
    }
}

static void check_refused(const char *text, size_t wanted_column, const char *words) {
    size_t column = 0;
    struct error error = {""};
    struct formula *formula = formula_parse(text, &column, &error);
    if (!CHECK(!formula && column == wanted_column && strstr(error.text, words)))
        fprintf(stderr, "    %.80s: column %zu: %s\n", text, column, error.text);
    formula_free(formula);
}

static void test_faults(void) {
    // clang-format off
    const struct { const char *text; size_t column; const char *words; } faults[] = {
        {"", 1, "empty"}, {"1 +", 4, "missing after '+'"}, {"* 2", 1, "missing before '*'"},
        {"2026-01-15", 1, "date"}, {"1/2/2026", 1, "date"}, {"15.01.2026", 1, "date"},
        {"1-2-26", 1, "date"}, {"2026-01", 1, "date"}, {"2026-01-15 12:00", 12, "missing"},
        {"1/2pi", 4, "1/(2*pi)"}, {"x / -2 pi", 8, "two ways"}, {"x^2pi", 4, "two ways"},
        {"2pi^2", 4, "(2*pi)^2"}, {"2 x", 3, "between '2' and 'x'"}, {"2m", 2, "no unit"},
        {"2(x)", 2, "'*'"}, {"0x10", 2, "missing"}, {"1.2.3", 1, "no number"},
        {"1e", 1, "no number"}, {".nan", 1, "'.'"}, {"~", 1, "'~'"}, {"x + 1e999", 5, "large"},
        {"x + 1e-999", 5, "small"}, {"a < b < c", 7, "a < b and b < c"}, {"a && b", 3, "'and'"},
        {"a || b", 3, "'or'"}, {"!a", 1, "'not'"}, {"a = b", 3, "'=='"}, {"a % b", 3, "mod("},
        {"0,5", 2, "with a point"}, {"2 * (1,5)", 7, "with a point"}, {"a, b", 2, "comma"},
        {"road(x", 5, "never closed"}, {"road(x,)", 8, "missing"},
        {"sin(1, 2)", 1, "takes 1 argument, not 2"}, {"if(a, b)", 1, "3 arguments, not 2"},
        {"max()", 1, "1 argument or more, not 0"}, {"mean(a, b)", 1, "1 argument, not 2"},
        {"max(a,)", 7, "missing"}, {"sin x", 1, "sin(...)"}, {"2 * (x + 1", 5, "never closed"},
        {"sin(x", 4, "never closed"}, {"x + 1)", 6, "closes no"}, {"1 + not x", 5, "brackets"},
        {"max(x - mean(x))", 9, "inside"}, {"\u03c0 \u2212 x\u00b2", 6, "'^2'"},
        {"\u03c9 * 2", 1, "'\u03c9'"}, {"a.b.c", 4, "'.'"},
    };
    // clang-format on
    for (size_t i = 0; i < COUNT(faults); i++)
        check_refused(faults[i].text, faults[i].column, faults[i].words);
}

static void test_inputs(void) {
    struct formula *formula = parse("a + max(centre.y * b) - min(a, last(t))");
    const struct formula_input *inputs = formula->inputs;
    CHECK(formula->input_count == 4 && !inputs[0].argument && !inputs[2].argument);
    CHECK(inputs[1].reduction == REDUCTION_MAX && inputs[1].column == 5);
    CHECK(inputs[3].reduction == REDUCTION_LAST && strcmp(inputs[3].name, "last") == 0);
    struct formula *argument = inputs[1].argument;
    CHECK(argument->input_count == 2 && strcmp(argument->inputs[0].name, "centre.y") == 0);
    CHECK(argument->inputs[1].column == 20);
    for (size_t i = 0; i < 4; i++)
        formula->inputs[i].place = i;
    argument->inputs[1].place = 3;
    const double values[] = {2, 30, 500, 7};
    CHECK(formula_value(formula, values) == 25 && formula_value(argument, values) == 14);
    CHECK(!formula_is_condition(formula));
    formula_free(formula);
    const char *const conditions[] = {"a < 1", "(not a)", "finite(a)", "a or b"};
    for (size_t i = 0; i < COUNT(conditions); i++) {
        CHECK(formula_is_condition(formula = parse(conditions[i])));
        formula_free(formula);
    }
    CHECK(formula_is_name("_a1") && !formula_is_name("1a") && !formula_is_name("a.b"));
    CHECK(!formula_is_name("") && !formula_reserves("gamma") && formula_reserves("deg"));
    CHECK(formula_reserves("and") && formula_reserves("rms") && formula_reserves("if"));
}

/* A call of anything else than a function is that of a curve, until its name is bound. */
static void test_calls(void) {
    // clang-format off
    const struct { const char *text; size_t misuse_column; const char *meant; } calls[] = {
        {"sqr(x)", 0, "'sqrt'"}, {"ln(x)", 0, "'log'"}, {"pow(a, b)", 8, "'a^b'"},
        {"raod(x, 3)", 0, "'road'"}, {"raod()", 6, "'road'"}, {"raod(x, 4)", 9, "'road'"},
        {"raod(x, 0.5)", 9, "'road'"}, {"raod(x, -1)", 9, "'road'"}, {"raod(x,1,1)", 10, "'road'"},
    };
    // clang-format on
    for (size_t i = 0; i < COUNT(calls); i++) {
        struct formula *formula = parse(calls[i].text);
        const struct formula_input *call = formula->inputs;
        struct error error = {""};
        CHECK(call->is_curve && call->column == 1 && call->misuse_column == calls[i].misuse_column);
        CHECK(formula_check_call(call, &error) == !calls[i].misuse_column);
        formula_refuse_call(call, (const char *[]){"road", NULL}, &error);
        CHECK(strstr(error.text, "did you mean") && strstr(error.text, calls[i].meant));
        formula_free(formula);
    }
}

static char *nest(const char *before, const char *after, size_t times) {
    char *text = memory_zeroed(times * (strlen(before) + strlen(after)) + 2, 1), *end = text;
    for (size_t i = 0; i < times; i++)
        end = stpcpy(end, before);
    end = stpcpy(end, "x");
    for (size_t i = 0; i < times; i++)
        end = stpcpy(end, after);
    return text;
}

static void test_limits(void) {
    const struct {
        const char *before, *after;
        size_t opens_at;
        double value;
    } levels[] = {
        {"(", ")", 1, 3},   {"abs(", ")", 4, 3}, {"-", "", 1, 3},
        {"not ", "", 1, 1}, {"1^", "", 2, 1},    {"x or x and x < x + x * if(x, x, ", ")", 26, 1},
    };
    for (size_t i = 0; i < COUNT(levels); i++) {
        char *text = nest(levels[i].before, levels[i].after, FORMULA_MAX_DEPTH);
        CHECK(value_of(text) == levels[i].value);
        free(text);
        text = nest(levels[i].before, levels[i].after, FORMULA_MAX_DEPTH + 1);
        check_refused(text, FORMULA_MAX_DEPTH * strlen(levels[i].before) + levels[i].opens_at,
                      "at most 100 deep");
        free(text);
    }
    char *text = nest("x+", "", FORMULA_MAX_BYTES / 2 - 1);
    CHECK(value_of(text) == 1.5 * FORMULA_MAX_BYTES);
    free(text);
    check_refused(text = nest("x+", "", FORMULA_MAX_BYTES / 2), 1, "at most 100000 bytes");
    free(text);
}

int main(void) {
    test_exact_values();
    test_functions();
    test_numbers_keep_their_bits();
    test_faults();
    test_inputs();
    test_calls();
    test_limits();
    return check_report();
}
