/* A half has a head, a hash of each result's name, and then for each point: its number, its census,
 * its moments, and the lengths of the gaps and stretches of its members in turn. Those and the
 * point's number take 7 bits a byte, and a stretch of 0 ends them. */
#include "store/checkpoint.h"

#include "util/hash.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* On ten thousand cores, what does not fit is a second or two of each. */
enum {
    ENSEMBLES_BYTES = 4 << 20,
    STRETCHES_BYTES = 2 << 20,
    CASES_PER_POINT = 256, /* so that a small sweep has a small file */
    POINT_BYTES = 32,      /* besides its ensemble and a byte for each member */
};

struct head {
    uint64_t hash; /* of all that follows it */
    uint64_t size, number, results;
};

size_t checkpoint_room(const struct reducer *reducer, size_t points) {
    const size_t each = ensemble_size(reducer) + POINT_BYTES, cases = points * reducer->members;
    const size_t open = size_min(points, 2 + cases / CASES_PER_POINT);
    return sizeof(struct head) + reducer->count * sizeof(uint64_t) +
           size_max(size_min(open * each, ENSEMBLES_BYTES), each) +
           size_min(cases, STRETCHES_BYTES);
}

static uint64_t hash_name(const struct result *result) {
    return hash_bytes(result->name, strlen(result->name));
}

/* Reads or writes in order. Once it has run past its end, it stays there. */
struct tape {
    uint8_t *bytes;
    size_t at, end;
};

static bool within(const struct tape *tape) {
    return tape->at <= tape->end;
}

static void put(struct tape *tape, const void *from, size_t size) {
    if (tape->at + size <= tape->end)
        memcpy(tape->bytes + tape->at, from, size);
    tape->at += size;
}

static void get(struct tape *tape, void *into, size_t size) {
    if (tape->at + size <= tape->end)
        memcpy(into, tape->bytes + tape->at, size);
    tape->at += size;
}

static void put_number(struct tape *tape, size_t number) {
    do {
        put(tape, &(uint8_t){(uint8_t)(number % 128 + (number >= 128 ? 128 : 0))}, 1);
        number /= 128;
    } while (number);
}

static size_t get_number(struct tape *tape) {
    size_t number = 0;
    for (unsigned shift = 0, more = 1; more && shift < 56; shift += 7) {
        uint8_t byte = 0;
        get(tape, &byte, 1);
        number |= (size_t)(byte % 128) << shift;
        more = byte / 128;
    }
    return number;
}

static void put_point(struct tape *tape, const struct reducer *reducer, const bool *stored,
                      struct partial *partial) {
    put_number(tape, partial->point);
    put(tape, &partial->ensemble->census, sizeof(struct census));
    for (size_t r = 0; r < reducer->count; r++)
        if (stored[r])
            put(tape, &partial->ensemble->results[r], sizeof(struct moments));
    partial_tidy(partial);
    size_t end = 0;
    for (size_t i = 0; i < partial->stretch_count; i++) {
        put_number(tape, partial->stretches[i].first - end);
        put_number(tape, partial->stretches[i].count);
        end = partial->stretches[i].first + partial->stretches[i].count;
    }
    put_number(tape, 0);
    put_number(tape, 0);
}

static int compare_done(const void *a, const void *b) {
    const size_t x = (*(struct partial *const *)a)->done, y = (*(struct partial *const *)b)->done;
    return (x < y) - (x > y);
}

size_t checkpoint_pack(struct partials *partials, const bool *stored, uint64_t number, void *bytes,
                       size_t room) {
    const struct reducer *reducer = partials->reducer;
    struct head head = {.number = number};
    struct tape tape = {bytes, sizeof head, room};
    for (size_t r = 0; r < reducer->count; r++)
        if (stored[r]) {
            put(&tape, &(uint64_t){hash_name(reducer->results[r])}, sizeof(uint64_t));
            head.results++;
        }
    struct partial **sorted = memory_zeroed(partials->count, sizeof(struct partial *)), *partial;
    size_t count = 0;
    LIST_FOREACH (partial, &partials->list, link)
        sorted[count++] = partial;
    qsort(sorted, count, sizeof(struct partial *), compare_done);
    head.size = count || !within(&tape) ? 0 : tape.at;
    for (size_t i = 0; i < count && within(&tape); i++) {
        put_point(&tape, reducer, stored, sorted[i]);
        head.size = within(&tape) ? tape.at : head.size;
    }
    free(sorted);
    if (head.size) {
        memcpy(bytes, &head, sizeof head);
        head.hash = hash_bytes(tape.bytes + sizeof head.hash, head.size - sizeof head.hash);
        memcpy(bytes, &head, sizeof head);
    }
    return head.size;
}

