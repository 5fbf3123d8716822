#include "config/overrides.h"

#include "plan/label.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

bool overrides_parse(struct overrides *overrides, const struct config *config,
                     struct error *error) {
    *overrides = (struct overrides){config->set_count,
                                    memory_zeroed(config->set_count, sizeof *overrides->each)};
    for (size_t i = 0; i < overrides->count; i++) {
        struct override *override = &overrides->each[i];
        const char *set = config->sets[i], *equals = strchr(set, '=');
        text_append(&override->label, "--set %s", text_excerpt(set).text);
        if (!equals || equals == set)
            return FAIL(error, "%s: expected NAME=VALUE", override->label.text);
        text_append(&override->name, "%.*s", (int)strcspn(set, " ="), set);
        for (size_t j = 0; j < i; j++)
            if (strcmp(overrides->each[j].name.text, override->name.text) == 0)
                return FAIL(error, "%s: duplicate; an earlier --set gives this name",
                            override->label.text);
        override->tree.name = override->label.text;
        if (!tree_parse(&override->tree, equals + 1, strlen(equals + 1), error))
            return false;
        if (!override->tree.root)
            return FAIL(error, "%s: the value is missing", override->label.text);
    }
    return true;
}

bool overrides_require_used(const struct overrides *overrides, const struct plan *plan,
                            struct error *error) {
    for (size_t i = 0; i < overrides->count; i++) {
        const struct override *override = &overrides->each[i];
        if (override->used)
            continue;
        if (override->unmet.choice)
            return FAIL(error, "%s: %s needs %s, which no case has", override->label.text,
                        override->name.text, label_condition(override->unmet).text);
        size_t room = 1, count = 0;
        for (size_t s = 0; s < plan->count; s++)
            room += plan->sweeps[s].model->param_count;
        const char **names = memory_zeroed(room, sizeof *names);
        for (size_t s = 0; s < plan->count; s++) {
            const struct model *model = plan->sweeps[s].model;
            for (size_t p = 0; p < model->param_count; p++)
                if (text_find(model->params[p].name, names) < 0)
                    names[count++] = model->params[p].name;
        }
        error_set(error, "%s: unknown parameter; %s", override->label.text,
                  text_suggest(override->name.text, names).text);
        free(names);
        return false;
    }
    return true;
}

void overrides_free(struct overrides *overrides) {
    for (size_t i = 0; i < overrides->count; i++)
        tree_free(&overrides->each[i].tree);
    free(overrides->each);
}
