"""The report's address, layout, keyboard, saved pictures and colours, in a real browser."""

import re
import shutil

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import WebDriverWait

from rollsweep import labels
from support import read

pytestmark = pytest.mark.xdist_group("report")

MAP = "document.querySelector('.map')"
SEEN = f"""JSON.stringify([
    [...document.querySelectorAll('select, input')].map(e => [e.name, e.value]),
    {MAP}.data[0].z, {MAP}.layout.xaxis.range, {MAP}.layout.yaxis.range,
    document.querySelector('.case').textContent])"""


def go(page, step):
    before = page.value("location.hash")
    page.value("void addEventListener('popstate', () => { window.popped = location.hash; })")
    page.value(f"void ({step})")
    page.wait(f"window.popped === location.hash && location.hash !== {before!r}")
    return page.settled().value(SEEN)


def test_the_address_holds_the_view(files, visit):
    page = visit("report", files("grid"))
    seen = [page.value(SEEN)]

    def note():
        seen.append(page.value(SEEN))
        assert seen[-1] != seen[-2]

    for choice in [{"result": "height_max"}, {"ball_radius": "1"},
                   {"reduction": "share that meets a condition"}]:
        page.choose(**choice)
        note()
    page.enter("where", "> 1/10")
    note()
    area = page.find(".map .nsewdrag").size
    page.point(1, 3).click_and_hold().move_by_offset(area["width"] // 2, area["height"] // 2
                                                     ).release().perform()
    page.wait("location.hash.includes('zoom.y')")
    note()
    zoom = page.value(f"{MAP}.layout.xaxis.range")
    assert_allclose(zoom, [1, 4], atol=0.05)
    page.choose(ball_radius="2")
    assert page.value(f"{MAP}.layout.xaxis.range") == zoom
    note()
    page.enter("case", "7")
    note()
    page.driver.refresh()
    assert page.settled().value(SEEN) == seen[-1]
    for earlier in seen[-2::-1]:
        assert go(page, "history.back()") == earlier
    assert go(page, "history.forward()") == seen[1]
    for nonsense in ["%%%&=&sweep=other&result=steps", "sweep=ball&result=constructor&x=%3Cb%3E&y="
                     "&at.ball_radius=7&reduction=toString&zoom.x=1_1&zoom.y=a_b&case=-1&scale=0"]:
        assert go(page, f"location.hash = {nonsense!r}") == seen[0]


def test_the_keyboard_reaches_values_cases_and_saving(files, visit, tmp_path):
    page, stored = visit("report", files("grid")), read(files("grid"), "ball")
    page.choose(result="height_max", ball_radius="1", kinematics="exact")
    page.find("select[name=scale]").send_keys(Keys.TAB)

    def press(*keys):
        page.driver.switch_to.active_element.send_keys(*keys)

    press(Keys.RIGHT, Keys.RIGHT, Keys.RIGHT, Keys.UP)
    assert f"height_max: {stored['height_max'][2, 1, 1, 0]:.5g}; case 46" in page.text(".readout")
    press(Keys.ENTER, "+")
    assert page.text(".case h3") == "Case 46: ok"
    assert page.value(f"{MAP}.layout.xaxis.range") == [0.75, 3.75]
    press("0")
    assert page.value(f"{MAP}.layout.xaxis.range") == [-0.5, 5.5]
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                                {"behavior": "allow", "downloadPath": str(tmp_path)})
    for ending in ("png", "svg"):
        press(Keys.TAB)
        press(Keys.ENTER)
        path = tmp_path / f"grid-ball-height_max-ball_radius=1-kinematics=exact.{ending}"
        WebDriverWait(page.driver, 180, 0.1).until(lambda _: path.exists() and path.stat().st_size)
    assert "grid.h5, ball, height_max, ball_radius = 1, kinematics = exact" in path.read_text()
    assert path.with_suffix(".png").read_bytes().startswith(b"\x89PNG")


def test_the_layout_holds_while_the_window_is_resized(files, visit):
    page = visit("report", files("grid"))
    page.enter("case", "7")
    try:
        for width in (1280, 900, 390, 700):
            page.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
                "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})
            page.wait(f"innerWidth === {width} && [...document.querySelectorAll('.chart')].every("
                      "p => p.querySelector('svg').width.baseVal.value === p.clientWidth)")
            histogram, controls, area = (page.find(part).rect for part in (
                ".histogram svg", ".controls", ".map .nsewdrag"))
            assert histogram["y"] + histogram["height"] <= controls["y"]
            assert area["width"] > 0.62 * width
            assert page.value("document.documentElement.scrollWidth") <= width
            assert page.value("""Math.max(...[...document.querySelectorAll('main td')].map(cell => {
                const words = document.createRange();
                words.selectNodeContents(cell.querySelector('button') ?? cell);
                return words.getClientRects().length; }))""") == 1
    finally:
        page.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_hover_counts_the_cases_with_a_value_and_a_condition_gives_a_share(files, visit):
    with h5py.File(shutil.copy(files("members"), "gaps.h5"), "r+") as file:
        file["cup/rest_time"][:2, :, 5:] = np.nan
    page, stored = visit("report", "gaps.h5"), read("gaps.h5", "cup")
    ok, rest = stored["status"] == 1, stored["rest_time"]
    page.choose(result="rest_time", y="none")
    counts = (ok & ~np.isnan(rest)).sum(axis=(1, 2))
    assert (counts < ok.sum(axis=(1, 2))).any()
    hovers = page.value(f"{MAP}.data[0].text")
    assert [int(re.search(r"(\d+) with a value", hover)[1]) for hover in hovers] == counts.tolist()
    page.choose(reduction="share that meets a condition")
    for words, meets in [("<0.4", rest < 0.4), ("!= 0", ~np.isnan(rest) & (rest != 0)),
                         ("<<", np.isfinite(rest))]:
        page.enter("where", words)
        assert_allclose(page.trace("values", "y"), (ok & meets).sum((1, 2)) / ok.sum((1, 2)))
    assert '"<<" is no condition' in page.text(".limitation")

    page.choose(result="final_face", y="sample", max_steps="100000")
    assert_array_equal(page.trace("values", "z").T,
                       np.where(ok, stored["final_face"], np.nan)[:, 2])
    assert [colour for _, colour in page.value(f"{MAP}.data[0].colorscale")] == np.repeat(
        labels.PALETTE[:4], 2).tolist()


def test_the_map_shows_signs_meanings_and_close_values_as_the_static_one_does(sweep, visit):
    path = sweep({"model": "ball", "parameters": {
        "gravity": [5, 5.0001, 5.0002], "shake_acceleration": [0, 4, 7], "shake_omega": 10,
        "shake_elevation": "pi/2", "street_amplitude": 0, "street_bowl": 0, "observer_mass": 0,
        "duration": 1}})
    page, force = visit("report", path), read(path, "ball")["normal_force_min"]
    page.choose(result="normal_force_min")
    assert page.value(f"{MAP}.layout.xaxis.ticktext") == ["5", "5.0001", "5.0002"]
    assert page.value(f"{MAP}.data[0].colorscale") == list(map(list, labels.DIVERGING))
    assert_allclose(page.trace("values", "z").T,
                    force / np.where(force < 0, -force.min(), force.max()))
    assert page.trace("zero", "contours.start") == 0
    page.wait("document.querySelector('.map .contourlevel path')")
    page.choose(result="liftoff_time")
    assert_array_equal(page.trace("never lifts off", "z").T == 1, force > 0)
