"""Every key of a config and every command works with a model file, as with a built-in model."""

import re
import shutil

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import CONFIGS, assert_same_bits, read, rollsweep, write_config

G = 9.81
NAME = "driven_pendulum"
PENDULUM = CONFIGS / "models" / f"{NAME}.yaml"
TEXT = PENDULUM.read_text()
WITHOUT_ENERGY = TEXT[:TEXT.index("\nenergy:")]
FREE = {"damping": 0, "torque": 0}
RANGES = {"initial_theta": {"from": 0.1, "to": 2}, "mass": {"from": 1, "to": 3}}


def config(model=PENDULUM, also=None, **parameters):
    return {"model": str(model), "parameters": {"duration": 3, **parameters},
            "trajectories": {"cases": 0}, **(also or {})}


def edited(tmp_path, *changes, text=TEXT):
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return write_config(tmp_path / "edited.yaml", text)


@pytest.fixture(params=[TEXT, WITHOUT_ENERGY], ids=["energy", "no_energy"])
def model(request, tmp_path):
    return write_config(tmp_path / "pendulum.yaml", request.param)


def assert_keeps_its_energy(results, starts):
    assert_allclose(results["final_omega"]**2 / 2, G * (np.cos(results["final_theta"])
                                                        - np.cos(starts)), atol=1e-7)


def test_a_grid_has_the_same_bits_in_any_layout(sweep):
    grid = config(CONFIGS / "models" / "vibrating_table.yaml", {"trajectories": {"cases": 5}},
                  restitution={"from": 0.3, "to": 1, "count": 15}, omega=[25, 30, 40],
                  lyapunov=["off", "on"], max_steps=5000)
    alone = sweep(grid, "--threads", 1)
    assert len(np.unique(read(alone, "vibrating_table")["status"])) == 2
    assert_same_bits(alone, sweep(grid, "--threads", 2, ranks=2))


@pytest.mark.parametrize("method", ["random", "latin", "sobol", "saltelli"])
def test_samples(sweep, method):
    sample = {"method": method, "count": 8, "ranges": RANGES}
    results = read(sweep(config(also={"sample": sample}, **FREE)), NAME)
    assert np.ptp(results["initial_theta"]) > 0.5
    assert_keeps_its_energy(results, results["initial_theta"])


def test_a_table_and_formulas_and_defaults_that_follow_them(sweep, tmp_path):
    (tmp_path / "cases.csv").write_text("degrees,initial_v\n10,1\n80,1.5\n-40,2\n")
    results = read(sweep(config(CONFIGS / "models" / "vibrating_table.yaml",
                                {"sample": {"table": "cases.csv"}},
                                phase="degrees * deg", duration=0.05)), "vibrating_table")
    starts = 0.013 * np.sin(np.radians([10, 80, -40]))
    assert_allclose(results["initial_y"], starts, rtol=1e-15)
    assert_allclose(results["final_y"], starts + 0.05 * np.array([1, 1.5, 2]) - G * 0.05**2 / 2)


def test_a_formula_outside_the_models_limits_is_invalid(sweep):
    path = sweep(config(also={"variables": {"k": [-1, 1]}}, damping="k / 2"))
    assert re.search(r"\b1 invalid", rollsweep("status", path).stdout)
    assert np.isnan(read(path, NAME)["final_theta"]).tolist() == [True, False]


def test_measure_sees_the_frames_of_a_trajectory_and_keep_trims(sweep, model):
    measure = {"from": 1, "frames": 50, "results": {
        "sway": "max(theta) - min(theta)", "pull": "mean(tension) / mass", "end": "last(t)"}}
    path = sweep(config(model, {"measure": measure, "keep": ["sway", "pull", "end", "final_omega"],
                                "trajectories": {"cases": "all", "from": 1, "frames": 50}},
                        torque=[1, 5], mass=2))
    results, frames = read(path, NAME), read(path, f"{NAME}/trajectories")
    assert_allclose(results["sway"], np.ptp(frames["theta"], axis=1), rtol=1e-12)
    tension = frames["tension"]
    assert_allclose(results["pull"], np.mean(tension[:, 1:] + tension[:, :-1], axis=1) / 4)
    assert_allclose(results["end"], 3)
    assert "final_omega" in results and "final_theta" not in results
    assert ("energy_error_max" in results) == (model.read_text() == TEXT)


def test_a_threshold_on_an_output(sweep, model):
    """Pushed from the bottom, a bob on a string goes slack once it rises above the pivot."""
    search = {"vary": "initial_omega", "from": 1, "to": 6, "where": "tension_min < 0"}
    results = read(sweep(config(model, {"threshold": search}, length=[0.7, 1, 2], initial_theta=0,
                                **FREE)), NAME)
    assert_allclose(results["threshold"], np.sqrt(2 * G / results["length"]), rtol=1e-4)


def test_reduce_gives_the_moments_of_the_members(sweep, model):
    sample = {"method": "random", "count": 300, "ranges": RANGES}
    members = read(sweep(config(model, {"sample": sample}, torque=[0, 4])), NAME)
    path = sweep(config(model, {"sample": {**sample, "reduce": "on"}}, torque=[0, 4]))
    reduced = read(path, NAME)
    for moment in (np.mean, np.std, np.min, np.max):
        name = f"final_theta_{moment.__name__.replace('am', 'm')}"
        assert_allclose(reduced[name], moment(members["final_theta"], axis=1), rtol=1e-11)
    assert ("worst_member" in reduced) == ("energy_error_max" in members)
    assert "600 ok" in rollsweep("status", path).stdout
    rollsweep("replay", path, "--case", 417, "-o", path.with_name("one.h5"))
    assert read(path.with_name("one.h5"), NAME)["final_theta"] == members["final_theta"].flat[417]


