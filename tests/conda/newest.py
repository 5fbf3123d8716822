"""What run.sh runs inside a conda environment. The file's name keeps it out of tests/run.sh."""

import os
import re
import signal
import sys

import pytest
import xarray

from own.compiling import CONFIG, DECAY, assert_decayed
from support import BINARY, ROOT, assert_same_bits, rollsweep, write_config
from system.running import Background, call, finished, progress, runs, study, until

LOCAL = ROOT / "jobs" / "local.sh"
TWO_RANKS = {"ROLLSWEEP_RANKS": "2"}


@pytest.fixture(scope="module", autouse=True)
def quick_start(tmp_path_factory):
    """Builds the program too."""
    folder = tmp_path_factory.mktemp("quick start")
    call(LOCAL, env=TWO_RANKS, cwd=folder)
    return folder


def test_the_libraries_are_the_environments():
    libraries = re.findall(r"lib(hdf5|mpi|gsl|yaml|sleef)\S* => (\S+)", call("ldd", BINARY).stdout)
    assert {name for name, _ in libraries} == {"hdf5", "mpi", "gsl", "yaml", "sleef"}
    assert [path for _, path in libraries if not path.startswith(sys.prefix)] == []


def test_the_quick_start(quick_start):
    output = quick_start / "quickstart.h5"
    done, total = progress(output)
    assert done == total > 0
    assert runs(output)[0]["ranks"] == 2
    assert "Worst cases" in (quick_start / "quickstart.html").read_text()
    with xarray.open_dataset(output, group="ball") as ball:
        assert "street_amplitude" in ball.final_x.dims and (ball.status == 1).any()


def test_a_stop_and_a_resume(tmp_path):
    config = write_config(tmp_path / "study.yaml", study(3000))
    output, whole = tmp_path / "study.h5", tmp_path / "whole.h5"
    with Background([LOCAL, config], env=TWO_RANKS, cwd=tmp_path) as run:
        until(lambda: finished(output) or not run.running())
        os.killpg(run.process.pid, signal.SIGINT)
        run.end(3)
    done, total = progress(output)
    assert 0 < done < total and runs(output)[0]["end_time"]
    call(LOCAL, config, env=TWO_RANKS, cwd=tmp_path)
    assert [run["cases"] for run in runs(output)] == [done, total - done]
    rollsweep("run", config, "-o", whole)
    assert_same_bits(output, whole)


def test_a_model_file(tmp_path):
    """The environment's compiler and SLEEF serve it."""
    write_config(tmp_path / "decay.yaml", DECAY)
    call(LOCAL, write_config(tmp_path / "study.yaml", CONFIG),
         "--set", "integrator=[native, msbdf]", env=TWO_RANKS, cwd=tmp_path)
    assert_decayed(tmp_path / "study.h5")


def test_bad_input_keeps_its_exit_status(tmp_path):
    config = write_config(tmp_path / "study.yaml", "model: ball")
    assert "gravity" in call(LOCAL, config, "--set", "gravity=-1", env=TWO_RANKS, cwd=tmp_path,
                             expect=2).stdout


def test_a_config_in_utf16(tmp_path):
    """It goes through iconv, of which conda has its own."""
    (tmp_path / "wide.yaml").write_text("model: cup", encoding="utf-16")
    assert "cup" in rollsweep("check", tmp_path / "wide.yaml").stdout
