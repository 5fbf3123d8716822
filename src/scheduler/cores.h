/* The cores on which a rank may run, and who else runs there. */
#ifndef ROLLSWEEP_CORES_H
#define ROLLSWEEP_CORES_H

#include "util/error.h"

struct cores {
    int count;
    int sharers;   /* ranks that may run on any of them, this one included */
    bool narrowed; /* OMP_PLACES leaves out some that the launcher gave */
    bool unbound;  /* OpenMP's binding would stack threads, and is undone */
};

/* With other ranks, all call it together. */
struct cores cores_survey(bool other_ranks);
/* Sets the warning if a rank with these cores and threads deserves one. */
void cores_judge(const struct cores *cores, int threads, struct error *warning);
/* Called by each OpenMP thread as it starts, to undo a binding that the survey rejected. */
void cores_settle_thread(void);

#endif
