"""Quantities of the stored trajectories of many cases, read in blocks of bounded size."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..labels import counted, words
from ..messages import InputError, choose, listing, progress
from . import hdf5
from .selection import Selection
from .sweep import Sweep
from .variables import MASKED, OK, Array, Variable

BLOCK_POINTS = 1 << 18
STORE_ALL = "`trajectories: {cases: all}` in the config stores them all"


@dataclass(frozen=True)
class Column:
    """A scalar quantity or a part of a vector. `clock` is the dataset with its rows' times."""

    variable: Variable
    dataset: str
    part: int | None
    clock: str

    @property
    def table(self) -> str:
        return "frame" if self.clock == "time" else "impact"

    def read(self, group: Any, rows: slice, entries: slice) -> Array:
        values = hdf5.read(group[self.dataset], (rows, entries))
        return values if self.part is None else values[..., self.part]


def from_time(time: Array, start: float) -> Array:
    return np.asarray(time >= start - 1e-12 * start)  # a frame at `start` may round down


def _part(variable: Variable, label: str) -> Variable:
    """A vector of lengths and angles has a unit for each."""
    units = variable.units.split(", ")[-1 if label.endswith("angle") else 0]
    return replace(variable, name=f"{variable.name}.{label}", units=units)


def _columns(group: Any) -> dict[str, Column]:
    tables = {name: hdf5.dimension_of(item, 1)[0] for name, item in group.items() if item.ndim > 1}
    clocks = {table: name for name, table in tables.items() if name.endswith("_time")}
    clocks |= {tables["time"]: "time"} if "time" in tables else {}
    found = []
    for name, table in tables.items():
        if table in clocks and group[name].ndim == 2:
            found.append(Column(hdf5.variable_of(group, name), name, None, clocks[table]))
        elif table in clocks:
            labels = hdf5.read(hdf5.dimension_of(group[name], 2)[1])
            found += [Column(_part(hdf5.variable_of(group, name), str(label)), name, part,
                             clocks[table]) for part, label in enumerate(labels)]
    return {column.variable.name: column for column in found}


def stores(sweep: Sweep, quantity: str) -> bool:
    with sweep.file.opened() as file:
        group = file[sweep.name].get("trajectories")
        return group is not None and quantity in _columns(group)


class Trajectories:
    """The stored trajectories of the selected cases, in the order of the file.

    `rows` are their places there, `numbers` their indices and `status` their statuses. `values`
    has the parameters and results that `names` asks for."""

    def __init__(self, selection: Selection, names: Sequence[str]) -> None:
        self.sweep = sweep = selection.sweep
        with sweep.file.opened() as file:
            if "trajectories" not in file[sweep.name]:
                raise InputError(f"sweep {sweep.name} has no trajectories; {STORE_ALL}")
            group = file[sweep.name]["trajectories"]
            self.columns, stored = _columns(group), hdf5.read(group["case"])
        self.selected = 0
        points, found = stored // sweep.members, []
        for block in selection.blocks("searching"):
            chosen = block.chosen & ~np.array([name == MASKED for name in sweep.statuses])[
                block.status]
            self.selected += int(chosen.sum()) * sweep.members
            numbers = block.numbers()[chosen]
            rows = np.flatnonzero(np.isin(points, numbers))
            order = np.argsort(numbers)
            at = order[np.searchsorted(numbers, points[rows], sorter=order)]
            found.append([rows, block.status[chosen][at],
                          *(block.values(name)[chosen][at] for name in names)])
        every, status, *values = map(np.concatenate, zip(*found))
        self.rows, order = np.unique(every, return_index=True)
        if not self.rows.size:
            raise InputError(f"no selected case has a stored trajectory; {STORE_ALL}")
        self.numbers, self.status = stored[self.rows], status[order]
        self.values = {name: column[order] for name, column in zip(names, values)}
        self._stopped = np.zeros(self.rows.size, bool)
        if sweep.study.is_reduced and "time" in self.columns:  # a member has no status
            self._stopped = (self.status == OK) & np.isnan(self.entry("time", -1))
        self.ok = (self.status == OK) & ~self._stopped

    def column(self, name: str) -> Column:
        name = "time" if name == "t" and name not in self.columns else name
        if name in self.columns:
            return self.columns[name]
        if parts := [key for key, column in self.columns.items() if column.dataset == name]:
            raise InputError(f"{name} is a vector; choose from: {listing(parts)}")
        if name in self.sweep.results or name in self.sweep.varied:
            raise InputError(f"{name} has one value a case, which the command map shows; the "
                             f"trajectories have: {listing(list(self.columns))}")
        try:
            return self.columns[choose(name, self.columns, "stored quantity")]
        except InputError as error:
            dropped = "; `keep` under `trajectories` in the config dropped the others"
            raise InputError(f"{error}{dropped * self.sweep.study.drops_quantities}") from None

    def entry(self, dataset: str, place: int) -> Array:
        """One entry of a scalar quantity, for each case. NaN if the table is too short."""
        with self.sweep.file.opened() as file:
            item = file[self.sweep.name]["trajectories"][dataset]
            if not -item.shape[1] <= place < item.shape[1]:
                return np.full(self.rows.size, np.nan)
            return np.asarray(hdf5.read(item, (slice(None), place % item.shape[1]))[self.rows])

    @property
    def left_out(self) -> str:
        """Such as "2 pending, 1 step limit"."""
        counts = Counter("stopped early" if stopped else words(self.sweep.statuses[status])
                         for status, stopped in zip(self.status[~self.ok], self._stopped[~self.ok]))
        return ", ".join(f"{count:,} {name}" for name, count in counts.items())

    @property
    def shortfall(self) -> str:
        return (f"only {self.rows.size:,} of {counted(self.selected, 'case')} "
                f"{'has' if self.rows.size == 1 else 'have'} a stored trajectory"
                if self.rows.size < self.selected else "")

    def windows(self, columns: Sequence[Column],
                overlap: int = 0) -> Iterator[tuple[Array, list[Array]]]:
        """Some ok cases, as places in `rows`, and a stretch of their time and of each column,
        shaped (case, entry). The columns are of one table."""
        places = np.flatnonzero(self.ok)
        rows, clock = self.rows[places], self.columns[columns[0].clock]
        with self.sweep.file.opened() as file, progress("reading", rows.size, "cases") as bar:
            group = file[self.sweep.name]["trajectories"]
            length = group[clock.dataset].shape[1]
            step, done = math.ceil(BLOCK_POINTS / max(length, 1)), 0
            while done < rows.size:
                stop = int(np.searchsorted(rows, rows[done] + step))
                window, wanted = slice(rows[done], rows[stop - 1] + 1), rows[done:stop] - rows[done]
                for at in range(0, length - overlap, BLOCK_POINTS):
                    entries = slice(at, at + BLOCK_POINTS + overlap)
                    yield places[done:stop], [column.read(group, window, entries)[wanted]
                                              for column in (clock, *columns)]
                bar.update(stop - done)
                done = stop

    def blocks(self, columns: Sequence[Column], start: float) -> Iterator[list[Array]]:
        """The points from the time `start` on: each one's case, and its value in each column."""
        for places, (time, *values) in self.windows(columns):
            late = from_time(time, start)
            yield [places[np.nonzero(late)[0]], *(part[late] for part in values)]
