"""The report and the scenes, driven in headless Chromium with its network switched off."""

import json
import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from rollsweep.pages import report
from support import read

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
FLAGS = ["--headless", "--window-size=900,700", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--use-angle=swiftshader",
         "--enable-unsafe-swiftshader", "--disable-dev-shm-usage"]
SINGLE = 1e-6  # the report holds single precision

pytestmark = [pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="Chromium is not installed"),
              pytest.mark.xdist_group("browser")]


class Page:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def wait(self, expression):
        return WebDriverWait(self.driver, 180, 0.1).until(lambda _: self.value(expression))

    def choose(self, **choices):
        for name, text in choices.items():
            Select(self.find(f"select[name={name}]")).select_by_visible_text(text)

    def trace(self, name, *fields, plot=".map"):
        trace = f"document.querySelector('{plot}').data.find(t => t.name === {json.dumps(name)})"
        return np.array([self.value(f"{trace}.{field}") for field in fields], float).squeeze()

    def table(self, kind):
        return self.value(f"[...document.querySelector('table.{kind}').rows]"
                          ".map(row => [...row.cells].map(cell => cell.textContent))")


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(DRIVER), options=options) as driver:
        driver.set_network_conditions(offline=True, latency=0, throughput=0)
        yield driver


@pytest.fixture
def visit(browser, plot):
    """Opens the page that a command writes. No page may log an error or fetch anything."""
    def open_page(*arguments):
        plot(*arguments, "-o", "page.html")
        browser.get(Path("page.html").absolute().as_uri())
        return Page(browser)

    yield open_page
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_the_report_shows_counts_statistics_and_worst_cases(files, visit):
    page, stored = visit("report", files("grid")), read(files("grid"), "ball")
    errors, statistics = stored["energy_error_max"], read(files("grid"), "ball/statistics")
    assert dict(page.table("counts"))["radius too large"] == str((stored["status"] == 2).sum())
    shown = dict(page.table("statistics"))
    for ours, theirs in {"median": "median", "mean": "mean", "99th percentile": "p99"}.items():
        assert float(shown[ours]) == pytest.approx(statistics[f"energy_error_{theirs}"], rel=1e-2)
    assert [int(row[0]) for row in page.table("worst")[1:]] == np.argsort(
        -errors, axis=None, kind="stable")[:10].tolist()
    assert page.find(".worst-error").size["height"] > 200
    final = page.value("document.querySelector('.worst-error').data[0].y.at(-1)")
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
    assert_allclose(page.trace("values", "z").T, final_x[..., 1, 1], SINGLE)
    area = page.find(".map .nsewdrag")
    page.value("document.querySelector('.map').scrollIntoView()")
    webdriver.ActionChains(page.driver).move_to_element_with_offset(area, -20, 0).perform()
    hover = page.wait("document.querySelector('.map .hovertext')?.textContent")
    assert f"final_x: {final_x[2, 2, 1, 1]:.5g}" in hover and hover.endswith("case 51")

    page.choose(y="none", street_frequency="0.9", kinematics="all", reduction="median")
    assert_allclose(page.trace("values", "y"), np.median(final_x[:, 2, 1], 1), SINGLE)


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


def test_a_large_file_is_thinned_and_the_page_says_so(files, visit, monkeypatch):
    monkeypatch.setattr(report, "MOST_VALUES", 1100)
    page, stored = visit("report", files("grid")), read(files("grid"), "ball")
    assert "one in 2 values of street_amplitude and one in 2" in page.find(".notice").text
    page.choose(result="steps", ball_radius="1", kinematics="exact")
    assert_array_equal(page.trace("values", "z").T,
                       np.where(stored["status"] == 1, stored["steps"], np.nan)[::2, ::2, 1, 0])
    assert page.value("document.querySelector('.map').data.find(t => t.name === 'hover')"
                      ".text[1][1]").endswith("case 50")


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
    assert_allclose(page.trace("values", "z").T, np.where(status == 1, wobble, np.nan), SINGLE)
    assert_array_equal(page.trace("off table", "z").T == 1, status == 40)


def test_text_stays_text(sweep, visit):
    config = ("\n# </script><script>window.ran = 1</script> </pre><img src=x> <!-- &amp; µ\n"
              "model: ball\nparameters: {duration: 0.1}\n")
    page = visit("report", shutil.copy(sweep(config), "<img src=y>.h5"))
    assert page.find("#config").get_attribute("textContent") == config
    assert page.find("h1").text.endswith("<img src=y>.h5")
    assert page.value("[window.ran ?? null, document.images.length]") == [None, 0]
    assert page.trace("values", "y") > 0


