"""Pictures show the street and the record that a case really had."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import CubicSpline

from rollsweep.models.ball.street import Profile
from support import read, rollsweep, write_config


def road_of(path):
    points = read(path, "ball/curves/road")
    return CubicSpline(points["x"], points["y"], bc_type="periodic")


def test_the_case_plot_draws_every_bump_of_a_road_and_the_record(files, draw):
    picture, road = draw("case", files("road")), road_of(files("road"))
    (profile,) = [line for panel in picture.panels for line in panel.lines
                  if line.get_gid() == "profile"]
    x, height = profile.get_data()
    assert np.ptp(x) > 100 and np.diff(x).max() < np.diff(road.x).min()
    assert_allclose(height, 0.5 * road(x), atol=1e-12)
    (record,) = picture.labelled("record road").lines
    assert_allclose(record.get_ydata(), road(record.get_xdata()), atol=1e-12)
    assert record.get_xdata()[-1] == pytest.approx(25, abs=0.1)


def test_without_the_program_a_coarse_street_is_called_so(files, plot, monkeypatch):
    path = files("road")
    monkeypatch.setenv("ROLLSWEEP", "/nowhere")
    assert "needs more street points" in plot("animate", path, "-o", "page.html").err
    with open("page.html", encoding="utf-8") as page:
        assert "The street has too few points for its bumps." in page.read()


@pytest.mark.parametrize("waves", [90, 99, 101, 198, 300])
def test_a_thinned_profile_has_no_false_bumps(waves):
    places = np.linspace(0, 1, 16 * waves)
    slow = np.cos(2 * np.pi * places)
    profile = Profile(places, slow + np.sin(2 * np.pi * waves * places), 8 * waves)
    x, height = profile.thinned(100)
    assert_allclose(height[2:-2], np.cos(2 * np.pi * x[2:-2]), atol=0.02)
    assert_array_equal(profile.thinned(places.size)[1], profile.heights)


def test_a_road_is_selected_by_its_name_with_capitals(plot, tmp_path):
    config = {"model": "ball", "curves": {name: {"iso8608": name, "length": 20} for name in "AB"},
              "parameters": {"street_curve": ["A", "B"], "ball_radius": 0.03, "duration": 0.01}}
    rollsweep("run", write_config(tmp_path / "a.yaml", config), "-o", "a.h5")
    rows = plot("export", "a.h5", "-s", "street_curve=B", "-o", "-").out.splitlines()
    assert len(rows) == 2 and ",B," in rows[1]
