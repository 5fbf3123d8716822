"""--reuse takes exactly the cases that match, and the outcome is that of a fresh run."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support import (BINARY, ROOT, THROW, assert_same_bits, environment, read, rollsweep,
                     write_config)

FREE = {"contact": "free", "shake_acceleration": 15, "shake_elevation": 1.2, "shake_omega": 9}
SAMPLE = {"method": "random", "seed": 3, "ranges": {"initial_x": {"from": 0, "to": 1}}}
SEARCH = {"vary": "gamma", "from": 0, "to": 3, "where": "normal_force_min < floor_force",
          "scan": 4, "precision": 0.01}


def ball(*, model="ball", also=None, **parameters):
    return {"model": model, "trajectories": {"cases": 0},
            "parameters": {"duration": 0.5, **parameters}, **(also or {})}


def cup(**parameters):
    return ball(model="cup", **{"duration": 2, **parameters})


def runs(path):
    with h5py.File(path, locking=False) as file:
        return [json.loads(line) for line in file["runs"][()].splitlines()]


def options(*files):
    return [word for file in files for word in ("--reuse", file)]


@pytest.fixture
def reuse(sweep):
    """Asserts the bits of a fresh run, and gives the cases from each file, and what was said."""

    def run(config, *files, **how):
        fresh = sweep(config, "--threads", 1)
        output = fresh.with_name(f"{fresh.stem}-reused.h5")
        done = rollsweep("run", fresh.with_suffix(".yaml"), "-o", output, "--threads", 1,
                         *options(*files), **how)
        assert_same_bits(output, fresh)
        counts = [int(count) for count in re.findall(r"^reused (\d+) ", done.stdout, re.M)]
        (entry,) = runs(output)
        assert [each["cases"] for each in entry["reused"]] == counts
        assert entry["cases"] + entry["reused_cases"] == runs(fresh)[0]["cases"]
        return counts, done.stdout + done.stderr

    return run


def measured(formula, **variables):
    return {"variables": variables, "measure": {"frames": 5, "results": {"own": formula}}}


def searched(formula="gamma * gravity", variables=None, **parameters):
    return ball(shake_acceleration=formula, shake_elevation=1.5, **parameters,
                also={"threshold": SEARCH, "variables": {"floor_force": 0, **(variables or {})}})


PAIRS = {
    "refined": (ball(initial_x={"from": 0, "to": 1, "count": 11}),
                ball(initial_x={"from": 0, "to": 1, "count": 31}), 11),
    "transposed": (ball(initial_x=[1, 2, 3], gravity=[5, 6]),
                   ball(gravity=[6, 7, 5], initial_x=[3, 1]), 4),
    "fixed, then swept": (ball(gravity=5), ball(gravity=[6, 5]), 1),
    "swept, then fixed": (ball(gravity=[5, 6], initial_x=[0, 1]), ball(gravity=6), 1),
    "one bit": (ball(gravity=[5, 6]), ball(gravity=[np.nextafter(5, 6), 6]), 1),
    "negative zero": (ball(initial_x=[-0.0, 1]), ball(initial_x=[0, 2]), 1),
    "more samples": (ball(gravity=[5, 6], also={"sample": {**SAMPLE, "count": 5}}),
                     ball(gravity=[6, 7], also={"sample": {**SAMPLE, "count": 9}}), 5),
    "another seed": (ball(also={"sample": {**SAMPLE, "count": 5}}),
                     ball(also={"sample": {**SAMPLE, "count": 5, "seed": 4}}), 0),
    "formula, then numbers": (ball(gravity="2 * a", also={"variables": {"a": [1, 2, 3]}}),
                              ball(gravity=[4, 5, 6]), 2),
    "other variables": (ball(gravity="2 * a", also={"variables": {"a": [1, 2, -3]}}),
                        ball(gravity="a + b", also={"variables": {"a": [1, -7], "b": [1, 3]}}), 3),
    "invalid by a variable alone": (
        ball(gravity="if(finite(b), 5, 5)", also={"variables": {"a": [0, 1], "b": "1 / a"}}),
        ball(gravity=[5, 6]), 1),
    "invalid by its trajectories": (
        ball(duration=[0.2, 0.5], also={"trajectories": {"cases": 1, "frames": 2, "from": 0.3}}),
        ball(duration=[0.2, 0.5]), 1),
    "not ok": (ball(ball_radius=[1, 1000], max_steps=2),
               ball(ball_radius=[1000, 1], max_steps=2), 2),
    "radius and ratio": (ball(ball_radius=0.5), ball(ball_radius_ratio=[0.5]), 0),
    "switched off": (ball(), ball(contact=["glued", "free"], friction=[0, 50],
                                  restitution=[0, 1], initial_height=0.1, initial_vx=3), 4),
    "switched off before": (ball(contact=["glued", "free"], friction=[0.1, 9], initial_vy=1),
                            ball(lyapunov=["off", "on"]), 1),
    "a result of other cases": (cup(), cup(lyapunov=["off", "on"]), 1),
    "a result that every case has": (ball(), ball(stop_at=["duration", "liftoff"]), 0),
    "switched off in the cup": (
        cup(**THROW), cup(**THROW | {"drive": ["motion", "force"], "cup_mass": [0.1, 70],
                                     "cup_lift": 3, "cup_inertia": 2, "shake_force": 1,
                                     "max_steps": 1e7}), 2),
    "switched off, but measured": (
        ball(contact=["glued", "free"], friction=[1, 2], also=measured("friction * a", a=1)),
        ball(contact=["glued", "free"], friction=[2, 3], also=measured("friction * a", a=1)), 2),
    "measured variable": (ball(also=measured("max(x * a)", a=[1, 2])),
                          ball(also=measured("max(x*a)", a=[2, 3])), 1),
    "another measure": (ball(also=measured("max(x * a)", a=1)),
                        ball(also=measured("min(x * a)", a=1)), 0),
    "measured limit": (ball(max_steps=1000, also=measured("max_steps * a", a=1)),
                       ball(max_steps=[1000, 2000], also=measured("max_steps * a", a=1)), 1),
    "threshold": (searched(variables={"floor_force": [0, 1]}, max_steps=1000),
                  searched(variables={"floor_force": [1, 2]}, max_steps=[999, 1000, 2000]), 2),
    "threshold through a variable": (searched("gamma * a", {"a": [9, 10]}),
                                     searched("gamma * a", {"a": [10, 11]}), 1),
    "threshold through another formula": (searched(), searched("gamma * gravity * 2"), 0),
    "fewer results": (ball(gravity=[5, 6]), ball(gravity=[6], also={"keep": ["final_x"]}), 1),
    "more results": (ball(also={"keep": ["final_x"]}), ball(), 0),
    "trajectories": (ball(gravity=[5, 6, 7], also={"trajectories": {"cases": "all", "frames": 3}}),
                     ball(gravity=[5, 6, 7], also={"trajectories": {"cases": [1]}}), 2),
    "other names": ({"sweeps": {"a": ball(gravity=5), "b": cup(), "c": ball(gravity=6)}},
                    {"sweeps": {"b": ball(gravity=[5, 6, 7]), "a": cup(gravity=[9.81, 1])}}, 3),
    "limit of a neighbour": (ball(lyapunov="on", max_steps=5000),
                             ball(lyapunov="on", max_steps=[4000, 6000]), 1),
    "limit of the cup's search": (cup(), cup(max_steps=[1e6, 1e8]), 1),
    "limit of its neighbour's search": (cup(lyapunov="on", max_steps=1e5),
                                        cup(lyapunov="on", max_steps=[1e6, 1e7]), 1),
}


@pytest.mark.parametrize("name", PAIRS)
def test_matching_cases_are_taken(sweep, reuse, name):
    old, new, count = PAIRS[name]
    assert reuse(new, sweep(old, "--threads", 1))[0] == [count]


@pytest.mark.parametrize("config", [
    ball(**FREE, stop_at=["duration", "liftoff"], integrator=["native", "rk8pd"], duration=2),
    cup(shake_force=[100, 300], restitution=[1, 0.3], max_steps=1e6)], ids=["ball", "cup"])
def test_a_case_is_taken_for_any_limit_that_it_is_ok_within(sweep, reuse, config):
    old = sweep(config)
    steps = read(old, config["model"])["steps"].ravel()
    limits = sorted({max(int(each) + change, 1) for each in steps for change in (-1, 0, 1)})
    new = {**config, "parameters": {**config["parameters"], "max_steps": limits}}
    assert reuse(new, old)[0] == [np.sum(steps[:, None] <= limits)]
    # The other way round, a case that ran out of steps is no answer.
    short = sweep({**config, "parameters": {**config["parameters"], "max_steps": steps.max() - 1}})
    assert reuse(config, short)[0] == [np.sum(steps < steps.max())]


def test_a_search_that_ran_out_of_steps_after_its_change_is_done_again(sweep, reuse):
    def config(limit):
        return ball(max_steps=limit, also={"threshold": {
            "vary": "initial_u1", "from": 0, "to": 400, "scan": 5, "where": "initial_u1 > 50"}})

    limit = read(sweep(ball(initial_u1=200)), "ball")["steps"] + 0.0
    old = sweep(config(limit))
    assert read(old, "ball")["status"] == 1 and read(old, "ball")["search_failed_at"] == 300
    assert reuse(config([limit, 1e6]), old)[0] == [1]


NUMBERS = {"initial_u1": [5, 6, 7], "initial_x": [0, 1, 2], "ball_radius": [2, 1, 1000]}
VALUES = {**NUMBERS, "contact": ["glued", "free"], "lyapunov": ["off", "on"]}


def random_sweep(random, table):
    """A config of axes, fixed values, formulas and a table's columns; and its cases."""
    parameters, variables, columns, cases = {}, {}, {}, [{}]
    for name in random.permutation(list(VALUES)).tolist():
        values = [VALUES[name][i] for i in random.integers(len(VALUES[name]), size=4)]
        values[0] = 2 if values[0] == 1000 else values[0]  # so that some case can run
        role = random.choice(["default", "fixed", "axis", "axis", "formula", "column", "column"])
        if role == "column":
            columns[name] = values
            continue
        values = values if role == "formula" and name in NUMBERS else list(dict.fromkeys(values))
        if role == "default":
            values = VALUES[name][:1]
        elif role == "fixed":
            parameters[name], values = values[0], values[:1]
        elif role == "formula" and name in NUMBERS:
            parameters[name] = f"floor({name}_2 / 2)"
            variables[f"{name}_2"] = [2 * value + i / 4 for i, value in enumerate(values)]
        else:
            parameters[name] = values
        cases = [{**case, name: value} for case in cases for value in values]
    also = {"variables": variables} if variables else {}
    if columns:
        rows = list(zip(*columns.values()))
        table.write_text("".join(",".join(map(str, row)) + "\n" for row in [columns, *rows]))
        also["sample"] = {"table": str(table)}
        cases = [{**case, **dict(zip(columns, row))} for case in cases for row in rows]
    return (ball(duration=0.1, **parameters, also=also),
            [tuple(case[name] for name in VALUES) for case in cases])


