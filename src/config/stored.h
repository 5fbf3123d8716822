/* Settles what the file has of a sweep's results: `keep`, and a reduced sample. */
#ifndef ROLLSWEEP_STORED_H
#define ROLLSWEEP_STORED_H

#include "config/draft.h"

/* The last step in reading a sweep. */
bool stored_read(struct draft *draft);

#endif
