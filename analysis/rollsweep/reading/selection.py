"""A part of a sweep, chosen by parameter values and read in blocks of bounded size."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..labels import value_text
from ..messages import InputError, choose, listing, progress
from .results import PENDING, SAMPLE, Array, Sweep, Value

BLOCK_CASES = 1 << 19
TYPED_PRECISION = 1e-3  # values are printed with four digits, and those must select them


def parse_number(text: str) -> float:
    """A number as a config takes it: 1e-3, 1/6, -pi/2, 2*pi. Raises ValueError."""
    def product(part: str) -> float:
        factors = [factor.strip().lower() for factor in part.split("*")]
        named = {"pi": math.pi, "+pi": math.pi, "-pi": -math.pi}
        return math.prod(named.get(factor) or float(factor) for factor in factors)

    number, *divisors = map(product, text.split("/"))
    for divisor in divisors:
        number = number / divisor if divisor else math.nan
    if not math.isfinite(number):
        raise ValueError(text)
    return number


def _find(name: str, text: str, values: Array) -> Value:
    """The one of `values` that `text` stands for."""
    if values.dtype.kind == "U":
        return choose(text.strip().lower(), dict.fromkeys(values.tolist()), f"value of {name}")
    try:
        typed = parse_number(text)
    except ValueError:
        pass
    else:
        nearest: float = values[np.argmin(np.abs(values - typed))].item()
        slack = 0 if name == SAMPLE else TYPED_PRECISION * abs(typed)
        if abs(nearest - typed) <= slack:
            return nearest
    distinct = np.unique(values)
    shown = distinct if distinct.size <= 24 else np.append(distinct[:24], distinct[-1])
    raise InputError(f"{name} has no value {text!r}; choose from: "
                     + listing([value_text(value, 6) for value in shown.tolist()], 24))


@dataclass
class Block:
    """A box of the grid. `chosen` is false for cases that a sampled parameter rules out."""

    sweep: Sweep
    key: tuple[slice, ...]
    status: Array
    chosen: Array

    def spread(self, values: Array, place: int) -> Array:
        """Gives each case its entry of `values`, which run along one axis of the box."""
        shape = [-1 if axis == place else 1 for axis in range(len(self.key))]
        return np.broadcast_to(values.reshape(shape), self.status.shape)

    def values(self, name: str) -> Array:
        """A varied parameter or a result, for each case. Results are NaN in pending cases."""
        if name in self.sweep.varied:
            place = self.sweep.place(name)
            return self.spread(self.sweep.read(name, (self.key[place],)), place)
        return np.where(self.status == PENDING, np.nan, self.sweep.read(name, self.key))

    def indices(self) -> Array:
        index = np.zeros(self.status.shape, np.int64)
        for place, (part, length) in enumerate(zip(self.key, self.sweep.shape)):
            index = index * length + self.spread(np.arange(part.start, part.stop), place)
        return index

    def having(self, *statuses: int) -> Array:
        return np.asarray(self.chosen & np.isin(self.status, statuses))


class Selection:
    """The cases of a sweep that have the given NAME=VALUE settings."""

    def __init__(self, sweep: Sweep, settings: Sequence[str] = ()) -> None:
        self.sweep = sweep
        self.values: dict[str, Value] = {}
        self._allowed = [np.ones(length, bool) for length in sweep.shape]
        for setting in settings:
            self._narrow(setting)
        self._box = [range(int(allowed.argmax()), allowed.size - int(allowed[::-1].argmax()))
                     for allowed in self._allowed]
        self.shape = tuple(int(allowed.sum()) for allowed in self._allowed)
        self.size = math.prod(self.shape)
        if self.size == 0:
            raise InputError(f"no case has {' and '.join(settings)}")

    def _narrow(self, setting: str) -> None:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f"expected NAME=VALUE, not {setting!r}; the names are: "
                             + listing(list(self.sweep.varied)))
        if name in self.sweep.fixed:
            _find(name, text, np.array([self.sweep.fixed[name]]))
            return
        values = self.sweep.read(choose(name, self.sweep.varied, "varied parameter"))
        self.values[name] = _find(name, text, values)
        self._allowed[self.sweep.place(name)] &= values == self.values[name]

    def varies(self, name: str) -> bool:
        return (name in self.sweep.varied and name not in self.values
                and self.shape[self.sweep.place(name)] > 1)

    @property
    def free_axes(self) -> list[str]:
        return [axis for axis in self.sweep.axes if self.varies(axis)]

    def coordinate(self, name: str) -> Array:
        """A varied parameter along its axis, without the values that are ruled out."""
        return np.asarray(self.sweep.read(name)[self._allowed[self.sweep.place(name)]])

    def _keys(self, limit: int) -> Iterator[tuple[slice, ...]]:
        """Cuts the box along its leading axes, so that blocks come in the order of the cases."""
        steps = []
        for part in reversed(self._box):
            steps.append(min(len(part), max(limit, 1)))
            limit //= len(part)
        starts = [part[::step] for part, step in zip(self._box, reversed(steps))]
        for place in np.ndindex(*map(len, starts)):
            yield tuple(slice(start[i], min(start[i] + start.step, start.stop))
                        for start, i in zip(starts, place))

    def blocks(self, task: str, limit: int | None = None) -> Iterator[Block]:
        with progress(task, math.prod(map(len, self._box)), "cases") as bar:
            for key in self._keys(limit or BLOCK_CASES):
                status = self.sweep.read_status(key)
                block = Block(self.sweep, key, status, np.ones(status.shape, bool))
                if key:  # only the last axis, `sample`, can have gaps
                    block.chosen = block.spread(self._allowed[-1][key[-1]], len(key) - 1)
                yield block
                bar.update(status.size)
