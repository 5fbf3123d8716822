/* The input is a formula. */
#include "fuzz/fuzz.h"

#include "curve/spline.h"
#include "formula/formula.h"
#include "util/memory.h"
#include "util/utf8.h"

#include <string.h>

enum {
    PLACES = 3,
    POINTS = 5,
};

static const struct curves *some_curves(void) {
    static const double x[] = {-2, 0, 0.5, 2}, y[] = {1, -1, 3, 1};
    static const struct curve *each[2];
    static const struct curves curves = {.count = 2, .each = each};
    for (size_t i = 0; i < 2; i++)
        if (!each[i])
            each[i] = spline_create(x, y, 4, i);
    return &curves;
}

/* Gives whether its arguments are a curve's. */
static bool bind_curve(struct formula_input *call, size_t length) {
    struct error error = {""};
    formula_refuse_call(call, (const char *[]){"road", NULL}, &error);
    require(*error.text && utf8_is_valid(error.text) && call->misuse_column <= length);
    call->curves = some_curves();
    call->choice = (double)call->place;
    call->place = FORMULA_NO_PLACE;
    return formula_check_call(call, &error);
}

/* Both evaluators give the same bits, and a condition gives 0 or 1. */
static void evaluate(struct formula *formula, size_t length, bool in_reduction) {
    static const double first[POINTS] = {0, -1.5, 1e300, NAN, 2},
                        second[POINTS] = {-0.0, 3, -INFINITY, 1, 1e-310};
    const struct formula_column columns[PLACES] = {{first, 0}, {second, 0}, {NULL, 0.5}};
    for (size_t i = 0; i < formula->input_count; i++) {
        struct formula_input *input = &formula->inputs[i];
        require(input->column > (i ? input[-1].column : 0) && input->column <= length);
        require(!input->argument || !in_reduction);
        input->place = (unsigned char)input->name[0] % PLACES;
        if (input->is_curve && !bind_curve(input, length))
            return;
        if (input->argument)
            evaluate(input->argument, length, true);
    }
    double block[POINTS];
    formula_values(formula, columns, POINTS, block);
    for (size_t i = 0; i < POINTS; i++) {
        const double value = formula_value(formula, (double[]){first[i], second[i], 0.5});
        require(isnan(value) ? isnan(block[i]) : value == block[i]);
        require(!signbit(value) == !signbit(block[i]));
        require(!formula_is_condition(formula) || value == 0 || value == 1);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = memory_must(strndup(size ? (const char *)data : "", size));
    size_t column = 0;
    struct error error = {""};
    struct formula *formula = formula_parse(text, &column, &error);
    if (formula) {
        evaluate(formula, strlen(text), false);
    } else {
        require(column >= 1 && column <= strlen(text) + 1);
        require(*error.text && !strchr(error.text, '\n') && utf8_is_valid(error.text));
    }
    formula_free(formula);
    free(text);
    return 0;
}
