"""--resume computes what is pending, and refuses a file that is not this config's."""

import copy
import json
import shutil
import signal
from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml

from support import assert_same_bits, read, rollsweep, write_config
from system.running import (SMALL, assert_finished_cases_match, call, progress, runs, sweeps,
                            under_way)


def resume(config, output, *options, **how):
    return rollsweep("run", config, "-o", output, "--resume", *options, **how)


@pytest.fixture
def partial(small, output):
    """The small study with every third case pending, and rubbish in those, as after a kill."""
    shutil.copy(small.complete, output)
    with h5py.File(output, "r+") as file:
        for group in sweeps(file):
            status, work = group["status"][()], group["work"][()]
            status.flat[::3], work.flat[::3] = 0, 12345
            group["status"][...], group["work"][...] = status, work
            for row in np.flatnonzero(group["trajectories/case"][()] % 3 == 0):
                group["trajectories/kinetic"][row] = 12345
    return output


@pytest.mark.parametrize("name", ["medium", "throws"])
def test_short_runs_in_changing_layouts_give_the_same_bits(request, output, interrupter, name):
    study = request.getfixturevalue(name)
    for ranks, threads in [(None, 1), (2, 1), (1, 2)]:
        done = resume(study.config, output, "--threads", threads, ranks=ranks, expect=None,
                      env=under_way(interrupter, signal.SIGUSR1, output, study.complete))
        saved, total = progress(output)
        assert done.returncode == (3 if saved < total else 0), done.stderr
        # While one thread stalls, another can finish the sweep.
        assert 0 < saved < total or ranks
        assert_finished_cases_match(output, study.complete)
    resume(study.config, output, "--threads", 2, ranks=3)
    assert_same_bits(output, study.complete)
    history = runs(output)
    assert [(run["ranks"], run["threads"]) for run in history] == [(1, 1), (2, 1), (1, 2), (3, 2)]
    assert sum(run["cases"] for run in history) == progress(output)[1]
    assert sum(run["cases"] > 0 for run in history) > 1


@pytest.mark.parametrize("ranks", [None, 3])
def test_pending_cases_are_recomputed_whatever_they_hold(small, partial, ranks):
    done, total = progress(partial)
    resume(small.config, partial, ranks=ranks)
    assert_same_bits(partial, small.complete)
    assert runs(partial)[-1]["cases"] == total - done


def test_finished_cases_are_not_touched(small, partial):
    with h5py.File(partial, "r+") as file:
        file["ball/work"][0, 0, 1] = 54321
    resume(small.config, partial)
    assert read(partial, "ball")["work"][0, 0, 1] == 54321


def test_resuming_a_finished_file_changes_no_result(small, output):
    shutil.copy(small.complete, output)
    resume(small.config, output, ranks=2)
    assert_same_bits(output, small.complete)


def test_another_spelling_of_the_config_is_accepted(small, partial, tmp_path):
    same = copy.deepcopy(SMALL)
    same["sweeps"]["ball"]["parameters"].update(ball_radius=["1.0", "4/2", "5e2"], duration=25)
    text = "# now in block style\r\n" + yaml.dump(same, sort_keys=False, indent=6)
    resume(write_config(tmp_path / "same.yaml", text), partial)
    assert_same_bits(partial, small.complete)


def changed(path, value):
    config = copy.deepcopy(SMALL)
    *parents, key = path.split("/")
    node = config["sweeps"]
    for parent in parents:
        node = node[parent]
    if value is None:
        del node[key]
    else:
        node[key] = value
    return config


CHANGES = [
    ("ball/parameters/gravity", 9.8000001),
    ("ball/parameters/gravity", [9.8]),
    ("ball/parameters/kinematics", "arc_length"),
    ("ball/parameters/ball_radius", [1, 2, 501]),
    ("ball/parameters/ball_radius", [2, 1, 500]),
    ("ball/parameters/ball_radius", [1, 2, 500, 3]),
    ("ball/parameters/integrator", ["native", "rkf45"]),
    ("ball/parameters/integrator", None),
    ("ball/trajectories/frames", 21),
    ("ball/trajectories/cases", [0, 1, 2, 3, 4, 5]),
    ("ball/sample", {"method": "sobol", "count": 2, "ranges": {"initial_x": {"from": 0, "to": 1}}}),
    ("cup/parameters/restitution", 0.9),
    ("cup/trajectories/contacts", 10),
    ("cup", None),
    ("another", {"model": "cup"}),
]


def assert_refused(output, config, key, *options, **how):
    before = output.read_bytes()
    message = resume(config, output, *options, expect=2, **how).stderr
    lines = [line for line in message.splitlines() if output.name in line]
    assert len(lines) == 1 and key in lines[0].replace(str(output), ""), message
    assert output.read_bytes() == before


