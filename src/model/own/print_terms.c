#include "model/own/print_terms.h"

#include "util/memory.h"

/* One for each term, and then one for each term's wave. */
struct printed {
    unsigned uses;
    size_t constant; /* its place in k[], from 1 */
    bool done;
};

/* $ is the next operand, # a call's track and @ its order. The rest are functions of
 * solve/elementary.h, solve/waves.h or the kernel_*.h. */
static const char *const forms[OPERATION_COUNT] = {
    [OPERATION_ADD] = "$ + $",
    [OPERATION_SUBTRACT] = "$ - $",
    [OPERATION_MULTIPLY] = "$ * $",
    [OPERATION_DIVIDE] = "$ / $",
    [OPERATION_POWER] = "wide_pow($, $)",
    [OPERATION_SQUARE] = "own_square($)",
    [OPERATION_NEGATE] = "-$",
    [OPERATION_LESS] = "own_truth($ < $)",
    [OPERATION_AT_MOST] = "own_truth($ <= $)",
    [OPERATION_GREATER] = "own_truth($ > $)",
    [OPERATION_AT_LEAST] = "own_truth($ >= $)",
    [OPERATION_EQUAL] = "own_truth($ == $)",
    [OPERATION_UNEQUAL] = "own_truth($ != $)",
    [OPERATION_AND] = "own_truth(own_holds($) & own_holds($))",
    [OPERATION_OR] = "own_truth(own_holds($) | own_holds($))",
    [OPERATION_NOT] = "own_truth(~own_holds($))",
    [OPERATION_SIN] = "own_sin($)",
    [OPERATION_COS] = "own_cos($)",
    [OPERATION_TAN] = "wide_tan($)",
    [OPERATION_ASIN] = "wide_asin($)",
    [OPERATION_ACOS] = "wide_acos($)",
    [OPERATION_ATAN] = "wide_atan($)",
    [OPERATION_ATAN2] = "wide_atan2($, $)",
    [OPERATION_SINH] = "wide_sinh($)",
    [OPERATION_COSH] = "wide_cosh($)",
    [OPERATION_TANH] = "wide_tanh($)",
    [OPERATION_EXP] = "wide_exp($)",
    [OPERATION_LOG] = "wide_log($)",
    [OPERATION_LOG10] = "wide_log10($)",
    [OPERATION_SQRT] = "wide_sqrt($)",
    [OPERATION_ABS] = "wide_abs($)",
    [OPERATION_SIGN] = "own_sign($)",
    [OPERATION_FLOOR] = "wide_floor($)",
    [OPERATION_MOD] = "wide_mod($, $)",
    [OPERATION_HYPOT] = "wide_hypot($, $)",
    [OPERATION_MIN] = "own_min($, $)",
    [OPERATION_MAX] = "own_max($, $)",
    [OPERATION_FINITE] = "own_truth(own_is_finite($))",
    [OPERATION_IF] = "wide_select(own_holds($), $, $)",
    [OPERATION_CURVE] = "own_curve_anywhere($, $, @)",
};

struct statement {
    const char *form;
    unsigned count;
    int operands[NODE_MAX_OPERANDS];
};

void printer_start(struct printer *printer, const struct plan *plan, FILE *out) {
    const size_t count = plan->terms.count;
    *printer = (struct printer){.plan = plan, .out = out};
    printer->constants = memory_zeroed(count, sizeof *printer->constants);
    printer->each = memory_zeroed(2 * count, sizeof *printer->each);
    printer->stack = memory_zeroed(2 * count, sizeof *printer->stack);
    /* What watches a given term does not count, so that watching it changes none of its bits. */
    for (size_t i = 0; i < count; i++) {
        const struct term *term = &plan->terms.each[i];
        for (unsigned k = 0; k < term_operand_count(term); k++)
            printer->each[term->operands[k]].uses +=
                i < plan->given_count || (size_t)term->operands[k] >= plan->given_count;
    }
}

void printer_free(struct printer *printer) {
    free(printer->constants);
    free(printer->each);
    free(printer->stack);
}

