"""The report, in a real browser."""

import shutil

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from selenium import webdriver

from support import read

SINGLE = 1e-6

pytestmark = pytest.mark.xdist_group("report")


def test_the_report_shows_counts_statistics_and_worst_cases(files, visit):
    page, stored = visit("report", files("grid")), read(files("grid"), "ball")
    errors, statistics = stored["energy_error_max"], read(files("grid"), "ball/statistics")
    assert dict(page.table("counts"))["radius too large"] == str((stored["status"] == 2).sum())
    shown = dict(page.table("statistics"))
    for ours, theirs in {"median": "median", "mean": "mean", "99th percentile": "p99"}.items():
        assert float(shown[ours]) == pytest.approx(statistics[f"energy_error_{theirs}"], rel=1e-2)
    assert [int(row[0]) for row in page.table("worst")[1:]] == np.argsort(
        -errors, axis=None, kind="stable")[:10].tolist()
    assert page.find(".worst-error .chart").size["height"] > 200
    final = page.value("document.querySelector('.worst-error .chart').data[0].y.at(-1)")
    assert abs(final) == pytest.approx(stored["energy_error_final"].flat[statistics["worst_case"]])
    assert_allclose(10 ** page.trace("values", "z").T, np.fmax.reduce(errors, (2, 3)), SINGLE)


def test_the_map_follows_its_controls_and_shows_values_on_hover(files, visit):
    page, stored = visit("report", files("partial")), read(files("partial"), "ball")
    assert "25 cases pending" in page.find(".notice").text
    page.choose(ball_radius="2", kinematics="exact")
    for name, code in {"pending": 0, "radius too large": 2, "diverged": 5}.items():
        assert_array_equal(page.trace(name, "z").T == 1, stored["status"][..., 0, 0] == code)
    assert page.trace("ok, exactly 0", "z")[2, 0] == page.trace("ok, infinite", "z")[2, 1] == 1
    assert_allclose(page.trace("radius limit", "z")[4], stored["radius_ratio"][:, 4, 0, 0], SINGLE)

    page.choose(result="final_x", ball_radius="1", kinematics="arc_length")
    final_x = np.where(stored["status"] == 1, stored["final_x"], np.nan)
    assert_allclose(page.values(), final_x[..., 1, 1], SINGLE)
    area = page.find(".map .nsewdrag")
    page.value("document.querySelector('.map').scrollIntoView()")
    webdriver.ActionChains(page.driver).move_to_element_with_offset(area, -20, 0).perform()
    hover = page.wait("document.querySelector('.map .hovertext')?.textContent")
    assert f"final_x: {final_x[2, 2, 1, 1]:.5g}" in hover and hover.endswith("case 51")

    page.choose(y="none", street_frequency="0.9", kinematics="all", reduction="median")
    assert_allclose(page.trace("values", "y"), np.median(final_x[:, 2, 1], 1), SINGLE)
    page.choose(reduction="maximum", kinematics="exact")  # one case a cell, which must not undo it
    page.choose(kinematics="all")
    assert_allclose(page.trace("values", "y"), np.max(final_x[:, 2, 1], 1), SINGLE)
    assert page.value("text(297.48495, digitsFor([297.48495, 297.49, NaN], false))") == "297.48495"


def test_the_report_reduces_an_ensemble_and_scatters_its_samples(files, visit):
    page, stored = visit("report", files("ensemble")), read(files("ensemble"), "cup")
    page.choose(result="final_face", reduction="share of 2")
    assert_allclose(page.trace("values", "z").T, (stored["final_face"] == 2).mean(-1))
    page.choose(result="impacts", reduction="standard deviation")
    assert_allclose(page.trace("values", "z").T, stored["impacts"].std(-1), SINGLE)
    page.choose(y="initial_die_angle", x="duration", shake_force="50")
    order = np.argsort(stored["initial_die_angle"])
    assert_allclose(page.trace("values", "y", "marker.color"),
                    [np.tile(stored["initial_die_angle"][order], 3),
                     stored["impacts"][:, 0, order].ravel()])


def test_a_report_of_failures_lists_them(files, visit):
    page = visit("report", files("failed"))
    assert page.table("failed")[1:] == [["0", "step limit", "9"], ["1", "step limit", "10"]]
    assert_array_equal(page.trace("step limit", "x"), [9, 10])