@pytest.mark.parametrize("seed", range(10))
def test_random_configs_take_what_sets_say(sweep, reuse, tmp_path, seed):
    random = np.random.default_rng(seed)
    *olds, (new, left) = (random_sweep(random, tmp_path / f"{i}.csv") for i in range(4))
    expected = []
    for _, cases in olds:
        expected.append(sum(case in cases for case in left))
        left = [case for case in left if case not in cases]
    assert reuse(new, *(sweep(config, "--threads", 1) for config, _ in olds))[0] == expected


def test_more_cases_than_are_held_at_once_go_to_their_places(sweep, tmp_path):
    """Nearly none of them can run, which is quick."""
    def config(**axes):
        return ball(**axes, duration=1e-9, also={"keep": ["radius_ratio"]})

    bowls = {"from": 1, "to": 1500, "count": 1500}
    old = sweep(config(street_amplitude=0, ball_radius=[1e-3, *range(10001, 11500)],
                       street_bowl=bowls))
    with h5py.File(old, "r+") as file:  # so that what is copied can be told from what is computed
        file["ball/radius_ratio"][...] = marks = -np.arange(1500.0**2).reshape(1500, 1500)
    new = sweep(config(street_amplitude=0, street_bowl=bowls,
                       ball_radius=[1e-3, *range(10000, 11500)]),
                "--reuse", old)
    ratios = read(new, "ball")["radius_ratio"]
    assert_array_equal(np.delete(ratios, 1, axis=1), marks.T)
    assert np.all(ratios[:, 1] > 1) and not list(tmp_path.glob(".*"))


