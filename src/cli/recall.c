#include "cli/recall.h"

#include "plan/label.h"
#include "study/study.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

struct recall {
    const struct options *options;
    const struct stored_sweep *sweep;
    const double *params;
    word_set *words;
    FILE *text;
};

/* The last of some NAME=VALUE that has this name, or NULL. */
static const char *find_setting(const char *const *settings, size_t count, const char *name) {
    while (count--)
        if (strcspn(settings[count], " =") == strlen(name) &&
            strncmp(settings[count], name, strlen(name)) == 0)
            return settings[count];
    return NULL;
}

static bool is_set(const struct options *options, const char *name) {
    return find_setting(options->sets, options->set_count, name);
}

static bool check_rows(const char *setting, const struct model *model, struct error *error) {
    struct phrase keys = {""};
    for (size_t s = 1; s < model->series_count; s++) {
        const char *key = model->series[s].key;
        if (key && find_setting(&setting, 1, key) && strchr(setting, '='))
            return true;
        if (key)
            text_append(&keys, "%s%s=N", *keys.text ? ", " : "", key);
    }
    return FAIL(error, "--rows %s: %s%s", text_excerpt(setting).text,
                *keys.text ? "allowed: " : "this model has only --frames", keys.text);
}

/* Where --set gives one of two parameters that exclude each other, the stored one gives way. */
static bool gives_way(const struct recall *recall, const struct param *param) {
    const struct model *model = recall->sweep->model;
    for (const struct param *other = model->params; other < model->params + model->param_count;
         other++)
        if (other->replaces && strcmp(other->replaces, param->name) == 0 &&
            is_set(recall->options, other->name))
            return true;
    return param->replaces && is_set(recall->options, param->replaces);
}

/* What the case switches off is left out, unless a --set may switch it on. */
static bool may_meet(const struct recall *recall, struct condition needs) {
    return model_meets(recall->sweep->model, recall->words, needs) ||
           is_set(recall->options, needs.choice);
}

/* The threshold of a reduced member is not stored. */
static bool searches_again(const struct recall *recall) {
    const struct recipe_entry *vary = recipe_find(&recall->sweep->recipe, RECIPE_THRESHOLD, "vary");
    if (!vary || !recall->sweep->sample.reduced || is_set(recall->options, vary->text))
        return false;
    const struct model *model = recall->sweep->model;
    return !gives_way(recall, &model->params[model_param_index(model, vary->text)]);
}

/* A line of any text, which stays that text. */
static void write_text(const struct recall *recall, int indent, const char *key, const char *text) {
    fprintf(recall->text, "%*s%s: \"", indent, "", key);
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        if (*byte == 0xc2 && byte[1] >= 0x80 && byte[1] < 0xa0) /* the second set of controls */
            fprintf(recall->text, "\\x%02x", *++byte);
        else if (*byte < ' ' || *byte == 0x7f || *byte == '"' || *byte == '\\')
            fprintf(recall->text, "\\x%02x", *byte);
        else
            fputc(*byte, recall->text);
    fputs("\"\n", recall->text);
}

static void write_entry(const struct recall *recall, int indent, const char *key,
                        const char *prefix, const char *name) {
    const struct recipe_entry *entry = recipe_find(&recall->sweep->recipe, prefix, name);
    if (entry)
        write_text(recall, indent, key, entry->text);
}

static void write_values(const struct recall *recall, bool variables) {
    const struct model *model = recall->sweep->model;
    const struct recipe *recipe = &recall->sweep->recipe;
    if (!variables || recipe_has(recipe, RECIPE_VARIABLE))
        fprintf(recall->text, "    %s:\n", variables ? "variables" : "parameters");
    for (size_t p = 0; p < model->param_count; p++) {
        const struct param *param = &model->params[p];
        if ((recipe_find(recipe, RECIPE_VARIABLE, param->name) != NULL) != variables ||
            !may_meet(recall, param->needs) || gives_way(recall, param))
            continue;
        if (param->formula)
            write_text(recall, 6, param->name, param->formula);
        else if (variables && param->searched && isnan(recall->params[p]) &&
                 !searches_again(recall))
            write_entry(recall, 6, param->name, RECIPE_THRESHOLD, "to"); /* until its --set */
        else if (!isnan(recall->params[p]))
            fprintf(recall->text, "      %s: %s\n", param->name,
                    label_value(param, recall->params[p]).text);
    }
}

static void write_threshold(const struct recall *recall) {
    const struct recipe *recipe = &recall->sweep->recipe;
    fprintf(recall->text, "    threshold:\n");
    for (size_t i = 0; i < recipe->count; i++) {
        const char *key = recipe_name(&recipe->entries[i], RECIPE_THRESHOLD);
        if (key)
            write_text(recall, 6, key, recipe->entries[i].text);
    }
}

