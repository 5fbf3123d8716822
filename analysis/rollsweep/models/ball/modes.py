"""When a free ball rolls, slides, flies and bounces."""

import numpy as np

from ...labels import PALETTE
from ...reading.cases import Case
from ...reading.variables import Array

NAMES = ("rolls", "slides", "flies")  # by the value of `mode`
COLOURS = (PALETTE[2], PALETTE[4], PALETTE[5])
FLIES = NAMES.index("flies")
QUANTITIES = ("mode", "clearance", "slip", "impact_time", "impact_x", "impact_z", "impact_impulse")


def is_free(case: Case) -> bool:
    """A glued case has these quantities too, if its sweep holds free ones."""
    return (case.parameters.get("contact") == "free"
            and all(name in case.series for name in QUANTITIES))


def spans(case: Case, mode: int) -> list[tuple[float, float]]:
    """The start and length of each stretch of frames in a mode. It ends halfway to the next."""
    time = case.series["time"]
    edges = np.concatenate([time[:1], (time[:-1] + time[1:]) / 2, time[-1:]])
    changes = edges[np.flatnonzero(np.diff(case.series["mode"] == mode, prepend=0, append=0))]
    return [(start, end - start) for start, end in changes.reshape(-1, 2)]


def shares(case: Case) -> Array:
    """Of the time, by mode. They come from the results, and so count what the frames miss."""
    slides, flies = case.result("slip_fraction"), case.result("flight_fraction")
    return np.array([1 - slides - flies, slides, flies]).clip(0, 1)


def bounce_points(case: Case) -> Array:
    """Where the logged bounces hit the street, shaped (bounce, xyz)."""
    series = case.series
    if not series["street_x"].size:
        return np.column_stack([series["impact_x"], series["impact_x"] * np.nan,
                                series["impact_z"]])
    height = sum(np.interp(series[f"impact_{c}"], series[f"street_{c}"],
                           series[f"street_profile_{c}"]) for c in "xz")
    return np.column_stack([series["impact_x"], height, series["impact_z"]])


def log_note(case: Case) -> str:
    """Empty unless there were more bounces than the log holds."""
    logged = case.series["impact_time"].size
    if case.starts_late:
        full = logged == case.capacity("impact_time") and case.result("bounces") > logged
        return f"the log is full after {logged:,} bounces" if full else ""
    if case.result("bounces") > logged:
        return f"the log holds the first {logged:,} of {case.result('bounces'):,.0f} bounces"
    return ""