def test_pending_cases_are_not_taken_and_the_old_file_is_only_read(sweep, reuse, forget):
    config = ball(initial_x={"from": 0, "to": 1, "count": 40})
    old = sweep(config)
    lost = forget(old, "ball", 1)
    before = old.read_bytes()
    assert reuse(config, old, ranks=2)[0] == [40 - lost]
    assert old.read_bytes() == before


def test_resuming_fills_only_the_pending_cases(sweep, forget):
    config = ball(contact=["glued", "free"], initial_x={"from": 0, "to": 1, "count": 20})
    old, fresh, new = sweep(ball(initial_x=config["parameters"]["initial_x"])), sweep(config), \
        sweep(config)
    lost = forget(new, "ball", 2)
    with h5py.File(new, "r+") as file:
        pending = file["ball/status"][()] == 0
        file["ball/bounces"][...] = np.where(pending, 7, file["ball/bounces"][()])
    for taken, computed in [(pending[0].sum(), lost - pending[0].sum()), (0, 0)]:
        rollsweep("run", new.with_suffix(".yaml"), "-o", new, "--resume", "--reuse", old)
        assert_same_bits(new, fresh)
        assert (runs(new)[-1]["reused_cases"], runs(new)[-1]["cases"]) == (taken, computed)


def test_a_stop_while_matching_leaves_the_output_alone(sweep):
    old, new = sweep(ball()), sweep(ball(gravity=[1, 9.8]))
    before = new.read_bytes()
    done = rollsweep("run", new.with_suffix(".yaml"), "-o", new, "--overwrite", "--reuse", old,
                     "--time-limit", 1e-9, expect=3)
    assert "before the cases to reuse were found" in done.stderr and new.read_bytes() == before


