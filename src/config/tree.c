#include "config/tree.h"

#include "util/memory.h"
#include "util/text.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

/* Merges copy entries, so a short text could otherwise ask for any amount of work. */
enum {
    MAX_KEYS_IN_ALL = 200000
};

struct anchor {
    const struct node *node;
    char name[];
};

struct parser {
    yaml_parser_t yaml;
    yaml_event_t event;
    size_t previous_end;
    const char *text;
    size_t size;
    void *anchors; /* a tsearch tree */
    size_t keys;
    bool cuttable; /* the last scalar had no quotes */
    struct tree *tree;
    struct error *error;
};

static void locate(const struct tree *tree, size_t line, struct error *error) {
    if (tree->numbered)
        error_prefix(error, "%s:%zu: ", tree->name, line);
    else
        error_prefix(error, "%s: ", tree->name);
}

void node_locate(const struct node *node, struct error *error) {
    locate(node->tree, node->line, error);
}

void node_locate_within(const struct node *node, size_t character, struct error *error) {
    if (character && node->column && node->tree->numbered)
        error_prefix(error, "column %zu: ", node->column + character - 1);
    else if (character)
        error_prefix(error, "character %zu of the formula: ", character);
    node_locate(node, error);
}

#define FAIL_HERE(parser, ...)                                                                     \
    (error_set((parser)->error, __VA_ARGS__),                                                      \
     locate((parser)->tree, (parser)->event.start_mark.line + 1, (parser)->error), false)

static bool fail_syntax(struct parser *parser) {
    const yaml_parser_t *yaml = &parser->yaml;
    const char *problem = yaml->problem ? yaml->problem : "out of memory";
    size_t line = yaml->problem_mark.line + 1;
    if (yaml->error == YAML_READER_ERROR) { /* which has an offset, but no line */
        line = 1;
        for (size_t i = 0; i < size_min(yaml->problem_offset, parser->size); i++)
            line += parser->text[i] == '\n';
        error_set(parser->error, "%s; save the config as plain UTF-8 text", problem);
    } else {
        struct phrase more = {""};
        if (yaml->context)
            text_append(&more, " %s that starts in line %zu", yaml->context,
                        yaml->context_mark.line + 1);
        if (yaml->error == YAML_SCANNER_ERROR && memchr(parser->text, '\t', parser->size))
            text_append(&more, "; indent with spaces, not tabs");
        if (memmem(parser->text, parser->size, "\u00a0", 2))
            text_append(&more,
                        "; the text has a no-break space, which YAML does not take for a space");
        error_set(parser->error, "not valid YAML: %s%s", problem, more.text);
    }
    locate(parser->tree, line, parser->error);
    return false;
}

static bool advance(struct parser *parser) {
    parser->previous_end = parser->event.end_mark.index;
    yaml_event_delete(&parser->event);
    return yaml_parser_parse(&parser->yaml, &parser->event) || fail_syntax(parser);
}

static int compare_anchors(const void *a, const void *b) {
    return strcmp(((const struct anchor *)a)->name, ((const struct anchor *)b)->name);
}

/* The anchor of that name; a new one has no node. */
static struct anchor *anchor_named(struct parser *parser, const yaml_char_t *name) {
    if (!name)
        return NULL;
    const size_t size = strlen((const char *)name) + 1;
    struct anchor *fresh = memory_zeroed(1, sizeof *fresh + size);
    memcpy(fresh->name, name, size);
    struct anchor **found = memory_must(tsearch(fresh, &parser->anchors, compare_anchors));
    if (*found != fresh)
        free(fresh);
    return *found;
}

static void append(struct node *node, struct member entry) {
    node->entries = memory_grow(node->entries, node->count, sizeof entry);
    node->entries[node->count++] = entry;
}

