"""Combines the grid points of a reduced sweep into the figures that their members would give."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..messages import InputError
from .dimensions import Dimension
from .intervals import mean_interval, wilson_interval
from .reduce import Cells, Condition
from .selection import Block, Selection
from .sweep import Sweep
from .variables import MOMENTS, OK, Array

NO_MEMBERS = "needs each member's value, and a reduced sweep stores only"


def _groups(block: Block, name: str) -> Iterator[tuple[Array, Array, Array]]:
    """Count, mean and standard deviation at each point: of its members, or of each class."""
    count = block.values(f"{name}_count")
    if name not in block.sweep.classes:
        yield count, block.values(f"{name}_mean"), block.values(f"{name}_std")
    for value, column in block.sweep.classes.get(name, {}).items():
        yield (np.rint(count * block.values(column)), np.full(count.shape, float(value)),
               np.zeros(count.shape))


def is_yes_or_no(sweep: Sweep, name: str) -> bool:
    """Whether a result is 0 in some members and 1 in all others, so that its mean is a share."""
    seen: set[float] = set()
    for block in Selection(sweep).blocks(f"scanning {name}"):
        filled = block.having(OK) & (block.values(f"{name}_count") > 0)
        mean, deviation, *ends = (block.values(f"{name}_{part}")[filled] for part in MOMENTS)
        # Between 0 and 1, only values at the ends reach this variance.
        if not (np.isin(ends, (0, 1)).all() and np.allclose(deviation**2, mean * (1 - mean),
                                                            rtol=1e-9, atol=1e-15)):
            return False
        seen.update(np.unique(ends).tolist())
    return len(seen) == 2


class MemberCells(Cells):
    """Counts and reduces members. A stored dataset, such as work_std, is reduced over points."""

    def counts(self) -> Array:
        counts = np.zeros((math.prod(self.shape), len(self.selection.sweep.statuses)), np.int64)
        for block, cells, inside in self.located("counting"):
            np.add.at(counts, cells[inside], block.members()[inside])
        return counts.reshape(*self.shape, -1)

    def _batches(self, name: str) -> Iterator[list[Array]]:
        for block, cells, inside in self.located(f"reading {name}"):
            for count, mean, deviation in _groups(block, name):
                used = inside & block.having(OK) & (count > 0)
                yield [part[used] for part in (cells, count, mean, deviation)]

    def moments(self, name: str) -> tuple[Array, Array, Array]:
        """Count, mean and standard deviation of the members with a finite value. Sums are taken
        about a mean of each cell's own, so that a small spread keeps its digits."""
        size = math.prod(self.shape)
        count, total, squares, origin = np.zeros((4, size))
        with np.errstate(invalid="ignore", over="ignore"):
            for cells, weights, means, deviations in self._batches(name):
                first = count[cells] == 0
                origin[cells[first]] = means[first]
                offsets = means - origin[cells]
                count += np.bincount(cells, weights, size)
                total += np.bincount(cells, weights * offsets, size)
                squares += np.bincount(cells, weights * (offsets**2 + deviations**2), size)
            shift = total / count
            spread = np.sqrt(np.maximum(squares / count - shift**2, 0))
        return (count.reshape(self.shape), (origin + shift).reshape(self.shape),
                spread.reshape(self.shape))

    def interval_of_mean(self, name: str) -> tuple[Array, Array]:
        count, mean, deviation = self.moments(name)
        sweep = self.selection.sweep
        if name not in sweep.classes and is_yes_or_no(sweep, name):
            return wilson_interval(mean, count)
        return mean_interval(count, mean, deviation)

    def _share(self, name: str, condition: Condition) -> Array:
        ok, hits = self.counts()[..., OK], np.zeros(math.prod(self.shape))
        if name not in self.selection.sweep.classes and condition is not np.isfinite:
            raise InputError(f"a share by {name} {NO_MEMBERS} its count, mean, std, min and max; "
                             "make the condition a result under `measure`, whose mean is the share")
        for cells, weights, values, _ in self._batches(name):
            hits += np.bincount(cells, weights * condition(values), hits.size)
        with np.errstate(invalid="ignore"):
            return np.asarray(hits.reshape(self.shape) / ok)

    def _extreme_class(self, name: str, how: str) -> Array:
        extremes = np.full(math.prod(self.shape), np.nan)
        pick: np.ufunc = np.fmax
        if how == "min":
            pick = np.fmin
        for cells, _, values, _ in self._batches(name):
            pick.at(extremes, cells, values)
        return extremes.reshape(self.shape)

    def reduce(self, name: str, how: str, condition: Condition | None = None,
               statuses: Sequence[int] = (OK,)) -> Array:
        sweep = self.selection.sweep
        if name not in sweep.pooled:
            return super().reduce(name, how, condition, statuses)
        if condition is np.isnan:
            return 1 - self._share(name, np.isfinite)
        if condition:
            return self._share(name, condition)
        if how in ("mean", "std"):
            return self.moments(name)[1 if how == "mean" else 2]
        if how not in ("min", "max"):
            raise InputError(f"the {how} of {name} {NO_MEMBERS} sums and extremes; --reduce takes "
                             "mean, std, min or max here")
        if name in sweep.classes:
            return self._extreme_class(name, how)
        return super().reduce(f"{name}_{how}", how)


def cells_of(selection: Selection, dimensions: Sequence[Dimension]) -> Cells:
    return (MemberCells if selection.sweep.study.is_reduced else Cells)(selection, dimensions)
