"""The layout of a run must not show in its results."""

import os

import numpy as np
import pytest

from support import THROW, assert_same_bits, read, rollsweep, write_config
from system.running import finished, stop_when

BALL = {"model": "ball", "parameters": {
    "street_frequency": 0.8, "street_amplitude": {"from": 0, "to": 0.8, "count": 9},
    "duration": [0.02, 2], "ball_radius": [0.5, 2], "integrator": ["native", "rk8pd"],
    "ball_inertia_x": [0.4, 0.3], "kinematics": ["exact", "arc_length"], "lyapunov": ["off", "on"]}}
CUP = {"model": "cup", "parameters": {
    "duration": 3, "shake_force": {"from": 0, "to": 100, "count": 21},
    "initial_die_angle": [0, 0.3], "restitution": [0, 0.5, 1]}}
THROWS = {"model": "cup", "parameters": {
    **THROW, "duration": 1, "drive": ["force", "motion"], "friction": [0, 0.3, 1.5],
    "restitution": [0, 0.5], "shake_duration": [0.1, 0.4], "initial_die_angle": [0, 0.3, 0.7],
    "lyapunov": ["off", "on"], "cup_mass": 0.1, "shake_force": 3}}
MIXED = {"sweeps": {"a": BALL, "b": CUP, "c": {"model": "cup"}, "d": {"model": "ball"},
                    "e": THROWS}}


@pytest.mark.parametrize("ranks, threads", [(1, 2), (2, 1), (3, 2)])
def test_the_same_bits_for_any_layout(sweep, ranks, threads):
    assert_same_bits(sweep(MIXED, "--threads", 1), sweep(MIXED, "--threads", threads, ranks=ranks))


@pytest.mark.parametrize("config", [BALL, CUP, THROWS], ids=["ball", "cup", "throws"])
def test_the_same_bits_with_and_without_trajectories_and_in_replay(sweep, tmp_path, config):
    name = config["model"]
    bare = sweep({**config, "trajectories": {"cases": 0}})
    full = sweep({**config, "trajectories": {"cases": "all", "frames": 7}})
    results, frames = read(bare, name), read(full, f"{name}/trajectories")
    for key, values in read(full, name).items():
        assert values.dtype.kind == "O" or values.tobytes() == results[key].tobytes(), key

    for index in np.random.default_rng(1).choice(np.flatnonzero(results["status"] == 1), 8):
        one = tmp_path / "one.h5"
        rollsweep("replay", bare, "--case", index, "--frames", 7, "-o", one, "--overwrite")
        for key, value in read(one, name).items():
            assert value.tobytes() == results[key].flat[index].tobytes(), key
        for key, values in read(one, f"{name}/trajectories").items():
            assert values.ndim == 1 or values[0].tobytes() == frames[key][index].tobytes(), key


def test_more_ranks_than_cases(sweep):
    assert_same_bits(sweep("model: ball", "--threads", 2, ranks=4), sweep("model: ball"))


@pytest.mark.parametrize("integrator, ranks, threads", [("native", None, 1), ("rk8pd", None, 2),
                                                        ("rk8pd", 2, 1)])
def test_an_endless_case_costs_only_itself(tmp_path, integrator, ranks, threads):
    durations = [*np.linspace(0.1, 0.2, 20), 1e9, *np.linspace(0.3, 0.4, 400)]
    config = {"model": "ball", "trajectories": {"cases": 0}, "parameters": {
        "integrator": integrator, "max_steps": 1e14, "duration": durations}}
    output = tmp_path / "out.h5"
    stop_when(lambda: finished(output) == 420, write_config(tmp_path / "c.yaml", config), output,
              ranks=ranks, threads=threads)
    assert np.flatnonzero(read(output, "ball")["status"] != 1).tolist() == [20]


def test_a_resume_computes_only_the_pending_cases(sweep, forget):
    whole, resumed = sweep(MIXED), sweep(MIXED)
    lost = sum(forget(resumed, name, seed) for seed, name in enumerate("abe", 2))
    done = rollsweep("run", resumed.with_suffix(".yaml"), "-o", resumed, "--resume", ranks=2)
    assert f"computed {lost} cases" in done.stdout
    assert_same_bits(whole, resumed)


def test_a_warning_when_threads_outnumber_cores(sweep, tmp_path):
    def stderr(threads):
        one_core = {min(os.sched_getaffinity(0))}
        (tmp_path / "c.yaml").write_text("model: cup")
        return rollsweep("run", "c.yaml", "--overwrite", "--threads", threads, cwd=tmp_path,
                         preexec_fn=lambda: os.sched_setaffinity(0, one_core)).stderr

    assert "2 threads but is bound to 1 core" in stderr(2)
    assert stderr(1) == ""
