"""Variables, and parameters that follow from formulas."""

import h5py
import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal

from support import assert_same_bits, read, rollsweep, write_config

SHAKEN = """\
model: ball
variables:
  gamma: {from: 0.5, to: 2, count: 4}
  hertz: 5
parameters:
  shake_omega: 2 * pi * hertz
  gravity: [2 * hertz, 9.81, 1.62]
  shake_acceleration: gamma * gravity
  shake_elevation: 90 * deg
  street_amplitude: [0.1, 0.2]
  shake_phase: gamma / 4
  duration: 0.5
trajectories: {cases: 2, frames: hertz + 1}
"""


def attributes(path, group="ball"):
    with h5py.File(path) as file:
        return dict(file[group].attrs)


def replay(path, case, *options):
    output = path.with_name("replay.h5")
    rollsweep("replay", path, "--case", case, "-o", output, "--overwrite", *options)
    return output


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_a_formula_is_stored_over_the_axes_that_it_depends_on(sweep, engine):
    with xarray.open_dataset(sweep(SHAKEN), group="ball", engine=engine) as ball:
        assert ball.status.dims == ("gamma", "gravity", "street_amplitude")
        assert list(ball.gravity) == [10, 9.81, 1.62]
        assert ball.coords["shake_phase"].dims == ("gamma",)
        assert ball.coords["shake_acceleration"].dims == ("gamma", "gravity")
        assert_array_equal(ball.shake_acceleration, np.outer(ball.gamma, ball.gravity))
        assert ball.shake_acceleration.attrs["formula"] == "gamma * gravity"
        assert ball.attrs["shake_omega"] == 10 * np.pi and ball.attrs["hertz"] == 5
        assert ball.attrs["shake_elevation"] == np.pi / 2


def test_formulas_give_the_bits_of_the_table_that_they_spare(sweep, tmp_path):
    rows = [(g, gamma * g, amplitude, gamma / 4) for gamma in (0.5, 1, 1.5, 2)
            for g in (10, 9.81, 1.62) for amplitude in (0.1, 0.2)]
    np.savetxt(tmp_path / "cases.csv", rows, "%.17g", ",", comments="",
               header="gravity,shake_acceleration,street_amplitude,shake_phase")
    table = read(sweep({"model": "ball", "sample": {"table": "cases.csv"}, "parameters": {
        "shake_omega": "10*pi", "shake_elevation": "pi/2", "duration": 0.5}}), "ball")
    ours = read(sweep(SHAKEN), "ball")
    for name in ("final_x", "work", "normal_force_min"):
        assert_array_equal(ours[name].ravel(), table[name])


def test_the_axes_are_in_file_order(sweep):
    path = sweep({"model": "cup", "parameters": {"duration": [1, 2], "shake_force": "2 * half"},
                  "variables": {"half": [1, 2, 3]}})
    assert attributes(path, "cup")["axes"] == "duration half"


def test_formulas_may_come_in_any_order_and_rest_on_samples(sweep):
    ball = read(sweep({
        "model": "ball", "variables": {"c": "b + a", "b": "2 * a * k", "k": [1, 2], "top": 0.1},
        "parameters": {"initial_x": "c", "duration": 0.1},
        "sample": {"method": "random", "count": "2^3", "ranges": {"a": {"from": 0, "to": "top"}}}}),
        "ball")
    assert ball["a"].shape == (8,) and 0 < ball["a"].max() < 0.1
    assert_array_equal(ball["initial_x"], 2 * ball["a"] * [[1], [2]] + ball["a"])


def test_a_tables_column_may_be_a_variable(sweep, tmp_path, refusal):
    (tmp_path / "cases.csv").write_text("hertz,duration\n1,0.1\n2.5,0.2\n")
    config = {"model": "ball", "sample": {"table": "cases.csv"},
              "parameters": {"shake_omega": "2 * pi * hertz", "kinematics": "exact"}}
    assert_array_equal(read(sweep(config, ranks=2), "ball")["shake_omega"], [2 * np.pi, 5 * np.pi])
    config["parameters"]["shake_phase"] = "hertz * phase"
    assert "unknown name 'phase'" in refusal(config)
    for text in ("hertz (kHz),phase\n1,2\n", "hertz,phase\nHz,-\n1,2\n"):
        (tmp_path / "cases.csv").write_text(text)
        assert "hertz is a variable, which has no unit" in refusal(config)


