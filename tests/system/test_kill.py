"""After kill -9 at any moment no finished case is wrong, and --resume completes the file.

ROLLSWEEP_KILLS sets how many kills each test makes, and ROLLSWEEP_KILL_SEED their moments.
"""

import contextlib
import os
import random
import signal
import subprocess
import time

import h5py
import pytest

from support import BINARY, assert_same_bits, rollsweep, write_config
from system.running import assert_finished_cases_match, call, needs, progress, start, until

KILLS = int(os.environ.get("ROLLSWEEP_KILLS", 8))
SEED = int(os.environ.get("ROLLSWEEP_KILL_SEED", 1))
LAYOUTS = [(None, 1), (None, 2), (2, 1), (2, 2), (3, 1)]


def assert_completes(study, output):
    rollsweep("run", study.config, "-o", output, "--resume")
    assert_same_bits(output, study.complete)
    assert list(output.parent.iterdir()) == [output]
    output.unlink()


def run_and_kill(config, output, dice):
    """True if the kill came before the run's end."""
    ranks, threads = dice.choice(LAYOUTS)
    victim, delay = dice.randrange(ranks or 1), dice.uniform(0, dice.choice([0.2, 1.6, 1.6]))
    quick_exit = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
    with start(config, output, "--resume", ranks=ranks, threads=threads, env=quick_exit) as run:
        until(lambda: victim in run.ranks() or not run.running(), 0.002)
        time.sleep(delay)
        try:
            os.kill(run.ranks()[victim], signal.SIGKILL)
        except (KeyError, ProcessLookupError):
            run.end(0)
            return False
        until(lambda: not run.ranks())
        # With all ranks gone, mpirun 4.1 can deadlock if one died while connecting to it.
        with contextlib.suppress(subprocess.TimeoutExpired):
            run.process.wait(10)
        return run.process.returncode != 0


@pytest.mark.parametrize("study", ["medium", "ensembles"])
def test_ranks_killed_at_random_moments(request, study, output):
    study = request.getfixturevalue(study)
    dice = random.Random(SEED)
    kills = files = saved = 0
    while kills < KILLS:
        if run_and_kill(study.config, output, dice):
            kills += 1
            if saved or output.exists():
                before, saved = saved, progress(output)[0]
                assert saved >= before
                assert_finished_cases_match(output, study.complete)
        else:
            assert_same_bits(output, study.complete)
            output.unlink()
            files, saved = files + 1, 0
    assert_completes(study, output)
    print(f"{kills} kills, {files + 1} completed files")


def traced(study, output, log, *tracing):
    return call("strace", "-o", log, *tracing, BINARY, "run", study.config, "-o", output,
                "--resume", "--threads", 1, expect=None)


def logged_calls(log):
    return [line.partition("(")[0] for line in log.read_text().splitlines() if "(" in line]


def kill_before(name, number, study, output, log):
    """How the saves are batched varies. If a run makes fewer calls, its last one is aimed at."""
    while True:
        done = traced(study, output, log, "-e", f"trace={name}",
                      "-e", f"inject={name}:signal=KILL:when={number}")
        if done.returncode == -signal.SIGKILL:
            return
        made = logged_calls(log).count(name)
        assert done.returncode == 0 and 0 < made < number, done.stdout
        assert_same_bits(output, study.complete)
        output.unlink()
        number = made


@needs("strace")
@pytest.mark.parametrize("study", ["small", "small_ensembles"])
def test_the_writer_killed_before_a_chosen_system_call(request, study, output, tmp_path):
    """Reaches what a timer seldom hits: the file's creation, each sync and the final statistics."""
    study, log = request.getfixturevalue(study), tmp_path / "calls"
    done = traced(study, output, log, "-e", "trace=/^(pwrite|rename|link|f.*sync|ftruncate|falloc)")
    if "ptrace" in done.stdout.lower():
        pytest.skip("strace may not trace here")
    output.unlink()
    calls = logged_calls(log)
    moments = [(name, calls[:index + 1].count(name)) for index, name in enumerate(calls)]
    writes = [moment for moment in moments if moment[0].startswith("pwrite")]
    assert writes
    chosen = random.Random(SEED).sample(writes, min(KILLS, len(writes)))
    chosen += [moment for moment in moments if moment not in writes] + writes[-30::6] + writes[-1:]
    for name, number in chosen:
        kill_before(name, number, study, output, log)
        if output.exists():
            assert_finished_cases_match(output, study.complete)
        assert_completes(study, output)
    print(f"{len(chosen)} kills among {len(moments)} calls")


def peak_memory(pid):
    (line,) = [line for line in open(f"/proc/{pid}/status") if line.startswith("VmHWM")]
    return 1024 * int(line.split()[1])


def test_a_billion_members_of_one_point_keep_what_was_saved(output, tmp_path):
    config = write_config(tmp_path / "billion.yaml", {
        "model": "cup", "parameters": {"duration": 1}, "sample": {
            "method": "random", "count": 1e9, "reduce": "on",
            "ranges": {"initial_die_angle": {"from": 0, "to": 1}}}})
    saved = 0
    for ranks in (3, None, 2):
        with start(config, output, "--resume", ranks=ranks) as run:
            until(lambda: not run.running()
                  or output.exists() and progress(output)[0] > saved + 100000, 0.1)
            assert run.running(), run.text()
            seen = progress(output)[0]
            assert max(map(peak_memory, run.ranks().values())) < 150e6
        saved = progress(output)[0]
        assert saved >= seen and output.stat().st_size < 10e6


def test_a_torn_checkpoint_gives_way_to_the_other(ensembles, output):
    with start(ensembles.config, output) as run:
        until(lambda: not run.running() or output.exists() and progress(output)[0], 0.05)
        run.process.send_signal(signal.SIGTERM)
        run.end(None)
    with h5py.File(output, "r+") as file:
        checkpoint = file["one/members/checkpoint"]
        halves = checkpoint[()].reshape(2, -1)
        newer = halves[:, 16:24].copy().view("u8").argmax()
        checkpoint[newer * halves.shape[1] + 900] ^= 1
    assert_completes(ensembles, output)
