"""How the report leads to a case, in a real browser."""

import os
import re
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose
from selenium.webdriver import Keys

from support import BINARY, ROOT, read

pytestmark = pytest.mark.xdist_group("report")


def click(page, x, y, case):
    """Plotly takes a click for the point that it last hovered over."""
    page.point(x, y).perform()
    page.wait("document.querySelector('.map .hovertext')")
    page.point(x, y).click().perform()
    page.wait("document.querySelector('.case h3')")
    assert re.match(rf"Case {case}\b", page.text(".case h3"))


def shown(page, kind):
    return dict(page.table(f"case-{kind}"))


def number(text):
    return float(text.split()[0])


def commands(page):
    return page.value("[...document.querySelectorAll('.case .command pre')].map(p => p.innerText)")


def run(*lines):
    start = f'rollsweep() {{ "{BINARY}" "$@"; }}; rollsweep-plot() {{ "$0" -m rollsweep "$@"; }}'
    subprocess.run(["bash", "-ec", "\n".join([start, *lines]), sys.executable], check=True,
                   env={**os.environ, "PYTHONPATH": str(ROOT / "analysis")})


def test_a_click_shows_the_case_behind_a_cell_with_commands_that_run(files, visit, tmp_path):
    name = "-it's $HOME `a` \"b\" \\ <i>\t\udcff.h5"
    shutil.copy(files("grid"), name)
    stored = read(files("grid"), "ball")
    page = visit("report", f"./{name}")
    case = 2 * 20 + 1 * 4 + np.nanargmax(stored["energy_error_max"][2, 1])
    click(page, 2, 1, case)
    assert "Of the 4 cases in its cell, this is the one with the largest" in page.text(".why")
    assert page.find(".ring").is_displayed()
    with h5py.File(files("grid")) as file:
        fixed = {key for key, value in file["ball"].attrs.items() if str(value) != "nan"}
        results = {key for key, item in file["ball"].items() if getattr(item, "ndim", 0) == 4}
    assert set(shown(page, "fixed")) == fixed - {"model", "axes", "study"}
    assert list(shown(page, "varied").values())[:2] == ["0.2 m", "0.6 rad/m"]
    assert set(shown(page, "results")) == results - {"status"}
    for key, text in shown(page, "results").items():
        if np.isfinite(stored[key].flat[case]):
            assert number(text) == pytest.approx(stored[key].flat[case], rel=1e-6, abs=0)
    replay, draw = commands(page)
    run(replay, f"{draw} --dpi 20 >/dev/null")
    assert read(f"ball-case-{case}.h5", "ball")["final_x"] == stored["final_x"].flat[case]
    assert (tmp_path / f"ball-case-{case}.png").exists()
    page.find(".command button").click()
    assert page.value("getSelection().toString()").strip() == replay

    page.choose(result="height_max")
    heights = stored["height_max"][0, 0].ravel()
    for how, place, said in [("minimum", heights.argmin(), "smallest value"),
                             ("mean", abs(heights - heights.mean()).argmin(), "to the mean")]:
        page.enter("case", Keys.DELETE)  # so that the keys start from the first cell
        page.choose(reduction=how)
        page.find(".map").send_keys(Keys.ENTER if how == "minimum" else Keys.SPACE)
        assert page.text(".case h3") == f"Case {place}: ok" and said in page.text(".why")
    page.choose(reduction="share that meets a condition")
    page.enter("where", f">={heights.max()!s}")
    page.find(".map").send_keys(Keys.ENTER)
    assert page.text(".case h3") == f"Case {heights.argmax()}: ok"
    assert "first that meets" in page.text(".why")

    worst = np.nanargmax(stored["energy_error_max"])
    page.find(".worst button").send_keys(Keys.ENTER)
    assert page.text(".case h3") == f"Case {worst}: ok"
    assert page.value("document.querySelector('section > pre').previousSibling.textContent") == (
        f"To draw the case with the largest energy error, case {worst}, against time:")


