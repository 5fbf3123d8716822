#include "formula/token.h"

#include "formula/number.h"
#include "formula/words.h"

#include <string.h>

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static bool take(struct token *token, enum token_kind kind, size_t length) {
    token->kind = kind;
    token->length = length;
    return true;
}

static bool take_operator(struct token *token, enum operation operation, size_t length) {
    token->operation = operation;
    return take(token, TOKEN_OPERATOR, length);
}

static bool read_number(struct token *token, struct error *error) {
    const char *end = token->start;
    const bool ok = number_read_decimal(&end, &token->number);
    const int length = (int)(end - token->start), shown = length < 40 ? length : 40;
    if (!ok || (*end >= '0' && *end <= '9'))
        return FAIL(error, "'%.*s' is no number; write one as in 1500, 0.25 or 1e-3", shown,
                    token->start);
    if (!isfinite(token->number))
        return FAIL(error, "%.*s is too %s for a double", shown, token->start,
                    isnan(token->number) ? "small" : "large");
    return take(token, TOKEN_NUMBER, (size_t)length);
}

/* A name may have one part, as centre.y has. */
static bool read_word(struct token *token) {
    const char *at = token->start;
    size_t length = formula_name_length(at);
    if (at[length] == '.' && formula_name_length(at + length + 1))
        length += 1 + formula_name_length(at + length + 1);
    for (enum operation word = OPERATION_AND; word <= OPERATION_NOT; word++)
        if (length == strlen(formula_operations[word].spelling) &&
            starts_with(at, formula_operations[word].spelling))
            return take_operator(token, word, length);
    return take(token, TOKEN_NAME, length);
}

static bool refuse_sign(const char *at, struct error *error) {
    static const char *const advice[][2] = {
        {"&&", "write 'and'"},
        {"&", "write 'and'"},
        {"||", "write 'or'"},
        {"|", "write 'or', or abs(x)"},
        {"!", "write 'not', or '!=' to compare"},
        {"=<", "write '<='"},
        {"=>", "write '>='"},
        {"=", "write '==' to compare"},
        {"%", "write mod(a, b) for a remainder, or 0.05 for 5%"},
        {"?", "write if(condition, a, b)"},
        {"[", "use round brackets, and name a vector's part as in centre.y"},
        {"{", "use round brackets"},
        {";", "put commas between arguments"},
        {"\u00d7", "write '*'"},
        {"\u00b7", "write '*'"},
        {"\u00f7", "write '/'"},
        {"\u2013", "write '-'"},
        {"\u00b2", "write '^2'"},
        {"\u00b3", "write '^3'"},
        {"\u00b0", "write '* deg'"},
        {"\u2264", "write '<='"},
        {"\u2265", "write '>='"},
        {"\u2260", "write '!='"},
        {"\u00a0", "it is a no-break space; type a plain one"},
    };
    for (size_t i = 0; i < sizeof advice / sizeof *advice; i++)
        if (starts_with(at, advice[i][0]))
            return FAIL(error, "a formula cannot have '%s'; %s", advice[i][0], advice[i][1]);
    int length = 1;
    while (length < 4 && continues_character(at[length]))
        length++;
    return FAIL(error, "a formula cannot have '%.*s'", length, at);
}

static bool read_sign(struct token *token, struct error *error) {
    /* Each before those that it starts with. */
    static const enum operation signs[] = {
        OPERATION_AT_MOST, OPERATION_AT_LEAST, OPERATION_EQUAL,    OPERATION_UNEQUAL,
        OPERATION_LESS,    OPERATION_GREATER,  OPERATION_ADD,      OPERATION_SUBTRACT,
        OPERATION_DIVIDE,  OPERATION_POWER,    OPERATION_MULTIPLY,
    };
    const char *at = token->start;
    if (starts_with(at, "**"))
        return take_operator(token, OPERATION_POWER, 2);
    if (starts_with(at, "\u2212"))
        return take_operator(token, OPERATION_SUBTRACT, strlen("\u2212"));
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        const char *spelling = formula_operations[signs[i]].spelling;
        if (starts_with(at, spelling))
            return take_operator(token, signs[i], strlen(spelling));
    }
    return refuse_sign(at, error);
}

bool token_next(struct token *token, struct error *error) {
    const char *at = token->start + token->length;
    at += strspn(at, " \t\r\n");
    for (; token->start < at; token->start++)
        token->column += !continues_character(*token->start);
    const char *digit = *at == '.' ? at + 1 : at;
    if (*digit >= '0' && *digit <= '9')
        return read_number(token, error);
    if (formula_name_length(at))
        return read_word(token);
    if (starts_with(at, "\u03c0"))
        return take(token, TOKEN_NAME, strlen("\u03c0"));
    switch (*at) {
    case '\0':
        return take(token, TOKEN_END, 0);
    case '(':
        return take(token, TOKEN_OPEN, 1);
    case ')':
        return take(token, TOKEN_CLOSE, 1);
    case ',':
        return take(token, TOKEN_COMMA, 1);
    default:
        return read_sign(token, error);
    }
}
