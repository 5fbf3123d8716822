#include "util/text.h"

#include "util/memory.h"
#include "util/utf8.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void text_append(struct phrase *phrase, const char *format, ...) {
    const size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
    utf8_mend(phrase->text + used);
}

struct phrase text_number(double value) {
    struct phrase phrase;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(phrase.text, sizeof phrase.text, "%.*g", digits, value);
        if (strtod(phrase.text, NULL) == value)
            break;
    }
    return phrase;
}

struct phrase text_bytes(double bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", NULL};
    size_t unit = 0;
    for (; bytes >= 999.5 && units[unit + 1]; unit++)
        bytes /= 1000;
    struct phrase phrase = {""};
    text_append(&phrase, "%.3g %s", bytes, units[unit]);
    return phrase;
}

struct phrase text_duration(double seconds) {
    struct phrase phrase = {""};
    const double whole = round(seconds), minutes = round(seconds / 60);
    if (seconds < 9.95)
        text_append(&phrase, "%.2g s", seconds);
    else if (whole < 60)
        text_append(&phrase, "%.0f s", whole);
    else if (whole < 3600)
        text_append(&phrase, "%.0f min %02.0f s", floor(whole / 60), fmod(whole, 60));
    else
        text_append(&phrase, "%.0f h %02.0f min", floor(minutes / 60), fmod(minutes, 60));
    return phrase;
}

struct phrase text_count(size_t count, const char *noun) {
    struct phrase phrase = {""};
    text_append(&phrase, "%zu %s%s", count, noun, count == 1 ? "" : "s");
    return phrase;
}

struct phrase text_list(const char *const *words) {
    struct phrase phrase = {""};
    for (size_t i = 0; words[i]; i++)
        text_append(&phrase, "%s%s", i ? ", " : "", words[i]);
    return phrase;
}

/* Levenshtein's distance between the first LONGEST letters, ignoring their case. */
static size_t edit_distance(const char *a, const char *b) {
    enum {
        LONGEST = 64
    };
    const size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
    size_t cost[LONGEST + 1];
    for (size_t j = 0; j <= LONGEST; j++)
        cost[j] = j;
    for (size_t i = 0; i < rows; i++) {
        size_t diagonal = cost[0]++;
        for (size_t j = 0; j < columns; j++) {
            const bool same = tolower((unsigned char)a[i]) == tolower((unsigned char)b[j]);
            const size_t best = size_min(diagonal + !same, size_min(cost[j], cost[j + 1]) + 1);
            diagonal = cost[j + 1];
            cost[j + 1] = best;
        }
    }
    return cost[columns];
}

struct phrase text_suggest(const char *typed, const char *const *words) {
    const char *nearest = NULL;
    size_t least = 0;
    for (size_t i = 0; words[i]; i++) {
        /* A part of a name, such as "radius", counts as a slip of two letters. */
        const bool part = strlen(typed) >= 3 && strcasestr(words[i], typed);
        const size_t distance = size_min(edit_distance(typed, words[i]), part ? 2 : SIZE_MAX);
        const bool close = distance <= (strlen(words[i]) + 1) / 2;
        if (close && (!nearest || distance < least)) {
            nearest = words[i];
            least = distance;
        }
    }
    struct phrase phrase = {""};
    if (nearest)
        text_append(&phrase, "did you mean '%s'? ", nearest);
    text_append(&phrase, "allowed: %s", text_list(words).text);
    return phrase;
}

int text_find(const char *word, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return -1;
}

size_t text_distance(const char *a, const char *b) {
    return edit_distance(a, b);
}
