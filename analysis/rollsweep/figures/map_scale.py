"""The scale of a map's result: its ends, and its colours."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib import colors
from matplotlib.cm import ScalarMappable
from matplotlib.ticker import MaxNLocator

from .. import labels
from ..messages import InputError
from ..reading.variables import OK, Array
from . import style
from .map_data import Map

LOPSIDED = 50  # a side of zero that is this much shorter than the other vanishes on a linear axis


def _diverging_colours(for_points: bool) -> Any:
    """Small points do without the palest colours, which are lost on white."""
    half = len(labels.DIVERGING) // 2
    sides = (colors.LinearSegmentedColormap.from_list("", [colour for _, colour in side], 128)
             for side in (labels.DIVERGING[:half - for_points],
                          labels.DIVERGING[half + for_points:]))
    return colors.ListedColormap(np.concatenate([side(np.arange(128)) for side in sides]))


def _ticks_of_side(end: float) -> list[float]:
    ticks = MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]).tick_values(0, abs(end))
    return [math.copysign(tick, end) for tick in ticks if 0 < tick <= abs(end)]


class Scale:
    """All panels share it."""

    def __init__(self, found: Map, limits: Sequence[float] | None) -> None:
        if limits and not (0 if found.log else -math.inf) < limits[0] < limits[1] < math.inf:
            raise InputError("--limits needs LOW below HIGH, and above 0 on a log scale")
        self.map = found
        points = found.points
        layers = [points.values[points.status == OK]] if points else found.layers.values()
        values = np.concatenate([self.showable(layer).ravel() for layer in layers])
        self.values = values = values[np.isfinite(values)]
        self.changes_sign = values.size > 0 and labels.changes_sign(values.min(), values.max())
        self.limits = limits or ((0, 1) if found.is_share and not found.log else None)
        self.classes = [] if found.log or limits or not found.classes else (
            np.union1d(found.classes, values).tolist())
        low, high = self.limits or ((values.min(), values.max()) if values.size else (1, 1))
        self.extend = ("neither", "min", "max", "both")[
            int((values < low).any()) + 2 * int((values > high).any())]
        self.ticks: list[float] | None = None
        self.colouring = self._colouring(low, high)

    def _colouring(self, low: float, high: float) -> dict[str, Any]:
        if self.classes:
            self.ticks = self.classes
            middles = np.convolve(self.classes, [0.5, 0.5], "valid")
            edges = [self.classes[0] - 0.5, *middles[:len(self.classes) - 1],
                     self.classes[-1] + 0.5]
            palette = [labels.class_colour(place) for place in range(len(self.classes))]
            return {"cmap": colors.ListedColormap(palette),
                    "norm": colors.BoundaryNorm(edges, len(palette))}
        if labels.changes_sign(low, high) and not self.map.is_share:
            self.ticks = sorted([*_ticks_of_side(low), 0, *_ticks_of_side(high)])
            return {"cmap": _diverging_colours(bool(self.map.points)),
                    "norm": colors.TwoSlopeNorm(0, low, high)}
        if high - low <= 1e-12 * abs(high):
            low, high = (low / 3, high * 3) if self.map.log else (low - 0.5 * (abs(low) or 1),
                                                                  high + 0.5 * (abs(high) or 1))
        return {"cmap": matplotlib.colormaps[style.COLOURS],
                "norm": (colors.LogNorm if self.map.log else colors.Normalize)(low, high)}

    def showable(self, values: Array) -> Array:
        return np.where(np.isfinite(values) & ((values > 0) | (not self.map.log)), values, np.nan)

    def add_bar(self, figure: Any, frames: Sequence[Any], label: str, aspect: float) -> None:
        bar = figure.colorbar(ScalarMappable(**self.colouring), ax=frames, label=label,
                              ticks=self.ticks, extend=self.extend, aspect=aspect, pad=0.02)
        if self.ticks:
            bar.set_ticks(self.ticks, labels=style.number_ticks(self.ticks))
            bar.minorticks_off()

    def _linear_reach(self) -> float | None:
        """How far from zero a curve's axis is linear, if many values would else look like 0."""
        if not self.changes_sign or self.limits or self.map.has_set_scale:
            return None
        short, long = sorted((-self.values[self.values < 0], self.values[self.values > 0]),
                             key=np.max)
        if long.max() < LOPSIDED * short.max() or short.size < max(2, self.values.size / 10):
            return None
        return float(10.0 ** math.floor(math.log10(short.max())))

    def set_axis(self, axes: Any, which: str) -> None:
        """As an axis of a curve."""
        axis = getattr(axes, f"{which}axis")
        set_scale, set_ends = (getattr(axes, f"set_{which}{what}") for what in ("scale", "lim"))
        label = self.map.label
        if reach := self._linear_reach():
            set_scale("symlog", linthresh=reach)
            label += f", logarithmic beyond ±{reach:g}"
        else:
            set_scale("log" if self.map.log else "linear")
        axis.set_label_text(style.wrapped(label, 38))
        if self.limits:
            set_ends(*((-0.03, 1.03) if tuple(self.limits) == (0, 1) else self.limits))
        if self.classes:
            axis.set_ticks(self.classes)
            set_ends(self.classes[0] - 0.5, self.classes[-1] + 0.5)
        if not self.values.size:
            set_ends(1, 10)
            axis.set_tick_params(which="both", tick1On=False, label1On=False)
            style.say(axes, "no value to show")
