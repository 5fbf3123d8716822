#include "study/ensemble.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)STATUS_COUNT <= (int)STATUS_ROOM, "a census must have room for every status");

struct reducer *reducer_create(const struct model *model, const int *columns, size_t count,
                               size_t members) {
    struct reducer *reducer = memory_zeroed(1, sizeof *reducer);
    *reducer = (struct reducer){members, count, memory_zeroed(count, sizeof(struct result *)),
                                count, histogram_bins()};
    for (size_t r = 0; r < count; r++) {
        reducer->results[r] = &model->results[columns[r]];
        if (strcmp(reducer->results[r]->name, "energy_error_max") == 0)
            reducer->error = r;
    }
    return reducer;
}

void reducer_free(struct reducer *reducer) {
    if (reducer)
        free(reducer->results);
    free(reducer);
}

size_t ensemble_size(const struct reducer *reducer) {
    return sizeof(struct ensemble) + reducer->count * sizeof(struct moments);
}

size_t ensemble_members(const struct ensemble *ensemble) {
    int64_t members = 0;
    for (int status = 0; status < STATUS_ROOM; status++)
        members += ensemble->census.counts[status];
    return (size_t)members;
}

/* Before the counts include them. */
static void note_worst(struct census *census, double error, int64_t member) {
    if (census->counts[STATUS_OK] == 0 || error > census->error_max ||
        (error == census->error_max && member < census->worst_member)) {
        census->error_max = error;
        census->worst_member = member;
    }
}

static void note_status(struct census *census, int status, int64_t first, int64_t count) {
    if (census->counts[status] == 0 || first < census->first[status])
        census->first[status] = first;
    census->counts[status] += count;
}

static void note_range(struct moments *moments, double min, double max) {
    if (moments->count == 0 || min < moments->min)
        moments->min = min;
    if (moments->count == 0 || max > moments->max)
        moments->max = max;
}

static void add_value(const struct result *result, struct moments *moments, double value) {
    if (!result->classes) {
        note_range(moments, value, value);
        sums_add(&moments->sums, value);
    } else if (value >= 0 && value < (double)result->classes) {
        moments->in_class[(size_t)value]++;
    }
    moments->count++;
}

void ensemble_add(const struct reducer *reducer, struct ensemble *ensemble, size_t first,
                  size_t count, const double *values, size_t stride, const int8_t *statuses) {
    struct census *census = &ensemble->census;
    for (size_t i = 0; i < count; i++) {
        if (statuses[i] == STATUS_OK && reducer->error < reducer->count) {
            const double error = values[reducer->error * stride + i] + 0.0;
            note_worst(census, error, (int64_t)(first + i));
            census->histogram[histogram_bin(&reducer->bins, error)]++;
        }
        note_status(census, (uint8_t)statuses[i], (int64_t)(first + i), 1);
    }
    /* Adding 0 turns -0 into 0, which would otherwise be the least or not by the order. */
    for (size_t r = 0; r < reducer->count; r++, values += stride)
        for (size_t i = 0; i < count; i++)
            if (statuses[i] == STATUS_OK && isfinite(values[i]))
                add_value(reducer->results[r], &ensemble->results[r], values[i] + 0.0);
}

static void merge_moments(const struct result *result, struct moments *moments,
                          const struct moments *other) {
    if (other->count == 0)
        return;
    for (size_t i = 0; i < result->classes; i++)
        moments->in_class[i] += other->in_class[i];
    if (!result->classes) {
        note_range(moments, other->min, other->max);
        sums_merge(&moments->sums, &other->sums);
    }
    moments->count += other->count;
}

void ensemble_merge(const struct reducer *reducer, struct ensemble *ensemble,
                    const struct ensemble *other) {
    struct census *census = &ensemble->census;
    if (other->census.counts[STATUS_OK])
        note_worst(census, other->census.error_max, other->census.worst_member);
    for (int status = 0; status < STATUS_ROOM; status++)
        if (other->census.counts[status])
            note_status(census, status, other->census.first[status], other->census.counts[status]);
    for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++)
        census->histogram[bin] += other->census.histogram[bin];
    for (size_t r = 0; r < reducer->count; r++)
        merge_moments(reducer->results[r], &ensemble->results[r], &other->results[r]);
}
