#include "plan/design.h"

#include "plan/plan.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

static void add_number(struct recipe *recipe, const char *name, size_t value, const void *origin) {
    struct phrase text = {""};
    text_append(&text, "%zu", value);
    recipe_add(recipe, RECIPE_SAMPLE, name, text.text, origin);
}

void design_describe(const struct sample *sample, const struct model *model, struct recipe *recipe,
                     const void *origin) {
    const bool table = sample->method == SAMPLE_TABLE;
    recipe_add(recipe, RECIPE_SAMPLE, "reduce", "on", origin);
    recipe_add(recipe, RECIPE_SAMPLE, "method", sample_method_names[sample->method], origin);
    add_number(recipe, "count", sample->count, origin);
    if (!table)
        add_number(recipe, "seed", sample->seed, origin);
    if (sample->scrambled)
        recipe_add(recipe, RECIPE_SAMPLE, "scramble", "on", origin);
    for (size_t d = 0; d < sample->dimensions; d++) {
        const struct sampled *sampled = &sample->sampled[d];
        struct phrase text = {""};
        if (!table)
            text_append(&text, "from %s to %s, %s, dimension %zu",
                        text_number(sampled->interval.from).text,
                        text_number(sampled->interval.to).text,
                        sampled->interval.log ? "log" : "linear", d + sampled->dropped_before);
        recipe_add(recipe, RECIPE_RANGE, model->params[sampled->param].name, text.text, origin);
    }
}

static bool skip(const char **at, const char *words) {
    const bool found = strncmp(*at, words, strlen(words)) == 0;
    *at += found ? strlen(words) : 0;
    return found;
}

static bool read_after(const char **at, const char *words, double *value) {
    char *end = NULL;
    *value = skip(at, words) ? strtod(*at, &end) : NAN;
    *at = end ? end : *at;
    return isfinite(*value);
}

static bool is_whole(double value, double min, double max) {
    return range_holds(&(struct range)RANGE_WHOLE(min, max), value);
}

static bool recall_range(struct sample *sample, struct sampled *sampled, const char *text) {
    struct interval *interval = &sampled->interval;
    double place;
    if (!read_after(&text, "from ", &interval->from) || !read_after(&text, " to ", &interval->to))
        return false;
    interval->log = skip(&text, ", log");
    skip(&text, ", linear");
    if (!read_after(&text, ", dimension ", &place) ||
        !is_whole(place, (double)(sample->dimensions + sample->dropped), SOBOL_MAX_DIMENSIONS - 1))
        return false;
    sample->dropped = sampled->dropped_before = (size_t)place - sample->dimensions;
    return true;
}

bool design_recall(struct sample *sample, const struct model *model, const struct recipe *recipe) {
    const struct recipe_entry *method = recipe_find(recipe, RECIPE_SAMPLE, "method");
    if (!method)
        return true;
    const int index = text_find(method->text, sample_method_names);
    const bool table = index == SAMPLE_TABLE;
    const double count = recipe_number(recipe, RECIPE_SAMPLE, "count");
    const double seed = table ? 0 : recipe_number(recipe, RECIPE_SAMPLE, "seed");
    const double most = index == SAMPLE_SOBOL ? SOBOL_MAX_COUNT + 1 : (double)PLAN_MAX_MEMBERS;
    if (index < 0 || index == SAMPLE_SALTELLI || !is_whole(count, 1, most) ||
        !is_whole(seed, 0, 0x1p53))
        return false;
    *sample = (struct sample){.method = (enum sample_method)index,
                              .count = (size_t)count,
                              .scrambled = recipe_find(recipe, RECIPE_SAMPLE, "scramble"),
                              .reduced = true,
                              .seed = (uint64_t)seed,
                              .sampled = memory_zeroed(recipe->count, sizeof *sample->sampled)};
    for (size_t i = 0; i < recipe->count; i++) {
        const char *name = recipe_name(&recipe->entries[i], RECIPE_RANGE);
        if (!name)
            continue;
        struct sampled *sampled = &sample->sampled[sample->dimensions];
        sampled->param = model_param_index(model, name);
        if (sampled->param < 0 ||
            (!table && (model->params[sampled->param].choices ||
                        !recall_range(sample, sampled, recipe->entries[i].text))))
            return false;
        sampled->whole = model->params[sampled->param].range.whole;
        sample->dimensions++;
    }
    return sample->dimensions > 0;
}
