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
    if (sweep_study(draft->sweep, &draft->recipe, &fault))
        return true;
    if (!recipe_name(fault.entry, RECIPE_VARIABLE))
        error_prefix(draft->error, "%s: ", text_excerpt(recipe_label(fault.entry)).text);
    node_locate_within(fault.entry->origin, fault.column, draft->error);
    return false;
}
