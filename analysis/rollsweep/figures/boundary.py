"""Finds the thresholds of one sweep that belong to each panel of another sweep's map."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from .. import labels
from ..messages import InputError, listing, note
from ..reading.dimensions import divide
from ..reading.members import cells_of
from ..reading.selection import Selection
from ..reading.study import SAMPLE, THRESHOLD, Search
from ..reading.sweep import Sweep
from ..reading.variables import OK, Value
from . import map_layout, maps
from .map_data import Boundary, Map, MapRequest

SAME = 1e-9  # values that two configs compute in different ways differ by less
MOST_VALUES = 1000  # along an axis
VARIES = "varies"


def searching(sweeps: Mapping[str, Sweep]) -> Sweep:
    """The one of these that has a threshold."""
    found = [name for name, sweep in sweeps.items() if maps.search_of(sweep)]
    if not found:
        raise InputError("--threshold needs a sweep with a threshold, and there is none in: "
                         + listing(list(sweeps)))
    if len(found) > 1:
        raise InputError("--threshold needs one sweep, such as FILE:SWEEP or its Dataset; these "
                         f"have a threshold: {listing(found)}")
    return sweeps[found[0]]


def _single_values(selection: Selection) -> dict[str, Value]:
    """The parameters and variables that are the same in all selected cases."""
    sweep = selection.sweep
    found = dict(sweep.fixed)
    for name in sweep.varied:
        if name != SAMPLE and not selection.varies(name):
            first = tuple(selection.first(place) for place in sweep.places(name))
            found[name] = selection.values.get(name, sweep.read(name, first).item())
    return found


def _as_settings(values: Mapping[str, Value]) -> list[str]:
    return [f"{name}={value}" for name, value in values.items()]


def _matching(searched: Sweep, known: Mapping[str, Value], axes: Sequence[str],
              settings: Sequence[str]) -> Selection:
    """The searches that have the map's values."""
    along = {axis for name in axes if name in searched.varied
             for axis in searched.varied[name].axes}
    selection = Selection(searched, settings)
    for name, variable in searched.varied.items():
        if name in known and selection.varies(name) and not along.issuperset(variable.axes):
            settings = [*settings, *_as_settings({name: known[name]})]
            selection = Selection(searched, settings)
    return selection


def _check_axes(selection: Selection, axes: Sequence[str]) -> None:
    sweep = selection.sweep
    for name in axes:
        if name not in sweep.varied and name not in sweep.fixed:
            raise InputError(f"the threshold's sweep has no {name}; an axis of the map can be: "
                             + listing(list(sweep.varied)))
    shown = [name for name in axes if name in sweep.varied]
    for name in map_layout.hidden(selection, shown):
        if name in sweep.axes and name != SAMPLE:
            raise InputError(f"the threshold also depends on {name}; give it one value with "
                             "--select, or a panel for each with --panels")


def _descriptions(selection: Selection) -> dict[str, Value]:
    """Each name's value, or else its formula, or else that it varies."""
    study = selection.sweep.study
    searched = [study.search.vary] if study.search else []
    return (dict.fromkeys([*selection.sweep.varied, *study.sampled, *searched], VARIES)
            | study.formulas | _single_values(selection)
            | {f"curve {name}": text for name, text in study.curve_texts.items()})


def _is_same(ours: Value, theirs: Value) -> bool:
    if isinstance(ours, str) or isinstance(theirs, str):
        return "".join(str(ours).split()) == "".join(str(theirs).split())
    return math.isclose(ours, theirs, rel_tol=SAME)


def _check_panel(found: Map, ours: Mapping[str, Value], theirs: Mapping[str, Value]) -> None:
    """A search at one value belongs only in the panel of that value."""
    for name in (dimension.name for dimension in found.splits):
        if name in ours and name in theirs and not _is_same(ours[name], theirs[name]):
            raise InputError(f"the search has {name} = {theirs[name]}, not {ours[name]}")


def _differences(mapped: Selection, searched: Selection, shown: Sequence[str]) -> list[str]:
    ours, theirs = _descriptions(mapped), _descriptions(searched)
    found = ["the model file"] * (mapped.sweep.model_text != searched.sweep.model_text)
    # A variable acts through its formulas, which are compared themselves.
    variables = {name for study in (mapped.sweep.study, searched.sweep.study)
                 for formula in study.formulas for name in study.sources(formula)}
    for name in dict.fromkeys([*ours, *theirs]):
        pair = [side.get(name, "not set") for side in (ours, theirs)]
        is_optional = name in variables or name.startswith("curve ")
        if name in (*shown, SAMPLE) or _is_same(*pair) or (is_optional and "not set" in pair):
            continue
        numbers = [value for value in pair if not isinstance(value, str)]
        texts = dict(zip(numbers, labels.value_texts(numbers)))
        here, there = (value if isinstance(value, str) else texts[value] for value in pair)
        found.append(name if name.startswith("curve ") else
                     f"{name} ({here} in the map, {there} in the search)")
    return found


