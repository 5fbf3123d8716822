/* A model that breaks the feed's rules ends the run with a message, and damages no other case. */
#include "config/config.h"
#include "scheduler/scheduler.h"
#include "scheduler/threads.h"
#include "unit/check.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CASES = 4,
    FRAMES = 3,
    CULPRIT = 2,
};

static enum misdeed {
    NONE,
    EXTRA_ROW,
    UNKNOWN_SERIES,
    NO_STATUS,
    UNKNOWN_STATUS,
    DROPPED_CASE,
    SECOND_FINISH,
    LATE_ROW,
} misdeed;

static void simulate(const struct model *model, struct feed *feed, enum isa isa) {
    (void)isa;
    for (struct job *job; (job = feed->take(feed)) != NULL;) {
        const double index = job->params[0];
        const enum misdeed now = index == CULPRIT ? misdeed : NONE;
        for (size_t row = 0; row < job->rows[0] + (now == EXTRA_ROW); row++)
            feed->record(feed, job, 0, &index);
        if (now == UNKNOWN_SERIES)
            feed->record(feed, job, model->series_count, &index);
        if (now == DROPPED_CASE)
            return;
        job->results[0] = index;
        feed->finish(feed, job,
                     now == NO_STATUS        ? STATUS_PENDING
                     : now == UNKNOWN_STATUS ? STATUS_COUNT
                                             : STATUS_OK);
        if (now == SECOND_FINISH)
            feed->finish(feed, job, STATUS_DIVERGED);
        if (now == LATE_ROW)
            feed->record(feed, job, 0, &index);
    }
}

static const struct model unruly = {
    .name = "unruly",
    .params = &(const struct param){"index", "1", "the case's index", .range = RANGE_ANY},
    .param_count = 1,
    .results = &(const struct result){.name = "energy_error_max", .unit = "1", .help = "the index"},
    .result_count = 1,
    .series =
        &(const struct series){
            .dimension = "frame",
            .help = "frame",
            .key = "frames",
            .rows = FRAMES,
            .quantities =
                &(const struct quantity){.name = "mark", .unit = "1", .help = "the index"},
            .quantity_count = 1,
        },
    .series_count = 1,
    .simulate = simulate,
};

/* In place of the registry. */
const struct model *const models[] = {&unruly, NULL};

/* The first `saved` cases are whole, the others pending, and none has another's rows. */
static void check_file(const struct stored_sweep *sweep, size_t saved, bool tracked) {
    struct error error;
    int8_t statuses[CASES];
    double marks[CASES * FRAMES];
    CHECK(archive_statuses(sweep, 0, CASES, statuses, &error));
    for (size_t i = 0; i < CASES; i++)
        CHECK(statuses[i] == (i < saved ? STATUS_OK : STATUS_PENDING));
    if (!tracked ||
        !CHECK(archive_values(sweep, "trajectories/mark", NULL, 0, COUNT_OF(marks), marks, &error)))
        return;
    for (size_t i = 0; i < CASES; i++)
        for (const double *mark = marks + i * FRAMES; mark < marks + (i + 1) * FRAMES; mark++)
            CHECK(*mark == (double)i || (i >= saved && isnan(*mark)));
}

static void check_run(const char *path, enum misdeed chosen, bool tracked, size_t saved,
                      const char *message) {
    misdeed = chosen;
    struct phrase text = {""};
    text_append(&text,
                "{model: unruly, parameters: {index: [0, 1, 2, 3]}, trajectories: {cases: %s}}",
                tracked ? "all" : "0");
    const struct config config = {.path = "config", .text = text.text, .size = strlen(text.text)};
    const struct provenance provenance = {.config = "", .command_line = "", .mpi_library = ""};
    struct team team = {.size = 1};
    threads_agree(&team, 1);
    struct plan plan = {0};
    struct store store = {0};
    struct error error = {""};
    if (CHECK(config_plan(&config, &plan, &error) &&
              store_lock(&store, path, STORE_OVERWRITE, &plan, &error) &&
              store_create(&store, &provenance, &error) &&
              store_begin(&store, &provenance, &error))) {
        CHECK(scheduler_compute(&team, &plan, ISA_BASELINE, &store, NULL, &error) ==
              (chosen == NONE ? SCHEDULE_ENDED : SCHEDULE_FAILED));
        bool complete;
        CHECK(store_finish(&store, &complete, &error) && complete == (chosen == NONE));
        check_file(store.sweeps[0].sweep, saved, tracked);
    }
    if (!CHECK(strstr(error.text, message)))
        error_print(&error);
    store_release(&store);
    plan_free(&plan);
    team_end(&team);
}

int main(void) {
    h5_start();
    char path[] = "test_worker-XXXXXX";
    const int descriptor = mkstemp(path);
    if (!CHECK(descriptor >= 0))
        return check_report();
    close(descriptor);
    for (int tracked = 0; tracked < 2; tracked++) {
        check_run(path, NONE, tracked, CASES, "");
        check_run(path, EXTRA_ROW, tracked, CULPRIT,
                  "more rows than were asked for; case 2 of sweep 'unruly' stays pending");
        check_run(path, UNKNOWN_SERIES, tracked, CULPRIT, "a series that it does not have");
        check_run(path, NO_STATUS, tracked, CULPRIT, "without a valid status");
        check_run(path, UNKNOWN_STATUS, tracked, CULPRIT, "without a valid status");
        check_run(path, DROPPED_CASE, tracked, CULPRIT, "without finishing a case; case 2");
        check_run(path, SECOND_FINISH, tracked, CULPRIT + 1, "finished a case twice");
        check_run(path, LATE_ROW, tracked, CULPRIT + 1, "a row of a finished case");
    }
    unlink(path);
    return check_report();
}
