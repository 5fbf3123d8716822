/* From a recipe to the model that measures. */
#include "study/measure.h"

#include "study/measure_model.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define WHERE "where"

enum {
    DEFAULT_FRAMES = 1000,
    MAX_FRAMES = 1000000000,
};

static bool is_wanted(const struct recipe *recipe) {
    for (size_t i = 0; i < recipe->count; i++) {
        const struct recipe_entry *entry = &recipe->entries[i];
        if (recipe_name(entry, RECIPE_MEASURE) || recipe_name(entry, RECIPE_RESULT))
            return true;
    }
    return recipe_find(recipe, RECIPE_TRAJECTORIES, "from") ||
           recipe_find(recipe, RECIPE_THRESHOLD, WHERE);
}

static void release(struct model *model) {
    struct measure *measure = (struct measure *)model;
    free(measure->reducers);
    free(measure->columns);
    wrapper_release(model);
}

static bool read_frames(struct measure *measure, const struct recipe *recipe,
                        struct recipe_fault *fault) {
    const struct recipe_entry *entry = recipe_find(recipe, RECIPE_MEASURE, "frames");
    const double frames = entry ? recipe_number(recipe, RECIPE_MEASURE, "frames") : DEFAULT_FRAMES;
    if (!range_holds(&(struct range)RANGE_WHOLE(2, MAX_FRAMES), frames))
        return FAIL_IN(fault, entry, 0, "frames must be a whole number from 2 to %d", MAX_FRAMES);
    measure->frames = (size_t)frames;
    return true;
}

static bool read_from(struct measure *measure, const struct recipe_entry *entry,
                      const struct formula **from, struct recipe_fault *fault) {
    if (!entry)
        return true;
    struct formula *formula = wrapper_parse(&measure->wrapper, entry, fault);
    *from = formula;
    return formula && measure_bind_time(measure, formula, entry, fault);
}

static bool add_result(struct measure *measure, const struct recipe *recipe, const char *name,
                       const struct recipe_entry *entry, struct recipe_fault *fault) {
    struct wrapper *wrapper = &measure->wrapper;
    struct formula *formula = wrapper_parse(wrapper, entry, fault);
    if (!formula)
        return false;
    const struct recipe_entry *unit = recipe_find(recipe, RECIPE_UNIT, name),
                              *help = recipe_find(recipe, RECIPE_HELP, name);
    const struct result result = {.name = wrapper_copy(wrapper, name),
                                  .unit = unit ? wrapper_copy(wrapper, unit->text) : "1",
                                  .help = wrapper_copy(wrapper, (help ? help : entry)->text)};
    const size_t place = wrapper->model.param_count + wrapper_add_result(wrapper, result);
    measure->results[measure->result_count++] =
        (struct definition){place, formula, result.name, entry};
    return true;
}

static bool add_own_results(struct measure *measure, const struct recipe *recipe,
                            struct recipe_fault *fault) {
    for (size_t i = 0; i < recipe->count; i++) {
        const struct recipe_entry *entry = &recipe->entries[i];
        const char *name = recipe_name(entry, RECIPE_RESULT);
        if (name && strcmp(name, WHERE) == 0)
            return FAIL_IN(fault, entry, 0,
                           "'%s' is already a name that rollsweep uses; choose another name", name);
        if (name && !(wrapper_check_name(&measure->wrapper.model, name, entry, fault) &&
                      add_result(measure, recipe, name, entry, fault)))
            return false;
    }
    return true;
}

/* A number would hold wherever it is not 0, which is seldom what was meant. */
static bool check_condition(const struct measure *measure, const struct definition *where,
                            struct recipe_fault *fault) {
    const struct formula *formula = where->formula;
    const size_t first_own = where->place - (measure->result_count - 1);
    const bool names_own = formula->node_count == 1 && formula->input_count == 1 &&
                           formula->inputs[0].place >= first_own &&
                           formula->inputs[0].place < where->place;
    return names_own || formula_is_condition(formula) ||
           FAIL_IN(fault, where->entry, 0,
                   "'%s' is a number, not a condition; compare it, as in 'a > 0', or ask whether "
                   "it has a value, as in 'finite(a)'",
                   text_excerpt(where->entry->text).text);
}

static bool read_results(struct measure *measure, const struct recipe *recipe,
                         struct recipe_fault *fault) {
    const struct recipe_entry *where = recipe_find(recipe, RECIPE_THRESHOLD, WHERE);
    measure->results = wrapper_allocate(&measure->wrapper, recipe->count, sizeof *measure->results);
    if (!add_own_results(measure, recipe, fault))
        return false;
    const size_t visible = measure->wrapper.model.result_count;
    if (where && !add_result(measure, recipe, WHERE, where, fault))
        return false;
    for (size_t r = 0; r < measure->result_count; r++)
        if (!measure_bind(measure, &measure->results[r], visible, recipe, fault))
            return false;
    if (where && !check_condition(measure, &measure->results[measure->result_count - 1], fault))
        return false;
    return wrapper_order(measure->results, measure->result_count, fault);
}

bool measure_wrap(struct model **model, const struct recipe *recipe, struct recipe_fault *fault) {
    if (!is_wanted(recipe))
        return true;
    struct measure *measure = wrapper_start(model, sizeof *measure);
    (*model)->release = release;
    (*model)->screen = measure_screen;
    (*model)->simulate = measure_simulate;
    measure->duration = model_param_index(*model, "duration");
    return read_frames(measure, recipe, fault) && read_results(measure, recipe, fault) &&
           read_from(measure, recipe_find(recipe, RECIPE_MEASURE, "from"), &measure->from, fault) &&
           read_from(measure, recipe_find(recipe, RECIPE_TRAJECTORIES, "from"),
                     &measure->trajectories_from, fault);
}
