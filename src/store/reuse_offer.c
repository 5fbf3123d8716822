#include "store/reuse_offer.h"

#include "plan/label.h"
#include "store/reuse_reader.h"
#include "store/reuse_steps.h"
#include "util/memory.h"

#include <stdarg.h>
#include <stdlib.h>

/* A parameter that varies in the old sweep alone, and the word that the new one has. */
struct filter {
    size_t param;
    uint64_t word;
};

/* A wanted result that the old sweep lacks, and the cases that would have a value for it. */
struct lack {
    const char *name;
    struct gate gate;
};

struct offer {
    const struct wanted *wanted;
    const struct stored_sweep *old;
    struct obstacle *obstacle;
    struct keying keying;
    struct case_reader reader;
    struct step_rule rule;
    size_t *params; /* those of the wanted key, as the old model numbers them */
    size_t filter_count, lack_count;
    struct filter *filters;
    struct lack *lacks;
    bool trusted[STATUS_COUNT];
    uint64_t *key;
};

void reuse_obstacle_note(struct obstacle *obstacle, enum nearness nearness, const char *format,
                         ...) {
    if (*obstacle->text.text && obstacle->nearness >= nearness)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(obstacle->text.text, sizeof obstacle->text.text, format, arguments);
    va_end(arguments);
    obstacle->nearness = nearness;
}

bool reuse_offer_has(const struct stored_sweep *old, const char *result) {
    const int index = model_result_index(old->model, result);
    return index >= 0 && !old->model->results[index].dropped &&
           h5_size(old->group, result) == old->points;
}

static bool asks_the_same(const struct offer *offer) {
    const struct recipe *ours = &offer->wanted->keying.question.recipe,
                        *theirs = &offer->keying.question.recipe;
    const char *key = recipe_difference(ours, theirs);
    if (key)
        reuse_obstacle_note(offer->obstacle, OTHER_QUESTION,
                            "%s is %s in the config, but %s in the file", key,
                            recipe_quote(ours, key).text, recipe_quote(theirs, key).text);
    else if ((key = recipe_moved(ours, theirs)) != NULL)
        reuse_obstacle_note(offer->obstacle, OTHER_QUESTION,
                            "its model has %s in another place, and the order counts", key);
    return !key;
}

static struct phrase show(const struct param *param, double value) {
    return isnan(value) ? (struct phrase){"absent"} : label_value(param, value);
}

/* Sorts a parameter into the key or the filters. False if it rules out every case. */
static bool place_param(struct offer *offer, size_t ours, size_t *key_size) {
    const struct wanted *wanted = offer->wanted;
    const struct param *param = &wanted->sweep->model->params[ours];
    const int found = model_param_index(offer->old->model, param->name);
    if (found < 0) {
        reuse_obstacle_note(offer->obstacle, OTHER_QUESTION, "it has no variable %s", param->name);
        return false;
    }
    const size_t theirs = (size_t)found;
    const uint64_t word = reuse_key_word(&wanted->keying, ours, wanted->first);
    if (reuse_key_varies(&wanted->keying, ours)) {
        offer->params[(*key_size)++] = theirs;
    } else if (reuse_key_varies(&offer->keying, theirs)) {
        offer->filters[offer->filter_count++] = (struct filter){theirs, word};
    } else if (reuse_key_word(&offer->keying, theirs, offer->reader.params) != word) {
        const struct phrase here = show(param, wanted->first[ours]);
        const struct phrase there =
            show(&offer->old->model->params[theirs], offer->reader.params[theirs]);
        const bool same_name = param->takes_curve && strcmp(here.text, there.text) == 0;
        reuse_obstacle_note(offer->obstacle, OTHER_VALUE,
                            "%s is %s in the config, but %s in the file", param->name, here.text,
                            same_name ? "another curve of that name" : there.text);
        return false;
    }
    return true;
}

/* Choices are looked at first, since they explain the parameters that they switch off. */
static bool place_params(struct offer *offer) {
    const struct keying *keying = &offer->wanted->keying;
    const struct param *params = keying->model->params;
    size_t key_size = 0;
    for (int early = 1; early >= 0; early--)
        for (size_t p = 0; p < keying->model->param_count; p++)
            if (reuse_key_has(keying, p) &&
                (params[p].choices && !reuse_key_varies(keying, p)) == early &&
                !place_param(offer, p, &key_size))
                return false;
    return true;
}

static void find_lacks(struct offer *offer) {
    const struct wanted *wanted = offer->wanted;
    const struct sweep *sweep = wanted->sweep;
    for (size_t c = 0; c < sweep->column_count; c++) {
        const struct result *result = &sweep->model->results[sweep->columns[c]];
        /* These have a value also where they are switched off: a parameter that follows a search,
         * and a result that one word merely makes redundant, such as the time of the end. */
        const bool always =
            (size_t)sweep->columns[c] >= wanted->keying.own_results || result->needs.negated;
        if (reuse_wanted_stores(wanted, c) && !reuse_offer_has(offer->old, result->name))
            offer->lacks[offer->lack_count++] =
                (struct lack){result->name, reuse_gate(sweep->model, always ? (struct condition){0}
                                                                            : result->needs)};
    }
}

/* A file stores a status that is newer than itself as `invalid`. */
static void find_trusted(struct offer *offer) {
    const struct stored *resumed = offer->wanted->resumed;
    for (enum status status = STATUS_OK; status < STATUS_COUNT; status++)
        offer->trusted[status] = !resumed || !resumed->unlisted[status];
    for (enum status status = STATUS_OK; status < STATUS_COUNT; status++)
        offer->trusted[STATUS_INVALID] &= archive_lists_status(offer->old, status);
}

