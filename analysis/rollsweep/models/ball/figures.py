"""Pictures of one case of the ball. y is up, so from above z points down the page."""

from typing import Any

import numpy as np
from matplotlib import colors
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator
from mpl_toolkits.mplot3d import Axes3D

from ...figures import case_panels, envelope, style
from ...figures.case_panels import against_time
from ...labels import PALETTE
from ...reading.cases import Case
from ...reading.variables import Array
from .. import timing
from ..views import Movie
from . import free_figures, geometry, modes, street

HEIGHT_LABEL = "height $y$ of the contact point (m)"
OBSERVER_COLOUR = PALETTE[1]
CONTOUR_CELLS, SURFACE_CELLS = 400**2, 100**2
SHADES = 128


def _components(values: Array, pattern: str, names: str = "xyz") -> dict[str, Array]:
    return {pattern.format(name): column for name, column in zip(names, values.T)}


def _forces(axes: Any, case: Case) -> None:
    against_time(axes, case, "reaction force (N)", _components(case.series["reaction"], "$F_{}$"))


def _normal_force(axes: Any, case: Case) -> None:
    force = case.series["normal_force"]
    against_time(axes, case, "normal force (N)", {"_normal force": force})
    if (force < 0).any() and not modes.is_free(case):
        time, force = axes.lines[0].get_data()
        axes.fill_between(time, force, where=force < 0, interpolate=True, color=PALETTE[1],
                          alpha=0.4, linewidth=0, label="street pulls")


def _mark_liftoff(axes: Any, case: Case) -> None:
    liftoff = case.result("liftoff_time")
    if case.series["time"][0] <= liftoff < np.inf:
        event = "lifts off" if modes.is_free(case) else "would lift off"
        axes.axvline(liftoff, color="black", linestyle="--", linewidth=1, gid="lift-off",
                     marker="v", markevery=[1], markersize=5, clip_on=False,
                     label=f"{event}, {liftoff:.3g} s")
        style.legend_above(axes)


def _segments(contact: Array, thin: bool) -> tuple[Any, Array]:
    """The path's lines in x and z, and the height of each. Thinned, a line has a shade's steps."""
    if not thin:
        return (np.stack([contact[:-1, ::2], contact[1:, ::2]], axis=1),
                (contact[:-1, 1] + contact[1:, 1]) / 2)
    steps = envelope.of_path(contact[:, ::2])
    heights = contact[steps, 1].mean(axis=1)
    shades = envelope.cells([heights], [(heights.min(), heights.max())], SHADES)
    lines = [(line, heights[shades == shade].mean()) for shade in np.unique(shades)
             for line in envelope.strokes(contact[:, ::2], steps[shades == shade])]
    return [line for line, _ in lines], np.array([height for _, height in lines])


def _from_above(axes: Any, case: Case, thin: bool = False) -> tuple[Any, Array]:
    """Draws the street's contours and the path. Returns the path and its segments."""
    x, z, height = street.surface(case, CONTOUR_CELLS)
    if height.size and np.ptp(height) > 0:
        axes.contour(x, z, height, levels=10, colors="#cccccc", linewidths=0.6, linestyles="-",
                     zorder=1)
    contact = geometry.contact(case)
    low, high = contact[:, 1].min(), contact[:, 1].max()
    margin = 0.5 * (high - low < 1e-12)
    segments, heights = _segments(contact, thin)
    path = LineCollection(list(segments), array=heights, rasterized=thin,
                          cmap=style.COLOURS, norm=colors.Normalize(low - margin, high + margin),
                          linewidths=1.6, capstyle="round", gid="path")
    axes.add_collection(path)
    axes.set(xlabel="$x$ (m)", ylabel="$z$ (m)", aspect="equal")
    reach = np.vstack([contact[:, ::2], case.series["centre"][:, ::2]])
    middle = (reach.min(axis=0) + reach.max(axis=0)) / 2
    half = 1.03 * (np.ptp(reach, axis=0).max() / 2 + geometry.radius(case))
    axes.set(xlim=(middle[0] - half, middle[0] + half), ylim=(middle[1] + half, middle[1] - half))
    axes.figure.colorbar(ScalarMappable(path.norm, path.cmap), ax=axes, label=HEIGHT_LABEL,
                         shrink=0.85, pad=0.03)
    return path, segments


def _path(axes: Any, case: Case) -> None:
    _from_above(axes, case, thin=case.series["time"].size > envelope.FEW)
    if modes.is_free(case):
        free_figures.bounce_marks(axes, case)
    for name, frame, symbol in (("start", 0, "o"), ("end", -1, "s")):
        axes.plot(case.series["x"][frame], case.series["z"][frame], symbol, color="white",
                  markeredgecolor="black", markersize=5, label=name)
    style.legend_above(axes)
    axes.set_title("from above", loc="left")


