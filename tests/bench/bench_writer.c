/* How many cases a second rank 0 can take: mpirun -np 2 bench_writer CONFIG OUTPUT CASES.
 *
 * Rank 0 is the real dispatcher and store, without computing threads. Rank 1 stands in for a large
 * cluster, and answers every grant at once. Prints the seconds spent creating the file, taking the
 * results, and closing it with the last sync and the statistics. */
#include "config/config.h"
#include "scheduler/mail.h"
#include "scheduler/scheduler.h"
#include "scheduler/threads.h"
#include "util/clock.h"

#include <string.h>

enum {
    GRANTS_IN_FLIGHT = 8
};

static void answer_grants(const struct sweep *sweep) {
    struct mail mail = {0};
    for (bool ended = false; !ended || mail.count; mail_tidy(&mail)) {
        int sender;
        struct message *in = mail_receive(&sender);
        if (in && in->envelope.kind == MESSAGE_GRANT) {
            struct envelope envelope = in->envelope;
            envelope.kind = MESSAGE_RESULTS;
            struct message *out =
                message_new(envelope, envelope.count * (sweep->column_count * 8 + 1));
            memset(out->data, 0x3d, out->size); /* about 1e-13 */
            memset(message_statuses(out), STATUS_OK, envelope.count);
            mail_send(&mail, 0, out);
            envelope = (struct envelope){.kind = MESSAGE_ASK, .first = GRANT_MAX_CASES, .count = 1};
            mail_send(&mail, 0, message_new(envelope, 0));
        } else if (in && in->envelope.kind == MESSAGE_END) {
            ended = true;
            mail_send(&mail, 0, message_new((struct envelope){.kind = MESSAGE_BYE}, 0));
        }
        free(in);
    }
}

static bool time_writer(const struct team *team, const struct plan *plan, const char *output,
                        struct error *error) {
    const struct provenance provenance = {.config = "", .command_line = "", .mpi_library = ""};
    struct store store;
    bool complete;
    const double start = clock_now();
    if (!store_lock(&store, output, STORE_NEW, plan, error) ||
        !store_create(&store, &provenance, error) || !store_begin(&store, &provenance, error))
        return false;
    const double created = clock_now();
    if (scheduler_compute(team, plan, ISA_BASELINE, &store, NULL, error) != SCHEDULE_ENDED)
        return false;
    const double taken = clock_now();
    if (!store_finish(&store, &complete, error) || !complete)
        return false;
    printf("%g %g %g\n", created - start, taken - created, clock_now() - taken);
    store_release(&store);
    return true;
}

int main(int argc, char **argv) {
    h5_start();
    struct team team;
    if (!team_start(&team, &argc, &argv) || argc != 4 || team.size != 2) {
        fputs("usage: mpirun -np 2 bench_writer CONFIG OUTPUT CASES\n", stderr);
        return EXIT_BAD_INPUT;
    }
    threads_agree(&team, GRANTS_IN_FLIGHT);
    team.threads = team.threads_of[0] = 0;

    struct config config = {.path = argv[1]};
    struct plan plan = {0};
    struct error error = {""};
    bool ok = config_read(&config, &error) && config_plan(&config, &plan, &error);
    if (ok) {
        /* The config's model and results, along one long axis. */
        struct sweep sweep = plan.sweeps[0];
        sweep.cases = strtoull(argv[3], NULL, 10);
        sweep.axis_count = 1;
        sweep.axes[0] = (struct axis){sweep.axes[0].param, sweep.cases, NULL, {0, 1, false}};
        sweep.tracks.count = 0;
        if (team.rank == 0)
            ok = time_writer(&team, &(struct plan){1, &sweep}, argv[2], &error);
        else
            answer_grants(&sweep);
    }
    if (!ok) {
        error_print(&error);
        team_abort(EXIT_FAILED);
    }
    plan_free(&plan);
    free(config.text);
    team_end(&team);
    return 0;
}
