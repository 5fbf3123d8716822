"""What the commands print, and what they refuse."""

import contextlib
import os
import pty
import re
import shlex
import subprocess

import h5py
import numpy as np
import pytest

from support import ROOT, command, environment, read, rollsweep, write_config

SMALL = {"model": "ball", "parameters": {
    "duration": 2, "initial_u3": [0.5, 5], "ball_radius": [1, 2, 500], "observer_x": [0.1, 0.9, 2]}}
LONG = {"model": "ball", "trajectories": {"cases": 0}, "parameters": {
    "duration": 500, "initial_x": {"from": 0, "to": 1, "count": 100_000}}}


def test_run_and_status_summarise_the_file(tmp_path):
    write_config(tmp_path / "my study.v2.yaml", SMALL)
    text = rollsweep("run", "my study.v2.yaml", cwd=tmp_path).stdout
    path = tmp_path / "my study.v2.h5"
    results = read(path, "ball")
    counts = np.bincount(results["status"].ravel())
    worst = np.nanargmax(results["energy_error_max"])
    radius = results["ball_radius"][np.unravel_index(worst, results["status"].shape)[1]]
    assert f"{counts[1]} ok, {counts[2]} radius_too_large, {counts[3]} invalid" in text
    assert f"max {np.nanmax(results['energy_error_max']):.2e}" in text
    assert re.search(rf"worst case {worst}: .*ball_radius={radius:g} ", text)
    assert f"{np.isfinite(results['liftoff_time']).sum()} of 8 ok cases would lift off" in text
    assert text.endswith("results: my study.v2.h5\n")
    assert rollsweep("status", path).stdout in text
    assert rollsweep("run", "my study.v2.yaml", "--overwrite", "--quiet", cwd=tmp_path).stdout == ""


def test_check_predicts_the_run_and_writes_nothing(sweep, tmp_path):
    config = write_config(tmp_path / "c.yaml", {**SMALL, "trajectories": {"frames": 5000}})
    text = rollsweep("check", config, cwd=tmp_path).stdout
    assert list(tmp_path.iterdir()) == [config]
    assert "18 cases" in text and "ball_radius: 3 values: 1, 2, 500" in text
    assert "10 cannot run" in text and "167.65" in text
    megabytes = float(re.search(r"file size: about (\S+) MB", text)[1])
    assert megabytes * 1e6 == pytest.approx(sweep(config).stat().st_size, rel=0.05)


def test_check_does_not_wait_for_an_endless_case(tmp_path):
    config = write_config(tmp_path / "c.yaml", "model: ball\nparameters: {max_steps: 1e14}")
    assert "cost: more than" in rollsweep("check", config, "--set", "duration=1e9").stdout


def test_check_does_not_screen_a_billion_cases_that_cannot_run(tmp_path):
    config = write_config(tmp_path / "c.yaml", {"model": "ball", "parameters": {
        "ball_radius": {"from": 200, "to": 300, "count": 10**9}}})
    done = rollsweep("check", config)
    assert "found no case" in done.stderr and "about 1000000000 cannot run" in done.stdout


def test_overwrite_keeps_the_permissions(sweep):
    path = sweep(SMALL)
    path.chmod(0o600)
    rollsweep("run", path.with_suffix(".yaml"), "-o", path, "--overwrite")
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("harm", [os.unlink, lambda path: os.truncate(path, 0)])
def test_a_run_notices_the_loss_of_its_file(tmp_path, harm):
    config = write_config(tmp_path / "c.yaml", LONG)
    with subprocess.Popen(command("run", config), cwd=tmp_path, text=True, env=environment(),
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        harm(tmp_path / "c.h5")
        process.terminate()
        assert "c.h5" in process.communicate()[1] and process.returncode == 1


def test_a_terminal_gets_a_bar(tmp_path):
    ours, theirs = pty.openpty()
    config = write_config(tmp_path / "c.yaml", LONG)
    shown = b""
    with subprocess.Popen(command("run", config, "--threads", 1), cwd=tmp_path, stdout=theirs,
                          stderr=theirs, env=environment()) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):
            while b" left" not in shown:
                shown += os.read(ours, 4096)
        process.terminate()
    os.close(ours)
    assert re.search(rb"\r\[#*\.+\] +\d+%  \d+/100000  \d+ cases/s  .* left", shown)


