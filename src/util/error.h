/* Errors travel as one line of text, which the command prints once. */
#ifndef ROLLSWEEP_ERROR_H
#define ROLLSWEEP_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

enum exit_status {
    EXIT_DONE,
    EXIT_FAILED,    /* while running */
    EXIT_BAD_INPUT, /* nothing was written */
    EXIT_STOPPED,   /* resumable */
};

struct error {
    char text[2048];
};

/* Control characters, which can only come from a user's text, become '?'. The text is valid
 * UTF-8, wherever a precision or the buffer's end cuts it. */
void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);
/* Puts context, such as "file:line: ", before the text. */
void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);

void error_append(struct error *error, const char *text);

/* For `return FAIL(error, ...);`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_WITHIN(...) (error_prefix(__VA_ARGS__), false)

void error_print(const struct error *error);
void error_warn(const char *format, ...) PRINTF_LIKE(1);

#endif
