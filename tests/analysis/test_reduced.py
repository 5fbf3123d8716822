"""Reduced and trimmed files, against NumPy and SciPy on the same sweep with all its members."""

import csv
import io
import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import rollsweep
from rollsweep.figures import maps
from rollsweep.reading import selection
from rollsweep.reading.intervals import student
from rollsweep.reading.results import ResultsFile
from rollsweep.reading.summary import summarise
from support import read, write_config
from system.running import progress, stop_when

COUNT = 60


def chosen(path, *settings):
    return selection.Selection(ResultsFile(path).sweeps["cup"], settings)


def curve(path, result, **request):
    """Along shake_duration, and so over max_steps and the members."""
    request = {"reduce": "share" if result == "final_face" else "mean", **request}
    return maps.compute(chosen(path), maps.MapRequest(result, "shake_duration", **request))


def ok_values(stored, name):
    return [values[(status == 1) & np.isfinite(values)]
            for values, status in zip(stored[name], stored["status"])]


def wilson(hits):
    return stats.binomtest(int(hits.sum()), hits.size).proportion_ci(0.95, "wilson")


def errors(stored):
    return np.where(stored["status"] == 1, stored["energy_error_max"], -1)


@pytest.fixture
def whole(files):
    return read(files("members"), "cup")


@pytest.fixture
def unfinished(files, tmp_path):
    """As after a kill: the first row is pending, and holds values that mean nothing."""
    with h5py.File(shutil.copy(files("reduced"), tmp_path / "killed.h5"), "r+") as file:
        for name, item in file["cup"].items():
            if getattr(item, "ndim", 0) > 1:
                item[0] = 0 if name == "status" else 7
        return file.filename


def test_students_t():
    freedom = np.array([1, 2, 3, 4, 9, 10, 100, 1e12])
    error = abs(student(freedom) / stats.t.ppf(0.975, freedom) - 1)
    assert (error < np.where((freedom > 2) & (freedom < 10), 1.3e-3, 1e-5)).all()
    assert np.isnan(student(np.zeros(1)))


@pytest.mark.parametrize("name", ["work", "rest_time", "noisy", "final_face", "energy_error_max"])
def test_points_combine_as_their_members_would(files, whole, monkeypatch, name):
    monkeypatch.setattr(selection, "BLOCK_CASES", 6)
    for how in ("mean", "std", "min", "max"):
        found = curve(files("reduced"), name, reduce=how)
        expected = [float(getattr(np, how)(values.astype(np.longdouble)))
                    for values in ok_values(whole, name)]
        # A stored mean near 1e9 is rounded to 1e-7, which enters a spread over several points.
        assert_allclose(found.layers[""][0], expected, rtol=1e-12,
                        atol=1e-7 * ((name, how) == ("noisy", "std")))
    assert_array_equal(found.counts[0], [np.bincount(row.ravel(), minlength=found.counts.shape[-1])
                                         for row in whole["status"]])
    assert (found.counts[0, :, [1, 3, 4]] > 0).all()


def test_shares_and_means_have_their_intervals(files, whole):
    faces = curve(files("reduced"), "final_face")
    for face, (name, shares) in enumerate(faces.layers.items()):
        hits = [values == face for values in ok_values(whole, "final_face")]
        assert_array_equal(shares[0], [each.mean() for each in hits])
        assert_allclose(np.squeeze(faces.intervals[name]).T, list(map(wilson, hits)))
    assert len(faces.layers) == 4
    moving = ((whole["status"] == 1) & np.isnan(whole["rest_time"])).sum()
    assert f"ok cases: {moving} still moving" in faces.title[-1]
    assert_allclose(np.squeeze(curve(files("reduced"), "work").intervals[""]).T[1:],
                    [stats.t.interval(0.95, each.size - 1, each.mean(), stats.sem(each))
                     for each in ok_values(whole, "work")[1:]], rtol=1e-6)
    assert_allclose(np.squeeze(curve(files("reduced"), "left").intervals[""]).T,
                    list(map(wilson, ok_values(whole, "left"))))
    for name, where in (("rest_time", "finite"), ("final_face", ">1")):
        ours, theirs = (curve(files(each), name, where=where, reduce=None, intervals=True)
                        for each in ("reduced", "members"))
        np.testing.assert_equal((ours.layers, ours.intervals), (theirs.layers, theirs.intervals))


