#include "scheduler/cores.h"

#include "util/memory.h"
#include "util/text.h"

#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* Like the binding itself, these belong to the process. */
static cpu_set_t ours;
static bool unbound;

/* With OMP_PROC_BIND or OMP_PLACES, OpenMP has bound this thread to its first place already. */
static void find_ours(void) {
    CPU_ZERO(&ours);
    for (int place = 0; place < omp_get_num_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        int *cpus = memory_zeroed((size_t)count, sizeof *cpus);
        omp_get_place_proc_ids(place, cpus);
        for (int i = 0; i < count; i++)
            CPU_SET(cpus[i], &ours);
        free(cpus);
    }
    if (CPU_COUNT(&ours) == 0 && sched_getaffinity(0, sizeof ours, &ours) != 0)
        memset(&ours, 0xff, sizeof ours);
}

static int count_sharers(void) {
    MPI_Comm node;
    int size;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &size);
    cpu_set_t *all = memory_zeroed((size_t)size, sizeof ours);
    MPI_Allgather(&ours, sizeof ours, MPI_BYTE, all, sizeof ours, MPI_BYTE, node);
    int sharers = 0;
    for (int i = 0; i < size; i++) {
        CPU_AND(&all[i], &all[i], &ours);
        sharers += CPU_COUNT(&all[i]) > 0;
    }
    free(all);
    MPI_Comm_free(&node);
    return sharers;
}

/* Each rank's OpenMP knows nothing of the others, and fills the places from the first. The policy
 * `primary`, whose name depends on the OpenMP version, never leaves the first. */
static bool binding_stacks(int sharers) {
    const omp_proc_bind_t policy = omp_get_proc_bind();
    if (policy == omp_proc_bind_false || omp_get_num_places() < 2)
        return false;
    return sharers > 1 || (policy != omp_proc_bind_true && policy != omp_proc_bind_close &&
                           policy != omp_proc_bind_spread);
}

struct cores cores_survey(bool other_ranks) {
    const int given = omp_get_num_procs();
    find_ours();
    struct cores cores = {.narrowed = CPU_COUNT(&ours) < given};
    cores.count = cores.narrowed ? CPU_COUNT(&ours) : given;
    cores.sharers = other_ranks ? count_sharers() : 1;
    cores.unbound = unbound = binding_stacks(cores.sharers);
    cores_settle_thread();
    return cores;
}

void cores_judge(const struct cores *cores, int threads, struct error *warning) {
    const struct phrase count = text_count((size_t)cores->count, "core");
    const long long together = (long long)threads * cores->sharers;
    if (cores->narrowed && together > cores->count)
        error_set(warning, "OMP_PLACES or GOMP_CPU_AFFINITY confines %lld threads to %s; unset it",
                  together, count.text);
    else if (threads > cores->count)
        error_set(warning,
                  "a rank has %d threads but is bound to %s; give mpirun --bind-to none or "
                  "--map-by slot:PE=%d, give srun --cpus-per-task=%d, or use fewer threads",
                  threads, count.text, threads, threads);
    else if (cores->unbound && together > 1)
        error_set(warning, "ignoring OpenMP's binding (OMP_PROC_BIND, OMP_PLACES), which would put "
                           "several threads on one core; it needs ranks with cores of their own, "
                           "and the policy close or spread");
}

void cores_settle_thread(void) {
    if (unbound && sched_setaffinity(0, sizeof ours, &ours) != 0)
        error_warn("a thread stays where OpenMP bound it; unset OMP_PROC_BIND and OMP_PLACES");
}
