"""Results of one's own and trajectories that start late, against NumPy and closed forms."""

import subprocess

import h5py
import numpy as np
import pytest

from support import (BUILD, CONFIGS, THROW, assert_same_bits, environment, read, rollsweep,
                     write_config)

OK, INVALID, STEP_LIMIT = 1, 3, 4
INTEGRATORS = ["native", "rk8pd", "rkf45", "bsimp", "msbdf"]
PLAIN = {"observer_mass": 0, "initial_u1": 0, "initial_u2": 0, "initial_u3": 0}
DROPPED = {**PLAIN, "contact": "free", "street_amplitude": 0, "street_bowl": 0,
           "initial_height": 1, "restitution": 0.9, "duration": 5}


def mean(values):
    return values[0] if len(values) == 1 else ((values[1:] + values[:-1]) / 2).mean()


REDUCTIONS = {"min": np.min, "max": np.max, "mean": mean, "last": lambda values: values[-1],
              "rms": lambda values: np.sqrt(mean(values**2)),
              "std": lambda values: np.sqrt(mean((values - mean(values))**2))}


def paths_of(output, model):
    """Each column of the stored frames by its name in a formula, as (case, frame)."""
    columns = {}
    with h5py.File(output) as file:
        for name, item in file[model]["trajectories"].items():
            if item.ndim < 2 or not item.dims[1][0].name.endswith("/frame"):
                continue
            if item.ndim == 2:
                columns[name] = item[()]
            else:
                for i, label in enumerate(item.dims[2][0].asstr()[()]):
                    columns[f"{name}.{label}"] = item[:, :, i]
    del columns["energy_error"]
    return columns


def assert_reduces(found, reduction, paths, name, tolerance):
    reached = [path[~np.isnan(path)] for path in paths[name]]
    wanted = [REDUCTIONS[reduction](path) if len(path) else np.nan for path in reached]
    # A part of a vector or of the energy is as exact as the whole, however small it is itself.
    peers = [peer for peer in paths if peer.split(".")[0] == name.split(".")[0]]
    peers += ["kinetic", "potential"] if name in ("work", "dissipated") else []
    scale = max(np.nanmax(np.abs([paths[peer] for peer in peers])), 1e-3)
    np.testing.assert_allclose(found.ravel(), wanted, rtol=0, atol=tolerance * scale,
                               err_msg=f"{reduction}({name})")


# The native integrator has one interpolant for a measure and another for a trajectory.
@pytest.mark.parametrize("model, parameters, start, tolerance", [
    ("ball", {"integrator": INTEGRATORS, "ball_damping": 0.1, "shake_acceleration": 1}, 0.5, 1e-8),
    ("ball", {"integrator": INTEGRATORS[1:], "lyapunov": "on"}, 0, 1e-13),
    ("ball", {"contact": ["glued", "free"], "integrator": ["native", "rk8pd"], "lyapunov": "on",
              "ball_inertia_y": [0.4, 0.5], "shake_acceleration": 1}, 0.25, 1e-8),
    ("ball", {"contact": "free", "stop_at": "liftoff", "integrator": ["native", "rk8pd"],
              **PLAIN, "initial_x": 5, "shake_elevation": 1.5, "shake_phase": -1,
              "shake_omega": 2, "shake_acceleration": [-30, -10.5, 1, 11, 30]}, 0, 1e-8),
    ("cup", {"shake_force": [0, 20, 100], "restitution": [0, 1], "lyapunov": "on"}, 0, 1e-13),
    ("cup", {**THROW, "shake_duration": 1, "initial_die_angle": [0, 0.3, 1]}, 0.7, 1e-13),
], ids=["integrators", "gsl", "free", "stops", "cup", "throw"])
def test_every_reduction_of_every_quantity_is_numpys(sweep, model, parameters, start, tolerance):
    window = {"from": start, "frames": 300}
    config = {"model": model, "parameters": {**parameters, "duration": 2},
              "trajectories": {"cases": "all", **window}}
    plain = sweep(config)
    paths = paths_of(plain, model)
    assert len(paths) >= 17
    np.testing.assert_allclose(paths["time"][np.isfinite(paths["time"][:, -1])][0],
                               np.linspace(start, 2, 300), rtol=1e-15)
    names = {f"{reduction}_{name.replace('.', '_')}": (reduction, name)
             for name in paths for reduction in REDUCTIONS}
    results = {f"own_{key}": f"{reduction}({name})" for key, (reduction, name) in names.items()}
    measured = sweep({**config, "measure": {**window, "results": results}})
    found = read(measured, model)
    assert (found["status"] == OK).all()
    for key, (reduction, name) in names.items():
        assert_reduces(found[f"own_{key}"], reduction, paths, name, tolerance)

    for group in (model, f"{model}/trajectories"):
        ours = read(measured, group)
        for name, values in read(plain, group).items():
            assert values.dtype.kind != "f" or values.tobytes() == ours[name].tobytes(), name


