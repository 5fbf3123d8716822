"""What is asked of a map, and the numbers that it then draws."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from .. import labels, models
from ..reading.dimensions import Dimension
from ..reading.study import Search
from ..reading.variables import Array


@dataclass
class MapRequest:
    result: str | None = None
    x: str | None = None
    y: str | None = None
    panels: Sequence[str] = ()
    reduce: str | None = None
    where: str | None = None
    bins: int | None = None
    scale: str | None = None
    intervals: bool = False
    lines: str | None = None


@dataclass
class Scan:
    """What a threshold's search saw, in each cell or point."""

    search: Search
    holds: Array  # the share whose condition holds at the start
    crossings: Array  # the most

    def part(self, key: int | Array) -> Scan:
        return Scan(self.search, self.holds[key], self.crossings[key])


@dataclass
class Boundary:
    """The thresholds of another sweep, over those of a panel's axes that are not its `vary`."""

    label: str
    places: list[Array]
    values: Array
    status: Array
    marks: dict[int, labels.Mark]  # by status
    scan: Scan
    level: float | None  # the panel's value of `vary`, if that is none of its axes


@dataclass
class Points:
    """Single cases. `places` holds where each is drawn along x, and along y if there is one."""

    panel: Array
    places: list[Array]
    status: Array
    values: Array
    ratio: Array | None
    scan: Scan | None
    is_surface: bool = False  # nothing varies but the axes


@dataclass
class Map:
    """Arrays are shaped (panel, x, y), without the axes that the map lacks. There is a layer for
    each class whose share is shown, and otherwise one. With `lines`, each curve of a frame counts
    as a panel."""

    title: list[str]
    label: str
    log: bool
    axes: list[Dimension]
    panels: list[Dimension]
    lines: Dimension | None
    counts: Array
    marks: dict[int, labels.Mark]  # by status
    layers: dict[str, Array] = field(default_factory=dict)
    intervals: dict[str, tuple[Array, Array]] = field(default_factory=dict)  # by layer
    equal_share: float | None = None  # what each layer would be if no class were favoured
    is_share: bool = False
    classes: tuple[float, ...] = ()  # if the values name classes
    points: Points | None = None  # drawn instead of the layers
    limit: models.Limit | None = None
    ratio: Array | None = None  # the largest ratio to the limit in each cell
    ratio_varies: bool = False  # within a cell
    scan: Scan | None = None
    value_marks: tuple[labels.Mark, labels.Mark] = (labels.NO_VALUE, labels.INFINITE)
    is_combined: bool = False  # a cell holds several cases
    is_sideways: bool = False  # a curve's values run along x
    has_set_scale: bool = False  # by the user
    boundaries: dict[int, Boundary] = field(default_factory=dict)  # by panel

    @property
    def splits(self) -> list[Dimension]:
        """What the first axis of the arrays runs over."""
        return [*self.panels, *filter(None, [self.lines])]

    @property
    def line_count(self) -> int:
        return self.lines.size if self.lines else 1
