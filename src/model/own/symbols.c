#include "model/own/symbols.h"

#include "study/names.h"
#include "util/memory.h"

#include <search.h>
#include <stdio.h>
#include <string.h>

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct symbol *symbols_find(const struct symbols *symbols, const char *name) {
    struct symbol **found = tfind(&name, &symbols->tree, compare_names);
    return found ? *found : NULL;
}

struct symbol *symbols_add(struct symbols *symbols, struct symbol symbol) {
    struct recipe_fault *fault = symbols->fault;
    const struct symbol *old = symbols_find(symbols, symbol.name);
    if (old && old->kind == SYMBOL_PARAM && symbol.kind == SYMBOL_PARAM && !symbol.entry) {
        (void)FAIL_IN(fault, old->entry, 0,
                      "'%s' is %s; give its value in the config, or choose another name",
                      symbol.name, symbol.what);
        return NULL;
    }
    if (old) {
        (void)FAIL_IN(fault, symbol.entry ? symbol.entry : old->entry, 0,
                      "'%s' would be both %s and %s; choose another name", symbol.name, old->what,
                      symbol.what);
        return NULL;
    }
    if (symbol.entry && !names_check(symbol.name, symbol.entry, fault))
        return NULL;
    struct symbol *added = memory_zeroed(1, sizeof *added);
    *added = symbol;
    symbols->each = memory_grow(symbols->each, symbols->count, sizeof(struct symbol *));
    symbols->each[symbols->count++] = added;
    memory_must(tsearch(added, &symbols->tree, compare_names));
    return added;
}

static void free_symbol(void *symbol) {
    formula_free(((struct symbol *)symbol)->formula);
    free(symbol);
}

void symbols_free(struct symbols *symbols) {
    tdestroy(symbols->tree, free_symbol);
    free(symbols->each);
}

/* For the caller to free. */
static const char **list_names(const struct symbols *symbols, enum symbol_kind first,
                               enum symbol_kind last) {
    const char **names = memory_zeroed(symbols->count + 1, sizeof *names);
    for (size_t i = 0, count = 0; i < symbols->count; i++)
        if (symbols->each[i]->kind >= first && symbols->each[i]->kind <= last)
            names[count++] = symbols->each[i]->name;
    return names;
}

static struct phrase suggest(const struct symbols *symbols, const char *typed,
                             enum symbol_kind first, enum symbol_kind last) {
    const char **names = list_names(symbols, first, last);
    const struct phrase phrase = text_suggest(typed, names);
    free(names);
    return phrase;
}

struct symbol *symbols_require(struct symbols *symbols, const char *name, enum symbol_kind kind,
                               const struct recipe_entry *entry) {
    struct symbol *symbol = symbols_find(symbols, name);
    if (symbol && symbol->kind == kind)
        return symbol;
    (void)FAIL_IN(symbols->fault, entry, 0, "'%s' is no %s; %s", text_excerpt(name).text,
                  kind == SYMBOL_STATE ? "state" : "event",
                  suggest(symbols, name, kind, kind).text);
    return NULL;
}

static struct symbol *find_curve(struct symbols *symbols, const struct formula_input *call,
                                 const struct recipe_entry *entry) {
    struct symbol *symbol = symbols_find(symbols, call->name);
    struct error *error = symbols->fault->error;
    const bool known = symbol && symbol->kind == SYMBOL_CURVE;
    if (known && formula_check_call(call, error))
        return symbol;
    if (!known) {
        const char **names = list_names(symbols, SYMBOL_CURVE, SYMBOL_CURVE);
        formula_refuse_call(call, names, error);
        free(names);
    }
    symbols->fault->entry = entry;
    symbols->fault->column = known ? call->misuse_column : call->column;
    return NULL;
}

/* The symbol that a formula's input names, or NULL with a fault. */
static struct symbol *find_input(struct symbols *symbols, const struct formula_input *input,
                                 const struct recipe_entry *entry) {
    if (input->is_curve)
        return find_curve(symbols, input, entry);
    struct symbol *symbol = input->argument ? NULL : symbols_find(symbols, input->name);
    if (symbol && symbol->kind <= SYMBOL_OUTPUT)
        return symbol;
    struct error *error = symbols->fault->error;
    if (input->argument)
        error_set(error,
                  "%s of one argument reduces a trajectory, which only a config's "
                  "'measure' can do",
                  input->name);
    else if (symbol && symbol->kind == SYMBOL_CURVE)
        error_set(error, "%s is a curve; write %s(...)", input->name, input->name);
    else if (symbol)
        error_set(error, "'%s' is %s, which the equations cannot use%s", input->name, symbol->what,
                  strcmp(input->name, "time") == 0 ? "; the time is t" : "");
    else
        error_set(error, "unknown name '%s'; %s", text_excerpt(input->name).text,
                  suggest(symbols, input->name, SYMBOL_PARAM, SYMBOL_OUTPUT).text);
    symbols->fault->entry = entry;
    symbols->fault->column = input->column;
    return NULL;
}

