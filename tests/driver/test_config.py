"""Configs as people type them, and the messages for those that are wrong."""

import math

import h5py
import pytest

from support import CONFIGS, assert_same_bits, read, rollsweep

HEAD = "model: ball\nparameters:\n  duration: 0.1\n"


def attribute(path, name, group="ball"):
    with h5py.File(path) as file:
        return file[group].attrs[name]


def test_numbers_as_people_type_them(sweep):
    typed = {"1e-3": 1e-3, "+5": 5, ".5": 0.5, "'2.5'": 2.5, '" 7 "': 7, "pi/2": math.pi / 2,
             "1/6": 1 / 6, "010": 10, "3.": 3, "-PI": -math.pi, "2*pi/3": 2 * math.pi / 3,
             "2pi": 2 * math.pi, "1_000": 1000, "1E+2": 100, "\u22124": -4, "1 / 4": 0.25}
    path = sweep(HEAD + f"  initial_q1: [{', '.join(typed)}]")
    assert read(path, "ball")["initial_q1"].tolist() == list(typed.values())


@pytest.mark.parametrize("text, values", [
    ("{from: 0, to: 0.3, step: 0.1}", [0, 0.1, 0.2, 0.3]),
    ("{from: 0.05, to: 0.4, step: 0.05}", [0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4]),
    ("{from: 0.2, to: -0.1, step: -0.1}", [0.2, 0.1, 0, -0.1]),
    ("{from: 1e-12, to: 1e-6, count: 4, scale: LOG}", [1e-12, 1e-10, 1e-8, 1e-6]),
    ("{from: 0, to: pi, step: pi/2}", [0, math.pi / 2, math.pi]),
    ("{from: 2, to: 2, count: 1}", [2]),
    ("[0,5,1,2]", [0, 5, 1, 2]),
    ("[3]", [3]),
])
def test_axis_values(sweep, text, values):
    assert read(sweep(HEAD + f"  initial_x: {text}"), "ball")["initial_x"].tolist() == values


CLEAN = HEAD + "  ball_radius: [1, 2]\n  kinematics: arc_length\n"


@pytest.mark.parametrize("content", [
    ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode(),
    CLEAN.encode("utf-16"),
    ("# \u00b5\n---\n" + CLEAN.replace("\n", "  # note\n") + "---\n").encode(),
    CLEAN.replace("ball\n", "Ball\n").replace("arc_length", "ARC_Length").encode(),
    (CLEAN + "  lyapunov: false\ntrajectories:\n").encode(),
    b'{\n\t"model":"ball",\n\t"parameters":{"duration":0.1,"ball_radius":[1,2],'
    b'"kinematics":"arc_length"}\n}',
    b"model: ball\nparameters:\n  <<: {duration: 5, ball_radius: [&one 1, 2]}\n  duration: 0.1\n"
    b"  ball_mass: *one\n  kinematics: arc_length\n",
], ids=["bom-crlf", "utf-16", "comments", "letter-case", "boolean", "json", "anchors"])
def test_spellings_of_one_config(sweep, tmp_path, content):
    path = tmp_path / "spelled.yaml"
    path.write_bytes(content)
    result = sweep(path)
    assert_same_bits(result, sweep(CLEAN))
    assert "arc_length" in attribute(result, "config", "/").lower()


@pytest.mark.parametrize("line, cause", [
    ("ball_raduis: 1", "did you mean 'ball_radius'?"),
    ("duration: 2", "duplicate key 'duration', first given in line 3"),
    ("ball_radius: [1, 2, 1.0]", "duplicate value 1"),
    ("kinematics: [exact, EXACT]", "duplicate value exact"),
    ("ball_radius: 0,5", "with a point"),
    ("initial_x: [0,5, 1,2]", "'0,5' is ambiguous"),
    *[(f"initial_x: {text}", "is ambiguous")
      for text in ("[1,5e-3, 2,5e-2]", "[+1,5, 2,6]", "[1,5, 2,25, 3,75,4]", "[0.5, 1,5, 2]")],
    ("initial_x: {from: 0,5, to: 1, count: 2}", "with a point"),
    *[(f"initial_x: {text}", "not a finite number")
      for text in ".nan .inf nan inf 1e999 1e-999 1/0 0x10 2m 1/2/2026 1/2pi 1.2.3 ~ 1e".split()],
    ("initial_x:", "has no value"),
    ("initial_x: []", "empty"),
    ("initial_x: [[1, 2]]", "single value"),
    ("initial_x: {from: 0, to: 1, step: 0}", "must not be zero"),
    ("initial_x: {from: 0, to: 1, step: -0.5}", "sign"),
    ("initial_x: {from: 0, to: 1, step: 0.3}", "do not end at 1"),
    ("initial_x: {from: 0, to: 1, step: 1e-300}", "2^31"),
    ("initial_x: {from: 0, to: 1, count: 1}", "at least 2"),
    ("initial_x: {from: 0, to: 1, count: 2.5}", "whole number"),
    ("initial_x: {from: 1, to: 1, count: 2}", "duplicate"),
    ("initial_x: {from: 0, to: 1}", "'count' or 'step'"),
    ("initial_x: {from: 0, count: 2}", "lacks 'to'"),
    ("initial_x: {from: 0, to: 1, count: 2, scale: log}", "cross 0"),
    ("initial_x: {from:0, to: 1, count: 2}", "space after the colon"),
    ("ball_mass: -1", "above 0"),
    ("ball_mass: {from: 0, to: 1, count: 2}", "above 0"),
    ("tolerance: 0.1", "1e-15 to 0.01"),
    ("street_harmonics: 65", "0 to 64"),
    ("street_harmonics: {from: 0, to: 3, count: 3}", "gives 1.5"),
    ("max_steps: {from: 10, to: 1e3, count: 4, scale: log}", "whole number"),
    ("integrator: rk8", "did you mean 'rk8pd'?"),
    ("kinematics: {from: 0, to: 1, count: 2}", "give a list"),
    ("ball_radius_ratio: 0.5\n  ball_radius: 1", "not both"),
    ("initial_x: &a [*a]", "no anchor"),
    ('initial_x: "1\\0"', "NUL"),
    ("initial_x: " + "[" * 100000, "limit is 32"),
    ("initial_x: 1: 2", "not valid YAML"),
], ids=lambda value: value[:40])
def test_a_mistake_gets_file_line_and_cause(refusal, line, cause):
    message = refusal(HEAD + "  " + line + "\n")
    assert "bad.yaml:4: " in message and cause in message


