#include "study/keep.h"

#include <string.h>

/* Whether the name is among those that blanks separate. */
static bool is_listed(const char *list, const char *name) {
    for (size_t length; *(list += strspn(list, " ")); list += length) {
        length = strcspn(list, " ");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    }
    return false;
}

/* A series' first quantity, such as the time, says what its rows are, and stays with any other. */
static void drop_quantities(struct wrapper *wrapper, struct series *series, const char *kept) {
    struct quantity *quantities =
        wrapper_allocate(wrapper, series->quantity_count, sizeof *quantities);
    for (size_t q = 0; q < series->quantity_count; q++) {
        quantities[q] = series->quantities[q];
        quantities[q].dropped = !is_listed(kept, quantities[q].name);
        quantities[0].dropped &= quantities[q].dropped;
    }
    quantities[0].dropped &= series != wrapper->model.series;
    series->quantities = quantities;
}

static void keep_quantities(struct wrapper *wrapper, const char *kept) {
    struct series *series = wrapper_allocate(wrapper, wrapper->model.series_count, sizeof *series);
    wrapper->model.series = series;
    for (size_t s = 0; s < wrapper->model.series_count; s++) {
        series[s] = wrapper->inner->series[s];
        drop_quantities(wrapper, &series[s], kept);
    }
}

void keep_wrap(struct model **model, const struct recipe *recipe) {
    if (!recipe_has(recipe, RECIPE_KEEP))
        return;
    struct wrapper *wrapper = wrapper_start(model, sizeof *wrapper);
    const struct recipe_entry *quantities = recipe_find(recipe, RECIPE_KEEP, "quantities");
    const struct recipe_entry *results = recipe_find(recipe, RECIPE_KEEP, "results");
    if (quantities)
        keep_quantities(wrapper, quantities->text);
    for (size_t r = 0; results && r < wrapper->model.result_count; r++) {
        struct result *result = &wrapper->results[r];
        result->dropped = !result->essential && !is_listed(results->text, result->name);
    }
}
