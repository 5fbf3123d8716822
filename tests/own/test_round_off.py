"""Formulas that stay within round-off of 0 for a while must not hold the solver up."""

import numpy as np
import pytest

from own_support import INTEGRATORS, OK, close, config_of
from support import read

# x = stop cos(omega t) leaves the stop with no slope, and f falls from it at `pull`. The arming of
# any event would arm `top` too, so `others: 0` leaves it to itself.
RELEASE = """\
parameters: {stop: 1, omega: 1, gap: 0, pull: 1, speed: 0, others: 1}
states:
  x: {initial: stop - gap}
  v: 0
  f: {initial: stop}
  u: {initial: -speed}
  rest: 0
rates: {x: v, v: -omega^2 * x, f: u, u: -pull, rest: 0}
let: {drift: x^2 + (v / omega)^2 - (stop - gap)^2}
outputs:
  travel: stop - x
  error: drift
  excess: max(drift, 0)
  side: sign(stop - x)
events:
  top: {when: stop - x}
  leaves: {when: others * (stop - f)}
  cubic: {when: others * (stop - x) * t}
  half: {when: others * (stop - f) * (f - stop + pull / 2)}
  square: {when: others * t^2}
  late: {when: 'max(t - 0.5, 0)'}
  still: {when: rest}
  product: {when: rest * x}
  identity: {when: sin(x)^2 + cos(x)^2 - 1}
"""
SILENT = ("leaves", "square", "late", "still", "product", "identity")


@pytest.fixture
def release(sweep, tmp_path):
    return lambda keys={}, **parameters: read(sweep({**config_of(
        tmp_path, RELEASE, {"duration": 2, "max_steps": 5000, "others": [0, 1], **parameters}),
        **keys}), "own")


def assert_quiet(got, steps):
    close(got["status"], OK, 0)
    assert got["steps"].max() < steps
    for name in SILENT + ("top", "cubic"):
        close(got[f"{name}_count"], 0, 0)


def test_a_release_from_rest_at_a_stop_goes_on(release):
    got = release(integrator=INTEGRATORS[:4], gap=[0, 1e-16, 1e-15, 2e-15, 1e-14, 1e-12])
    assert_quiet(got, 400)
    close(got["final_x"], np.cos(2), 1e-8)
    close(got["travel_max"], 1 - np.cos(2), 1e-8)
    close(got["excess_max"], 0, 1e-8)
    close(got["half_count"][1], 1, 0)
    close(got["half_time"][1], 1, 1e-10)


def test_a_release_goes_on_at_any_size(release):
    got = release({"sample": {"method": "random", "count": 200, "seed": 1, "ranges": {
        "stop": {"from": 0.01, "to": 30}, "omega": {"from": 0.01, "to": 3},
        "pull": {"from": 0.01, "to": 10}}}}, speed=[0, 1e-14, 1e-8], tolerance=[1e-6, 1e-12])
    assert_quiet(got, 400)
    close(got["half_count"][1], 1, 0)
    close(got["half_time"][1], 1, 1e-5)


def test_a_release_goes_on_in_steps_that_round_off_hides(release):
    got = release(step_max=[1e-8, 3e-9], duration=3e-6)
    assert_quiet(got, 1100)
    close(got["final_v"], -3e-6, 1e-15)
