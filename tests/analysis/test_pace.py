"""An animation gets the frames that its motion needs, or says that it lacks them."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from rollsweep import commands
from rollsweep.figures import movie
from rollsweep.models import timing
from rollsweep.reading.variables import Curve
from support import rollsweep, write_config

# Spins on the spot, at 10 rad/s.
TOP = {"street_amplitude": 0, "street_bowl": 0, "observer_mass": 0, "initial_u1": 0,
       "initial_u2": 10, "initial_u3": 0, "duration": 2}


def computed(model="ball", **parameters):
    config = {"model": model, "trajectories": {"frames": 5}, "parameters": parameters}
    rollsweep("run", write_config(Path("a.yaml"), config), "-o", "a.h5", "--threads", 1)
    return "a.h5"


def page_times():
    data = re.search(r'id="data">(.*?)</script>', Path("a.html").read_text(encoding="utf-8"))
    return np.array(json.loads(data[1])["time"])


@pytest.fixture
def film(plot, monkeypatch):
    """Gives the number of frames, the note in the picture and that on stderr, without rendering."""
    def run(*arguments):
        made = []
        monkeypatch.setattr(movie, "check_format", lambda _: None)
        monkeypatch.setattr(movie, "write", lambda figure, _, count, path, *__: (
            made.extend([figure, count]), path.touch()))
        said = plot("animate", *arguments).err
        notes = made[0].findobj(lambda artist: artist.get_gid() == "caveat")
        return made[1], " ".join(word for note in notes for word in note.get_text().split()), said

    return run


@pytest.mark.parametrize("model, parameters, rate", [
    ("ball", TOP, 10),
    ("ball", {**TOP, "shake_acceleration": 1, "shake_omega": 70}, 70),
    ("ball", {**TOP, "shake_omega": 70}, 10),
    ("cup", {"initial_die_spin": -90, "shake_force": 0, "gravity": 0, "duration": 1}, 90),
    ("cup", {"drive": "motion", "shake_acceleration": 0.1, "shake_omega": 200, "gravity": 0,
             "duration": 1}, 200)])
def test_a_coarse_trajectory_is_replayed_for_its_fastest_motion(plot, model, parameters, rate):
    assert plot("animate", computed(model, **parameters), "-o", "a.html").err == ""
    assert 20 < np.degrees(rate * np.diff(page_times()).max()) < 30


def test_a_film_with_too_few_frames_says_how_many_it_takes(film):
    path = computed(**TOP)
    count, shown, said = film(path, "--frames", 39, "-o", "a.gif")
    assert count == 39 and shown.endswith("it takes --frames 40") and shown in said
    assert film(path, "--frames", 40, "-o", "a.gif") == (40, "", "")
    assert film(path, "-o", "a.gif") == (50, "", "")


def test_a_film_faster_than_a_screen_allows_for_the_frames_that_it_skips(film):
    path = computed(**TOP)
    assert "one in 4" in film(path, "--frames", 40, "--fps", 240, "-o", "a.mp4")[1]
    count, shown, _ = film(path, "--fps", 240, "-o", "a.mp4")
    assert np.degrees(4 * 10 * 2 / (count - 1)) < 30 and shown == ""


@pytest.mark.parametrize("most, frames", [(30, 30), (10, 5)])
def test_a_page_that_cannot_hold_enough_frames_says_so(plot, monkeypatch, most, frames):
    monkeypatch.setitem(commands.MOST_FRAMES, ".html", most)
    said = plot("animate", computed(**TOP), "-o", "a.html").err
    assert page_times().size == frames
    for text in (said, Path("a.html").read_text(encoding="utf-8")):
        assert f"{frames} frames are too few" in text


def test_without_the_program_the_stored_frames_are_shown_with_a_warning(film, monkeypatch):
    path = computed(**TOP)
    monkeypatch.setenv("ROLLSWEEP", "/nowhere")
    count, shown, said = film(path, "-o", "a.gif")
    assert count == 5 and "too few" in shown and "needs more frames" in said


def test_a_recorded_cosine_has_its_own_frequency():
    x = np.linspace(0, 2 * np.pi, 2000)
    case = SimpleNamespace(parameters={"size": 1}, series={"time": x},
                           curves={"shake_curve": Curve("hand", x, 3 + np.cos(30 * x), False)})
    assert timing.shaking_rate(case, "size") == pytest.approx(30, rel=2e-3)


@pytest.mark.parametrize("duration, unit, size", [
    (1e-6, "µs", 1e-6), (0.02, "ms", 1e-3), (25, "s", 1), (3600, "s", 1), (86400, "h", 3600)])
@pytest.mark.parametrize("frames", [2, 500, 20_000])
@pytest.mark.parametrize("start", [0, 0.999])
def test_the_clock_tells_frames_apart(duration, unit, size, frames, start):
    time = np.linspace(start * duration, duration, frames)
    clock = timing.clock(SimpleNamespace(series={"time": time}))
    told = size * np.array([float(text.removesuffix(f" {unit}")) for text in clock])
    assert np.abs(told - time).max() < 0.051 * (time[1] - time[0])
