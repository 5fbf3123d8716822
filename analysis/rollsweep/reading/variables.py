"""What a results file holds: its fixed names, and the description of a dataset."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

ERROR = "energy_error_max"
WORST_MEMBER = "worst_member"
MOMENTS = ("mean", "std", "min", "max")

Array = NDArray[Any]
Key = tuple[int | slice, ...]
Value = float | str

ROUNDING = 1e-12  # values of a formula that differ by less, such as 3 * 0.1 and 0.3, are one

# A file names its own statuses. `Sweep.statuses` lists them, always beginning with these two.
PENDING, OK = 0, 1
MASKED = "masked"  # in no file: a case that a Dataset's `where` has taken out
REJECTIONS = ("radius_too_large", "invalid", MASKED)  # any other is of a run that stopped early


@dataclass(frozen=True)
class Variable:
    """What a dataset's attributes say of it. `axes` are those that a parameter varies along,
    and `among` reads all its values, from which a label must tell the one that it names."""

    name: str
    units: str
    long_name: str
    axes: tuple[str, ...] = ()
    formula: str = ""
    among: Callable[[], Array] | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Quantity:
    """Part of a trajectory. Quantities with the same `table` share their rows."""

    variable: Variable
    table: str
    values: Array
    parts: dict[str, Array]  # the labels along each further dimension, such as xyz


@dataclass(frozen=True)
class Curve:
    """The points that a curve's spline passes through."""

    name: str
    x: Array
    y: Array
    periodic: bool

    def within(self, low: float, high: float) -> tuple[Array, Array]:
        """The points in a range, as often as they repeat there."""
        x, y, period = self.x, self.y, self.x[-1] - self.x[0]
        if self.periodic:
            laps = np.arange((low - x[0]) // period, (high - x[0]) // period + 1)
            x, y = (x[:-1] + period * laps[:, None]).ravel(), np.tile(y[:-1], laps.size)
        inside = (low <= x) & (x <= high)
        return x[inside], y[inside]


@dataclass(frozen=True)
class Shares:
    """A dataset of a reduced sweep whose last dimension runs over the values of a class."""

    variable: Variable
    dimension: str
    values: Array

    @property
    def columns(self) -> dict[int, str]:
        return {value: f"{self.variable.name}_{value}" for value in self.values.tolist()}
