"""A report stays within its size, and what it shows is still of all cases."""

import shutil
import warnings
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from selenium.webdriver import Keys

from rollsweep.pages import columns, cube, report
from rollsweep.reading import selection
from support import read

pytestmark = pytest.mark.xdist_group("report")

REDUCTIONS = {"maximum": np.nanmax, "minimum": np.nanmin, "mean": np.nanmean,
              "standard deviation": np.nanstd}


def reduced(how, values, axes):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # of cells without a value
        return REDUCTIONS[how](values, axis=axes)


def options(page, name):
    return page.value(f"[...document.querySelector('[name={name}]').options].map(o => o.text)")


@pytest.fixture
def room(monkeypatch):
    """Sets the characters that a sweep's numbers may take. Groups then span several blocks."""
    def limit(characters, most_cases=0):
        contents = cube.contents
        monkeypatch.setattr(cube, "contents", lambda sweep, _, notable:
                            contents(sweep, characters, notable))
        monkeypatch.setattr(cube, "MOST_CASES", most_cases)
        monkeypatch.setattr(selection, "BLOCK_CASES", 50)

    return limit


def test_groups_give_the_reductions_of_all_cases(files, visit, room):
    room(40_000)
    page, stored = visit("report", files("ensemble")), read(files("ensemble"), "cup")
    assert "6 groups that cover all cases" in page.text(".limitation")
    page.choose(result="final_face", reduction="share of 2")
    assert_allclose(page.values(), (stored["final_face"] == 2).mean(-1))
    page.choose(result="work")
    assert "median" not in options(page, "reduction")
    for how in REDUCTIONS:
        page.choose(reduction=how)
        assert_allclose(page.values(), reduced(how, stored["work"], -1), 1e-6)
    page.choose(y="none", reduction="standard deviation")
    assert_allclose(page.trace("values", "y"), stored["work"].std((1, 2)), 1e-6)
    page.choose(reduction="minimum")
    page.find(".map").send_keys(Keys.HOME, Keys.ENTER)
    assert page.text(".case h3") == f"Case {stored['work'].argmin()}: ok"
    page.choose(reduction="share that meets a condition")
    page.enter("where", "<1")
    assert "do not tell how many are <1" in page.text(".limitation")


def test_neighbours_are_joined_and_the_worst_case_is_kept(files, visit, room):
    room(32_000)
    page, stored = visit("report", files("partial")), read(files("partial"), "ball")
    ranges = page.value("document.querySelector('.map').layout.xaxis.ticktext")
    assert ranges in (["0 to 0.2", "0.3 to 0.5"], ["0 to 0.1", "0.2 to 0.3", "0.4 to 0.5"])
    page.choose(result="height_max", y="none", kinematics="exact")
    heights = np.where(stored["status"] == 1, stored["height_max"], np.nan)
    assert_allclose(page.trace("values", "y"),
                    reduced("mean", heights[..., 0].reshape(len(ranges), -1), 1), 1e-6)
    page.choose(result="energy_error_max", kinematics="all")
    assert page.trace("ok, infinite", "customdata") == 0
    page.find(".map").send_keys(Keys.END, Keys.ENTER)
    assert page.text(".case h3") == "Case 28: ok"


def test_groups_of_a_reduced_sweep_give_its_members_figures(files, visit, room):
    room(6000)
    page, stored = visit("report", files("reduced")), read(files("members"), "cup")
    ok = stored["status"] == 1
    assert "groups that cover all" in page.text(".limitation")
    page.choose(x="none", y="none", reduction="share of 1")
    assert_allclose(page.trace("values", "y"), (stored["final_face"][ok] == 1).mean())
    page.choose(result="noisy", reduction="standard deviation")
    assert_allclose(page.trace("values", "y"), stored["noisy"][ok].std(), 1e-4)


@pytest.mark.parametrize("most_cases", [0, 200])
def test_thinned_samples_keep_their_values_and_extremes(files, visit, room, most_cases):
    room(15_000, most_cases)
    page, stored = visit("report", files("sampled")), read(files("sampled"), "ball")
    for name in ("energy_error_max", "final_qz"):
        page.choose(result=name, y="none")
        x, y = page.trace("values", "x", "y")
        values = np.where(stored["status"] == 1, stored[name], np.nan)
        assert_allclose(y, values[np.abs(stored["street_frequency"] - x[:, None]).argmin(1)], 1e-6)
        whole = bool(most_cases) and name == "energy_error_max"
        assert (x.size == 200) == whole == ("of 200 points" not in page.text(".limitation"))
        if name == "energy_error_max" or not most_cases:
            assert np.nanmax(y) == pytest.approx(np.nanmax(values), rel=1e-6, abs=0)


def test_many_sweeps_keep_to_the_size_and_are_shown_one_at_a_time(files, visit, monkeypatch):
    with h5py.File(shutil.copy(files("ensemble"), "many.h5"), "r+") as file:
        for number in range(13):
            file.copy("cup", f"cup's <{number:02}>")
        file["cup's <07>/impacts"][...] = 7
    monkeypatch.setattr(report, "SWEEPS_BYTES", 140_000)
    page = visit("report", "many.h5")
    assert len(page.value("DATA.sweeps")) <= 140_000 and len(options(page, "sweep")) == 14
    page.choose(sweep="cup's <07>")
    page.settled().choose(result="impacts", x="none", y="none")
    page.driver.refresh()
    assert page.settled().text("section h2") == "cup's <07>" and page.trace("values", "y") == 7


def test_the_limits_add_up_to_the_stated_size(files, plot):
    plot("report", files("failed"), "-o", "a.html")
    longest_texts = 6 * (report.MOST_CHARACTERS + 2000 * len(report.PROVENANCE))
    assert Path("a.html").stat().st_size + report.SWEEPS_BYTES + longest_texts < 20e6


def test_single_precision_spares_counts_narrow_spreads_and_extreme_sizes():
    noise = np.random.default_rng(1).random(100)
    widths = [columns.column(values, True)["width"] for values in (
        noise, 1e9 + noise, np.rint(1e9 * noise), 1e-60 * noise, 1e60 * noise)]
    assert_array_equal(widths, [4, 8, 8, 8, 8])
