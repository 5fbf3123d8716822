"""Draws a map: cells or points over two axes, curves or points over one."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib import colors, patheffects
from matplotlib.cm import ScalarMappable
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.tri import TriAnalyzer, Triangulation

from ..labels import ALWAYS, INFINITE, NEGATIVE, NEVER, NO_VALUE, PALETTE, ZERO, Mark, interval_text
from ..messages import InputError
from ..reading.variables import OK, Array
from . import style
from .maps import Map, Points

MOST_SYMBOLS = 32  # cells along a side up to which a mark has a symbol as well as a colour
LIMIT_LEVEL = 1 - 1e-12  # a ratio of exactly 1 is too large, so the line passes just inside it
LIMIT_OUTLINE = [patheffects.withStroke(linewidth=3, foreground="white")]


def classify(found: Map, status: Array, values: Array,
             holds: Array | None) -> Iterator[tuple[Mark, Array]]:
    """Each mark that occurs, and where. Every other place has a value that the scale can show."""
    ok = status == OK
    places = [(mark, status == code) for code, mark in found.marks.items()]
    missing = ok & np.isnan(values)
    if holds is not None:
        places += [(ALWAYS, missing & (holds == 1)), (NEVER, missing & (holds == 0))]
        missing = missing & ~np.isin(holds, (0, 1))
    places += [(NO_VALUE, missing), (INFINITE, ok & np.isinf(values))]
    if found.log:
        places += [(ZERO, ok & (values == 0)), (NEGATIVE, ok & np.isfinite(values) & (values < 0))]
    return ((mark, where) for mark, where in places if where.any())


def _commonest_other(counts: Array) -> Array:
    """The commonest status besides ok in each cell, or -1."""
    others = np.where(np.arange(counts.shape[-1]) == OK, 0, counts)
    return np.where(others.any(axis=-1), others.argmax(axis=-1), -1)


class _Painter:
    """Holds what the panels of one map share: the colour scale and the legend."""

    def __init__(self, found: Map, limits: Sequence[float] | None) -> None:
        self.map = found
        self.legend: dict[str, Any] = {}
        points = found.points
        layers = [points.values[points.status == OK]] if points else found.layers.values()
        values = np.concatenate([self._showable(layer).ravel() for layer in layers])
        values = values[np.isfinite(values)]
        self.has_values = values.size > 0
        self.limits = limits or ((0, 1) if found.is_share and not found.log else None)
        low, high = self.limits or ((values.min(), values.max()) if values.size else (1, 1))
        self.extend = ("neither", "min", "max", "both")[
            int((values < low).any()) + 2 * int((values > high).any())]
        if high - low <= 1e-12 * abs(high):
            low, high = (low / 3, high * 3) if found.log else (low - 0.5 * (abs(low) or 1),
                                                               high + 0.5 * (abs(high) or 1))
        palette = matplotlib.colormaps[style.COLOURS]
        norm = colors.LogNorm(low, high) if found.log else colors.Normalize(low, high)
        self.ticks = None
        if found.is_class and values.size and not (found.log or limits):
            self.ticks = np.arange(values.min(), values.max() + 1)
            palette = palette.resampled(len(self.ticks))
            norm = colors.Normalize(self.ticks[0] - 0.5, self.ticks[-1] + 0.5)
        self.colouring = {"cmap": palette, "norm": norm}

    def _showable(self, values: Array) -> Array:
        return np.where(np.isfinite(values) & ((values > 0) | (not self.map.log)), values, np.nan)

    def _statuses(self, panel: int) -> tuple[Array, Array]:
        """Each cell's status, and that of the other cases in a cell that also has ok ones."""
        counts = self.map.counts[panel]
        other, any_ok = _commonest_other(counts), counts[..., OK] > 0
        return np.where(any_ok, OK, other), np.where(any_ok, other, -1)

    def _holds(self, panel: int) -> Array | None:
        return None if self.map.holds is None else np.atleast_1d(self.map.holds[panel])

    def _name_limit(self) -> str:
        """Enters the limit in the legend, and gives its name."""
        limit = self.map.limit
        assert limit is not None
        entry = limit.label + f" ({limit.among_several})" * self.map.ratio_varies
        self.legend[entry] = Line2D([], [], color="black", linewidth=1.4)
        return limit.label

    def _limit_contour(self, draw: Any, *places: Array, ratio: Array) -> None:
        known = ratio[np.isfinite(ratio)]
        if known.size and known.min() < LIMIT_LEVEL < known.max():
            with matplotlib.rc_context({"path.effects": LIMIT_OUTLINE}):
                lines = draw(*places, ratio, levels=[LIMIT_LEVEL], colors="black", linewidths=1.4,
                             zorder=4)
            for artist in [lines] if hasattr(lines, "set_gid") else lines.collections:
                artist.set(gid=self._name_limit(), path_effects=LIMIT_OUTLINE)

    def _limit_lines(self, axes: Any, x: Array, ratio: Array) -> None:
        order = np.argsort(x)
        order = order[np.isfinite(ratio[order])]
        x, excess = x[order], ratio[order] - LIMIT_LEVEL
        for i in np.flatnonzero(excess[:-1] * excess[1:] < 0):
            crossing = x[i] + (x[i + 1] - x[i]) * excess[i] / (excess[i] - excess[i + 1])
            axes.axvline(crossing, color="black", linewidth=1.4, gid=self._name_limit())

    def cells(self, axes: Any, panel: int, values: Array) -> None:
        x, y = self.map.axes
        axes.pcolormesh(x.edges, y.edges, self._showable(values).T, rasterized=True, gid="values",
                        **self.colouring)
        status, other = self._statuses(panel)
        side = max(x.size, y.size)
        for mark, where in classify(self.map, status, values, self._holds(panel)):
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
        if self.map.ratio is not None and min(x.size, y.size) > 1:
            self._limit_contour(axes.contour, x.centres, y.centres, ratio=self.map.ratio[panel].T)

    def _rug(self, axes: Any, x: Array, mark: Mark, name: str) -> None:
        """Marks go in a row outside the scale, where they cannot be read as values."""
        axes.plot(x, np.full(x.size, 1.025), transform=axes.get_xaxis_transform(), clip_on=False,
                  gid=name, **style.mark_style(mark), alpha=1 if name == mark.label else 0.4)
        self.legend[name] = axes.lines[-1]

    def curves(self, axes: Any, panel: int) -> None:
        x = self.map.axes[0].centres if self.map.axes else np.zeros(1)
        joined = bool(self.map.axes) and not self.map.axes[0].categorical
        status, other = (np.atleast_1d(part) for part in self._statuses(panel))
        apart = not self.map.axes and bool(self.map.intervals)  # side by side, to be told apart
        if apart:
            axes.set_xlim(-0.4, len(self.map.layers) - 0.2)
        for number, (name, layer) in enumerate(self.map.layers.items()):
            x = np.full(1, number) if apart else x
            values = np.atleast_1d(layer[panel])
            shown = self._showable(values)
            (line,) = axes.plot(x, shown, marker="o", markersize=4 if x.size <= 60 else 1.5,
                                linestyle="-" if joined else "", gid=name or "values")
            if name:
                self.legend[name] = line
            if name in self.map.intervals:
                low, high = (np.atleast_1d(end[panel]) for end in self.map.intervals[name])
                look = {"color": line.get_color(), "gid": f"interval of {name or 'values'}"}
                if joined:
                    axes.fill_between(x, low, high, alpha=0.2, linewidth=0, **look)
                # A band has no width at a point without neighbours.
                known = np.isfinite(low)
                axes.vlines(x[known], low[known], high[known],
                            linewidth=0.8 if x.size <= 60 else 0.3, **look)
            if not self.map.axes and np.isfinite(shown[0]):
                text = f"{shown[0]:.4g}"
                if name in self.map.intervals:
                    text = interval_text(shown[0], low[0], high[0]).replace(" (", "\n(")
                axes.annotate(text.replace(" to ", " to\n "), (x[0], shown[0]), (8, -3),
                              textcoords="offset points", fontsize=7 if apart else None,
                              bbox={"color": "white", "alpha": 0.7, "pad": 0.5, "linewidth": 0})
            for mark, where in classify(self.map, status, values, self._holds(panel)):
                self._rug(axes, x[where], mark, mark.label)
        if self.map.equal_share:
            self.legend["equal shares"] = axes.axhline(
                self.map.equal_share, color="black", linestyle=":", linewidth=1, gid="equal shares")
        for code, mark in self.map.marks.items():
            if (other == code).any():
                self._rug(axes, x[other == code], mark, f"some cases: {mark.label}")
        if self.map.ratio is not None:
            self._limit_lines(axes, x, self.map.ratio[panel])

    def points(self, axes: Any, panel: int, points: Points) -> None:
        here = points.panel == panel
        places = [place[here] for place in points.places]
        status, values = points.status[here], points.values[here]
        shown = (status == OK) & np.isfinite(self._showable(values))
        size = float(np.clip(12000 / max(here.sum(), 1), 3, 30))
        look = {"s": size, "linewidths": 0, "gid": "values", "rasterized": True, "zorder": 3}
        if len(places) == 2:
            axes.scatter(*(place[shown] for place in places), c=values[shown], **look,
                         **self.colouring)
        else:
            axes.scatter(places[0][shown], values[shown], color=PALETTE[0], **look)
        holds = None if points.holds is None else points.holds[here]
        for mark, where in classify(self.map, status, values, holds):
            if len(places) == 1:
                self._rug(axes, places[0][where], mark, mark.label)
                continue
            axes.plot(*(place[where] for place in places), gid=mark.label, rasterized=True,
                      **style.mark_style(mark, math.sqrt(size) + 0.5))
            self.legend[mark.label] = style.mark_handle(mark)
        if points.ratio is not None:
            self._scattered_limit(axes, places, points.ratio[here])

    def _scattered_limit(self, axes: Any, places: list[Array], ratio: Array) -> None:
        known = np.isfinite([ratio, *places]).all(axis=0)
        places, ratio = [place[known] for place in places], ratio[known]
        if len(places) == 1:
            self._limit_lines(axes, places[0], ratio)
        elif ratio.size > 2 and np.linalg.matrix_rank([p - p.mean() for p in places]) == 2:
            # Triangles are chosen as the points lie on the page, whatever the axes' units.
            page = (axes.transScale + axes.transLimits).transform(np.column_stack(places))
            on_page = Triangulation(*page.T)
            slivers = TriAnalyzer(on_page).get_flat_tri_mask(0.1)  # they join far-off points
            mesh = Triangulation(places[0], places[1], on_page.triangles,
                                 None if slivers.all() else slivers)
            self._limit_contour(axes.tricontour, mesh, ratio=ratio)

    def value_axis(self, axes: Any) -> None:
        axes.set_ylabel(style.wrapped(self.map.label, 38))
        axes.set_yscale("log" if self.map.log else "linear")
        axes.grid(True)
        if self.limits:
            axes.set_ylim(*((-0.03, 1.03) if tuple(self.limits) == (0, 1) else self.limits))
        if not self.has_values:
            axes.set_ylim(1, 10)
            axes.tick_params(axis="y", which="both", left=False, labelleft=False)
            style.say(axes, "no value to show")


