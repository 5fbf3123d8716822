"""Tables as programs and people save them give the clean table's cases, or the real cause."""

import io
import math
import os
import random
import re
import threading
from decimal import Decimal

import numpy as np
import pandas
import pytest
import yaml

from rollsweep import cli
from support import assert_same_bits, read, rollsweep, write_config

FRAME = pandas.DataFrame({"ball_radius": [0.5, 2, 1.25], "initial_u1": [-1.125, 0.1, 3]})


def config(model="ball", ignore=None):
    return {"model": model, "parameters": {"duration": 0.05},
            "sample": {"table": "t.csv", **({"ignore": ignore} if ignore else {})}}


@pytest.fixture
def table(tmp_path):
    def write(content, **how):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return config(**how)

    return write


@pytest.fixture
def load(tmp_path, table):
    """Runs a table, and gives the datasets and the warnings."""

    def run(content, **how):
        path = write_config(tmp_path / "c.yaml", table(content, **how))
        done = rollsweep("run", path, "-o", tmp_path / "c.h5", "--overwrite")
        warnings = [line for line in done.stderr.splitlines() if "t.csv" in line]
        return read(tmp_path / "c.h5", how.get("model", "ball")), "\n".join(warnings)

    return run


def savetxt(header="ball_radius initial_u1", **options):
    text = io.StringIO()
    np.savetxt(text, FRAME.to_numpy(), header=header, **options)
    return text.getvalue()


def with_units(*units, scale=1):
    frame = FRAME * [scale, 1]
    return frame.set_axis(pandas.MultiIndex.from_arrays([FRAME.columns, units]), axis=1)


