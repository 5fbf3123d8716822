"""The cases per second that the one writer takes, and the cores that would keep it busy."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from support import BUILD, CONFIGS, environment, read, rollsweep

CASES = 8_000_000
REPEATS = 5


def core_rate(model: str) -> float:
    """Cases per second of the model's benchmark sweep on one core, as a whole process."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        output = Path(folder) / "core.h5"
        start = time.perf_counter()
        rollsweep("run", CONFIGS / f"bench_{model}.yaml", "-o", output, "--threads", 1, "--quiet")
        seconds = time.perf_counter() - start
        return float(read(output, model)["status"].size / seconds)


def writer_seconds(model: str, parent: Path) -> list[float]:
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        launcher = ["mpirun", "--bind-to", "core", "-np", "2"]
        arguments = [BUILD / "bench_writer", CONFIGS / f"bench_{model}.yaml",
                     Path(folder) / "writer.h5", CASES]
        output = subprocess.check_output([*launcher, *map(str, arguments)], env=environment())
    return [float(word) for word in output.split()]


def main() -> None:
    print(f"## The one writer\n\nMedians of {REPEATS} runs of {CASES:,} cases.\n")
    print("| Sweep | File on | One core, cases/s | Writer, cases/s | Bottleneck at "
          "| Creating and closing, per million cases |\n|---|---|---|---|---|---|")
    for model in ("ball", "cup"):
        core = statistics.median(core_rate(model) for _ in range(REPEATS))
        for medium, parent in (("memory (tmpfs)", Path("/dev/shm")), ("disk", BUILD)):
            runs = [writer_seconds(model, parent) for _ in range(REPEATS)]
            creating, taking, closing = (statistics.median(part) for part in zip(*runs))
            print(f"| {model} | {medium} | {core:,.0f} | {CASES / taking:,.0f} "
                  f"| {CASES / taking / core:,.0f} cores "
                  f"| {(creating + closing) / CASES * 1e6:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