def test_pending_failed_and_rejected_cases_are_shown_for_what_they_are(files, visit):
    page = visit("report", files("partial"))
    rejected = np.flatnonzero(read(files("partial"), "ball")["status"] == 2)[0]
    for case, status, count in [(60, "pending", 2), (4, "diverged", 2),
                                (rejected, "radius too large", 1)]:
        page.enter("case", str(case))
        assert page.text(".case h3") == f"Case {case}: {status}" and len(commands(page)) == count
        assert page.value("!document.querySelector('.case-results')") == (status == "pending")
    page.enter("case", "120")
    assert "no case 120" in page.text(".readout") and page.text(".case") == ""


def test_a_sample_a_threshold_and_a_reduced_point_lead_to_their_cases(files, sweep, visit):
    page, stored = visit("report", files("table")), read(files("table"), "ball")
    page.choose(result="height_max", y="none")
    click(page, 4.5, stored["height_max"][3], 3)
    assert shown(page, "varied")["kinematics"] == "arc_length"

    page = visit("report", files("threshold"))
    page.enter("case", "2")
    assert number(shown(page, "varied")["push"]) == pytest.approx(6, rel=1e-2)
    page = visit("report", sweep({
        "model": "ball", "trajectories": {"cases": 0}, "parameters": {
            "gravity": [2, 3], "shake_elevation": "pi/2", "shake_omega": 10, "street_amplitude": 0,
            "street_bowl": 0, "observer_mass": 0, "duration": 1},
        "threshold": {"vary": "shake_acceleration", "from": 1, "to": 5,
                      "where": "normal_force_min < 0"}}))
    page.enter("case", "1")
    value, unit = shown(page, "varied")["shake_acceleration"].split(" ", 1)
    assert float(value) == pytest.approx(3, rel=1e-2)
    assert unit == shown(page, "varied")["gravity"].split(" ", 1)[1] == "m/s²"

    page, stored = visit("report", files("reduced")), read(files("members"), "cup")
    page.choose(result="work", y="none", reduction="maximum")
    page.find(".map").send_keys(Keys.END, Keys.ENTER)
    ok = stored["status"] == 1
    point = np.nanargmax(np.where(ok, stored["work"], np.nan)) // 60
    member = np.nanargmax(np.where(ok, stored["energy_error_max"], np.nan).reshape(-1, 60)[point])
    assert f"member {member} of grid point {point}, its worst" in page.text(".case")
    assert number(shown(page, "results")["work_max"]) == pytest.approx(stored["work"][ok].max())
    run(commands(page)[0])
    case = point * 60 + member
    assert read(f"cup-case-{case}.h5", "cup")["work"] == stored["work"].flat[case]


def test_one_case_has_its_results_and_a_trajectory_that_is_no_alias(sweep, visit):
    # Its 12 stored frames, or 500, fall on whole periods of the shaking.
    path = sweep({"model": "ball", "trajectories": {"frames": 12}, "parameters": {
        "duration": 11, "shake_omega": "2 * pi * 499", "shake_acceleration": 3, "observer_mass": 0,
        "shake_elevation": "pi/2", "street_amplitude": 0, "street_bowl": 0, "tolerance": 1e-6}})
    page, stored = visit("report", path), read(path, "ball")
    results = {row[0]: row[1] for row in page.table("results")}
    assert number(results["final_x"]) == pytest.approx(stored["final_x"])
    assert results["liftoff_time"] == "never lifts off"
    assert page.value("document.querySelector('.histogram, .map')") is None
    force = np.array(page.value(
        "[...document.querySelectorAll('.trajectory .chart')].find(plot =>"
        "plot.layout.yaxis.title.text.startsWith('normal force')).data[0].y")).reshape(2, -1)
    assert_allclose(np.median(force, axis=1), [9.8 - 3, 9.8 + 3], rtol=2e-2)
    assert "Bands span" in page.text("section")
