/* Looks at a sweep before it runs: which cases cannot, and what the others cost. */
#ifndef ROLLSWEEP_SURVEY_H
#define ROLLSWEEP_SURVEY_H

#include "plan/plan.h"
#include "util/error.h"

/* Fails, with the reason and the limit, if no case can run. Only warns if the sweep is too large to
 * tell within seconds. */
bool survey_require_runnable(const struct sweep *sweep, struct error *error);

struct screening {
    size_t screened; /* all cases, or an even sample of them if time ran out */
    size_t counts[STATUS_COUNT];
    size_t example[STATUS_COUNT];
    char reason[STATUS_COUNT][MODEL_REASON_SIZE];
};
struct screening survey_screen(const struct sweep *sweep, double seconds);

struct timing {
    size_t cases;
    double seconds;  /* of CPU time, for those cases */
    bool unfinished; /* some were abandoned, so the time is a lower bound */
};
/* Starts cases for about `seconds`, and waits a few times that for them to finish. Cases of
 * many runs are not finished; their time follows from that of the runs made by then. */
struct timing survey_time(const struct sweep *sweep, enum isa isa, double seconds);

#endif
