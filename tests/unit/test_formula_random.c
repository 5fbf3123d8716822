/* Random formulas, whose text and value are made together. The text has only the brackets that the
 * documented precedence needs. */
#include "formula/formula.h"
#include "unit/check.h"
#include "util/text.h"

#include <gsl/gsl_rng.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAMES = 3,    /* a, b and c; the last is constant over a block */
    POINTS = 301, /* more than a block, and no whole number of vectors */
};

enum bond {
    OR,
    AND,
    NOT,
    COMPARISON,
    SUM,
    PRODUCT,
    SIGN,
    POWER,
    ATOM
};

struct term {
    struct phrase text;
    enum bond bond;
    double values[POINTS];
};

static gsl_rng *generator;
static double inputs[NAMES][POINTS];

static double truth(double value) {
    return value != 0 && !isnan(value);
}

static double power(double a, double b) {
    return b == 2 ? a * a : (double)powl(a, b);
}

/* X(text before, between and after, bond, the least bonds of both sides, value) */
// clang-format off
#define FORMS(X)                                                                                   \
    X("", " or ", "", OR, OR, AND, fmax(truth(a), truth(b)))                                       \
    X("", " and ", "", AND, AND, NOT, truth(a) * truth(b))                                         \
    X("not ", NULL, "", NOT, NOT, OR, 1 - truth(a))                                                \
    X("", "<", "", COMPARISON, SUM, SUM, a < b)                                                    \
    X("", " >= ", "", COMPARISON, SUM, SUM, a >= b)                                                \
    X("", "!=", "", COMPARISON, SUM, SUM, a != b)                                                  \
    X("", "+", "", SUM, SUM, PRODUCT, a + b)                                                       \
    X("", " - ", "", SUM, SUM, PRODUCT, a - b)                                                     \
    X("", " * ", "", PRODUCT, PRODUCT, SIGN, a * b)                                                \
    X("", " / ", "", PRODUCT, PRODUCT, SIGN, a / b)                                                \
    X("-", NULL, "", SIGN, SIGN, OR, -a)                                                           \
    X("", NULL, "^2", POWER, ATOM, OR, a * a)                                                      \
    X("", NULL, "**1.3^a", POWER, ATOM, OR, power(a, power(1.3, inputs[0][i])))                    \
    X("1.5^", NULL, "", POWER, SIGN, OR, power(1.5, a))                                            \
    X("tanh(", NULL, ")", ATOM, OR, OR, (double)tanhl(a))                                          \
    X("sqrt(", NULL, ")", ATOM, OR, OR, sqrt(a))                                                   \
    X("atan2(", ", ", ")", ATOM, OR, OR, (double)atan2l(a, b))                                     \
    X("max(", ",", ")", ATOM, OR, OR, isnan(a) || isnan(b) ? NAN : a >= b ? a : b)                 \
    X("if(", ", ", ", c)", ATOM, OR, OR, truth(a) ? b : inputs[2][i])

static const struct form {
    const char *before, *between, *after;
    enum bond bond, left, right;
} forms[] = {
#define X(before, between, after, bond, left, right, value) {before, between, after, bond, left, right},
    FORMS(X)
#undef X
};

static double value_of(size_t form, double a, double b, size_t i) {
#define X(before, between, after, bond, left, right, value) if (form-- == 0) return value;
    FORMS(X)
#undef X
    return NAN;
}
// clang-format on

static void append(struct term *term, const struct term *part, enum bond least) {
    text_append(&term->text, part->bond < least ? "(%s)" : "%s", part->text.text);
}

