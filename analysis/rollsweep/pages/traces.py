"""Quantities of one case against time, for the report. None is drawn as an alias: a case is
replayed with several frames to each of its steps, and what a plot cannot resolve becomes a band."""

from __future__ import annotations

import numpy as np

from .. import labels
from ..messages import InputError
from ..reading import cases
from ..reading.sweep import Sweep
from ..reading.variables import Array
from .columns import Data, column

FEWEST_FRAMES, MOST_FRAMES = 500, 200_000
FRAMES_A_STEP = 4
FEWEST_BINS, MOST_BINS = 100, 1000
BYTES_A_BIN = 12
MOST_PLOTS = 36
REPLAY_SECONDS = 10
ERROR = "energy_error"


def _frames_needed(steps: float) -> int:
    return int(np.clip(FRAMES_A_STEP * np.nan_to_num(steps), FEWEST_FRAMES, MOST_FRAMES))


def _resolved(sweep: Sweep, index: int, only_error: bool) -> tuple[cases.Case, str]:
    """The case, and a warning if its frames may be too few."""
    steps = sweep.case_results(index // sweep.members).get("steps", np.nan)
    case = cases.load(sweep, index, None, _frames_needed(steps), REPLAY_SECONDS,
                      lambda stored: only_error and ERROR in stored.series)
    reason, steps = "", case.result("steps")
    # A case that ends early reaches only some of its frames.
    wanted = _frames_needed(steps * case.capacity("time") / len(case.series["time"]))
    if len(case.series["time"]) < FRAMES_A_STEP * steps and case.capacity("time") < wanted:
        try:
            case = cases.load(sweep, index, wanted, None, REPLAY_SECONDS)
        except InputError as error:
            reason = f" ({error})"
    frames = len(case.series["time"])
    return case, (f"Only {frames:,} frames show {steps:,.0f} steps{reason}, so fast motion may "
                  "look slower than it is." if frames < steps else "")


def _curve(name: str, values: Array, starts: Array) -> Data:
    if starts.size == values.size:
        return {"name": name, "low": column(values, True)}
    return {"name": name, "low": column(np.fmin.reduceat(values, starts), True),
            "high": column(np.fmax.reduceat(values, starts), True)}


def traces(sweep: Sweep, index: int, room: int, only_error: bool) -> Data:
    """Raises InputError if the case cannot be drawn."""
    if room < FEWEST_BINS * BYTES_A_BIN * MOST_PLOTS:  # which also spares very many replays
        raise InputError("the page has no room for it")
    case, warning = _resolved(sweep, index, only_error)
    time = case.series["time"]
    names = [name for name, quantity in case.stored.items()
             if name != "time" and quantity.table == case.stored["time"].table
             and quantity.values.ndim <= 2 and np.isfinite(case.series[name]).any()
             and (name == ERROR or not only_error)]
    if not names:
        raise InputError(f"its trajectory has no {'energy error' if only_error else 'quantity'}")
    names = sorted(names, key=lambda name: (name not in sweep.study.states,
                                            -case.series[name].ndim, name == ERROR))
    if len(names) > MOST_PLOTS:
        warning += f" Only {MOST_PLOTS} of {len(names)} quantities are drawn."
    series = {name: case.series[name].reshape(time.size, -1).T for name in names[:MOST_PLOTS]}
    bins = int(np.clip(room // BYTES_A_BIN // (1 + sum(map(len, series.values()))),
                       FEWEST_BINS, MOST_BINS))
    starts = np.arange(0, time.size, 1 if time.size <= 2 * bins else -(-time.size // bins))
    return {
        "case": str(case.index), "warning": warning.strip(), "frames": time.size,
        "time": column((time[starts] + np.maximum.reduceat(time, starts)) / 2, True),
        "plots": [{"name": name, "label": labels.axis_label(case.stored[name].variable), "curves": [
            _curve(str(part), values, starts) for part, values in zip(
                next(iter(case.stored[name].parts.values()), range(len(parts))), parts)]}
            for name, parts in series.items()]}
