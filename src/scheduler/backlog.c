#include "scheduler/backlog.h"

void backlog_init(struct backlog *backlog, const struct store *store) {
    *backlog = (struct backlog){.store = store, .cases = store->pending};
    STAILQ_INIT(&backlog->returned);
}

static void drop_first_returned(struct backlog *backlog) {
    struct parcel *returned = STAILQ_FIRST(&backlog->returned);
    STAILQ_REMOVE_HEAD(&backlog->returned, link);
    free(returned);
}

void backlog_free(struct backlog *backlog) {
    while (!STAILQ_EMPTY(&backlog->returned))
        drop_first_returned(backlog);
}

void backlog_return(struct backlog *backlog, struct parcel *returned) {
    backlog->cases += returned->label.count;
    STAILQ_INSERT_TAIL(&backlog->returned, returned, link);
}

static bool advance_window(struct backlog *backlog, struct error *error) {
    const struct store *store = backlog->store;
    while (backlog->next == store->plan->sweeps[backlog->sweep].cases ||
           store->sweeps[backlog->sweep].pending == 0) {
        backlog->next = 0;
        if (++backlog->sweep == store->plan->count)
            return FAIL(error, "another process changed %s during the run", store->claim.name);
    }
    const struct stored_sweep *sweep = store->sweeps[backlog->sweep].sweep;
    backlog->window_first = backlog->next;
    backlog->window_count = size_min(sizeof backlog->window, sweep->cases - backlog->next);
    return archive_statuses(sweep, backlog->next, backlog->window_count, backlog->window, error);
}

static bool scan(struct backlog *backlog, size_t most, struct label *label, struct error *error) {
    for (label->count = 0; label->count == 0;) {
        if (backlog->next == backlog->window_first + backlog->window_count &&
            !advance_window(backlog, error))
            return false;
        size_t at = backlog->next - backlog->window_first;
        while (at < backlog->window_count && backlog->window[at] != STATUS_PENDING)
            at++;
        label->sweep = backlog->sweep;
        label->first = backlog->window_first + at;
        const size_t room = size_min(most, backlog->window_count - at);
        while (label->count < room && backlog->window[at + label->count] == STATUS_PENDING)
            label->count++;
        backlog->next = label->first + label->count;
    }
    return true;
}

struct parcel *backlog_grant(struct backlog *backlog, size_t most, struct error *error) {
    struct label label = {0};
    struct parcel *returned = STAILQ_FIRST(&backlog->returned);
    if (returned) {
        label = returned->label;
        label.count = size_min(label.count, most);
        returned->label.first += label.count;
        if ((returned->label.count -= label.count) == 0)
            drop_first_returned(backlog);
    } else if (!scan(backlog, most, &label, error)) {
        return NULL;
    }
    label.kind = PARCEL_GRANT;
    backlog->cases -= label.count;

    const struct sample *sample = &backlog->store->plan->sweeps[label.sweep].sample;
    const size_t values = sample->table ? label.count * sample->dimensions : 0;
    struct parcel *grant = parcel_new(label, values * sizeof(double));
    if (values)
        sample_points(sample, label.first, label.count, grant->data);
    return grant;
}