def test_a_case_is_invalid_where_a_formula_gives_what_is_not_allowed(sweep, tmp_path):
    config = {"model": "ball", "variables": {"a": [-1, 0, 1, 4]},
              "parameters": {"ball_mass": "sqrt(a)", "duration": 0.1}}
    ball = read(sweep(config), "ball")
    assert list(ball["status"]) == [3, 3, 1, 1] and np.isnan(ball["final_x"][:2]).all()
    checked = rollsweep("check", write_config(tmp_path / "a.yaml", config)).stdout
    assert "2 invalid" in checked and "ball_mass = sqrt(a)" in checked


def test_set_reaches_variables_and_replaces_formulas(sweep):
    path = sweep(SHAKEN, "--set", "hertz=3", "--set", "shake_acceleration=gamma * hertz^2")
    assert attributes(path)["shake_omega"] == 6 * np.pi
    assert_array_equal(read(path, "ball")["shake_acceleration"], [4.5, 9, 13.5, 18])
    assert read(path, "ball")["gravity"][0] == 6
    assert attributes(sweep(SHAKEN, "--set", "shake_omega=7"))["shake_omega"] == 7


def test_a_replay_has_the_cases_bits_and_its_formulas_follow_set(sweep):
    path = sweep(SHAKEN)
    assert read(replay(path, 15), "ball")["final_x"] == read(path, "ball")["final_x"].ravel()[15]
    changed = attributes(replay(path, 15, "--set", "gravity=4", "--set", "hertz=1"))
    assert (changed["shake_acceleration"], changed["shake_omega"]) == (1.5 * 4, 2 * np.pi)


def test_a_replay_keeps_a_switched_off_parameter_that_a_formula_reads(sweep):
    path = sweep({"model": "ball", "parameters": {
        "contact": ["glued", "free"], "friction": [0.1, 0.7], "duration": 0.2,
        "shake_acceleration": "3.5 * friction * gravity"}})
    assert read(replay(path, 1), "ball")["final_x"] == read(path, "ball")["final_x"][0, 1]


def test_any_layout_and_a_resume_give_the_same_bits(sweep, forget, tmp_path, refusal):
    whole, path = sweep(SHAKEN), sweep(SHAKEN, ranks=3)
    assert_same_bits(path, whole)
    forget(path, "ball", 1)
    config = write_config(tmp_path / "again.yaml", SHAKEN.replace("gamma * g", "gamma*g"))
    rollsweep("run", config, "-o", path, "--resume")
    assert_same_bits(path, whole)
    for setting, told in [("shake_phase=gamma / 5", "'gamma / 5' in the config, but 'gamma / 4'"),
                          ("shake_phase=1", "absent in the config"), ("hertz=6", "hertz is 6")]:
        assert told in rollsweep("run", config, "-o", path, "--resume", "--set", setting,
                                 expect=2).stderr


def test_only_a_file_that_needs_it_has_the_second_format(sweep):
    for config, version in [(SHAKEN, 2), ("model: cup\nparameters: {duration: 30 * deg}", 1)]:
        with h5py.File(sweep(config)) as file:
            assert file.attrs["format_version"] == version


