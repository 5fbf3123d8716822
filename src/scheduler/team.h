/* The ranks of a job. Without a launcher there is one, and MPI is never started: that saves its
 * start-up time, and its need for ssh and sockets. */
#ifndef ROLLSWEEP_TEAM_H
#define ROLLSWEEP_TEAM_H

#include "model/isa.h"
#include "util/error.h"
#include "util/text.h"

struct team {
    int rank, size;
    bool launched;
    /* Set by threads_agree. */
    int threads;
    enum isa best_isa;     /* that every rank has */
    int *threads_of;       /* each rank */
    struct error crowding; /* a warning if threads are badly placed, or empty */
};

/* False, after one message, where the launcher or the MPI library will not do. */
bool team_start(struct team *team, int *argc, char ***argv);
void team_end(struct team *team);
/* Ends every rank, for when some do not answer. */
_Noreturn void team_abort(int exit_status);

struct phrase team_library(void);

#endif
