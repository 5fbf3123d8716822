"""The points of a bifurcation diagram or a section, and what must be said about them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import labels, models
from ..messages import InputError, listing, note
from ..reading.crossings import Crossing
from ..reading.dimensions import looks_logarithmic
from ..reading.points import STORE_ALL, Column, Trajectories
from ..reading.selection import Selection, parse_number
from ..reading.variables import Array, Value, Variable
from . import envelope

CASE = "case"
MOST_PANELS = 16
EXACT_POINTS = 100_000  # so many are all drawn
CELLS = 1000  # along each side of a single panel, which shows one point of each beyond that
DRIFT = 1e-3  # of a period, by which stroboscopic frames may slip over a whole run

Range = tuple[float, float]


@dataclass(frozen=True)
class Request:
    """`x` is a parameter in a bifurcation diagram, and a quantity in a section."""

    is_section: bool
    x: str | None
    y: str
    panels: Sequence[str] = ()
    colour: str | None = None
    after: float = 0
    wrap: Sequence[str] = ()
    x_limits: Sequence[float] | None = None
    y_limits: Sequence[float] | None = None
    crossing: str | None = None


@dataclass
class Diagram:
    """`case` is each point's place in `stored`, and `panel` each case's place in `panels`."""

    request: Request
    stored: Trajectories
    variables: list[Variable]
    panels: list[dict[str, Value]]
    panel: Array
    case: Array
    x: Array
    y: Array
    title: list[str]


def _periods(stored: Trajectories, columns: Sequence[Column],
             wraps: Sequence[str]) -> dict[str, Range]:
    """The start and the length of the range that each wrapped quantity is brought into."""
    found = {}
    for wrap in wraps:
        name, equals, text = (part.strip() for part in wrap.partition("="))
        if (column := stored.column(name)) not in columns:
            raise InputError(f"--wrap takes a quantity that is drawn, and {name} is not")
        try:
            period = parse_number(text) if equals else 2 * math.pi
        except ValueError:
            period = 0
        if period <= 0:
            raise InputError(f"the period of {name} must be a positive number, not {text!r}")
        found[column.variable.name] = 0 if equals else -math.pi, period
    return found


def _crossing(stored: Trajectories, columns: Sequence[Column], text: str) -> Crossing:
    name, equals, level = (part.strip() for part in text.partition("="))
    column = stored.column(name)
    for each in (column, *columns):
        if each.table != "frame":
            raise InputError(f"a crossing lies between frames, and {each.variable.name} has a "
                             f"value at each {each.table}")
    try:
        return Crossing(column, parse_number(level) if equals else 0)
    except ValueError:
        raise InputError(f"the level of {name} must be a number, not {level!r}") from None


def _points(stored: Trajectories, columns: Sequence[Column], request: Request,
            crossing: Crossing | None) -> Iterator[list[Array]]:
    """Each point's case, x and y."""
    periods = _periods(stored, columns, request.wrap)
    for case, *values in (crossing.blocks(stored, columns, request.after) if crossing
                          else stored.blocks(columns, request.after)):
        for place, column in enumerate(columns):
            if column.variable.name in periods:
                low, period = periods[column.variable.name]
                with np.errstate(invalid="ignore"):
                    values[place] = (values[place] - low) % period + low
        if not request.is_section:
            values.insert(0, stored.values[str(request.x)][case])
        shown = np.isfinite(values).all(axis=0)
        for along, limits in zip(values, (request.x_limits, request.y_limits)):
            if limits:
                shown &= (limits[0] <= along) & (along <= limits[1])
        if shown.any():
            yield [part[shown] for part in (case, *values)]


def _survey(blocks: Iterator[list[Array]], cases: int) -> tuple[Array, list[Range]]:
    """How many points each case has, and the ranges of x and y."""
    counts, ranges = np.zeros(cases, int), [(math.inf, -math.inf)] * 2
    for case, *values in blocks:
        counts += np.bincount(case, minlength=cases)
        ranges = [(min(low, along.min()), max(high, along.max()))
                  for (low, high), along in zip(ranges, values)]
    return counts, ranges


def _thinned(blocks: Iterator[list[Array]], ranges: list[Range], panel: Array,
             log: bool) -> list[Array]:
    """A point of each cell that has any, and the outermost. Which of a cell's points is left to
    seeded chance, so that no case's colour covers the others'."""
    panels = int(panel.max()) + 1
    side = int(CELLS / math.sqrt(panels))
    ranges = [(math.log(ranges[0][0]), math.log(ranges[0][1])), ranges[1]] if log else ranges
    random = np.random.default_rng(0)
    lots, kept = np.full(panels * side**2, -1.0), np.zeros((3, panels * side**2))
    outermost = np.zeros((3, 0))
    for case, x, y in blocks:
        points = np.array([case, x, y])
        cell = panel[case] * side**2 + envelope.cells([np.log(x) if log else x, y], ranges, side)
        lot = random.random(cell.size)
        np.maximum.at(lots, cell, lot)
        won = lots[cell] == lot
        kept[:, cell[won]] = points[:, won]
        outermost = np.hstack([outermost, points[:, envelope.extremes([x, y])]])
        outermost = outermost[:, envelope.extremes(list(outermost[1:]))]
    case, x, y = np.hstack([kept[:, lots >= 0], outermost])
    return [case.astype(int), x, y]