void printer_forget(struct printer *printer) {
    for (size_t i = 0; i < 2 * printer->plan->terms.count; i++)
        printer->each[i].done = false;
}

int printer_wave(const struct printer *printer, int angle) {
    return (int)printer->plan->terms.count + angle;
}

/* Negative for what is no wave. */
static int angle_of(const struct printer *printer, int index) {
    return index - (int)printer->plan->terms.count;
}

static bool is_at_hand(const struct printer *printer, int index) {
    if (angle_of(printer, index) >= 0)
        return printer->each[index].done;
    const struct term *term = &printer->plan->terms.each[index];
    return printer->each[index].done || term->operation >= OPERATION_COUNT ||
           (!printer->in_setup && !(term->reads & READS_MOTION));
}

static void print_number(FILE *out, double number) {
    if (isfinite(number))
        fprintf(out, "wide_all(%a)", number);
    else
        fprintf(out, "wide_all(%s)", isnan(number) ? "NAN" : number > 0 ? "INFINITY" : "-INFINITY");
}

static const char *owner(const struct printer *printer) {
    return printer->abreast ? "at[i]." : "";
}

void printer_name(struct printer *printer, int term) {
    const struct term *each = angle_of(printer, term) < 0 ? &printer->plan->terms.each[term] : NULL;
    struct printed *printed = &printer->each[term];
    if (each && each->operation == OPERATION_NUMBER) {
        print_number(printer->out, each->number);
    } else if (each && each->reads == READS_PARAM && !printer->in_setup) {
        if (!printed->constant) {
            printer->constants[printer->constant_count++] = term;
            printed->constant = printer->constant_count;
        }
        fprintf(printer->out, "%sk[%zu]", owner(printer), printed->constant - 1);
    } else if (!each || each->operation != OPERATION_INPUT) {
        fprintf(printer->out, "v%d%s", term, printer->abreast ? "[i]" : "");
    } else if (each->reads == READS_TIME) {
        fprintf(printer->out, "%st", owner(printer));
    } else {
        fprintf(printer->out, "%s%s[%u]", owner(printer),
                each->reads == READS_PARAM   ? "p"
                : each->reads == READS_STATE ? "y"
                                             : "rate",
                each->input);
    }
}

void printer_indent(struct printer *printer) {
    fputs(printer->abreast ? "    FOR_EACH_VECTOR(i, ABREAST) " : "    ", printer->out);
}

static bool can_fuse(const struct printer *printer, int index) {
    const struct term *term = &printer->plan->terms.each[index];
    return (term->operation == OPERATION_MULTIPLY || term->operation == OPERATION_SQUARE) &&
           term->reads & READS_MOTION && printer->each[index].uses == 1;
}

static struct statement wave_statement(const struct printer *printer, int angle) {
    const struct term *term = &printer->plan->terms.each[angle];
    if (printer->plan->angles[angle] != ANGLE_COMPOUND)
        return (struct statement){"wave_of($)", 1, {angle}};
    return (struct statement){
        term->operation == OPERATION_ADD ? "wave_sum($, $)" : "wave_difference($, $)",
        2,
        {printer_wave(printer, term->operands[0]), printer_wave(printer, term->operands[1])}};
}

