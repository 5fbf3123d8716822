"""Decides what a map shows, and computes it. map_figure.py draws it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .. import labels, models
from ..messages import InputError, listing
from ..reading.dimensions import FEW_VALUES, Dimension, divide, finite_values
from ..reading.intervals import wilson_interval
from ..reading.members import cells_of
from ..reading.reduce import Cells, Condition, parse_condition
from ..reading.selection import Selection
from ..reading.study import CROSSINGS, HOLDS_AT_START, SAMPLE, THRESHOLD
from ..reading.sweep import Sweep
from ..reading.variables import OK, Array, Variable
from . import remarks

MOST_CELLS = 1_000_000  # about the pixels of a figure; beyond that, neighbours are reduced
MOST_POINTS = 20_000  # more would hide each other
MOST_PANELS = 36
REDUCTION_WORDS = {"max": "maximum", "min": "minimum", "std": "standard deviation"}


@dataclass
class MapRequest:
    result: str | None = None
    x: str | None = None
    y: str | None = None
    panels: Sequence[str] = ()
    reduce: str | None = None
    where: str | None = None
    bins: int | None = None
    scale: str | None = None
    intervals: bool = False


@dataclass
class Points:
    """Single cases. `places` holds where each is drawn along x, and along y if there is one."""

    panel: Array
    places: list[Array]
    status: Array
    values: Array
    ratio: Array | None
    holds: Array | None  # see Map


@dataclass
class Map:
    """Arrays are shaped (panel, x, y), without the axes that the map lacks. There is a layer for
    each class whose share is shown, and otherwise one."""

    title: list[str]
    label: str
    log: bool
    axes: list[Dimension]
    panel_titles: list[str]
    panel_columns: int
    counts: Array
    marks: dict[int, labels.Mark]  # by status
    layers: dict[str, Array] = field(default_factory=dict)
    intervals: dict[str, tuple[Array, Array]] = field(default_factory=dict)  # by layer
    equal_share: float | None = None  # what each layer would be if no class were favoured
    is_share: bool = False
    is_class: bool = False
    points: Points | None = None  # drawn instead of the layers
    limit: models.Limit | None = None
    ratio: Array | None = None  # the largest ratio to the limit in each cell
    ratio_varies: bool = False  # within a cell
    holds: Array | None = None  # of a threshold: the share whose condition holds at the start


def _choose_axes(selection: Selection, request: MapRequest) -> list[str]:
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
    used = [*given, *request.panels, *selection.values]
    for name in used:
        if used.count(name) > 1:
            raise InputError(f"{name} is given twice; use it in one of -x, -y, --panels, --select")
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
    return [*best[:2 - len(given)], *given]


def _choose_panels(selection: Selection, request: MapRequest, axes: list[str]) -> list[str]:
    if request.panels or request.reduce or request.where:
        return list(request.panels)
    panels: list[str] = []
    count = 1
    taken = {axis for name in (*axes, *selection.values)
             for axis in selection.sweep.variable(name).axes}
    for axis in selection.free_axes:
        length = selection.shape[selection.sweep.axes.index(axis)]
        if axis not in (*taken, SAMPLE) and len(panels) < 2 and count * length <= FEW_VALUES:
            panels.append(axis)
            count *= length
    return panels


def _panel_titles(panels: Sequence[Dimension]) -> list[str]:
    def title(panel: Dimension, cell: int) -> str:
        if panel.values:
            return labels.setting(panel.variable, panel.values[cell])
        ends = labels.value_texts(panel.edges[cell:cell + 2].tolist(), 3)
        return labels.setting(panel.variable, " to ".join(ends))

    return ["\n".join(map(title, panels, cells))
            for cells in np.ndindex(*(panel.size for panel in panels))]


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


def _hidden(selection: Selection, shown: Sequence[str]) -> list[str]:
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


def _points(cells: Cells, axes: Sequence[Dimension], result: str, ratio_name: str | None,
            holds_name: str | None) -> Points:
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
                   block.values(holds_name or result), *places]
        placed = block.chosen & np.isfinite(places).all(axis=0)
        for dimension, cell in zip((*panels, *axes), located):
            if dimension.name in block.sweep.varied:
                placed = placed & (cell >= 0)
        parts.append([column[placed] for column in columns])
    panel, status, values, ratio, holds, *places = map(np.concatenate, zip(*parts))
    return Points(panel, places, status, values, ratio if ratio_name else None,
                  holds if holds_name else None)


def _divide_all(selection: Selection, request: MapRequest, names: list[str]) -> Cells:
    panels = [divide(selection, name, 1 << 31, 4)
              for name in _choose_panels(selection, request, names)]
    count = math.prod(panel.size for panel in panels)
    if count > MOST_PANELS:
        raise InputError(f"{listing([panel.name for panel in panels])} would give {count} panels, "
                         f"and the most is {MOST_PANELS}; use -x, -y, --select or --reduce")
    limit = int(math.sqrt(MOST_CELLS / count))
    about_eight_a_bin = (selection.size / count / 8) ** (1 / max(len(names), 1))
    bins = min(request.bins or int(np.clip(about_eight_a_bin, 4, 64)), limit)
    return cells_of(selection, [*panels, *(divide(selection, name, limit, bins, len(names) == 2)
                                           for name in names)])


def _choose_result(sweep: Sweep, name: str | None, derived: Sequence[str]) -> Variable:
    name = name or sweep.main_result
    if name in sweep.shares:
        name = name.removesuffix("_share")
    names = dict.fromkeys([*sweep.pooled, *sweep.results, *derived])
    return sweep.variable(sweep.choose(name, names, "result"))


def _widest(found: Map) -> str:
    """Over two axes there is no room to draw the intervals."""
    reach = np.array([abs(end - found.layers[name]) for name, ends in found.intervals.items()
                      for end in ends])
    reach = reach[np.isfinite(reach)]
    return f"95% intervals reach up to ±{reach.max():.2g}" if reach.size else ""


def compute(selection: Selection, request: MapRequest) -> Map:
    sweep, view = selection.sweep, models.view(selection.sweep)
    derived = [name for name, variable in sweep.varied.items() if variable.formula]
    result = _choose_result(sweep, request.result, derived)
    pooled = result.name in sweep.pooled
    unit = "grid points" if sweep.study.is_reduced and not pooled else "cases"
    if request.where and request.reduce not in (None, "share"):
        raise InputError(f"--where gives a share, so it cannot go with --reduce {request.reduce}")
    names = _choose_axes(selection, request)
    cells = _divide_all(selection, request, names)
    split = len(cells.dimensions) - len(names)
    panels, axes = cells.dimensions[:split], list(cells.dimensions[split:])
    shape = (-1, *cells.shape[split:])
    counts = cells.counts().reshape(*shape, len(sweep.statuses))

    shown = [dimension.name for dimension in cells.dimensions]
    hidden = _hidden(selection, shown)
    scattered = not all(map(sweep.is_gridded, names))
    # Cases that differ only along a hidden grid axis would be drawn on top of each other.
    spanned = {SAMPLE, *(axis for name in names if not sweep.is_gridded(name)
                         for axis in sweep.variable(name).axes)}
    stacked = (len(names) == 2 and set(names) <= set(sweep.varied)
               and any(name in sweep.axes and name not in spanned for name in hidden))
    as_points = (scattered and selection.size <= MOST_POINTS and not stacked
                 and not (request.bins or request.reduce or request.where or pooled))
    reduces = pooled or (not as_points and counts.sum(axis=-1).max() > sweep.members)
    is_class = result.name in view.classes or result.name in sweep.classes
    how = request.reduce or ("share" if request.where or (is_class and reduces) else
                             view.usual_reduction(result.name, pooled))
    intervals = how in ("share", "mean") if pooled else request.intervals
    if request.intervals and unit != "cases":
        raise InputError(f"--intervals is for a result of the members, not for {result.name}")
    if request.intervals and not (how == "share" or (how == "mean" and reduces)):
        raise InputError("--intervals is for shares and means of several cases; give --where, "
                         "--reduce share or --reduce mean")
    if request.intervals and len(axes) > 1 and not pooled:
        raise InputError("--intervals is for curves; give -x without -y")

    title = [f"{sweep.name}: {result.name}", labels.settings(sweep.varied, selection.settings)]
    is_threshold = (result.name == THRESHOLD and sweep.study.search
                    and {CROSSINGS, HOLDS_AT_START} <= {*sweep.results, *sweep.pooled})
    if is_threshold:
        title += [labels.search_text(sweep), remarks.about_crossings(cells)]
    label = labels.result_label(result)
    if reduces or how in ("share", "std"):
        over = [labels.words(name) for name in hidden if name in sweep.axes and name != SAMPLE]
        if SAMPLE in hidden and not scattered:
            over.append(labels.counted(selection.shape[-1], "sample"))
        if pooled:
            over.append(labels.counted(sweep.members, "sample"))
        if not over or not all(axis.values for axis in axes):
            over.append(f"the {unit} in each cell")
        gaps = how != "share" and (cells.reduce(result.name, "mean", np.isnan) > 0).any()
        title.append(f"{REDUCTION_WORDS.get(how, how)} over {', '.join(over)}"
                     + f", where there is a {'finite ' * pooled}value" * bool(gaps)
                     + ", with 95% intervals" * (intervals and len(axes) < 2))
    title.append(remarks.about_classes(cells, result.name))
    if left_out := selection.size * sweep.members - int(counts.sum()):
        results = " or ".join(labels.words(name) for name in shown
                              if name in sweep.results or name in derived)
        title.append(f"not shown: {labels.counted(left_out, 'case')} without a place on {results}")
    log = request.scale == "log" or (not request.scale and how != "share"
                                     and view.is_error(result.name))
    found = Map(title, label, log, axes, _panel_titles(panels),
                panels[-1].size if len(panels) > 1 else 0, counts, labels.status_marks(sweep),
                is_class=is_class and how != "std" and not reduces)
    if how == "share":
        found.label, found.is_share, found.is_class = f"share of the ok {unit}", True, False
        classes = _classes(selection, result.name, request.where)
        found.layers = {name: cells.reduce(result.name, "mean", condition).reshape(shape)
                        for name, condition in classes.items()}
        if intervals:
            found.intervals = {name: wilson_interval(shares, counts[..., OK])
                               for name, shares in found.layers.items()}
            found.equal_share = 1 / len(classes) if is_class and not request.where else None
    elif not as_points:
        found.layers = {"": cells.reduce(result.name, how).reshape(shape)}
        if intervals:
            low, high = cells.interval_of_mean(result.name)
            found.intervals = {"": (low.reshape(shape), high.reshape(shape))}
        if is_threshold:
            found.holds = cells.reduce(HOLDS_AT_START, "mean").reshape(shape)
        if reduces and how in ("mean", "std") and np.isinf(found.layers[""]).any():
            title.append("a cell is infinite if any of its cases is")
    if len(axes) == 2 and found.intervals:
        title.append(_widest(found))

    limit = view.limit
    if limit and limit.result in sweep.results and axes:
        found.limit = limit
        found.ratio_varies = limit.result not in names and any(map(limit.depends_on, hidden))
    if as_points:
        drawn = None if found.ratio_varies else found.limit
        found.points = _points(cells, axes, result.name, drawn.result if drawn else None,
                               HOLDS_AT_START if is_threshold else None)
    elif found.limit and not (scattered and found.ratio_varies):
        found.ratio = cells.reduce(found.limit.result, "max" if found.ratio_varies else "mean",
                                   statuses=range(OK, len(sweep.statuses))).reshape(shape)
    return found
