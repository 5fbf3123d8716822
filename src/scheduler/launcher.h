/* What mpirun or srun says about this process, through the environment. */
#ifndef ROLLSWEEP_LAUNCHER_H
#define ROLLSWEEP_LAUNCHER_H

#include "util/error.h"

struct launcher {
    int task, tasks;
    bool offers_mpi;
};

struct launcher launcher_find(void);
/* Called by every task of a start that cannot work. The first prints the reason. */
void launcher_refuse(const struct launcher *launcher, const struct error *reason);
/* The number at the start of an environment variable, or 0. */
int launcher_variable(const char *name);

#endif