def _surface(axes: Any, case: Case) -> None:
    x, z, height = street.surface(case, SURFACE_CELLS)
    if height.size:
        axes.plot_surface(*np.meshgrid(x, z), height, cmap="cividis", rstride=1, cstride=1,
                          linewidth=0, antialiased=False, rasterized=True, gid="street", zorder=1)
    points = geometry.underside(case)[:, [0, 2, 1]]
    thin = len(points) > envelope.FEW
    for line in envelope.strokes(points, envelope.of_path(points)) if thin else [points]:
        axes.plot(*line.T, color=PALETTE[1], linewidth=1, zorder=2, rasterized=thin,
                  solid_capstyle="round")
    axes.set(xlabel="$x$ (m)", ylabel="$z$ (m)", zlabel="$y$ (m)")
    axes.set_title("\n".join(filter(None, ("street and path (height not to scale)",
                                           street.caveat(case, SURFACE_CELLS)))))
    axes.invert_yaxis()
    axes.view_init(elev=35, azim=-60)
    axes.set_box_aspect((1, 1, 0.5), zoom=0.84)
    for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
        axis.set_major_locator(MaxNLocator(4))


def _from_the_side(axes: Any, case: Case) -> None:
    """Without the profile along z, so that a ball in contact is on the line."""
    along_x, along_z = street.profiles(case)
    if not along_x.places.size:
        return
    x, y, z = geometry.underside(case).T
    axes.plot(along_x.places, along_x.heights, color="#555555", linewidth=0.8, gid="profile",
              label=case.curves["street_curve"].name)
    case_panels.marks(axes, x, y - np.interp(z, along_z.places, along_z.heights), ".",
                      color=PALETTE[1], markersize=1.5, label="ball's underside")
    axes.set(xlabel="$x$ (m)", ylabel="height (m)")
    axes.set_title("from the side", loc="left")
    style.legend_above(axes)


def _impulses(axes: Any, case: Case) -> None:
    if np.ptp(shown := _time_shown(case)) > 0:
        axes.set_xlim(shown)
    free_figures.impulses(axes, case)


def _time_shown(case: Case) -> tuple[float, float]:
    """A case may stop between two frames."""
    time = case.series["time"]
    return time[0], float(np.fmax(time[-1], case.result("final_time")))


def case_figure(case: Case) -> Any:
    free = modes.is_free(case)
    extras = ([_impulses] * free + [case_panels.shaking] * ("shake_curve" in case.curves)
              + [_from_the_side] * ("street_curve" in case.curves))
    figure = style.new_figure(12.5, 8.2 + 2.4 * max(bool(extras), len(extras) - 1), case.title,
                              case.subtitle)
    curves, views = figure.subfigures(1, 2, width_ratios=(2, 1.1))
    heights = [0.25, 1] * free + [1] * 4
    panels = curves.subplots(len(heights), 2, sharex=True, gridspec_kw={"height_ratios": heights})
    if free:
        for axes in panels[0]:
            free_figures.mode_strip(axes, case)
        free_figures.clearance(panels[1, 0], case)
        free_figures.slip(panels[1, 1], case)
    (spin, energy), (contact, ledger), (centre, error), (forces, normal) = panels[-4:]
    against_time(spin, case, "angular speed,\nbody axes (rad/s)",
                 _components(case.series["u"], "$u_{}$", "123"))
    against_time(contact, case, "contact point (m)", _components(geometry.contact(case), "${}$"))
    against_time(centre, case, "centre (m)", _components(case.series["centre"], "${}$"))
    case_panels.energies(energy, case)
    case_panels.ledger(ledger, case)
    case_panels.energy_error(error, case)
    _forces(forces, case)
    _normal_force(normal, case)
    _mark_liftoff(forces, case)
    _mark_liftoff(normal, case)
    if case.result("final_time") > case.series["time"][-1]:
        normal.set_xlim(_time_shown(case))
    for axes in panels[:-1].flat:
        axes.set_xlabel("")
    curves.align_ylabels()
    *others, above, surface = views.subfigures(2 + len(extras), 1,
                                               height_ratios=[0.6] * len(extras) + [1, 1])
    for draw, part in zip(extras, others):
        draw(part.add_subplot(), case)
    _path(above.add_subplot(), case)
    _surface(surface.add_subplot(axes_class=Axes3D, computed_zorder=False), case)
    return figure


def movie(case: Case) -> Movie:
    free = modes.is_free(case)
    figure = style.new_figure(8.8 if free else 5.6, 4.6, case.title, case.subtitle)
    grid = figure.add_gridspec(1, 1 + free, width_ratios=[1] + [0.7] * free)
    axes = figure.add_subplot(grid[0])
    path, segments = _from_above(axes, case)
    series = case.series
    ball = axes.add_patch(Circle((0, 0), geometry.radius(case), edgecolor="black", alpha=0.85,
                                 zorder=3, gid="ball"))
    (observer,) = axes.plot([], [], "o", color=OBSERVER_COLOUR, markeredgecolor="white",
                            markersize=5, zorder=4, label="observer", gid="observer")
    if free:
        bounces = free_figures.bounce_marks(axes, case)
        show_side = free_figures.side_view(figure.add_subplot(grid[1], gid="side"), case)
    style.legend_above(axes)
    clock = timing.clock(case)

    def show(frame: int) -> None:
        path.set_segments(segments[:frame])
        ball.set(center=series["centre"][frame, ::2],
                 facecolor=path.cmap(path.norm(series["y"][frame])))
        observer.set_data(*series["observer"][frame, ::2, None])
        axes.set_title(f"$t$ = {clock[frame]}", loc="left")
        if free:
            ball.set_facecolor(modes.COLOURS[int(series["mode"][frame])])
            past = series["impact_time"] <= series["time"][frame]
            bounces.set_data(series["impact_x"][past], series["impact_z"][past])
            show_side(frame)

    return figure, show
