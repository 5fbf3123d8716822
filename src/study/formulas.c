#include "study/formulas.h"

#include "plan/label.h"
#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>

struct formulas {
    struct wrapper wrapper;
    size_t count;
    struct definition *definitions; /* each after those that it reads */
};

static bool reads_any(const struct formula *formula, const bool *marked) {
    for (size_t i = 0; i < formula->input_count; i++)
        if (formula->inputs[i].place != FORMULA_NO_PLACE && marked[formula->inputs[i].place])
            return true;
    return false;
}

static void derive(const struct model *model, double *params, bool *changed) {
    const struct formulas *formulas = (const struct formulas *)model;
    for (size_t i = 0; i < formulas->count; i++) {
        const struct definition *definition = &formulas->definitions[i];
        if (changed && !(changed[definition->place] = reads_any(definition->formula, changed)))
            continue;
        /* Adding 0 turns -0 into the 0 that is typed. */
        params[definition->place] = formula_value(definition->formula, params) + 0.0;
    }
}

static const struct definition *find_disallowed(const struct formulas *formulas,
                                                const double *params) {
    for (size_t i = 0; i < formulas->count; i++) {
        const size_t place = formulas->definitions[i].place;
        if (!range_holds(&formulas->wrapper.params[place].range, params[place]))
            return &formulas->definitions[i];
    }
    return NULL;
}

static enum status screen(const struct model *model, const double *params, char *reason) {
    const struct formulas *formulas = (const struct formulas *)model;
    const struct definition *wrong = find_disallowed(formulas, params);
    if (!wrong)
        return model_screen(formulas->wrapper.inner, params, reason);
    if (reason)
        snprintf(reason, MODEL_REASON_SIZE, "the formula of %s gives %.9g; it must be %.100s",
                 wrong->name, params[wrong->place],
                 isfinite(params[wrong->place]) ? label_allowed(&model->params[wrong->place]).text
                                                : "a finite number");
    return STATUS_INVALID;
}

/* Passes on the cases whose formulas give allowed values. */
struct filter {
    struct feed feed, *outer;
    const struct formulas *formulas;
};

static struct job *take(struct feed *feed) {
    const struct filter *filter = (struct filter *)feed;
    struct feed *outer = filter->outer;
    for (struct job *job; (job = outer->take(outer)) != NULL;) {
        if (!find_disallowed(filter->formulas, job->params))
            return job;
        outer->finish(outer, job, STATUS_INVALID);
    }
    return NULL;
}

static void record(struct feed *feed, struct job *job, size_t series, const double *row) {
    struct feed *outer = ((struct filter *)feed)->outer;
    outer->record(outer, job, series, row);
}

static void finish(struct feed *feed, struct job *job, enum status status) {
    struct feed *outer = ((struct filter *)feed)->outer;
    outer->finish(outer, job, status);
}

static bool proceed(struct feed *feed) {
    struct feed *outer = ((struct filter *)feed)->outer;
    return outer->proceed(outer);
}

static void simulate(const struct model *model, struct feed *feed, enum isa isa) {
    struct filter filter = {
        .feed = {.take = take, .record = record, .finish = finish, .proceed = proceed},
        .outer = feed,
        .formulas = (const struct formulas *)model,
    };
    const struct model *inner = filter.formulas->wrapper.inner;
    inner->simulate(inner, &filter.feed, isa);
}

static bool add_variable(struct wrapper *wrapper, const char *name,
                         const struct recipe_entry *entry, struct recipe_fault *fault) {
    if (!wrapper_check_name(&wrapper->model, name, entry, fault))
        return false;
    wrapper_add_param(wrapper, (struct param){.name = wrapper_copy(wrapper, name),
                                              .unit = "1",
                                              .help = "variable",
                                              .preset = NAN,
                                              .range = RANGE_ANY});
    return true;
}

static bool add_formula(struct formulas *formulas, const char *name,
                        const struct recipe_entry *entry, struct recipe_fault *fault) {
    struct wrapper *wrapper = &formulas->wrapper;
    struct formula_input target = {.name = (char *)name};
    if (!wrapper_bind_param(&wrapper->model, &target, NULL, entry, fault))
        return false;
    struct formula *formula = wrapper_parse(wrapper, entry, fault);
    if (!formula)
        return false;
    for (size_t i = 0; i < formula->input_count; i++)
        if (!wrapper_bind_param(&wrapper->model, &formula->inputs[i], NULL, entry, fault))
            return false;
    wrapper->params[target.place].formula = wrapper_copy(wrapper, entry->text);
    formulas->definitions[formulas->count++] =
        (struct definition){target.place, formula, wrapper->params[target.place].name, entry};
    return true;
}

/* Those of the formulas that it reads must be known. */
static void find_sources(struct wrapper *wrapper, const struct definition *definition) {
    const size_t param_count = wrapper->model.param_count;
    bool *read = memory_zeroed(param_count, sizeof *read);
    for (size_t i = 0; i < definition->formula->input_count; i++) {
        const size_t place = definition->formula->inputs[i].place;
        if (place == FORMULA_NO_PLACE)
            continue;
        read[place] = !wrapper->params[place].sources;
        for (const int *source = wrapper->params[place].sources; source && *source >= 0; source++)
            read[*source] = true;
    }
    int *sources = wrapper_allocate(wrapper, param_count + 1, sizeof *sources);
    wrapper->params[definition->place].sources = sources;
    for (size_t p = 0; p < param_count; p++)
        if (read[p])
            *sources++ = (int)p;
    *sources = -1;
    free(read);
}

static bool read_entries(struct formulas *formulas, const struct recipe *recipe,
                         struct recipe_fault *fault) {
    struct wrapper *wrapper = &formulas->wrapper;
    const struct recipe_entry *end = recipe->entries + recipe->count;
    for (const struct recipe_entry *entry = recipe->entries; entry < end; entry++) {
        const char *name = recipe_name(entry, RECIPE_VARIABLE);
        if (name && !add_variable(wrapper, name, entry, fault))
            return false;
    }
    for (const struct recipe_entry *entry = recipe->entries; entry < end; entry++) {
        const char *name = recipe_name(entry, RECIPE_FORMULA);
        if (name && !add_formula(formulas, name, entry, fault))
            return false;
    }
    for (size_t p = 0; p < wrapper->model.param_count; p++)
        if (recipe_find(recipe, RECIPE_USED, wrapper->params[p].name))
            wrapper->params[p].needs = (struct condition){0};
    return true;
}

bool formulas_wrap(struct model **model, const struct recipe *recipe, struct recipe_fault *fault) {
    if (!recipe_has(recipe, RECIPE_VARIABLE) && !recipe_has(recipe, RECIPE_FORMULA) &&
        !recipe_has(recipe, RECIPE_USED))
        return true;
    struct formulas *formulas = wrapper_start(model, sizeof *formulas);
    struct wrapper *wrapper = &formulas->wrapper;
    wrapper->model.derive = derive;
    wrapper->model.screen = screen;
    wrapper->model.simulate = simulate;
    formulas->definitions = wrapper_allocate(wrapper, recipe->count, sizeof(struct definition));
    if (!read_entries(formulas, recipe, fault) ||
        !wrapper_order(formulas->definitions, formulas->count, fault))
        return false;
    for (size_t i = 0; i < formulas->count; i++)
        find_sources(wrapper, &formulas->definitions[i]);
    return true;
}