@pytest.mark.parametrize("contact, more", [("glued", []), ("free", ["slip", "clearance", "mode"])])
def test_a_quantity_is_the_same_whatever_else_is_measured(sweep, contact, more):
    """The ball computes only what is wanted, by a shorter way if it can."""
    names = ["time", "x", "y", "z", "centre.x", "centre.y", "u.x", "orientation.w", "omega.z",
             "observer.x", "reaction.y", "normal_force", "velocity.x", "kinetic", "potential",
             "work", "dissipated", *more]
    results = {f"own{i}": f"mean({name})" for i, name in enumerate(names)}
    base = {"model": "ball", "parameters": {"contact": contact, "duration": 3, "ball_damping": 0.01,
                                            "shake_acceleration": 1}}
    output = sweep({"sweeps": {
        "all": {**base, "measure": {"results": results}},
        **{key: {**base, "measure": {"results": {key: text}}} for key, text in results.items()}}})
    together = read(output, "all")
    for key in results:
        assert read(output, key)[key] == together[key] != 0


def test_frames_after_a_stop_are_left_out(sweep):
    """The street falls away where a cos t < -g: at once, at t = acos(-g / a), or never."""
    results = {"end": "last(t)", "middle": "mean(t)", "spread": "std(t)", "size": "rms(t + 2)"}
    found = read(sweep({
        "model": "ball", "variables": {"start": [0, 3]},
        "parameters": {**PLAIN, "street_amplitude": 0, "street_bowl": 0, "stop_at": "liftoff",
                       "shake_elevation": "pi/2", "shake_acceleration": [-20, 19.6, 1],
                       "integrator": ["native", "rk8pd"], "duration": 4},
        "measure": {"from": "start", "frames": 401, "results": results}}), "ball")
    for integrator in range(2):
        np.testing.assert_allclose(found["end"][..., integrator],
                                   [[0, 2.09, 4], [np.nan, np.nan, 4]], rtol=1e-14)
        np.testing.assert_allclose(found["middle"][..., integrator],
                                   [[0, 1.045, 2], [np.nan, np.nan, 3.5]], rtol=1e-14)
    assert (found["spread"][0, 0] == 0).all() and (found["size"][0, 0] == 2).all()


@pytest.mark.parametrize("frames", [2, 3, 127, 128, 129, 256, 257, 100_001])
def test_formulas_of_time_at_the_ends_of_blocks(sweep, frames):
    results = {f"{name}_of": f"{name}(1e9 + gain * sin(37 * t))" for name in REDUCTIONS}
    results.update({f"{name}_nan": f"{name}(sqrt(abs(t - 3) - 0.5 - 1e-9) + 0 / (t - 1))"
                    for name in REDUCTIONS})
    results.update({"twice": "2 * once", "once": "steps / duration + gain", "none": "std(1e9)",
                    "endless": "mean(1 / (5 - t))"})
    found = read(sweep({"model": "cup", "variables": {"gain": 0.01}, "parameters": {"duration": 5},
                        "measure": {"from": 1, "frames": frames, "results": results}}), "cup")
    values = 1e9 + 0.01 * np.sin(37 * np.linspace(1, 5, frames))
    for name, reduce in REDUCTIONS.items():
        wanted = reduce(values - 1e9) if name == "std" else reduce(values)
        assert found[f"{name}_of"] == pytest.approx(wanted, rel=1e-7 if name == "std" else 1e-14)
        assert np.isnan(found[f"{name}_nan"])
    assert found["twice"] == 2 * (found["steps"] / 5 + 0.01)
    assert found["none"] == 0 and found["endless"] == np.inf


