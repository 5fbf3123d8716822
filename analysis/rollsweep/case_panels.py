"""Panels against time, for the case plots of every model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import style
from .cases import Case
from .results import ERROR, Array


def against_time(axes: Any, case: Case, label: str, curves: Mapping[str, Array]) -> None:
    time = case.series["time"]
    for name, values in curves.items():
        axes.plot(time, values, label=name, linewidth=1, marker="." if time.size < 10 else "")
    axes.set(xlabel="time (s)", ylabel=label)
    axes.grid(True)
    if time[-1] > 0:
        axes.set_xlim(0, time[-1])
    if len(curves) > 1:
        style.legend_above(axes)


def energies(axes: Any, case: Case, label: str = "energy (J)") -> None:
    kinetic, potential = case.series["kinetic"], case.series["potential"]
    against_time(axes, case, label,
                 {"kinetic": kinetic, "potential": potential, "total": kinetic + potential})


def energy_error(axes: Any, case: Case) -> None:
    against_time(axes, case, "relative energy error", {"energy error": case.series["energy_error"]})
    if np.isfinite(case.results[ERROR]):
        axes.set_title(f"largest at a step: {case.results[ERROR]:.2g}", loc="right", fontsize=8)


def ledger(axes: Any, case: Case, label: str = "energy transferred (J)") -> None:
    against_time(axes, case, label,
                 {"work by shaking": case.series["work"], "dissipated": case.series["dissipated"]})
