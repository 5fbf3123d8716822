"""Paints a result over one axis, as curves or as points."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib import colors
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import offset_copy

from ..labels import PALETTE, Mark, axis_label, class_colour, interval_text, value_texts
from ..reading.variables import OK, Array
from . import style
from .map_data import Map, Points, Scan
from .map_painter import (LIMIT_LEVEL, LIMIT_LOOK, ZERO_LINE, ZERO_LOOK, Painter, crossings,
                          flag_style, parted)
from .map_scale import Scale

MOST_NAMED = 6  # lines of a numeric parameter; more get a colour scale
ROW_POINTS = 5.5  # between the rows of marks of two lines
DASHES = ("-", "--", ":", "-.")
HOLDS_COLOUR = "#fbe3d3"


def _holding(x: Array, values: Array, scan: Scan) -> Iterator[list[tuple[float, float]]]:
    """The corners of where a condition is known to hold, from each x halfway to its neighbours."""
    start, end = scan.search.start, scan.search.end
    changes = np.isfinite(values)
    for i in np.flatnonzero((scan.holds == 1) | (changes & (scan.crossings == 1))):
        far = start if scan.holds[i] == 1 else end
        for j in (max(i - 1, 0), min(i + 1, x.size - 1)):
            near = values[i] if changes[i] else end
            joined = changes[i] and changes[j] and scan.holds[i] == scan.holds[j]
            middle = (x[i] + x[j]) / 2
            yield [(x[i], far), (x[i], near), (middle, (near + values[j]) / 2 if joined else near),
                   (middle, far)]


class CurvePainter(Painter):
    def __init__(self, found: Map, scale: Scale) -> None:
        super().__init__(found, scale)
        self.along, self.across = ("y", "x") if found.is_sideways else ("x", "y")
        self.shades: Any = None
        lines = found.lines
        if lines and lines.size > MOST_NAMED and not lines.categorical:
            viridis = matplotlib.colormaps[style.COLOURS]  # whose yellow end is lost on white
            self.shades = ScalarMappable(
                (colors.LogNorm if lines.log else colors.Normalize)(*lines.centres[[0, -1]]),
                colors.ListedColormap(viridis(np.linspace(0, 0.9, 256))))
        self.rows = found.line_count if found.line_count <= MOST_NAMED else 1
        self.marked_rows = 0
        self.named: dict[str, Any] = {}  # the curves, which lead the legend

    def add_bar(self, figure: Any, frames: Sequence[Any], aspect: float) -> None:
        if self.shades and self.map.lines:
            figure.colorbar(self.shades, ax=frames, aspect=aspect, pad=0.02,
                            label=style.plain(axis_label(self.map.lines.variable)))

    def paint(self, axes: Any, frame: int, layer: str) -> None:
        """With `layer` empty, all layers."""
        if self.map.axes:
            style.set_axis(axes, self.along, self.map.axes[0])
        else:
            axes.set(**{f"{self.along}ticks": []})
        self.scale.set_axis(axes, self.across)
        axes.grid(True)
        count = self.map.line_count
        for panel in range(frame * count, (frame + 1) * count):
            if self.map.points:
                self._points(axes, panel, self.map.points)
            else:
                self._curves(axes, panel, [layer] if layer else list(self.map.layers))
        axes.autoscale_view()  # for the marks
        if self.map.equal_share:
            self.legend["equal shares"] = axes.axhline(
                self.map.equal_share, color="black", linestyle=":", linewidth=1, gid="equal shares")
        if self.scale.changes_sign:
            (axes.axvline if self.map.is_sideways else axes.axhline)(0, gid=ZERO_LINE, **ZERO_LOOK)

    def colour(self, panel: int) -> Any:
        line = panel % self.map.line_count
        if self.shades and self.map.lines:
            return self.shades.to_rgba(self.map.lines.centres[line])
        return PALETTE[line % len(PALETTE)]

    def _turned(self, along: Any, across: Any) -> tuple[Any, Any]:
        return (across, along) if self.map.is_sideways else (along, across)

    def _line_name(self, panel: int) -> str:
        return self.map.lines.title(panel % self.map.line_count) if self.map.lines else ""

    def _enter(self, name: str, artist: Any) -> None:
        if name and not self.shades:
            self.named[style.plain(name)] = artist

    def _rug(self, axes: Any, panel: int, x: Array, mark: Mark, name: str) -> None:
        """Marks go in a row outside the scale, where they cannot be read as values."""
        look = style.mark_style(mark) | {"alpha": 1 if name == mark.label else 0.4}
        self.legend[name] = Line2D([], [], **look)
        if self.map.lines:
            look["markeredgecolor"] = self.colour(panel)
        self.marked_rows = max(self.marked_rows, 1 + panel % self.rows)
        offset = self._turned(0, ROW_POINTS * (1 + panel % self.rows))
        edge = getattr(axes, f"get_{self.along}axis_transform")()
        axes.add_artist(Line2D(*self._turned(x, np.ones(x.size)), clip_on=False, gid=name, **look,
                               transform=offset_copy(edge, axes.figure, *offset, units="points")))
        axes.update_datalim(np.c_[x, x], self.along == "x", self.along == "y")

    def _marks(self, axes: Any, panel: int, x: Array, status: Array, values: Array,
               scan: Scan | None) -> None:
        for mark, where in self.classify(status, values, scan):
            self._rug(axes, panel, x[where], mark, mark.label)
        for mark, where in self.flags(scan, values):
            axes.plot(*self._turned(x[where], values[where]), gid=mark.label, **flag_style(mark))

    def _limit(self, axes: Any, panel: int, x: Array, ratio: Array) -> None:
        limit, lines = self.map.limit, self.map.lines
        assert limit
        own = {"color": self.colour(panel)} if lines and limit.depends_on(lines.name) else {}
        for place in crossings(x, ratio - LIMIT_LEVEL):
            (axes.axhline if self.map.is_sideways else axes.axvline)(
                place, gid=limit.label, **(LIMIT_LOOK | own))
            self.enter_limit()

    def _interval(self, axes: Any, x: Array, low: Array, high: Array, joined: bool,
                  **look: Any) -> None:
        band, bars = ((axes.fill_betweenx, axes.hlines) if self.map.is_sideways
                      else (axes.fill_between, axes.vlines))
        if joined:
            band(x, low, high, alpha=0.2, linewidth=0, **look)
        known = np.isfinite(low)  # a band has no width at a point without neighbours
        bars(x[known], low[known], high[known], linewidth=0.8 if x.size <= 60 else 0.3, **look)

    def _shade(self, axes: Any, x: Array, values: Array, scan: Scan) -> None:
        if corners := [[self._turned(*corner) for corner in part]
                       for part in _holding(x, values, scan)]:
            axes.add_collection(PolyCollection(corners, color=HOLDS_COLOUR, linewidth=0, zorder=0,
                                               antialiased=False, gid="holds"), autolim=False)
            self.legend[style.plain(scan.search.condition)] = Patch(color=HOLDS_COLOUR)

    def _write_value(self, axes: Any, x: float, value: float, ends: Sequence[Array]) -> None:
        text = (interval_text(value, ends[0][0], ends[1][0]) if ends
                else value_texts([value], among=self.scale.values)[0])
        axes.annotate(text.replace(" (", "\n(").replace(" to ", " to\n "), self._turned(x, value),
                      (8, -3), textcoords="offset points", fontsize=7 if ends else None,
                      bbox={"color": "white", "alpha": 0.7, "pad": 0.5, "linewidth": 0})

    def _curves(self, axes: Any, panel: int, names: list[str]) -> None:
        found = self.map
        joined = bool(found.axes) and not (found.axes[0].categorical or found.classes)
        status, other = (np.atleast_1d(part) for part in self.statuses(panel))
        x = found.axes[0].centres if found.axes else np.zeros(1)
        for layer, name in enumerate(names):
            number = panel % found.line_count if found.lines else layer
            if not found.axes and (found.intervals or found.lines):  # side by side
                x = np.full(1, number)
                axes.set(**{f"{self.along}lim": (-0.4, len(names) * found.line_count - 0.2)})
            values = np.atleast_1d(found.layers[name][panel])
            shown = self.scale.showable(values)
            label = self._line_name(panel) or name
            colour = self.colour(panel) if found.lines else class_colour(layer)
            dashes = DASHES[0 if self.shades else number // len(PALETTE) % len(DASHES)]
            small = joined and (x.size > 60 or self.shades)
            scan = self.scan(panel)
            (line,) = axes.plot(*self._turned(*parted(x, shown, scan)), marker="o",
                                markersize=1.5 if small else 4,
                                linestyle=dashes * joined, color=colour, gid=label or "values")
            self._enter(label, line)
            ends = [np.atleast_1d(end[panel]) for end in found.intervals.get(name, ())]
            if ends:
                self._interval(axes, x, ends[0], ends[1], joined, color=colour,
                               gid=f"interval of {label or 'values'}")
            if not found.axes and np.isfinite(shown[0]):
                self._write_value(axes, x[0], shown[0], ends)
            self._marks(axes, panel, x, status, values, scan)
            if scan and joined and not (found.lines or found.is_combined):
                self._shade(axes, x, shown, scan)
        for code, mark in found.marks.items():
            if (other == code).any():
                self._rug(axes, panel, x[other == code], mark, f"some cases: {mark.label}")
        if found.ratio is not None:
            self._limit(axes, panel, x, found.ratio[panel])

    def _points(self, axes: Any, panel: int, points: Points) -> None:
        here = points.panel == panel
        x, status, values = points.places[0][here], points.status[here], points.values[here]
        shown = (status == OK) & np.isfinite(self.scale.showable(values))
        name, colour = self._line_name(panel), self.colour(panel)
        axes.scatter(*self._turned(x[shown], values[shown]), color=colour, gid=name or "values",
                     s=style.point_area(x.size * self.map.line_count), linewidths=0,
                     rasterized=True, zorder=3)
        self._enter(name, Line2D([], [], linestyle="", marker="o", markersize=4, color=colour))
        self._marks(axes, panel, x, status, values, points.scan.part(here) if points.scan else None)
        if points.ratio is not None:
            self._limit(axes, panel, x, points.ratio[here])
