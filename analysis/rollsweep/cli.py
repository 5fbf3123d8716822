"""The command line of rollsweep-plot."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from . import commands
from .messages import InputError, discard, listing, note, reserve_streams
from .reading.reduce import REDUCERS
from .reading.variables import ERROR


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # argparse's own misses -1e3

    def error(self, message: str) -> NoReturn:
        raise InputError(message)

    def print_help(self, file: Any = None) -> None:
        print(self.format_help(), end="", file=file, flush=True)  # argparse's own hides a failure

    def option_names(self) -> list[str]:
        return [action.option_strings[-1] for action in self._actions if action.option_strings]


def _within(kind: type[int] | type[float], low: float, high: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if low <= kind(text) <= high:
                return kind(text)
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a {'whole ' * (kind is int)}number from {low} to {high}")

    return parse


def _case_index(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not the index of one case") from None


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _add_map_options(add: Callable[..., Any]) -> None:
    add("-r", "--result", metavar="NAME",
        help=f"what to show (default: {ERROR}, or else the first state's final value)")
    add("-x", metavar="NAME", help="horizontal axis; without -y, the map is a curve")
    add("-y", metavar="NAME", help="vertical axis")
    add("--panels", type=_names, action="extend", default=[], metavar="NAME,...",
        help="a panel for each value of these parameters")
    add("--lines", metavar="NAME",
        help="a curve for each value of this parameter, or for the share of each class")
    add("--threshold", metavar="SOURCE",
        help="draw the threshold of another sweep over the map: SWEEP, FILE or FILE:SWEEP")
    add("--reduce", choices=[*REDUCERS, "share"], type=str.lower,
        help="how to combine the cases in a cell (default: max for errors, otherwise mean)")
    add("--where", metavar="CONDITION", help="show the share of cases with '<1e-8', =2, finite...")
    add("--intervals", action="store_true",
        help="draw the 95%% interval of each share or mean on a curve")
    add("--bins", type=_within(int, 1, 1000), metavar="N",
        help="bins along a sampled parameter, in place of points")
    add("--scale", choices=["linear", "log"], type=str.lower, help="default: log for errors")
    add("--limits", type=float, nargs=2, metavar=("LOW", "HIGH"), help="ends of the scale")


def _add_diagram_options(add: Callable[..., Any]) -> None:
    add("-y", required=True, metavar="QUANTITY", help="of the frames or impacts, such as centre.y")
    add("--after", type=_within(float, 0, 1e300), default=0, metavar="SECONDS",
        help="leave out the transient before this time")
    add("--wrap", action="append", default=[], metavar="QUANTITY[=PERIOD]",
        help="bring an angle into -pi to pi, or a quantity into 0 to PERIOD; may be repeated")
    add("--crossing", metavar="QUANTITY[=LEVEL]",
        help="interpolate the frames to where this rises through LEVEL (default: 0)")
    add("--colour", metavar="NAME", help="colour by a parameter, by a result, or by `case`")
    add("--panels", type=_names, action="extend", default=[], metavar="NAME,...",
        help="a panel for each value of these parameters")
    for axis in "xy":
        add(f"--{axis}-limits", type=float, nargs=2, metavar=("LOW", "HIGH"),
            help=f"only this part of the {axis} axis")


def _add_case_options(add: Callable[..., Any], most_frames: int = 1_000_000) -> None:
    add("--case", type=_case_index, metavar="INDEX", help="the case with this index")
    add("--worst", action="store_true",
        help="the selected case with the largest energy error (the default, if there is one)")
    add("--frames", type=_within(int, 2, most_frames), metavar="N",
        help="recompute the trajectory with this many frames")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="rollsweep-plot", description="Plots a results file of rollsweep.",
                     epilog="rollsweep-plot COMMAND --help lists a command's options.")
    parsers = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str, formats: str, dpi: int = 0) -> Callable[..., Any]:
        sub = parsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(run=getattr(commands, f"run_{name}"), parser=sub, remark=None,
                         figure_only=False)
        sub.add_argument("file", metavar="FILE", help="the results file")
        sub.add_argument("-o", "--output", metavar="OUT", help=f"where to write: {formats}")
        sub.add_argument("--sweep", metavar="NAME", help="one of the file's sweeps")
        if name != "report":
            sub.add_argument("-s", "--select", action="append", default=[], metavar="NAME=VALUE",
                             help="only the cases with this value; may be repeated")
        if dpi:
            sub.add_argument("--dpi", type=_within(int, 20, 1200), default=dpi, metavar="N",
                             help=f"dots per inch (default: {dpi})")
        return sub.add_argument

    pictures = ", ".join(commands.PICTURES)
    _add_map_options(command("map", "a result over one or two axes", pictures, 200))
    add = command("energy", "the energy errors and what they depend on", pictures, 200)
    add("--against", metavar="NAME", help="only the panel of the error against this")
    add = command("bifurcation", "stored frames or impacts along a parameter", pictures, 200)
    add("-x", metavar="NAME", help="the parameter (default: the only axis that varies)")
    _add_diagram_options(add)
    add = command("section", "two quantities of stored frames or impacts", pictures, 200)
    add("-x", required=True, metavar="QUANTITY", help="of the same table as -y")
    _add_diagram_options(add)
    add = command("sensitivity", "Sobol indices of a result, with intervals", pictures, 200)
    add("-r", "--result", metavar="NAME", help="whose variance to explain (default: as for map)")
    add("-x", metavar="NAME", help="the axis to draw them along (default: the one that varies)")
    add("--drop", action="store_true", help="leave out the rows in which a case has no value")
    _add_case_options(command("case", "one case against time", pictures, 150), 10_000_000)
    add = command("animate", "one case in motion", ".gif, .mp4, .html", 100)
    _add_case_options(add)
    add("--fps", type=_within(float, 0.1, 240), help="frames a second (default: real time)")
    command("report", "a page about the whole file that works offline", ".html")
    add = command("export", "a table with a row for each case", ".csv, or - for standard output")
    add("-r", "--results", type=_names, action="extend", default=[], metavar="NAME,...",
        help="only these results")

    options, unknown = parser.parse_known_args(arguments)
    if options.command is None:
        parser.error(f"give a command: {listing(list(parsers.choices))}")
    if unknown:
        parser.error(f"{options.command} takes no {unknown[0]!r}; its options are: "
                     + listing(options.parser.option_names()))
    return options


def main(arguments: Sequence[str] | None = None) -> int:
    reserve_streams()
    try:
        commands.run(parse(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except InputError as error:
        note(str(error))
        return 2
    except MemoryError:
        note("out of memory; narrow the cases down with --select")
        return 1
    except OSError as error:  # files have their own messages, so this is standard output
        discard(sys.stdout)
        if not isinstance(error, BrokenPipeError):  # `export -o - | head` is no failure
            note(f"cannot write to standard output: {error.strerror}")
            return 1
    except KeyboardInterrupt:
        return 130
    return 0