def test_a_log_gets_plain_lines(tmp_path):
    config = write_config(tmp_path / "c.yaml", LONG)
    with subprocess.Popen(command("run", config, "--threads", 1), cwd=tmp_path, text=True,
                          stderr=subprocess.PIPE, env=environment()) as process:
        line = process.stderr.readline()
        process.terminate()
    assert re.fullmatch(r"progress: +\d+%  \d+/100000  \d+ cases/s  [\w. ]+ left\n", line)


def test_replay_of_the_worst_case_with_changes(sweep, tmp_path):
    path, one = sweep(SMALL), tmp_path / "one.h5"
    rollsweep("replay", path, "--worst", "-o", one)
    errors = read(path, "ball")["energy_error_max"]
    assert read(one, "ball")["energy_error_max"] == np.nanmax(errors)
    rollsweep("replay", path, "--case", 0, "--set", "ball_radius_ratio=0.5", "--frames", 3,
              "-o", one, "--overwrite")
    assert read(one, "ball")["radius_ratio"] == pytest.approx(0.5)
    assert read(one, "ball/trajectories")["time"].tolist() == [[0, 1, 2]]


def test_replay_uses_the_files_instruction_set(sweep, tmp_path):
    path, one = sweep(SMALL, env={"ROLLSWEEP_ISA": "baseline"}), tmp_path / "one.h5"
    assert rollsweep("replay", path, "--case", 1, "-o", one).stderr == ""
    assert read(one, "ball")["final_x"] == read(path, "ball")["final_x"].flat[1]
    with h5py.File(one) as file:
        assert file.attrs["instruction_set"] == "baseline"
    with h5py.File(path, "r+") as file:
        file.attrs.update(instruction_set="sve", build_id="other")
    warnings = rollsweep("replay", path, "--case", 1, "-o", one, "--overwrite").stderr
    assert "instruction set sve" in warnings and "another build" in warnings


