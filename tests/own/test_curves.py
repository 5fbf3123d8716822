"""Curves as functions in configs and model files, against SciPy's splines and closed forms."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import solve_ivp
from scipy.interpolate import CubicSpline

from own_support import INTEGRATORS, OK, STEP_LIMIT, close, config_of
from support import CONFIGS, assert_same_bits, read, rollsweep, write_config

# x moves as it is told. The three sums have closed forms, and z hangs on the road by a spring.
PROBE = """
curves: [road, other]
parameters: {push: 0, pull: 0, k: 0, level: 1e3, lap: 1e6, pace: 0}
states:
  x: 0
  v: 1
  area: {scale: 0.01}
  rise: {scale: 0.01}
  turn: 0
  wrapped: {scale: 0.01}
  z: {initial: road(initial_x) + offset, scale: 0.01}
  w: {scale: 0.1}
  seen: 0
let: {offset: "other(1, 1) * pace"}
rates:
  x: v
  v: push - pull * x
  area: road(x) * v
  rise: road(x, 1) * v
  turn: road(x, 2) * v
  wrapped: other(mod(pace * t, lap))
  z: w
  w: k * (road(x) - z)
  seen: 0
energy:
  kinetic: w^2 / 2
  potential: k * (road(x) - z)^2 / 2
  power: k * (road(x) - z) * road(x, 1) * v
outputs: {height: road(x), slope: "road(x, 1)"}
events:
  touch: {when: level - road(x), set: {seen: "road(x + 0.001, 3)"}}
"""
DICE = np.random.default_rng(17)
KNOTS = np.cumsum(DICE.uniform(0.02, 0.2, 60)) - 3
FLAT = np.r_[-50, np.linspace(2, 2.004, 41), 50]
TABLES = {
    "rough": (KNOTS, 0.02 + 0.01 * np.sin(3 * KNOTS) + DICE.normal(0, 1e-3, 60)),
    "bump": (FLAT, 0.01 * (np.arange(43) == 21)),
    "even": (np.arange(-4.0, 5), np.cos(np.arange(-4.0, 5)) / 100),
}
SPLINES = {name: CubicSpline(*points, bc_type="natural") for name, points in TABLES.items()}


def value(name, x, order=0):
    spline = SPLINES[name]
    return np.where((x >= spline.x[0]) & (x <= spline.x[-1]), spline(x, order), 0)


def change(name, start, end, order):
    """The integral of the next derivative, which knows nothing of the jumps at a table's ends."""
    spline = SPLINES[name]
    inside = spline.antiderivative() if order < 0 else spline.derivative(order)
    return inside(np.clip(end, *spline.x[[0, -1]])) - inside(np.clip(start, *spline.x[[0, -1]]))


def tables(folder, points=TABLES):
    for name, columns in points.items():
        np.savetxt(folder / f"{name}.csv", np.transpose(columns), "%.17g", ",", header="x,y",
                   comments="")
    return {name: {"table": f"{name}.csv", "max_step": 100} for name in points}


@pytest.fixture
def probe(sweep, tmp_path):
    def run(keys={}, **parameters):
        config = config_of(tmp_path, PROBE, {"tolerance": 1e-11, **parameters},
                           **{"curves": tables(tmp_path), **keys})
        results = read(sweep(config, "--threads", 1), "own")
        assert (results["status"] == OK).all()
        return results

    return run


def test_a_config_calls_curves_wherever_it_takes_a_formula(sweep, tmp_path):
    at = np.r_[-5, KNOTS[[0, 7, -1]], 0.123, 1.7, 9]
    path = sweep({
        "model": "ball", "curves": tables(tmp_path),
        "variables": {"at": list(at), "bend": "rough(at, 2)", "pick": ["even(0)", "even(1, 1)"]},
        "parameters": {"initial_x": "rough(at)", "initial_z": "rough(rough(at), 1)",
                       "duration": "10 * even(0)"},
        "measure": {"from": "even(0)", "frames": 2, "results": {
            "third": "rough(at + 0.001, 3)", "both": "bend + pick",
            "inside": "min(even(t) + rough(at))", "outside": "even(last(t), 1)"}},
        "trajectories": {"cases": [0], "frames": 3, "from": "2 * even(0)"}})
    results, at = read(path, "ball"), at[:, None]
    close(results["initial_x"], value("rough", at[:, 0]), 1e-16)
    close(results["initial_z"], value("rough", value("rough", at[:, 0]), 1), 1e-14)
    close(results["third"], value("rough", at + 0.001, 3), 1e-9)
    close(results["both"], value("rough", at, 2) + [0.01, value("even", 1, 1)], 1e-12)
    close(results["inside"], value("even", 0.1) + value("rough", at), 1e-16)
    close(results["outside"], value("even", 0.1, 1), 1e-16)
    close(read(path, "ball/trajectories")["time"], [0.02, 0.06, 0.1], 1e-15)


