"""Fixtures shared by the Python tests."""

import itertools
import os
import re
import shlex
import tempfile

import pytest

from rollsweep import cli
from support import BINARY, ENVIRONMENT, ROOT, rollsweep, write_config
from system.running import call


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A group stays on one worker. Started last, it would keep all others waiting."""
    items.sort(key=lambda item: not item.get_closest_marker("xdist_group"))


@pytest.fixture(scope="session", autouse=True)
def launcher_folder():
    """One for each worker: an mpirun that ends removes the folder that another is starting in."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMPI_MCA_orte_tmpdir_base", folder)
        yield


@pytest.fixture(scope="session")
def interrupter(tmp_path_factory):
    """The library of system/interrupt.c."""
    library = tmp_path_factory.mktemp("interrupter") / "interrupt.so"
    call("mpicc", "-D_GNU_SOURCE", "-shared", "-fPIC", ROOT / "tests/system/interrupt.c",
         "-o", library)
    return library


@pytest.fixture(scope="session", autouse=True)
def model_cache(tmp_path_factory):
    """One cache of compiled models for the session and all its workers, never the user's own."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        yield folder


@pytest.fixture
def sweep(tmp_path):
    """Runs a config (a dict, YAML text or a path) and gives the path of its results file."""
    numbers = itertools.count()

    def run(config, *options, **how):
        output = tmp_path / f"sweep{next(numbers)}.h5"
        path = write_config(output.with_suffix(".yaml"), config)
        rollsweep("run", path, "-o", output, *options, **how)
        return output

    return run


@pytest.fixture
def plot_as_advised(monkeypatch):
    """Runs the `rollsweep-plot` lines in a config's comments, in the folder of its results."""
    def plot(config, folder):
        monkeypatch.chdir(folder)
        for variable, value in {**ENVIRONMENT, "ROLLSWEEP": str(BINARY)}.items():
            monkeypatch.setenv(variable, value)
        lines = re.findall(r"^# +rollsweep-plot (.*)", config.read_text(), re.M)
        assert lines
        for line in lines:
            assert cli.main([*shlex.split(line), "--dpi", "20"]) == 0

    return plot
