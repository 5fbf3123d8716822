#include "model/own/read.h"

#include "model/own/tables.h"
#include "plan/label.h"
#include "util/memory.h"

#include <string.h>

enum {
    READS_ALL = READS_PARAM | READS_STATE | READS_TIME
};

/* An entry whose key is RECIPE_MODEL, a section, a point and a name. */
struct item {
    const struct recipe_entry *entry;
    const char *name;
};

static bool is_in(const struct recipe_entry *entry, const char *section, struct item *item) {
    const char *key = recipe_name(entry, RECIPE_MODEL);
    if (!key || strncmp(key, section, strlen(section)) != 0 || key[strlen(section)] != '.')
        return false;
    *item = (struct item){entry, key + strlen(section) + 1};
    return true;
}

static const char *copy(struct symbols *symbols, const char *text) {
    return equations_join(symbols->equations, text, "");
}

static int *allocate_terms(struct equations *equations) {
    int *terms = equations_allocate(equations, equations->state_count, sizeof *terms);
    for (size_t i = 0; i < equations->state_count; i++)
        terms[i] = TERM_NONE;
    return terms;
}

static bool declare(struct symbols *symbols, struct item item, enum symbol_kind kind) {
    static const char *const what[] = {"a parameter", "a state",  "a let",
                                       "an output",   "an event", "a curve"};
    static const size_t limits[] = {OWN_MAX_PARAMS,  OWN_MAX_STATES, SIZE_MAX,
                                    OWN_MAX_OUTPUTS, OWN_MAX_EVENTS, OWN_MAX_PARAMS};
    struct equations *e = symbols->equations;
    size_t *const counts[] = {&e->param_count,  &e->state_count, &(size_t){0},
                              &e->output_count, &e->event_count, &e->param_count};
    const size_t index = (*counts[kind])++;
    if (index == limits[kind])
        return FAIL_IN(symbols->fault, item.entry, 0, "%s too many; the limit is %zu", what[kind],
                       index);
    const char *name = copy(symbols, item.name);
    int term = TERM_NONE;
    if (kind == SYMBOL_PARAM) {
        e->params[index] = (struct param){name, "1", name, .range = RANGE_ANY};
        term = terms_input(&e->terms, READS_PARAM, index);
    } else if (kind == SYMBOL_CURVE) {
        static const char *const none[] = {"none", NULL};
        e->params[index] =
            (struct param){name, "1", "one of the config's curves; none is 0 everywhere",
                           .choices = none, .takes_curve = true};
        term = terms_input(&e->terms, READS_PARAM, index);
    } else if (kind == SYMBOL_STATE) {
        e->states[index] = (struct own_state){name, "1", name, .scale = terms_number(&e->terms, 1),
                                              .rate = TERM_NONE};
        term = terms_input(&e->terms, READS_STATE, index);
    } else if (kind == SYMBOL_OUTPUT) {
        e->outputs[index] = (struct own_output){name, "1", .help = name};
    } else if (kind == SYMBOL_EVENT) {
        e->events[index] = (struct own_event){.name = name};
    }
    return symbols_add(symbols,
                       (struct symbol){name, kind, index, what[kind], item.entry, .term = term});
}

static bool declare_all(struct symbols *symbols, const struct recipe *recipe) {
    static const char *const sections[] = {"parameter", "state", "let", "output", "event", "curve"};
    struct equations *e = symbols->equations;
    e->params = equations_allocate(e, OWN_MAX_PARAMS + OWN_MAX_STATES + OWN_COMMON_PARAMS,
                                   sizeof *e->params);
    e->states = equations_allocate(e, OWN_MAX_STATES, sizeof *e->states);
    e->outputs = equations_allocate(e, OWN_MAX_OUTPUTS, sizeof *e->outputs);
    e->events = equations_allocate(e, OWN_MAX_EVENTS, sizeof *e->events);
    struct item item;
    for (size_t i = 0; i < recipe->count; i++)
        for (enum symbol_kind kind = 0; kind < SYMBOL_OTHER; kind++)
            if (is_in(&recipe->entries[i], sections[kind], &item) && !declare(symbols, item, kind))
                return false;
    for (size_t i = 0; i < e->event_count; i++)
        e->events[i].set = allocate_terms(e);
    return symbols_add(symbols, (struct symbol){"t", SYMBOL_LET, .what = "the time",
                                                .term = terms_input(&e->terms, READS_TIME, 0)}) &&
           tables_declare(symbols);
}