def test_a_threshold_calls_a_curve(sweep, tmp_path):
    results = read(sweep({
        "model": "ball", "curves": tables(tmp_path), "parameters": {"duration": 1e-3},
        "threshold": {"vary": "at", "from": 0, "to": 3, "where": "even(at) < 0",
                      "precision": 1e-9}}), "ball")
    close(results["threshold"], SPLINES["even"].roots(extrapolate=False).max(), 1e-8)


@pytest.mark.parametrize("formula, column, words", [
    ("1 + rouhg(2)", 5, "did you mean 'rough'"), ("1 + rough", 5, "is a curve; write rough("),
    ("rough()", 7, "rough(x, 1) for its slope"), ("rough(1, 4)", 10, "0, 1, 2 or 3"),
    ("rough(1, duration)", 10, "0, 1, 2 or 3"), ("rough(1, 1, 1)", 13, "a curve takes"),
    ("pow(2, 3)", 1, "did you mean 'a^b'"), ("duration(2)", 1, "unknown function or curve"),
])
@pytest.mark.parametrize("own", [False, True])
def test_a_wrong_call_is_refused_at_its_place(tmp_path, own, formula, column, words):
    tables(tmp_path)
    (tmp_path / "own.yaml").write_text(f"curves: [rough]\nstates: {{x: 0}}\nrates:\n  x: {formula}")
    config = write_config(tmp_path / "config.yaml", "model: own.yaml" if own else (
        f"model: ball\ncurves: {{rough: {{table: rough.csv}}}}\nvariables:\n  x: {formula}\n"
        "parameters: {initial_x: x}"))
    message = rollsweep("check", config, expect=2).stderr
    assert f"{'own' if own else 'config'}.yaml:4: column {column + 5}:" in message
    assert words in message


@pytest.mark.parametrize("curves, words", [
    ("road", "list of names"), ("{road: {table: a.csv}}", "list of names"),
    ("[a b]", "list of names"), ("[x]", "both a curve and a state"), ("[a, a]", "both a curve"),
    ("[sin]", "a function"),
])
def test_a_wrong_list_of_curves_is_refused(tmp_path, curves, words):
    (tmp_path / "own.yaml").write_text(f"curves: {curves}\nstates: {{x: 0}}\nrates: {{x: 1}}")
    assert words in rollsweep("describe", tmp_path / "own.yaml", expect=2).stderr


@pytest.mark.parametrize("integrator, error", zip(INTEGRATORS, [1e-9, 1e-8, 1e-8, 1e-8, 1e-5]))
def test_integrals_along_any_motion_have_their_closed_forms(probe, integrator, error):
    """Forwards and backwards, from rest, from a knot, turning round, and over both ends."""
    starts = np.array([-4, KNOTS[0], KNOTS[20], KNOTS[-1]])
    results = probe(road="rough", integrator=integrator, initial_x=starts, initial_v=[-2, 0, 3],
                    push=[-1, 0, 1.5], duration=3, step_max=3)
    start, end = starts[:, None, None], results["final_x"]
    close(results["final_area"], change("rough", start, end, -1), error / 10)
    close(results["final_rise"], change("rough", start, end, 0), error)
    close(results["final_turn"], change("rough", start, end, 1), 100 * error)


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_no_step_leaps_a_narrow_bump(probe, integrator):
    """From rest, and in a flight that turns round just behind it and ends where it began."""
    for motion, count in ({"initial_v": 0, "push": 1}, 1), ({"initial_v": 2.01, "push": -1}, 2):
        results = probe(road="bump", integrator=integrator, level=0.005, duration=4.02, step_max=10,
                        **motion)
        assert results["touch_count"] == count
        x = SPLINES["bump"].solve(0.005, extrapolate=False)
        v, a = motion.values()
        close(results["touch_time"], (np.sqrt(v * v + 2 * a * x[0]) - v) / a, 1e-7)
        close(results["height_max"], 0.01, 1e-8)
        assert_allclose(results["final_seen"], value("bump", x[count - 1] + 0.001, 3), rtol=1e-9)


