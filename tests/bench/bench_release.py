"""The benchmark grids beside the first release, in CPU time on one core."""

import os
import statistics
from pathlib import Path

from timed import BUILD, Timed, heading, keep_to_one_core, row

WORKLOADS = [("The ball", 5, ["bench_ball"]), ("The elastic cup", 9, ["bench_cup"]),
             ("The cup at restitution 0.5", 1, ["bench_cup", "restitution=0.5"])]


def main() -> None:
    print("## Against the first release")
    keep_to_one_core()
    programs = [Path(os.environ["ROLLSWEEP_BENCH_RELEASE"]), BUILD / "rollsweep"]
    heading("Medians of runs that take turns", "Workload", "First release, µs a case",
            "This build", "Ratio")
    for name, rounds, words in WORKLOADS:
        runs = [[Timed(*words, program=program) for program in programs] for _ in range(rounds)]
        old, new = (statistics.median(1e6 * run.seconds / run.count for run in each)
                    for each in zip(*runs))
        row(name, f"{old:,.1f}", f"{new:,.1f}", f"{old / new:.2f}")


if __name__ == "__main__":
    main()
