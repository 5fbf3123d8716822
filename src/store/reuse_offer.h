/* What an old sweep has to offer a new one. */
#ifndef ROLLSWEEP_REUSE_OFFER_H
#define ROLLSWEEP_REUSE_OFFER_H

#include "store/reuse_wanted.h"

/* Why a file gave no case. Of its sweeps, the one that came nearest to giving some tells. */
struct obstacle {
    enum nearness {
        OTHER_MODEL,
        OTHER_QUESTION,
        OTHER_VALUE,
        NOTHING_FINISHED,
        LACKS_RESULT,
        OTHER_LIMIT,
        NO_SUCH_CASE,
    } nearness;
    struct phrase text;
};
void reuse_obstacle_note(struct obstacle *obstacle, enum nearness nearness, const char *format, ...)
    PRINTF_LIKE(3);

/* Whether an old sweep has a result's values. */
bool reuse_offer_has(const struct stored_sweep *old, const char *result);

/* Gives the join each finished case that could be one of the wanted ones. */
bool reuse_offer_list(const struct wanted *wanted, const struct stored_sweep *old, size_t source,
                      struct join *join, struct obstacle *obstacle, struct error *error);

#endif
