#include "config/model_file.h"

#include "config/value.h"
#include "formula/formula.h"
#include "util/memory.h"
#include "util/path.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_KEYS = 20000,          /* in one mapping; SymPy makes many lets */
    MAX_TEXT_BYTES = 64 << 20, /* aliases must not multiply what a file can hold */
};

struct reader {
    struct recipe *recipe;
    size_t bytes;
    struct error *error;
};

/* The key is RECIPE_MODEL, the section with its point, and the name. */
static bool add(struct reader *reader, const char *section, const char *name,
                const struct node *key, const struct node *value) {
    if (value->kind != NODE_SCALAR || node_is_empty(value))
        return FAIL_AT(value->kind == NODE_SCALAR ? key : value, reader->error,
                       "%s needs a single value here", text_excerpt(name).text);
    if ((reader->bytes += strlen(value->text)) > MAX_TEXT_BYTES)
        return FAIL_AT(key, reader->error, "with its aliases, the model is over 64 MB");
    char *prefix = path_join(RECIPE_MODEL, (int)strlen(RECIPE_MODEL), section);
    recipe_add(reader->recipe, prefix, name, value->text, value)->name_origin = key;
    free(prefix);
    return true;
}

/* A mapping from names, such as `rates`, or NULL if it is missing or empty. */
static bool get_names(struct reader *reader, const struct node *parent, const char *key,
                      const struct node **map) {
    *map = node_get(parent, key);
    if (!*map || node_is_empty(*map)) {
        *map = NULL;
        return true;
    }
    if ((*map)->kind != NODE_MAP)
        return FAIL_AT(*map, reader->error, "'%s' must be a mapping of 'name: value'",
                       text_excerpt(key).text);
    for (size_t i = 0; i < (*map)->count; i++) {
        const struct node *name = (*map)->entries[i].key;
        if (!formula_is_name(name->text))
            return FAIL_AT(name, reader->error,
                           "'%s' cannot be a name; use A-Z, a-z, 0-9 and '_', not starting with a "
                           "digit%s",
                           text_excerpt(name->text).text,
                           strchr(name->text, ':') ? ", and put a space after the colon" : "");
    }
    return true;
}

static bool add_each(struct reader *reader, const struct node *parent, const char *key,
                     const char *section) {
    const struct node *map;
    bool ok = get_names(reader, parent, key, &map);
    for (size_t i = 0; ok && map && i < map->count; i++)
        ok = add(reader, section, map->entries[i].key->text, map->entries[i].key,
                 map->entries[i].value);
    return ok;
}

/* The same under an owner, such as an event. */
static bool add_each_of(struct reader *reader, const struct node *parent, const char *key,
                        const char *section, const char *owner) {
    struct phrase prefix = {""};
    text_append(&prefix, "%s%.100s.", section, owner);
    return add_each(reader, parent, key, prefix.text);
}

static bool read_stop(struct reader *reader, const char *name, const struct member *stop) {
    static const char *const words[] = {"off", "on", NULL};
    double on = 0;
    if (!value_parse(&(struct param){.name = "stop", .choices = words},
                     stop->value->text ? stop->value->text : "", &on, reader->error))
        return FAIL_AT(stop->value, reader->error, "'stop' must be true or false");
    return on == 0 || add(reader, "stop.", name, stop->key, stop->value);
}

/* Things that are declared by name: each is a value, or a mapping in which keys[0] gives that. */
struct kind {
    const char *key, *section;
    const char *const keys[6];
    bool optional; /* the value, which then is 0 */
};

static bool read_declaration(struct reader *reader, const struct kind *kind,
                             const struct member *entry) {
    const char *name = entry->key->text;
    const struct node *map = entry->value;
    if (map->kind != NODE_MAP)
        return add(reader, kind->section, name, entry->key, map);
    if (!node_require_map(map, name, kind->keys, reader->error))
        return false;
    const struct node *value = node_get(map, kind->keys[0]);
    if (!value && !kind->optional)
        return FAIL_AT(entry->key, reader->error, "%s lacks '%s'", name, kind->keys[0]);
    if (value && !add(reader, kind->section, name, entry->key, value))
        return false;
    if (!value)
        recipe_add(reader->recipe, RECIPE_MODEL "state.", name, "0", entry->key);
    bool ok = true;
    for (const char *const *key = kind->keys + 1; ok && *key; key++) {
        const struct member *part = node_entry(map, *key);
        struct phrase section = {""};
        text_append(&section, "%s.", *key);
        ok = !part || (strcmp(*key, "set") == 0 ? add_each_of(reader, map, *key, "set.", name)
                       : strcmp(*key, "stop") == 0
                           ? read_stop(reader, name, part)
                           : add(reader, section.text, name, part->key, part->value));
    }
    return ok;
}

