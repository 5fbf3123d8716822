#include "scheduler/team.h"

#include "scheduler/cores.h"
#include "scheduler/launcher.h"
#include "util/clock.h"
#include "util/memory.h"

#include <malloc.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#ifdef OPEN_MPI
#define SRUN "srun --mpi=pmix"
#else
#define SRUN "srun --mpi=pmi2"
#endif

static bool join(struct team *team, const struct launcher *launcher, int *argc, char ***argv,
                 struct error *error) {
    if (!launcher->offers_mpi)
        return launcher->tasks <= 1 ||
               FAIL(error, "srun started these tasks without MPI; use " SRUN ", or mpirun");
    int provided;
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
    team->launched = true;
    MPI_Comm_rank(MPI_COMM_WORLD, &team->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &team->size);
    if (team->size == 1 && launcher->tasks > 1)
        return FAIL(error,
                    "the launcher started %d tasks, but each is alone: it does not match this "
                    "program's MPI library (%s); use that library's mpirun or " SRUN
                    ", or build anew with the launcher's MPI",
                    launcher->tasks, team_library().text);
    MPI_Allreduce(MPI_IN_PLACE, &provided, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return provided >= MPI_THREAD_FUNNELED ||
           FAIL(error,
                "this MPI library (%s) allows no threads; use one that provides "
                "MPI_THREAD_FUNNELED, or run without a launcher",
                team_library().text);
}

bool team_start(struct team *team, int *argc, char ***argv) {
    *team = (struct team){.size = 1};
#ifdef __GLIBC__
    /* Parcels come and go all the time. By default each would get fresh pages from the kernel. */
    mallopt(M_MMAP_THRESHOLD, 3 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
    const struct launcher launcher = launcher_find();
    struct error error;
    if (join(team, &launcher, argc, argv, &error))
        return true;
    launcher_refuse(&launcher, &error);
    team_end(team);
    return false;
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

static int choose_threads(const struct cores *cores) {
    int threads = launcher_variable("OMP_NUM_THREADS");
    if (threads <= 0)
        threads = launcher_variable("SLURM_CPUS_PER_TASK");
    return threads > 0 ? threads : (int)size_max((size_t)(cores->count / cores->sharers), 1);
}

void team_survey(struct team *team, int threads) {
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

/* The other ranks build a model of their own. */
static void share_model(const struct team *team, struct sweep *sweep) {
    const bool leads = team->rank == 0;
    size_t size = leads ? strlen(sweep->model->name) + 1 : 0;
    team_share(team, &size, sizeof size);
    char *name = share_array(team, leads ? (char *)sweep->model->name : NULL, size, 1);
    if (!leads) {
        sweep_create_model(sweep, name);
        free(name);
    }
    const struct model *model = sweep->model;
    team_share(team, sweep->fixed, model->param_count * sizeof *sweep->fixed);
    team_share(team, sweep->columns, sweep->column_count * sizeof *sweep->columns);
    team_share(team, sweep->tracks.rows, model->series_count * sizeof *sweep->tracks.rows);
}

/* Only rank 0 reads files. The sweeps travel as bytes, and their pointers are then replaced. */
void team_share_plan(const struct team *team, struct plan *plan) {
    if (team->size == 1)
        return;
    team_share(team, &plan->count, sizeof plan->count);
    plan->sweeps = share_array(team, plan->sweeps, plan->count, sizeof *plan->sweeps);
    for (struct sweep *sweep = plan->sweeps; sweep < plan->sweeps + plan->count; sweep++) {
        share_model(team, sweep);
        for (struct axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++)
            if (axis->list)
                axis->list = share_array(team, axis->list, axis->count, sizeof *axis->list);
        struct tracks *tracks = &sweep->tracks;
        if (tracks->list)
            tracks->list = share_array(team, tracks->list, tracks->count, sizeof *tracks->list);
        struct sample *sample = &sweep->sample;
        if (sample->sampled)
            sample->sampled =
                share_array(team, sample->sampled, sample->dimensions, sizeof *sample->sampled);
        if (team->rank != 0)
            sample->table = NULL; /* a table's rows come with each grant */
    }
}

struct phrase team_library(void) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    struct phrase phrase = {""};
    for (char *tab = version; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    text_append(&phrase, "%.*s", (int)strcspn(version, ",\n"), version);
    return phrase;
}
