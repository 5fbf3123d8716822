"""The command for a run, and what its end means to Python."""

from __future__ import annotations

import numbers
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..messages import InputError, RunError, in_keywords, warn
from ..program import find_program, launcher
from . import config_text
from .models import ModelFiles
from .process import BAD_INPUT, STOPPED, Outcome, watch

RESUME = "to continue, call run again with resume=True in place of any overwrite=True"


def _plain_path(path: Any, what: str) -> str:
    """So that neither the program nor a launcher takes it for an option."""
    if not isinstance(path, (str, os.PathLike)) or not os.fspath(path):
        raise InputError(f"{what}, not {path!r}")
    name = os.fsdecode(path)
    return f"./{name}" if name.startswith(("-", ":")) else name


def _count(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number from 1, not {value!r}")
    return int(value)


def _options(threads: int | None, resume: bool, overwrite: bool, sets: Mapping[str, Any] | None,
             time_limit: float | None) -> list[str]:
    if not isinstance(sets, (Mapping, type(None))):
        raise InputError(f"set must be a dict of names and values, not {sets!r}")
    options = ["--resume"] * bool(resume) + ["--overwrite"] * bool(overwrite)
    if threads is not None:
        options.append(f"--threads={_count('threads', threads)}")
    if time_limit is not None:
        options.append(f"--time-limit={time_limit}")
    return options + [f"--set={name}={config_text.flow(value, f'set[{name!r}]')}"
                      for name, value in (sets or {}).items()]


def _reused(files: Any) -> list[str]:
    several = isinstance(files, Iterable) and not isinstance(files, (str, bytes, Mapping))
    what = "reuse must be the path of a results file, or a list of such"
    return [f"--reuse={_plain_path(file, what)}"
            for file in (files if several else [] if files is None else [files])]


def _conclude(outcome: Outcome, output: str, limited: bool, reword: Callable[[str], str]) -> None:
    said = reword(outcome.said[-1]) if outcome.said else ""
    stopped = outcome.status == STOPPED and said and outcome.counts
    saved = said.partition(";")[0].partition(" with ")[2] if stopped else "its finished cases saved"
    if outcome.interrupts:
        raise KeyboardInterrupt(
            f"the run had just finished; rollsweep.open reads {output}" if outcome.status == 0
            else f"stopped with {saved} in {output}; {RESUME}" if outcome.counts
            else "stopped before the first case; to start again, repeat the call")
    if outcome.status == 0:
        for line in outcome.noise:
            warn(line)
    elif stopped and limited and "time limit" in said:
        warn(f"stopped by the time limit with {saved}; {RESUME}")
    elif outcome.status == BAD_INPUT and said:
        raise InputError(said)
    else:
        ending = (f"was ended by signal {-outcome.status}" if outcome.status < 0
                  else f"ended with status {outcome.status}")
        kept = f"; the cases saved in {output} are kept" if outcome.counts and not stopped else ""
        raise RunError("\n".join([(said or f"the program {ending}") + kept,
                                  *([] if said else outcome.noise[-20:])]))


def compute(config: Any, output: Any, ranks: int, threads: int | None, resume: bool,
            overwrite: bool, sets: Mapping[str, Any] | None, time_limit: float | None,
            reuse: Any = None) -> str:
    """Returns the name of the results file. `rollsweep.run` describes the rest."""
    is_dict = isinstance(config, Mapping)
    path = "" if is_dict else _plain_path(config, "config must be a dict or the path of a file")
    if output is None and not is_dict:
        output = Path(path).stem + ".h5"
    name = _plain_path(output, "output must be the path of the results file")
    options = _options(threads, resume, overwrite, sets, time_limit) + _reused(reuse)
    program = os.path.abspath(find_program())
    start, defaults = launcher(_count("ranks", ranks))

    def reword(message: str) -> str:
        return in_keywords(models.with_names(text.with_entries(message)) if is_dict else message)

    with ExitStack() as stack:
        if is_dict:
            models = ModelFiles(config, stack)
            text = config_text.ConfigText(models.config)
            file = stack.enter_context(tempfile.NamedTemporaryFile(
                "w", encoding="utf-8", prefix="rollsweep-", suffix=".yaml"))
            file.write(text.text)
            file.flush()
            path = file.name
            options.append(f"--as={config_text.NAME}")
        outcome = watch([*start, program, "run", path, "-o", name, *options],
                        {**defaults, **os.environ}, lambda message: warn(reword(message)))
    _conclude(outcome, name, time_limit is not None, reword)
    return name
