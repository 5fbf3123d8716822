"""Thresholds as curves and over maps. Shaken straight up, a ball lifts off at gravity / share."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rollsweep
from analysis.conftest import Picture

FLAT = {"street_amplitude": 0, "street_bowl": 0, "observer_mass": 0, "shake_elevation": "pi/2",
        "shake_omega": 10, "duration": 1, "shake_acceleration": "push * share"}
GRAVITY = np.array([1, 5, 6, 7, 8, 9, 30])
SHARES = np.array([0.5, 0.75, 1])
PUSHES = np.linspace(2, 22, 11)
ALWAYS, NEVER = "holds over the whole scan", "holds nowhere in the scan"
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def search(where="normal_force_min < 0", start=4, end=20, **variables):
    return {"model": "ball", "variables": {"share": SHARES, **variables},
            "parameters": {**FLAT, "gravity": GRAVITY},
            "threshold": {"vary": "push", "from": start, "to": end, "where": where}}


def grid(gravity=np.linspace(0.5, 30.5, 7), share=SHARES, **changes):
    return {"model": "ball", "variables": {"push": PUSHES, "share": share},
            "parameters": {**FLAT, "gravity": gravity, **changes}}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("thresholds") / "both.h5"
    rollsweep.run({"sweeps": {
        "grid": grid(), "heavy": grid(ball_mass=1.00001), "uneven": grid([5, 6, 9], 1),
        "wider": grid(share=[1, 2]), "search": search(), "down": search(start=20, end=4),
        "band": search("push > gravity and push < 12")}}, path, threads=1)
    return path


@pytest.fixture(scope="module")
def sweeps(path):
    return rollsweep.open(path)


def exact(share):
    values = GRAVITY / share
    return np.where((values > 4) & (values < 20), values, np.nan)


def drawn(picture, gid, panel=0):
    (line,) = picture.parts(gid, panel)
    return line.get_xydata()


@pytest.mark.parametrize("name, axes", [
    ("search", {"x": "push"}), ("down", {"x": "push", "y": "gravity"}), ("search", {"y": "push"})])
def test_a_threshold_is_a_curve_beside_where_it_holds(sweeps, name, axes):
    picture = Picture(rollsweep.plot.map(sweeps[name], select={"share": 1}, **axes))
    order = slice(None, None, -1 if axes.get("x") else 1)
    assert_allclose(drawn(picture, "values")[:, order], np.c_[GRAVITY, exact(1)], 2e-3)
    assert_array_equal(drawn(picture, ALWAYS)[:, order][:, 0], [1])
    assert_array_equal(drawn(picture, NEVER)[:, order][:, 0], [30])
    (shade,) = picture.parts("holds")
    for gravity, push in [(1.1, 5), (6.2, 6.4), (6.2, 6), (8.7, 19), (8.7, 8.5), (29, 19)]:
        assert any(part.contains_point((gravity, push)[order])
                   for part in shade.get_paths()) == (push > gravity)


def test_another_result_is_placed_at_the_threshold(sweeps):
    picture = Picture(rollsweep.plot.map(sweeps["search"], "reaction_max", x="push",
                                         select={"share": 1}))
    assert_allclose(picture.parts("values")[0].get_offsets(), GRAVITY[1:-1, None] * [1, 2], 2e-3)


def test_each_panel_gets_its_own_boundary(path, draw):
    picture = draw("map", path, "--sweep", "grid", "-r", "normal_force_min", "--threshold",
                   "search")
    assert "differs" not in picture.title
    for panel, share in enumerate(SHARES):
        assert_allclose(drawn(picture, "threshold", panel), np.c_[GRAVITY, exact(share)], 2e-3)
        assert_array_equal(drawn(picture, ALWAYS, panel), [[1, 4]])
        assert_array_equal(drawn(picture, NEVER, panel), [[30, 20]])
        assert picture.panels[panel].get_ylim() == (1, 23)


def test_a_boundary_comes_from_a_file_or_a_dataset(path, sweeps):
    for source in (f"{path}:search", sweeps["search"], sweeps["search"].sel(share=0.5)):
        picture = Picture(rollsweep.plot.map(sweeps["grid"], x="push", y="gravity",
                                             select={"share": 0.5}, threshold=source))
        assert_allclose(drawn(picture, "threshold"), np.c_[exact(0.5), GRAVITY], 2e-3)


def test_a_boundary_follows_an_axis_of_uneven_values(sweeps):
    picture = Picture(rollsweep.plot.map(sweeps["uneven"], threshold=sweeps["search"]))
    assert_allclose(drawn(picture, "threshold")[1:-1, 0], [0, 1, 4 / 3, 5 / 3, 2])


@pytest.mark.parametrize("name", ["search", "down"])
def test_a_threshold_over_both_axes_is_a_contour(sweeps, name):
    picture = Picture(rollsweep.plot.map(sweeps["grid"], x="gravity", y="share",
                                         select={"push": 10}, threshold=sweeps[name]))
    gravity, share = np.concatenate([path.vertices for part in picture.parts("threshold")
                                     for path in part.get_paths()]).T
    assert np.ptp(share) > 0.3
    assert_allclose(gravity[gravity <= 9] / share[gravity <= 9], 10, 0.05)


def test_over_curves_each_line_has_its_threshold(sweeps):
    picture = Picture(rollsweep.plot.map(sweeps["uneven"], "normal_force_min", lines="gravity",
                                         threshold=sweeps["search"]))
    assert_allclose([line.get_xdata()[0] for line in picture.parts("threshold")], [5, 6, 9], 2e-3)


def test_several_crossings_and_a_condition_that_ends_are_marked(sweeps):
    several = np.c_[GRAVITY[1:-1], GRAVITY[1:-1]]
    for picture in map(Picture, (
            rollsweep.plot.map(sweeps["band"], select={"share": 1}),
            rollsweep.plot.map(sweeps["grid"], select={"share": 1}, threshold=sweeps["band"]))):
        assert_allclose(drawn(picture, "changes more than once"), several, 1e-4)
        assert_allclose(drawn(picture, "holds from the start up to the threshold"), [[1, 12]], 1e-4)
        (line,) = picture.parts("threshold") or picture.parts("values")
        assert_allclose(line.get_ydata()[:3], [12, np.nan, 5], 1e-4)
    picture = Picture(rollsweep.plot.map(sweeps["band"]))
    assert len(drawn(picture, "changes more than once")) == (sweeps["band"].crossings > 1).sum()


def test_sweeps_that_differ_get_a_warning(sweeps):
    with pytest.warns(UserWarning, match=r"in ball_mass \(1.00001 in the map, 1 in the search\)$"):
        picture = Picture(rollsweep.plot.map(sweeps["heavy"], threshold=sweeps["search"]))
    assert "differs in ball mass" in picture.title
    for source in (sweeps["search"], sweeps["search"].sel(share=1)):
        with pytest.warns(UserWarning, match="no search fits 1 of the 2 panels"):
            picture = Picture(rollsweep.plot.map(sweeps["wider"], threshold=source))
        assert [len(picture.parts("threshold", panel)) for panel in (0, 1)] == [1, 0]


@pytest.mark.parametrize("options, message", [
    (("grid",), "there is none in: grid"),
    (("nothing",), "no sweep or file 'nothing'"),
    (("search", "--reduce", "max"), "also depends on share"),
    (("search", "-x", "gravity", "-y", "share", "--reduce", "max"), "a value of push; make that"),
    (("search", "-s", "push=22"), "push = 22 is outside the search from 4 to 20")])
def test_a_boundary_that_does_not_fit_is_refused(path, refused, options, message):
    assert message in refused("map", path, "--sweep", "grid", "--threshold", *options)


def test_another_model_or_several_searches_are_refused(path, files, refused):
    assert "band, down, search" in refused("map", path, "--threshold", path)
    assert "of the model cup" in refused("map", files("cup"), "--threshold", f"{path}:search")
