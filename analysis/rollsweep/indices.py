"""Sobol indices from a Saltelli design."""

from __future__ import annotations

import itertools
import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from .messages import InputError
from .reading.absent import choose_stored
from .reading.study import SAMPLE, Study
from .reading.variables import OK, Array

if TYPE_CHECKING:
    import xarray

RESAMPLES = 1000
LEVEL = 0.95
CHUNK_ROWS = 2048
BLOCK_VALUES = 1 << 20

KINDS = {"first": "first-order Sobol index", "total": "total Sobol index"}
BOUNDS = {"": "{}", "_low": "{}, lower end of the 95% interval",
          "_high": "{}, upper end of the 95% interval"}

Block = dict[str, slice]


@dataclass
class Design:
    """A row is a point A, then A with each range in turn taken from a point B, then B."""

    ranges: list[str]
    values: xarray.DataArray
    status: xarray.DataArray

    @property
    def width(self) -> int:
        return len(self.ranges) + 2

    @property
    def rows(self) -> int:
        return self.status.sizes[SAMPLE] // self.width

    @property
    def grid(self) -> dict[str, int]:
        return {str(axis): size for axis, size in self.status.sizes.items() if axis != SAMPLE}

    def blocks(self) -> Iterator[Block]:
        """Parts of the grid, each small enough to work on at once."""
        room = BLOCK_VALUES // (self.width * max(min(self.rows, CHUNK_ROWS), 3 * RESAMPLES))
        parts: list[list[slice]] = []
        for size in reversed(self.grid.values()):
            step = max(1, min(size, room))
            room //= step
            parts.insert(0, [slice(start, start + step) for start in range(0, size, step)])
        return (dict(zip(self.grid, key)) for key in itertools.product(*parts))

    def chunks(self, block: Block) -> Iterator[Array]:
        """Values by grid point, row and place in the row. They are NaN where a case has none."""
        count = -(-self.rows // CHUNK_ROWS)
        edges = [self.rows * chunk // count * self.width for chunk in range(count + 1)]
        for start, stop in zip(edges, edges[1:]):
            key = {**block, SAMPLE: slice(start, stop)}
            ok = self._read(self.status, key) == OK  # first, since a run may be writing
            values = self._read(self.values, key).astype(float)
            values[~(ok & np.isfinite(values))] = np.nan
            yield values.reshape(-1, (stop - start) // self.width, self.width)

    def _read(self, array: xarray.DataArray, key: Block) -> Array:
        order = [array.dims.index(axis) for axis in (*self.grid, SAMPLE)]
        return np.asarray(array.variable.isel(key).values).transpose(order)


def saltelli_ranges(sweep: xarray.Dataset) -> list[str]:
    about = sweep[SAMPLE].attrs if SAMPLE in sweep.coords else {}
    if about.get("method") != "saltelli":
        found = (f"its sample has method {about['method']}" if "method" in about
                 else "its `sample` has no attribute `method`" if SAMPLE in sweep.dims
                 else "its sample was reduced" if Study(sweep.attrs.get("study", "")).is_reduced
                 else "it has no sample")
        raise InputError(f"sensitivity needs a sweep with `method: saltelli`, but {found}")
    ranges = str(about["ranges"]).split()
    points, width = sweep[SAMPLE].values, len(ranges) + 2
    if not points.size or points.size % width or (points != np.arange(points.size)).any():
        raise InputError("`sample` was thinned or reordered; sensitivity needs its points in "
                         f"order from 0, in whole rows of {width}")
    return ranges


def _values(sweep: xarray.Dataset, result: str | xarray.DataArray) -> xarray.DataArray:
    import xarray

    if isinstance(result, str):
        names = [str(name) for name in sweep.data_vars if name != "status"]
        source = str(sweep.attrs.get("model", "")), Study(sweep.attrs.get("study", ""))
        result = sweep[choose_stored(result, names, "result", [source])]
    if not isinstance(result, xarray.DataArray) or result.dtype.kind not in "biuf":
        raise InputError("the result must be a name, or a DataArray of real numbers")
    status = sweep["status"]
    shared = [name for name in status.coords if name in result.coords
              and (name in status.dims or not status[name].dims)]
    if dict(result.sizes) != dict(status.sizes) or not all(
            np.array_equal(result[name], status[name]) for name in shared):
        raise InputError("the result must have the sweep's axes, with the same values: "
                         "select on the sweep, and compute the result from that")
    return result


def _design(sweep: xarray.Dataset, result: str | xarray.DataArray) -> Design:
    import xarray

    if not isinstance(sweep, xarray.Dataset) or "status" not in sweep:
        raise InputError("sensitivity takes one sweep with its status, as in "
                         "sensitivity(sweeps[NAME], RESULT)")
    return Design(saltelli_ranges(sweep), _values(sweep, result), sweep["status"])


def _require_values(design: Design, name: str) -> None:
    missing = sum(int(np.isnan(chunk).sum())
                  for block in design.blocks() for chunk in design.chunks(block))
    if missing:
        raise InputError(f"{missing:,} of {design.status.size:,} cases have no value of {name}: "
                         "they are pending, not ok, or not finite; drop=True leaves out their rows")


def _centre_and_scale(design: Design, block: Block) -> tuple[Array, Array]:
    """For each grid point, a typical value and the largest binary exponent. Sums of squares around
    the first lose no digits to an offset, and scaled by the second they cannot overflow."""
    centre: Any = np.nan
    largest: Any = 0.0
    for chunk in design.chunks(block):
        whole = np.where(np.isnan(chunk).any(axis=2, keepdims=True), np.nan, chunk)
        centre = np.where(np.isnan(centre), _quantile(whole[..., 0], 0.5), centre)
        largest = np.fmax(largest, np.fmax.reduce(np.abs(whole), axis=(1, 2)))
    return centre[:, None, None], np.frexp(largest)[1][:, None, None]


def _quantile(values: Array, share: float) -> Array:
    """Along axis 1, the nearest value among those that are not NaN, or NaN without any."""
    last = np.maximum((~np.isnan(values)).sum(axis=1, keepdims=True) - 1, 0)
    return np.take_along_axis(np.sort(values, axis=1), np.rint(share * last).astype(int), 1)[:, 0]


def _terms(chunk: Array) -> Array:
    """What each row adds to the sums that `_indices` takes. A row with a NaN adds nothing."""
    whole = ~np.isnan(chunk).any(axis=2, keepdims=True)
    chunk = np.where(whole, chunk, 0)
    a, b = chunk[..., :1], chunk[..., -1:]
    change = chunk[..., 1:-1] - a
    return np.concatenate(
        [whole, (a + b) / 2, (a**2 + b**2) / 2, change, b * change, change**2 / 2], axis=2)


def _weights(random: np.random.Generator, rows: int) -> Array:
    """How often each row counts: once in the estimate, then as often as each resample draws it."""
    weights = np.ones((1 + RESAMPLES, rows))
    for resample in weights[1:]:
        resample[:] = np.bincount(random.integers(rows, size=rows), minlength=rows)
    return weights


def _indices(sums: Array) -> dict[str, Array]:
    """Saltelli's estimator (2010), with B's values centred, and Jansen's for the total."""
    means = sums[..., 1:] / np.where(sums[..., :1] > 1, sums[..., :1], np.nan)
    mean, square = means[..., :1], means[..., 1:2]
    change, product, half_square = np.split(means[..., 2:], 3, axis=2)
    variance = square - mean**2
    variance[variance <= 1e-12 * square] = np.nan  # none, but for round-off
    return {"first": (product - mean * change) / variance, "total": half_square / variance}


def _estimate(design: Design, block: Block) -> dict[str, Array]:
    centre, exponent = _centre_and_scale(design, block)
    random = np.random.default_rng(0)  # anew, so that no grid point depends on the others
    sums: Any = 0.0
    for chunk in design.chunks(block):
        terms = _terms(np.ldexp(chunk, -exponent) - np.ldexp(centre, -exponent))
        sums += _weights(random, chunk.shape[1]) @ terms
    found = {"dropped": design.rows - sums[:, 0, 0]}
    for kind, index in _indices(sums).items():
        found[kind] = index[:, 0]
        found[kind + "_low"] = _quantile(index[:, 1:], (1 - LEVEL) / 2)
        found[kind + "_high"] = _quantile(index[:, 1:], (1 + LEVEL) / 2)
    return found


def _blank(design: Design, name: str) -> xarray.Dataset:
    import xarray

    axes, shape = list(design.grid), list(design.grid.values())
    data: dict[str, Any] = {
        kind + bound: ([*axes, "parameter"], np.full([*shape, len(design.ranges)], np.nan),
                       {"units": "1", "long_name": text.format(f"{meaning} of {name}")})
        for kind, meaning in KINDS.items() for bound, text in BOUNDS.items()}
    data["dropped"] = axes, np.zeros(shape, int), {"units": "1", "long_name": "rows left out"}
    coordinates = {key: item.variable for key, item in design.status.coords.items()
                   if SAMPLE not in item.dims}
    if taken := [key for key in ("parameter", *data) if key in coordinates or key in axes]:
        raise InputError(f"the indices need the name {taken[0]!r}: rename it in the sweep first")
    return xarray.Dataset(data, {**coordinates, "parameter": design.ranges},
                          {"result": name, "rows": design.rows})


def sensitivity(sweep: xarray.Dataset, result: str | xarray.DataArray,
                drop: bool = False) -> xarray.Dataset:
    """The Sobol indices of a result, at each grid point of a sweep with `method: saltelli`.

    `result` is a name, or an array computed from the sweep, such as `abs(sweep[NAME])`.
    Along `parameter`, `first` is the share of the variance that a range explains alone, and `total`
    includes its interactions. Each has a 95% bootstrap interval, from `_low` to `_high`. They are
    NaN where the result does not vary.

    A case that is not ok or has no finite value raises InputError. With `drop`, its whole row of
    the design is left out instead, with a warning; `dropped` counts those rows.
    """
    design = _design(sweep, result)
    name = result if isinstance(result, str) else "the result"
    indices = _blank(design, name)
    if not drop:
        _require_values(design, name)
    for block in design.blocks():
        place: Any = (*block.values(), ...)
        for key, values in _estimate(design, block).items():
            part = indices[key].values[place]
            part[...] = values.reshape(part.shape)
    if dropped := int(indices["dropped"].values.sum()):
        rows = design.rows * math.prod(design.grid.values())
        warnings.warn(f"dropped {dropped:,} of {rows:,} rows, in which a case has no value of "
                      f"{name}", stacklevel=2)
    return indices
