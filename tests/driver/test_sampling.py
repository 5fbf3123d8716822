"""Sampled designs and tables of cases."""

import itertools
import random

import numpy as np
import pytest
import xarray
from scipy import stats

from support import assert_same_bits, read, rollsweep

RANGES = {"initial_u1": {"from": -5, "to": 5},
          "observer_mass": {"from": 0.01, "to": 1, "scale": "log"},
          "street_harmonics": {"from": 1, "to": 3}}


def sampled(method, count=500, seed=3, **parameters):
    return {"model": "ball", "parameters": {"duration": 0.05, **parameters},
            "sample": {"method": method, "count": count, "seed": seed, "ranges": RANGES}}


def shares(path):
    found = read(path, "ball")
    return (found["initial_u1"] + 5) / 10, np.log10(found["observer_mass"]) / 2 + 1


@pytest.mark.parametrize("method", ["sobol", "latin", "random"])
def test_points_are_uniform_independent_and_follow_the_seed(sweep, method):
    path = sweep(sampled(method, 3000))
    linear, log = shares(path)
    assert min(stats.kstest(share, "uniform").pvalue for share in (linear, log)) > 0.01
    assert stats.chisquare(np.histogram2d(linear, log, 8)[0].ravel()).pvalue > 0.001
    values, counts = np.unique(read(path, "ball")["street_harmonics"], return_counts=True)
    assert values.tolist() == [1, 2, 3] and stats.chisquare(counts).pvalue > 0.001
    assert_same_bits(path, sweep(sampled(method, 3000), "--threads", 2, ranks=3))
    assert not np.any(shares(sweep(sampled(method, 3000, seed=3 + 2**32)))[0] == linear)


def test_each_stratum_of_a_latin_hypercube_holds_one_point(sweep):
    for share in shares(sweep(sampled("latin", 777))):
        assert sorted(np.floor(share * 777)) == list(range(777))


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_a_sample_multiplies_with_the_grid(sweep, engine):
    path = sweep(sampled("sobol", 8, ball_radius=[1, 2]))
    with xarray.open_dataset(path, group="ball", engine=engine) as data:
        assert data.final_x.dims == ("ball_radius", "sample")
        case = data.sel(ball_radius=2, sample=5)
        alone = {name: float(case.coords[name]) for name in [*RANGES, "ball_radius"]}
        single = sweep({"model": "ball", "parameters": {"duration": 0.05, **alone}})
        assert read(single, "ball")["final_x"] == case.final_x


@pytest.mark.parametrize("sample, cause", [
    ("{method: halton, count: 4, ranges: {gravity: {from: 0, to: 1}}}", "sobol, latin, random"),
    ("{method: sobol, count: 0, ranges: {gravity: {from: 0, to: 1}}}", "from 1 to"),
    ("{method: sobol, count: 4}", "needs 'method', 'count' and 'ranges'"),
    ("{method: latin, count: 4, ranges: {}}", "needs 1 to"),
    ("{method: latin, count: 4, ranges: {gravity: {from: -1, to: 1}}}", "at least 0"),
    ("{method: latin, count: 4, ranges: {kinematics: [exact]}}", "is a choice"),
    ("{method: latin, count: 4, ranges: {duration: {from: 1, to: 2}}}", "in one place"),
    ("{table: absent.csv}", "cannot read the table"),
    ("{table: t.csv, count: 4}", "no other key"),
])
def test_a_bad_sample(refusal, sample, cause):
    assert cause in refusal(f"model: ball\nparameters: {{duration: 1}}\nsample: {sample}")


@pytest.fixture
def table(tmp_path):
    """Writes a table, and gives a config that names it."""

    def write(content, **parameters):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return {"model": "ball", "parameters": {"duration": 0.2, **parameters},
                "sample": {"table": "t.csv"}}

    return write


def test_a_table_of_a_grids_values_gives_its_bits(sweep, table):
    amplitudes, kinds = [f"0.{i:02}" for i in range(60)], ["exact", "arc_length"]
    rows = "".join(f"{a},{k}\n" for a, k in itertools.product(amplitudes, kinds))
    listed = sweep(table("street_amplitude,kinematics\n" + rows, gravity=[5, 9]), ranks=3)
    grid = sweep({"model": "ball", "parameters": {
        "duration": 0.2, "gravity": [5, 9],
        "street_amplitude": {"from": 0, "to": 0.59, "step": 0.01}, "kinematics": kinds}})
    ours = read(listed, "ball")
    for name, values in read(grid, "ball").items():
        assert values.ndim == 1 or values.tobytes() == ours[name].tobytes(), name


def spreadsheet(rng, rows):
    """The rows, saved in a random one of the ways that spreadsheets have."""
    delimiter = rng.choice(",;\t")
    quoted = rng.random() < 0.4
    comma = (quoted or delimiter != ",") and rng.random() < 0.5
    pad, margin, tail = rng.choice(["", " "]), rng.choice([0, 0, 1]), rng.choice([0, 2])
    heading = rng.choice([str.upper, str.title, lambda name: name.replace("_", " "), str])

    def line(cells):
        cells = [f'"{cell}"' if quoted else cell for cell in cells]
        return delimiter.join([""] * margin + [pad + cell + pad for cell in cells] + [""] * tail)

    lines = rng.sample(['Runs with the 5" ball, M\u00e4rz', "sep=" + delimiter, "", "2026",
                        '"two\nlines"', delimiter * 2], rng.randrange(4))
    lines.append(line(map(heading, rows[0])))
    for row in rows[1:]:
        lines += [line(cell.replace(".", ",") if comma else cell for cell in row)]
        lines += rng.choice([[], [], [""], [delimiter * 2], ["  "]])
    end = rng.choice(["\n", "\r\n", "\r"])
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "cp1252"])
    return (end.join(lines) + rng.choice(["", end])).encode(encoding)


