#include "scheduler/backlog.h"

#include "scheduler/grant.h"

struct begun {
    size_t sweep, point;
};

static int compare_begun(const void *a, const void *b) {
    const struct begun *x = a, *y = b;
    return x->sweep != y->sweep ? (x->sweep > y->sweep) - (x->sweep < y->sweep)
                                : (x->point > y->point) - (x->point < y->point);
}

/* What a partial point lacks is granted as if it had been returned, and the scan passes it by. */
static void take_up(struct backlog *backlog, size_t sweep, struct partial *partial) {
    const size_t members = sweep_members(&backlog->store->plan->sweeps[sweep]);
    backlog->begun = memory_grow(backlog->begun, backlog->begun_count, sizeof *backlog->begun);
    backlog->begun[backlog->begun_count++] = (struct begun){sweep, partial->point};
    partial_tidy(partial);
    for (size_t i = 0, first = 0; i <= partial->stretch_count; i++) {
        const struct stretch done =
            i < partial->stretch_count ? partial->stretches[i] : (struct stretch){members, 0};
        if (done.first > first) {
            const struct envelope gap = {MESSAGE_RETURN, sweep, partial->point * members + first,
                                         .count = done.first - first};
            struct message *returned = message_new(gap, 0);
            STAILQ_INSERT_TAIL(&backlog->returned, returned, link);
        }
        first = done.first + done.count;
    }
}

void backlog_init(struct backlog *backlog, struct store *store) {
    *backlog = (struct backlog){.store = store, .cases = store->pending};
    STAILQ_INIT(&backlog->returned);
    struct partial *partial;
    for (size_t s = 0; s < store->plan->count; s++)
        LIST_FOREACH (partial, &store->sweeps[s].gather.partials.list, link)
            take_up(backlog, s, partial);
    if (backlog->begun)
        qsort(backlog->begun, backlog->begun_count, sizeof *backlog->begun, compare_begun);
}

static void drop_first_returned(struct backlog *backlog) {
    struct message *returned = STAILQ_FIRST(&backlog->returned);
    STAILQ_REMOVE_HEAD(&backlog->returned, link);
    free(returned);
}

void backlog_free(struct backlog *backlog) {
    while (!STAILQ_EMPTY(&backlog->returned))
        drop_first_returned(backlog);
    free(backlog->begun);
}

void backlog_return(struct backlog *backlog, struct message *returned) {
    backlog->cases += returned->envelope.count;
    STAILQ_INSERT_TAIL(&backlog->returned, returned, link);
}

static bool advance_window(struct backlog *backlog, struct error *error) {
    const struct store *store = backlog->store;
    while (backlog->next == store->plan->sweeps[backlog->sweep].cases ||
           store->sweeps[backlog->sweep].pending == 0) {
        backlog->next = 0;
        if (++backlog->sweep == store->plan->count)
            return FAIL(error, "another process changed %s during the run", store->output.name);
    }
    const struct stored_sweep *sweep = store->sweeps[backlog->sweep].sweep;
    backlog->window_first = backlog->next / sweep->members;
    backlog->window_count = size_min(sizeof backlog->window, sweep->points - backlog->window_first);
    if (!archive_statuses(sweep, backlog->window_first, backlog->window_count, backlog->window,
                          error))
        return false;
    const struct begun end = {backlog->sweep, backlog->window_first + backlog->window_count};
    while (backlog->begun_passed < backlog->begun_count &&
           compare_begun(&backlog->begun[backlog->begun_passed], &end) < 0)
        backlog->window[backlog->begun[backlog->begun_passed++].point - backlog->window_first] =
            STATUS_OK;
    return true;
}

static size_t members_in_hand(const struct backlog *backlog) {
    return backlog->store->sweeps[backlog->sweep].sweep->members;
}

static size_t within_limit(const struct backlog *backlog, size_t sweep, size_t cases) {
    return size_min(cases, grant_limit(&backlog->store->plan->sweeps[sweep]));
}

static bool scan(struct backlog *backlog, size_t wanted, struct envelope *envelope,
                 struct error *error) {
    for (envelope->count = 0; envelope->count == 0;) {
        if (backlog->next / members_in_hand(backlog) ==
                backlog->window_first + backlog->window_count &&
            !advance_window(backlog, error))
            return false;
        const size_t members = members_in_hand(backlog), start = backlog->window_first;
        const size_t most = within_limit(backlog, backlog->sweep, wanted);
        size_t at = backlog->next / members - start;
        while (at < backlog->window_count && backlog->window[at] != STATUS_PENDING)
            at++;
        const size_t first = size_max(backlog->next, (start + at) * members);
        /* Where a point ends within reach, so does the grant, which spares rank 0 the merging. */
        const size_t reach = (first + most) / members - start;
        size_t end = at;
        while (end < size_min(size_max(reach, at + 1), backlog->window_count) &&
               backlog->window[end] == STATUS_PENDING)
            end++;
        backlog->next = size_min(first + most, (start + end) * members);
        *envelope = (struct envelope){
            .sweep = backlog->sweep, .first = first, .count = backlog->next - first};
    }
    return true;
}

struct message *backlog_grant(struct backlog *backlog, size_t most, struct error *error) {
    struct envelope envelope = {0};
    struct message *returned = STAILQ_FIRST(&backlog->returned);
    if (returned) {
        envelope = returned->envelope;
        envelope.count = size_min(envelope.count, within_limit(backlog, envelope.sweep, most));
        returned->envelope.first += envelope.count;
        if ((returned->envelope.count -= envelope.count) == 0)
            drop_first_returned(backlog);
    } else if (!scan(backlog, most, &envelope, error)) {
        return NULL;
    }
    envelope.kind = MESSAGE_GRANT;
    backlog->cases -= envelope.count;

    const struct sample *sample = &backlog->store->plan->sweeps[envelope.sweep].sample;
    const size_t values = sample->table ? envelope.count * sample->dimensions : 0;
    struct message *grant = message_new(envelope, values * sizeof(double));
    if (values)
        sample_points(sample, envelope.first, envelope.count, grant->data);
    return grant;
}
