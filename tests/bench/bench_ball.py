"""The ball against heyoka.py and a plain GSL program, per core and at equal accuracy.

Accuracy is the median distance of the final contact point from that of a much tighter run of the
peer. It is measured on the benchmark grid with 8 values of the shaking, where the peer and GSL
are timed too. The native integrator is timed as a whole process that writes every result of the
full grid. All times are CPU times.
"""

import functools
import os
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

from ball_peer import Array, Layout, Peer
from support import BUILD, CONFIGS, rollsweep
from timed import tolerance_for

AXES = ("street_amplitude", "street_frequency", "ball_radius", "shake_acceleration")
SHORT_GRID = {"shake_acceleration": "{from: 0, to: 1, count: 8}"}
ISAS = ["baseline", "avx2", "avx512"]
ROUNDS = 3
REFERENCE_ORDER = 17
ACCURACY = 1e-9
UNEQUAL = {"ball_inertia_x": 0.35, "ball_inertia_z": 0.5}
COMPARISONS: list[tuple[str, dict[str, Any], float]] = [
    ("Benchmark grid", {}, ACCURACY),
    ("With `keep`", {"keep": "[final_x, final_z]"}, ACCURACY),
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
    options = [word for name, value in settings.items() if name != "keep"
               for word in ("--set", f"{name}={value}")]
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        path, config = Path(folder) / "ball.h5", Path(folder) / "ball.yaml"
        config.write_text((CONFIGS / "bench_ball.yaml").read_text()
                          + (f"keep: {settings['keep']}" if "keep" in settings else ""))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        rollsweep("run", config, "-o", path, "--threads", 1, "--quiet", *options,
                  env={"ROLLSWEEP_ISA": isa} if isa else {})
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


@functools.cache
def plain_gsl() -> Path:
    """Compiled as its author would, for this very processor."""
    flags = subprocess.check_output(["gsl-config", "--cflags", "--libs"], text=True).split()
    subprocess.run([os.environ.get("CC", "cc"), "-O3", "-march=native", "-fno-math-errno",
                    Path(__file__).with_name("plain_gsl.c"), "-o", BUILD / "plain_gsl", *flags],
                   check=True)
    return Path(BUILD / "plain_gsl")


class Workload:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        self.grid = run({**settings, **SHORT_GRID})
        self.peers: dict[tuple[int, Layout], Peer] = {}
        layout = Layout(hy.recommended_simd_size(), False)
        _, self.reference = Peer(self.grid.fixed, REFERENCE_ORDER, layout).run(self.grid.cases)

    def error(self, ends: Array) -> float:
        return float(np.median(np.linalg.norm(ends - self.reference, axis=1)))

    def native_run(self, tolerance: float) -> Point:
        done = run({**self.settings, **SHORT_GRID, "tolerance": tolerance})
        return Point(self.error(done.ends), done.seconds)

    def gsl_run(self, tolerance: float) -> Point:
        fixed = {**self.grid.fixed, "tolerance": tolerance,
                 "mu": self.grid.fixed["observer_mass"] / self.grid.fixed["ball_mass"]}
        shared = [fixed[name] for name in (
            "tolerance duration gravity street_bowl ball_inertia_x mu observer_x shake_omega "
            "initial_u1 initial_u2 initial_u3").split()]
        rows = [shared, *zip(*(self.grid.cases[name] for name in AXES))]
        text = "".join(" ".join(repr(float(value)) for value in each) + "\n" for each in rows)
        *ends, seconds = subprocess.check_output([plain_gsl()], input=text, text=True).split()
        return Point(self.error(np.array(ends, float).reshape(-1, 2)),
                     float(seconds) / len(self.reference))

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
    layouts = [Layout(4, False), Layout(8, False), Layout(16, False), Layout(16, True)]
    table("heyoka's batch width, at order 13", "Width", "Compact mode", "µs a case")
    times = [1e6 * base.peer_run(13, layout).seconds for layout in layouts]
    for layout, time in zip(layouts, times):
        row(layout.width, "yes" if layout.compact else "no", f"{time:.0f}")
    return layouts[int(np.argmin(times))]


def compare_with_peer(name: str, workload: Workload, settings: dict[str, Any], accuracy: float,
                      layout: Layout) -> None:
    tolerance = tolerance_for(lambda each: workload.native_run(each).error, accuracy)
    order = workload.peer_order_for(layout, accuracy)
    ours, theirs = fastest(lambda: run({**settings, "tolerance": tolerance}).seconds,
                           lambda: workload.peer_seconds(order, layout, accuracy),
                           rounds=ROUNDS if name == COMPARISONS[0][0] else 2)
    row(name, f"{accuracy:.0e}", f"{tolerance:.1e}", f"{ours:.0f}", order,
        f"{theirs:.0f}", f"**{theirs / ours:.1f}**")


def compare_with_gsl(base: Workload) -> None:
    table("Against a plain GSL program, at an error of 1e-09 m", "Solver", "µs a case", "Ratio")
    theirs = tolerance_for(lambda each: base.gsl_run(each).error, ACCURACY)
    ours = tolerance_for(lambda each: base.native_run(each).error, ACCURACY)
    isas = ISAS[:ISAS.index(base.grid.isa) + 1]

    def native(isa: str) -> float:
        return run({"tolerance": ours}, isa).seconds

    scalar, *others = fastest(lambda: base.gsl_run(theirs).seconds,
                              *(functools.partial(native, isa) for isa in isas), rounds=2)
    row("GSL's `rk8pd`", f"{scalar:.0f}", 1)
    for isa, seconds in zip(isas, others):
        row(f"rollsweep, {isa}", f"{seconds:.0f}", f"**{scalar / seconds:.1f}**")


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
        workload = Workload(settings) if settings.keys() - {"keep"} else base
        compare_with_peer(name, workload, settings, accuracy, layout)
    compare_with_peer("heyoka with angular momentum", base, {}, ACCURACY,
                      layout._replace(by_momentum=True))
    compare_with_gsl(base)


if __name__ == "__main__":
    main()
