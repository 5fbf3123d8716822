"""One case of a user's model: its states and outputs, and then its energies."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import labels
from ...figures import case_panels, style
from ...reading.cases import Case

MOST_PANELS = 36
TOGETHER = {"energy": ("kinetic", "potential"), "energy transferred": ("work", "dissipated")}


def _quantity(axes: Any, case: Case, name: str) -> None:
    variable = case.stored[name].variable
    case_panels.against_time(axes, case, style.wrapped(labels.axis_label(variable), 26),
                             {name: case.series[name]})
    if variable.long_name != name:
        axes.set_title(style.plain(textwrap.shorten(variable.long_name, 60, placeholder=" ...")),
                       loc="left", fontsize=8)


def _energies(axes: Any, case: Case, label: str, names: Sequence[str]) -> None:
    curves = {name: case.series[name] for name in names}
    if len(names) == 1:
        label = names[0]
    elif "kinetic" in curves:
        curves["total"] = curves["kinetic"] + curves["potential"]
    label = labels.with_unit(label, case.stored[names[0]].variable)
    case_panels.against_time(axes, case, style.wrapped(label, 26), curves)


def _mark_events(figure: Any, case: Case) -> None:
    """The results have the time of the first of each."""
    time, legend = case.series["time"], {}
    seen = [name for name in case.sweep.study.events
            if time[0] <= case.result(f"{name}_time") <= time[-1]]
    for name, colour in zip(seen, labels.PALETTE[::-1]):
        count = case.result(f"{name}_count")
        entry = f"first {labels.words(name)}" + (f" of {count:,.0f}" if np.isfinite(count) else "")
        for axes in figure.axes:
            legend[entry] = axes.axvline(case.result(f"{name}_time"), color=colour, linestyle=":",
                                         linewidth=1, gid=name)
    style.legend_below(figure, legend)


def case_figure(case: Case) -> Any:
    study = case.sweep.study
    own = [name for name in (*study.states, *study.outputs) if name in case.series]
    groups = {label: held for label, names in TOGETHER.items() if study.has_ledger
              and (held := [name for name in names if name in case.series])
              and (label == "energy" or any(case.series[name].any() for name in held))}
    has_error = study.has_ledger and "energy_error" in case.series
    shown = own[:MOST_PANELS - len(groups) - has_error]
    left_out = (f"not shown: {len(own) - len(shown)} more, which rollsweep.trajectory gives"
                if shown != own else "")
    figure, panels = case_panels.grid(case, [*shown, *groups, *["energy_error"] * has_error],
                                      left_out)
    for axes, name in zip(panels, shown):
        _quantity(axes, case, name)
    for axes, (label, names) in zip(panels[len(shown):], groups.items()):
        _energies(axes, case, label, names)
    if has_error:
        case_panels.energy_error(panels[-1], case)
    _mark_events(figure, case)
    figure.align_ylabels()
    return figure