static bool add_key(struct parser *parser, struct node *map, struct member entry, bool merged) {
    const size_t most = size_max(parser->tree->max_keys, TREE_MAX_KEYS);
    if (++parser->keys > MAX_KEYS_IN_ALL || map->count == most)
        return FAIL_AT(entry.key, parser->error,
                       "too many keys; the limit is %zu in one mapping and %d in all", most,
                       MAX_KEYS_IN_ALL);
    struct member *old = (struct member *)node_entry(map, entry.key->text);
    if (!old)
        append(map, entry);
    else if (!merged)
        return FAIL_AT(entry.key, parser->error, "duplicate key '%s', first given in line %zu",
                       text_excerpt(entry.key->text).text, old->key->line);
    return true;
}

/* Replaces `<<` by the entries that it names. The mapping's own values win, then earlier ones. */
static bool merge(struct parser *parser, struct node *map) {
    const struct member *at = node_entry(map, "<<");
    if (!at)
        return true;
    struct node own = *map;
    map->entries = NULL;
    map->count = 0;
    bool ok = true;
    for (const struct member *entry = own.entries; ok && entry < own.entries + own.count; entry++) {
        if (entry != at) {
            ok = add_key(parser, map, *entry, true);
            continue;
        }
        const bool several = at->value->kind == NODE_LIST;
        for (size_t i = 0; ok && i < (several ? at->value->count : 1); i++) {
            const struct node *source = several ? at->value->entries[i].value : at->value;
            if (source->kind != NODE_MAP)
                ok = FAIL_AT(at->key, parser->error, "'<<' takes a mapping or a list of mappings");
            for (size_t k = 0; ok && k < source->count; k++) {
                const struct member *ours = node_entry(&own, source->entries[k].key->text);
                ok = add_key(parser, map, ours ? *ours : source->entries[k], true);
            }
        }
    }
    free(own.entries);
    return ok;
}

static bool parse_node(struct parser *parser, int depth, const struct node **parsed);

static bool has_open_bracket(const char *text) {
    int depth = 0;
    for (; *text; text++)
        depth += (*text == '(') - (*text == ')');
    return depth > 0;
}

/* At the start of an entry. Within { } or [ ], YAML ends an unquoted text at any comma. */
static bool refuse_cut(struct parser *parser, const struct node *before) {
    return !parser->cuttable || before->kind != NODE_SCALAR || !has_open_bracket(before->text) ||
           FAIL_AT(before, parser->error,
                   "YAML cuts '%s' at a comma inside its brackets; within { } or [ ], such a "
                   "formula needs quotes",
                   text_excerpt(before->text).text);
}

static bool parse_entries(struct parser *parser, struct node *node, int depth, bool flow) {
    if (depth > TREE_MAX_DEPTH)
        return FAIL_HERE(parser, "nested too deeply; the limit is %d levels", TREE_MAX_DEPTH);
    while (advance(parser)) {
        if (parser->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (parser->event.type == YAML_MAPPING_END_EVENT)
            return merge(parser, node);
        if (flow && node->count && !refuse_cut(parser, node->entries[node->count - 1].value))
            return false;
        struct member entry = {0};
        if (node->kind == NODE_MAP) {
            if (!parse_node(parser, depth, &entry.key))
                return false;
            if (entry.key->kind != NODE_SCALAR)
                return FAIL_AT(entry.key, parser->error, "a key must be a name");
            if (!advance(parser))
                return false;
        }
        if (!parse_node(parser, depth, &entry.value))
            return false;
        if (!entry.key)
            append(node, entry);
        else if (!add_key(parser, node, entry, false))
            return false;
    }
    return false;
}

static size_t find_column(const yaml_event_t *event) {
    const yaml_mark_t start = event->start_mark, end = event->end_mark;
    const size_t quotes = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE ? 0 : 1;
    size_t characters = 0;
    for (const yaml_char_t *byte = event->data.scalar.value; *byte; byte++)
        characters += (*byte & 0xc0) != 0x80;
    const bool as_it_is =
        start.line == end.line && end.column - start.column == characters + 2 * quotes;
    return as_it_is ? start.column + quotes + 1 : 0;
}

/* Parses the node that starts with the current event, and stops on its last. */
static bool parse_node(struct parser *parser, int depth, const struct node **parsed) {
    const yaml_event_t *event = &parser->event;
    if (event->type == YAML_ALIAS_EVENT) {
        const struct anchor *anchor = anchor_named(parser, event->data.alias.anchor);
        *parsed = anchor ? anchor->node : NULL;
        return *parsed || FAIL_HERE(parser, "*%s names no anchor that ends before it",
                                    text_excerpt((const char *)event->data.alias.anchor).text);
    }
    struct node *node = memory_zeroed(1, sizeof *node);
    node->tree = parser->tree;
    node->line = event->start_mark.line + 1;
    node->glued = event->start_mark.index == parser->previous_end + 1;
    node->older = parser->tree->newest;
    *parsed = parser->tree->newest = node;

    struct anchor *anchor;
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = anchor_named(parser, event->data.scalar.anchor);
        node->text = memory_must(strdup((const char *)event->data.scalar.value));
        node->column = find_column(event);
        parser->cuttable = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
        if (strlen(node->text) != event->data.scalar.length)
            return FAIL_HERE(parser, "the text holds a NUL character");
    } else {
        const bool list = event->type == YAML_SEQUENCE_START_EVENT;
        node->kind = list ? NODE_LIST : NODE_MAP;
        anchor = anchor_named(parser, list ? event->data.sequence_start.anchor
                                           : event->data.mapping_start.anchor);
        const bool flow = list ? event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE
                               : event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
        if (!parse_entries(parser, node, depth + 1, flow))
            return false;
    }
    if (anchor) /* only now, so that no node can contain itself */
        anchor->node = node;
    return true;
}

