"""The rules of a model file's events, each against a closed form."""

import numpy as np
import pytest

from own_support import INTEGRATORS, OK, STEP_LIMIT, close, config_of
from support import CONFIGS, assert_same_bits, read

# No state has any error, so only the events can hold a step back.
WALK = """\
parameters: {omega: 1, width: 0.01, resets: 1000}
states: {x: 0, a: 1, b: 2, w: 0, n: 0, z: 1, order: 0}
rates: {x: 1, a: 0, b: 0, w: 1, n: 0, z: 0, order: 0}
events:
  section: {when: sin(omega * t)}
  rising: {when: x - 1}
  falling: {when: -x}
  later: {when: -cos(x)}
  swap: {when: 2 - x, set: {a: b, b: a}}
  triple: {when: 2 - t, set: {a: 3 * a}}
  second: {when: 2.5 + 1e-8 - x, set: {order: 10 * order + 2}}
  first: {when: 2.5 - x, set: {order: 10 * order + 1}}
  dip: {when: (x - 3.3)^2 - width^2}
  miss: {when: (x - 3.7)^2 + width^2}
  notch: {when: abs(x - 4.1) - width}
  disc: {when: 'hypot(x - 5.2, 0.6 * width) - width'}
  pulse: {when: exp(-1) - exp(-((x - 6.3) / width)^2)}
  cliff: {when: 'if(abs(x - 7.1) < width, -1, 1)'}
  sunk: {when: z * (8 - x), set: {z: 5}}
  reset: {when: 0.7 - w, set: {w: 0, n: n + 1}}
  enough: {when: resets - n, stop: true}
"""
WIDTHS = np.array([0.1, 1e-3, 1e-6])
G = 9.81


@pytest.fixture
def walk(sweep, tmp_path):
    return lambda **parameters: read(sweep(config_of(
        tmp_path, WALK, {"integrator": INTEGRATORS, "step_max": 10, **parameters})), "own")


@pytest.fixture
def table(sweep):
    def run(keys={}, **parameters):
        return sweep({"model": str(CONFIGS / "models" / "vibrating_table.yaml"),
                      "parameters": parameters, **keys})
    return run


def test_an_event_is_armed_above_zero_or_rising_from_it(walk):
    omega = np.array([1, 77, -77])
    got = walk(omega=omega)
    close(got["status"], OK, 0)
    close(got["section_count"], [2, 123, 122], 0)
    close(got["section_time"], np.pi * np.array([1, 1 / 77, 2 / 77]), 1e-12)
    close(got["later_time"], 1.5 * np.pi, 1e-12)
    close(got["later_count"], 1, 0)
    close(got["sunk_count"], 1, 0)
    for name in ("rising", "falling", "enough"):
        close(got[f"{name}_count"], 0, 0)
        assert np.isnan(got[f"{name}_time"]).all()


def test_events_fire_by_time_and_then_in_file_order(walk):
    got = walk()
    close(got["final_a"], 6, 0)
    close(got["final_b"], 1, 0)
    close(got["swap_time"], got["triple_time"], 0)
    close(got["final_order"], 12, 0)
    close(got["second_time"], 2.5 + 1e-8, 1e-12)


def test_a_formula_that_dips_within_a_step_is_caught(walk):
    got = walk(width=WIDTHS, omega=0)
    close(got["miss_count"], 0, 0)
    for name, time in {"dip": 3.3 - WIDTHS, "notch": 4.1 - WIDTHS, "disc": 5.2 - 0.8 * WIDTHS,
                       "pulse": 6.3 - WIDTHS, "cliff": 7.1 - WIDTHS}.items():
        close(got[f"{name}_count"], 1, 0)
        close(got[f"{name}_time"], time, 1e-10)


def test_a_jump_can_set_off_a_stop(walk):
    got = walk(resets=[3, 4.5, 1000])
    close(got["status"], OK, 0)
    close(got["reset_count"], [3, 5, 14], 0)
    close(got["final_time"], [2.1, 3.5, 10], 1e-11)


