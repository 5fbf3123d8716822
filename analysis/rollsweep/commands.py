"""What each command does. Matplotlib is imported only by those that draw with it."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from . import export, models, output
from .figures import boundary, maps
from .messages import InputError, choose, listing, note
from .models.timing import Pace
from .pages import report, scene
from .reading import cases, points
from .reading.results import ResultsFile
from .reading.selection import Selection
from .reading.study import SAMPLE
from .reading.sweep import Sweep

PICTURES = (".png", ".pdf", ".svg")
CASE_FRAMES = 2000
MOVIE_FRAMES = 500
MOST_FRAMES = {".gif": 2000, ".mp4": 5000, ".html": 20_000}  # that an animation takes unasked
MOST_REPLAYED = 1_000_000

Sweeps = Mapping[str, Sweep]  # those of a file, or of Datasets


def _sweeps(sweeps: Sweeps, options: Namespace) -> list[Sweep]:
    names = [choose(options.sweep, sweeps, "sweep")] if options.sweep else sweeps
    return [sweeps[name] for name in names]


def _sweep(sweeps: Sweeps, options: Namespace, *names: str | None) -> Sweep:
    """The named sweep, or else the first that has all the names that the command mentions."""
    mentioned = {name for name in names if name}
    mentioned |= {setting.partition("=")[0].strip() for setting in options.select}
    sweep = max(_sweeps(sweeps, options),
                key=lambda sweep: (len(mentioned & {*sweep.varied, *sweep.results, *sweep.pooled}),
                                   len(mentioned & {*sweep.fixed})))
    if not options.sweep and len(sweeps) > 1:
        options.remark = f"this is sweep {sweep.name}; --sweep takes: {listing(list(sweeps))}"
    return sweep


def _selection(sweeps: Sweeps, options: Namespace, *names: str | None) -> Selection:
    return Selection(_sweep(sweeps, options, *names), options.select)


def _writing(sweeps: Sweeps, options: Namespace,
             endings: tuple[str, ...]) -> AbstractContextManager[Path]:
    file = next((sweep.file for sweep in sweeps.values() if sweep.has_file), None)
    if options.output is None:
        command = options.command if options.command != "report" else None
        stem = file.path.stem if file else "rollsweep"
        options.output = "-".join(filter(None, (stem, options.sweep, command))) + endings[0]
    return output.writing(Path(options.output), endings,
                          str(file.attributes["config"]) if file else "")


def _paced(case: cases.Case, most: int, stride: int) -> cases.Case:
    """With enough frames for its fastest motion, as far as `most` allow."""
    view = models.for_case(case)
    while isinstance(view, models.AnimatedView):  # more frames may find a higher peak
        pace = Pace.of(case, view.rates(case))
        allowed = min(most * pace.frames // case.series["time"].size, MOST_REPLAYED)
        needed = pace.needed(stride)
        if pace.frames >= min(needed, allowed) or needed > 2 * allowed:  # no use, or no hope
            break
        case = cases.reframe(case, min(needed + needed // 4, allowed))
        if case.capacity("time") <= pace.frames:
            break
    return case


def _case(sweeps: Sweeps, options: Namespace, replay_frames: int,
          paced: Callable[[cases.Case], cases.Case] | None = None) -> cases.Case:
    if options.case is not None and (options.select or options.worst):
        raise InputError("--case picks a case by itself; leave out --select and --worst")
    sweep = _sweep(sweeps, options)
    member = next((setting for setting in options.select if sweep.study.is_reduced
                   and setting.partition("=")[0].strip() == SAMPLE), None)
    selection = Selection(sweep, [setting for setting in options.select if setting != member])
    index = (cases.pick_member(selection, member.partition("=")[2].strip()) if member
             else cases.pick(selection, options.case, options.worst))
    case = cases.load(sweep, index, options.frames, replay_frames,
                      suffices=models.view(sweep).is_whole)
    if paced and options.frames is None:
        case = paced(case)
    if rows := models.for_case(case).rows_wanted(case):
        case = cases.refine(case, rows)
    time = case.series["time"]
    frames, steps = case.capacity("time"), case.result("steps")
    if case.starts_late:
        steps *= 1 - time[0] / time[-1]
    if options.command == "case" and options.frames is None and steps > 2 * frames:
        note(f"{frames} frames for {steps:.0f} steps will miss turns and peaks; "
             f"try --frames {min(4 * steps, 1e6):.0f}")
    return case


def _picture(sweeps: Sweeps, options: Namespace, draw: Callable[[], Any]) -> Any:
    """The figure, which is also written unless the caller wants only that."""
    from .figures import style

    with style.styled():
        if options.output is None and options.figure_only:
            return style.finish(draw())
        with _writing(sweeps, options, PICTURES) as path:
            figure = style.finish(draw())
            style.save(figure, path, options.dpi)
        return figure


def _threshold_source(sweeps: Sweeps, source: str | Sweeps) -> Sweeps:
    """From SWEEP, FILE or FILE:SWEEP."""
    if not isinstance(source, str):
        return source
    if source in sweeps:
        return {source: sweeps[source]}
    path, _, name = (source, "", "") if Path(source).exists() else source.rpartition(":")
    if not Path(path).is_file():
        raise InputError(f"no sweep or file {source!r} for --threshold; the sweeps are: "
                         + listing(list(sweeps)))
    others = ResultsFile(path).sweeps
    return {name: others[choose(name, others, "sweep")]} if name else others


def run_map(sweeps: Sweeps, options: Namespace) -> Any:
    from .figures import map_figure

    request = maps.MapRequest(options.result, options.x, options.y, options.panels, options.reduce,
                              options.where, options.bins, options.scale, options.intervals,
                              options.lines)
    names = (options.result, options.x, options.y, options.lines, *options.panels)
    if options.threshold is None:
        compute = partial(maps.compute, _selection(sweeps, options, *names), request)
    else:
        searched = boundary.searching(_threshold_source(sweeps, options.threshold))
        plain = {name: sweep for name, sweep in sweeps.items() if not sweep.study.search}
        sweep = _sweep(sweeps if options.sweep else plain or sweeps, options, *names)
        compute = partial(boundary.compute, sweep, options.select, request, searched)
    return _picture(sweeps, options, lambda: map_figure.draw(compute(), options.limits))


def run_energy(sweeps: Sweeps, options: Namespace) -> Any:
    from .figures import energy

    selection = _selection(sweeps, options, options.against)
    return _picture(sweeps, options, lambda: energy.draw(selection, options.against))


def run_bifurcation(sweeps: Sweeps, options: Namespace) -> Any:
    from .figures import diagram_figure, diagrams

    request = diagrams.Request(options.command == "section", options.x, options.y, options.panels,
                               options.colour, options.after, options.wrap, options.x_limits,
                               options.y_limits, options.crossing)
    having = {name: sweep for name, sweep in sweeps.items()
              if not options.sweep and points.stores(sweep, options.y)}
    selection = _selection(having or sweeps, options, None if request.is_section else options.x,
                           options.colour, *options.panels)
    return _picture(sweeps, options,
                    lambda: diagram_figure.draw(diagrams.compute(selection, request)))


run_section = run_bifurcation


def run_sensitivity(sweeps: Sweeps, options: Namespace) -> Any:
    from .figures import sensitivity

    designs = {name: sweep for name, sweep in sweeps.items() if sweep.is_saltelli}
    selection = _selection(sweeps if options.sweep else designs or sweeps, options, options.result,
                           options.x)
    return _picture(sweeps, options,
                    lambda: sensitivity.draw(selection, options.result, options.x, options.drop))


def run_case(sweeps: Sweeps, options: Namespace) -> Any:
    def draw() -> Any:
        case = _case(sweeps, options, CASE_FRAMES)
        return models.for_case(case).case_figure(case)

    return _picture(sweeps, options, draw)


def run_animate(sweeps: Sweeps, options: Namespace) -> None:
    from .figures import movie, style

    with _writing(sweeps, options, (".gif", ".mp4", ".html")) as path, style.styled():
        if (sweep := _sweep(sweeps, options)).study.is_own:
            raise InputError(f"the model {sweep.model} is from a model file, which has no scene to "
                             "animate; the command case plots it against time")
        movie.check_format(path)
        stride = movie.stride(path, options.fps)
        case = _case(sweeps, options, MOVIE_FRAMES,
                     lambda case: _paced(case, MOST_FRAMES[path.suffix], stride))
        view = models.for_case(case)
        if not isinstance(view, models.AnimatedView):
            raise InputError("there is no animation of this trajectory of the model "
                             f"{case.sweep.model}; the command case plots it against time")
        pace = Pace.of(case, view.rates(case))
        if caveat := pace.caveat(stride) * (case.series["time"].size > 1):
            note(f"warning: {caveat}")
        real_time = (pace.frames - 1) / pace.seconds if pace.seconds > 0 else 0
        fps = options.fps or float(np.clip(real_time, 5, 50))
        if path.suffix == ".html":
            path.write_text(scene.page(case, view.scene(case), pace, fps, caveat), encoding="utf-8")
        else:
            figure, show = view.movie(case)
            if caveat:
                movie.warn(figure, caveat)
            movie.write(figure, show, len(case.series["time"]), path, fps, options.dpi)


def run_report(sweeps: Sweeps, options: Namespace) -> None:
    with _writing(sweeps, options, (".html", ".htm")) as path:
        chosen = _sweeps(sweeps, options)
        if len({sweep.file.path for sweep in chosen}) > 1:
            raise InputError("a report is of one results file, and these sweeps are of several")
        path.write_text(report.page(chosen[0].file, chosen), "utf-8", errors="replace")


def run_export(sweeps: Sweeps, options: Namespace) -> None:
    selections = ([_selection(sweeps, options)] if options.select
                  else [Selection(sweep) for sweep in _sweeps(sweeps, options)])
    results = export.columns_of([selection.sweep for selection in selections], options.results)
    if options.output == "-":
        export.write_csv(selections, results, sys.stdout)
        return
    with _writing(sweeps, options, (".csv",)) as path, path.open("w", encoding="utf-8") as stream:
        export.write_csv(selections, results, stream)


def run(options: Namespace) -> None:
    options.run(models.labelled(ResultsFile(options.file).sweeps), options)
    if options.remark:
        note(options.remark)
    if options.output != "-":
        print(options.output)
