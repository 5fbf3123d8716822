"""The report's tables."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from html import escape

from .. import labels, models
from ..reading.intervals import wilson_interval
from ..reading.members import MemberCells
from ..reading.reduce import parse_condition
from ..reading.selection import Selection
from ..reading.summary import MemberSummary
from ..reading.sweep import Sweep
from ..reading.variables import ERROR, OK


def table(rows: Iterable[Sequence[object]], header: Sequence[str] = (), kind: str = "") -> str:
    def row(tag: str, cells: Sequence[object]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>\n"

    return (f'<div class="scroll"><table class="{kind}">{row("th", header) if header else ""}'
            f'{"".join(row("td", cells) for cells in rows)}</table></div>')


def paragraph(text: str, kind: str = "caption") -> str:
    return f'<p class="{kind}">{escape(text)}</p>'


def _place(sweep: Sweep, index: int) -> list[str]:
    return [labels.parameter_text(sweep.varied[name], value, 6)
            for name, value in sweep.varied_values(index).items()]


def case_table(sweep: Sweep, indices: Sequence[int], kind: str) -> str:
    def row(index: int) -> list[object]:
        status = sweep.status(index)
        outcome = (f"{sweep.read(ERROR, sweep.position(index)):.3g}" if status == "ok"
                   else labels.words(status))
        return [sweep.number(index), outcome,
                *_place(sweep, index)]

    header = ["case", "energy error" if kind == "worst" else "status",
              *map(labels.axis_label, sweep.varied.values())]
    return table(map(row, indices), header, kind)


def member_tables(sweep: Sweep, summary: MemberSummary) -> tuple[str, str]:
    """The worst member of each of the worst grid points, and the points with failed members."""
    def failures(index: int) -> list[str]:
        first, results = sweep.number(index) * sweep.members, sweep.case_results(index)
        counts = {name: results.get(f"members_{name}", 0)
                  for name in map(sweep.statuses.__getitem__, sweep.failures)}
        return [f"{first} to {first + sweep.members - 1}",
                ", ".join(f"{count:,.0f} {labels.words(name)}"
                          for name, count in counts.items() if count), *_place(sweep, index)]

    axes = list(map(labels.axis_label, sweep.varied.values()))
    worst = table(([sweep.case_number(case), f"{error:.3g}",
                    *_place(sweep, case // sweep.members)]
                   for case, error in zip(summary.worst, summary.worst_errors)),
                  ["case", "energy error", *axes], "worst")
    caption = paragraph("Only the worst member of each grid point is listed.")
    return (caption * (sweep.size > 1) + worst,
            table(map(failures, summary.failed), ["among cases", "status", *axes], "failed"))


def ensemble(sweep: Sweep) -> str:
    """All that a reduced sweep of one grid point has to say."""
    if not sweep.pooled or sweep.size > 1 or sweep.status(0) != "ok":
        return ""
    cells, rows = MemberCells(Selection(sweep), []), []
    ok = cells.counts()[OK]
    for name in sorted(sweep.pooled, key=ERROR.__eq__):
        count, mean, _ = cells.moments(name)
        for value in sweep.classes.get(name, ()):
            share = cells.reduce(name, "mean", parse_condition(f"={value}"))
            rows.append([f"{labels.words(name)} = {value}", f"{ok:,}", labels.interval_text(
                *map(float, (share, *wilson_interval(share, ok)))), "", "", ""])
        if name not in sweep.classes:
            figures = [labels.interval_text(*map(float, (mean, *cells.interval_of_mean(name)))),
                       *(f"{cells.reduce(name, how):.6g}" for how in ("std", "min", "max"))]
            rows.append([labels.axis_label(sweep.pooled[name]), f"{count:,.0f}",
                         *(figures if count else [""] * 4)])
    return "<h3>Shares and means</h3>" + table(rows, [
        "result", "members", "share or mean (95% interval)", "standard deviation", "minimum",
        "maximum"], "ensemble")


def results_table(sweep: Sweep) -> str:
    """Of a sweep of one case."""
    def row(name: str, value: float) -> list[str]:
        variable, (missing, infinite) = sweep.results[name], view.value_marks(sweep, name)
        if math.isfinite(value):
            text = f"{labels.value_text(value, 10)} {labels.unit(variable)}".strip()
        else:
            text = (missing if math.isnan(value) else infinite).label if ok else ""
        return [name, text, variable.long_name[:labels.LONGEST_LABEL]]

    view, ok = models.view(sweep), sweep.status(0) == "ok"
    return table([["status", labels.words(sweep.status(0)), ""],
                  *(row(*item) for item in sweep.case_results(0).items())], kind="results")
