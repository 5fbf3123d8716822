#include "config/stored.h"

#include "config/kept.h"
#include "plan/design.h"

#include <string.h>

static bool read_keep(struct draft *draft, const struct node *node) {
    const struct model *model = draft->sweep->model;
    struct offer offer = {.what = "results"};
    for (size_t r = 0; r < model->result_count; r++)
        kept_offer(&offer, model->results[r].name, model->results[r].needs);
    kept_offer(&offer, "status", (struct condition){0});
    return kept_read(draft, node, "results", &offer);
}

static bool is_taken(const struct sweep *sweep, size_t field, const char *name) {
    for (size_t f = 0; f < sweep->fields.count; f++)
        if (f != field && strcmp(sweep->fields.each[f].name, name) == 0)
            return true;
    return model_param_index(sweep->model, name) >= 0;
}

/* Reducing makes new names, which a user's own may be already. */
static bool check_names(const struct draft *draft, const struct node *reduce) {
    const struct sweep *sweep = draft->sweep;
    for (size_t f = 0; f < sweep->fields.count; f++) {
        const struct field *field = &sweep->fields.each[f];
        const bool dimension = field->dimension && is_taken(sweep, f, field->dimension);
        if (dimension || is_taken(sweep, f, field->name))
            return FAIL_AT(reduce, draft->error,
                           "with 'reduce', two things would be called '%s'; rename your variable "
                           "or result",
                           dimension ? field->dimension : field->name);
    }
    return true;
}

bool stored_read(struct draft *draft) {
    struct sweep *sweep = draft->sweep;
    const struct node *keep = node_get(draft->map, "keep");
    const struct node *reduce = draft_get(draft, "sample", "reduce");
    if (keep && !read_keep(draft, keep))
        return false;
    if (sweep->sample.reduced)
        design_describe(&sweep->sample, sweep->model, &draft->recipe, reduce);
    if (!draft_build(draft))
        return false;
    sweep_choose_columns(sweep);
    return !sweep->sample.reduced || check_names(draft, reduce);
}