@pytest.mark.parametrize("seed", range(60))
def test_tables_as_spreadsheets_save_them(sweep, table, seed):
    rows = [["ball_radius", "initial_x", "kinematics"], ["0.5", "-1.125", "Exact"],
            ["2", "1.5E-03", "arc_length"]]
    found = read(sweep(table(spreadsheet(random.Random(seed), rows))), "ball")
    assert found["ball_radius"].tolist() == [0.5, 2]
    assert found["initial_x"].tolist() == [-1.125, 0.0015]
    assert found["kinematics"].tolist() == [b"exact", b"arc_length"]


@pytest.mark.parametrize("content, values", [
    ("gravity\n9,81\n1\n", [9.81, 1]),
    ("Gravity (m/s^2),ball_mass [kg]\n1.625,1\n", [1.625]),
    ("gravity;ball_mass\n1,625;1\n", [1.625]),
    ("gravity,25\n\ngravity,ball_mass\n\u00a03\u00a0,1\n\x1a", [3]),
])
def test_more_tables(sweep, table, content, values):
    assert read(sweep(table(content)), "ball")["gravity"].tolist() == values


@pytest.mark.parametrize("content, row, cause", [
    ("", 1, "header"),
    ("1,2\n3,4\n", 1, "header"),
    ("Title\ngravity,ball_raduis\n1,2\n", 2, "did you mean 'ball_radius'?"),
    ("gravity,mass\n1,2\ngravity,ball_mass\n1,2\n", 1, "unknown column 'mass'"),
    ("gravity,Gravity\n1,2\n", 1, "duplicate column"),
    ("gravity,initial_q1 (m)\n1,2\n", 1, "must be rad"),
    ("gravity,ball_mass\n\n", 1, "no case"),
    ("gravity,ball_mass\n9,81,1\n", 2, "decimal comma"),
    ("gravity,ball_mass\n1,1\n\n2\n", 4, "ball_mass has no value"),
    ("gravity,ball_mass\n,1\n", 2, "gravity has no value"),
    ("gravity,ball_mass\n1,-1\n", 2, "above 0"),
    ("gravity,ball_mass\n#DIV/0!,1\n", 2, "not a finite number"),
    ("gravity,ball_mass\n1/2/2026,1\n", 2, "may be a date"),
    ("gravity,ball_mass\n12/25,1\n", 2, "may be a date"),
    ("u1\n1\n2\n\ninitial_u1\n3\n", 1, "unknown column 'u1'"),
    ("u1,method\n1,native\n3,rk8pd\n", 1, "unknown column 'u1'"),
    ("radius\n1\n", 1, "did you mean 'ball_radius'?"),
    ("gravity,ball_mass\n50%,1\n", 2, "not a finite number"),
    ('gravity,ball_mass\n"1,234",1\n', 2, "ambiguous"),
    ("gravity;ball_mass\n1;1\n1.234;1\n", 3, "ambiguous"),
    ("gravity\tball_mass\n1,234\t1\n", 2, "ambiguous"),
    ("gravity;ball_mass\n0,5;1\n1.234;1\n", 3, "another decimal mark"),
    ("gravity;ball_mass\n1.234,5;1\n", 2, "thousands"),
    ("gravity;max_steps\n0,5;1,000\n", 2, "thousands"),
    ('gravity,ball_mass\n"1,2\n3,4\n', 2, "not closed"),
    ("gravity,ball_mass\n1,2\ngravity,ball_mass\n", 3, "not a finite number"),
    ("PK\3\4", 1, "workbook"),
])
def test_a_doubtful_table_gets_row_and_cause(refusal, table, content, row, cause):
    message = refusal(table(content))
    assert f"t.csv: row {row}: " in message and cause in message


def test_a_table_over_the_limit(refusal, table, tmp_path):
    config = table("gravity\n1\n")
    with open(tmp_path / "t.csv", "ab") as file:
        file.truncate(2**30 + 1)
    assert "1 GB" in refusal(config)


def test_the_output_holds_the_table(sweep, table, tmp_path):
    path = sweep(table("gravity,kinematics\n1,exact\n2,arc_length\n"))
    resume = ("run", path.with_suffix(".yaml"), "-o", path, "--resume")
    table("Gravity;Kinematics\n1,0;EXACT\n2;arc_length\n")
    rollsweep(*resume)
    table("gravity,kinematics\n1,exact\n3,arc_length\n")
    assert "value 2 of gravity in the sample's table is 3" in rollsweep(*resume, expect=2).stderr

    (tmp_path / "t.csv").unlink()
    rollsweep("replay", path, "--case", 1, "-o", tmp_path / "one.h5")
    assert read(tmp_path / "one.h5", "ball")["final_x"] == read(path, "ball")["final_x"][1]


@pytest.mark.parametrize("method", ["sobol", "latin", "random"])
def test_a_sample_has_the_same_bits_across_a_resume(sweep, forget, method):
    whole, resumed = sweep(sampled(method)), sweep(sampled(method))
    forget(resumed, "ball", seed=1)
    rollsweep("run", resumed.with_suffix(".yaml"), "-o", resumed, "--resume", "--threads", 3)
    assert_same_bits(whole, resumed)
