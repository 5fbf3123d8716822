"""Files with a model, status, parameter or result that the package does not know, or without one
that it does."""

import csv
import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rollsweep
from rollsweep.models import VIEWS
from support import ROOT, read

PACKAGE = ROOT / "analysis" / "rollsweep"
ONE_SLICE = ("-s", "ball_radius=1", "-s", "kinematics=arc_length")

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def without(path, *names):
    with h5py.File(shutil.copy(path, "less.h5"), "r+") as file:
        for name in names:
            del file[name]
    return "less.h5"


def test_an_unknown_model_opens_and_exports(files, plot):
    top, stored = rollsweep.open(files("strange"))["top"], read(files("strange"), "top")
    assert (top.attrs["model"], top.attrs["tip_shape"]) == ("top", "blunt")
    assert_array_equal(top.wobble, stored["wobble"])
    assert_array_equal(top.status, stored["status"])
    assert "steps" not in top
    rows = list(csv.DictReader(io.StringIO(plot("export", files("strange"), "-o", "-").out)))
    names = {1: "ok", 2: "radius_too_large", 9: "fell_over", 40: "off_table"}
    assert [row["status"] for row in rows] == [names[value] for value in stored["status"].flat]
    assert_array_equal([float(row["wobble"] or "nan") for row in rows], stored["wobble"].ravel())


def test_unknown_statuses_get_their_own_marks(files, draw):
    picture = draw("map", files("strange"), "-r", "wobble", *ONE_SLICE)
    stored = read(files("strange"), "top")
    status, wobble = stored["status"][..., 1, 1], stored["wobble"][..., 1, 1]
    assert_array_equal(picture.cells(), np.where(status == 1, wobble, np.nan))
    marks = {"radius too large": 2, "fell over": 9, "off table": 40}
    assert picture.legend == [*marks, "zero"]
    for name, value in marks.items():
        assert_array_equal(picture.cells(name) == 1, status == value)
    assert len({picture.parts(name)[0].cmap(0) for name in marks}) == 3


def test_an_unknown_model_has_energy_errors(files, draw):
    picture, stored = draw("energy", files("strange")), read(files("strange"), "top")
    assert "5 fell over, 4 off table" in picture.title
    assert picture.parts("histogram")[0].get_data()[0].sum() == (stored["status"] == 1).sum()


def test_a_case_of_an_unknown_model_shows_all_that_its_frames_hold(files, draw, plot, refused):
    picture = draw("case", files("strange"), "--case", 7)
    assert "stopped early: fell over" in picture.title
    frames = {name: values[0] for name, values in read(files("strange"), "top/trajectories").items()
              if values.shape[:2] == (1, 40)}
    time = frames.pop("time")
    panels = {axes.get_gid(): axes for axes in picture.panels}
    assert panels.keys() == frames.keys() and panels["tip"].get_ylabel().endswith("(m)")
    for name, values in frames.items():
        assert_array_equal([line.get_data() for line in panels[name].lines],
                           [[time, column] for column in values.reshape(40, -1).T])
    plot("case", files("strange"), "--case", 7, "--dpi", 30)
    assert "no animation" in refused("animate", files("strange"), "--case", 7)
    assert "replaying case 8 failed" in refused("case", files("strange"), "--case", 8)


@pytest.mark.parametrize("model", VIEWS)
def test_a_model_keeps_its_pictures_without_any_result(files, draw, plot, model):
    path = without(files(model), *(f"{model}/{name}" for name in read(files(model), model)
                                   if name != "status"))
    labels = [[axes.get_ylabel() for axes in draw("case", file).panels]
              for file in (path, files(model))]
    assert labels[0] == labels[1]
    for command in ("animate", "report"):
        plot(command, path, "-o", "a.html")


@pytest.mark.parametrize("model", VIEWS)
def test_a_model_names_every_quantity_that_its_pictures_need(files, draw, plot, model):
    stored = read(files(model), f"{model}/trajectories")
    spare = {name for name in stored if stored[name].ndim > 1} - {"time", *VIEWS[model].quantities}
    path = without(files(model), *(f"{model}/trajectories/{name}" for name in spare))
    assert draw("case", path).panels[0].get_gid() is None
    plot("animate", path, "-o", "a.html")
    plain = draw("case", without(files(model), f"{model}/trajectories/potential"))
    assert "kinetic" in [axes.get_gid() for axes in plain.panels]


def test_a_sweep_without_energy_errors_maps_another_result(files, draw, plot, refused):
    path = without(files("sampled"), "ball/energy_error_max", "ball/radius_ratio")
    picture, stored = draw("map", path), read(path, "ball")
    shown = stored[picture.title.split()[1]][stored["status"] == 1]
    assert_array_equal(picture.parts("values")[0].get_array(), shown)
    assert "no result energy_error_max" in refused("energy", path)
    assert "No case has one" in Path(plot("report", path).out.strip()).read_text()


def test_a_status_without_a_name_is_refused(files, refused):
    with h5py.File(shutil.copy(files("grid"), "a.h5"), "r+") as file:
        file["ball/status"][0, 0, 0, 0] = -77
    assert "holds the status -77" in refused("map", "a.h5")


def test_outside_the_models_folders_only_the_table_names_one(files):
    def names(model):
        with h5py.File(files(model)) as file:
            return {*file[model], *file[model].attrs, *file[model]["trajectories"]}

    shared = set.intersection(*map(names, VIEWS)) | {"integrator"}  # which is the solver's
    sources = [path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".js", ".css")
               and path.parent.name not in VIEWS]
    for model in VIEWS:
        # A name of one word, such as position, is also plain English unless it is in quotes.
        own = [name if "_" in name else f'(?<="){name}(?=")' for name in names(model) - shared
               if len(name) > 1]
        pattern = re.compile(rf"\b({'|'.join([model, *own])})\b")
        assert {path.relative_to(PACKAGE).as_posix() for path in sources
                if pattern.search(path.read_text())} == {"models/__init__.py"}


def test_the_report_does_without_matplotlib(files):
    code = ("import sys; from rollsweep.cli import main; "
            "sys.exit(main(sys.argv[1:]) or 'matplotlib' in sys.modules)")
    subprocess.run([sys.executable, "-c", code, "report", files("ball")], check=True,
                   env={**os.environ, "PYTHONPATH": str(PACKAGE.parent)})