def _with_axis(selection: Selection, request: Request) -> Request:
    """A bifurcation diagram's axis, by default the one that neither panels nor colours show."""
    sweep = selection.sweep
    taken = [*request.panels, *([request.colour] if request.colour else [])]
    covered = {axis for name in taken if name in sweep.varied for axis in sweep.varied[name].axes}
    free = [axis for axis in selection.free_axes if axis not in covered]
    if not sweep.varied:
        raise InputError(f"sweep {sweep.name} varies no parameter; the command section draws "
                         "the frames or impacts of one case")
    if request.x is None and len(free) != 1:
        raise InputError("give -x, the parameter along the diagram; choose from: "
                         + listing(list(sweep.varied)))
    x = sweep.choose(request.x or free[0], [*sweep.varied, *sweep.results], "varied parameter")
    return replace(request, x=x)


def _overlaid(stored: Trajectories, drawn: Array, selection: Selection,
              request: Request) -> list[str]:
    """The axes that differ among the cases of a panel, and that nothing in the picture shows."""
    sweep = stored.sweep
    shown = [*request.panels, request.colour, *([] if request.is_section else [request.x])]
    covered = {axis for name in shown if name in sweep.varied for axis in sweep.varied[name].axes}
    return [] if request.colour == CASE else [
        axis for axis in selection.free_axes
        if axis not in covered and np.unique(stored.values[axis][drawn]).size > 1]


def _panels(stored: Trajectories, names: Sequence[str]) -> tuple[list[dict[str, Value]], Array]:
    if not names:
        return [{}], np.zeros(stored.rows.size, int)
    codes = [np.unique(stored.values[name], return_inverse=True)[1] for name in names]
    _, first, panel = np.unique(codes, axis=1, return_index=True, return_inverse=True)
    if first.size > MOST_PANELS:
        raise InputError(f"--panels would make {first.size:,} panels, and {MOST_PANELS} is the "
                         "most; narrow the cases down with --select")
    return [{name: stored.values[name][at].item() for name in names} for at in first], panel.ravel()


def _spacing(stored: Trajectories, drawn: Array, omegas: Sequence[str]) -> tuple[str, bool]:
    """How far apart the frames are, and whether that is whole periods of a drive."""
    first, second, last = (stored.entry("time", place)[drawn] for place in (0, 1, -1))
    step = second - first
    known = step > 0
    if not known.any():
        return "one instant of each case", True
    frames = np.fmax((last - first)[known] / step[known], 1)
    for name in omegas:
        omega = (stored.values[name][drawn] if name in stored.values
                 else float(stored.sweep.fixed[name]))
        periods = np.abs(step * omega)[known] / (2 * math.pi)
        whole = np.rint(periods)
        if (whole > 0).all() and (np.abs(periods - whole) * frames < DRIFT).all():
            apart = "whole periods" if np.ptp(whole) else labels.counted(int(whole[0]), "period")
            return f"stroboscopic: frames {apart} of {labels.words(name)} apart", True
    ends = dict.fromkeys(labels.value_text(end) for end in (step[known].min(), step[known].max()))
    drive = (f"not whole periods of {' or '.join(map(labels.words, omegas))}" if omegas
             else "in step with no known drive")
    return f"frames {' to '.join(ends)} s apart, {drive}: a projection of the motion", False


def _full_logs(stored: Trajectories, clock: str) -> str:
    ends = stored.entry(clock, -1)[stored.ok]
    full = ends[np.isfinite(ends)]
    return (f"the impact log is full in {labels.counted(full.size, 'case')}, the first at "
            f"{full.min():.4g} s" if full.size else "")


