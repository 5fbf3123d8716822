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


def test_overwrite_replaces_the_report_and_no_other_page(small, tmp_path):
    output, mine, others, report = (tmp_path / f"R&D's <1>{end}"
                                    for end in (".h5", ".html", "-2.html", "-3.html"))
    shutil.copy(small.complete, output)
    mine.write_text("my own page")
    shutil.copystat(output, mine)
    others.write_text("<title>rollsweep report: another.h5</title>\n")
    for duration in (1.25, 1.75):
        text = call(LOCAL, small.config, "-o", output, "--overwrite", "--set",
                    f"duration={duration}", env=BUILT).stdout
        assert text.splitlines()[-1] == f"report: {report}"
        assert f"duration={duration}" in report.read_text()
        output.touch()
    assert mine.read_text() == "my own page" and "another.h5" in others.read_text()
    assert len(list(tmp_path.glob("*.html"))) == 3


def test_a_page_saved_during_the_run_is_kept(small, tmp_path):
    program = tmp_path / "program"
    program.write_text(f'#!/bin/sh\n[ $1 != run ] || echo mine >s.html\nexec "{BINARY}" "$@"\n')
    program.chmod(0o755)
    call(LOCAL, small.config, "-o", "s.h5", env={**BUILT, "ROLLSWEEP": "./program"}, cwd=tmp_path)
    assert (tmp_path / "s.html").read_text() == "mine\n" and (tmp_path / "s-2.html").exists()


@pytest.mark.parametrize("arguments, stem", [(["./-s.yaml"], "-s"),
                                             (["-o=-t u.h5", "--", "-s.yaml"], "-t u")])
def test_names_that_start_with_a_dash(small, tmp_path, arguments, stem):
    shutil.copy(small.config, tmp_path / "-s.yaml")
    (tmp_path / "-site.sh").touch()
    (tmp_path / "-program").symlink_to(BINARY)
    call(LOCAL, *arguments, cwd=tmp_path,
         env={**BUILT, "ROLLSWEEP_SITE": "-site.sh", "ROLLSWEEP": "./-program"})
    assert_same_bits(tmp_path / f"{stem}.h5", small.complete)
    assert (tmp_path / f"{stem}.html").exists()


@pytest.mark.parametrize("arguments", [["-o", ""], ["--output="], [""], ["--resume"], ["-s.h5"]])
def test_a_doubtful_command_overwrites_nothing(small, tmp_path, arguments):
    (tmp_path / "a study.h5").write_text("earlier")
    call(LOCAL, small.config, "--overwrite", *arguments, env=BUILT, cwd=tmp_path, expect=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_an_unknown_mpirun_is_refused(small, output, tmp_path):
    (tmp_path / "mpirun").write_text("#!/bin/sh\necho Some MPI 1.0\n")
    (tmp_path / "mpirun").chmod(0o755)
    text = call(LOCAL, small.config, "-o", output, expect=2,
                env={**BUILT, "PATH": f"{tmp_path}:{os.environ['PATH']}"}).stdout
    assert "Open MPI or MPICH" in text and str(tmp_path / "mpirun") in text


@pytest.mark.parametrize("work, status", [('mpirun "$@"', 0), (":", 3)])
def test_a_launcher_that_dies_of_the_warning(small, output, tmp_path, work, status):
    """As mpirun does before it has ranks and after they have left. The old file is complete."""
    shutil.copy(small.complete, output)
    (tmp_path / "mpirun").write_text(f"""#!/bin/sh
PATH=${{PATH#*:}}
[ "$1" != --version ] || exec mpirun --version
{work}
kill -USR1 $PPID
exec sleep 600
""")
    (tmp_path / "mpirun").chmod(0o755)
    text = call(LOCAL, small.config, "-o", output, "--overwrite", expect=status,
                env={**NO_REPORT, "PATH": f"{tmp_path}:{os.environ['PATH']}"}).stdout
    assert ("to carry on" in text) == bool(status)
    assert_same_bits(output, small.complete)


def test_xarray_gets_an_engine(small, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\nsys.modules.update(h5netcdf=None, netCDF4=None)\n")
    text = call(LOCAL, small.config, env={**BUILT, "PYTHONPATH": str(tmp_path)},
                cwd=tmp_path).stdout
    assert "apt-get install python3-h5netcdf" in text and "report: " in text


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
