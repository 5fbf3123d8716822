#include "scheduler/posting.h"

#include <string.h>

struct open_point {
    LIST_ENTRY(open_point) link;
    size_t first; /* case of the sweep */
    size_t added;
    struct ensemble *ensemble;
};

static struct message *new_points(const struct sweep *sweep, size_t number, struct stretch points) {
    const struct envelope envelope = {MESSAGE_RESULTS, number, points.first, .count = points.count};
    return message_new(envelope, points.count * (sweep->fields.size + 1));
}

void posting_open(struct posting *posting, struct queue *queue, const struct envelope *grant) {
    const struct sweep *sweep = &queue->plan->sweeps[grant->sweep];
    const size_t members = sweep_members(sweep), first = grant->first / members;
    const size_t count = (grant->first + grant->count - 1) / members + 1 - first;
    *posting = (struct posting){queue, sweep, .cases = {grant->first, grant->count}};
    posting->points = new_points(sweep, grant->sweep, (struct stretch){first, count});
    memset(message_statuses(posting->points), STATUS_PENDING, count);
    if (sweep->reducer) {
        posting->waiting = memset(memory_must(malloc(grant->count)), STATUS_PENDING, grant->count);
        posting->values = memory_zeroed(sweep->column_count, sizeof(double));
    }
}

/* Cases start in order, so theirs is nearly always the newest point. */
static struct open_point *find_point(struct posting *posting, size_t index) {
    const struct reducer *reducer = posting->sweep->reducer;
    struct open_point *point;
    LIST_FOREACH (point, &posting->open, link)
        if (index >= point->first && index - point->first < reducer->members)
            return point;
    point = memory_zeroed(1, sizeof *point);
    point->first = index - index % reducer->members;
    point->ensemble = memory_zeroed(1, ensemble_size(reducer));
    LIST_INSERT_HEAD(&posting->open, point, link);
    return point;
}

/* The point's part of the grant, in offsets. */
static struct stretch find_part(const struct posting *posting, const struct open_point *point) {
    const size_t first = size_max(point->first, posting->cases.first);
    const size_t end = size_min(point->first + posting->sweep->reducer->members,
                                posting->cases.first + posting->cases.count);
    return (struct stretch){first - posting->cases.first, end - first};
}

static void drop_point(struct posting *posting, struct open_point *point) {
    const struct stretch part = find_part(posting, point);
    memset(posting->waiting + part.first, STATUS_PENDING, part.count);
    LIST_REMOVE(point, link);
    free(point->ensemble);
    free(point);
}

/* A whole point leaves nothing for rank 0 to do but write it. */
static void add_member(struct posting *posting, size_t offset, enum status status) {
    const struct reducer *reducer = posting->sweep->reducer;
    const size_t index = posting->cases.first + offset;
    struct open_point *point = find_point(posting, index);
    posting->waiting[offset] = (int8_t)status;
    ensemble_add(reducer, point->ensemble, index - point->first, 1, posting->values, 1,
                 posting->waiting + offset);
    if (++point->added < reducer->members)
        return;
    struct message *points = posting->points;
    const size_t place = index / reducer->members - points->envelope.first;
    message_statuses(points)[place] =
        (int8_t)fields_report(&posting->sweep->fields, reducer, point->ensemble, points->data,
                              place, points->envelope.count);
    drop_point(posting, point);
}

void posting_add(struct posting *posting, size_t offset, const double *results,
                 enum status status) {
    const struct sweep *sweep = posting->sweep;
    double *values = sweep->reducer ? posting->values : posting->points->data + offset;
    const size_t stride = sweep->reducer ? 1 : posting->cases.count;
    for (size_t c = 0; c < sweep->column_count; c++)
        values[c * stride] = results[sweep->columns[c]];
    if (sweep->reducer)
        add_member(posting, offset, status);
    else
        message_statuses(posting->points)[offset] = (int8_t)status;
}

/* The first stretch after `last` that is not pending; empty if there is none before `end`. */
static struct stretch next_stretch(const int8_t *statuses, struct stretch last, size_t end) {
    size_t place = last.first + last.count;
    while (place < end && statuses[place] == STATUS_PENDING)
        place++;
    const int8_t *pending = memchr(statuses + place, STATUS_PENDING, end - place);
    return (struct stretch){place, (pending ? (size_t)(pending - statuses) : end) - place};
}

static void post_points(const struct posting *posting, struct stretch places) {
    const struct envelope *all = &posting->points->envelope;
    const struct fields *fields = &posting->sweep->fields;
    struct message *part = new_points(posting->sweep, all->sweep,
                                      (struct stretch){all->first + places.first, places.count});
    const char *from = (const char *)posting->points->data;
    char *to = (char *)part->data;
    for (size_t f = 0; f < fields->count; f++) {
        const size_t size = field_size(&fields->each[f]);
        to = mempcpy(to, from + places.first * size, places.count * size);
        from += all->count * size;
    }
    int8_t *statuses = message_statuses(posting->points) + places.first;
    memcpy(to, statuses, places.count);
    memset(statuses, STATUS_PENDING, places.count);
    queue_post(posting->queue, part);
}

static void post_members(const struct posting *posting, const struct open_point *point) {
    const struct reducer *reducer = posting->sweep->reducer;
    struct envelope envelope = {MESSAGE_MEMBERS, posting->points->envelope.sweep,
                                .first = point->first / reducer->members};
    const struct stretch part = find_part(posting, point), start = {part.first, 0};
    const size_t end = part.first + part.count, size = ensemble_size(reducer);
    for (struct stretch each = start; (each = next_stretch(posting->waiting, each, end)).count;)
        envelope.count++;
    struct message *members = message_new(envelope, size + envelope.count * sizeof(struct stretch));
    memcpy(members->data, point->ensemble, size);
    struct stretch *stretch = message_stretches(members);
    for (struct stretch each = start; (each = next_stretch(posting->waiting, each, end)).count;)
        *stretch++ = (struct stretch){posting->cases.first + each.first - point->first, each.count};
    queue_post(posting->queue, members);
}

static void flush_members(struct posting *posting) {
    for (struct open_point *point = LIST_FIRST(&posting->open), *next; point; point = next) {
        next = LIST_NEXT(point, link);
        post_members(posting, point);
        drop_point(posting, point);
    }
}

void posting_flush(struct posting *posting) {
    const int8_t *statuses = message_statuses(posting->points);
    for (struct stretch each = {0, 0};
         (each = next_stretch(statuses, each, posting->points->envelope.count)).count;)
        post_points(posting, each);
    flush_members(posting);
}

void posting_close(struct posting *posting) {
    struct message *points = posting->points;
    if (memchr(message_statuses(points), STATUS_PENDING, points->envelope.count)) {
        posting_flush(posting);
        free(points);
    } else {
        queue_post(posting->queue, points);
    }
    free(posting->waiting);
    free(posting->values);
}
