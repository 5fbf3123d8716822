"""Lays out the frames of a map, with its colour bar and legend."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import style
from .boundary_figure import BoundaryPainter
from .map_cells import CellPainter
from .map_curves import ROW_POINTS, CurvePainter
from .map_data import Map
from .map_scale import Scale


def _titles(found: Map) -> list[str]:
    return ["\n".join(panel.title(cell) for panel, cell in zip(found.panels, cells))
            for cells in np.ndindex(*(panel.size for panel in found.panels))]


def _grid(found: Map, panels: int, layers: int) -> tuple[int, int]:
    count = panels * layers
    if layers > 1 and panels > 1:
        columns = layers
    elif len(found.panels) > 1:
        columns = found.panels[-1].size
    else:
        columns = math.ceil(count / max(1, int(math.sqrt(count))))
    return math.ceil(count / columns), columns


def _paint_boundaries(axes: Any, frame: int, painter: CellPainter | CurvePainter) -> None:
    found = painter.map
    for panel in range(frame * found.line_count, (frame + 1) * found.line_count):
        if panel in found.boundaries:
            own = isinstance(painter, CurvePainter) and found.lines and painter.colour(panel)
            BoundaryPainter(axes, found.axes, found.boundaries[panel], painter.legend, own).paint()


def draw(found: Map, limits: Sequence[float] | None = None) -> Any:
    scale, flat, titles = Scale(found, limits), len(found.axes) == 2, _titles(found)
    painter: CellPainter | CurvePainter = (CellPainter(found, scale) if flat
                                           else CurvePainter(found, scale))
    layers = list(found.layers) if (flat or found.lines) and not found.points else [""]
    frames = [(frame, layer) for frame in range(len(titles)) for layer in layers]
    rows, columns = _grid(found, len(titles), len(layers))
    width, height = (4.4, 3.5) if len(frames) == 1 else (2.8, 2.4)
    figure = style.new_figure(width * columns + 1.2, height * rows + 0.4, *found.title)
    grid = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for number, (axes, (frame, layer)) in enumerate(zip(grid, frames)):
        painter.paint(axes, frame, layer)
        _paint_boundaries(axes, frame, painter)
        if number % columns:
            axes.set_ylabel("")
        lowest = number + columns >= len(frames)
        axes.xaxis.label.set_visible(lowest)
        axes.tick_params(axis="x", which="both", labelbottom=lowest)
    marked = painter.marked_rows if isinstance(painter, CurvePainter) else 0
    for axes, (frame, layer) in zip(grid, frames):
        axes.set_title(style.plain("\n".join(filter(None, (titles[frame], layer)))),
                       pad=6 + ROW_POINTS * marked)
    for unused in grid[len(frames):]:
        unused.remove()
    used, aspect = list(grid[:len(frames)]), 18 + 8 * rows
    if isinstance(painter, CurvePainter):
        painter.add_bar(figure, used, aspect)
        painter.legend = painter.named | painter.legend
    elif scale.values.size:
        scale.add_bar(figure, used, style.wrapped(found.label, int(14 * height * rows)), aspect)
    for axes in figure.axes:
        style.tell_ticks_apart(axes.xaxis)
        style.tell_ticks_apart(axes.yaxis)
    style.legend_below(figure, painter.legend)
    return figure
