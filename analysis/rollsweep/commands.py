"""What each command does. Matplotlib is imported only by those that draw with it."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np

from . import export, models, output
from .figures import maps
from .messages import InputError, choose, listing, note
from .pages import report, scene
from .reading import cases
from .reading.results import ResultsFile, Sweep
from .reading.selection import Selection

PICTURES = (".png", ".pdf", ".svg")
CASE_FRAMES = 2000
MOVIE_FRAMES = 500


def _sweeps(file: ResultsFile, options: Namespace) -> list[Sweep]:
    names = [choose(options.sweep, file.sweeps, "sweep")] if options.sweep else file.sweeps
    return [file.sweeps[name] for name in names]


def _selection(file: ResultsFile, options: Namespace, *names: str | None) -> Selection:
    """In the named sweep, or else the first that has all the names that the command mentions."""
    mentioned = {name for name in names if name}
    mentioned |= {setting.partition("=")[0].strip() for setting in options.select}
    sweep = max(_sweeps(file, options),
                key=lambda sweep: (len(mentioned & {*sweep.varied, *sweep.results}),
                                   len(mentioned & {*sweep.fixed})))
    if not options.sweep and len(file.sweeps) > 1:
        options.remark = f"this is sweep {sweep.name}; --sweep takes: {listing(list(file.sweeps))}"
    return Selection(sweep, options.select)


def _writing(file: ResultsFile, options: Namespace,
             endings: tuple[str, ...]) -> AbstractContextManager[Path]:
    if options.output is None:
        command = options.command if options.command != "report" else None
        stem = "-".join(filter(None, (file.path.stem, options.sweep, command)))
        options.output = stem + endings[0]
    return output.writing(Path(options.output), endings, file)


def _picture(file: ResultsFile, options: Namespace, draw: Callable[[], Any]) -> None:
    from .figures import style

    with _writing(file, options, PICTURES) as path, style.styled():
        style.save(draw(), path, options.dpi)


def _case(file: ResultsFile, options: Namespace, replay_frames: int) -> cases.Case:
    if options.case is not None and (options.select or options.worst):
        raise InputError("--case picks a case by itself; leave out --select and --worst")
    selection = _selection(file, options)
    index = cases.pick(selection, options.case, options.worst)
    case = cases.load(selection.sweep, index, options.frames, replay_frames)
    frames, steps = case.capacity("time"), case.result("steps")
    if options.command == "case" and options.frames is None and steps > 2 * frames:
        note(f"{frames} frames for {steps:.0f} steps will miss turns and peaks; "
             f"try --frames {min(4 * steps, 1e6):.0f}")
    return case


def run_map(file: ResultsFile, options: Namespace) -> None:
    from .figures import map_figure

    request = maps.MapRequest(options.result, options.x, options.y, options.panels, options.reduce,
                              options.where, options.bins, options.scale, options.intervals)
    selection = _selection(file, options, options.result, options.x, options.y, *options.panels)
    _picture(file, options,
             lambda: map_figure.draw(maps.compute(selection, request), options.limits))


def run_energy(file: ResultsFile, options: Namespace) -> None:
    from .figures import energy

    selection = _selection(file, options, options.against)
    _picture(file, options, lambda: energy.draw(selection, options.against))


def run_case(file: ResultsFile, options: Namespace) -> None:
    def draw() -> Any:
        case = _case(file, options, CASE_FRAMES)
        return models.for_case(case).case_figure(case)

    _picture(file, options, draw)


def run_animate(file: ResultsFile, options: Namespace) -> None:
    from .figures import movie, style

    with _writing(file, options, (".gif", ".mp4", ".html")) as path, style.styled():
        movie.check_format(path)
        case = _case(file, options, MOVIE_FRAMES)
        view = models.for_case(case)
        if not isinstance(view, models.AnimatedView):
            raise InputError("there is no animation of this trajectory of the model "
                             f"{case.sweep.model}; the command case plots it against time")
        real_time = (case.capacity("time") - 1) / case.parameter("duration")
        fps = options.fps or float(np.clip(real_time, 5, 50))
        if path.suffix == ".html":
            path.write_text(scene.page(case, view.scene(case), fps), encoding="utf-8")
        else:
            figure, show = view.movie(case)
            movie.write(figure, show, len(case.series["time"]), path, fps, options.dpi)


def run_report(file: ResultsFile, options: Namespace) -> None:
    with _writing(file, options, (".html", ".htm")) as path:
        path.write_text(report.page(file, _sweeps(file, options)), "utf-8", errors="replace")


def run_export(file: ResultsFile, options: Namespace) -> None:
    selections = ([_selection(file, options)] if options.select
                  else [Selection(sweep) for sweep in _sweeps(file, options)])
    known = dict.fromkeys(name for selection in selections for name in selection.sweep.results)
    results = [choose(name, known, "result") for name in options.results]
    if options.output == "-":
        export.write_csv(selections, results, sys.stdout)
        return
    with _writing(file, options, (".csv",)) as path, path.open("w", encoding="utf-8") as stream:
        export.write_csv(selections, results, stream)


def run(options: Namespace) -> None:
    options.remark = None
    options.run(ResultsFile(options.file), options)
    if options.remark:
        note(options.remark)
    if options.output != "-":
        print(options.output)
