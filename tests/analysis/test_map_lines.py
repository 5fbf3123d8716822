"""Several curves in a frame, scales with a sign or with classes, and the words on a map."""

import numpy as np
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest

import rollsweep
from analysis.conftest import Picture
from rollsweep import labels
from rollsweep.reading.selection import _find
from support import read

FLAT = {"street_amplitude": 0, "street_bowl": 0, "observer_mass": 0, "shake_elevation": "pi/2",
        "shake_omega": 10, "duration": 1}


def named(picture, name, panel=0):
    (line,) = picture.parts(name.replace(" ", "\N{NO-BREAK SPACE}"), panel)
    return line


def spaced(text):
    return " ".join(text.split())


@pytest.fixture(scope="module")
def shaken(tmp_path_factory):
    """The smallest normal force is gravity - shake_acceleration."""
    return rollsweep.run({"model": "ball", "parameters": {
        **FLAT, "gravity": [5, 5.0001, 5.0002], "shake_acceleration": np.arange(0.5, 12)}},
        tmp_path_factory.mktemp("shaken") / "shaken.h5", threads=1)["ball"]


def test_each_value_of_a_choice_is_a_curve_in_each_panel(files, draw):
    picture = draw("map", files("ratio"), "--lines", "kinematics", "--panels", "integrator")
    stored = read(files("ratio"), "ball")
    errors = np.where(stored["status"] == 1, stored["energy_error_max"], np.nan).max(axis=2)
    for panel in range(2):
        for line, name in enumerate(["exact", "arc_length"]):
            assert_array_equal(named(picture, f"kinematics = {name}", panel).get_ydata(),
                               errors[:, line, panel])
    assert list(map(spaced, picture.legend[:3])) == [
        "kinematics = exact", "kinematics = arc_length", "radius too large"]


def test_lines_of_shares_have_their_own_intervals(files, draw):
    picture = draw("map", files("ensemble"), "-r", "final_face", "--where", "=0", "--lines",
                   "shake_force", "--intervals")
    hits = (read(files("ensemble"), "cup")["final_face"] == 0).sum(axis=2)
    for line, force in enumerate([50, 100]):
        curve = named(picture, f"shake force = {force} N")
        assert_allclose(curve.get_ydata(), hits[:, line] / 24)
        bars = picture.parts(f"interval of {curve.get_gid()}")[-1].get_segments()
        assert_allclose([bar[:, 1] for bar in bars], [
            binomtest(count, 24).proportion_ci(method="wilson") for count in hits[:, line]],
            atol=1e-9)


@pytest.mark.parametrize("name", ["members", "reduced"])
def test_the_lines_of_a_class_are_its_shares(files, draw, name):
    picture = draw("map", files(name), "--lines", "final_face", "-s", "max_steps=100000")
    stored = read(files("members"), "cup")
    ok, faces = stored["status"][:, 2] == 1, stored["final_face"][:, 2]
    for face in range(4):
        assert_allclose(picture.parts(f"final face = {face}")[0].get_ydata(),
                        (ok & (faces == face)).sum(axis=1) / ok.sum(axis=1))


def test_a_result_is_split_by_class(files, draw):
    picture = draw("map", files("ensemble"), "-r", "work", "--lines", "final_face", "-x",
                   "duration", "--reduce", "max")
    stored = read(files("ensemble"), "cup")
    for face in range(4):
        assert_array_equal(named(picture, f"final face = {face}").get_ydata(), np.fmax.reduce(
            np.where(stored["final_face"] == face, stored["work"], np.nan), axis=(1, 2)))


def test_many_lines_have_the_colours_of_their_bar(shaken):
    picture = Picture(rollsweep.plot.map(shaken, "normal_force_min", lines="shake_acceleration"))
    bar = picture.figure.axes[-1]
    assert bar.get_ylabel() == "shake acceleration (m/s²)" and picture.legend == []
    shades = bar.collections[-1]
    for push in shaken.shake_acceleration.values:
        line = named(picture, f"shake acceleration = {push} m/s²")
        assert_allclose(line.get_ydata(), shaken.gravity - push, atol=0.02)
        assert line.get_color() == shades.to_rgba(push)
    assert_array_equal(picture.parts("zero")[0].get_ydata(), [0, 0])


@pytest.mark.parametrize("options, message", [
    (("--lines", "kinematics", "-y", "ball_radius"), "--lines is for curves"),
    (("--lines", "kinematics", "--panels", "kinematics"), "given twice"),
    (("--lines", "kinematic"), "did you mean kinematics")])
def test_lines_that_cannot_be_drawn_are_refused(files, refused, options, message):
    assert message in refused("map", files("grid"), *options)


