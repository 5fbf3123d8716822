/* What a large job asks of rank 0: mpirun -np N bench_writer CONFIG OUTPUT CORES RATE [paced].
 *
 * Rank 0 is the real dispatcher and store, without computing threads. The other ranks stand in for
 * CORES threads that compute RATE cases a second each, give or take a quarter from grant to grant.
 * They ask for the grants and send the messages that such threads would, in the order in which
 * those would finish: as fast as rank 0 takes them or, if paced, when they would.
 *
 * Prints as JSON the cases, the seconds and the main thread's CPU seconds of the whole run and of
 * its steady part, the mean cases in a grant of that part, and the seconds to create and close the
 * file. */
#include "config/config.h"
#include "scheduler/grant.h"
#include "scheduler/mail.h"
#include "scheduler/scheduler.h"
#include "scheduler/threads.h"
#include "util/clock.h"

#include <mpi.h>
#include <string.h>

/* Grants grow before this part of the cases is written, and shrink after it. */
static const double STEADY_FROM = 0.2, STEADY_TO = 0.6;

struct crowd {
    const struct sweep *sweep;
    double rate, grant_seconds;
    bool paced;
    char *point;
    double now; /* by the threads' own clock */
    size_t idle, grant_size;
    bool dry;
    struct messages spare, outbox;
    size_t busy;
    struct message **heap; /* the grants that run, by `arrived`, which here is when they finish */
    size_t steady_grants, steady_cases;
};

static void push(struct crowd *crowd, struct message *grant) {
    size_t at = crowd->busy++;
    for (; at && crowd->heap[(at - 1) / 2]->arrived > grant->arrived; at = (at - 1) / 2)
        crowd->heap[at] = crowd->heap[(at - 1) / 2];
    crowd->heap[at] = grant;
}

