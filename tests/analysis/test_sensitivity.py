"""rollsweep.sensitivity, against functions whose indices are known."""

import re
import tracemalloc

import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal

import rollsweep
import support
from rollsweep import InputError, indices, sensitivity

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:numpy.ndarray size")

NAMES = ["initial_u2", "initial_u1", "initial_u3"]
RANGES = dict.fromkeys(NAMES, {"from": "-pi", "to": "pi"})
V1, V2, V13 = (1 + 0.1 * np.pi**4 / 5)**2 / 2, 7**2 / 8, 0.1**2 * np.pi**8 * 8 / 225
ISHIGAMI = {"first": np.array([V1, V2, 0]) / (V1 + V2 + V13),
            "total": np.array([V1 + V13, V2, V13]) / (V1 + V2 + V13)}


def config(count, seed=1, method="saltelli", **parameters):
    return {"model": "ball", "parameters": {"duration": 0.001, **parameters},
            "trajectories": {"cases": 0},
            "sample": {"method": method, "count": count, "seed": seed, "ranges": RANGES}}


def ishigami(sweep):
    x, y, z = (sweep[name] for name in NAMES)
    return np.sin(x) + 7 * np.sin(y)**2 + 0.1 * z**4 * np.sin(x)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sensitivity")
    grid = config(256, initial_x=[0, 1, 2], kinematics=["exact", "arc_length"])
    support.rollsweep("run", support.write_config(folder / "grid.yaml", grid), cwd=folder)
    return folder / "grid.h5"


@pytest.fixture
def grid(path):
    return rollsweep.open(path)["ball"]


@pytest.fixture
def line(grid):
    return grid.isel(initial_x=0, kinematics=0)


def test_ishigamis_indices(sweep):
    study = config(4096, initial_x="c / 10")  # which lies along `sample` too, but is no range
    study["sample"]["ranges"] = dict(zip("bac", RANGES.values()))
    study["measure"] = {"results": {"f": "sin(b) + 7 * sin(a)^2 + 0.1 * c^4 * sin(b)"}}
    with xarray.open_dataset(sweep(study), group="ball", engine="h5netcdf") as ball:
        found = sensitivity(ball, "f")
    assert found.parameter.values.tolist() == ["b", "a", "c"]
    for kind, true in ISHIGAMI.items():
        assert_allclose(found[kind], true, atol=0.02)
        assert (found[kind + "_high"] - found[kind + "_low"] < 0.1).all()


def test_the_intervals_cover_as_often_as_they_claim(sweep):
    path = sweep({"sweeps": {f"seed{seed}": config(128, seed) for seed in range(40)}})
    found = xarray.concat([sensitivity(ball, ishigami(ball))
                           for ball in rollsweep.open(path).values()], "seed")
    for kind, true in ISHIGAMI.items():
        covered = (found[kind + "_low"] <= true) & (true <= found[kind + "_high"])
        assert (covered.mean("seed") >= 0.95).all()


def test_an_interval_is_as_wide_as_independent_rows_make_it(line, monkeypatch):
    monkeypatch.setattr(indices, "CHUNK_ROWS", 100)
    # The total index of x is 1 here, and the spread of its estimate follows from its rows.
    found = sensitivity(line, line[NAMES[0]]).isel(parameter=0)
    a, b = line[NAMES[0]].values.reshape(-1, 5)[:, [0, -1]].T
    error = np.std(a * b) / np.var([a, b]) / np.sqrt(a.size)
    assert float(found.total_high - found.total_low) == pytest.approx(2 * 1.96 * error, rel=0.1)


def test_each_grid_point_has_its_own_indices(grid, monkeypatch):
    monkeypatch.setattr(indices, "BLOCK_VALUES", 4 * 5 * 3 * indices.RESAMPLES)
    result = (grid[NAMES[0]] + grid.initial_x * grid[NAMES[1]]).broadcast_like(grid.status)
    found = sensitivity(grid, result.transpose("sample", ...))
    assert found.total.dims == ("initial_x", "kinematics", "parameter")
    for kind in ISHIGAMI:
        assert_allclose(found[kind].sel(kinematics="arc_length"),
                        [[1, 0, 0], [0.5, 0.5, 0], [0.2, 0.8, 0]], atol=0.02)
    whole = sensitivity(grid, "final_x")
    for key in ({"initial_x": 2}, {"initial_x": [2, 0], "kinematics": "exact"}):
        xarray.testing.assert_allclose(sensitivity(grid.sel(key), "final_x"), whole.sel(key))


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_plain_xarray_gives_the_same(path, grid, engine):
    with xarray.open_dataset(path, group="ball", engine=engine) as plain:
        xarray.testing.assert_equal(sensitivity(plain, "final_x"), sensitivity(grid, "final_x"))