static void write_measure(const struct recall *recall) {
    const struct recipe *recipe = &recall->sweep->recipe;
    const bool has_results = recipe_has(recipe, RECIPE_RESULT);
    if (!has_results && !(searches_again(recall) && recipe_has(recipe, RECIPE_MEASURE)))
        return;
    fprintf(recall->text, "    measure:\n");
    write_entry(recall, 6, "from", RECIPE_MEASURE, "from");
    write_entry(recall, 6, "frames", RECIPE_MEASURE, "frames");
    if (has_results)
        fprintf(recall->text, "      results:\n");
    for (size_t i = 0; i < recipe->count; i++) {
        const char *name = recipe_name(&recipe->entries[i], RECIPE_RESULT);
        if (!name)
            continue;
        fprintf(recall->text, "        %s:\n", name);
        write_entry(recall, 10, "formula", RECIPE_RESULT, name);
        write_entry(recall, 10, "unit", RECIPE_UNIT, name);
        write_entry(recall, 10, "help", RECIPE_HELP, name);
    }
}

static void write_trajectories(const struct recall *recall) {
    const struct model *model = recall->sweep->model;
    fprintf(recall->text, "    trajectories:\n      cases: all\n");
    write_entry(recall, 6, "from", RECIPE_TRAJECTORIES, "from");
    for (size_t s = 0; s < model->series_count; s++) {
        const struct series *series = &model->series[s];
        const bool chosen = s == 0 && !isnan(recall->options->frames);
        const size_t rows =
            chosen ? (size_t)recall->options->frames : archive_rows(recall->sweep, series);
        if (!series->key)
            continue;
        const char *given =
            find_setting(recall->options->rows, recall->options->rows_count, series->key);
        if (given)
            write_text(recall, 6, series->key, strchr(given, '=') + 1);
        else if (rows && may_meet(recall, series->needs))
            fprintf(recall->text, "      %s: %zu\n", series->key, rows);
    }
}

/* The value of the run whose results a threshold's case has: at the threshold, where the search
 * failed, or else at its end. */
static bool find_reported(const struct stored_sweep *sweep, size_t index, double *value,
                          struct error *error) {
    int8_t status;
    if (!archive_statuses(sweep, index, 1, &status, error))
        return false;
    const char *name = status == STATUS_OK ? "threshold" : "search_failed_at";
    if (status == STATUS_PENDING)
        error_warn("case %zu has no threshold yet; this is its run at the end of the range", index);
    else if (h5_has_link(sweep->group, name) &&
             !archive_values(sweep, name, NULL, index, 1, value, error))
        return false;
    if (isnan(*value))
        *value = recipe_number(&sweep->recipe, RECIPE_THRESHOLD, "to");
    return true;
}

static void write_config(struct recall *recall, size_t index, struct config *config) {
    const struct model *model = recall->sweep->model;
    recall->words = memory_zeroed(model->param_count, sizeof *recall->words);
    model_words(model, recall->params, recall->words);
    recall->text = memory_must(open_memstream(&config->text, &config->size));
    fprintf(recall->text, "# A replay of case %zu.\nsweeps:\n  \"%s\":\n    model: \"%s%s\"\n",
            index, recall->sweep->name, model->name, config->model_text ? ".yaml" : "");
    write_values(recall, true);
    write_values(recall, false);
    write_measure(recall);
    if (searches_again(recall))
        write_threshold(recall);
    write_trajectories(recall);
    fclose(recall->text);
    free(recall->words);
}

static const struct recipe *copy_curves(const struct curves *curves) {
    struct recipe *recipe = memory_zeroed(1, sizeof *recipe);
    for (size_t i = 0; curves && i < curves->count; i++)
        recipe_add_curve(recipe, curves->words[i + 1], curves->each[i], NULL);
    return recipe;
}

bool recall_config(const struct options *options, const struct stored_sweep *sweep, size_t index,
                   struct config *config, struct error *error) {
    for (size_t i = 0; i < options->rows_count; i++)
        if (!check_rows(options->rows[i], sweep->model, error))
            return false;
    struct stored_case found;
    if (!archive_case(sweep, index, &found, error))
        return false;
    if (study_has_own_model(&sweep->recipe))
        config->model_text = h5_copy_text(sweep->group, "model_text");
    config->curves = copy_curves(sweep->model->curves);
    bool ok = true;
    for (size_t p = 0; p < sweep->model->param_count; p++)
        if (sweep->model->params[p].searched && !sweep->sample.reduced)
            ok = find_reported(sweep, index, &found.params[p], error);
    if (ok)
        write_config(&(struct recall){options, sweep, .params = found.params}, index, config);
    archive_case_free(&found);
    return ok;
}

void recall_free(struct config *config) {
    struct recipe *curves = (struct recipe *)config->curves;
    if (curves)
        recipe_free(curves);
    free(curves);
    free(config->model_text);
    free(config->text);
}
