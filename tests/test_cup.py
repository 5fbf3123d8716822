"""The cup through the program and its file. tests/unit/test_cup_*.c test its physics."""

import h5py
import numpy as np
import pytest

from support import CONFIGS, assert_same_bits, read, reference, rollsweep

WALLS = ["bottom", "right", "top", "left"]
REFERENCE = reference("cup")

MIXED = {
    "model": "cup",
    "parameters": {
        "restitution": [0, 0.5, 0.9, 1],
        "initial_die_angle": [0, 0.3],
        "die_size": [0.5, 1.5, 1.9],
        "shake_force": [0, 100, 300],
        "lyapunov": ["off", "on"],
        "duration": 4,
        "max_steps": 400,
    },
}


@pytest.mark.parametrize("isa", [{}, {"ROLLSWEEP_ISA": "baseline"}], ids=["best", "baseline"])
@pytest.mark.parametrize("name", REFERENCE)
def test_impacts_match_the_reference(sweep, name, isa):
    case = REFERENCE[name]
    duration = case["impacts"][-1]["t"] + 1e-6
    path = sweep({"model": "cup", "parameters": {**case["parameters"], "duration": duration}},
                 env=isa)
    rows = [(impact, contact) for impact in case["impacts"] for contact in impact["contacts"]]
    log = {key: value[0] for key, value in read(path, "cup/trajectories").items()}
    assert np.isfinite(log["impact_time"]).sum() == len(rows)
    for row, (impact, contact) in enumerate(rows):
        assert log["impact_time"][row] == pytest.approx(impact["t"], abs=1e-9, rel=0)
        assert log["impact_corner"][row] == contact["corner"]
        assert WALLS[int(log["impact_wall"][row])] == contact["wall"]
        assert log["impact_impulse"][row] == pytest.approx(contact["impulse"], abs=1e-6, rel=0)
        for key in ("position", "velocity"):
            np.testing.assert_allclose(log[f"impact_{key}"][row], impact[key], atol=1e-6, rtol=0)

    results = read(path, "cup")
    assert results["impacts"] == results["steps"] == len(case["impacts"])
    assert results["first_impact_time"] == log["impact_time"][0]
    assert results["impulse_max"] == np.nanmax(log["impact_impulse"])
    for wall in WALLS:
        assert results[f"impacts_{wall}"] == sum(
            impact["contacts"][0]["wall"] == wall for impact in case["impacts"])


@pytest.mark.parametrize("isa", [{}, {"ROLLSWEEP_ISA": "baseline"}], ids=["best", "baseline"])
@pytest.mark.parametrize("name", reference("cup_friction"))
def test_motion_with_friction_matches_the_reference(sweep, name, isa):
    case, rate = reference("cup_friction")[name], 20
    duration = case["samples"][-1]["t"]
    path = sweep({"model": "cup", "trajectories": {"frames": round(rate * duration) + 1},
                  "parameters": {**case["parameters"], "duration": duration}}, env=isa)
    assert read(path, "cup")["status"] == 1
    frames = read(path, "cup/trajectories")
    for sample in case["samples"]:
        for key in ("position", "velocity"):
            np.testing.assert_allclose(frames[key][0, round(rate * sample["t"])], sample[key],
                                       atol=1e-4 + 3 * case["error"], rtol=0,
                                       err_msg=f"{key} at {sample['t']}")


def test_same_bits_for_any_ranks_and_threads(sweep):
    alone = sweep(MIXED, "--threads", 1)
    assert set(read(alone, "cup")["status"].flat) == {1, 3, 4}
    for ranks, threads in [(None, 2), (2, 1), (3, 2)]:
        assert_same_bits(alone, sweep(MIXED, "--threads", threads, ranks=ranks))


def test_replay_gives_the_same_bits(sweep, tmp_path):
    path, again = sweep({**MIXED, "trajectories": {"cases": 0}}), tmp_path / "again.h5"
    worst = int(read(path, "cup/statistics")["worst_case"])
    rollsweep("replay", path, "--worst", "-o", again)
    replayed = read(again, "cup")
    for name, values in read(path, "cup").items():
        if values.ndim > 1 and name in replayed:
            assert values.flat[worst].tobytes() == replayed[name].tobytes(), name


def test_the_impact_log_keeps_the_first_contacts(sweep):
    whole = read(sweep({"model": "cup"}), "cup/trajectories")
    short = read(sweep({"model": "cup", "trajectories": {"contacts": 5}}), "cup/trajectories")
    assert whole["impact_position"].shape == (1, 1000, 6)
    np.testing.assert_array_equal(short["impact_position"], whole["impact_position"][:, :5])


def test_world_energy_changes_by_the_work_on_the_cup(sweep):
    """A constant force does work F dx, whatever the impacts do in between."""
    parameters = {"shake_omega": 0, "shake_force": 20, "cup_lift": 0.5, "restitution": 0.6,
                  "duration": 5}
    frames = read(sweep({"model": "cup", "parameters": parameters}), "cup/trajectories")
    total = (frames["kinetic"] + frames["potential"] + frames["dissipated"])[0]
    assert frames["dissipated"][0, -1] > 1
    np.testing.assert_allclose(total - total[0], 20 * frames["position"][0, :, 0], atol=1e-8)


def test_a_die_that_never_fits_is_refused(tmp_path):
    output = tmp_path / "out.h5"
    done = rollsweep("run", CONFIGS / "default_cup.yaml", "--set", "die_size=3", "-o", output,
                     expect=2)
    assert "at most 2 m fits" in done.stderr
    assert not output.exists()


def test_one_file_holds_ball_and_cup(sweep):
    with h5py.File(sweep(CONFIGS / "combined.yaml", "--set", "duration=2")) as file:
        for name in ("ball", "cup"):
            assert file[name].attrs["model"] == name
            assert (file[name]["status"][()] == 1).all()


def test_the_die_forgets_its_face(sweep):
    faces = read(sweep(CONFIGS / "die_memory.yaml"), "cup")["final_face"]
    shares = np.stack([(faces == face).mean(axis=-1) for face in range(4)])
    assert (shares[:, 0].max(axis=0) == 1).all()
    # Four standard deviations of a fair die's share in 512 throws
    assert np.abs(shares[:, -1, 1:] - 0.25).max() < 0.077


def test_a_quarter_second_of_shaking_makes_a_throw_fair(tmp_path, monkeypatch, plot_as_advised):
    config = CONFIGS / "fair_throw.yaml"
    monkeypatch.chdir(tmp_path)
    rollsweep("run", config, "--set", "shake_duration=[0, 0.1, 0.25, 0.4]")
    cup = read("fair_throw.h5", "cup")
    assert (cup["status"] == 1).all() and (cup["rest_time_count"] == 2000).all()
    assert 0 < cup["cocked_mean"].mean() < 0.01
    bias = np.abs(cup["final_face_share"] - 0.25).max(axis=-1)
    # Four standard deviations of a fair die's share in 2,000 throws
    assert bias[0] == 0.75 and bias[1] > 0.039 > bias[2:].max()
    plot_as_advised(config, tmp_path)
