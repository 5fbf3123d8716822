"""Files with formulas, a measure, a threshold, or trajectories that start late or are thinned."""

import csv

import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal

import rollsweep
from analysis.conftest import Picture
from rollsweep.reading.results import ResultsFile
from rollsweep.reading.selection import Selection
from support import read


def rows(plot, *arguments):
    return list(csv.DictReader(plot("export", *arguments, "-o", "-").out.splitlines()))


def test_formulas_are_coordinates_over_their_own_axes(files):
    ball = rollsweep.open(files("formulas"))["ball"]
    with xarray.open_dataset(files("formulas"), group="ball") as theirs:
        assert ball.equals(theirs)
    assert ball.shake_acceleration.dims == ("gamma", "hertz")
    assert ball.shake_acceleration.formula == "gamma * hertz"
    assert "study" not in ResultsFile(files("formulas")).sweeps["ball"].fixed


def test_selections_of_formulas_are_those_of_numpy(files):
    sweep = ResultsFile(files("formulas")).sweeps["ball"]
    gamma, hertz, gravity = np.meshgrid(*map(sweep.read, sweep.axes), indexing="ij")
    grids = {"gamma": gamma, "gravity": gravity, "shake_omega": 2 * np.pi * hertz,
             "shake_acceleration": gamma * hertz}
    random = np.random.default_rng(3)
    for _ in range(20):
        case, names = random.integers(24), random.permutation(list(grids))[:random.integers(1, 4)]
        selection = Selection(sweep, [f"{name}={grids[name].flat[case]:.5g}" for name in names])
        wanted = np.flatnonzero(np.all([np.isclose(grids[name], grids[name].flat[case])
                                        for name in names], axis=0))
        found = [block.indices()[block.chosen] for block in selection.blocks("", 5)]
        assert_array_equal(np.concatenate(found), wanted)
        assert selection.size == wanted.size


def test_maps_take_formulas_as_axes(files, draw):
    stored, path = read(files("formulas"), "ball"), files("formulas")
    picture = draw("map", path, "-x", "ball_mass", "-y", "shake_omega", "-s", "gravity=9")
    assert_array_equal(picture.cells(), stored["sway"][1:, [0, 2, 1], 0])
    assert picture.title == "ball: sway gravity = 9 m/s² not shown: 3 cases without a place on " \
                            "ball mass or shake omega"
    picture = draw("map", path, "-x", "shake_acceleration", "-r", "end", "--reduce", "max")
    (line,) = picture.parts("values")
    assert_allclose(line.get_xdata(), [0.1, 0.15, 0.2, 0.3, 0.45, 0.6, 0.9, 1.8])
    assert line.get_ydata()[5] == max(stored["end"][1, 1].max(), stored["end"][3, 0].max())
    picture = draw("map", path, "-r", "shake_acceleration", "--where", ">0.5", "-x", "gamma")
    assert_allclose(picture.parts("shake acceleration >0.5")[0].get_ydata(),
                    [np.nan, 1 / 3, 1 / 3, 1])


def test_the_table_and_a_case_have_the_formulas_values(files, plot):
    table = rows(plot, files("formulas"), "-s", "shake_acceleration=0.3", "-s", "gravity=9")
    assert [(row["gamma"], row["hertz"], row["status"]) for row in table] == [
        ("0.1", "3", "invalid"), ("0.2", "1.5", "ok"), ("0.3", "1", "ok")]
    assert table[0]["ball_mass"] == "" and "study" not in table[0]
    path = rollsweep.trajectory(files("formulas"), int(table[1]["case"]))
    assert path.shake_acceleration == 0.2 * 1.5 and path.z[-1] == float(table[1]["final_z"])


def test_a_map_of_a_threshold_says_why_there_is_none(files, draw):
    picture = draw("map", files("threshold"))
    assert_allclose(picture.cells()[:, 0], [np.nan, 6, 12, np.nan], 1e-3)
    assert picture.legend == ["holds over the whole scan", "holds nowhere in the scan"]
    assert_array_equal([picture.cells(label)[:, 1] == 1 for label in picture.legend],
                       [[1, 0, 0, 0], [0, 0, 0, 1]])
    assert "normal_force_min < 0 first changes, as push goes from 4 to 20" in picture.title


def test_a_thresholds_case_has_the_parameters_of_its_run(files, plot):
    table = rows(plot, files("threshold"))
    for case, push in [(1, 20), (2, 6)]:  # stored, and replayed
        path = rollsweep.trajectory(files("threshold"), case)
        assert path.push == float(table[case]["push"]) == pytest.approx(push, 1e-3)
        assert path.shake_acceleration == path.push / 2
        assert_allclose(path.normal_force / path.ball_mass,
                        path.gravity + path.push / 2 * np.cos(10 * path.time), atol=1e-9)
    assert "push = 20" in Picture(rollsweep.plot.case(files("threshold"), 1)).title


@pytest.mark.parametrize("name, start, end", [("ball", 2, 3), ("cup", 0.5, 0.7)])
def test_dropped_quantities_are_replayed_over_the_same_time(files, draw, name, start, end):
    path = rollsweep.trajectory(files("late"), 0, sweep=name)
    assert_allclose(path.time, np.linspace(start, end, 9))
    assert "kinetic" in path and path.impact_time.min() >= start
    picture = draw("case", files("late"), "--sweep", name, "--case", 0)
    assert picture.labelled("relative energy error").get_xlim() == (start, end)
    assert picture.figure.findobj(lambda part: part.get_gid() in ("lift-off", "shaking ends")) == []


def test_without_the_program_a_picture_shows_what_is_stored(files, monkeypatch):
    path = files("late")
    monkeypatch.setenv("ROLLSWEEP", "nothing")
    with pytest.warns(UserWarning, match="only the quantities that the file holds"):
        figure = rollsweep.plot.case(path, 0, sweep="ball", frames=9)
    assert [axes.get_gid() for axes in figure.axes] == ["centre"]


def test_a_search_that_failed_shows_the_run_that_did():
    ball = rollsweep.run({
        "model": "ball", "parameters": {"duration": 1, "max_steps": 200, "initial_u1": "2 * speed"},
        "threshold": {"vary": "speed", "from": 0, "to": 1500, "where": "steps < 0"},
    }, "a.h5")["ball"]
    path = rollsweep.trajectory("a.h5")
    assert path.status == "step_limit" and 0 < path.speed == ball.search_failed_at < 1500
    assert path.u[0, 0] == pytest.approx(2 * path.speed)
