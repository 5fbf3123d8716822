"""Thrown dice: shares with their intervals, cocked dice, and every command on a moved cup."""

import csv
import html
import io
import re
import shlex
import shutil

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest, ttest_1samp

from rollsweep.models import VIEWS
from rollsweep.reading import cases, selection
from rollsweep.reading.intervals import wilson_interval
from rollsweep.reading.results import ResultsFile
from support import read

FACES = ("-r", "final_face", "-x", "shake_duration")


def scipy_interval(hits, count):
    return tuple(binomtest(int(hits), int(count)).proportion_ci(0.95, "wilson"))


def bars(picture, name):
    """The x, lower end and upper end of each interval."""
    lines = picture.parts(f"interval of {name}")[-1]
    return [(low[0], low[1], high[1]) for low, high in filter(len, lines.get_segments())]


@pytest.fixture
def edited(files, tmp_path):
    with h5py.File(shutil.copy(files("throws"), tmp_path / "edited.h5"), "r+") as file:
        return file.filename


@pytest.mark.parametrize("count", [1, 2, 7, 40, 2000, 10**9])
def test_intervals_are_wilsons(count):
    hits = np.unique([0, 1, count // 4, count // 2, count - 1, count])
    low, high = wilson_interval(hits / count, np.array(count))
    if count < 10**9:
        assert_allclose(np.transpose([low, high]), [scipy_interval(k, count) for k in hits],
                        rtol=1e-12)
    assert (low[0], high[-1]) == (0, 1)
    assert high[0] == pytest.approx(1.959964**2 / (count + 1.959964**2), rel=1e-6)


def test_each_face_has_the_interval_of_its_ok_cases(edited, draw):
    with h5py.File(edited, "r+") as file:
        file["cup/status"][1, :15], file["cup/status"][2] = 4, 0
    picture, stored = draw("map", edited, *FACES, "--intervals"), read(edited, "cup")
    ok = stored["status"] == 1
    assert "with 95% intervals" in picture.title
    for face in range(4):
        hits = (ok & (stored["final_face"] == face)).sum(-1)
        assert_allclose(bars(picture, f"final face = {face}"),
                        [(stored["shake_duration"][i], *scipy_interval(hits[i], ok[i].sum()))
                         for i in (0, 1, 3)])
    assert_array_equal(picture.parts("equal shares")[0].get_ydata(), 0.25)


def test_a_condition_has_intervals_and_a_face_that_never_came_up_has_a_share(files, draw):
    stored, unshaken = read(files("throws"), "cup"), ("-s", "shake_duration=0")
    picture = draw("map", files("throws"), "-r", "rest_time", "--where", "<0.5", "--intervals")
    assert_allclose(np.array(bars(picture, "rest time <0.5"))[:, 1:],
                    [scipy_interval(k, 40) for k in (stored["rest_time"] < 0.5).sum(-1)])
    assert "equal shares" not in picture.legend and "cocked" not in picture.title
    assert len(set(stored["final_face"][0])) < 4
    picture = draw("map", files("throws"), "-r", "final_face", "-x", "initial_die_angle", *unshaken,
                   "--reduce", "share")
    assert picture.legend == [f"final face = {face}" for face in range(4)]


@pytest.mark.parametrize("yes_or_no", [False, True])
def test_a_mean_has_the_interval_of_the_ok_cases_with_a_value(edited, draw, yes_or_no):
    with h5py.File(edited, "r+") as file:
        values = np.random.default_rng(1).random(file["cup/rest_time"].shape)
        values = (values < 0.3).astype(float) if yes_or_no else values
        values[0, :7] = np.nan
        file["cup/rest_time"][...] = values
        file["cup/status"][1, :15], file["cup/status"][2] = 4, 0
    expected = [scipy_interval(row.sum(), row.size) if yes_or_no
                else ttest_1samp(row, 0).confidence_interval()
                for row in (values[0, 7:], values[1, 15:], values[3])]
    picture = draw("map", edited, "-r", "rest_time", "--intervals")
    assert "with 95% intervals" in " ".join(picture.title.split())
    assert_allclose(np.array(bars(picture, "values"))[:, 1:], expected, rtol=1e-5)


def test_intervals_need_a_curve_of_shares_or_means(files, refused):
    for options in (("--reduce", "max"), ("-s", "sample=0", "--reduce", "mean")):
        assert "is for shares and means" in refused("map", files("throws"), "-r", "rest_time",
                                                    "--intervals", *options)
    assert "is for curves" in refused("map", files("ensemble"), "-r", "final_face", "--intervals")


def test_cocked_and_moving_dice_are_counted_apart(edited, draw, monkeypatch):
    monkeypatch.setattr(selection, "BLOCK_CASES", 16)
    with h5py.File(edited, "r+") as file:
        cup = file["cup"]
        cup["final_tilt"][...], cup["rest_time"][...] = 0, 1
        cup["final_tilt"][1, :6] = np.radians([0.99, 1.01, 30, 30, 30, 30])
        cup["rest_time"][1, 3], cup["rest_time"][2, :2] = np.nan, np.nan
        cup["status"][1, 4:6], cup["status"][2, 0] = [0, 4], 4
    assert draw("map", edited, *FACES).title.endswith(
        "among 157 ok cases: 2 cocked by over 1°, 2 still moving")
    assert draw("map", edited, "-r", "final_face", "-s", "shake_duration=0.2").title.endswith(
        "among 39 ok cases: 0 cocked by over 1°, 1 still moving")


def test_a_file_from_before_friction_claims_no_counts_and_no_events(files, draw, tmp_path):
    with h5py.File(shutil.copy(files("cup"), tmp_path / "old.h5"), "r+") as file:
        del file["cup/rest_time"], file["cup/final_tilt"]
        for name in ("friction", "drive"):
            del file["cup"].attrs[name]
    assert "cocked" not in draw("map", "old.h5", "-r", "final_face").title
    assert draw("case", "old.h5").legend == []


def test_a_case_marks_the_end_of_the_shaking_and_the_rest(files, draw):
    picture = draw("case", files("drives"), "--sweep", "moved")
    rest = read(files("drives"), "moved")["rest_time"]
    assert picture.legend == ["shaking ends, 0.3 s", f"die at rest, {rest:.3g} s"]
    assert_array_equal(picture.parts("shaking ends")[0].get_xdata(), 0.3)
    assert_array_equal(picture.parts("die at rest")[0].get_xdata(), rest)
    assert draw("case", files("drives"), "--sweep", "endless").legend == []


@pytest.mark.parametrize("case, whose, frame", [(0, "", "centre-of-mass"), (1, "die's ", "cup's")])
def test_the_energies_are_named_by_the_drive_of_the_case(files, draw, case, whose, frame):
    picture = draw("case", files("drives"), "--sweep", "both", "--case", case)
    assert "total" in picture.curves(f"{whose}energy, world frame (J)")
    assert "dissipated" in picture.curves(f"energy transferred,\n{frame} frame (J)")


def test_the_film_follows_a_coasting_cup(files):
    case = cases.load(ResultsFile(files("drives")).sweeps["moved"], 0, None, 2)
    figure, show = VIEWS["cup"].movie(case)
    show(len(case.series["time"]) - 1)
    omega, axes = 8 * np.pi, figure.axes[0]
    way = 30 * ((1 - np.cos(0.3 * omega)) / omega**2 + np.sin(0.3 * omega) / omega * (2 - 0.3))
    view = np.array([axes.get_xlim(), axes.get_ylim()])
    assert_allclose(view.mean(1), way * np.array([np.cos(1), np.sin(1)]))
    for body in axes.patches:
        assert ((view[:, 0] < body.get_xy()) & (body.get_xy() < view[:, 1])).all()


@pytest.mark.parametrize("name", ["moved", "endless"])
@pytest.mark.parametrize("command, output", [("map", "a.png"), ("energy", "a.png"),
                                             ("animate", "a.gif"), ("animate", "a.html")])
def test_commands_do_without_the_cups_mass(files, plot, tmp_path, name, command, output):
    assert "cup_mass" not in ResultsFile(files("drives")).sweeps[name].fixed
    plot(command, files("drives"), "--sweep", name, "-o", output, "--dpi", 30,
         *["--frames", 6] * (command == "animate"))
    assert (tmp_path / output).stat().st_size > 1000


def test_the_report_lists_only_what_is_set_and_its_command_works(files, plot, tmp_path):
    plot("report", files("drives"), "-o", "a.html")
    sections = dict(re.findall(r"<section><h2>(\w+)</h2>(.*?)</section>",
                               (tmp_path / "a.html").read_text(), re.S))
    for name, listed in [("moved", {"shake_duration"}), ("endless", set()),
                         ("both", {"cup_mass", "shake_duration"})]:
        assert set(re.findall("<td>(cup_mass|shake_duration)</td>", sections[name])) == listed
    (command,) = re.findall("<pre>rollsweep-plot (.*?)</pre>", sections["moved"])
    plot(*shlex.split(html.unescape(command)), "--dpi", 20)


def test_the_table_leaves_empty_what_is_unset(files, plot):
    rows = csv.DictReader(io.StringIO(plot("export", files("drives"), "-o", "-").out))
    assert [(row["sweep"], row["drive"], row["shake_duration"]) for row in rows] == [
        ("both", "force", "0.3"), ("both", "motion", "0.3"), ("endless", "motion", ""),
        ("moved", "motion", "0.3")]
