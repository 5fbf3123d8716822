"""`keep`, and reduced samples against NumPy on the same sweep unreduced."""

import copy
import subprocess

import h5py
import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal

from support import THROW, assert_same_bits, read, rollsweep, write_config
from system.running import progress, stop_when

STATUSES = ["pending", "ok", "radius_too_large", "invalid", "step_limit", "diverged",
            "off_curve"]
THROWS = {
    "model": "cup", "trajectories": {"cases": 3, "frames": 5},
    "parameters": {**THROW, "duration": 0.3, "shake_duration": [0.01, 0.05, 0.1]},
    "sample": {"method": "sobol", "scramble": "on", "count": 300, "seed": 5,
               "ranges": {"initial_die_angle": {"from": 0, "to": 6}}}}
# Some members are too large, some run out of steps, and at some points none is ok.
BALLS = {
    "model": "ball", "variables": {"steps_allowed": [3, 25, 1000], "shift": [0, 1e3]},
    "parameters": {"duration": 1, "max_steps": "steps_allowed", "ball_radius": "size + shift"},
    "sample": {"method": "random", "count": 700, "ranges": {
        "size": {"from": -1, "to": 12}, "initial_u1": {"from": 0.001, "to": 30, "scale": "log"}}},
    "measure": {"frames": 20, "results": {
        "noisy": "1e9 + final_x", "huge": "1e150 * final_z", "sometimes": "log(final_x)",
        "constant": "0.1 + 0 * max(x)"}}}


def reduced(config, **sample):
    config = copy.deepcopy(config)
    config["sample"].update(reduce="on", **sample)
    return config


def assert_moments(summary, name, point, values):
    assert summary[f"{name}_count"][point] == values.size
    if f"{name}_share" in summary:
        with np.errstate(invalid="ignore"):
            shares = np.bincount(values.astype(int), minlength=4) / values.size
        assert_array_equal(summary[f"{name}_share"][point], shares)
        return
    ours = [summary[f"{name}_{moment}"][point] for moment in ("min", "max", "mean", "std")]
    if values.size == 0:
        assert np.isnan(ours).all()
        return
    assert ours[:2] == [values.min(), values.max()]
    exact = values.astype(np.longdouble)
    assert abs(ours[2] - exact.mean()) <= 1e-15 * np.abs(values).mean(), name
    assert_allclose(ours[3], float((exact - exact[0]).std()), rtol=1e-14, err_msg=name)


def assert_reduces(path, whole, group):
    summary, members = read(path, group), read(whole, group)
    names = [name[:-6] for name in summary if name.endswith("_count")]
    assert "sample" not in summary and len(names) > 1
    for point in np.ndindex(summary["status"].shape):
        status = members["status"][point]
        counts = np.bincount(status, minlength=len(STATUSES))
        assert [summary[f"members_{name}"][point] for name in STATUSES[1:]] == list(counts[1:])
        assert summary["status"][point] == (1 if counts[1] else counts.argmax())
        for name in names:
            values = members[name][point]
            assert_moments(summary, name, point, values[(status == 1) & np.isfinite(values)])
        errors = np.where(status == 1, members["energy_error_max"][point], -1)
        assert_array_equal([summary["energy_error_max"][point], summary["worst_member"][point]],
                           [errors.max(), errors.argmax()] if counts[1] else [np.nan] * 2)
    ours, theirs = (read(each, f"{group}/statistics") for each in (path, whole))
    for name, value in theirs.items():
        if name.endswith(("median", "p95", "p99")):
            assert 10**-0.25 < ours[name] / value < 10**0.25
        else:
            assert_allclose(ours[name], value, rtol=1e-14, err_msg=name)
    for name, values in read(whole, f"{group}/trajectories").items():
        assert_array_equal(read(path, f"{group}/trajectories")[name], values)


@pytest.mark.parametrize("config", [THROWS, BALLS], ids=["cup", "ball"])
def test_a_reduced_sweep_equals_numpy_in_any_layout(sweep, config):
    path, whole = sweep(reduced(config), "--threads", 1), sweep(config)
    assert_reduces(path, whole, config["model"])
    assert_same_bits(sweep(reduced(config), "--threads", 2, ranks=3), path)
    ours, theirs = (rollsweep("status", each).stdout.replace(str(each), "").splitlines()
                    for each in (path, whole))
    assert "reduced to" in ours[0]
    assert [line for line in ours[1:] if "energy error" not in line] == [
        line for line in theirs[1:] if "energy error" not in line]