@pytest.mark.parametrize("path, value", CHANGES)
def test_a_changed_config_is_refused_by_key(partial, tmp_path, path, value):
    config = write_config(tmp_path / "c.yaml", changed(path, value))
    assert_refused(partial, config, path.split("/")[-1])


def test_swapped_axes_are_refused(partial, tmp_path):
    swapped = dict(reversed(SMALL["sweeps"]["cup"]["parameters"].items()))
    config = write_config(tmp_path / "c.yaml", changed("cup/parameters", swapped))
    assert_refused(partial, config, "shake_")


def test_a_set_option_counts_as_a_change_on_any_number_of_ranks(small, partial):
    assert_refused(partial, small.config, "duration", "--set", "duration=3", ranks=3)


def test_a_forgotten_set_option_is_refused(small, sweep):
    assert_refused(sweep(small.config, "--set", "duration=3"), small.config, "duration")


STOP_AT_ONCE = ("--time-limit", 1e-9)


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_stop_does_not_hide_other_axis_values(small, output, tmp_path, ranks):
    shutil.copy(small.complete, output)
    other = write_config(tmp_path / "c.yaml", changed("ball/parameters/ball_radius", [1, 2, 501]))
    assert_refused(output, other, "ball_radius", *STOP_AT_ONCE, ranks=ranks)


def test_a_stop_during_a_long_comparison_is_no_match(sweep, tmp_path):
    def config(last):
        (tmp_path / "cases.csv").write_text("gravity\n" + "9\n" * 20_000 + f"{last}\n")
        return {"model": "cup", "parameters": {"duration": 1e-6}, "sample": {"table": "cases.csv"}}

    output = sweep(config(9))
    before = output.read_bytes()
    other = write_config(tmp_path / "c.yaml", config(10))
    assert "before the config was compared" in resume(other, output, *STOP_AT_ONCE, expect=3).stderr
    assert output.read_bytes() == before
    assert_refused(output, other, "value 20001 of gravity")


@pytest.mark.parametrize("count, status, said", [(3, 2, "no case of sweep"),
                                                 (1000, 3, "before a case that can run was found")])
def test_a_stop_does_not_pass_a_sweep_that_cannot_run(tmp_path, output, count, status, said):
    config = write_config(tmp_path / "c.yaml", {"model": "ball", "parameters": {
        "ball_radius": {"from": 200, "to": 300, "count": count}}})
    assert said in resume(config, output, *STOP_AT_ONCE, expect=status).stderr
    assert list(output.parent.iterdir()) == []


def test_another_blas_is_reported_and_recorded(sweep, tmp_path):
    """The stand-in has the real one's name, as when a BLAS chooses other code on another CPU."""
    output = sweep({"model": "ball", "parameters": {"integrator": "bsimp", "duration": 1}})
    config, numerics = output.with_suffix(".yaml"), runs(output)[0]["numerics"]
    library = tmp_path / numerics.split(", ")[1]
    call("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", Path(__file__).with_name("other_blas.c"),
         "-o", library)
    other = {"LD_PRELOAD": str(library)}
    assert resume(config, output).stderr == ""
    assert "another BLAS" in resume(config, output, env=other).stderr
    assert [run["numerics"] == numerics for run in runs(output)] == [True, True, False]
    assert library.name in runs(output)[-1]["numerics"]

    replay = ["replay", output, "--case", 0, "-o", tmp_path / "one.h5", "--overwrite"]
    assert "another BLAS" in rollsweep(*replay, env=other).stderr
    assert read(tmp_path / "one.h5", "ball")["final_x"] != read(output, "ball")["final_x"]
    with h5py.File(output, "r+") as file:
        del file.attrs["numerics"]
    assert resume(config, output).stderr == ""


def test_another_build_is_reported_and_recorded(small, partial):
    with h5py.File(partial, "r+") as file:
        ours = file.attrs["build_id"]
        file.attrs.modify("build_id", "0" * len(ours))
    assert "build" in resume(small.config, partial).stderr.replace(str(partial), "")
    assert runs(partial)[-1]["build_id"] == ours
    assert_same_bits(partial, small.complete)


def test_the_recorded_instruction_set_is_kept(small, sweep):
    complete = sweep(small.config, env={"ROLLSWEEP_ISA": "baseline"})
    output = shutil.copy(complete, complete.with_name("again.h5"))
    with h5py.File(output, "r+") as file:
        file["ball/status"][...] = 0
    resume(small.config, output, ranks=2)
    assert [run["instruction_set"] for run in runs(output)] == ["baseline"] * 2
    assert_same_bits(output, complete)


def test_an_instruction_set_that_the_cpu_lacks_is_reported(small, partial):
    with h5py.File(partial, "r+") as file:
        file.attrs.modify("instruction_set", "future")
    assert "future" in resume(small.config, partial).stderr
    assert json.dumps(runs(partial)[-1]).count("future") == 0