static bool read_declarations(struct reader *reader, const struct node *root) {
    static const struct kind kinds[] = {
        {"parameters", "parameter.", .keys = {"default", "unit", "min", "max", "help"}},
        {"states", "state.", {"initial", "unit", "scale", "help"}, .optional = true},
        {"outputs", "output.", .keys = {"formula", "unit", "help"}},
        {"events", "event.", .keys = {"when", "set", "stop"}},
    };
    bool ok = true;
    for (const struct kind *kind = kinds; ok && kind < kinds + COUNT_OF(kinds); kind++) {
        const struct node *map;
        ok = get_names(reader, root, kind->key, &map);
        for (size_t i = 0; ok && map && i < map->count; i++)
            ok = read_declaration(reader, kind, &map->entries[i]);
    }
    return ok;
}

static bool read_curves(struct reader *reader, const struct node *root) {
    static const char usage[] = "'curves' must be a list of names, such as [road]; the config says "
                                "which curve each stands for";
    const struct node *list = node_get(root, "curves");
    if (!list || node_is_empty(list))
        return true;
    if (list->kind != NODE_LIST)
        return FAIL_AT(list, reader->error, "%s", usage);
    for (size_t i = 0; i < list->count; i++) {
        const struct node *name = list->entries[i].value;
        if (name->kind != NODE_SCALAR || !formula_is_name(name->text))
            return FAIL_AT(name, reader->error, "%s", usage);
        if (!add(reader, "curve.", name->text, name, name))
            return false;
    }
    return true;
}

static bool read_mass_matrix(struct reader *reader, const struct node *root) {
    const struct node *rows;
    bool ok = get_names(reader, root, "mass_matrix", &rows);
    for (size_t i = 0; ok && rows && i < rows->count; i++) {
        const struct node *row = rows->entries[i].key;
        ok = add_each_of(reader, rows, row->text, "mass.", row->text) &&
             (rows->entries[i].value->count ||
              FAIL_AT(row, reader->error, "the row %s of the mass matrix is empty", row->text));
    }
    return ok;
}

static bool read_energy(struct reader *reader, const struct node *root) {
    static const char *const keys[] = {"kinetic", "potential", "power", "loss", "unit", NULL};
    const struct node *energy = node_get(root, "energy");
    if (!energy || node_is_empty(energy))
        return true;
    return node_require_map(energy, "energy", keys, reader->error) &&
           (node_get(energy, "kinetic") || node_get(energy, "potential") ||
            FAIL_AT(energy, reader->error, "energy needs 'kinetic' or 'potential'")) &&
           add_each(reader, root, "energy", "energy.");
}

static bool read_name(struct reader *reader, const struct node *root, const char *path) {
    const struct member *name = node_entry(root, "name"), *summary = node_entry(root, "summary");
    const char *base = path_base(path), *dot = strrchr(base, '.');
    char *stem = path_join(base, (int)(dot ? (size_t)(dot - base) : strlen(base)), "");
    bool ok;
    if (name) {
        ok = add(reader, "", "name", name->key, name->value) &&
             config_check_name(name->value->text, name->value, reader->error);
    } else {
        recipe_add(reader->recipe, RECIPE_MODEL, "name", stem, root);
        ok = config_check_name(stem, root, reader->error) ||
             FAIL_AT(root, reader->error,
                     "the file's name cannot name a sweep; add a line such as 'name: my_model'");
    }
    free(stem);
    return ok && (!summary || add(reader, "", "summary", summary->key, summary->value));
}

static bool read_root(struct reader *reader, const struct node *root, const char *path) {
    static const char *const keys[] = {"name",    "summary", "parameters",  "states",
                                       "let",     "rates",   "mass_matrix", "energy",
                                       "outputs", "events",  "curves",      NULL};
    if (root->kind == NODE_MAP && (node_get(root, "model") || node_get(root, "sweeps")))
        return FAIL_AT(root, reader->error, "this is a config, not a model file");
    return node_require_map(root, "the model", keys, reader->error) &&
           read_name(reader, root, path) && read_curves(reader, root) &&
           read_declarations(reader, root) && add_each(reader, root, "let", "let.") &&
           add_each(reader, root, "rates", "rate.") && read_mass_matrix(reader, root) &&
           read_energy(reader, root);
}

bool model_file_is_path(const char *text) {
    return strpbrk(text, "./");
}

bool model_file_read(struct model_file *file, const struct config *config, const char *name,
                     const struct node *mention, struct recipe *recipe, struct error *error) {
    file->path = path_beside(config->path, name);
    struct config source = {.path = file->path, .what = "model file", .output = config->output};
    if (config->model_text)
        source.text = memory_must(strdup(config->model_text));
    else if (config->recall_model && access(file->path, F_OK) != 0)
        source.text = config->recall_model(config, file->sweep);
    source.size = source.text ? strlen(source.text) : 0;
    const bool readable = source.text || config_read(&source, error);
    file->text = source.text;
    if (!readable && mention)
        node_locate(mention, error);
    file->tree = (struct tree){.name = file->path, .numbered = true, .max_keys = MAX_KEYS};
    return readable && tree_parse(&file->tree, source.text, source.size, error) &&
           (file->tree.root ||
            FAIL(error, "%s:1: the model is empty; it needs 'states' and 'rates'", file->path)) &&
           read_root(&(struct reader){recipe, .error = error}, file->tree.root, file->path);
}

void model_file_free(struct model_file *file) {
    tree_free(&file->tree);
    free(file->text);
    free(file->path);
}
