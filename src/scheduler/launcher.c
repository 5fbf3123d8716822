#include "scheduler/launcher.h"

#include "util/clock.h"

#include <stdlib.h>

/* A launcher may end all tasks with the first that exits, so the others give the message time. */
static const double GRACE_SECONDS = 2;

int launcher_variable(const char *name) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

struct launcher launcher_find(void) {
    /* Slurm comes last: an mpirun inside a job passes on the variables of its own helpers' step. */
    static const struct {
        const char *task, *tasks;
    } kinds[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };
    struct launcher launcher = {.tasks = 1};
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        if (getenv(kinds[k].tasks)) {
            launcher.task = launcher_variable(kinds[k].task);
            launcher.tasks = launcher_variable(kinds[k].tasks);
            break;
        }
    }
    /* A lone task of srun --mpi=pmi2 needs no MPI, and Open MPI would abort. */
    const bool lone = launcher.tasks == 1 && launcher_variable("SLURM_STEP_NUM_TASKS") == 1;
    launcher.offers_mpi =
        getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || (getenv("PMI_RANK") && !lone);
    return launcher;
}

void launcher_refuse(const struct launcher *launcher, const struct error *reason) {
    if (launcher->task == 0)
        error_print(reason);
    else
        clock_sleep(GRACE_SECONDS);
}
