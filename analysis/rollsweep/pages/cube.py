"""What the report holds of a sweep's cases: all of them if they fit, and otherwise the leading
results of all, exact figures of groups (groups.py), and a list of whole cases."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict

import numpy as np

from .. import labels, models
from ..messages import progress
from ..reading.dimensions import looks_logarithmic
from ..reading.members import is_yes_or_no
from ..reading.selection import Selection
from ..reading.study import HOLDS_AT_START, SAMPLE, THRESHOLD
from ..reading.sweep import Sweep
from ..reading.variables import ERROR, MOMENTS, PENDING, WORST_MEMBER, Array
from .columns import Data, column, weight
from .groups import Groups

MOST_CASES = 400_000  # a browser reduces so many in about a second
SI = " (SI units, radians)"
MOST_LISTED = 10_000
BYTES_A_VALUE = 5  # about, in single precision and as text


def _described(sweep: Sweep, name: str) -> Data:
    view, variable = models.view(sweep), sweep.variable(name)
    missing, infinite = view.value_marks(sweep, name)
    found: Data = {
        "label": labels.result_label(variable), "unit": labels.unit(variable),
        "error": view.is_error(name), "reduction": view.usual_reduction(name, name in sweep.pooled),
        "classes": list(view.class_values(sweep, name)), "missing": missing.label,
        "infinite": infinite.label}
    if name in sweep.pooled:
        found |= {"pooled": True, "shares": sweep.classes.get(name),
                  "yesOrNo": name not in sweep.classes and is_yes_or_no(sweep, name)}
    if name == THRESHOLD and sweep.study.search and HOLDS_AT_START in {*sweep.results,
                                                                       *sweep.pooled}:
        found |= {"holds": HOLDS_AT_START, "about": labels.search_text(sweep)}
    return found


def _parameter(sweep: Sweep, name: str, values: Array, axes: Sequence[int]) -> Data:
    variable, values = sweep.varied[name], values.ravel()
    found: Data = {"name": name, "label": labels.axis_label(variable), "axes": list(axes),
                   "unit": labels.unit(variable), "sampled": not sweep.is_gridded(name),
                   "derived": bool(variable.formula)}
    if values.dtype.kind == "U":
        words, places = np.unique(values, return_inverse=True)
        return found | {"words": words.tolist(), "values": column(places)}
    if variable.formula:  # so that 3 * 0.1 and 0.3 are one value
        values = np.array([float(f"{value:.12g}") for value in values])
    return found | {"values": column(values),
                    "log": looks_logarithmic(np.unique(values[np.isfinite(values)]))}


def _leading_first(sweep: Sweep) -> list[str]:
    view, main = models.view(sweep), sweep.main_result
    leading = [main, HOLDS_AT_START, ERROR, view.limit.result if view.limit else "",
               *view.classes, *sweep.study.own_results]
    return [name for name in dict.fromkeys([*leading, *sweep.results]) if name in sweep.results]


def _all_cases(sweep: Sweep, room: int, single: bool) -> Data | None:
    """With as many results as fit. In single precision, a reduced sweep's intervals would lose
    their width."""
    if sweep.size > MOST_CASES or (single and sweep.study.is_reduced):
        return None
    status = sweep.read_status()
    cube: Data = {
        "shape": list(sweep.shape), "firstCase": sweep.first_number, "status": column(status),
        "caseSteps": [column(sweep.number_steps(place, slice(None)))
                      for place in range(len(sweep.shape))],
        "parameters": [_parameter(sweep, name, sweep.read(name), sweep.places(name))
                       for name in sweep.varied], "columns": {}, "single": single}
    room -= weight(cube)
    with progress("reading", len(sweep.results), "results") as bar:
        for name in _leading_first(sweep):
            packed = column(np.where(status == PENDING, np.nan, sweep.read(name)), single)
            if (room := room - weight(packed)) < 0:
                break
            cube["columns"][name] = packed
            bar.update()
    return cube if room >= 0 or cube["columns"] else None


def _listed_cases(sweep: Sweep, indices: Array) -> Data:
    """Some cases with all that the file has of them, as a cube of one axis."""
    parts: dict[str, list[Array]] = {name: [] for name in (*sweep.varied, *sweep.results)}
    status, numbers = [], []
    for block in Selection(sweep).blocks("reading cases"):
        first = int(block.indices().flat[0])
        rows = indices[(first <= indices) & (indices < first + block.status.size)] - first
        if rows.size:
            status.append(block.status.flat[rows])
            numbers.append(block.numbers().flat[rows])
            for name, found in parts.items():
                found.append(block.values(name).flat[rows])
    return {"shape": [indices.size], "firstCase": 0, "caseSteps": [column(np.concatenate(numbers))],
            "status": column(np.concatenate(status)), "single": not sweep.study.is_reduced,
            "parameters": [_parameter(sweep, name, np.concatenate(parts[name]), [0])
                           | {"sampled": True} for name in sweep.varied],
            "columns": {name: column(np.concatenate(parts[name]), not sweep.study.is_reduced)
                        for name in sweep.results}}


def _grid(sweep: Sweep, room: int) -> list[Data]:
    """The axes that are short enough, from which any case's number gives its values."""
    if sweep.file.sweeps[sweep.name] is not sweep:
        return []
    return [_parameter(sweep, name, sweep.read(name), [place])
            | {"stride": math.prod(sweep.shape[place + 1:])}
            for place, name in enumerate(sweep.axes)
            if name != SAMPLE and sweep.shape[place] * len(sweep.axes) * 11 < room]


