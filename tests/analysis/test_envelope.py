"""Long trajectories are drawn with few points, and lose nothing that could be seen."""

import numpy as np
import pytest
from scipy.spatial import cKDTree

import rollsweep
from rollsweep.figures import envelope
from rollsweep.models.ball import free_figures

FRAMES = 30_000


@pytest.mark.parametrize("size", [1e-3, 1])
def test_a_curve_keeps_its_peaks_and_gaps_and_shows_no_alias(size):
    time = np.arange(200_000.0)
    values = size * np.sin(2 * np.pi * time / 25.001)  # every 25th frame is a slow wave
    spikes = np.random.default_rng(1).choice(900, 20, replace=False) * 100 + 37
    values[spikes] = 5 * size * (-1)**np.arange(20)
    values[150_000:151_000] = np.nan
    kept = envelope.of_curve(time, values)
    assert kept.size <= envelope.FEW and {0, time.size - 1, *spikes} <= set(kept)
    assert np.isnan(values[kept]).any() and (np.diff(kept) > 0).all()
    for start in range(100_000, 150_000, 200):
        shown = values[kept[(start <= kept) & (kept < start + 200)]]
        assert shown.min() < -0.99 * size and shown.max() > 0.99 * size


def test_marks_keep_a_neighbour_of_each_and_the_outermost():
    x, y = np.random.default_rng(2).normal(size=(2, 50_000))**3
    kept = envelope.of_marks(x, y)
    scaled = np.column_stack([x / np.ptp(x), y / np.ptp(y)])
    assert kept.size < 10_000 and {x.argmin(), x.argmax(), y.argmin(), y.argmax()} <= set(kept)
    assert cKDTree(scaled[kept]).query(scaled, p=np.inf)[0].max() <= 1 / envelope.CELLS


def test_a_path_is_drawn_once_however_often_it_is_run():
    angle = np.linspace(0, 100 * np.pi, 400_001)
    circle = np.column_stack([np.cos(angle), np.sin(angle)])
    ends = circle[envelope.of_path(circle)]
    assert len(ends) < 5000
    assert np.abs(ends[:, 1] - ends[:, 0]).max() < 6 / envelope.CELLS  # no chords
    assert cKDTree(ends[:, 0]).query(circle[:8000], p=np.inf)[0].max() < 2.01 / envelope.CELLS


def test_every_line_of_the_cup_is_short(draw, files):
    picture = draw("case", files("cup"), "--frames", FRAMES)
    lines = [line for axes in picture.panels for line in axes.lines]
    assert len(lines) > 5 and max(len(line.get_xdata()) for line in lines) <= envelope.FEW


def test_a_long_case_has_the_extremes_the_path_and_the_modes_of_its_frames(draw, files):
    picture = draw("case", files("free"), "--case", 1, "--frames", FRAMES)
    assert max(len(line.get_xdata()) for axes in picture.panels for line in axes.lines) <= 8000
    whole = rollsweep.trajectory(files("free"), 1, frames=FRAMES)
    for label, name in [("normal force (N)", "normal_force"), ("clearance (m)", "clearance")]:
        shown = picture.labelled(label).lines[0].get_ydata()
        assert (shown.min(), shown.max()) == (whole[name].min(), whole[name].max())
    (path,) = picture.figure.findobj(lambda artist: artist.get_gid() == "path")
    corners = np.vstack([line.vertices for line in path.get_paths()])
    frames = np.column_stack([whole.x, whole.z])
    near = cKDTree(corners[np.isfinite(corners[:, 0])]).query(frames, p=np.inf)[0]
    assert len(corners) < FRAMES / 4 and near.max() <= np.ptp(frames, axis=0).max() / envelope.CELLS
    for mode, name in enumerate(["rolls", "slides", "flies"]):
        x, y = picture.parts(name)[0].get_paths()[0].vertices.T
        share = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 / 0.7 / 4
        assert share == pytest.approx(float((whole["mode"] == mode).mean()),
                                      abs=1 / free_figures.STRIP_COLUMNS)