@pytest.mark.parametrize("line, cause", [
    ("", "give a command"),
    ("rnu c.yaml", "did you mean 'run'?"),
    ("run", "needs a CONFIG"),
    ("run absent.yaml", "No such file"),
    ("run .", "Is a directory"),
    ("run c.h5 -o new.h5", "is an HDF5 file"),
    ("run c.yaml", "--resume"),
    ("run c.yaml extra", "unexpected argument"),
    ("run c.yaml d.yaml", "takes one CONFIG"),
    ("run c.yaml duration=1", "put --set before it"),
    ("run c.yaml --set duration=1 gravity=2", "its own --set"),
    ("run -", "standard input; give the name of a CONFIG, or /dev/stdin with -o"),
    ("check -", "standard input"),
    ("status -", "standard input; give the name of a results FILE"),
    ("status .", "it is a folder"),
    ("status /dev/stdin", "a pipe or device"),
    ("--threads 2 run c.yaml", "the command comes before its options"),
    ("run c.yaml --case 1", "it belongs to 'replay'"),
    ("run c.yaml --threads 1,2", "it takes one number"),
    ("run c.yaml --time-limit 1:30:00", "one number of seconds"),
    ("replay c.h5 --sweep a --case 1,2 -o new.h5", "the index of one case"),
    ("replay c.h5 --sweep a --case 1-3 -o new.h5", "the index of one case"),
    ("replay c.h5 --sweep a --case 1 2 -o new.h5", "the index of one case"),
    ("replay c.h5 --sweep a,b --worst -o new.h5", "takes one name"),
    ("replay c.h5 --sweep c --worst -o new.h5", "has no sweep 'c'"),
    ("run c.yaml --resume --overwrite", "not both"),
    ("run c.yaml --thread 2", "did you mean '--threads'?"),
    ("run c.yaml --threads 0", "from 1 to"),
    ("run c.yaml --time-limit soon", "not a finite number"),
    ("run c.yaml -o", "needs a value"),
    ("run c.yaml -o c.yaml --overwrite", "is the config"),
    ("run c.yaml -o . --overwrite", "folder"),
    ("run c.yaml -o absent/c.h5", "No such file"),
    ("run c.yaml --overwrite --set duration=-1", "above 0"),
    ("status c.yaml", "not a rollsweep results file"),
    ("describe die", "allowed: ball, cup"),
    ("replay c.h5 -o new.h5", "--case INDEX or --worst"),
    ("replay c.h5 --worst", "needs -o"),
    ("replay c.h5 --worst -o new.h5", "allowed: a, b"),
    ("replay c.h5 --sweep a --case 18 -o new.h5", "0 to 17"),
    ("replay c.h5 --sweep a --case 6 -o new.h5", "radius_too_large"),
    ("replay c.h5 --sweep b --worst -o new.h5", "no ok case"),
    ("replay c.h5 --sweep a --worst -o c.h5 --overwrite", "file to replay from"),
    ("replay c.h5 --sweep a --worst -o c.yaml", "exists"),
])
def test_bad_usage_changes_nothing(tmp_path, line, cause):
    failing = {"model": "cup", "parameters": {"max_steps": 1}}
    write_config(tmp_path / "c.yaml", {"sweeps": {"a": SMALL, "b": failing}})
    rollsweep("run", "c.yaml", cwd=tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    message = rollsweep(*line.split(), cwd=tmp_path, expect=2).stderr
    assert cause in message and message.count("\n") == 1
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_dashes_as_names(tmp_path):
    write_config(tmp_path / "-c.yaml", SMALL)
    assert "write ./-c.yaml" in rollsweep("run", "-c.yaml", cwd=tmp_path, expect=2).stderr
    assert "a file named '-'" in rollsweep("run", "./-c.yaml", "-o", "-", cwd=tmp_path).stderr
    done = rollsweep("replay", "./-", "--case", 0, "--case", 1, "-o", "one.h5", cwd=tmp_path)
    assert "only the last --case" in done.stderr


def test_a_config_from_a_pipe(tmp_path):
    subprocess.run(command("run", "/dev/stdin", "-o", tmp_path / "c.h5"), input=b"model: cup",
                   env=environment(), check=True)
    assert read(tmp_path / "c.h5", "cup")["status"] == 1


CUP_SHAKING = ("shake_force shake_omega shake_phase shake_elevation "
               "shake_acceleration shake_duration shake_curve")


@pytest.mark.parametrize("model, typed, meant", [
    ("ball", "shake_amplitude",
     "shake_acceleration shake_curve shake_omega shake_phase shake_azimuth shake_elevation"),
    ("cup", "shake_amplitude", CUP_SHAKING),
    ("cup", "shaking_frequency", CUP_SHAKING),
    ("cup", "die_radius", "die_size die_mass die_inertia"),
    ("ball", "stret_amplitude", "street_amplitude"),
    ("ball", "shake_accel", "shake_acceleration"),
    ("ball", "omega_shake", "shake_omega"),
    ("ball", "ball_inertia", "ball_inertia_x ball_inertia_y ball_inertia_z"),
    ("cup", "cup_restitution", "restitution"),
    ("ball", "colour", ""),
])
def test_suggestions_keep_to_the_subject(refusal, model, typed, meant):
    message = refusal({"model": model, "parameters": {typed: 1}})
    suggested = message.partition("did you mean")[2].partition("?")[0]
    assert re.findall(r"\w+_\w+|restitution", suggested) == meant.split()
    assert bool(suggested) == bool(meant)


@pytest.mark.parametrize("model", ["ball", "cup"])
def test_failed_cases_get_advice_and_a_command_that_works(tmp_path, model):
    name = "-it's a study.h5"
    write_config(tmp_path / "c.yaml", {"model": model, "parameters": {
        "duration": 5, "max_steps": [1e6, 1e6 + 1, 2, 3]}})
    text = rollsweep("run", "c.yaml", "-o", name, cwd=tmp_path).stdout
    assert "step_limit: raise max_steps" in text and "diverged" not in text
    assert ("stiff integrator" in text) == (model == "ball")
    assert rollsweep("status", "--", name, cwd=tmp_path).stdout in text
    words = shlex.split(re.search(r"rollsweep (replay .*)", text)[1])
    again = rollsweep(*words, cwd=tmp_path).stdout
    assert "raise max_steps" in again and "rollsweep replay" not in again
    with h5py.File(tmp_path / "case2.h5") as file:
        assert file[model].attrs["max_steps"] == 2

    with h5py.File(tmp_path / name, "r+") as file:
        file[model]["status"][3] = 5
    assert re.search(r"diverged: .*tolerance.*\n.* --case 3 ",
                     rollsweep("status", tmp_path / name).stdout)


def test_help_and_version():
    assert "rollsweep replay FILE" in rollsweep("run", "--help").stdout
    assert re.match(r"rollsweep \d+\.\d+\.\d+ ", rollsweep("--version").stdout)


def test_describe_gives_unit_default_and_range():
    text = rollsweep("describe", "cup").stdout
    assert re.search(r"restitution +1 +1 +from 0 to 1", text) and "ball_radius" not in text


def test_the_parameter_page_is_current():
    """Renew it with: build/rollsweep describe --markdown > docs/parameters.md"""
    assert (ROOT / "docs" / "parameters.md").read_text() == rollsweep("describe",
                                                                      "--markdown").stdout
