"""What `map` and `energy` draw, against NumPy on the file's own arrays."""

import shutil
import warnings

import h5py
import numpy as np
import pytest
from matplotlib.colors import LogNorm
from numpy.testing import assert_allclose, assert_array_equal

from rollsweep.figures import map_layout
from rollsweep.reading import selection
from support import read

ONE_BALL = ("-s", "ball_radius=2", "-s", "kinematics=exact")
NUMPY = {"max": np.nanmax, "min": np.nanmin, "mean": np.nanmean, "median": np.nanmedian,
         "std": np.nanstd}


def ok_only(stored, name="energy_error_max"):
    return np.where(stored["status"] == 1, stored[name], np.nan)


def reduced(how, values, axes):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # cells without a value
        return NUMPY[how](values, axis=axes)


def limit_points(picture):
    return np.concatenate([path.vertices for part in picture.parts("radius limit")
                           for path in part.get_paths()])


def test_by_default_errors_are_in_panels_on_one_log_scale(files, draw):
    picture, errors = draw("map", files("grid")), ok_only(read(files("grid"), "ball"))
    for panel, (radius, kinematics) in enumerate([(1, 0), (1, 1), (0, 0), (0, 1)]):
        assert_array_equal(picture.cells(panel=panel), errors[:, :, radius, kinematics])
        norm = picture.parts("values", panel)[0].norm
        assert isinstance(norm, LogNorm)
        assert (norm.vmin, norm.vmax) == (np.nanmin(errors), np.nanmax(errors))
    assert picture.panels[1].get_title().split() == (
        "ball radius = 1 m kinematics = arc_length".split())
    assert picture.panels[2].get_xlabel() == "street amplitude (m)"


def test_no_case_without_a_value_is_given_one(files, draw):
    picture = draw("map", files("partial"), *ONE_BALL)
    stored = read(files("partial"), "ball")
    status, errors = stored["status"][..., 0, 0], ok_only(stored)[..., 0, 0]
    marks = {"pending": status == 0, "radius too large": status == 2, "diverged": status == 5,
             "ok, exactly 0": errors == 0, "ok, infinite": np.isinf(errors),
             "ok, no value": (status == 1) & np.isnan(errors)}
    for name, where in marks.items():
        assert where.any() and name in picture.legend
        assert_array_equal(picture.cells(name) == 1, where)
    assert_array_equal(picture.cells(), np.where(sum(marks.values()), np.nan, errors))


def test_a_cell_with_some_rejected_cases_says_so(files, draw):
    picture = draw("map", files("grid"), "--reduce", "max")
    stored = read(files("grid"), "ball")
    i, j = np.nonzero((stored["status"] == 1).any((2, 3)) & (stored["status"] == 2).any((2, 3)))
    assert i.size and "maximum over ball radius, kinematics" in picture.title
    assert_array_equal(picture.parts("some cases: radius too large")[0].get_data(),
                       [stored["street_amplitude"][i], stored["street_frequency"][j]])


@pytest.mark.parametrize("how", NUMPY)
def test_reductions_of_random_values_for_any_block_size(files, draw, monkeypatch, how):
    random = np.random.default_rng(list(NUMPY).index(how))
    path = shutil.copy(files("six"), "random.h5")
    with h5py.File(path, "r+") as file:
        shape, names = file["ball/status"].shape, file["ball"].attrs["axes"].split()
        file["ball/status"][...] = random.choice(6, shape, p=[0.1, 0.5, 0.1, 0.1, 0.1, 0.1])
        file["ball/work"][...] = np.where(random.random(shape) < 0.2, np.nan,
                                          random.normal(1e6, 1e-2, shape))
    values = ok_only(read(path, "ball"), "work")
    for block in (5, 17, 1000):
        monkeypatch.setattr(selection, "BLOCK_CASES", block)
        x, y, *others = random.permutation(6)
        picture = draw("map", path, "-r", "work", "-x", names[x], "-y", names[y], "--reduce", how)
        expected = reduced(how, values.transpose(x, y, *others), (2, 3, 4, 5))
        assert_allclose(picture.cells(), expected, rtol=1e-7 if how == "std" else 1e-14)


