"""A Poincaré section from dense frames: the points where a quantity rises through a level."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..messages import InputError
from .points import Column, Trajectories, from_time
from .variables import Array

NODES = np.arange(-1, 3)  # the frames around a crossing, which lies between 0 and 1
LARGEST_DOUBT = 0.01


def _at_root(level: Array, values: Array, count: int) -> Array:
    """`values` where `level` is 0, by polynomials through the first `count` nodes. The nodes run
    along the last axis."""
    inverse = np.linalg.inv(np.vander(NODES[:count]))
    rising, others = (np.moveaxis(part[..., :count] @ inverse.T, -1, 0) for part in (level, values))
    root = np.zeros(len(level))
    for width in 0.5 ** np.arange(1, 41):
        root += width * (np.polyval(rising, root + width) < 0)
    return np.asarray(np.polyval(others, root))


@dataclass
class Crossing:
    """`doubt` is the most by which a parabola has differed from the cubic that gives the points, as
    a share of the quantity's range in that case."""

    column: Column
    level: float
    doubt: float = 0

    def blocks(self, stored: Trajectories, columns: Sequence[Column],
               start: float) -> Iterator[list[Array]]:
        """As `Trajectories.blocks`."""
        for places, (time, rising, *values) in stored.windows([self.column, *columns], 3):
            rising = rising - self.level
            case, frame = np.nonzero((rising[:, 1:-2] < 0) & (rising[:, 2:-1] >= 0))
            around = case[:, None], frame[:, None] + 1 + NODES
            frames = np.array([part[around] for part in (time, *values)])
            cubic, parabola = (_at_root(rising[around], frames, count) for count in (4, 3))
            late = from_time(cubic[0], start)
            for part, difference in zip(values, np.abs(cubic - parabola)[1:]):
                self._judge(part, case[late], difference[late])
            yield [places[case[late]], *cubic[1:, late]]

    def _judge(self, values: Array, case: Array, difference: Array) -> None:
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        size = high - low + 1e-9 * np.abs(high) + np.finfo(float).tiny  # a constant has round-off
        self.doubt = float(np.fmax.reduce(difference / size[case], initial=self.doubt))
        if self.doubt > LARGEST_DOUBT:
            raise InputError("the frames are too far apart to interpolate: a crossing is uncertain "
                             f"by {self.doubt:.1%} of a quantity's range, and {LARGEST_DOUBT:.0%} "
                             "is the most; raise `frames` under `trajectories` in the config")
