/* How large a grant is. */
#ifndef ROLLSWEEP_GRANT_H
#define ROLLSWEEP_GRANT_H

#include "plan/plan.h"
#include "scheduler/team.h"

enum {
    GRANT_MIN_CASES = 32,         /* enough to fill a kernel's lanes */
    GRANT_BYTES = 1 << 20,        /* of its results, and of its rows of a table */
    GRANT_MAX_CASES = GRANT_BYTES /* a thread holds a byte for each, even if it reduces them */
};

/* How long a grant should keep a thread busy. */
double grant_seconds(const struct team *team);
/* What to ask for instead of `size`, now that a grant of `cases` took that share of the time. */
size_t grant_next_size(size_t size, size_t cases, double share_of_time);
/* The most cases in a grant of this sweep. */
size_t grant_limit(const struct sweep *sweep);

#endif
