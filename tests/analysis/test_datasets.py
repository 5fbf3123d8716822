"""rollsweep.plot draws what a Dataset holds."""

import base64
import csv
import io
import json
import re
import zlib
import sys

import matplotlib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import rollsweep
from analysis.conftest import Picture
from rollsweep import InputError

ONE = {"ball_radius": 1, "kinematics": "exact"}


def inflated(text):
    return zlib.decompress(base64.b64decode(text))


@pytest.fixture
def ball(files):
    return rollsweep.open(files("grid"))["ball"]


def shown(*arguments, **keywords):
    return Picture(rollsweep.plot.map(*arguments, **keywords))


def test_a_function_draws_what_its_command_does(files, ball, draw):
    theirs = draw("map", files("grid"), "-r", "final_x", "--panels", "kinematics", "--reduce",
                  "min", "--limits", -1, 1)
    ours = shown(ball, "final_x", panels="kinematics", reduce="min", limits=(-1, 1))
    assert (ours.title, ours.legend) == (theirs.title, theirs.legend)
    assert_array_equal(ours.cells(panel=1), theirs.cells(panel=1))
    assert Picture(rollsweep.plot.energy(ball)).title == draw("energy", files("grid")).title


def test_selections_and_new_variables_are_honoured(ball):
    random = np.random.default_rng(2)
    for _ in range(4):
        part = ball.isel(street_amplitude=random.permutation(6)[:3], street_frequency=slice(1, 5),
                         ball_radius=random.integers(2)).sel(kinematics="arc_length").transpose()
        part = part.assign(final_x=2 * part.final_x, own=part.final_z + part.street_amplitude)
        for name in ("final_x", "own"):
            picture = shown(part, name, x="street_amplitude", y="street_frequency")
            assert_array_equal(picture.cells(), part[name].sortby("street_amplitude").T)
        assert "kinematics = arc_length" in picture.title


def test_masked_cases_are_marked_and_reduced_datasets_refused(ball):
    part = ball.sel(ONE)
    picture = shown(part.where(part.street_amplitude > 0), "final_x")
    assert np.isfinite(picture.cells("masked")).sum(axis=1).tolist() == [5, 0, 0, 0, 0, 0]
    for other in (ball.max("ball_radius", keep_attrs=True), ball[["final_x"]], ball.final_x,
                  ball.isel(ball_radius=[])):
        with pytest.raises(InputError):
            rollsweep.plot.map(other, "final_x")
    with pytest.raises(InputError, match="assign it to the Dataset"):
        rollsweep.plot.map(ball, ball.final_x)
    with pytest.raises(InputError, match="^bins: '0' is not"):
        rollsweep.plot.map(ball, bins=0)
    with pytest.raises(InputError, match="give where=, reduce=share or reduce=mean"):
        rollsweep.plot.map(ball, x="street_amplitude", intervals=True)


def test_cases_keep_the_numbers_that_they_have_in_the_file(ball):
    numbered = ball.assign(number=ball.status.copy(data=np.arange(120).reshape(ball.status.shape)))
    part = numbered.isel(street_amplitude=[1, 0], street_frequency=[3, 1]).sel(ball_radius=1)
    with rollsweep.plot.export(part.transpose(), "part.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert len(rows) == 8 and all(row["case"] == row["number"] for row in rows)
    worst = part.number.values.flat[np.nanargmax(part.energy_error_max)]
    assert f"case {worst} " in Picture(rollsweep.plot.case(part, frames=5)).title
    page = rollsweep.plot.report(part).read_text()
    data = json.loads(re.search('id="data">(.*?)</script>', page)[1])
    sweep = json.loads(inflated(data["sweeps"]))
    steps = [np.frombuffer(inflated(column["packed"]), np.uint8).reshape(4, -1).T.copy().view("<f4")
             .ravel() for column in sweep["cases"]["caseSteps"]]
    assert_array_equal(sweep["cases"]["firstCase"] + sum(np.ix_(*steps)), part.number)
    assert sweep["trace"]["case"] == str(int(worst))
    for other, said in [(part.isel(street_frequency=0), "does not hold case 7"),
                        (part.assign(final_x=-part.final_x), "has final_x = "),
                        (part.assign_attrs(gravity=1), "has gravity = 1 in this Dataset"),
                        (part.assign_coords(ball_radius=2), "ball_radius was changed")]:
        with pytest.raises(InputError, match=said):
            rollsweep.plot.case(other, 7)


def test_a_figure_keeps_its_style_and_leaves_matplotlib_alone(ball):
    before, had_pyplot = dict.copy(matplotlib.rcParams), "matplotlib.pyplot" in sys.modules
    ball["final_x"].attrs["long_name"] = r"cost in $\oops$"
    figure = rollsweep.plot.map(ball, "final_x", select=ONE, output="map.png", dpi=100)
    in_notebook = Image.open(io.BytesIO(figure._repr_png_()))
    assert_allclose(in_notebook.size, Image.open("map.png").size, atol=2)
    assert figure.canvas.manager is None
    assert dict.copy(matplotlib.rcParams) == before
    assert ("matplotlib.pyplot" in sys.modules) == had_pyplot
