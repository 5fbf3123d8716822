"""rollsweep.run and rollsweep.trajectory."""

import os
import signal
import subprocess
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rollsweep
from rollsweep.running import process
from support import ROOT, assert_same_bits, environment, read, write_config

SHORT = {"model": "ball", "parameters": {"duration": 0.1}}


def test_a_dict_keeps_its_bits_and_its_order(capfd):
    random = np.random.default_rng(5)
    speeds = random.normal(size=40) * 10.0 ** random.integers(-300, 1, 40)
    axes = {"initial_u3": speeds, "gravity": np.float32([9.81, 1.62]), "ball_mass": range(1, 3),
            "kinematics": ("exact", np.str_("arc_length")), "initial_u1": [np.int8(-3), 5e-324]}
    ball = rollsweep.run({"model": "ball", "trajectories": {"cases": np.array(0)}, "parameters": {
        **axes, "duration": np.float64(0.01) / 3, "lyapunov": np.False_}}, Path("-a b.h5"),
        threads=1, set={"observer_mass": 0.1 + 0.2})["ball"]
    assert ball.status.dims == tuple(axes)
    for name, values in axes.items():
        assert ball[name].values.tolist() == np.asarray(values).tolist()
    assert (ball.attrs["duration"], ball.attrs["observer_mass"]) == (0.01 / 3, 0.1 + 0.2)
    assert (ball.status == 1).all()
    assert capfd.readouterr() == ("", "")  # no bar in a log
    assert os.listdir() == ["-a b.h5"]


def test_paths_start_from_the_current_folder_or_the_config():
    name = "a: \"b\" #c\\ $(d) {é}\x85.csv"
    Path("in").mkdir()
    Path(name).write_text("gravity\n1\n2\n")
    Path("in", name).write_text("gravity\n3\n")
    config = {**SHORT, "sample": {"table": Path(name)}}
    assert_array_equal(rollsweep.run(config, "dict.h5")["ball"].gravity, [1, 2])
    with h5py.File("dict.h5") as file:
        write_config(Path("in/again.yaml"), file.attrs["config"])
    assert_array_equal(rollsweep.run("in/again.yaml")["ball"].gravity, [3])
    assert Path("again.h5").exists()


def test_ranks_give_the_same_bits_and_a_bar_counts_the_cases(monkeypatch, capsys):
    config = {"model": "ball", "parameters": {"duration": 0.1, "gravity": np.arange(1, 38)}}
    rollsweep.run(config, "one.h5", threads=1)
    monkeypatch.setenv("ROLLSWEEP_PROGRESS", "bar")
    rollsweep.run(config, "two.h5", ranks=2, threads=1)
    assert_same_bits("one.h5", "two.h5")
    with h5py.File("two.h5") as file:
        assert file.attrs["ranks"] == 2
    assert "37/37" in capsys.readouterr().err


def looped():
    config = {}
    config["sweeps"] = config
    return config


@pytest.mark.parametrize("config, options, said", [
    ({"model": "ball", "parameters": {"duration": 1, "gravty": 1}}, {},
     "config['parameters']['gravty']: "),
    ({"model": "ball", "parameters": {"ball_mass": -1}}, {}, "-1 is out of range"),
    ({"model": "ball", "parameters": {"gravity": np.nan}}, {}, "nan is not a finite"),
    ({"model": "ball", "parameters": {"gravity": "2 * ("}}, {}, "['gravity']: gravity: "),
    ({"model": "ball", "parameters": {"kinematics": "[exact]"}}, {}, "unknown choice '[exact]'"),
    ({"model": "ball", "parameters": {"gravity": {1, 2}}}, {}, "['gravity'] is of type set"),
    ({"model": "ball", "parameters": {"gravity": np.ma.masked_all(2)}}, {}, "is None"),
    ({"model": "ball", 3: 1}, {}, "key 3"), ({}, {}, "config is empty"),
    (looped(), {}, "contains itself"), ("none.yaml", {}, "none.yaml"), (3, {}, "a dict or"),
    (SHORT, {"ranks": 0}, "ranks must be"), (SHORT, {"set": {"gravty": 1}}, "gravity"),
    (SHORT, {"resume": True, "overwrite": True}, "either resume=True or overwrite=True"),
])
def test_mistakes_are_input_errors(config, options, said):
    with pytest.raises(rollsweep.InputError) as error:
        rollsweep.run(config, "out.h5", **options)
    assert said in str(error.value) and "rollsweep-" not in str(error.value)
    assert os.listdir() == []


def test_a_file_is_replaced_only_on_request():
    first = rollsweep.run(SHORT, "out.h5")["ball"]
    with pytest.raises(rollsweep.InputError, match="overwrite=True"):
        rollsweep.run(SHORT, "out.h5")
    assert rollsweep.run(SHORT, "out.h5", resume=True)["ball"].identical(first)
    assert rollsweep.run(SHORT, "out.h5", overwrite=True, set={"gravity": 2})["ball"].gravity == 2