def test_pictures_draw_intervals_unasked_and_take_stored_names(files, draw):
    path, stored = files("reduced"), read(files("reduced"), "cup")
    picture = draw("map", path, "-x", "shake_duration", "-s", "max_steps=100000")
    assert picture.parts("interval of final face = 3") and "60 samples, with 95%" in picture.title
    picture = draw("map", path, "-r", "work")
    assert_array_equal(picture.cells(), stored["work_mean"])
    assert "95% intervals reach up to ±" in picture.title
    assert "some cases: invalid" in picture.legend
    picture = draw("map", path, "-r", "work_std")
    assert_array_equal(picture.cells(), stored["work_std"])
    assert "interval" not in picture.title
    assert draw("map", files("one_point"), "-r", "work").parts("interval of values")


@pytest.mark.parametrize("name, words, told", [
    ("reduced", "map -x initial_die_angle", "stores no members"),
    ("reduced", "map --panels die_mass", "stores no members"),
    ("reduced", "export -s sample=3", "stores no members"),
    ("reduced", "map -x work", "work_mean"),
    ("reduced", "map -r work --reduce median", "each member's value"),
    ("reduced", "map -r work --where <1", "each member's value"),
    ("reduced", "map -r work_std --intervals", "result of the members"),
    ("reduced", "map -r impacts_mean", "impacts was not kept"),
    ("reduced", "case --case 540", "0 to 539"),
    ("reduced", "case -s shake_duration=0 -s max_steps=60", "60 cases match"),
    ("reduced", "case -s shake_duration=0 -s max_steps=60 -s sample=60", "0 to 59"),
    ("trimmed", "map -r final_face", "final_face was not kept"),
    ("trimmed", "map -x noisy", "replay gives every result"),
    ("trimmed", "export -r rest_time", "wider `keep`"),
    ("trimmed", "map -r wrok", "no result 'wrok' (did you mean work?)"),
])
def test_what_the_file_lacks_is_refused_with_the_reason(files, refused, name, words, told):
    command, *options = words.split()
    assert told in refused(command, files(name), *options)


def test_open_gives_shares_a_dimension_and_plots_take_selections(files, whole, unfinished):
    cup, stored = rollsweep.open(unfinished)["cup"], read(files("reduced"), "cup")
    assert cup.final_face_share.dims == ("shake_duration", "max_steps", "face")
    assert list(cup.face) == [0, 1, 2, 3] and "face" not in cup.data_vars
    assert_array_equal(cup.final_face_share.sel(face=2)[1:], stored["final_face_share"][1:, :, 2])
    assert cup.final_face_share[0].isnull().all() and cup.members_ok[0].isnull().all()
    part = cup.isel(max_steps=2, shake_duration=[2, 1]).transpose("face", ...)
    lines = {line.get_gid(): line for line in rollsweep.plot.map(part).axes[0].lines}
    assert_array_equal(lines["final face = 1"].get_ydata(), stored["final_face_share"][1:, 2, 1])
    row, member = np.unravel_index(errors(whole)[1:, 2].argmax(), (2, COUNT))
    title = rollsweep.plot.case(part).texts[0].get_text()
    assert re.search(r"case (\d+)", title)[1] == str(((row + 1) * 3 + 2) * COUNT + member)


def test_statistics_are_of_members(files, whole, unfinished, draw):
    summary, values = summarise(chosen(files("reduced"))), errors(whole)
    assert summary.worst[0] == values.argmax()
    assert summary.histogram()[0].sum() == summary.counts["ok"] == (values >= 0).sum()
    summary, values = summarise(chosen(unfinished)), values[1:]
    assert summary.counts["pending"] == 3 * COUNT and summary.counts["ok"] == (values >= 0).sum()
    assert summary.worst[0] == 3 * COUNT + values.argmax()
    values = values[values >= 0]
    assert summary.statistics() == pytest.approx(
        {"minimum": values.min(), "mean": values.mean(), "maximum": values.max()}, 1e-12, 0)
    picture = draw("energy", unfinished)
    assert f"{values.size} ok cases" in picture.title
    assert "grid points" in picture.panels[0].get_ylabel()