def test_the_report_takes_an_unknown_model_with_its_statuses(files, visit):
    page, stored = visit("report", files("strange")), read(files("strange"), "top")
    assert dict(page.table("counts")) == {
        name: str((stored["status"] == value).sum()) for name, value in
        {"pending": 0, "ok": 1, "radius too large": 2, "fell over": 9, "off table": 40}.items()}
    assert [row[1] for row in page.table("failed")[1:]] == ["fell over"] * 5 + ["off table"] * 4
    page.choose(result="wobble", ball_radius="1", kinematics="arc_length")
    status, wobble = stored["status"][..., 1, 1], stored["wobble"][..., 1, 1]
    assert_allclose(page.values(), np.where(status == 1, wobble, np.nan), SINGLE)
    assert_array_equal(page.trace("off table", "z").T == 1, status == 40)


def test_text_stays_text(sweep, visit):
    config = ("\n# </script><script>window.ran = 1</script> </pre><img src=x> <!-- &amp; µ\n"
              "model: ball\nparameters: {duration: 0.1}\n")
    page = visit("report", shutil.copy(sweep(config), "<img src=y>.h5"))
    assert page.find("#config").get_attribute("textContent") == config
    assert page.find("h1").text.endswith("<img src=y>.h5")
    assert page.value("[window.ran ?? null, document.images.length]") == [None, 0]
    assert page.table("results")[0][:2] == ["status", "ok"]


def test_the_report_draws_formulas_and_says_why_a_threshold_is_missing(files, visit):
    page, stored = visit("report", files("formulas")), read(files("formulas"), "ball")
    page.choose(x="ball_mass", y="none", hertz="3", gravity="10")
    assert_allclose(page.trace("values", "x", "y"),
                    [stored["ball_mass"][1:], stored["sway"][1:, 1, 1]], SINGLE)
    assert "Not shown: 1 " in page.find(".explanation").text
    page.choose(x="shake_acceleration", gamma="0.6", hertz="all")
    assert_allclose(page.trace("values", "x", "y"),
                    [[0.6, 0.9, 1.8], stored["sway"][3, [0, 2, 1], 1]], SINGLE)
    page = visit("report", files("threshold"))
    assert (page.trace("holds over the whole scan", "z")[0] == 1).tolist() == [1, 0, 0, 0]
    assert (page.trace("holds nowhere in the scan", "z")[0] == 1).tolist() == [0, 0, 0, 1]


def test_a_reduced_report_shows_its_members_with_intervals(files, visit):
    stored = read(files("members"), "cup")
    ok = stored["status"] == 1
    work = [values[here] for values, here in zip(stored["work"], ok)]
    page = visit("report", files("reduced"))
    assert ["ok", str(ok.sum())] in page.table("counts")
    page.choose(y="none", reduction="share of 1")
    hits = ((stored["final_face"] == 1) & ok).sum(axis=(1, 2))
    share, below, above = page.trace("values", "y", "error_y.arrayminus", "error_y.array")
    assert_allclose(np.transpose([share - below, share + above]), [
        stats.binomtest(int(k), each.size).proportion_ci(0.95, "wilson")
        for k, each in zip(hits, work)], atol=1e-12)
    page.choose(result="work")
    assert_allclose(page.trace("values", "y", "error_y.array").T, [
        (each.mean(), stats.t.ppf(0.975, each.size - 1) * stats.sem(each)) for each in work], 1e-6)
    hover = page.value("document.querySelector('.map').data[0].text[2]")
    assert "95% interval" in hover and f"{work[2].size} ok" in hover

    page = visit("report", files("one_point"))
    (row,) = [row for row in page.table("ensemble") if row[0] == "work (J)"]
    values = stored["work"][2, 2][ok[2, 2]]
    assert_allclose([float(row[1]), float(row[2].split()[0]), *map(float, row[3:])],
                    [values.size, values.mean(), values.std(), values.min(), values.max()], 5e-3)


def test_a_users_units_and_help_stay_text(files, visit):
    with h5py.File(files("own")) as file:
        awkward, model = file["decay/final_y"].attrs["units"], file["decay"].attrs["model_text"]
    page = visit("report", files("own"), "--sweep", "decay")
    page.wait("document.querySelector('.map .cbtitle text')")
    assert page.find(".map .xtitle").get_attribute("textContent") == f"sweep ({awkward})"
    assert page.find(".map .cbtitle text").get_attribute("textContent").count(awkward) == 2
    assert page.find("pre.model").get_attribute("textContent") == model
    assert_allclose(page.trace("values", "z")[1], np.exp([-1, -2, -3]), rtol=SINGLE)