@pytest.mark.parametrize("text, told", [
    ("parameters:\n  shake_omega: 2 * pi * herz\nvariables: {hertz: 5}",
     ":3: column 25: shake_omega: unknown name 'herz'; did you mean 'hertz'?"),
    ('parameters: {shake_omega: "2 * (gravity"}', ":2: column 32: shake_omega"),
    ("variables: {a: b + 1, b: 2 * a}\nparameters: {initial_x: a}",
     "cycle: a needs b, which needs a"),
    ("parameters: {gravity: 2 * gravity}", "column 27: gravity: the formulas form a cycle"),
    ("parameters: {initial_x: kinematics + 1}", "column 25: initial_x: kinematics is a choice"),
    ("parameters: {initial_x: ball_radius_ratio}", "column 25: ball_radius_ratio has no value"),
    ("parameters: {ball_radius_ratio: 0.5, initial_x: ball_radius}", "ball_radius has no value"),
    ("parameters: {initial_x: 2 * friction}", "column 29: friction needs contact: free"),
    ("parameters: {initial_x: max(x)}", "reduces a trajectory"),
    ("parameters: {ball_mass: 1 - gravity}", "= -8.8 is out of range; it must be above 0"),
    ("parameters: {initial_x: 1 / (gravity - gravity)}", "not a finite number"),
    ("parameters: {initial_x: 2026-01-15}", "date"),
    ("parameters: {initial_x: max(gravity, 1)}", "needs quotes"),
    ("parameters:\n  initial_x: [max(gravity, 1), 2]", "needs quotes"),
    ("parameters: {gravity: [1, 2], initial_x: [gravity, 3]}", "gravity varies"),
    ("variables: {gravty: 5}", "did you mean 'gravity'?"),
    ("sample: {method: random, count: 2, ranges: {ball_raduis: {from: 1, to: 2}}}",
     "did you mean 'ball_radius'?"),
    ("variables: {gravity: 5}", "already a parameter"),
    ("variables: {sin: 5}", "already a function"),
    ("variables: {work: 5}", "already a result"),
    ("variables: {status: 5}", "choose another name"),
    ("variables: {a/b: 5}", "cannot be a name"),
    ("parameters: {hertz: [1, 2], shake_omega: 2 * pi * hertz}", "goes under 'variables'"),
    ("parameters: {gravty: 1, initial_x: gravity}", "did you mean 'gravity'?"),
    ("measure: {frames: 1, results: {a: max(x)}}", "from 2 to 1000000000"),
    ("variables: [a]", "must map names"),
    ("variables: {a: 1}\nparameters: {a: 2, initial_x: a}", "one place"),
    ("variables: {a: 1}\nsample: {method: random, count: 2, ranges: {a: {from: 1, to: 2}}}",
     "one place"),
    (f"parameters: {{initial_x: {'(' * 101}gravity{')' * 101}}}", "100"),
    (f"parameters: {{initial_x: {'1 + ' * 25001}gravity}}", "100000"),
    ("measure: {results: {a: bounces}}", "bounces needs contact: free"),
    ("trajectories: {keep: [x, centr]}", "did you mean 'centre'?"),
    ("trajectories: {keep: [impact_time]}", "needs contact: free"),
], ids=lambda text: text[:50])
def test_a_mistake_is_refused_where_it_stands(refusal, text, told):
    line = refusal(f"model: ball\n{text}\n")
    assert told in line.replace("100,000", "100000") and "bad.yaml:" in line


def test_trajectories_keep_stores_those_quantities_alone(sweep, tmp_path):
    config = {"model": "cup", "parameters": {"duration": 3}, "trajectories": {"frames": 5}}
    whole = read(sweep(config), "cup/trajectories")
    config["trajectories"]["keep"] = ["kinetic", "position"]
    path = sweep(config)
    kept = read(path, "cup/trajectories")
    assert set(kept) == {"case", "frame", "coordinate", "time", "kinetic", "position"}
    for name, values in kept.items():
        assert_array_equal(values, whole[name])
    assert read(replay(path, 0), "cup/trajectories").keys() == whole.keys()

    config["trajectories"]["keep"] = "impact_wall"
    assert {"impact_time", "impact_wall"} < read(sweep(config), "cup/trajectories").keys()
    other = write_config(tmp_path / "other.yaml", config)
    assert "keep" in rollsweep("run", other, "-o", path, "--resume", expect=2).stderr


def test_random_formulas_agree_with_python(sweep):
    random = np.random.default_rng(14)

    def formula(depth):
        if depth == 0:
            return random.choice(["a", "b", "gravity", f"{10 ** random.uniform(-3, 1):.3e}"])
        form = random.choice(["{} + {}", "{} - {}", "{} * {}", "{} / (2 + sin({}))",
                              "-({})**2 + {}", "hypot({}, {})", "atan2({}, {})", "tanh({}) * -{}"])
        return form.format(formula(depth - 1), formula(depth - 1))

    formulas = {f"f{i}": f"a * b + {formula(3)}" for i in range(40)}
    variables = {"a": [0.002, 0.7], "b": [-1.5, 3], **formulas}
    ball = read(sweep({"model": "ball", "variables": variables,
                       "parameters": {"duration": 0.01,
                                      "shake_phase": f"sin({' + '.join(formulas)})"}}), "ball")
    names = {**vars(np), "atan2": np.arctan2, "a": ball["a"][:, None], "b": ball["b"],
             "gravity": 9.8}
    for name, text in formulas.items():
        assert_allclose(ball[name], eval(text, names), rtol=1e-12, atol=1e-13, err_msg=text)


def test_a_variable_that_set_leaves_idle_gets_a_warning(tmp_path):
    config = write_config(tmp_path / "a.yaml", {
        "model": "ball", "variables": {"mu": [0.1, 0.2]},
        "parameters": {"contact": "free", "friction": "mu", "duration": 0.01}})
    assert rollsweep("check", config).stderr == ""
    for setting in ("friction=0.3", "contact=glued"):
        assert "still varies mu" in rollsweep("check", config, "--set", setting).stderr
