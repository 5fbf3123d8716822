"""What a measure of 1000 frames adds to a case, in CPU time on one core."""

import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np

from timed import BUILD, ROOT, children_seconds, heading, keep_to_one_core, row

ROUNDS = 5
MOST_RATIO = 1.5

# The default case in all but a trace of shaking, which keeps the lanes out of step as in any sweep.
DEFAULT_BALL = "model: ball\nparameters: {shake_acceleration: {from: 0, to: 0.1, count: 8192}}\n"
SWAY = "max(x) - min(x)"
HEIGHT = "mean(centre.y)"
GATED: list[tuple[str, ...]] = [(SWAY,), (HEIGHT,), (SWAY, HEIGHT)]
DIE: list[tuple[str, ...]] = [("std(position.die_x - position.cup_x)",), ("mean(kinetic)",)]


def shipped(name: str) -> str:
    return (ROOT / "configs" / f"{name}.yaml").read_text()


def seconds_a_case(config: str, formulas: tuple[str, ...]) -> float:
    """Of the whole process, with no trajectories."""
    results = ", ".join(f"own{i}: '{formula}'" for i, formula in enumerate(formulas))
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        path, output = Path(folder) / "measure.yaml", Path(folder) / "measure.h5"
        path.write_text(config + "trajectories: {cases: 0}\n"
                        + (f"measure: {{results: {{{results}}}}}\n" if formulas else ""))
        start = children_seconds()
        subprocess.run([BUILD / "rollsweep", "run", path, "-o", output, "--threads", "1",
                        "--quiet"], check=True, stdout=subprocess.DEVNULL)
        seconds = children_seconds() - start
        with h5py.File(output) as file:
            (sweep,) = (group for name, group in file.items() if name != "runs")
            ok = sweep["status"][()] == 1
            if not all(np.isfinite(sweep[f"own{i}"][()][ok]).all() for i in range(len(formulas))):
                raise RuntimeError(f"{formulas} has no value in some case")
    return seconds / int(ok.sum())


def compare(name: str, config: str, measures: list[tuple[str, ...]]) -> list[float]:
    plain, *measured = np.min([[seconds_a_case(config, formulas) for formulas in [(), *measures]]
                               for _ in range(ROUNDS)], axis=0)
    for formulas, seconds in zip(measures, measured):
        row(name, " and ".join(f"`{formula}`" for formula in formulas), f"{1e6 * plain:.1f}",
            f"{1e6 * seconds:.1f}", f"{seconds / plain:.2f}")
    return [seconds / plain for seconds in measured]


def main() -> None:
    print("## Measure")
    keep_to_one_core()
    heading("1000 frames", "Cases", "Results", "µs without", "µs with", "Ratio")
    ratios = compare("Default ball", DEFAULT_BALL,
                     [*GATED, ("std(normal_force)",), ("mean(kinetic)",)])
    compare("`bench_ball`", shipped("bench_ball"), [(SWAY, HEIGHT)])
    compare("`bench_cup`", shipped("bench_cup"), DIE)
    compare("`bench_throw`", shipped("bench_throw").replace("count: 512", "count: 64"), DIE[:1])
    if max(ratios[:len(GATED)]) > MOST_RATIO:
        sys.exit(f"a measure takes more than {MOST_RATIO} times the default ball case")


if __name__ == "__main__":
    main()
