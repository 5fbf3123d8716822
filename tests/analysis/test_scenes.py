"""The animated scenes, in a real browser. A 3-D page costs seconds, so each visit checks much."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation
from selenium import webdriver
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import WebDriverWait

from support import read, rollsweep, write_config

pytestmark = pytest.mark.xdist_group("scenes")

SCENE = "plot._fullLayout.scene._scene"
EYE = f"Object.values({SCENE}.getCamera().eye)"
RANGES = "['x', 'z', 'y'].map(a => plot._fullLayout.scene[a + 'axis'].range)"


def resize(driver, width, height=500):
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})


def ready(page):
    page.wait("document.getElementById('clock')?.textContent")
    return page


@pytest.fixture
def animate(browser, visit):
    resize(browser, 390)
    return lambda *arguments: ready(visit("animate", *arguments))


def computed(model, **parameters):
    config = write_config(Path("own.yaml"), {"model": model, "parameters": parameters})
    rollsweep("run", config, "-o", "own.h5", "--threads", 1)
    return "own.h5"


def trajectory(path, sweep, case=0):
    return {name: values[case] for name, values in read(path, f"{sweep}/trajectories").items()
            if values.ndim > 1}


def drawn(page, name):
    return page.trace(name, "x", "z", "y", plot="#scene").T.reshape(-1, 3)


def press(page, *keys):
    webdriver.ActionChains(page.driver).send_keys(*keys).perform()


def tool(page, title):
    page.value(f"plot.querySelector('.modebar-btn[data-title=\"{title}\"]').click()")


def notices(page):
    return page.value("[...document.querySelectorAll('.notice:not([hidden])')]"
                      ".map(notice => notice.textContent).join()")


def at_rest(page):
    """The camera glides on after a gesture, until it has had an idle turn."""
    page.wait(f"{SCENE}.camera.view.lastT() > {page.value('performance.now()')}")


def projected(page, points):
    """Where WebGL puts points of the world, from -1 to 1 across the picture."""
    def matrices(_):
        page.value("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        found = [np.reshape(page.value(f"[...{SCENE}.glplot.cameraParams.{name}]"), (4, 4))
                 for name in ("model", "view", "projection")]
        return np.allclose(np.linalg.inv(found[1])[3, :3], page.value(EYE), atol=1e-3) and found

    model, view, projection = WebDriverWait(page.driver, 180, 0.1).until(matrices)
    scale = page.value(f"{SCENE}.dataScale")
    assert_allclose(np.abs(np.diag(model)[:3] * scale), abs(model[0, 0] * scale[0]), rtol=1e-5,
                    err_msg="the axes have unequal scales")
    scaled = np.asarray(points)[:, [0, 2, 1]] * scale
    clip = np.column_stack([scaled, np.ones(len(scaled))]) @ model @ view @ projection
    return clip[:, :2] / clip[:, 3:]


def assert_whole(page):
    assert 0.5 < np.abs(projected(page, list(product(*page.value(RANGES))))).max() < 1
    assert page.value("document.documentElement.scrollWidth <= innerWidth")


def street_of(page):
    x, height, z = drawn(page, "street").T
    columns = np.unique(x).size
    return x[:columns], z[::columns], height.reshape(-1, columns)


def test_the_3d_scene_fits_resets_scrubs_orbits_and_zooms(files, animate):
    page = animate(files("ball"), "--frames", 12, "--fps", 50)
    stored = trajectory(files("ball"), "ball")
    assert page.value(f"{SCENE}.glplot.gl.getError()") == 0
    assert "12 frames are too few for the ball's spin" in notices(page)
    assert not page.find("#follow").is_selected()
    assert_whole(page)

    page.value("show(3)")
    centre, observer = stored["centre"][3], stored["observer"][3]
    assert page.find("#clock").text == f"t = {stored['time'][3]:.2f} s"
    ball = drawn(page, "ball")
    assert_allclose(np.linalg.norm(ball - centre, axis=1), 2)
    assert_allclose(drawn(page, "observer"), [observer])
    # The observer sits on the ball's own x axis, and the first vertex on its y axis.
    assert_allclose((drawn(page, "body axis x")[1] - centre) / 1.7, (observer - centre) / 0.95,
                    atol=1e-7)
    assert_allclose((drawn(page, "body axis y")[1] - centre) / 1.7, ball[0] - centre)
    assert_allclose(drawn(page, "contact path").T, [stored[name][:4] for name in "xyz"])
    street = street_of(page)[2]
    assert street.min() < stored["y"].min() and street.max() > stored["y"].max()

    for width in (700, 340):
        resize(page.driver, width)
        page.wait(f"innerWidth == {width} && plot._fullLayout.width == plot.clientWidth")
        assert_whole(page)
    page.find("#follow").click()
    assert np.ptp(street_of(page)[0]) < 12 * 2
    for title in ("Reset camera to default", "Reset camera to last save"):
        tool(page, title)
        assert_whole(page)

    before = page.value(EYE)
    assert page.value(f"(show(4), {SCENE}.camera.view.lastT() <= performance.now())"), (
        "after a redraw, the camera ignores the mouse for a while")
    drag = webdriver.ActionChains(page.driver, 0).click_and_hold(page.find("#scene"))
    drag.move_by_offset(30, 0).move_by_offset(30, 0).release().perform()
    at_rest(page)
    assert np.linalg.norm(np.subtract(page.value(EYE), before)) > 0.05
    wheel = webdriver.ActionChains(page.driver)
    wheel.scroll_from_origin(ScrollOrigin.from_element(page.find("#scene")), 0, -200).perform()
    page.wait(f"Math.hypot(...{EYE}) < 0.99 * {np.linalg.norm(before)}")
    at_rest(page)
    moved = page.value(EYE)
    page.value("show(10)")
    page.find("#play").click()
    page.wait("clock.textContent === 't = 3.00 s'")
    assert_allclose(drawn(page, "observer"), stored["observer"][-1:])
    assert_allclose(page.value(EYE), moved, atol=1e-3)
    assert_allclose(projected(page, stored["centre"][-1:]), 0, atol=1e-3)


def test_the_3d_scene_shows_a_free_ball_fly_slide_and_roll(files, animate):
    page = animate(files("free"), "--case", 1, "--frames", 41)
    stored = trajectory(files("free"), "ball", 1)
    page.value("follow.checked = true")
    colours = set()
    for mode, word in ((2, "flies"), (1, "slides"), (0, "rolls")):
        frame = np.flatnonzero(stored["mode"] == mode)[1]
        page.value(f"show({frame})")
        assert page.find("#mode").text == word
        colours.add(page.value("plot._fullData[0].color"))
        contact, ball = np.array([stored[name][frame] for name in "xyz"]), drawn(page, "ball")
        assert_allclose(np.linalg.norm(ball - stored["centre"][frame], axis=1), 0.5)
        past = stored["impact_time"] <= stored["time"][frame]
        assert_array_equal(drawn(page, "bounces")[:, 0], stored["impact_x"][past])
        if word == "flies":
            assert ball[:, 1].min() > contact[1] + 0.5
            assert drawn(page, "contact").size == drawn(page, "force of the street").size == 0
            assert_allclose(projected(page, stored["centre"][[frame]]), 0, atol=1e-3)
            assert np.abs(projected(page, [contact])).max() < 1
        else:
            assert_allclose(drawn(page, "contact"), [contact])
            arrow = drawn(page, "force of the street")[1] - contact
            force = stored["reaction"][frame]
            assert_allclose(arrow / np.linalg.norm(arrow), force / np.linalg.norm(force))
    assert len(colours) == 3 and past.any()


def test_the_3d_scene_of_a_case_that_stops_at_once(files, animate):
    page = animate(files("stopped"), "--case", 3)
    press(page, Keys.END)
    assert (page.find("#clock").text, page.find("#mode").is_displayed()) == ("t = 0.00 s", True)
    assert notices(page) == ""


def test_a_long_run_has_the_frames_for_its_spin(animate):
    page = animate(computed("ball", duration=120))
    turns = Rotation.from_matrix(page.value("DATA.axes"))
    assert np.degrees((turns[1:] * turns[:-1].inv()).magnitude()).max() < 30
    assert page.value("DATA.time.at(-1)") == 120 and notices(page) == ""
    assert page.value("document.querySelector('#mode')") is None


def test_a_fine_street_has_its_true_bumps_or_none(animate):
    amplitude, bowl = 0.015, 1e-5
    page = animate(computed("ball", street_frequency=5, street_amplitude=amplitude,
                            street_bowl=bowl, duration=12))
    assert page.find("#follow").is_selected()
    x, z, height = street_of(page)
    along_x, along_z = (bowl * (5 * s / 2)**2 + amplitude * np.sin(5 * s) for s in (x, z))
    assert_allclose(height, along_x + along_z[:, None], atol=0.01 * amplitude)
    assert max(np.diff(x).max(), np.diff(z).max()) < 2 * np.pi / 5 / 8

    page.find("#follow").click()
    x, z, height = street_of(page)
    assert np.ptp(x) > 50
    assert_allclose(height, bowl * (5 / 2)**2 * (x**2 + z[:, None]**2), atol=0.1 * amplitude)
    assert "overview has the street's finest bumps averaged away" in page.find("body").text


def test_a_road_is_its_spline_near_the_ball_and_its_average_from_afar(files, animate):
    page, points = animate(files("road")), read(files("road"), "ball/curves/road")
    road = CubicSpline(points["x"], 0.5 * points["y"], bc_type="periodic")
    size = np.std(road(points["x"]))
    page.value("show(100)")
    x, _, height = street_of(page)
    assert_allclose(height[0], road(x), atol=0.01 * size)
    assert np.ptp(x) >= 2 and np.diff(x).max() < np.diff(road.x).min()

    page.find("#follow").click()
    x, _, height = street_of(page)
    aside = np.linspace(-6, 6, 601) * (x[1] - x[0])
    average = np.average(road(x[:, None] + aside), axis=1, weights=np.hanning(601))
    assert np.ptp(x) > 100
    assert_allclose(height[0, 7:-7], average[7:-7], atol=0.02 * size)


def marked(page, name):
    return page.value(f"plot.data.find(t => t.name === '{name}').x.filter(x => x !== null).length")


def test_the_cup_keeps_its_zoom_marks_impacts_and_comes_back(files, animate):
    page = animate(files("cup"), "--frames", 600, "--fps", 240)
    time, position = map(np.array, page.value("[DATA.time, DATA.position]"))
    stored = trajectory(files("cup"), "cup")
    assert_allclose(position[-1], stored["position"][-1])

    def view():
        ends = page.value("['xaxis', 'yaxis'].map(a => plot._fullLayout[a].range)")
        return ends - position[page.value("shown"), :2, None]

    whole = view()
    assert_allclose(whole.sum(1), 0, atol=1e-9)
    drag = webdriver.ActionChains(page.driver, 0).click_and_hold(page.find(".nsewdrag"))
    drag.move_by_offset(20, 20).move_by_offset(20, 20).release().perform()
    page.wait(f"plot.layout.xaxis.range[1] - plot.layout.xaxis.range[0] < {np.ptp(whole[0]) / 2}")
    zoomed = view()
    press(page, Keys.END, Keys.LEFT)
    assert page.value("shown") == 598
    assert_allclose(page.trace("die", "x", "y", plot="#scene")[:, :4].mean(1), position[598, 3:5])
    assert_allclose(view(), zoomed, atol=1e-9)
    tool(page, "Reset axes")
    assert_allclose(view(), whole, atol=1e-9)

    # A display that takes a second for each picture.
    press(page, Keys.HOME)
    assert notices(page) == ""
    frames, stars = np.array(page.value("""(() => {
        const seen = [];
        for (setPlaying(true); playing && shown < 300;) {
          advance(1);
          seen.push([shown, plot.data.at(-1).x.filter(x => x !== null).length]);
        }
        setPlaying(false);
        return seen; })()""")).T
    assert np.diff(frames).min() > 1
    assert np.degrees(np.abs(np.diff(position[frames, 5]))).max() < 30
    assert stars.sum() == (stored["impact_time"] <= time[frames[-1]]).sum() > 3
    assert marked(page, "past impacts") == stars[:-1].sum()
    assert "plays more slowly" in notices(page)

    page.find("#scrub").send_keys(Keys.END, Keys.LEFT * 2)
    page.driver.get("about:blank")
    page.driver.back()
    ready(page).wait("shown === 597")
    assert page.find("#scrub").get_property("value") == "597"
    assert page.find("#clock").text == f"t = {time[597]:.4f} s"


def test_the_keyboard_plays_a_short_run_with_a_clock_that_tells_its_frames_apart(animate):
    page = animate(computed("cup", drive="motion", duration=0.02), "--frames", 500, "--fps", 0.1)
    assert len(set(page.value("DATA.clock"))) == 500
    press(page, Keys.RIGHT)
    assert page.find("#clock").text == "t = 0.040 ms"
    for keys in ([" "], [Keys.ENTER]):
        for word in ("Pause", "Play"):
            press(page, *keys)
            assert page.find("#play").text == word
        page.value("button.focus()")
    press(page, Keys.TAB, Keys.END, Keys.LEFT)
    assert page.value("document.activeElement.id") == "scrub"
    assert page.find("#clock").text == "t = 19.960 ms"
    position = page.value("DATA.position[498]")
    assert np.mean(page.value("plot.layout.xaxis.range")) == pytest.approx(position[0])
