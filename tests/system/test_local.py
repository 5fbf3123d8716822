"""jobs/local.sh, from set-up to report."""

import contextlib
import os
import pty
import shutil
import signal
import sys
from pathlib import Path

import pytest

from support import BINARY, ROOT, assert_same_bits
from system.running import Background, call, finished, runs, until

LOCAL = ROOT / "jobs" / "local.sh"
BUILT = {"ROLLSWEEP": str(BINARY), "ROLLSWEEP_APT": "no", "PYTHON": sys.executable}
NO_REPORT = {**BUILT, "PYTHON": "false"}


def test_running_again_overwrites_nothing(small, tmp_path):
    mine, report = tmp_path / "a study.html", tmp_path / "a study-2.html"
    mine.write_text("my own page")
    for again in (False, True):
        text = call(LOCAL, small.config, env=BUILT, cwd=tmp_path).stdout
        assert text.splitlines()[-1] == f"report: {report}"
        assert ("--overwrite" in text) == again
    assert sum(run["cases"] for run in runs(tmp_path / "a study.h5")) == finished(small.complete)
    assert "duration" in call(LOCAL, small.config, "--set", "duration=1", env=BUILT, cwd=tmp_path,
                              expect=2).stdout
    assert_same_bits(tmp_path / "a study.h5", small.complete)
    assert mine.read_text() == "my own page"
    assert sorted(tmp_path.glob("*.html")) == [report, mine]


def test_options_reach_the_program_and_no_python_costs_only_the_report(small, output):
    output.write_text("an old file")
    text = call(LOCAL, small.config, "-o", output, "--overwrite", "--threads", 2,
                env={**NO_REPORT, "ROLLSWEEP_RANKS": "3", "OMPI_MCA_oob_tcp_if_include": ""}).stdout
    assert "python3-h5py" in text and "report:" not in text.splitlines()[-1]
    assert [(run["ranks"], run["threads"]) for run in runs(output)] == [(3, 2)]
    assert_same_bits(output, small.complete)


def test_a_terminal_shows_the_bar_and_ctrl_c_stops_cleanly(endless, output):
    keyboard, terminal = pty.openpty()
    os.set_blocking(keyboard, False)
    screen = bytearray()

    def shows(text):
        with contextlib.suppress(BlockingIOError):
            screen.extend(os.read(keyboard, 65536))
        return text in screen

    with Background([LOCAL, endless, "-o", output], env={**NO_REPORT, "TERM": "xterm"},
                    stdin=terminal, stdout=terminal, stderr=terminal) as run:
        until(lambda: shows(b"50%") and finished(output) == 4 or not run.running())
        assert run.running(), screen
        assert b"\r" in screen.replace(b"\r\n", b"")
        os.killpg(run.process.pid, signal.SIGINT)
        run.end(3)
        until(lambda: shows(b"same command"))
    os.close(keyboard)
    os.close(terminal)
    assert b"aborted" not in screen
    assert runs(output)[0]["end_time"]


@pytest.fixture
def bare_machine(tmp_path):
    """The environment of a machine with a shell's tools alone, and an apt that installs nothing."""
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in "cat dirname env flock grep id mkdir nproc realpath rm".split():
        (tools / name).symlink_to(shutil.which(name))
    for name, body in {"apt-get": 'echo "called apt-get $*"', "apt-cache": "echo 'Candidate: 1'",
                       "sudo": 'case $1 in -n) ;; *) exec "$@" ;; esac'}.items():
        (tools / name).write_text(f"#!/bin/sh\n{body}\n")
        (tools / name).chmod(0o755)
    return {"PATH": str(tools), "ROLLSWEEP_BUILD": str(tmp_path / "build"), "ROLLSWEEP": "",
            "ROLLSWEEP_APT": "yes", "ROLLSWEEP_SITE": "", "CC": ""}


@pytest.mark.parametrize("script", [LOCAL, ROOT / "tests" / "run.sh"])
def test_installing_is_announced_first(bare_machine, script):
    lines = call(script, env=bare_machine, expect=1).stdout.splitlines()
    assert "installing with apt" in lines[0] and "libgsl-dev" in lines[0]
    assert any(line.startswith("called") and "libgsl-dev" in line for line in lines)


@pytest.mark.parametrize("why", ["no apt", "forbidden"])
def test_what_cannot_be_installed_is_listed(bare_machine, why):
    if why == "no apt":
        Path(bare_machine["PATH"], "apt-get").unlink()
    else:
        bare_machine["ROLLSWEEP_APT"] = "no"
    text = call(LOCAL, env=bare_machine, expect=1).stdout
    assert "called" not in text
    assert all(word in text for word in ["GSL", "libhdf5-dev", "libopenmpi-dev", "site.sh"])


def test_a_folder_does_not_pass_for_a_python_module(small, tmp_path):
    (tmp_path / "plotly").mkdir()
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    python.chmod(0o755)
    text = call(LOCAL, small.config, env={**BUILT, "PYTHON": str(python), "PYTHONPATH": ""},
                cwd=tmp_path).stdout
    assert "python3-plotly" in text


def test_a_mistyped_config_is_noticed_before_any_set_up(bare_machine):
    assert call(LOCAL, "typo.yaml", env=bare_machine, expect=2).stdout.count("\n") == 1