def test_too_many_cells_are_merged_without_losing_the_worst(files, draw, monkeypatch):
    monkeypatch.setattr(map_layout, "MOST_CELLS", 9)
    errors = ok_only(read(files("grid"), "ball"))[..., 0, 0]
    pairs = np.pad(errors, ((0, 0), (0, 1)), constant_values=np.nan).reshape(3, 2, 3, 2)
    assert_array_equal(draw("map", files("grid"), *ONE_BALL).cells(), reduced("max", pairs, (1, 3)))


@pytest.mark.parametrize("name, options", [("grid", ONE_BALL), ("sampled", ())])
def test_the_radius_limit_is_where_a_ball_just_fits(files, draw, sweep, name, options):
    picture = draw("map", files(name), "-x", "street_amplitude", "-y", "street_frequency", *options)
    with open("limit.csv", "w") as table:
        np.savetxt(table, limit_points(picture), delimiter=",", comments="",
                   header="street_amplitude,street_frequency")
    on_line = sweep({"model": "ball", "parameters": {"duration": 0.01, "ball_radius": [0.01, 2]},
                     "sample": {"table": "limit.csv"}})
    assert_allclose(read(on_line, "ball")["radius_ratio"][1], 1, rtol=0.06)  # it is interpolated
    assert "radius limit" in picture.legend


def test_a_curve_keeps_rejected_cases_off_the_scale(files, draw):
    picture = draw("map", files("ratio"), "-x", "ball_radius_ratio", "--reduce", "min")
    errors = reduced("min", ok_only(read(files("ratio"), "ball")), (1, 2, 3))
    assert_array_equal(picture.parts("values")[0].get_data(), [[0.01, 0.1, 0.5, 1.2], errors])
    assert_array_equal(picture.parts("radius too large")[0].get_xdata(), [1.2])
    assert_allclose(picture.parts("radius limit")[0].get_xdata(), 1)
    assert picture.panels[0].get_yscale() == "log"


def test_sampled_cases_are_points(files, draw):
    picture, stored = draw("map", files("sampled"), "-r", "steps"), read(files("sampled"), "ball")
    places = np.column_stack([stored["street_frequency"], stored["street_amplitude"]])
    ok, points = stored["status"] == 1, picture.parts("values")[0]
    assert_array_equal(points.get_offsets(), places[ok])
    assert_array_equal(points.get_array(), stored["steps"][ok])
    assert_array_equal(picture.parts("radius too large")[0].get_xydata(), places[~ok])
    assert (picture.panels[0].get_xscale(), picture.panels[0].get_yscale()) == ("linear", "log")


def test_sampled_cases_are_binned(files, draw):
    picture = draw("map", files("sampled"), "-r", "steps", "--bins", 5)
    stored = read(files("sampled"), "ball")
    x, y, ok = stored["street_frequency"], stored["street_amplitude"], stored["status"] == 1
    edges = np.linspace(x.min(), x.max(), 6), np.geomspace(y.min(), y.max(), 6)
    total, count = (np.histogram2d(x[ok], y[ok], edges, weights=weights)[0]
                    for weights in (stored["steps"][ok], None))
    assert_allclose(picture.cells(), total / np.where(count, count, np.nan))


def test_points_that_would_hide_each_other_are_reduced(files, draw, monkeypatch):
    monkeypatch.setattr(map_layout, "FEW_VALUES", 1)  # no room for panels
    picture = draw("map", files("ensemble"), "-x", "initial_die_angle", "-y", "duration")
    errors = read(files("ensemble"), "cup")["energy_error_max"]
    assert "maximum over shake force, the cases in each cell" in picture.title
    assert_array_equal(picture.cells().max(0), errors.max((1, 2)))


def test_a_choice_in_a_table_is_an_axis(files, draw):
    picture = draw("map", files("table"), "-r", "steps", "-x", "kinematics", "--reduce", "mean")
    steps = read(files("table"), "ball")["steps"]
    assert_allclose(picture.parts("values")[0].get_ydata(), [steps[::2].mean(), steps[1::2].mean()])
    assert [tick.get_text() for tick in picture.panels[0].get_xticklabels()] == [
        "exact", "arc_length"]


