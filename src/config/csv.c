#include "config/csv.h"

#include <errno.h>
#include <string.h>

static int next_byte(struct csv *csv) {
    if (csv->at == csv->filled) {
        csv->at = 0;
        csv->filled = fread(csv->buffer, 1, sizeof csv->buffer, csv->file);
        csv->bytes += csv->filled;
        if (csv->filled == 0)
            return EOF;
    }
    return csv->buffer[csv->at++];
}

static bool starts_with(const struct csv *csv, const char *bytes, size_t size) {
    return csv->filled >= size && memcmp(csv->buffer, bytes, size) == 0;
}

static bool detect_encoding(struct csv *csv, struct error *error) {
    next_byte(csv);
    csv->at = 0;
    csv->encoding = CSV_BYTES;
    if (starts_with(csv, "PK\3\4", 4) || starts_with(csv, "\xd0\xcf\x11\xe0", 4))
        return FAIL(error, "this is a workbook or an archive; save the sheet as CSV");
    if (starts_with(csv, "\xef\xbb\xbf", 3)) {
        csv->at = 3;
    } else if (starts_with(csv, "\xff\xfe", 2) || starts_with(csv, "\xfe\xff", 2)) {
        csv->encoding = csv->buffer[0] == 0xff ? CSV_UTF16_LE : CSV_UTF16_BE;
        csv->at = 2;
    } else if (csv->filled >= 2 && !csv->buffer[0] != !csv->buffer[1]) {
        csv->encoding = csv->buffer[0] ? CSV_UTF16_LE : CSV_UTF16_BE;
    }
    return true;
}

/* A byte, or a UTF-16 code unit; half of one gives 0, which no text has. */
static int next_unit(struct csv *csv) {
    const int first = next_byte(csv);
    if (csv->encoding == CSV_BYTES || first == EOF)
        return first;
    const int second = next_byte(csv);
    if (second == EOF)
        return 0;
    return csv->encoding == CSV_UTF16_LE ? first | second << 8 : first << 8 | second;
}

/* Surrogates need no pairing: no name or number has any. */
static size_t put_unit(const struct csv *csv, int unit, char *out) {
    if (csv->encoding == CSV_BYTES || unit < 0x80) {
        out[0] = (char)unit;
        return 1;
    }
    const size_t size = unit < 0x800 ? 2 : 3;
    out[0] = (char)(size == 2 ? 0xc0 | unit >> 6 : 0xe0 | unit >> 12);
    for (size_t i = 1; i < size; i++)
        out[i] = (char)(0x80 | (unit >> 6 * (size - 1 - i) & 0x3f));
    return size;
}

bool csv_next_row(struct csv *csv, struct error *error) {
    csv->number++;
    if (csv->encoding == CSV_UNDECIDED && !detect_encoding(csv, error))
        return false;
    size_t length = 0;
    /* A quote opens only at the start of a cell, or right after one closed: 5" is no quotation. */
    bool quoted = false, may_open = true;
    for (int unit; (unit = next_unit(csv)) != EOF;) {
        const bool rest_of_break = csv->after_return && unit == '\n';
        csv->after_return = unit == '\r';
        if (rest_of_break)
            continue;
        if (!quoted && (unit == '\r' || unit == '\n')) {
            csv->row[length] = '\0';
            return true;
        }
        if (unit == 0)
            return FAIL(error, "this is not text in UTF-8 or UTF-16; save the sheet as CSV");
        if (length >= CSV_MAX_ROW)
            return FAIL(error, "%sthe row is too long; the limit is %d bytes",
                        quoted ? "a quote is not closed, or " : "", CSV_MAX_ROW);
        if (unit == '"' && (quoted || may_open)) {
            quoted = !quoted;
            may_open = true;
        } else if (unit != ' ') {
            may_open = unit < 0x80 && strchr(CSV_DELIMITERS, unit);
        }
        length += put_unit(csv, unit, csv->row + length);
    }
    if (ferror(csv->file))
        return FAIL(error, "cannot read it: %s", strerror(errno));
    if (quoted)
        return FAIL(error, "a quote is not closed");
    if (length && csv->row[length - 1] == '\x1a') /* DOS's end-of-file mark */
        length--;
    csv->row[length] = '\0';
    csv->ended = length == 0;
    return true;
}

/* Drops spaces, the no-break and zero-width ones too, from both ends. */
static char *trim(char *start, char *end) {
    static const char *const blanks[] = {" ",      "\t",     "\r",     "\n",  "\u00a0",
                                         "\u202f", "\u200b", "\ufeff", "\xa0"};
    for (size_t i = 0; i < sizeof blanks / sizeof *blanks && start < end;) {
        if (*start > ' ' && *start < 0x7f && end[-1] > ' ' && end[-1] < 0x7f)
            break;
        const size_t size = strlen(blanks[i]);
        const bool fits = (size_t)(end - start) >= size;
        const bool leads = fits && memcmp(start, blanks[i], size) == 0;
        const bool trails = fits && memcmp(end - size, blanks[i], size) == 0;
        if (leads)
            start += size;
        else if (trails)
            end -= size;
        i = leads || trails ? 0 : i + 1;
    }
    *end = '\0';
    return start;
}

/* Copies the inside of the quotes at *in, and moves past them. */
static bool unquote(const char **in, char **out, char delimiter, struct error *error) {
    const char *c = *in + 1;
    for (; *c != '"' || c[1] == '"'; c += *c == '"' ? 2 : 1) {
        if (!*c)
            return FAIL(error, "a quote is not closed");
        *(*out)++ = *c;
    }
    *in = c + 1 + strspn(c + 1, " ");
    return !**in || **in == delimiter || FAIL(error, "text follows a closing quote");
}

bool csv_split(struct csv *csv, char delimiter, struct error *error) {
    const char *in = csv->row;
    char *out = csv->storage;
    csv->count = 0;
    for (size_t column = 0;; column++, in++, out++) {
        char *start = out;
        in += strspn(in, " ");
        if (*in == '"' && !unquote(&in, &out, delimiter, error))
            return false;
        while (*in && *in != delimiter)
            *out++ = *in++;
        char *cell = trim(start, out);
        if (column < CSV_MAX_CELLS)
            csv->cells[column] = cell;
        else if (*cell)
            return FAIL(error, "too many columns; the limit is %d", CSV_MAX_CELLS);
        if (*cell)
            csv->count = column + 1;
        if (!*in)
            return true;
    }
}