/* Its number is 0 unless the half is whole. */
static struct head read_head(const uint8_t *half, size_t room) {
    struct head head;
    memcpy(&head, half, sizeof head);
    const bool whole =
        head.size >= sizeof head && head.size <= room && head.results < room &&
        head.hash == hash_bytes(half + sizeof head.hash, head.size - sizeof head.hash);
    return whole ? head : (struct head){0};
}

struct reader {
    const struct stored_sweep *sweep;
    struct partials *partials;
    struct tape tape;
    size_t result_count;
    size_t *places; /* of each stored result in the reducer, or its count if it is not there */
    struct ensemble *ensemble;
    struct error *error;
};

static bool read_point(struct reader *reader) {
    const struct reducer *reducer = reader->partials->reducer;
    struct tape *tape = &reader->tape;
    const size_t point = get_number(tape);
    get(tape, &reader->ensemble->census, sizeof(struct census));
    for (size_t i = 0; i < reader->result_count; i++)
        get(tape, &reader->ensemble->results[reader->places[i]], sizeof(struct moments));
    struct stretch *stretches = NULL;
    size_t count = 0, end = 0, done = 0;
    for (;;) {
        const size_t first = end + get_number(tape), length = get_number(tape);
        if (length == 0 || end > reducer->members)
            break;
        stretches = memory_grow(stretches, count, sizeof *stretches);
        stretches[count++] = (struct stretch){first, length};
        end = first + length;
        done += length;
    }
    int8_t status = STATUS_OK;
    const bool ok = (within(tape) && point < reader->sweep->points && end <= reducer->members &&
                     done < reducer->members && done == ensemble_members(reader->ensemble))
                        ? archive_statuses(reader->sweep, point, 1, &status, reader->error)
                        : archive_fail_damaged(reader->sweep, CHECKPOINT_PATH, reader->error);
    if (ok && status == STATUS_PENDING && !partials_find(reader->partials, point))
        partials_add(reader->partials, point, reader->ensemble, stretches, count);
    free(stretches);
    return ok;
}

static bool read_half(struct reader reader, uint8_t *half, struct head head) {
    const struct reducer *reducer = reader.partials->reducer;
    reader.tape = (struct tape){half, sizeof head, head.size};
    reader.result_count = head.results;
    reader.places = memory_zeroed(head.results, sizeof *reader.places);
    reader.ensemble = memory_zeroed(1, ensemble_size(reducer) + sizeof(struct moments));
    for (size_t *place = reader.places; place < reader.places + head.results; place++) {
        uint64_t name = 0;
        get(&reader.tape, &name, sizeof name);
        while (*place < reducer->count && hash_name(reducer->results[*place]) != name)
            ++*place;
    }
    bool ok = true;
    while (ok && reader.tape.at < reader.tape.end)
        ok = read_point(&reader);
    free(reader.ensemble);
    free(reader.places);
    return ok;
}

bool checkpoint_read(const struct stored_sweep *sweep, struct partials *partials, uint64_t *number,
                     struct error *error) {
    const size_t room = h5_size(sweep->group, CHECKPOINT_PATH) / 2;
    uint8_t *bytes = memory_zeroed(2, room);
    bool ok = (room >= sizeof(struct head) &&
               h5_read(sweep->group, CHECKPOINT_PATH, H5T_NATIVE_UINT8, 0, 2 * room, bytes)) ||
              archive_fail_damaged(sweep, CHECKPOINT_PATH, error);
    if (ok) {
        const struct head heads[2] = {read_head(bytes, room), read_head(bytes + room, room)};
        const struct reader reader = {sweep, partials, .error = error};
        const size_t newer = heads[1].number > heads[0].number;
        *number = heads[newer].number;
        /* The older may have a point that was finished, but whose status a power loss took. */
        ok = read_half(reader, bytes + newer * room, heads[newer]) &&
             read_half(reader, bytes + !newer * room, heads[!newer]);
    }
    free(bytes);
    return ok;
}
