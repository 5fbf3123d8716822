"""The animated scenes, in a real browser."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from selenium import webdriver
from selenium.webdriver.common.keys import Keys

from support import read

pytestmark = pytest.mark.xdist_group("scenes")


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
