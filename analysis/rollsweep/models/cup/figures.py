"""Pictures of one case of the die in the cup."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator, MultipleLocator

from ...figures import case_panels, style
from ...figures.case_panels import against_time
from ...labels import PALETTE
from ...reading.cases import Case
from .. import timing
from ..views import Movie
from . import geometry
from .geometry import WALLS

WALL_SYMBOLS = "v>^<"


def _impacts(axes: Any, case: Case) -> None:
    series = case.series
    for number, wall in enumerate(WALLS):
        here = series["impact_wall"] == number
        case_panels.marks(axes, series["impact_time"][here], series["impact_impulse"][here],
                          WALL_SYMBOLS[number], color=PALETTE[number], markersize=3.5, label=wall,
                          clip_on=False, in_layout=False)
    axes.set(xlabel="time (s)", ylabel="impulse (N s)", ylim=(0, None))
    axes.grid(True)
    style.legend_above(axes)
    if (end := geometry.log_end(case)) is not None:
        axes.axvspan(end, series["time"][-1], color="#eeeeee", zorder=0, gid="not logged")
        axes.text(0.99, 0.95, f"the log is full at {end:.3g} s", transform=axes.transAxes,
                  ha="right", va="top", color="#555555")
    elif series["impact_time"].size == 0:
        axes.set_ylim(0, 1)
        style.say(axes, "no impact")


def _tally(axes: Any, case: Case) -> None:
    counts = np.array([case.result(f"impacts_{wall}") for wall in WALLS])
    if np.isnan(counts).any():  # a case that stopped early has only its log
        counts = np.bincount(case.series["impact_wall"].astype(int), minlength=len(WALLS))
        axes.set_title("logged contacts only", loc="right", fontsize=8)
    elif case.starts_late:
        axes.set_title("over the whole run", loc="right", fontsize=8)
    axes.bar_label(axes.bar(WALLS, counts, color=PALETTE[:len(WALLS)], width=0.6), fmt="%d")
    axes.set(xlabel="wall", ylabel="number of impacts", ylim=(0, 1.15 * max(counts.max(), 1)))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))


def _shaking_end(case: Case) -> float:
    """NaN if it has none."""
    end = float(case.parameters.get("shake_duration", np.nan))
    record = case.curves.get("shake_curve")
    return end if record is None or record.periodic else float(np.fmin(end, record.x[-1]))


def _mark_events(figure: Any, panels: Sequence[Any], case: Case) -> None:
    """The end of the shaking and the die's coming to rest, if the frames reach them."""
    events = (("shaking ends", _shaking_end(case), "--"),
              ("die at rest", case.result("rest_time"), ":"))
    legend = {}
    for name, time, dashes in events:
        if case.series["time"][0] <= time <= case.series["time"][-1]:
            for axes in panels:
                legend[f"{name}, {time:.3g} s"] = axes.axvline(
                    time, color="#555555", linestyle=dashes, linewidth=0.8, gid=name)
    style.legend_below(figure, legend)


def case_figure(case: Case) -> Any:
    recorded = "shake_curve" in case.curves
    figure = style.new_figure(12.5, 9 if recorded else 7.2, case.title, case.subtitle)
    grid = figure.add_gridspec(3 + recorded, 3)
    panels = [figure.add_subplot(grid[row, column]) for row in range(3) for column in range(3)]
    coordinates, energies, (inside, impacts, tally) = (panels[column::3] for column in range(3))
    if recorded:
        panels.append(figure.add_subplot(grid[3, :]))
        case_panels.shaking(panels[-1], case)
    position = case.series["position"]
    for number, label in enumerate(("$x$ (m)", "$y$ (m)", "angle (rad)")):
        against_time(coordinates[number], case, label,
                     {"cup": position[:, number], "die": position[:, number + 3]})
        coordinates[number].lines[1].set_linestyle("--")  # the two are often close
        style.legend_above(coordinates[number])
    moved = case.parameters.get("drive") == "motion"
    whose, frame = ("die's ", "cup's") if moved else ("", "centre-of-mass")
    case_panels.energies(energies[0], case, f"{whose}energy, world frame (J)")
    case_panels.ledger(energies[1], case, f"energy transferred,\n{frame} frame (J)")
    case_panels.energy_error(energies[2], case)
    relative = geometry.to_body(position[:, 3:5], position[:, :3])
    against_time(inside, case, "die in the cup's axes (m)",
                 {"$x$": relative[:, 0], "$y$": relative[:, 1]})
    impacts.set_xlim(inside.get_xlim())
    _impacts(impacts, case)
    _tally(tally, case)
    _mark_events(figure, [axes for axes in panels if axes is not tally], case)
    figure.align_ylabels()
    return figure


def movie(case: Case) -> Movie:
    """The view is centred on the cup."""
    figure = style.new_figure(5, 4.8, case.title, case.subtitle)
    axes = figure.add_subplot(xlabel="$x$ (m)", ylabel="$y$ (m)", aspect="equal")
    series, points = case.series, geometry.impact_points(case)
    cup_corners, die_corners = geometry.cup_corners(case), geometry.die_corners(case)
    half = 1.08 * float(np.linalg.norm(cup_corners[0]))
    cup = axes.add_patch(Polygon(cup_corners, facecolor="#eef2f6", edgecolor="#333333", lw=1.5,
                                 gid="cup"))
    die = axes.add_patch(Polygon(die_corners, facecolor=PALETTE[5], edgecolor="black", gid="die"))
    (bottom,) = axes.plot([], [], color="black", linewidth=3, label="cup's bottom")
    (face,) = axes.plot([], [], color=PALETTE[0], linewidth=3, label="face 0")
    (earlier,) = axes.plot([], [], "o", color=PALETTE[1], markersize=3, gid="earlier")
    (latest,) = axes.plot([], [], "*", color=PALETTE[4], markeredgecolor=PALETTE[1], markersize=13,
                          label="impact", gid="latest")
    axes.grid(True)
    style.legend_above(axes)
    spacing = np.diff(MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(-half, half))[0]
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MultipleLocator(spacing))
        axis.set_major_formatter(lambda x, _: f"{x:.7g}".replace("-", "\N{MINUS SIGN}"))
    axes.yaxis.set_label_coords(-0.14, 0.5)  # or it would jump with the width of the ticks
    logged = geometry.logged_by_frame(case)
    log_end, clock = geometry.log_end(case), timing.clock(case)

    def show(frame: int) -> None:
        time, (cup_pose, die_pose) = series["time"][frame], series["position"][frame].reshape(2, 3)
        for body, edge, corners, pose in ((cup, bottom, cup_corners, cup_pose),
                                          (die, face, die_corners, die_pose)):
            outline = geometry.to_world(corners, pose)
            body.set_xy(outline)
            edge.set_data(*outline[:2].T)
        marks = geometry.to_world(points[:logged[frame]], cup_pose)
        before = logged[frame - 1] if frame else 0
        earlier.set_data(*marks[:before].T)
        latest.set_data(*marks[before:].T)
        axes.set(xlim=cup_pose[0] + [-half, half], ylim=cup_pose[1] + [-half, half])
        axes.set_title(f"$t$ = {clock[frame]}", loc="left")
        axes.set_xlabel("$x$ (m)" + "    (impact log full)" * bool(
            log_end is not None and time > log_end))

    return figure, show
