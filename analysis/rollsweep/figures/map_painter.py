"""What the painters of cells and of curves share: marks, level lines and the legend."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from matplotlib import patheffects
from matplotlib.lines import Line2D

from ..labels import ALWAYS, FROM_START, NEGATIVE, NEVER, SEVERAL, ZERO, Mark
from ..reading.variables import OK, Array
from .map_data import Map, Scan
from .map_scale import Scale

LIMIT_LEVEL = 1 - 1e-12  # a ratio of exactly 1 is too large, so the line passes just inside it
OUTLINE = [patheffects.withStroke(linewidth=3, foreground="white")]
LIMIT_LOOK = {"color": "black", "linewidth": 1.4, "zorder": 4, "path_effects": OUTLINE}
ZERO_LOOK = {"color": "black", "linewidth": 0.8, "zorder": 6}
ZERO_LINE = "zero"

Marked = Iterator[tuple[Mark, Array]]  # each mark that occurs, and where


def flags(scan: Scan | None, values: Array, mixed: bool = True) -> Marked:
    """The thresholds that need a second look. That the condition ends at a threshold is news only
    among `mixed` ones."""
    if scan:
        known = np.isfinite(values)
        places = ((SEVERAL, known & (scan.crossings > 1)),
                  (FROM_START, known & (scan.holds == 1) & mixed))
        yield from ((mark, where) for mark, where in places if where.any())


def flag_style(mark: Mark, size: float = 7) -> dict[str, Any]:
    """Hollow, so that the value shows through."""
    return {"linestyle": "", "marker": mark.symbol, "markersize": size, "markerfacecolor": "none",
            "markeredgecolor": mark.colour, "markeredgewidth": max(size / 7, 0.5), "zorder": 7}


def parted(x: Array, values: Array, scan: Scan | None) -> tuple[Array, Array]:
    """With a gap between a threshold where the condition begins and one where it ends."""
    if scan is None or x.size < 2:
        return x, values
    gaps = 1 + np.flatnonzero((abs(np.diff(scan.holds)) == 1) & np.isfinite(np.diff(values)))
    return np.insert(x.astype(float), gaps, np.nan), np.insert(values, gaps, np.nan)


def crossings(x: Array, excess: Array) -> Array:
    """Where the line through the known points passes zero."""
    order = np.argsort(x)
    order = order[np.isfinite(excess[order])]
    x, excess = x[order], excess[order]
    i = np.flatnonzero((excess[:-1] < 0) != (excess[1:] < 0))
    return np.asarray(x[i] + (x[i + 1] - x[i]) * excess[i] / (excess[i] - excess[i + 1]))


def contour(draw: Callable[..., Any], *places: Any, values: Array, level: float, gid: str,
            look: dict[str, Any]) -> bool:
    """Returns whether the values pass the level."""
    known = values[np.isfinite(values)]
    if not (known.size and known.min() < level <= known.max()):
        return False
    lines = draw(*places, values, levels=[level], colors=look["color"], linestyles="solid",
                 linewidths=look["linewidth"], zorder=look["zorder"])
    for artist in [lines] if hasattr(lines, "set_gid") else lines.collections:
        artist.set(gid=gid, path_effects=look.get("path_effects", []))
    return True


class Painter:
    def __init__(self, found: Map, scale: Scale) -> None:
        self.map, self.scale = found, scale
        self.legend: dict[str, Any] = {}

    def classify(self, status: Array, values: Array, scan: Scan | None) -> Marked:
        """Every other place has a value that the scale can show."""
        ok = status == OK
        places = [(mark, status == code) for code, mark in self.map.marks.items()]
        missing = ok & np.isnan(values)
        if scan:
            places += [(ALWAYS, missing & (scan.holds == 1)), (NEVER, missing & (scan.holds == 0))]
            missing = missing & ~np.isin(scan.holds, (0, 1))
        places += zip(self.map.value_marks, (missing, ok & np.isinf(values)))
        if self.map.log:
            places += [(ZERO, ok & (values == 0)),
                       (NEGATIVE, ok & np.isfinite(values) & (values < 0))]
        return ((mark, np.atleast_1d(where)) for mark, where in places if where.any())

    def flags(self, scan: Scan | None, values: Array) -> Marked:
        whole = self.map.points.scan if self.map.points else self.map.scan
        mixed = bool(whole and ((whole.holds < 1) & (whole.crossings > 0)).any())
        for mark, where in flags(scan, values, mixed):
            self.legend[mark.label] = Line2D([], [], **flag_style(mark))
            yield mark, where

    def statuses(self, panel: int) -> tuple[Array, Array]:
        """Each cell's status, and the commonest of the others in a cell that has ok cases."""
        counts = self.map.counts[panel]
        others = np.where(np.arange(counts.shape[-1]) == OK, 0, counts)
        other = np.where(others.any(axis=-1), others.argmax(axis=-1), -1)
        any_ok = counts[..., OK] > 0
        return np.where(any_ok, OK, other), np.where(any_ok, other, -1)

    def scan(self, panel: int) -> Scan | None:
        return self.map.scan.part(panel) if self.map.scan else None

    def enter_limit(self) -> None:
        limit = self.map.limit
        assert limit is not None
        entry = limit.label + f" ({limit.among_several})" * self.map.ratio_varies
        self.legend[entry] = Line2D([], [], **LIMIT_LOOK)