/* What an entry says of a parameter, a state or an output. */
static bool read_text(struct symbols *symbols, struct item item, bool unit) {
    struct equations *e = symbols->equations;
    const struct symbol *symbol = symbols_find(symbols, item.name);
    const char **text = NULL;
    if (symbol && symbol->kind == SYMBOL_PARAM)
        text = unit ? &e->params[symbol->index].unit : &e->params[symbol->index].help;
    else if (symbol && symbol->kind == SYMBOL_STATE)
        text = unit ? &e->states[symbol->index].unit : &e->states[symbol->index].help;
    else if (symbol && symbol->kind == SYMBOL_OUTPUT)
        text = unit ? &e->outputs[symbol->index].unit : &e->outputs[symbol->index].help;
    if (text)
        *text = copy(symbols, item.entry->text);
    return true;
}

static bool read_number(struct symbols *symbols, const struct recipe_entry *entry, double *value) {
    int term;
    if (!symbols_term(symbols, entry, 0, &term))
        return false;
    *value = symbols->equations->terms.each[term].number;
    return isfinite(*value) || FAIL_IN(symbols->fault, entry, 0, "this is not a finite number");
}

static bool read_limit(struct symbols *symbols, struct item item, bool upper) {
    const struct symbol *symbol = symbols_find(symbols, item.name);
    if (!symbol || symbol->kind != SYMBOL_PARAM)
        return true;
    struct range *range = &symbols->equations->params[symbol->index].range;
    return read_number(symbols, item.entry, upper ? &range->max : &range->min) &&
           (range->min <= range->max ||
            FAIL_IN(symbols->fault, item.entry, 0, "'min' is above 'max'"));
}

static bool read_state_part(struct symbols *symbols, struct item item, bool scale) {
    const struct symbol *symbol = symbols_require(symbols, item.name, SYMBOL_STATE, item.entry);
    if (!symbol)
        return false;
    struct own_state *state = &symbols->equations->states[symbol->index];
    if (!scale)
        return symbols_term(symbols, item.entry, READS_ALL, &state->rate);
    if (!symbols_term(symbols, item.entry, READS_PARAM, &state->scale))
        return false;
    const struct term *term = &symbols->equations->terms.each[state->scale];
    return term->reads || (term->number > 0 && term->number < INFINITY) ||
           FAIL_IN(symbols->fault, item.entry, 0, "a scale must be above 0");
}

/* A key that ends in two names: a state's row or an event, and then a state. */
static bool read_by_state(struct symbols *symbols, struct item item, enum symbol_kind kind) {
    struct equations *e = symbols->equations;
    struct phrase first = {""};
    const size_t length = strcspn(item.name, ".");
    text_append(&first, "%.*s", (int)length, item.name);
    const struct symbol *owner = symbols_require(symbols, first.text, kind, item.entry);
    const char *second = item.name + length + (item.name[length] != '\0');
    const struct symbol *state =
        owner ? symbols_require(symbols, second, SYMBOL_STATE, item.entry) : NULL;
    if (!state)
        return false;
    int **terms =
        kind == SYMBOL_EVENT ? &e->events[owner->index].set : &e->states[owner->index].mass;
    if (!*terms)
        *terms = allocate_terms(e);
    return symbols_term(symbols, item.entry, READS_ALL, &(*terms)[state->index]);
}

static bool read_stop(struct symbols *symbols, struct item item) {
    const struct symbol *symbol = symbols_require(symbols, item.name, SYMBOL_EVENT, item.entry);
    if (symbol)
        symbols->equations->events[symbol->index].stops = true;
    return symbol;
}

static bool read_energy(struct symbols *symbols, struct item item) {
    static const char *const names[] = {"kinetic", "potential", "power", "loss", NULL};
    struct equations *e = symbols->equations;
    int *const terms[] = {&e->kinetic, &e->potential, &e->power, &e->loss};
    const int index = text_find(item.name, names);
    if (index < 0)
        e->energy_unit = copy(symbols, item.entry->text);
    return index < 0 || symbols_term(symbols, item.entry, READS_ALL, terms[index]);
}

