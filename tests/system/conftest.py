"""Configs, and the results of uninterrupted runs to compare with."""

from collections import namedtuple

import pytest

from support import rollsweep, write_config
from system import running

Study = namedtuple("Study", "config complete")


def computed(folders, config):
    folder = folders.mktemp("study")
    study = Study(write_config(folder / "a study.yaml", config), folder / "complete.h5")
    rollsweep("run", study.config, "-o", study.complete)
    return study


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    return computed(tmp_path_factory, running.SMALL)


@pytest.fixture(scope="session")
def medium(tmp_path_factory):
    return computed(tmp_path_factory, running.MEDIUM)


@pytest.fixture(scope="session")
def throws(tmp_path_factory):
    return computed(tmp_path_factory, running.THROWS)


@pytest.fixture(scope="session")
def small_ensembles(tmp_path_factory):
    return computed(tmp_path_factory, running.ensembles(5))


@pytest.fixture(scope="session")
def ensembles(tmp_path_factory):
    return computed(tmp_path_factory, running.ensembles(1200))  # a few seconds on one core


@pytest.fixture
def endless(tmp_path):
    return write_config(tmp_path / "endless.yaml", running.ENDLESS)


@pytest.fixture
def output(tmp_path):
    """A path in an empty folder, with a space in both names."""
    (tmp_path / "my results").mkdir()
    return tmp_path / "my results" / "out put.h5"
