"""Real results files, and ways to run rollsweep-plot and to get at what it drew."""

import os
import shutil

import h5py
import numpy as np
import pytest

from analysis.browsing import browser, visit  # noqa: F401
from rollsweep import cli
from rollsweep.figures import style
from support import BINARY, ENVIRONMENT, THROW, rollsweep, write_config

SHORT = {"duration": 2}
CONFIGS = {
    "grid": {"model": "ball", "trajectories": {"cases": [7], "frames": 40}, "parameters": {
        "street_amplitude": {"from": 0, "to": 0.5, "step": 0.1},
        "street_frequency": {"from": 0.3, "to": 1.5, "count": 5},
        "ball_radius": [2, 1], "kinematics": ["exact", "arc_length"], **SHORT}},
    "ratio": {"model": "ball", "parameters": {
        "ball_radius_ratio": [0.01, 0.1, 0.5, 1.2], "kinematics": ["exact", "arc_length"],
        "tolerance": [1e-10, 1e-8, 1e-6], "integrator": ["rk8pd", "native"],
        "street_frequency": 0.5, **SHORT}},
    "ball": {"model": "ball", "trajectories": {"frames": 12}, "parameters": {"duration": 3}},
    # Dropped with a push, case 1 flies, bounces, slides and then rolls. Case 0 is glued.
    "free": {"model": "ball", "trajectories": {"frames": 41}, "parameters": {
        "contact": ["glued", "free"], "initial_height": 1, "initial_vx": 4, "initial_vy": 0,
        "initial_u1": 0.5, "initial_u2": 0, "initial_u3": 0, "friction": 0.06, "ball_radius": 0.5,
        "observer_mass": 0.05, "street_frequency": 0.3, "street_bowl": 0.1, "duration": 4}},
    # Cases 0 and 1 stop between two frames, and cases 2 and 3 at the first.
    "stopped": {"model": "ball", "trajectories": {"frames": 21}, "parameters": {
        "shake_phase": [0, "pi"], "contact": ["glued", "free"], "stop_at": "liftoff",
        "shake_acceleration": 12, "shake_elevation": "pi/2", "observer_mass": 0, "duration": 5,
        "initial_u1": 0.1, "initial_u2": 0, "initial_u3": 0}},
    "cup": {"model": "cup", "trajectories": {"frames": 12}, "parameters": {"duration": 3}},
    "settling": {"model": "cup", "parameters": {"restitution": 0.5, "shake_force": 0}},
    "six": {"model": "ball", "parameters": {
        "initial_u1": [1, 2], "initial_u2": [1, 2, 3], "initial_u3": [1, 2], "ball_mass": [1, 2],
        "gravity": [5, 10], "kinematics": ["exact", "arc_length"], "duration": 0.5}},
    "failed": {"sweeps": {
        model: {"model": model, "parameters": {"gravity": [9, 10], "max_steps": 3}}
        for model in ("ball", "cup")}},
    "sampled": {"model": "ball", "parameters": SHORT, "sample": {
        "method": "sobol", "count": 200, "seed": 1, "ranges": {
            "street_frequency": {"from": 0.3, "to": 1.5},
            "street_amplitude": {"from": 0.01, "to": 1, "scale": "log"}}}},
    "ensemble": {"model": "cup", "parameters": {"duration": [1, 2, 3], "shake_force": [50, 100]},
                 "sample": {"method": "latin", "count": 24, "seed": 1,
                            "ranges": {"initial_die_angle": {"from": 0.2, "to": 0.4}}}},
    "throws": {"model": "cup", "parameters": {**THROW, "shake_duration": [0, 0.1, 0.2, 0.3]},
               "sample": {"method": "random", "count": 40,
                          "ranges": {"initial_die_angle": {"from": 0.29, "to": 0.31}}}},
    "drives": {"sweeps": {
        name: {"model": "cup", "trajectories": {"frames": 6}, "parameters": {**THROW, **own}}
        for name, own in [("both", {"drive": ["force", "motion"], "shake_duration": 0.3}),
                          ("endless", {}), ("moved", {"shake_duration": 0.3})]}},
    # gamma * hertz is 0.3 twice, but for rounding. Where gamma is 0.1, ball_mass is NaN.
    "formulas": {"model": "ball", "trajectories": {"cases": 0},
                 "variables": {"gamma": [0.1, 0.2, 0.3, 0.6], "hertz": [1, 3, 1.5]},
                 "parameters": {"shake_omega": "2 * pi * hertz", "gravity": [9, 10],
                                "shake_acceleration": "gamma * hertz", "duration": 0.5,
                                "ball_mass": "sqrt(gamma - 0.15)"},
                 "measure": {"frames": 20,
                             "results": {"sway": "max(x) - min(x)", "end": "last(z)"}}},
    # The ball lifts off at push = 2 gravity: always, from 6, from 12 and never.
    "threshold": {"model": "ball", "trajectories": {"cases": [1], "frames": 30}, "parameters": {
        "gravity": [1, 3, 6, 20], "ball_mass": [1, 2], "shake_acceleration": "push / 2",
        "shake_elevation": "pi/2", "shake_omega": 10, "street_amplitude": 0, "street_bowl": 0,
        "observer_mass": 0, "duration": 1},
        "threshold": {"vary": "push", "from": 4, "to": 20, "where": "normal_force_min < 0"}},
    "late": {"sweeps": {
        "ball": {"model": "ball", "trajectories": {"frames": 9, "from": 2, "keep": ["centre"]},
                 "parameters": {"contact": "free", "initial_height": 1, "duration": 3}},
        "cup": {"model": "cup", "trajectories": {"frames": 9, "from": 0.5, "keep": ["position"]},
                "variables": {"mm": [14, 16]},
                "parameters": {**THROW, "die_size": "mm / 1000", "shake_duration": 0.4,
                               "duration": 0.7}}}},
    "table": {"model": "ball", "parameters": SHORT, "sample": {"table": "cases.csv"}},
}
# Some members are invalid or run out of steps, and no member is ok where max_steps is 1.
MEMBERS = {"model": "cup", "trajectories": {"cases": [0, 125], "frames": 12},
           "parameters": {**THROW, "shake_duration": [0, 0.1, 0.2], "max_steps": [1, 60, 100000],
                          "duration": 0.7, "die_mass": "grams / 1000"},
           "measure": {"results": {"noisy": "1e9 + final_die_x", "left": "final_die_x < 0"}},
           "sample": {"method": "random", "count": 60, "ranges": {
               "grams": {"from": -1, "to": 9}, "initial_die_angle": {"from": 0, "to": 1}}}}
