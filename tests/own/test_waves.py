"""Sines and cosines that follow from an anchor, or from those of other angles."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from own_support import OK, close, config_of
from support import read

# x and y feel the angle so little that a step may turn it further than an anchor reaches.
ROTOR = """\
parameters: {turn: 1, radius: 1}
states: {a: 0.3, x: 0, y: 0}
rates: {a: turn, x: radius * turn * cos(a), y: radius * turn * sin(a)}
outputs: {height: sin(a)}
"""

COMPOUND = """\
states: {a: 0.3, b: 0.3, c: 1, gap: 0, sum: 0}
rates:
  a: 1 + 0.5 * sin(a) + 3 * sin(a - b)
  b: 1 + 0.5 * sin(b) - 3 * sin(a - b)
  c: cos(a + b) - sin(c) + sin(a + b - c)
  gap: sin(a - b)
  sum: cos(c - a) + sqrt(1 - cos(b - a))
"""


def compound_rates(_, y):
    a, b, c = y[:3]
    return [1 + 0.5 * np.sin(a) + 3 * np.sin(a - b), 1 + 0.5 * np.sin(b) - 3 * np.sin(a - b),
            np.cos(a + b) - np.sin(c) + np.sin(a + b - c), np.sin(a - b),
            np.cos(c - a) + np.sqrt(1 - np.cos(b - a))]


@pytest.fixture
def run(sweep, tmp_path):
    return lambda text, **parameters: read(sweep(config_of(tmp_path, text, parameters)), "own")


@pytest.mark.parametrize("text", [ROTOR, ROTOR.split("outputs")[0]], ids=["watched", "unwatched"])
def test_a_rotor_is_accurate_and_the_same_in_any_company(run, text):
    turn, radius = np.geomspace(0.1, 30, 40), np.array([1, 1e-6])
    got = run(text, turn=turn, radius=radius, tolerance=1e-12)
    end = 0.3 + 10 * turn[:, None]
    close(got["final_x"], radius * (np.sin(end) - np.sin(0.3)), 2e-11)
    close(got["final_y"], radius * (np.cos(0.3) - np.cos(end)), 2e-11)
    if text == ROTOR:
        close(got["height_max"][20:], 1, 1e-9)
        assert got["height_max"].max() <= 1
    else:
        assert 300 / got["steps"][-1, 1] > 1.2
    for at in (0, 0), (25, 0), (39, 0), (39, 1):
        alone = run(text, turn=turn[at[0]], radius=radius[at[1]], tolerance=1e-12)
        for name in ("final_x", "final_y", "steps"):
            assert alone[name] == got[name][at]


def test_sums_and_differences_of_angles(run):
    starts = np.linspace(0.5, 3, 30)
    got = run(COMPOUND, integrator=["native", "rk8pd"], initial_a=starts, tolerance=1e-13,
              duration=2)
    for i in 0, 13, 29:
        ends = solve_ivp(compound_rates, (0, 2), [starts[i], 0.3, 1, 0, 0], method="DOP853",
                         rtol=1e-13, atol=1e-13).y[:, -1]
        for name, end in zip(["a", "b", "c", "gap", "sum"], ends):
            close(got[f"final_{name}"][:, i], end, 1e-10)


def test_equal_angles_stay_equal_though_that_is_unstable(run):
    got = run(COMPOUND, initial_c=np.linspace(0, 3, 30), duration=20)
    close(got["status"], OK, 0)
    close(got["final_gap"], 0, 0)
    close(got["final_a"], got["final_b"], 0)