NOTED = FRAME.assign(remark=["low gravity, 2nd try", None, "see #3"])
LABELLED = FRAME.assign(label=["A", "#2", "3"])[["label", *FRAME.columns]]
SAVED = {
    "clean": (FRAME.to_csv(index=False), None),
    "index": (FRAME.to_csv(), "index in column 1"),
    "index-filtered": (FRAME.set_axis([7, 3, 40]).to_csv(sep=";", decimal=","), "index"),
    "index-of-floats": (FRAME.set_axis([0., 1., 2.]).to_csv(), "index"),
    "index-of-labels": (FRAME.set_axis(["a", "b", "c"]).to_csv(), "index"),
    "index-twice": (pandas.read_csv(io.StringIO(FRAME.to_csv())).to_csv(), "index in column 2"),
    "index-spaces": (NOTED.to_csv(sep=" "), "index"),
    "index-printed": (FRAME.to_string(), "index"),
    "printed": (FRAME.to_string(index=False), None),
    "row-names": ('"ball_radius" "initial_u1"\n"1" 0.5 -1.125\n"2" 2 0.1\n"3" 1.25 3\n', "index"),
    "savetxt": (savetxt(), None),
    "savetxt-percent": (savetxt(comments="% ", fmt="%12.5f"), None),
    "savetxt-bare": (savetxt(comments="", fmt="%g"), None),
    "savetxt-commas": (savetxt("ball_radius, initial_u1", delimiter=",", comments="%"), None),
    "savetxt-tabs": (savetxt(delimiter="\t"), None),
    "savetxt-titles": (savetxt("Sweep of gravity and duration\n2026 10\n\nball_radius initial_u1\n"
                               "gravity as on Earth", footer="the end"), "2 comments"),
    "savetxt-units": (savetxt("ball_radius initial_u1\nm rad/s"), "row 2 is read as units"),
    "savetxt-brackets": (savetxt("ball_radius (m) initial_u1[rad s^-1]"), None),
    "units": (with_units("m", "rad/s").to_csv(index=False), "row 2 is read as units"),
    "units-mm": (with_units("[mm]", "", scale=1000).to_csv(), "ball_radius from mm to m"),
    "remarks": (NOTED.to_csv(index=False), "'remark'"),
    "labels": (LABELLED.to_csv(index=False), "'label'"),
    "titles": ("Gravity study\n\n" + NOTED.to_csv(index=False), "'remark'"),
    "title-with-unit": ("All in mm\n" + FRAME.to_csv(index=False), "mentions the unit mm"),
    "run-on": ("ball_radius initial_u1 note\n0.5 -1.125 run 2 of 3\n2 0.1\n1.25 3 ok\n", "'note'"),
    "unnamed-remark": ("ball_radius,initial_u1\n0.5,-1.125,a, 1\n2,0.1\n1.25,3\n", "column 3"),
    "commented-out": ("ball_radius,initial_u1\n0.5,-1.125\n#9,9\n2,0.1\n1.25,3\n", "from row 3"),
    "empty-row": (FRAME.reindex([0, 9, 1, 2, 9]).to_csv(index=False), "1 empty row, from row 3"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_table_gives_the_clean_tables_cases(load, name):
    content, warning = SAVED[name]
    found, warnings = load(content)
    for column in FRAME:
        assert found[column].tolist() == FRAME[column].tolist()
    assert warning in warnings if warning else not warnings


@pytest.mark.parametrize("content, name, values", [
    ("# gravity\n1.625\n2\n", "gravity", [1.625, 2]),
    ('"# gravity",ball_mass\n3,1\n', "gravity", [3]),
    ("(1)\ngravity\n3\n", "gravity", [3]),
    ("pi\ngravity\n3\n", "gravity", [3]),
    ("#,gravity\n1,3\n", "gravity", [3]),
    ("label,kinematics\nA,exact\ngravity,arc_length\n", "kinematics", [b"exact", b"arc_length"]),
    ("gravity\n1\n\n2\n\n", "gravity", [1, 2]),
    ("initial_q1 (deg)\n90\n-180\n", "initial_q1", [math.pi / 2, -math.pi]),
    ("initial_q1;gravity\n\u00b0;m/s\u00b2\n90;1\n".encode("cp1252"), "initial_q1", [math.pi / 2]),
    ("shake_omega [Hz]\n0.5\n", "shake_omega", [math.pi]),
    ("initial_u1\nrpm\n60\n", "initial_u1", [2 * math.pi]),
    ("observer_x,ball_mass\n%,g\n50,1\n", "observer_x", [0.5]),
    ("observer_x,ball_mass,kinematics\n1,g,-\n0,7,exact\n", "ball_mass", [0.007]),
    ("observer_x,observer_y\n1,1\n0,0\n", "observer_x", [1, 0]),
    ("mm,g\nball_radius,ball_mass\n5,7\n", "ball_radius", [0.005]),
    ("# ball_radius ball_damping\n# cm [N m s]\n5 7\n", "ball_radius", [0.05]),
    ("street_frequency (rad/m)\n0.2\n", "street_frequency", [0.2]),
])
def test_more_tables(load, content, name, values):
    assert load(content)[0][name].tolist() == values


@pytest.mark.parametrize("unit, power", [("km", 3), ("mm", -3), ("\u00b5m", -6), ("nm", -9)])
def test_a_converted_value_has_the_bits_of_one_typed_in_si(load, unit, power):
    rng = random.Random(power)
    typed = [Decimal(rng.randrange(-10**6, 10**6)).scaleb(rng.randrange(-12, -3))
             for _ in range(99)]
    found, _ = load("\n".join(["initial_x", unit, *map(str, typed)]))
    assert found["initial_x"].tolist() == [float(value.scaleb(power)) for value in typed]


@pytest.mark.parametrize("content, row, cause", [
    ("gravity,weight\n1,2\n3,n/a\n4,n/a\n", 1, "'weight' holds numbers"),
    ("# gravity id\n1 2\n", 1, 'ignore: ["id"]'),
    ("gravity,work\n1,2\n", 1, "'work' holds numbers"),
    ("gravity,kinematcs\n1,exact\n", 1, "did you mean 'kinematics'?"),
    ("gravity,Integrator name\n1,native\n", 1, "much like a parameter"),
    ("gravity,ball_radius_mm\n1,2\n", 1, "did you mean 'ball_radius'?"),
    ("sweep,case,gravity,status,wieght\nball,0,1,ok,2\n", 1, "'wieght' holds numbers"),
    ("case,status,radius,initial_u1\n1,planned,0.5,2\n2,done,1.5,3\n", 1, "mean 'ball_radius'?"),
    ("case,status,radius,initial_u1\n1,ok,0.5,2\n", 1, "mean 'ball_radius'?"),
    ("sweep,case,status,radius,initial_u1\na,1,planned,0.5,2\n", 1, "mean 'ball_radius'?"),
    ("sweep,case,radius,initial_u1,status\na,1,0.5,2,ok\n", 1, "mean 'ball_radius'?"),
    ("sweep,case,gravity,status,radius\na,1,2,ok,1\na,2,3,done,1\n", 3, "'done' is no status"),
    *((f"gravity;radius_of_ball\n1;{cell}\n", 1, "'radius_of_ball' holds numbers")
      for cell in ["5 mm", "5mm", "0,5\u00a0cm", "-1e-3 m s^-1", "2in", "3 yd", "30\u00b0", "5%"]),
    ("gravity,,ball_mass\n1,5 mm,3\n", 2, "no name"),
    ("label,remark\na,b\n", 1, "names no parameter"),
    (",gravity\n0.5,1\n", 2, "no index of whole numbers"),
    ("gravity,,ball_mass\n1,2,3\n", 2, "no name"),
    ("gravity ball_mass\n1 2 3\n", 2, "no name"),
    ("gravity,note\n1,a\n9,81\n2,b\n", 3, "decimal comma"),
    ("label,gravity,note\nrun,1,9.8,ok\n", 2, "needs quotes"),
    ("label gravity note\nrun 2 9.8 ok\n", 2, "4 cells and the header 3"),
    ("gravity ball_mass id\n1 2 3\n1 4\n", 3, "2 cells and the header 3"),
    (savetxt("ball_radius,initial_u1"), 2, "separated by commas, but this row by spaces"),
    (savetxt(delimiter=","), 2, "separated by spaces, but this row by commas"),
    (",gravity\n0,1\n# 1,2\n", 3, "may be a comment"),
    ("ball_radius,gravity\nft,m/s^2\n1,2\n", 2, "'ball_radius': the unit must be m"),
    ("ft,m/s^2\nball_radius,gravity\n1,2\n", 1, "not 'ft'"),
    ("ball_radius\nfurlong\n1\n", 2, "the unit must be m"),
    ("# ball_radius ball_mass\n# ft lb\n1 2\n", 2, "not 'ft'"),
    ("ball_radius,gravity\n# units: mm, m/s^2\n1,2\n", 2, "not 'units: mm'"),
    ("ball_radius,ball_mass\n# mm kg\n1,2\n", 2, "mentions the unit mm"),
    ("ball_radius,ball_mass\n# lengths in mm\n1,2\n", 2, "mentions the unit mm"),
    ("shake_acceleration\ng\n1\n", 2, "must be m/s^2"),
    ("ball_radius\nMm\n1\n", 2, "not 'Mm'"),
    ("ball_radius (m)\nmm\n1\n", 2, "another unit"),
    ("ball_radius\nm\nmm\n1\n", 3, "second row of units"),
    ("ball_radius\n1\nmm\n1\n", 3, "'mm' is not a finite number"),
    ("observer_x ball_radius\nmm\n1 1\n", 2, "1 unit for 2 columns"),
    ("ball_radius,ball_mass\nmm,2\n1,1\n", 2, "row of units"),
    ("ball_radius\nmm\n-5\n", 3, "-5 mm is out of range"),
    (pandas.DataFrame({"gravity": [1, None, 2]}).to_csv(index=False), 3, "gravity has no value"),
    ('gravity\n""\n1\n', 2, "gravity has no value"),
    ('gravity\n1\n""', 3, "gravity has no value"),
    ("gravity\nn/a\n1\n", 2, "missing value"),
    ("gravity\n#N/A\n1\n", 2, "missing value"),
    ("gravity\n1\n#####\n", 3, "missing value"),
    ("gravity\n1\nsee a/b\n", 3, "not a finite number"),
    ("gravity\n1\n9.8 m/s^2\n", 3, "not a finite number"),
    (FRAME.to_html(), 1, "HTML"),
    ("\n<!DOCTYPE html>\n<p>\ngravity\n</p>\n", 2, "HTML"),
    (FRAME.to_json(), 1, "JSON"),
])
def test_a_doubtful_table_gets_its_real_cause(refusal, table, content, row, cause):
    message = refusal(table(content))
    assert f"t.csv: row {row}: " in message and cause in message and "a date" not in message


@pytest.mark.parametrize("label", ["2b", "3rd", "1 more try", "2026-10-01", "12:30", "run 5 mm"])
def test_a_label_may_start_with_a_digit(load, label):
    assert "'label'" in load(f"gravity,label\n1,{label}\n")[1]


def test_ones_own_statuses_are_labels(load):
    warnings = load("sweep,case,status,gravity\na,b,planned,2\n")[1]
    assert "'sweep', 'case', 'status'" in warnings and "export" not in warnings


@pytest.mark.parametrize("content, row", [
    ("ball_radius\n\n0.5\n1.5\n", 2), ("ball_radius,gravity\n,\n0.5,1\n", 2),
    ("ball_radius\n\nm\n\n0.5\n", 4)])
def test_an_empty_first_row_gets_a_warning(load, content, row):
    assert f"1 empty row, from row {row}" in load(content)[1]


@pytest.mark.parametrize("name", ["long " * 40 + "(K)", "x" + "\u7403" * 200, 'a "b"\n\\c'])
def test_the_suggested_ignore_works(refusal, table, load, name):
    content = pandas.DataFrame({"gravity": [1], name: [2]}).to_csv(index=False)
    message = refusal(table(content))
    assert ("\u2026' holds numbers" in message) == (len(name) > 80)
    (suggested,) = yaml.safe_load(re.search(r"ignore: (.*) in the sample", message)[1])
    assert suggested == name or len(name.encode()) > 255 and suggested.endswith("\u2026")
    for listed in suggested, name:
        assert not load(content, ignore=[listed])[1]


def test_ignore_skips_any_column_without_a_warning(load):
    content = "ID,Mass (lb),gravity,kinematic,ball_mass\n7,2,1.5,x,-1\n"
    found, warnings = load(content, ignore=["id", "mass", "kinematic", "Ball Mass"])
    assert found["gravity"].tolist() == [1.5] and "ball_mass" not in found and not warnings
    assert "no column 'di'" in load("gravity\n1\n", ignore="di")[1]


@pytest.mark.parametrize("sample, cause", [
    ("{table: t.csv, ignore: {id: 1}}", "must list names"),
    ("{table: t.csv, ignore: [[id]]}", "must list names"),
    ("{table: t.csv, ignore: [gravity]}", "not ignored"),
    ("{method: latin, count: 2, ranges: {gravity: {from: 0, to: 1}}, ignore: [a]}", "no 'table'"),
])
def test_a_bad_ignore(refusal, table, sample, cause):
    table("gravity\n1\n")
    assert cause in refusal(f"model: ball\nsample: {sample}")


def test_a_table_from_a_pipe(sweep, table, tmp_path):
    clean = sweep(table(FRAME.to_csv(index=False)))
    (tmp_path / "t.csv").unlink()
    os.mkfifo(tmp_path / "t.csv")
    threading.Thread(target=table, args=[savetxt()], daemon=True).start()
    assert_same_bits(clean, sweep(config()))


SWEEPS = {
    "ball": {"model": "ball", "parameters": {
        "duration": 0.05, "kinematics": ["exact", "arc_length"], "lyapunov": ["on", "off"],
        "ball_radius_ratio": [0.125, 2], "max_steps": [1000, 1000000]},
        "sample": {"method": "sobol", "count": 3, "ranges": {"initial_u1": {"from": 1, "to": 5}}}},
    "cup": {"model": "cup", "parameters": {"duration": 0.05, "restitution": [1 / 3, 1]},
            "sample": {"method": "latin", "count": 4,
                       "ranges": {"initial_die_vx": {"from": -50, "to": 50}}}},
}


def export(path, *options):
    output = path.with_name("export.csv")
    assert cli.main(["export", str(path), "-o", str(output), *options]) == 0
    return output.read_text()


@pytest.mark.parametrize("model", SWEEPS)
def test_an_export_runs_again_to_the_same_bits(sweep, load, model):
    path = sweep({"sweeps": SWEEPS})
    both = pandas.read_csv(io.StringIO(export(path)), dtype=str)
    for content in export(path, "--sweep", model), both[both.sweep == model].to_csv():
        found, warnings = load(content, model=model)
        assert "is an export" in warnings
        for name, values in read(path, model).items():
            assert values.ndim == 1 or values.tobytes() == found[name].tobytes(), name


def test_an_export_with_another_models_cases_says_so(sweep, refusal, table):
    path = sweep({"sweeps": SWEEPS})
    assert "is a case of the cup" in refusal(table(export(path)))
    assert "--sweep" in refusal(table(export(path), model="cup"))
