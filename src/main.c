#include "cli/commands.h"
#include "scheduler/share.h"
#include "store/h5.h"
#include "util/stop.h"
#include "util/streams.h"
#include "util/version.h"

#include <gsl/gsl_errno.h>

static enum exit_status execute_alone(const struct options *options, struct error *error) {
    switch (options->command) {
    case COMMAND_CHECK:
        return command_check(options, error);
    case COMMAND_STATUS:
        return command_status(options, error);
    case COMMAND_REPLAY:
        return command_replay(options, error);
    case COMMAND_DESCRIBE:
        return command_describe(options, error);
    case COMMAND_VERSION:
        printf("rollsweep %s (revision %s, build %s, %s on this CPU)\n", version_number,
               version_revision, version_build_id, isa_names[isa_best()]);
        return EXIT_DONE;
    default:
        fputs(options_usage, stdout);
        return EXIT_DONE;
    }
}

/* Lost output is a failure, except that a run's log may have no reader. A run that was stopped or
 * has failed keeps its own status. */
static enum exit_status deliver_output(const struct options *options, enum exit_status status,
                                       struct error *error) {
    const bool is_log = options->command == COMMAND_RUN || options->command == COMMAND_REPLAY;
    struct error loss;
    if (streams_flush(&loss) || (is_log && streams_unheard()))
        return status;
    if (status != EXIT_DONE) {
        error_warn("%s", loss.text);
        return status;
    }
    error_set(error, "%s%s", loss.text, is_log ? "; the results file is complete" : "");
    return EXIT_FAILED;
}

int main(int argc, char **argv) {
    struct options options;
    struct error error = {""};
    if (!streams_reserve(&error)) {
        error_print(&error);
        return EXIT_FAILED;
    }
    const bool parsed = options_parse(&options, argc, argv, &error);
    /* Before MPI starts, which takes long enough for a signal to arrive. */
    if (parsed && (options.command == COMMAND_RUN || options.command == COMMAND_REPLAY))
        stop_arm(isnan(options.time_limit) ? INFINITY : options.time_limit);

    gsl_set_error_handler_off(); /* the default one aborts */
    h5_start();
    struct team team;
    enum exit_status status = EXIT_BAD_INPUT;
    if (team_start(&team, &argc, &argv)) {
        if (parsed && options.command == COMMAND_RUN)
            status = command_run(&options, &team, &error);
        else if (parsed && team.rank == 0)
            status = execute_alone(&options, &error);

        /* A launcher may end all ranks when one exits, so none does until rank 0 has spoken. */
        status = deliver_output(&options, status, &error);
        if (team.rank == 0 && status != EXIT_DONE)
            error_print(&error);
        share_bytes(&team, &status, sizeof status);
        team_end(&team);
    }
    options_free(&options);
    return (int)status;
}
