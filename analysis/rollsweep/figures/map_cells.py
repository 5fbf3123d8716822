"""Paints a result over two axes, as cells or as points."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib import colors
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.tri import TriAnalyzer, Triangulation

from ..reading.variables import OK, Array
from . import style
from .map_data import Points
from .map_painter import (LIMIT_LEVEL, LIMIT_LOOK, ZERO_LINE, ZERO_LOOK, Painter, contour,
                          flag_style)

MOST_SYMBOLS = 32  # cells along a side up to which a mark has a symbol as well as a colour
ZERO_LEVEL = -1e-300  # exactly 0 is on the positive side, as its colour is


def _triangles(axes: Any, x: Array, y: Array, known: Array) -> Any:
    """Between known points, or None. They are chosen as the points lie on the page, whatever the
    axes' units."""
    if x.size < 3 or np.linalg.matrix_rank([x - x.mean(), y - y.mean()]) < 2:
        return None
    on_page = Triangulation(*(axes.transScale + axes.transLimits).transform(np.c_[x, y]).T)
    slivers = TriAnalyzer(on_page).get_flat_tri_mask(0.1)  # they join far-off points
    unused = (slivers & ~slivers.all()) | ~known[on_page.triangles].all(axis=1)
    return None if unused.all() else Triangulation(x, y, on_page.triangles, unused)


class CellPainter(Painter):
    def paint(self, axes: Any, panel: int, layer: str) -> None:
        for which, dimension in zip("xy", self.map.axes):
            style.set_axis(axes, which, dimension, cells=True)
        if self.map.points:
            self._points(axes, self.map.points, self.map.points.panel == panel)
        else:
            self._cells(axes, panel, self.map.layers[layer][panel])

    def _limit(self, draw: Callable[..., Any], *places: Any, ratio: Array) -> None:
        assert self.map.limit
        if contour(draw, *places, values=ratio, level=LIMIT_LEVEL, gid=self.map.limit.label,
                   look=LIMIT_LOOK):
            self.enter_limit()

    def _zero(self, draw: Callable[..., Any], *places: Any, values: Array) -> None:
        if contour(draw, *places, values=values, level=ZERO_LEVEL, gid=ZERO_LINE, look=ZERO_LOOK):
            self.legend[ZERO_LINE] = Line2D([], [], **ZERO_LOOK)

    def _cells(self, axes: Any, panel: int, values: Array) -> None:
        x, y = self.map.axes
        shown = self.scale.showable(values).T
        axes.pcolormesh(x.edges, y.edges, shown, rasterized=True, gid="values",
                        **self.scale.colouring)
        self._marks(axes, panel, values)
        if min(x.size, y.size) > 1:
            if self.map.ratio is not None:
                self._limit(axes.contour, x.centres, y.centres, ratio=self.map.ratio[panel].T)
            if self.scale.changes_sign:
                self._zero(axes.contour, x.centres, y.centres, values=shown)

    def _marks(self, axes: Any, panel: int, values: Array) -> None:
        x, y = self.map.axes
        status, other = self.statuses(panel)
        side = max(x.size, y.size)
        for mark, where in self.classify(status, values, self.scan(panel)):
            axes.pcolormesh(x.edges, y.edges, np.where(where, 1.0, np.nan).T, vmin=0, vmax=1,
                            cmap=colors.ListedColormap([mark.colour]), rasterized=True,
                            gid=mark.label)
            self.legend[mark.label] = Patch(facecolor=mark.colour, edgecolor="#888888", lw=0.5)
            if side <= MOST_SYMBOLS:
                i, j = np.nonzero(where)
                axes.plot(x.centres[i], y.centres[j], **style.mark_style(mark, min(5, 80 / side)))
                self.legend[mark.label] = (self.legend[mark.label], style.mark_handle(mark))
        for code, mark in self.map.marks.items():
            i, j = np.nonzero(other == code)
            if i.size:
                name = f"some cases: {mark.label}"
                look = {"linestyle": "", "marker": "o", "color": mark.colour, "mec": "#444444"}
                axes.plot(x.centres[i], y.centres[j], markersize=min(4, 70 / side),
                          mew=0.4 * (side <= MOST_SYMBOLS), gid=name,
                          rasterized=side > MOST_SYMBOLS, **look)
                self.legend[name] = Line2D([], [], markersize=4, mew=0.4, **look)
        for mark, where in self.flags(self.scan(panel), values):
            i, j = np.nonzero(where)
            axes.plot(x.centres[i], y.centres[j], gid=mark.label,
                      **flag_style(mark, min(7, max(120 / side, 1.5))))

    def _points(self, axes: Any, points: Points, here: Array) -> None:
        x, y = (place[here] for place in points.places)
        status, values = points.status[here], points.values[here]
        scan = points.scan.part(here) if points.scan else None
        shown = (status == OK) & np.isfinite(self.scale.showable(values))
        size = style.point_area(x.size)
        axes.scatter(x[shown], y[shown], c=values[shown], s=size, linewidths=0, gid="values",
                     rasterized=True, zorder=3, **self.scale.colouring)
        for mark, where in self.classify(status, values, scan):
            axes.plot(x[where], y[where], gid=mark.label, rasterized=True,
                      **style.mark_style(mark, math.sqrt(size) + 0.5))
            self.legend[mark.label] = style.mark_handle(mark)
        for mark, where in self.flags(scan, values):
            axes.plot(x[where], y[where], gid=mark.label, **flag_style(mark, math.sqrt(size) + 2))
        if points.ratio is not None:
            known = np.isfinite(points.ratio[here])
            if mesh := _triangles(axes, x[known], y[known], known[known]):
                self._limit(axes.tricontour, mesh, ratio=points.ratio[here][known])
        # Where more parameters vary than the two shown, the signs mix and no line parts them.
        if self.scale.changes_sign and points.is_surface:
            if mesh := _triangles(axes, x, y, shown):
                self._zero(axes.tricontour, mesh, values=np.where(shown, values, 0))