KEPT = ["final_face", "work", "rest_time", "noisy", "left"]
REDUCED = {**MEMBERS, "keep": KEPT, "sample": {**MEMBERS["sample"], "reduce": "on"}}
CONFIGS |= {
    "members": MEMBERS, "trimmed": {**MEMBERS, "keep": ["work"]}, "reduced": REDUCED,
    "one_point": {**REDUCED, "trajectories": {"cases": 0}, "parameters": {
        **MEMBERS["parameters"], "shake_duration": 0.2, "max_steps": 100000}},
    "bare": {**CONFIGS["free"], "keep": []},
    "reduced_threshold": {**CONFIGS["threshold"], "keep": [], "sample": {
        "method": "latin", "count": 2, "reduce": "on",
        "ranges": {"initial_x": {"from": 0, "to": 1}}}}}
# Users' models, under the names of the built-in ones.
AWKWARD = r"=A1 $\x$ \$ </script><b>&lt;<img src=x>"
SAID = {"unit": AWKWARD, "help": AWKWARD}
MODELS = {
    "spring.yaml": {
        "name": "ball", "summary": AWKWARD, "parameters": {"damping": {"default": 0, **SAID}},
        "states": {"x": {"initial": 1, **SAID}, "v": {"help": "two\nkeep.results: lines " * 20}},
        "rates": {"x": "v", "v": "-x - damping * v"}, "events": {"centre": "x"},
        "outputs": {"pull": {"formula": "-x", **SAID}},
        "energy": {"kinetic": "v^2 / 2", "potential": "x^2 / 2", "loss": "damping * v^2",
                   "unit": AWKWARD}},
    "decay.yaml": {"name": "cup", "summary": AWKWARD,
                   "parameters": {"sweep": {"default": 1, **SAID}},
                   "states": {"y": {"initial": 1, **SAID}, "kinetic": 0},
                   "rates": {"y": "-sweep * y", "kinetic": 1}}}
SPRING = {"model": "spring.yaml",
          "parameters": {"damping": [0.05, 0.1], "initial_v": [0.5, 0], "duration": 3}}
DECAY = {"model": "decay.yaml",
         "parameters": {"sweep": [1, 2, 3], "max_steps": [1, 1000], "duration": 1}}
RANGES = {"initial_kinetic": {"from": 0, "to": 1}}
CONFIGS["own"] = {"sweeps": {
    "spring": SPRING, "bare": {**SPRING, "keep": []}, "decay": DECAY,
    "trimmed": {**DECAY, "keep": ["final_y"]},
    "reduced": {**DECAY, "keep": ["final_y"],
                "sample": {"method": "latin", "count": 4, "reduce": "on", "ranges": RANGES}},
    "saltelli": {"model": "decay.yaml", "parameters": {"duration": 1}, "sample": {
        "method": "saltelli", "count": 64, "ranges": {"sweep": {"from": 0, "to": 1}, **RANGES}}}}}
