"""The street of a case, from its stored profiles, with as many points as its bumps need."""

import math
from dataclasses import dataclass

import numpy as np

from ...reading.cases import Case
from ...reading.variables import Array

POINTS_A_WAVE, POINTS_A_KNOT = 8, 1.5  # the fewest that show no false bumps
SMOOTH_POINTS = 60  # for what is curved at all
MOST_STORED = 200_000
AVERAGED = "finest bumps averaged away"
UNRESOLVED = "too few points for its bumps"


@dataclass(frozen=True)
class Profile:
    """The street's height is the sum of a profile along x and one along z."""

    places: Array
    heights: Array
    needed: int  # points

    @property
    def wanted(self) -> int:
        if not self.places.size or np.ptp(self.heights) == 0:
            return min(2, self.places.size)
        return min(self.places.size, max(SMOOTH_POINTS, 2 * self.needed))

    def thinned(self, count: int) -> tuple[Array, Array]:
        """What is too fine for so many points is averaged away, and not shown as other bumps."""
        size, heights = self.places.size, self.heights
        if count < min(self.needed, size):
            half = min(2 * size // count, size - 1)
            window = np.hanning(2 * half + 3)[1:-1]
            heights = np.convolve(np.pad(heights, half, "reflect"), window / window.sum(), "valid")
        kept = np.linspace(0, size - 1, count).round().astype(int)
        return self.places[kept], heights[kept]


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


def _counts(case: Case, most_cells: int) -> list[int]:
    wanted = [profile.wanted for profile in profiles(case)]
    fewer = min(*wanted, math.isqrt(most_cells))
    return [min(count, most_cells // max(fewer, 1)) for count in wanted]


def surface(case: Case, most_cells: int) -> tuple[Array, Array, Array]:
    """x, z and the height, which is shaped (z, x)."""
    (x, along_x), (z, along_z) = (
        profile.thinned(count) for profile, count in zip(profiles(case), _counts(case, most_cells)))
    return x, z, along_x + along_z[:, None]


def caveat(case: Case, most_cells: int) -> str:
    """What such a surface fails to show, if anything."""
    each = profiles(case)
    if any(profile.places.size < profile.needed for profile in each):
        return UNRESOLVED
    return AVERAGED * any(2 < count < profile.needed
                          for profile, count in zip(each, _counts(case, most_cells)))
