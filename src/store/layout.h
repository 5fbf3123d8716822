/* The HDF5 structure of a new results file. */
#ifndef ROLLSWEEP_LAYOUT_H
#define ROLLSWEEP_LAYOUT_H

#include "plan/plan.h"
#include "store/provenance.h"

/* A little more than the size of the file, without the config's text. */
double layout_bytes(const struct plan *plan);

/* Writes every group, dataset and attribute. Statuses and results get their room but no values.
 * Returns 0 or an errno. A request to stop leaves the file incomplete. */
int layout_write(const char *path, const struct plan *plan, const struct provenance *provenance);

#endif
