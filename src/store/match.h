#ifndef ROLLSWEEP_MATCH_H
#define ROLLSWEEP_MATCH_H

#include "store/archive.h"

/* Whether the plan means the cases that the file holds; if not, the error names the first key that
 * differs. Values are compared, not the configs' text. */
bool match_plan(const struct archive *archive, const struct plan *plan, struct error *error);

#endif
