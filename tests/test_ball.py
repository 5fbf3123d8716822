"""The ball through the real program: reference values, energy errors and the shipped configs."""

import numpy as np
import pytest
import yaml

from support import CONFIGS, bits, read, reference

MOTIONS = [pytest.param(entry, id=f"{name}-{label}")
           for name in ("ball_exact", "ball_arc_length")
           for label, entry in reference(name).items()]
SHORT_GRID = ("--set", "shake_acceleration={from: 0, to: 1, count: 4}")


@pytest.mark.parametrize("entry", MOTIONS)
def test_motion_matches_the_reference(sweep, entry):
    duration = round(entry["samples"][-1]["t"])
    parameters = {**entry["parameters"], "integrator": ["native", "rk8pd"], "tolerance": 1e-13,
                  "duration": duration}
    path = sweep({"model": "ball", "parameters": parameters,
                  "trajectories": {"cases": "all", "frames": duration + 1}})
    frames, results = read(path, "ball/trajectories"), read(path, "ball")
    for case in range(2):
        for sample in entry["samples"]:
            for name, value in sample.items():
                got = frames["time" if name == "t" else name][case, round(sample["t"])]
                np.testing.assert_allclose(got, value, rtol=0, atol=1e-6, err_msg=name)
        final = [results[f"final_{name}"][case] for name in ("x", "z", "u1", "u2", "u3")]
        last = entry["samples"][-1]
        np.testing.assert_allclose(final, [last["x"], last["z"], *last["u"]], rtol=0, atol=1e-6)
        first = entry["samples"][0]
        assert results["energy_initial"][case] == pytest.approx(
            first["kinetic"] + first["potential"], rel=1e-12)


def test_osculating_radius_matches_the_reference(sweep):
    entries = reference("osculating_radius")
    path = sweep({"sweeps": {
        f"street{i}": {"model": "ball", "parameters": {
            **entry["parameters"], "ball_radius_ratio": [0.5, 1], "duration": 0.01}}
        for i, entry in enumerate(entries)}})
    for i, entry in enumerate(entries):
        results, limit = read(path, f"street{i}"), entry["min_osculating_radius"]
        assert list(results["status"]) == [1, 2]
        np.testing.assert_allclose(results["min_osculating_radius"], limit, rtol=1e-9)
        np.testing.assert_allclose(results["radius"], [limit / 2, limit], rtol=1e-9)
        assert list(results["radius_ratio"]) == [0.5, 1]


def test_energy_error_on_the_benchmark_grid_falls_with_the_tolerance(sweep):
    path = sweep(CONFIGS / "bench_ball.yaml", *SHORT_GRID,
                 "--set", "tolerance=[1e-6, 1e-8, 1e-10, 1e-12]")
    errors = read(path, "ball")["energy_error_max"].reshape(-1, 4)
    assert errors[:, 2].max() < 1e-8
    assert (errors[:, 1:] < errors[:, :-1] / 5).all()


def test_arc_length_loses_the_same_energy_at_any_tolerance(sweep):
    results = read(sweep({"model": "ball", "parameters": {
        "kinematics": "arc_length", "tolerance": [1e-6, 1e-9, 1e-12]}}), "ball")
    np.testing.assert_allclose(results["energy_error_max"], 3.2e-3, atol=5e-5)
    np.testing.assert_allclose(results["energy_spread"], 4.1e-3, atol=5e-5)


def test_energy_errors_agree_with_their_frames(sweep):
    path = sweep(CONFIGS / "default_ball.yaml", "--set", "kinematics=arc_length",
                 "--set", "shake_acceleration=1", "--set", "ball_damping=0.05")
    results, frames = read(path, "ball"), read(path, "ball/trajectories")
    energy = (frames["kinetic"] + frames["potential"])[0]
    scale = frames["kinetic"].max() + 2 * 9.8 * 2
    error = (energy - energy[0] - frames["work"][0] + frames["dissipated"][0]) / scale
    np.testing.assert_allclose(frames["energy_error"][0], error, rtol=1e-3, atol=1e-12)
    assert results["energy_error_max"] == pytest.approx(abs(error).max(), rel=1e-2)
    assert results["energy_error_rms"] == pytest.approx(np.sqrt(np.mean(error**2)), rel=1e-2)
    assert results["energy_error_final"] == pytest.approx(abs(error[-1]), rel=1e-3)


def test_part_of_the_gentle_sweep_never_lifts_off(sweep):
    """Dense frames of another integrator, which share no extreme with the results, agree."""
    results = read(sweep(CONFIGS / "gentle.yaml"), "ball")
    stays = np.isnan(results["liftoff_time"])
    assert (results["status"] == 1).all() and 0.2 < stays.mean() < 0.8

    config = yaml.safe_load((CONFIGS / "gentle.yaml").read_text())
    config["trajectories"] = {"cases": 24, "frames": 4001}
    frames = read(sweep(config, "--set", "integrator=rk8pd"), "ball/trajectories")
    least = frames["normal_force"].min(axis=1)
    assert 0 < (least >= 0).sum() < len(least)
    assert (stays.ravel()[frames["case"]] == (least >= 0)).all()
    assert (np.isfinite(results["friction_required"]).ravel()[frames["case"]] == (least >= 0)).all()
    error = results["normal_force_min"].ravel()[frames["case"]] - least
    assert (abs(error) <= 1e-3 * np.ptp(frames["normal_force"], axis=1)).all()


def test_only_exact_kinematics_keep_the_energy_up_to_the_radius_limit(sweep):
    exact, arc_length = read(sweep(CONFIGS / "radius_ratio.yaml"), "ball")["energy_error_max"]
    assert exact.max() < 1e-8
    assert arc_length.min() > 1e-4 and arc_length[-1] > 5 * arc_length[0]


def test_every_integrator_gains_from_a_tighter_tolerance(sweep):
    errors = read(sweep(CONFIGS / "integrators.yaml"), "ball")["energy_error_max"]
    assert (errors[:, :-2] < errors[:, 2:]).all()
    assert errors[:, 0].max() < 1e-8


def test_the_chaos_map_has_regular_and_chaotic_streets(sweep):
    results = read(sweep(CONFIGS / "chaos_map.yaml", "--set", "street_amplitude=[0, 1]",
                         "--set", "street_frequency=[0.05, 1]"), "ball")
    exponent, time = results["lyapunov_exponent"], results["predictable_time"]
    assert exponent[0, 0] < 0.05 and np.isinf(time[0, 0])
    assert exponent[1, 1] > 0.3 and 10 < time[1, 1] < 100


def test_a_sweep_that_keeps_no_extremes_has_the_same_bits_without_them(sweep):
    """The solver then looks between the steps only for events and for a trajectory."""
    config = {"model": "ball", "trajectories": {"cases": [0, 9], "frames": 5}, "parameters": {
        "contact": ["glued", "free"], "stop_at": ["duration", "liftoff"], "lyapunov": ["off", "on"],
        "street_amplitude": [0.1, 0.5], "shake_acceleration": 2, "ball_damping": 0.1,
        "duration": 3}}
    whole = bits(sweep(config))
    results = [name[5:] for name in whole if name.count("/") == 1
               and name[5:] not in (*config["parameters"], "status")]
    assert len(results) > 30
    for result in results:
        kept = bits(sweep({**config, "keep": [result]}, "--threads", 1))
        assert f"ball/{result}" in kept
        assert [name for name in kept if kept[name] != whole[name]] == [], result