def _summed_up(sweep: Sweep, room: int, notable: Sequence[int]) -> Data:
    names = list(sweep.pooled if sweep.study.is_reduced else sweep.results)
    row = BYTES_A_VALUE * (len(sweep.results) + 2 * len(sweep.varied) + 2) * (
        1 + sweep.study.is_reduced)
    group = BYTES_A_VALUE * (len(MOMENTS) + 1) * len(names) * (1 + sweep.study.is_reduced) + row
    groups = Groups(sweep, names, max(int(0.9 * room / group), 1))
    data: Data = {"grid": _grid(sweep, room // 20), "groups": {
        "shape": list(groups.shape), "status": column(groups.status()),
        "columns": {name: column(values, not sweep.study.is_reduced)
                    for name, values in groups.columns().items()},
        "parameters": [_parameter(sweep, name, values, axes)
                       | ({"ends": list(map(column, ends))} if ends else {})
                       for name, values, axes, ends in groups.parameters()],
        "merged": groups.merged}}
    # The start of `sample`, since every n-th point of a Sobol sequence would not fill the space.
    start = np.arange(min(sweep.size, MOST_LISTED))
    if sweep.axes[-1:] == (SAMPLE,):
        points = sweep.size // sweep.shape[-1]
        start = start % points * sweep.shape[-1] + start // points
    wanted = dict.fromkeys([*notable, *groups.telling_cases().tolist(), *start.tolist()])
    count = min(max((room - weight(data)) // row, len(notable), 1), MOST_LISTED + groups.size)
    return data | {"listed": _listed_cases(sweep, np.sort(list(wanted)[:count]))}


def _within(room: int, make: Callable[[int], Data]) -> Data:
    """How well numbers compress is known only afterwards."""
    asked = room
    while weight(data := make(asked)) > room and asked > room // 8:
        asked = int(0.85 * asked * room / weight(data))
    return data


def _numbers(sweep: Sweep, room: int, notable: Sequence[int]) -> Data:
    for single in (False, True):
        cube = _all_cases(sweep, room, single)
        if cube and len(cube["columns"]) == len(sweep.results):
            return {"cases": cube}
    cube = _all_cases(sweep, room * 2 // 3, True)
    return {"cases": cube, **_within(room - weight(cube),
                                     lambda asked: _summed_up(sweep, asked, notable))}


def contents(sweep: Sweep, room: int, notable: Sequence[int]) -> Data:
    """In about `room` characters. The cases or grid points at `notable` are kept whole."""
    limit, search = models.view(sweep).limit, sweep.study.search
    return {
        **_numbers(sweep, room, notable), "size": sweep.size, "mainResult": sweep.main_result,
        "sizeInFile": sweep.file.sweeps[sweep.name].size, "units": "" if sweep.study.is_own else SI,
        "results": {name: _described(sweep, name) for name in (*sweep.pooled, *sweep.results)},
        "fixed": {name: labels.value_text(value, 15) for name, value in sweep.fixed.items()
                  if str(value) != "nan"},
        "members": sweep.members if sweep.study.is_reduced else None,
        "worstMember": WORST_MEMBER, "statuses": sweep.statuses, "failures": sweep.failures,
        "search": search and {"vary": search.vary, "end": search.end},
        "statusMarks": {code: asdict(mark) for code, mark in labels.status_marks(sweep).items()},
        "limit": limit and {"result": limit.result, "label": limit.label}}
