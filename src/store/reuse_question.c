#include "store/reuse_question.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* Any key that is not named here has to agree. */
static const char *const WITHOUT_EFFECT[] = {RECIPE_CURVE,
                                             RECIPE_VARIABLE,
                                             RECIPE_USED,
                                             RECIPE_UNIT,
                                             RECIPE_HELP,
                                             RECIPE_KEEP,
                                             RECIPE_MODEL "summary",
                                             RECIPE_MODEL "unit.",
                                             RECIPE_MODEL "help.",
                                             RECIPE_MODEL "energy.unit"};
/* Their texts are defaults, which count through the cases' values. */
static const char *const WITH_DEFAULT[] = {RECIPE_MODEL "parameter.", RECIPE_MODEL "state."};
static const char *const WITH_FORMULA[] = {RECIPE_FORMULA, RECIPE_RESULT, RECIPE_MEASURE "from",
                                           RECIPE_THRESHOLD "where", RECIPE_TRAJECTORIES "from"};
static const char *const DEFAULTS[][2] = {{RECIPE_MEASURE "from", "0"},
                                          {RECIPE_MEASURE "frames", "1000"}};

bool reuse_follows_search(const struct model *model, size_t param) {
    for (const int *source = model->params[param].sources; source && *source >= 0; source++)
        if (model->params[*source].searched)
            return true;
    return model->params[param].searched;
}

static bool starts_with_any(const struct recipe_entry *entry, const char *const *prefixes,
                            size_t count) {
    for (size_t i = 0; i < count; i++)
        if (recipe_name(entry, prefixes[i]))
            return true;
    return false;
}

static bool has_effect(const struct model *model, const struct recipe_entry *entry) {
    for (size_t i = 0; i < COUNT_OF(DEFAULTS); i++)
        if (strcmp(entry->key, DEFAULTS[i][0]) == 0 && strcmp(entry->text, DEFAULTS[i][1]) == 0)
            return false;
    const char *name = recipe_name(entry, RECIPE_FORMULA);
    return name ? reuse_follows_search(model, (size_t)model_param_index(model, name))
                : !starts_with_any(entry, WITHOUT_EFFECT, COUNT_OF(WITHOUT_EFFECT));
}

/* The model was built from this text, so it is a formula. */
static struct formula *parse(const struct recipe_entry *entry) {
    return memory_must(formula_parse(entry->text, &(size_t){0}, &(struct error){""}));
}

/* A curve that is called by its own name must have the same points. */
static void ask_for_curve(struct question *question, const struct recipe *recipe,
                          const char *name) {
    const struct recipe_entry *curve = recipe_find(recipe, RECIPE_CURVE, name);
    if (curve && !recipe_find(&question->recipe, RECIPE_CURVE, name))
        recipe_add(&question->recipe, RECIPE_CURVE, name, curve->text, NULL);
}

static void mark_read(struct question *question, const struct model *model,
                      const struct recipe *recipe, const struct formula *formula) {
    for (size_t i = 0; i < formula->input_count; i++) {
        const struct formula_input *input = &formula->inputs[i];
        const int param = model_param_index(model, input->name);
        if (input->argument)
            mark_read(question, model, recipe, input->argument);
        else if (param >= 0)
            question->read[param] = true;
        else if (input->is_curve)
            ask_for_curve(question, recipe, input->name);
    }
}

/* NULL if its value changes within a case, or rests on a curve. */
static struct formula *bind_rows_from(const struct model *model, const struct recipe_entry *entry) {
    struct formula *formula = parse(entry);
    for (size_t i = 0; i < formula->input_count; i++) {
        formula->inputs[i].place = (size_t)model_param_index(model, formula->inputs[i].name);
        if (formula->inputs[i].is_curve || reuse_follows_search(model, formula->inputs[i].place)) {
            formula_free(formula);
            return NULL;
        }
    }
    const int duration = model_param_index(model, "duration");
    if (!reuse_follows_search(model, (size_t)duration))
        return formula;
    formula_free(formula);
    return NULL;
}

struct question reuse_question_new(const struct model *model, const struct recipe *recipe) {
    struct question question = {.read = memory_zeroed(model->param_count, sizeof(bool)),
                                .searches = recipe_has(recipe, RECIPE_THRESHOLD)};
    const struct recipe_entry *rows_from = recipe_find(recipe, RECIPE_TRAJECTORIES, "from");
    if (rows_from)
        question.rows_from = bind_rows_from(model, rows_from);
    for (size_t i = 0; i < recipe->count; i++) {
        const struct recipe_entry *entry = &recipe->entries[i];
        if (!has_effect(model, entry) || (entry == rows_from && question.rows_from))
            continue;
        const bool is_default = starts_with_any(entry, WITH_DEFAULT, COUNT_OF(WITH_DEFAULT));
        recipe_add(&question.recipe, "", entry->key, is_default ? "" : entry->text, NULL);
        if (!starts_with_any(entry, WITH_FORMULA, COUNT_OF(WITH_FORMULA)))
            continue;
        struct formula *formula = parse(entry);
        mark_read(&question, model, recipe, formula);
        formula_free(formula);
    }
    return question;
}

void reuse_question_free(struct question *question) {
    recipe_free(&question->recipe);
    free(question->read);
    formula_free(question->rows_from);
}
