"""Curves travel with a sweep: to other ranks, into the file, and through resume, reuse, replay."""

import re

import h5py
import numpy as np
import pytest
import xarray
from numpy.testing import assert_array_equal

from support import assert_same_bits, read, rollsweep, write_config

X = np.linspace(-30, 30, 121)
HILLS = {"table": "hills.csv"}
ROUGH = {"iso8608": "A", "length": 20, "seed": 4}


def write_hills(folder, height=0.05):
    np.savetxt(folder / "hills.csv", np.c_[X, height * np.cos(X)], "%.17g", ",", header="x,y",
               comments="")


def ball(curves, chosen, **more):
    return {"model": "ball", "curves": curves, "trajectories": {"cases": 0}, **more, "parameters": {
        "street_curve": chosen, "street_amplitude": 0, "street_bowl": 0, "ball_radius": 0.1,
        "observer_mass": 0, "duration": 0.3, "initial_u3": [5, 10, 15]}}


BOTH = ball({"hills": HILLS, "rough": ROUGH}, ["none", "hills", "rough"])


@pytest.fixture(autouse=True)
def hills(tmp_path):
    write_hills(tmp_path)


def test_every_rank_has_the_curves_of_each_sweep(sweep):
    config = {"sweeps": {"a": BOTH, "b": BOTH, "plain": {"model": "cup"},
                         "c": ball({"rough": {**ROUGH, "seed": 5}, "hills": HILLS}, "rough")}}
    options = "--threads", 1, "--set", "gravity={from: 1, to: 40, count: 40}"
    alone = sweep(config, *options)
    assert_same_bits(sweep(config, *options, ranks=3), alone)
    assert (read(alone, "c")["status"] == 1).all()


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_the_file_has_the_points(sweep, engine):
    with xarray.open_dataset(sweep(BOTH), group="ball/curves/hills", engine=engine) as curve:
        assert_array_equal(curve.y, 0.05 * np.cos(X))
        assert_array_equal(curve.x, X)


def test_a_replay_needs_no_table(sweep, tmp_path):
    path, replayed = sweep(BOTH), tmp_path / "replay.h5"
    (tmp_path / "hills.csv").unlink()
    stored = read(path, "ball")["final_x"]
    assert np.unique(stored).size == 9
    rollsweep("replay", path, "--case", 4, "-o", replayed)
    assert read(replayed, "ball")["final_x"] == stored[1, 1]
    rollsweep("replay", replayed, "--case", 0, "--set", "street_curve=rough", "--rows",
              "street_points=77", "-o", tmp_path / "other.h5")
    assert read(tmp_path / "other.h5", "ball")["final_x"] == stored[2, 1]
    assert read(tmp_path / "other.h5", "ball/trajectories")["street_x"].shape == (1, 77)
    for rows, said in [("streets=5", "allowed: street_points=N, contacts=N"),
                       ("street_points=1", "out of range"), ('street_points=3"\n', "number")]:
        assert said in rollsweep("replay", path, "--case", 0, "--rows", rows, "-o",
                                 tmp_path / "no.h5", expect=2).stderr


def test_a_resume_notices_one_changed_bit(sweep, forget, tmp_path):
    whole, path = sweep(BOTH), sweep(BOTH)
    assert forget(path, "ball", 1)
    config = path.with_suffix(".yaml")
    write_hills(tmp_path, np.nextafter(0.05, 1))
    said = rollsweep("run", config, "-o", path, "--resume", expect=2).stderr
    assert re.search("curve.hills is '121 points from -30 to 30.* in the config, but", said)
    write_hills(tmp_path)
    write_config(config, {**BOTH, "curves": {"rough": ROUGH, "hills": HILLS}})
    rollsweep("run", config, "-o", path, "--resume")
    assert_same_bits(path, whole)


def test_changed_points_are_damage_to_all_but_the_status_which_reads_none(sweep, tmp_path):
    path, other = sweep(BOTH), tmp_path / "other.h5"
    config, summary = path.with_suffix(".yaml"), rollsweep("status", path).stdout
    assert re.search("worst case .*street_curve=(none|hills|rough)", summary)
    with h5py.File(path, "r+") as file:
        file["ball/curves/hills/y"][7] = 0
    for words in [("replay", path, "--case", 4, "-o", other),
                  ("run", config, "-o", path, "--resume"),
                  ("run", config, "-o", other, "--reuse", path)]:
        assert "damaged: cannot read ball/curves/hills" in rollsweep(*words, expect=2).stderr
    assert rollsweep("status", path).stdout == summary


def test_reuse_knows_a_curve_by_its_points(sweep, tmp_path):
    def reused(config, old):
        fresh = sweep(config)
        output = fresh.with_suffix(".again")
        said = rollsweep("run", fresh.with_suffix(".yaml"), "-o", output, "--reuse", old).stdout
        assert_same_bits(output, fresh)
        return re.search("^reused (.*?) from [^:\n]*(.*)", said, re.M).groups()

    old = sweep(BOTH)
    renamed = ball({"new": {**ROUGH, "seed": 5}, "hills": ROUGH, "bumps": HILLS},
                   ["new", "bumps", "hills"])
    assert reused(renamed, old) == ("6 cases", "")
    one = ball({"hills": HILLS}, "hills")
    called = ball({"hills": HILLS}, "none", measure={"results": {"under": "max(hills(x))"}})
    old_one, old_called = sweep(one), sweep(called)
    wider = {**called, "curves": {"rough": ROUGH, "hills": HILLS}}
    assert reused(wider, old_called)[0] == "3 cases"
    write_hills(tmp_path, 0.06)
    assert reused(one, old_one) == ("0 cases", ": street_curve is hills in the config, but "
                                    "another curve of that name in the file")
    assert reused(called, old_called)[0] == "0 cases"