@pytest.mark.parametrize("members", [1, 7, 256])
def test_many_points_of_few_members(sweep, forget, tmp_path, members):
    config = {"model": "cup", "keep": ["final_face", "work"],
              "parameters": {"duration": 2, "shake_force": {"from": 0, "to": 99, "count": 100}},
              "sample": {"method": "latin", "count": members,
                         "ranges": {"initial_die_angle": {"from": 0, "to": 1}}}}
    path, whole = sweep(reduced(config), ranks=2), sweep(reduced(config))
    assert_reduces(path, sweep(config), "cup")
    lost = forget(path, "cup", 2)
    assert rollsweep("status", path, "--count").stdout.split()[0] == str((100 - lost) * members)
    rollsweep("run", write_config(tmp_path / "a.yaml", reduced(config)), "-o", path, "--resume")
    assert_same_bits(path, whole)


@pytest.mark.parametrize("sample", [{"method": "sobol"}, {"method": "sobol", "scramble": "on"},
                                    {"method": "latin", "seed": 2**53 - 1}, {"method": "random"},
                                    {"table": "cases.csv"}], ids=str)
def test_replay_reaches_any_member_and_gives_every_result(sweep, tmp_path, sample):
    (tmp_path / "cases.csv").write_text("kinematics,tilt\n" + "exact,0.1\narc_length,0.7\n" * 10)
    if "method" in sample:
        sample = {**sample, "count": 20, "ranges": {
            "friction": {"from": 0, "to": 1}, "tilt": {"from": 0.1, "to": 1, "scale": "log"},
            "street_harmonics": {"from": 1, "to": 4}}}
    config = {"model": "ball", "sample": sample, "parameters": {
        "duration": [0.1, 0.2], "initial_x": "tilt / 3", "contact": "free"}}
    glued = ("--set", "contact=glued")  # which takes a dimension away
    whole = read(sweep(config, *glued), "ball")
    path = sweep({**reduced(config), "keep": "work"}, *glued, ranks=2)
    assert "initial_x" not in read(path, "ball")
    for case in (0, 19, 33):
        rollsweep("replay", path, "--case", case, "-o", tmp_path / "one.h5", "--overwrite")
        assert read(tmp_path / "one.h5", "ball")["final_x"] == whole["final_x"].ravel()[case]


def test_each_member_has_its_own_threshold(sweep, tmp_path):
    config = {"model": "ball", "keep": [], "variables": {"a": 1},
              "parameters": {"duration": 2, "street_amplitude": 0, "street_bowl": 0,
                             "observer_mass": 0, "shake_acceleration": "a * b"},
              "sample": {"method": "random", "count": 9,
                         "ranges": {"shake_elevation": {"from": 0.5, "to": 1.5}}},
              "threshold": {"vary": "b", "from": 0, "to": 30, "where": "normal_force_min < 0"}}
    whole, path = sweep(config), sweep(reduced(config))
    assert set(read(whole, "ball")) == {"sample", "shake_elevation", "status", "energy_error_max",
                                        "threshold", "crossings", "holds_at_start"}
    assert_reduces(path, whole, "ball")
    rollsweep("replay", path, "--case", 4, "-o", tmp_path / "one.h5")
    assert read(tmp_path / "one.h5", "ball")["threshold"] == read(whole, "ball")["threshold"][4]


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_xarray_and_the_dump_tools_read_a_reduced_file(sweep, engine):
    path = sweep(reduced(THROWS, count=16))
    cup = xarray.load_dataset(path, group="cup", engine=engine)
    assert cup.final_face_share.dims == ("shake_duration", "face")
    assert list(cup.face) == [0, 1, 2, 3] and cup.work_mean.attrs["units"] == "J"
    assert xarray.load_dataset(path, group="cup/members", engine=engine).digest.size == 3 * 96
    tool = {"netcdf4": ["ncdump", "-h"], "h5netcdf": ["h5dump", "-H"]}[engine]
    assert "final_face_share" in subprocess.check_output([*tool, path], text=True)


