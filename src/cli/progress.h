/* A bar on a terminal, an occasional line in a log, or counts for another program; all on stderr.
 */
#ifndef ROLLSWEEP_PROGRESS_H
#define ROLLSWEEP_PROGRESS_H

#include "scheduler/scheduler.h"

struct progress {
    struct observer observer;
    size_t cases, done_before;
    bool bar, counts, shown;
    double started, next;
    /* Sums that fade, for a rate that follows the sweep into its slower or faster parts. */
    double recent_cases, recent_seconds, last_time;
    size_t last_written;
};

struct progress progress_start(size_t cases, size_t done_before);
/* Tells a program that reads the counts that the work has begun. */
void progress_begin(const struct progress *progress);
void progress_end(struct progress *progress);

#endif
