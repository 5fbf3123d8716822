"""Bifurcation diagrams, sections and Sobol indices, against the file and closed forms."""

import shutil

import h5py
import numpy as np
import pytest

import rollsweep
import support
from analysis.conftest import Picture
from analysis.test_sensitivity import ISHIGAMI, NAMES, config
from rollsweep.figures import diagrams
from rollsweep.reading import points

# x = size cos(omega t) and angle = omega t
ROTOR = {"name": "rotor", "parameters": {"omega": {"default": 2, "unit": "rad/s"}},
         "states": {"x": 1, "v": 0, "angle": 0},
         "rates": {"x": "v", "v": "-omega^2 * x", "angle": "omega"}}
TURNS = {"model": "rotor.yaml", "parameters": {
    "omega": [2, 3], "initial_x": [1, 1.00001, 3], "duration": "20 * pi / omega",
    "tolerance": 1e-12}}
SWEEPS = {
    "strobe": {**TURNS, "trajectories": {"cases": "all", "from": "0.5 + 0 * omega", "frames": 11},
               "parameters": {**TURNS["parameters"], "duration": "0.5 + 20 * pi / omega"}},
    "dense": {**TURNS, "trajectories": {"cases": "all", "frames": 1004}},
    "coarse": {**TURNS, "trajectories": {"cases": [0, 4], "frames": 24, "keep": ["x", "v"]}},
    "none": {**TURNS, "trajectories": {"cases": 0}},
    "saltelli": {**config(1024, initial_x=[0, 1]), "measure": {"frames": 2, "results": {
        "f": "sin(initial_u2) + 7 * sin(initial_u1)^2"
             " + 0.1 * initial_x * initial_u3^4 * sin(initial_u2)"}}}}
pytestmark = pytest.mark.filterwarnings("ignore:.*(projection|stored trajectory):UserWarning")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diagrams")
    support.write_config(folder / "rotor.yaml", ROTOR)
    support.rollsweep("run", support.write_config(folder / "all.yaml", {"sweeps": SWEEPS}),
                      "--threads", 1, cwd=folder)
    return folder / "all.h5"


def drawn(picture, panel=0):
    return np.concatenate([line.get_xydata() for line in picture.parts("points", panel)])


def ordered(pairs):
    return sorted(map(tuple, np.asarray(pairs).tolist()))


def test_the_bouncing_ball_has_one_speed_below_the_threshold_and_two_above(draw):
    support.rollsweep("run", support.CONFIGS / "period_doubling.yaml", "-o", "ball.h5", "--set",
                      "shake_acceleration=[15,15.1,15.6]", "--threads", 1)
    picture = draw("bifurcation", "ball.h5", "-y", "impact_speed", "--after", 90)
    x, y = drawn(picture).T
    assert picture.title == "ball: 300 impacts of 3 cases, from 90 s on"
    assert y[x < 15.2] == pytest.approx(np.full(200, 10 * 0.1 / 1.5), rel=1e-6)  # g T / (1 + e)
    assert np.unique(y[x == 15.6].round(6)).size == 2
    phase = drawn(draw("section", "ball.h5", "-x", "impact_time", "-y", "impact_speed", "--wrap",
                       "impact_time=0.1", "--after", 90, "-s", "shake_acceleration=15"))[:, 0]
    assert phase.size == 100 and np.ptp(phase) < 1e-7 and 0 <= phase[0] < 0.1


def test_parts_of_vectors_are_those_of_the_file(draw, files):
    with h5py.File(files("cup")) as file:
        stored = {name: item[0] for name, item in file["cup/trajectories"].items()}
    picture = draw("section", files("cup"), "-x", "position.die_angle", "-y", "velocity.cup_y")
    assert (drawn(picture).T == [stored["position"][:, 5], stored["velocity"][:, 1]]).all()
    assert picture.labelled("velocity.cup y (m/s)").get_xlabel() == "position.die angle (rad)"
    assert "projection" in picture.title and "stroboscopic" not in picture.title
    logged = np.isfinite(stored["impact_time"])
    impacts = draw("section", files("cup"), "-x", "impact_time", "-y", "impact_velocity.die_x")
    assert (drawn(impacts)[:, 1] == stored["impact_velocity"][logged, 3]).all() and logged.any()


