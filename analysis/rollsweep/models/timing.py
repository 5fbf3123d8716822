"""How many frames a motion needs, and what the clock of an animation shows."""

import math
from dataclasses import dataclass

import numpy as np

from ..reading.cases import Case
from ..reading.variables import Array

# Between two pictures. A square seems to turn backwards from 45° on, two opposite octants at 60°.
MOST_TURN = math.pi / 6
UNITS = ((7200, 3600, "h"), (1, 1, "s"), (1e-3, 1e-3, "ms"), (1e-6, 1e-6, "µs"), (0, 1e-9, "ns"))


@dataclass(frozen=True)
class Pace:
    """Of the fastest thing that turns or swings in a case."""

    what: str
    rate: float  # rad/s
    seconds: float  # that the frames would span if the case reached them all
    frames: int

    @classmethod
    def of(cls, case: Case, rates: dict[str, float]) -> "Pace":
        what = max(rates, key=lambda name: rates[name])
        seconds = case.parameter("duration") - float(case.series["time"][0])
        return cls(what, rates[what], seconds, case.capacity("time"))

    def needed(self, stride: int = 1) -> int:
        """The frames that are enough if only every `stride`th is seen."""
        return math.ceil(stride * self.rate * self.seconds / MOST_TURN) + 1

    @property
    def stride(self) -> int:
        """How many frames may pass from one picture to the next."""
        return max(1, (self.frames - 1) // max(1, self.needed() - 1))

    def caveat(self, stride: int = 1) -> str:
        if self.frames >= self.needed(stride):
            return ""
        seen = f", of which a screen shows one in {stride}," * (stride > 1)
        return (f"{self.frames} frames{seen} are too few for {self.what}, which may seem slower or "
                f"reversed; it takes --frames {self.needed(stride)}")


def fastest(speeds: Array) -> float:
    return float(np.abs(speeds[np.isfinite(speeds)]).max(initial=0))


def shaking_rate(case: Case, amplitude: str) -> float:
    """For a record, that of the cosine which is as steep for its size."""
    given = case.parameters
    if not given.get(amplitude) or float(given.get("shake_duration", np.inf)) <= (
            case.series["time"][0]):
        return 0
    if (record := case.curves.get("shake_curve")) is None:
        return float(given.get("shake_omega", 0))
    size = np.std(record.y)
    return float(np.std(np.diff(record.y) / np.diff(record.x)) / size) if size else 0


def clock(case: Case) -> list[str]:
    """The time of each frame, with two digits of the step between frames."""
    time = case.series["time"]
    end = time[-1] or case.parameter("duration")
    size, unit = next((size, unit) for least, size, unit in UNITS if end >= 0.999 * least)
    step = time[1] - time[0] if time.size > 1 else 0
    digits = max(0, 1 - math.floor(math.log10(step / size) + 1e-9)) if step > 0 else 2
    return [f"{value:.{digits}f} {unit}" for value in time / size]
