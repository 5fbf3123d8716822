/* Runs other programs, without a shell and without fork, which some MPI transports cannot bear. */
#ifndef ROLLSWEEP_PROCESS_H
#define ROLLSWEEP_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

struct process {
    pid_t id;   /* 0 unless it runs */
    int status; /* as from waitpid, once it has ended */
};

/* Between these two, a signal that would end this program only makes process_interrupted true. It
 * takes effect in the second, after the caller has cleaned up. */
void process_defer_signals(void);
void process_admit_signals(void);
/* Also true after a request to stop. */
bool process_interrupted(void);

/* Gives 0 or an errno. The program is looked for in PATH, runs in the C locale, has `folder` as its
 * TMPDIR and writes to `log`, which is a descriptor. */
int process_start(struct process *process, char *const *words, const char *folder, int log);
/* Never waits. */
bool process_ended(struct process *process);
/* Ends it and whatever it has started. Accepts one that does not run. */
void process_kill(struct process *process);

#endif
