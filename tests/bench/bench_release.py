"""The benchmark grids beside the first release, in CPU time on one core."""

import os
import statistics
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from timed import BUILD, Timed, heading, keep_to_one_core, row, tolerance_for

ACCURACY = 1e-9
SHORT_GRID = "shake_acceleration={from: 0, to: 1, count: 8}"


def contact_points(program: Path, tolerance: float) -> NDArray[np.float64]:
    data = Timed("bench_ball", SHORT_GRID, f"tolerance={tolerance}", program=program).data
    return np.stack([data["final_x"], data["final_z"]])


def accurate_ball(program: Path, reference: NDArray[np.float64]) -> list[str]:
    """With the tolerance at which the median final contact point is ACCURACY off."""
    def error_at(tolerance: float) -> float:
        misses = contact_points(program, tolerance) - reference
        return float(np.median(np.linalg.norm(misses, axis=0)))

    return ["bench_ball", f"tolerance={tolerance_for(error_at, ACCURACY)}"]


def compare(name: str, rounds: int, programs: list[Path], words: list[list[str]]) -> None:
    runs = [[Timed(*own, program=program) for program, own in zip(programs, words)]
            for _ in range(rounds)]
    old, new = (statistics.median(1e6 * run.seconds / run.count for run in each)
                for each in zip(*runs))
    row(name, f"{old:,.1f}", f"{new:,.1f}", f"{old / new:.2f}")


def main() -> None:
    print("## Against the first release")
    keep_to_one_core()
    programs = [Path(os.environ["ROLLSWEEP_BENCH_RELEASE"]), BUILD / "rollsweep"]
    reference = contact_points(programs[0], 1e-15)
    heading("Medians of runs that take turns", "Workload", "First release, µs a case",
            "This build", "Ratio")
    compare(f"The ball, at an error of {ACCURACY:.0e} m", 3, programs,
            [accurate_ball(program, reference) for program in programs])
    compare("The ball, at the default tolerance", 3, programs, [["bench_ball"]] * 2)
    compare("The elastic cup", 9, programs, [["bench_cup"]] * 2)
    compare("The cup at restitution 0.5", 1, programs, [["bench_cup", "restitution=0.5"]] * 2)


if __name__ == "__main__":
    main()