def test_a_compressed_file_is_reused(sweep, reuse, tmp_path):
    old = sweep(ball(contact=["glued", "free"], initial_x={"from": 0, "to": 1, "count": 300}))
    subprocess.run(["h5repack", "-f", "GZIP=1", old, tmp_path / "small.h5"], check=True)
    assert reuse(ball(initial_x=[0, 1, 2], contact="free"), tmp_path / "small.h5")[0] == [2]


def test_a_file_of_the_first_release_gives_the_results_that_it_has(tmp_path):
    with tarfile.open(ROOT / "tests" / "formats" / "format_1_stopped.tar.xz") as archive:
        old = tmp_path / "stopped.h5"
        old.write_bytes(archive.extractfile(old.name).read())
    with h5py.File(old) as file:
        axes = {name: [each.decode() if isinstance(each, bytes) else each
                       for each in file["ball"][name][()].tolist()]
                for name in file["ball"].attrs["axes"].split()}
        fixed = {name: value for name, value in file["ball"].attrs.items()
                 if name not in ("model", "axes")}
    same = {**ball(), "parameters": {**axes, **fixed}}
    config = write_config(tmp_path / "new.yaml", same)
    assert "it lacks the result final_qw" in rollsweep("check", config, "--reuse", old).stdout
    write_config(config, {**same, "keep": ["final_x"]})
    done = rollsweep("run", config, "-o", tmp_path / "new.h5", "--reuse", old)
    finished = read(old, "ball")["status"] != 0
    assert f"reused {finished.sum()} case" in done.stdout and "another build" in done.stderr
    assert_array_equal(*(read(path, "ball")["final_x"][finished]
                         for path in (old, tmp_path / "new.h5")))


def test_the_instruction_set_is_that_of_the_first_file_that_gives_cases(sweep):
    baseline = {"ROLLSWEEP_ISA": "baseline"}
    config = ball(gravity=[5, 6])
    new = sweep(config, *options(sweep(cup()), sweep(ball(gravity=5), env=baseline)))
    assert runs(new)[0]["instruction_set"] == "baseline"
    assert_same_bits(new, sweep(config, env=baseline))
    with h5py.File(new, "r+") as file:
        file.attrs["instruction_set"] = "avx2"
    done = rollsweep("run", new.with_suffix(".yaml"), "-o", new.with_name("last.h5"),
                     "--reuse", new, env=baseline)
    assert "instruction set avx2, and this run uses baseline" in done.stderr


@pytest.mark.parametrize("new, why", [
    (cup(), "it has no sweep of the model cup"),
    (ball(gravity=[5], initial_z=2), "initial_z is 2 in the config, but 0 in the file"),
    (ball(gravity=[5], contact="free"), "contact is free in the config, but glued in the file"),
    (ball(gravity=5, also=measured("a", a=1)), "is '5' in the config, but absent"),
    (ball(gravity=5, max_steps=1), "max_steps differs"),
    (ball(gravity=[7, 8]), "none of its finished cases is among those left to compute"),
    (ball(gravity=5, also={"trajectories": {"cases": 1}}),
     "needs a trajectory; 'trajectories: {cases: 0}' asks for none")])
