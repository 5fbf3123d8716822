#include "study/names.h"

#include "formula/formula.h"

#include <string.h>

enum {
    MAX_NAME = 64
};

bool names_check(const char *name, const struct recipe_entry *entry, struct recipe_fault *fault) {
    static const char *const in_file[] = {"t",
                                          "status",
                                          "sample",
                                          "case",
                                          "statistics",
                                          "trajectories",
                                          "model",
                                          "axes",
                                          "study",
                                          "threshold",
                                          "crossings",
                                          "holds_at_start",
                                          "search_failed_at",
                                          "members",
                                          "curves",
                                          "model_text",
                                          NULL};
    if (!formula_is_name(name) || strlen(name) > MAX_NAME)
        return FAIL_IN(fault, entry, 0,
                       "'%s' cannot be a name; use up to %d of A-Z, a-z, 0-9 and '_', not "
                       "starting with a digit",
                       text_excerpt(name).text, MAX_NAME);
    const char *owner = formula_reserves(name)          ? "a function or constant"
                        : text_find(name, in_file) >= 0 ? "a name that rollsweep uses"

                                                        : NULL;
    return !owner ||
           FAIL_IN(fault, entry, 0, "'%s' is already %s; choose another name", name, owner);
}
