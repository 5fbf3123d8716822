"""What the pictures of a free ball have besides those of a glued one."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.patches import Circle, Patch

from ...figures import envelope, style
from ...figures.case_panels import against_time, marks
from ...labels import PALETTE, counted
from ...reading.cases import Case
from ...reading.variables import Array
from . import geometry, modes

BOUNCE_LOOK = {"linestyle": "", "marker": "x", "markersize": 4, "markeredgewidth": 0.8,
               "color": "black"}
STRIP_COLUMNS = 400  # each is over a pixel wide
LEAST_SHARE = 0.1


def _stacked_modes(case: Case) -> tuple[Array, Array]:
    """The edges of the columns, and the levels in each between which the modes lie. A mode has its
    share of a column's frames, and at least enough to be seen."""
    time = case.series["time"]
    edges = envelope.column_edges(time, STRIP_COLUMNS)
    shares = np.array([np.add.reduceat(case.series["mode"] == mode, edges[:-1], dtype=int)
                       for mode in range(len(modes.NAMES))]) / np.diff(edges)
    levels = np.cumsum(np.where(shares > 0, np.maximum(shares, LEAST_SHARE), 0), axis=0)
    levels = np.pad(levels / levels[-1], ((1, 0), (0, 0)))
    return time[edges.clip(max=time.size - 1)], 0.3 + 0.7 * np.hstack([levels, levels[:, -1:]])


def mode_strip(axes: Any, case: Case) -> None:
    """A band of colour for each mode, and under it a tick for each bounce. With more frames than
    the strip has pixels, the modes of each column are stacked."""
    stacked = _stacked_modes(case) if case.series["time"].size > STRIP_COLUMNS else None
    # The shares are of the whole run, so they would not describe a strip that starts late.
    for mode, share in enumerate(np.full(3, np.nan) if case.starts_late else modes.shares(case)):
        name = modes.NAMES[mode]
        look = {"color": modes.COLOURS[mode], "gid": name, "linewidth": 0,
                "label": f"{name} {share:.1%}" if np.isfinite(share) else name}
        if stacked:
            axes.fill_between(stacked[0], *stacked[1][mode:mode + 2], step="post", **look)
        else:
            axes.broken_barh(modes.spans(case, mode), (0.3, 0.7), **look)
    times = case.series["impact_time"]
    if times.size:
        marks(axes, times, np.full(times.size, 0.14), "|", color="black", markersize=5,
              markeredgewidth=0.6, label="bounce", gid="bounces")
    axes.set(ylim=(0, 1), yticks=[])
    style.legend_above(axes)


def clearance(axes: Any, case: Case) -> None:
    against_time(axes, case, "clearance (m)", {"clearance": case.series["clearance"]})


def slip(axes: Any, case: Case) -> None:
    """In flight nothing slips, however the ball's lowest point moves."""
    flying = case.series["mode"] == modes.FLIES
    against_time(axes, case, "slip speed (m/s)",
                 {"slip": np.where(flying, np.nan, case.series["slip"])})
    if flying.all():
        style.say(axes, "in flight at every frame")
    elif flying.any():  # a contact of one frame has no line
        axes.lines[0].set(marker=".", markersize=2)


def impulses(axes: Any, case: Case) -> None:
    times = case.series["impact_time"]
    marks(axes, times, case.series["impact_impulse"], ".", color="black", markersize=3)
    axes.set(xlabel="time (s)", ylabel="normal impulse (N s)")
    axes.grid(True)
    axes.set_title(modes.log_note(case) or counted(times.size, "bounce"), loc="right")
    if not times.size:
        axes.set_yticks([])


def bounce_marks(axes: Any, case: Case) -> Any:
    """For a view from above."""
    x, z = case.series["impact_x"], case.series["impact_z"]
    return marks(axes, x, z, **BOUNCE_LOOK, gid="bounces", label="bounce" if x.size else None)


def side_view(axes: Any, case: Case) -> Callable[[int], None]:
    """Looks along z and follows the ball. Returns the function that sets it to a frame."""
    series, radius, contact = case.series, geometry.radius(case), geometry.contact(case)
    half = 1.7 * radius + series["clearance"].max() / 2
    force = geometry.force_arrows(case)
    (street,) = axes.fill([], [], facecolor="#e4e4e4", edgecolor="#555555", gid="street")
    ball = axes.add_patch(Circle((0, 0), radius, edgecolor="black", gid="ball"))
    (observer,) = axes.plot([], [], "o", color=PALETTE[1], markeredgecolor="white", markersize=5,
                            zorder=4)
    (mark,) = axes.plot([], [], "o", color="black", markersize=4, gid="contact")
    arrow = axes.annotate("", (0, 0), (0, 0), gid="force", annotation_clip=False,
                          arrowprops={"arrowstyle": "->", "shrinkA": 0, "shrinkB": 0})
    arrow.set_in_layout(False)
    axes.set(aspect="equal", xticks=[], yticks=[], xlabel="from the side, with the street's force")
    # A GIF takes its colours from one frame, so every frame shows all three.
    axes.legend([Patch(color=colour) for colour in modes.COLOURS], modes.NAMES, ncol=3,
                loc="upper center", bbox_to_anchor=(0.5, -0.07))

    def show(frame: int) -> None:
        centre, mode = series["centre"][frame], int(series["mode"][frame])
        middle = centre[1] - series["clearance"][frame] + half - 1.7 * radius
        axes.set(xlim=(centre[0] - half, centre[0] + half), ylim=(middle - half, middle + half))
        if (x := series["street_x"]).size:
            height = series["street_profile_x"] + np.interp(contact[frame, 2], series["street_z"],
                                                            series["street_profile_z"])
            below = min(height.min(), middle) - 2 * half
            street.set_xy([(x[0], below), *zip(x, height), (x[-1], below)])
        ball.set(center=centre[:2], facecolor=modes.COLOURS[mode])
        observer.set_data(*series["observer"][frame, :2, None])
        mark.set_data(*contact[frame, :2, None])
        arrow.xy, arrow.xyann = (contact[frame] + force[frame])[:2], contact[frame, :2]
        for part in (mark, arrow):
            part.set_visible(mode != modes.FLIES)
        axes.set_title(modes.NAMES[mode], fontweight="bold",
                       bbox={"facecolor": modes.COLOURS[mode], "linewidth": 0, "pad": 2})

    return show
