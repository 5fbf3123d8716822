#include "scheduler/team.h"

#include "util/clock.h"
#include "util/memory.h"

#include <malloc.h>
#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static int variable(const char *name) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

bool team_start(struct team *team, int *argc, char ***argv) {
    *team = (struct team){.size = 1};
#ifdef __GLIBC__
    /* Parcels come and go all the time. By default each would get fresh pages from the kernel. */
    mallopt(M_MMAP_THRESHOLD, 3 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
    const bool single_step = variable("SLURM_STEP_NUM_TASKS") == 1;
    team->launched = getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") ||
                     (getenv("PMI_RANK") && !single_step);
    if (team->launched) {
        int provided;
        MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &team->rank);
        MPI_Comm_size(MPI_COMM_WORLD, &team->size);
    } else if (variable("SLURM_STEP_NUM_TASKS") > 1) {
        if (variable("SLURM_PROCID") == 0)
            fputs("rollsweep: srun started these tasks without MPI; use srun --mpi=pmix, or "
                  "mpirun\n",
                  stderr);
        else
            clock_sleep(0.5); /* srun may end all tasks with the first, before the message */
        return false;
    }
    return true;
}

static void await(MPI_Request *request) {
    int done;
    double nap = 20e-6;
    while (MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done) {
        clock_sleep(nap);
        nap = fmin(1.2 * nap, 2e-3);
    }
}

void team_end(struct team *team) {
    free(team->threads_of);
    if (team->launched)
        MPI_Finalize();
}

void team_abort(int exit_status) {
    MPI_Abort(MPI_COMM_WORLD, exit_status);
    _Exit(exit_status);
}

/* How many ranks of this node, this one included, may run on any of its cores. */
static int count_sharers(void) {
    MPI_Comm node;
    int size;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &size);
    cpu_set_t ours, *all = memory_zeroed((size_t)size, sizeof ours);
    if (sched_getaffinity(0, sizeof ours, &ours) != 0)
        memset(&ours, 0xff, sizeof ours);
    MPI_Allgather(&ours, sizeof ours, MPI_BYTE, all, sizeof ours, MPI_BYTE, node);
    int sharers = 0;
    for (int i = 0; i < size; i++) {
        CPU_AND(&all[i], &all[i], &ours);
        sharers += CPU_COUNT(&all[i]) > 0;
    }
    free(all);
    MPI_Comm_free(&node);
    return (int)size_max((size_t)sharers, 1);
}

void team_survey(struct team *team, int threads) {
    struct member {
        int threads, cores, isa;
    } own = {threads, omp_get_num_procs(), (int)isa_best()};
    const int sharers = team->size > 1 ? count_sharers() : 1;
    if (own.threads <= 0)
        own.threads = variable("OMP_NUM_THREADS");
    if (own.threads <= 0)
        own.threads = variable("SLURM_CPUS_PER_TASK");
    if (own.threads <= 0)
        own.threads = (int)size_max((size_t)(own.cores / sharers), 1);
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
        if (all[rank].threads > all[rank].cores) {
            team->crowded_threads = all[rank].threads;
            team->crowded_cores = all[rank].cores;
        }
    }
    free(all);
}

void team_share(const struct team *team, void *bytes, size_t size) {
    if (team->size == 1)
        return;
    MPI_Request request;
    MPI_Ibcast(bytes, (int)size, MPI_BYTE, 0, MPI_COMM_WORLD, &request);
    await(&request);
}

/* Rank 0's array, or on other ranks a new copy of it. */
static void *share_array(const struct team *team, void *array, size_t count, size_t size) {
    if (team->rank != 0)
        array = memory_zeroed(count, size);
    team_share(team, array, count * size);
    return array;
}

/* Only rank 0 reads files. The sweeps travel as bytes, and their pointers are then replaced. */
void team_share_plan(const struct team *team, struct plan *plan) {
    if (team->size == 1)
        return;
    team_share(team, &plan->count, sizeof plan->count);
    plan->sweeps = share_array(team, plan->sweeps, plan->count, sizeof *plan->sweeps);
    for (struct sweep *sweep = plan->sweeps; sweep < plan->sweeps + plan->count; sweep++) {
        size_t model = 0;
        while (team->rank == 0 && models[model] != sweep->model)
            model++;
        team_share(team, &model, sizeof model);
        sweep->model = models[model];
        for (struct axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++)
            if (axis->list)
                axis->list = share_array(team, axis->list, axis->count, sizeof *axis->list);
        struct tracks *tracks = &sweep->tracks;
        if (tracks->list)
            tracks->list = share_array(team, tracks->list, tracks->count, sizeof *tracks->list);
        if (team->rank != 0)
            sweep->sample.table = NULL; /* a table's rows come with each grant */
    }
}

struct phrase team_library(void) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    struct phrase phrase = {""};
    text_append(&phrase, "%.*s", (int)strcspn(version, ",\n"), version);
    return phrase;
}
