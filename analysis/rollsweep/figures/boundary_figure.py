"""Draws a threshold's boundary over a map."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib import patheffects
from matplotlib.lines import Line2D

from ..labels import ALWAYS, NEVER, SEVERAL
from ..reading.dimensions import Dimension
from ..reading.variables import OK, Array
from . import style
from .map_data import Boundary
from .map_painter import contour, crossings, flag_style, flags, parted

GID = "threshold"
LOOK = {"color": SEVERAL.colour, "linewidth": 1.8, "zorder": 5,
        "path_effects": [patheffects.withStroke(linewidth=3.2, foreground="white")]}


def _placed(axis: Dimension, values: Array) -> Array:
    """Where values lie on an axis, which may have its own few evenly apart."""
    if not axis.categorical:
        return np.asarray(values, float)
    if values.dtype.kind == "U" or axis.size == 1:
        return np.array([axis.values.index(value) if value in axis.values else np.nan
                         for value in values.tolist()], float)
    own = np.array(axis.values, float)
    left = (own.searchsorted(values) - 1).clip(0, own.size - 2)
    return np.asarray(left + (values - own[left]) / (own[left + 1] - own[left]))


def _excess(boundary: Boundary, level: float) -> Array:
    """Above 0 where the condition holds at this value of `vary`, and 0 at the threshold."""
    start, end = boundary.scan.search.start, boundary.scan.search.end
    values = np.where(np.isnan(boundary.values), end + 1e-9 * (end - start), boundary.values)
    return np.asarray((level - values) * np.sign(end - start) * np.sign(0.5 - boundary.scan.holds))


class BoundaryPainter:
    """Adds its lines as artists, which leave the frame as the map set it."""

    def __init__(self, axes: Any, dimensions: list[Dimension], boundary: Boundary,
                 legend: dict[str, Any], colour: Any = None) -> None:
        self.axes, self.dimensions, self.boundary, self.legend = axes, dimensions, boundary, legend
        self.search = boundary.scan.search
        self.look = LOOK | ({"color": colour, "linewidth": 1.2, "dashes": (4, 2)} if colour else {})
        others = [axis for axis in dimensions if axis.name != self.search.vary]
        self.places = list(map(_placed, others, boundary.places))
        self.vary_is_x = dimensions[0].name == self.search.vary

    def paint(self) -> None:
        self.legend[style.plain(self.boundary.label)] = Line2D(
            [], [], **(LOOK if self.look == LOOK else self.look | {"color": "#555555"}))
        if self.boundary.level is None:
            self._along_vary(self.dimensions[0 if self.vary_is_x else 1])
        else:
            self._at_level(self.boundary.level)

    def _line(self, along: Array, across: Array, name: str, **look: Any) -> None:
        """Over a curve there is no other axis, and `along` is a share of the frame's height."""
        if len(self.dimensions) == 1:
            look["transform"] = self.axes.get_xaxis_transform()
        turned = self.vary_is_x or len(self.dimensions) == 1
        self.axes.add_artist(Line2D(*((across, along) if turned else (along, across)), gid=name,
                                    **look))

    def _symbols(self, along: Array, across: Array, name: str, look: dict[str, Any]) -> None:
        if along.size:
            self._line(along, across, name, **look)
            self.legend[name] = Line2D([], [], **(look | {"markersize": 6}))

    def _upright(self, place: float) -> None:
        self._line(np.array([0, 1]), np.full(2, place), GID, **self.look)

    def _along_vary(self, vary: Dimension) -> None:
        boundary = self.boundary
        values = _placed(vary, np.atleast_1d(boundary.values))
        if self.places:
            along = self.places[0]
            line = parted(along, values, boundary.scan)
            known = np.pad(np.isfinite(line[1]), 1)
            joined = boundary.places[0].dtype.kind != "U"
            alone = ~(known[:-2] | known[2:]) | (not joined)
            self._line(line[0], line[1], GID, linestyle="-" * joined, marker="o", markersize=4,
                       markevery=alone.tolist(), **self.look)
        else:
            along = np.array([0.5])
            self._upright(values[0])
        size = float(np.clip(200 / along.size, 3.5, 7))
        for mark, where in flags(boundary.scan, values):
            self._symbols(along[where], values[where], mark.label,
                          flag_style(mark, size) | {"markerfacecolor": "white"})
        self._without_threshold(vary, along, np.isnan(values), size)

    def _without_threshold(self, vary: Dimension, along: Array, missing: Array,
                           size: float) -> None:
        """Arrows at the end of the scan, or of the frame, beyond which a threshold would lie."""
        boundary = self.boundary
        ends = vary.edges[[0, -1]] if len(self.dimensions) == 2 else vary.centres[[0, -1]]
        start, end = _placed(vary, np.array([self.search.start, self.search.end])).clip(*ends)
        arrows = ("<", ">") if self.vary_is_x else ("v", "^")
        back, forth = arrows if self.search.start < self.search.end else arrows[::-1]
        ok = missing & (boundary.status == OK)
        kinds = [(ALWAYS.label, ok & (boundary.scan.holds > 0), start, back, SEVERAL.colour),
                 (NEVER.label, ok & (boundary.scan.holds == 0), end, forth, "white"),
                 *((f"search: {mark.label}", missing & (boundary.status == code), start, "X",
                    mark.colour) for code, mark in boundary.marks.items())]
        inside = missing
        if self.places:  # these symbols straddle the frame's edge, and so are not clipped
            low, high = self.dimensions[int(self.vary_is_x)].edges[[0, -1]]
            inside = (low <= along) & (along <= high)
        for name, where, place, symbol, colour in kinds:
            shown = along[where & inside]
            self._symbols(shown, np.full(shown.size, place), name,
                          flag_style(SEVERAL, size) | {"marker": symbol, "markerfacecolor": colour,
                                                       "clip_on": False})

    def _at_level(self, level: float) -> None:
        excess = _excess(self.boundary, level)
        if len(self.places) == 1:
            for place in crossings(self.places[0], excess):
                self._upright(place)
        elif min(excess.shape) > 1:
            x, y = self.places
            contour(self.axes.contour, x, y, values=excess.T, level=0, gid=GID, look=self.look)
            passed = (level - self.boundary.values) * (self.search.end - self.search.start) > 0
            i, j = np.nonzero(passed & (self.boundary.scan.crossings > 1))
            self._symbols(x[i], y[j], SEVERAL.label, flag_style(SEVERAL, 3))
        signs = set((excess[np.isfinite(excess)] >= 0).tolist())
        if len(signs) == 1 and self.look == LOOK:
            self.axes.text(0.98, 0.97, f"holds {'everywhere' if True in signs else 'nowhere'}",
                           transform=self.axes.transAxes, ha="right", va="top", fontsize=8, gid=GID,
                           color=SEVERAL.colour, bbox={"color": "white", "pad": 1}, zorder=7)
