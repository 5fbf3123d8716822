#include "store/reuse_wanted.h"

#include "util/memory.h"

#include <stdlib.h>

struct wanted reuse_wanted_new(const struct sweep *sweep, const struct stored *resumed) {
    const size_t count = sweep->model->param_count;
    struct recipe recipe = {0};
    recipe_parse(&recipe, sweep->study, &(struct error){""});
    struct wanted wanted = {.sweep = sweep,
                            .resumed = resumed,
                            .keying = reuse_keying_new(sweep->model, &recipe),
                            .params = memory_zeroed(count, sizeof *wanted.params),
                            .first = memory_zeroed(count, sizeof *wanted.first)};
    recipe_free(&recipe);
    struct keying *keying = &wanted.keying;
    for (size_t a = 0; a < sweep->axis_count; a++)
        keying->varies[sweep->axes[a].param] = true;
    for (size_t d = 0; d < sweep->sample.dimensions; d++)
        keying->varies[sweep->sample.sampled[d].param] = true;
    for (size_t p = 0; p < count; p++)
        if (reuse_key_has(keying, p) && reuse_key_varies(keying, p))
            wanted.params[wanted.param_count++] = p;

    struct cursor cursor = {0};
    cursor_move(&cursor, sweep, 0, NULL);
    memcpy(wanted.first, cursor.params, count * sizeof *wanted.first);
    cursor_free(&cursor);
    wanted.has_refusal = keying->formula_count || keying->question.rows_from;
    wanted.form = (struct form){
        .key_size = wanted.param_count + wanted.has_refusal,
        .has_limits = keying->max_steps >= 0 && reuse_key_varies(keying, (size_t)keying->max_steps),
    };
    return wanted;
}

void reuse_wanted_free(struct wanted *wanted) {
    reuse_keying_free(&wanted->keying);
    free(wanted->params);
    free(wanted->first);
}

bool reuse_wanted_stores(const struct wanted *wanted, size_t column) {
    return !wanted->resumed || wanted->resumed->offsets.fields[column] != OFFSET_ABSENT;
}

static void ask(const struct wanted *wanted, const double *params, size_t index, uint64_t *key,
                struct join *join) {
    const struct keying *keying = &wanted->keying;
    for (size_t k = 0; k < wanted->param_count; k++)
        key[k] = reuse_key_word(keying, wanted->params[k], params);
    if (wanted->has_refusal)
        key[wanted->param_count] = reuse_key_refusal(keying, params);
    reuse_join_ask(join, key, wanted->form.has_limits ? params[keying->max_steps] : 0, index);
}

bool reuse_wanted_list(const struct wanted *wanted, struct join *join, struct error *error) {
    const struct sweep *sweep = wanted->sweep;
    const size_t dimensions = sweep->sample.dimensions;
    double *points = memory_zeroed(REUSE_BLOCK * dimensions, sizeof *points);
    uint64_t *key = memory_zeroed(wanted->form.key_size, sizeof *key);
    int8_t statuses[REUSE_BLOCK] = {STATUS_PENDING};
    struct cursor cursor = {0};
    bool ok = true;
    for (size_t first = 0, slot = 0; ok && first < sweep->cases; first += REUSE_BLOCK) {
        const size_t count = size_min(REUSE_BLOCK, sweep->cases - first);
        ok = reuse_join_proceed(join, error) &&
             (!wanted->resumed ||
              archive_statuses(wanted->resumed->sweep, first, count, statuses, error));
        for (; slot < sweep->tracks.count && sweep_tracked_case(sweep, slot) < first + count;
             slot++)
            statuses[sweep_tracked_case(sweep, slot) - first] = STATUS_OK;
        if (dimensions && memchr(statuses, STATUS_PENDING, count))
            sample_points(&sweep->sample, first, count, points);
        for (size_t i = 0; ok && i < count; i++) {
            if (statuses[i] != STATUS_PENDING)
                continue;
            cursor_move(&cursor, sweep, first + i, points + i * dimensions);
            ask(wanted, cursor.params, first + i, key, join);
        }
        memset(statuses, STATUS_PENDING, count);
    }
    cursor_free(&cursor);
    free(key);
    free(points);
    return ok;
}
