"""Impacts per second on one core: configs/bench_cup.yaml beside heyoka, and what options cost.

Our time is the wall-clock time of the whole command, start-up and results file included.
"""

import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from cup_peer import Case, Peer, Tally
from stack_offset import best_offset, call_at

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ROLLSWEEP_BUILD", ROOT / "build"))
INSTRUCTION_SETS = ["baseline", "avx2", "avx512"]
PEER_WIDTHS = [1, 8, 16, 32, 64]
PEER_TRIAL_CASES, PEER_CASES = 200, 1000
ROUNDS = 5


class Run:
    """One run of the benchmark config, and what it wrote."""

    def __init__(self, *settings: str, isa: str | None = None) -> None:
        environment = {**os.environ, "ROLLSWEEP_ISA": isa} if isa else None
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            output = Path(folder) / "cup.h5"
            words = [BUILD / "rollsweep", "run", ROOT / "configs" / "bench_cup.yaml", "-o", output,
                     "--threads", "1", "--quiet", *(w for s in settings for w in ("--set", s))]
            start = time.perf_counter()
            subprocess.run([str(w) for w in words], env=environment, check=True,
                           stdout=subprocess.DEVNULL)
            self.seconds = time.perf_counter() - start
            with h5py.File(output) as file:
                self.isa = str(file.attrs["instruction_set"])
                self.attributes = dict(file["cup"].attrs)
                self.data: dict[str, Any] = {name: item[()] for name, item in file["cup"].items()
                                             if isinstance(item, h5py.Dataset)}
        if (self.data["status"] != 1).any():
            raise RuntimeError("some cases did not end ok")

    def rate(self, result: str = "impacts") -> float:
        return float(self.data[result].sum() / self.seconds)

    def cases(self, count: int, seed: int) -> Iterator[Case]:
        """A random share of the grid."""
        axes, shape = self.attributes["axes"].split(), self.data["status"].shape
        for index in np.random.default_rng(seed).permutation(self.data["status"].size)[:count]:
            places = np.unravel_index(index, shape)
            yield {**self.attributes,
                   **{axis: float(self.data[axis][i]) for axis, i in zip(axes, places)}}


def typical(*settings: str, isa: str | None = None, rounds: int = ROUNDS) -> Run:
    runs = sorted((Run(*settings, isa=isa) for _ in range(rounds)), key=lambda run: run.seconds)
    return runs[rounds // 2]


def follow(peer: Peer, cases: Iterator[Case], most_impacts: int | None = None) -> Tally:
    tally = Tally()
    for _ in itertools.islice(peer.impacts(cases, tally), most_impacts):
        pass
    return tally


def measure(peer: Peer, cases: Iterator[Case]) -> Tally:
    listed = list(cases)
    offset = best_offset(lambda: follow(peer, iter(listed), 1000).seconds)
    return call_at(offset, lambda: follow(peer, iter(listed)))


def check_peer(peer: Peer, case: Case) -> None:
    """It solves the same problem: it finds the reference impacts of the default case."""
    reference = json.loads((ROOT / "tests" / "reference" / "cup.json").read_text())["default"]
    default = {**case, "shake_force": 100.0, "shake_omega": 5.0}
    times = (t for lane, t in peer.impacts(itertools.repeat(default), Tally()) if lane == 0)
    for impact, found in zip(reference["impacts"], times):
        if abs(found - impact["t"]) > 1e-7:
            raise RuntimeError(f"heyoka finds an impact at {found}, not {impact['t']}")


def table(title: str, *rows: list[str]) -> None:
    print(f"\n### {title}\n")
    for cells in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print("| " + " | ".join(cells) + " |", flush=True)


def best_peer(ours: Run) -> Peer:
    case = next(ours.cases(1, seed=0))
    rates = {}
    for paired, width in itertools.product((False, True), PEER_WIDTHS):
        peer = Peer(case, width, paired)
        check_peer(peer, case)
        tally = measure(peer, ours.cases(PEER_TRIAL_CASES, seed=0))
        rates[peer] = tally.impacts / tally.seconds
    table("heyoka's impacts/s by batch width", ["Events", *map(str, PEER_WIDTHS)],
          *([str(events), *(f"{rate:,.0f}" for p, rate in rates.items() if p.events == events)]
            for events in (16, 8)))
    return max(rates, key=lambda peer: rates[peer])


def compare(first: Run) -> None:
    peer = best_peer(first)
    tallies, runs = [], []
    for seed in range(ROUNDS):
        tallies.append(measure(peer, first.cases(PEER_CASES, seed)))
        runs.append(Run())
    theirs = statistics.median(tally.impacts / tally.seconds for tally in tallies)
    counts = [count for tally in tallies for count in tally.per_case]
    error = statistics.stdev(counts) / len(counts) ** 0.5
    narrower = INSTRUCTION_SETS[:INSTRUCTION_SETS.index(first.isa)]
    ours = [sorted(runs, key=lambda run: run.seconds)[ROUNDS // 2],
            *(typical(isa=isa) for isa in reversed(narrower))]
    table("Impacts per second per core", ["Solver", "Impacts a case", "Impacts/s", "Ratio"],
          [f"heyoka, {peer.events} events, width {peer.width}",
           f"{statistics.mean(counts):.1f} ± {error:.1f}", f"{theirs:,.0f}", "1"],
          *([f"rollsweep, {run.isa}", f"{run.data['impacts'].mean():.1f}", f"{run.rate():,.0f}",
             f"{run.rate() / theirs:.1f}"] for run in ours))


def options() -> None:
    rows = []
    coarse = ("shake_force={from: 0, to: 100, count: 24}",
              "shake_omega={from: 2, to: 10, count: 24}")
    for restitution, grid in [(1, ()), (0.9, coarse), (0.5, coarse), (0, coarse)]:
        plain, shadowed = (typical(f"restitution={restitution}", f"lyapunov={choice}", *grid,
                                   rounds=3 if grid else ROUNDS) for choice in ("off", "on"))
        rows.append([str(restitution), f"{plain.data['contact_fraction'].mean():.2f}",
                     f"{plain.rate('status'):,.0f}", f"{plain.rate('steps'):,.0f}",
                     f"{shadowed.seconds / plain.seconds:.2f}"])
    table("Lasting contact, and the cost of `lyapunov`",
          ["Restitution", "Share in contact", "Cases/s", "Steps/s", "Time with `lyapunov`"], *rows)


def main() -> None:
    print("## Cup")
    # On one core, so that no helper thread of either side works for free.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    compare(Run())
    options()


if __name__ == "__main__":
    main()
