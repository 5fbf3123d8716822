"""A model file's rates, outputs and mass matrix, against closed forms, NumPy and SciPy."""

import numpy as np
import pytest
from scipy.linalg import expm

from own_support import DIVERGED, INTEGRATORS, INVALID, OK, STEP_LIMIT, close, config_of
from support import read

# Independent parts, each of which is at rest until its parameter is given.
PARTS = """\
parameters: {spring: 0, damping: 0, push: 0, stiff: 0, growth: 0, burst: 0, omega: 0, start: 20,
             width: 1e-3, size: 1, root: 1}
states: {x: 1, v: 0, lag: 1, grown: {initial: 1, scale: size}, shaken: 0, box: 0, bell: 0, path: 0}
rates:
  x: v
  v: -spring * x - damping * v + push
  lag: stiff * (cos(t) - lag)
  grown: growth * grown + burst * grown^2 + 0 * sqrt(root - t * (1 - root))
  shaken: 1e-12 * omega * cos(omega * t)
  box: if(t > start and t < start + width, 1 / width, 0)
  bell: exp(-((t - 2 * start) / width)^2) / width
  path: abs(v)
energy: {kinetic: v^2 / 2, potential: spring * x^2 / 2, power: push * v, loss: damping * v^2}
outputs:
  speed: v
  total: v^2 + spring * x^2
  kink: abs(x - 0.3)
  saw: mod(5 * x, 2)
  side: sign(x)
  window: if(abs(x - 0.5) < 1e-4, 7, 0)
  ripple: sin(omega * t + 1)
  pole: 1 / x
  lost: sqrt(x)
"""


@pytest.fixture
def parts(sweep, tmp_path):
    return lambda **parameters: read(sweep(config_of(tmp_path, PARTS, parameters)), "own")


def test_integrators_agree_with_the_damped_spring_and_its_ledger(parts):
    got = parts(integrator=INTEGRATORS, spring=4, damping=0.2, push=1, tolerance=1e-12,
                lyapunov="on")
    x, v = expm(10 * np.array([[0, 1], [-4, -0.2]])) @ [0.75, 0] + [0.25, 0]
    close(got["final_x"], x, 1e-8)
    close(got["final_v"], v, 1e-8)
    close(got["work"], x - 1, 1e-8)
    close(got["dissipated"], x - 1 + 2 - 2 * x**2 - v**2 / 2, 1e-8)
    close(got["energy_error_max"], 0, 1e-8)
    close(got["lyapunov_exponent"], got["lyapunov_exponent"][0], 1e-4)


def test_extremes_are_values_that_an_output_takes(parts):
    got = parts(integrator=INTEGRATORS[:4], spring=4, step_max=10)
    close(got["status"], OK, 0)
    for name, (low, high, tolerance) in {
            "speed": (-2, 2, 1e-6), "total": (4, 4, 1e-6), "kink": (0, 1.3, 1e-6),
            "saw": (0, 2, 1e-6), "side": (-1, 1, 0), "window": (0, 7, 0)}.items():
        close(got[f"{name}_min"], low, tolerance)
        close(got[f"{name}_max"], high, tolerance)
    assert np.isnan(got["lost_max"]).all()
    assert got["steps"][0] < 1000


def test_kinks_in_the_rates_are_held_to_the_tolerance(parts):
    omega = np.linspace(1, 3, 100)
    got = parts(spring=omega**2)
    halves, rest = np.divmod(10 * omega, np.pi)
    close(got["final_path"], 2 * halves + 1 - np.cos(rest), 1e-7)


def test_forcing_is_resolved_however_little_it_moves(parts):
    got = parts(integrator=INTEGRATORS[:4], omega=300, step_max=10)
    close(got["final_shaken"], 1e-12 * np.sin(3000), 1e-14)
    close(got["ripple_max"], 1, 1e-7)
    close(got["ripple_min"], -1, 1e-7)


def test_no_step_leaps_a_pulse(parts):
    got = parts(integrator=INTEGRATORS[:2], start=np.linspace(0.5, 4.5, 9), width=[1e-2, 1e-4],
                step_max=10)
    close(got["final_box"], 1, 1e-6)
    close(got["final_bell"], np.sqrt(np.pi), 1e-6)


def test_step_max_holds(parts):
    got = parts(integrator=INTEGRATORS, step_max=0.01)
    assert got["steps"].min() >= 1000 and got["steps"][0] < 1010


def test_stiff_integrators_take_a_stiff_case(parts):
    got = parts(integrator=["native", "bsimp", "msbdf"], stiff=1e7, max_steps=5000)
    assert got["status"].tolist() == [STEP_LIMIT, OK, OK]
    close(got["final_lag"][1:], np.cos(10) + 1e-7 * np.sin(10), 1e-8)