def _boundary(selection: Selection, search: Search, axes: Sequence[str],
              level: float | None) -> Boundary:
    sweep = selection.sweep
    dimensions = {name: divide(selection, name, MOST_VALUES, 32)
                  for name in axes if name in sweep.varied}
    places = [np.array([sweep.fixed[name]] if name not in dimensions else
                       dimensions[name].values or dimensions[name].centres) for name in axes]
    cells, shape = cells_of(selection, list(dimensions.values())), tuple(map(len, places))
    counts = cells.counts().reshape(*shape, -1)
    label = f"{'mean ' * bool(counts.sum(axis=-1).max() > 1)}threshold of {search.condition}"
    status = np.where(counts.any(axis=-1), counts.argmax(axis=-1), -1)
    return Boundary(label, places, cells.reduce(THRESHOLD, "mean").reshape(shape),
                    np.where(counts[..., OK] > 0, OK, status), labels.status_marks(sweep),
                    maps.scan_of(cells, search, shape), level)


def _level(search: Search, known: Mapping[str, Value]) -> float:
    """Without `vary` as an axis, the boundary is where the threshold equals the map's value."""
    if search.vary not in known:
        raise InputError(f"the threshold is a value of {search.vary}; make that -x or -y, or give "
                         "it one value with --select or --panels")
    level = float(known[search.vary])
    if not min(search.start, search.end) <= level <= max(search.start, search.end):
        here, start, end = labels.value_texts([level, search.start, search.end])
        raise InputError(f"{search.vary} = {here} is outside the search from {start} to {end}")
    return level


def _with_axes(selection: Selection, request: MapRequest, searched: Sweep,
               vary: str) -> MapRequest:
    """By default, `vary` against the finest axis that both sweeps have."""
    taken = [*request.panels, request.lines]
    if request.x or vary in taken or not selection.varies(vary):
        return request
    shared = [name for name in selection.sweep.varied if selection.varies(name)
              and name in searched.varied and name not in (*taken, SAMPLE)]
    if request.y and request.y != vary:
        return replace(request, x=vary)
    if shared and not request.lines:
        finest = max(shared, key=lambda name: selection.sweep.read(name).size
                     * selection.sweep.is_gridded(name))
        return replace(request, x=finest, y=vary)
    return request if request.y else replace(request, x=vary)


def _panel_selections(found: Map, selection: Selection) -> list[Selection]:
    dimensions = found.splits
    return [Selection(selection.sweep, _as_settings(selection.values | {
        dimension.name: dimension.values[cell] for dimension, cell in zip(dimensions, cells)
        if dimension.values and dimension.name in selection.sweep.varied}))
        for cells in np.ndindex(*(dimension.size for dimension in dimensions))]


def compute(sweep: Sweep, settings: Sequence[str], request: MapRequest, searched: Sweep) -> Map:
    """A map of `sweep`, with the thresholds of `searched`."""
    search = searched.study.search
    assert search
    if sweep.model != searched.model:
        raise InputError(f"the map is of the model {sweep.model}, and the threshold of "
                         + searched.model)
    if search.vary not in sweep.varied and search.vary not in sweep.fixed:
        raise InputError(f"the threshold is a value of {search.vary}, which sweep {sweep.name} "
                         f"does not set; it varies: {listing(list(sweep.varied))}")
    only_theirs = {*searched.varied} - {*sweep.varied, *sweep.fixed}
    theirs = [item for item in settings if item.partition("=")[0].strip() in only_theirs]
    selection = Selection(sweep, [item for item in settings if item not in theirs])
    found = maps.compute(selection, _with_axes(selection, request, searched, search.vary))
    shown = [axis.name for axis in found.axes]
    if not shown or any(axis.name == search.vary and axis.size < 2 for axis in found.axes):
        raise InputError("--threshold needs a map with several values along an axis")
    axes = [name for name in shown if name != search.vary]
    differences: list[str] = []
    lacking: list[str] = []
    for panel, part in enumerate(_panel_selections(found, selection)):
        known = _single_values(part)
        try:
            level = None if search.vary in shown else _level(search, known)
            matching = _matching(searched, known, axes, theirs)
            _check_panel(found, known, _single_values(matching))
        except InputError as error:
            lacking.append(str(error))
            continue
        _check_axes(matching, axes)
        differences += _differences(part, matching, [*shown, search.vary])
        found.boundaries[panel] = _boundary(matching, search, axes, level)
    if not found.boundaries:
        raise InputError(f"no threshold fits this map: {lacking[0]}")
    if lacking:
        found.title.append(f"no search fits {len(lacking)} of the {len(found.counts)} "
                           + ("curves" if found.lines else "panels"))
        note(f"warning: {found.title[-1]}: {lacking[0]}")
    if differences:
        names = dict.fromkeys(labels.words(text.partition(" (")[0]) for text in differences)
        found.title.append(f"the threshold's sweep differs in {listing(list(names), 6)}")
        note("warning: the threshold's sweep differs from the map's in "
             + listing(list(dict.fromkeys(differences)), 12))
    return found
