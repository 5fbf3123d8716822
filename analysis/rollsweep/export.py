"""Results as a tidy table, one row a case, or a grid point of a reduced sweep."""

from collections.abc import Sequence
from typing import TextIO

import numpy as np

from .reading.absent import choose_stored
from .reading.selection import Block, Selection
from .reading.sweep import Sweep
from .reading.variables import MOMENTS, Array

ROWS_AT_ONCE = 1 << 14
SWEEP = " sweep"  # the first column; a parameter may be called sweep too


def _field(text: str) -> str:
    """Only names and labels that were added to a Dataset can need this."""
    if text.startswith(("=", "+", "-", "@")):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',"\r\n') else text


def _texts(values: Array) -> list[str]:
    """Numbers have the digits that give back their bits. No value is an empty field."""
    if values.dtype.kind == "U":
        fields = {text: _field(text) for text in set(values.tolist())}
        return [fields[text] for text in values.tolist()]
    if values.dtype.kind != "f":
        return list(map(str, values.tolist()))
    return ["" if text == "nan" else text.removesuffix(".0") for text in map(repr, values.tolist())]


def _column(block: Block, name: str) -> list[str]:
    sweep, rows = block.sweep, int(block.chosen.sum())
    if name == SWEEP:
        return [sweep.name] * rows  # no name that a config allows needs quoting, or is a formula
    if name == "case":
        return _texts(block.numbers()[block.chosen] * sweep.members)
    if name == "status":
        return _texts(np.array(sweep.statuses)[block.status[block.chosen]])
    if name in sweep.varied or name in sweep.results:
        return _texts(block.values(name)[block.chosen])
    if sweep.study.search and name == sweep.study.search.vary:
        return _texts(sweep.searched_values(block.key)[block.chosen])
    return _texts(np.array([sweep.fixed.get(name, "")])) * rows


def columns_of(sweeps: Sequence[Sweep], results: Sequence[str]) -> list[str]:
    """A result of a reduced sweep's members stands for all that is stored of it."""
    known: dict[str, list[str]] = {}
    for sweep in sweeps:
        own = {name: [name] for name in sweep.results}
        own |= {name: list(shares.columns.values()) for name, shares in sweep.shares.items()}
        for name in sweep.pooled:
            parts = own.get(f"{name}_share") or [f"{name}_{part}" for part in MOMENTS]
            own[name] = [*own.get(name, ()), f"{name}_count", *parts]
        for name, columns in own.items():
            known.setdefault(name, []).extend(columns)
    sources = [(sweep.model, sweep.study) for sweep in sweeps]
    return [column for name in results
            for column in known[choose_stored(name, known, "result", sources)]]


def write_csv(selections: Sequence[Selection], results: Sequence[str], stream: TextIO) -> None:
    """A parameter has a column if it varies within a sweep or differs between two. A file
    leaves out a parameter that is unset or switched off, and that is a difference too."""
    sweeps = [selection.sweep for selection in selections]
    parameters = [name for sweep in sweeps for name in sweep.varied]
    parameters += [sweep.study.search.vary for sweep in sweeps
                   if sweep.study.search and not sweep.study.is_reduced]
    parameters += [name for sweep in sweeps for name, value in sweep.fixed.items()
                   if any(str(other.fixed.get(name)) != str(value) for other in sweeps
                          if other.model == sweep.model)]
    results = results or [name for sweep in sweeps for name in sweep.results]
    columns = list(dict.fromkeys([SWEEP, "case", *parameters, "status", *results]))
    headers = {SWEEP: "sweep", "sweep": "sweep (value)"}
    stream.write(",".join(_field(headers.get(name, name)) for name in columns) + "\n")
    for selection in selections:
        for block in selection.blocks(f"exporting {selection.sweep.name}", ROWS_AT_ONCE):
            rows = zip(*(_column(block, name) for name in columns))
            stream.writelines(",".join(row) + "\n" for row in rows)
