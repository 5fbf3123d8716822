"""Sobol indices with their intervals: bars at one grid point, and curves along an axis."""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy as np

from .. import indices, labels, models
from ..messages import InputError, listing, note
from ..reading.dataset import as_dataset
from ..reading.dimensions import FEW_VALUES, looks_logarithmic
from ..reading.held import HeldSweep
from ..reading.selection import Selection
from ..reading.study import SAMPLE
from ..reading.variables import Variable
from . import style

KINDS = {"first": "first order: alone", "total": "total: with interactions"}
SYMBOLS = "os^"  # for each round through the palette


def _selected(selection: Selection) -> Any:
    sweep = selection.sweep
    dataset = sweep.dataset if isinstance(sweep, HeldSweep) else as_dataset(sweep)
    indices.saltelli_ranges(dataset)
    if selection.size < math.prod(selection.shape) or any(
            SAMPLE in sweep.varied[name].axes for name in selection.values):
        raise InputError("the indices need the whole sample at each grid point; --select takes: "
                         + listing([axis for axis in sweep.axes if axis != SAMPLE]))
    return dataset.isel({axis: np.flatnonzero(np.isin(sweep.read(axis), selection.coordinate(axis)))
                         for axis in sweep.axes if axis != SAMPLE})


def _axis(selection: Selection, x: str | None) -> Variable | None:
    sweep = selection.sweep
    free = [axis for axis in selection.free_axes if axis != SAMPLE]
    along = [name for name, variable in sweep.varied.items()
             if len(variable.axes) == 1 and variable.axes[0] in free]
    if x is None and not free:
        return None
    if x in sweep.varied and x not in along:
        raise InputError(f"-x needs an axis of the grid that varies, and {x} is none; choose from: "
                         + listing(along))
    variable = sweep.varied[sweep.choose(x or free[0], along, "axis of the grid")]
    if others := [axis for axis in free if axis not in variable.axes]:
        raise InputError(f"the indices are drawn along one axis, here {variable.name}; "
                         f"--select a value of: {listing(others)}")
    return variable


def _estimate(dataset: Any, result: str, drop: bool) -> Any:
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            found = indices.sensitivity(dataset, result, drop)
    except InputError as error:
        raise InputError(str(error).replace("drop=True", "--drop")) from None
    for warning in caught:
        note(f"warning: {warning.message}")
    return found


def _ends(found: Any, kind: str) -> list[Any]:
    """The estimate and its interval, shaped (parameter, grid point)."""
    return [found[kind + end].values.reshape(-1, found.sizes["parameter"]).T
            for end in ("", "_low", "_high")]


def _bars(found: Any, title: list[str]) -> Any:
    names = found["parameter"].values
    figure = style.new_figure(6.4, 1.1 + 0.45 * len(names), *title)
    axes = figure.add_subplot(xlabel="share of the variance")
    order = np.argsort(-found["total"].values.ravel(), kind="stable")
    legend = {}
    for kind, shift, colour in zip(KINDS, (-0.19, 0.19), (labels.PALETTE[5], labels.PALETTE[4])):
        value, low, high = (part[order, 0] for part in _ends(found, kind))
        places = np.arange(len(names)) + shift
        legend[KINDS[kind]] = axes.barh(places, value, 0.36, color=colour, gid=kind)
        axes.hlines(places, low, high, color="black", linewidth=1, gid=f"{kind} interval")
        for place, number, end in zip(places, value, np.fmax(value, high)):
            if np.isfinite(number):
                axes.annotate(f"{round(number, 2) + 0.0:.2f}".replace("-", "\N{MINUS SIGN}"),
                              (end, place), (3, 0), textcoords="offset points", va="center",
                              fontsize=8)
    axes.set_yticks(range(len(names)), [labels.words(name) for name in names[order]])
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set(ylim=(len(names) - 0.5, -0.5),
             xlim=(min(axes.dataLim.x0, 0) - 0.02, max(axes.dataLim.x1 + 0.08, 1)))
    axes.grid(True, axis="x")
    style.legend_below(figure, legend)
    return figure


def _curves(found: Any, variable: Variable, title: list[str]) -> Any:
    figure = style.new_figure(9, 3.8, *title)
    values, names = found[variable.name].values.ravel(), found["parameter"].values
    is_choice = values.dtype.kind not in "iuf"
    x = np.arange(values.size) if is_choice else values
    order, legend = np.argsort(x), {}
    for axes, kind in zip(figure.subplots(1, 2, sharex=True, sharey=True), KINDS):
        for number, (name, *ends) in enumerate(zip(names, *_ends(found, kind))):
            value, low, high = (part[order] for part in ends)
            lap, place = divmod(number, len(labels.PALETTE))
            colour = labels.PALETTE[place]
            at = x[order] + is_choice * 0.6 * ((number + 0.5) / len(names) - 0.5)
            (legend[labels.words(name)],) = axes.plot(
                at, value, color=colour, marker=SYMBOLS[lap % len(SYMBOLS)], gid=name,
                markersize=4 if x.size <= FEW_VALUES else 2, linestyle="" if is_choice else "-")
            if is_choice or x.size <= FEW_VALUES:
                axes.vlines(at, low, high, color=colour, linewidth=1, gid=f"{name} interval")
            if not is_choice:
                axes.fill_between(at, low, high, color=colour, alpha=0.15, linewidth=0)
        axes.set(xlabel=style.plain(labels.axis_label(variable)), title=KINDS[kind])
        if is_choice:
            axes.set_xticks(x, [style.plain(str(value)) for value in values])
        elif looks_logarithmic(x[order]):
            axes.set_xscale("log")
        axes.grid(True)
    low, high = axes.get_ylim()
    figure.axes[0].set(ylabel="share of the variance", ylim=(min(low, -0.02), max(high, 1.02)))
    style.legend_below(figure, legend)
    return figure


def draw(selection: Selection, result: str | None, x: str | None, drop: bool) -> Any:
    sweep = selection.sweep
    dataset = _selected(selection)
    result = sweep.choose(result or sweep.main_result, sweep.results, "result")
    if result in models.view(sweep).classes:
        raise InputError(f"{result} names a class, so its variance says nothing; ask about one "
                         f"value, with a result such as `{result} == 0` under `measure`")
    variable = _axis(selection, x)
    found = _estimate(dataset, result, drop)
    dropped, rows = int(found["dropped"].sum()), found.attrs["rows"]
    blank = int(found["total"].isnull().all("parameter").sum())
    if blank == found["dropped"].size:
        raise InputError(f"{result} has no indices: it does not vary over the sample"
                         + " in the rows that are left" * bool(dropped))
    title = [f"{sweep.name}: Sobol indices of {labels.result_label(sweep.variable(result))}",
             labels.settings(sweep.varied, selection.settings),
             f"{labels.counted(rows, 'row')}{' at each point' * bool(variable)}, with 95% intervals"
             + f"; {dropped:,} of {rows * found['dropped'].size:,} dropped" * bool(dropped),
             f"no indices at {labels.counted(blank, 'grid point')}: the result does not vary, or "
             "too few rows are left" if blank else ""]
    return _curves(found, variable, title) if variable else _bars(found, title)