static struct message *pop(struct crowd *crowd) {
    struct message **heap = crowd->heap, *first = heap[0], *last = heap[--crowd->busy];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < crowd->busy; at = child) {
        child += child + 1 < crowd->busy && heap[child + 1]->arrived < heap[child]->arrived;
        if (last->arrived <= heap[child]->arrived)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

static void post(struct crowd *crowd, struct message *message) {
    STAILQ_INSERT_TAIL(&crowd->outbox, message, link);
}

static void fill_ensemble(const struct reducer *reducer, struct ensemble *ensemble, size_t count) {
    memset(ensemble, 0, ensemble_size(reducer));
    ensemble->census.counts[STATUS_OK] = ensemble->census.histogram[0] = (int64_t)count;
    for (size_t r = 0; r < reducer->count; r++)
        ensemble->results[r].count = (int64_t)count;
}

/* The fields of every point of a reduced sweep. */
static char *make_point(const struct sweep *sweep) {
    char *point = memory_zeroed(sweep->fields.size, 1);
    struct ensemble *ensemble = memory_zeroed(1, ensemble_size(sweep->reducer));
    fill_ensemble(sweep->reducer, ensemble, sweep->reducer->members);
    fields_report(&sweep->fields, sweep->reducer, ensemble, point, 0, 1);
    free(ensemble);
    return point;
}

static void post_points(struct crowd *crowd, size_t first, size_t count) {
    struct message *points =
        message_new((struct envelope){MESSAGE_RESULTS, 0, first, .count = count},
                    count * (crowd->sweep->fields.size + 1));
    const struct fields *fields = &crowd->sweep->fields;
    const char *from = crowd->point;
    char *to = (char *)points->data;
    if (!from)
        memset(to, 0x3d, points->size); /* about 1e-13 */
    for (size_t f = 0; crowd->point && f < fields->count; f++) {
        const size_t size = field_size(&fields->each[f]);
        for (size_t i = 0; i < count; i++)
            to = mempcpy(to, from, size);
        from += size;
    }
    memset(message_statuses(points), STATUS_OK, count);
    post(crowd, points);
}

static void post_members(struct crowd *crowd, size_t first, size_t count) {
    const struct reducer *reducer = crowd->sweep->reducer;
    const size_t size = ensemble_size(reducer), member = first % reducer->members;
    struct message *part =
        message_new((struct envelope){MESSAGE_MEMBERS, 0, first / reducer->members, .count = 1},
                    size + sizeof(struct stretch));
    fill_ensemble(reducer, (struct ensemble *)part->data, count);
    *message_stretches(part) = (struct stretch){member, count};
    post(crowd, part);
}

static double pace_of(const struct crowd *crowd, const struct message *grant) {
    const uint64_t mixed = (grant->envelope.first + 1) * 0x9e3779b97f4a7c15;
    const uint64_t random = (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15;
    return crowd->rate * (0.75 + 0.5 * ldexp((double)random, -64));
}

static void finish_grant(struct crowd *crowd) {
    struct message *grant = pop(crowd);
    const size_t members = sweep_members(crowd->sweep), count = grant->envelope.count;
    for (size_t first = grant->envelope.first, left = count, sent; left;
         first += sent, left -= sent) {
        const bool whole = first % members == 0 && left >= members;
        sent = whole ? left - left % members : size_min(left, members - first % members);
        if (whole)
            post_points(crowd, first / members, sent / members);
        else
            post_members(crowd, first, sent);
    }
    crowd->now = fmax(crowd->now, grant->arrived);
    crowd->grant_size = grant_next_size(
        crowd->grant_size, count, (double)count / pace_of(crowd, grant) / crowd->grant_seconds);
    const double part = (double)grant->envelope.first / (double)crowd->sweep->cases;
    if (part > STEADY_FROM && part < STEADY_TO) {
        crowd->steady_grants++;
        crowd->steady_cases += count;
    }
    crowd->idle++;
    free(grant);
}

static void start_grant(struct crowd *crowd) {
    struct message *grant = STAILQ_FIRST(&crowd->spare);
    STAILQ_REMOVE_HEAD(&crowd->spare, link);
    grant->arrived = crowd->now + (double)grant->envelope.count / pace_of(crowd, grant);
    push(crowd, grant);
    crowd->idle--;
    post(crowd, message_new((struct envelope){MESSAGE_ASK, 0, crowd->grant_size, .count = 1}, 0));
}

/* Unless it is paced, the threads' clock stands while one of them waits for a grant. */
static bool advance(struct crowd *crowd, double elapsed) {
    if (crowd->paced)
        crowd->now = elapsed;
    if (crowd->idle && !STAILQ_EMPTY(&crowd->spare))
        start_grant(crowd);
    else if (crowd->busy &&
             (crowd->paced ? crowd->heap[0]->arrived <= elapsed : !crowd->idle || crowd->dry))
        finish_grant(crowd);
    else
        return false;
    return true;
}

static void pretend(struct crowd *crowd) {
    struct mail mail = {0};
    const double start = clock_now();
    /* 16 for each rank of 64 threads, but no more than Open MPI has buffers for. */
    const size_t in_flight = size_min(16 + crowd->idle / 4, 256);
    double nap = 0;
    for (bool ended = false; !ended || mail.out.count || !STAILQ_EMPTY(&crowd->outbox);) {
        int sender;
        struct message *in = mail_receive(&mail, &sender), *out = STAILQ_FIRST(&crowd->outbox);
        bool busy = in;
        if (in)
            crowd->dry = in->envelope.kind != MESSAGE_GRANT;
        if (in && in->envelope.kind == MESSAGE_END) {
            ended = true;
            post(crowd, message_new((struct envelope){.kind = MESSAGE_BYE}, 0));
        }
        if (in && !crowd->dry)
            STAILQ_INSERT_TAIL(&crowd->spare, in, link);
        else
            free(in);
        mail_tidy(&mail);
        if (!out) {
            busy |= advance(crowd, clock_now() - start);
        } else if (mail.out.count < in_flight) {
            STAILQ_REMOVE_HEAD(&crowd->outbox, link);
            mail_send(&mail, 0, out);
            busy = true;
        }
        if (crowd->paced && !busy) /* as a rank's main thread does */
            clock_sleep(nap);
        nap = busy ? 100e-6 : fmin(4 * nap, 6e-3);
    }
}

struct watch {
    struct observer observer;
    double cases;
    struct mark {
        double written, seconds, cpu;
    } from, to;
};

static void note_progress(struct observer *observer, size_t written) {
    struct watch *watch = (struct watch *)observer;
    struct mark *mark = watch->from.written == 0 ? &watch->from : &watch->to;
    if (mark->written == 0 &&
        (double)written > (mark == &watch->from ? STEADY_FROM : STEADY_TO) * watch->cases)
        *mark = (struct mark){(double)written, clock_now(), clock_seconds(CLOCK_THREAD_CPUTIME_ID)};
}

static bool time_writer(const struct team *team, const struct plan *plan, const char *output,
                        struct error *error) {
    const struct provenance provenance = {.config = "", .command_line = "", .mpi_library = ""};
    struct watch watch = {{note_progress}, .cases = (double)plan->sweeps->cases};
    struct store store;
    bool complete;
    const double start = clock_now();
    if (!store_lock(&store, output, STORE_NEW, plan, error) ||
        !store_create(&store, &provenance, error) || !store_begin(&store, &provenance, error))
        return false;
    const double created = clock_now(), cpu_before = clock_seconds(CLOCK_THREAD_CPUTIME_ID);
    if (scheduler_compute(team, plan, ISA_BASELINE, &store, &watch.observer, error) !=
        SCHEDULE_ENDED)
        return false;
    const double taken = clock_now(), cpu = clock_seconds(CLOCK_THREAD_CPUTIME_ID) - cpu_before;
    if (!store_finish(&store, &complete, error))
        return false;
    printf("{\"cases\": %g, \"whole\": %g, \"whole_cpu\": %g, \"file\": %g, \"steady_cases\": %g, "
           "\"steady\": %g, "
           "\"steady_cpu\": %g, ",
           watch.cases, taken - created, cpu, created - start + clock_now() - taken,
           watch.to.written - watch.from.written, watch.to.seconds - watch.from.seconds,
           watch.to.cpu - watch.from.cpu);
    store_release(&store);
    return complete || FAIL(error, "the file is not complete");
}

int main(int argc, char **argv) {
    h5_start();
    struct team team;
    if (!team_start(&team, &argc, &argv) || argc < 5 || argc > 6 || team.size < 2) {
        fputs("usage: mpirun -np N bench_writer CONFIG OUTPUT CORES RATE [paced]\n", stderr);
        return EXIT_BAD_INPUT;
    }
    threads_agree(&team, (int)((strtol(argv[3], NULL, 10) + team.rank - 1) / (team.size - 1)));
    team.threads_of[0] = 0;
    team.threads = team.threads_of[team.rank];

    struct config config = {.path = argv[1]};
    struct plan plan = {0};
    struct error error = {""};
    bool ok = config_read(&config, &error) && config_plan(&config, &plan, &error);
    struct crowd crowd = {plan.sweeps, strtod(argv[4], NULL),        grant_seconds(&team),
                          argc == 6,   .idle = (size_t)team.threads, .grant_size = GRANT_MIN_CASES};
    STAILQ_INIT(&crowd.spare);
    STAILQ_INIT(&crowd.outbox);
    crowd.heap = memory_zeroed(crowd.idle, sizeof(struct message *));
    crowd.point = ok && plan.sweeps->reducer ? make_point(plan.sweeps) : NULL;
    if (ok && team.rank == 0)
        ok = time_writer(&team, &plan, argv[2], &error);
    else if (ok)
        pretend(&crowd);
    if (!ok) {
        error_print(&error);
        team_abort(EXIT_FAILED);
    }
    double own[] = {(double)crowd.steady_cases, (double)crowd.steady_grants}, all[2];
    MPI_Reduce(own, all, 2, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (team.rank == 0)
        printf("\"grant\": %g}\n", all[0] / all[1]);
    free(crowd.point);
    free(crowd.heap);
    plan_free(&plan);
    free(config.text);
    team_end(&team);
    return 0;
}
