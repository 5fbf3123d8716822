"""The whole program around tests/models/large.c, a model that is built at run time."""

import re
import shutil

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import support
from support import assert_same_bits, read, rollsweep, write_config

NAMES = [f"in{i:03}_with_a_name_so_long_that_sixteen_fill_more_than_a_kilobyte" for i in range(400)]
AXES, COLUMNS = NAMES[384:], NAMES[:200]
TABLE = np.random.default_rng(1).random((7, len(COLUMNS)))
GROWN = {"LARGE_GROWN": "1"}


def study(**first):
    return {"sweeps": {
        "grid": {"model": "large",
                 "trajectories": {"cases": 3, "rows004": 5, **first.pop("rows", {})},
                 "parameters": {"tag": 1, NAMES[300]: 3, **{name: [2] for name in AXES[:-2]},
                                AXES[-2]: [1, 2, 3], AXES[-1]: [4, 6, 5], **first}},
        "table": {"model": "large", "parameters": {"tag": 2}, "sample": {"table": "cases.csv"}},
        "sample": {"model": "large", "parameters": {"tag": 3}, "trajectories": {"cases": 0},
                   "sample": {"method": "sobol", "count": 300, "ranges": {
                       name: {"from": 1, "to": 2} for name in NAMES[360:]}}},
    }}


@pytest.fixture(scope="module", autouse=True)
def program():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(support, "BINARY", support.BUILD / "rollsweep_large")
        yield


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    np.savetxt(folder / "cases.csv", TABLE, delimiter=",", header=",".join(COLUMNS), comments="")
    return write_config(folder / "study.yaml", study())


@pytest.fixture(scope="module")
def complete(program, config):
    rollsweep("run", config, "-o", config.with_suffix(".h5"), "--threads", 1)
    return config.with_suffix(".h5")


@pytest.fixture
def partial(complete, tmp_path):
    path = shutil.copy(complete, tmp_path / "partial.h5")
    with h5py.File(path, "r+") as file:
        for name in ("grid", "table", "sample"):
            for dataset in ("status", "out000", "out399"):
                values = file[name][dataset][()]
                values.flat[::2] = 0
                file[name][dataset][...] = values
        file["grid/trajectories/mark000"][...] = file["grid/trajectories/mark199"][...] = 0
    return path


def test_every_parameter_reaches_its_result(complete):
    grid, table, sample = (read(complete, name) for name in ("grid", "table", "sample"))
    assert all((sweep["status"] == 1).all() for sweep in (grid, table, sample))
    assert_array_equal(grid["out399"].ravel(), 400 * np.tile([4, 6, 5], 3))
    assert_array_equal(grid["out300"], 301 * 3)
    for i in range(400):
        assert_array_equal(table[f"out{i:03}"], (i + 1) * (TABLE[:, i] if i < 200 else 0.5))
        assert_array_equal(sample[f"out{i:03}"], (i + 1) * sample.get(NAMES[i], 0.5))
    assert_array_equal(read(complete, "grid/trajectories")["mark199"], [100 + np.arange(5)] * 3)


def test_long_lists_of_names_are_whole(complete):
    with h5py.File(complete) as file:
        assert file["grid"].attrs["axes"].split() == AXES
        assert file["table/out399"].attrs["coordinates"].split() == COLUMNS
    assert len(" ".join(AXES)) > 1024


@pytest.mark.parametrize("ranks", [None, 3])
def test_it_resumes(config, complete, partial, ranks):
    rollsweep("run", config, "-o", partial, "--resume", "--threads", 2, ranks=ranks)
    assert_same_bits(partial, complete)


def test_the_order_of_the_last_axes_counts(config, partial):
    other = study()
    parameters = other["sweeps"]["grid"]["parameters"]
    parameters[AXES[-2]] = parameters.pop(AXES[-2])
    other = write_config(config.with_name("swapped.yaml"), other)
    done = rollsweep("run", other, "-o", partial, "--resume", expect=2)
    assert "order of the axes" in done.stderr


@pytest.mark.parametrize("name", ["grid", "table", "sample"])
def test_replay_finds_every_parameter(complete, tmp_path, name):
    rollsweep("replay", complete, "--sweep", name, "--case", 5, "-o", tmp_path / "one.h5")
    one, stored = read(tmp_path / "one.h5", name), read(complete, name)
    assert [one[f"out{i:03}"] for i in range(400)] == [
        stored[f"out{i:03}"].flat[5] for i in range(400)]


def test_describe_and_check_know_its_size(config, complete):
    described = rollsweep("describe").stdout
    assert all(name in described for name in (*NAMES, "out399", "mark199"))
    size = re.search(r"file size: about ([\d.]+) MB", rollsweep("check", config).stdout)
    assert 1 <= float(size[1]) * 1e6 / complete.stat().st_size < 1.5


def test_a_grown_model_resumes_and_adds_nothing(config, complete, partial):
    done = rollsweep("run", config, "-o", partial, "--resume", env=GROWN)
    assert "new_result, trajectories/new_mark, trajectories/new_entry" in done.stderr
    assert_same_bits(partial, complete)


def test_a_grown_model_replays_with_the_default(complete, tmp_path):
    rollsweep("replay", complete, "--sweep", "grid", "--worst", "-o", tmp_path / "1.h5", env=GROWN)
    one = read(tmp_path / "1.h5", "grid")
    assert (one["new_result"], one["out399"]) == (1, 400 * 6)
    assert_array_equal(read(tmp_path / "1.h5", "grid/trajectories")["new_entry"], [[-1, -1]])


@pytest.mark.parametrize("change, said", [
    ({"gain": 1}, None),
    ({"gain": 2}, "gain is 2 in the config, but the file lacks it, which means its default, 1"),
    ({"rows": {"new_rows": 9}}, "new_rows is 9 in the config, but the file lacks"),
])
def test_what_is_new_must_have_its_default(config, partial, change, said):
    other, before = write_config(config.with_name("c.yaml"), study(**change)), partial.read_bytes()
    done = rollsweep("run", other, "-o", partial, "--resume", env=GROWN, expect=2 if said else 0)
    assert not said or (said in done.stderr and partial.read_bytes() == before)
