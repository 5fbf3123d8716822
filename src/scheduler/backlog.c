#include "scheduler/backlog.h"

void backlog_init(struct backlog *backlog, const struct store *store) {
    *backlog = (struct backlog){.store = store, .cases = store->pending};
    STAILQ_INIT(&backlog->returned);
}

static void drop_first_returned(struct backlog *backlog) {
    struct message *returned = STAILQ_FIRST(&backlog->returned);
    STAILQ_REMOVE_HEAD(&backlog->returned, link);
    free(returned);
}

void backlog_free(struct backlog *backlog) {
    while (!STAILQ_EMPTY(&backlog->returned))
        drop_first_returned(backlog);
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
    backlog->window_first = backlog->next;
    backlog->window_count = size_min(sizeof backlog->window, sweep->cases - backlog->next);
    return archive_statuses(sweep, backlog->next, backlog->window_count, backlog->window, error);
}

static bool scan(struct backlog *backlog, size_t most, struct envelope *envelope,
                 struct error *error) {
    for (envelope->count = 0; envelope->count == 0;) {
        if (backlog->next == backlog->window_first + backlog->window_count &&
            !advance_window(backlog, error))
            return false;
        size_t at = backlog->next - backlog->window_first;
        while (at < backlog->window_count && backlog->window[at] != STATUS_PENDING)
            at++;
        envelope->sweep = backlog->sweep;
        envelope->first = backlog->window_first + at;
        const size_t room = size_min(most, backlog->window_count - at);
        while (envelope->count < room && backlog->window[at + envelope->count] == STATUS_PENDING)
            envelope->count++;
        backlog->next = envelope->first + envelope->count;
    }
    return true;
}

struct message *backlog_grant(struct backlog *backlog, size_t most, struct error *error) {
    struct envelope envelope = {0};
    struct message *returned = STAILQ_FIRST(&backlog->returned);
    if (returned) {
        envelope = returned->envelope;
        envelope.count = size_min(envelope.count, most);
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
