"""What `case` and `animate` draw."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from rollsweep.models import VIEWS
from rollsweep.models.ball.street import surface
from rollsweep.models.cup.geometry import impact_points
from rollsweep.reading import cases
from rollsweep.reading.results import ResultsFile
from support import read


def trajectory(path, model):
    return {name: values[0] for name, values in read(path, f"{model}/trajectories").items()}


def only_case(path, model):
    return cases.load(ResultsFile(path).sweeps[model], 0, None, 2)


def test_the_ball_plot_shows_the_stored_trajectory(files, draw, monkeypatch):
    monkeypatch.setenv("ROLLSWEEP", "not-needed")
    picture, stored = draw("case", files("ball")), trajectory(files("ball"), "ball")
    contact = np.column_stack([stored[name] for name in "xyz"])
    energies = [stored["kinetic"], stored["potential"], stored["kinetic"] + stored["potential"]]
    for label, expected in {"angular speed,\nbody axes (rad/s)": stored["u"].T,
                            "contact point (m)": contact.T, "centre (m)": stored["centre"].T,
                            "reaction force (N)": stored["reaction"].T, "energy (J)": energies,
                            "relative energy error": [stored["energy_error"]]}.items():
        assert_array_equal(list(picture.curves(label).values())[:len(expected)], expected)
    (liftoff,) = picture.labelled("reaction force (N)").findobj(lambda a: a.get_gid() == "lift-off")
    assert liftoff.get_xdata()[0] == read(files("ball"), "ball")["liftoff_time"]
    (path,) = picture.parts("path", -2)
    assert_array_equal(np.array(path.get_segments())[:, 0], contact[:-1, ::2])
    assert_allclose(path.get_array(), (contact[1:, 1] + contact[:-1, 1]) / 2)
    assert picture.panels[-2].yaxis_inverted() and picture.parts("street", -1)


def test_the_street_passes_through_the_contact_points(files):
    case = only_case(files("ball"), "ball")
    x, z, height = surface(case, 100**2)
    for at_x, at_y, at_z in zip(*(case.series[name] for name in "xyz")):
        assert np.interp(at_z, z, [np.interp(at_x, x, row) for row in height]) == pytest.approx(
            at_y, abs=1e-3)


def test_the_cup_plot_shows_coordinates_and_impacts(files, draw):
    picture, stored = draw("case", files("cup")), trajectory(files("cup"), "cup")
    for number, label in enumerate(("$x$ (m)", "$y$ (m)", "angle (rad)")):
        assert_array_equal(list(picture.curves(label).values()), stored["position"].T[number::3])
    assert_array_equal(picture.curves("energy, world frame (J)")["kinetic"], stored["kinetic"])
    results = read(files("cup"), "cup")
    for number, wall in enumerate(("bottom", "right", "top", "left")):
        assert_array_equal(picture.curves("impulse (N s)")[wall],
                           stored["impact_impulse"][stored["impact_wall"] == number])
        bar = picture.labelled("number of impacts").patches[number]
        assert bar.get_height() == results[f"impacts_{wall}"]
    assert not picture.figure.findobj(lambda artist: artist.get_gid() == "not logged")


def test_a_full_impact_log_is_pointed_out(sweep, draw):
    path = sweep({"model": "cup", "trajectories": {"contacts": 3}})
    texts = [text.get_text() for text in draw("case", path).labelled("impulse (N s)").texts]
    assert texts == [f"the log is full at {trajectory(path, 'cup')['impact_time'][2]:.3g} s"]


def test_cases_are_picked_by_index_by_values_and_as_the_worst(files, draw):
    path, errors = files("grid"), read(files("grid"), "ball")["energy_error_max"]
    values = ["-s", "street_amplitude=1/10", "-s", "street_frequency=.6", "-s", "ball_radius=1"]
    exact_only = np.where([True, False], errors, np.nan)
    for options, index in [(["--case", 5], 5), ([*values, "-s", "kinematics=EXACT"], 26),
                           ([], read(path, "ball/statistics")["worst_case"]),
                           (["--worst", "-s", "kinematics=exact"], np.nanargmax(exact_only))]:
        picture = draw("case", path, *options, "--frames", 5)
        assert picture.title.startswith(f"ball, case {index} ")
        final_x = read(path, "ball")["final_x"].flat[index]
        assert picture.curves("contact point (m)")["$x$"][4] == pytest.approx(final_x, abs=1e-12)


def test_a_failed_case_is_drawn_as_far_as_it_got(files, draw):
    picture = draw("case", files("failed"), "--sweep", "cup")
    assert "stopped early: step limit" in picture.title
    assert 0 < picture.labelled("angle (rad)").lines[0].get_xdata()[-1] < 25


def test_the_ball_film_follows_the_centre(files):
    figure, show = VIEWS["ball"].movie(only_case(files("ball"), "ball"))
    stored = trajectory(files("ball"), "ball")
    show(7)
    (disc,), (path,) = figure.axes[0].patches, figure.findobj(lambda a: a.get_gid() == "path")
    assert_array_equal([*disc.center, disc.radius], [*stored["centre"][7, ::2], 2])
    assert_allclose(disc.get_facecolor()[:3], path.to_rgba(stored["y"][7])[:3])
    assert_array_equal(path.get_segments()[-1][-1], [stored["x"][7], stored["z"][7]])


def test_the_cup_film_follows_the_cup_and_marks_impacts_on_their_walls(files):
    case, stored = only_case(files("cup"), "cup"), trajectory(files("cup"), "cup")
    normals = np.array([[0, -1], [1, 0], [0, 1], [-1, 0]])[case.series["impact_wall"].astype(int)]
    assert_allclose((impact_points(case) * normals).sum(1), 1, atol=1e-9)
    figure, show = VIEWS["cup"].movie(case)
    show(9)
    axes = figure.axes[0]
    assert_allclose(np.mean([axes.get_xlim(), axes.get_ylim()], 1), stored["position"][9, :2])
    assert_allclose(axes.patches[1].get_xy()[:4].mean(0), stored["position"][9, 3:5])
    marked = sum(len(line.get_xdata()) for line in axes.lines if line.get_gid())
    assert marked == (stored["impact_time"] <= stored["time"][9]).sum() > 0


@pytest.mark.parametrize("model", ["ball", "cup"])
def test_a_gif_has_every_frame(files, plot, model):
    plot("animate", files(model), "-o", "a.gif", "--dpi", 40, "--fps", 20, "--frames", 12)
    with Image.open("a.gif") as gif:  # Pillow merges frames that are alike
        assert (gif.n_frames, gif.info["duration"]) == (12, 50)


@pytest.mark.skipif(not shutil.which("ffprobe"), reason="ffmpeg is not installed")
def test_an_mp4_has_every_frame_in_a_format_that_players_take(files, plot):
    plot("animate", files("cup"), "-o", "a.mp4", "--dpi", 45, "--frames", 12)
    probe = subprocess.check_output(["ffprobe", "-v", "error", "-show_streams", "-of", "json",
                                     "a.mp4"])
    (stream,) = json.loads(probe)["streams"]
    assert (stream["codec_name"], stream["pix_fmt"], stream["nb_frames"]) == (
        "h264", "yuv420p", "12")
