"""Panels against time, for the case plots of every model."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import labels
from ..reading.cases import Case
from ..reading.variables import ERROR, Array
from . import style


def against_time(axes: Any, case: Case, label: str, curves: Mapping[str, Array]) -> None:
    time = case.series["time"]
    for name, values in curves.items():
        axes.plot(time, values, label=name, linewidth=1, marker="." if time.size < 10 else "")
    axes.set(xlabel="time (s)", ylabel=label)
    axes.grid(True)
    if time[-1] > time[0]:
        axes.set_xlim(time[0], time[-1])
    if len(curves) > 1:
        style.legend_above(axes)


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


def plain_figure(case: Case) -> Any:
    """A panel for each quantity that the frames hold, labelled as the file describes it."""
    shown = [quantity.variable for name, quantity in case.stored.items()
             if quantity.table == case.stored["time"].table and name != "time"]
    columns = max(1, math.ceil(math.sqrt(len(shown) / 1.5)))
    rows = max(1, math.ceil(len(shown) / columns))
    figure = style.new_figure(4.2 * columns, 2.1 * rows, case.title, case.subtitle)
    for number, variable in enumerate(shown, 1):
        values = case.series[variable.name].reshape(case.series["time"].size, -1)
        against_time(figure.add_subplot(rows, columns, number, gid=variable.name), case,
                     style.wrapped(labels.result_label(variable), 26),
                     {f"{variable.name}[{i}]": column for i, column in enumerate(values.T)})
    if not shown:
        style.say(figure.add_subplot(xticks=[], yticks=[]), "the frames hold only the time")
    figure.align_ylabels()
    return figure
