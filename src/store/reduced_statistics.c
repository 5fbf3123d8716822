#include "store/reduced_statistics.h"

#include "store/checkpoint.h"
#include "study/fields.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK = 1 << 12
};

/* A block of points. */
struct scan {
    const struct stored_sweep *sweep;
    struct partials partials; /* with every result of the model */
    bool has_ledger;
    size_t first, count;
    int8_t statuses[BLOCK];
    const struct ensemble *partial[BLOCK]; /* of a pending point that has one */
    struct census census[BLOCK];
    double least[BLOCK], mean[BLOCK], values[BLOCK];
    int64_t digests[BLOCK][DIGEST_WIDTH];
    bool met[BLOCK];
    long double sum;
    struct error *error;
};

static bool read_values(struct scan *scan, const char *name, double *values) {
    return archive_values(scan->sweep, name, NULL, scan->first, scan->count, values, scan->error);
}

static bool read_counts(struct scan *scan) {
    for (int status = STATUS_OK; status < STATUS_COUNT; status++) {
        const struct phrase name = archive_moment("members", status_names[status]);
        const bool stored = h5_has_link(scan->sweep->group, name.text);
        if (stored && !read_values(scan, name.text, scan->values))
            return false;
        for (size_t i = 0; i < scan->count; i++)
            scan->census[i].counts[status] =
                stored && scan->values[i] <= (double)scan->sweep->members && scan->values[i] > 0
                    ? (int64_t)scan->values[i]
                    : 0;
    }
    return true;
}

static bool read_digests(struct scan *scan) {
    if (!h5_read(scan->sweep->group, DIGEST_PATH, H5T_NATIVE_INT64, scan->first * DIGEST_WIDTH,
                 scan->count * DIGEST_WIDTH, scan->digests))
        return archive_fail_damaged(scan->sweep, DIGEST_PATH, scan->error);
    for (size_t i = 0; i < scan->count; i++) {
        struct census *census = &scan->census[i];
        memcpy(census->first, scan->digests[i], sizeof census->first);
        memcpy(census->histogram, scan->digests[i] + STATUS_ROOM, sizeof census->histogram);
    }
    return true;
}

static bool read_errors(struct scan *scan) {
    if (!read_values(scan, "energy_error_max_min", scan->least) ||
        !read_values(scan, "energy_error_max_mean", scan->mean) ||
        !read_values(scan, "worst_member", scan->values))
        return false;
    for (size_t i = 0; i < scan->count; i++)
        scan->census[i].worst_member =
            (int64_t)fmin(fmax(scan->values[i], 0), (double)scan->sweep->members - 1);
    if (!read_values(scan, "energy_error_max", scan->values))
        return false;
    for (size_t i = 0; i < scan->count; i++)
        scan->census[i].error_max = scan->values[i];
    return true;
}

/* Whatever the datasets hold of a pending point is not to be trusted. */
static void replace_pending(struct scan *scan, size_t i) {
    const struct partial *partial = partials_find(&scan->partials, scan->first + i);
    scan->partial[i] = partial ? partial->ensemble : NULL;
    scan->census[i] = partial ? partial->ensemble->census : (struct census){0};
    if (!partial || !scan->has_ledger || !scan->census[i].counts[STATUS_OK])
        return;
    const struct moments *errors = &partial->ensemble->results[scan->partials.reducer->error];
    scan->least[i] = errors->min;
    scan->mean[i] = sums_mean(&errors->sums, errors->count);
}

static void add_point(struct scan *scan, size_t i, struct statistics *into) {
    const struct census *census = &scan->census[i];
    const size_t first_case = (scan->first + i) * scan->sweep->members;
    into->counts[STATUS_PENDING] += (int64_t)scan->sweep->members;
    for (int status = STATUS_OK; status < STATUS_COUNT; status++) {
        if (into->counts[status] == 0)
            into->first_case[status] = first_case + (size_t)census->first[status];
        into->counts[status] += census->counts[status];
        into->counts[STATUS_PENDING] -= census->counts[status];
    }
    if (!scan->has_ledger || !census->counts[STATUS_OK])
        return;
    if (into->worst_case < 0 || scan->least[i] < into->min)
        into->min = scan->least[i];
    if (into->worst_case < 0 || census->error_max > into->max) {
        into->max = census->error_max;
        into->worst_case = (int64_t)first_case + census->worst_member;
    }
    scan->sum += (long double)scan->mean[i] * census->counts[STATUS_OK];
    for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++)
        into->histogram[bin] += census->histogram[bin];
}

