"""Thresholds, against closed forms and against plain sweeps of the same values."""

import os
import signal

import h5py
import numpy as np
import pytest

from support import CONFIGS, assert_same_bits, read, rollsweep, write_config
from system.running import progress, start

G = 9.8
OK, INVALID, STEP_LIMIT = 1, 3, 4
OWN = {"threshold", "crossings", "holds_at_start", "search_failed_at"}
FLAT = {"street_amplitude": 0, "street_bowl": 0, "observer_mass": 0, "shake_omega": 5,
        "shake_phase": 0.3, "initial_u1": 0, "initial_u2": 0, "initial_u3": 0, "duration": 3}
LIFTOFF = {"vary": "shake_acceleration", "from": 0, "to": 40, "where": "normal_force_min < 0"}
BRIEF = {"duration": 0.01}


def ball(parameters, threshold, **more):
    return {"model": "ball", "parameters": parameters, "threshold": threshold, **more}


def along_x(where, parameters=None, **more):
    """A search whose answer is plain arithmetic."""
    return ball({**BRIEF, **(parameters or {})},
                {"vary": "initial_x", "from": 0, "to": 15, "where": where, **more})


def plain(config, value, **parameters):
    """The config without its search, at a value or a list of them."""
    rest = {key: item for key, item in config.items() if key != "threshold"}
    vary = config["threshold"]["vary"]
    section = "variables" if vary == "gamma" else "parameters"
    rest["parameters"] = {**rest["parameters"], **parameters}
    return {**rest, section: {**rest.get(section, {}), vary: value}}


def assert_same_run(searched, index, single, model="ball"):
    """Case `index` has the results and the trajectory of a file's only case."""
    ours, theirs = read(searched, model), read(single, model)
    shape = ours["status"].shape
    names = [name for name in theirs if name in ours and np.shape(ours[name]) == shape]
    assert {"status", "steps", "energy_error_max"} <= set(names)
    for name in names:
        assert np.ravel(ours[name])[index].tobytes() == np.ravel(theirs[name])[0].tobytes(), name
    ours, theirs = (read(path, f"{model}/trajectories") for path in (searched, single))
    slot = ours["case"].tolist().index(index)
    assert ours.keys() == theirs.keys() and theirs["time"].ndim == 2
    for name, rows in theirs.items():
        if rows.ndim > 1:
            assert ours[name][slot].tobytes() == rows[0].tobytes(), name


@pytest.mark.parametrize("integrator", ["native", "rk8pd"])
def test_liftoff_from_a_flat_street(sweep, integrator):
    elevations = [0.3, 0.7, 1.1, 1.5]
    path = sweep(ball({**FLAT, "shake_elevation": elevations, "integrator": integrator}, LIFTOFF))
    data = read(path, "ball")
    assert data["threshold"] == pytest.approx(G / np.sin(elevations), rel=1e-3)
    assert np.all(data["normal_force_min"] < 0) and np.all(data["normal_force_min"] > -1e-4)
    assert np.all(data["crossings"] == 1) and np.all(data["holds_at_start"] == 0)
    assert np.all(np.isnan(data["search_failed_at"])) and "where" not in data
    with h5py.File(path) as file:
        assert file["ball/threshold"].attrs["units"] in ("m/s^2", b"m/s^2")
        assert "shake_acceleration" not in file["ball"].attrs


def test_slipping_on_a_flat_street(sweep):
    mu = [0.1, 0.3, 0.9]
    path = sweep(ball(FLAT, {**LIFTOFF, "where": "friction_required > mu"}, variables={"mu": mu}))
    assert read(path, "ball")["threshold"] == pytest.approx(3.5 * G * np.array(mu), rel=1e-3)


def test_the_gravity_at_which_a_dropped_die_lands_in_time(sweep):
    """From the middle of a cup at rest, it falls 0.75 m in sqrt(2 h / g)."""
    config = {"model": "cup", "threshold": {"vary": "gravity", "from": 0.1, "to": 30,
                                            "where": "impacts > 0"},
              "parameters": {"drive": "motion", "shake_acceleration": 0, "initial_die_angle": 0,
                             "duration": [0.3, 1]}}
    data = read(sweep(config), "cup")
    assert data["threshold"] == pytest.approx(2 * 0.75 / np.array([0.3, 1])**2, abs=3e-5)


