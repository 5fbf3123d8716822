/* Where a file came from, and which runs wrote to it. */
#ifndef ROLLSWEEP_PROVENANCE_H
#define ROLLSWEEP_PROVENANCE_H

#include "model/isa.h"
#include "store/h5.h"

#include <time.h>

/* The dataset `runs` is one string of fixed length, so that a run can add its line without changing
 * the structure of the file. (An array of such strings would crash netCDF's readers.) */
enum {
    RUNS_SIZE = 1 << 19,
    RUN_ENTRY_SIZE = 512,
    RUN_REUSED_SIZE = 1 << 14, /* more, for a run that reuses files */
};

struct provenance {
    const char *config, *command_line, *mpi_library;
    const char *model_compiler; /* NULL or empty without model files */
    enum isa isa;
    int ranks, threads;
    time_t start_time;
    char reused[RUN_REUSED_SIZE]; /* from reuse_describe, or empty */
};

void provenance_put_attributes(hid_t file, const struct provenance *provenance);

size_t provenance_entry_size(const struct provenance *provenance);
/* A line, padded with NULs to that size. `outcome` is NULL while the run is under way. */
void provenance_entry(const struct provenance *provenance, const char *outcome, size_t cases,
                      char *entry);

#endif