def test_an_ensemble_gives_mean_spread_and_shares(files, draw):
    path, stored = files("ensemble"), read(files("ensemble"), "cup")
    impacts, faces = stored["impacts"], stored["final_face"]
    assert_allclose(draw("map", path, "-r", "impacts").cells(), impacts.mean(-1))
    assert_allclose(draw("map", path, "-r", "impacts", "--reduce", "std").cells(), impacts.std(-1))
    assert_allclose(draw("map", path, "-r", "impacts", "--where", ">=8").cells(),
                    (impacts >= 8).mean(-1))
    panels = draw("map", path, "-r", "final_face")
    curves = draw("map", path, "-r", "final_face", "-x", "duration", "-s", "shake_force=100")
    assert "share over 24 samples" in panels.title and len(panels.panels) == 4
    for face in range(4):
        assert_allclose(panels.cells(panel=face), (faces == face).mean(-1))
        assert_allclose(curves.parts(f"final face = {face}")[0].get_ydata(),
                        (faces[:, 1] == face).mean(-1))


def test_the_histogram_counts_each_ok_case_once(files, draw):
    picture, errors = draw("energy", files("partial")), ok_only(read(files("partial"), "ball"))
    errors = errors[np.isfinite(errors)]
    counts, edges, _ = picture.parts("histogram")[0].get_data()
    assert_array_equal(counts, np.histogram(errors, edges)[0])
    assert counts.sum() == errors.size - 1
    assert "1 case at exactly 0" in picture.panels[0].get_xlabel()
    assert_allclose(picture.parts("median")[0].get_xdata(), np.median(errors))
    assert [axes.get_gid() for axes in picture.panels] == [
        "distribution", "radius_ratio", "kinematics"]


def test_errors_are_drawn_against_each_cause(files, draw):
    picture, errors = draw("energy", files("ratio")), ok_only(read(files("ratio"), "ball"))
    assert [axes.get_gid() for axes in picture.panels] == [
        "distribution", "ball_radius_ratio", "tolerance", "integrator", "kinematics"]
    assert_allclose(picture.parts("arc_length, native", 1)[0].get_data(),
                    [[0.01, 0.1, 0.5], np.median(errors[:3, 1, :, 1], 1)])
    assert_allclose(picture.parts("exact, rk8pd", 2)[0].get_data(),
                    [[1e-10, 1e-8, 1e-6], np.median(errors[:3, 0, :, 0], 0)])
    assert_allclose(picture.parts("exact", 3)[0].get_ydata(), np.median(errors[:3, 0], (0, 1)))
    assert_allclose(picture.parts("native", 4)[0].get_ydata(),
                    np.median(errors[:3, :, :, 1], (0, 2)))


def test_one_infinite_case_does_not_decide_a_cell_unannounced(files, draw):
    arguments = ("map", files("grid"), "-r", "friction_required", "-x", "street_amplitude",
                 "-y", "street_frequency", "--reduce", "mean")
    assert "infinite if any of its cases is" in draw(*arguments).title
    assert "median over" in draw("map", files("six"), "-r", "friction_required").title


def test_cases_without_a_place_are_counted(files, draw):
    placed = np.isfinite(read(files("grid"), "ball")["height_max"])
    picture = draw("map", files("grid"), "-x", "radius_ratio", "-y", "height_max")
    assert f"not shown: {(~placed).sum()} cases" in picture.title
    assert "radius too large" not in picture.legend


def test_two_far_values_get_a_log_axis_and_close_ones_their_digits(sweep, draw):
    path = sweep({"model": "ball", "parameters": {"tolerance": [1e-6, 1e-12],
                                                  "duration": [1, 1.0001, 1.0002]}})
    assert draw("energy", path, "--against", "tolerance").panels[0].get_xscale() == "log"
    picture = draw("map", path, "-r", "normal_force_min", "--limits", "-1e3", "0")
    assert [tick.get_text() for tick in picture.panels[0].get_yticklabels()] == [
        "1", "1.0001", "1.0002"]


def test_a_coarse_trajectory_gets_a_note(files, plot):
    assert "try --frames" in plot("case", files("ball")).err
    assert "try --frames" not in plot("case", files("ball"), "--frames", 200).err
