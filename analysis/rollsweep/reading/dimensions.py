"""Divides a parameter or a result into the cells of a picture."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..labels import setting, value_texts
from .selection import Block, Selection
from .variables import OK, ROUNDING, Array, Value, Variable

FEW_VALUES = 12  # so many can each have a label


@dataclass
class Dimension:
    """`locate` gives each case's cell, or -1. Cells that stand for one value have it in `values`;
    `centres` and `edges` are where they are drawn, which for categories is at 0, 1, 2..."""

    variable: Variable
    locate: Callable[[Block], Array]
    centres: Array
    edges: Array
    log: bool = False
    categorical: bool = False
    values: list[Value] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def size(self) -> int:
        return len(self.centres)

    @property
    def ticks(self) -> list[str]:
        return value_texts(self.values, 3)

    def title(self, cell: int) -> str:
        if self.values:
            return setting(self.variable, self.values[cell])
        return setting(self.variable,
                       " to ".join(value_texts(self.edges[cell:cell + 2].tolist(), 3, self.edges)))


def looks_logarithmic(ascending: Array) -> bool:
    """Whether values that span a decade or more lie more evenly on a log scale."""
    if ascending.size < 2 or ascending[0] <= 0 or ascending[-1] < 10 * ascending[0]:
        return False
    if ascending.size == 2:  # on a linear scale, the smaller would look like 0
        return bool(ascending[1] > 50 * ascending[0])
    some = ascending[np.linspace(0, ascending.size - 1, min(ascending.size, 1000)).astype(int)]

    def unevenness(values: Array) -> float:
        scaled = (values - values[0]) / (values[-1] - values[0])
        return float(np.abs(scaled - np.linspace(0, 1, values.size)).max())

    return unevenness(np.log(some)) < unevenness(some)


def _edges_around(centres: Array, log: bool) -> Array:
    if log:
        return np.asarray(np.exp(_edges_around(np.log(centres), False)))
    if centres.size == 1:
        return np.asarray(centres[0] + np.array([-0.5, 0.5]))
    middles = (centres[1:] + centres[:-1]) / 2
    return np.concatenate([[2 * centres[0] - middles[0]], middles, [2 * centres[-1] - middles[-1]]])


def _by_value(selection: Selection, name: str, distinct: Array, limit: int,
              even: bool) -> Dimension:
    """A cell for each value, or for each run of neighbours if there are more than `limit`."""
    run = -(-distinct.size // limit)

    def locate(block: Block) -> Array:
        along = selection.sweep.read_varied(name, block.key)
        cells = (np.searchsorted(distinct, along, side="right") - 1) // run
        if along.dtype.kind == "f":
            cells = np.where(np.isfinite(along), cells, -1)
        return block.spread(cells, *selection.sweep.places(name))

    variable = selection.sweep.variable(name)
    log = distinct.dtype.kind != "U" and looks_logarithmic(distinct)
    categorical = distinct.dtype.kind == "U" or distinct.size == 1
    if even and not categorical and distinct.size <= FEW_VALUES:
        gaps = np.diff(np.log(distinct) if log else distinct)
        categorical = gaps.max() > 1.5 * gaps.min()
    if categorical and run == 1:
        centres = np.arange(distinct.size, dtype=float)
        return Dimension(variable, locate, centres, _edges_around(centres, False),
                         categorical=True, values=distinct.tolist())
    starts = np.arange(0, distinct.size, run)
    edges = _edges_around(distinct.astype(float), log)[np.append(starts, distinct.size)]
    centres = np.add.reduceat(distinct, starts) / np.diff(starts, append=distinct.size)
    return Dimension(variable, locate, centres, edges, log,
                     values=distinct.tolist() if run == 1 else [])


def _by_choice(selection: Selection, name: str, values: Array) -> Dimension:
    """A cell for each word, in the order of the config."""
    words = list(dict.fromkeys(values.tolist()))
    dimension = _by_value(selection, name, np.sort(words), len(words), True)
    alphabetical, order = dimension.locate, np.append(np.argsort(words), -1)
    dimension.locate = lambda block: order[alphabetical(block)]
    dimension.values = words
    return dimension


def by_class(variable: Variable, classes: Sequence[int]) -> Dimension:
    """A cell for each value that a result can have."""
    def locate(block: Block) -> Array:
        matches = block.values(variable.name)[..., None] == classes
        return np.where(matches.any(axis=-1), matches.argmax(axis=-1), -1)

    centres = np.arange(len(classes), dtype=float)
    return Dimension(variable, locate, centres, _edges_around(centres, False), categorical=True,
                     values=list(classes))


def _by_bin(variable: Variable, ascending: Array, bins: int) -> Dimension:
    low, high = (ascending[0], ascending[-1]) if ascending.size else (0.0, 1.0)
    log = looks_logarithmic(ascending)
    if high - low <= 1e-12 * abs(high):
        margin = abs(high) / 2 or 0.5
        low, high, bins = low - margin, high + margin, 1
    marks = np.geomspace(low, high, 2 * bins + 1) if log else np.linspace(low, high, 2 * bins + 1)
    edges = marks[::2]

    def locate(block: Block) -> Array:
        values = block.values(variable.name)
        cells = np.searchsorted(edges[1:-1], values, side="right")
        return np.where((values >= low) & (values <= high), cells, -1)

    return Dimension(variable, locate, marks[1::2], edges, log)


def finite_values(selection: Selection, name: str) -> Array:
    """The distinct finite values of a parameter, or of a result in the ok cases, ascending. Of a
    large sweep only some are kept, the extremes among them."""
    kept = []
    for block in selection.blocks(f"scanning {name}"):
        values = block.values(name)[block.chosen if name in selection.sweep.varied
                                    else block.having(OK)]
        values = np.unique(values[np.isfinite(values)])
        kept += [values[::values.size // 1000 + 1], values[-1:]]
    return np.asarray(np.unique(np.concatenate(kept)))


def divide(selection: Selection, name: str, limit: int, bins: int, even: bool = False) -> Dimension:
    """Grid axes get up to `limit` cells, and scattered values `bins`. With `even`, a few unevenly
    spaced values are drawn as categories, so that none is squeezed out of sight."""
    sweep = selection.sweep
    variable = sweep.variable(name)
    if name not in sweep.varied:
        return _by_bin(variable, finite_values(selection, name), bins)
    if len(variable.axes) > 1:
        values = finite_values(selection, name)
        count = min(selection.size, math.prod(selection.shape[at] for at in sweep.places(name)))
    else:
        values = selection.coordinate(name)
        if values.dtype.kind == "U":
            return _by_choice(selection, name, values)
        values, count = values[np.isfinite(values)], values.size
    distinct = np.unique(values)
    if variable.formula:
        distinct = distinct[np.diff(distinct, prepend=-np.inf) > ROUNDING * np.abs(distinct)]
    repeats = distinct.size <= min(max(bins, FEW_VALUES), limit) and distinct.size < count
    if distinct.size == 0 or (not sweep.is_gridded(name) and not repeats and distinct.size > 1):
        return _by_bin(variable, np.unique(values), bins)
    return _by_value(selection, name, distinct, limit, even)
