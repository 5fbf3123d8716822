"""Computes what a map shows, and says so in its title. map_figure.py draws it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import labels, models
from ..messages import InputError
from ..reading.dimensions import FEW_VALUES, Dimension, finite_values
from ..reading.intervals import wilson_interval
from ..reading.members import cells_of
from ..reading.reduce import Cells, Condition, parse_condition
from ..reading.selection import Selection
from ..reading.study import CROSSINGS, HOLDS_AT_START, SAMPLE, THRESHOLD, Search
from ..reading.sweep import Sweep
from ..reading.variables import OK, Variable
from . import map_layout, remarks
from .map_data import Map, MapRequest, Points, Scan

__all__ = ["MapRequest", "compute", "scan_of", "search_of"]

MOST_POINTS = 20_000  # more would hide each other
REDUCTION_WORDS = {"max": "maximum", "min": "minimum", "std": "standard deviation"}


def search_of(sweep: Sweep) -> Search | None:
    """If the sweep has its results."""
    whole = {THRESHOLD, CROSSINGS, HOLDS_AT_START} <= {*sweep.results, *sweep.pooled}
    return sweep.study.search if whole else None


def scan_of(cells: Cells, search: Search, shape: tuple[int, ...]) -> Scan:
    return Scan(search, cells.reduce(HOLDS_AT_START, "mean").reshape(shape),
                cells.reduce(CROSSINGS, "max").reshape(shape))


def _classes(selection: Selection, result: str, where: str | None) -> dict[str, Condition]:
    name = labels.words(result)
    if where:
        condition = where.strip()
        return {f"{name} {'is ' * (condition == 'finite')}{condition}": parse_condition(condition)}
    if result in selection.sweep.pooled:  # one that is no class is refused when it is reduced
        return {f"{name} = {value}": parse_condition(f"={value}")
                for value in selection.sweep.classes.get(result, [0])}
    values = finite_values(selection, result)
    if known := models.view(selection.sweep).classes.get(result):
        values = np.union1d(values, known.values)  # a class that never came up has a share too
    if values.size > FEW_VALUES:
        raise InputError(f"{result} has too many values for a share of each; "
                         "give a condition, such as --where '<1e-8' or --where finite")
    texts = labels.value_texts(values.tolist())
    return {f"{name} = {text}": parse_condition(f"={value!r}")
            for value, text in zip(values.tolist(), texts)} or {name: np.isfinite}


def _points(cells: Cells, axes: Sequence[Dimension], result: str, ratio_name: str | None,
            search: Search | None) -> Points:
    panels = cells.dimensions[:len(cells.dimensions) - len(axes)]
    parts = []
    for block in cells.selection.blocks("reading"):
        panel = np.zeros(block.status.shape, int)
        for dimension in panels:
            panel = panel * dimension.size + dimension.locate(block)
        located = [dimension.locate(block) for dimension in (*panels, *axes)]
        places = [cell if axis.categorical else block.values(axis.name)
                  for axis, cell in zip(axes, located[len(panels):])]
        columns = [panel, block.status, block.values(result), block.values(ratio_name or result),
                   *(block.values(name if search else result)
                     for name in (HOLDS_AT_START, CROSSINGS)), *places]
        placed = block.chosen & np.isfinite(places).all(axis=0)
        for dimension, cell in zip((*panels, *axes), located):
            if dimension.name in block.sweep.varied or dimension.categorical:
                placed = placed & (cell >= 0)
        parts.append([column[placed] for column in columns])
    panel, status, values, ratio, holds, crossings, *places = map(np.concatenate, zip(*parts))
    return Points(panel, places, status, values, ratio if ratio_name else None,
                  Scan(search, holds, crossings) if search else None)


def _choose_result(sweep: Sweep, request: MapRequest) -> Variable:
    is_class = request.lines and models.view(sweep).class_values(sweep, request.lines)
    name = request.result or (request.lines if is_class else None) or sweep.main_result
    if name in sweep.shares:
        name = name.removesuffix("_share")
    derived = [key for key, variable in sweep.varied.items() if variable.formula]
    names = dict.fromkeys([*sweep.pooled, *sweep.results, *derived])
    return sweep.variable(sweep.choose(name, names, "result"))


def _settle(selection: Selection, request: MapRequest,
            result: str) -> tuple[MapRequest, list[str]]:
    """The request in terms of what the file holds, and the names of the axes."""
    sweep = selection.sweep
    if request.where and request.reduce not in (None, "share"):
        raise InputError(f"--where gives a share, so it cannot go with --reduce {request.reduce}")
    most = 1 if request.lines else 2
    if request.lines == result and models.view(sweep).class_values(sweep, result):
        if request.where or request.reduce not in (None, "share"):
            raise InputError(f"--lines {result} draws the share of each value, so it cannot go "
                             "with --where or another --reduce")
        request = replace(request, lines=None, reduce="share")
    request = map_layout.without_vary(selection, request, result)
    if request.y and most == 1:
        raise InputError("--lines is for curves; give -x without -y")
    return request, map_layout.choose_axes(selection, request, most)


def _suits_points(selection: Selection, names: list[str], hidden: list[str]) -> bool:
    sweep = selection.sweep
    # Cases that differ only along a hidden grid axis would be drawn on top of each other.
    spanned = {SAMPLE, *(axis for name in names if not sweep.is_gridded(name)
                         for axis in sweep.variable(name).axes)}
    stacked = (len(names) == 2 and set(names) <= set(sweep.varied)
               and any(name in sweep.axes and name not in spanned for name in hidden))
    return not all(map(sweep.is_gridded, names)) and selection.size <= MOST_POINTS and not stacked


def _counted(sweep: Sweep, result: str) -> str:
    return "grid points" if sweep.study.is_reduced and result not in sweep.pooled else "cases"


def _check_intervals(found: Map, sweep: Sweep, result: str, how: str) -> None:
    if _counted(sweep, result) != "cases":
        raise InputError(f"--intervals is for a result of the members, not for {result}")
    if not (how == "share" or (how == "mean" and found.is_combined)):
        raise InputError("--intervals is for shares and means of several cases; give --where, "
                         "--reduce share or --reduce mean")
    if len(found.axes) > 1 and result not in sweep.pooled:
        raise InputError("--intervals is for curves; give -x without -y")


def _reduction_text(cells: Cells, axes: Sequence[Dimension], hidden: list[str], result: str,
                    how: str) -> str:
    sweep = cells.selection.sweep
    pooled = result in sweep.pooled
    over = [labels.words(name) for name in hidden if name in sweep.axes and name != SAMPLE]
    if SAMPLE in hidden and all(sweep.is_gridded(axis.name) for axis in axes):
        over.append(labels.counted(cells.selection.shape[-1], "sample"))
    if pooled:
        over.append(labels.counted(sweep.members, "sample"))
    if not over or not all(axis.values for axis in axes):
        over.append(f"the {_counted(sweep, result)} in each cell")
    gaps = how != "share" and (cells.reduce(result, "mean", np.isnan) > 0).any()
    return (f"{REDUCTION_WORDS.get(how, how)} over {', '.join(over)}"
            + f", where there is a {'finite ' * pooled}value" * bool(gaps))


def _left_out(found: Map, cells: Cells) -> str:
    sweep = cells.selection.sweep
    count = cells.selection.size * sweep.members - int(found.counts.sum())
    results = " or ".join(labels.words(dimension.name) for dimension in cells.dimensions
                          if dimension.name in sweep.results or dimension.variable.formula)
    return f"not shown: {labels.counted(count, 'case')} without a place on {results}" * bool(count)


def _widest(found: Map) -> str:
    """Over two axes there is no room to draw the intervals."""
    reach = np.array([abs(end - found.layers[name]) for name, ends in found.intervals.items()
                      for end in ends])
    reach = reach[np.isfinite(reach)]
    return f"95% intervals reach up to ±{reach.max():.2g}" if reach.size else ""


def _add_shares(found: Map, cells: Cells, result: str, where: str | None, intervals: bool) -> None:
    sweep, shape = cells.selection.sweep, found.counts.shape[:-1]
    found.label, found.is_share = f"share of the ok {_counted(sweep, result)}", True
    found.layers = {name: cells.reduce(result, "mean", condition).reshape(shape)
                    for name, condition in _classes(cells.selection, result, where).items()}
    if intervals:
        found.intervals = {name: wilson_interval(shares, found.counts[..., OK])
                           for name, shares in found.layers.items()}
        if models.view(sweep).class_values(sweep, result) and not where:
            found.equal_share = 1 / len(found.layers)


def _add_values(found: Map, cells: Cells, result: str, how: str, intervals: bool) -> None:
    shape = found.counts.shape[:-1]
    found.layers = {"": cells.reduce(result, how).reshape(shape)}
    if intervals:
        low, high = cells.interval_of_mean(result)
        found.intervals = {"": (low.reshape(shape), high.reshape(shape))}
    if found.is_combined and how in ("mean", "std") and np.isinf(found.layers[""]).any():
        found.title.append("a cell is infinite if any of its cases is")


def _add_limit(found: Map, cells: Cells, hidden: list[str], as_points: bool) -> None:
    sweep, names = cells.selection.sweep, [axis.name for axis in found.axes]
    limit = models.view(sweep).limit
    if not (limit and limit.result in sweep.results and names):
        return
    found.ratio_varies = limit.result not in names and any(map(limit.depends_on, hidden))
    if found.ratio_varies and not all(map(sweep.is_gridded, names)):
        return
    found.limit = limit
    if not as_points:
        found.ratio = cells.reduce(limit.result, "max" if found.ratio_varies else "mean",
                                   statuses=range(OK, len(sweep.statuses))
                                   ).reshape(found.counts.shape[:-1])


def compute(selection: Selection, asked: MapRequest) -> Map:
    sweep, view = selection.sweep, models.view(selection.sweep)
    result = _choose_result(sweep, asked)
    name, pooled = result.name, result.name in sweep.pooled
    request, names = _settle(selection, asked, name)
    panels, lines, axes = map_layout.divide_all(selection, request, names)
    cells = cells_of(selection, [*panels, *lines, *axes])
    counts = cells.counts().reshape(-1, *(axis.size for axis in axes), len(sweep.statuses))
    hidden = map_layout.hidden(selection, [dimension.name for dimension in cells.dimensions])
    as_points = (_suits_points(selection, names, hidden)
                 and not (request.bins or request.reduce or request.where or pooled))
    combined = pooled or (not as_points and counts.sum(axis=-1).max() > sweep.members)
    classes = view.class_values(sweep, name)
    how = request.reduce or ("share" if request.where or (classes and combined) else
                             view.usual_reduction(name, pooled))
    intervals = how in ("share", "mean") if pooled else request.intervals
    log = request.scale == "log" or (not request.scale and how != "share" and view.is_error(name))
    found = Map([f"{sweep.name}: {name}", labels.settings(sweep.varied, selection.settings)],
                labels.result_label(result), log, axes, panels, next(iter(lines), None), counts,
                labels.status_marks(sweep), value_marks=view.value_marks(sweep, name),
                is_combined=combined, has_set_scale=bool(request.scale))
    if request.intervals:
        _check_intervals(found, sweep, name, how)
    if how in ("min", "max") or not (combined or how in ("share", "std")):
        found.classes = classes

    search = search_of(sweep) if name == THRESHOLD else None
    if search:
        found.label = labels.with_unit(f"threshold of {labels.words(search.vary)}", result)
        found.is_sideways = asked.x == search.vary
        found.title += [labels.search_text(sweep), remarks.about_crossings(cells)]
    if combined or how in ("share", "std"):
        found.title.append(_reduction_text(cells, axes, hidden, name, how)
                           + ", with 95% intervals" * (intervals and len(axes) < 2))
    found.title += [remarks.about_classes(cells, name), _left_out(found, cells)]
    _add_limit(found, cells, hidden, as_points)
    if as_points:
        found.points = _points(cells, axes, name, found.limit.result if found.limit else None,
                               search)
        found.points.is_surface = set(hidden) <= {SAMPLE}
    elif how == "share":
        _add_shares(found, cells, name, request.where, intervals)
    else:
        _add_values(found, cells, name, how, intervals)
        if search and how != "std":
            found.scan = scan_of(cells, search, counts.shape[:-1])
    if len(axes) == 2 and found.intervals:
        found.title.append(_widest(found))
    found.title = list(filter(None, found.title))
    return found
