#include "study/wrapper.h"

#include "model/create.h"
#include "study/names.h"
#include "util/memory.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

struct held {
    void *memory;
    struct formula *formula;
};

static const struct model *inner_of(const struct model *model) {
    return ((const struct wrapper *)model)->inner;
}

static void derive(const struct model *model, double *params, bool *changed) {
    model_derive(inner_of(model), params, changed);
}

static enum status screen(const struct model *model, const double *params, char *reason) {
    return model_screen(inner_of(model), params, reason);
}

static void simulate(const struct model *model, struct feed *feed, enum isa isa) {
    inner_of(model)->simulate(inner_of(model), feed, isa);
}

static char *print(const struct model *model) {
    return inner_of(model)->print(inner_of(model));
}

static void attach(const struct model *model, system_solver *solver) {
    inner_of(model)->attach(inner_of(model), solver);
}

void *wrapper_start(struct model **model, size_t size) {
    struct model *inner = *model;
    struct wrapper *wrapper = memory_zeroed(1, size);
    wrapper->inner = inner;
    wrapper->model = (struct model){
        .name = inner->name,
        .summary = inner->summary,
        .series = inner->series,
        .series_count = inner->series_count,
        .curves = inner->curves,
        .other_limit_from = inner->other_limit_from,
        .release = wrapper_release,
        .derive = derive,
        .screen = screen,
        .simulate = simulate,
        .print = inner->print ? print : NULL,
        .attach = inner->attach ? attach : NULL,
    };
    for (size_t p = 0; p < inner->param_count; p++)
        wrapper_add_param(wrapper, inner->params[p]);
    for (size_t r = 0; r < inner->result_count; r++)
        wrapper_add_result(wrapper, inner->results[r]);
    *model = &wrapper->model;
    return wrapper;
}

void wrapper_release(struct model *model) {
    struct wrapper *wrapper = (struct wrapper *)model;
    for (size_t i = 0; i < wrapper->held_count; i++) {
        free(wrapper->held[i].memory);
        formula_free(wrapper->held[i].formula);
    }
    free(wrapper->held);
    free(wrapper->results);
    free(wrapper->params);
    model_free(wrapper->inner);
}

size_t wrapper_add_param(struct wrapper *wrapper, struct param param) {
    struct model *model = &wrapper->model;
    model->params = wrapper->params =
        memory_grow(wrapper->params, model->param_count, sizeof param);
    wrapper->params[model->param_count] = param;
    return model->param_count++;
}

size_t wrapper_add_result(struct wrapper *wrapper, struct result result) {
    struct model *model = &wrapper->model;
    model->results = wrapper->results =
        memory_grow(wrapper->results, model->result_count, sizeof result);
    wrapper->results[model->result_count] = result;
    return model->result_count++;
}

static struct held hold(struct wrapper *wrapper, struct held held) {
    wrapper->held = memory_grow(wrapper->held, wrapper->held_count, sizeof held);
    return wrapper->held[wrapper->held_count++] = held;
}

void *wrapper_allocate(struct wrapper *wrapper, size_t count, size_t size) {
    return hold(wrapper, (struct held){.memory = memory_zeroed(count, size)}).memory;
}

const char *wrapper_copy(struct wrapper *wrapper, const char *text) {
    return hold(wrapper, (struct held){.memory = memory_must(strdup(text))}).memory;
}

struct formula *wrapper_parse(struct wrapper *wrapper, const struct recipe_entry *entry,
                              struct recipe_fault *fault) {
    struct formula *formula = formula_parse(entry->text, &fault->column, fault->error);
    fault->entry = entry;
    return hold(wrapper, (struct held){.formula = formula}).formula;
}

static struct phrase suggest(const struct model *model, const char *typed,
                             const char *const *others) {
    const size_t other_count = others ? words_count(others) : 0;
    const char **names = memory_zeroed(model->param_count + other_count + 1, sizeof *names);
    size_t count = 0;
    for (; count < other_count; count++)
        names[count] = others[count];
    for (size_t p = model->param_count; p-- > 0;)
        if (!model->params[p].choices)
            names[count++] = model->params[p].name;
    const struct phrase phrase = text_suggest(typed, names);
    free(names);
    return phrase;
}

/* As a choice among the model's curves; 0 if it is none of them. */
static int find_curve(const struct model *model, const char *name) {
    return model->curves ? text_find(name, model->curves->words + 1) + 1 : 0;
}

