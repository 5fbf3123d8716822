"""Reduces the cases in each cell of a picture to one number, block by block."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..messages import InputError
from .dimensions import Dimension
from .intervals import mean_interval, wilson_interval
from .selection import Block, Selection, parse_number
from .variables import OK, Array

Condition = Callable[[Array], Array]
Batches = Iterator[tuple[Array, Array]]  # cells, and the values that fall into them

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
                "=": operator.eq, "==": operator.eq, "!=": operator.ne}


def parse_condition(text: str) -> Condition:
    """Such as "<1e-8", "=2" or "finite". A case without a value meets none."""
    if text.strip() == "finite":
        return np.isfinite
    match = re.fullmatch(r"\s*([<>!=]=?)(.*)", text)
    try:
        compare, limit = _COMPARISONS[match[1] if match else ""], match[2] if match else ""
        number = parse_number(limit)
    except (KeyError, ValueError):
        raise InputError(f"no condition {text!r}; give finite, or a number after one of: "
                         + " ".join(_COMPARISONS)) from None
    return lambda values: np.asarray(compare(values, number) & ~np.isnan(values))


def _extreme(pick: Any, batches: Batches, size: int) -> Array:
    extremes = np.full(size, np.nan)
    for cells, values in batches:
        if cells.size:
            order = np.argsort(cells, kind="stable")
            starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
            hit = cells[order[starts]]
            extremes[hit] = pick(extremes[hit], pick.reduceat(values[order], starts))
    return extremes


def _mean(batches: Batches, size: int) -> Array:
    count, total = np.zeros(size), np.zeros(size)
    for cells, values in batches:
        count += np.bincount(cells, minlength=size)
        total += np.bincount(cells, values, size)
    return total / count


def _deviation(batches: Batches, size: int) -> Array:
    """Sums are taken about a value of each cell's own, so that a small spread keeps its digits."""
    count, total, squares = np.zeros((3, size))
    origin, infinite = np.zeros(size), np.zeros(size, bool)
    for cells, values in batches:
        infinite[cells[np.isinf(values)]] = True
        first = count[cells] == 0
        origin[cells[first]] = values[first]
        offsets = values - origin[cells]
        count += np.bincount(cells, minlength=size)
        total += np.bincount(cells, offsets, size)
        squares += np.bincount(cells, offsets**2, size)
    return np.where(infinite, np.inf, np.sqrt(np.maximum(squares / count - (total / count)**2, 0)))


def _median(batches: Batches, size: int) -> Array:
    """The one reduction that holds all values at once."""
    cells, values = (np.concatenate(parts) for parts in zip(*batches))
    count = np.bincount(cells, minlength=size)
    order = np.lexsort((values, cells))
    filled = count > 0
    start, count = (np.cumsum(count) - count)[filled], count[filled]
    medians = np.full(size, np.nan)
    medians[filled] = (values[order[start + (count - 1) // 2]]
                       + values[order[start + count // 2]]) / 2
    return medians


REDUCERS: dict[str, Callable[[Batches, int], Array]] = {
    "max": lambda batches, size: _extreme(np.fmax, batches, size),
    "min": lambda batches, size: _extreme(np.fmin, batches, size),
    "mean": _mean,
    "median": _median,
    "std": _deviation,
}


@dataclass
class Cells:
    """The product of some dimensions, over a selection."""

    selection: Selection
    dimensions: Sequence[Dimension]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(dimension.size for dimension in self.dimensions)

    def located(self, task: str) -> Iterator[tuple[Block, Array, Array]]:
        """Each block, with the cell of each case and whether it has one."""
        for block in self.selection.blocks(task):
            cells, inside = np.zeros(block.status.shape, np.int32), block.chosen
            for dimension in self.dimensions:
                place = dimension.locate(block)
                cells, inside = cells * dimension.size + place, inside & (place >= 0)
            yield block, np.asarray(cells, np.int32), np.asarray(inside)

    def counts(self) -> Array:
        """The number of cases in each cell, by status along a last axis."""
        statuses = len(self.selection.sweep.statuses)
        counts = np.zeros(math.prod(self.shape) * statuses, np.int64)
        for block, cells, inside in self.located("counting"):
            counts += np.bincount(cells[inside] * statuses + block.status[inside],
                                  minlength=counts.size)
        return counts.reshape(*self.shape, statuses)

    def reduce(self, name: str, how: str, condition: Condition | None = None,
               statuses: Sequence[int] = (OK,)) -> Array:
        """Reduces the cases that have a value; NaN in a cell without any. A `condition` first
        turns each case into 1 or 0, so that the mean is the share that meets it."""
        def batches() -> Batches:
            for block, cells, inside in self.located(f"{how} of {name}"):
                values = block.values(name)
                if condition:
                    values = np.asarray(condition(values), float)
                used = inside & block.having(*statuses) & ~np.isnan(values)
                yield cells[used], values[used]

        with np.errstate(invalid="ignore", over="ignore"):
            return REDUCERS[how](batches(), math.prod(self.shape)).reshape(self.shape)

    def interval_of_mean(self, name: str) -> tuple[Array, Array]:
        """Student's, or Wilson's for a result that is 0 in some cases and 1 in all others."""
        count = np.rint(self.reduce(name, "mean", np.isfinite) * self.counts()[..., OK])
        mean, sweep = self.reduce(name, "mean"), Cells(Selection(self.selection.sweep), ())
        zeros, ones, others = (sweep.reduce(name, "max", condition) for condition in (
            lambda values: values == 0, lambda values: values == 1,
            lambda values: np.isfinite(values) & (values != 0) & (values != 1)))
        with np.errstate(invalid="ignore"):
            if zeros and ones and not others:
                return wilson_interval(np.where(np.isfinite(mean), mean, np.nan), count)
            return mean_interval(count, mean, self.reduce(name, "std"))
