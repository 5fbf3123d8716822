/* The real dispatcher and store, with ranks that are only pretended: this file stands in for the
 * mail. The sweep is one reduced point, and each rank has one thread. */
#ifndef ROLLSWEEP_PRETEND_H
#define ROLLSWEEP_PRETEND_H

#include "config/config.h"
#include "scheduler/dispatcher.h"

#include <string.h>
#include <unistd.h>

static struct pretence {
    struct team team;
    struct plan plan;
    struct store store;
    struct queue queue;
    struct error error;
    struct dispatcher *dispatcher;
    struct letter {
        int rank;
        struct message *message;
    } * grants; /* at most one for each rank */
    size_t grant_count, dry_count, end_count;
    char path[32];
} pretence;

void mail_send(struct mail *mail, int rank, struct message *message) {
    (void)mail;
    pretence.dry_count += message->envelope.kind == MESSAGE_DRY;
    pretence.end_count += message->envelope.kind == MESSAGE_END;
    if (message->envelope.kind == MESSAGE_GRANT)
        pretence.grants[pretence.grant_count++] = (struct letter){rank, message};
    else
        free(message);
}

static inline bool pretend_start(int clients, size_t members) {
    struct pretence *p = &pretence;
    *p = (struct pretence){.team.size = clients + 1, .path = "pretend-XXXXXX"};
    p->team.threads_of = memory_zeroed((size_t)p->team.size, sizeof(int));
    for (int rank = 1; rank <= clients; rank++)
        p->team.threads_of[rank] = 1;
    p->grants = memory_zeroed((size_t)clients, sizeof *p->grants);
    struct phrase text = {""};
    text_append(&text,
                "{model: cup, trajectories: {cases: 0}, sample: {method: random, count: %zu, "
                "reduce: on, ranges: {gravity: {from: 9, to: 10}}}}",
                members);
    const struct config config = {.path = "config", .text = text.text, .size = strlen(text.text)};
    const struct provenance provenance = {.config = "", .command_line = "", .mpi_library = ""};
    const int descriptor = mkstemp(p->path);
    if (descriptor < 0 || close(descriptor) != 0 || !config_plan(&config, &p->plan, &p->error) ||
        !store_lock(&p->store, p->path, STORE_OVERWRITE, &p->plan, &p->error) ||
        !store_create(&p->store, &provenance, &p->error) ||
        !store_begin(&p->store, &provenance, &p->error))
        return false;
    queue_init(&p->queue, &p->plan, 0, 1);
    p->dispatcher = dispatcher_new(&p->team, &p->store, &p->queue, NULL, &p->error);
    dispatcher_serve(p->dispatcher);
    return true;
}

/* A rank chosen by chance finishes its grant or returns it, and asks for another. Gives the grant.
 */
static inline struct stretch pretend_request(uint64_t chance, bool finished, size_t wanted) {
    struct pretence *p = &pretence;
    struct letter *place = &p->grants[chance % p->grant_count], letter = *place;
    *place = p->grants[--p->grant_count];
    const struct stretch cases = {letter.message->envelope.first, letter.message->envelope.count};
    struct message *answer = letter.message;
    answer->envelope.kind = MESSAGE_RETURN;
    if (finished) {
        free(answer);
        const size_t size = ensemble_size(p->plan.sweeps->reducer);
        answer = message_new((struct envelope){MESSAGE_MEMBERS, .count = 1}, size + sizeof cases);
        struct ensemble *ensemble = memset(answer->data, 0, size);
        ensemble->census.counts[STATUS_OK] = (int64_t)cases.count;
        for (size_t r = 0; r < p->plan.sweeps->reducer->count; r++)
            ensemble->results[r].count = (int64_t)cases.count;
        *message_stretches(answer) = cases;
    }
    dispatcher_receive(p->dispatcher, letter.rank, answer);
    dispatcher_serve(p->dispatcher);
    dispatcher_receive(p->dispatcher, letter.rank,
                       message_new((struct envelope){MESSAGE_ASK, 0, wanted, .count = 1}, 0));
    dispatcher_serve(p->dispatcher);
    return cases;
}

/* Whether the file is complete. */
static inline bool pretend_end(void) {
    struct pretence *p = &pretence;
    bool complete = false;
    const bool finished = store_finish(&p->store, &complete, &p->error);
    while (p->grant_count)
        free(p->grants[--p->grant_count].message);
    free(p->grants);
    free(p->team.threads_of);
    dispatcher_free(p->dispatcher);
    store_release(&p->store);
    plan_free(&p->plan);
    unlink(p->path);
    return finished && complete;
}

static inline uint64_t pretend_chance(uint64_t *state) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return *state >> 33;
}

#endif