def test_stroboscopic_frames_by_panel_and_colour(draw, path):
    picture = draw("section", path, "--sweep=strobe", "-x", "angle", "-y", "x", "--wrap", "angle",
                   "--panels", "omega", "--colour", "initial_x")
    assert "stroboscopic: frames 1 period of omega apart" in picture.title
    assert picture.legend == ["initial x = 1", "initial x = 1.00001", "initial x = 3"]
    for panel, omega in enumerate([2, 3]):
        assert picture.panels[panel].get_title() == f"omega = {omega} rad/s"
        for line, size in zip(picture.parts("points", panel), [1, 1.00001, 3], strict=True):
            assert line.get_xydata() == pytest.approx(
                np.tile([omega / 2, size * np.cos(omega / 2)], (11, 1)), abs=1e-8)


@pytest.mark.parametrize("block", [19, 2500])
def test_crossings_lie_on_the_closed_form_in_any_blocks(draw, path, monkeypatch, block):
    monkeypatch.setattr(points, "BLOCK_POINTS", block)
    picture = draw("section", path, "--sweep=dense", "-x", "t", "-y", "v", "--crossing", "x=1.5",
                   "-s", "omega=2", "-s", "initial_x=3", "--after", 3)
    time, speed = drawn(picture).T
    assert time == pytest.approx(np.pi * np.arange(2, 11) - np.pi / 6, abs=1e-6)
    assert speed == pytest.approx(np.full(9, 6 * np.sin(np.pi / 3)), abs=1e-5)
    assert "9 crossings" in picture.title and "projection" not in picture.title


def test_a_dataset_shows_its_own_cases(path):
    dense = rollsweep.open(path)["dense"]
    with h5py.File(path) as file:
        x = file["dense/trajectories/x"][()]
    for part, cases in [(dense.sel(omega=3).isel(initial_x=[2, 0]), {3: 1, 5: 3}),
                        (dense.where(dense.initial_x > 2).transpose(), {2: 3, 5: 3})]:
        picture = Picture(rollsweep.plot.bifurcation(part, x="initial_x", y="x", y_limits=(0, 2)))
        assert ordered(drawn(picture)) == ordered(
            [(size, value) for case, size in cases.items() for value in x[case] if 0 <= value <= 2])
    assert "all values of omega together" in picture.title and "not drawn" not in picture.title


def test_cases_that_are_not_drawn_are_counted_and_marked(draw, plot, path):
    with h5py.File(shutil.copy(path, "cut.h5"), "r+") as file:
        status = file["strobe/status"]
        meanings = np.asarray(status.attrs["flag_meanings"]).astype(str).item().split()
        status[0, :2] = 0, status.attrs["flag_values"][meanings.index("diverged")]
    picture = draw("bifurcation", "cut.h5", "--sweep=strobe", "-y", "x", "-s", "omega=2")
    assert set(drawn(picture)[:, 0]) == {3}
    assert "cases not drawn: 1 pending, 1 diverged" in picture.title
    assert [list(picture.parts(name)[0].get_xdata()) for name in picture.legend] == [[1], [1.00001]]
    said = plot("section", path, "--sweep=coarse", "-x", "x", "-y", "v", "--dpi", 30).err
    assert "only 2 of 6 cases" in said and "{cases: all}" in said and "projection" in said


def test_a_reduced_sweep_leaves_out_the_member_that_failed(draw, files):
    picture = draw("section", files("reduced"), "-x", "t", "-y", "kinetic", "--colour", "case")
    assert picture.legend == ["case = 125"] and len(drawn(picture)) == 12
    assert "only 2 of 540 cases" in picture.title and "cases not drawn: 1 " in picture.title


def test_thinning_keeps_real_points_in_every_cell_and_the_extremes(draw, path, monkeypatch):
    command = "section", path, "--sweep=dense", "-x", "x", "-y", "v"
    every = drawn(draw(*command))
    monkeypatch.setattr(diagrams, "EXACT_POINTS", 100)
    monkeypatch.setattr(diagrams, "CELLS", 20)
    monkeypatch.setattr(points, "BLOCK_POINTS", 300)
    some = drawn(draw(*command))
    assert len(every) == 6024 and len(some) <= 404 and set(ordered(some)) <= set(ordered(every))
    assert (np.ptp(some, axis=0) == np.ptp(every, axis=0)).all()
    assert ((np.histogram2d(*some.T, 20)[0] > 0) == (np.histogram2d(*every.T, 20)[0] > 0)).all()


