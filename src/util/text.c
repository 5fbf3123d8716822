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

void text_copy(char *copy, size_t size, const char *text) {
    static const char ellipsis[] = "\u2026";
    if ((size_t)snprintf(copy, size, "%s", text) < size)
        return;
    copy[size - sizeof ellipsis] = '\0';
    utf8_mend(copy);
    memcpy(copy + strlen(copy), ellipsis, sizeof ellipsis);
}

struct phrase text_excerpt(const char *text) {
    struct phrase phrase;
    text_copy(phrase.text, 80, text);
    return phrase;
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
size_t text_distance(const char *a, const char *b) {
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

/* A name consists of parts: shake_force has two. */
static const char SEPARATORS[] = "_-. ";

static size_t next_part(const char **at) {
    *at += strspn(*at, SEPARATORS);
    return strcspn(*at, SEPARATORS);
}

/* Whether each part of `some` is a part of `name`, or with three letters or more lies in one. */
static bool has_parts(const char *name, const char *some) {
    size_t letters = 0;
    for (size_t length; (length = next_part(&some)) > 0; some += length) {
        bool found = false;
        const char *part = name;
        for (size_t size; (size = next_part(&part)) > 0; part += size)
            for (size_t skip = 0; skip + length <= size && (length >= 3 || length == size); skip++)
                found |= strncasecmp(part + skip, some, length) == 0;
        if (!found)
            return false;
        letters += length;
    }
    return letters >= 3;
}

/* The first part says what a name is about. Four letters suffice, as in shake and shaking. */
static bool same_subject(const char *typed, const char *name) {
    const size_t ours = next_part(&typed), theirs = next_part(&name);
    return name[theirs] && strncasecmp(typed, name, size_min(size_max(ours, theirs), 4)) == 0;
}

/* From the likeliest way to arrive at a wrong name. */
enum likeness {
    SLIP,    /* ball_raduis */
    PARTS,   /* radius, omega_shake, cup_restitution */
    SUBJECT, /* shake_amplitude is about the shaking, however much it looks like street_amplitude */
    SIMILAR,
    UNLIKE,
};

/* Lower is nearer. The names of one subject are all as near as each other. */
static size_t remoteness(const char *typed, const char *name, enum likeness *likeness) {
    const size_t distance = text_distance(typed, name);
    const bool similar = distance <= (strlen(name) + 1) / 2;
    *likeness = similar && distance <= 2                           ? SLIP
                : has_parts(name, typed) || has_parts(typed, name) ? PARTS
                : same_subject(typed, name)                        ? SUBJECT
                : similar                                          ? SIMILAR
                                                                   : UNLIKE;
    return 1000 * (size_t)*likeness + (*likeness == SUBJECT ? 0 : distance);
}

struct phrase text_suggest(const char *typed, const char *const *words) {
    enum likeness likeness;
    size_t least = SIZE_MAX, count = 0;
    for (size_t i = 0; words[i]; i++) {
        const size_t score = remoteness(typed, words[i], &likeness);
        if (likeness == UNLIKE || score > least)
            continue;
        count = score == least ? count + 1 : 1;
        least = score;
    }
    struct phrase phrase = {""};
    for (size_t i = 0, shown = 0; words[i] && shown < count; i++) {
        if (remoteness(typed, words[i], &likeness) != least)
            continue;
        const bool first = shown == 0, last = ++shown == count;
        text_append(&phrase, "%s'%s'%s",
                    first  ? "did you mean "
                    : last ? " or "
                           : ", ",
                    words[i], last ? "? " : "");
    }
    text_append(&phrase, "allowed: %s", text_list(words).text);
    return phrase;
}

int text_find(const char *word, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return -1;
}
