"""The models in configs/models/ and their configs, against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import eigh
from scipy.special import ellipj

from support import CONFIGS, read, rollsweep

G = 9.81


def run(sweep, model, **parameters):
    results = read(sweep({"model": str(CONFIGS / "models" / f"{model}.yaml"),
                          "parameters": {"tolerance": 1e-12, **parameters}}), model)
    assert np.all(results["status"] == 1)
    return results


def shipped(sweep, config, model, *settings):
    options = [word for setting in settings for word in ("--set", setting)]
    return read(sweep(CONFIGS / f"{config}.yaml", *options), model)


@pytest.mark.parametrize("model, parameters", [
    ("driven_pendulum", {"mass": 3, "length": 0.7, "torque": 25}),
    ("double_pendulum", {"mass1": 2, "mass2": 0.5, "length1": 1.3, "length2": 0.6}),
    ("henon_heiles", {}),
    ("vibrating_table", {"restitution": 0.9}),
])
def test_equations_and_energy_agree(sweep, model, parameters):
    assert run(sweep, model, **parameters)["energy_error_max"] < 1e-9


def test_the_free_pendulum_follows_jacobis_function(sweep):
    starts, mass, length = np.array([0.1, 1, 2, 3]), 3, 0.7
    results = run(sweep, "driven_pendulum", initial_theta=list(starts), mass=mass, length=length,
                  damping=0, torque=0)
    k = np.sin(starts / 2)
    _, cn, dn, _ = ellipj(np.sqrt(G / length) * 10, k**2)
    assert_allclose(results["final_theta"], 2 * np.arcsin(k * cn / dn), atol=1e-8)
    assert_allclose(results["tension_min"], mass * G * np.cos(starts), rtol=1e-8)
    assert_allclose(results["tension_max"], mass * G * (3 - 2 * np.cos(starts)), rtol=1e-4)


def test_the_gently_driven_pendulum_settles_on_the_linear_response(sweep):
    omegas, torque = np.array([1, 3.5, 6]), 1e-4
    results = run(sweep, "driven_pendulum", drive_omega=list(omegas), torque=torque, mass=3,
                  length=0.7, damping=2, initial_theta=0, duration=40)
    response = torque / (3 * G * 0.7 - 3 * 0.7**2 * omegas**2 + 2j * omegas)
    assert_allclose(results["final_theta"], (response * np.exp(40j * omegas)).real, atol=1e-11)


def test_the_pendulum_is_regular_under_a_weak_drive_and_chaotic_under_a_strong_one(sweep):
    weak, strong = shipped(sweep, "pendulum_chaos", "driven_pendulum", "strength=[0.1,1.5]",
                           "ratio=2/3")["lyapunov_exponent"]
    # A linear oscillator forgets at its natural frequency over twice its quality factor.
    assert_allclose(weak, -np.sqrt(G) / 4, rtol=0.01)
    assert strong > 0.1


def test_the_double_pendulums_small_swings_are_its_two_modes(sweep):
    m1, m2, l1, l2, start = 2, 0.5, 1.3, 0.6, np.array([1e-4, -2e-4])
    results = run(sweep, "double_pendulum", mass1=m1, mass2=m2, length1=l1, length2=l2,
                  initial_theta1=start[0], initial_theta2=start[1], duration=3, tolerance=1e-14)
    mass = np.array([[(m1 + m2) * l1**2, m2 * l1 * l2], [m2 * l1 * l2, m2 * l2**2]])
    squares, modes = eigh(np.diag([(m1 + m2) * G * l1, m2 * G * l2]), mass)
    assert_allclose([results["final_theta1"], results["final_theta2"]],
                    modes @ (np.cos(3 * np.sqrt(squares)) * (modes.T @ mass @ start)), atol=1e-10)


def test_without_gravity_the_double_pendulum_keeps_its_angular_momentum(sweep):
    m1, m2, l1, l2 = 2, 0.5, 1.3, 0.6

    def momentum(theta1, theta2, omega1, omega2):
        upper, lower = l1 * np.exp(1j * theta1), l2 * np.exp(1j * theta2)
        return (m1 * l1**2 * omega1
                + m2 * (np.conj(upper + lower) * (upper * omega1 + lower * omega2)).real)

    results = run(sweep, "double_pendulum", mass1=m1, mass2=m2, length1=l1, length2=l2, gravity=0,
                  initial_theta2=2, initial_omega1=1, initial_omega2=[-5, 0, 7])
    ends = (results[f"final_{name}"] for name in ("theta1", "theta2", "omega1", "omega2"))
    assert_allclose(momentum(*ends), momentum(1, 2, 1, results["initial_omega2"]), rtol=1e-9)


def test_no_double_pendulum_flips_without_the_energy_for_it(sweep):
    grid = "{from: -3, to: 3, count: 21}"
    results = shipped(sweep, "double_pendulum_flips", "double_pendulum", f"initial_theta1={grid}",
                      f"initial_theta2={grid}")
    assert results["energy_error_max"].max() < 1e-6
    assert np.all(results["turns"][results["shortfall"] > 0] == 0)
    assert np.mean(results["turns"][results["shortfall"] < -1] > 0) > 0.8


def test_henon_heiles_creeps_up_to_each_of_its_saddles(sweep):
    """On a line of symmetry at the energy 1/6, r = 1 - 3/2 sech²(t/2)."""
    for angle in np.pi / 2 + 2 * np.pi / 3 * np.arange(3):
        results = run(sweep, "henon_heiles", duration=[1, 3, 6], initial_x=-np.cos(angle) / 2,
                      initial_y=-np.sin(angle) / 2, initial_vx=0)
        distance = 1 - 1.5 / np.cosh(results["duration"] / 2)**2
        assert_allclose(results["final_x"] + 1j * results["final_y"],
                        distance * np.exp(1j * angle), atol=1e-9)


def test_henon_heiles_turns_from_regular_to_chaotic(sweep):
    results = shipped(sweep, "henon_heiles_chaos", "henon_heiles", "level=[0.06,0.165]")
    assert_array_equal(results["members_ok"], 256)
    assert results["chaotic_mean"][0] == 0 and results["chaotic_mean"][1] > 0.7


def test_the_henon_heiles_benchmark_has_its_energy(sweep):
    results = shipped(sweep, "bench_henon_heiles", "henon_heiles", "duration=1")
    x, y, vx, vy = (results[f"final_{name}"] for name in ("x", "y", "vx", "vy"))
    assert_allclose((vx**2 + vy**2 + x**2 + y**2) / 2 + x**2 * y - y**3 / 3, 1 / 12, rtol=1e-8)


def test_bounces_on_a_still_table_form_a_geometric_series(sweep):
    e = np.array([0.8, 0.9, 1])
    results = run(sweep, "vibrating_table", restitution=list(e), amplitude=0, duration=0.9)
    landings = np.cumsum(2 / G * e[:, None]**np.arange(30), axis=1)
    count = np.sum(landings < 0.9, axis=1)
    assert_array_equal(results["bounce_count"], count)
    assert_allclose(results["bounce_time"], 2 / G, rtol=1e-10)
    assert_allclose(results["final_v"], e**count - G * (0.9 - landings[range(3), count - 1]),
                    atol=1e-9)
    assert_allclose(results["dissipated"], (1 - e**(2 * count)) / 2, atol=1e-9)


def test_the_summary_tells_bounces_that_pile_up_from_a_lack_of_steps(sweep):
    path = sweep({"model": str(CONFIGS / "models" / "vibrating_table.yaml"),
                  "parameters": {"restitution": 0.5, "amplitude": 0, "duration": 1}})
    results = read(path, "vibrating_table")
    assert results["status"] == 4 and results["steps"] < 1000
    assert_allclose(results["final_time"], 4 / G, rtol=1e-5)
    assert "events piled up at final_time" in rollsweep("status", path).stdout


def test_the_search_finds_the_period_doubling(sweep):
    results = shipped(sweep, "table_doubling", "vibrating_table", "restitution=[0.45,0.5,0.65]")
    e = results["restitution"]
    exact = np.sqrt((np.pi * (1 - e) / (1 + e))**2 + 4 * (1 + e**2)**2 / (1 + e)**4)
    assert_allclose(results["threshold"], exact, rtol=0, atol=5e-7)
    assert abs(results["threshold"][1] - 1.526824) < 1e-6