static void refuse_call(const struct model *model, const struct formula_input *call,
                        struct error *error) {
    const size_t curve_count = model->curves ? model->curves->count : 0;
    const char **names = memory_zeroed(curve_count + model->param_count + 1, sizeof *names);
    size_t count = 0;
    for (; count < curve_count; count++)
        names[count] = model->curves->words[count + 1];
    for (size_t p = 0; curve_count > 0 && p < model->param_count; p++)
        if (model->params[p].takes_curve)
            names[count++] = model->params[p].name;
    formula_refuse_call(call, names, error);
    free(names);
}

/* A parameter comes before a curve of its name, since a model file's defaults mean that. */
static bool bind_curve(const struct model *model, struct formula_input *call,
                       const struct recipe_entry *entry, struct recipe_fault *fault) {
    const int index = model_param_index(model, call->name);
    const bool chosen = index >= 0 && model->params[index].takes_curve;
    call->curves = model->curves;
    call->place = chosen ? (size_t)index : FORMULA_NO_PLACE;
    call->choice = find_curve(model, call->name);
    const bool known = chosen || call->choice > 0;
    if (known && formula_check_call(call, fault->error))
        return true;
    if (!known)
        refuse_call(model, call, fault->error);
    fault->entry = entry;
    fault->column = known ? call->misuse_column : call->column;
    return false;
}

bool wrapper_bind_param(const struct model *model, struct formula_input *input,
                        const char *const *others, const struct recipe_entry *entry,
                        struct recipe_fault *fault) {
    if (input->argument)
        return FAIL_IN(fault, entry, input->column,
                       "%s of one argument reduces a trajectory, which only a result under "
                       "'measure' or a threshold's 'where' can do",
                       input->name);
    if (input->is_curve)
        return bind_curve(model, input, entry, fault);
    const int index = model_param_index(model, input->name);
    if (input->column &&
        (index < 0 ? find_curve(model, input->name) > 0 : model->params[index].takes_curve))
        return FAIL_IN(fault, entry, input->column, "%s is a curve; write %s(...)", input->name,
                       input->name);
    if (index < 0)
        return FAIL_IN(fault, entry, input->column, "unknown name '%s'; %s",
                       text_excerpt(input->name).text, suggest(model, input->name, others).text);
    if (model->params[index].choices)
        return FAIL_IN(fault, entry, input->column, "%s is a choice, and a formula takes numbers",
                       input->name);
    input->place = (size_t)index;
    return true;
}

bool wrapper_check_name(const struct model *model, const char *name,
                        const struct recipe_entry *entry, struct recipe_fault *fault) {
    const char *owner =
        model_param_index(model, name) >= 0 ? "a parameter or variable"
        : model_result_index(model, name) >= 0 || strcmp(name, "energy_error_max") == 0 ? "a result"
                                                                                        : NULL;
    return names_check(name, entry, fault) &&
           (!owner ||
            FAIL_IN(fault, entry, 0, "'%s' is already %s; choose another name", name, owner));
}

/* The first input that one of the definitions gives, and in *source that one. */
static const struct formula_input *find_unmet(const struct formula *formula,
                                              const struct definition *definitions, size_t count,
                                              const struct definition **source) {
    for (size_t i = 0; i < formula->input_count; i++)
        for (*source = definitions; *source < definitions + count; ++*source)
            if ((*source)->place == formula->inputs[i].place)
                return &formula->inputs[i];
    return NULL;
}

/* Each of the definitions reads another, so following them leads into a cycle. */
static bool refuse_cycle(const struct definition *definitions, size_t count,
                         struct recipe_fault *fault) {
    const struct definition *start = definitions, *next;
    for (size_t i = 0; i < count; i++)
        find_unmet(start->formula, definitions, count, &start);
    struct phrase chain = {""};
    text_append(&chain, "%s", start->name);
    const size_t column = find_unmet(start->formula, definitions, count, &next)->column;
    for (; next != start; find_unmet(next->formula, definitions, count, &next))
        text_append(&chain, " needs %s, which", next->name);
    return FAIL_IN(fault, start->entry, column, "the formulas form a cycle: %s needs %s",
                   chain.text, start->name);
}

bool wrapper_order(struct definition *definitions, size_t count, struct recipe_fault *fault) {
    for (size_t done = 0, before = 0; done < count; before = done) {
        for (size_t i = done; i < count; i++) {
            const struct definition candidate = definitions[i], *source;
            if (find_unmet(candidate.formula, definitions + done, count - done, &source))
                continue;
            definitions[i] = definitions[done];
            definitions[done++] = candidate;
        }
        if (done == before)
            return refuse_cycle(definitions + done, count - done, fault);
    }
    return true;
}
