#include "scheduler/posting.h"

#include <string.h>

struct message *posting_new(const struct sweep *sweep, size_t number, size_t first, size_t count) {
    const struct envelope envelope = {MESSAGE_RESULTS, number, first, .count = count};
    struct message *results =
        message_new(envelope, count * (sweep->column_count * sizeof(double) + 1));
    memset(message_statuses(results), STATUS_PENDING, count);
    return results;
}

/* Places count from the first case of the results. */
struct posting {
    struct queue *queue;
    const struct sweep *sweep;
    const struct envelope *envelope;
    const double *values;
    const int8_t *statuses;
};

/* The first stretch of finished cases from a place on; empty if there is none before `end`. */
static struct stretch find_stretch(const struct posting *posting, size_t place, size_t end) {
    while (place < end && posting->statuses[place] == STATUS_PENDING)
        place++;
    const int8_t *pending = memchr(posting->statuses + place, STATUS_PENDING, end - place);
    return (struct stretch){place, (pending ? (size_t)(pending - posting->statuses) : end) - place};
}

static void post_cases(const struct posting *posting, struct stretch cases) {
    const struct envelope *envelope = posting->envelope;
    struct message *part =
        posting_new(posting->sweep, envelope->sweep, envelope->first + cases.first, cases.count);
    for (size_t c = 0; c < posting->sweep->column_count; c++)
        memcpy(part->data + c * cases.count, posting->values + c * envelope->count + cases.first,
               cases.count * sizeof(double));
    memcpy(message_statuses(part), posting->statuses + cases.first, cases.count);
    queue_post(posting->queue, part);
}

static size_t member_at(const struct posting *posting, size_t place) {
    return (posting->envelope->first + place) % posting->sweep->reducer->members;
}

static size_t point_at(const struct posting *posting, size_t place) {
    return (posting->envelope->first + place) / posting->sweep->reducer->members;
}

static void add_members(const struct posting *posting, struct ensemble *ensemble,
                        struct stretch cases) {
    ensemble_add(posting->sweep->reducer, ensemble, member_at(posting, cases.first), cases.count,
                 posting->values + cases.first, posting->envelope->count,
                 posting->statuses + cases.first);
}

/* Whole points leave nothing for rank 0 to do but write them. */
static void post_points(const struct posting *posting, size_t place, size_t count) {
    const struct sweep *sweep = posting->sweep;
    const size_t members = sweep->reducer->members, size = ensemble_size(sweep->reducer);
    const struct envelope envelope = {MESSAGE_RESULTS, posting->envelope->sweep,
                                      point_at(posting, place), .count = count};
    struct message *points = message_new(envelope, count * (sweep->fields.size + 1));
    struct ensemble *ensemble = memory_must(malloc(size));
    for (size_t i = 0; i < count; i++) {
        memset(ensemble, 0, size);
        add_members(posting, ensemble, (struct stretch){place + i * members, members});
        message_statuses(points)[i] =
            (int8_t)fields_report(&sweep->fields, sweep->reducer, ensemble, points->data, i, count);
    }
    free(ensemble);
    queue_post(posting->queue, points);
}

/* The finished cases between two places, which belong to one point. */
static void post_members(const struct posting *posting, size_t place, size_t end) {
    struct envelope envelope = {MESSAGE_MEMBERS, posting->envelope->sweep,
                                .first = point_at(posting, place)};
    for (struct stretch each = {place, 0};
         (each = find_stretch(posting, each.first + each.count, end)).count;)
        envelope.count++;
    const size_t size = ensemble_size(posting->sweep->reducer);
    struct message *part = message_new(envelope, size + envelope.count * sizeof(struct stretch));
    struct ensemble *ensemble = memset(part->data, 0, size);
    struct stretch *stretches = message_stretches(part), each = {place, 0};
    for (size_t i = 0; i < envelope.count; i++) {
        each = find_stretch(posting, each.first + each.count, end);
        add_members(posting, ensemble, each);
        stretches[i] = (struct stretch){member_at(posting, each.first), each.count};
    }
    queue_post(posting->queue, part);
}

/* Posts from the start of a stretch, and gives the place where that ended. */
static size_t post_from(const struct posting *posting, struct stretch cases, size_t end) {
    if (!posting->sweep->reducer) {
        post_cases(posting, cases);
        return cases.first + cases.count;
    }
    const size_t members = posting->sweep->reducer->members;
    const size_t member = member_at(posting, cases.first);
    if (member == 0 && cases.count >= members) {
        post_points(posting, cases.first, cases.count / members);
        return cases.first + cases.count / members * members;
    }
    end = size_min(end, cases.first + (members - member));
    post_members(posting, cases.first, end);
    return end;
}

void posting_finished(struct queue *queue, struct message *results, size_t count) {
    const struct posting posting = {queue, &queue->plan->sweeps[results->envelope.sweep],
                                    &results->envelope, results->data, message_statuses(results)};
    size_t place = 0;
    for (struct stretch cases; (cases = find_stretch(&posting, place, count)).count;)
        place = post_from(&posting, cases, count);
    memset(message_statuses(results), STATUS_PENDING, count);
}