@pytest.mark.parametrize("offset, factor", [(1e9, 1), (0, 1e300), (-1e-295, 1e-300)])
def test_neither_offset_nor_scale_matters(line, offset, factor):
    xarray.testing.assert_allclose(sensitivity(line, offset + factor * ishigami(line)),
                                   sensitivity(line, ishigami(line)), atol=1e-6)


@pytest.mark.parametrize("value", [0, 0.1, 1e9 / 7])
def test_a_constant_has_no_indices(line, value):
    found = sensitivity(line, 0 * line.final_x + value)
    assert found.drop_vars("dropped").to_array().isnull().all()


def test_a_rare_event_still_has_intervals(line):
    found = sensitivity(line, line[NAMES[0]] > 0.99 * np.pi)
    assert found.to_array().notnull().all() and (found.total_high[1:] == 0).all()


@pytest.mark.parametrize("name, bad", [("status", 0), ("status", 4), ("final_x", np.nan),
                                       ("final_x", -np.inf)])
def test_cases_without_a_value_are_refused_or_their_rows_dropped(grid, name, bad):
    grid = grid[["status", "final_x"]].load()
    start = sensitivity(grid.isel(sample=slice(5 * 254)), "final_x")
    grid[name].values[1, 0, [-1, -3, -9]] = bad
    grid[name].values[2, 1] = bad
    with pytest.raises(InputError, match="1,283 of 7,680 cases have no value of final_x"):
        sensitivity(grid, "final_x")
    with pytest.warns(UserWarning, match="dropped 258 of 1,536 rows") as caught:
        found = sensitivity(grid, "final_x", drop=True)
    assert len(caught) == 1
    assert_array_equal(found.dropped, [[0, 0], [2, 0], [0, 256]])
    for kind in ISHIGAMI:
        assert_allclose(found[kind][1, 0], start[kind][1, 0], atol=1e-12)
        assert found[kind][2, 1].isnull().all()


def test_memory_does_not_grow_with_the_sweep(line, monkeypatch):
    monkeypatch.setattr(indices, "RESAMPLES", 10)
    values = np.broadcast_to(np.random.default_rng(1).random(5 << 14), (128, 5 << 14))
    large = xarray.Dataset({"y": (("a", "sample"), values),
                            "status": (("a", "sample"), np.broadcast_to(1, values.shape))},
                           {"sample": ("sample", np.arange(5 << 14), line["sample"].attrs)})
    monkeypatch.setattr(indices, "BLOCK_VALUES", 1 << 16)
    tracemalloc.start()
    found = sensitivity(large, "y")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 8
    assert_allclose(found.total, 1, atol=0.05)  # noise: changing anything changes everything


@pytest.mark.parametrize("ask, cause", [
    (lambda grid: (grid, "final_xx"), "did you mean final_x"),
    (lambda grid: (grid, 3), "a name, or a DataArray"),
    (lambda grid: ({"ball": grid}, "final_x"), "one sweep with its status"),
    (lambda grid: (grid[["final_x"]], "final_x"), "one sweep with its status"),
    (lambda grid: (grid.isel(sample=slice(0, None, 2)), "final_x"), "thinned or reordered"),
    (lambda grid: (grid.isel(sample=slice(12)), "final_x"), "whole rows of 5"),
    (lambda grid: (grid.isel(sample=0), "final_x"), "thinned or reordered"),
    (lambda grid: (grid.sortby(NAMES[0]), "final_x"), "thinned or reordered"),
    (lambda grid: (grid, grid.final_x.sortby(NAMES[0])), "the sweep's axes"),
    (lambda grid: (grid, grid.final_x.mean("initial_x")), "the sweep's axes"),
    (lambda grid: (grid.sel(initial_x=0), grid.final_x.sel(initial_x=1)), "the sweep's axes"),
    (lambda grid: (grid.rename(initial_x="total"), "final_x"), "need the name 'total'"),
])
def test_mistakes(grid, ask, cause):
    with pytest.raises(InputError, match=cause):
        sensitivity(*ask(grid))


def test_other_sweeps_are_refused(sweep):
    sweeps = rollsweep.open(sweep({"sweeps": {
        "method_sobol": config(5, method="sobol"), "no_sample": {"model": "ball"}}}))
    for cause, other in sweeps.items():
        with pytest.raises(InputError, match=cause.replace("_", " ")):
            sensitivity(other, "final_x")


def test_the_shipped_config_gives_what_the_docs_say(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    support.rollsweep("run", support.CONFIGS / "sensitivity.yaml")
    page, names = (support.ROOT / "docs" / "sensitivity.md").read_text(), {}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names)
    mass = names["indices"].sel(parameter="observer_mass")
    first, total = re.search(r"explains (\d+)%.*?(\d+)%", page, re.S).groups()
    assert mass.first_low < int(first) / 100 < mass.first_high
    assert mass.total_low < int(total) / 100 < mass.total_high