def test_a_member_is_the_case_of_the_whole_sweep(files, whole, draw, refused):
    for case in (None, 125):
        ours, theirs = (rollsweep.trajectory(files(name), case) for name in ("reduced", "members"))
        assert ours.equals(theirs)
        assert {**ours.attrs, "sample": theirs.attrs["sample"]} == theirs.attrs
    member = errors(whole)[1, 2].argmax()
    picture = draw("case", files("reduced"), "-s", "shake_duration=0.1", "-s", "max_steps=1e5",
                   "-s", f"sample={member}")
    assert f"case {5 * COUNT + member} " in picture.title and "grams = " in picture.title
    invalid = np.flatnonzero(whole["status"] == 3)[-1]
    assert "must be above 0" in refused("case", files("reduced"), "--case", invalid)


def test_export_has_a_row_for_each_point(files, plot, unfinished):
    text = plot("export", unfinished, "-o", "-", "-r", "final_face,work_std").out
    rows, stored = list(csv.DictReader(io.StringIO(text))), read(files("reduced"), "cup")
    shares = [f"final_face_share_{face}" for face in range(4)]
    assert list(rows[0])[4:] == ["status", "final_face_count", *shares, "work_std"]
    assert [int(row["case"]) for row in rows] == list(range(0, 9 * COUNT, COUNT))
    stored["final_face_share"][0] = np.nan
    assert_array_equal([[float(row[name] or "nan") for name in shares] for row in rows],
                       stored["final_face_share"].reshape(9, 4))


def test_a_point_of_a_trillion_members_has_a_page_while_it_is_pending(plot, tmp_path):
    config = {"model": "cup", "parameters": {"duration": 0.1}, "trajectories": {"cases": 2},
              "keep": ["work"], "sample": {"method": "random", "count": 2**40, "reduce": "on",
                                           "ranges": {"initial_die_angle": {"from": 0, "to": 1}}}}
    stop_when(lambda: progress("a.h5")[0], write_config(tmp_path / "a.yaml", config), Path("a.h5"))
    stored = read("a.h5", "cup/statistics")
    plot("report", "a.h5")
    assert f"{stored['count_pending']:,} cases pending" in Path("a.html").read_text()
    assert rollsweep.trajectory("a.h5").attrs["case"] == max(stored["worst_case"], 0)
    last = rollsweep.trajectory("a.h5", 2**40 - 1)
    assert last.attrs["status"] == "ok" and np.isfinite(last.position).all()


@pytest.mark.parametrize("name", ["bare", "reduced_threshold"])
def test_nothing_needs_a_result_that_was_not_kept(files, plot, draw, name):
    assert ("holds nowhere in the scan" in draw("map", files(name)).legend) == (name != "bare")
    assert f"of {2 if name == 'bare' else 16} ok cases" in draw("energy", files(name)).title
    assert "case 1 " in draw("case", files(name), "--case", 1).title
    plot("report", files(name))
    assert "energy_error_max" in plot("export", files(name), "-o", "-").out


def test_a_trimmed_case_is_replayed_for_its_results(files, draw, plot, monkeypatch):
    ours, theirs = ([part.get_label() for part in draw("case", files(name), "--case", 1)
                     .figure.findobj(lambda part: part.get_gid() == "slides")]
                    for name in ("bare", "free"))
    assert ours == theirs and "%" in ours[0]
    monkeypatch.setenv("ROLLSWEEP", "missing")
    assert "only the results" in plot("animate", files("bare"), "--case", 1, "-o", "a.html").err
    assert "if it was not kept" in plot("map", files("bare"), "-r", "work", expect=2).err


def test_sensitivity_says_what_was_not_kept():
    ranges = {name: {"from": 1, "to": 2} for name in ("gravity", "die_mass")}
    config = {"model": "cup", "parameters": {"duration": 1}, "keep": ["work"],
              "sample": {"method": "saltelli", "count": 8, "ranges": ranges}}
    with pytest.raises(rollsweep.InputError, match="impacts was not kept"):
        rollsweep.sensitivity(rollsweep.run(config, "a.h5", threads=1)["cup"], "impacts")
