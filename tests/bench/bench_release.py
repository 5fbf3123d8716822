"""configs/bench_cup.yaml at restitution 0.5 beside the first release, in CPU time on one core."""

import os
from pathlib import Path

from timed import BUILD, Timed, fastest, heading, keep_to_one_core, row

ROUNDS = 3


def main() -> None:
    print("## Against the first release")
    keep_to_one_core()
    programs = {"First release": Path(os.environ["ROLLSWEEP_BENCH_RELEASE"]),
                "This build": BUILD / "rollsweep"}
    rounds = [[Timed("bench_cup", "restitution=0.5", program=program)
               for program in programs.values()] for _ in range(ROUNDS)]
    best = [fastest(runs) for runs in zip(*rounds)]
    heading("The cup at restitution 0.5", "Program", "Impacts a case", "Share in contact",
            "µs a case", "Ratio")
    for name, run in zip(programs, best):
        row(name, f"{run.data['impacts'].mean():.1f}", f"{run.data['contact_fraction'].mean():.3f}",
            f"{1e6 * run.seconds / run.count:,.0f}", f"{best[0].seconds / run.seconds:.2f}")


if __name__ == "__main__":
    main()
