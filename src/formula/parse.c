/* The grammar, by recursive descent. From the loosest bond to the tightest: or, and, not,
 * comparisons, sums, products, signs, powers. */
#include "formula/build.h"
#include "formula/number.h"
#include "formula/token.h"
#include "formula/words.h"
#include "util/memory.h"

#include <string.h>
#include <strings.h>

struct parser {
    struct token token, previous;
    struct formula *formula;
    int depth;
    struct error *error;
};

/* A fault is reported at the parser's token. */
#define FAIL_AT(parser, at, ...) ((parser)->token.column = (at), FAIL((parser)->error, __VA_ARGS__))

typedef bool rule(struct parser *parser);
static rule parse_or, parse_signed;

static bool advance(struct parser *parser) {
    parser->previous = parser->token;
    return token_next(&parser->token, parser->error);
}

static bool is_operator(const struct token *token, enum operation first, enum operation last) {
    return token->kind == TOKEN_OPERATOR && token->operation >= first && token->operation <= last;
}

static bool is_pi(const struct token *token) {
    return token->kind == TOKEN_NAME && token->length == 2 &&
           (strncasecmp(token->start, "pi", 2) == 0 || strncmp(token->start, "\u03c0", 2) == 0);
}

static struct phrase quote(const struct token *token) {
    struct phrase phrase = {""};
    text_append(&phrase, "'%.*s'", (int)size_min(token->length, 64), token->start);
    return phrase;
}

/* Passes the token that opens a level, and applies the rule inside it. */
static bool descend(struct parser *parser, rule *inside) {
    if (parser->depth == FORMULA_MAX_DEPTH)
        return FAIL(parser->error,
                    "a formula may nest brackets, functions, signs and powers at most %d deep",
                    FORMULA_MAX_DEPTH);
    parser->depth++;
    const bool ok = advance(parser) && inside(parser);
    parser->depth--;
    return ok;
}

/* For a token that cannot follow a complete value. */
static bool refuse_after_value(struct parser *parser) {
    const struct token *token = &parser->token, *previous = &parser->previous;
    const bool after_number = previous->kind == TOKEN_NUMBER;
    if (token->kind == TOKEN_CLOSE)
        return FAIL(parser->error, "this ')' closes no bracket");
    if (token->kind == TOKEN_COMMA && after_number && token->start[1] >= '0' &&
        token->start[1] <= '9')
        return FAIL(parser->error, "write decimals with a point, as in 0.5, and a list as [1, 2]");
    if (token->kind == TOKEN_COMMA)
        return FAIL(parser->error, "a comma belongs between the arguments of a function");
    if (after_number && is_pi(token))
        return FAIL(parser->error, "this can be read in two ways; write 1/(2*pi) or 1/2*pi");
    return FAIL(parser->error, "an operator such as '*' is missing between %s and %s%s",
                quote(previous).text, quote(token).text,
                after_number && token->kind == TOKEN_NAME ? "; numbers are in SI, with no unit"
                                                          : "");
}

static bool close_bracket(struct parser *parser, size_t opened_at) {
    if (parser->token.kind == TOKEN_END)
        return FAIL_AT(parser, opened_at, "this '(' is never closed");
    return parser->token.kind == TOKEN_CLOSE ? advance(parser) : refuse_after_value(parser);
}

/* Makes an input of the argument that starts at this node and this input. */
static bool reduce(struct parser *parser, struct formula_input call, size_t first_node,
                   size_t first_input) {
    struct formula *formula = parser->formula;
    for (size_t i = first_input; i < formula->input_count; i++)
        if (formula->inputs[i].argument)
            return FAIL_AT(parser, formula->inputs[i].column,
                           "the reduction %s cannot be inside the reduction %s",
                           formula->inputs[i].name, call.name);
    call.name = memory_must(strdup(call.name));
    call.reduction = (enum reduction)formula_find_reduction(call.name);
    call.argument = build_split(formula, first_node, first_input);
    build_input(formula, call);
    return true;
}

static bool parse_argument(struct parser *parser) {
    return (parser->previous.kind == TOKEN_OPEN && parser->token.kind == TOKEN_CLOSE) ||
           parse_or(parser);
}

static bool is_order(const struct formula *formula, size_t first_node) {
    const struct formula_node *node = &formula->nodes[first_node];
    return formula->node_count == first_node + 1 && node->operation == OPERATION_NUMBER &&
           node->number >= 0 && node->number < CURVE_ORDERS && node->number == floor(node->number);
}