static struct term random_term(int depth) {
    struct term term = {.bond = ATOM};
    if (depth == 0 || gsl_rng_uniform_int(generator, 8) == 0) {
        const size_t name = gsl_rng_uniform_int(generator, NAMES + 1);
        const double number = (double)gsl_rng_uniform_int(generator, 13) / 4;
        if (name < NAMES)
            text_append(&term.text, "%c", "abc"[name]);
        else
            text_append(&term.text, "%g", number);
        for (size_t i = 0; i < POINTS; i++)
            term.values[i] = name < NAMES ? inputs[name][i] : number;
        return term;
    }
    const size_t index = gsl_rng_uniform_int(generator, sizeof forms / sizeof *forms);
    const struct form *form = &forms[index];
    const struct term left = random_term(depth - 1),
                      right = form->between ? random_term(depth - 1) : left;
    term.bond = form->bond;
    text_append(&term.text, "%s", form->before);
    append(&term, &left, form->left);
    if (form->between) {
        text_append(&term.text, "%s", form->between);
        append(&term, &right, form->right);
    }
    text_append(&term.text, "%s", form->after);
    for (size_t i = 0; i < POINTS; i++)
        term.values[i] = value_of(index, left.values[i], right.values[i], i);
    return term;
}

static bool agrees(const struct term *term) {
    size_t column;
    struct error error;
    struct formula *formula = formula_parse(term->text.text, &column, &error);
    if (!formula)
        return false;
    for (size_t i = 0; i < formula->input_count; i++)
        formula->inputs[i].place = (size_t)(formula->inputs[i].name[0] - 'a');
    const struct formula_column columns[] = {{inputs[0], 0}, {inputs[1], 0}, {NULL, inputs[2][0]}};
    double block[POINTS];
    formula_values(formula, columns, POINTS, block);
    bool ok = true;
    for (size_t i = 0; i < POINTS; i++) {
        const double value =
            formula_value(formula, (double[]){inputs[0][i], inputs[1][i], inputs[2][i]});
        ok &= isnan(value) ? isnan(term->values[i]) && isnan(block[i])
                           : value == term->values[i] && value == block[i];
        ok &= !signbit(value) == !signbit(block[i]);
    }
    formula_free(formula);
    return ok;
}

/* Half of the angles are the doubles nearest to a multiple of pi/2, where reducing them cancels
 * most. */
static void test_sine_and_cosine(void) {
    size_t column;
    struct error error;
    struct formula *sine = formula_parse("sin(a)", &column, &error),
                   *cosine = formula_parse("cos(a)", &column, &error);
    long double worst = 0; /* in units of the last place */
    for (int round = 0; round < 100000; round++) {
        double angle = (round & 1 ? -1 : 1) * pow(10, 9 * gsl_rng_uniform(generator) - 2);
        if (round & 2)
            angle = (double)(ceil(angle) * M_PI_2l);
        const long double exact[] = {sinl(angle), cosl(angle)};
        const double got[] = {formula_value(sine, &angle), formula_value(cosine, &angle)};
        for (int k = 0; k < 2; k++)
            if (got[k] != exact[k])
                worst = fmaxl(worst, ldexpl(fabsl(got[k] - exact[k]), 52 - ilogbl(exact[k])));
    }
    CHECK_NEAR((double)worst, 0.5, 0.01);
    formula_free(sine);
    formula_free(cosine);
}

int main(void) {
    generator = gsl_rng_alloc(gsl_rng_mt19937);
    const double special[] = {0, 1, -1, 2, NAN, INFINITY};
    for (size_t i = 0; i < POINTS; i++) {
        inputs[0][i] = i < 36 ? special[i / 6] : 6 * gsl_rng_uniform(generator) - 3;
        inputs[1][i] = i < 36 ? special[i % 6] : 6 * gsl_rng_uniform(generator) - 3;
        inputs[2][i] = 0.7;
    }
    for (int round = 0; round < 1000; round++) {
        const struct term term = random_term(1 + round % 5);
        if (!CHECK(agrees(&term)))
            fprintf(stderr, "    %s\n", term.text.text);
    }
    test_sine_and_cosine();
    gsl_rng_free(generator);
    return check_report();
}