static bool passes_filters(const struct offer *offer, const double *params) {
    for (size_t f = 0; f < offer->filter_count; f++) {
        const struct filter *filter = &offer->filters[f];
        if (reuse_key_word(&offer->keying, filter->param, params) != filter->word)
            return false;
    }
    return true;
}

static bool has_results(const struct offer *offer, const double *params) {
    for (size_t i = 0; i < offer->lack_count; i++)
        if (reuse_gate_holds(&offer->keying, offer->lacks[i].gate, params)) {
            reuse_obstacle_note(offer->obstacle, LACKS_RESULT,
                                "it lacks the result %s; 'keep' can leave that out",
                                offer->lacks[i].name);
            return false;
        }
    return true;
}

/* Where the new max_steps varies, the join compares it. */
static bool suits_limit(const struct offer *offer, struct limits limits) {
    const struct wanted *wanted = offer->wanted;
    if (wanted->keying.max_steps < 0 || wanted->form.has_limits)
        return true;
    const double limit = wanted->first[wanted->keying.max_steps];
    if (limits.least <= limit && limit <= limits.most)
        return true;
    reuse_obstacle_note(offer->obstacle, OTHER_LIMIT,
                        "max_steps differs, and its cases could end otherwise with %.0f", limit);
    return false;
}

/* Gives whether the case went to the join. */
static bool offer_case(const struct offer *offer, uint64_t origin, double evidence,
                       struct join *join) {
    const struct wanted *wanted = offer->wanted;
    const double *params = offer->reader.params;
    const enum refusal refusal = reuse_key_refusal(&offer->keying, params);
    if (!passes_filters(offer, params) || (refusal && !wanted->has_refusal) ||
        !has_results(offer, params))
        return false;
    struct limits limits = {0};
    if (offer->rule.max_steps >= 0)
        limits = reuse_steps_limits(&offer->rule, params, (enum status)reuse_origin_status(origin),
                                    evidence);
    if (!suits_limit(offer, limits))
        return false;
    for (size_t k = 0; k < wanted->param_count; k++)
        offer->key[k] = reuse_key_word(&offer->keying, offer->params[k], params);
    offer->key[wanted->param_count] = refusal;
    reuse_join_offer(join, offer->key, limits, origin);
    return true;
}

static void explain(const struct offer *offer, size_t finished, size_t offered) {
    if (finished == 0)
        reuse_obstacle_note(offer->obstacle, NOTHING_FINISHED, "sweep '%s' has no finished case",
                            offer->old->name);
    else
        reuse_obstacle_note(offer->obstacle, offered ? NO_SUCH_CASE : NOTHING_FINISHED,
                            "none of its finished cases is among those left to compute%s",
                            offer->wanted->sweep->tracks.count ? " without a trajectory" : "");
}

/* The statuses are read first: in a file that is being written, they vouch for the values. */
static bool offer_cases(struct offer *offer, size_t source, struct join *join,
                        struct error *error) {
    const struct stored_sweep *old = offer->old;
    const char *name = reuse_steps_evidence(&offer->keying);
    offer->rule = reuse_step_rule(&offer->keying, reuse_offer_has(old, name));
    const hid_t held[] = {archive_hold(old, "status"), archive_hold(old, name)};
    int8_t statuses[REUSE_BLOCK];
    double *evidence = memory_zeroed(REUSE_BLOCK, sizeof *evidence);
    size_t finished = 0, offered = 0;
    bool ok = true;
    for (size_t first = 0; ok && first < old->cases; first += REUSE_BLOCK) {
        const size_t count = size_min(REUSE_BLOCK, old->cases - first);
        ok = reuse_join_proceed(join, error) &&
             archive_statuses(old, first, count, statuses, error) &&
             reuse_reader_load(&offer->reader, first, count, error) &&
             (!offer->rule.has_evidence ||
              archive_values(old, name, NULL, first, count, evidence, error));
        for (size_t i = 0; ok && i < count; i++) {
            const enum status status = (uint8_t)statuses[i];
            finished += status != STATUS_PENDING;
            if (!offer->trusted[status])
                continue;
            reuse_reader_move(&offer->reader, i);
            offered +=
                offer_case(offer, reuse_origin(status, source, first + i), evidence[i], join);
        }
    }
    explain(offer, finished, offered);
    free(evidence);
    h5_close(held[0]);
    h5_close(held[1]);
    return ok;
}

bool reuse_offer_list(const struct wanted *wanted, const struct stored_sweep *old, size_t source,
                      struct join *join, struct obstacle *obstacle, struct error *error) {
    const struct sweep *sweep = wanted->sweep;
    struct offer offer = {
        .wanted = wanted,
        .old = old,
        .obstacle = obstacle,
        .keying = reuse_keying_new(old->model, &old->recipe),
        .params = memory_zeroed(wanted->param_count, sizeof *offer.params),
        .filters = memory_zeroed(sweep->model->param_count, sizeof *offer.filters),
        .lacks = memory_zeroed(sweep->column_count, sizeof *offer.lacks),
        .key = memory_zeroed(wanted->param_count + 1, sizeof *offer.key),
    };
    bool ok = reuse_reader_open(&offer.reader, old, offer.keying.varies, error);
    if (ok && asks_the_same(&offer) && place_params(&offer)) {
        find_lacks(&offer);
        find_trusted(&offer);
        ok = offer_cases(&offer, source, join, error);
    }
    reuse_reader_close(&offer.reader);
    reuse_keying_free(&offer.keying);
    free(offer.params);
    free(offer.filters);
    free(offer.lacks);
    free(offer.key);
    return ok;
}