def test_a_case_takes_about_a_step_for_each_knot(probe):
    def steps(**motion):
        return probe(road="rough", initial_x=KNOTS[5], step_max=100, **motion)["steps"]

    assert 40 <= steps(duration=KNOTS[45] - KNOTS[5]) <= 44
    assert 40 <= steps(initial_v=0, push=2, duration=np.sqrt(KNOTS[45] - KNOTS[5])) <= 48
    assert steps(initial_v=0, duration=100) <= 8
    road = {"iso": {"iso8608": "B", "length": 200, "seed": 1}}
    swing = probe({"curves": road}, road="iso", initial_v=20, pull=1, duration=1)
    assert swing["steps"] < 1.3 * 17.3 * swing["final_x"]  # it has 17.3 knots a metre


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_the_energy_error_follows_the_tolerance_over_knots_and_ends(probe, integrator):
    """The two methods of low order lose as much on a level road."""
    tolerances = np.array([1e-6, 1e-10])
    results = probe(road="rough", integrator=integrator, tolerance=tolerances, initial_x=-4, k=100,
                    initial_v=3, pull=[0, 1], duration=3)
    allowed = {"msbdf": 3e4, "rkf45": 1e3}.get(integrator, 10)
    assert (results["energy_error_max"] < allowed * tolerances[:, None]).all()


def test_the_jump_at_a_tables_end_fires_an_event(probe):
    results = probe(road="rough", integrator=INTEGRATORS, level=1e-3, initial_x=-4, k=100,
                    initial_v=[1, 3], duration=1.5)
    assert (results["touch_count"] == 1).all()
    close(results["touch_time"], (KNOTS[0] + 4) / np.array([1, 3]), 1e-8)
    assert results["energy_error_max"].max() < 1e-7


def test_an_offset_grows_by_the_jump_at_a_tables_end(probe):
    """A neighbour that meets the jump a little later gets a little less of its push."""
    results = probe(road="even", integrator=["native", "rk8pd"], lyapunov="on", initial_x=-5,
                    initial_v=2, k=400, duration=0.7)
    assert_allclose(*results["lyapunov_exponent"], rtol=1e-3)


def test_knots_allow_further_steps_but_not_without_end(sweep, tmp_path):
    config = config_of(tmp_path, PROBE, {
        "road": "iso", "max_steps": 20, "integrator": ["native", "rk8pd"], "initial_v": [10, 200],
        "duration": 1, "step_max": 1}, curves={"iso": {"iso8608": "A", "length": 10, "seed": 1}})
    assert_array_equal(read(sweep(config), "own")["status"], [[OK, STEP_LIMIT]] * 2)


def test_a_sprung_mass_follows_scipy_and_an_argument_may_wrap(probe):
    results = probe(road="rough", other="even", initial_x=-2, initial_v=0.5, pull=2, k=50, pace=3,
                    lap=2.5, duration=2.5)
    start = value("rough", -2) + 3 * value("even", 1, 1)
    exact = solve_ivp(lambda t, y: [y[1], -2 * y[0], y[3], 50 * (SPLINES["rough"](y[0]) - y[2])],
                      (0, 2.5), [-2, 0.5, start, 0], "DOP853", rtol=1e-12, atol=1e-14)
    close([results["final_z"], results["final_w"]], exact.y[2:, -1], 1e-9)
    close(results["final_wrapped"], change("even", 0, 2.5, -1), 1e-10)


def test_compiled_calls_have_the_interpreters_bits(probe):
    """With different curves in neighbouring lanes, and the parameter called in the measure."""
    names = ["none", "rough", "even"]
    results = probe({"measure": {"frames": 200, "results": {
        "miss": "max(abs(height - road(x)) + abs(slope - road(x, 1)))", "end": "last(height)"}}},
        initial_x=[-5, KNOTS[-1], 4], initial_v=[0, 0.9], road=names, duration=7)
    assert_array_equal(results["miss"], 0)
    assert_array_equal(results["end"][..., 0], 0)
    for i in 1, 2:
        close(results["end"][..., i], value(names[i], results["final_x"][..., i]), 1e-15)