static bool parse_stream(struct parser *parser) {
    while (advance(parser)) {
        if (parser->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (parser->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const struct node *root;
        if (!advance(parser) || !parse_node(parser, 0, &root))
            return false;
        if (node_is_empty(root))
            continue;
        if (parser->tree->root)
            return FAIL_AT(root, parser->error,
                           "a second YAML document; put several sweeps under 'sweeps'");
        parser->tree->root = root;
    }
    return false;
}

bool tree_parse(struct tree *tree, const char *text, size_t size, struct error *error) {
    struct parser parser = {.text = text, .size = size, .tree = tree, .error = error};
    if (!yaml_parser_initialize(&parser.yaml))
        return FAIL(error, "out of memory");
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)text, size);
    const bool ok = parse_stream(&parser);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.yaml);
    tdestroy(parser.anchors, free);
    return ok;
}

void tree_free(struct tree *tree) {
    while (tree->newest) {
        struct node *node = tree->newest;
        tree->newest = node->older;
        free(node->text);
        free(node->entries);
        free(node);
    }
    tree->root = NULL;
}

const struct member *node_entry(const struct node *map, const char *key) {
    for (size_t i = 0; i < map->count; i++)
        if (strcmp(map->entries[i].key->text, key) == 0)
            return &map->entries[i];
    return NULL;
}

const struct node *node_get(const struct node *map, const char *key) {
    const struct member *entry = node_entry(map, key);
    return entry ? entry->value : NULL;
}

bool node_is_empty(const struct node *node) {
    return node->kind == NODE_SCALAR &&
           (!*node->text || strcmp(node->text, "~") == 0 || strcasecmp(node->text, "null") == 0);
}

bool node_require_map(const struct node *node, const char *what, const char *const *keys,
                      struct error *error) {
    if (node->kind != NODE_MAP)
        return FAIL_AT(node, error, "%s must be a mapping of 'key: value', with keys from: %s",
                       what, text_list(keys).text);
    for (size_t i = 0; i < node->count; i++) {
        const struct node *key = node->entries[i].key;
        if (text_find(key->text, keys) >= 0)
            continue;
        const char *hint = "";
        if (key->glued && isdigit((unsigned char)*key->text))
            hint = "write decimals with a point, not a comma; ";
        else if (strchr(key->text, ':'))
            hint = "put a space after the colon; ";
        return FAIL_AT(key, error, "unknown key '%s' in %s; %s%s", text_excerpt(key->text).text,
                       what, hint, text_suggest(key->text, keys).text);
    }
    return true;
}
