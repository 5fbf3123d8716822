#include "config/unit.h"

#include "model/model.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEGREE (M_PI / 180)

/* Left out as ambiguous: g for an acceleration, and 1/s for an angular speed. */
static const struct unit units[] = {
    {"1", "1", 0, 0},
    {"%", "1", -2, 0},
    {"m", "m", 0, 0},
    {"km", "m", 3, 0},
    {"cm", "m", -2, 0},
    {"mm", "m", -3, 0},
    {"um", "m", -6, 0},
    {"nm", "m", -9, 0},
    {"kg", "kg", 0, 0},
    {"g", "kg", -3, 0},
    {"mg", "kg", -6, 0},
    {"s", "s", 0, 0},
    {"min", "s", 0, 60},
    {"ms", "s", -3, 0},
    {"us", "s", -6, 0},
    {"ns", "s", -9, 0},
    {"rad", "rad", 0, 0},
    {"mrad", "rad", -3, 0},
    {"deg", "rad", 0, DEGREE},
    {"rad/s", "rad/s", 0, 0},
    {"deg/s", "rad/s", 0, DEGREE},
    {"Hz", "rad/s", 0, 2 * M_PI},
    {"rpm", "rad/s", 0, M_PI / 30},
    {"m/s", "m/s", 0, 0},
    {"cm/s", "m/s", -2, 0},
    {"mm/s", "m/s", -3, 0},
    {"m/s^2", "m/s^2", 0, 0},
    {"cm/s^2", "m/s^2", -2, 0},
    {"mm/s^2", "m/s^2", -3, 0},
    {"rad/m", "1/m", 0, 0},
    {"1/m", "1/m", 0, 0},
    {"N", "N", 0, 0},
    {"kN", "N", 3, 0},
    {"mN", "N", -3, 0},
    {"N m s", "N m s", 0, 0},
};

#define GRAVITY 9.80665

/* What instruments write besides. These go before the others. */
static const struct unit measured[] = {
    {"g", "m/s^2", 0, GRAVITY},  {"mg", "m/s^2", -3, GRAVITY}, {"gal", "m/s^2", -2, 0},
    {"in", "m", 0, 0.0254},      {"ft", "m", 0, 0.3048},       {"h", "s", 0, 3600},
    {"km/h", "m/s", 0, 1 / 3.6}, {"Hz", "Hz", 0, 0},           {"rad/s^2", "rad/s^2", 0, 0},
    {"N m", "N m", 0, 0},        {"Pa", "Pa", 0, 0},           {"V", "V", 0, 0},
};

struct respelling {
    const char *from, *to;
};

/* Of any part of a unit. */
static const struct respelling signs[] = {
    {"\u00b5", "u"}, {"\u03bc", "u"}, {"\u00b0", "deg"}, {"\u00b2", "2"}, {"\u00b9", "1"},
    {"\u207b", "-"}, {"\u2212", "-"}, {"\u2013", "-"},   {"\u2014", "-"}, {"\u00b7", ""},
    {"\u22c5", ""},  {"^", ""},       {"*", ""},         {" ", ""},       {"(", ""},
    {")", ""},       {"[", ""},       {"]", ""},
};

/* Of a whole unit, after its signs. */
static const struct respelling words[] = {
    {"", "1"},
    {"-", "1"},
    {"sec", "s"},
    {"seconds", "s"},
    {"degree", "deg"},
    {"degrees", "deg"},
    {"radians", "rad"},
    {"ms-1", "m/s"},
    {"ms-2", "m/s2"},
    {"rads-1", "rad/s"},
    {"m-1", "1/m"},
    {"Nms/rad", "Nms"},
    {"G", "g"},
    {"Gal", "gal"},
    {"m/s/s", "m/s2"},
    {"cm/s/s", "cm/s2"},
    {"cm/sec", "cm/s"},
    {"cm/sec2", "cm/s2"},
    {"cm/sec/sec", "cm/s2"},
    {"m/sec2", "m/s2"},
    {"msec", "ms"},
    {"milliseconds", "ms"},
    {"millis", "ms"},
    {"meters", "m"},
    {"metres", "m"},
    {"millimeters", "mm"},
    {"millimetres", "mm"},
};

struct spelling {
    char text[32];
};

