"""Fixtures shared by the Python tests."""

import itertools

import pytest

from support import rollsweep, write_config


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
