#include "util/error.h"

#include "util/utf8.h"

#include <stdarg.h>
#include <stdio.h>

static void format_line(struct error *error, const char *format, va_list arguments) {
    vsnprintf(error->text, sizeof error->text, format, arguments);
    utf8_mend(error->text);
    for (char *c = error->text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
}

void error_set(struct error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    format_line(error, format, arguments);
    va_end(arguments);
}

void error_prefix(struct error *error, const char *format, ...) {
    struct error prefix, cause = *error;
    va_list arguments;
    va_start(arguments, format);
    format_line(&prefix, format, arguments);
    va_end(arguments);
    error_set(error, "%s%s", prefix.text, cause.text);
}

void error_append(struct error *error, const char *text) {
    const struct error before = *error;
    error_set(error, "%s%s", before.text, text);
}

void error_print(const struct error *error) {
    fprintf(stderr, "rollsweep: %s\n", error->text);
}

void error_warn(const char *format, ...) {
    struct error warning;
    va_list arguments;
    va_start(arguments, format);
    format_line(&warning, format, arguments);
    va_end(arguments);
    fprintf(stderr, "rollsweep: warning: %s\n", warning.text);
}