@pytest.mark.parametrize("search, low, high", [
    ({"where": "initial_x > pi"}, np.pi, np.pi + 15e-6),
    ({"where": "initial_x > pi", "from": 15, "to": 0}, np.pi - 15e-6, np.pi),
    ({"where": "initial_x > pi", "precision": 1e-300}, *[np.nextafter(np.pi, 4)] * 2),
    ({"where": "initial_x > pi", "precision": 0.1}, 4, 4),
    ({"where": "initial_x > pi", "precision": 0.01}, 3.25, 3.25),
    ({"where": "initial_x > pi", "scan": 2}, np.pi, np.pi + 15e-6),
    ({"where": "initial_x >= 15"}, 15, 15),
    ({"where": "initial_x > 3e-9", "from": 1e-12, "to": 1, "scale": "log"},
     3e-9, 3e-9 * 1e12**1e-6),
    ({"where": "initial_x < -3e-9", "from": -1, "to": -1e-12, "scale": "log"},
     -3e-9, -3e-9 / 1e12**1e-6),
])
def test_the_threshold_is_the_far_end_of_the_last_interval(sweep, search, low, high):
    assert low <= read(sweep(along_x(**search)), "ball")["threshold"] <= high


@pytest.mark.parametrize("where, holds", [("initial_x < 99", 1), ("initial_x > 99", 0)])
def test_without_a_change_the_results_are_those_at_the_end(sweep, where, holds):
    config = along_x(where)
    path = sweep(config)
    data = read(path, "ball")
    assert np.isnan(data["threshold"]) and data["crossings"] == 0
    assert data["holds_at_start"] == holds
    assert_same_run(path, 0, sweep(plain(config, 15)))


def test_crossings_are_those_of_a_plain_sweep(sweep):
    config = ball({"shake_omega": [0.5, 0.7, 0.9], "duration": 10},
                  {**LIFTOFF, "to": 6, "where": "sin(3 * final_x) > 0", "scan": 50})
    path = sweep(config)
    assert "3 of 3 ok cases cross more than once" in rollsweep("status", path).stdout
    found = read(path, "ball")
    scan = read(sweep(plain(config, {"from": 0, "to": 6, "count": 50})), "ball")
    holds, values = np.sin(3 * scan["final_x"]) > 0, scan["shake_acceleration"]
    changes = holds[:, 1:] != holds[:, :-1]
    assert np.array_equal(found["crossings"], changes.sum(axis=1)) and changes.sum(1).min() > 1
    assert np.array_equal(found["holds_at_start"], holds[:, 0])
    first = changes.argmax(axis=1)
    assert np.all((values[first] < found["threshold"]) & (found["threshold"] <= values[first + 1]))


def with_hole(low, high, where):
    """Runs between the two values are invalid."""
    return along_x(where, {"ball_mass": f"if(initial_x > {low} and initial_x < {high}, -1, 1)"})


@pytest.mark.parametrize("hole, status, failed_at, crossings", [
    ((1.5, 2.5), INVALID, 2, np.nan),  # before the change
    ((3.9, 4.1), INVALID, 4, np.nan),  # where the scan would have seen it
    ((3.2, 3.3), INVALID, 3.25, np.nan),  # while narrowing
    ((7.5, 9.5), OK, 8, 2),
    ((7.1, 7.9), OK, np.nan, 4),
])
def test_a_run_that_is_not_ok(sweep, hole, status, failed_at, crossings):
    data = read(sweep(with_hole(*hole, "sin(initial_x) < 0")), "ball")
    assert data["status"] == status and data["ball_mass"] == (1 if status == OK else -1)
    np.testing.assert_equal([data["search_failed_at"], data["crossings"]], [failed_at, crossings])
    assert data["threshold"] == pytest.approx(np.pi if status == OK else np.nan, abs=15e-6,
                                              nan_ok=True)


def test_a_failed_case_has_and_replays_the_run_that_failed(sweep, tmp_path):
    config = ball({"max_steps": 100}, {"vary": "duration", "from": 1, "to": 61,
                                       "where": "duration > 60"})
    scan = read(sweep(plain(config, {"from": 1, "to": 61, "count": 16})), "ball")
    first = float(scan["duration"][scan["status"] != OK][0])
    path = sweep(config)
    data = read(path, "ball")
    assert data["status"] == STEP_LIMIT and data["search_failed_at"] == first > 1
    assert_same_run(path, 0, sweep(plain(config, first)))
    rollsweep("replay", path, "--case", 0, "-o", tmp_path / "again.h5")
    assert_same_run(path, 0, tmp_path / "again.h5")


def test_a_search_that_cannot_start_is_refused(tmp_path):
    config = ball({}, {"vary": "ball_radius", "from": 500, "to": 1, "where": "steps > 9"})
    done = rollsweep("check", write_config(tmp_path / "a.yaml", config), expect=2)
    assert "radius_too_large" in done.stderr and "ball_radius = 500" in done.stderr


SWAY = ball({"shake_omega": [1, 2], "shake_acceleration": "gamma * gravity", "duration": 4},
            {"vary": "gamma", "from": 0, "to": 9, "where": "sway > 12 or max(x) > 500"},
            measure={"from": 1, "frames": 50, "results": {"sway": "max(x) - min(x)"}},
            trajectories={"cases": "all", "frames": 20})
