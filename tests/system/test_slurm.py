"""The shipped scripts, submitted with sbatch to a real Slurm of two nodes."""

import copy
import os
import re
import shutil
import signal
import tempfile
import time
from pathlib import Path

import pytest

from own.compiling import Site, assert_decayed
from support import BINARY, BUILD, ROOT, assert_same_bits
from system.running import call, finished, needs, runs, until

pytestmark = [pytest.mark.xdist_group("slurm"),
              needs("slurmctld", "slurmd", "sbatch", "mungekey", "ip")]
CONTROL = Path(__file__).with_name("slurm-local.sh")
LAUNCHERS = ["srun", "mpirun"]


class Job:
    def __init__(self, slurm, folder, script, *arguments, sbatch=(), jobs=ROOT / "jobs",
                 **settings):
        self.slurm, self.log, self.hurried = slurm, folder / "job.log", 0
        env = {"ROLLSWEEP_BUILD": str(BUILD), "OMPI_MCA_btl": "self,vader,tcp", **settings}
        self.id = slurm("sbatch", "--parsable", "--output", self.log, *sbatch,
                        jobs / script, *arguments, env=env, cwd=folder).split()[-1]

    def field(self, name):
        return re.search(rf"\b{name}=(\S*)", self.slurm("scontrol", "show", "job", self.id))[1]

    def state(self):
        """Also shortens the two minutes that a requeued job waits. A node refuses a job that
        comes back within the second in which it was ended."""
        state = self.field("JobState")
        if state == "PENDING" and (restarts := int(self.field("Restarts"))) > self.hurried:
            time.sleep(1.1)
            self.slurm("scontrol", "update", f"jobid={self.id}", "StartTime=now")
            self.hurried = restarts
        return state

    def active(self):
        return self.state() in ("PENDING", "RUNNING", "COMPLETING")

    def reach(self, condition):
        until(lambda: condition() or not self.active(), 0.1)
        assert condition(), self.log.read_text()

    def warn(self):
        """Sends what Slurm sends before the time limit."""
        self.slurm("scancel", "--batch", "--signal=USR1", self.id)

    def end(self, state, status=None, restarts=0):
        until(lambda: not self.active(), 0.1)
        log = self.log.read_text()
        assert (self.state(), int(self.field("Restarts"))) == (state, restarts), log
        assert status is None or self.field("ExitCode") == f"{status}:0", log
        return log


def wrapped(folder, script):
    """The path of a program that runs some shell code and then becomes rollsweep."""
    program = folder / "wrapper"
    program.write_text(f'#!/bin/sh\n{script}\nexec "{BINARY}" "$@"\n')
    program.chmod(0o755)
    return str(program)


def at_first_message(interrupter, number):
    """Shell code that has a rank signal itself once the output is there and the work begins."""
    return f'export LD_PRELOAD="{interrupter}" INTERRUPT_SIGNAL={int(number)}'


@pytest.fixture(scope="module")
def slurm():
    if os.geteuid() != 0 or call("unshare", "-num", "true", expect=None).returncode:
        pytest.skip("starting Slurm needs root and namespaces")
    # A short path, since it holds sockets.
    with tempfile.TemporaryDirectory(prefix="slurm") as state:
        try:
            call(CONTROL, "start", state)
            yield lambda *words, **how: call(CONTROL, "run", state, *words, **how).stdout
        finally:
            call(CONTROL, "stop", state)


@pytest.fixture
def submit(slurm, tmp_path):
    yield lambda *arguments, **how: Job(slurm, tmp_path, *arguments, **how)
    slurm("scancel", "--partition=test")


@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.parametrize("script, sbatch, layout", [
    ("one-node.sbatch", [], (1, 2)),
    ("multi-node.sbatch", [], (2, 2)),
    ("multi-node.sbatch", ["--ntasks-per-node=2", "--cpus-per-task=1"], (4, 1))])
def test_a_job_gives_the_bits_of_a_local_run(submit, small, output, launcher, script, sbatch,
                                             layout):
    job = submit(script, small.config, output, sbatch=sbatch, ROLLSWEEP_LAUNCHER=launcher,
                 OMP_NUM_THREADS="7")
    assert f": {launcher} " in job.end("COMPLETED", 0)
    assert_same_bits(output, small.complete)
    (run,) = runs(output)
    assert (run["ranks"], run["threads"], run["slurm_job_id"]) == (*layout, job.id)


