/* Replay writes a stored case as a config of its own, and runs that. */
#include "cli/commands.h"

#include "cli/recall.h"
#include "store/statistics.h"
#include "util/memory.h"
#include "util/path.h"
#include "util/stop.h"

#include <stdlib.h>
#include <string.h>

static const struct stored_sweep *choose_sweep(const struct archive *archive, const char *name,
                                               struct error *error) {
    if (!name && archive->count == 1)
        return archive->sweeps;
    const struct stored_sweep *sweep = name ? archive_find(archive, name) : NULL;
    if (sweep)
        return sweep;
    const char **names = memory_zeroed(archive->count + 1, sizeof *names);
    for (size_t s = 0; s < archive->count; s++)
        names[s] = archive->sweeps[s].name;
    if (!name)
        error_set(error, "%s: choose a sweep with --sweep; allowed: %s", archive->path,
                  text_list(names).text);
    else if (strchr(name, ','))
        error_set(error, "--sweep takes one name, not '%s'; allowed: %s", text_excerpt(name).text,
                  text_list(names).text);
    else
        error_set(error, "%s has no sweep '%s'; %s", archive->path, text_excerpt(name).text,
                  text_suggest(name, names).text);
    free(names);
    return NULL;
}

static bool choose_case(const struct options *options, const struct stored_sweep *sweep,
                        size_t *index, struct error *error) {
    if (!options->worst) {
        *index = (size_t)options->case_index;
        return *index < sweep->cases ||
               FAIL(error, "--case %zu is out of range; sweep '%s' has the cases 0 to %zu", *index,
                    sweep->name, sweep->cases - 1);
    }
    if (!model_has_ledger(sweep->model))
        return FAIL(error,
                    "--worst goes by the energy error, and the model of sweep '%s' has no "
                    "'energy'; choose a case with --case",
                    sweep->name);
    struct statistics statistics;
    const bool ok = statistics_compute(sweep, &statistics, error);
    statistics_free(&statistics);
    if (!ok)
        return false;
    if (statistics.abandoned)
        return stop_give_up(error, "the worst case was found");
    *index = (size_t)statistics.worst_case;
    return statistics.worst_case >= 0 ||
           FAIL(error, "sweep '%s' has no ok case, so none is the worst", sweep->name);
}

static FILE *open_no_table(const struct config *config, const char *path, struct error *error) {
    error_set(error, "%s names the table %s, which a replay cannot have", config->path, path);
    return NULL;
}

static bool recall_case(struct options *options, struct config *config, struct phrase *compiler,
                        struct error *error) {
    if (path_same_file(options->argument, options->output))
        return FAIL(error, "%s is the file to replay from; choose another output", options->output);
    struct archive archive = {0};
    const struct stored_sweep *sweep = NULL;
    size_t index = 0;
    const bool ok = options_require_isa(options, isa_best(), error) &&
                    archive_open(&archive, options->argument, CURVES_LOADED, error) &&
                    (sweep = choose_sweep(&archive, options->sweep, error)) != NULL &&
                    choose_case(options, sweep, &index, error) &&
                    recall_config(options, sweep, index, config, error);
    if (ok) {
        options->isa = archive_choose_isa(&archive, isa_best(), options->isa);
        *compiler = archive_compiler(&archive);
    }
    archive_close(&archive);
    return ok;
}

enum exit_status command_replay(const struct options *options, struct error *error) {
    struct options adjusted = *options;
    struct phrase compiler = {""};
    struct config config = {
        .path = options->argument,
        .generated = true,
        .sets = options->sets,
        .set_count = options->set_count,
        .open_table = open_no_table,
        .model_compiler = compiler.text,
        .output = options->output,
    };
    const enum exit_status status = recall_case(&adjusted, &config, &compiler, error)
                                        ? run_alone(&adjusted, &config, error)
                                        : stop_status(EXIT_BAD_INPUT);
    recall_free(&config);
    return status;
}
