"""Time, peak memory and output size of rollsweep-plot on large real files.

    tests/bench/bench_plots.py [LAYOUT]...    four-axes (the default), two-axes, sampled, sweeps
                                              or long

The first four have 10 million cases. `long` has 2 million frames of one free ball, and as many
of 1000 cases. A layout needs up to 3 GB of disk in the build folder.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ROLLSWEEP_BUILD", ROOT / "build")).resolve()
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT / "analysis"),
               "ROLLSWEEP": str(BUILD / "rollsweep")}


def street(amplitudes: int, frequencies: int) -> dict[str, object]:
    return {"duration": 0.01, "street_amplitude": {"from": 0, "to": 0.5, "count": amplitudes},
            "street_frequency": {"from": 0.05, "to": 1.5, "count": frequencies}}


LAYOUTS: dict[str, dict[str, object]] = {
    "four-axes": {"parameters": {**street(100, 100),
                                 "ball_radius": {"from": 0.5, "to": 2, "count": 10},
                                 "shake_acceleration": {"from": 0, "to": 1, "count": 100}}},
    "two-axes": {"parameters": street(4000, 2500)},
    "sweeps": {"sweeps": {f"s{number}": {"model": "ball", "parameters": street(100, 100)}
                          for number in range(1024)}},
    "sampled": {"parameters": {"duration": 0.01}, "sample": {
        "method": "sobol", "count": 10_000_000, "ranges": {
            name: {"from": -5, "to": 5} for name in ("initial_u1", "initial_u2", "initial_u3")}}},
}
COMMANDS = ("map -o out.png", "map --reduce median -o out.png", "energy -o out.png",
            "case -o out.png", "report -o out.html")
LONG: dict[str, object] = {"sweeps": {
    "one": {"model": "ball", "trajectories": {"frames": 2_000_000}, "parameters": {
        "contact": "free", "shake_acceleration": 6, "shake_omega": 3, "shake_elevation": 1.3,
        "tolerance": 1e-7, "duration": 2000}},
    "many": {"model": "ball", "trajectories": {"cases": "all", "frames": 2000, "keep": ["x", "z"]},
             "parameters": {"shake_acceleration": {"from": 0, "to": 6, "count": 1000}}}}}
LONG_COMMANDS = ("case --sweep one -o out.png", "case --sweep one -o out.pdf",
                 "bifurcation --sweep many -y x -o out.pdf",
                 "section --sweep many -x x -y z --colour case -o out.svg")


def measure(command: list[str], folder: Path) -> tuple[float, float]:
    """Seconds, and the peak resident memory in MB."""
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


def main(layouts: list[str]) -> None:
    if not set(layouts) <= {*LAYOUTS, "long"}:
        sys.exit(__doc__)
    print("| Layout | Command | Time (s) | Peak memory (MB) | Output (MB) |")
    print("|---|---|--:|--:|--:|")
    for layout in layouts:
        with tempfile.TemporaryDirectory(dir=BUILD) as name:
            folder = Path(name)
            config: dict[str, object] = (LONG if layout == "long"
                                         else LAYOUTS[layout] if layout == "sweeps"
                                         else {"model": "ball", **LAYOUTS[layout]})
            (folder / "big.yaml").write_text(json.dumps(config))
            measure([ENVIRONMENT["ROLLSWEEP"], "run", "big.yaml", "--quiet"], folder)
            for command in LONG_COMMANDS if layout == "long" else COMMANDS:
                words = command.split()
                seconds, memory = measure([sys.executable, "-m", "rollsweep", *words, "big.h5"],
                                          folder)
                size = (folder / words[-1]).stat().st_size / 1e6
                print(f"| {layout} | `{' '.join(words[:-2])}` | {seconds:.1f} | {memory:.0f} "
                      f"| {size:.2f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["four-axes"])