def test_keep_stores_those_results_with_the_same_bits(sweep, tmp_path):
    config = {"model": "cup", "parameters": {"duration": 2, "shake_force": [1, 200]},
              "measure": {"results": {"rate": "impacts / duration", "other": "work"}}}
    whole, path = read(sweep(config), "cup"), sweep({**config, "keep": ["rate", "final_face"]})
    kept = read(path, "cup")
    assert set(kept) == {"shake_force", "status", "energy_error_max", "final_face", "rate"}
    for name, values in kept.items():
        assert_array_equal(values, whole[name])
    rollsweep("replay", path, "--case", 1, "-o", tmp_path / "one.h5")
    assert read(tmp_path / "one.h5", "cup").keys() == whole.keys() - {"shake_force"}
    assert "keep.results" in rollsweep("run", write_config(tmp_path / "a.yaml", config), "-o", path,
                                       "--resume", expect=2).stderr


@pytest.mark.parametrize("change, told", [
    ({"count": 301}, "sample.count"), ({"seed": 6}, "sample.seed"), ({"reduce": "off"}, "sample"),
    ({"ranges": {"initial_die_angle": {"from": 0, "to": 5}}}, "initial_die_angle")])
def test_resume_refuses_another_sample(sweep, tmp_path, change, told):
    path, config = sweep(reduced(THROWS, count=3)), reduced(THROWS, count=3)
    config["sample"].update(change)
    assert told in rollsweep("run", write_config(tmp_path / "a.yaml", config), "-o", path,
                             "--resume", expect=2).stderr


def test_resume_refuses_another_table(sweep, tmp_path):
    config = {"model": "cup", "sample": {"table": "cases.csv", "reduce": True}}
    (tmp_path / "cases.csv").write_text("duration\n1\n2\n")
    path = sweep(config)
    (tmp_path / "cases.csv").write_text("duration\n1\n3\n")
    assert "value 2 of duration" in rollsweep("run", path.with_suffix(".yaml"), "-o", path,
                                              "--resume", expect=2).stderr


@pytest.mark.parametrize("change, told", [
    ({"keep": ["final_fase"]}, "did you mean 'final_face'?"),
    ({"keep": ["lyapunov_exponent"]}, "needs lyapunov: on"),
    ({"keep": {"work": 1}}, "must list names"),
    ({"reduce": "on"}, "'reduce' belongs under 'sample'"),
    ({"sample": {**THROWS["sample"], "keep": ["work"]}}, "'keep' belongs beside 'sample'"),
    ({"sample": {**reduced(THROWS)["sample"], "method": "saltelli", "scramble": None}}, "saltelli"),
    (reduced(THROWS, method="random", scramble=None, count=2**39), "2^40"),
    ({"sample": {**THROWS["sample"], "count": 2**30}}, "2^40 with 'reduce: on'"),
    ({**reduced(THROWS), "variables": {"work_mean": 1}, "measure": {"results": {"a": "work_mean"}}},
     "two things would be called 'work_mean'"),
], ids=lambda each: each if isinstance(each, str) else "")
def test_a_mistake_is_refused(refusal, change, told):
    config = {**THROWS, **change}
    config["sample"] = {key: value for key, value in config["sample"].items() if value}
    assert told in refusal(config)


def test_the_largest_sweep_starts_in_a_small_file_and_its_last_member_replays(tmp_path):
    config = {"model": "cup", "parameters": {"duration": 1}, "trajectories": {"cases": 3},
              "sample": {"method": "random", "count": 2**40, "reduce": "on",
                         "ranges": {"initial_die_angle": {"from": 0, "to": 1}}}}
    path = tmp_path / "out.h5"
    stop_when(lambda: progress(path)[0], write_config(tmp_path / "c.yaml", config), path)
    assert path.stat().st_size < 6e6
    with h5py.File(path) as file:
        assert list(file["cup/trajectories/case"]) == [0, 2**39, 2**40 - 1]
    rollsweep("replay", path, "--case", 2**40 - 1, "-o", tmp_path / "one.h5")
    assert read(tmp_path / "one.h5", "cup")["status"] == 1