SHAKEN = {"model": "cup", "parameters": {"shake_omega": [1, 2], "duration": 3},
          "threshold": {"vary": "shake_force", "from": 0, "to": 400, "where": "impacts > 12"},
          "trajectories": {"cases": "all", "frames": 20}}


@pytest.mark.parametrize("config", [SWAY, SHAKEN], ids=["ball", "cup"])
def test_a_case_is_the_plain_run_at_its_threshold(sweep, tmp_path, config):
    model, path = config["model"], sweep(config)
    found = read(path, model)["threshold"]
    assert np.all(np.isfinite(found))
    assert_same_run(path, 1, sweep(plain(config, found[1], shake_omega=2)), model)
    rollsweep("replay", path, "--case", 1, "-o", tmp_path / "again.h5")
    assert_same_run(path, 1, tmp_path / "again.h5", model)
    assert not OWN & set(read(tmp_path / "again.h5", model))


def test_formulas_follow_the_variable_and_become_results(sweep):
    config = ball({**FLAT, "shake_elevation": [0.5, 1], "shake_acceleration": "half * 2"},
                  {**LIFTOFF, "vary": "gamma", "to": 4}, variables={"half": "gamma * gravity / 2"})
    data = read(sweep(config), "ball")
    assert data["threshold"] == pytest.approx(1 / np.sin([0.5, 1]), rel=1e-3)
    assert np.array_equal(data["shake_acceleration"], data["threshold"] * G)
    assert np.array_equal(data["half"], data["threshold"] * G / 2)


def test_each_member_of_a_sample_has_its_own(sweep):
    sample = {"method": "random", "count": 40,
              "ranges": {"shake_elevation": {"from": 0.1, "to": 1.5}}}
    data = read(sweep(ball(FLAT, LIFTOFF, sample=sample)), "ball")
    expected = G / np.sin(data["shake_elevation"])
    assert 0 < np.count_nonzero(expected > 40) < 40
    assert data["threshold"] == pytest.approx(np.where(expected > 40, np.nan, expected), rel=1e-3,
                                              nan_ok=True)


def study(count):
    """Both models; searches that find a change, find none, or fail."""
    omegas = {"from": 0.5, "to": 4, "count": count}
    return {"sweeps": {
        "ball": {**SWAY, "trajectories": {"cases": 4, "frames": 20}, "parameters": {
            **SWAY["parameters"], "shake_omega": omegas, "max_steps": [45, 1000]}},
        "cup": {**SHAKEN, "trajectories": {"cases": 4, "frames": 20},
                "parameters": {**SHAKEN["parameters"], "shake_omega": omegas}}}}


def test_the_same_bits_in_any_layout(sweep):
    alone = sweep(study(40), "--threads", 1)
    assert set(read(alone, "ball")["status"].ravel()) == {OK, STEP_LIMIT}
    assert_same_bits(alone, sweep(study(40), "--threads", 3))
    assert_same_bits(alone, sweep(study(40), "--threads", 1, ranks=3))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGUSR1])
def test_an_interrupted_search_leaves_its_case_pending(tmp_path, number):
    """The second case's scan would take days, at its last value alone."""
    config = ball({"initial_u1": [1, 2], "max_steps": 1e12, "tolerance": 1e-13,
                   "duration": "if(initial_u1 == 2 and initial_x == 15, 1e9, 0.01)"},
                  along_x("initial_x > pi")["threshold"], trajectories={"cases": 0})
    output = tmp_path / "out.h5"
    with start(write_config(tmp_path / "a.yaml", config), output) as run:
        run.await_saved(output)
        os.kill(run.process.pid, number)
        run.end(3 if number == signal.SIGUSR1 else None)
    data = read(output, "ball")
    assert data["status"].tolist() == [OK, 0]
    assert data["threshold"] == pytest.approx([np.pi, np.nan], abs=15e-6, nan_ok=True)


def test_a_resumed_study_equals_a_whole_one(sweep, tmp_path):
    """The cases that are left meet other neighbours in their lanes."""
    config = write_config(tmp_path / "a.yaml", study(30))
    whole, output = sweep(config), sweep(config)
    with h5py.File(output, "r+") as file:
        for group in file["ball"], file["cup"]:
            group["status"][::3] = 0
            group["threshold"][::3] = group["crossings"][::3] = np.nan
    assert progress(output) == (60, 90)
    rollsweep("run", config, "-o", output, "--resume")
    assert_same_bits(output, whole)


def test_the_shipped_boundary_ends_at_g_for_vertical_shaking(sweep):
    data = read(sweep(CONFIGS / "liftoff_boundary.yaml", "--set", "degrees=90",
                      "--set", "shake_omega=[5, 6]", "--set", "observer_mass=0"), "ball")
    assert data["threshold"] == pytest.approx([G, G], rel=1e-3)
