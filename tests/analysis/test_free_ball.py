"""What `case` and the film show of a ball that slides, flies and bounces, or stops early."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from rollsweep.models import VIEWS
from rollsweep.models.ball import modes
from rollsweep.reading import cases
from rollsweep.reading.results import ResultsFile
from support import read

MODES = ("rolls", "slides", "flies")
DROP = {"contact": "free", "street_amplitude": 0, "street_bowl": 0, "observer_mass": 0,
        "initial_height": 1, "duration": 2}


def part(within, gid):
    (found,) = within.findobj(lambda artist: artist.get_gid() == gid)
    return found


def free_case(files):
    return cases.load(ResultsFile(files("free")).sweeps["ball"], 1, None, 2)


def test_the_strip_has_every_frame_in_the_band_of_its_mode(files, draw):
    picture, series = draw("case", files("free"), "--case", 1), free_case(files).series
    results, strip = read(files("free"), "ball"), picture.panels[0]
    for mode, name in enumerate(MODES):
        bands = [path.get_extents().intervalx for path in part(strip, name).get_paths()]
        inside = [any(low <= time <= high for low, high in bands) for time in series["time"]]
        assert any(inside)
        assert_array_equal(inside, series["mode"] == mode)
    assert f"flies {results['flight_fraction'][1]:.1%}" in strip.get_legend_handles_labels()[1]
    assert len(part(strip, "bounces").get_xdata()) == results["bounces"][1]
    assert_array_equal(picture.curves("clearance (m)")["clearance"], series["clearance"])
    assert_array_equal(picture.curves("slip speed (m/s)")["slip"],
                       np.where(series["mode"] == 2, np.nan, series["slip"]))
    (impulses,) = picture.curves("normal impulse (N s)").values()
    assert impulses.max() == results["impulse_max"][1]


def test_a_glued_case_among_free_ones_has_the_glued_panels(files, draw):
    assert (len(draw("case", files("free"), "--case", 0).panels)
            == len(draw("case", files("ball")).panels))


def test_bounces_are_marked_on_the_street(files):
    x, y, z = modes.bounce_points(free_case(files)).T
    assert_allclose(y, sum(0.1 * (0.15 * s)**2 + 0.1 * np.sin(0.3 * s) for s in (x, z)), atol=1e-5)


@pytest.mark.parametrize("contacts", [1, 3])
def test_a_full_log_of_bounces_is_pointed_out(sweep, draw, contacts):
    path = sweep({"model": "ball", "parameters": DROP, "trajectories": {"contacts": contacts}})
    assert draw("case", path).labelled("normal impulse (N s)").get_title("right") == (
        f"the log holds the first {contacts} of {read(path, 'ball')['bounces']:.0f} bounces")


def test_the_film_names_the_mode_and_shows_no_contact_in_flight(files):
    case = free_case(files)
    series, (figure, show) = case.series, VIEWS["ball"].movie(case)
    side, colours = part(figure, "side"), set()
    for mode, name in enumerate(MODES):
        frame = np.flatnonzero(series["mode"] == mode)[1]
        show(frame)
        assert side.get_title() == name
        colours.add(part(side, "ball").get_facecolor())
        assert part(side, "contact").get_visible() == (name != "flies")
        assert part(side, "force").get_visible() == (name != "flies")
        x, y = part(side, "ball").center
        gap = y - 0.5 - np.interp(x, *part(side, "street").get_xy()[1:-2].T)
        assert gap == pytest.approx(series["clearance"][frame], abs=2e-3)
        assert side.get_ylim()[0] < series["y"][frame] < y + 0.5 < side.get_ylim()[1]
        assert_array_equal(part(figure, "bounces").get_xdata(),
                           series["impact_x"][series["impact_time"] <= series["time"][frame]])
    assert len(colours) == 3


@pytest.mark.parametrize("case, words", [(0, "would lift off"), (1, "lifts off")])
def test_a_stopped_case_is_drawn_up_to_its_lift_off(files, draw, case, words):
    axes = draw("case", files("stopped"), "--case", case).labelled("normal force (N)")
    end = read(files("stopped"), "ball")["final_time"][0, case]
    assert part(axes, "lift-off").get_label() == f"{words}, {end:.3g} s"
    assert axes.lines[0].get_xdata()[-1] < end == axes.get_xlim()[1]


@pytest.mark.parametrize("case, frames", [(1, 11), (2, 1), (3, 1)])
def test_the_film_of_a_stopped_case_has_the_frames_that_it_reached(files, plot, case, frames):
    plot("animate", files("stopped"), "--case", case, "-o", "a.gif", "--dpi", 40, "--frames", 21)
    with Image.open("a.gif") as gif:
        assert gif.n_frames == frames


def test_a_case_that_stops_at_once_can_be_plotted(files, plot):
    assert plot("case", files("stopped"), "--case", 3, "--dpi", 30).err == ""
