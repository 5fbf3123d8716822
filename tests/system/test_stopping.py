"""Signals and time limits stop a run in the middle of long cases, with finished work saved."""

import os
import signal

import pytest

from support import assert_same_bits, read, rollsweep, write_config
from system.running import ENDLESS, TIME_LIMITS, finished, progress, runs, start, until

SIGNALS = [signal.SIGUSR1, signal.SIGTERM, signal.SIGINT]


def assert_stopped_cleanly(output):
    assert read(output, "ball")["status"].tolist() == [[1] * 4, [0] * 4]
    assert read(output, "ball/statistics")["count_pending"] == 4
    assert runs(output)[-1]["end_time"]


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize("ranks, victim", [(None, 0), (3, 2)])
def test_a_signal_to_one_rank_stops_all(endless, output, number, ranks, victim):
    with start(endless, output, ranks=ranks) as run:
        run.await_saved(output, 4)
        os.kill(run.ranks()[victim], number)
        run.end(3)
        assert "--resume" in run.text()
    assert_stopped_cleanly(output)


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_to_mpirun(endless, output, number):
    """After SIGTERM and SIGINT, mpirun would by default allow just a second for saving."""
    grace = {"OMPI_MCA_odls_base_sigkill_timeout": "1" if number == signal.SIGUSR1 else "5"}
    with start(endless, output, ranks=2, threads=2, env=grace) as run:
        run.await_saved(output, 4)
        run.process.send_signal(number)
        run.end(3 if number == signal.SIGUSR1 else None)
    assert_stopped_cleanly(output)


def test_repeated_signals_are_harmless(endless, output):
    """Slurm and mpirun between them deliver some signals twice."""
    with start(endless, output) as run:
        run.await_saved(output, 4)
        until(lambda: run.process.send_signal(signal.SIGUSR1) or not run.running(), 0.001)
        run.end(3)
    assert_stopped_cleanly(output)


def test_a_frozen_rank_does_not_keep_the_others_from_stopping(endless, output):
    """As when a node hangs."""
    with start(endless, output, ranks=2) as run:
        run.await_saved(output, 4)
        pids = run.ranks()
        os.kill(pids[1], signal.SIGSTOP)
        os.kill(pids[0], signal.SIGUSR1)
        run.end(3)
        assert "no longer answer" in run.text()
    assert_stopped_cleanly(output)


LONG_CASES = {
    **{name: {"model": "ball", "parameters": {"integrator": name}}
       for name in ("native", "rk8pd", "msbdf")},
    "bouncing": {"model": "cup", "parameters": {}},
    "resting": {"model": "cup", "parameters": {"restitution": 0.3}},
}


def run_limited(config, output, got_going, ranks=None):
    for limit in TIME_LIMITS:
        done = rollsweep("run", config, "-o", output, "--overwrite", "--time-limit", limit,
                         ranks=ranks, expect=3)
        assert "time limit" in done.stderr
        if got_going():
            return


@pytest.mark.parametrize("kind", LONG_CASES)
def test_the_time_limit_interrupts_a_case(tmp_path, output, kind):
    config = LONG_CASES[kind]
    parameters = {**config["parameters"], "duration": 1e9, "max_steps": 1e12}
    path = write_config(tmp_path / "c.yaml", {**config, "parameters": parameters})
    run_limited(path, output, output.exists)
    assert progress(output) == (0, 1)


def test_the_time_limit_holds_across_ranks(endless, output):
    run_limited(endless, output, lambda: finished(output) == 4, ranks=2)
    assert_stopped_cleanly(output)


def test_a_generous_time_limit_changes_nothing(sweep, small):
    assert_same_bits(sweep(small.config, "--time-limit", 3600), small.complete)


@pytest.mark.parametrize("ranks", [None, 2])
def test_quick_cases_are_saved_beside_an_endless_one(tmp_path, output, ranks):
    """Neither a thread's nor a rank's finished work waits for the case that it is busy with."""
    durations = [0.01 * (index + 1) for index in range(40)]
    durations[20] = 1e9
    config = {**ENDLESS, "parameters": {"duration": durations, "max_steps": 1e12}}
    with start(write_config(tmp_path / "c.yaml", config), output, ranks=ranks) as run:
        run.await_saved(output, 39)
    assert finished(output) == 39
    assert "39 of 40" in rollsweep("status", output).stdout
