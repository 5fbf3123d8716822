"""rollsweep.open, and the table that `export` writes."""

import csv
import io
import os
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest
import xarray
from numpy.testing import assert_array_equal

import rollsweep
from rollsweep import export
from rollsweep.reading import hdf5
from support import ROOT, read


@pytest.mark.parametrize("name, group", [("grid", "ball"), ("cup", "cup"), ("ensemble", "cup"),
                                         ("table", "ball")])
def test_a_finished_sweep_is_what_xarray_reads(files, name, group):
    ours = rollsweep.open(files(name))[group]
    with xarray.open_dataset(files(name), group=group, engine="h5netcdf") as theirs:
        xarray.testing.assert_equal(ours, theirs)
        assert ours.work.attrs == {"units": "J", "long_name": theirs.work.long_name}
        assert ours.attrs["gravity"] == theirs.attrs["gravity"]


def test_range_values_select_as_typed(files):
    ball, stored = rollsweep.open(files("grid"))["ball"], read(files("grid"), "ball")
    for i, amplitude in enumerate([0, 0.1, 0.2, 0.3, 0.4, 0.5]):
        for j, frequency in enumerate([0.3, 0.6, 0.9, 1.2, 1.5]):
            found = ball.sel(street_amplitude=amplitude, street_frequency=frequency,
                             kinematics="arc_length")
            assert_array_equal(found.radius_ratio, stored["radius_ratio"][i, j, :, 1])


def test_a_tolerance_is_selected_as_the_manual_says(files):
    steps = rollsweep.open(files("ratio"))["ball"].steps.sel({"tolerance": 1e-8})
    assert_array_equal(steps, read(files("ratio"), "ball")["steps"][:, :, 1])


def test_the_example_in_the_manual_runs(files, capsys):
    shutil.copy(files("grid"), "study.h5")
    section = (ROOT / "docs" / "python.md").read_text().split("## open")[1]
    exec(section.split("```python")[1].split("```")[0], {"rollsweep": rollsweep})
    worst = np.nanmax(read(files("grid"), "ball")["energy_error_max"][1])
    assert list(map(float, capsys.readouterr().out.split())) == [worst, 2]


def test_pending_cases_are_masked(files):
    ball, stored = rollsweep.open(files("partial"))["ball"], read(files("partial"), "ball")
    expected = np.where(stored["status"] == 0, np.nan, stored["energy_error_max"])
    assert (stored["energy_error_max"][stored["status"] == 0] > 0).all()
    assert_array_equal(ball.energy_error_max[::-2, [3, 0]], expected[::-2, [3, 0]])
    assert_array_equal(ball.energy_error_max, expected)


def test_only_what_is_used_is_read(files, monkeypatch):
    sizes = []
    original = hdf5.read
    monkeypatch.setattr(hdf5, "read", lambda *args: (
        values := original(*args), sizes.append(values.size))[0])
    ball = rollsweep.open(files("grid"))["ball"]
    assert "energy_error_max" in repr(ball)
    assert ball.steps.sel(street_amplitude=0.1, street_frequency=0.3).values.shape == (2, 2)
    assert max(sizes) == 6  # the longest axis


def test_a_file_that_a_writer_has_locked_is_read(files, tmp_path):
    path = shutil.copy(files("grid"), tmp_path)
    hold = "import h5py, sys; f = h5py.File(sys.argv[1], 'r+'); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", hold, path], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        with pytest.raises(OSError):
            h5py.File(path)
        assert rollsweep.open(path)["ball"].steps.max() > 0


def test_a_file_that_this_process_has_open_is_read(files):
    with h5py.File(files("grid")):
        assert rollsweep.open(files("grid"))["ball"].steps.max() > 0


def test_a_replaced_file_is_not_mixed_with_the_old_one(files):
    ball = rollsweep.open(shutil.copy(files("grid"), "a.h5"))["ball"]
    os.replace(shutil.copy(files("partial"), "b.h5"), "a.h5")
    with pytest.raises(rollsweep.InputError, match="replaced"):
        ball.steps.load()


def rows_of(plot, *arguments):
    return list(csv.DictReader(io.StringIO(plot("export", *arguments, "-o", "-").out)))


def test_export_gives_back_every_bit(files, plot, monkeypatch):
    monkeypatch.setattr(export, "ROWS_AT_ONCE", 7)
    rows, ball = rows_of(plot, files("partial")), rollsweep.open(files("partial"))["ball"]
    assert [int(row["case"]) for row in rows] == list(range(120))
    assert {row["status"] for row in rows} == {"ok", "pending", "radius_too_large", "diverged"}
    for name in [*ball.variables.keys() - {"status"}]:
        expected = ball[name].broadcast_like(ball.status).values.ravel()
        parse = str if name == "kinematics" else float
        assert_array_equal([parse(row[name] or "nan") for row in rows], expected)


def test_export_selects_by_a_choice_in_a_table(files, plot):
    rows = rows_of(plot, files("table"), "-s", "kinematics=Arc_Length", "-r", "radius")
    assert rows == [{"sweep": "ball", "case": case, "sample": case, "kinematics": "arc_length",
                     "initial_u1": speed, "status": "ok", "radius": "2"}
                    for case, speed in (("1", "2"), ("3", "4.5"))]


def test_export_tells_sweeps_apart(sweep, plot):
    path = sweep({"sweeps": {
        "a": {"model": "ball", "parameters": {"duration": 0.1, "gravity": [1, 2]}},
        "b": {"model": "ball", "parameters": {"duration": 0.2}}}})
    assert [(row["sweep"], row["gravity"], row["duration"]) for row in rows_of(plot, path)] == [
        ("a", "1", "0.1"), ("a", "2", "0.1"), ("b", "9.8", "0.2")]
