/* A sweep's counts and energy-error statistics. They are computed from the file, in case order and
 * constant memory, so they cannot depend on how the work was scheduled. */
#ifndef ROLLSWEEP_STATISTICS_H
#define ROLLSWEEP_STATISTICS_H

#include "store/archive.h"

/* The N and M of a summary's line. */
struct line_count {
    int64_t finite, among;
};

struct statistics {
    int64_t counts[STATUS_COUNT];
    double min, median, mean, p95, p99, max;
    int64_t worst_case;
    size_t first_case[STATUS_COUNT]; /* of each status whose count is not 0 */
    int64_t histogram[HISTOGRAM_BINS];
    struct line_count (*lines)[MAX_SUMMARY_LINES]; /* by result */
    bool abandoned; /* a stop was requested, and this took too long */
};

/* Those of a sweep in which every case is pending. */
struct statistics statistics_initial(size_t cases);

bool statistics_count(const struct stored_sweep *sweep, int64_t counts[STATUS_COUNT],
                      struct error *error);
/* The caller frees them whatever the outcome. */
bool statistics_compute(const struct stored_sweep *sweep, struct statistics *statistics,
                        struct error *error);
void statistics_free(struct statistics *statistics);

/* The datasets of the group `statistics`, in the order in which they must be written. */
struct statistic {
    char name[40];
    const char *help;
    hid_t type; /* 8 bytes wide */
    size_t count;
    const void *values;
};
enum {
    STATISTIC_COUNT = 9 + STATUS_COUNT
};
/* Gives how many there are: without a ledger, only the counts. */
size_t statistics_list(const struct statistics *statistics, const struct model *model,
                       struct statistic list[STATISTIC_COUNT]);

#endif
