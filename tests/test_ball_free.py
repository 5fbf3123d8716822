"""The free ball through the real program: reference values, the same bits, and `stop_at`."""

import signal

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import assert_same_bits, read, reference, rollsweep, write_config
from system.running import assert_finished_cases_match, progress, under_way

INTEGRATORS = ["native", "rk8pd", "rkf45"]
BUMPY = {"street_amplitude": 0.2, "street_frequency": 0.8, "ball_radius": 0.4,
         "observer_mass": 0.3, "observer_x": 0.5, "shake_acceleration": 3, "shake_omega": 5,
         "shake_elevation": 0.7}


def mixed(spins):
    """Glued, rolling, sliding, bouncing and stopped balls, which meet in the kernel's lanes."""
    return {"model": "ball", "trajectories": {"cases": "all", "frames": 9, "contacts": 20},
            "parameters": {**BUMPY, "duration": 4, "lyapunov": "on",
                           "initial_u3": {"from": -4, "to": 24, "count": spins},
                           "integrator": INTEGRATORS[:2], "stop_at": ["duration", "liftoff"],
                           "friction": [0.1, 1.5], "contact": ["glued", "free"]}}


@pytest.mark.parametrize("label", reference("ball_free"))
def test_motion_matches_the_reference(sweep, label):
    entry = reference("ball_free")[label]
    duration = entry["samples"][-1]["t"]
    path = sweep({"model": "ball", "trajectories": {"cases": "all", "frames": 10 * duration + 1},
                  "parameters": {**entry["parameters"], "integrator": INTEGRATORS,
                                 "duration": duration}})
    frames, results = read(path, "ball/trajectories"), read(path, "ball")
    assert (results["status"] == 1).all()
    for sample in entry["samples"]:
        for name in ("centre", "u"):
            assert_allclose(frames[name][:, round(10 * sample["t"])] - sample[name], 0,
                            atol=1e-4 + 3 * entry["error"], err_msg=f"{name} at {sample['t']}")
    for name in ("flight_fraction", "slip_fraction"):
        assert_allclose(results[name], entry[name], rtol=0, atol=0.02, err_msg=name)


def test_the_bits_do_not_depend_on_ranks_and_threads(sweep):
    alone = sweep(mixed(5), "--threads", 1)
    results = read(alone, "ball")
    assert (results["status"] == 1).all()
    assert np.isfinite(results["lyapunov_exponent"][:, :, 0]).all()
    for name in ("flight_fraction", "slip_fraction", "bounces"):
        assert np.isnan(results[name][..., 0]).all()
        assert results[name][..., 1].min() == 0 < results[name][..., 1].max(), name
    for ranks, threads in [(None, 3), (2, 1), (3, 2)]:
        assert_same_bits(sweep(mixed(5), "--threads", threads, ranks=ranks), alone)


def test_a_stopped_run_resumes_to_the_same_bits(sweep, tmp_path, interrupter):
    config, output = write_config(tmp_path / "mixed.yaml", mixed(40)), tmp_path / "stopped.h5"
    whole = sweep(config)
    rollsweep("run", config, "-o", output, "--threads", 1, expect=3,
              env=under_way(interrupter, signal.SIGUSR1, output, whole))
    done, total = progress(output)
    assert 0 < done < total
    assert_finished_cases_match(output, whole)
    rollsweep("run", config, "-o", output, "--resume", ranks=2)
    assert_same_bits(output, whole)


def test_a_replay_has_the_bits_of_the_sweep(sweep, tmp_path):
    path, one = sweep(mixed(2)), tmp_path / "one.h5"
    results, frames = read(path, "ball"), read(path, "ball/trajectories")
    for case in range(results["status"].size):
        rollsweep("replay", path, "--case", case, "-o", one, "--overwrite")
        replayed = read(one, "ball")
        assert "lyapunov_exponent" in replayed and ("bounces" in replayed) == case % 2
        for name, value in replayed.items():
            assert value.tobytes() == results[name].ravel()[case].tobytes(), (case, name)
        for name, values in read(one, "ball/trajectories").items():
            if values.ndim > 1:
                assert values[0].tobytes() == frames[name][case].tobytes(), (case, name)


@pytest.mark.parametrize("integrator", INTEGRATORS[:2])
@pytest.mark.parametrize("contact", ["glued", "free"])
def test_frames_after_a_stop_are_nan(sweep, contact, integrator):
    """A resting ball leaves a street that is shaken upward once that falls faster than it can."""
    path = sweep({"model": "ball", "trajectories": {"cases": "all", "frames": 41}, "parameters": {
        "contact": contact, "integrator": integrator, "stop_at": "liftoff", "duration": 4,
        "street_amplitude": 0, "street_bowl": 0, "observer_mass": 0, "initial_u1": 0,
        "initial_u2": 0, "initial_u3": 0, "shake_elevation": "pi/2",
        "shake_acceleration": [9, 19.6]}})
    results, frames = read(path, "ball"), read(path, "ball/trajectories")
    liftoff = 2 * np.pi / 3
    assert (results["status"] == 1).all()
    assert_allclose(results["liftoff_time"], [np.nan, liftoff], rtol=1e-7)
    assert_allclose(results["final_time"], [4, liftoff], rtol=1e-7)
    reached = np.linspace(0, 4, 41) <= [[4], [liftoff]]
    quantities = {name: values for name, values in frames.items() if values.shape[:2] == (2, 41)}
    assert {"time", "centre", "velocity"} <= quantities.keys()
    for name, values in quantities.items():
        for part in np.moveaxis(np.atleast_3d(values), 2, 0):
            assert_array_equal(np.isnan(part), ~reached, name)