/* Only whoever binds the name can tell a misused curve from an unknown function, so any arguments
 * pass here. */
static bool parse_curve(struct parser *parser, struct formula_input call) {
    struct formula *formula = parser->formula;
    const size_t input = formula->input_count, opened_at = parser->token.column;
    call.name = memory_must(strdup(call.name));
    call.is_curve = true;
    build_input(formula, call);
    unsigned count = 0;
    do {
        const size_t first_node = formula->node_count, after = parser->token.column + 1;
        const size_t column = after + strspn(parser->token.start + 1, " ");
        if (!descend(parser, parse_argument))
            return false;
        const bool missing = formula->node_count == first_node;
        if (missing)
            build_number(formula, NAN);
        if (++count > 2)
            build_operation(formula, OPERATION_ADD);
        if (missing || count > 2 || (count == 2 && !is_order(formula, first_node)))
            formula->inputs[input].misuse_column = column;
    } while (parser->token.kind == TOKEN_COMMA);
    if (count == 1)
        build_number(formula, 0);
    build_operation(formula, OPERATION_CURVE);
    return close_bracket(parser, opened_at);
}

/* min and max are reductions of one argument, and functions of any greater number. */
static bool parse_call(struct parser *parser, struct formula_input call) {
    const int function = formula_find_function(call.name);
    const bool reduces = formula_find_reduction(call.name) >= 0, chains = reduces && function >= 0;
    if (function < 0 && !reduces)
        return parse_curve(parser, call);
    struct formula *formula = parser->formula;
    const size_t first_node = formula->node_count, first_input = formula->input_count;
    const size_t opened_at = parser->token.column;
    const unsigned wanted = reduces ? 1 : formula_operations[function].operand_count;
    unsigned count = 0;
    do {
        if (!descend(parser, parse_argument))
            return false;
        count += formula->node_count > first_node;
        if (chains && count > 1)
            build_operation(formula, (enum operation)function);
    } while (parser->token.kind == TOKEN_COMMA);
    if (!close_bracket(parser, opened_at))
        return false;
    if (chains && count > 1)
        return true;
    if (count != wanted)
        return FAIL_AT(parser, call.column, "%s takes %s%s, not %u", call.name,
                       text_count(wanted, "argument").text, chains ? " or more" : "", count);
    if (reduces)
        return reduce(parser, call, first_node, first_input);
    build_operation(formula, (enum operation)function);
    return true;
}

static bool parse_named(struct parser *parser, struct formula_input input) {
    const double constant = formula_find_constant(input.name);
    if (!isnan(constant)) {
        build_number(parser->formula, constant);
        return true;
    }
    if (parser->token.kind == TOKEN_OPEN)
        return parse_call(parser, input);
    if (formula_reserves(input.name))
        return FAIL_AT(parser, input.column, "%s is a function; write %s(...)", input.name,
                       input.name);
    input.name = memory_must(strdup(input.name));
    build_input(parser->formula, input);
    return true;
}

static bool parse_value(struct parser *parser) {
    const struct token token = parser->token;
    if (token.kind == TOKEN_NUMBER) {
        build_number(parser->formula, token.number);
        return advance(parser);
    }
    if (token.kind == TOKEN_OPEN)
        return descend(parser, parse_or) && close_bracket(parser, token.column);
    if (token.kind == TOKEN_NAME) {
        char *name = memory_must(strndup(token.start, token.length));
        const bool ok =
            advance(parser) &&
            parse_named(parser, (struct formula_input){.name = name, .column = token.column});
        free(name);
        return ok;
    }
    if (is_operator(&token, OPERATION_NOT, OPERATION_NOT))
        return FAIL(parser->error, "'not' needs brackets here, as in (not x)");
    if (token.kind != TOKEN_END)
        return FAIL(parser->error, "a number, a name or '(' is missing before %s",
                    quote(&token).text);
    if (parser->previous.length == 0)
        return FAIL(parser->error, "the formula is empty");
    return FAIL(parser->error, "a number, a name or '(' is missing after %s",
                quote(&parser->previous).text);
}

static bool emit(struct parser *parser, enum operation operation) {
    build_operation(parser->formula, operation);
    return true;
}

