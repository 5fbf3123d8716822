import h5py
import numpy as np
import pytest

from support import rollsweep, write_config


@pytest.fixture
def refusal(tmp_path):
    """Asserts that a config is refused with one line and nothing written; gives the line."""

    def run(config, *options, **how):
        path = write_config(tmp_path / "bad.yaml", config)
        before = set(tmp_path.iterdir())
        done = rollsweep("run", path, "-o", tmp_path / "bad.h5", *options, expect=2, **how)
        assert set(tmp_path.iterdir()) == before and done.stdout == ""
        lines = done.stderr.splitlines()
        if how.get("ranks"):
            lines = [line for line in lines if line.startswith("rollsweep:")]
        assert len(lines) == 1
        return lines[0]

    return run


@pytest.fixture
def forget():
    """Makes a random half of a sweep's cases pending, with wrong values, as a kill may."""

    def run(path, group, seed):
        with h5py.File(path, "r+") as file:
            status = file[group]["status"]
            lost = np.random.default_rng(seed).random(status.shape) < 0.5
            status[...] = np.where(lost, 0, status[()])
            errors = file[group]["energy_error_max"]
            errors[...] = np.where(lost, 7, errors[()])
        return int(lost.sum())

    return run
