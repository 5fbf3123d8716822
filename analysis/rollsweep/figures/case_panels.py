"""Panels against time, for the case plots of every model."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .. import labels
from ..reading.cases import Case
from ..reading.variables import ERROR, Array
from . import envelope, style


def against_time(axes: Any, case: Case, label: str, curves: Mapping[str, Array]) -> None:
    time = case.series["time"]
    for name, values in curves.items():
        kept = envelope.of_curve(time, values)
        axes.plot(time[kept], values[kept], label=name, linewidth=1,
                  marker="." if time.size < 10 else "")
    axes.set(xlabel="time (s)", ylabel=label)
    axes.grid(True)
    if time[-1] > time[0]:
        axes.set_xlim(time[0], time[-1])
    if len(curves) > 1:
        style.legend_above(axes)


def marks(axes: Any, x: Array, y: Array, *symbol: str, **look: Any) -> Any:
    """Of very many, only those that others do not cover."""
    kept = envelope.of_marks(x, y)
    return axes.plot(x[kept], y[kept], *symbol, rasterized=kept.size > envelope.FEW, **look)[0]


def energies(axes: Any, case: Case, label: str = "energy (J)") -> None:
    kinetic, potential = case.series["kinetic"], case.series["potential"]
    against_time(axes, case, label,
                 {"kinetic": kinetic, "potential": potential, "total": kinetic + potential})


def energy_error(axes: Any, case: Case) -> None:
    against_time(axes, case, "relative energy error", {"energy error": case.series["energy_error"]})
    if np.isfinite(case.result(ERROR)):
        axes.set_title(f"largest at a step: {case.result(ERROR):.2g}", loc="right", fontsize=8)


def ledger(axes: Any, case: Case, label: str = "energy transferred (J)") -> None:
    against_time(axes, case, label,
                 {"work by shaking": case.series["work"], "dissipated": case.series["dissipated"]})


def shaking(axes: Any, case: Case) -> None:
    """The record that shakes the case, before its factor. Few points are not joined, since
    straight lines would not be the spline."""
    record, time = case.curves["shake_curve"], case.series["time"]
    x, y = record.within(time[0], time[-1])
    kept = envelope.of_curve(x, y)
    axes.plot(x[kept], y[kept], "." if x.size < 200 else "-", linewidth=0.8, gid="record")
    against_time(axes, case, f"record {record.name}", {})


def grid(case: Case, names: Sequence[str], remark: str = "") -> tuple[Any, list[Any]]:
    """A figure, and an empty panel for each name."""
    columns = max(1, math.ceil(math.sqrt(len(names) / 1.5)))
    rows = max(1, math.ceil(len(names) / columns))
    figure = style.new_figure(4.2 * columns, 2.1 * rows, case.title, case.subtitle, remark)
    if not names:
        style.say(figure.add_subplot(xticks=[], yticks=[]), "the frames hold only the time")
    return figure, [figure.add_subplot(rows, columns, number, gid=name)
                    for number, name in enumerate(names, 1)]


def plain_figure(case: Case) -> Any:
    """A panel for each quantity that the frames hold, labelled as the file describes it."""
    shown = [name for name, quantity in case.stored.items()
             if quantity.table == case.stored["time"].table and name != "time"]
    figure, panels = grid(case, shown)
    for axes, name in zip(panels, shown):
        values = case.series[name].reshape(case.series["time"].size, -1)
        against_time(axes, case, style.wrapped(labels.result_label(case.stored[name].variable), 26),
                     {f"{name}[{i}]": column for i, column in enumerate(values.T)})
    figure.align_ylabels()
    return figure
