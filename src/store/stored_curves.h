/* The points of a sweep's curves in the results file. */
#ifndef ROLLSWEEP_STORED_CURVES_H
#define ROLLSWEEP_STORED_CURVES_H

#include "store/archive.h"

void stored_curves_write(hid_t sweep_group, const struct curves *curves);
double stored_curves_bytes(const struct curves *curves);

/* Gives the entries of the sweep's recipe their curves. Refuses points that are not those which
 * the entry describes. */
bool stored_curves_read(struct stored_sweep *sweep, struct error *error);

#endif
