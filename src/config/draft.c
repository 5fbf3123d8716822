#include "config/draft.h"

#include "config/value.h"

#include <string.h>

const struct node *draft_get(const struct draft *draft, const char *key, const char *inner) {
    const struct node *node = node_get(draft->map, key);
    if (node && inner)
        node = node->kind == NODE_MAP ? node_get(node, inner) : NULL;
    return node && !node_is_empty(node) ? node : NULL;
}

bool draft_build(struct draft *draft) {
    struct recipe_fault fault = {.error = draft->error};
    return sweep_study(draft->sweep, &draft->recipe, &fault) || draft_locate(&fault);
}

bool draft_locate(const struct recipe_fault *fault) {
    const struct recipe_entry *entry = fault->entry;
    const char *label = recipe_label(entry);
    if (!recipe_name(entry, RECIPE_VARIABLE))
        error_prefix(fault->error, "%s: ", text_excerpt(label).text);
    node_locate_within(fault->column || !entry->name_origin ? entry->origin : entry->name_origin,
                       fault->column, fault->error);
    return false;
}
