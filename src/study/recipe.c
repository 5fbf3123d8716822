#include "study/recipe.h"

#include "curve/spline.h"
#include "formula/number.h"
#include "util/memory.h"
#include "util/path.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct recipe_entry *recipe_add(struct recipe *recipe, const char *prefix, const char *name,
                                const char *text, const void *origin) {
    char *line = memory_must(strdup(text));
    for (char *at = line; (at = strpbrk(at, "\r\n")) != NULL;)
        *at = ' ';
    recipe->entries = memory_grow(recipe->entries, recipe->count, sizeof *recipe->entries);
    recipe->entries[recipe->count] =
        (struct recipe_entry){path_join(prefix, (int)strlen(prefix), name), line, .origin = origin};
    return &recipe->entries[recipe->count++];
}

struct phrase recipe_describe_curve(const struct curve *curve) {
    struct phrase text = {""};
    text_append(&text, "%zu points from %.9g to %.9g%s, checksum %016" PRIx64, curve->count,
                curve->x[0], curve->x[curve->count - 1], curve->periodic ? ", periodic" : "",
                curve->checksum);
    return text;
}

struct recipe_entry *recipe_add_curve(struct recipe *recipe, const char *name,
                                      const struct curve *curve, const void *origin) {
    struct recipe_entry *entry =
        recipe_add(recipe, RECIPE_CURVE, name, recipe_describe_curve(curve).text, origin);
    entry->curve = spline_keep(curve);
    return entry;
}

const char *recipe_name(const struct recipe_entry *entry, const char *prefix) {
    return strncmp(entry->key, prefix, strlen(prefix)) == 0 ? entry->key + strlen(prefix) : NULL;
}

const struct recipe_entry *recipe_find(const struct recipe *recipe, const char *prefix,
                                       const char *name) {
    for (size_t i = 0; i < recipe->count; i++) {
        const char *own = recipe_name(&recipe->entries[i], prefix);
        if (own && strcmp(own, name) == 0)
            return &recipe->entries[i];
    }
    return NULL;
}

bool recipe_has(const struct recipe *recipe, const char *prefix) {
    for (size_t i = 0; i < recipe->count; i++)
        if (recipe_name(&recipe->entries[i], prefix))
            return true;
    return false;
}

const char *recipe_label(const struct recipe_entry *entry) {
    const char *name = recipe_name(entry, RECIPE_FORMULA);
    name = name ? name : recipe_name(entry, RECIPE_RESULT);
    if (!name && recipe_name(entry, RECIPE_MODEL))
        name = strrchr(entry->key, '.') + 1;
    return name ? name : entry->key;
}

double recipe_number(const struct recipe *recipe, const char *prefix, const char *name) {
    const struct recipe_entry *entry = recipe_find(recipe, prefix, name);
    double value;
    return entry && number_read(entry->text, &value) ? value : NAN;
}

static bool same_but_for_blanks(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " \t");
        b += strspn(b, " \t");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static const char *find_unmatched(const struct recipe *recipe, const struct recipe *other) {
    for (size_t i = 0; i < recipe->count; i++) {
        const struct recipe_entry *entry = &recipe->entries[i];
        const bool in_step = i < other->count && strcmp(other->entries[i].key, entry->key) == 0;
        const struct recipe_entry *twin =
            in_step ? &other->entries[i] : recipe_find(other, "", entry->key);
        if (!twin || !same_but_for_blanks(entry->text, twin->text))
            return entry->key;
    }
    return NULL;
}

const char *recipe_difference(const struct recipe *a, const struct recipe *b) {
    const char *key = find_unmatched(a, b);
    return key ? key : find_unmatched(b, a);
}

const char *recipe_moved(const struct recipe *a, const struct recipe *b) {
    for (size_t i = 0, j = 0; i < a->count; i++) {
        if (!recipe_name(&a->entries[i], RECIPE_MODEL))
            continue;
        while (j < b->count && !recipe_name(&b->entries[j], RECIPE_MODEL))
            j++;
        if (j == b->count || strcmp(a->entries[i].key, b->entries[j++].key) != 0)
            return a->entries[i].key;
    }
    return NULL;
}

struct phrase recipe_quote(const struct recipe *recipe, const char *key) {
    const struct recipe_entry *entry = recipe_find(recipe, "", key);
    struct phrase phrase = {""};
    if (entry && *entry->text)
        text_append(&phrase, "'%.300s'", entry->text);
    else
        text_append(&phrase, "%s", entry ? "present" : "absent");
    return phrase;
}

char *recipe_format(const struct recipe *recipe) {
    char *text;
    size_t size;
    FILE *stream = memory_must(open_memstream(&text, &size));
    for (size_t i = 0; i < recipe->count; i++)
        fprintf(stream, "%s: %s\n", recipe->entries[i].key, recipe->entries[i].text);
    fclose(stream);
    return memory_must(text);
}

bool recipe_parse(struct recipe *recipe, const char *text, struct error *error) {
    char *lines = memory_must(strdup(text)), *rest;
    bool ok = true;
    for (char *line = strtok_r(lines, "\n", &rest); ok && line;
         line = strtok_r(NULL, "\n", &rest)) {
        char *colon = strstr(line, ": ");
        ok = colon || FAIL(error, "cannot read the line '%s'", text_excerpt(line).text);
        if (colon) {
            *colon = '\0';
            recipe_add(recipe, "", line, colon + 2, NULL);
        }
    }
    free(lines);
    return ok;
}

void recipe_free(struct recipe *recipe) {
    for (size_t i = 0; i < recipe->count; i++) {
        free(recipe->entries[i].key);
        free(recipe->entries[i].text);
        spline_release(recipe->entries[i].curve);
    }
    free(recipe->entries);
    *recipe = (struct recipe){0};
}
