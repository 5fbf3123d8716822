"""A file that lacks later parameters, results or statuses opens, replays and resumes."""

import shutil
import tarfile

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support import ROOT, assert_same_bits, bits, read, rollsweep, unpack, write_config

BALL = {"model": "ball", "trajectories": {"cases": "all", "frames": 4},
        "parameters": {"duration": 1, "ball_radius": [1, 2], "max_steps": [2, 1e6]}}
CUP = {"model": "cup", "trajectories": {"cases": "all", "frames": 4},
       "parameters": {"duration": 2, "shake_force": [1, 2, 3]}}
STUDY = {"sweeps": {"ball": BALL, "cup": CUP}}


@pytest.fixture
def released(tmp_path):
    """Written by version 1.0.0, whose time limit stopped it with the long cases pending."""
    with tarfile.open(ROOT / "tests" / "formats" / "format_1_stopped.tar.xz") as archive:
        path = tmp_path / "stopped.h5"
        path.write_bytes(archive.extractfile(path.name).read())
    with h5py.File(path) as file:
        write_config(path.with_suffix(".yaml"), file.attrs["config"])
    return path


def test_a_stopped_file_of_the_first_release_resumes(released, sweep):
    assert rollsweep("status", released, "--count").stdout.split() == ["7", "12"]
    old, config = shutil.copy(released, released.with_name("old.h5")), released.with_suffix(".yaml")
    warnings = rollsweep("run", config, "-o", released, "--resume", ranks=2).stderr
    (lacks,) = [line for line in warnings.splitlines() if "sweep 'ball'" in line]
    assert lacks.endswith("without them: final_qw, final_qx, final_qy, final_qz, "
                          "trajectories/velocity, trajectories/omega")
    today = sweep(config, env={"ROLLSWEEP_ISA": "baseline"})
    assert bits(released).keys() == bits(old).keys()
    for name in ("ball", "cup"):
        pending = read(old, name)["status"].ravel() == 0
        assert 0 < pending.sum() < pending.size
        for group, marker in [(name, "status"), (f"{name}/trajectories", "time")]:
            before, after, fresh = (read(path, group) for path in (old, released, today))
            for key, values in after.items():
                if values.ndim >= after[marker].ndim:
                    ours, theirs, new = (each[key].reshape(pending.size, -1)
                                         for each in (after, before, fresh))
                    assert_array_equal(ours[~pending], theirs[~pending], key)
                    assert_array_equal(ours[pending], new[pending], key)
        assert read(released, f"{name}/statistics")["count_pending"] == 0


@pytest.mark.parametrize("name", ["ball", "cup"])
def test_a_stopped_file_of_the_first_release_replays(released, tmp_path, name):
    rollsweep("replay", released, "--sweep", name, "--case", 2, "-o", tmp_path / "one.h5")
    stored = read(released, f"{name}/trajectories")["kinetic"][2]
    assert read(tmp_path / "one.h5", f"{name}/trajectories")["kinetic"][0] == pytest.approx(
        stored, rel=1e-6)


def age(path, sweep, attributes=(), datasets=()):
    with h5py.File(path, "r+") as file:
        for name in attributes:
            del file[sweep].attrs[name]
        for name in datasets:
            del file[sweep][name]


@pytest.fixture
def older(sweep):
    """A finished file, as if some of today's entries had not existed yet."""
    path = sweep(STUDY)
    age(path, "ball", ["gravity", "kinematics", "lyapunov"],
        ["work", "liftoff_time", "trajectories/kinetic", "statistics/count_diverged"])
    log = [f"trajectories/{name}" for name in read(path, "cup/trajectories")
           if name.startswith("impact_")]
    age(path, "cup", ["restitution"], [*log, "trajectories/contact"])
    return path


def reopen(path):
    """A copy in which every case is pending."""
    copy = shutil.copy(path, path.with_name("pending.h5"))
    with h5py.File(copy, "r+") as file:
        for name in ("ball", "cup"):
            for dataset in ("status", "steps", "trajectories/time", "trajectories/energy_error"):
                file[name][dataset][...] = 0
    return copy


def resume(path, *options, **how):
    config = write_config(path.with_name("study.yaml"), STUDY)
    return rollsweep("run", config, "-o", path, "--resume", *options, **how)


@pytest.mark.parametrize("ranks", [None, 2])
def test_what_the_file_lacks_stays_absent(older, ranks):
    path = reopen(older)
    done = resume(path, ranks=ranks)
    assert_same_bits(path, older)
    assert all(name in done.stderr for name in ("work", "trajectories/kinetic", "impact_position"))
    assert "lift off" not in done.stdout + rollsweep("status", path).stdout


