#include "config/cell.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

struct pointed {
    char text[512];
};

/* The cell with a point for its decimal comma: `room`, or the cell itself. */
static const char *with_point(const char *cell, struct pointed *room) {
    const char *comma = strchr(cell, ',');
    const size_t size = strlen(cell) + 1;
    if (!comma || size > sizeof room->text)
        return cell;
    memcpy(room->text, cell, size);
    room->text[comma - cell] = '.';
    return room->text;
}

bool cell_is_number(const char *cell) {
    struct pointed room;
    return value_is_number(with_point(cell, &room));
}

/* After a space, any short word or quotient may be a unit. Without one, 2b and 3rd are labels. */
static bool may_be_unit(const char *text) {
    static const char *const spaces[] = {" ", "\u00a0", "\u2009", "\u202f"};
    static const char *const foreign[] = {"in", "inch", "inches", "ft", "feet",
                                          "lb", "lbs",  "lbf",    "oz", NULL};
    const char *word = text;
    for (size_t s = 0; s < COUNT_OF(spaces); s++)
        while (strncmp(word, spaces[s], strlen(spaces[s])) == 0)
            word += strlen(spaces[s]);
    if (!*word || strchr(DIGITS "-/", *word))
        return false;
    return unit_find(word) || text_find(word, foreign) >= 0 ||
           (word > text && !strchr(word, ' ') && (strlen(word) <= 3 || strchr(word, '/')));
}

bool cell_is_quantity(const char *cell) {
    char number[32] = "";
    for (size_t length = 1; length < sizeof number && cell[length - 1]; length++) {
        number[length - 1] = cell[length - 1];
        if (isdigit((unsigned char)number[length - 1]) && cell_is_number(number) &&
            may_be_unit(cell + length))
            return true;
    }
    return false;
}

bool cell_is_digits(const char *cell) {
    return *cell && !cell[strspn(cell, DIGITS)];
}

bool cell_is_whole(const char *cell) {
    struct pointed room;
    char *end;
    const double value = strtod(with_point(cell, &room), &end);
    return *cell && !*end && value == floor(value);
}

bool cell_is_missing(const char *cell) {
    static const char *const words[] = {"n/a",  "na",  "n.a.", "nan", "<na>", "null",   "none",
                                        "#n/a", "#nv", "-",    "--",  "?",    "\u2013", "\u2014"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(cell, words[i]) == 0)
            return true;
    if (*cell != '#')
        return false;
    const bool too_narrow = cell[1] && !cell[strspn(cell, "#")];
    return too_narrow || (isupper((unsigned char)cell[1]) && !strchr(cell, ' ') &&
                          strchr("!?", cell[strlen(cell) - 1]));
}

static bool may_be_date(const char *cell) {
    return isdigit((unsigned char)*cell) && strchr(cell, '/') && !cell[strspn(cell, DIGITS "/ :")];
}

/* Whether the mark in 1,234 or 12.500 might separate thousands. */
static bool may_group(const char *cell, const char *mark) {
    cell += strspn(cell, "+-");
    const size_t before = strspn(cell, DIGITS);
    return cell + before == mark && before >= 1 && before <= 3 && *cell != '0' &&
           strspn(mark + 1, DIGITS) == 3 && !mark[4];
}

static bool note_mark(struct marks *marks, size_t row, const char *cell, const struct param *param,
                      struct error *error) {
    const char *found = strpbrk(cell, ".,");
    if (!found)
        return true;
    const bool comma = *found == ',', again = strpbrk(found + 1, ".,");
    if (again ? !cell[strspn(cell, DIGITS "+-.,")] : param->range.whole && may_group(cell, found))
        return FAIL(error, "%s: '%s' is no plain number; write it without thousands separators",
                    param->name, text_excerpt(cell).text);
    struct mark *mark = comma ? &marks->comma : &marks->point;
    const struct mark *other = comma ? &marks->point : &marks->comma;
    if (other->row && cell_is_number(cell))
        return FAIL(error,
                    "%s: '%s' has another decimal mark than '%s' in row %zu; use one mark "
                    "throughout, and no thousands separators",
                    param->name, text_excerpt(cell).text, other->cell, other->row);
    if (!mark->row) {
        mark->row = row;
        text_copy(mark->cell, sizeof mark->cell, cell);
    }
    mark->certain |= !may_group(cell, found);
    return true;
}

