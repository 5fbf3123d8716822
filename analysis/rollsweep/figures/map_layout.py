"""Chooses a map's axes, panels and lines, and divides the cases among them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import models
from ..messages import InputError, listing
from ..reading.dimensions import FEW_VALUES, Dimension, by_class, divide
from ..reading.selection import Selection
from ..reading.study import SAMPLE, THRESHOLD
from .map_data import MapRequest

MOST_CELLS = 1_000_000  # about the pixels of a figure; beyond that, neighbours are reduced
MOST_PANELS = 36
MOST_LINES = 200


def without_vary(selection: Selection, request: MapRequest, result: str) -> MapRequest:
    """A search's `vary` is no axis of the file. Along it lies the threshold: as the curve itself,
    or as the place of another result."""
    search = selection.sweep.study.search
    if not search or search.vary not in (request.x, request.y) or request.x == request.y:
        return request
    if result != THRESHOLD:
        x, y = (THRESHOLD if name == search.vary else name for name in (request.x, request.y))
        return replace(request, x=x, y=y)
    other = request.y if request.x == search.vary else request.x
    request = replace(request, x=other, y=None)
    return replace(request, x=next(iter(choose_axes(selection, request)), None))


def choose_axes(selection: Selection, request: MapRequest, most: int = 2) -> list[str]:
    sweep = selection.sweep
    given = [name for name in (request.x, request.y) if name]
    for name in given:
        if name in sweep.pooled and name not in sweep.results:
            raise InputError(f"{name} as an axis needs each member's value, and this sweep is "
                             "reduced; take what a grid point stores: "
                             + listing([key for key in sweep.results if key.startswith(name)]))
        sweep.choose(name, [*sweep.varied, *sweep.results], "axis")
    for name in request.panels:
        sweep.choose(name, sweep.varied, "axis")
    lines = [request.lines] if request.lines else []
    for name in lines:
        classes = [key for key in models.view(sweep).classes if key in sweep.results]
        sweep.choose(name, [*sweep.varied, *classes], "parameter for lines")
    used = [*given, *request.panels, *lines, *selection.values]
    for name in used:
        if used.count(name) > 1:
            raise InputError(f"{name} is given twice; use it in one of -x, -y, --panels, --lines, "
                             "--select")
    if request.x:
        return given
    taken = {axis for name in used if sweep.is_gridded(name) for axis in sweep.varied[name].axes}
    free = [name for name, variable in sweep.varied.items()
            if selection.varies(name) and name not in (SAMPLE, *used, *taken)
            and not variable.formula and len(variable.axes) == 1]
    # A formula of several axes that is selected ties the last of them to the others.
    tied = {sweep.varied[name].axes[-1] for name in selection.values
            if len(sweep.varied[name].axes) > 1}
    free = [name for name in free if name not in tied] or free
    on_grid = [name for name in free if name in sweep.axes]
    numbers = [name for name in free if sweep.read(name, (0,)).dtype.kind != "U"]
    # An ensemble is reduced over, and a choice is better as panels than as rows.
    best = [name for name in on_grid if name in numbers] or numbers or free
    return [*best[:most - len(given)], *given]


def _choose_panels(selection: Selection, request: MapRequest, axes: list[str]) -> list[str]:
    if request.panels or request.reduce or request.where:
        return list(request.panels)
    panels: list[str] = []
    count = 1
    taken = {axis for name in (*axes, *selection.values, request.lines) if name
             for axis in selection.sweep.variable(name).axes}
    lengths = dict(zip(selection.sweep.axes, selection.shape))
    if axes and selection.sweep.varied.keys().isdisjoint(axes):
        # Along a result, a panel needs an axis to give it more than one case.
        taken |= {max(selection.free_axes, key=lengths.__getitem__, default=SAMPLE)}
    for axis in selection.free_axes:
        length = lengths[axis]
        if axis not in (*taken, SAMPLE) and len(panels) < 2 and count * length <= FEW_VALUES:
            panels.append(axis)
            count *= length
    return panels


def hidden(selection: Selection, shown: Sequence[str]) -> list[str]:
    """What may vary within a cell. An axis does not if a formula that is shown tells its values
    apart, nor does a formula of only such axes."""
    sweep = selection.sweep
    told = set(shown)
    for name in shown:
        free = [axis for axis in sweep.variable(name).axes if axis not in told]
        if len(free) == 1 and free != [SAMPLE]:
            values = np.sort(sweep.read(name), axis=sweep.varied[name].axes.index(free[0]))
            values = np.moveaxis(values, sweep.varied[name].axes.index(free[0]), 0)
            if not (values[1:] == values[:-1]).any():
                told.add(free[0])
    return [name for name, variable in sweep.varied.items()
            if selection.varies(name) and name not in told
            and not (variable.formula and all(axis in told or not selection.varies(axis)
                                              for axis in variable.axes))]


def _divide_lines(selection: Selection, name: str) -> Dimension:
    if classes := models.view(selection.sweep).class_values(selection.sweep, name):
        return by_class(selection.sweep.variable(name), classes)
    lines = divide(selection, name, 1 << 31, 4)
    if lines.size > MOST_LINES:
        raise InputError(f"{name} would give {lines.size} lines, and the most is {MOST_LINES}; "
                         "use it as -y")
    return lines


def divide_all(selection: Selection, request: MapRequest,
               names: list[str]) -> tuple[list[Dimension], list[Dimension], list[Dimension]]:
    """The dimensions of the panels, of the lines and of the axes."""
    panels = [divide(selection, name, 1 << 31, 4)
              for name in _choose_panels(selection, request, names)]
    count = math.prod(panel.size for panel in panels)
    if count > MOST_PANELS:
        raise InputError(f"{listing([panel.name for panel in panels])} would give {count} panels, "
                         f"and the most is {MOST_PANELS}; use -x, -y, --select or --reduce")
    lines = [_divide_lines(selection, request.lines)] if request.lines else []
    limit = int(math.sqrt(MOST_CELLS / count))
    curves = count * math.prod(line.size for line in lines)
    about_eight_a_bin = (selection.size / curves / 8) ** (1 / max(len(names), 1))
    bins = min(request.bins or int(np.clip(about_eight_a_bin, 4, 64)), limit)
    return panels, lines, [divide(selection, name, limit, bins, len(names) == 2) for name in names]
