#include "store/statistics.h"

#include "store/reduced_statistics.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/stop.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK = 1 << 16,
    /* Quantiles come from counts by a double's leading bits. With 9 bits of the fraction, the
     * middle of such a bin is within 0.1% of everything in it. */
    FINE_SHIFT = 52 - 9,
    FINE_BINS = 1 << (63 - FINE_SHIFT),
    OCTAVE_BINS = 1 << (52 - FINE_SHIFT),
};
/* How long a stop may wait for the statistics. A sweep of one block always gets them. */
static const double PATIENCE = 0.3;

struct scan {
    int8_t statuses[BLOCK];
    double values[BLOCK];
    bool met[BLOCK];
    uint32_t fine[FINE_BINS];
    bool occupied[FINE_BINS / OCTAVE_BINS]; /* most of `fine` is never touched */
    struct bins bins;
    long double sum;
};

struct statistics statistics_initial(size_t cases) {
    struct statistics statistics = {.counts[STATUS_PENDING] = (int64_t)cases, .worst_case = -1};
    statistics.min = statistics.median = statistics.mean = NAN;
    statistics.p95 = statistics.p99 = statistics.max = NAN;
    return statistics;
}

static struct statistics statistics_empty(const struct stored_sweep *sweep) {
    struct statistics statistics = statistics_initial(0);
    statistics.lines = memory_zeroed(sweep->model->result_count, sizeof *statistics.lines);
    return statistics;
}

static size_t fine_bin(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> FINE_SHIFT & (FINE_BINS - 1);
}

/* The value at that place, from 0, among the sorted errors. */
static double ranked(const struct scan *scan, const struct statistics *statistics, int64_t place) {
    size_t bin = fine_bin(statistics->min);
    while (bin + 1 < FINE_BINS) {
        if (!scan->occupied[bin / OCTAVE_BINS])
            bin = size_min(bin + OCTAVE_BINS, FINE_BINS - 1);
        else if ((place -= scan->fine[bin]) >= 0)
            bin++;
        else
            break;
    }
    const uint64_t bits = bin ? (2 * (uint64_t)bin + 1) << (FINE_SHIFT - 1) : 0;
    double middle;
    memcpy(&middle, &bits, sizeof middle);
    return fmax(fmin(middle, statistics->max), statistics->min);
}

static double quantile(const struct scan *scan, const struct statistics *statistics, double share) {
    const double place = share * (double)(statistics->counts[STATUS_OK] - 1);
    const double below = ranked(scan, statistics, (int64_t)floor(place));
    const double above = ranked(scan, statistics, (int64_t)ceil(place));
    return below == above ? below : below + (place - floor(place)) * (above - below);
}

static bool count_block(const struct stored_sweep *sweep, size_t first, size_t count,
                        int8_t *statuses, int64_t *counts, struct error *error) {
    if (!archive_statuses(sweep, first, count, statuses, error))
        return false;
    for (int status = 0; status < STATUS_COUNT; status++) {
        uint32_t found = 0;
        for (size_t i = 0; i < count; i++)
            found += statuses[i] == (int8_t)status;
        counts[status] += found;
    }
    return true;
}

bool statistics_count(const struct stored_sweep *sweep, int64_t counts[STATUS_COUNT],
                      struct error *error) {
    if (sweep->sample.reduced) {
        struct statistics statistics = statistics_empty(sweep);
        const bool ok = reduced_statistics(sweep, &statistics, NULL, error);
        memcpy(counts, statistics.counts, sizeof statistics.counts);
        statistics_free(&statistics);
        return ok;
    }
    int8_t statuses[BLOCK];
    memset(counts, 0, STATUS_COUNT * sizeof *counts);
    for (size_t first = 0; first < sweep->cases; first += BLOCK)
        if (!count_block(sweep, first, size_min(BLOCK, sweep->cases - first), statuses, counts,
                         error))
            return false;
    return true;
}

static void add_errors(struct scan *scan, size_t first, size_t count, struct statistics *into) {
    for (size_t i = 0; i < count; i++) {
        if (scan->statuses[i] != STATUS_OK)
            continue;
        const double value = scan->values[i];
        if (into->worst_case < 0 || value < into->min)
            into->min = value;
        if (into->worst_case < 0 || value > into->max) {
            into->max = value;
            into->worst_case = (int64_t)(first + i);
        }
        scan->sum += value;
        scan->fine[fine_bin(value)]++;
        scan->occupied[fine_bin(value) / OCTAVE_BINS] = true;
        into->histogram[histogram_bin(&scan->bins, value)]++;
    }
}

