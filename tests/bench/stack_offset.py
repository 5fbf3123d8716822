"""Lets heyoka run where the stack suits it best.

Its speed depends on the stack's place in a cache line, which the system draws anew for each
process. With AVX-512 the ball is nearly twice as quick at one of the four places as at the others.
"""

import ctypes
import functools
import os
import statistics
import subprocess
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from timed import BUILD

Outcome = TypeVar("Outcome")
OFFSETS = (0, 16, 32, 48)
ROUNDS = 5


@functools.cache
def library() -> ctypes.CDLL:
    subprocess.run([os.environ.get("CC", "cc"), "-O1", "-shared", "-fPIC",
                    Path(__file__).with_suffix(".c"), "-o", BUILD / "stack_offset.so"], check=True)
    return ctypes.CDLL(str(BUILD / "stack_offset.so"))


def call_at(offset: int, work: Callable[[], Outcome]) -> Outcome:
    outcome: Future[Outcome] = Future()

    def callback() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:  # ctypes would print it and go on
            outcome.set_exception(error)

    library().call_at(ctypes.c_size_t(offset), ctypes.CFUNCTYPE(None)(callback))
    return outcome.result()


def best_offset(seconds: Callable[[], float]) -> int:
    """It holds for any work that reaches heyoka by the same calls as this short trial."""
    rounds = [{offset: call_at(offset, seconds) for offset in OFFSETS} for _ in range(ROUNDS)]
    return min(OFFSETS, key=lambda offset: statistics.median(each[offset] for each in rounds))
