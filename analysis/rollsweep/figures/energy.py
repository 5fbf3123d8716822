"""The energy errors of a sweep: their distribution, and what they depend on."""

from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from .. import labels, models
from ..messages import InputError
from ..reading.absent import no_ledger
from ..reading.dimensions import Dimension, divide, finite_values
from ..reading.members import cells_of
from ..reading.selection import Selection
from ..reading.summary import Summary, summarise
from ..reading.variables import ERROR
from . import style

SYMBOLS = "os^Dv<>PX*"
GREY = "#555555"


def _causes(selection: Selection) -> list[Dimension]:
    """What varies among the model's limit, the tolerance, and the choices of method."""
    view = models.view(selection.sweep)
    names = [name for name in ("tolerance", *view.methods) if selection.varies(name)]
    if view.limit and selection.varies(view.limit.parameter):
        names.insert(0, view.limit.parameter)
    elif view.limit and view.limit.result in selection.sweep.results:
        ratios = finite_values(selection, view.limit.result)
        if ratios.size and ratios[-1] - ratios[0] > 1e-9 * ratios[-1]:
            names.insert(0, view.limit.result)
    dimensions = [divide(selection, name, limit=200, bins=16) for name in names]
    return [dimension for dimension in dimensions if dimension.size > 1]


def _distribution(axes: Any, summary: Summary, label: str) -> None:
    counts, edges = summary.histogram()
    axes.set(xlabel=label, ylabel=style.wrapped(f"number of {summary.counted}", 30))
    zeros, statistics = summary.zeros, summary.statistics()
    if counts.size == 0:
        axes.set(xticks=[], yticks=[])
        style.say(axes, "every error is exactly 0" if statistics else "no case is ok")
        return
    axes.stairs(counts, edges, fill=True, color="#9db4c4", gid="histogram")
    axes.set(xscale="log", xlim=(10 ** np.floor(np.log10(edges[0])),
                                 10 ** np.ceil(np.log10(edges[-1]))))
    axes.tick_params(axis="x", which="minor", labelbottom=False)  # both ends are labelled
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    for name, dashes in (("median", "--"), ("maximum", ":")):
        if statistics.get(name, 0) > 0:
            axes.axvline(statistics[name], color="black", linestyle=dashes, linewidth=1, gid=name,
                         label=f"{name} {statistics[name]:.2g}")
    style.legend_above(axes)
    if zeros:
        noun = "case" if summary.counted == "cases" else "grid point"
        axes.set_xlabel(f"{label}\n(not shown: {labels.counted(zeros, noun)} at exactly 0)")
    elif summary.first_bin_is_open:
        axes.set_xlabel(f"{label}\n(the first bin also has all that are smaller)")


def _middle(selection: Selection) -> str:
    """A reduced sweep has no medians of its grid points."""
    return "mean" if selection.sweep.study.is_reduced else "median"


def _dependence(axes: Any, selection: Selection, x: Dimension, groups: list[Dimension]) -> bool:
    """A line through the medians for each group. Returns whether it drew a range around any."""
    cells = cells_of(selection, [*groups, x])
    low, median, high = (cells.reduce(ERROR, how) for how in ("min", _middle(selection), "max"))
    style.set_axis(axes, "x", x)
    axes.grid(True)
    if not (median > 0).any():
        axes.set_yticks([])
        style.say(axes, f"no {_middle(selection)} error above 0")
        return False
    axes.set_yscale("log")
    low = np.where(low > 0, low, low[low > 0].min(initial=median[median > 0].min()))
    members = list(np.ndindex(*cells.shape[:-1]))
    for number, member in enumerate(members):
        name = ", ".join(str(group.values[i]) for group, i in zip(groups, member))
        last = member[-1] if groups else 0
        colour = labels.PALETTE[last % len(labels.PALETTE)] if groups else GREY
        look = {"color": colour, "marker": SYMBOLS[last % len(SYMBOLS)], "markersize": 3.5,
                "label": name, "gid": name or _middle(selection)}
        shown = median[member] > 0
        where, middle = x.centres[shown], median[member][shown]
        if x.categorical:
            where = where + 0.1 * (number - (len(members) - 1) / 2)
            axes.vlines(where, low[member][shown], high[member][shown], colour, lw=5, alpha=0.25)
            axes.plot(where, middle, linestyle="", **look)
        else:
            axes.fill_between(where, low[member][shown], high[member][shown], color=colour,
                              alpha=0.18, linewidth=0)
            axes.plot(where, middle, linestyle="--" if len(groups) > 1 and member[0] else "-",
                      **look)
    if groups:
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, columnspacing=1,
                    ncol=3 if len(groups) == 1 else 2)
    return bool((high > low).any())


def draw(selection: Selection, against: str | None = None) -> Any:
    """All panels, or only the one `against` a cause."""
    sweep = selection.sweep
    if not sweep.study.has_ledger:
        raise InputError(f"{no_ledger(sweep.model)}; give the model one, or compare runs at two "
                         "tolerances")
    if ERROR not in sweep.results:
        raise InputError(f"sweep {sweep.name} has no result {ERROR}; map shows those that it has")
    summary, causes = summarise(selection), _causes(selection)
    groups = [cause for cause in reversed(causes) if cause.name in models.view(sweep).methods]
    if against:
        sweep.choose(against, [cause.name for cause in causes], "cause")
        causes = [cause for cause in causes if cause.name == against]
    count = len(causes) + (not against)
    columns = count if count <= 3 else (count + 1) // 2
    rows = -(-count // columns)
    others = [f"{number:,} {labels.words(status)}" for status, number in summary.counts.items()
              if number and status != "ok"]
    figure = style.new_figure(
        max(3.9 * columns, 5.2), 3.3 * rows,
        f"{sweep.name}: energy error of {labels.counted(summary.counts['ok'], 'ok case')}"
        + (f" (besides {', '.join(others)})" if others else ""),
        labels.settings(sweep.varied, selection.settings))
    label = labels.result_label(sweep.variable(ERROR))
    if not against:
        _distribution(figure.add_subplot(rows, columns, 1, gid="distribution"), summary, label)
    ranges = False
    for number, cause in enumerate(causes, count - len(causes) + 1):
        axes = figure.add_subplot(rows, columns, number, ylabel=label, gid=cause.name)
        ranges |= _dependence(axes, selection, cause, [g for g in groups if g is not cause])
        style.tell_ticks_apart(axes.xaxis)
    if ranges:
        style.legend_below(figure, {
            _middle(selection): Line2D([], [], color=GREY, marker="o", markersize=3.5),
            "minimum to maximum": Patch(color=GREY, alpha=0.2, linewidth=0)})
    return figure
