/* Copies from rank 0 to the others. All ranks call these, and sleep rather than spin while they
 * wait for rank 0. */
#ifndef ROLLSWEEP_SHARE_H
#define ROLLSWEEP_SHARE_H

#include "compile/libraries.h"
#include "scheduler/team.h"

void share_bytes(const struct team *team, void *bytes, size_t size);
void share_plan(const struct team *team, struct plan *plan);
/* Also loads them. False on all ranks if any could not, and rank 0 then has its error. */
bool share_libraries(const struct team *team, struct libraries *libraries, struct error *error);

#endif