def test_a_case_that_fails_leaves_the_others_alone(parts):
    got = parts(integrator=INTEGRATORS, size=[1, 0, -1], root=[1, 0.5, -1], burst=[0, 1],
                growth=[0.1, 36, 1000])
    close(got["status"][:, 1:], INVALID, 0)
    expected = np.full((3, 2, 3), DIVERGED)
    expected[0, 0, 0] = OK
    close(got["status"][:, 0], expected, 0)
    assert got["steps"][0, 0].max() < 1e4
    alone = parts(integrator=INTEGRATORS, growth=0.1)
    np.testing.assert_array_equal(got["final_grown"][:, 0, 0, 0, 0], alone["final_grown"])
    close(alone["final_grown"], np.e, 1e-7)


def linear_model(matrix, rates):
    """M(q) u' = f for the rows of `matrix`, whose last column is for the state q, with q' = 2."""
    names = [f"u{i}" for i in range(len(matrix))]
    rows = "".join(f"  {name}: {{" + ", ".join(
        f"{column}: {entry}" for column, entry in zip([*names, "q"], row) if entry != 0) + "}\n"
        for name, row in zip(names, matrix))
    return (f"states: {{q: 0, {', '.join(f'{name}: 0' for name in names)}}}\n"
            f"rates: {{q: 2, {', '.join(f'{n}: {rate}' for n, rate in zip(names, rates))}}}\n"
            f"mass_matrix:\n{rows}")


def test_a_mass_matrix_is_pivoted_lane_by_lane(sweep, tmp_path):
    text = "parameters: {a: 1, b: 1, c: 1}\n" + linear_model(
        [["a * exp(q)", "exp(q)", 0, 0, "exp(q)"], [2, "b", 1, 0, 0], [0, 0, 0, 3, 0],
         [1, "c", 0.1, 1, 0]], ["exp(q)", 1, 2, 3])
    values = {"a": [0, 1e-18, 1e-7, 2, -3], "b": [0, 1, 1e9], "c": [0.1, 0, 5]}
    got = read(sweep(config_of(tmp_path, text, {**values, "duration": 1})), "own")
    singular = 0
    for at in np.ndindex(got["status"].shape):
        a, b, c = (values[name][i] for name, i in zip("abc", at))
        matrix = np.array([[a, 1, 0, 0], [2, b, 1, 0], [0, 0, 0, 3], [1, c, 0.1, 1]])
        np.testing.assert_allclose([got[f"final_u{i}"][at] for i in range(4)],
                                   np.linalg.solve(matrix, [-1, 1, 2, 3]), rtol=1e-9, atol=1e-12)
    singular = read(sweep(config_of(tmp_path, text, {"a": [1, 0.8 / 0.3], "b": 2, "c": [1, 0.5]})),
                    "own")
    assert singular["status"].tolist() == [[DIVERGED, OK], [OK, DIVERGED]]


def test_a_dense_mass_matrix_beyond_printing(sweep, tmp_path):
    generator = np.random.default_rng(1)
    matrix, rates = generator.normal(size=(30, 31)), generator.normal(size=30)
    got = read(sweep(config_of(tmp_path, linear_model(matrix, rates), {"duration": 1})), "own")
    close([got[f"final_u{i}"] for i in range(30)],
          np.linalg.solve(matrix[:, :30], rates - 2 * matrix[:, 30]), 1e-11)


def test_the_most_states_with_a_sparse_mass_matrix(sweep, tmp_path):
    """Heat in a rod of linear elements. A sine decays without changing its shape."""
    count = 256
    angle = 5 * np.pi / (count + 1)
    text = "states:\n" + "".join(f"  u{i}: {np.sin(angle * (i + 1))}\n" for i in range(count))
    sides = [[f"u{j}" for j in (i - 1, i + 1) if 0 <= j < count] for i in range(count)]
    text += "rates:\n" + "".join(f"  u{i}: {' + '.join(near)} - 2 * u{i}\n"
                                 for i, near in enumerate(sides))
    text += "mass_matrix:\n" + "".join(f"  u{i}: {{u{i}: 4, {': 1, '.join(near)}: 1}}\n"
                                       for i, near in enumerate(sides))
    text += "outputs: {end: 2 * u255}\n"
    path = sweep(config_of(tmp_path, text, {"integrator": ["native", "rk8pd"], "lyapunov": "on"},
                           trajectories={"frames": 3}, measure={"results": {"edge": "last(end)"}}))
    rate = (2 * np.cos(angle) - 2) / (4 + 2 * np.cos(angle))
    final = np.exp(10 * rate) * np.sin(angle * np.arange(1, count + 1))
    got, frames = read(path, "own"), read(path, "own/trajectories")
    close(np.transpose([got[f"final_u{i}"] for i in range(count)]), final, 1e-10)
    close(got["edge"], 2 * final[-1], 1e-10)
    close(frames["u200"][..., -1], final[200], 1e-10)