@pytest.mark.parametrize("script", ["one-node.sbatch", "multi-node.sbatch", "long-run.sbatch"])
def test_a_job_in_another_folder(submit, small, output, tmp_path, script):
    (tmp_path / "my jobs").symlink_to(ROOT / "jobs")
    shutil.copy(small.config, output.with_name("-s.yaml"))
    submit(script, "./-s.yaml", jobs=Path("my jobs"),
           sbatch=["--chdir", output.parent]).end("COMPLETED", 0)
    assert_same_bits(output.with_name("-s.h5"), small.complete)


def test_a_model_file_runs_on_two_nodes_without_a_compiler(submit, tmp_path, model_cache):
    site = Site(tmp_path, model_cache.with_name("compiled"))
    site.rollsweep("check", site.config)
    submit("multi-node.sbatch", site.config, site.output, CC="/no/such/cc",
           XDG_CACHE_HOME=str(site.cache.parent)).end("COMPLETED", 0)
    assert_decayed(site.output)
    assert runs(site.output)[0]["ranks"] == 2


def test_the_ranks_are_counted_without_slurm_ntasks(submit, small, output, tmp_path):
    site = tmp_path / "site.sh"
    site.write_text("unset SLURM_NTASKS SLURM_NPROCS\n")
    submit("multi-node.sbatch", small.config, output, ROLLSWEEP_SITE=str(site),
           sbatch=["--ntasks-per-node=2", "--cpus-per-task=1"]).end("COMPLETED", 0)
    assert runs(output)[0]["ranks"] == 4


def test_a_task_of_an_array_requeues_only_itself(submit, slurm, endless, tmp_path):
    """The last task has the array's own id."""
    (tmp_path / "array.sh").write_text(f'''#!/bin/sh
exec bash "$ROLLSWEEP_JOBS/long-run.sbatch" "{endless}" "$SLURM_ARRAY_TASK_ID.h5"\n''')
    last = submit("array.sh", jobs=tmp_path, ROLLSWEEP_JOBS=str(ROOT / "jobs"),
                  sbatch=["--array=1-2", "--requeue", "--open-mode=append"])
    first = copy.copy(last)
    first.id, last.id = f"{last.id}_1", f"{last.id}_2"
    last.reach(lambda: finished(tmp_path / "1.h5") == finished(tmp_path / "2.h5") == 4)
    last.warn()
    last.reach(lambda: len(runs(tmp_path / "2.h5")) == 2)
    assert (first.field("JobState"), first.field("Restarts")) == ("RUNNING", "0")


def test_tasks_that_mpi_leaves_alone_end_the_job(submit, small, output, tmp_path):
    """Each task sees MPICH's variables and no Slurm, so Open MPI starts it on its own."""
    program = wrapped(tmp_path, f"""[ $1 != run ] || exec env -i PATH="$PATH" PMI_SIZE=2 \\
PMI_RANK=$SLURM_PROCID OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_btl=self OMPI_MCA_pml=ob1 \\
HWLOC_COMPONENTS=-gl "{BINARY}" "$@" """)
    log = submit("long-run.sbatch", small.config, output, ROLLSWEEP=program).end("FAILED", 2)
    assert log.count("does not match") == 1
    assert not output.exists()


@pytest.mark.parametrize("resuming", [False, True])
def test_a_job_that_cannot_start_is_not_requeued(submit, small, output, resuming):
    """Open MPI aborts inside MPI_Init."""
    if resuming:
        shutil.copy(small.complete, output)
    log = submit("long-run.sbatch", small.config, output, ROLLSWEEP_LAUNCHER="srun",
                 ROLLSWEEP_SRUN_OPTIONS="--mpi=pmi2").end("FAILED", 1)
    assert re.search(r"the launcher \(srun .*--mpi=pmi2\).*site.sh", log)
    assert list(output.parent.iterdir()) == [output] * resuming


def test_a_requeued_job_outlives_a_failed_start(submit, small, output, tmp_path):
    program = wrapped(tmp_path, """case $1${SLURM_RESTART_COUNT:-0} in
run0) set -- "$@" --time-limit 1e-6 ;;
run1) exit 1 ;;
esac""")
    log = submit("long-run.sbatch", small.config, output, ROLLSWEEP=program).end("COMPLETED", 0, 2)
    assert log.count("before it began") == 1 and "unknown" not in log


