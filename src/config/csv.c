#include "config/csv.h"

#include "util/memory.h"
#include "util/utf8.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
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

/* Appends a unit to the row. `high` holds the first half of a surrogate pair for the second. */
static size_t put_unit(const struct csv *csv, unsigned unit, unsigned *high, char *out) {
    if (csv->encoding == CSV_BYTES) {
        *out = (char)unit;
        return 1;
    }
    const unsigned first = *high;
    *high = (unit & 0xfc00) == 0xd800 ? unit : 0;
    size_t size = 0;
    if ((unit & 0xfc00) == 0xdc00)
        return utf8_put(first ? 0x10000 + ((first & 0x3ff) << 10 | (unit & 0x3ff)) : '?', out);
    if (first)
        out[size++] = '?';
    return *high ? size : size + utf8_put(unit, out + size);
}

/* What is not UTF-8 is taken for Latin-1, which has the degree, micro and square signs where
 * Windows has them. */
static void widen_latin1(struct csv *csv) {
    size_t length = 0;
    for (const unsigned char *c = (const unsigned char *)csv->row; *c; c++)
        length += utf8_put(*c >= 0x80 && *c < 0xa0 ? '?' : *c, csv->storage + length);
    memcpy(csv->row, csv->storage, length);
    csv->row[length] = '\0';
}

/* Most of a long table is digits, which need none of the care below. Gives how many it copied. */
static size_t copy_digits(struct csv *csv, size_t length) {
    const unsigned char *in = csv->buffer + csv->at;
    const size_t most = size_min(csv->filled - csv->at, CSV_MAX_ROW - length);
    size_t count = 0;
    for (; count < most && in[count] >= '-' && in[count] <= '9'; count++)
        csv->row[length + count] = (char)in[count];
    csv->at += count;
    return count;
}

static bool read_row(struct csv *csv, struct error *error) {
    if (csv->encoding == CSV_UNDECIDED && !detect_encoding(csv, error))
        return false;
    size_t length = 0;
    unsigned high = 0;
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
        length += put_unit(csv, unit, &high, csv->row + length);
        if (csv->encoding == CSV_BYTES && !may_open && !csv->after_return)
            length += copy_digits(csv, length);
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

bool csv_next_row(struct csv *csv, struct error *error) {
    if (csv->number < csv->kept_count) {
        csv_return_to(csv, csv->number + 1);
        return true;
    }
    csv->number++;
    if (!read_row(csv, error))
        return false;
    if (csv->bytes > CSV_MAX_BYTES)
        return FAIL(error, "the table is too large; the limit is 1 GB");
    if (!utf8_is_valid(csv->row))
        widen_latin1(csv);
    if (!csv->forward_only && !csv->ended) {
        csv->kept = memory_grow(csv->kept, csv->kept_count, sizeof *csv->kept);
        csv->kept[csv->kept_count++] = memory_must(strdup(csv->row));
    }
    return true;
}

void csv_return_to(struct csv *csv, size_t number) {
    csv->number = number;
    csv->ended = false;
    snprintf(csv->row, sizeof csv->row, "%s", number ? csv->kept[number - 1] : "");
}

bool csv_uncomment(struct csv *csv) {
    char *mark = csv->row + strspn(csv->row, " ");
    char *start = *mark == '"' ? ++mark : csv->row; /* a spreadsheet may have quoted the cell */
    const char *rest = mark + strspn(mark, "#%");
    if (rest == mark)
        return false;
    rest += strspn(rest, " ");
    memmove(start, rest, strlen(rest) + 1);
    return true;
}

/* Drops spaces, the no-break and zero-width ones too, from both ends. */
static char *trim(char *start, char *end) {
    static const char *const blanks[] = {" ",      "\t",     "\r",     "\n",
                                         "\u00a0", "\u202f", "\u200b", "\ufeff"};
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

static bool ends_cell(char c, char delimiter) {
    return !c || c == delimiter || (delimiter == ' ' && c == '\t');
}

/* Copies the inside of the quotes at *in, and moves past them. */
static bool unquote(const char **in, char **out, char delimiter, struct error *error) {
    const char *c = *in + 1;
    for (; *c != '"' || c[1] == '"'; c += *c == '"' ? 2 : 1) {
        if (!*c)
            return FAIL(error, "a quote is not closed");
        *(*out)++ = *c;
    }
    *in = c + 1 + (delimiter == ' ' ? 0 : strspn(c + 1, " "));
    return ends_cell(**in, delimiter) || FAIL(error, "text follows a closing quote");
}

/* Spaces do not part the words in brackets, or a heading from its unit. */
static const char *word_end(const char *word, bool heading) {
    const char *end = word + strcspn(word, " \t(["), *open = end + strspn(end, " ");
    if (*open == '(' || *open == '[') {
        const char *close = open + strcspn(open, ")]");
        if (*close && (open == end || (heading && isalpha((unsigned char)*word))))
            end = close;
    }
    return end + strcspn(end, " \t");
}

static bool split(struct csv *csv, char delimiter, bool headings, struct error *error) {
    const char *in = csv->row;
    char *out = csv->storage;
    csv->count = 0;
    for (size_t column = 0;; column++, in++, out++) {
        char *start = out;
        in += strspn(in, delimiter == ' ' ? " \t" : " ");
        const bool quoted = *in == '"';
        if (quoted && !unquote(&in, &out, delimiter, error))
            return false;
        const char *end = delimiter == ' ' ? word_end(in, headings) : strchrnul(in, delimiter);
        while (!quoted && in < end)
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

bool csv_split(struct csv *csv, char delimiter, struct error *error) {
    return split(csv, delimiter, false, error);
}

bool csv_split_headings(struct csv *csv, char delimiter, struct error *error) {
    return split(csv, delimiter, true, error);
}

const char *csv_cell(const struct csv *csv, size_t column) {
    return column < csv->count ? csv->cells[column] : "";
}

void csv_free(struct csv *csv) {
    for (size_t i = 0; i < csv->kept_count; i++)
        free(csv->kept[i]);
    free(csv->kept);
}