/* One spelling for the many that a unit has. */
static struct spelling plain(const char *text) {
    struct spelling spelling = {""};
    for (size_t length = 0; *text && length + 4 < sizeof spelling.text;) {
        size_t s = 0;
        while (s < COUNT_OF(signs) && strncmp(text, signs[s].from, strlen(signs[s].from)) != 0)
            s++;
        if (s == COUNT_OF(signs)) {
            spelling.text[length++] = *text++;
        } else {
            length = (size_t)(stpcpy(spelling.text + length, signs[s].to) - spelling.text);
            text += strlen(signs[s].from);
        }
    }
    for (size_t w = 0; w < COUNT_OF(words); w++)
        if (strcmp(spelling.text, words[w].from) == 0)
            snprintf(spelling.text, sizeof spelling.text, "%s", words[w].to);
    return spelling;
}

static const struct unit *find_among(const char *text, const struct unit *known, size_t count) {
    const struct spelling spelling = plain(text);
    for (size_t u = 0; *text && u < count; u++)
        if (strcmp(spelling.text, plain(known[u].name).text) == 0)
            return &known[u];
    return NULL;
}

const struct unit *unit_find(const char *text) {
    return find_among(text, units, COUNT_OF(units));
}

static const struct unit *find_measured(const char *text) {
    const struct unit *unit = find_among(text, measured, COUNT_OF(measured));
    return unit ? unit : unit_find(text);
}

/* A header may be all in capitals. Then NM is no more a length than a torque. */
const struct unit *unit_find_measured(const char *text) {
    const struct unit *unit = find_measured(text);
    if (unit || strpbrk(text, "abcdefghijklmnopqrstuvwxyz") || strcmp(text, "NM") == 0)
        return unit;
    struct spelling lower = plain(text);
    for (char *c = lower.text; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return find_measured(lower.text);
}

bool unit_read_measured(const char *text, const struct unit **unit, struct error *error) {
    *unit = unit_find_measured(text);
    if (*unit)
        return true;
    struct phrase names = {""};
    for (size_t u = 0; u < COUNT_OF(units); u++)
        if (unit_find_measured(units[u].name) == &units[u])
            text_append(&names, "%s, ", units[u].name);
    for (size_t u = 0; u < COUNT_OF(measured); u++)
        text_append(&names, "%s%s", u ? ", " : "", measured[u].name);
    return FAIL(error, "unknown unit '%s'; allowed: %s", text_excerpt(text).text, names.text);
}

const struct unit *unit_mentioned(const char *sentence) {
    static const char between[] = " \t\r\n,;|:=.#%\"()[]";
    while (*(sentence += strspn(sentence, between))) {
        const size_t length = strcspn(sentence, between);
        struct spelling word;
        snprintf(word.text, sizeof word.text, "%.*s", (int)length, sentence);
        const struct unit *unit = unit_find(word.text);
        if (unit && (unit->power || unit->factor))
            return unit;
        sentence += length;
    }
    return NULL;
}

bool unit_read(const char *text, const char *si, const struct unit **unit, struct error *error) {
    *unit = NULL;
    if (!*text || strcmp(plain(text).text, plain(si).text) == 0)
        return true;
    const struct unit *found = unit_find(text), *own = unit_find(si);
    if (found && own && strcmp(found->si, own->si) == 0) {
        *unit = found->power || found->factor ? found : NULL;
        return true;
    }
    struct phrase others = {""};
    for (size_t u = 0; own && u < COUNT_OF(units); u++)
        if (&units[u] != own && strcmp(units[u].si, own->si) == 0)
            text_append(&others, "%s%s", *others.text ? ", " : " (or ", units[u].name);
    return FAIL(error, "the unit must be %s%s%s, not '%s'", si, others.text,
                *others.text ? ")" : "", text_excerpt(text).text);
}

double unit_to_si(const struct unit *unit, double value) {
    if (unit->factor || !isfinite(value) || value == 0)
        return unit->factor ? value * unit->factor : value;
    struct phrase digits = text_number(value);
    char *exponent = strchrnul(digits.text, 'e');
    const long power = unit->power + (*exponent ? strtol(exponent + 1, NULL, 10) : 0);
    *exponent = '\0';
    text_append(&digits, "e%ld", power);
    const double converted = strtod(digits.text, NULL);
    return converted == 0 ? NAN : converted; /* too small for a double, yet not meant as 0 */
}
