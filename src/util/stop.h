/* The request to stop early, from a signal or the time limit. */
#ifndef ROLLSWEEP_STOP_H
#define ROLLSWEEP_STOP_H

#include <stdbool.h>

/* From now on SIGUSR1, SIGTERM and SIGINT request a stop, and so does the passing of `seconds`. */
void stop_arm(double seconds);
/* Passes on a request that another rank received. */
void stop_request(void);
bool stop_requested(void);
/* What asked this process to stop, for a message. */
const char *stop_cause(void);

#endif
