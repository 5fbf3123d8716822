"""Closed, full and unread standard streams: no message lands in a file, and no loss is silent."""

import os
import shutil
import subprocess
import sys

import h5py
import pytest

from support import BINARY, ROOT, assert_same_bits, command, environment, read, write_config
from system.running import TIME_LIMITS, progress

CLOSED = [">&-", "2>&-", "<&- >&-", "<&- 2>&-", ">&- 2>&-", "<&- >&- 2>&-"]
PLOT = [sys.executable, "-m", "rollsweep"]
LOCAL = ROOT / "jobs" / "local.sh"
BUILT = {"ROLLSWEEP": str(BINARY), "ROLLSWEEP_APT": "no", "PYTHON": sys.executable}


def redirected(words, redirections, expect, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **env):
    done = subprocess.run(["sh", "-c", f'exec "$@" {redirections}', "sh", *map(str, words)],
                          env=environment(PYTHONPATH=str(ROOT / "analysis"), **env), text=True,
                          stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, timeout=300)
    assert done.returncode == expect, done.stderr
    return done


@pytest.fixture
def unread_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.fixture
def unfinished(small, output):
    """Resuming it prints to both streams: the other build gets a warning."""
    shutil.copy(small.complete, output)
    with h5py.File(output, "r+") as file:
        file["ball/status"][0] = 0
        file.attrs["build_id"] = "other"
    return output


@pytest.mark.parametrize("closed", CLOSED)
def test_a_resume_with_closed_streams(small, unfinished, closed):
    redirected(command("run", small.config, "-o", unfinished, "--resume"), closed, 0)
    assert_same_bits(unfinished, small.complete)


def test_ranks_with_closed_streams(small, unfinished):
    *launcher, program = command(ranks=2)
    redirected([*launcher, "sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", program, "run", small.config,
                "-o", unfinished, "--resume"], "", 0)
    assert_same_bits(unfinished, small.complete)


@pytest.mark.parametrize("closed", CLOSED)
def test_a_refusal_with_closed_streams_changes_nothing(small, unfinished, closed):
    before = unfinished.read_bytes()
    redirected(command("run", small.config, "-o", unfinished, "--resume", "--set", "duration=3"),
               closed, 2)
    assert unfinished.read_bytes() == before


@pytest.mark.parametrize("closed", CLOSED)
def test_a_table_and_its_replay_with_closed_streams(tmp_path, output, closed):
    (tmp_path / "cases.csv").write_text("gravity\n1\n2\n3\n")
    config = write_config(tmp_path / "c.yaml", {
        "model": "ball", "parameters": {"duration": 0.1}, "sample": {"table": "cases.csv"}})
    redirected(command("run", config, "-o", output), closed, 0, ROLLSWEEP_PROGRESS="bar")
    results = read(output, "ball")
    assert results["gravity"].tolist() == [1, 2, 3] and results["status"].tolist() == [1] * 3
    redirected(command("replay", output, "--case", 2, "-o", tmp_path / "one.h5"), closed, 0)
    assert read(tmp_path / "one.h5", "ball")["final_x"] == results["final_x"][2]


@pytest.mark.parametrize("redirection, cause", [(">/dev/full", "No space"), (">&-", "closed")])
@pytest.mark.parametrize("line", ["--help", "--version", "describe", "describe --markdown",
                                  "check CONFIG", "status FILE", "status FILE --count"])
def test_lost_output_is_a_failure(small, line, redirection, cause):
    words = [{"CONFIG": small.config, "FILE": small.complete}.get(w, w) for w in line.split()]
    message = redirected(command(*words), redirection, 1).stderr
    assert "standard output" in message and cause in message and message.count("\n") == 1


def test_a_full_log_fails_a_run_only_after_its_work(small, output):
    run = command("run", small.config, "-o", output, "--resume")
    assert "No space left on device; the results file is complete" in redirected(
        run, ">/dev/full", 1).stderr
    assert_same_bits(output, small.complete)
    redirected([*run, "--quiet"], ">/dev/full", 0)


def test_a_stopped_run_with_a_full_log_is_still_resumable(endless, output):
    run = command("run", endless, "-o", output, "--time-limit")
    for limit in TIME_LIMITS:
        message = redirected([*run, limit], ">/dev/full", 3).stderr
        if output.exists():
            break
    assert "standard output" in message and "--resume" in message and progress(output)[1] == 8


def test_an_unread_log_does_not_spoil_a_run(small, unfinished, unread_pipe):
    redirected(command("run", small.config, "-o", unfinished, "--resume"), "", 0,
               stdout=unread_pipe, stderr=unread_pipe)
    assert_same_bits(unfinished, small.complete)


@pytest.mark.parametrize("redirection, unbuffered", [(">/dev/full", ""), (">/dev/full", "1"),
                                                     ("<&- >&-", "")])
@pytest.mark.parametrize("exporting", [False, True])
def test_the_plotter_fails_when_its_output_is_lost(small, redirection, unbuffered, exporting):
    words = ["export", small.complete, "-o", "-"] if exporting else ["--help"]
    message = redirected([*PLOT, *words], redirection, 1, PYTHONUNBUFFERED=unbuffered).stderr
    assert "cannot write to standard output" in message and message.count("\n") == 1


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_the_plotter_keeps_its_messages_out_of_its_output(small, redirection):
    words = ["export", small.complete, "-o", "-", "-r", "nothing"]
    assert redirected([*PLOT, *words], redirection, 2).stdout == ""


def test_the_plotter_needs_no_log(small, output):
    table = output.with_suffix(".csv")
    redirected([*PLOT, "export", small.complete, "-o", table], "<&- 2>&-", 0)
    assert len(table.read_text().splitlines()) == 1 + progress(small.complete)[1]


@pytest.mark.parametrize("redirection, status", [("<&- >&- 2>&-", 0), ("2>&1", 0),
                                                 (">/dev/full", 1)])
def test_the_local_script_finishes_without_a_log(small, unfinished, unread_pipe, redirection,
                                                 status):
    done = redirected([LOCAL, small.config, "-o", unfinished], redirection, status,
                      stdout=unread_pipe, **BUILT)
    assert_same_bits(unfinished, small.complete)
    assert unfinished.with_suffix(".html").exists()
    assert ("the work is complete" in done.stderr) == bool(status)


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", ""])
def test_the_local_script_keeps_its_status_without_a_log(unread_pipe, redirection):
    redirected([LOCAL, "typo.yaml"], redirection, 2, stderr=unread_pipe, **BUILT)


@pytest.mark.parametrize("redirection", ["", "2>&1"])
def test_the_launcher_outlasts_unread_lines(small, output, tmp_path, unread_pipe, redirection):
    program = tmp_path / "program"
    program.write_text('#!/bin/sh\nfor n in $(seq 30); do echo $n; echo $n >&2; sleep 0.02; done\n'
                       f'exec "{BINARY}" "$@"\n')
    program.chmod(0o755)
    redirected([LOCAL, small.config, "-o", output], redirection, 0, stdout=unread_pipe,
               **{**BUILT, "ROLLSWEEP": str(program), "PYTHON": "false"})
    assert_same_bits(output, small.complete)
