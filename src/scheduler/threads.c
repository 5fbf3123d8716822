#include "scheduler/threads.h"

#include "scheduler/cores.h"
#include "scheduler/launcher.h"
#include "util/memory.h"

#include <mpi.h>
#include <stdlib.h>

static int choose_threads(const struct cores *cores) {
    int threads = launcher_variable("OMP_NUM_THREADS");
    if (threads <= 0)
        threads = launcher_variable("SLURM_CPUS_PER_TASK");
    return threads > 0 ? threads : (int)size_max((size_t)(cores->count / cores->sharers), 1);
}

void threads_agree(struct team *team, int threads) {
    struct member {
        int threads, isa;
        struct cores cores;
    } own = {threads, (int)isa_best(), cores_survey(team->size > 1)};
    if (own.threads <= 0)
        own.threads = choose_threads(&own.cores);
    team->threads = own.threads;

    struct member *all = memory_zeroed((size_t)team->size, sizeof own);
    all[0] = own;
    if (team->size > 1)
        MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, MPI_COMM_WORLD);
    team->best_isa = (enum isa)own.isa;
    team->threads_of = memory_zeroed((size_t)team->size, sizeof *team->threads_of);
    for (int rank = 0; rank < team->size; rank++) {
        team->threads_of[rank] = all[rank].threads;
        if (all[rank].isa < (int)team->best_isa)
            team->best_isa = (enum isa)all[rank].isa;
        if (!*team->crowding.text)
            cores_judge(&all[rank].cores, all[rank].threads, &team->crowding);
    }
    free(all);
}