static bool read_detail(struct symbols *symbols, const struct recipe_entry *entry) {
    struct item item;
    bool which;
    if ((which = is_in(entry, "unit", &item)) || is_in(entry, "help", &item))
        return read_text(symbols, item, which);
    if ((which = is_in(entry, "max", &item)) || is_in(entry, "min", &item))
        return read_limit(symbols, item, which);
    if ((which = is_in(entry, "scale", &item)) || is_in(entry, "rate", &item))
        return read_state_part(symbols, item, which);
    if ((which = is_in(entry, "set", &item)) || is_in(entry, "mass", &item))
        return read_by_state(symbols, item, which ? SYMBOL_EVENT : SYMBOL_STATE);
    if (is_in(entry, "stop", &item))
        return read_stop(symbols, item);
    return !is_in(entry, "energy", &item) || read_energy(symbols, item);
}

/* A default that reads other parameters becomes the formula of a sweep that gives no value. */
static bool read_default(struct symbols *symbols, const struct recipe_entry *entry,
                         struct param *param) {
    int index;
    if (!symbols_term(symbols, entry, READS_PARAM, &index))
        return false;
    const struct term term = symbols->equations->terms.each[index];
    param->preset = term.reads ? NAN : term.number + 0.0;
    if (term.reads)
        return (param->preset_formula = symbols_expand(symbols, entry)) != NULL;
    return range_holds(&param->range, param->preset) ||
           FAIL_IN(symbols->fault, entry, 0, "%s is not allowed; it must be %s",
                   text_number(param->preset).text,
                   isfinite(param->preset) ? label_allowed(param).text : "a finite number");
}

/* `y < 0` is 0 or 1, and so never falls through 0. */
static bool check_when(struct symbols *symbols, const struct symbol *event) {
    const struct equations *e = symbols->equations;
    const struct term *when = &e->terms.each[e->events[event->index].when];
    if (when->operation < OPERATION_COUNT && formula_operations[when->operation].is_condition)
        return FAIL_IN(symbols->fault, event->entry, 0,
                       "an event fires when a number falls through 0; for a < b, write a - b, "
                       "and for a == b, an event for each direction");
    return when->reads & (READS_STATE | READS_TIME) ||
           FAIL_IN(symbols->fault, event->entry, 0, "'when' must depend on a state or on t");
}

/* The formula that stands in a symbol's own entry. */
static bool read_declared(struct symbols *symbols, struct symbol *symbol) {
    struct equations *e = symbols->equations;
    struct item item;
    switch (symbol->kind) {
    case SYMBOL_PARAM:
        return !symbol->entry || !is_in(symbol->entry, "parameter", &item) ||
               read_default(symbols, symbol->entry, &e->params[symbol->index]);
    case SYMBOL_STATE:
        if (e->states[symbol->index].rate == TERM_NONE)
            return FAIL_IN(symbols->fault, symbol->entry, 0,
                           "the state %s has no rate; give it one under 'rates'", symbol->name);
        return read_default(symbols, symbol->entry, &e->params[e->states[symbol->index].initial]);
    case SYMBOL_LET:
        return symbols_resolve(symbols, symbol);
    case SYMBOL_OUTPUT:
        if (!symbols_resolve(symbols, symbol))
            return false;
        e->outputs[symbol->index].value = symbol->term;
        return true;
    case SYMBOL_EVENT:
        return symbols_term(symbols, symbol->entry, READS_ALL, &e->events[symbol->index].when) &&
               check_when(symbols, symbol);
    default:
        return true;
    }
}

struct equations *equations_read(const struct recipe *recipe, struct recipe_fault *fault) {
    const struct recipe_entry *name = recipe_find(recipe, RECIPE_MODEL, "name");
    const struct recipe_entry *summary = recipe_find(recipe, RECIPE_MODEL, "summary");
    struct equations *e = memory_zeroed(1, sizeof *e);
    struct symbols symbols = {e, .fault = fault};
    e->name = copy(&symbols, name->text);
    e->summary = copy(&symbols, summary ? summary->text : "a model from a file");
    e->has_energy = recipe_has(recipe, RECIPE_MODEL "energy.");
    e->energy_unit = "J";
    e->kinetic = e->potential = e->power = e->loss = terms_number(&e->terms, 0);

    bool ok = declare_all(&symbols, recipe) &&
              (e->state_count || FAIL_IN(fault, name, 0, "the model needs 'states'"));
    for (size_t i = 0; ok && i < recipe->count; i++)
        ok = read_detail(&symbols, &recipe->entries[i]);
    for (size_t i = 0; ok && i < symbols.count; i++)
        ok = read_declared(&symbols, symbols.each[i]);
    symbols_free(&symbols);
    if (!ok) {
        equations_free(e);
        return NULL;
    }
    tables_fill(e);
    return e;
}
