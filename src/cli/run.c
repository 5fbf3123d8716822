#include "cli/commands.h"

#include "cli/progress.h"
#include "cli/summary.h"
#include "plan/survey.h"
#include "scheduler/scheduler.h"
#include "scheduler/share.h"
#include "scheduler/threads.h"
#include "store/numerics.h"
#include "store/reuse.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/path.h"
#include "util/stop.h"
#include "util/streams.h"

#include <stdlib.h>
#include <string.h>

struct run {
    const struct options *options;
    const struct team *team;
    struct plan plan;
    enum isa isa;
    struct libraries libraries;
    /* Rank 0's. */
    struct store store;
    struct reuse reuse;
    struct phrase mpi_library, model_compiler;
    double started;
    time_t start_time;
};

static bool fail_at_line(const struct config *config, size_t line, struct error *error) {
    return config->generated ? FAIL_WITHIN(error, "%s: ", config->path)
                             : FAIL_WITHIN(error, "%s:%zu: ", config->path, line);
}

bool run_screen_plan(const struct config *config, struct plan *plan, struct error *error) {
    for (struct sweep *sweep = plan->sweeps; sweep < plan->sweeps + plan->count; sweep++) {
        sample_prepare(&sweep->sample);
        if (!survey_require_runnable(sweep, error))
            return fail_at_line(config, sweep->line, error);
    }
    return true;
}

bool run_compile_plan(const struct config *config, const struct plan *plan,
                      struct libraries *libraries, enum isa *isa, bool may_narrow,
                      struct error *error) {
    if (libraries_obtain(libraries, plan, isa, may_narrow, error))
        return true;
    if (stop_status(EXIT_BAD_INPUT) == EXIT_STOPPED)
        return false;
    return fail_at_line(config, plan->sweeps[libraries->failed_sweep].model_line, error);
}

/* Everything that can refuse the input, and nothing that changes the output. */
static bool accept_input(struct run *run, const struct config *config, struct error *error) {
    const struct options *options = run->options;
    const enum store_mode mode = options->resume      ? STORE_RESUME
                                 : options->overwrite ? STORE_OVERWRITE
                                                      : STORE_NEW;
    return options_require_isa(options, run->team->best_isa, error) &&
           config_plan(config, &run->plan, error) &&
           reuse_open(&run->reuse, options->reused, options->reused_count, &run->plan,
                      config->output, error) &&
           store_lock(&run->store, config->output, mode, &run->plan, error) &&
           run_screen_plan(config, &run->plan, error) &&
           (!run->store.resuming || store_load(&run->store, error)) &&
           reuse_find(&run->reuse, &run->plan, &run->store, error);
}

static enum isa choose_isa(const struct run *run) {
    const enum isa best = run->team->best_isa;
    enum isa forced = run->options->isa;
    if (run->store.resuming)
        forced = archive_choose_isa(&run->store.archive, best, forced);
    return reuse_choose_isa(&run->reuse, best, forced);
}

static void compare_compilers(const struct run *run, const struct config *config) {
    const char *ours = run->model_compiler.text;
    if (config->model_compiler)
        archive_compare_compiler(config->path, config->model_compiler, ours);
    if (run->store.resuming)
        archive_compare_compiler(config->output, archive_compiler(&run->store.archive).text, ours);
    for (const struct old_file *file = run->reuse.files;
         file < run->reuse.files + run->reuse.file_count; file++)
        if (file->found)
            archive_compare_compiler(file->archive.path, archive_compiler(&file->archive).text,
                                     ours);
}

static enum exit_status prepare(struct run *run, const struct config *config, struct error *error) {
    if (!accept_input(run, config, error))
        return stop_status(EXIT_BAD_INPUT);
    run->isa = choose_isa(run);
    const bool may_narrow =
        run->options->isa == ISA_COUNT && !run->store.resuming && !run->reuse.file_count;
    if (!run_compile_plan(config, &run->plan, &run->libraries, &run->isa, may_narrow, error))
        return stop_status(EXIT_BAD_INPUT);
    if (run->libraries.count)
        text_append(&run->model_compiler, "%s, %s", run->libraries.compilers.text,
                    numerics_of_models().text);
    compare_compilers(run, config);
    return EXIT_DONE;
}

static bool take_old_cases(struct run *run, struct error *error) {
    const bool ok = reuse_copy(&run->reuse, &run->store, error);
    if (!ok)
        store_finish(&run->store, &(bool){false}, &(struct error){""});
    else if (!run->options->quiet)
        reuse_print(&run->reuse, true);
    return ok;
}

static enum exit_status open_output(struct run *run, const struct config *config,
                                    struct error *error) {
    const struct team *team = run->team;
    if (strcmp(config->output, "-") == 0)
        error_warn("results cannot go to standard output; writing a file named '-'");
    if (*team->crowding.text)
        error_warn("%s", team->crowding.text);

    run->mpi_library = team_library();
    struct provenance provenance = {
        .config = config->text,
        .command_line = run->options->command_line,
        .mpi_library = run->mpi_library.text,
        .model_compiler = run->model_compiler.text,
        .isa = run->isa,
        .ranks = team->size,
        .threads = team->threads,
        .start_time = run->start_time,
    };
    if (run->reuse.file_count)
        reuse_describe(&run->reuse, provenance.reused);
    if (!run->store.resuming && !store_create(&run->store, &provenance, error))
        return stop_status(EXIT_FAILED);
    return store_begin(&run->store, &provenance, error) && take_old_cases(run, error) ? EXIT_DONE
                                                                                      : EXIT_FAILED;
}

