/* The parameters, results and frames that follow from a user's states, outputs and events. */
#ifndef ROLLSWEEP_OWN_TABLES_H
#define ROLLSWEEP_OWN_TABLES_H

#include "model/own/symbols.h"

enum {
    OWN_COMMON_PARAMS = 6
};

/* Adds the parameters after the user's, and the symbols of all that is derived, so that a clash is
 * refused. */
bool tables_declare(struct symbols *symbols);

/* Fills in the results and the frames, once the units are known. */
void tables_fill(struct equations *equations);

#endif