def test_warnings_point_at_the_caller_and_failures_are_no_input_errors(monkeypatch):
    Path("cases.csv").write_text("gravity\n1\n# remark\n2\n")
    with pytest.warns(UserWarning, match="cases.csv") as caught:
        rollsweep.run({**SHORT, "sample": {"table": "cases.csv"}}, "out.h5")
    assert caught[0].filename == __file__
    program, wrapper = os.environ["ROLLSWEEP"], Path("wrapper")
    monkeypatch.setenv("ROLLSWEEP", "./wrapper")
    for line, said in [(f'exec "{program}" "$@" >/dev/full', "No space left"),
                       ("echo last words >&2; kill -9 $$", "ended by signal 9\nlast words")]:
        wrapper.write_text(f"#!/bin/sh\n{line}\n")
        wrapper.chmod(0o700)
        with pytest.raises(rollsweep.RunError, match=said):
            rollsweep.run(SHORT, "other.h5")


# Hours of work, in cases that each take a moment.
LONG = {"model": "ball", "trajectories": {"cases": 0},
        "parameters": {"duration": 200, "initial_u1": {"from": 0, "to": 1, "count": 100_000}}}


def processes_in(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if link.readlink() == folder and int(link.parent.name) != os.getpid():
                found.append(link.parent.name)
        except OSError:
            pass
    return found


@pytest.mark.parametrize("ranks", [1, 2])
def test_an_interrupt_saves_and_leaves_no_process(ranks):
    script = f"import rollsweep; rollsweep.run({LONG}, 'out.h5', ranks={ranks}, threads=1)"
    with subprocess.Popen(
            [sys.executable, "-c", "import signal; signal.signal(2, signal.default_int_handler); "
             + script], stderr=subprocess.PIPE, start_new_session=True,
            env=environment(PYTHONPATH=str(ROOT / "analysis"), ROLLSWEEP_PROGRESS="bar")) as python:
        seen = b""
        while b"/100000" not in seen:  # the bar appears when the work begins
            more = python.stderr.read1()
            assert more, seen
            seen += more
        os.killpg(python.pid, signal.SIGINT)
        last = python.stderr.read().decode().splitlines()[-1]
    saved = int((read("out.h5", "ball")["status"] != 0).sum())
    assert last.startswith(f"KeyboardInterrupt: stopped with {saved} of 100000 cases saved in")
    assert "resume=True" in last
    assert processes_in(Path.cwd()) == []


def test_a_stop_is_repeated_only_until_the_program_has_stopped(monkeypatch):
    monkeypatch.setattr(process, "REPEAT_SECONDS", -1)
    sent, (reader, writer) = [], os.pipe()
    with open(reader, "rb") as stderr, open(writer, "wb", buffering=0) as launcher:
        lines = process._lines(SimpleNamespace(stderr=stderr, send_signal=sent.append), lambda: 1)
        for line, signals in [("starting", 1), ("rollsweep: stopped by SIGUSR1", 2), ("ending", 2)]:
            launcher.write(f"{line}\n".encode())
            assert next(lines) == line and sent == [signal.SIGUSR1] * signals


def test_a_launcher_that_dies_of_a_late_stop_hides_no_outcome(monkeypatch):
    wrapper = Path("wrapper")
    wrapper.write_text(f'#!/bin/sh\n"{os.environ["ROLLSWEEP"]}" "$@"\nkill -USR1 $$\n')
    wrapper.chmod(0o700)
    monkeypatch.setenv("ROLLSWEEP", "./wrapper")
    rollsweep.run(SHORT, "out.h5")
    assert read("out.h5", "ball")["status"] == 1
    with pytest.raises(rollsweep.RunError, match="stopped by the time limit before"):
        rollsweep.run(LONG, "other.h5", time_limit=1e-9)


def test_a_warning_that_is_an_error_stops_the_program():
    Path("cases.csv").write_text("gravity\n1\n# remark\n")
    with warnings.catch_warnings(), pytest.raises(UserWarning):
        warnings.simplefilter("error", UserWarning)
        rollsweep.run({**LONG, "sample": {"table": "cases.csv"}}, "out.h5", threads=1)
    assert processes_in(Path.cwd()) == []


def test_a_trajectory_is_the_stored_one_or_its_replay(files):
    stored = read(files("grid"), "ball/trajectories")
    path = rollsweep.trajectory(files("grid"), case=7)
    assert path.centre.dims == ("time", "xyz") and path.time.units == "s"
    assert_array_equal(path.centre.sel(xyz="y"), stored["centre"][0, :, 1])
    assert (path.case, path.street_frequency, path.ball_radius, path.kinematics) == (
        7, 0.6, 1, "arc_length")
    other, ball = rollsweep.trajectory(files("grid"), 3), rollsweep.open(files("grid"))["ball"]
    assert other.sizes["time"] == 40 and other.x[-1] == ball.final_x.values.flat[3]
    assert rollsweep.trajectory(files("grid"), 7, frames=5).sizes["time"] == 5
    with pytest.raises(rollsweep.InputError, match="sweep= with one of: ball, cup"):
        rollsweep.trajectory(files("failed"), 0)
    with pytest.raises(rollsweep.InputError, match="no case 120"):
        rollsweep.trajectory(files("grid"), 120)


def test_a_trajectory_takes_xarrays_index_but_no_dataset(files):
    ball = rollsweep.open(files("grid"))["ball"]
    farthest = ball.final_x.stack(case=ball.final_x.dims).argmax("case")
    assert rollsweep.trajectory(files("grid"), farthest).x[-1] == ball.final_x.max()
    with pytest.raises(rollsweep.InputError, match="whole number, not an array$"):
        rollsweep.trajectory(files("grid"), ball.status)
    for function in (rollsweep.trajectory, rollsweep.open):
        with pytest.raises(rollsweep.InputError, match="results file, not this Dataset$"):
            function(ball)
