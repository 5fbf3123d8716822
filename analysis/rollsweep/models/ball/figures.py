"""Pictures of one case of the ball. y is up, so from above z points down the page."""

from typing import Any

import numpy as np
from matplotlib import colors
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator
from mpl_toolkits.mplot3d import Axes3D

from ...figures import case_panels, style
from ...figures.case_panels import against_time
from ...labels import PALETTE
from ...reading.cases import Case
from ...reading.results import Array
from ..views import Movie
from . import geometry

HEIGHT_LABEL = "height $y$ of the contact point (m)"
OBSERVER_COLOUR = PALETTE[1]


def _components(values: Array, pattern: str, names: str = "xyz") -> dict[str, Array]:
    return {pattern.format(name): column for name, column in zip(names, values.T)}


def _forces(axes: Any, case: Case) -> None:
    against_time(axes, case, "reaction force (N)", _components(case.series["reaction"], "$F_{}$"))


def _normal_force(axes: Any, case: Case) -> None:
    time, force = case.series["time"], case.series["normal_force"]
    against_time(axes, case, "normal force (N)", {"_normal force": force})
    if (force < 0).any():
        axes.fill_between(time, force, where=force < 0, interpolate=True, color=PALETTE[1],
                          alpha=0.4, linewidth=0, label="street pulls")


def _mark_liftoff(axes: Any, case: Case) -> None:
    liftoff = case.result("liftoff_time")
    if np.isfinite(liftoff):
        axes.axvline(liftoff, color="black", linestyle="--", linewidth=1, gid="lift-off",
                     marker="v", markevery=[1], markersize=5, clip_on=False,
                     label=f"lift-off, {liftoff:.3g} s")
        style.legend_above(axes)


def _from_above(axes: Any, case: Case) -> tuple[Any, Array]:
    """Draws the street's contours and the path. Returns the path and its segments."""
    x, z, height = geometry.street(case, 400)
    if height.size and np.ptp(height) > 0:
        axes.contour(x, z, height, levels=10, colors="#cccccc", linewidths=0.6, linestyles="-",
                     zorder=1)
    contact = geometry.contact(case)
    low, high = contact[:, 1].min(), contact[:, 1].max()
    margin = 0.5 * (high - low < 1e-12)
    segments = np.stack([contact[:-1, ::2], contact[1:, ::2]], axis=1)
    path = LineCollection(list(segments), array=(contact[:-1, 1] + contact[1:, 1]) / 2,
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
    _from_above(axes, case)
    for name, frame, symbol in (("start", 0, "o"), ("end", -1, "s")):
        axes.plot(case.series["x"][frame], case.series["z"][frame], symbol, color="white",
                  markeredgecolor="black", markersize=5, label=name)
    style.legend_above(axes)
    axes.set_title("from above", loc="left")


def _surface(axes: Any, case: Case) -> None:
    x, z, height = geometry.street(case, 100)
    if height.size:
        axes.plot_surface(*np.meshgrid(x, z), height, cmap="cividis", rcount=100, ccount=100,
                          linewidth=0, antialiased=False, rasterized=True, gid="street", zorder=1)
    axes.plot(*geometry.contact(case)[:, [0, 2, 1]].T, color=PALETTE[1], linewidth=1, zorder=2)
    axes.set(xlabel="$x$ (m)", ylabel="$z$ (m)", zlabel="$y$ (m)")
    axes.set_title("street and path (height not to scale)")
    axes.invert_yaxis()
    axes.view_init(elev=35, azim=-60)
    axes.set_box_aspect((1, 1, 0.5), zoom=0.84)
    for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
        axis.set_major_locator(MaxNLocator(4))


def case_figure(case: Case) -> Any:
    figure = style.new_figure(12.5, 8.2, case.title, case.subtitle)
    curves, views = figure.subfigures(1, 2, width_ratios=(2, 1.1))
    panels = curves.subplots(4, 2, sharex=True)
    (spin, energy), (contact, ledger), (centre, error), (forces, normal) = panels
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
    for axes in panels[:-1].flat:
        axes.set_xlabel("")
    curves.align_ylabels()
    above, surface = views.subfigures(2, 1)
    _path(above.add_subplot(), case)
    _surface(surface.add_subplot(axes_class=Axes3D, computed_zorder=False), case)
    return figure


def movie(case: Case) -> Movie:
    figure = style.new_figure(5.6, 4.6, case.title, case.subtitle)
    axes = figure.add_subplot()
    path, segments = _from_above(axes, case)
    series = case.series
    ball = axes.add_patch(Circle((0, 0), geometry.radius(case), edgecolor="black", alpha=0.85,
                                 zorder=3, gid="ball"))
    (observer,) = axes.plot([], [], "o", color=OBSERVER_COLOUR, markeredgecolor="white",
                            markersize=5, zorder=4, label="observer", gid="observer")
    style.legend_above(axes)

    def show(frame: int) -> None:
        path.set_segments(segments[:frame])
        ball.set(center=series["centre"][frame, ::2],
                 facecolor=path.cmap(path.norm(series["y"][frame])))
        observer.set_data(*series["observer"][frame, ::2, None])
        axes.set_title(f"$t$ = {series['time'][frame]:.2f} s", loc="left")

    return figure, show