def test_the_3d_scene_scrubs_orbits_and_plays(files, visit):
    page = visit("animate", files("ball"), "--fps", 50)
    stored = {name: values[0] for name, values in read(files("ball"), "ball/trajectories").items()}
    page.wait("document.getElementById('clock').textContent")
    assert page.value("plot._fullLayout.scene._scene.glplot.gl.getError()") == 0

    def drawn(name):
        return page.trace(name, "x", "z", "y", plot="#scene").T

    page.find("#scrub").send_keys(Keys.RIGHT * 3)
    centre, observer = stored["centre"][3], stored["observer"][3]
    assert page.find("#clock").text == f"t = {stored['time'][3]:.2f} s"
    assert_allclose(np.linalg.norm(drawn("ball") - centre, axis=1), 2)
    assert_allclose(drawn("observer"), observer)
    # The observer sits on the ball's own x axis, and the first vertex on its y axis.
    assert_allclose((drawn("body axis x")[1] - centre) / 1.7, (observer - centre) / 0.95, atol=1e-7)
    assert_allclose((drawn("body axis y")[1] - centre) / 1.7, drawn("ball")[0] - centre)
    assert_allclose(drawn("path of the contact point").T, [stored[name][:4] for name in "xyz"])

    street = page.trace("street", "z", plot="#scene")
    assert street.min() < stored["y"].min() and street.max() > stored["y"].max()
    page.find("#follow").click()
    middle = np.mean(page.value("['x', 'z', 'y'].map(a => plot.layout.scene[a + 'axis'].range)"), 1)
    assert_allclose(middle, centre)
    assert np.ptp(page.trace("street", "x", plot="#scene")) < 12 * 2

    eye = "Object.values(plot._fullLayout.scene._scene.getCamera().eye)"
    before = page.value(eye)
    drag = webdriver.ActionChains(page.driver, 50).click_and_hold(page.find("#scene"))
    drag.move_by_offset(60, 0).move_by_offset(60, 0).pause(0.2).release().perform()
    orbited = page.value(eye)
    assert np.linalg.norm(np.subtract(orbited, before)) > 0.2
    page.find("#play").click()
    page.wait("document.getElementById('clock').textContent === 't = 3.00 s'")
    assert_allclose(drawn("observer"), stored["observer"][-1])
    assert_allclose(page.value(eye), orbited, atol=0.05)


def test_the_3d_scene_shows_a_free_ball_fly_slide_and_roll(files, visit):
    page = visit("animate", files("free"), "--case", 1)
    stored = {name: values[1] for name, values in read(files("free"), "ball/trajectories").items()}
    page.wait("document.getElementById('clock').textContent")

    def drawn(name):
        return page.trace(name, "x", "z", "y", plot="#scene").T.reshape(-1, 3)

    colours = set()
    for mode, word in ((2, "flies"), (1, "slides"), (0, "rolls")):
        frame = np.flatnonzero(stored["mode"] == mode)[1]
        page.value(f"show({frame})")
        assert page.find("#mode").text == word
        colours.add(page.value("plot._fullData[0].color"))
        contact = np.array([stored[name][frame] for name in "xyz"])
        assert_allclose(np.linalg.norm(drawn("ball") - stored["centre"][frame], axis=1), 0.5)
        past = stored["impact_time"] <= stored["time"][frame]
        assert_array_equal(drawn("bounces")[:, 0], stored["impact_x"][past])
        if word == "flies":
            assert drawn("ball")[:, 1].min() > contact[1] + 0.5
            assert drawn("contact").size == drawn("force of the street").size == 0
        else:
            assert_allclose(drawn("contact"), [contact])
            arrow, force = drawn("force of the street")[1] - contact, stored["reaction"][frame]
            assert_allclose(arrow / np.linalg.norm(arrow), force / np.linalg.norm(force))
    assert len(colours) == 3 and past.any()


@pytest.mark.parametrize("case, frames, labels", [(0, 11, 0), (3, 1, 1)])
def test_the_3d_scene_ends_where_the_case_stopped(files, visit, case, frames, labels):
    page = visit("animate", files("stopped"), "--case", case)
    page.wait("document.getElementById('clock').textContent")
    page.find("#scrub").send_keys(Keys.END)
    assert page.find("#clock").text == f"t = {(frames - 1) / 4:.2f} s"
    assert page.value("document.querySelectorAll('#mode').length") == labels


@pytest.mark.parametrize("file, name", [("cup", "cup"), ("drives", "moved")])
def test_the_cup_scene_follows_the_cup(files, visit, file, name):
    page = visit("animate", files(file), "--sweep", name)
    position = read(files(file), f"{name}/trajectories")["position"][0, -1]
    page.wait("document.getElementById('clock').textContent")
    page.find("#scrub").send_keys(Keys.END)
    assert_allclose(page.trace("die", "x", "y", plot="#scene")[:, :4].mean(1), position[3:5])
    assert np.mean(page.value("plot.layout.yaxis.range")) == pytest.approx(position[1])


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