static bool count_lines(const struct stored_sweep *sweep, const struct result *result,
                        struct scan *scan, size_t first, size_t count, struct line_count *lines,
                        struct error *error) {
    if (!result->summary[0].text || !h5_has_link(sweep->group, result->name))
        return true;
    if (!archive_values(sweep, result->name, NULL, first, count, scan->values, error))
        return false;
    for (size_t line = 0; line < MAX_SUMMARY_LINES && result->summary[line].text; line++) {
        if (!archive_meets(sweep, result->summary[line].among, first, count, scan->met, error))
            return false;
        for (size_t i = 0; i < count; i++) {
            const bool counted = scan->statuses[i] == STATUS_OK && scan->met[i];
            lines[line].among += counted;
            lines[line].finite +=
                counted && isfinite(scan->values[i]) &&
                (result->summary[line].above == 0 || scan->values[i] > result->summary[line].above);
        }
    }
    return true;
}

/* Statuses first: during a run, values are in the file before their status is. */
static bool scan_block(const struct stored_sweep *sweep, struct scan *scan, size_t first,
                       struct statistics *into, struct error *error) {
    const size_t count = size_min(BLOCK, sweep->cases - first);
    int64_t before[STATUS_COUNT];
    memcpy(before, into->counts, sizeof before);
    if (!count_block(sweep, first, count, scan->statuses, into->counts, error))
        return false;
    for (int status = 0; status < STATUS_COUNT; status++) {
        const int8_t *found = before[status] ? NULL : memchr(scan->statuses, status, count);
        if (found)
            into->first_case[status] = first + (size_t)(found - scan->statuses);
    }
    if (into->counts[STATUS_OK] == before[STATUS_OK])
        return true;
    if (model_has_ledger(sweep->model)) {
        if (!archive_values(sweep, "energy_error_max", NULL, first, count, scan->values, error))
            return false;
        add_errors(scan, first, count, into);
    }
    for (size_t r = 0; r < sweep->model->result_count; r++)
        if (!count_lines(sweep, &sweep->model->results[r], scan, first, count, into->lines[r],
                         error))
            return false;
    return true;
}

static bool is_out_of_patience(void) {
    static double deadline = INFINITY; /* one for all sweeps */
    if (stop_requested())
        deadline = fmin(deadline, clock_now() + PATIENCE);
    return clock_now() > deadline;
}

bool statistics_compute(const struct stored_sweep *sweep, struct statistics *statistics,
                        struct error *error) {
    *statistics = statistics_empty(sweep);
    if (sweep->sample.reduced)
        return reduced_statistics(sweep, statistics, is_out_of_patience, error);
    struct scan *scan = memory_zeroed(1, sizeof *scan);
    scan->bins = histogram_bins();
    bool ok = true;
    for (size_t first = 0; ok && first < sweep->cases && !statistics->abandoned; first += BLOCK) {
        statistics->abandoned = is_out_of_patience() && first + BLOCK < sweep->cases;
        ok = scan_block(sweep, scan, first, statistics, error);
    }
    if (ok && statistics->worst_case >= 0) {
        statistics->mean = (double)(scan->sum / statistics->counts[STATUS_OK]);
        statistics->median = quantile(scan, statistics, 0.5);
        statistics->p95 = quantile(scan, statistics, 0.95);
        statistics->p99 = quantile(scan, statistics, 0.99);
    }
    free(scan);
    return ok;
}

void statistics_free(struct statistics *statistics) {
    free(statistics->lines);
    statistics->lines = NULL;
}

size_t statistics_list(const struct statistics *statistics, const struct model *model,
                       struct statistic list[STATISTIC_COUNT]) {
    const hid_t real = H5T_NATIVE_DOUBLE, whole = H5T_NATIVE_INT64;
    const struct statistics *s = statistics;
    const struct statistic named[STATISTIC_COUNT - STATUS_COUNT] = {
        {"count", "number of ok cases", whole, 1, &s->counts[STATUS_OK]},
        {"energy_error_min", "smallest energy_error_max", real, 1, &s->min},
        {"energy_error_median", "median of energy_error_max", real, 1, &s->median},
        {"energy_error_mean", "mean of energy_error_max", real, 1, &s->mean},
        {"energy_error_p95", "95th percentile of energy_error_max", real, 1, &s->p95},
        {"energy_error_p99", "99th percentile of energy_error_max", real, 1, &s->p99},
        {"energy_error_max", "largest energy_error_max", real, 1, &s->max},
        {"worst_case", "index of the case with the largest error", whole, 1, &s->worst_case},
        {"histogram", "ok cases by energy_error_max", whole, HISTOGRAM_BINS, s->histogram},
    };
    memcpy(list, named, sizeof named);
    const size_t count = (model_has_ledger(model) ? COUNT_OF(named) : 1) + STATUS_COUNT;
    /* count_pending comes last: once it is 0, all the others are final. */
    for (int status = 0; status < STATUS_COUNT; status++) {
        struct statistic *entry = &list[count - 1 - status];
        *entry = (struct statistic){"", "cases with this status", whole, 1, &s->counts[status]};
        snprintf(entry->name, sizeof entry->name, "count_%s", status_names[status]);
    }
    return count;
}
