/* The input is a config; anything after a form feed is the argument of one --set, and anything
 * after a vertical tab is the model file. */
#include "fuzz/fuzz.h"

#include "config/config.h"
#include "util/memory.h"
#include "util/utf8.h"

#include <string.h>

/* Whatever path the input names, no real file is opened. */
static FILE *open_table(const struct config *config, const char *path, struct error *error) {
    (void)config;
    (void)path;
    (void)error;
    static char table[] = "duration,gravity\n1,2\n3,4\n";
    return memory_must(fmemopen(table, strlen(table), "r"));
}

/* A user's text would show as a quote, or as a byte that C has no use for. */
static void require_plain_source(const struct model *model) {
    char *source = model->print(model), *rest;
    for (char *line = strtok_r(source, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        for (const char *c = line; *c && *line != '#'; c++)
            require(*c >= ' ' && *c <= '~' && !strchr("\"'`$@", *c));
    free(source);
}

static void require_sound(struct sweep *sweep) {
    if (sweep->model->print)
        require_plain_source(sweep->model);
    require(sweep->cases >= 1 && sweep->cases <= PLAN_MAX_CASES);
    require(!sweep->tracks.count ||
            sweep_tracked_case(sweep, sweep->tracks.count - 1) < sweep->cases);
    if (sweep->sample.count < 10000)
        sample_prepare(&sweep->sample);
    struct cursor cursor = {0};
    for (size_t i = 0; i < 8; i++) {
        cursor_move(&cursor, sweep, i ? sweep_scattered_case(sweep, i) : sweep->cases - 1, NULL);
        for (size_t p = 0; p < sweep->model->param_count; p++)
            if (!isnan(sweep->fixed[p]))
                require_allowed(&sweep->model->params[p], cursor.params[p]);
        for (size_t a = 0; a < sweep->axis_count; a++)
            require_allowed(&sweep->model->params[sweep->axes[a].param],
                            cursor.params[sweep->axes[a].param]);
        for (size_t d = 0; d < sweep->sample.dimensions; d++)
            require_allowed(&sweep->model->params[sweep->sample.sampled[d].param],
                            cursor.params[sweep->sample.sampled[d].param]);
    }
    cursor_free(&cursor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = memcpy(memory_zeroed(size + 1, 1), data, size);
    char *model = memchr(text, '\v', size);
    if (model) {
        *model = '\0';
        size = (size_t)(model - text);
    }
    const char *feed = memchr(text, '\f', size), *set = feed ? feed + 1 : NULL;
    const struct config config = {
        .path = "fuzz.yaml",
        .text = text,
        .size = feed ? (size_t)(feed - text) : size,
        .sets = &set,
        .set_count = set != NULL,
        .open_table = open_table,
        .model_text = model ? model + 1 : "",
    };
    struct plan plan = {0};
    struct error error = {""};
    if (config_plan(&config, &plan, &error))
        for (size_t s = 0; s < plan.count; s++)
            require_sound(&plan.sweeps[s]);
    else
        require(*error.text && !strchr(error.text, '\n') && utf8_is_valid(error.text));
    plan_free(&plan);
    free(text);
    return 0;
}
