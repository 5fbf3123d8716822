"""What the user is told: mistakes, notes and progress."""

import difflib
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

LONGEST_LIST = 60
LOG_SECONDS = 5


class InputError(Exception):
    """A mistake that the user can mend. Its text is one line."""


def listing(words: Sequence[str], longest: int = LONGEST_LIST) -> str:
    if len(words) > longest:
        words = [*words[:longest - 2], "...", words[-1]]
    return ", ".join(words) or "(none)"


def choose(word: str, valid: Iterable[str], kind: str) -> str:
    """`word` if it is valid; otherwise an error that lists what is."""
    names = list(valid)
    if word in names:
        return word
    near = difflib.get_close_matches(word.lower(), names, n=1)
    hint = f" (did you mean {near[0]}?)" if near else ""
    raise InputError(f"no {kind} {word!r}{hint}; choose from: {listing(names)}")


def note(text: str) -> None:
    print("rollsweep-plot: " + " ".join(text.splitlines()), file=sys.stderr)


@contextmanager
def progress(task: str, total: int | None, unit: str) -> Iterator[Any]:
    """A bar that appears once the work has taken a while, and is redrawn seldom in a log."""
    from tqdm import tqdm

    terminal = sys.stderr.isatty()
    with tqdm(desc=task, total=total, unit=f" {unit}", unit_scale=(total or 0) > 9999,
              delay=1 if terminal else LOG_SECONDS, mininterval=0.2 if terminal else LOG_SECONDS,
              miniters=0, leave=not terminal,
              bar_format=None if total else "{desc}: {elapsed}") as bar:
        yield bar