def test_an_installed_copy_with_site_settings(submit, small, tmp_path):
    prefix = tmp_path / "some prefix"
    call("cmake", "--install", BUILD, "--prefix", prefix)
    site = tmp_path / "site.sh"
    site.write_text('load_modules() { echo "modules $UNSET loaded"; }\nROLLSWEEP_LAUNCHER=mpirun\n')
    shutil.copy(small.config, tmp_path)
    job = submit(prefix / "share/rollsweep/jobs/long-run.sbatch", small.config.name,
                 ROLLSWEEP_SITE=str(site), ROLLSWEEP_BUILD="/nowhere")
    log = job.end("COMPLETED", 0)
    assert "modules  loaded" in log and ": mpirun " in log
    assert_same_bits(tmp_path / "a study.h5", small.complete)


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_the_warning_stops_a_job_cleanly(submit, endless, output, launcher):
    job = submit("multi-node.sbatch", endless, output, ROLLSWEEP_LAUNCHER=launcher)
    job.reach(lambda: finished(output) == 4)
    job.warn()
    assert "submit the job again" in job.end("FAILED", 3)
    assert runs(output)[0]["end_time"]


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_long_run_requeues_itself_until_done(submit, medium, output, tmp_path, interrupter,
                                               launcher):
    """The first run stops before it has replaced the old file, the second just after."""
    output.write_text("an old file")
    program = wrapped(tmp_path, f"""case $1${{SLURM_RESTART_COUNT:-0}} in
run0) set -- "$@" --time-limit 1e-6 ;;
run1) {at_first_message(interrupter, signal.SIGUSR1)} ;;
esac""")
    job = submit("long-run.sbatch", medium.config, output, "--overwrite", ROLLSWEEP=program,
                 ROLLSWEEP_LAUNCHER=launcher)
    job.end("COMPLETED", 0, restarts=2)
    assert len(runs(output)) == 2
    assert_same_bits(output, medium.complete)
    assert list(output.parent.iterdir()) == [output]


def test_slurm_itself_warns_before_the_time_limit(submit, slurm, endless, output):
    """With a limit of one minute, the warning comes at Slurm's next half-minute check. The limit is
    set late, since that check could come before the script's first line."""
    job = submit("long-run.sbatch", endless, output, "--threads", 1, sbatch=["--nodes=1"])
    job.reach(lambda: finished(output) == 4)
    slurm("scontrol", "update", f"jobid={job.id}", "TimeLimit=1")
    job.reach(lambda: job.field("Restarts") != "0")
    assert "requeueing" in job.log.read_text() and "TIME LIMIT" not in job.log.read_text()


def test_a_warning_while_the_modules_load(submit, small, output, tmp_path):
    site = tmp_path / "site.sh"
    site.write_text("load_modules() { kill -USR1 $$; }\n")
    job = submit("one-node.sbatch", small.config, output, ROLLSWEEP_SITE=str(site))
    assert "submit the job again" in job.end("FAILED", 3)


def test_a_long_run_without_progress_gives_up(submit, endless, output):
    job = submit("long-run.sbatch", endless, output, ROLLSWEEP_MAX_STALLS="2")
    for number in (1, 2, 3):
        job.reach(lambda: finished(output) == 4 and len(runs(output)) == number)
        job.warn()
    assert "giving up after 2" in job.end("FAILED", 1, restarts=2)
    assert [run["cases"] for run in runs(output)] == [4, 0, 0]
    assert list(output.parent.iterdir()) == [output]


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_preempted_job_resumes_and_a_cancelled_one_stays_cancelled(submit, slurm, endless, output,
                                                                     launcher):
    job = submit("long-run.sbatch", endless, output, ROLLSWEEP_LAUNCHER=launcher)
    job.reach(lambda: finished(output) == 4)
    slurm("scontrol", "requeue", job.id)
    job.reach(lambda: len(runs(output)) == 2)
    slurm("scancel", job.id)
    job.end("CANCELLED", restarts=1)
    assert finished(output) == 4


def test_a_long_run_outlives_the_death_of_a_rank(submit, medium, output, tmp_path, interrupter):
    """In the job's first run, rank 1 kills itself."""
    program = wrapped(tmp_path, f"""
if [ "$1$SLURM_PROCID${{SLURM_RESTART_COUNT:-0}}" = run10 ]; then
    {at_first_message(interrupter, signal.SIGKILL)}
fi""")
    submit("long-run.sbatch", medium.config, output, ROLLSWEEP=program).end("COMPLETED", 0, 1)
    assert_same_bits(output, medium.complete)


def test_bad_input_is_not_requeued(submit, small, output):
    job = submit("long-run.sbatch", small.config, output, "--set", "gravity=-1")
    assert "gravity" in job.end("FAILED", 2)
    assert not output.exists()


def test_plain_srun_explains_itself(slurm, small, output):
    done = slurm("srun", "--ntasks=2", BINARY, "run", small.config, "-o", output, expect=2)
    assert "--mpi=pmix" in done
    assert not output.exists()