def test_many_points_make_a_small_drawing(plot, path, tmp_path):
    plot("section", path, "--sweep=dense", "-x", "x", "-y", "v", "-o", "a.svg", "--dpi", 50)
    assert (tmp_path / "a.svg").read_text().count("<use") < 1000


def test_a_long_case_of_a_model_file_keeps_its_amplitude(draw, path):
    picture = draw("case", path, "--sweep=dense", "--case", 2, "--frames", 100_001)
    (x,) = picture.curves("x").values()
    assert len(x) <= 8000 and (x.min(), x.max()) == pytest.approx((-3, 3), abs=1e-9)


def test_bars_show_ishigamis_indices(draw, path):
    picture = draw("sensitivity", path, "-r", "f", "-s", "initial_x=1")
    names = [label.get_text().replace(" ", "_") for label in picture.panels[0].get_yticklabels()]
    assert names == NAMES
    found = rollsweep.sensitivity(rollsweep.open(path)["saltelli"].sel(initial_x=1), "f")
    for (kind, exact), bars in zip(ISHIGAMI.items(), picture.panels[0].containers, strict=True):
        assert [bar.get_width() for bar in bars] == pytest.approx(exact, abs=0.04)
        low, high = np.array(picture.parts(f"{kind} interval")[0].get_segments())[..., 0].T
        assert (low == found[f"{kind}_low"]).all() and (high == found[f"{kind}_high"]).all()
        assert (low < exact).all() and (exact < high).all()


def test_curves_follow_an_axis_and_rows_are_dropped_on_request(path):
    sweep = rollsweep.open(path)["saltelli"].isel(initial_x=[1, 0])
    sweep["g"] = sweep.f.where(sweep["sample"] != 7)
    with pytest.raises(rollsweep.InputError, match="2 of 10,240 cases.*drop=True leaves"):
        rollsweep.plot.sensitivity(sweep, "g")
    with pytest.warns(UserWarning, match="dropped 2 of 2,048 rows"):
        picture = Picture(rollsweep.plot.sensitivity(sweep, "g", drop=True))
    assert "2 of 2,048 dropped" in picture.title
    additive = np.array([1 / 2, 49 / 8, 0]) / (1 / 2 + 49 / 8)
    for panel, exact in enumerate(ISHIGAMI.values()):
        curves = np.array([picture.parts(name, panel)[0].get_xydata() for name in NAMES])
        assert (curves[..., 0] == [0, 1]).all()
        assert curves[..., 1] == pytest.approx(np.column_stack([additive, exact]), abs=0.04)


@pytest.mark.parametrize("file, command, said", [
    ("none", "section -x x -y v", "has no trajectories"),
    ("coarse", "section -x x -y angle", "`keep` under `trajectories`"),
    ("coarse", "section -x x -y v -s initial_x=3", "no selected case has a stored trajectory"),
    ("coarse", "section -x x -y v --crossing x", "too far apart"),
    ("dense", "section -x x -y v --crossing x=9", "no upward crossing of x=9"),
    ("dense", "section -x x -y v --after 99", "no stored frame from 99 s on"),
    ("dense", "section -x x -y v --wrap angle", "a quantity that is drawn"),
    ("dense", "section -x x -y v --wrap x=0", "positive number"),
    ("dense", "section -x x -y v --x-limits 1 0", "must be finite and rise"),
    ("dense", "bifurcation -y x", "give -x"),
    ("dense", "bifurcation -x omega -y final_x", "one value a case"),
    ("dense", "sensitivity", "`method: saltelli`, but it has no sample"),
    ("saltelli", "sensitivity -s sample=3", "the whole sample"),
    ("saltelli", "sensitivity -x initial_u1", "an axis of the grid"),
    ("saltelli", "sensitivity -r radius", "does not vary"),
    ("cup", "bifurcation -y kinetic", "varies no parameter"),
    ("sampled", "sensitivity", "has method sobol"),
    ("cup", "section -x time -y impact_impulse", "frame, and impact_impulse at each impact"),
    ("cup", "section -x time -y position", "position.cup_x, position.cup_y"),
    ("free", "bifurcation -y x", "is a choice"),
    ("failed", "bifurcation -y kinetic", "2 step limit")])
def test_mistakes(refused, files, path, file, command, said):
    source = (path, f"--sweep={file}") if file in SWEEPS else (files(file),)
    assert said in refused(*command.split(), *source)
