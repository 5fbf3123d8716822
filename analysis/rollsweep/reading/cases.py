"""Picks one case and gets its trajectory, from the file or from `rollsweep replay`."""

from __future__ import annotations

import numbers
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, SupportsInt

import numpy as np

from ..labels import settings, words
from ..messages import InputError, choose, listing, note, progress
from ..program import find_program
from .absent import no_ledger
from .results import ResultsFile
from .selection import Selection
from .study import SAMPLE, THRESHOLD
from .summary import summarise
from .sweep import Sweep
from .variables import OK, PENDING, REJECTIONS, Array, Curve, Quantity, Value, Variable


@dataclass
class Case:
    """`series` holds the trajectory's quantities, without the rows that the case never reached.
    `stored` has them with all the rows that the file has room for."""

    sweep: Sweep
    index: int
    status: str
    results: dict[str, float]
    series: dict[str, Array]
    stored: dict[str, Quantity]
    parameters: dict[str, Value]  # of the run that the trajectory is of
    curves: dict[str, Curve]  # by the parameter that names one

    def capacity(self, name: str) -> int:
        return len(self.stored[name].values)

    def result(self, name: str) -> float:
        """NaN if the file lacks it."""
        return self.results.get(name, np.nan)

    def parameter(self, name: str) -> float:
        if name not in self.parameters:
            raise InputError(f"the file does not hold {name} of case {self.index}, which only "
                             "rollsweep replay gives")
        return float(self.parameters[name])

    @property
    def title(self) -> str:
        ending = "" if self.status == "ok" else f" (stopped early: {words(self.status)})"
        return f"{self.sweep.name}, case {self.index}{ending}"

    @property
    def subtitle(self) -> str:
        values = self.sweep.varied_values(self.index // self.sweep.members)
        values.pop(SAMPLE, None)
        variables = dict(self.sweep.varied)
        for name in self.sweep.study.sampled:
            if name in self.parameters:  # the file does not have its unit
                variables[name], values[name] = Variable(name, "1", name), self.parameters[name]
        if (search := self.sweep.study.search) and search.vary in self.parameters:
            variables[search.vary] = replace(self.sweep.variable(THRESHOLD), name=search.vary)
            values[search.vary] = self.parameters[search.vary]
        return settings(variables, values)

    @property
    def starts_late(self) -> bool:
        """Then the frames and the logs leave out a time that the results cover."""
        return bool(self.series["time"][0] > 0)


def _first(selection: Selection, statuses: Iterable[int]) -> int | None:
    for block in selection.blocks("searching"):
        for index in block.indices()[block.having(*statuses)]:
            return int(index) * block.sweep.members
    return None


def _numbered(sweep: Sweep, number: int) -> int:
    if sweep.file.sweeps[sweep.name] is not sweep:
        for block in Selection(sweep).blocks("searching"):
            for index in block.indices()[block.numbers() == number // sweep.members]:
                return int(index) * sweep.members + number % sweep.members
        raise InputError(f"this Dataset does not hold case {number} of its file")
    if not 0 <= number < (count := sweep.size * sweep.members):
        raise InputError(f"no case {number}; sweep {sweep.name} has 0 to {count - 1}")
    return number


def pick_member(selection: Selection, text: str) -> int:
    """In a reduced sweep, the case that has this `sample` at the selected grid point."""
    members = selection.sweep.members
    if not (text.isdecimal() and int(text) < members):
        raise InputError(f"{SAMPLE} has no value {text!r}; choose from 0 to {members - 1}")
    if selection.size > 1:
        raise InputError(f"{selection.size} cases match, and a reduced sweep does not store their "
                         f"errors; --select a value of: {listing(selection.free_axes)}")
    return (_first(selection, range(len(selection.sweep.statuses))) or 0) + int(text)


def _member_status(sweep: Sweep, index: int) -> str | None:
    """That of a point's members, if they all have the same."""
    status = sweep.status(index)
    if not sweep.study.is_reduced or (count := f"members_{status}") not in sweep.results:
        return status
    return status if sweep.read(count, sweep.position(index)) == sweep.members else None


def first_ok(selection: Selection) -> int | None:
    """A reduced sweep does not say which members are ok, so a point where all are comes first."""
    sweep = selection.sweep
    for block in selection.blocks("searching") if sweep.study.is_reduced else ():
        for index in block.indices()[block.chosen & (block.members()[..., OK] == sweep.members)]:
            return int(index) * sweep.members
    return _first(selection, [OK])


def pick(selection: Selection, number: int | None, worst: bool) -> int:
    """The index of the case with that number, of the one selected, or of the worst selected.
    Without energy errors, the first that is ok stands in for the worst."""
    sweep = selection.sweep
    if number is not None:
        return _numbered(sweep, number)
    if not sweep.study.has_ledger:
        if worst:
            raise InputError(f"--worst cannot be used: {no_ledger(sweep.model)}; without it, the "
                             "first ok case is taken")
        if (first := first_ok(selection)) is not None:
            return first
    elif selection.values and (count := selection.size * sweep.members) > 1 and not worst:
        raise InputError(f"{count} cases match; add --worst, or --select a value of: "
                         + listing(selection.free_axes + [SAMPLE] * (sweep.members > 1)))
    summary = summarise(selection)
    for found in summary.worst:
        return found
    if sweep.study.is_reduced and summary.failed:
        for index in summary.failed:
            if _member_status(sweep, index):
                return index * sweep.members
        raise InputError("no case is ok, and a reduced sweep does not list those that failed; "
                         "rollsweep status names one for --case")
    for statuses in (sweep.failures, [OK], [PENDING], range(len(sweep.statuses))):
        if (first := _first(selection, statuses)) is not None:
            return first
    raise AssertionError("a selection is never empty")


def _run(command: list[str], task: str, patience: float | None) -> None:
    started = time.monotonic()
    try:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                   stderr=subprocess.PIPE, text=True, errors="replace")
    except OSError as error:
        raise InputError(f"cannot run {command[0]}: {error.strerror}") from error
    with process, progress(task, None, "") as bar:
        try:
            while True:
                try:
                    said = process.communicate(timeout=0.5)[1].strip().splitlines()
                    break
                except subprocess.TimeoutExpired:
                    bar.update()
                    if patience and time.monotonic() - started > patience:
                        raise InputError(f"{task} takes over {patience:g} s") from None
        finally:
            process.kill()
    said = [line.removeprefix("rollsweep: ") for line in said]
    if process.returncode != 0:
        raise InputError(f"{task} failed: {said[-1] if said else f'status {process.returncode}'}")
    for line in said:
        if "warning" in line.lower():
            note(line)


def _reached(stored: dict[str, Quantity]) -> dict[str, Array]:
    """A frame was reached if it has a time, and a row of another table if it has any value."""
    rows: dict[str, Array] = {}
    for quantity in stored.values():
        filled = np.isfinite(quantity.values).any(axis=tuple(range(1, quantity.values.ndim)))
        rows[quantity.table] = rows.get(quantity.table, False) | filled
    rows[stored["time"].table] = np.isfinite(stored["time"].values)
    # Leading rows are taken as a view, since a copy would double a long trajectory's memory.
    keys: dict[str, Any] = {table: slice(filled.sum()) if filled[:filled.sum()].all() else filled
                            for table, filled in rows.items()}
    return {name: quantity.values[keys[quantity.table]] for name, quantity in stored.items()}


def _read(sweep: Sweep, index: int, stored_in: Sweep, stored_as: int) -> Case | None:
    stored = stored_in.trajectory(stored_as)
    if stored is None or "time" not in stored:
        return None
    point = stored_as // stored_in.members
    results = {} if stored_in.study.is_reduced else stored_in.case_results(point)
    parameters = sweep.parameters(index // sweep.members) | stored_in.parameters(point)
    curves = {key: stored_in.curve(name) for key, name in parameters.items()
              if isinstance(name, str) and name in stored_in.study.curves}
    return Case(sweep, index, _member_status(stored_in, point) or "unknown", results,
                _reached(stored), stored, parameters, curves)


def _require_start(number: int, status: str | None) -> None:
    if status in REJECTIONS:
        raise InputError(f"case {number} has no trajectory: its status is {status}")


def _replay(sweep: Sweep, index: int, frames: int | None, patience: float | None,
            rows: Mapping[str, int] | None = None) -> Case | None:
    program = find_program("this trajectory must be recomputed")
    with tempfile.TemporaryDirectory(prefix="rollsweep-") as folder:
        path = Path(folder) / "replay.h5"
        _run([program, "replay", str(sweep.file.path), f"--sweep={sweep.name}", "--case",
              str(index), *(["--frames", str(frames)] if frames else []),
              *(f"--rows={key}={count}" for key, count in (rows or {}).items()), "-o", str(path)],
             f"replaying case {index}", patience)
        (replayed,) = ResultsFile(path).sweeps.values()
        _require_start(index, replayed.status(0))
        return _read(sweep, index, replayed, 0)


def load(sweep: Sweep, index: int, frames: int | None, replay_frames: int | None,
         patience: float | None = None, suffices: Callable[[Case], bool] = bool) -> Case:
    """Uses the stored trajectory, unless there is none, it has other than `frames` frames, or what
    was kept of it does not suffice. Without any number of frames, a replay has the file's.
    A case whose results were trimmed or reduced is replayed for them, if that can be done."""
    point, member = divmod(index, sweep.members)
    if (status := _member_status(sweep, point)) in REJECTIONS:
        _require_start(sweep.case_number(index), status)
    sweep, point = sweep.as_stored(point)
    index = point * sweep.members + member
    case = _read(sweep, index, sweep, index)
    if case is None or frames not in (None, case.capacity("time")):
        case = _replay(sweep, index, frames or replay_frames, patience)
    elif (lacking := sweep.study.drops_quantities and not suffices(case)) or (
            sweep.study.is_reduced or sweep.study.kept is not None):
        can_stand_in = case.status != "unknown"
        try:
            case = _replay(sweep, index, (frames or replay_frames) if lacking else None, patience)
        except InputError as error:
            if not can_stand_in:
                raise
            note(f"warning: using only the {'quantities' if lacking else 'results'} that the file "
                 f"holds: {error}")
    if case is None or case.series["time"].size == 0:
        raise InputError(f"case {index} has no trajectory: it stopped before its first frame")
    return case


def refine(case: Case, rows: Mapping[str, int]) -> Case:
    """The case with more rows in some tables, by their keys in a config; as it is, with a warning,
    if it cannot be replayed."""
    try:
        return _replay(case.sweep, case.index, case.capacity("time"), None, rows) or case
    except InputError as error:
        note(f"warning: the picture needs more {words(', '.join(rows))} than the file has: {error}")
        return case


def reframe(case: Case, frames: int) -> Case:
    """The case with so many frames; as it is, with a warning, if it cannot be replayed."""
    try:
        return _replay(case.sweep, case.index, frames, None) or case
    except InputError as error:
        note(f"warning: the animation needs more frames than the file has: {error}")
        return case


def _whole(what: str, value: Any) -> int | None:
    """xarray gives an index, as from argmax, as an array without dimensions."""
    if getattr(value, "shape", None) == ():
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, (numbers.Integral, type(None))):
        told = "an array" if getattr(value, "shape", None) else repr(value)
        raise InputError(f"{what} must be a whole number, not {told}")
    return None if value is None else int(value)


def load_whole(file: ResultsFile, name: str | None, number: SupportsInt | None,
               frames: int | None) -> Case:
    """With every quantity that the model has for it."""
    index, frames = _whole("case", number), _whole("frames", frames)
    if frames is not None and frames < 2:
        raise InputError(f"frames must be at least 2, not {frames}")
    if name is None and len(file.sweeps) > 1:
        raise InputError(f"{file.name} has several sweeps; give --sweep with one of: "
                         + listing(list(file.sweeps)))
    sweep = file.sweeps[choose(name or next(iter(file.sweeps)), file.sweeps, "sweep")]
    return load(sweep, pick(Selection(sweep), index, False), frames, None,
                suffices=lambda _: False)
