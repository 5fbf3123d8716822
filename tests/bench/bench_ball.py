"""The ball against heyoka.py and GSL's rk8pd, per core and at equal accuracy.

Accuracy is the median distance of the final contact point from that of a much tighter run of the
peer. It is measured on the benchmark grid with 8 values of the shaking, where the peer and rk8pd
are timed too. The native integrator is timed as a whole process that writes every result of the
full grid. All times are CPU times.
"""

import platform
import resource
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

import h5py
import heyoka as hy
import numpy as np
from matplotlib.figure import Figure

from ball_peer import Array, Layout, Peer
from support import BUILD, CONFIGS, rollsweep

AXES = ("street_amplitude", "street_frequency", "ball_radius", "shake_acceleration")
SHORT_GRID = {"shake_acceleration": "{from: 0, to: 1, count: 8}"}
ROUNDS = 3
REFERENCE_ORDER = 17
ACCURACY = 1e-9
UNEQUAL = {"ball_inertia_x": 0.35, "ball_inertia_z": 0.5}
COMPARISONS: list[tuple[str, dict[str, Any], float]] = [
    ("Benchmark grid", {}, ACCURACY),
    ("Loose", {}, 1e-6),
    ("Tight", {}, 1e-11),
    ("3 harmonics", {"street_harmonics": 3}, ACCURACY),
    ("Unequal inertias", UNEQUAL, ACCURACY),
    ("`arc_length`", {"kinematics": "arc_length"}, ACCURACY),
]


@dataclass
class Run:
    seconds: float  # for one case
    fixed: dict[str, Any]
    cases: dict[str, Array]
    ends: Array
    isa: str


@dataclass
class Point:
    error: float
    seconds: float


