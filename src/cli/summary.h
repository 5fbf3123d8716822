#ifndef ROLLSWEEP_SUMMARY_H
#define ROLLSWEEP_SUMMARY_H

#include "store/statistics.h"

/* Counts by status, advice on cases that failed, energy errors, the worst case's parameters and the
 * model's tallies. */
bool summary_print(const struct stored_sweep *sweep, const struct statistics *statistics,
                   struct error *error);

#endif
