"""Whole runs: the gain from a second core, ten million cases, and the cost of starting.

Needs two idle cores and 2 GB of disk in the build folder. Times are wall-clock times of the whole
command, with the launcher and the file.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ROLLSWEEP_BUILD", ROOT / "build"))
ENVIRONMENT = {**os.environ, "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
               "OMPI_MCA_pml": "ob1", "HWLOC_COMPONENTS": "-gl"}
ONE_CORE_SECONDS = 8.0
ROUNDS = 4

# A child's peak memory starts from its parent's, so the parent is a bare interpreter.
PEAK_MEMORY = ("import os, sys; _, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], "
               "sys.argv[1:]), 0); print(usage.ru_maxrss); sys.exit(status != 0)")


class Runner:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def config(self, model: str, parameters: dict[str, object]) -> Path:
        path = self.folder / "config.yaml"
        path.write_text(json.dumps({"model": model, "parameters": parameters}))
        return path

    def run(self, config: Path, *options: str, ranks: int = 0, threads: int = 1,
            wrapper: tuple[str, ...] = (), name: str = "results") -> tuple[float, str]:
        """The seconds and the standard output; 0 ranks means no launcher."""
        output = self.folder / f"{name}.h5"
        launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", str(ranks)]
        words = [*wrapper, *(launcher if ranks else []), str(BUILD / "rollsweep"), "run",
                 str(config), "-o", str(output), "--threads", str(threads), "--quiet", *options]
        start = time.perf_counter()
        text = subprocess.check_output(words, env=ENVIRONMENT if ranks else None, text=True)
        seconds = time.perf_counter() - start
        output.unlink()
        return seconds, text


def axis(start: float, stop: float, count: int) -> dict[str, float]:
    return {"from": start, "to": stop, "count": count}


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def gain(runner: Runner, name: str, config: Path, shake: str, largest: float) -> None:
    """Lengthens the sweep along the axis `shake`, then times the layouts in turn."""
    def sized(count: int) -> tuple[str, str]:
        return "--set", f"{shake}={json.dumps(axis(0, largest, count))}"

    count = 16
    while (seconds := runner.run(config, *sized(count))[0]) < ONE_CORE_SECONDS / 6:
        count *= 3
    half = round(count * ONE_CORE_SECONDS / seconds / 2)
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))[:2]]

    def timed(on: list[str], size: int, ranks: int = 1, threads: int = 1) -> float:
        """Confined to its cores, so that the writer of a one-core run cannot use another."""
        return runner.run(config, *sized(size), ranks=ranks, threads=threads, name=on[0],
                          wrapper=("taskset", "-c", ",".join(on)))[0]

    def unconnected() -> float:
        with ThreadPoolExecutor() as pool:
            return max(pool.map(lambda core: timed([core], half), cores))

    rounds = [(timed(cores[:1], 2 * half), timed(cores, 2 * half, ranks=2),
               timed(cores, 2 * half, threads=2), unconnected()) for _ in range(ROUNDS)]
    one, *others = (min(times) for times in zip(*rounds))
    row(name, f"{one:.2f} s", *(f"{one / other:.2f}×" for other in others))


def two_cores(runner: Runner) -> None:
    heading(f"Gain from a second core (best of {ROUNDS}, under mpirun)",
            "Sweep", "One core", "2 ranks", "2 threads", "Two separate half-size runs")
    gain(runner, "Ball benchmark", ROOT / "configs/bench_ball.yaml", "shake_acceleration", 1)
    gain(runner, "Cup benchmark", ROOT / "configs/bench_cup.yaml", "shake_force", 100)
    skewed = runner.config("ball", {"duration": [250, *(2.5 + i / 1000 for i in range(9))],
                                    "street_amplitude": axis(0, 0.5, 8)})
    gain(runner, "Ball, the first tenth 100 times as long", skewed, "shake_acceleration", 1)


def many_cases(runner: Runner) -> None:
    heading(f"Short cases (`duration` 0.01) on 2 ranks (best of {ROUNDS})",
            "Cases", "Time", "Against 1 million", "Peak memory of the largest rank")
    wrapper = (sys.executable, "-Sc", PEAK_MEMORY)
    times = []
    for millions in (1, 10):
        config = runner.config("ball", {"duration": 0.01, "initial_u1": axis(0, 5, 1000 * millions),
                                        "initial_u2": axis(0, 5, 1000)})
        seconds, text = min(runner.run(config, ranks=2, wrapper=wrapper) for _ in range(ROUNDS))
        times.append(seconds)
        row(f"{millions} million", f"{seconds:.1f} s", f"{seconds / times[0]:.1f}×",
            f"{int(text.split()[-1]) * 1024 / 1e6:.0f} MB")


def one_case(runner: Runner) -> None:
    heading("One default case as a whole process (21 runs)", "Model", "Median", "Slowest")
    for model in ("ball", "cup"):
        config = runner.config(model, {})
        times = [runner.run(config)[0] for _ in range(21)]
        row(model, f"{statistics.median(times):.3f} s", f"{max(times):.3f} s")


def main() -> None:
    parts = {part.__name__: part for part in (two_cores, many_cases, one_case)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"unknown part {unknown.pop()}; the parts are {', '.join(parts)}")
    print("## Scaling")
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Runner(Path(folder)))


if __name__ == "__main__":
    main()
