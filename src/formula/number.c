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

/* strtod alone would also take hexadecimal, "nan" and "inf". */
bool number_read_decimal(const char **at, double *value) {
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
    const bool ok = accept_pi(at) || number_read_decimal(at, value);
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

/* Three groups of digits, as in 2026-01-15, 1/2/26 and 15.01.2026, or a month such as 2026-01. */
bool number_is_date(const char *at) {
    skip_blanks(&at);
    const char separator = at[strspn(at, "0123456789")];
    if (!separator || !strchr("-/.", separator))
        return false;
    size_t count = 0, digits[3] = {0};
    bool padded = false;
    do {
        at += count > 0;
        const size_t length = digits[count++] = strspn(at, "0123456789");
        if (length != 1 && length != 2 && length != 4)
            return false;
        padded |= length == 2 && *at == '0';
        at += length;
    } while (count < 3 && *at == separator);
    skip_blanks(&at);
    if (*at != '\0')
        return false;
    if (count == 3)
        return digits[1] <= 2 && digits[0] + digits[2] > 2;
    return count == 2 && separator == '-' && (padded || digits[0] + digits[1] == 6);
}