@pytest.mark.parametrize("config, cause", [
    ("", ":1: the config is empty"),
    ("- 1", ":1: the config must be a mapping"),
    ("parameters: {}", "'model' is missing"),
    ("model: dice", "allowed: ball, cup"),
    ("model: ball\nparamters: {}", "did you mean 'parameters'?"),
    ("model: ball\n---\nmodel: cup", ":3: a second YAML document"),
    ("model: ball\nparameters:\n\tduration: 1", "not tabs"),
    ("model:\u00a0ball\nparameters: {}", "no-break space"),
    ("model: ball\nsweeps: {a: {model: cup}}", "beside 'sweeps'"),
    ("sweeps: {a/b: {model: cup}}", "cannot name a sweep"),
    ("sweeps: {runs: {model: cup}}", "cannot name a sweep"),
    ("model: ball\ntrajectories: {cases: [1]}", ":2: cases: 1 is out of range"),
    ("model: ball\ntrajectories: {frames: 1}", "from 2 to"),
    ("model: ball\ntrajectories: {contacts: 5}", "contacts needs contact: free"),
    ("model: ball\nparameters: {ball_radius: [170, 200]}", "167.65"),
    ("model: cup\nparameters: {die_size: 3}", "invalid"),
])
def test_a_mistake_in_the_structure(refusal, config, cause):
    assert cause in refusal(config)


def test_the_limits(refusal):
    def ranges(count, *names):
        return {"model": "cup",
                "parameters": {name: {"from": 0, "to": 0.1, "count": count} for name in names}}

    starts = [f"initial_{body}_{part}" for body in ("cup", "die")
              for part in ("x", "y", "angle", "vx", "vy", "spin")]
    more = ["gravity", "cup_lift", "shake_force", "shake_omega", "shake_phase"]
    assert "limit is 16" in refusal(ranges(2, *starts, *more))
    assert "2^31" in refusal(ranges(2**31, *starts))
    assert "16 MB" in refusal("model: ball\n#" + " " * 2**24)
    huge = {**ranges(2**31, "gravity"), "trajectories": {"cases": "all", "frames": 2**31}}
    assert "free disk space" in refusal(huge)


def test_bad_utf8_gets_its_line(refusal, tmp_path):
    path = tmp_path / "latin.yaml"
    path.write_bytes(b"model: ball\n# 5 \xb5m\n")
    assert "latin.yaml:2: " in refusal(path)


@pytest.mark.parametrize("options", [(), ("--frobnicate",)])
def test_a_message_comes_once_from_many_ranks(refusal, options):
    assert ("no option" if options else "bad.yaml:1") in refusal("model: no", *options, ranks=3)


def test_set_keeps_an_axis_in_place_and_puts_a_new_one_last(sweep):
    config = HEAD + "  ball_mass: 2\n  initial_x: [1, 2]\n  initial_z: [1, 2]\n  gravity: [1, 2]"
    path = sweep(config, "--set", "ball_mass={from: 1, to: 4, step: 1}", "--set=initial_x=[1,2,3]",
                 "--set", "initial_z=pi")
    assert attribute(path, "axes") == "initial_x gravity ball_mass"
    assert read(path, "ball")["status"].shape == (3, 2, 4)
    assert attribute(path, "initial_z") == math.pi


def test_set_reaches_each_sweep_that_has_the_name(sweep):
    path = sweep("sweeps: {a: {model: ball}, b: {model: cup}}", "--set", "duration=0.5", "--set",
                 "restitution=0.5")
    assert attribute(path, "duration", "a") == attribute(path, "duration", "b") == 0.5
    assert attribute(path, "restitution", "b") == 0.5


@pytest.mark.parametrize("text, cause", [
    ("duraton=1", "did you mean 'duration'?"), ("duration", "NAME=VALUE"), ("duration=", "missing"),
    ("duration=0,5", "with a point"), ("duration=[1", "not valid YAML"),
])
def test_a_bad_set(refusal, text, cause):
    message = refusal(HEAD, "--set", text)
    assert f"--set {text}: " in message and cause in message


@pytest.mark.parametrize("config", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_configs_state_a_question_and_load(config):
    assert config.read_text().startswith("# ")
    assert "core-hours" in rollsweep("check", config, "--set", "duration=0.01").stdout