@pytest.mark.parametrize("name", ["ball", "cup"])
def test_a_replay_has_the_defaults_and_all_of_todays_results(older, sweep, tmp_path, name):
    for source, output in [(older, "old.h5"), (sweep(STUDY), "new.h5")]:
        rollsweep("replay", source, "--sweep", name, "--case", 1, "-o", tmp_path / output)
    assert_same_bits(tmp_path / "old.h5", tmp_path / "new.h5")


@pytest.mark.parametrize("setting", ["gravity=9", "kinematics=arc_length", "restitution=[0.5,1]",
                                     "lyapunov=on"])
def test_another_value_than_the_default_is_refused_by_name(older, setting):
    before = older.read_bytes()
    message = resume(older, "--set", setting, expect=2).stderr
    assert f"{setting.split('=')[0]} is " in message and "means its default" in message
    assert older.read_bytes() == before


def test_a_parameter_that_replaces_another_is_refused_by_its_own_name(sweep):
    path = sweep({"model": "ball", "parameters": {"duration": 1}})
    done = rollsweep("run", path.with_suffix(".yaml"), "-o", path, "--resume",
                     "--set", "ball_radius_ratio=0.5", expect=2)
    assert "ball_radius_ratio is 0.5 in the config" in done.stderr


def test_a_status_that_the_file_lacks_is_stored_as_invalid(older, tmp_path):
    path = reopen(older)
    age(path, "ball", datasets=["statistics/count_step_limit"])
    with h5py.File(path, "r+") as file:
        flags = file["ball/status"].attrs
        flags["flag_values"] = flags["flag_values"][:4]
        flags["flag_meanings"] = " ".join(flags["flag_meanings"].split()[:4])
    assert resume(path).stderr.count("is step_limit, a status that") == 1
    assert_array_equal(read(older, "ball")["status"], [[4, 1], [4, 1]])
    assert_array_equal(read(path, "ball")["status"], [[3, 1], [3, 1]])
    assert read(path, "ball/statistics")["count_invalid"] == 2
    rollsweep("replay", path, "--sweep", "ball", "--case", 0, "-o", tmp_path / "one.h5")
    assert read(tmp_path / "one.h5", "ball")["status"] == 4


@pytest.mark.parametrize("name", ["energy_error_max", "statistics/count_pending"])
def test_what_every_file_has_must_be_there(older, name):
    age(older, "ball", datasets=[name])
    assert f"ball/{name} is missing" in resume(older, expect=2).stderr


@pytest.mark.parametrize("name, value", [("integrator", "future"), ("duration", np.nan)])
def test_a_value_that_cannot_be_read_is_not_taken_for_the_default(older, tmp_path, name, value):
    with h5py.File(older, "r+") as file:
        file["ball"].attrs[name] = value
    done = rollsweep("replay", older, "--sweep", "ball", "--case", 1, "-o", tmp_path / "one.h5",
                     expect=2)
    assert f"ball/{name}" in done.stderr
    assert name in resume(older, expect=2).stderr


def test_a_stopped_file_of_the_second_format_resumes_and_replays(tmp_path, sweep):
    """It has a study of each kind, and a reduced point with some members in its checkpoint."""
    path, config = unpack("format_2", tmp_path), tmp_path / "format_2.yaml"
    with h5py.File(path) as file:
        assert file.attrs["format_version"] == 2 and not file["throws/status"][()].all()
    assert rollsweep("status", path, "--count").stdout.split() == ["87727", "200010"]
    rollsweep("replay", path, "--sweep", "study", "--case", 4, "-o", tmp_path / "one.h5")
    assert read(tmp_path / "one.h5", "study")["sway"] == pytest.approx(
        read(path, "study")["sway"].flat[4], rel=1e-6)
    rollsweep("run", config, "-o", path, "--resume", ranks=2)
    today = sweep(config)
    for group, names in [("study", "threshold sway shake_omega"), ("balls", "work_mean"),
                         ("throws", "members_ok final_face_share work_mean work_std")]:
        for name in names.split():
            assert read(path, group)[name] == pytest.approx(read(today, group)[name], rel=1e-5)


def test_a_file_with_curves_resumes_and_replays(tmp_path):
    path = unpack("format_2_curves", tmp_path)
    stored = {name: read(path, name)["work"] for name in ("ball", "cup")}
    with h5py.File(path, "r+") as file:
        file["cup/status"][0], file["cup/work"][0] = 0, 7
    rollsweep("run", path.with_suffix(".yaml"), "-o", path, "--resume")
    assert read(path, "cup")["work"] == pytest.approx(stored["cup"], rel=1e-5)
    (tmp_path / "jolt.csv").unlink()
    rollsweep("replay", path, "--sweep", "ball", "--case", 0, "-o", tmp_path / "one.h5")
    assert read(tmp_path / "one.h5", "ball")["work"] == pytest.approx(stored["ball"].flat[0], 1e-5)
