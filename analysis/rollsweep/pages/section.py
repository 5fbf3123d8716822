"""One sweep's part of the report: its text, and the data for its plots."""

from __future__ import annotations

import os
import re
import shlex
from html import escape

from .. import labels
from ..messages import InputError
from ..reading import cases
from ..reading.absent import no_ledger
from ..reading.selection import Selection
from ..reading.summary import MemberSummary, Summary, summarise
from ..reading.sweep import Sweep
from ..reading.variables import REJECTIONS
from . import cube, tables
from .columns import Data, weight
from .tables import paragraph, table
from .traces import traces

MOST_CHARACTERS = 100_000  # of a config or a model file


def _shell_word(text: str) -> str:
    """A page cannot hold bytes that are no UTF-8, and a copy does not keep control characters."""
    parts = re.split("([\x01-\x09\x0b-\x1f\udc80-\udcff]+)", text)
    return "".join(
        "\"$(printf '" + "".join(f"\\{byte:03o}" for byte in os.fsencode(part)) + "')\""
        if place % 2 else shlex.quote(part) for place, part in enumerate(parts) if part)


def command_words(sweep: Sweep) -> str:
    """The file and the sweep, as both programs take them."""
    name = "./" * sweep.file.name.startswith("-") + sweep.file.name
    return f"{_shell_word(name)} {_shell_word(f'--sweep={sweep.name}')}"


def _command(sweep: Sweep, index: int, which: str) -> str:
    number = sweep.case_number(index)
    return (paragraph(f"To draw {which}, case {number}, against time:")
            + f"<pre>rollsweep-plot case {escape(command_words(sweep))} --case {number}</pre>")


def _drawn(sweep: Sweep, index: int, room: int, only_error: bool) -> tuple[str, Data | None]:
    try:
        found = traces(sweep, index, room, only_error)
    except InputError as error:
        return paragraph(f"The {'worst ' * only_error}case is not drawn: {error}."), None
    return f'<div class="{"worst-error" if only_error else "trajectory"}"></div>', found


def _worst(sweep: Sweep, summary: Summary, room: int) -> tuple[str, Data | None]:
    """The tables of worst and failed cases, and the worst one's error against time."""
    html, trace = "", None
    if isinstance(summary, MemberSummary):
        worst, failed = tables.member_tables(sweep, summary)
    else:
        worst = tables.case_table(sweep, summary.worst, "worst")
        failed = tables.case_table(sweep, summary.failed, "failed")
    if summary.worst:
        drawn, trace = _drawn(sweep, summary.worst[0], room, True)
        html = ("<h3>Worst cases</h3>" + worst + drawn
                + _command(sweep, summary.worst[0], "the case with the largest energy error"))
    if summary.failed:
        html += "<h3>First failed cases</h3>" + failed
    if not sweep.study.has_ledger and (first := cases.first_ok(Selection(sweep))) is not None:
        html += _command(sweep, first, "the first ok case")
    elif summary.failed and not summary.worst and not sweep.study.is_reduced:
        html += _command(sweep, summary.failed[0], "the first that failed")
    return html, trace


def _one_case(sweep: Sweep, room: int) -> tuple[str, Data | None]:
    html = "<h3>Results</h3>" + tables.results_table(sweep)
    if sweep.status(0) in REJECTIONS:
        return html, None
    drawn, trace = _drawn(sweep, 0, room, False)
    return f"{html}<h3>Trajectory</h3>{drawn}{_command(sweep, 0, 'this')}", trace


def _overview(sweep: Sweep, summary: Summary) -> str:
    counts = table(((labels.words(status), f"{count:,}")
                    for status, count in summary.counts.items()
                    if count or status == "ok" or not sweep.study.is_own), kind="counts")
    statistics = table(((name, f"{value:.3g}") for name, value in summary.statistics().items()),
                       kind="statistics")
    if not sweep.study.has_ledger:
        statistics = paragraph(f"None: {no_ledger(sweep.model)}.")
    elif not summary.statistics():
        statistics = paragraph("No case has one." if summary.counts["ok"] else "No case is ok.")
    elif sweep.study.is_reduced and "median" in summary.statistics():
        statistics += paragraph("Quantiles are from the histogram.")
    return f"""<div class="row"><div><h3>Cases by status</h3>{counts}</div>
<div><h3>Energy error</h3>{statistics}</div><div class="wide histogram"></div></div>
<div class="explorer"></div>"""


def _introduction(sweep: Sweep, summary: Summary) -> str:
    axes = [f"{axis} ({length:,})" for axis, length in zip(sweep.axes, sweep.shape)]
    grid = " × ".join(axes + [f"sample ({sweep.members:,}, reduced)"] * sweep.study.is_reduced)
    total, pending = labels.counted(sweep.size * sweep.members, "case"), summary.counts["pending"]
    return paragraph(f"Model {sweep.model}, {total}{grid and ': '}{grid}.") + paragraph(
        f"Unfinished: {labels.counted(pending, 'case')} pending."
        + " A grid point has results once all its members are in." * sweep.study.is_reduced,
        "notice") * bool(pending)


def _details(sweep: Sweep, most: int) -> str:
    def text(title: str, whole: str, attribute: str, kind: str) -> str:
        cut = paragraph(f"The rest is in the sweep's attribute {attribute}.", "notice")
        return whole.strip() and (
            f'<details><summary>{title}</summary><pre class="{kind}">\n{escape(whole[:most])}</pre>'
            f"{cut * (len(whole) > most)}</details>")

    values = sweep.fixed | (sweep.varied_values(0) if sweep.size == 1 else {})
    fixed = table(((name, labels.value_text(value, 10)) for name, value in values.items()
                   if str(value) != "nan"), kind="fixed")
    units = "" if sweep.study.is_own else cube.SI
    return (f"<details><summary>Fixed parameters{units}</summary>{fixed}</details>"
            + text("Formulas, measure and threshold", sweep.study.without_model, "study", "study")
            + text("Model file", sweep.model_text, "model_text", "model"))


def section(sweep: Sweep, room: int) -> tuple[str, Data]:
    """The numbers take about `room` characters."""
    summary = summarise(Selection(sweep))
    if sweep.size * sweep.members == 1 and not sweep.study.is_reduced:
        (html, trace), data = _one_case(sweep, room), {}
    else:
        worst, trace = _worst(sweep, summary, room)
        html = tables.ensemble(sweep) + _overview(sweep, summary) + worst
        counts, edges = summary.histogram()
        notable = [*(case // sweep.members for case in summary.worst), *summary.failed]
        data = cube.contents(sweep, room - weight(trace), notable) | {"histogram": {
            "counts": counts.tolist(), "edges": [float(f"{edge:.5g}") for edge in edges],
            "zeros": summary.zeros, "counted": summary.counted, "open": summary.first_bin_is_open}}
    html = _introduction(sweep, summary) + html + _details(sweep, min(MOST_CHARACTERS, room // 4))
    return html, data | {"trace": trace, "commandWords": command_words(sweep)}
