"""Draws a bifurcation diagram or a section."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from matplotlib import colors
from matplotlib.cm import ScalarMappable
from matplotlib.lines import Line2D

from .. import labels
from ..messages import InputError
from ..reading.dimensions import looks_logarithmic
from ..reading.variables import Array, Value, Variable
from . import style
from .diagrams import CASE, Diagram, is_logarithmic

VECTOR_POINTS = 5000  # more are an image within a PDF or an SVG
SHADES = 64


def _names(variable: Variable, values: list[Value]) -> list[str]:
    return [style.plain(f"{labels.words(variable.name)} = {text} {labels.unit(variable)}".strip())
            for text in labels.parameter_texts(variable, values)]


def _colours(figure: Any, diagram: Diagram, legend: dict[str, Any]) -> tuple[Array, list[Any]]:
    """Each case's place in a list of colours, and that list. Adds the key to them."""
    name, stored = diagram.request.colour, diagram.stored
    if name is None:
        return np.zeros(stored.rows.size, int), ["black"]
    variable = Variable(CASE, "1", CASE) if name == CASE else stored.sweep.variable(name)
    values = stored.values[name]
    distinct = np.unique(values[np.unique(diagram.case)])
    if distinct.size <= len(labels.PALETTE):
        for text, colour in zip(_names(variable, distinct.tolist()), labels.PALETTE):
            legend[text] = Line2D([], [], linestyle="", marker="o", markersize=4, color=colour)
        return np.searchsorted(distinct, values), list(labels.PALETTE)
    if distinct.dtype.kind == "U":
        raise InputError(f"{name} has too many choices for --colour; give it to --panels")
    if not np.isfinite(distinct).all():
        legend[f"no finite {labels.words(name)}"] = Line2D([], [], linestyle="", marker="o",
                                                           markersize=4, color="#999999")
    distinct = distinct[np.isfinite(distinct)]
    norm = colors.LogNorm if name != CASE and looks_logarithmic(distinct) else colors.Normalize
    scale = ScalarMappable(norm(distinct[0], distinct[-1]), style.COLOURS)
    figure.colorbar(scale, ax=figure.axes, label=style.plain(labels.axis_label(variable)), pad=0.02)
    share = np.nan_to_num(scale.norm(values.astype(float)).filled(0))
    shade = np.where(np.isfinite(values), (share * SHADES).clip(0, SHADES - 1), SHADES)
    return shade.astype(int), [*scale.cmap((np.arange(SHADES) + 0.5) / SHADES), "#999999"]


def _mark_failures(axes: Any, diagram: Diagram, panel: int, legend: dict[str, Any]) -> None:
    """Along the foot of a bifurcation diagram, so that a gap is explained where it is."""
    stored = diagram.stored
    for status, mark in labels.status_marks(stored.sweep).items():
        here = (stored.status == status) & (diagram.panel == panel)
        if (x := np.unique(stored.values[str(diagram.request.x)][here])).size:
            axes.plot(x, np.full(x.size, 0.015), transform=axes.get_xaxis_transform(),
                      gid=mark.label, rasterized=x.size > VECTOR_POINTS, **style.mark_style(mark))
            legend[mark.label] = style.mark_handle(mark)


def draw(diagram: Diagram) -> Any:
    request, count = diagram.request, len(diagram.panels)
    columns = math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    width, height = (7, 4.8) if count == 1 else (max(7, 3.4 * columns), 2.8 * rows + 0.4)
    figure = style.new_figure(width, height, *diagram.title)
    for panel in range(count):
        first = figure.axes[0] if panel else None
        figure.add_subplot(rows, columns, panel + 1, sharex=first, sharey=first)
    panels = list(figure.axes)
    if is_logarithmic(diagram.stored, request):
        panels[0].set_xscale("log")
    legend: dict[str, Any] = {}
    shade, colours = _colours(figure, diagram, legend)
    titles = [_names(diagram.stored.sweep.variable(name), [each[name] for each in diagram.panels])
              for name in request.panels]
    size = float(np.clip(150 / math.sqrt(diagram.x.size), 0.6, 3))
    for panel, axes in enumerate(panels):
        here = np.flatnonzero(diagram.panel[diagram.case] == panel)
        shades = shade[diagram.case[here]]
        for number in np.unique(shades):
            chosen = here[shades == number]
            axes.plot(diagram.x[chosen], diagram.y[chosen], "o", color=colours[number],
                      markersize=size, markeredgewidth=0, gid="points", snap=False,
                      rasterized=diagram.x.size > VECTOR_POINTS)
        if not here.size:
            style.say(axes, "no point")
        if not request.is_section:
            _mark_failures(axes, diagram, panel, legend)
        x, y = (style.plain(labels.axis_label(variable)) for variable in diagram.variables)
        axes.set(xlabel=x if panel + columns >= count else "", ylabel="" if panel % columns else y,
                 title="\n".join(names[panel] for names in titles))
    for which, limits in (("xlim", request.x_limits), ("ylim", request.y_limits)):
        if limits:
            panels[0].set(**{which: limits})
    style.legend_below(figure, legend)
    return figure
