"""One page about a whole file. Text and tables are made here; report.js draws the plots."""

from __future__ import annotations

import math
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from html import escape
from typing import Any

import numpy as np

from .. import labels, models
from ..messages import InputError, progress
from ..reading import cases
from ..reading.absent import no_ledger
from ..reading.dimensions import looks_logarithmic
from ..reading.intervals import NORMAL, student, wilson_interval
from ..reading.members import MemberCells, is_yes_or_no
from ..reading.reduce import parse_condition
from ..reading.results import ResultsFile
from ..reading.selection import Selection
from ..reading.study import HOLDS_AT_START, SAMPLE, THRESHOLD
from ..reading.summary import MemberSummary, Summary, summarise
from ..reading.sweep import Sweep
from ..reading.variables import ERROR, OK, PENDING, Array
from . import web

# Debian's plotly.js takes 8.7 MB. With these limits a page stays under 20 MB.
MOST_VALUES = 1_750_000
MOST_CONFIG_CHARACTERS = 100_000
LONGEST_AXIS = 1000
MOST_SAMPLES = 5000
TRACE_FRAMES = 500
REPLAY_SECONDS = 10
PROVENANCE = ("version", "git_revision", "start_time", "command_line", "ranks", "threads",
              "instruction_set", "compiler", "libraries", "slurm_job_id")