def _remarks(stored: Trajectories, column: Column, counts: Array, omegas: Sequence[str],
             crossing: Crossing | None) -> list[str]:
    """For the title. What the config can mend is also told as a note, with the way to do so."""
    if stored.shortfall:
        note(f"{stored.shortfall}; {STORE_ALL}")
    if crossing:
        about = (f"where {labels.words(crossing.column.variable.name)} rises through "
                 f"{labels.value_text(crossing.level)}, interpolated to about "
                 f"{100 * crossing.doubt:.1g}% of the range")
    elif column.table == "frame":
        about, in_step = _spacing(stored, counts > 0, omegas)
        if not in_step:
            note(f"{about}; for a section, let `from` and `frames` under `trajectories` put one "
                 "frame in each period of the drive, or store many and use --crossing")
    elif about := _full_logs(stored, column.clock):
        note(f"{about}; a later `from` or a longer log under `trajectories` holds later impacts")
    empty = int((stored.ok & (counts == 0)).sum())
    missing = ", ".join(filter(None, [stored.left_out, f"{empty:,} without a point" * bool(empty)]))
    search = stored.sweep.study.search
    return [about, stored.shortfall, f"cases not drawn: {missing}" * bool(missing),
            f"each case is its run at the threshold of {search.vary}" if search else ""]


def _check(stored: Trajectories, columns: Sequence[Column], request: Request) -> None:
    if columns[0].clock != columns[-1].clock:
        x, y = columns
        mates = [name for name, column in stored.columns.items() if column.clock == x.clock]
        raise InputError(f"{x.variable.name} has a value at each {x.table}, and {y.variable.name} "
                         f"at each {y.table}; with the first, choose from: {listing(mates)}")
    if not request.is_section and stored.values[str(request.x)].dtype.kind == "U":
        raise InputError(f"{request.x} is a choice, and -x needs numbers; give it to --panels")
    for limits in (request.x_limits, request.y_limits):
        if limits and not -math.inf < limits[0] < limits[1] < math.inf:
            raise InputError(f"limits must be finite and rise, not {limits[0]:g} to {limits[1]:g}")
    if not stored.ok.any():
        raise InputError(f"no selected case with a trajectory is ok: {stored.left_out}")


def _no_points(stored: Trajectories, column: Column, request: Request) -> InputError:
    where = (f" from {request.after:g} s on" * (request.after > 0)
             + " within the limits" * bool(request.x_limits or request.y_limits))
    if request.crossing:
        return InputError(f"the frames have no upward crossing of {request.crossing}{where}")
    full = _full_logs(stored, column.clock) if column.table == "impact" else ""
    return InputError(f"no stored {column.table}{where} has a value of {column.variable.name}"
                      + f"; {full}" * bool(full))


def is_logarithmic(stored: Trajectories, request: Request) -> bool:
    if request.is_section or (request.x_limits and request.x_limits[0] <= 0):
        return False
    values = stored.values[str(request.x)]
    return looks_logarithmic(np.unique(values[np.isfinite(values)]))


def compute(selection: Selection, request: Request) -> Diagram:
    sweep = selection.sweep
    for name in request.panels:
        sweep.choose(name, sweep.varied, "varied parameter")
    if request.colour:
        sweep.choose(request.colour, [CASE, *sweep.varied, *sweep.results], "parameter or result")
    if not request.is_section:
        request = _with_axis(selection, request)
    omegas = models.view(sweep).drive_omegas(sweep)
    names = [*selection.free_axes, *request.panels, request.colour, *omegas,
             None if request.is_section else request.x]
    stored = Trajectories(selection, [name for name in dict.fromkeys(names)
                                      if name and name in {*sweep.varied, *sweep.results}])
    stored.values.setdefault(CASE, stored.numbers)
    columns = [stored.column(str(name)) for name in [request.x] * request.is_section + [request.y]]
    _check(stored, columns, request)
    panels, panel = _panels(stored, request.panels)
    crossing = _crossing(stored, columns, request.crossing) if request.crossing else None
    counts, ranges = _survey(_points(stored, columns, request, crossing), stored.rows.size)
    if not (total := int(counts.sum())):
        raise _no_points(stored, columns[-1], request)
    blocks = _points(stored, columns, request, crossing)
    case, x, y = (map(np.concatenate, zip(*blocks)) if total <= EXACT_POINTS
                  else _thinned(blocks, ranges, panel, is_logarithmic(stored, request)))
    noun = "crossing" if crossing else columns[0].table
    heading = (f"{sweep.name}: {labels.counted(total, noun)} of "
               + labels.counted(int((counts > 0).sum()), "case")
               + f", from {request.after:g} s on" * (request.after > 0))
    overlaid = ", ".join(map(labels.words, _overlaid(stored, counts > 0, selection, request)))
    title = [heading, labels.settings(sweep.varied, selection.settings),
             f"all values of {overlaid} together" * bool(overlaid),
             *_remarks(stored, columns[0], counts, omegas, crossing)]
    variables = [] if request.is_section else [sweep.variable(str(request.x))]
    wrapped = _periods(stored, columns, request.wrap)
    variables += [replace(item, name=item.name + ", wrapped" * (item.name in wrapped))
                  for item in (column.variable for column in columns)]
    return Diagram(request, stored, variables, panels, panel, case, x, y, title)