bool cell_read(struct marks *marks, size_t row, const char *cell, const struct param *param,
               const struct unit *unit, double *value, struct error *error) {
    if (param->choices)
        return value_parse(param, cell, value, error);
    if (!isdigit((unsigned char)*cell) && cell_is_missing(cell))
        return FAIL(error,
                    "%s: '%s' is not a finite number but marks a missing value; fill it in or "
                    "delete the row",
                    param->name, text_excerpt(cell).text);
    if (may_be_date(cell))
        return FAIL(error, "%s: '%s' may be a date; write it as a decimal number", param->name,
                    text_excerpt(cell).text);
    if (!note_mark(marks, row, cell, param, error))
        return false;
    struct pointed room;
    const char *text = with_point(cell, &room);
    if (value_parse_in(param, text, unit, value, error))
        return true;
    if (*cell && !value_is_number(text)) /* a config's advice does not suit a table */
        error_set(error, "%s: '%s' is not a finite number; write it like 0.5, 1e-3 or pi/2",
                  param->name, text_excerpt(cell).text);
    return false;
}

/* A whole number times a power of ten. */
struct decimal {
    char digits[400];
    size_t count;
    uint64_t whole; /* of up to 19 digits */
    long power;
};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static void scan_digits(const char **at, struct decimal *decimal) {
    for (; is_digit(**at) && decimal->count + 24 < sizeof decimal->digits; ++*at) {
        decimal->digits[decimal->count++] = **at;
        decimal->whole = 10 * decimal->whole + (uint64_t)(**at - '0');
    }
}

static long scan_exponent(const char **at) {
    const char *c = *at;
    if (!*c || !strchr("eEdD", *c))
        return 0;
    const bool negative = *++c == '-';
    c += negative || *c == '+';
    long exponent = 0;
    for (; is_digit(*c) && exponent < 10000; *at = ++c)
        exponent = 10 * exponent + (*c - '0');
    return negative ? -exponent : exponent;
}

/* Where a double holds both parts exactly, one operation rounds as strtod does. */
static double round_decimal(struct decimal *decimal) {
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const size_t size = (size_t)labs(decimal->power);
    if (decimal->count <= 19 && decimal->whole <= 1ULL << 53 && size < COUNT_OF(tens))
        return decimal->power < 0 ? (double)decimal->whole / tens[size]
                                  : (double)decimal->whole * tens[size];
    char *end = stpcpy(decimal->digits + decimal->count, decimal->power < 0 ? "e-" : "e");
    for (size_t place = 100000; place; place /= 10)
        *end++ = (char)('0' + size / place % 10);
    *end = '\0';
    return strtod(decimal->digits, NULL);
}

bool cell_scan_decimal(const char **at, char mark, const struct unit *unit, double *value) {
    struct decimal decimal;
    decimal.count = decimal.whole = 0;
    const bool negative = **at == '-';
    const char *c = *at + (negative || **at == '+');
    scan_digits(&c, &decimal);
    decimal.power = (long)decimal.count + (unit ? unit->power : 0);
    if (*c == mark) {
        c++;
        scan_digits(&c, &decimal);
    }
    if (!decimal.count)
        return false;
    decimal.power += scan_exponent(&c) - (long)decimal.count;
    const double size = round_decimal(&decimal) * (unit && unit->factor ? unit->factor : 1);
    *value = negative ? 0 - size : size;
    *at = c;
    return isfinite(size);
}

bool cell_read_measured(struct marks *marks, size_t row, const char *cell,
                        const struct param *param, const struct unit *unit, double *value,
                        struct error *error) {
    const char *end = cell;
    const bool comma = marks->comma.row;
    if (!cell_scan_decimal(&end, strchr(cell, ',') ? ',' : '.', unit, value) || *end)
        return cell_read(marks, row, cell, param, unit, value, error);
    const bool settled = comma ? marks->comma.certain : marks->point.certain;
    return (settled && !strchr(cell, comma ? '.' : ',')) ||
           note_mark(marks, row, cell, param, error);
}

bool cell_settle_marks(const struct marks *marks, char usual, size_t *row, struct error *error) {
    const bool comma = marks->comma.row;
    const struct mark *mark = comma ? &marks->comma : &marks->point;
    if (!mark->row || mark->certain || usual == (comma ? ',' : '.'))
        return true;
    *row = mark->row;
    return FAIL(error,
                "'%s' is ambiguous: write %s0 if it has decimals, or drop the thousands separator",
                mark->cell, mark->cell);
}