def test_check_status_and_replay_without_the_model_file(sweep, model, tmp_path):
    has_energy = model.read_text() == TEXT
    path = sweep(config(model, torque=[1, 2, 3], integrator=["native", "rk8pd"]))
    assert re.search(r"\b6 cases.*core-hours",
                     rollsweep("check", path.with_suffix(".yaml")).stdout, re.S)
    model.unlink()
    told = rollsweep("status", path).stdout
    assert "6 ok" in told and ("energy error" in told) == has_energy
    whole = read(path, NAME)
    assert_allclose(whole["final_theta"][:, 0], whole["final_theta"][:, 1], atol=1e-8)
    for case in (2, 5):
        rollsweep("replay", path, "--case", case, "-o", tmp_path / f"{case}.h5")
        assert read(tmp_path / f"{case}.h5", NAME)["final_theta"] == whole["final_theta"].flat[case]
    rollsweep("replay", path, "--case", 0, "--set", "torque=3", "-o", tmp_path / "set.h5")
    assert read(tmp_path / "set.h5", NAME)["final_theta"] == whole["final_theta"][2, 0]
    rollsweep("replay", path, "--worst", "-o", tmp_path / "worst.h5", expect=0 if has_energy else 2)


@pytest.fixture
def reuse(sweep):
    """Asserts the bits of a fresh run, and gives the line about the old file."""

    def run(new, old):
        fresh = sweep(new)
        output = fresh.with_name(f"{fresh.stem}-reused.h5")
        done = rollsweep("run", fresh.with_suffix(".yaml"), "-o", output, "--reuse", old)
        assert_same_bits(output, fresh)
        return re.search(r"^reused .*", done.stdout, re.M)[0]

    return run


def test_reuse_widens_a_grid_and_redoes_the_cases_out_of_steps(sweep, reuse, model):
    old = sweep(config(model, torque=[1, 2], duration=[3, 300], max_steps=200))
    assert_array_equal(read(old, NAME)["status"] == 1, [[True, True], [False, False]])
    assert reuse(config(model, torque=[1, 2, 3], duration=[3, 300]), old).startswith("reused 2 ")


def test_reuse_passes_over_texts_and_goes_by_values_not_defaults(sweep, reuse, tmp_path):
    old = sweep(config(torque=[1, 2], initial_theta=[0.2, 0.3]))
    model = edited(tmp_path, ("of the bob", "of the ball"), ("unit: N\n", "unit: newton\n"),
                   ("summary: a", "summary: one"), ("mass * length^2", "mass*length ^ 2"),
                   ("torque: {default: 1,", "torque: {default: 2,"),
                   ("initial: 0.2", "initial: 0.3"))
    assert reuse(config(model), old).startswith("reused 1 ")
    model = edited(tmp_path, ("mass: {default: 1,", "mass: {default: 2,"))
    assert reuse(config(model), old).endswith("mass is 2 in the config, but 1 in the file")


STATES = re.search(r"^states:\n(.*\n)(.*\n)", TEXT, re.M)
REORDERED = (STATES[1] + STATES[2], STATES[2] + STATES[1])


@pytest.mark.parametrize("change, told", [
    (("torque * cos", "torque * sin"), "model.let.drive is 'torque * sin(drive_omega * t)' in the "
                                       "config, but 'torque * cos(drive_omega * t)' in the file"),
    (("0.5, unit: N m s, min: 0", "0.5, unit: N m s, min: 0.1"), "model.min.damping is '0.1'"),
    (("name: driven_pendulum", "name: other"), "it has no sweep of the model other"),
    (REORDERED, "model.state.omega in another place"),
], ids=["formula", "limit", "name", "order"])
def test_reuse_says_why_another_model_gives_nothing(sweep, reuse, tmp_path, change, told):
    line = reuse(config(edited(tmp_path, change)), sweep(config()))
    assert line.startswith("reused 0 ") and told in line


def test_reuse_tells_a_model_file_from_the_built_in_model_of_its_name(sweep, reuse, tmp_path):
    own = config(edited(tmp_path, ("name: driven_pendulum", "name: ball")))
    for new, old in ((own, config("ball")), (config("ball"), own)):
        assert re.match(r"reused 0 .*model\.name is", reuse(new, sweep(old)))


def test_resume_refuses_a_model_in_another_order(sweep, tmp_path):
    path = sweep(config(shutil.copy(PENDULUM, tmp_path / "edited.yaml"), torque=[1, 2]))
    with h5py.File(path, "r+") as file:
        file[NAME]["status"][1] = 0
    rates = re.search(r"^rates:\n(.*\n)(.*\n)", TEXT, re.M)
    edited(tmp_path, (rates[1] + rates[2], rates[2] + rates[1]))
    done = rollsweep("run", path.with_suffix(".yaml"), "-o", path, "--resume", expect=2)
    assert "model.rate.omega in another place" in done.stderr
