"""What the user is told: mistakes, notes and progress."""

import difflib
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TextIO

LONGEST_LIST = 60
LOG_SECONDS = 5
SWITCHES = ("resume", "overwrite", "drop", "worst", "intervals")
VALUED = ("set", "threads", "time-limit", "sweep", "select", "case", "frames", "result", "results",
          "x", "y", "o", "panels", "reduce", "where", "bins", "scale", "limits", "against", "dpi",
          "after", "wrap", "colour", "crossing", "fps", "lines", "threshold", "reuse")
_warning = ContextVar("warning", default=False)


class InputError(Exception):
    """A mistake that the user can mend. Its text is one line."""


class RunError(Exception):
    """The program failed while it ran. The cases that it had saved are kept."""


def listing(words: Sequence[str], longest: int = LONGEST_LIST) -> str:
    if len(words) > longest:
        words = [*words[:longest - 2], "...", words[-1]]
    return ", ".join(words) or "(none)"


def _parts(name: str) -> list[str]:
    return re.findall(r"[^-_. ]+", name.lower())


def _has_parts(name: str, some: str) -> bool:
    return len("".join(_parts(some))) >= 3 and all(
        part in (name.lower() if len(part) >= 3 else _parts(name)) for part in _parts(some))


def _same_subject(word: str, name: str) -> bool:
    """The first part says what a name is about. Four letters suffice, as in shake and shaking."""
    ours, theirs = _parts(word), _parts(name)
    return bool(ours) and len(theirs) > 1 and ours[0][:4] == theirs[0][:4]


def _nearest(word: str, names: Sequence[str]) -> list[str]:
    """A slip, else a name with the same parts, else those of the same subject, else a likeness."""
    related = [name for name in names if _has_parts(name, word) or _has_parts(word, name)]
    return (difflib.get_close_matches(word, names, n=1, cutoff=0.85)
            or difflib.get_close_matches(word, related, n=1, cutoff=0)
            or [name for name in names if _same_subject(word, name)]
            or difflib.get_close_matches(word, names, n=1))


def choose(word: str, valid: Iterable[str], kind: str) -> str:
    """`word` if it is valid; otherwise an error that lists what is."""
    names = list(valid)
    if word in names:
        return word
    near = _nearest(word.lower(), names)
    hint = f" (did you mean {' or '.join(near)}?)" if near else ""
    raise InputError(f"no {kind} {word!r}{hint}; choose from: {listing(names)}")


def reserve_streams() -> None:
    """Before any file is opened: it would take a closed stream's number, and receive messages.
    The stand-ins are read-only, so that writes fail as they would have."""
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdout = sys.stdout or open(1, "w", errors="replace", closefd=False)
    sys.stderr = sys.stderr or open(os.devnull, "w", errors="replace")


def discard(stream: TextIO) -> None:
    """Drops what a broken stream holds and will get, which would fail again when Python exits."""
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


class _Log:
    """Standard error, whose loss is no reason to give up the work."""

    def write(self, text: str) -> None:
        try:
            print(text, end="", file=sys.stderr, flush=True)
        except OSError:
            discard(sys.stderr)

    def flush(self) -> None:
        """Every write is flushed."""


def warn(text: str) -> None:
    """A Python warning, at the line that called this package."""
    frame: Any = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in (
            "rollsweep", "contextlib"):
        frame, level = frame.f_back, level + 1
    warnings.warn(text.removeprefix("warning: "), stacklevel=level)


def note(text: str) -> None:
    if _warning.get():
        warn(in_keywords(text))
    else:
        _Log().write("rollsweep-plot: " + " ".join(text.splitlines()) + "\n")


def in_keywords(text: str) -> str:
    """Advice on a command's options, as advice on a function's. What is in quotes stays."""
    def keyword(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        name = {"o": "output"}.get(match[1], match[1]).replace("-", "_")
        return f"{name}={'True' if name in SWITCHES else ''}"

    names = "|".join((*SWITCHES, *VALUED))
    return re.sub(rf"(?<!\w)'[^']*'|(?<![^\s(])--?({names})(?![^\s,;:)])"
                  r"(?: (?=['\d]|(?:finite|share|m[a-z]+|std)\b))?", keyword, text)


@contextmanager
def for_python() -> Iterator[None]:
    """Within it, notes are warnings, and errors name keywords in place of options."""
    token = _warning.set(True)
    try:
        yield
    except InputError as error:
        text = re.sub(r"^argument (?:-\w/)?--?(\w+):", r"\1:", str(error))  # from argparse
        raise InputError(in_keywords(text)) from None
    finally:
        _warning.reset(token)


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook, where a line can be redrawn."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    return hasattr(shell, "kernel") or bool(sys.stderr and sys.stderr.isatty())


@contextmanager
def progress(task: str, total: int | None, unit: str) -> Iterator[Any]:
    """A bar that appears once the work has taken a while, and is redrawn seldom in a log."""
    from tqdm import tqdm

    terminal = is_watched()
    log: Any = sys.stderr if terminal else _Log()
    with tqdm(desc=task, total=total, unit=f" {unit}", unit_scale=(total or 0) > 9999,
              delay=1 if terminal else LOG_SECONDS, mininterval=0.2 if terminal else LOG_SECONDS,
              miniters=0, leave=not terminal, file=log,
              bar_format=None if total else "{desc}: {elapsed}") as bar:
        yield bar
