/* The statistics of a reduced sweep, from what its points and its checkpoint hold. */
#ifndef ROLLSWEEP_REDUCED_STATISTICS_H
#define ROLLSWEEP_REDUCED_STATISTICS_H

#include "store/statistics.h"

/* Adds to empty statistics, until `abandon`, which may be NULL, says to stop. */
bool reduced_statistics(const struct stored_sweep *sweep, struct statistics *statistics,
                        bool (*abandon)(void), struct error *error);

#endif