def test_bits_do_not_depend_on_the_layout(sweep, tmp_path, model_cache):
    curves = tables(tmp_path) | {"iso": {"iso8608": "C", "length": 10, "seed": 2}}
    config = config_of(tmp_path, PROBE, {
        "initial_v": np.linspace(-6, 6, 9), "lyapunov": ["off", "on"], "road": ["none", *curves],
        "k": 30, "pull": 0.5, "level": 0.005, "duration": 2, "tolerance": 1e-8}, curves=curves)
    whole = sweep(config, "--threads", 1)
    entries = set(model_cache.rglob("*"))
    assert_same_bits(whole, sweep(config, "--threads", 2, ranks=2))
    config["curves"] = {"iso": curves["iso"]}
    config["parameters"] |= {"road": "iso", "initial_v": 6, "lyapunov": "on"}
    alone, among = read(sweep(config), "own"), read(whole, "own")
    for name in "final_z", "steps", "height_max", "lyapunov_exponent":
        assert alone[name] == among[name][-1, -1, -1]
    assert set(model_cache.rglob("*")) == entries


def responses(omega):
    """Of the quarter car's body acceleration and tyre load to the road's height."""
    s, joint = 1j * omega, 20000 + 1500j * omega
    follows = joint / (300 * s**2 + joint)
    wheel = 180000 / (40 * s**2 + 180000 + joint * (1 - follows))
    return abs(s**2 * follows * wheel), abs(180000 * (1 - wheel) / (340 * 9.81))


def test_the_quarter_car_follows_its_transfer_function(sweep):
    speeds = np.array([7, 30])
    path = sweep(CONFIGS / "quarter_car.yaml", "--set", "speed=[7, 30]", "--set", "road=[A, D]")
    results = read(path, "quarter_car")
    assert results["energy_error_max"].max() < 1e-8
    for i, name in enumerate("AD"):
        with h5py.File(path, locking=False) as file:
            x, y = (file[f"quarter_car/curves/{name}/{part}"][()] for part in "xy")
        fine = CubicSpline(x, y, bc_type="periodic")(np.arange(2**15) * 200 / 2**15)
        waves = abs(np.fft.rfft(fine)) * 2 / len(fine)
        gains = responses(2 * np.pi * np.arange(len(waves)) / 200 * speeds[:, None])
        for result, gain in zip(("acceleration_rms", "tyre_load_rms"), gains):
            assert_allclose(results[result][i], np.sqrt(((gain * waves)**2).sum(1) / 2), rtol=1e-3)


def test_the_quarter_car_on_a_tabulated_sine(sweep, tmp_path):
    x, speeds = np.linspace(0, 400, 20001), np.array([4, 12, 30])
    results = read(sweep({
        "model": str(CONFIGS / "models" / "quarter_car.yaml"),
        "curves": tables(tmp_path, {"sine": (x, 0.01 * np.sin(np.pi * x / 2))}),
        "parameters": {"road": "sine", "speed": list(map(int, speeds)), "duration": 12,
                       "lyapunov": "on"},
        "measure": {"from": "duration - 4 / speed", "frames": 2000, "results": {
            "shaking": "max(body_acceleration)", "load": "max(tyre_load)"}}}), "quarter_car")
    for result, gain in zip(("shaking", "load"), responses(np.pi / 2 * speeds)):
        assert_allclose(results[result], 0.01 * gain, rtol=1e-5)
    slowest = np.roots(np.polysub(np.polymul([300, 1500, 20000], [40, 1500, 200000]),
                                  np.polymul([1500, 20000], [1500, 20000]))).real.max()
    assert_allclose(results["lyapunov_exponent"], slowest, rtol=0.1)


def test_a_curve_that_its_namesake_does_not_choose_gets_a_warning(tmp_path):
    config = {"model": str(CONFIGS / "models" / "quarter_car.yaml"),
              "curves": {"road": {"iso8608": "A", "length": 10}}}
    path = write_config(tmp_path / "car.yaml", config)
    assert "add 'road: road'" in rollsweep("check", path).stderr
    assert rollsweep("check", path, "--set", "road=none").stderr == ""
