#include "scheduler/team.h"

#include "scheduler/launcher.h"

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
    /* Messages come and go all the time. By default each would get fresh pages from the kernel. */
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

void team_end(struct team *team) {
    free(team->threads_of);
    if (team->launched)
        MPI_Finalize();
}

void team_abort(int exit_status) {
    MPI_Abort(MPI_COMM_WORLD, exit_status);
    _Exit(exit_status);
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
