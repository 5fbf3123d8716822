#include "formula/number.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static void skip_blanks(const char **at) {
    *at += strspn(*at, " \t\n");
}

static bool accept(const char **at, const char *word) {
    if (strncasecmp(*at, word, strlen(word)) != 0)
        return false;
    *at += strlen(word);
    return true;
}

static bool accept_minus(const char **at) {
    return !accept(at, "+") && (accept(at, "-") || accept(at, "\u2212"));
}

static bool accept_pi(const char **at) {
    return accept(at, "pi") || accept(at, "\u03c0");
}

/* Digits, a point and an exponent; `_` may group digits. strtod alone would also take hexadecimal,
 * "nan" and "inf". */
static bool read_decimal(const char **at, double *value) {
    char plain[400], *end;
    size_t length = 0;
    for (const char *c = *at; length < sizeof plain - 1; *at = ++c) {
        const char last = length ? plain[length - 1] : '\0';
        if (is_digit(*c) || *c == '.' || (length && (*c == 'e' || *c == 'E')) ||
            ((last == 'e' || last == 'E') && (*c == '+' || *c == '-')))
            plain[length++] = *c;
        else if (!(*c == '_' && is_digit(last) && is_digit(c[1])))
            break;
    }
    plain[length] = '\0';
    errno = 0;
    *value = strtod(plain, &end);
    if (errno == ERANGE && *value == 0)
        *value = NAN; /* too small for a double, yet not meant as 0 */
    return length > 0 && *end == '\0';
}

static bool read_factor(const char **at, double *value) {
    skip_blanks(at);
    *value = M_PI;
    const bool ok = accept_pi(at) || read_decimal(at, value);
    skip_blanks(at);
    return ok;
}

/* [sign] factor [pi] {* factor} [/ factor]. One slash at most, so that a date is no number, and
 * nothing after the divisor, so that nobody has to guess what 1/2pi means. */
bool number_read(const char *at, double *value) {
    skip_blanks(&at);
    const bool negative = accept_minus(&at);
    double factor;
    if (!read_factor(&at, value))
        return false;
    if (accept_pi(&at))
        *value *= M_PI;
    skip_blanks(&at);
    while (accept(&at, "*")) {
        if (!read_factor(&at, &factor))
            return false;
        *value *= factor;
    }
    if (accept(&at, "/")) {
        if (!read_factor(&at, &factor))
            return false;
        *value = factor == 0 ? NAN : *value / factor;
    }
    if (negative && *value != 0)
        *value = -*value;
    return *at == '\0';
}
