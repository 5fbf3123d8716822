"""What the ball's options cost, and each solver's time against its error."""

import subprocess
from pathlib import Path

from matplotlib.figure import Figure

from ball_peer import Layout
from bench_ball import ROUNDS, Point, Workload, choose_layout, run
from support import BUILD


def work_precision(base: Workload, layout: Layout) -> dict[str, list[Point]]:
    native = [Point(base.native_run(tolerance).error,
                    run({"tolerance": tolerance}).seconds)
              for tolerance in (1e-7, 1e-9, 1e-11, 1e-13)]
    return {
        "plain GSL, rk8pd": [base.gsl_run(tolerance) for tolerance in (1e-7, 1e-10, 1e-13)],
        f"heyoka.py, batches of {layout.width}":
            [base.peer_run(order, layout) for order in range(10, 16)],
        f"rollsweep native, {base.grid.isa}": native,
    }


def plot_work_precision(base: Workload, layout: Layout, path: Path) -> None:
    rounds = [work_precision(base, layout) for _ in range(ROUNDS)]
    curves = {label: [Point(tries[0].error, min(point.seconds for point in tries))
                      for tries in zip(*(each[label] for each in rounds))] for label in rounds[0]}
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for (label, points), marker in zip(curves.items(), "^so"):
        axes.loglog([p.error for p in points], [1e6 * p.seconds for p in points], marker=marker,
                    label=label)
    axes.set(xlabel="median error of the final contact point (m)", ylabel="CPU time per case (µs)")
    axes.grid(which="both", axis="y", alpha=0.3)
    figure.legend(loc="outside upper center", ncols=3, fontsize="small", frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    print("## The ball's costs")
    print(subprocess.check_output([BUILD / "bench_ball_costs"], text=True))
    base, path = Workload({}), BUILD / "work_precision.png"
    plot_work_precision(base, choose_layout(base), path)
    print(f"\nThe work-precision plot is {path}.")


if __name__ == "__main__":
    main()
