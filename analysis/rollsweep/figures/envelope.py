"""Picks, of very many points, those that draw the same picture. Every n-th point would lose peaks
and show slow waves that are not there. Each function gives indices, so what is drawn is data."""

from collections.abc import Sequence

import numpy as np

from ..reading.variables import Array

COLUMNS = 2000  # each is narrower than a line, in the widest panel
FEW = 4 * COLUMNS  # so many points are all drawn
CELLS = 500  # along each side of a panel with a path or with marks
BLOCK = 1 << 18


def column_edges(places: Array, count: int = COLUMNS) -> Array:
    """Where each column starts among the ascending places, and then their number."""
    starts = np.searchsorted(places, np.linspace(places[0], places[-1], count, endpoint=False))
    return np.append(np.unique(starts), places.size)


def of_curve(places: Array, values: Array) -> Array:
    """The first, lowest, highest and last value of each column. One without any is a gap."""
    if values.size <= FEW:
        return np.arange(values.size)
    kept, edges = [], column_edges(places)
    for start, stop in zip(edges, edges[1:]):
        finite = start + np.flatnonzero(np.isfinite(values[start:stop]))
        column = values[finite]
        kept += list(finite[[0, column.argmin(), column.argmax(), -1]]) if finite.size else [start]
    return np.asarray(np.unique(kept))


def cells(columns: Sequence[Array], ranges: Sequence[tuple[float, float]], count: int) -> Array:
    """Each point's cell, in a grid with `count` of them along each range."""
    number = np.zeros(len(columns[0]), np.int64)
    for values, (low, high) in zip(columns, ranges):
        share = np.nan_to_num((values - low) / ((high - low) or 1))
        number = number * count + (share * count).clip(0, count - 1).astype(int)
    return number


def _own_cells(columns: Sequence[Array]) -> Array:
    ranges = [(values.min(where=np.isfinite(values), initial=np.inf),
               values.max(where=np.isfinite(values), initial=-np.inf)) for values in columns]
    return np.concatenate([cells([values[at:at + BLOCK] for values in columns], ranges, CELLS)
                           for at in range(0, len(columns[0]), BLOCK)])


def extremes(columns: Sequence[Array]) -> Array:
    return np.array([find(values) for values in columns for find in (np.nanargmin, np.nanargmax)
                     if not np.isnan(values).all()], int)


def of_marks(*columns: Array) -> Array:
    """One in each cell that has any, and the outermost."""
    if len(columns[0]) <= FEW:
        return np.arange(len(columns[0]))
    return np.union1d(np.unique(_own_cells(columns), return_index=True)[1], extremes(columns))


def of_path(points: Array) -> Array:
    """The two ends of each step that leads from one cell to another for the first time."""
    cell = _own_cells(list(points.T))
    turns = np.union1d(np.flatnonzero(np.diff(cell, prepend=-1, append=-1)[:-1]),
                       [*extremes(list(points.T)), len(points) - 1])
    here, there = cell[turns[:-1]], cell[turns[1:]]
    pairs = np.minimum(here, there) * CELLS**points.shape[1] + np.maximum(here, there)
    new = np.sort(np.unique(pairs, return_index=True)[1])
    return np.column_stack([turns[new], turns[new + 1]])


def strokes(points: Array, steps: Array) -> list[Array]:
    """Steps as a few lines with gaps. A line for each would be slow, and Agg refuses one of all."""
    lines = []
    for at in range(0, len(steps), COLUMNS):
        ends = points[steps[at:at + COLUMNS]]
        lines.append(np.concatenate([ends, ends[:, :1] * np.nan], 1).reshape(-1, points.shape[1]))
    return lines
