/* Where a file came from, and which runs wrote to it. */
#ifndef ROLLSWEEP_PROVENANCE_H
#define ROLLSWEEP_PROVENANCE_H

#include "model/isa.h"
#include "store/h5.h"

#include <time.h>

/* The dataset `runs` has fixed-length entries, so that a run can add its own without changing the
 * structure of the file. */
enum {
    RUNS_CAPACITY = 1024,
    RUN_ENTRY_SIZE = 512,
};

struct provenance {
    const char *config, *command_line, *mpi_library;
    enum isa isa;
    int ranks, threads;
    time_t start_time;
};

void provenance_put_attributes(hid_t file, const struct provenance *provenance);

/* `outcome` is NULL while the run is under way. */
void provenance_entry(const struct provenance *provenance, const char *outcome, size_t cases,
                      char entry[RUN_ENTRY_SIZE]);

#endif
