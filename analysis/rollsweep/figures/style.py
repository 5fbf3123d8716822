"""What all Matplotlib figures share. Figures are made without pyplot, so they need no display."""

import io
import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

from ..labels import PALETTE, Mark, axis_label, value_texts
from ..reading.dimensions import FEW_VALUES, Dimension

COLOURS = "viridis"
SETTINGS = {
    "font.size": 9,
    "axes.titlesize": 9,
    "figure.titlesize": 10,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "axes.prop_cycle": matplotlib.rcsetup.cycler(color=PALETTE),
    "axes.formatter.limits": (-3, 5),
    "axes.formatter.use_mathtext": True,
    "axes.formatter.useoffset": False,
    "lines.linewidth": 1.2,
    "grid.color": "#e4e4e4",
    "axes.axisbelow": True,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}


def styled() -> Any:
    return matplotlib.rc_context(SETTINGS)


if TYPE_CHECKING:
    _Base = Any  # whether Matplotlib has types depends on its version
else:
    _Base = Figure


class Picture(_Base):  # type: ignore[misc]
    """Keeps its style wherever it is drawn, and its legend, which lies below the frame. pyplot
    does not know of it, so a notebook shows it only as the value of a cell."""

    margins = {"bbox_inches": "tight", "pad_inches": 0.08}

    def draw(self, renderer: Any) -> None:
        with styled():
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with styled():
            super().savefig(*arguments, **{**self.margins, **options})

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def plain(text: str) -> str:
    """Text from a file, which Matplotlib is not to take for mathematics."""
    return text.replace("$", r"\$")


def wrapped(text: str, width: int) -> str:
    return plain(textwrap.fill(text, width))


def new_figure(width: float, height: float, *title: str) -> Any:
    """A figure whose title, one line per part, is wrapped to its width and adds to its height."""
    lines = [line for part in title for line in textwrap.wrap(part, int(width * 12.5))]
    figure = Picture(figsize=(width, height + 0.17 * len(lines)), layout="constrained")
    figure.suptitle(plain("\n".join(lines)))
    return figure


def _label_between_decades(axis: Any, short: str, long: str) -> None:
    """Matplotlib leaves a log axis of one or two decades with as little as one label. This
    labels the ticks that start with the `short` digits up to about a decade, else the `long`."""
    low, high = axis.get_view_interval()
    if axis.get_scale() != "log" or not 0.5 < math.log10(high / low) < 2.1:
        return
    digits = short if high < 12 * low else long

    def label(value: float, _: int) -> str:
        digit, power = f"{value:.0e}".split("e")
        return rf"$\mathdefault{{{digit}\times10^{{{int(power)}}}}}$" if digit in digits else ""

    axis.set_minor_formatter(label)


def tell_ticks_apart(axis: Any) -> None:
    """Over a narrow range, a log axis repeats its labels, and those of a linear x axis grow into
    each other."""
    low, high = sorted(axis.get_view_interval())
    if high - low > 0.01 * max(-low, high) or isinstance(axis.get_major_locator(), FixedLocator):
        return
    if axis.get_scale() == "log" or axis.axis_name == "x":
        ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)
        ticks = ticks[(low <= ticks) & (ticks <= high)].tolist()
        axis.set_ticks(ticks, number_ticks(ticks))
        axis.set_minor_locator(NullLocator())


def number_ticks(values: Sequence[float]) -> list[str]:
    return [text.replace("-", "\N{MINUS SIGN}") for text in value_texts(values)]


def finish(figure: Any) -> Any:
    for axes in figure.axes:
        _label_between_decades(axes.xaxis, "235", "3")
        _label_between_decades(axes.yaxis, "23468", "25")
        for axis in (axes.xaxis, axes.yaxis):  # later ticks copy the style of the first
            axis.get_major_ticks(1)
            axis.get_minor_ticks(1)
    return figure


def save(figure: Any, path: Path, dpi: float) -> None:
    figure.savefig(path, dpi=dpi)


def set_axis(axes: Any, which: str, dimension: Dimension, cells: bool = False) -> None:
    """Scales and labels the x or y axis. A few `cells` each get their own value as a tick."""
    axis = getattr(axes, f"{which}axis")
    axis.set_label_text(plain(axis_label(dimension.variable)))
    if dimension.log:
        axes.set(**{f"{which}scale": "log"})
    ticks = dimension.ticks
    short = sum(len(tick) + 1 for tick in ticks) <= 32 or which == "y"
    if dimension.categorical or (cells and 0 < len(ticks) <= FEW_VALUES and short):
        axis.set_ticks(dimension.centres, ticks)
        axis.set_minor_locator(NullLocator())
        if not short:
            axis.set_tick_params(labelrotation=45)
    if cells or dimension.categorical:
        axes.set(**{f"{which}lim": (dimension.edges[0], dimension.edges[-1])})


def point_area(count: int) -> float:
    """For `scatter`: smaller where there are more."""
    return min(max(12000 / max(count, 1), 4), 30)


def mark_style(mark: Mark, size: float = 5) -> dict[str, Any]:
    """For `plot`: a mark as a symbol on its own."""
    return {"linestyle": "", "marker": mark.symbol, "markersize": size, "markeredgewidth": size / 7,
            "markerfacecolor": mark.colour, "markeredgecolor": "#444444"}


def mark_handle(mark: Mark) -> Any:
    return Line2D([], [], **mark_style(mark))


def legend_below(figure: Any, entries: dict[str, Any]) -> None:
    if entries:
        widest = 0.065 * max(map(len, entries)) + 0.6
        rows = math.ceil(len(entries) / max(1, int(figure.get_figwidth() / widest)))
        figure.legend(entries.values(), entries.keys(), loc="upper center", bbox_to_anchor=(0.5, 0),
                      ncol=math.ceil(len(entries) / rows), borderaxespad=0)


def legend_above(axes: Any, handles: Sequence[Any] | None = None) -> None:
    """Outside the axes, where it hides no data."""
    axes.legend(handles=handles, loc="lower right", bbox_to_anchor=(1, 1), ncol=5, borderaxespad=0,
                columnspacing=1, handlelength=1.4, handletextpad=0.4)


def say(axes: Any, text: str) -> None:
    """Explains an empty panel."""
    axes.text(0.5, 0.5, text, transform=axes.transAxes, ha="center", va="center", color="#555555")
