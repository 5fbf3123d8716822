#include "model/model.h"

#include <string.h>

const char *const status_names[STATUS_COUNT] = {
    [STATUS_PENDING] = "pending",
    [STATUS_OK] = "ok",
    [STATUS_RADIUS_TOO_LARGE] = "radius_too_large",
    [STATUS_INVALID] = "invalid",
    [STATUS_STEP_LIMIT] = "step_limit",
    [STATUS_DIVERGED] = "diverged",
    [STATUS_OFF_CURVE] = "off_curve",
};

const struct model *model_find(const char *name) {
    for (size_t i = 0; models[i]; i++)
        if (strcmp(models[i]->name, name) == 0)
            return models[i];
    return NULL;
}

int model_param_index(const struct model *model, const char *name) {
    for (size_t i = 0; i < model->param_count; i++)
        if (strcmp(model->params[i].name, name) == 0)
            return (int)i;
    return -1;
}

int model_result_index(const struct model *model, const char *name) {
    for (size_t i = 0; i < model->result_count; i++)
        if (strcmp(model->results[i].name, name) == 0)
            return (int)i;
    return -1;
}

bool model_has_ledger(const struct model *model) {
    return model_result_index(model, "energy_error_max") >= 0;
}

void model_derive(const struct model *model, double *params, bool *changed) {
    if (model->derive)
        model->derive(model, params, changed);
}

enum status model_screen(const struct model *model, const double *params, char *reason) {
    return model->screen ? model->screen(model, params, reason) : STATUS_OK;
}

void model_presets(const struct model *model, double *params) {
    for (size_t i = 0; i < model->param_count; i++)
        params[i] = model->params[i].preset;
}

bool range_holds(const struct range *range, double value) {
    return isfinite(value) && value >= range->min && value <= range->max &&
           !(range->above_min && value == range->min) && !(range->whole && value != floor(value));
}

word_set word_set_of(double choice) {
    return (word_set)1 << (unsigned)fmin(choice, 63);
}

void model_words(const struct model *model, const double *params, word_set *words) {
    for (size_t i = 0; i < model->param_count; i++)
        words[i] = model->params[i].choices ? word_set_of(params[i]) : 0;
}

bool condition_holds(const struct param *choice, word_set words, struct condition condition) {
    word_set named = 0;
    for (size_t i = 0; !named && choice->choices[i]; i++)
        if (strcmp(choice->choices[i], condition.word) == 0)
            named = word_set_of((double)i);
    return (words & (condition.negated ? ~named : named)) != 0;
}

bool model_meets(const struct model *model, const word_set *words, struct condition condition) {
    if (!condition.choice)
        return true;
    const int index = model_param_index(model, condition.choice);
    const struct param *choice = &model->params[index];
    const bool on = model_meets(model, words, choice->needs);
    return condition_holds(choice, on ? words[index] : word_set_of(choice->preset), condition);
}

size_t words_count(const char *const *words) {
    size_t count = 0;
    while (words[count])
        count++;
    return count;
}

size_t quantity_width(const struct quantity *quantity) {
    return quantity->dimension ? words_count(quantity->components) : 1;
}

size_t series_width(const struct series *series) {
    size_t width = 0;
    for (size_t i = 0; i < series->quantity_count; i++)
        width += quantity_width(&series->quantities[i]);
    return width;
}

const struct quantity *series_find(const struct series *series, const char *name, size_t *column) {
    const size_t length = strcspn(name, ".");
    *column = 0;
    for (size_t q = 0; q < series->quantity_count; q++) {
        const struct quantity *quantity = &series->quantities[q];
        if (strlen(quantity->name) == length && strncmp(quantity->name, name, length) == 0)
            return quantity;
        *column += quantity_width(quantity);
    }
    return NULL;
}