static bool parse_signed(struct parser *parser) {
    if (is_operator(&parser->token, OPERATION_ADD, OPERATION_ADD))
        return descend(parser, parse_signed);
    if (is_operator(&parser->token, OPERATION_SUBTRACT, OPERATION_SUBTRACT))
        return descend(parser, parse_signed) && emit(parser, OPERATION_NEGATE);
    if (!parse_value(parser))
        return false;
    return !is_operator(&parser->token, OPERATION_POWER, OPERATION_POWER) ||
           (descend(parser, parse_signed) && emit(parser, OPERATION_POWER));
}

/* 2pi is one factor, unless a division or a power would leave its meaning in doubt. */
static bool parse_factor(struct parser *parser) {
    const bool divides = is_operator(&parser->previous, OPERATION_DIVIDE, OPERATION_DIVIDE);
    const struct formula *formula = parser->formula;
    const size_t first_node = formula->node_count;
    if (!parse_signed(parser))
        return false;
    if (divides || parser->previous.kind != TOKEN_NUMBER || !is_pi(&parser->token))
        return true;
    for (size_t n = first_node + 1; n < formula->node_count; n++)
        if (formula->nodes[n].operation != OPERATION_NEGATE)
            return true;
    if (!parse_value(parser))
        return false;
    if (is_operator(&parser->token, OPERATION_POWER, OPERATION_POWER))
        return FAIL(parser->error, "this can be read in two ways; write (2*pi)^2 or 2*pi^2");
    return emit(parser, OPERATION_MULTIPLY);
}

/* Operands with any of the operations from `first` to `last` between them, left to right. */
static bool parse_chain(struct parser *parser, rule *operand, enum operation first,
                        enum operation last) {
    bool ok = operand(parser);
    while (ok && is_operator(&parser->token, first, last)) {
        const enum operation operation = parser->token.operation;
        ok = advance(parser) && operand(parser) && emit(parser, operation);
    }
    return ok;
}

static bool parse_product(struct parser *parser) {
    return parse_chain(parser, parse_factor, OPERATION_MULTIPLY, OPERATION_DIVIDE);
}

static bool parse_sum(struct parser *parser) {
    return parse_chain(parser, parse_product, OPERATION_ADD, OPERATION_SUBTRACT);
}

static bool parse_comparison(struct parser *parser) {
    if (!parse_sum(parser))
        return false;
    if (!is_operator(&parser->token, OPERATION_LESS, OPERATION_UNEQUAL))
        return true;
    const enum operation operation = parser->token.operation;
    if (!advance(parser) || !parse_sum(parser))
        return false;
    if (is_operator(&parser->token, OPERATION_LESS, OPERATION_UNEQUAL))
        return FAIL(parser->error, "comparisons cannot be chained; write a < b and b < c");
    return emit(parser, operation);
}

static bool parse_not(struct parser *parser) {
    if (is_operator(&parser->token, OPERATION_NOT, OPERATION_NOT))
        return descend(parser, parse_not) && emit(parser, OPERATION_NOT);
    return parse_comparison(parser);
}

static bool parse_and(struct parser *parser) {
    return parse_chain(parser, parse_not, OPERATION_AND, OPERATION_AND);
}

static bool parse_or(struct parser *parser) {
    return parse_chain(parser, parse_and, OPERATION_OR, OPERATION_OR);
}

static bool parse_text(struct parser *parser, const char *text) {
    if (strnlen(text, FORMULA_MAX_BYTES + 1) > FORMULA_MAX_BYTES)
        return FAIL(parser->error, "a formula may have at most %d bytes", FORMULA_MAX_BYTES);
    double number;
    if (number_read(text, &number)) {
        build_number(parser->formula, number);
        return true;
    }
    if (number_is_date(text))
        return FAIL(parser->error, "this looks like a date; if it is arithmetic, put spaces "
                                   "around the operators");
    return advance(parser) && parse_or(parser) &&
           (parser->token.kind == TOKEN_END || refuse_after_value(parser));
}

struct formula *formula_parse(const char *text, size_t *column, struct error *error) {
    struct parser parser = {
        .token = {.start = text, .column = 1},
        .formula = memory_zeroed(1, sizeof *parser.formula),
        .error = error,
    };
    if (!parse_text(&parser, text)) {
        *column = parser.token.column;
        formula_free(parser.formula);
        return NULL;
    }
    build_finish(parser.formula);
    return parser.formula;
}