/* Whether a sum is fused depends on the term alone, so it has the same bits in every function. */
static struct statement statement_of(const struct printer *printer, int index) {
    static const char *const fused[2][2] = {{"wide_fma($, $, $)", "wide_fma($, $, $)"},
                                            {"wide_fma($, $, -$)", "wide_fnma($, $, $)"}};
    if (angle_of(printer, index) >= 0)
        return wave_statement(printer, angle_of(printer, index));
    const struct plan *plan = printer->plan;
    const struct term *term = &plan->terms.each[index];
    const int *operands = term->operands;
    const bool subtracts = term->operation == OPERATION_SUBTRACT;
    const bool exact = (size_t)index < plan->given_count && plan->exact[index];
    if (term->operation == OPERATION_CURVE && plan_find_track(plan, term) >= 0)
        return (struct statement){
            "own_curve(OWN_TRACK(k, #), $, $, @)", 2, {operands[0], operands[1]}};
    const enum angle way = plan_way_to(plan, index);
    const bool sine = term->operation == OPERATION_SIN;
    if (way == ANGLE_LONE)
        return (struct statement){sine ? "wide_sin($)" : "wide_cos($)", 1, {operands[0]}};
    if (way != ANGLE_PLAIN)
        return (struct statement){
            sine ? "$.sine" : "$.cosine", 1, {printer_wave(printer, operands[0])}};
    for (int k = 1; k >= 0 && !exact && (subtracts || term->operation == OPERATION_ADD); k--) {
        const struct term *product = &plan->terms.each[operands[k]];
        const int second = product->operands[product->operation == OPERATION_MULTIPLY];
        if (can_fuse(printer, operands[k]))
            return (struct statement){
                fused[subtracts][k], 3, {product->operands[0], second, operands[1 - k]}};
    }
    return (struct statement){
        forms[term->operation], term_operand_count(term), {operands[0], operands[1], operands[2]}};
}

static void print_anchored(struct printer *printer, int angle) {
    FILE *out = printer->out;
    const int wave = printer_wave(printer, angle);
    int anchor = 0;
    while (printer->plan->paired[anchor] != angle)
        anchor++;
    if (printer->abreast) {
        fprintf(out, "    wide a%d[ABREAST];\n    struct wave v%d[ABREAST];\n", wave, wave);
        printer_indent(printer);
        fprintf(out, "a%d[i] = ", wave);
        printer_name(printer, angle);
        fprintf(out, ";\n    own_waves(inner, at, %d, a%d, v%d);\n", anchor, wave, wave);
    } else {
        fprintf(out, "    const struct wave v%d = own_wave(inner, anchors, %d, ", wave, anchor);
        printer_name(printer, angle);
        fputs(");\n", out);
    }
}

static void print_statement(struct printer *printer, int index, const struct statement *statement) {
    const struct term *terms = printer->plan->terms.each;
    const int *operand = statement->operands, angle = angle_of(printer, index);
    printer->each[index].done = true;
    if (angle >= 0 && printer->anchored && printer->plan->angles[angle] == ANGLE_PAIRED) {
        print_anchored(printer, angle);
        return;
    }
    const char *type = angle >= 0 ? "struct wave" : "wide";
    if (printer->abreast) {
        fprintf(printer->out, "    %s v%d[ABREAST];\n", type, index);
        printer_indent(printer);
        fprintf(printer->out, "v%d[i] = ", index);
    } else {
        fprintf(printer->out, "    const %s v%d = ", type, index);
    }
    for (const char *c = statement->form; *c; c++)
        if (*c == '$')
            printer_name(printer, *operand++);
        else if (*c == '#')
            fprintf(printer->out, "%d", plan_find_track(printer->plan, &terms[index]));
        else if (*c == '@')
            fprintf(printer->out, "%d", (int)terms[terms[index].operands[2]].number);
        else
            fputc(*c, printer->out);
    fputs(";\n", printer->out);
    printer->statements += angle < 0;
}

/* Depth first, which keeps few values alive, and without recursion, since lets may chain deeply. */
void printer_compute(struct printer *printer, int term) {
    size_t depth = 0;
    if (!is_at_hand(printer, term))
        printer->stack[depth++] = term;
    while (depth > 0) {
        const int top = printer->stack[depth - 1];
        const struct statement statement = statement_of(printer, top);
        unsigned k = 0;
        while (k < statement.count && is_at_hand(printer, statement.operands[k]))
            k++;
        if (k < statement.count) {
            printer->stack[depth++] = statement.operands[k];
        } else {
            print_statement(printer, top, &statement);
            depth--;
        }
    }
}

void printer_assign(struct printer *printer, const char *array, size_t index, int term) {
    printer_compute(printer, term);
    printer_indent(printer);
    fprintf(printer->out, "%s%s[%zu] = ", owner(printer), array, index);
    printer_name(printer, term);
    fputs(";\n", printer->out);
}
