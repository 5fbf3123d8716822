"""Loading a curve of a million points, and the memory that it takes on each rank."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from timed import BUILD, heading, row, write_config

POINTS = int(os.environ.get("ROLLSWEEP_BENCH_POINTS", 1_000_003))  # a prime, the worst for an FFT
STEP = 0.01


def write_files(folder: Path) -> None:
    rng = np.random.default_rng(1)
    x = STEP * np.arange(POINTS)
    y = 0.01 * np.sin(x) + rng.normal(0, 1e-7, POINTS)
    np.savetxt(folder / "road.csv", 1e3 * np.c_[x, y], delimiter=",", header="x (mm),y (mm)")
    np.savetxt(folder / "phone.csv", np.c_[x + rng.uniform(0, STEP / 2, POINTS), y, y, y, y],
               fmt="%.9E", delimiter=",", comments="", header='"Time (s)",x (g),y (g),z (g),all')
    values = "".join(f"{value:15.7E}" + "\n" * (i % 5 == 4) for i, value in enumerate(y))
    (folder / "quake.AT2").write_text(f"\n\nUNITS OF G\nNPTS= {POINTS}, DT= {STEP} SEC\n{values}")


def config(folder: Path, curve: dict[str, Any] | None, **parameters: Any) -> Path:
    return write_config(folder / "load.yaml", {
        "model": "ball", "curves": {"c": curve} if curve else {},
        "parameters": {"duration": 0.01, **parameters}})


def words(path: Path, threads: int) -> list[str]:
    return [str(word) for word in (BUILD / "rollsweep", "run", path, "-o", path.with_suffix(".h5"),
                                   "--overwrite", "--quiet", "--threads", threads)]


def seconds(path: Path) -> float:
    """The best of three whole runs of one short case, which store the points too."""
    times = []
    for _ in range(3):
        start = time.monotonic()
        subprocess.run(words(path, 1), check=True, stderr=subprocess.DEVNULL)
        times.append(time.monotonic() - start)
    return min(times)


def peaks(path: Path, ranks: int, threads: int) -> list[float]:
    """Megabytes, by rank. A shell reports each, since mpirun would tell only of the largest."""
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", str(ranks)]
    watch = ('"$@" & while kb=$(grep -s VmHWM /proc/$!/status); do last=$kb; sleep 0.01; done; '
             'wait $! && echo "${OMPI_COMM_WORLD_RANK:-$PMI_RANK} $last"')
    allow = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    lines = subprocess.check_output([*launcher, "sh", "-c", watch, "sh", *words(path, threads)],
                                    env={**os.environ, **allow}, text=True,
                                    stderr=subprocess.DEVNULL).splitlines()
    return [float(line.split()[2]) * 1024 / 1e6 for line in sorted(lines)]


def report_times(folder: Path) -> None:
    heading(f"A run of one short case with a curve of {POINTS:,} points", "Curve", "File", "Time",
            "With `smooth` of 50 steps")
    row("None", "", f"{seconds(config(folder, None)):.2f} s", "")
    for title, name in (("Two columns of 19 digits, in mm", "road.csv"),
                        ("A phone's five columns, uneven times", "phone.csv"),
                        ("A PEER record", "quake.AT2")):
        plain = seconds(config(folder, {"table": name}))
        smoothed = seconds(config(folder, {"table": name, "smooth": 50 * STEP}))
        row(title, f"{(folder / name).stat().st_size / 1e6:.0f} MB", f"{plain:.2f} s",
            f"{smoothed:.2f} s")
    road = {"iso8608": "B", "length": POINTS // 17}
    row("An ISO 8608 road", "", f"{seconds(config(folder, road)):.2f} s", "")


def report_memory(folder: Path) -> None:
    heading("Peak memory of each rank", "Ranks", "Threads", "Without a curve", "With it", "More")
    cases = {"duration": 5, "initial_z": {"from": 0, "to": 1, "count": 512}}
    for ranks, threads in ((1, 1), (1, 8), (2, 1), (2, 8)):
        bare = peaks(config(folder, None, **cases), ranks, threads)
        held = peaks(config(folder, {"table": "quake.AT2"}, shake_curve="c", shake_acceleration=1,
                            **cases), ranks, threads)
        row(str(ranks), str(threads),
            *(", ".join(f"{size:.0f}" for size in sizes) + " MB"
              for sizes in (bare, held, [a - b for a, b in zip(held, bare)])))


def main() -> None:
    print("## Loading a curve")
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        write_files(Path(name))
        report_times(Path(name))
        report_memory(Path(name))


if __name__ == "__main__":
    main()
