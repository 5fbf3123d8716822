"""The results file, as h5py, xarray and h5dump see it."""

import json
import shutil
import subprocess
import tarfile

import h5py
import numpy as np
import pytest
import xarray

from support import CONFIGS, ROOT, bits, read, rollsweep

GRID = {"model": "ball", "parameters": {
    "duration": 1, "street_frequency": 1, "kinematics": ["exact", "arc_length"],
    "street_amplitude": {"from": 0, "to": 0.9, "count": 31}, "ball_radius": [0.3, 0.6, 1.5],
    "tolerance": [1e-11, 1e-7]}}
BOTH = {"sweeps": {"grid": GRID, "single": {"model": "cup"}}}


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_xarray_reads_every_group(sweep, engine):
    path = sweep(BOTH)

    def load(group):
        return xarray.load_dataset(path, group=group, engine=engine)

    grid = load("grid")
    assert grid.final_x.dims == ("kinematics", "street_amplitude", "ball_radius", "tolerance")
    case = grid.sel({"kinematics": "exact", "street_amplitude": 0.09, "ball_radius": 0.6,
                     "tolerance": 1e-7})
    assert case.radius == 0.6 and case.status == 1 and grid.status.dtype == np.int8
    assert load("single").impacts.dims == ()
    assert load("grid/trajectories").orientation.dims == ("case", "frame", "wxyz")
    assert load("single/trajectories").impact_position.dims == ("case", "contact", "coordinate")
    assert load("grid/statistics").histogram.sum() == (grid.status == 1).sum()
    assert load(None).attrs["format_version"] == 1


@pytest.mark.parametrize("tool", ["h5dump", "ncdump"])
def test_the_dump_tools_read_all_of_it(sweep, tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    path = sweep({"sweeps": {"a": {**GRID, "trajectories": {"cases": 1}}, "b": {"model": "cup"}}})
    assert "energy_error_p99" in subprocess.check_output([tool, path], text=True)


def test_everything_is_labelled_and_traced(sweep):
    with h5py.File(sweep(BOTH, "--threads", 2, ranks=2)) as file:
        datasets = []
        file.visititems(lambda _, item: datasets.append(item) if hasattr(item, "shape") else None)
        assert all(item.attrs["units"] and item.attrs["long_name"] for item in datasets)
        assert json.loads(file.attrs["config"]) == BOTH
        assert (file.attrs["ranks"], file.attrs["threads"]) == (2, 2)
        assert "--threads 2" in file.attrs["command_line"] and "HDF5" in file.attrs["libraries"]
        assert file["grid"].attrs["gravity"] == 9.8 and file["grid"].attrs["integrator"] == "native"
        status = file["grid/status"]
        assert dict(zip(status.attrs["flag_meanings"].split(), status.attrs["flag_values"])) == {
            "pending": 0, "ok": 1, "radius_too_large": 2, "invalid": 3, "step_limit": 4,
            "diverged": 5, "off_curve": 6}


@pytest.mark.parametrize("config", [
    GRID,
    {"model": "ball", "parameters": {"duration": 1, "tolerance": [1e-4, 1e-12]}},
    {"model": "ball", "parameters": {
        "duration": 0.01, "initial_u1": {"from": 1, "to": 50, "count": 301},
        "initial_u2": [1, 2, 3], "initial_u3": {"from": 0, "to": 9, "count": 97}}},
], ids=["grid", "two cases", "several blocks"])
def test_statistics_agree_with_numpy(sweep, config):
    path = sweep(config)
    results, stored = read(path, "ball"), read(path, "ball/statistics")
    ok = results["status"] == 1
    errors = results["energy_error_max"][ok]
    assert stored["count"] == stored["count_ok"] == ok.sum() and stored["count_pending"] == 0
    assert stored["count_radius_too_large"] == (results["status"] == 2).sum()
    assert (stored["energy_error_min"], stored["energy_error_max"]) == (errors.min(), errors.max())
    assert stored["energy_error_mean"] == pytest.approx(errors.mean(), rel=1e-12, abs=0)
    for name, share in ("median", 0.5), ("p95", 0.95), ("p99", 0.99):
        assert stored[f"energy_error_{name}"] == pytest.approx(np.quantile(errors, share),
                                                               rel=2e-3, abs=0)
    assert stored["worst_case"] == np.nanargmax(results["energy_error_max"])
    edges = stored["histogram_edges"]
    expected = np.histogram(errors.clip(edges[0], edges[-1]), edges)[0]
    assert stored["histogram"].tolist() == expected.tolist()


def test_statistics_without_an_ok_case(sweep):
    stored = read(sweep("model: ball\nparameters: {max_steps: [1, 2]}"), "ball/statistics")
    assert (stored["count"], stored["count_step_limit"], stored["worst_case"]) == (0, 2, -1)
    assert np.isnan(stored["energy_error_median"])


@pytest.mark.parametrize("cases, indices", [(3, [0, 2, 4]), ([4, 1], [1, 4]), (1, [0]),
                                            ("ALL", [0, 1, 2, 3, 4]), (99, [0, 1, 2, 3, 4])])
def test_trajectories_belong_to_their_cases(sweep, cases, indices):
    path = sweep({"model": "ball", "trajectories": {"cases": cases, "frames": 3001},
                  "parameters": {"duration": 3, "ball_radius": [1, 2, 500, 3, 4]}}, ranks=2)
    results, frames = read(path, "ball"), read(path, "ball/trajectories")
    assert frames["case"].tolist() == indices
    np.testing.assert_allclose(frames["x"][:, -1], results["final_x"][indices], rtol=1e-12)
    for index, time in zip(indices, frames["time"]):
        np.testing.assert_allclose(time, np.nan if index == 2 else np.linspace(0, 3, 3001))


def test_a_file_of_format_1_still_opens_whole(tmp_path):
    """Holds a sampled ball sweep and a cup sweep, each with trajectories and a pending case."""
    with tarfile.open(ROOT / "tests" / "formats" / "format_1.tar.xz") as archive:
        path = tmp_path / "format_1.h5"
        path.write_bytes(archive.extractfile(path.name).read())
    assert rollsweep("status", path, "--count").stdout.split() == ["9", "11"]
    before = {name: read(path, name) for name in ("ball", "cup")}
    for name in before:
        rollsweep("replay", path, "--sweep", name, "--case", 1, "-o", tmp_path / f"{name}.h5")
        assert read(tmp_path / f"{name}.h5", name)["work"] == pytest.approx(
            before[name]["work"].flat[1], rel=1e-6)
    with h5py.File(path) as file:
        (tmp_path / "format_1.yaml").write_text(file.attrs["config"])
    rollsweep("run", "format_1.yaml", "--resume", cwd=tmp_path)
    for name, old in before.items():
        new, done = read(path, name), old["status"] != 0
        assert new["status"].all() and new["work"][done].tobytes() == old["work"][done].tobytes()
    rollsweep("run", "format_1.yaml", "-o", "today.h5", cwd=tmp_path)
    assert bits(path).keys() <= bits(tmp_path / "today.h5").keys()


def test_a_compressed_copy_can_be_read_but_not_resumed(sweep, tmp_path):
    path, packed = sweep(CONFIGS / "default_cup.yaml"), tmp_path / "packed.h5"
    subprocess.run(["h5repack", "-f", "GZIP=1", path, packed], check=True)
    assert rollsweep("status", packed).stdout == rollsweep("status", path).stdout
    done = rollsweep("run", CONFIGS / "default_cup.yaml", "-o", packed, "--resume", expect=2)
    assert "compressed" in done.stderr
