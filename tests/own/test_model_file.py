"""Model files as they are read: their tables, and their mistakes. Nothing is compiled here."""

import re

import pytest

from support import rollsweep

SPRING = """\
name: spring
parameters:
  mass: {default: 2, unit: kg, min: 0.1, max: 10, help: the <b>mass</b> "m"}
  stiffness: 8
states:
  x: {initial: 0.5, unit: m}
  v: rate * π / 4
let:
  force: -stiffness * x
  rate: sqrt(stiffness / mass)
rates:
  x: v
  v: force / mass
"""


def described(tmp_path, text):
    (tmp_path / "model.yaml").write_text(text)
    lines = rollsweep("describe", tmp_path / "model.yaml").stdout.splitlines()
    return [re.split(r"\s{2,}", line.strip()) for line in lines if line]


def test_describe_lists_what_follows_from_the_file(tmp_path):
    rows = described(tmp_path, SPRING + "outputs: {pull: {formula: force, unit: N}}\n"
                                        "events: {turn: {when: v, stop: false}}")
    assert ["mass", "kg", "2", "from 0.1 to 10", 'the <b>mass</b> "m"'] in rows
    defaults = {row[0]: row[2] for row in rows if len(row) == 5}
    assert defaults["initial_v"] == "(sqrt(stiffness / mass)) * π / 4"
    assert (defaults["duration"], defaults["step_max"]) == ("10", "duration / 100")
    assert [row[0] for row in rows if len(row) == 3][1:] == [
        "steps", "lyapunov_exponent", "predictable_time", "final_time", "final_x", "final_v",
        "pull_min", "pull_max", "turn_count", "turn_time"]
    assert [row[0] for row in rows if len(row) == 4][1:] == ["time", "x", "v", "pull"]


def test_a_long_chain_of_lets_in_any_order(tmp_path):
    lets = "".join(f"  a{i}: a{i - 1} + x\n" for i in range(5000, 0, -1))
    rows = described(tmp_path, f"states: {{x: 1}}\nrates: {{x: a5000}}\nlet:\n{lets}  a0: t")
    assert rows[0][0].startswith("model: ")


def states(count):
    return "".join(f"{key}:\n" + "".join(f"  s{i}: 1\n" for i in range(count))
                   for key in ("states", "rates"))


@pytest.mark.parametrize("old, new, told", [
    ("-stiffness * x", "-stifness * x",
     ":9: column 11: force: unknown name 'stifness'; did you mean 'stiffness'?"),
    ("  x: v\n", "", ":6: x: the state x has no rate"),
    ("  x: v\n", "  x: v\n  w: 1\n", ":13: w: 'w' is no state"),
    ("stiffness / mass)", "force + other)\n  other: 2 * rate",
     "the formulas form a cycle: rate needs other, which needs rate"),
    ("  stiffness: 8", "  stiffness: 8\n  x: 1", "both a parameter and a state"),
    ("  stiffness: 8", "  stiffness: 8\n  final_x: 1", "and the final value of x"),
    ("  stiffness: 8", "  stiffness: 8\n  initial_v: 1", "and the initial value of v"),
    *[("  stiffness: 8", f"  stiffness: 8\n  {name}: 1", f":5: {name}: '{name}' ")
      for name in "duration time status case frame t sin pi steps energy_error_max".split()],
    ("  stiffness: 8", "  stiffness: 8\n  a*/b: 1", ":5: 'a*/b' cannot be a name"),
    ("  stiffness: 8", "  stiffness: 8\n  duration: 20", "give its value in the config"),
    ("default: 2", "default: 20", ":3: mass: 20 is not allowed; it must be from 0.1 to 10"),
    ("default: 2, ", "", ":3: mass lacks 'default'"),
    ("min: 0.1", "min: 11", "'min' is above 'max'"),
    ("unit: m}", "unit: m, scale: 0}", "a scale must be above 0"),
    ("unit: m}", "units: m}", "did you mean 'unit'?"),
    ("rate * π / 4", "2 * x", ":7: column 10: v: this cannot depend on x, only on parameters"),
    ("force / mass", "force / time", "the time is t"),
    ("force / mass", "integrator", "a choice"),
    ("force / mass", "max(x)", "reduces a trajectory"),
    ("force / mass", "", ":13: v needs a single value"),
    ("name: spring", "name: a/b", ":1: 'a/b' cannot name a sweep"),
    ("name: spring", "model: ball", "this is a config"),
    ("name: spring", "events: {hit: {when: x < 0}}", "for a < b, write a - b"),
    ("name: spring", "events: {hit: {when: mass}}", "must depend on a state or on t"),
    ("name: spring", "events: {hit: {when: x, set: {mass: 1}}}", "'mass' is no state"),
    ("name: spring", "events: {hit: {when: x, stop: maybe}}", "true or false"),
    ("name: spring", "mass_matrix: {v: {w: 1}}", "'w' is no state"),
    ("name: spring", "energy: {power: 1}", "'kinetic' or 'potential'"),
    ("name: spring", "energy: {kinetic: 1}\noutputs: {work: x}", "a name in the results file"),
    (SPRING, states(257), "the limit is 256"),
    (SPRING, "parameters: {a: 1}", "needs 'states'"),
    (SPRING, "", ":1: the model is empty"),
], ids=lambda text: text[:30])
def test_a_mistake_gets_one_line_before_any_work(tmp_path, old, new, told):
    (tmp_path / "model.yaml").write_text(SPRING.replace(old, new))
    (tmp_path / "a.yaml").write_text("model: model.yaml")
    for words in [("run", "a.yaml"), ("describe", "model.yaml")]:
        (line,) = rollsweep(*words, cwd=tmp_path, expect=2).stderr.splitlines()
        assert re.match(r"rollsweep: model.yaml:\d+: ", line) and told in line
    assert len(list(tmp_path.iterdir())) == 2


def test_a_model_file_that_is_run_as_a_config_is_called_that(tmp_path):
    (tmp_path / "model.yaml").write_text(SPRING)
    for command in ["run", "check"]:
        told = rollsweep(command, "model.yaml", cwd=tmp_path, expect=2).stderr
        assert "model.yaml:1: this is a model, not a config" in told


def test_a_file_name_that_cannot_name_a_sweep_asks_for_a_name(tmp_path):
    (model := tmp_path / "spring (copy).yaml").write_text(SPRING.replace("name: spring", ""))
    assert "add a line such as 'name: " in rollsweep("describe", model, expect=2).stderr
    model.write_text(SPRING)
    assert rollsweep("describe", model).stdout.startswith("spring: ")


def test_a_model_file_is_found_beside_the_config_and_is_never_the_output(tmp_path):
    (tmp_path / "a.yaml").write_text("# mine\nmodel: models/spring.yaml")
    told = rollsweep("check", tmp_path / "a.yaml", expect=2).stderr
    assert f"a.yaml:2: cannot read the model file {tmp_path}/models/spring.yaml" in told
    (tmp_path / "models").mkdir()
    (model := tmp_path / "models" / "spring.yaml").write_text(SPRING)
    told = rollsweep("run", tmp_path / "a.yaml", "-o", model, "--overwrite", expect=2).stderr
    assert "choose another output" in told and model.read_text() == SPRING
