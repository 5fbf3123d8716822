"""One run of a cup config on one thread, its CPU time, and tables of such figures."""

import os
import resource
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ROLLSWEEP_BUILD", ROOT / "build"))


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Timed:
    """`seconds` is that of the whole process, start-up and results file included."""

    def __init__(self, config: str, *settings: str, program: Path = BUILD / "rollsweep") -> None:
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            output = Path(folder) / "cup.h5"
            words = [program, "run", ROOT / "configs" / f"{config}.yaml", "-o", output,
                     "--threads", "1", "--quiet", *(w for s in settings for w in ("--set", s))]
            start = children_seconds()
            subprocess.run([str(w) for w in words], check=True, stdout=subprocess.DEVNULL)
            self.seconds = children_seconds() - start
            with h5py.File(output) as file:
                self.attributes = dict(file["cup"].attrs)
                self.data: dict[str, Any] = {name: item[()] for name, item in file["cup"].items()
                                             if isinstance(item, h5py.Dataset)}
        self.count = int(self.data["status"].size)
        if failed := np.count_nonzero(self.data["status"] != 1):
            raise RuntimeError(f"{failed} of {self.count} cases did not end ok with {program}")

    def parameters(self, index: int) -> dict[str, Any]:
        places = np.unravel_index(index, self.data["status"].shape)
        return {**self.attributes, **{axis: float(self.data[axis][place]) for axis, place
                                      in zip(self.attributes["axes"].split(), places)}}


def fastest(runs: Iterable[Timed]) -> Timed:
    return min(runs, key=lambda run: run.seconds)


def keep_to_one_core() -> None:
    """So that all contenders meet the same core."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))
