"""The street of a case, from its stored profiles, with as many points as its bumps need."""

import math
from dataclasses import dataclass

import numpy as np

from ...reading.cases import Case
from ...reading.variables import Array

POINTS_A_WAVE, POINTS_A_KNOT = 8, 1.5  # the fewest that show no false bumps
SMOOTH_POINTS = 60  # for what is curved at all
MOST_STORED = 200_000
MOST_ALONG = 1000  # points of a surface in one direction; pixels would alias more
WINDOW = 6  # in drawn points, the longest wave that averaging removes altogether
AVERAGED = "finest bumps averaged away"
UNRESOLVED = "too few points for its bumps"


@dataclass(frozen=True)
class Profile:
    """The street's height is the sum of a profile along x and one along z."""

    places: Array
    heights: Array
    needed: int  # points

    def wanted(self, width: float) -> float:
        """The points within a view of that width."""
        if not self.places.size or np.ptp(self.heights) == 0:
            return min(2, self.places.size)
        share = self.share(width)
        return min(share * self.places.size, max(SMOOTH_POINTS, 2 * share * self.needed))

    def thinned(self, count: int) -> tuple[Array, Array]:
        """What is too fine for so many points is averaged away, and not shown as other bumps."""
        size, heights = self.places.size, self.heights
        if count >= size:
            return self.places, heights
        if 2 < count < self.needed and size > 4:
            heights = _averaged(heights, min(WINDOW * size // count, (size - 1) // 4))
        at = np.linspace(0, size - 1, count)
        return np.interp(at, np.arange(size), self.places), _between(heights, at)

    def share(self, width: float) -> float:
        """How much of it a view of that width holds."""
        return min(1, width / float(np.ptp(self.places))) if self.places.size > 1 else 1


def _averaged(heights: Array, half: int) -> Array:
    """Near the ends a part of the window would let bumps through, so a parabola goes on there."""
    window = np.hanning(2 * half + 1)
    inner = np.convolve(heights, window / window.sum(), "valid")

    def before(averages: Array, true: Array) -> Array:
        first, second, third = averages[[0, half, 2 * half]]
        at = np.arange(-half, 0) / half
        curve = first + at * (second - first) + at * (at - 1) / 2 * (first - 2 * second + third)
        return np.asarray(curve.clip(true[:2 * half].min(), true[:2 * half].max()))

    return np.concatenate([before(inner, heights), inner, before(inner[::-1], heights[::-1])[::-1]])


def _between(heights: Array, at: Array) -> Array:
    """By cubics. Taking the nearest points would space them unevenly, which looks like bumps."""
    order = min(4, heights.size)
    first = (at.astype(int) - 1).clip(0, heights.size - order)
    return np.asarray(sum(
        heights[first + n] * math.prod((at - first - m) / (n - m) for m in range(order) if m != n)
        for n in range(order)))


def _needed(case: Case, axis: str) -> int:
    places, given = case.series[f"street_{axis}"], case.parameters
    if not places.size:
        return 0
    wavenumber = (float(given.get("street_frequency", 0)) * float(given.get("street_harmonics", 0))
                  * (given.get("street_amplitude") != 0))
    needed = POINTS_A_WAVE * wavenumber * np.ptp(places) / (2 * math.pi)
    if axis == "x" and (curve := case.curves.get("street_curve")):
        spacing = np.quantile(np.diff(curve.x), 0.1)
        needed = max(needed, POINTS_A_KNOT * np.ptp(places) / spacing)
    return math.ceil(float(needed))


def profiles(case: Case) -> list[Profile]:
    return [Profile(case.series[f"street_{axis}"], case.series[f"street_profile_{axis}"],
                    _needed(case, axis)) for axis in "xz"]


def rows_wanted(case: Case) -> dict[str, int]:
    needed = max(profile.needed for profile in profiles(case))
    stored = case.series["street_x"].size
    coarse = 0 < stored < min(needed, MOST_STORED)
    return {"street_points": min(2 * needed, MOST_STORED)} if coarse else {}


def _counts(case: Case, most_cells: int, width: float) -> list[int]:
    """The points along each whole profile, so that a view of that width has no more cells."""
    each = profiles(case)
    wanted = [profile.wanted(width) for profile in each]
    fewer = min(*wanted, math.isqrt(most_cells))
    return [round(min(count, MOST_ALONG, most_cells / max(fewer, 1)) / profile.share(width))
            for profile, count in zip(each, wanted)]


def drawn(case: Case, most_cells: int, width: float = math.inf) -> list[tuple[Array, Array]]:
    """The places and heights of both profiles, for views of that width."""
    return [profile.thinned(count)
            for profile, count in zip(profiles(case), _counts(case, most_cells, width))]


def surface(case: Case, most_cells: int) -> tuple[Array, Array, Array]:
    """x, z and the height, which is shaped (z, x)."""
    (x, along_x), (z, along_z) = drawn(case, most_cells)
    return x, z, along_x + along_z[:, None]


def caveat(case: Case, most_cells: int, width: float = math.inf) -> str:
    """What such a surface fails to show, if anything."""
    each = profiles(case)
    if any(profile.places.size < profile.needed for profile in each):
        return UNRESOLVED
    return AVERAGED * any(2 < count < profile.needed and np.ptp(profile.heights) > 0
                          for profile, count in zip(each, _counts(case, most_cells, width)))