@pytest.mark.parametrize("stretch", [1, 1e3, 1e-3])
def test_zero_is_the_middle_of_the_colours_and_has_a_line(shaken, stretch):
    force = shaken.normal_force_min
    data = shaken.assign(signed=force.where(force > 0, force * stretch))
    picture = Picture(rollsweep.plot.map(data, "signed", x="shake_acceleration", y="gravity"))
    (mesh,) = picture.parts("values")
    assert_array_equal(picture.cells(), data.signed.T)
    assert_allclose(mesh.norm(np.array([data.signed.min(), 0, data.signed.max()])), [0, 0.5, 1])
    red, green = np.moveaxis(mesh.to_rgba(data.signed.values)[..., :2], -1, 0)
    assert_array_equal(green > red, data.signed > 0)
    x = np.concatenate([path.vertices[:, 0] for part in picture.parts("zero")
                        for path in part.get_paths()])
    assert_allclose(x, 4.5 + 1 / (1 + stretch), atol=0.02)
    curve = rollsweep.plot.map(data, "signed", x="shake_acceleration").axes[0]
    assert curve.get_yscale() == ("linear" if stretch == 1 else "symlog")


def test_round_off_is_no_change_of_sign(shaken):
    data = shaken.assign(loss=shaken.normal_force_min.clip(min=-1e-17))
    picture = Picture(rollsweep.plot.map(data, "loss"))
    assert picture.parts("zero") == [] and picture.parts("values")[0].cmap.name == "viridis"


def test_each_face_keeps_its_colour_whichever_come_up(files):
    data = rollsweep.open(files("ensemble"))["cup"].isel(sample=0)
    data["final_face"] = data.final_face.clip(2, 3)
    (mesh,) = Picture(rollsweep.plot.map(data, "final_face")).parts("values")
    assert [to_hex(mesh.to_rgba(face)) for face in range(4)] == list(labels.PALETTE[:4])


def test_a_ball_that_never_lifts_off_is_called_that(shaken):
    picture = Picture(rollsweep.plot.map(shaken, "liftoff_time"))
    assert picture.legend == ["never lifts off"]
    assert_array_equal(picture.cells("never lifts off") == 1,
                       shaken.gravity > shaken.shake_acceleration)


@pytest.mark.parametrize("name, result, words", [
    ("ensemble", "rest_time", "never comes to rest"),
    ("free", "bounces", "glued to the street"),
    ("threshold", "friction_required", "lifts off, so no friction is enough"),
    ("threshold", "search_failed_at", "no run of the search failed")])
def test_other_results_without_a_value_say_why(files, draw, name, result, words):
    assert words in draw("map", files(name), "-r", result).legend


def test_an_event_that_never_fires_is_called_that(files):
    data = rollsweep.open(files("own"))["spring"]
    data["centre_time"] = data.centre_time.where(data.centre_time < data.centre_time.max())
    assert Picture(rollsweep.plot.map(data, "centre_time")).legend == ["centre never fires"]


def test_a_factor_on_a_record_has_no_unit():
    data = rollsweep.run({
        "model": "ball", "curves": {"record": {"iso8608": "A", "length": 20, "seed": 1}},
        "parameters": {"shake_curve": "record", "shake_acceleration": [1, 2], "duration": 0.1}},
        "record.h5", threads=1)["ball"]
    assert rollsweep.plot.map(data).axes[0].get_xlabel() == "shake acceleration"


def test_close_values_have_their_own_titles_and_ticks(shaken):
    titles = [f"gravity = {value} m/s²" for value in ("5", "5.0001", "5.0002")]
    picture = Picture(rollsweep.plot.map(shaken, panels="gravity"))
    assert [spaced(axes.get_title()) for axes in picture.panels] == titles
    for place, title in enumerate(titles):
        for figure in (rollsweep.plot.map(shaken, "work", select={"gravity": title.split()[2]}),
                       rollsweep.plot.map(shaken.isel(gravity=place), "work")):
            assert title in Picture(figure).title
            assert_array_equal(Picture(figure).parts("values")[0].get_ydata(), shaken.work[place])
    axes = rollsweep.plot.map(shaken, "normal_force_min", x="gravity", scale="log",
                              select={"shake_acceleration": 0.5}).axes[0]
    for axis in (axes.xaxis, axes.yaxis):
        assert_allclose([float(text.get_text()) for text in axis.get_ticklabels()],
                        axis.get_ticklocs(), rtol=1e-6)
        assert len(axis.get_ticklocs()) > 1


def test_every_label_selects_its_own_value():
    random = np.random.default_rng(1)
    for _ in range(200):
        spread = 10 ** random.uniform(-16, 1) * random.normal(size=6)
        values = np.unique(random.choice([-1, 1]) * 10 ** random.uniform(-9, 12) * (1 + spread))
        texts = labels.value_texts(values.tolist())
        assert [_find("x", text, values) for text in texts] == values.tolist()
