"""Plots, tables and Datasets of users' models. Their model files are gone by then."""

import csv
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rollsweep
from rollsweep import InputError, models
from rollsweep.reading.results import ResultsFile

DECAYED = np.exp(-np.array([1, 2, 3.0]))


@pytest.fixture
def sweeps(files):
    return rollsweep.open(files("own"))


def test_a_model_called_ball_or_cup_gets_no_built_in_view(files, draw, refused):
    for sweep in ResultsFile(files("own")).sweeps.values():
        assert sweep.model in ("ball", "cup") and models.view(sweep) is models.OWN
    picture = draw("case", files("own"), "--sweep=spring", "--case=1")
    assert [axes.get_gid() for axes in picture.panels] == [
        "x", "v", "pull", "energy", "energy transferred", "energy_error"]
    time = picture.panels[0].lines[0].get_xdata()
    assert_allclose(picture.panels[0].lines[0].get_ydata(), np.cos(time), atol=0.1)
    assert picture.legend == ["first centre of 1"]
    assert picture.parts("centre")[0].get_xdata()[0] == pytest.approx(np.pi / 2, abs=0.1)
    assert "no scene to animate" in refused("animate", files("own"))
    assert "energy error of 4 ok cases" in draw("energy", files("own"), "--sweep=spring").title
    assert "energy_error_max" in draw("map", files("own"), "--sweep=spring").title


@pytest.mark.parametrize("name, first", [("decay", 1), ("trimmed", 1), ("reduced", 4)])
def test_without_energy_the_first_ok_case_stands_in(files, draw, refused, name, first):
    source = files("own"), f"--sweep={name}"
    picture = draw("case", *source)
    assert f"case {first} " in picture.title and len(picture.panels) == 2
    assert rollsweep.trajectory(files("own"), sweep=name).case == first
    for words in ("energy",), ("case", "--worst"), ("map", "-r", "energy_error_max"):
        assert "the model cup has no `energy`" in refused(*words, *source)
    picture = draw("map", *source, "-s", "max_steps=1000")
    assert f"{name}: final_y" in picture.title
    assert_allclose(picture.parts("values")[0].get_ydata(), DECAYED, rtol=1e-8)


def test_a_selection_without_energy_takes_its_first_ok_case(files, sweeps):
    figure = rollsweep.plot.case(sweeps["decay"].sel(sweep=[2, 3]), select={"sweep": 3})
    assert "case 5" in figure.texts[0].get_text()
    assert "model_text" in sweeps["decay"].attrs
    assert "model_text" not in rollsweep.trajectory(files("own"), sweep="decay").attrs


def test_not_kept_needs_neither_the_model_file_nor_the_program(sweeps, monkeypatch):
    monkeypatch.setenv("ROLLSWEEP", "/bin/false")
    for whole, part in ("decay", "trimmed"), ("decay", "reduced"), ("spring", "bare"):
        for name in set(sweeps[whole]) - set(sweeps[part]) - {"final_y", "steps"}:
            with pytest.raises(InputError, match=f"^{name} was not kept"):
                rollsweep.plot.map(sweeps[part], name)
    with pytest.raises(InputError, match="no result 'final_x' .* from: final_y$"):
        rollsweep.plot.map(sweeps["trimmed"], "final_x")


def test_the_table_has_a_parameter_called_sweep(sweeps):
    with rollsweep.plot.export(sweeps, "all.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert "model_text" not in rows[0] and {row["sweep"] for row in rows} == set(sweeps)
    assert not any(field.startswith(("=", "@")) for row in rows for field in row.values())
    rows = [row for row in rows if row["sweep"] == "decay" and row["status"] == "ok"]
    assert [row["sweep (value)"] for row in rows] == ["1", "2", "3"]
    assert_array_equal([float(row["final_y"]) for row in rows], sweeps["decay"].final_y[:, 1])


def test_units_and_help_stay_text_in_figures(sweeps):
    awkward = sweeps["spring"].final_x.units
    assert awkward.startswith(r"=A1 $\x$ \$ </script>")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        rollsweep.plot.map(sweeps["spring"], "final_x", output="map.svg")
        rollsweep.plot.case(sweeps["spring"], output="case.svg")
    for name in "map.svg", "case.svg":
        texts = ElementTree.parse(name).iterfind(".//{*}text")
        assert awkward.replace(" ", "") in "".join("".join(
            text.text or "" for text in texts).split())


def test_a_report_without_energy_counts_the_members(sweeps):
    page = rollsweep.plot.report({"reduced": sweeps["reduced"]}, "page.html").read_text()
    assert "<td>ok</td><td>12</td>" in page and "<td>step limit</td><td>12</td>" in page
    assert "has no `energy`" in page and "--sweep=reduced --case 4" in page


def test_sensitivity_finds_the_only_cause(sweeps):
    total = rollsweep.sensitivity(sweeps["saltelli"], "final_y").total
    assert total.sel(parameter="sweep") > 0.8 and total.sel(parameter="initial_kinetic") < 1e-9
