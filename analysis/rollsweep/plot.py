"""Each command of rollsweep-plot as a function, with its options as keywords.

`source` is a sweep's Dataset from `rollsweep.open` or `rollsweep.run`, also after a selection or
with variables of your own: a picture shows what the Dataset holds. It may also be all the sweeps
that those return, or the path of a results file; `sweep` then picks one by name. `select` maps
names to values, and takes the nearest within 0.1%.

Figures are made without pyplot and leave the backend and rcParams alone. A notebook shows one that
is the value of a cell. `output` also writes it, with `dpi` dots per inch, as does its `savefig`.
A mistake raises `rollsweep.InputError`.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import cli, models
from .messages import InputError, for_python, note
from .reading.results import ResultsFile
from .reading.sweep import Sweep

if TYPE_CHECKING:
    import xarray
    from matplotlib.figure import Figure

    File = str | os.PathLike[str]
    Source = xarray.Dataset | Mapping[str, xarray.Dataset] | File
    Select = Mapping[str, float | str]

__all__ = ["animate", "bifurcation", "case", "energy", "export", "map", "report", "section",
           "sensitivity"]


def _sweeps(source: Any) -> Mapping[str, Sweep]:
    if isinstance(source, (str, os.PathLike)):
        return ResultsFile(source).sweeps
    import xarray

    from .reading.held import HeldSweep

    if isinstance(source, xarray.Dataset):
        sweep = HeldSweep(source)
        return {sweep.name: sweep}
    if isinstance(source, Mapping) and source and all(
            isinstance(item, xarray.Dataset) for item in source.values()):
        return {name: HeldSweep(item) for name, item in source.items()}
    raise InputError("give a sweep's Dataset, a dict of them or the path of a results file, not "
                     f"this {type(source).__name__}; a result is chosen by its name")


def _words(name: str, value: Any) -> list[str]:
    """A keyword as the command takes it, so that both check it in one way."""
    option = f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
    if value is None or value is False:
        return []
    if name in ("worst", "drop", "intervals"):
        return [option] * bool(value)
    if name == "select":
        if not isinstance(value, Mapping):
            raise InputError(f"select must be a dict of names and values, not {value!r}")
        return [f"{option}={key}={np.asarray(item)}" for key, item in value.items()]
    if name.endswith("limits"):
        if np.shape(value) != (2,):
            raise InputError(f"{name} must be a pair of numbers, not {value!r}")
        return [option, *(str(end) for end in value)]
    if name in ("panels", "results", "wrap") and np.ndim(value):
        return [f"{option}={item}" for item in value]
    if np.ndim(value):
        raise InputError(f"{name} takes one name or value, not this {type(value).__name__}; to "
                         "draw an array, assign it to the Dataset and give its name")
    if hasattr(value, "__array__"):
        value = np.asarray(value)
    return [f"{option}={os.fspath(value) if isinstance(value, os.PathLike) else value}"]


def _run(command: str, source: Source, **keywords: Any) -> Any:
    """The figure, or else the path that was written."""
    with for_python():
        held = {name: _sweeps(keywords.pop(name)) for name in ["threshold"]
                if not isinstance(keywords.get(name), (str, os.PathLike, type(None)))}
        words = [word for name, value in keywords.items() for word in _words(name, value)]
        options = cli.parse([command, "source", *words])
        vars(options).update(held, figure_only=True)
        figure = options.run(models.labelled(_sweeps(source)), options)
        if options.remark:
            note(options.remark)
    return Path(options.output) if figure is None else figure


def map(source: Source, result: str | None = None, *, x: str | None = None, y: str | None = None,
        panels: str | Sequence[str] = (), lines: str | None = None,
        threshold: Source | None = None,
        reduce: Literal["max", "min", "mean", "median", "std", "share"] | None = None,
        where: str | None = None, intervals: bool = False, bins: int | None = None,
        scale: Literal["linear", "log"] | None = None, limits: Sequence[float] | None = None,
        select: Select | None = None, sweep: str | None = None, output: File | None = None,
        dpi: int | None = None) -> Figure:
    """A result over one or two axes.

    `result` defaults to the threshold, else a result of a measure or of `keep`, else the error,
    else the first state's final value.
    `x` alone gives a curve. `panels` gives a panel for each value of some parameters, and `reduce`
    combines the cases that share a cell. `where`, such as "<1e-8" or "finite", shows the share of
    the cases that meet it. `intervals` adds the 95% interval of a share or a mean. `bins` divides a
    sampled parameter. `scale` and `limits` are those of the result. A reduced sweep shows the
    shares or the mean of its members, with their intervals.
    `lines` gives a curve for each value of a parameter, or for the share of each class. `threshold`
    draws another sweep's threshold over the map: its Dataset, its name in `source`, or its file.
    """
    figure: Figure = _run("map", source, result=result, x=x, y=y, panels=panels, reduce=reduce,
                          where=where, intervals=intervals, bins=bins, scale=scale, limits=limits,
                          lines=lines, threshold=threshold, select=select, sweep=sweep,
                          output=output, dpi=dpi)
    return figure


def energy(source: Source, *, against: str | None = None, select: Select | None = None,
           sweep: str | None = None, output: File | None = None, dpi: int | None = None) -> Figure:
    """The energy errors and what they depend on, or only the panel `against` one cause."""
    figure: Figure = _run("energy", source, against=against, select=select, sweep=sweep,
                          output=output, dpi=dpi)
    return figure


def bifurcation(source: Source, *, x: str | None = None, y: str,
                panels: str | Sequence[str] = (), colour: str | None = None,
                after: float | None = None, wrap: str | Sequence[str] = (),
                crossing: str | None = None,
                x_limits: Sequence[float] | None = None, y_limits: Sequence[float] | None = None,
                select: Select | None = None, sweep: str | None = None, output: File | None = None,
                dpi: int | None = None) -> Figure:
    """The quantity `y` at each stored frame or impact, against the parameter `x`.

    `y` is named as in a formula, such as "centre.y" or "impact_speed". `x` defaults to the only
    axis that varies. `after` leaves out the transient before that time. `wrap` names an angle to
    bring into -pi to pi, or is "NAME=PERIOD" for 0 to PERIOD. `colour` is a parameter, a result or
    "case". `panels` gives a panel for each value of some parameters. The limits zoom in.
    `crossing`, such as "x" or "x=0.5", interpolates the frames to where that rises through 0 or
    the level. Only ok cases with a stored trajectory are drawn, and the title counts the others.
    """
    figure: Figure = _run("bifurcation", source, x=x, y=y, panels=panels, colour=colour,
                          after=after, wrap=wrap, x_limits=x_limits, y_limits=y_limits,
                          crossing=crossing, select=select, sweep=sweep, output=output, dpi=dpi)
    return figure


def section(source: Source, *, x: str, y: str,
            panels: str | Sequence[str] = (), colour: str | None = None,
            after: float | None = None, wrap: str | Sequence[str] = (),
            crossing: str | None = None,
            x_limits: Sequence[float] | None = None, y_limits: Sequence[float] | None = None,
            select: Select | None = None, sweep: str | None = None, output: File | None = None,
            dpi: int | None = None) -> Figure:
    """Two quantities against each other, at each stored frame or at each impact, with the keywords
    of `bifurcation`. Frames give a Poincaré section only if they are whole periods of the drive
    apart or with `crossing`, and the title says whether they do."""
    figure: Figure = _run("section", source, x=x, y=y, panels=panels, colour=colour,
                          after=after, wrap=wrap, x_limits=x_limits, y_limits=y_limits,
                          crossing=crossing, select=select, sweep=sweep, output=output, dpi=dpi)
    return figure


def sensitivity(source: Source, result: str | None = None, *, x: str | None = None,
                drop: bool = False, select: Select | None = None, sweep: str | None = None,
                output: File | None = None, dpi: int | None = None) -> Figure:
    """The indices of `rollsweep.sensitivity` with their 95% intervals: bars at one grid point, or
    curves along the axis `x`, by default the one that varies. `drop` leaves out the rows of the
    design in which a case has no value."""
    figure: Figure = _run("sensitivity", source, result=result, x=x, drop=drop, select=select,
                          sweep=sweep, output=output, dpi=dpi)
    return figure


def case(source: Source, case: int | None = None, *, worst: bool = False,
         frames: int | None = None, select: Select | None = None, sweep: str | None = None,
         output: File | None = None, dpi: int | None = None) -> Figure:
    """One case against time: that with the index `case` in the file, else the one selected, else
    that with the largest energy error, else the first that is ok. `frames` recomputes it with so
    many frames."""
    figure: Figure = _run("case", source, case=case, worst=worst, frames=frames, select=select,
                          sweep=sweep, output=output, dpi=dpi)
    return figure


def animate(source: Source, output: File | None = None, *, case: int | None = None,
            worst: bool = False, frames: int | None = None, fps: float | None = None,
            select: Select | None = None, sweep: str | None = None, dpi: int | None = None) -> Path:
    """Writes one case in motion, chosen as for `case`, to a .gif, .mp4 or .html file."""
    return Path(_run("animate", source, case=case, worst=worst, frames=frames, fps=fps,
                     select=select, sweep=sweep, output=output, dpi=dpi))


def report(source: Source, output: File | None = None, *, sweep: str | None = None) -> Path:
    """Writes an .html page about the sweeps, which works offline."""
    return Path(_run("report", source, sweep=sweep, output=output))


def export(source: Source, output: File | None = None, *, results: str | Sequence[str] = (),
           select: Select | None = None, sweep: str | None = None) -> Path:
    """Writes a .csv table with a row for each case, and all results or only `results`."""
    return Path(_run("export", source, results=results, select=select, sweep=sweep, output=output))
