#include "cli/commands.h"

#include "cli/summary.h"

static bool print_count(const struct archive *archive, struct error *error) {
    size_t cases = 0, pending = 0;
    for (size_t s = 0; s < archive->count; s++) {
        int64_t counts[STATUS_COUNT];
        if (!statistics_count(&archive->sweeps[s], counts, error))
            return false;
        cases += archive->sweeps[s].cases;
        pending += (size_t)counts[STATUS_PENDING];
    }
    printf("%zu %zu\n", cases - pending, cases);
    return true;
}

static bool print_summaries(const struct archive *archive, struct error *error) {
    for (size_t s = 0; s < archive->count; s++) {
        struct statistics statistics;
        const bool ok = statistics_compute(&archive->sweeps[s], &statistics, error) &&
                        summary_print(&archive->sweeps[s], &statistics, error);
        statistics_free(&statistics);
        if (!ok)
            return false;
    }
    return true;
}

enum exit_status command_status(const struct options *options, struct error *error) {
    struct archive archive;
    const bool ok = archive_open(&archive, options->argument, CURVES_NAMED, error) &&
                    (options->count ? print_count : print_summaries)(&archive, error);
    archive_close(&archive);
    return ok ? EXIT_DONE : EXIT_BAD_INPUT;
}
