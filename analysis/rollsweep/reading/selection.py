"""A part of a sweep, chosen by parameter values and read in blocks of bounded size."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..labels import value_texts
from ..messages import InputError, choose, listing, progress
from .study import SAMPLE
from .sweep import Sweep
from .variables import PENDING, ROUNDING, Array, Value

BLOCK_CASES = 1 << 19
TYPED_PRECISION = 1e-3  # values are printed with four digits or more, which must select them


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
        word, words = text.strip(), dict.fromkeys(values.tolist())  # curves may have capitals
        return choose(word if word in words else word.lower(), words, f"value of {name}")
    values = values[np.isfinite(values)]
    if values.size == 0:
        raise InputError(f"{name} has no value in any case")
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
                     + listing(value_texts(shown.tolist(), 6, distinct), 24))


def _aligned(values: Array, places: Sequence[int], axes: int) -> Array:
    """With a length of 1 along every axis but those at `places`."""
    return np.expand_dims(values, [axis for axis in range(axes) if axis not in places])


@dataclass
class Block:
    """A box of the grid. `chosen` is false for cases that the selection rules out."""

    sweep: Sweep
    key: tuple[slice, ...]
    status: Array
    chosen: Array

    def spread(self, values: Array, *places: int) -> Array:
        """Gives each case its entry of `values`, which run along some axes of the box."""
        return np.broadcast_to(_aligned(values, places, len(self.key)), self.status.shape)

    def values(self, name: str) -> Array:
        """A varied parameter or a result, for each case. Results are NaN in pending cases."""
        if name in self.sweep.varied:
            return self.spread(self.sweep.read_varied(name, self.key), *self.sweep.places(name))
        return np.where(self.status == PENDING, np.nan, self.sweep.read(name, self.key))

    def indices(self) -> Array:
        index = np.zeros(self.status.shape, np.int64)
        for place, (part, length) in enumerate(zip(self.key, self.sweep.shape)):
            index = index * length + self.spread(np.arange(part.start, part.stop), place)
        return index

    def numbers(self) -> Array:
        """Each case's index in the file."""
        number = np.full(self.status.shape, self.sweep.first_number, np.int64)
        for place, part in enumerate(self.key):
            number += self.spread(self.sweep.number_steps(place, part), place)
        return number

    def members(self) -> Array:
        """Of a reduced sweep: each point's members by status, along a last axis. They are all
        pending until the point is finished."""
        counts = np.zeros((*self.status.shape, len(self.sweep.statuses)), np.int64)
        for status, name in enumerate(self.sweep.statuses):
            if f"members_{name}" in self.sweep.results:
                counts[..., status] = np.nan_to_num(self.values(f"members_{name}"))
            else:
                counts[..., status] = (self.status == status) * self.sweep.members
        return counts

    def having(self, *statuses: int) -> Array:
        return np.asarray(self.chosen & np.isin(self.status, statuses))


class Selection:
    """The cases of a sweep that have the given NAME=VALUE settings."""

    def __init__(self, sweep: Sweep, settings: Sequence[str] = ()) -> None:
        self.sweep = sweep
        self.values: dict[str, Value] = {}
        self._allowed = [np.ones(length, bool) for length in sweep.shape]
        # What a parameter that runs along several axes, or along none, allows besides.
        self._jointly = np.ones([1] * len(sweep.shape), bool)
        for setting in settings:
            self._narrow(setting)
        self.size = self._settle()
        self._box = [range(int(allowed.argmax()), allowed.size - int(allowed[::-1].argmax()))
                     for allowed in self._allowed]
        self.shape = tuple(int(allowed.sum()) for allowed in self._allowed)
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
        values = self.sweep.read(self.sweep.choose(name, self.sweep.varied, "varied parameter"))
        self.values[name] = _find(name, text, values)
        matches = np.asarray(values == self.values[name])
        if self.sweep.varied[name].formula:
            matches = np.isclose(values, float(self.values[name]), rtol=ROUNDING, atol=0)
        places = self.sweep.places(name)
        if len(places) == 1:
            self._allowed[places[0]] &= matches
        else:
            self._jointly = self._jointly & _aligned(matches, places, len(self._allowed))

    def _settle(self) -> int:
        """Leaves on each axis only the values that some selected case has, and counts the cases."""
        axes = range(len(self._allowed))
        joined = [place for place in axes if self._jointly.shape[place] > 1]
        for place in joined:
            self._jointly = self._jointly & _aligned(self._allowed[place], [place], len(axes))
        for place in joined:
            self._allowed[place] = np.asarray(
                self._jointly.any(axis=tuple(other for other in axes if other != place)))
        return int(self._jointly.sum()) * math.prod(int(self._allowed[place].sum())
                                                    for place in axes if place not in joined)

    @property
    def settings(self) -> dict[str, Value]:
        """For a title: what was selected here, or before the sweep was handed over."""
        earlier = [name for name, variable in self.sweep.varied.items()
                   if not variable.axes and not variable.formula]
        return {name: self.sweep.read(name).item() for name in earlier} | self.values

    def varies(self, name: str) -> bool:
        return (name in self.sweep.varied and name not in self.values
                and any(self.shape[place] > 1 for place in self.sweep.places(name)))

    @property
    def free_axes(self) -> list[str]:
        return [axis for axis in self.sweep.axes if self.varies(axis)]

    def first(self, place: int) -> int:
        """The first position along an axis that a selected case has."""
        return self._box[place].start

    def coordinate(self, name: str) -> Array:
        """The values of a parameter that runs along one axis at most, but for those ruled out."""
        values = self.sweep.read(name)
        return np.ravel(values[tuple(self._allowed[place] for place in self.sweep.places(name))])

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
                block.chosen &= self._jointly[tuple(
                    part if length > 1 else slice(None)
                    for part, length in zip(key, self._jointly.shape))]
                for place, part in enumerate(key):
                    if not self._allowed[place][part].all():
                        block.chosen &= block.spread(self._allowed[place][part], place)
                yield block
                bar.update(status.size)