def _table(rows: Iterable[Sequence[object]], header: Sequence[str] = (), kind: str = "") -> str:
    def row(tag: str, cells: Sequence[object]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>\n"

    return (f'<div class="scroll"><table class="{kind}">{row("th", header) if header else ""}'
            f'{"".join(row("td", cells) for cells in rows)}</table></div>')


def _paragraph(text: str, kind: str = "caption") -> str:
    return f'<p class="{kind}">{escape(text)}</p>'


def _thinning(sweep: Sweep, most_values: int) -> tuple[slice, ...]:
    """The part of each axis that the page holds: every n-th value of the longest grid axes, and
    the start of `sample`, since every n-th point of a Sobol sequence would not fill the space."""
    longest = [MOST_SAMPLES if axis == SAMPLE else LONGEST_AXIS for axis in sweep.axes]
    kept = [min(length, most) for length, most in zip(sweep.shape, longest)]

    def values() -> int:
        # A coordinate is written as text, in the room of four packed values.
        coordinates = sum(math.prod(kept[place] for place in sweep.places(name))
                          for name in sweep.varied)
        width = 2 if sweep.study.is_reduced else 1
        return math.prod(kept) * (width * len(sweep.results) + 1) + 4 * coordinates

    while values() > most_values and max(kept, default=1) > 1:
        kept[kept.index(max(kept))] -= 1
    return tuple(slice(0, count, 1) if axis == SAMPLE else slice(0, length, -(-length // count))
                 for axis, length, count in zip(sweep.axes, sweep.shape, kept))


def _thinning_notice(sweep: Sweep, key: tuple[slice, ...]) -> str:
    parts = [f"the first {part.stop:,} samples" if axis == SAMPLE
             else f"one in {part.step:,} values of {axis}"
             for axis, part, length in zip(sweep.axes, key, sweep.shape)
             if part != slice(0, length, 1)]
    if not parts:
        return ""
    return _paragraph(f"To keep the page small, this map holds only {' and '.join(parts)}. "
                      "Counts, statistics and worst cases cover all cases, as does "
                      "rollsweep-plot map.", "notice")


def _single(values: Array) -> str:
    """Single precision, in which no finite value turns into 0 or infinity."""
    limits = np.finfo(np.float32)
    size = np.where(np.isinf(values), np.inf, np.clip(np.abs(values), limits.tiny, limits.max))
    return web.packed(np.sign(values) * size, "<f4")


def _cube(sweep: Sweep, key: tuple[slice, ...]) -> dict[str, Any]:
    status, view = sweep.read_status(key), models.view(sweep)
    parameters = []
    for name, variable in sweep.varied.items():
        values = sweep.read_varied(name, key).ravel()
        words = values.dtype.kind == "U"
        if variable.formula:  # so that 3 * 0.1 and 0.3 are one value
            values = np.array([float(f"{value:.12g}") for value in values])
        parameters.append({
            "name": name, "label": labels.axis_label(variable), "axes": sweep.places(name),
            "sampled": not sweep.is_gridded(name), "derived": bool(variable.formula),
            "values": values.tolist() if words else web.listed(values),
            "log": not words and looks_logarithmic(np.unique(values[np.isfinite(values)]))})
    results: dict[str, dict[str, Any]] = {
        name: {"label": labels.result_label(variable), "pooled": name, "error": view.is_error(name),
               "shares": sweep.classes.get(name), "reduction": view.usual_reduction(name, True),
               "yesOrNo": name not in sweep.classes and is_yes_or_no(sweep, name)}
        for name, variable in sweep.pooled.items()}
    with progress("reading", len(sweep.results), "results") as bar:
        for name, variable in sweep.results.items():
            values = np.where(status == PENDING, np.nan, sweep.read(name, key))
            # Single precision would lose a count of members, and the width of an interval.
            packed = web.packed(values, "<f8") if sweep.study.is_reduced else _single(values)
            results.setdefault(name, {
                "label": labels.result_label(variable), "error": view.is_error(name),
                "class": name in view.classes, "reduction": view.usual_reduction(name),
            })["values"] = packed
            bar.update()
    if sweep.study.search and THRESHOLD in results and HOLDS_AT_START in results:
        results[THRESHOLD] |= {"holds": HOLDS_AT_START, "about": labels.search_text(sweep)}
    steps = [sweep.number_steps(place, part).tolist() for place, part in enumerate(key)]
    return {"shape": status.shape, "firstCase": sweep.first_number, "caseSteps": steps,
            "parameters": parameters, "members": sweep.members if sweep.study.is_reduced else None,
            "memberCounts": [f"members_{name}" for name in sweep.statuses],
            "status": web.packed(status, "i1"), "results": results, "mainResult": sweep.main_result,
            "statusMarks": {code: asdict(mark)
                            for code, mark in labels.status_marks(sweep).items()},
            "limit": view.limit and {"result": view.limit.result, "label": view.limit.label}}


def _case_table(sweep: Sweep, indices: Sequence[int], kind: str) -> str:
    def row(index: int) -> list[object]:
        status = sweep.status(index)
        outcome = (f"{sweep.read(ERROR, sweep.position(index)):.3g}" if status == "ok"
                   else labels.words(status))
        return [sweep.number(index), outcome,
                *(labels.value_text(value, 6) for value in sweep.varied_values(index).values())]

    header = ["case", "energy error" if kind == "worst" else "status",
              *map(labels.axis_label, sweep.varied.values())]
    return _table(map(row, indices), header, kind)


def _member_tables(sweep: Sweep, summary: MemberSummary) -> tuple[str, str]:
    """The worst member of each of the worst grid points, and the points with failed members."""
    def place(index: int) -> list[str]:
        return [labels.value_text(value, 6) for value in sweep.varied_values(index).values()]

    def failures(index: int) -> list[str]:
        first, results = sweep.number(index) * sweep.members, sweep.case_results(index)
        counts = {name: results.get(f"members_{name}", 0)
                  for name in map(sweep.statuses.__getitem__, sweep.failures)}
        return [f"{first} to {first + sweep.members - 1}",
                ", ".join(f"{count:,.0f} {labels.words(name)}"
                          for name, count in counts.items() if count), *place(index)]

    axes = list(map(labels.axis_label, sweep.varied.values()))
    worst = _table(([sweep.case_number(case), f"{error:.3g}", *place(case // sweep.members)]
                    for case, error in zip(summary.worst, summary.worst_errors)),
                   ["case", "energy error", *axes], "worst")
    caption = _paragraph("Only the worst member of each grid point is listed.")
    return (caption * (sweep.size > 1) + worst,
            _table(map(failures, summary.failed), ["among cases", "status", *axes], "failed"))


def _ensemble(sweep: Sweep) -> str:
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
    return "<h3>Shares and means</h3>" + _table(rows, [
        "result", "members", "share or mean (95% interval)", "standard deviation", "minimum",
        "maximum"], "ensemble")


def _worst(sweep: Sweep, summary: Summary) -> tuple[str, dict[str, Any] | None]:
    """The tables of worst and failed cases, and the worst one's error against time."""
    html, trace = "", None
    if isinstance(summary, MemberSummary):
        (worst, failed), examples = _member_tables(sweep, summary), summary.worst
    else:
        worst = _case_table(sweep, summary.worst, "worst")
        failed = _case_table(sweep, summary.failed, "failed")
        examples = [*summary.worst, *summary.failed]
    if not sweep.study.has_ledger and (first := cases.first_ok(Selection(sweep))) is not None:
        examples = [first]
    if summary.worst:
        html += "<h3>Worst cases</h3>" + worst
        try:
            case = cases.load(sweep, summary.worst[0], None, TRACE_FRAMES, REPLAY_SECONDS,
                              lambda stored: "energy_error" in stored.series)
            if "energy_error" not in case.series:
                raise InputError("its trajectory has no energy error")
        except InputError as error:
            html += _paragraph(f"The worst case is not drawn: {error}.")
        else:
            step = -(-len(case.series["time"]) // TRACE_FRAMES)
            trace = {name: web.listed(case.series[name][::step])
                     for name in ("time", "energy_error")} | {"case": case.index}
            html += '<div class="worst-error"></div>'
    if summary.failed:
        html += "<h3>First failed cases</h3>" + failed
    for index in examples[:1]:
        command = ["rollsweep-plot", "case", sweep.file.name, f"--sweep={sweep.name}", "--case",
                   str(sweep.case_number(index))]
        html += f"<pre>{escape(shlex.join(command))}</pre>"
    return html, trace


def _texts(sweep: Sweep, most_values: int) -> str:
    """The sweeps share the room for model files as they do that for values."""
    most, study = MOST_CONFIG_CHARACTERS * most_values // MOST_VALUES, sweep.study.without_model
    cut = _paragraph("The rest is in the sweep's attribute model_text.", "notice")
    return (study.strip() and "<details><summary>Formulas, measure and threshold</summary>"
            f"<pre>{escape(study)}</pre></details>") + (
        sweep.model_text and '<details><summary>Model file</summary><pre class="model">\n'
        f"{escape(sweep.model_text[:most])}</pre>{cut * (len(sweep.model_text) > most)}</details>")


def _section(sweep: Sweep, most_values: int) -> tuple[str, dict[str, Any]]:
    summary, key = summarise(Selection(sweep)), _thinning(sweep, most_values)
    grid = " × ".join(f"{axis} ({length:,})" for axis, length in zip(sweep.axes, sweep.shape))
    counts = _table(((labels.words(status), f"{count:,}")
                     for status, count in summary.counts.items()
                     if count or status == "ok" or not sweep.study.is_own), kind="counts")
    statistics = _table(((name, f"{value:.3g}") for name, value in summary.statistics().items()),
                        kind="statistics")
    if not sweep.study.has_ledger:
        statistics = _paragraph(f"None: {no_ledger(sweep.model)}.")
    elif not summary.statistics():
        statistics = _paragraph("No case has one." if summary.counts["ok"] else "No case is ok.")
    elif sweep.study.is_reduced and "median" in summary.statistics():
        statistics += _paragraph("Quantiles are from the histogram.")
    pending = summary.counts["pending"]
    unfinished = _paragraph(f"Unfinished: {labels.counted(pending, 'case')} pending."
                            + " A grid point has results once all its members are in."
                            * sweep.study.is_reduced, "notice")
    if sweep.study.is_reduced:
        grid = " × ".join(filter(None, (grid, f"sample ({sweep.members:,}, reduced)")))
    total = labels.counted(sweep.size * sweep.members, "case")
    fixed = _table(((name, labels.value_text(value, 10)) for name, value in sweep.fixed.items()
                    if str(value) != "nan"), kind="fixed")
    units = "" if sweep.study.is_own else " (SI units, radians)"
    worst, trace = _worst(sweep, summary)
    html = f"""<section><h2>{escape(sweep.name)}</h2>
{_paragraph(f"Model {sweep.model}, {total}{grid and ': '}{grid}.")}
{unfinished if pending else ""}{_ensemble(sweep)}
<div class="row"><div><h3>Cases by status</h3>{counts}</div>
<div><h3>Energy error</h3>{statistics}</div><div class="wide histogram"></div></div>
<h3>Map</h3>{_thinning_notice(sweep, key)}
<div class="controls"></div><div class="map"></div><p class="caption explanation"></p>
{worst}
<details><summary>Fixed parameters{units}</summary>{fixed}</details>
{_texts(sweep, most_values)}</section>"""
    histogram, edges = summary.histogram()
    return html, {"name": sweep.name, **_cube(sweep, key), "trace": trace,
                  "histogram": {"counts": histogram.tolist(), "edges": edges.tolist(),
                                "zeros": summary.zeros, "counted": summary.counted,
                                "open": summary.first_bin_is_open}}


def page(file: ResultsFile, sweeps: Sequence[Sweep]) -> str:
    sections = [_section(sweep, MOST_VALUES // len(sweeps)) for sweep in sweeps]
    config = str(file.attributes["config"])
    cut = _paragraph("The rest is in the file's attribute config.", "notice")
    provenance = _table(((labels.words(name), str(file.attributes[name])[:2000])
                         for name in PROVENANCE if file.attributes.get(name)), kind="text")
    body = f"""{"".join(html for html, _ in sections)}
<h2>Config</h2><pre id="config">
{escape(config[:MOST_CONFIG_CHARACTERS])}</pre>{cut if len(config) > MOST_CONFIG_CHARACTERS else ""}
<h2>Provenance</h2>{provenance}"""
    data = {"sweeps": [data for _, data in sections],
            "normal": NORMAL, "student": web.listed(student(np.arange(1001))),
            "valueMarks": {"none": asdict(labels.NO_VALUE), "infinite": asdict(labels.INFINITE),
                           "zero": asdict(labels.ZERO), "negative": asdict(labels.NEGATIVE),
                           "always": asdict(labels.ALWAYS), "never": asdict(labels.NEVER)}}
    return web.page(f"rollsweep report: {file.path.name}", body, data,
                    [web.asset(name) for name in ("cube.js", "members.js", "map.js", "report.js")])
