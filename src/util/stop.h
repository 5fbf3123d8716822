/* The request to stop early, from a signal or the time limit. */
#ifndef ROLLSWEEP_STOP_H
#define ROLLSWEEP_STOP_H

#include "util/error.h"

/* From now on SIGUSR1, SIGTERM and SIGINT request a stop, and so does the passing of `seconds`. */
void stop_arm(double seconds);
/* Passes on a request that another rank received. */
void stop_request(void);
bool stop_requested(void);
/* What asked this process to stop, for a message. */
const char *stop_cause(void);

/* For work that a stop cuts short, which must never pass for done: fails with "stopped by CAUSE
 * before <what>". */
bool stop_give_up(struct error *error, const char *what);
/* The status after a failure: EXIT_STOPPED if work was given up, and else `otherwise`. */
enum exit_status stop_status(enum exit_status otherwise);

#endif
