#include "config/kept.h"

#include "config/switches.h"
#include "util/memory.h"

#include <stdlib.h>

void kept_offer(struct offer *offer, const char *name, struct condition needs) {
    offer->names = memory_resize(offer->names, offer->count + 2, sizeof *offer->names);
    offer->needs = memory_grow(offer->needs, offer->count, sizeof needs);
    offer->names[offer->count] = name;
    offer->needs[offer->count++] = needs;
    offer->names[offer->count] = NULL;
}

static bool choose(const struct draft *draft, const struct node *item, const struct offer *offer,
                   bool *chosen) {
    if (item->kind != NODE_SCALAR || !*item->text)
        return FAIL_AT(item, draft->error, "'keep' must list names of %s; allowed: %s", offer->what,
                       text_list(offer->names).text);
    const int index = text_find(item->text, offer->names);
    if (index < 0)
        return FAIL_AT(item, draft->error, "keep: '%s' is not among the %s; %s",
                       text_excerpt(item->text).text, offer->what,
                       text_suggest(item->text, offer->names).text);
    chosen[index] = true;
    return switches_require(draft, item, 0, item->text, offer->needs[index]);
}

/* In the offer's order, so that the same choice always gives the same text. */
static void add_entry(struct draft *draft, const struct node *node, const char *key,
                      const struct offer *offer, const bool *chosen) {
    char *text;
    size_t size;
    FILE *stream = memory_must(open_memstream(&text, &size));
    for (size_t i = 0, written = 0; i < offer->count; i++)
        if (chosen[i])
            fprintf(stream, "%s%s", written++ ? " " : "", offer->names[i]);
    fclose(stream);
    recipe_add(&draft->recipe, RECIPE_KEEP, key, memory_must(text), node);
    free(text);
}

bool kept_read(struct draft *draft, const struct node *node, const char *key, struct offer *offer) {
    const bool listed = node->kind == NODE_LIST;
    bool *chosen = memory_zeroed(offer->count, sizeof *chosen), ok = true;
    for (size_t i = 0; ok && i < (listed ? node->count : 1); i++)
        ok = choose(draft, listed ? node->entries[i].value : node, offer, chosen);
    if (ok)
        add_entry(draft, node, key, offer, chosen);
    free(chosen);
    free(offer->names);
    free(offer->needs);
    return ok;
}