static void announce(const struct run *run) {
    const size_t cases = plan_cases(&run->plan);
    if (run->store.resuming)
        printf("resuming: %zu of ", run->store.pending);
    else if (run->store.pending < cases)
        printf("computing %zu of ", run->store.pending);
    printf("%s on %s x %s, %s\n", text_count(cases, "case").text,
           text_count((size_t)run->team->size, "rank").text,
           text_count((size_t)run->team->threads, "thread").text, isa_names[run->isa]);
    streams_flush(&(struct error){""}); /* a loss is reported when the work is done */
}

static bool summarise(const struct run *run, struct error *error) {
    const struct store *store = &run->store;
    for (size_t s = 0; s < run->plan.count; s++)
        if (!store->sweeps[s].statistics.abandoned &&
            !summary_print(store->sweeps[s].sweep, &store->sweeps[s].statistics, error))
            return false;
    const double seconds = clock_now() - run->started;
    printf("computed %s in %s\n", text_count(store->written, "case").text,
           text_duration(seconds).text);
    printf("results: %s\n", store->output.name);
    return true;
}

static enum exit_status conclude(struct run *run, bool failed, struct error *error) {
    bool complete = false;
    struct error later;
    if (!store_finish(&run->store, &complete, failed ? &later : error) || failed)
        return EXIT_FAILED;
    if (!run->options->quiet && !summarise(run, error))
        return EXIT_FAILED;
    if (complete)
        return EXIT_DONE;
    const size_t cases = plan_cases(&run->plan);
    error_set(error, "stopped by %s with %zu of %zu cases saved; continue with --resume",
              stop_cause(), cases - run->store.pending + run->store.written, cases);
    return EXIT_STOPPED;
}

static enum exit_status lead(struct run *run, struct error *error) {
    const size_t cases = plan_cases(&run->plan);
    struct progress progress = progress_start(cases, cases - run->store.pending);
    const bool quiet = run->options->quiet;
    if (!quiet) {
        announce(run);
        progress_begin(&progress);
    }
    const enum schedule_outcome outcome = scheduler_compute(
        run->team, &run->plan, run->isa, &run->store, quiet ? NULL : &progress.observer, error);
    progress_end(&progress);
    const enum exit_status status = conclude(run, outcome == SCHEDULE_FAILED, error);
    if (outcome == SCHEDULE_RANKS_LOST) {
        error_warn("some ranks no longer answer; ending the job");
        if (*error->text)
            error_print(error);
        fflush(stdout);
        team_abort((int)status);
    }
    return status;
}

/* On rank 0, a NULL config stands for one that could not be read. */
static enum exit_status run_config(const struct options *options, const struct team *team,
                                   const struct config *config, struct error *error) {
    struct run run = {
        .options = options, .team = team, .started = clock_now(), .start_time = time(NULL)};
    enum exit_status status = config ? prepare(&run, config, error) : EXIT_BAD_INPUT;
    share_bytes(team, &status, sizeof status);
    if (status == EXIT_DONE && !share_libraries(team, &run.libraries, error))
        status = EXIT_BAD_INPUT;
    if (status == EXIT_DONE && config)
        status = open_output(&run, config, error);
    reuse_release(&run.reuse);
    share_bytes(team, &status, sizeof status);
    if (status == EXIT_DONE) {
        share_bytes(team, &run.isa, sizeof run.isa);
        share_plan(team, &run.plan);
        libraries_attach(&run.libraries, &run.plan);
        if (team->rank == 0)
            status = lead(&run, error);
        else
            scheduler_compute(team, &run.plan, run.isa, NULL, NULL, error);
    }
    store_release(&run.store);
    plan_free(&run.plan);
    libraries_free(&run.libraries);
    return status;
}

enum exit_status run_alone(const struct options *options, const struct config *config,
                           struct error *error) {
    struct team alone = {.size = 1};
    threads_agree(&alone, 1);
    const enum exit_status status = run_config(options, &alone, config, error);
    team_end(&alone);
    return status;
}

static char *default_output(const char *config) {
    const char *base = path_base(config), *dot = strrchr(base, '.');
    return path_join(base, (int)(dot && dot != base ? (size_t)(dot - base) : strlen(base)), ".h5");
}

/* What is wrong with the results file is told when it is resumed. */
static char *recall_model(const struct config *config, const char *name) {
    struct archive archive;
    const struct stored_sweep *sweep = NULL;
    if (archive_open(&archive, config->output, CURVES_NAMED, &(struct error){""}))
        sweep = name ? archive_find(&archive, name) : archive.sweeps;
    char *text = sweep && h5_has_attribute(sweep->group, "model_text")
                     ? h5_copy_text(sweep->group, "model_text")
                     : NULL;
    archive_close(&archive);
    return text;
}

enum exit_status command_run(const struct options *options, struct team *team,
                             struct error *error) {
    threads_agree(team, isnan(options->threads) ? 0 : (int)options->threads);
    char *named_after_config = default_output(options->argument);
    struct config config = {
        .path = options->argument,
        .sets = options->sets,
        .set_count = options->set_count,
        .recall_model = options->resume ? recall_model : NULL,
        .output = options->output ? options->output : named_after_config,
    };
    const bool readable = team->rank == 0 && config_read(&config, error);
    if (options->as)
        config.path = options->as;
    const enum exit_status status = run_config(options, team, readable ? &config : NULL, error);
    free(config.text);
    free(named_after_config);
    return status;
}