def test_a_small_swing_follows_the_linear_resonance_curve(sweep):
    found = read(sweep(CONFIGS / "resonance_curve.yaml", "--set", "shake_acceleration=[1e-4,0.4]",
                       "--set", "ratio={from: 0.5, to: 1.5, count: 21}"), "ball")
    natural2 = 9.8 / (1.4 * (2 - 0.5))
    omega = found["ratio"] * np.sqrt(natural2)
    linear = 1e-4 / np.hypot(1.4 * (natural2 - omega**2), omega * 0.05 / 0.5**2)
    # 250 frames a period miss a peak by up to (pi / 250)^2 / 2.
    np.testing.assert_allclose(found["amplitude"][:, 0], linear, rtol=8e-5)
    np.testing.assert_allclose(found["linear"][:, 0], linear, rtol=1e-13)
    assert found["distance_max"][0, 0] > 1.5 * linear[0]
    assert found["over_linear"][10, 1] < 0.8


def test_one_frame_a_period_is_a_stroboscopic_section(sweep):
    output = sweep(CONFIGS / "resonance_curve.yaml", "--set", "shake_acceleration=1e-4",
                   "--set", "ratio=0.8")
    config = (CONFIGS / "resonance_curve.yaml").read_text().replace("300 + 4 * period",
                                                                    "120 * period")
    section = sweep(config + "trajectories: {from: 100 * period, frames: 21, keep: [centre]}\n",
                    "--set", "shake_acceleration=1e-4", "--set", "ratio=0.8")
    omega = 0.8 * np.sqrt(9.8 / 2.1)
    response = -1e-4 / (9.8 / 1.5 - 1.4 * omega**2 + 1j * omega * 0.2)
    assert read(output, "ball")["amplitude"] == pytest.approx(abs(response), rel=8e-5)
    points = read(section, "ball/trajectories")["centre"][0, :, 0]
    np.testing.assert_allclose(points, np.full(21, response.real), rtol=1e-5)


@pytest.mark.parametrize("model, parameters", [
    ("ball", {**DROPPED, "integrator": ["native", "rk8pd"]}),
    ("cup", {"shake_force": [20, 100], "duration": 5}),
    ("cup", {**THROW, "duration": 5, "shake_duration": 2.2})])
def test_the_impact_log_starts_with_the_frames(sweep, model, parameters):
    config = {"model": model, "parameters": parameters}
    whole, late = (read(sweep({**config, "trajectories": more}), f"{model}/trajectories")
                   for more in ({"contacts": 5000}, {"contacts": 3, "from": "0.4 * duration"}))
    for times, impulses, *kept in zip(whole["impact_time"], whole["impact_impulse"],
                                      late["impact_time"], late["impact_impulse"]):
        assert times[0] < 2 and (times >= 2).sum() > 3
        np.testing.assert_array_equal(kept, [times[times >= 2][:3], impulses[times >= 2][:3]])


@pytest.mark.parametrize("model, final, name", [("ball", "final_x", "x"),
                                                ("cup", "final_die_x", "position.die_x")])
@pytest.mark.parametrize("section", ["measure", "trajectories"])
def test_a_start_outside_the_run_is_invalid(sweep, tmp_path, section, model, final, name):
    config = {"model": model, "variables": {"start": [-1e-9, 0, 4, 4.001, 7]},
              "parameters": {"duration": 4, "max_steps": [1, 1e6]},
              "measure": {"results": {"end": f"last({name})", "one": "1"}},
              "trajectories": {"cases": [3, 5]}}
    config[section]["from"] = "start + 0 / (start - 7)"
    found = read(sweep(config), model)
    ran, refused = [STEP_LIMIT, OK], [INVALID, INVALID]
    assert found["status"].tolist() == [refused, ran, ran, refused, refused]
    np.testing.assert_array_equal(found["one"], np.where(found["status"] == OK, 1, np.nan))
    np.testing.assert_array_equal(found["end"], found[final])

    config.update(variables={"start": 5}, trajectories={**config["trajectories"], "cases": 1})
    path = write_config(tmp_path / "late.yaml", config)
    assert (f"{section}.from is 5 s, and must be from 0 to the duration, 4 s"
            in rollsweep("check", path, expect=2).stderr)


MIXED = {"sweeps": {
    "ball": {"model": "ball", "variables": {"share": [0, 0.4, 2]},
             "parameters": {"contact": ["glued", "free"], "ball_inertia_y": [0.4, 0.5],
                            "duration": [0.3, 1, 2], "lyapunov": ["off", "on"]},
             "measure": {"from": "share * duration", "results": {
                 "sway": "max(x) - min(x)", "height": "std(centre.y)", "load": "rms(reaction.y)"}},
             "trajectories": {"cases": 3, "frames": 9, "from": "duration / 2"}},
    "cup": {"model": "cup", "parameters": {"shake_force": {"from": 0, "to": 100, "count": 40},
                                           "restitution": [0.3, 1], "duration": 4},
            "measure": {"from": 1, "results": {"heat": "mean(kinetic) + std(velocity.die_x)"}},
            "trajectories": {"cases": 3, "frames": 9, "from": 2}}}}