CONFIGS["road"] = {
    "model": "ball", "curves": {"road": {"iso8608": "A", "length": 20, "seed": 1}},
    "trajectories": {"frames": 30}, "parameters": {
        "street_curve": "road", "street_curve_scale": 0.5, "street_amplitude": 0, "street_bowl": 0,
        "shake_curve": "road", "shake_acceleration": 1, "ball_radius": 0.2, "observer_mass": 0,
        "initial_u1": 0, "initial_u2": 0, "initial_u3": 30, "tolerance": 1e-6}}
TABLE = "kinematics,initial_u1\nexact,1\narc_length,2\nexact,3\narc_length,4.5\nexact,7\n"


def interrupt(path):
    """Leaves the grid as a kill might: pending cases that already hold values. Some ok cases get
    the values that no scale can show."""
    with h5py.File(path, "r+") as file:
        file["ball/status"][3:, :2] = 0
        file["ball/status"][0, 1, 0, 0] = 5
        file["ball/status"][0, 0, 0, 1] = 0
        file["ball/energy_error_max"][3:, :2] = 1e3
        file["ball/energy_error_max"][:3, 2, 0, 0] = [0, np.inf, np.nan]


def estrange(path):
    """Turns the grid into a file of another model and version: it has a status, a parameter and a
    result that the package has never heard of, and lacks others."""
    with h5py.File(path, "r+") as file:
        file.move("ball", "top")
        group = file["top"]
        group.attrs["model"], group.attrs["tip_shape"] = "top", "blunt"
        group.move("final_x", "wobble")
        group.move("trajectories/centre", "trajectories/tip")
        for name in ("radius", "steps", "liftoff_time", "trajectories/kinetic", "trajectories/x"):
            del group[name]
        del group.attrs["duration"]
        status = group["status"]
        status.attrs["flag_values"] = np.int8([0, 1, 2, 9, 40])
        status.attrs["flag_meanings"] = "pending ok radius_too_large fell_over off_table"
        status[0, 0], status[0, 1, 1, 1], status[1, 0] = 9, 9, 40


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """Gives the results file of a config above, or "partial", "strange" or "unstarted"."""
    folder = tmp_path_factory.mktemp("results")
    (folder / "cases.csv").write_text(TABLE)

    def get(name):
        path = folder / f"{name}.h5"
        if path.exists():
            return path
        if name in CONFIGS:
            models = [write_config(folder / key, model) for key, model in MODELS.items()]
            rollsweep("run", write_config(path.with_suffix(".yaml"), CONFIGS[name]), "-o", path,
                      "--threads", 1)
            for model in models:
                model.unlink()
        elif name == "partial":
            interrupt(shutil.copy(get("grid"), path))
        elif name == "strange":
            estrange(shutil.copy(get("grid"), path))
        else:
            with h5py.File(shutil.copy(get("grid"), path), "r+") as file:
                file["ball/status"][...] = 0
        return path

    return get


@pytest.fixture(autouse=True)
def surroundings(monkeypatch, tmp_path):
    for name, value in {**ENVIRONMENT, "ROLLSWEEP": str(BINARY)}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def plot(capsys):
    """Runs the command, asserts its exit status, and gives what it printed."""
    def run(*arguments, expect=0):
        status = cli.main([str(word) for word in arguments])
        printed = capsys.readouterr()
        assert status == expect, printed.err
        return printed

    return run


@pytest.fixture
def refused(plot):
    """Gives the one line with which the command refuses, having left nothing behind."""
    def run(*arguments):
        before = sorted(os.listdir())
        printed = plot(*arguments, expect=2)
        assert (printed.out, printed.err.count("\n")) == ("", 1)
        assert sorted(os.listdir()) == before
        return printed.err

    return run


class Picture:
    def __init__(self, figure):
        self.figure = figure
        self.panels = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
        self.title = " ".join(figure.texts[0].get_text().split())
        self.legend = [text.get_text() for legend in figure.legends for text in legend.texts]

    def parts(self, gid, panel=0):
        return self.panels[panel].findobj(lambda artist: artist.get_gid() == gid)

    def cells(self, gid="values", panel=0):
        """What a layer of a map holds, shaped (x, y), NaN where it is transparent."""
        mesh = self.parts(gid, panel)[0]
        rows, columns, _ = mesh.get_coordinates().shape
        return np.ma.filled(mesh.get_array(), np.nan).reshape(rows - 1, columns - 1).T

    def labelled(self, label):
        (axes,) = [axes for axes in self.panels if axes.get_ylabel() == label]
        return axes

    def curves(self, label):
        return {line.get_label(): line.get_ydata() for line in self.labelled(label).lines}


@pytest.fixture
def draw(plot, monkeypatch):
    """Runs a command that makes a picture, and gives the picture. Rendering is slow, and is left
    to test_commands.py."""
    def run(*arguments):
        figures = []
        with monkeypatch.context() as patch:
            patch.setattr(style, "save", lambda figure, path, _: (figures.append(figure),
                                                                  path.touch()))
            plot(*arguments)
        return Picture(*figures)

    return run
