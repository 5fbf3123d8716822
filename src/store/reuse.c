#include "store/reuse.h"

#include "util/memory.h"
#include "util/path.h"

#include <stdlib.h>

/* The output is laid out under a second name, and whatever has that is emptied. */
static bool require_other(const char *path, const char *output, struct error *error) {
    if (!output)
        return true;
    char *resolved = realpath(path, NULL);
    const char *ending = resolved ? strrchr(resolved, '.') : NULL;
    const bool partial = ending && strcmp(ending, ".rollsweep-partial") == 0;
    free(resolved);
    if (partial)
        return FAIL(error, "cannot reuse %s: it is what a run left before its first case", path);
    return !path_same_file(path, output) ||
           FAIL(error,
                "cannot reuse %s: it is the output; choose another output with -o, or continue a "
                "run in it with --resume alone",
                path);
}

static bool has_model(const struct stored_sweep *old, const struct sweep *sweep) {
    return strcmp(old->model->name, sweep->model->name) == 0;
}

/* Reduced sweeps are passed by as long as the file and the config have others to compare. */
static bool require_cases(const struct archive *archive, const struct plan *plan,
                          struct error *error) {
    const char *ours = NULL, *theirs = NULL;
    bool usable = false;
    for (const struct sweep *sweep = plan->sweeps; sweep < plan->sweeps + plan->count; sweep++)
        for (size_t s = 0; s < archive->count; s++) {
            const struct stored_sweep *old = &archive->sweeps[s];
            if (!has_model(old, sweep) && (plan->count > 1 || archive->count > 1))
                continue;
            ours = sweep->sample.reduced ? sweep->name : ours;
            theirs = old->sample.reduced ? old->name : theirs;
            usable |= !sweep->sample.reduced && !old->sample.reduced;
        }
    if (!ours && !theirs)
        return true;
    struct phrase why = {""};
    text_append(&why, "sweep '%s' of %s has 'reduce: on', and so stores no single cases",
                ours ? ours : theirs, ours ? "the config" : "that file");
    if (usable)
        error_warn("reusing %s only in part: %s", archive->path, why.text);
    return usable || FAIL(error, "cannot reuse %s: %s", archive->path, why.text);
}

bool reuse_open(struct reuse *reuse, const char *const *paths, size_t count,
                const struct plan *plan, const char *output, struct error *error) {
    reuse->files = memory_zeroed(count, sizeof *reuse->files);
    for (size_t f = 0; f < count; f++) {
        struct archive *archive = &reuse->files[reuse->file_count++].archive;
        if (!require_other(paths[f], output, error) ||
            !archive_open(archive, paths[f], CURVES_LOADED, error) ||
            !require_cases(archive, plan, error))
            return false;
    }
    return true;
}

static void add_sources(struct takings *takings, const struct sweep *sweep, struct old_file *file) {
    reuse_obstacle_note(&file->obstacle, OTHER_MODEL, "it has no sweep of the model %s",
                        sweep->model->name);
    for (size_t s = 0; s < file->archive.count; s++) {
        const struct stored_sweep *old = &file->archive.sweeps[s];
        if (!has_model(old, sweep) || old->sample.reduced || sweep->sample.reduced)
            continue;
        takings->sources =
            memory_grow(takings->sources, takings->source_count, sizeof *takings->sources);
        takings->sources[takings->source_count++] = (struct source){file, old};
    }
}

static bool list_offers(const struct takings *takings, const struct wanted *wanted,
                        struct join *join, struct error *error) {
    for (size_t s = 0; s < takings->source_count; s++) {
        const struct source *source = &takings->sources[s];
        if (source->sweep->cases > PLAN_MAX_CASES)
            return archive_fail_damaged(source->sweep, "status", error);
        if (join->asked == 0)
            reuse_obstacle_note(
                &source->file->obstacle, OTHER_QUESTION,
                "every case of sweep '%s' is done or needs a trajectory%s", wanted->sweep->name,
                wanted->resumed ? "" : "; 'trajectories: {cases: 0}' asks for none");
        else if (!reuse_offer_list(wanted, source->sweep, s, join, &source->file->obstacle, error))
            return false;
    }
    return true;
}

static bool find_pairs(struct takings *takings, const struct wanted *wanted, const char *beside,
                       struct error *error) {
    size_t offers = 0, *counts = memory_zeroed(takings->source_count, sizeof *counts);
    for (size_t s = 0; s < takings->source_count; s++)
        offers += takings->sources[s].sweep->cases;
    takings->pairs =
        reuse_buckets_new(((wanted->sweep->cases - 1) >> REUSE_WINDOW_BITS) + 1, 2, beside);
    struct join join = reuse_join_new(wanted->form, offers, beside);
    const bool ok = reuse_wanted_list(wanted, &join, error) &&
                    list_offers(takings, wanted, &join, error) &&
                    reuse_join_match(&join, &takings->pairs, counts, error);
    for (size_t s = 0; s < takings->source_count; s++)
        takings->sources[s].file->found += counts[s];
    reuse_join_free(&join);
    free(counts);
    return ok;
}

bool reuse_find(struct reuse *reuse, const struct plan *plan, const struct store *store,
                struct error *error) {
    reuse->sweeps = memory_zeroed(plan->count, sizeof *reuse->sweeps);
    reuse->sweep_count = plan->count;
    bool ok = true;
    for (size_t s = 0; ok && s < plan->count; s++) {
        const struct sweep *sweep = &plan->sweeps[s];
        struct takings *takings = &reuse->sweeps[s];
        for (size_t f = 0; f < reuse->file_count; f++)
            add_sources(takings, sweep, &reuse->files[f]);
        if (takings->source_count == 0)
            continue;
        if (takings->source_count > 1 << REUSE_SOURCE_BITS)
            return FAIL(error, "cannot reuse more than %d sweeps of one model at once",
                        1 << REUSE_SOURCE_BITS);
        struct wanted wanted =
            reuse_wanted_new(sweep, store && store->resuming ? &store->sweeps[s] : NULL);
        ok = find_pairs(takings, &wanted, store ? store->output.path : NULL, error);
        reuse_wanted_free(&wanted);
    }
    return ok;
}

enum isa reuse_choose_isa(const struct reuse *reuse, enum isa best, enum isa forced) {
    for (size_t f = 0; f < reuse->file_count; f++)
        if (reuse->files[f].found)
            forced = archive_choose_isa(&reuse->files[f].archive, best, forced);
    return forced == ISA_COUNT ? best : forced;
}

void reuse_release(struct reuse *reuse) {
    for (size_t s = 0; s < reuse->sweep_count; s++) {
        reuse_buckets_free(&reuse->sweeps[s].pairs);
        free(reuse->sweeps[s].sources);
    }
    for (size_t f = 0; f < reuse->file_count; f++)
        archive_close(&reuse->files[f].archive);
    free(reuse->sweeps);
    free(reuse->files);
    *reuse = (struct reuse){0};
}