def test_the_same_bits_in_any_layout_and_in_a_replay(sweep, tmp_path):
    output = sweep(MIXED, "--threads", 1)
    assert_same_bits(output, sweep(MIXED, "--threads", 2, ranks=2))
    for model, result, start in (("ball", "height", 0.5), ("cup", "heat", 2)):
        replayed = tmp_path / f"{model}.h5"
        rollsweep("replay", output, "--sweep", model, "--case", 14, "-o", replayed)
        assert read(replayed, model)[result] == read(output, model)[result].flat[14]
        assert read(replayed, f"{model}/trajectories")["time"][0, 0] == start


def test_a_model_without_a_duration_has_formulas_but_no_reductions(tmp_path):
    def run(formula):
        path = write_config(tmp_path / "large.yaml",
                            {"model": "large", "measure": {"results": {"own": formula}}})
        return subprocess.run([BUILD / "rollsweep_large", "run", path], cwd=tmp_path, text=True,
                              env=environment(), stdin=subprocess.DEVNULL, capture_output=True)

    refused = run("max(mark000)")
    assert refused.returncode == 2 and "has no duration" in refused.stderr
    assert run("out399 + tag").returncode == 0
    assert read(tmp_path / "large.h5", "large")["own"] == 400 * 0.5 + 1


def test_units_and_help_are_stored(sweep):
    results = {"sway": "max(x) - min(x)", "high": {"formula": "mean(y)", "unit": "m", "help": "Up"}}
    with h5py.File(sweep({"model": "ball", "measure": {"results": results}})) as file:
        stored = [[file["ball"][name].attrs[key] for key in ("units", "long_name")]
                  for name in results]
    assert stored == [["1", "max(x) - min(x)"], ["m", "Up"]]


def test_names_inside_a_reduction(sweep):
    results = {"spin": "last(omega.y + omega)", "gain": "max(work) - work", "tick": "max(time - t)"}
    output = sweep({"model": "ball", "variables": {"omega": 100},
                    "parameters": {"shake_acceleration": 1}, "trajectories": {"frames": 1000},
                    "measure": {"results": results}})
    found, paths = read(output, "ball"), paths_of(output, "ball")
    assert found["spin"] == paths["omega.y"][0, -1] + 100
    assert found["gain"] == pytest.approx(paths["work"].max() - found["work"], rel=1e-7)
    assert found["gain"] > 1 and found["tick"] == 0


@pytest.mark.parametrize("lines, message", [
    ("results: {a: 1 + x}", "x changes along the trajectory; reduce it"),
    ("results: {a: centre}", "as in max(centre.x)"),
    ("results: {a: t}", "as in max(t)"),
    ("results: {a: max(centre)}", "name one of its parts: centre.x, centre.y, centre.z"),
    ("results: {a: max(centre.w)}", "centre has no part 'w'; its parts are centre.x, centre.y"),
    ("results: {a: max(x.y)}", "x is no vector"),
    ("results: {a: max(energy_error)}", "energy_error cannot be reduced"),
    ("results: {a: max(x - final_x)}", "final_x is a result"),
    ("results: {a: mean(x), b: max(x - a)}", "a is a result"),
    ("results: {a: max(normal_forse)}", "did you mean 'normal_force'"),
    ("results: {a: stepz}", "did you mean 'steps'"),
    ("results: {a: max(contact)}", "contact is a choice"),
    ("results: {a: b, b: a}", "cycle"),
    ("results: {a: a}", "cycle"),
    ("results: {steps: 1}", "'steps' is already a result"),
    ("results: {where: 1}", "'where' is already a name that rollsweep uses"),
    ("results: {a: 1}, frames: 1", "frames"),
    ("results: {a: 1}, from: final_x", "final_x is a result, and 'from' must be known before"),
    ("results: {a: 1}, from: max(x)", "reduces a trajectory"),
    ("results: {a: max(x + z)}}\nvariables: {z: 1", "'z' is ambiguous"),
])
def test_mistakes_get_one_line_with_their_place(tmp_path, lines, message):
    path = write_config(tmp_path / "wrong.yaml", f"model: ball\nmeasure: {{{lines}}}\n")
    (line,) = rollsweep("check", path, expect=2).stderr.splitlines()
    assert "wrong.yaml:2" in line and message in line
