"""What the package knows of a model beyond what a results file says."""

from __future__ import annotations

import abc
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..labels import INFINITE, NO_VALUE, Mark
from ..reading.cases import Case
from ..reading.study import FAILED_AT, THRESHOLD
from ..reading.sweep import Sweep
from ..reading.variables import MOMENTS, Array

Movie = tuple[Any, Callable[[int], None]]  # a figure, and the function that sets it to a frame


@dataclass(frozen=True)
class Limit:
    """A bound on the cases that can run, which maps draw as a line."""

    result: str  # is 1 at the limit
    parameter: str  # sets that result directly
    depends_on: Callable[[str], bool]  # whether a parameter changes it
    label: str
    among_several: str  # what the line means where a cell holds several values


@dataclass(frozen=True)
class Doubt:
    """Cases whose class is not clear-cut, which a map of that class counts."""

    label: str  # follows their number
    results: tuple[str, ...]
    holds: Callable[..., Array]  # takes those results


@dataclass(frozen=True)
class Classes:
    """Of a result whose values name a class, so that a mean says nothing."""

    values: tuple[int, ...]
    doubts: tuple[Doubt, ...] = ()


@dataclass(frozen=True)
class Scene:
    """`script` draws `data` for pages/player.js."""

    script: str
    data: dict[str, Any]
    caption: str


class View:
    """The plain default, which uses only the names that all models share. Figures are imported
    when they are drawn, because the report and the table do without Matplotlib."""

    errors: tuple[str, ...] = ("energy_spread",)  # besides energy_error_*
    often_infinite: tuple[str, ...] = ("predictable_time",)
    classes: Mapping[str, Classes] = {}  # by result
    methods: tuple[str, ...] = ("integrator",)  # choices that change the energy error
    limit: Limit | None = None
    quantities: tuple[str, ...] = ()  # of a trajectory, without which its pictures cannot be drawn
    # What it means that an ok case has NaN, or infinity, for a result.
    if_missing: Mapping[str, str] = dict.fromkeys(("lyapunov_exponent", "predictable_time"),
                                                  "not measured")
    if_infinite: Mapping[str, str] = {"predictable_time": "predictable to the end"}
    factors: Mapping[str, str] = {}  # parameters that lose their unit if this choice names a curve

    def missing_meanings(self, sweep: Sweep) -> Mapping[str, str]:
        search = {THRESHOLD: "no threshold in range", FAILED_AT: "no run of the search failed"}
        return {**self.if_missing, **(search if sweep.study.search else {})}

    def value_marks(self, sweep: Sweep, result: str) -> tuple[Mark, Mark]:
        """For an ok case whose result is NaN, and for one whose result is infinite."""
        stem, _, part = result.rpartition("_")
        if stem in sweep.pooled and part in MOMENTS and result not in sweep.pooled:
            result = stem
        if result in sweep.study.own_results:  # a measure, whatever it is called
            return NO_VALUE, INFINITE
        missing, infinite = self.missing_meanings(sweep).get(result), self.if_infinite.get(result)
        if result in sweep.pooled:  # whose figures leave out the infinite members too
            missing = infinite or missing
        return (replace(NO_VALUE, label=missing or NO_VALUE.label),
                replace(INFINITE, label=infinite or INFINITE.label))

    def class_values(self, sweep: Sweep, result: str) -> tuple[int, ...]:
        """All the values that a class can have, and none for any other result."""
        if result in self.classes:
            return self.classes[result].values
        return tuple(sweep.classes.get(result, ()))

    def can_draw(self, case: Case) -> bool:
        return all(name in case.series for name in self.quantities)

    def is_whole(self, case: Case) -> bool:
        """Whether the trajectory has all that the pictures of this case would show."""
        return self.can_draw(case)

    def rows_wanted(self, case: Case) -> dict[str, int]:
        """The tables that are too coarse to draw, by their keys in a config."""
        return {}

    def drive_omegas(self, sweep: Sweep) -> list[str]:
        """The parameters that may be the angular frequency of a drive."""
        return [name for name in ("shake_omega",) if name in sweep.fixed or name in sweep.varied]

    def is_error(self, result: str) -> bool:
        """Errors span decades, and their worst is what counts."""
        if result.endswith("_count"):  # of a reduced sweep
            return False
        return result.startswith("energy_error") or result in self.errors

    def usual_reduction(self, result: str, only_finite: bool = False) -> str:
        if result in self.often_infinite and not only_finite:  # one such case would decide a mean
            return "median"
        return "max" if self.is_error(result) else "mean"

    def case_figure(self, case: Case) -> Any:
        from ..figures.case_panels import plain_figure

        return plain_figure(case)


class AnimatedView(View, abc.ABC):
    """Of a model that can also be shown in motion."""

    @abc.abstractmethod
    def rates(self, case: Case) -> dict[str, float]:
        """The highest angular speed or frequency of each thing that turns or swings, in rad/s."""

    @abc.abstractmethod
    def movie(self, case: Case) -> Movie:
        """For a GIF or an MP4."""

    @abc.abstractmethod
    def scene(self, case: Case) -> Scene:
        """For a page."""
