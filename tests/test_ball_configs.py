"""Each config of the free ball gives the answer that it states, and its plot commands work."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rollsweep import cli
from support import CONFIGS, read, reference, rollsweep


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Gives the results file of a shipped config."""
    folder = tmp_path_factory.mktemp("configs")

    def get(name):
        if not (folder / f"{name}.h5").exists():
            rollsweep("run", CONFIGS / f"{name}.yaml", cwd=folder)
        return folder / f"{name}.h5"

    return get


def test_gluing_changes_the_answer_just_where_friction_cannot_hold_the_ball(results):
    ball = read(results("glued_or_free"), "ball")
    assert (ball["status"] == 1).all()
    holds = ball["friction_required"][..., 0] < 0.5
    assert holds[0, 0] and not holds[-1, -1] and 0.2 < holds.mean() < 0.8
    assert_array_equal(ball["final_x"][..., 0] == ball["final_x"][..., 1], holds)
    assert_array_equal(np.isnan(ball["slip_time"][..., 1]), holds)
    assert np.isnan(ball["liftoff_time"][..., 0][~holds]).any()


def test_the_bouncing_ball_doubles_its_period_at_the_known_shaking(sweep):
    path = sweep(CONFIGS / "period_doubling.yaml")
    ball, log = read(path, "ball"), read(path, "ball/trajectories")
    assert (ball["bounces"] == 1000).all()
    shaking = ball["shake_acceleration"] / 10
    flights = np.diff(log["impact_time"][:, 997:1000]) / 0.1
    assert_allclose(flights.sum(1), 2, atol=1e-3)
    beyond = shaking[log["case"]] - 1.526824
    clear = abs(beyond) > 5e-4  # the split grows like a square root, from nothing
    assert clear.sum() == 60
    assert_array_equal((np.ptp(flights, axis=1) > 1e-2)[clear], beyond[clear] > 0)
    # The map's kink is within a step of the threshold.
    assert shaking[1:-1][np.diff(ball["clearance_max"], 2).argmax()] == pytest.approx(1.526824,
                                                                                      abs=1e-3)


def test_the_tippe_top_turns_over_if_it_keeps_sliding(results):
    top = read(results("tippe_top"), "ball")
    assert (top["status"] == 1).all()
    upright = 1 - 2 * (top["final_qx"]**2 + top["final_qz"]**2)
    assert_array_equal(top["final_u2"] < 0, upright < 0)
    assert (upright[..., 0] > 0.8).all()
    free = upright[..., 1]
    assert (free[-1, :-1] < -0.98).all() and (free[0] > 0.8).all() and (free[:8, -1] > 0.8).all()
    assert (top["slip_fraction"][..., 1][free < 0] > 0.1).all()
    # Jellett's integral gives the spin upside down, with the centre of mass 0.1 radii off centre.
    assert_allclose(top["final_u2"][-1, :-1, 1], -300 * (1 - 0.1) / (1 + 0.1), rtol=0.02)


def test_the_sympy_config_reproduces_the_sympy_derivation(results):
    frames = read(results("sympy_script"), "ball/trajectories")
    for sample in reference("ball_arc_length")["default"]["samples"]:
        for name, value in sample.items():
            assert_allclose(frames["time" if name == "t" else name][0, round(40 * sample["t"])],
                            value, rtol=0, atol=1e-6, err_msg=name)


def test_the_sympy_pages_angles_are_those_of_a_body_xyz_frame(sweep, tmp_path, monkeypatch):
    angles = {"initial_q1": 2.5, "initial_q2": -0.4, "initial_q3": -2.0}
    path = sweep(CONFIGS / "sympy_script.yaml",
                 *(word for item in angles.items() for word in ("--set", "%s=%s" % item)))
    path.rename(tmp_path / "sympy_script.h5")
    monkeypatch.chdir(tmp_path)
    page, names = (CONFIGS.parent / "docs" / "ball-script.md").read_text(), {}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names)
    assert_allclose([names[q][0] for q in ("q1", "q2", "q3")], list(angles.values()))


def test_the_quick_starts_glued_ball_is_the_same_in_both_sweeps(results):
    ball, both = (read(results("quickstart"), name) for name in ("ball", "free_ball"))
    assert ball["status"].shape == (13, 15, 7, 4)
    assert_allclose(both["liftoff_time"][..., 0], ball["liftoff_time"][:, :, 4, 0], rtol=1e-6)
    assert (both["bounces"][..., 1][both["status"][..., 1] == 1] > 0).all()


@pytest.mark.parametrize("options, chosen", [
    ("map", "ball"), ("energy", "ball"), ("map -r normal_force_min -s ball_radius=4", "ball"),
    ("map -r liftoff_time -x street_amplitude", "ball"), ("map -x restitution", "cup"),
    ("map -r impulse_max", "cup"), ("map -r final_face", "cup"),
    ("map -r flight_fraction", "free_ball")])
def test_names_choose_the_quick_starts_sweep(results, tmp_path, capsys, options, chosen):
    command, *rest = options.split()
    assert cli.main([command, str(results("quickstart")), *rest, "--dpi", "20",
                     "-o", str(tmp_path / "a.png")]) == 0
    assert f"this is sweep {chosen};" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["quickstart", "glued_or_free", "period_doubling", "tippe_top",
                                  "road_classes", "recorded_shaking",
                                  "sympy_script"])
def test_the_plot_commands_in_a_config_work(results, plot_as_advised, name):
    plot_as_advised(CONFIGS / f"{name}.yaml", results(name).parent)


def test_the_ball_hops_sooner_on_each_rougher_road(results):
    ball = read(results("road_classes"), "ball")
    assert (ball["status"] == 1).all() and ball["energy_error_max"].max() < 1e-8
    first = ball["speed"][(ball["flight_fraction"] > 0).argmax(axis=0)]
    assert (np.diff(first) <= 0).all()
    assert_allclose(first[[0, 3, 7]], [8, 3.5, 1], atol=0.3)


def test_the_marble_climbs_highest_in_a_bowl_that_keeps_time_with_the_record(results):
    ball = read(results("recorded_shaking"), "ball")
    assert (ball["status"] == 1).all()
    assert_allclose(ball["bowl_radius"][ball["height_max"][:, -1].argmax()], 0.1, rtol=0.1)