static struct formula *parse(struct symbols *symbols, const struct recipe_entry *entry) {
    symbols->fault->entry = entry;
    return formula_parse(entry->text, &symbols->fault->column, symbols->fault->error);
}

/* Each on the path waits for the next, and the last for `again`, which is among them. */
static bool refuse_cycle(struct symbols *symbols, struct symbol *const *path, size_t depth,
                         const struct symbol *again) {
    struct phrase chain = {""};
    size_t start = 0;
    while (start + 1 < depth && path[start] != again)
        start++;
    for (size_t i = start + 1; i < depth; i++)
        text_append(&chain, "%s, which needs ", path[i]->name);
    return FAIL_IN(symbols->fault, again->entry, again->formula->inputs[again->next_input].column,
                   "the formulas form a cycle: %s needs %s%s", again->name, chain.text,
                   again->name);
}

/* Without recursion, since a chain of lets may be as long as the file. */
bool symbols_resolve(struct symbols *symbols, struct symbol *symbol) {
    struct symbol **path = NULL;
    size_t depth = 0;
    bool ok = true;
    while (ok && (depth || symbol->term == TERM_NONE)) {
        if (depth == 0 || (symbol->term == TERM_NONE && !symbol->waiting)) {
            path = memory_grow(path, depth, sizeof(struct symbol *));
            path[depth++] = symbol;
            symbol->waiting = true;
            ok = (symbol->formula = parse(symbols, symbol->entry)) != NULL;
            continue;
        }
        struct symbol *last = path[depth - 1];
        if (last->next_input == last->formula->input_count) {
            last->term = terms_add_formula(&symbols->equations->terms, last->formula);
            symbol = path[--depth];
            continue;
        }
        struct formula_input *input = &last->formula->inputs[last->next_input];
        symbol = find_input(symbols, input, last->entry);
        ok = symbol && (symbol->term != TERM_NONE || !symbol->waiting ||
                        refuse_cycle(symbols, path, depth, symbol));
        if (ok && symbol->term != TERM_NONE) {
            input->place = (size_t)symbol->term;
            last->next_input++;
        }
    }
    free(path);
    return ok;
}

static bool bind(struct symbols *symbols, struct formula_input *input, unsigned may_read,
                 const struct recipe_entry *entry) {
    struct symbol *symbol = find_input(symbols, input, entry);
    if (!symbol || !symbols_resolve(symbols, symbol))
        return false;
    input->place = (size_t)symbol->term;
    if (!(symbols->equations->terms.each[symbol->term].reads & ~may_read))
        return true;
    struct phrase advice = {""};
    if (symbol->kind == SYMBOL_STATE && may_read)
        text_append(&advice, ", such as initial_%s", symbol->name);
    return FAIL_IN(symbols->fault, entry, input->column, "this cannot depend on %s, only on %s%s",
                   symbol->name, may_read ? "parameters" : "numbers", advice.text);
}

bool symbols_term(struct symbols *symbols, const struct recipe_entry *entry, unsigned may_read,
                  int *term) {
    struct formula *formula = parse(symbols, entry);
    bool ok = formula != NULL;
    for (size_t i = 0; ok && i < formula->input_count; i++)
        ok = bind(symbols, &formula->inputs[i], may_read, entry);
    if (ok)
        *term = terms_add_formula(&symbols->equations->terms, formula);
    formula_free(formula);
    return ok;
}

static bool write_out(const struct symbols *symbols, const char *text,
                      const struct formula *formula, int depth, FILE *stream) {
    size_t column = 1;
    for (size_t i = 0; i < formula->input_count; i++) {
        const struct formula_input *input = &formula->inputs[i];
        const struct symbol *symbol = symbols_find(symbols, input->name);
        if (!symbol->formula)
            continue;
        for (; *text && (column < input->column || (*text & 0xc0) == 0x80); fputc(*text++, stream))
            column += (*text & 0xc0) != 0x80;
        fputc('(', stream);
        if (depth == FORMULA_MAX_DEPTH || ftell(stream) > FORMULA_MAX_BYTES ||
            !write_out(symbols, symbol->entry->text, symbol->formula, depth + 1, stream))
            return false;
        fputc(')', stream);
        text += strlen(input->name);
        column += strlen(input->name);
    }
    fputs(text, stream);
    return true;
}

const char *symbols_expand(struct symbols *symbols, const struct recipe_entry *entry) {
    struct formula *formula = parse(symbols, entry);
    char *text;
    size_t size;
    FILE *stream = memory_must(open_memstream(&text, &size));
    const bool ok = write_out(symbols, entry->text, formula, 0, stream) ||
                    FAIL_IN(symbols->fault, entry, 0,
                            "with its lets written out, this is longer than %d bytes or deeper "
                            "than %d levels",
                            FORMULA_MAX_BYTES, FORMULA_MAX_DEPTH);
    fclose(stream);
    const char *kept = ok ? equations_join(symbols->equations, memory_must(text), "") : NULL;
    free(text);
    formula_free(formula);
    return kept;
}
