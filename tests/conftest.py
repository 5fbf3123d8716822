"""Fixtures shared by the Python tests."""

import itertools
import os

import pytest

from support import rollsweep, write_config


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
