/* Cuts a formula into numbers, names and signs. */
#ifndef ROLLSWEEP_TOKEN_H
#define ROLLSWEEP_TOKEN_H

#include "formula/operations.h"

enum token_kind {
    TOKEN_END,
    TOKEN_NUMBER,
    TOKEN_NAME,
    TOKEN_OPERATOR,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_COMMA,
};

/* Before the first: {.start = text, .column = 1}. */
struct token {
    const char *start;
    size_t length, column;
    enum token_kind kind;
    enum operation operation; /* of an operator; a minus is OPERATION_SUBTRACT */
    double number;
};

/* Moves on to the next. After a failure, too, the column is that of the new token. */
bool token_next(struct token *token, struct error *error);

#endif
