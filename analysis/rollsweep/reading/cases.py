"""Picks one case and gets its trajectory, from the file or from `rollsweep replay`."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..labels import settings, words
from ..messages import InputError, listing, note, progress
from .results import OK, PENDING, REJECTIONS, SAMPLE, Array, Quantity, ResultsFile, Sweep, Value
from .selection import Selection
from .summary import summarise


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

    def capacity(self, name: str) -> int:
        return len(self.stored[name].values)

    def result(self, name: str) -> float:
        """NaN if the file lacks it."""
        return self.results.get(name, np.nan)

    @property
    def parameters(self) -> dict[str, Value]:
        """Without those that a choice switches off, or that are newer than the file."""
        return {**self.sweep.fixed, **self.sweep.varied_values(self.index)}

    def parameter(self, name: str) -> float:
        return float(self.parameters[name])

    @property
    def title(self) -> str:
        ending = "" if self.status == "ok" else f" (stopped early: {words(self.status)})"
        return f"{self.sweep.name}, case {self.index}{ending}"

    @property
    def subtitle(self) -> str:
        values = self.sweep.varied_values(self.index)
        values.pop(SAMPLE, None)
        return settings(self.sweep.varied, values)


def _first(selection: Selection, statuses: Iterable[int]) -> int | None:
    for block in selection.blocks("searching"):
        for index in block.indices()[block.having(*statuses)]:
            return int(index)
    return None


def pick(selection: Selection, index: int | None, worst: bool) -> int:
    """The case with that index, the one that is selected, or the worst of those selected."""
    sweep = selection.sweep
    if index is not None:
        if not 0 <= index < sweep.size:
            raise InputError(f"no case {index}; sweep {sweep.name} has 0 to {sweep.size - 1}")
        return index
    if selection.values and selection.size > 1 and not worst:
        raise InputError(f"{selection.size} cases match; add --worst, or --select a value of: "
                         + listing(selection.free_axes))
    for found in summarise(selection).worst:
        return found
    for statuses in (sweep.failures, [OK], [PENDING], range(len(sweep.statuses))):
        if (first := _first(selection, statuses)) is not None:
            return first
    raise AssertionError("a selection is never empty")


def find_program() -> str:
    if named := os.environ.get("ROLLSWEEP"):
        if found := shutil.which(named):
            return found
        raise InputError(f"ROLLSWEEP is {named!r}, which is not a program")
    in_checkout = Path(__file__).resolve().parents[3] / "build" / "rollsweep"
    if found := shutil.which("rollsweep") or shutil.which(str(in_checkout)):
        return found
    raise InputError("this trajectory must be recomputed, but the program rollsweep was not "
                     "found: put it on PATH or name it in ROLLSWEEP")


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
    return {name: quantity.values[rows[quantity.table]] for name, quantity in stored.items()}


def _read(sweep: Sweep, index: int, stored_in: Sweep, stored_as: int) -> Case | None:
    stored = stored_in.trajectory(stored_as)
    if stored is None or "time" not in stored:
        return None
    position = stored_in.position(stored_as)
    results = {name: float(stored_in.read(name, position)) for name in stored_in.results}
    return Case(sweep, index, stored_in.status(stored_as), results, _reached(stored), stored)


def load(sweep: Sweep, index: int, frames: int | None, replay_frames: int,
         patience: float | None = None) -> Case:
    """Uses the stored trajectory, unless there is none or it has other than `frames` frames."""
    status = sweep.status(index)
    if status in REJECTIONS:
        raise InputError(f"case {index} has no trajectory: its status is {status}")
    case = _read(sweep, index, sweep, index)
    if case is None or frames not in (None, case.capacity("time")):
        with tempfile.TemporaryDirectory(prefix="rollsweep-") as folder:
            path = Path(folder) / "replay.h5"
            _run([find_program(), "replay", str(sweep.file.path), "--sweep", sweep.name,
                  "--case", str(index), "--frames", str(frames or replay_frames), "-o", str(path)],
                 f"replaying case {index}", patience)
            (replayed,) = ResultsFile(path).sweeps.values()
            case = _read(sweep, index, replayed, 0)
    if case is None or case.series["time"].size == 0:
        raise InputError(f"case {index} has no trajectory: it stopped before its first frame")
    return case