def _grid(found: Map, count: int) -> tuple[int, int]:
    layers = count // len(found.panel_titles)
    if layers > 1 and len(found.panel_titles) > 1:
        columns = layers
    else:
        rows = max(1, int(math.sqrt(count)))
        columns = found.panel_columns or math.ceil(count / rows)
    return math.ceil(count / columns), columns


def draw(found: Map, limits: Sequence[float] | None = None) -> Any:
    if limits and not (0 if found.log else -math.inf) < limits[0] < limits[1] < math.inf:
        raise InputError("--limits needs LOW below HIGH, and above 0 on a log scale")
    painter = _Painter(found, limits)
    flat = len(found.axes) == 2
    layers = list(found.layers) if flat and not found.points else [""]
    panels = [(panel, layer) for panel in range(len(found.panel_titles)) for layer in layers]
    rows, columns = _grid(found, len(panels))
    width, height = (4.4, 3.5) if len(panels) == 1 else (2.8, 2.4)
    figure = style.new_figure(width * columns + 1.2, height * rows + 0.4, *found.title)
    grid = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for number, (axes, (panel, layer)) in enumerate(zip(grid, panels)):
        axes.set_title(style.plain("\n".join(filter(None, (found.panel_titles[panel], layer)))),
                       pad=6 if flat else 12)
        for which, dimension in zip("xy", found.axes):
            style.set_axis(axes, which, dimension, cells=flat)
        if not found.axes:
            axes.set_xticks([])
        if not flat:
            painter.value_axis(axes)
        if found.points:
            painter.points(axes, panel, found.points)
        elif flat:
            painter.cells(axes, panel, found.layers[layer][panel])
        else:
            painter.curves(axes, panel)
        if number % columns:
            axes.set_ylabel("")
        lowest = number + columns >= len(panels)
        axes.xaxis.label.set_visible(lowest)
        axes.tick_params(axis="x", which="both", labelbottom=lowest)
    for unused in grid[len(panels):]:
        unused.remove()
    if flat and painter.has_values:
        figure.colorbar(ScalarMappable(**painter.colouring), ax=list(grid[:len(panels)]),
                        label=style.wrapped(found.label, int(14 * height * rows)),
                        ticks=painter.ticks, extend=painter.extend, aspect=18 + 8 * rows,
                        pad=0.02)
    style.legend_below(figure, painter.legend)
    return figure
