"""Watches the program while it runs, and never leaves it behind."""

from __future__ import annotations

import ctypes
import os
import re
import select
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from ..messages import InputError, is_watched

# By the number of interrupts. Every launcher passes SIGUSR1 on and lets the ranks save in peace,
# whereas SIGTERM starts its countdown to SIGKILL.
STOP_SIGNALS = (signal.SIGUSR1, signal.SIGTERM, signal.SIGKILL)
REPEAT_SECONDS = 1  # a launcher drops a signal that comes before it has ranks
PR_SET_PDEATHSIG = 1
BAD_INPUT, STOPPED = 2, 3  # the program's exit statuses


@dataclass
class Outcome:
    status: int = 0
    interrupts: int = 0
    counts: tuple[int, int] | None = None  # cases done and in all, once the file is laid out
    said: list[str] = field(default_factory=list)  # the program's errors
    noise: list[str] = field(default_factory=list)  # what the launcher or a library printed


class _Bar:
    """Shown in a terminal or a notebook, or as ROLLSWEEP_PROGRESS says."""

    def __init__(self) -> None:
        style = os.environ.get("ROLLSWEEP_PROGRESS")
        self._wanted = style == "bar" if style else is_watched()
        self._bar: Any = None

    def show(self, done: int, total: int) -> None:
        if self._wanted and self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(total=total, initial=done, unit=" cases", miniters=0)
        if self._bar is not None:
            self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


@contextmanager
def _counting_interrupts(outcome: Outcome) -> Iterator[None]:
    """An exception could strike at any point, also between a process's start and its guard."""
    def count(*_: object) -> None:
        outcome.interrupts += 1

    ours = (threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler)
    if ours:
        signal.signal(signal.SIGINT, count)
    try:
        yield
    finally:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def _stop_with_parent() -> Callable[[], object] | None:
    """For the child to call, so that it also saves and ends if Python is killed."""
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGUSR1))


def _lines(process: subprocess.Popen[bytes], stops: Callable[[], int]) -> Iterator[str]:
    """Standard error, until every process that has it has ended. Meanwhile passes stops on."""
    assert process.stderr
    rest, sent, sent_at, heard = b"", 0, 0.0, False
    while True:
        wanted = min(stops(), len(STOP_SIGNALS))
        # mpirun outlives its ranks by a second, and a repeat would then kill it.
        repeat = wanted == 1 and not heard and time.monotonic() > sent_at + REPEAT_SECONDS
        if wanted > sent or repeat:
            process.send_signal(STOP_SIGNALS[wanted - 1])
            sent, sent_at = wanted, time.monotonic()
        waiting = select.poll()
        waiting.register(process.stderr, select.POLLIN)
        if waiting.poll(100):
            more = os.read(process.stderr.fileno(), 1 << 16)
            *lines, rest = (rest + (more or b"\n")).split(b"\n")
            heard |= any(line.startswith(b"rollsweep: stopped") for line in lines)
            yield from (line.decode(errors="replace") for line in lines if line.strip())
            if not more:
                return


def _status(status: int, outcome: Outcome) -> int:
    """An mpirun that is already ending dies of a request to stop. Its ranks have spoken by then."""
    if status != -STOP_SIGNALS[0]:
        return status
    if outcome.said:
        return STOPPED if outcome.said[-1].startswith("stopped") else status
    return 0 if outcome.counts and outcome.counts[0] == outcome.counts[1] else status


def watch(command: Sequence[str], environment: Mapping[str, str],
          warn: Callable[[str], None]) -> Outcome:
    """Runs to the end. The command gets a session of its own, so that a terminal's or a
    notebook's signals reach it only from here."""
    outcome, bar = Outcome(), _Bar()
    with _counting_interrupts(outcome):
        try:
            process = subprocess.Popen(
                command, env={**environment, "ROLLSWEEP_PROGRESS": "count"},
                stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                start_new_session=True, preexec_fn=_stop_with_parent())
        except (OSError, ValueError) as error:
            raise InputError(f"cannot run {command[0]}: {error}") from error
        with process:
            try:
                for line in _lines(process, lambda: outcome.interrupts):
                    if counts := re.fullmatch(r"progress: (\d+) (\d+)", line):
                        outcome.counts = int(counts[1]), int(counts[2])
                        bar.show(*outcome.counts)
                    elif line.startswith("rollsweep: warning: "):
                        warn(line.removeprefix("rollsweep: warning: "))
                    elif line.startswith("rollsweep: "):
                        outcome.said.append(line.removeprefix("rollsweep: "))
                    else:
                        outcome.noise.append(line)
            except BaseException:  # such as a warning that is an error, or a handler's own
                for _ in _lines(process, lambda: outcome.interrupts + 1):
                    pass
                raise
            finally:
                with suppress(OSError):
                    bar.close()
        outcome.status = _status(process.returncode, outcome)
    return outcome
