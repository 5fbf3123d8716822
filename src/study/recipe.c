#include "study/recipe.h"

#include "formula/number.h"
#include "util/memory.h"
#include "util/path.h"
#include "util/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void recipe_add(struct recipe *recipe, const char *prefix, const char *name, const char *text,
                const void *origin) {
    char *line = memory_must(strdup(text));
    for (char *at = line; (at = strpbrk(at, "\r\n")) != NULL;)
        *at = ' ';
    recipe->entries = memory_grow(recipe->entries, recipe->count, sizeof *recipe->entries);
    recipe->entries[recipe->count++] =
        (struct recipe_entry){path_join(prefix, (int)strlen(prefix), name), line, origin};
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

double recipe_number(const struct recipe *recipe, const char *prefix, const char *name) {
    const struct recipe_entry *entry = recipe_find(recipe, prefix, name);
    double value;
    return entry && number_read(entry->text, &value) ? value : NAN;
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
    }
    free(recipe->entries);
    *recipe = (struct recipe){0};
}
