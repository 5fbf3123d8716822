"""Launchers and MPI libraries that will not do, and where the threads run."""

import os
from pathlib import Path

import pytest

from support import BINARY, command, rollsweep
from system.running import Background, call, start, until

CPUS = set(sorted(os.sched_getaffinity(0))[:2])
two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")


def confine():
    os.sched_setaffinity(0, CPUS)


def placement(run):
    """For each rank, the CPUs that each of its threads may use."""
    assert run.running(), run.text()
    return [[os.sched_getaffinity(int(task.name)) for task in Path(f"/proc/{pid}/task").iterdir()]
            for _, pid in sorted(run.ranks().items())]


@two_cpus
@pytest.mark.parametrize("name, value, ranks, threads", [
    ("OMP_PROC_BIND", "true", 2, 1), ("OMP_PLACES", "threads", 2, 2),
    ("GOMP_CPU_AFFINITY", " ".join(map(str, CPUS)), 2, 1), ("OMP_PROC_BIND", "master", None, 2)])
def test_openmp_does_not_stack_threads_on_one_cpu(endless, output, name, value, ranks, threads):
    with start(endless, output, ranks=ranks, threads=threads, env={name: value},
               preexec_fn=confine) as run:
        run.await_saved(output, 4)
        # The main thread and the workers, which start in their own time. MPI's own threads sleep,
        # wherever they are.
        until(lambda: [rank.count(CPUS) >= 1 + threads for rank in placement(run)]
              == [True] * (ranks or 1))
        until(lambda: "OMP_PROC_BIND" in run.text())
        assert run.text().count("OMP_PROC_BIND") == 1


@two_cpus
def test_a_rank_with_cores_of_its_own_keeps_its_binding(endless, output):
    with Background(command("run", endless, "-o", output), preexec_fn=confine,
                    env={"OMP_PROC_BIND": "true", "OMP_NUM_THREADS": "2"}) as run:
        run.await_saved(output, 4)
        until(lambda: all({cpu} in placement(run)[0] for cpu in CPUS))
        assert "warning" not in run.text()


@two_cpus
def test_too_few_places_get_a_warning(small, output):
    done = rollsweep("run", small.config, "-o", output, ranks=2,
                     env={"OMP_PLACES": f"{{{min(CPUS)}}}"})
    assert "confines 2 threads to 1 core" in done.stderr


@pytest.mark.parametrize("task, tasks", [("PMI_RANK", "PMI_SIZE"),
                                         ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE")])
def test_a_task_that_mpi_leaves_alone_does_not_run(small, output, task, tasks):
    """The variables are those of a launcher with which the library cannot talk."""
    done = rollsweep("run", small.config, "-o", output, expect=2,
                     env={task: "0", tasks: "4", "OMPI_MCA_ess_singleton_isolated": "1"})
    assert "started 4 tasks" in done.stderr and "Open MPI" in done.stderr
    assert not output.exists()


def test_one_rank_of_mpirun_within_a_wider_step_runs(small, output):
    rollsweep("run", small.config, "-o", output, ranks=1,
              env={"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"})


def test_an_mpi_without_threads_is_refused(small, output, tmp_path):
    library = tmp_path / "no_threads.so"
    call("mpicc", "-shared", "-fPIC", Path(__file__).with_name("no_threads.c"), "-o", library)
    done = call(*command(ranks=2)[:-1], "-x", f"LD_PRELOAD={library}", BINARY, "run", small.config,
                "-o", output, expect=2)
    assert done.stdout.count("MPI_THREAD_FUNNELED") == 1
    assert not output.exists()