static bool count_lines(struct scan *scan, size_t r, struct line_count *lines) {
    const struct result *result = &scan->sweep->model->results[r];
    if (!result->summary[0].text)
        return true;
    const struct phrase name = archive_moment(result->name, "count");
    if (!h5_has_link(scan->sweep->group, name.text))
        return true;
    if (!read_values(scan, name.text, scan->values))
        return false;
    for (size_t line = 0; line < MAX_SUMMARY_LINES && result->summary[line].text; line++) {
        if (result->summary[line].above != 0) /* which no moment tells */
            continue;
        if (!archive_meets(scan->sweep, result->summary[line].among, scan->first, scan->count,
                           scan->met, scan->error))
            return false;
        for (size_t i = 0; i < scan->count; i++) {
            const int64_t ok = scan->met[i] ? scan->census[i].counts[STATUS_OK] : 0;
            lines[line].among += ok;
            if (ok)
                lines[line].finite += scan->partial[i] ? scan->partial[i]->results[r].count
                                                       : (int64_t)fmin(scan->values[i], (double)ok);
        }
    }
    return true;
}

static bool scan_block(struct scan *scan, struct statistics *into) {
    if (!archive_statuses(scan->sweep, scan->first, scan->count, scan->statuses, scan->error) ||
        !read_counts(scan) || !read_digests(scan) || (scan->has_ledger && !read_errors(scan)))
        return false;
    for (size_t i = 0; i < scan->count; i++) {
        scan->partial[i] = NULL;
        if (scan->statuses[i] == STATUS_PENDING)
            replace_pending(scan, i);
        add_point(scan, i, into);
    }
    for (size_t r = 0; r < scan->sweep->model->result_count; r++)
        if (!count_lines(scan, r, into->lines[r]))
            return false;
    return true;
}

/* As if a bin's errors were spread evenly over its part of their range, on a log scale. */
static double quantile(const struct statistics *statistics, const struct bins *bins, double share) {
    double place = share * (double)(statistics->counts[STATUS_OK] - 1) + 0.5;
    size_t bin = 0;
    for (; bin + 1 < HISTOGRAM_BINS && place > (double)statistics->histogram[bin]; bin++)
        place -= (double)statistics->histogram[bin];
    const long double high = fmin(bins->edges[bin + 1], statistics->max);
    const long double low = fmax(bin ? bins->edges[bin] : 0, statistics->min);
    return (double)(low > 0 ? low * powl(high / low, place / (double)statistics->histogram[bin])
                            : 0);
}

static struct reducer *reduce_all(const struct stored_sweep *sweep) {
    const struct model *model = sweep->model;
    int *columns = memory_zeroed(model->result_count, sizeof *columns);
    for (size_t r = 0; r < model->result_count; r++)
        columns[r] = (int)r;
    struct reducer *reducer = reducer_create(model, columns, model->result_count, sweep->members);
    free(columns);
    return reducer;
}

bool reduced_statistics(const struct stored_sweep *sweep, struct statistics *statistics,
                        bool (*abandon)(void), struct error *error) {
    struct reducer *reducer = reduce_all(sweep);
    struct scan *scan = memory_zeroed(1, sizeof *scan);
    scan->sweep = sweep;
    scan->has_ledger = model_has_ledger(sweep->model);
    scan->partials.reducer = reducer;
    scan->error = error;
    bool ok = checkpoint_read(sweep, &scan->partials, &(uint64_t){0}, error);
    for (; ok && scan->first < sweep->points && !statistics->abandoned; scan->first += BLOCK) {
        statistics->abandoned = abandon && abandon() && scan->first + BLOCK < sweep->points;
        scan->count = size_min(BLOCK, sweep->points - scan->first);
        ok = scan_block(scan, statistics);
    }
    if (ok && statistics->worst_case >= 0) {
        statistics->mean = (double)(scan->sum / statistics->counts[STATUS_OK]);
        statistics->median = quantile(statistics, &reducer->bins, 0.5);
        statistics->p95 = quantile(statistics, &reducer->bins, 0.95);
        statistics->p99 = quantile(statistics, &reducer->bins, 0.99);
    }
    partials_free(&scan->partials);
    free(scan);
    reducer_free(reducer);
    return ok;
}