def run(settings: dict[str, Any], isa: str | None = None) -> Run:
    options = [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        path = Path(folder) / "ball.h5"
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        rollsweep("run", CONFIGS / "bench_ball.yaml", "-o", path, "--threads", 1, "--quiet",
                  *options, env={"ROLLSWEEP_ISA": isa} if isa else {})
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        with h5py.File(path) as file:
            ball = file["ball"]
            ok = ball["status"][()] == 1
            names = ball.attrs["axes"].split()
            grid = np.meshgrid(*(ball[name][()] for name in names), indexing="ij")
            return Run(seconds / ok.sum(), dict(ball.attrs),
                       {name: values[ok] for name, values in zip(names, grid) if name in AXES},
                       np.stack([ball["final_x"][()][ok], ball["final_z"][()][ok]], axis=1),
                       file.attrs["instruction_set"])


class Workload:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        self.grid = run({**settings, **SHORT_GRID})
        self.peers: dict[tuple[int, Layout], Peer] = {}
        layout = Layout(hy.recommended_simd_size(), False)
        _, self.reference = Peer(self.grid.fixed, REFERENCE_ORDER, layout).run(self.grid.cases)

    def error(self, ends: Array) -> float:
        return float(np.median(np.linalg.norm(ends - self.reference, axis=1)))

    def short_run(self, integrator: str, tolerance: float) -> Point:
        done = run({**self.settings, **SHORT_GRID, "integrator": integrator,
                    "tolerance": tolerance})
        return Point(self.error(done.ends), done.seconds)

    def tolerance_for(self, integrator: str, accuracy: float) -> float:
        """One that gives that accuracy, or a little better."""
        tolerance, good = accuracy / 60, []
        for _ in range(8):
            error = self.short_run(integrator, tolerance).error
            if error <= accuracy:
                good.append(tolerance)
                if error >= 0.88 * accuracy:
                    break
            tolerance = max(tolerance * (0.95 * accuracy / error)**0.9, 1e-15)
        if not good:
            raise SystemExit(f"{integrator} does not come within {accuracy} m of heyoka")
        return max(good)

    def peer_run(self, order: int, layout: Layout) -> Point:
        if (order, layout) not in self.peers:
            self.peers[order, layout] = Peer(self.grid.fixed, order, layout)
        seconds, ends = self.peers[order, layout].run(self.grid.cases)
        return Point(self.error(ends), seconds / len(ends))

    def peer_order_for(self, layout: Layout, accuracy: float) -> int:
        """The lowest order that is accurate enough."""
        order = round(-0.7 * np.log10(accuracy) + 6.7)
        while self.peer_run(order, layout).error > accuracy:
            order += 1
        while self.peer_run(order - 1, layout).error <= accuracy:
            order -= 1
        return int(order)

    def peer_seconds(self, order: int, layout: Layout, accuracy: float) -> float:
        """Between two orders, so that the peer pays for no more accuracy than is asked. Even
        orders tend to be the better buy, so the two even ones around it are tried as well."""
        even = order + order % 2
        pairs = [(order, order - 1), (even, even - 2)]
        points = {each: self.peer_run(each, layout) for each in {*pairs[0], *pairs[1]}}
        return min(float(np.exp(np.interp(np.log(accuracy),
                                          np.log([points[each].error for each in pair]),
                                          np.log([points[each].seconds for each in pair]))))
                   for pair in pairs)


def fastest(*timers: Callable[[], float], rounds: int = ROUNDS) -> list[float]:
    """The best time of each, in microseconds. They take turns, to meet the same machine."""
    return list(1e6 * np.min([[timer() for timer in timers] for _ in range(rounds)], axis=0))


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |")


def choose_layout(base: Workload) -> Layout:
    width = hy.recommended_simd_size()
    layouts = [Layout(max(width // 2, 1), False), Layout(width, False), Layout(2 * width, False),
               Layout(2 * width, True)]
    table("heyoka's batch width, at order 13", "Width", "Compact mode", "µs a case")
    times = [1e6 * base.peer_run(13, layout).seconds for layout in layouts]
    for layout, time in zip(layouts, times):
        row(layout.width, "yes" if layout.compact else "no", f"{time:.0f}")
    return layouts[int(np.argmin(times))]


def compare_with_peer(name: str, workload: Workload, accuracy: float, layout: Layout) -> None:
    tolerance = workload.tolerance_for("native", accuracy)
    order = workload.peer_order_for(layout, accuracy)
    ours, theirs = fastest(lambda: run({**workload.settings, "tolerance": tolerance}).seconds,
                           lambda: workload.peer_seconds(order, layout, accuracy),
                           rounds=ROUNDS if name == COMPARISONS[0][0] else 2)
    row(name, f"{accuracy:.0e}", f"{tolerance:.1e}", f"{ours:.0f}", order,
        f"{theirs:.0f}", f"**{theirs / ours:.1f}**")


def compare_with_gsl(base: Workload) -> None:
    table("Against GSL's rk8pd, at an error of 1e-09 m", "Integrator", "Instruction set",
          "µs a case", "Ratio")
    scalar_tolerance = base.tolerance_for("rk8pd", ACCURACY)
    (scalar,) = fastest(lambda: base.short_run("rk8pd", scalar_tolerance).seconds, rounds=2)
    row("`rk8pd`", "scalar", f"{scalar:.0f}", 1)
    tolerance = base.tolerance_for("native", ACCURACY)
    isas = ["baseline", "avx2", "avx512"]
    for isa in isas[:isas.index(base.grid.isa) + 1]:
        (seconds,) = fastest(lambda: run({"tolerance": tolerance}, isa).seconds, rounds=2)
        row("`native`", isa, f"{seconds:.0f}", f"**{scalar / seconds:.1f}**")


def work_precision(base: Workload, layout: Layout) -> dict[str, list[Point]]:
    native = [Point(base.short_run("native", tolerance).error,
                    run({"tolerance": tolerance}).seconds)
              for tolerance in (1e-7, 1e-9, 1e-11, 1e-13)]
    return {
        "GSL rk8pd": [base.short_run("rk8pd", tolerance) for tolerance in (1e-7, 1e-10, 1e-13)],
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


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.machine()


def main() -> None:
    base = Workload({})
    print(f"## The ball\n\n{processor()}, {base.grid.isa}, heyoka.py {hy.__version__}.")
    layout = choose_layout(base)
    table("Against heyoka.py", "Workload", "Error, m", "Tolerance", "rollsweep, µs a case",
          "Taylor order needed", "heyoka, µs a case", "Ratio")
    for name, settings, accuracy in COMPARISONS:
        compare_with_peer(name, Workload(settings) if settings else base, accuracy, layout)
    compare_with_gsl(base)
    print(subprocess.check_output([BUILD / "bench_ball"], text=True))
    path = BUILD / "work_precision.png"
    plot_work_precision(base, layout, path)
    print(f"The work-precision plot is {path}.")


if __name__ == "__main__":
    main()