def test_bounces_are_booked_as_dissipated(table):
    got = read(table(amplitude=0, restitution=0.8, initial_v=G / 2, duration=2.1,
                     integrator=INTEGRATORS[:4]), "vibrating_table")
    close(got["bounce_count"], 2, 0)
    close(got["bounce_time"], 1, 1e-11)
    close(got["dissipated"], G**2 / 8 * (1 - 0.8**4), 1e-10)
    close(got["gap_max"], G / 8, 1e-10)
    close(got["gap_min"], 0, 1e-14)
    close(got["energy_error_max"], 0, 1e-11)


def test_bounces_that_pile_up_end_at_their_limit(table):
    restitution = np.array([0, 1e-3, 0.1, 0.5, 0.9, 0.99])
    got = read(table(integrator=INTEGRATORS, restitution=restitution.tolist(), amplitude=0,
                     initial_v=G / 2, duration=200, tolerance=1e-11), "vibrating_table")
    close(got["status"], STEP_LIMIT, 0)
    close(got["final_time"] * (1 - restitution), 1, 1e-5)
    assert got["steps"].max() < 1e5


def test_no_ball_passes_through_a_moving_table(table):
    path = table({"sample": {"method": "random", "count": 200, "seed": 1, "ranges": {
        "amplitude": {"from": 0, "to": 0.03}, "phase": {"from": 0, "to": 6.3},
        "initial_v": {"from": 1, "to": 2}}}},
        restitution=[0, 0.02, 0.5, 0.8], tolerance=[1e-4, 1e-10, 1e-14], duration=5)
    got = read(path, "vibrating_table")
    assert set(got["status"].flat) == {OK, STEP_LIMIT}
    assert np.nanmin(got["gap_min"]) > -1e-13
    assert got["steps"].max() < 2e4
    assert (got["status"][0] == STEP_LIMIT).all()


def test_the_offset_follows_a_bounce(table):
    """Around the orbit of one bounce a period, the two multipliers have the size e."""
    e, omega = 0.5, 30
    speed = G * np.pi / omega
    lift = speed * (1 - e) / (1 + e)
    got = read(table(amplitude=lift / omega / np.cos(0.3), phase=0.3, initial_v=speed,
                     duration=60, lyapunov="on", integrator=INTEGRATORS[:4]), "vibrating_table")
    close(got["lyapunov_exponent"], np.log(e) * omega / (2 * np.pi), 0.1)


def test_frames_and_windows_follow_bounces(table):
    path = table({"trajectories": {"frames": 41, "from": 0.5},
                  "measure": {"frames": 2001, "results": {"height": "mean(y)"}}},
                 amplitude=0, restitution=1, initial_v=G / 2, duration=4,
                 integrator=INTEGRATORS[:4])
    frames = read(path, "vibrating_table/trajectories")
    close(frames["time"], np.linspace(0.5, 4, 41), 1e-15)
    flight = frames["time"] % 1
    close(frames["gap"], G / 2 * flight * (1 - flight), 1e-9)
    close(read(path, "vibrating_table")["height"], G / 12, 1e-5)


def test_a_case_has_the_same_bits_in_any_lane(sweep, tmp_path):
    config = config_of(tmp_path, WALK, {"omega": np.linspace(0, 20, 13), "width": WIDTHS,
                                        "resets": [4, 1000], "lyapunov": ["off", "on"]})
    whole = sweep(config, "--threads", 1)
    assert_same_bits(whole, sweep(config, "--threads", 3))
    config["parameters"].update(omega=20, width=1e-3, resets=1000, lyapunov="on")
    every = read(whole, "own")
    for name, alone in read(sweep(config), "own").items():
        np.testing.assert_array_equal(alone, every[name][-1, 1, 1, 1], name)
