"""Runs of a config on one thread, their CPU time, and tables of such figures."""

import json
import os
import resource
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ROLLSWEEP_BUILD", ROOT / "build"))


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def call(*words: object) -> str:
    return subprocess.check_output([str(word) for word in (BUILD / "rollsweep", *words)], text=True)


def write_config(path: Path, config: dict[str, Any]) -> Path:
    path.write_text(json.dumps({**config, "trajectories": {"cases": 0}}))
    return path


def config_seconds(config: Path) -> float:
    """Of the whole process. The results go beside the config."""
    config.with_suffix(".h5").unlink(missing_ok=True)
    start = children_seconds()
    call("run", config, "-o", config.with_suffix(".h5"), "--threads", 1, "--quiet")
    return children_seconds() - start


class Timed:
    """`seconds` is that of the whole process, start-up and results file included."""

    def __init__(self, config: str, *settings: str, program: Path = BUILD / "rollsweep") -> None:
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            output = Path(folder) / "timed.h5"
            words = [program, "run", ROOT / "configs" / f"{config}.yaml", "-o", output,
                     "--threads", "1", "--quiet", *(w for s in settings for w in ("--set", s))]
            start = children_seconds()
            subprocess.run([str(w) for w in words], check=True, stdout=subprocess.DEVNULL)
            self.seconds = children_seconds() - start
            with h5py.File(output) as file:
                (group,) = (item for item in file.values() if isinstance(item, h5py.Group))
                self.attributes = dict(group.attrs)
                self.data: dict[str, Any] = {name: item[()] for name, item in group.items()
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


def tolerance_for(error_at: Callable[[float], float], accuracy: float) -> float:
    """One that gives that accuracy, or a little better."""
    tolerance, good = accuracy / 60, []
    for _ in range(8):
        error = error_at(tolerance)
        if error <= accuracy:
            good.append(tolerance)
            if error >= 0.88 * accuracy:
                break
        tolerance = max(tolerance * (0.95 * accuracy / error)**0.9, 1e-15)
    if not good:
        raise SystemExit(f"no tolerance gives an error of {accuracy}")
    return max(good)


def keep_to_one_core() -> None:
    """So that all contenders meet the same core."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))
