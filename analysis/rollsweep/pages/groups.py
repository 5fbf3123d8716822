"""Divides a sweep that is too large for a page into boxes of its grid, and sums up all the cases
of each in figures that can be combined exactly. They are named as a reduced sweep names its own."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .. import models
from ..reading.selection import Block, Selection
from ..reading.study import SAMPLE
from ..reading.sweep import Sweep
from ..reading.variables import MOMENTS, OK, Array

FEW_SLICES = 4  # so many are worth more than the resolution that they cost


def _shape(sweep: Sweep, most: int) -> tuple[int, ...]:
    """The axes of the first map give way last. Words cannot be joined into ranges."""
    counts = [1 if axis == SAMPLE else length for axis, length in zip(sweep.axes, sweep.shape)]
    shown = [place for place, axis in enumerate(sweep.axes)
             if counts[place] > 1 and sweep.read(axis, (0,)).dtype.kind != "U"][:2]
    others = [place for place in range(len(counts)) if place not in shown]
    while (math.prod(counts) > most
           and math.prod(counts[place] for place in others) > min(FEW_SLICES, most)):
        counts[max(others, key=counts.__getitem__)] = 1
    while math.prod(counts) > most:
        longest = max(shown, key=counts.__getitem__)
        counts[longest] -= 1 + counts[longest] // 50
    return tuple(-(-length // -(-length // count)) for length, count in zip(sweep.shape, counts))


class _Runs:
    """The cases of a block, sorted so that those of a group lie together."""

    def __init__(self, block: Block, groups: Array) -> None:
        self._order = np.argsort(groups, axis=None, kind="stable")
        ordered = self.sorted(groups)
        self.starts = np.flatnonzero(np.diff(ordered, prepend=-1))
        self.groups = ordered[self.starts]
        self._lengths = np.diff(self.starts, append=ordered.size)
        self.ok, self.indices = self.sorted(block.status) == OK, self.sorted(block.indices())

    def sorted(self, values: Array) -> Array:
        return np.asarray(values.ravel()[self._order])

    def sum(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts, dtype=float)

    def spread(self, values: Array) -> Array:
        return np.repeat(values, self._lengths)


class _Figures:
    """Of one result. A mean is that of the finite values until `columns` adds the others."""

    def __init__(self, size: int, classes: Sequence[int]) -> None:
        self.count, self.finite, self.mean, self.squares = np.zeros((4, size))
        self.ends = {end: np.full(size, np.nan) for end in ("min", "max")}
        self.at = {end: np.full(size, -1) for end in self.ends}
        self.hits = {value: np.zeros(size) for value in classes}

    def add_moments(self, runs: _Runs, counts: Array, means: Array, deviations: Array) -> None:
        hit, used = runs.groups, runs.ok & (counts > 0)
        self.count[hit] += runs.sum(np.where(used, counts, 0))
        used &= np.isfinite(means)
        counts, means = np.where(used, counts, 0), np.where(used, means, 0)
        count = runs.sum(counts)
        mean = runs.sum(counts * means) / np.maximum(count, 1)
        squares = runs.sum(np.where(used, counts * ((means - runs.spread(mean))**2 + deviations**2),
                                    0))
        part, shift = count / np.maximum(self.finite[hit] + count, 1), mean - self.mean[hit]
        self.squares[hit] += squares + shift**2 * self.finite[hit] * part
        self.mean[hit] += shift * part
        self.finite[hit] += count

    def add_end(self, runs: _Runs, end: str, values: Array) -> None:
        pick: Any = np.fmin if end == "min" else np.fmax
        values, before = np.where(runs.ok, values, np.nan), self.ends[end][runs.groups]
        best = pick(before, pick.reduceat(values, runs.starts))
        first = np.minimum.reduceat(np.where(values == runs.spread(best), runs.indices,
                                             np.iinfo(np.int64).max), runs.starts)
        better = ~np.isnan(best) & (best != before)
        self.ends[end][runs.groups], self.at[end][runs.groups[better]] = best, first[better]

    def columns(self) -> dict[str, Array]:
        whole = self.finite == self.count
        infinite = sum(np.where(np.isinf(end), end, 0) for end in self.ends.values())
        return {"count": self.count, "finite": self.finite, **self.ends,
                "mean": np.where(whole, self.mean, infinite),
                "std": np.where(whole, np.sqrt(self.squares / np.maximum(self.finite, 1)), np.inf),
                **{f"hits_{value}": hits for value, hits in self.hits.items()}}


class Groups:
    """At most `most` groups. Along an axis, a group has one value, neighbouring ones, or all."""

    def __init__(self, sweep: Sweep, results: Sequence[str], most: int) -> None:
        self._sweep, view = sweep, models.view(sweep)
        self.shape = _shape(sweep, most)
        self.size = math.prod(self.shape)
        self.merged = [axis for axis, count, length in zip(sweep.axes, self.shape, sweep.shape)
                       if count == 1 < length]
        self._along = [self._divide(place) for place in range(len(self.shape))]
        self._counts = np.zeros((len(sweep.statuses), self.size))
        self._first, self._ratio = np.full(self.size, sweep.size), np.full(self.size, np.nan)
        self._limit = view.limit.result if view.limit else ""
        self._figures = {name: _Figures(self.size, view.class_values(sweep, name))
                         for name in results}
        with np.errstate(invalid="ignore", over="ignore"):
            for block in Selection(sweep).blocks("summing up"):
                self._add(block)

    def _divide(self, place: int) -> Array:
        count, length = self.shape[place], self._sweep.shape[place]
        if count in (1, length):
            return np.broadcast_to(0, length) if count == 1 else np.arange(length)
        along = np.empty(length, np.int32)
        along[np.argsort(self._sweep.read(self._sweep.axes[place]))] = (
            np.arange(length, dtype=np.int32) // -(-length // count))
        return along

    def _add(self, block: Block) -> None:
        groups = np.zeros(block.status.shape, np.int32)
        for place, (along, part) in enumerate(zip(self._along, block.key)):
            groups = groups * self.shape[place] + block.spread(along[part], place)
        runs = _Runs(block, groups)
        hit = runs.groups
        for counts, members in zip(self._counts, np.moveaxis(block.members(), -1, 0)):
            counts[hit] += runs.sum(runs.sorted(members))
        self._first[hit] = np.minimum(self._first[hit], runs.indices[runs.starts])
        if self._limit in self._sweep.results:
            self._ratio[hit] = np.fmax(self._ratio[hit], np.fmax.reduceat(
                runs.sorted(block.values(self._limit)), runs.starts))
        for name in self._figures:
            self._add_result(block, runs, name)

    def _add_result(self, block: Block, runs: _Runs, name: str) -> None:
        def read(key: str) -> Array:
            return runs.sorted(block.values(key))

        figures = self._figures[name]
        if name in self._sweep.classes:
            counts = np.where(runs.ok, read(f"{name}_count"), 0)
            figures.count[runs.groups] += runs.sum(counts)
            for value, share in self._sweep.classes[name].items():
                figures.hits[value][runs.groups] += runs.sum(
                    np.nan_to_num(np.rint(counts * read(share))))
            return
        if name in self._sweep.pooled:
            counts, means, deviations, low, high = (read(f"{name}_{part}")
                                                    for part in ("count", *MOMENTS))
        else:
            means = low = high = read(name)
            counts, deviations = ~np.isnan(means), np.zeros(())
            for value, hits in figures.hits.items():
                hits[runs.groups] += runs.sum(runs.ok & (means == value))
        figures.add_moments(runs, counts, means, deviations)
        figures.add_end(runs, "min", low)
        figures.add_end(runs, "max", high)

    def _numbers(self, indices: Array) -> Array:
        sweep, numbers = self._sweep, np.full(indices.shape, self._sweep.first_number)
        if sweep.file.sweeps[sweep.name] is sweep:
            return indices
        for place, at in enumerate(np.unravel_index(indices.clip(0), sweep.shape or 1)):
            numbers += sweep.number_steps(place, slice(None))[at] if sweep.shape else 0
        return np.where(indices < 0, -1, numbers)

    def status(self) -> Array:
        return np.where(self._counts[OK] > 0, OK, self._counts.argmax(axis=0))

    def columns(self) -> dict[str, Array]:
        found = {f"members_{name}": counts
                 for name, counts in zip(self._sweep.statuses, self._counts)}
        found |= {"first case": self._numbers(self._first), "largest ratio": self._ratio}
        for name, figures in self._figures.items():
            with np.errstate(invalid="ignore"):
                found |= {f"{name}_{part}": values for part, values in figures.columns().items()}
            found |= {f"{name} at {end}": self._numbers(at) for end, at in figures.at.items()}
        return found

    def parameters(self) -> Iterator[tuple[str, Array, tuple[int, ...], list[Array]]]:
        """Those that tell groups apart: name, values, axes, and the ends of any ranges."""
        sweep = self._sweep
        for name in sweep.varied:
            places = sweep.places(name)
            if all(self.shape[place] == sweep.shape[place] for place in places):
                yield name, sweep.read(name), places, []
            elif name in sweep.axes and name not in self.merged:
                values = np.sort(sweep.read(name))
                starts = np.arange(0, values.size, -(-values.size // self.shape[places[0]]))
                low, high = values[starts], np.maximum.reduceat(values, starts)
                yield name, (low + high) / 2, places, [low, high]

    def telling_cases(self) -> Array:
        """Each result's extremes, and then the case that each cell of the first map leads to."""
        found = [figures.at[end][[pick(figures.ends[end])]] for figures in self._figures.values()
                 for end, pick in (("max", np.nanargmax), ("min", np.nanargmin))
                 if (figures.at[end] >= 0).any()]
        main = self._figures.get(self._sweep.main_result)
        return np.concatenate([*found, np.where(main.at["max"] < 0, self._first, main.at["max"])
                               if main else self._first])