def test_a_run_says_why_it_took_nothing(sweep, tmp_path, new, why):
    old = sweep(ball(gravity=[5, 6]))
    done = rollsweep("run", write_config(tmp_path / "new.yaml", new), "--reuse", old, cwd=tmp_path)
    assert done.stdout.startswith(f"reused 0 cases from {old}: ") and why in done.stdout


def test_check_counts_the_cases_that_a_run_would_take(sweep, tmp_path):
    old = sweep(ball(gravity=[5, 6]))
    done = rollsweep("check", old.with_suffix(".yaml"), "--set", "gravity=[6, 7]", "--reuse", old)
    assert f"would reuse 1 case from {old}\n" in done.stdout


def test_any_names_of_any_number_of_files_leave_the_runs_readable(sweep, tmp_path):
    old = sweep(ball())
    odd = shutil.copy(old, tmp_path / 'a "b" \\ \n µ.h5')
    broken = shutil.copy(old, tmp_path / os.fsdecode(b"\xff.h5"))
    long = shutil.copy(old, tmp_path / ("x" * 250))
    new = sweep(ball(), *options(odd, broken, *[long] * 80))
    rollsweep("run", new.with_suffix(".yaml"), "-o", new, "--resume")
    first, second = runs(new)
    assert [each["file"] for each in first["reused"][:2]] == [str(odd), str(tmp_path / "?.h5")]
    assert first["reused_cases"] == 1 and "reused" not in second


def test_the_output_cannot_be_reused_under_any_name(sweep, tmp_path):
    old = sweep(ball())
    before = old.read_bytes()
    (tmp_path / "soft.h5").symlink_to(old)
    os.link(old, tmp_path / "hard.h5")
    partial = shutil.copy(old, f"{old}.rollsweep-partial")
    for name in (old, tmp_path / "soft.h5", tmp_path / "hard.h5", partial):
        done = rollsweep("run", old.with_suffix(".yaml"), "-o", old, "--overwrite",
                         "--reuse", name, expect=2)
        assert f"cannot reuse {name}: it is" in done.stderr
    assert old.read_bytes() == before and os.path.getsize(partial) == len(before)


def test_what_is_no_sound_results_file_is_refused(sweep, refusal, tmp_path):
    assert "No such file" in refusal(ball(), "--reuse", tmp_path / "missing.h5")
    assert "not HDF5" in refusal(ball(), "--reuse", tmp_path / "bad.yaml")
    assert "its own --reuse" in refusal(ball(), "--reuse", "a.h5", "b.h5")
    old = sweep(ball(gravity=[5, 6]))
    with h5py.File(old, "r+") as file:
        file["ball/status"][1] = 99
    assert "damaged" in refusal(ball(gravity=5), "--reuse", old)
    with h5py.File(old, "r+") as file:
        file["ball"].move("gravity", "wind")
        file["ball"].attrs["axes"] = "wind"
    assert "the axis 'wind'" in refusal(ball(), "--reuse", old)


def test_reduced_sweeps_are_refused_unless_others_can_be_compared(sweep, reuse, refusal):
    reduced = ball(also={"sample": {**SAMPLE, "count": 3, "reduce": "on"}})
    assert "of the config has 'reduce: on'" in refusal(reduced, "--reuse", sweep(ball()))
    mixed = sweep({"sweeps": {"many": reduced, "cup": cup()}})
    assert "'many' of that file has 'reduce: on'" in refusal(ball(), "--reuse", mixed)
    counts, said = reuse({"sweeps": {"many": reduced, "cup": cup()}}, mixed)
    assert counts == [1] and "only in part: sweep 'many'" in said


def test_python_takes_a_path_or_several(sweep, tmp_path):
    shutil.copy(sweep(ball(gravity=5)), tmp_path / "--five.h5")
    script = f"""import pathlib, rollsweep
config, six = {ball(gravity=[5, 6, 7])!r}, pathlib.Path({str(sweep(ball(gravity=6)))!r})
rollsweep.run(config, "one.h5", reuse="--five.h5")
rollsweep.run(config, "two.h5", reuse=("--five.h5", six))"""
    subprocess.run([sys.executable, "-B", "-c", script], cwd=tmp_path, check=True,
                   env=environment(PYTHONPATH=str(ROOT / "analysis"), ROLLSWEEP=str(BINARY)))
    assert [runs(tmp_path / name)[0]["reused_cases"] for name in ("one.h5", "two.h5")] == [1, 2]
